local n = 1400
-- An event-driven logic simulator: builds a 10-bit multiplier from gates and feeds it n pairs of numbers.

local floor, max, insert = math.floor, math.max, table.insert
local BITS = 10

local seed = 31

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local function new_wire()
  return { high = false, planned = false, watchers = {} }
end

local Simulator = {}
Simulator.__index = Simulator

function Simulator:schedule(delay, wire, high)
  if wire.planned == high then return end
  wire.planned = high
  local time = self.now + delay
  local changes = self.agenda[time]
  if changes then
    changes[#changes + 1] = { wire = wire, high = high }
  else
    self.agenda[time], self.pending = { { wire = wire, high = high } }, self.pending + 1
  end
end

-- Runs until no change is pending.
function Simulator:settle()
  while self.pending > 0 do
    self.now = self.now + 1
    local changes = self.agenda[self.now]
    if changes then
      self.agenda[self.now], self.pending = nil, self.pending - 1
      for i = 1, #changes do
        local change = changes[i]
        self.events = self.events + 1
        change.wire.high = change.high
        local watchers = change.wire.watchers
        for j = 1, #watchers do watchers[j]() end
      end
    end
  end
end

local simulator = setmetatable({ agenda = {}, pending = 0, now = 0, events = 0 }, Simulator)

local AND, OR, XOR = 0, 1, 2

local function delay_of(gate)
  return gate == XOR and 3 or 2
end

local function output_of(gate, a, b)
  if gate == AND then return a and b end
  if gate == OR then return a or b end
  return a ~= b
end

local function connect(gate, a, b)
  local output = new_wire()
  local function update() simulator:schedule(delay_of(gate), output, output_of(gate, a.high, b.high)) end
  insert(a.watchers, update)
  insert(b.watchers, update)
  return output
end

local function full_adder(a, b, carry)
  local half = connect(XOR, a, b)
  local sum = connect(XOR, half, carry)
  local both = connect(AND, a, b)
  return sum, connect(OR, both, connect(AND, half, carry))
end

-- A bus is a list of wires, the lowest bit first.
local function new_bus()
  local bus = {}
  for place = 1, BITS do bus[place] = new_wire() end
  return bus
end

local function adder(left, right)
  local sums, carry = {}, new_wire()
  for place, wire in ipairs(left) do sums[place], carry = full_adder(wire, right[place], carry) end
  insert(sums, carry)
  return sums
end

local function multiplier(left, right)
  local product, upper = {}, new_bus()
  for _, bit in ipairs(right) do
    local partial = {}
    for place, wire in ipairs(left) do partial[place] = connect(AND, wire, bit) end
    upper = adder(upper, partial)
    insert(product, table.remove(upper, 1))
  end
  for _, wire in ipairs(upper) do insert(product, wire) end
  return product
end

local function drive(bus, number)
  for place = 1, #bus do
    simulator:schedule(1, bus[place], number % 2 == 1)
    number = floor(number / 2)
  end
end

local function read(bus)
  local number = 0
  for place = #bus, 1, -1 do number = number * 2 + (bus[place].high and 1 or 0) end
  return number
end

local left, right = new_bus(), new_bus()
local product = multiplier(left, right)

-- Probes count how often each output flips, which costs power.
local flips = {}
for place, wire in ipairs(product) do
  local label = "out" .. (place - 1)
  flips[label] = 0
  insert(wire.watchers, function() flips[label] = flips[label] + 1 end)
end

local correct, slowest, busiest = 0, 0, 0
for _ = 1, n do
  local a = roll(1024)
  local b = roll(1024)
  local start = simulator.now
  drive(left, a)
  drive(right, b)
  simulator:settle()
  slowest = max(slowest, simulator.now - start)
  if read(product) == a * b then correct = correct + 1 end
end
for _, count in pairs(flips) do busiest = max(busiest, count) end
print(string.format("%d %d %d %d", correct, simulator.events, slowest, busiest))
