local n = 11000
-- Chooses package versions for n projects by backtracking, and plans each build on three workers.

local floor, max, format = math.floor, math.max, string.format

local seed = 71

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local Version = {}
Version.__index = Version

function Version.new(major, minor)
  return setmetatable({ major = major, minor = minor }, Version)
end

function Version:rank()
  return self.major * 100 + self.minor
end

local ANY, AT_LEAST, COMPATIBLE, BELOW = 0, 1, 2, 3

local Rule = {}
Rule.__index = Rule

function Rule:allows(candidate)
  local kind, version = self.kind, self.version
  if kind == ANY then return true end
  if kind == AT_LEAST then return candidate:rank() >= version:rank() end
  if kind == COMPATIBLE then return candidate.major == version.major and candidate.minor >= version.minor end
  return candidate:rank() < version:rank()
end

local PREFIXES = { "net", "text", "data", "test", "image", "log", "math", "web" }
local names = {}
-- The releases of each package, the newest first.
local registry = {}

local function random_need()
  local name = names[roll(#names) + 1]
  local releases = registry[name]
  local version = releases[roll(#releases) + 1].version
  local draw = roll(10)
  local kind = draw < 2 and ANY or draw < 5 and COMPATIBLE or draw == 5 and BELOW or AT_LEAST
  return { name = name, rule = setmetatable({ kind = kind, version = version }, Rule) }
end

local function random_needs(count)
  local needs = {}
  for i = 1, count do needs[i] = random_need() end
  return needs
end

local function publish(name)
  local releases, version = {}, Version.new(1, 0)
  for _ = 1, 3 + roll(6) do
    local needs = random_needs(#names < 8 and 0 or roll(4))
    table.insert(releases, 1, { name = name, version = version, needs = needs, seconds = 1 + roll(30) })
    version = roll(3) == 0 and Version.new(version.major + 1, 0) or Version.new(version.major, version.minor + 1)
  end
  registry[name] = releases
  names[#names + 1] = name
end

local function candidates(need)
  local releases, allowed = registry[need.name], {}
  for i = 1, #releases do
    if need.rule:allows(releases[i].version) then allowed[#allowed + 1] = releases[i] end
  end
  return allowed
end

local function joined(first, second)
  local both, count = {}, #first
  for i = 1, count do both[i] = first[i] end
  for i = 1, #second do both[count + i] = second[i] end
  return both
end

local Resolver = {}
Resolver.__index = Resolver

function Resolver:all_fit(needs)
  for _, need in ipairs(needs) do
    local release = self.chosen[need.name]
    if release and not need.rule:allows(release.version) then return false end
  end
  return true
end

-- Settles the package with the fewest candidates first.
function Resolver:solve(needs)
  local open, chosen = {}, self.chosen
  for _, need in ipairs(needs) do
    if not chosen[need.name] then open[#open + 1] = need end
  end
  if #open == 0 then return true end
  local fewest
  for _, need in ipairs(open) do
    local options = candidates(need)
    if not fewest or #options < #fewest then fewest = options end
  end
  for _, release in ipairs(fewest) do
    if self.tries == 200 then return false end
    self.tries = self.tries + 1
    chosen[release.name] = release
    local wanted = joined(open, release.needs)
    if self:all_fit(wanted) and self:solve(wanted) then return true end
    chosen[release.name] = nil
  end
  return false
end

-- The releases that the needs lead to, each after those it depends on.
local function build_order(needs, chosen)
  local order, visited = {}, {}
  local function visit(need)
    if visited[need.name] then return end
    visited[need.name] = true
    local release = chosen[need.name]
    for _, inner in ipairs(release.needs) do visit(inner) end
    order[#order + 1] = release
  end
  for _, need in ipairs(needs) do visit(need) end
  return order
end

local function build_time(order)
  local workers, finished, last = { { free_at = 0 }, { free_at = 0 }, { free_at = 0 } }, {}, 0
  for _, release in ipairs(order) do
    local worker = workers[1]
    for i = 2, #workers do
      if workers[i].free_at < worker.free_at then worker = workers[i] end
    end
    local start = worker.free_at
    for _, need in ipairs(release.needs) do start = max(start, finished[need.name]) end
    worker.free_at = start + release.seconds
    finished[release.name] = worker.free_at
    last = max(last, worker.free_at)
  end
  return last
end

for i = 0, 95 do publish(format("%s-%d", PREFIXES[i % 8 + 1], floor(i / 8))) end
local solved, tries, seconds, lock_size = 0, 0, 0, 0
for _ = 1, n do
  local needs = random_needs(3 + roll(5))
  local resolver = setmetatable({ chosen = {}, tries = 0 }, Resolver)
  if resolver:solve(needs) then
    local order, lock = build_order(needs, resolver.chosen), {}
    for i, release in ipairs(order) do
      lock[i] = format("%s %d.%d", release.name, release.version.major, release.version.minor)
    end
    solved = solved + 1
    seconds = seconds + build_time(order)
    lock_size = lock_size + #table.concat(lock, "\n")
  end
  tries = tries + resolver.tries
end
print(format("%d %d %d %d", solved, tries, seconds, lock_size))
