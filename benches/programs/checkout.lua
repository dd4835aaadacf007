local n = 70000
-- Rings up n shopping baskets with offers, tax and loyalty points, prints their receipts, and restocks the shelves.

local floor, min, format, sub = math.floor, math.min, string.format, string.sub
local concat, sort = table.concat, table.sort

local seed = 101

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local AISLES = { "bakery", "dairy", "drinks", "fruit", "home", "toys" }
local BRANDS = { "Acme", "Budget", "Golden", "Hilltop", "Sunny" }
local TAX = { drinks = 12, home = 20, toys = 20 }

local function pick(items)
  return items[roll(#items) + 1]
end

local function money(cents)
  return format("%d.%02d", floor(cents / 100), cents % 100)
end

local Line, Multibuy, Sale, Voucher = {}, {}, {}, {}
Line.__index, Multibuy.__index, Sale.__index, Voucher.__index = Line, Multibuy, Sale, Voucher

function Line:cost()
  return self.product.price * self.quantity
end

function Multibuy:saving(lines)
  local sum = 0
  for _, line in ipairs(lines) do
    if line.product.aisle == self.aisle then sum = sum + floor(line.quantity / self.size) * line.product.price end
  end
  return sum
end

function Sale:saving(lines)
  local sum = 0
  for _, line in ipairs(lines) do
    if sub(line.product.name, 1, #self.brand) == self.brand then sum = sum + line:cost() end
  end
  return floor(sum * self.percent / 100)
end

function Voucher:saving(lines)
  local sum = 0
  for _, line in ipairs(lines) do sum = sum + line:cost() end
  return sum >= self.least and self.amount or 0
end

local OFFERS = {
  setmetatable({ label = "3 for 2 on fruit", aisle = "fruit", size = 3 }, Multibuy),
  setmetatable({ label = "2 for 1 on bread", aisle = "bakery", size = 2 }, Multibuy),
  setmetatable({ label = "Golden week", brand = "Golden", percent = 15 }, Sale),
  setmetatable({ label = "Sunny days", brand = "Sunny", percent = 10 }, Sale),
  setmetatable({ label = "Big shop", least = 9000, amount = 500 }, Voucher),
}

local CARD, CASH, POINTS = 0, 1, 2

local Shop = {}
Shop.__index = Shop

function Shop:take(code)
  local product = self.catalogue[code]
  if not product then return nil, "unknown code" end
  if product.stock == 0 then return nil, "sold out" end
  product.stock = product.stock - 1
  product.sold = product.sold + 1
  return product
end

local function by_name(a, b)
  return a.product.name < b.product.name
end

function Shop:scan(codes)
  local by_code, lines = {}, {}
  for _, code in ipairs(codes) do
    local product = self:take(code)
    if product then
      local line = by_code[code]
      if not line then
        line = setmetatable({ product = product, quantity = 0 }, Line)
        by_code[code], lines[#lines + 1] = line, line
      end
      line.quantity = line.quantity + 1
    else
      self.missed = self.missed + 1
    end
  end
  sort(lines, by_name)
  return lines
end

function Shop:settle(customer, total, payment)
  customer.spent = customer.spent + total
  local due, note = total, "Paid by card"
  if payment.kind == CARD then
    customer.points = customer.points + floor(total / 50)
  elseif payment.kind == CASH then
    note = "Change " .. money((payment.note - total % payment.note) % payment.note)
  else
    local used = min(customer.points, total)
    customer.points = customer.points - used
    due, note = due - used, format("%d points used", used)
  end
  self.takings = self.takings + due
  return note
end

-- Gives the receipt.
function Shop:ring_up(customer, codes, payment)
  local lines, rows, total = self:scan(codes), { "Welcome, " .. customer.name }, 0
  for _, line in ipairs(lines) do
    local tax = floor(line:cost() * (TAX[line.product.aisle] or 0) / 100)
    self.tax = self.tax + tax
    total = total + line:cost() + tax
    rows[#rows + 1] = format("%d x %-20s%8s", line.quantity, line.product.name, money(line:cost() + tax))
  end
  for _, offer in ipairs(OFFERS) do
    local saving = min(total, offer:saving(lines))
    if saving > 0 then
      total = total - saving
      self.savings[offer.label] = (self.savings[offer.label] or 0) + saving
      rows[#rows + 1] = offer.label .. " -" .. money(saving)
    end
  end
  rows[#rows + 1] = "Total " .. money(total)
  rows[#rows + 1] = self:settle(customer, total, payment)
  return concat(rows, "\n")
end

function Shop:restock()
  for _, product in pairs(self.catalogue) do
    if product.stock < 15 then product.stock = product.stock + 30 end
  end
end

local function greatest(items, field)
  local best = items[1]
  for _, item in ipairs(items) do
    if item[field] > best[field] then best = item end
  end
  return best
end

local shop = setmetatable({ catalogue = {}, savings = {}, takings = 0, tax = 0, missed = 0 }, Shop)
local products, barcodes, customers = {}, {}, {}
for i = 0, 299 do
  local code, aisle = "P" .. 1000 + i, pick(AISLES)
  local name = format("%s %s %d", pick(BRANDS), aisle, i)
  local product = { code = code, name = name, aisle = aisle, price = 49 + roll(900), stock = 40, sold = 0 }
  shop.catalogue[code], products[i + 1], barcodes[i + 1] = product, product, code
end
barcodes[301], barcodes[302] = "P0000", "P9999"
for i = 0, 499 do customers[i + 1] = { name = "member " .. i, points = 0, spent = 0 } end
local payments = {
  { kind = CARD }, { kind = CARD }, { kind = CASH, note = 1000 }, { kind = CASH, note = 5000 }, { kind = POINTS },
}
local paper, saved = 0, 0
for visit = 1, n do
  local codes = {}
  for _ = 1, 1 + roll(12) do
    local code = pick(barcodes)
    for _ = 1, 1 + roll(3) do codes[#codes + 1] = code end
  end
  paper = paper + #shop:ring_up(pick(customers), codes, pick(payments))
  if visit % 250 == 0 then shop:restock() end
end
for _, saving in pairs(shop.savings) do saved = saved + saving end
local favourite, best = greatest(products, "sold").code, greatest(customers, "spent").name
print(format("%d %d %d %d %d %s %s", shop.takings, shop.tax, saved, shop.missed, paper, favourite, best))
