local n = 50
-- Compresses n generated logs with back-references and a Huffman code, then restores and checks them.

local byte, format, floor, min, remove = string.byte, string.format, math.floor, math.min, table.remove
local WINDOW, LONGEST = 4096, 34
-- Symbols below 256 are bytes. The others are match lengths, followed by a distance of 12 bits.
local FIRST_MATCH = 256

local seed = 23

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local VERBS = { "GET", "GET", "GET", "POST", "PUT", "DELETE" }
local PLACES = { "users", "orders", "items", "search", "static/images", "login" }

local function generate_log()
  local data, size = {}, 0
  for _ = 1, 2000 do
    local verb = VERBS[roll(6) + 1]
    local place = PLACES[roll(6) + 1]
    local line = format("10.0.%d.%d %s /%s/%d took %d ms\n", roll(4), roll(256), verb, place, roll(5000), roll(300))
    for i = 1, #line do data[size + i] = byte(line, i) end
    size = size + #line
  end
  return data
end

local function find_matches(data)
  local tokens, count, seen, at, size = {}, 0, {}, 1, #data
  while at <= size do
    local best, distance = 0, 0
    if at + 2 <= size then
      local key = (data[at] * 256 + data[at + 1]) * 256 + data[at + 2]
      local places = seen[key]
      if not places then
        places = {}
        seen[key] = places
      end
      local most, known = min(LONGEST, size - at + 1), #places
      for back = 0, min(known, 8) - 1 do
        local start = places[known - back]
        if at - start >= WINDOW then break end
        local length = 3
        while length < most and data[start + length] == data[at + length] do length = length + 1 end
        if length > best then best, distance = length, at - start end
      end
      places[known + 1] = at
    end
    count = count + 1
    if best > 0 then
      tokens[count], at = { symbol = FIRST_MATCH + best, distance = distance }, at + best
    else
      tokens[count], at = { symbol = data[at], distance = 0 }, at + 1
    end
  end
  return tokens
end

local function heavier(a, b)
  return a.weight * 1000 + a.order > b.weight * 1000 + b.order
end

local function build_tree(tokens)
  local counts, nodes = {}, {}
  for symbol = 0, FIRST_MATCH + LONGEST do counts[symbol] = 0 end
  for i = 1, #tokens do
    local symbol = tokens[i].symbol
    counts[symbol] = counts[symbol] + 1
  end
  for symbol = 0, FIRST_MATCH + LONGEST do
    if counts[symbol] > 0 then nodes[#nodes + 1] = { weight = counts[symbol], order = symbol, symbol = symbol } end
  end
  while #nodes > 1 do
    table.sort(nodes, heavier)
    local zero = remove(nodes)
    local one = remove(nodes)
    nodes[#nodes + 1] = { weight = zero.weight + one.weight, order = zero.order, zero = zero, one = one }
  end
  return nodes[1]
end

local function extended(bits, bit)
  local longer = {}
  for i = 1, #bits do longer[i] = bits[i] end
  longer[#bits + 1] = bit
  return longer
end

local function assign_codes(node, bits, codes)
  if node.symbol then
    codes[node.symbol] = bits
  else
    assign_codes(node.zero, extended(bits, 0), codes)
    assign_codes(node.one, extended(bits, 1), codes)
  end
end

local BitWriter = {}
BitWriter.__index = BitWriter

function BitWriter:write(bit)
  self.pending = self.pending + bit * self.weight
  self.weight = self.weight * 2
  if self.weight == 256 then
    self.size = self.size + 1
    self.bytes[self.size] = self.pending
    self.pending, self.weight = 0, 1
  end
end

local BitReader = {}
BitReader.__index = BitReader

function BitReader:read()
  if self.left == 0 then self.pending, self.at, self.left = self.bytes[self.at], self.at + 1, 8 end
  local bit = self.pending % 2
  self.pending, self.left = floor(self.pending / 2), self.left - 1
  return bit
end

local function pack(tokens, tree)
  local codes = {}
  assign_codes(tree, {}, codes)
  local writer = setmetatable({ bytes = {}, size = 0, pending = 0, weight = 1 }, BitWriter)
  for i = 1, #tokens do
    local token = tokens[i]
    local bits = codes[token.symbol]
    for j = 1, #bits do writer:write(bits[j]) end
    if token.symbol >= FIRST_MATCH then
      local rest = token.distance
      for _ = 1, 12 do
        writer:write(rest % 2)
        rest = floor(rest / 2)
      end
    end
  end
  writer.bytes[writer.size + 1] = writer.pending
  return writer.bytes
end

local function unpack(bytes, tree, size)
  local reader = setmetatable({ bytes = bytes, at = 1, pending = 0, left = 0 }, BitReader)
  local data, count = {}, 0
  while count < size do
    local node = tree
    while not node.symbol do node = reader:read() == 0 and node.zero or node.one end
    if node.symbol < FIRST_MATCH then
      count = count + 1
      data[count] = node.symbol
    else
      local distance, weight = 0, 1
      for _ = 1, 12 do distance, weight = distance + reader:read() * weight, weight * 2 end
      for _ = 1, node.symbol - FIRST_MATCH do
        count = count + 1
        data[count] = data[count - distance]
      end
    end
  end
  return data
end

local function equal(a, b)
  for i = 1, #a do
    if a[i] ~= b[i] then return false end
  end
  return #a == #b
end

local original, packed, intact = 0, 0, 0
for _ = 1, n do
  local data = generate_log()
  local tokens = find_matches(data)
  local tree = build_tree(tokens)
  local bytes = pack(tokens, tree)
  original, packed = original + #data, packed + #bytes
  if equal(unpack(bytes, tree, #data), data) then intact = intact + 1 end
end
print(format("%d %d %d", original, packed, intact))
