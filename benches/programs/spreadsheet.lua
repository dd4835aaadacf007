local n = 900
-- A spreadsheet: n times, 100 formulas are typed in and parsed, and the sheet is recalculated.

local abs, floor, max, byte, sub = math.abs, math.floor, math.max, string.byte, string.sub
local COLUMNS, ROWS = "ABCDEFGHIJ", 60

local seed = 3

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local NUMBER, CELL, BINARY, CALL = 0, 1, 2, 3

local function is_digit(code) return code >= 48 and code <= 57 end
local function is_word(code) return is_digit(code) or (code >= 65 and code <= 90) end

local function tokenize(text)
  local tokens, count, at, size = {}, 0, 1, #text
  while at <= size do
    local code, start = byte(text, at), at
    at = at + 1
    if code ~= 32 then
      if is_word(code) then
        while at <= size and is_word(byte(text, at)) do at = at + 1 end
      end
      count = count + 1
      tokens[count] = sub(text, start, at - 1)
    end
  end
  tokens[count + 1] = ""
  return tokens
end

local Parser = {}
Parser.__index = Parser

function Parser:peek()
  return self.tokens[self.at]
end

function Parser:take()
  self.at = self.at + 1
  return self.tokens[self.at - 1]
end

function Parser:atom()
  local token = self:take()
  if token == "(" then
    local inner = self:sum()
    self:take()
    return inner
  end
  if is_digit(byte(token)) then return { kind = NUMBER, value = tonumber(token) } end
  if self:peek() ~= "(" then return { kind = CELL, name = token } end
  local arguments = {}
  while self:take() ~= ")" do arguments[#arguments + 1] = self:sum() end
  return { kind = CALL, name = token, arguments = arguments }
end

function Parser:product()
  local left = self:atom()
  while self:peek() == "*" or self:peek() == "/" do
    local operator = self:take()
    left = { kind = BINARY, operator = operator, left = left, right = self:atom() }
  end
  return left
end

function Parser:sum()
  local left = self:product()
  while self:peek() == "+" or self:peek() == "-" do
    local operator = self:take()
    left = { kind = BINARY, operator = operator, left = left, right = self:product() }
  end
  return left
end

local FUNCTIONS = {
  SUM = function(values)
    local sum = 0
    for i = 1, #values do sum = sum + values[i] end
    return sum % 10007
  end,
  MAX = function(values)
    local most = 0
    for i = 1, #values do most = max(most, values[i]) end
    return most
  end,
  IF = function(values) return values[1] % 2 == 0 and values[2] or values[3] end,
}

local Sheet = {}
Sheet.__index = Sheet

-- The value, or nil after a division by zero.
function Sheet:evaluate(formula)
  local kind = formula.kind
  if kind == NUMBER then return formula.value end
  if kind == CELL then return self:value_of(formula.name) end
  if kind == CALL then
    local values, arguments = {}, formula.arguments
    for i = 1, #arguments do
      local value = self:evaluate(arguments[i])
      if not value then return nil end
      values[i] = value
    end
    return FUNCTIONS[formula.name](values)
  end
  local a = self:evaluate(formula.left)
  if not a then return nil end
  local b = self:evaluate(formula.right)
  if not b then return nil end
  local operator = formula.operator
  if operator == "+" then return (a + b) % 10007 end
  if operator == "-" then return abs(a - b) end
  if operator == "*" then return a * b % 10007 end
  if b == 0 then return nil end
  return floor(a / b)
end

function Sheet:value_of(name)
  local value = self.values[name]
  if value then return value end
  value = self:evaluate(self.formulas[name])
  if not value then self.errors, value = self.errors + 1, 1 end
  self.values[name] = value
  return value
end

function Sheet:enter(name, text)
  self.formulas[name] = setmetatable({ tokens = tokenize(text), at = 1 }, Parser):sum()
end

local function cell_name(column, row)
  return sub(COLUMNS, column + 1, column + 1) .. (row + 1)
end

local NAMES = { "SUM", "MAX", "IF" }

-- A formula refers only to the rows above its own, so there are no cycles.
local function random_formula(row, depth)
  local kind = depth == 0 and roll(3) or roll(10)
  if kind == 0 or row == 0 then return tostring(1 + roll(999)) end
  if kind < 3 then
    local column = roll(10)
    return cell_name(column, roll(row))
  end
  local a = random_formula(row, depth - 1)
  local b = random_formula(row, depth - 1)
  if kind < 7 then return a .. " " .. sub("+-*/", kind - 2, kind - 2) .. " " .. b end
  if kind == 7 then return "(" .. a .. " + " .. b .. ")" end
  local name = NAMES[roll(3) + 1]
  return name .. "(" .. a .. ", " .. b .. ", " .. random_formula(row, depth - 1) .. ")"
end

local sheet = setmetatable({ formulas = {}, values = {}, errors = 0 }, Sheet)
local names = {}
for row = 0, ROWS - 1 do
  for column = 0, 9 do
    names[#names + 1] = cell_name(column, row)
    sheet:enter(names[#names], random_formula(row, 3))
  end
end

local checksum = 0
for _ = 1, n do
  for _ = 1, 100 do
    local cell = roll(#names)
    sheet:enter(names[cell + 1], random_formula(floor(cell / 10), 3))
  end
  sheet.values = {}
  for i = 1, #names do checksum = (checksum * 31 + sheet:value_of(names[i])) % 1000003 end
end
print(string.format("%d %d", checksum, sheet.errors))
