local n = 600
-- 600 birds flock and flee from hawks for n frames, finding each other through a spatial hash.

local floor, sqrt, min, max = math.floor, math.sqrt, math.min, math.max
local SIZE, SIGHT, CELLS = 400.0, 20.0, 20

local seed = 13

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local Vector = {}
Vector.__index = Vector

local function vector(x, y)
  return setmetatable({ x = x, y = y }, Vector)
end

function Vector:plus(other) return vector(self.x + other.x, self.y + other.y) end
function Vector:minus(other) return vector(self.x - other.x, self.y - other.y) end
function Vector:times(factor) return vector(self.x * factor, self.y * factor) end
function Vector:length() return sqrt(self.x * self.x + self.y * self.y) end

function Vector:limited(most)
  local length = self:length()
  return length > most and self:times(most / length) or self
end

local ZERO = vector(0.0, 0.0)
local STARLING, HAWK = 0, 1

local function cell_of(coordinate)
  return floor(coordinate / SIGHT)
end

local function index_by_cell(birds)
  local grid = {}
  for i = 1, #birds do
    local bird = birds[i]
    local key = cell_of(bird.position.y) * 100 + cell_of(bird.position.x)
    local cell = grid[key]
    if cell then cell[#cell + 1] = bird else grid[key] = { bird } end
  end
  return grid
end

local function visible_from(bird, grid)
  local seen, count = {}, 0
  local column, row = cell_of(bird.position.x), cell_of(bird.position.y)
  for y = max(row - 1, 0), min(row + 1, CELLS - 1) do
    for x = max(column - 1, 0), min(column + 1, CELLS - 1) do
      local cell = grid[y * 100 + x]
      if cell then
        for i = 1, #cell do
          local other = cell[i]
          if other.id ~= bird.id and other.position:minus(bird.position):length() < SIGHT then
            count = count + 1
            seen[count] = other
          end
        end
      end
    end
  end
  return seen
end

local function average(birds, field)
  local sum = ZERO
  for i = 1, #birds do sum = sum:plus(birds[i][field]) end
  return sum:times(1 / #birds)
end

local function cohesion(bird, flock)
  return average(flock, "position"):minus(bird.position)
end

local function alignment(bird, flock)
  return average(flock, "velocity"):minus(bird.velocity)
end

local function separation(bird, flock)
  local push = ZERO
  for i = 1, #flock do
    local away = bird.position:minus(flock[i].position)
    local distance = away:length()
    if distance < 8.0 then push = push:plus(away:times(1.0 / (distance + 0.1))) end
  end
  return push
end

local RULES = {
  { steer = cohesion, weight = 0.01 }, { steer = alignment, weight = 0.1 }, { steer = separation, weight = 0.6 },
}

local scares = 0

local function steering(bird, seen)
  local flock, count = {}, 0
  for i = 1, #seen do
    if seen[i].species == STARLING then
      count = count + 1
      flock[count] = seen[i]
    end
  end
  if bird.species == HAWK then return count == 0 and ZERO or cohesion(bird, flock):times(0.05) end
  local force = ZERO
  if count > 0 then
    for i = 1, #RULES do force = force:plus(RULES[i].steer(bird, flock):times(RULES[i].weight)) end
  end
  for i = 1, #seen do
    if seen[i].species == HAWK then
      force = force:plus(bird.position:minus(seen[i].position):times(0.2))
      scares = scares + 1
    end
  end
  return force
end

local function wrap(coordinate)
  if coordinate < 0.0 then return coordinate + SIZE end
  if coordinate >= SIZE then return coordinate - SIZE end
  return coordinate
end

local function random_vector(scale)
  local x = roll(1000) / 1000
  return vector(x, roll(1000) / 1000):times(scale)
end

local birds = {}
for id = 0, 599 do
  local position = random_vector(SIZE)
  local velocity = random_vector(4.0):minus(vector(2.0, 2.0))
  birds[id + 1] = { id = id, species = id % 60 == 0 and HAWK or STARLING, position = position, velocity = velocity }
end

for _ = 1, n do
  local grid, forces = index_by_cell(birds), {}
  for i = 1, #birds do forces[i] = steering(birds[i], visible_from(birds[i], grid)) end
  for i = 1, #birds do
    local bird = birds[i]
    bird.velocity = bird.velocity:plus(forces[i]):limited(bird.species == HAWK and 3.5 or 3.0)
    local moved = bird.position:plus(bird.velocity)
    bird.position = vector(wrap(moved.x), wrap(moved.y))
  end
end
local centre = average(birds, "position")
print(string.format("%d %d %d", floor(centre.x * 1000), floor(centre.y * 1000), scares))
