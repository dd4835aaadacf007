local n = 4000
-- Assembles and compiles n page templates with loops, conditions and filters, and renders each for ten users.

local concat, floor = table.concat, math.floor
local byte, find, gmatch, gsub, sub = string.byte, string.find, string.gmatch, string.gsub, string.sub

local seed = 59

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local SECTIONS = {
  "<h1>Hello, {{ user.name | upper }}!</h1>",
  "<p>{{ user.motto | escape }} ({{ user.city }})</p>",
  "{{ if user.admin }}<a href='/admin'>Manage {{ site }}</a>{{ else }}<a href='/help'>Help</a>{{ end }}",
  "<ul>{{ for post in posts }}<li>{{ post.title | short | escape }}: {{ post.likes }}</li>{{ end }}</ul>",
  "{{ for post in posts }}{{ if post.pinned }}<b>{{ post.title | escape }}</b> by {{ user.name }}{{ end }}{{ end }}",
  "{{ for post in posts }}<p>{{ for tag in post.tags }}<i>{{ tag | upper }}</i> {{ end }}</p>{{ end }}",
  "<footer>{{ site | escape }} has {{ posts | count }} posts for {{ user.name }}</footer>",
}
local WORDS = { "garden", "R&D", "winter", "<new>", "recipe", "travel", "notes", "bicycle", "coffee", "maps" }
local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }

local FILTERS = {
  escape = function(text) return (gsub(text, "[&<>]", ENTITIES)) end,
  upper = string.upper,
  short = function(text) return #text > 16 and sub(text, 1, 13) .. "..." or text end,
  count = function(items) return #items end,
}

local TEXT, VALUE, BRANCH, LOOP = 0, 1, 2, 3

local function matches(text, pattern)
  local found = {}
  for word in gmatch(text, pattern) do found[#found + 1] = word end
  return found
end

local function path_of(word)
  return matches(word, "[^.]+")
end

local Parser = {}
Parser.__index = Parser

-- Reads nodes up to an `else`, an `end` or the end of the source, and notes which in `closer`.
function Parser:block()
  local nodes, source = {}, self.source
  while true do
    local open = find(source, "{{", self.at, true)
    if not open then
      nodes[#nodes + 1] = { kind = TEXT, text = sub(source, self.at) }
      self.closer = ""
      return nodes
    end
    if open > self.at then nodes[#nodes + 1] = { kind = TEXT, text = sub(source, self.at, open - 1) } end
    local close = find(source, "}}", open, true)
    local words = matches(sub(source, open + 2, close - 1), "%S+")
    self.at = close + 2
    if words[1] == "else" or words[1] == "end" then
      self.closer = words[1]
      return nodes
    end
    nodes[#nodes + 1] = self:tag(words)
  end
end

function Parser:tag(words)
  if words[1] == "if" then
    local yes = self:block()
    local no = self.closer == "else" and self:block() or {}
    return { kind = BRANCH, path = path_of(words[2]), yes = yes, no = no }
  elseif words[1] == "for" then
    return { kind = LOOP, name = words[2], path = path_of(words[4]), body = self:block() }
  end
  local filters = {}
  for i = 2, #words do
    if words[i] ~= "|" then filters[#filters + 1] = FILTERS[words[i]] end
  end
  return { kind = VALUE, path = path_of(words[1]), filters = filters }
end

local Scope = {}
Scope.__index = Scope

function Scope.new(names, outer)
  return setmetatable({ names = names, outer = outer }, Scope)
end

function Scope:look_up(path)
  local value = self.names[path[1]]
  if value == nil then return self.outer:look_up(path) end
  for i = 2, #path do value = value[path[i]] end
  return value
end

local function render(nodes, scope, out)
  for i = 1, #nodes do
    local node = nodes[i]
    local kind = node.kind
    if kind == TEXT then
      out[#out + 1] = node.text
    elseif kind == VALUE then
      local value, filters = scope:look_up(node.path), node.filters
      for j = 1, #filters do value = filters[j](value) end
      out[#out + 1] = tostring(value)
    elseif kind == BRANCH then
      render(scope:look_up(node.path) and node.yes or node.no, scope, out)
    else
      for _, item in ipairs(scope:look_up(node.path)) do
        render(node.body, Scope.new({ [node.name] = item }, scope), out)
      end
    end
  end
end

local function sample(items, count)
  local chosen = {}
  for i = 1, count do chosen[i] = items[roll(#items) + 1] end
  return chosen
end

local function random_post()
  return {
    title = concat(sample(WORDS, 1 + roll(4)), " "),
    likes = roll(500),
    pinned = roll(4) == 0,
    tags = sample(WORDS, roll(4)),
  }
end

local function random_context(id)
  local user = {
    name = "user" .. id,
    motto = concat(sample(WORDS, 5), " "),
    city = "Town " .. roll(90),
    admin = roll(5) == 0,
  }
  local posts = {}
  for i = 1, 2 + roll(7) do posts[i] = random_post() end
  return { site = "Q&A corner", user = user, posts = posts }
end

local contexts, pieces, size, checksum = {}, 0, 0, 0
for id = 0, 199 do contexts[id + 1] = random_context(id) end
for _ = 1, n do
  local parser = setmetatable({ source = concat(sample(SECTIONS, 4 + roll(5)), "\n"), at = 1, closer = "" }, Parser)
  local template = parser:block()
  for _, context in ipairs(sample(contexts, 10)) do
    local out = {}
    render(template, Scope.new(context, false), out)
    local page = concat(out)
    pieces, size = pieces + #out, size + #page
    local middle = floor(#page / 2)
    local excerpt = sub(page, middle + 1, middle + 8)
    for i = 1, #excerpt do checksum = (checksum * 31 + byte(excerpt, i)) % 1000003 end
  end
end
print(string.format("%d %d %d", pieces, size, checksum))
