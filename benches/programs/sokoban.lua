local n = 45
-- Generates n Sokoban levels, and solves each in the fewest pushes by a breadth-first search.

local remove, sort = table.remove, table.sort

local seed = 67

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local WIDTH, BOXES = 9, 3
local CELLS = WIDTH * 8
local WALL, FLOOR, GOAL = 0, 1, 2
local SOLVED, IMPOSSIBLE, GAVE_UP = 0, 1, 2

local DIRECTIONS = {
  { letter = "U", step = -WIDTH }, { letter = "D", step = WIDTH },
  { letter = "L", step = -1 }, { letter = "R", step = 1 },
}

local function index_of(items, value)
  for i = 1, #items do
    if items[i] == value then return i end
  end
  return nil
end

local Level = {}
Level.__index = Level

function Level:is_open(cell)
  return self.tiles[cell] ~= WALL
end

-- Marks the cells from which a lone box can still be pushed to a goal.
function Level:mark_live()
  local pending = {}
  for i, goal in ipairs(self.goals) do pending[i] = goal end
  while #pending > 0 do
    local cell = remove(pending)
    if not self.live[cell] then
      self.live[cell] = true
      for _, direction in ipairs(DIRECTIONS) do
        local from = cell + direction.step
        if self:is_open(from) and self:is_open(from + direction.step) then pending[#pending + 1] = from end
      end
    end
  end
end

function Level:reachable(state)
  local reached = {}
  for cell = 1, CELLS do reached[cell] = false end
  reached[state.player] = true
  local pending, top = { state.player }, 1
  while top > 0 do
    local cell = pending[top]
    top = top - 1
    for i = 1, #DIRECTIONS do
      local to = cell + DIRECTIONS[i].step
      if not reached[to] and self:is_open(to) and not index_of(state.boxes, to) then
        reached[to] = true
        top = top + 1
        pending[top] = to
      end
    end
  end
  return reached
end

function Level:is_solved(state)
  for _, box in ipairs(state.boxes) do
    if self.tiles[box] ~= GOAL then return false end
  end
  return true
end

local State = {}
State.__index = State

function State.new(player, boxes, parent, letter)
  return setmetatable({ player = player, boxes = boxes, parent = parent, letter = letter }, State)
end

function State:push(box, direction)
  local boxes = {}
  for i, other in ipairs(self.boxes) do boxes[i] = other == box and box + direction.step or other end
  sort(boxes)
  return State.new(box, boxes, self, direction.letter)
end

-- States are alike if the boxes are, and the player can walk to the same cells.
function State:key(reached)
  local key = index_of(reached, true)
  for _, box in ipairs(self.boxes) do key = key * CELLS + box end
  return key
end

function State:plan()
  return self.parent and self.parent:plan() .. self.letter or ""
end

local expanded = 0

local function solve(level, start)
  local seen, count, queue, head = {}, 0, { start }, 1
  while queue[head] do
    local state = queue[head]
    head = head + 1
    if level:is_solved(state) then return SOLVED, state:plan() end
    local reached = level:reachable(state)
    local key = state:key(reached)
    if not seen[key] then
      if count == 1500 then return GAVE_UP end
      seen[key] = true
      count = count + 1
      expanded = expanded + 1
      for _, box in ipairs(state.boxes) do
        for _, direction in ipairs(DIRECTIONS) do
          local to = box + direction.step
          if reached[box - direction.step] and level.live[to] and not index_of(state.boxes, to) then
            queue[#queue + 1] = state:push(box, direction)
          end
        end
      end
    end
  end
  return IMPOSSIBLE
end

local function random_tile(cell)
  local border = cell <= WIDTH or cell > CELLS - WIDTH or cell % WIDTH <= 1
  return (border or roll(100) < 12) and WALL or FLOOR
end

local function choose(count, suits)
  local cells, chosen = {}, {}
  for cell = 1, CELLS do
    if suits(cell) then cells[#cells + 1] = cell end
  end
  while #chosen < count and #cells > 0 do chosen[#chosen + 1] = remove(cells, roll(#cells) + 1) end
  sort(chosen)
  return chosen
end

local lengths, impossible, abandoned, checksum = {}, 0, 0, 0
for _ = 1, n do
  local tiles = {}
  for cell = 1, CELLS do tiles[cell] = random_tile(cell) end
  local goals = choose(BOXES, function(cell) return tiles[cell] == FLOOR end)
  local level = setmetatable({ tiles = tiles, goals = goals, live = {} }, Level)
  for _, goal in ipairs(goals) do tiles[goal] = GOAL end
  level:mark_live()
  local boxes = choose(BOXES, function(cell) return level.live[cell] end)
  local player = choose(1, function(cell) return level:is_open(cell) and not index_of(boxes, cell) end)[1]
  local outcome, plan = solve(level, State.new(player, boxes, false, ""))
  if outcome == SOLVED then
    lengths[#plan] = (lengths[#plan] or 0) + 1
    for i = 1, #plan do checksum = (checksum * 31 + plan:byte(i)) % 1000003 end
  elseif outcome == IMPOSSIBLE then
    impossible = impossible + 1
  else
    abandoned = abandoned + 1
  end
end
local solved = 0
for _, count in pairs(lengths) do solved = solved + count end
print(string.format("%d %d %d %d %d %d", solved, impossible, abandoned, lengths[8] or 0, expanded, checksum))
