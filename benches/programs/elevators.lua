local n = 850000
-- Simulates n seconds of an office tower's elevators, and reports how long the passengers waited.

local abs, floor = math.abs, math.floor

local seed = 41

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local FLOORS, DAY = 24, 6000
local IDLE, MOVING, LOADING = 0, 1, 2

local Passenger = {}
Passenger.__index = Passenger

function Passenger.new(origin, goal, called)
  return setmetatable({ origin = origin, goal = goal, called = called }, Passenger)
end

function Passenger:heading()
  return self.goal > self.origin and 1 or -1
end

local stats = { delivered = 0, waited = 0, travelled = 0, refused = 0, by_minute = {} }

local Car = {}
Car.__index = Car

function Car.new(capacity, pace)
  return setmetatable({
    capacity = capacity, pace = pace, floor = 0, heading = 1, state = IDLE, due = 0,
    riders = {}, pickups = {}, energy = 0.0,
  }, Car)
end

-- An estimate of the seconds that this car needs to reach the passenger.
function Car:cost(passenger)
  local gap = passenger.origin - self.floor
  local seconds = abs(gap) * self.pace + 4 * (#self.riders + #self.pickups)
  if self.state ~= IDLE and (gap * self.heading < 0 or passenger:heading() ~= self.heading) then
    seconds = seconds + FLOORS * self.pace
  end
  return seconds
end

function Car:has_work(heading)
  for _, rider in ipairs(self.riders) do
    if (rider.goal - self.floor) * heading > 0 then return true end
  end
  for _, caller in ipairs(self.pickups) do
    if (caller.origin - self.floor) * heading > 0 then return true end
  end
  return false
end

function Car:unload(now)
  local leaving, staying = {}, {}
  for _, rider in ipairs(self.riders) do
    if rider.goal == self.floor then leaving[#leaving + 1] = rider end
  end
  if #leaving == 0 then return 0 end
  for _, rider in ipairs(self.riders) do
    if rider.goal ~= self.floor then staying[#staying + 1] = rider end
  end
  self.riders = staying
  for _, rider in ipairs(leaving) do
    stats.delivered = stats.delivered + 1
    stats.travelled = stats.travelled + now - rider.called
  end
  return #leaving
end

function Car:load(now)
  local left_behind, boarded, riders = {}, 0, self.riders
  for _, caller in ipairs(self.pickups) do
    if caller.origin == self.floor and #riders < self.capacity then
      riders[#riders + 1] = caller
      boarded = boarded + 1
      local wait = now - caller.called
      local minute = floor(wait / 60)
      stats.waited = stats.waited + wait
      stats.by_minute[minute] = (stats.by_minute[minute] or 0) + 1
    else
      left_behind[#left_behind + 1] = caller
    end
  end
  self.pickups = left_behind
  return boarded
end

function Car:decide(now)
  local moved = self:unload(now) + self:load(now)
  if moved > 0 then
    self.state, self.due = LOADING, now + 2 + moved
  elseif self:has_work(self.heading) then
    self.state, self.due = MOVING, now + self.pace
  elseif self:has_work(-self.heading) then
    self.heading = -self.heading
    self.state, self.due = MOVING, now + self.pace + 1
  else
    self.state = IDLE
  end
end

function Car:tick(now)
  local state = self.state
  if state == IDLE then
    self.energy = self.energy + 0.01
    if #self.pickups > 0 then self:decide(now) end
  elseif state == MOVING then
    if now >= self.due then
      self.floor = self.floor + self.heading
      self.energy = self.energy + (1.5 + 0.08 * #self.riders * self.heading)
      self:decide(now)
    end
  elseif now >= self.due then
    self:decide(now)
  end
end

-- Mornings fill the tower, evenings empty it, and people move between floors in between.
local function new_passenger(now)
  local upper = 1 + roll(FLOORS - 1)
  local period = floor(now % DAY * 3 / DAY)
  if period == 0 and roll(10) < 8 then return Passenger.new(0, upper, now) end
  if period == 2 and roll(10) < 8 then return Passenger.new(upper, 0, now) end
  return Passenger.new(upper, (upper + 1 + roll(FLOORS - 1)) % FLOORS, now)
end

local function dispatch(cars, passenger)
  local best, least
  for _, car in ipairs(cars) do
    if #car.pickups < car.capacity then
      local cost = car:cost(passenger)
      if not best or cost < least then best, least = car, cost end
    end
  end
  if best then
    best.pickups[#best.pickups + 1] = passenger
  else
    stats.refused = stats.refused + 1
  end
end

local cars = {}
for i = 0, 5 do cars[i + 1] = Car.new(8 + i % 3 * 2, 2 + i % 2) end
for now = 0, n - 1 do
  if roll(100) < 35 then dispatch(cars, new_passenger(now)) end
  for i = 1, #cars do cars[i]:tick(now) end
end
local energy = 0
for _, car in ipairs(cars) do energy = energy + car.energy end
print(string.format("%d %d %d %d %d %d", stats.delivered, stats.waited, stats.travelled, stats.refused,
  stats.by_minute[1] or 0, floor(energy)))
