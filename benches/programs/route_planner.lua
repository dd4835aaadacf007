local n = 900
-- Plans n deliveries across a generated map with A*, and wears roads into the ground as it goes.

local abs, floor = math.abs, math.floor
local WIDTH, HEIGHT = 96, 96

local seed = 7

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local ROAD, GRASS, FOREST, SWAMP, ROCK = 1, 2, 3, 4, 5
local COST = { 2, 3, 6, 11, false }

local Heap = {}
Heap.__index = Heap

function Heap.new(before)
  return setmetatable({ before = before, items = {}, size = 0 }, Heap)
end

function Heap:push(item)
  local items, child = self.items, self.size + 1
  self.size = child
  items[child] = item
  while child > 1 do
    local parent = floor(child / 2)
    if not self.before(item, items[parent]) then break end
    items[child] = items[parent]
    child = parent
  end
  items[child] = item
end

function Heap:pop()
  local items, size = self.items, self.size - 1
  local top, item = items[1], items[size + 1]
  items[size + 1], self.size = nil, size
  if size == 0 then return top end
  local parent = 1
  while true do
    local child = parent * 2
    if child > size then break end
    if child < size and self.before(items[child + 1], items[child]) then child = child + 1 end
    if not self.before(items[child], item) then break end
    items[parent] = items[child]
    parent = child
  end
  items[parent] = item
  return top
end

local function random_terrain()
  local chance = roll(100)
  if chance < 50 then return GRASS end
  if chance < 70 then return FOREST end
  if chance < 80 then return SWAMP end
  return ROCK
end

local rows = {}
for y = 1, HEIGHT do
  local row = {}
  for x = 1, WIDTH do
    row[x] = { id = (y - 1) * WIDTH + x, x = x, y = y, terrain = random_terrain(), visits = 0 }
  end
  rows[y] = row
end

local DIRECTIONS = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }

local function neighbours(tile)
  local found, count = {}, 0
  for i = 1, #DIRECTIONS do
    local direction = DIRECTIONS[i]
    local x, y = tile.x + direction[1], tile.y + direction[2]
    if x >= 1 and x <= WIDTH and y >= 1 and y <= HEIGHT then
      count = count + 1
      found[count] = rows[y][x]
    end
  end
  return found
end

local function distance(a, b)
  return abs(a.x - b.x) + abs(a.y - b.y)
end

local function cheaper(a, b)
  return a.estimate < b.estimate
end

local expanded = 0

-- The tiles of the cheapest route, from the goal backwards, or nil.
local function plan(start, goal)
  local open = Heap.new(cheaper)
  local best, came_from = { [start.id] = 0 }, {}
  open:push({ tile = start, cost = 0, estimate = 0 })
  while open.size > 0 do
    local step = open:pop()
    local tile, cost = step.tile, step.cost
    if tile.id == goal.id then
      local route = {}
      while tile do
        route[#route + 1] = tile
        tile = came_from[tile.id]
      end
      return route
    end
    if cost <= best[tile.id] then
      expanded = expanded + 1
      local around = neighbours(tile)
      for i = 1, #around do
        local next = around[i]
        local price = COST[next.terrain]
        if price then
          local total, known = cost + price, best[next.id]
          if not known or total < known then
            best[next.id], came_from[next.id] = total, tile
            open:push({ tile = next, cost = total, estimate = total + 2 * distance(next, goal) })
          end
        end
      end
    end
  end
end

local function random_stop()
  while true do
    local row = rows[roll(HEIGHT) + 1]
    local tile = row[roll(WIDTH) + 1]
    if tile.terrain ~= ROCK then return tile end
  end
end

local travelled, unreachable, roads = 0, 0, 0
for _ = 1, n do
  local start = random_stop()
  local route = plan(start, random_stop())
  if route then
    for _, tile in ipairs(route) do
      travelled = travelled + COST[tile.terrain]
      tile.visits = tile.visits + 1
      if tile.visits == 5 then tile.terrain, roads = ROAD, roads + 1 end
    end
  else
    unreachable = unreachable + 1
  end
end
print(string.format("%d %d %d %d", travelled, expanded, roads, unreachable))
