local n = 70
-- Parses n batches of web server log lines, rejects the damaged ones, and reports on routes and sessions.

local floor, concat, sort = math.floor, table.concat, table.sort
local byte, find, format, gsub, sub = string.byte, string.find, string.format, string.gsub, string.sub

local seed = 53

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local PAGES = { "/", "/about", "/cart", "/search", "/products/ID", "/products/ID/reviews", "/users/ID/orders" }
local TERMS = { "red+shoes", "Tea", "desk+lamp", "USB+cable", "rain+coat", "tea", "Desk+Lamp" }
local AGENTS = {
  "Mozilla/5.0 (X11; Linux) Firefox/128", "Mozilla/5.0 (iPhone) Mobile Safari", "ExampleBot/2.1", "curl/8.5",
}
local STATUSES = { 200, 200, 200, 200, 200, 200, 304, 302, 404, 500 }

local function pick(items)
  return items[roll(#items) + 1]
end

local function split(text, separator)
  local parts, from = {}, 1
  while true do
    local at = find(text, separator, from, true)
    if not at then break end
    parts[#parts + 1] = sub(text, from, at - 1)
    from = at + 1
  end
  parts[#parts + 1] = sub(text, from)
  return parts
end

local function write_line(time)
  local client = format("10.0.%d.%d", roll(4), roll(60))
  local clock = format("%02d:%02d:%02d", floor(time / 3600), floor(time / 60) % 60, time % 60)
  local method = roll(8) == 0 and "POST" or "GET"
  local target = gsub(pick(PAGES), "ID", tostring(roll(5000)))
  if target == "/search" then target = format("%s?q=%s&page=%d", target, pick(TERMS), 1 + roll(3)) end
  local line = format('%s [%s] "%s %s" %d %d "%s"', client, clock, method, target, pick(STATUSES), roll(9000),
    pick(AGENTS))
  return roll(40) == 0 and sub(line, 1, roll(#line)) or line
end

-- The methods give nil or false where the text does not fit.
local Scanner = {}
Scanner.__index = Scanner

function Scanner:peek()
  return byte(self.text, self.at) or 0
end

function Scanner:skip(expected)
  for i = 1, #expected do
    if self:peek() ~= byte(expected, i) then return false end
    self.at = self.at + 1
  end
  return true
end

function Scanner:up_to(stop)
  local at = find(self.text, stop, self.at, true)
  if not at then return nil end
  local field = sub(self.text, self.at, at - 1)
  self.at = at + 1
  return field
end

function Scanner:number(stop)
  local value = 0
  while self:peek() >= 48 and self:peek() <= 57 do
    value = value * 10 + self:peek() - 48
    self.at = self.at + 1
  end
  return self:skip(stop) and value
end

local DESKTOP, PHONE, ROBOT = 0, 1, 2

local function device_of(agent)
  if find(agent, "Bot", 1, true) or sub(agent, 1, 4) == "curl" then return ROBOT end
  return find(agent, "Mobile", 1, true) and PHONE or DESKTOP
end

local function parse_query(text)
  local query = {}
  for _, pair in ipairs(split(text, "&")) do
    local parts = split(pair, "=")
    query[parts[1]] = gsub(parts[2], "%+", " ")
  end
  return query
end

local function parse_line(line)
  local scanner = setmetatable({ text = line, at = 1 }, Scanner)
  local client = scanner:up_to(" ")
  local hours = client and scanner:skip("[") and scanner:number(":")
  local minutes = hours and scanner:number(":")
  local seconds = minutes and scanner:number('] "')
  local method = seconds and scanner:up_to(" ")
  local url = method and scanner:up_to('"')
  local status = url and scanner:skip(" ") and scanner:number(" ")
  local size = status and scanner:number(' "')
  local agent = size and scanner:up_to('"')
  if not agent then return nil end
  local target = split(url, "?")
  return {
    client = client, time = hours * 3600 + minutes * 60 + seconds, method = method, path = target[1],
    query = target[2] and parse_query(target[2]) or {}, status = status, size = size, device = device_of(agent),
  }
end

local function is_number(text)
  for i = 1, #text do
    local code = byte(text, i)
    if code < 48 or code > 57 then return false end
  end
  return text ~= ""
end

local function route_of(request)
  local parts = split(request.path, "/")
  for i = 1, #parts do
    if is_number(parts[i]) then parts[i] = ":id" end
  end
  return request.method .. " " .. concat(parts, "/")
end

local Report = {}
Report.__index = Report

function Report:record(request)
  local name = route_of(request)
  local route = self.routes[name]
  if not route then
    route = { name = name, hits = 0, bytes = 0, errors = 0 }
    self.routes[name] = route
  end
  route.hits = route.hits + 1
  route.bytes = route.bytes + request.size
  if request.status >= 400 then route.errors = route.errors + 1 end
  if request.device == ROBOT then return end
  if request.device == PHONE then self.phones = self.phones + 1 end
  local last = self.last_seen[request.client]
  if not last or request.time - last > 1800 then self.sessions = self.sessions + 1 end
  self.last_seen[request.client] = request.time
  if request.query.q then
    local term = request.query.q:lower()
    self.searches[term] = (self.searches[term] or 0) + 1
  end
end

local function busier(a, b)
  if a.hits ~= b.hits then return a.hits > b.hits end
  return a.name < b.name
end

function Report:summary()
  local routes, rows = {}, {}
  for _, route in pairs(self.routes) do routes[#routes + 1] = route end
  sort(routes, busier)
  for i = 1, math.min(5, #routes) do
    local route = routes[i]
    rows[i] = format("%s %d %d %d", route.name, route.hits, floor(route.bytes / route.hits), route.errors)
  end
  return concat(rows, "\n")
end

local rejected, sessions, phones, teas, checksum = 0, 0, 0, 0, 0
for _ = 1, n do
  local lines = {}
  for i = 0, 1999 do lines[i + 1] = write_line(i * 9 + roll(9)) end
  local report = setmetatable({ routes = {}, searches = {}, last_seen = {}, sessions = 0, phones = 0 }, Report)
  for _, line in ipairs(lines) do
    local request = parse_line(line)
    if request then report:record(request) else rejected = rejected + 1 end
  end
  sessions = sessions + report.sessions
  phones = phones + report.phones
  teas = teas + (report.searches.tea or 0)
  local summary = report:summary()
  for i = 1, #summary do checksum = (checksum * 31 + byte(summary, i)) % 1000003 end
end
print(format("%d %d %d %d %d", rejected, sessions, phones, teas, checksum))
