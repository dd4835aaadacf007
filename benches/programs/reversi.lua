local n = 16
-- Plays n games of Reversi between two alpha-beta players that judge positions differently.

local DEPTH = 4
local DIRECTIONS = { { -1, -1 }, { -1, 0 }, { -1, 1 }, { 0, -1 }, { 0, 1 }, { 1, -1 }, { 1, 0 }, { 1, 1 } }
local EDGE_WEIGHTS = { 6, -2, 2, 1, 1, 2, -2, 6 }

local seed = 5

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local EMPTY, BLACK, WHITE = 0, 1, 2

local function other_than(disc)
  return disc == BLACK and WHITE or BLACK
end

local Board = {}
Board.__index = Board

function Board.new()
  local cells = {}
  for row = 1, 8 do
    cells[row] = {}
    for column = 1, 8 do cells[row][column] = EMPTY end
  end
  cells[4][4], cells[5][5], cells[4][5], cells[5][4] = WHITE, WHITE, BLACK, BLACK
  return setmetatable({ cells = cells }, Board)
end

function Board:holds(row, column, disc)
  return row >= 1 and row <= 8 and column >= 1 and column <= 8 and self.cells[row][column] == disc
end

function Board:flips(row, column, disc)
  local flips, other = {}, other_than(disc)
  for i = 1, #DIRECTIONS do
    local down, right = DIRECTIONS[i][1], DIRECTIONS[i][2]
    local steps = 1
    while self:holds(row + down * steps, column + right * steps, other) do steps = steps + 1 end
    if steps > 1 and self:holds(row + down * steps, column + right * steps, disc) then
      for step = 1, steps - 1 do flips[#flips + 1] = { row = row + down * step, column = column + right * step } end
    end
  end
  return flips
end

function Board:moves(disc)
  local moves = {}
  for row = 1, 8 do
    for column = 1, 8 do
      if self.cells[row][column] == EMPTY then
        local flips = self:flips(row, column, disc)
        if #flips > 0 then moves[#moves + 1] = { square = { row = row, column = column }, flips = flips } end
      end
    end
  end
  return moves
end

function Board:paint(move, placed, flipped)
  local cells, flips = self.cells, move.flips
  cells[move.square.row][move.square.column] = placed
  for i = 1, #flips do cells[flips[i].row][flips[i].column] = flipped end
end

function Board:score(disc, weigh)
  local score = 0
  for row = 1, 8 do
    local cells = self.cells[row]
    for column = 1, 8 do
      local cell = cells[column]
      if cell == disc then
        score = score + weigh(row, column)
      elseif cell ~= EMPTY then
        score = score - weigh(row, column)
      end
    end
  end
  return score
end

local Player = {}
Player.__index = Player

function Player.new(name, weigh)
  return setmetatable({ name = name, weigh = weigh, positions = 0, choice = false }, Player)
end

function Player:search(board, disc, depth, alpha, beta)
  self.positions = self.positions + 1
  if depth == 0 then return board:score(disc, self.weigh) end
  local moves = board:moves(disc)
  if #moves == 0 then return -self:search(board, other_than(disc), depth - 1, -beta, -alpha) end
  for i = 1, #moves do
    local move = moves[i]
    board:paint(move, disc, disc)
    local score = -self:search(board, other_than(disc), depth - 1, -beta, -alpha)
    board:paint(move, EMPTY, other_than(disc))
    if score > alpha then
      alpha = score
      if depth == DEPTH then self.choice = move end
      if alpha >= beta then break end
    end
  end
  return alpha
end

local function one() return 1 end

-- The first six moves are random. Returns Black's lead in discs.
local function play(black, white)
  local board, disc, turn, passes = Board.new(), BLACK, 0, 0
  while passes < 2 do
    local moves = board:moves(disc)
    if #moves == 0 then
      passes = passes + 1
    elseif turn < 6 then
      board:paint(moves[roll(#moves) + 1], disc, disc)
    else
      local player = disc == BLACK and black or white
      player:search(board, disc, DEPTH, -10000, 10000)
      board:paint(player.choice, disc, disc)
      passes = 0
    end
    disc, turn = other_than(disc), turn + 1
  end
  return board:score(BLACK, one)
end

local players = {
  Player.new("greedy", one),
  Player.new("edges", function(row, column) return EDGE_WEIGHTS[row] + EDGE_WEIGHTS[column] end),
}
local leads = { greedy = 0, edges = 0 }
for game = 0, n - 1 do
  local black, white = players[game % 2 + 1], players[2 - game % 2]
  local lead = play(black, white)
  local winner = lead > 0 and black.name or white.name
  leads[winner] = leads[winner] + math.abs(lead)
end
print(string.format("%d %d %d %d", leads.greedy, leads.edges, players[1].positions, players[2].positions))
