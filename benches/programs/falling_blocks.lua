local n = 15000
-- Plays n pieces of a falling-block game, trying every turn and column for each, while rubble rises from below.

local abs, insert, remove = math.abs, table.insert, table.remove

local seed = 83

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local WIDTH, HEIGHT = 10, 18
local POINTS = { 40, 100, 300, 1200 }

local function turned(shape)
  local cells = {}
  for i, cell in ipairs(shape.cells) do cells[i] = { x = cell.y, y = shape.width - 1 - cell.x } end
  return { cells = cells, width = shape.height, height = shape.width }
end

local function piece_of(name, turns, picture)
  local cells = {}
  for y, row in ipairs(picture) do
    for x = 1, #row do
      if row:sub(x, x) == "#" then cells[#cells + 1] = { x = x - 1, y = y - 1 } end
    end
  end
  local shapes = { { cells = cells, width = #picture[1], height = #picture } }
  for i = 2, turns do shapes[i] = turned(shapes[i - 1]) end
  return { name = name, shapes = shapes }
end

local PIECES = {
  piece_of("I", 2, { "####" }),
  piece_of("O", 1, { "##", "##" }),
  piece_of("T", 4, { "###", ".#." }),
  piece_of("S", 2, { "##.", ".##" }),
  piece_of("Z", 2, { ".##", "##." }),
  piece_of("J", 4, { "###", "#.." }),
  piece_of("L", 4, { "###", "..#" }),
}

local function row_of(mark)
  local row = {}
  for x = 1, WIDTH do row[x] = mark end
  return row
end

local function is_full(row)
  for x = 1, WIDTH do
    if row[x] == "." then return false end
  end
  return true
end

-- Row 1 is the bottom, and an empty cell is ".".
local Well = {}
Well.__index = Well

function Well.new()
  local rows = {}
  for y = 1, HEIGHT do rows[y] = row_of(".") end
  return setmetatable({ rows = rows }, Well)
end

function Well:fits(shape, x, y)
  if y < 1 then return false end
  local rows, cells = self.rows, shape.cells
  for i = 1, #cells do
    local cell = cells[i]
    if rows[y + cell.y][x + cell.x] ~= "." then return false end
  end
  return true
end

function Well:landing(shape, x)
  local y = HEIGHT - shape.height + 1
  if not self:fits(shape, x, y) then return nil end
  while self:fits(shape, x, y - 1) do y = y - 1 end
  return y
end

function Well:paint(shape, x, y, mark)
  for _, cell in ipairs(shape.cells) do self.rows[y + cell.y][x + cell.x] = mark end
end

function Well:rating()
  local rows, holes, bumps, total, previous, full = self.rows, 0, 0, 0, 0, 0
  for x = 1, WIDTH do
    local height = HEIGHT
    while height > 0 and rows[height][x] == "." do height = height - 1 end
    for y = 1, height do
      if rows[y][x] == "." then holes = holes + 1 end
    end
    if x > 1 then bumps = bumps + abs(height - previous) end
    total = total + height
    previous = height
  end
  for y = 1, HEIGHT do
    if is_full(rows[y]) then full = full + 1 end
  end
  return 0.76 * full - 0.2 * total - 0.6 * holes - 0.18 * bumps
end

function Well:clear_lines()
  local kept = {}
  for _, row in ipairs(self.rows) do
    if not is_full(row) then kept[#kept + 1] = row end
  end
  local cleared = HEIGHT - #kept
  for _ = 1, cleared do kept[#kept + 1] = row_of(".") end
  self.rows = kept
  return cleared
end

function Well:raise_rubble()
  local row = row_of("#")
  row[roll(WIDTH) + 1] = "."
  remove(self.rows)
  insert(self.rows, 1, row)
end

function Well:best_move(piece)
  local best
  for _, shape in ipairs(piece.shapes) do
    for x = 1, WIDTH - shape.width + 1 do
      local y = self:landing(shape, x)
      if y then
        self:paint(shape, x, y, piece.name)
        local rating = self:rating()
        self:paint(shape, x, y, ".")
        if not best or rating > best.rating then best = { shape = shape, x = x, y = y, rating = rating } end
      end
    end
  end
  return best
end

-- Gives the number of lines cleared, or nil if the piece has no room.
function Well:play(piece)
  local move = self:best_move(piece)
  if not move then return nil end
  self:paint(move.shape, move.x, move.y, piece.name)
  return self:clear_lines()
end

local bag, clears, well, games, score = {}, {}, Well.new(), 1, 0
for turn = 0, n - 1 do
  if #bag == 0 then
    for i, piece in ipairs(PIECES) do bag[i] = piece end
  end
  local piece = remove(bag, roll(#bag) + 1)
  local lines = well:play(piece)
  if not lines then
    games = games + 1
    well = Well.new()
  elseif lines > 0 then
    score = score + POINTS[lines]
    clears[piece.name] = (clears[piece.name] or 0) + lines
  elseif turn % 9 == 0 then
    well:raise_rubble()
  end
end
print(string.format("%d %d %d %d %s", games, score, clears.I or 0, clears.T or 0, table.concat(well.rows[1])))
