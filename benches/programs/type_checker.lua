local n = 40000
-- Infers the types of n random programs of a small functional language, many of them ill-typed.

local concat = table.concat

local seed = 19

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local NUMBER, NAME, LAMBDA, APPLY, PAIR = 0, 1, 2, 3, 4

-- A type is a variable, which has an `id`, or a constructor, which has a `name` and `arguments`.
local INT = { name = "Int", arguments = {} }

local function arrow(from, to) return { name = "Fn", arguments = { from, to } } end
local function pair(left, right) return { name = "Pair", arguments = { left, right } } end

local variables = 0

local function fresh()
  variables = variables + 1
  return { id = variables, bound = false }
end

local function resolve(type)
  while type.bound do type = type.bound end
  return type
end

local function occurs(variable, within)
  local type = resolve(within)
  if type.id then return type.id == variable.id end
  local arguments = type.arguments
  for i = 1, #arguments do
    if occurs(variable, arguments[i]) then return true end
  end
  return false
end

-- Returns the error, if any.
local function unify(left, right)
  local a, b = resolve(left), resolve(right)
  if a == b then return nil end
  if a.id then
    if occurs(a, b) then return "infinite type" end
    a.bound = b
    return nil
  end
  if b.id then return unify(b, a) end
  if a.name ~= b.name then return "mismatch" end
  for i = 1, #a.arguments do
    local problem = unify(a.arguments[i], b.arguments[i])
    if problem then return problem end
  end
  return nil
end

-- A copy of a definition's type, with new variables.
local function instantiate(scheme, copies)
  local type = resolve(scheme)
  if type.id then
    local copy = copies[type.id] or fresh()
    copies[type.id] = copy
    return copy
  end
  local arguments = type.arguments
  if #arguments == 0 then return type end
  local copied = {}
  for i = 1, #arguments do copied[i] = instantiate(arguments[i], copies) end
  return { name = type.name, arguments = copied }
end

local definitions = {}

local function look_up(name, scope)
  while scope do
    if scope.name == name then return scope.type end
    scope = scope.parent
  end
  return instantiate(definitions[name], {})
end

-- Returns the type, or nil and the error.
local function infer(term, scope)
  local kind = term.kind
  if kind == NUMBER then return INT end
  if kind == NAME then return look_up(term.name, scope) end
  if kind == LAMBDA then
    local type = fresh()
    local body, problem = infer(term.body, { name = term.parameter, type = type, parent = scope })
    return body and arrow(type, body), problem
  end
  local left, right, problem
  left, problem = infer(term.left, scope)
  if not left then return nil, problem end
  right, problem = infer(term.right, scope)
  if not right then return nil, problem end
  if kind == PAIR then return pair(left, right) end
  local result = fresh()
  problem = unify(left, arrow(right, result))
  if problem then return nil, problem end
  return result
end

local function show(shown, names)
  local type = resolve(shown)
  if type.id then
    if not names[type.id] then names[type.id], names.count = "t" .. names.count, names.count + 1 end
    return names[type.id]
  end
  local arguments = type.arguments
  if #arguments == 0 then return type.name end
  local parts = {}
  for i = 1, #arguments do parts[i] = show(arguments[i], names) end
  return type.name .. "(" .. concat(parts, ", ") .. ")"
end

local PARAMETERS = { "a", "b", "c", "d", "e", "f", "g", "h" }
local globals = { "add", "first", "second", "choose" }
local x = fresh()
local y = fresh()
definitions.add = arrow(INT, arrow(INT, INT))
definitions.first = arrow(pair(x, y), x)
definitions.second = arrow(pair(x, y), y)
definitions.choose = arrow(x, arrow(x, x))

local LITERAL = { kind = NUMBER }
local random_term

local function random_lambda(depth, bound)
  return { kind = LAMBDA, parameter = PARAMETERS[bound + 1], body = random_term(depth - 1, bound + 1) }
end

function random_term(depth, bound)
  local kind = depth == 0 and roll(3) or 2 + roll(9)
  if kind == 0 then return LITERAL end
  if kind == 1 and bound > 0 then return { kind = NAME, name = PARAMETERS[roll(bound) + 1] } end
  if kind < 3 then return { kind = NAME, name = globals[roll(#globals) + 1] } end
  if kind < 6 then return random_lambda(depth, bound) end
  if kind < 8 then
    local left = random_term(depth - 1, bound)
    return { kind = PAIR, left = left, right = random_term(depth - 1, bound) }
  end
  local callee = kind == 8 and random_term(0, bound) or random_lambda(depth, bound)
  return { kind = APPLY, left = callee, right = random_term(depth - 1, bound) }
end

local errors, printed = { ["infinite type"] = 0, mismatch = 0 }, 0
for number = 0, n - 1 do
  local type, problem = infer(random_term(2 + number % 6, 0), false)
  if type then
    local text = show(type, { count = 0 })
    printed = printed + #text
    if #text < 60 then
      local name = "lemma" .. number % 100
      if not definitions[name] then globals[#globals + 1] = name end
      definitions[name] = type
    end
  else
    errors[problem] = errors[problem] + 1
  end
end
print(string.format("%d %d %d %d", printed, variables, errors["infinite type"], errors.mismatch))
