local n = 10000
-- Plays n turn-based battles between two parties of a role-playing game, with skills and lasting effects.

local floor, max, min, sort = math.floor, math.max, math.min, table.sort

local seed = 79

local function roll(limit)
  seed = (seed * 1103 + 12345) % 1000003
  return seed % limit
end

local STRIKE, BLAST, HEAL, AFFLICT, GUARD = 0, 1, 2, 3, 4
local POISONED, STUNNED, SHIELDED = 0, 1, 2

local function new_skill(name, cost, action)
  return { name = name, cost = cost, action = action }
end

local function new_role(name, health, attack, armour, speed, resists, skills)
  return {
    name = name, health = health, attack = attack, armour = armour, speed = speed, resists = resists, skills = skills,
  }
end

local SLASH = new_skill("slash", 0, { kind = STRIKE, power = 10, element = "steel" })
local ROLES = {
  new_role("knight", 120, 6, 5, 3, { steel = 30 }, {
    SLASH,
    new_skill("guard", 4, { kind = GUARD, turns = 3 }),
    new_skill("bash", 6, { kind = AFFLICT, status = STUNNED, turns = 1 }),
  }),
  new_role("mage", 70, 8, 1, 5, { fire = 50, frost = 25 }, {
    SLASH,
    new_skill("fireball", 9, { kind = BLAST, power = 7, element = "fire" }),
    new_skill("icicle", 4, { kind = STRIKE, power = 19, element = "frost" }),
  }),
  new_role("cleric", 90, 3, 3, 4, { frost = 40 }, {
    SLASH,
    new_skill("mend", 5, { kind = HEAL, amount = 26 }),
    new_skill("smite", 4, { kind = STRIKE, power = 16, element = "fire" }),
  }),
  new_role("rogue", 80, 9, 2, 8, {}, {
    SLASH,
    new_skill("venom", 4, { kind = AFFLICT, status = POISONED, turns = 4 }),
    new_skill("flurry", 7, { kind = BLAST, power = 3, element = "steel" }),
  }),
}

local Fighter = {}
Fighter.__index = Fighter

function Fighter:is_alive()
  return self.health > 0
end

function Fighter:has(status)
  local effects = self.effects
  for i = 1, #effects do
    if effects[i].status == status then return true end
  end
  return false
end

function Fighter:damage_from(attacker, power, element)
  local raw = max(1, power + attacker.role.attack - self.role.armour)
  local damage = floor(raw * (100 - (self.role.resists[element] or 0)) / 100)
  return self:has(SHIELDED) and floor(damage / 2) or damage
end

function Fighter:hurt(damage)
  self.health = max(0, self.health - damage)
end

function Fighter:end_turn()
  self.mana = self.mana + 1
  if #self.effects == 0 then return end
  local lasting = {}
  for _, effect in ipairs(self.effects) do
    if effect.status == POISONED then self:hurt(6) end
    effect.turns = effect.turns - 1
    if effect.turns > 0 then lasting[#lasting + 1] = effect end
  end
  self.effects = lasting
end

-- How much the fighter expects to gain from the action.
function Fighter:appraise(action, foes, target, patient)
  local kind = action.kind
  if kind == STRIKE then
    local damage = target:damage_from(self, action.power, action.element)
    return damage >= target.health and damage + 20 or damage
  elseif kind == BLAST then
    local total = 0
    for _, foe in ipairs(foes) do total = total + foe:damage_from(self, action.power, action.element) end
    return total
  elseif kind == HEAL then
    return min(action.amount, patient.role.health - patient.health)
  elseif kind == AFFLICT then
    return target:has(action.status) and 0 or 12 + 2 * action.turns
  end
  return (self:has(SHIELDED) or self.health > 60) and 0 or 6 * action.turns
end

function Fighter:perform(action, foes, target, patient)
  local kind = action.kind
  if kind == STRIKE then
    local damage = target:damage_from(self, action.power, action.element)
    target:hurt(roll(10) == 0 and damage * 2 or damage)
  elseif kind == BLAST then
    for _, foe in ipairs(foes) do foe:hurt(foe:damage_from(self, action.power, action.element)) end
  elseif kind == HEAL then
    patient.health = min(patient.role.health, patient.health + action.amount)
  elseif kind == AFFLICT then
    if roll(4) > 0 then target.effects[#target.effects + 1] = { status = action.status, turns = action.turns } end
  else
    self.effects[#self.effects + 1] = { status = SHIELDED, turns = action.turns + 1 }
  end
end

local uses = {}

function Fighter:act(friends, foes)
  local target, patient = foes[1], friends[1]
  for i = 2, #foes do
    if foes[i].health < target.health then target = foes[i] end
  end
  for i = 2, #friends do
    local friend = friends[i]
    if friend.health - friend.role.health < patient.health - patient.role.health then patient = friend end
  end
  local best, most = nil, -1
  for _, skill in ipairs(self.role.skills) do
    if skill.cost <= self.mana then
      local gain = self:appraise(skill.action, foes, target, patient)
      if gain > most then best, most = skill, gain end
    end
  end
  self.mana = self.mana - best.cost
  self:perform(best.action, foes, target, patient)
  uses[best.name] = (uses[best.name] or 0) + 1
end

local Battle = {}
Battle.__index = Battle

function Battle:standing(side)
  local found = {}
  for _, fighter in ipairs(self.fighters) do
    if fighter.side == side and fighter:is_alive() then found[#found + 1] = fighter end
  end
  return found
end

local function quicker(a, b)
  return a.initiative > b.initiative
end

-- Gives the survivors.
function Battle:fight()
  repeat
    self.rounds = self.rounds + 1
    for place, fighter in ipairs(self.fighters) do fighter.initiative = (fighter.role.speed + roll(6)) * 8 + place end
    sort(self.fighters, quicker)
    for _, fighter in ipairs(self.fighters) do
      if fighter:is_alive() then
        local friends, foes = self:standing(fighter.side), self:standing(1 - fighter.side)
        if #foes == 0 then return friends end
        if not fighter:has(STUNNED) then fighter:act(friends, foes) end
        fighter:end_turn()
      end
    end
  until self.rounds == 60
  return {}
end

local function recruit(side)
  local role = ROLES[roll(#ROLES) + 1]
  local fighter = { role = role, side = side, health = role.health, mana = 12, effects = {}, initiative = 0 }
  return setmetatable(fighter, Fighter)
end

local survivals, rounds, home_wins = {}, 0, 0
for _ = 1, n do
  local battle = setmetatable({ fighters = {}, rounds = 0 }, Battle)
  for i = 0, 7 do battle.fighters[i + 1] = recruit(i % 2) end
  local survivors = battle:fight()
  rounds = rounds + battle.rounds
  if #survivors > 0 and survivors[1].side == 0 then home_wins = home_wins + 1 end
  for _, fighter in ipairs(survivors) do survivals[fighter.role.name] = (survivals[fighter.role.name] or 0) + 1 end
end
local rows = {}
for i, role in ipairs(ROLES) do rows[i] = string.format("%s %d", role.name, survivals[role.name] or 0) end
print(string.format("%d %d %s %d %d", home_wins, rounds, table.concat(rows, " "), uses.fireball or 0, uses.guard or 0))
