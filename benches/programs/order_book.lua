local n = 1200000
-- A stock exchange: n requests are matched by price, then time, and settled between accounts.

local floor, min, max, insert = math.floor, math.min, math.max, table.insert

local seed = 11

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local BUY, SELL = 0, 1
local LIMIT, MARKET, CANCEL = 0, 1, 2

local function better(side, price, other)
  if side == BUY then return price > other end
  return price < other
end

-- The best level of each side is its last.
local Book = {}
Book.__index = Book

function Book:rest(side, price, order)
  local levels = side == BUY and self.bids or self.asks
  local at = #levels
  while at > 0 and better(side, levels[at].price, price) do at = at - 1 end
  if at > 0 and levels[at].price == price then
    local orders = levels[at].orders
    orders[#orders + 1] = order
  else
    insert(levels, at + 1, { price = price, orders = { order }, next = 1 })
  end
end

local Exchange = {}
Exchange.__index = Exchange

-- Trades against the other side, up to `limit` if there is one, and returns what is left.
function Exchange:cross(book, trader, side, limit, quantity)
  local levels = side == BUY and book.asks or book.bids
  while quantity > 0 and #levels > 0 do
    local level = levels[#levels]
    if limit and better(side, level.price, limit) then break end
    local order = level.orders[level.next]
    local traded = min(quantity, order.quantity)
    if traded > 0 then
      quantity = quantity - traded
      order.quantity = order.quantity - traded
      book.last_price = level.price
      local buyer, seller = trader, order.trader
      if side == SELL then buyer, seller = seller, buyer end
      local listeners = self.listeners
      for i = 1, #listeners do listeners[i](book.symbol, buyer, seller, level.price, traded) end
    end
    if order.quantity == 0 then
      self.resting[order.id] = nil
      level.next = level.next + 1
      if level.next > #level.orders then levels[#levels] = nil end
    end
  end
  return quantity
end

function Exchange:handle(request)
  local kind = request.kind
  if kind == LIMIT then
    local book = self.books[request.symbol]
    local left = self:cross(book, request.trader, request.side, request.price, request.quantity)
    if left > 0 then
      local order = { id = request.id, trader = request.trader, quantity = left }
      book:rest(request.side, request.price, order)
      self.resting[request.id] = order
    end
  elseif kind == MARKET then
    self:cross(self.books[request.symbol], request.trader, request.side, nil, request.quantity)
  else
    local order = self.resting[request.id]
    if order then
      order.quantity = 0
      self.resting[request.id] = nil
      self.cancelled = self.cancelled + 1
    end
  end
end

local Account = {}
Account.__index = Account

function Account:settle(symbol, shares, price)
  self.cash = self.cash - shares * price
  self.holdings[symbol] = (self.holdings[symbol] or 0) + shares
end

local symbols = { "ACME", "BOLT", "CORN", "DYNO", "ECHO", "FLUX", "GLOW", "HIVE" }
local exchange = setmetatable({ books = {}, resting = {}, listeners = {}, cancelled = 0 }, Exchange)
local traders, accounts = {}, {}
for _, symbol in ipairs(symbols) do
  exchange.books[symbol] = setmetatable({ symbol = symbol, bids = {}, asks = {}, last_price = 1000 }, Book)
end
for number = 1, 200 do
  traders[number] = "trader-" .. (number - 1)
  accounts[traders[number]] = setmetatable({ cash = 0, holdings = {} }, Account)
end

local volume = 0
insert(exchange.listeners, function(symbol, buyer, seller, price, quantity)
  accounts[buyer]:settle(symbol, quantity, price)
  accounts[seller]:settle(symbol, -quantity, price)
end)
insert(exchange.listeners, function(_, _, _, _, quantity) volume = volume + quantity end)

local function random_request(id)
  local kind = roll(100)
  if kind < 25 then return { kind = CANCEL, id = id - 1 - roll(200) } end
  local trader = traders[roll(#traders) + 1]
  local symbol = symbols[roll(#symbols) + 1]
  local side = roll(2) == 0 and BUY or SELL
  local quantity = 1 + roll(50)
  if kind < 45 then return { kind = MARKET, trader = trader, symbol = symbol, side = side, quantity = quantity } end
  local middle = floor((exchange.books[symbol].last_price * 3 + 1002) / 4)
  local margin = roll(16) - 4
  local price = side == BUY and middle - margin or middle + margin
  return { kind = LIMIT, id = id, trader = trader, symbol = symbol, side = side, price = price, quantity = quantity }
end

for id = 0, n - 1 do exchange:handle(random_request(id)) end

local richest, resting = 0, 0
for _, account in pairs(accounts) do
  local worth = account.cash
  for symbol, shares in pairs(account.holdings) do worth = worth + shares * exchange.books[symbol].last_price end
  richest = max(richest, worth)
end
for _ in pairs(exchange.resting) do resting = resting + 1 end
print(string.format("%d %d %d %d", volume, exchange.cancelled, resting, richest))
