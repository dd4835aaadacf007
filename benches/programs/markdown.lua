local n = 300
-- Converts a generated Markdown document of 400 blocks to HTML, with a table of contents, n times.

local byte, find, gsub, sub, concat = string.byte, string.find, string.gsub, string.sub, table.concat

local seed = 17

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local function split(text, separator)
  local parts, start = {}, 1
  while true do
    local first, last = find(text, separator, start, true)
    parts[#parts + 1] = sub(text, start, first and first - 1)
    if not first then return parts end
    start = last + 1
  end
end

local WORDS = split("the a task clock value list runs waits fails every quickly when x<y R&D Result of and", " ")

local function phrase(count)
  local words = {}
  for i = 1, count do words[i] = WORDS[roll(#WORDS) + 1] end
  return concat(words, " ")
end

local function sentence()
  local parts = {}
  for i = 1, 2 + roll(4) do
    local words = phrase(1 + roll(4))
    local style = roll(9)
    if style == 0 then parts[i] = "*" .. words .. "*"
    elseif style == 1 then parts[i] = "`" .. words .. "`"
    elseif style == 2 then parts[i] = "[" .. words .. "](page" .. roll(50) .. ".html)"
    elseif style == 3 then parts[i] = "_" .. words .. " *now*_"
    else parts[i] = words end
  end
  return concat(parts, " ") .. "."
end

local PREFIXES = { "- ", "> ", "    ", "", "", "", "" }

local function generate()
  local lines = {}
  for _ = 1, 400 do
    local kind = roll(8)
    if kind == 0 then
      local marks = string.rep("#", 1 + roll(3))
      lines[#lines + 1] = marks .. " " .. phrase(2)
    else
      for _ = 1, 1 + roll(4) do lines[#lines + 1] = PREFIXES[kind] .. sentence() end
    end
    lines[#lines + 1] = ""
  end
  return concat(lines, "\n")
end

local HEADING, PARAGRAPH, BULLETS, CODE, QUOTE = 0, 1, 2, 3, 4

local Reader = {}
Reader.__index = Reader

-- Takes the lines up to the next blank one, without their first `indent` characters.
function Reader:run(indent)
  local taken, lines = {}, self.lines
  while self.at <= #lines and lines[self.at] ~= "" do
    taken[#taken + 1] = sub(lines[self.at], indent + 1)
    self.at = self.at + 1
  end
  return taken
end

local function parse(lines)
  local reader, blocks = setmetatable({ lines = lines, at = 1 }, Reader), {}
  while reader.at <= #lines do
    local line = lines[reader.at]
    if line == "" then
      reader.at = reader.at + 1
    elseif sub(line, 1, 1) == "#" then
      local space = find(line, " ", 1, true)
      blocks[#blocks + 1] = { kind = HEADING, level = space - 1, text = sub(line, space + 1) }
      reader.at = reader.at + 1
    elseif sub(line, 1, 2) == "- " then
      blocks[#blocks + 1] = { kind = BULLETS, lines = reader:run(2) }
    elseif sub(line, 1, 2) == "> " then
      blocks[#blocks + 1] = { kind = QUOTE, blocks = parse(reader:run(2)) }
    elseif sub(line, 1, 4) == "    " then
      blocks[#blocks + 1] = { kind = CODE, lines = reader:run(4) }
    else
      blocks[#blocks + 1] = { kind = PARAGRAPH, text = concat(reader:run(0), " ") }
    end
  end
  return blocks
end

-- A plain `find` is much cheaper than a `gsub` that changes nothing.
local function escape(text)
  if find(text, "&", 1, true) then text = gsub(text, "&", "&amp;") end
  if find(text, "<", 1, true) then text = gsub(text, "<", "&lt;") end
  return text
end

local STAR, UNDERSCORE, BACKTICK, BRACKET = byte("*_`[", 1, 4)

local function inline(text)
  local html, plain, at, size = "", 1, 1, #text
  while at <= size do
    local c = byte(text, at)
    if c == STAR or c == UNDERSCORE or c == BACKTICK or c == BRACKET then
      local before = escape(sub(text, plain, at - 1))
      local close = find(text, c == BRACKET and "]" or sub(text, at, at), at + 1, true)
      local inside = sub(text, at + 1, close - 1)
      if c == STAR then
        html = html .. before .. "<em>" .. inline(inside) .. "</em>"
      elseif c == UNDERSCORE then
        html = html .. before .. "<strong>" .. inline(inside) .. "</strong>"
      elseif c == BACKTICK then
        html = html .. before .. "<code>" .. escape(inside) .. "</code>"
      else
        local start = close + 2
        close = find(text, ")", start, true)
        html = html .. before .. '<a href="' .. sub(text, start, close - 1) .. '">' .. inline(inside) .. "</a>"
      end
      at, plain = close, close + 1
    end
    at = at + 1
  end
  return html .. escape(sub(text, plain))
end

local Page = {}
Page.__index = Page

function Page:anchor(title)
  local slug = gsub(escape(title):lower(), " ", "-")
  local uses = (self.anchors[slug] or 0) + 1
  self.anchors[slug] = uses
  return uses == 1 and slug or slug .. "-" .. uses
end

function Page:render(blocks)
  local body = self.body
  for _, block in ipairs(blocks) do
    local kind = block.kind
    if kind == HEADING then
      local level, text = block.level, block.text
      local anchor = self:anchor(text)
      self.contents[#self.contents + 1] = '<a href="#' .. anchor .. '">' .. escape(text) .. "</a>"
      body[#body + 1] = "<h" .. level .. ' id="' .. anchor .. '">' .. inline(text) .. "</h" .. level .. ">"
    elseif kind == PARAGRAPH then
      body[#body + 1] = "<p>" .. inline(block.text) .. "</p>"
    elseif kind == BULLETS then
      local items = {}
      for i, item in ipairs(block.lines) do items[i] = "<li>" .. inline(item) .. "</li>" end
      body[#body + 1] = "<ul>" .. concat(items) .. "</ul>"
    elseif kind == CODE then
      body[#body + 1] = "<pre>" .. escape(concat(block.lines, "\n")) .. "</pre>"
    else
      body[#body + 1] = "<blockquote>"
      self:render(block.blocks)
      body[#body + 1] = "</blockquote>"
    end
  end
end

local documents = {}
for i = 1, 5 do documents[i] = generate() end
local size, links = 0, 0
for round = 0, n - 1 do
  local page = setmetatable({ body = {}, contents = {}, anchors = {} }, Page)
  page:render(parse(split(documents[round % 5 + 1], "\n")))
  local html = concat(page.contents, "\n") .. "\n" .. concat(page.body, "\n")
  size, links = size + #html, links + #split(html, "<a ") - 1
end
print(string.format("%d %d", size, links))
