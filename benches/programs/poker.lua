local n = 45000
-- Deals n rounds of five-card draw to five players with different tactics, and settles the pots.

local floor, max, sort = math.floor, math.max, table.sort

local seed = 29

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local CLUBS, HEARTS, SPADES = 0, 2, 3

local CATEGORIES = {
  "high card", "pair", "two pair", "three of a kind", "straight",
  "flush", "full house", "four of a kind", "straight flush",
}

local Deck = {}
Deck.__index = Deck

function Deck:shuffle()
  local cards = self.cards
  for i = 2, #cards do
    local j = roll(i) + 1
    cards[i], cards[j] = cards[j], cards[i]
  end
  self.dealt = 0
end

function Deck:fill(hand)
  for i = #hand + 1, 5 do
    self.dealt = self.dealt + 1
    hand[i] = self.cards[self.dealt]
  end
  return hand
end

local function outranks(a, b)
  return a.size * 20 + a.rank > b.size * 20 + b.rank
end

-- The hand's ranks, the most frequent first and then the highest.
local function groups_of(hand)
  local sizes, groups = {}, {}
  for i = 1, #hand do
    local rank = hand[i].rank
    sizes[rank] = (sizes[rank] or 0) + 1
  end
  for rank, size in pairs(sizes) do groups[#groups + 1] = { rank = rank, size = size } end
  sort(groups, outranks)
  return groups
end

local function is_flush(hand)
  for i = 2, #hand do
    if hand[i].suit ~= hand[1].suit then return false end
  end
  return true
end

local function category_of(hand, groups)
  local count = #groups
  if count == 2 then return groups[1].size == 4 and 7 or 6 end
  if count == 3 then return groups[1].size == 3 and 3 or 2 end
  if count == 4 then return 1 end
  local flush = is_flush(hand)
  if groups[1].rank - groups[5].rank == 4 then return flush and 8 or 4 end
  return flush and 5 or 0
end

local function rate(hand)
  local groups = groups_of(hand)
  local category = category_of(hand, groups)
  local strength = category
  for place = 1, 5 do strength = strength * 15 + (groups[place] and groups[place].rank or 0) end
  return { category = category, strength = strength }
end

local Cautious, Chaser, Gambler = {}, {}, {}
Cautious.__index, Chaser.__index, Gambler.__index = Cautious, Chaser, Gambler

function Cautious:stays(rating)
  return rating.category >= self.least
end

function Cautious:keeps(hand)
  local kept = {}
  for _, card in ipairs(hand) do
    for _, other in ipairs(hand) do
      if other.rank == card.rank and other.suit ~= card.suit then
        kept[#kept + 1] = card
        break
      end
    end
  end
  return kept
end

function Chaser:stays()
  return true
end

function Chaser:keeps(hand)
  local kept = {}
  for _, card in ipairs(hand) do
    if card.suit == self.suit then kept[#kept + 1] = card end
  end
  return kept
end

function Gambler:stays(rating)
  return rating.category > 0 or roll(100) < self.nerve
end

function Gambler:keeps(hand)
  local best, kept = groups_of(hand)[1].rank, {}
  for _, card in ipairs(hand) do
    if card.rank == best or card.rank > 12 then kept[#kept + 1] = card end
  end
  return kept
end

local deck = setmetatable({ cards = {}, dealt = 0 }, Deck)
for suit = CLUBS, SPADES do
  for rank = 2, 14 do deck.cards[#deck.cards + 1] = { rank = rank, suit = suit } end
end

local function seat(name, class, tactic)
  return { name = name, tactic = setmetatable(tactic, class), chips = 0, hand = false, rating = false }
end

local players = {
  seat("Ada", Cautious, { least = 1 }),
  seat("Bo", Cautious, { least = 2 }),
  seat("Cy", Chaser, { suit = HEARTS }),
  seat("Di", Gambler, { nerve = 30 }),
  seat("Ed", Gambler, { nerve = 80 }),
}
local winning_hands = {}
for _, category in ipairs(CATEGORIES) do winning_hands[category] = 0 end

local function collect(payers, stake)
  for _, player in ipairs(payers) do player.chips = player.chips - stake end
  return stake * #payers
end

local function play_round()
  deck:shuffle()
  for _, player in ipairs(players) do
    player.hand = deck:fill({})
    player.rating = rate(player.hand)
  end
  local staying, winners, best = {}, {}, 0
  for _, player in ipairs(players) do
    if player.tactic:stays(player.rating) then staying[#staying + 1] = player end
  end
  local pot = collect(players, 12) + collect(staying, 24)
  for _, player in ipairs(staying) do
    if player.rating.category < 4 then
      player.hand = deck:fill(player.tactic:keeps(player.hand))
      player.rating = rate(player.hand)
    end
    best = max(best, player.rating.strength)
  end
  for _, player in ipairs(staying) do
    if player.rating.strength == best then winners[#winners + 1] = player end
  end
  for _, winner in ipairs(winners) do
    winner.chips = winner.chips + floor(pot / #winners)
    local category = CATEGORIES[winner.rating.category + 1]
    winning_hands[category] = winning_hands[category] + 1
  end
end

for _ = 1, n do play_round() end
local balances = {}
for i, player in ipairs(players) do balances[i] = string.format("%s %d", player.name, player.chips) end
print(string.format("%s %d %d", table.concat(balances, " "), winning_hands["two pair"], winning_hands.flush))
