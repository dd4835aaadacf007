local n = 1500
-- Simulates n days of a disease in a town whose people move between homes, workplaces and shops.

local max, format = math.max, string.format

local seed = 37

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local POPULATION = 1500
local SUSCEPTIBLE, EXPOSED, INFECTIOUS, IMMUNE = 0, 1, 2, 3

local function chance(probability)
  return roll(10000) < probability * 10000
end

local Place = {}
Place.__index = Place

function Place:ventilate()
  self.load = self.load * (1 - self.airing)
  local visitors = self.visitors
  for i = #visitors, 1, -1 do visitors[i] = nil end
end

local Person = {}
Person.__index = Person

function Person:is_bedridden()
  return self.health == INFECTIOUS and self.severe
end

function Person:shedding()
  if self.health == EXPOSED then return 0.2 end
  if self.health == INFECTIOUS then return self.severe and 1.5 or 1 end
  return 0
end

function Person:progress(day)
  local health = self.health
  if health == SUSCEPTIBLE or day < self.due then return end
  if health == EXPOSED then
    self.health, self.due = INFECTIOUS, day + 4 + roll(5)
    self.severe = chance(self.age / 200)
  elseif health == INFECTIOUS then
    self.health, self.due = IMMUNE, day + 30 + roll(60)
  else
    self.health = SUSCEPTIBLE
  end
end

local function build(count, kind, airing)
  local places = {}
  for i = 1, count do
    places[i] = setmetatable({ kind = kind, airing = airing + roll(20) / 100, visitors = {}, load = 0.0 }, Place)
  end
  return places
end

local function pick(items)
  return items[roll(#items) + 1]
end

local function joined(lists)
  local all = {}
  for _, list in ipairs(lists) do
    for _, item in ipairs(list) do all[#all + 1] = item end
  end
  return all
end

local Town = {}
Town.__index = Town

function Town:settle()
  local age = roll(85)
  local home = pick(self.homes)
  local work = age < 18 and pick(self.schools) or age < 65 and pick(self.offices)
  self.people[#self.people + 1] = setmetatable({
    age = age, home = home, work = work, caution = roll(60) / 100,
    health = SUSCEPTIBLE, due = 0, severe = false, infections = 0,
  }, Person)
end

function Town:destination(person, day, shift)
  if shift == 2 or person:is_bedridden() then return person.home end
  if shift == 0 and person.work and day % 7 < 5 and not self.locked then return person.work end
  return chance(self.locked and 0.1 or 0.35) and pick(self.shops) or person.home
end

function Town:spread(place, day)
  local visitors, shed = place.visitors, 0
  if #visitors == 0 then return end
  for i = 1, #visitors do shed = shed + visitors[i]:shedding() end
  place.load = place.load + shed
  local dose = 0.25 * place.load / (#visitors + 2)
  if dose < 0.001 then return end
  for i = 1, #visitors do
    local person = visitors[i]
    if person.health == SUSCEPTIBLE and chance(dose * (1 - person.caution)) then
      person.health, person.due = EXPOSED, day + 2 + roll(3)
      person.infections = person.infections + 1
      self.cases[place.kind] = (self.cases[place.kind] or 0) + 1
    end
  end
end

-- Gives the number of people who are too ill to go out.
function Town:live(day)
  local places = joined({ self.homes, self.offices, self.schools, self.shops })
  local traveller = pick(self.people)
  if traveller.health == SUSCEPTIBLE then traveller.health, traveller.due = EXPOSED, day + 2 end
  for shift = 0, 2 do
    for _, person in ipairs(self.people) do
      local visitors = self:destination(person, day, shift).visitors
      visitors[#visitors + 1] = person
    end
    for _, place in ipairs(places) do
      self:spread(place, day)
      place:ventilate()
    end
  end
  for _, person in ipairs(self.people) do person:progress(day) end
  local ill = 0
  for _, person in ipairs(self.people) do
    if person:is_bedridden() then ill = ill + 1 end
  end
  self.locked = ill > (self.locked and 10 or 30)
  if self.locked then self.locked_days = self.locked_days + 1 end
  return ill
end

local town = setmetatable({
  homes = build(450, "home", 0.5),
  offices = build(50, "office", 0.6),
  schools = build(8, "school", 0.55),
  shops = build(25, "shop", 0.75),
  people = {}, cases = {}, locked = false, locked_days = 0,
}, Town)
for _ = 1, POPULATION do town:settle() end
local peak, most, sources = 0, 0, {}
for day = 0, n - 1 do peak = max(peak, town:live(day)) end
for _, person in ipairs(town.people) do most = max(most, person.infections) end
for i, kind in ipairs({ "home", "office", "school", "shop" }) do
  sources[i] = format("%s %d", kind, town.cases[kind] or 0)
end
print(format("%d %d %d %s", peak, town.locked_days, most, table.concat(sources, " ")))
