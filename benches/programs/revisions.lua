local n = 13000
-- Commits n revisions of some files as line diffs, keeps who wrote each line, and replays the history.

local max, min, format = math.max, math.min, string.format
local concat, insert, remove = table.concat, table.insert, table.remove

local seed = 97

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local AUTHORS = { "ada", "bo", "cy", "di" }
local NAMES = { "total", "count", "index", "buffer", "result", "limit", "item", "name" }

local function pick(items)
  return items[roll(#items) + 1]
end

local function slice(items, first, last)
  local part = {}
  for i = first, last do part[i - first + 1] = items[i] end
  return part
end

local function random_line()
  local kind = roll(6)
  if kind == 0 then return "}" end
  if kind == 1 then return "" end
  if kind == 2 then return format("if %s > %d {", pick(NAMES), roll(50)) end
  return format("    %s = %s + %d", pick(NAMES), pick(NAMES), roll(100))
end

local function revise(original)
  local lines = slice(original, 1, #original)
  for _ = 1, 1 + roll(4) do
    local at = roll(#lines - 4) + 1
    for _ = 1, roll(#lines > 80 and 5 or 3) do remove(lines, at) end
    for _ = 1, roll(4) do insert(lines, at, random_line()) end
  end
  return lines
end

local KEEP, DELETE, INSERT = 0, 1, 2

-- Row i, column j holds the length of the longest common subsequence of old from i and new from j.
local function common_lengths(old, new)
  local lengths = {}
  for i = 1, #old + 1 do
    local row = {}
    for j = 1, #new + 1 do row[j] = 0 end
    lengths[i] = row
  end
  for i = #old, 1, -1 do
    local row, below = lengths[i], lengths[i + 1]
    for j = #new, 1, -1 do
      row[j] = old[i] == new[j] and below[j + 1] + 1 or max(below[j], row[j + 1])
    end
  end
  return lengths
end

local function diff(before, after)
  local shorter, head, tail = min(#before, #after), 0, 0
  while head < shorter and before[head + 1] == after[head + 1] do head = head + 1 end
  while head + tail < shorter and before[#before - tail] == after[#after - tail] do tail = tail + 1 end
  local old, new = slice(before, head + 1, #before - tail), slice(after, head + 1, #after - tail)
  local lengths = common_lengths(old, new)
  local edits, kept, i, j = {}, head, 1, 1
  while old[i] or new[j] do
    if old[i] == new[j] then
      kept, i, j = kept + 1, i + 1, j + 1
    else
      if kept > 0 then edits[#edits + 1] = { kind = KEEP, count = kept } end
      kept = 0
      if not new[j] or (old[i] and lengths[i + 1][j] >= lengths[i][j + 1]) then
        edits[#edits + 1] = { kind = DELETE, line = old[i] }
        i = i + 1
      else
        edits[#edits + 1] = { kind = INSERT, line = new[j] }
        j = j + 1
      end
    end
  end
  edits[#edits + 1] = { kind = KEEP, count = kept + tail }
  return edits
end

-- Applies the edits to a list with an item for each line. `make` gives the item for a new line.
local function apply(items, edits, make)
  local result, size, at = {}, 0, 0
  for _, edit in ipairs(edits) do
    if edit.kind == KEEP then
      for i = 1, edit.count do result[size + i] = items[at + i] end
      size, at = size + edit.count, at + edit.count
    elseif edit.kind == DELETE then
      at = at + 1
    else
      size = size + 1
      result[size] = make(edit.line)
    end
  end
  return result
end

local function show(edit)
  if edit.kind == KEEP then return format("@@ %d @@", edit.count) end
  return (edit.kind == DELETE and "-" or "+") .. edit.line
end

local File = {}
File.__index = File

-- Gives the text of the patch.
function File:commit(author, lines)
  local edits, shown = diff(self.lines, lines), {}
  self.history[#self.history + 1] = edits
  self.blame = apply(self.blame, edits, function() return author end)
  self.lines = lines
  for i, edit in ipairs(edits) do shown[i] = show(edit) end
  return concat(shown, "\n")
end

local function itself(line)
  return line
end

function File:replay()
  local lines = {}
  for _, edits in ipairs(self.history) do lines = apply(lines, edits, itself) end
  return lines
end

local function same_lines(a, b)
  for i = 1, #a do
    if a[i] ~= b[i] then return false end
  end
  return #a == #b
end

local files = {}
for i = 1, 12 do
  local lines = {}
  for j = 1, 80 do lines[j] = random_line() end
  files[i] = setmetatable({ lines = {}, blame = {}, history = {} }, File)
  files[i]:commit("ada", lines)
end
local patch_size = 0
for _ = 1, n do
  local file = pick(files)
  patch_size = patch_size + #file:commit(pick(AUTHORS), revise(file.lines))
end
local owned, intact, shares = {}, 0, {}
for _, file in ipairs(files) do
  for _, author in ipairs(file.blame) do owned[author] = (owned[author] or 0) + 1 end
  if same_lines(file:replay(), file.lines) then intact = intact + 1 end
end
for i, author in ipairs(AUTHORS) do shares[i] = format("%s %d", author, owned[author] or 0) end
print(format("%d %d %s", patch_size, intact, concat(shares, " ")))
