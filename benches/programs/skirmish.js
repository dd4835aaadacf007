const n = 10000
// Plays n turn-based battles between two parties of a role-playing game, with skills and lasting effects.

let seed = 79;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const STRIKE = 0, BLAST = 1, HEAL = 2, AFFLICT = 3, GUARD = 4;
const POISONED = 0, STUNNED = 1, SHIELDED = 2;

const newSkill = (name, cost, action) => ({ name, cost, action });
const newRole = (name, health, attack, armour, speed, resists, skills) =>
  ({ name, health, attack, armour, speed, resists: new Map(Object.entries(resists)), skills });

const SLASH = newSkill("slash", 0, { kind: STRIKE, power: 10, element: "steel" });
const ROLES = [
  newRole("knight", 120, 6, 5, 3, { steel: 30 }, [
    SLASH,
    newSkill("guard", 4, { kind: GUARD, turns: 3 }),
    newSkill("bash", 6, { kind: AFFLICT, status: STUNNED, turns: 1 }),
  ]),
  newRole("mage", 70, 8, 1, 5, { fire: 50, frost: 25 }, [
    SLASH,
    newSkill("fireball", 9, { kind: BLAST, power: 7, element: "fire" }),
    newSkill("icicle", 4, { kind: STRIKE, power: 19, element: "frost" }),
  ]),
  newRole("cleric", 90, 3, 3, 4, { frost: 40 }, [
    SLASH,
    newSkill("mend", 5, { kind: HEAL, amount: 26 }),
    newSkill("smite", 4, { kind: STRIKE, power: 16, element: "fire" }),
  ]),
  newRole("rogue", 80, 9, 2, 8, {}, [
    SLASH,
    newSkill("venom", 4, { kind: AFFLICT, status: POISONED, turns: 4 }),
    newSkill("flurry", 7, { kind: BLAST, power: 3, element: "steel" }),
  ]),
];

const uses = new Map();

class Fighter {
  constructor(role, side) {
    this.role = role;
    this.side = side;
    this.health = role.health;
    this.mana = 12;
    this.effects = [];
    this.initiative = 0;
  }

  isAlive() {
    return this.health > 0;
  }

  has(status) {
    return this.effects.some((effect) => effect.status === status);
  }

  damageFrom(attacker, power, element) {
    const raw = Math.max(1, power + attacker.role.attack - this.role.armour);
    const damage = (raw * (100 - (this.role.resists.get(element) ?? 0)) / 100) | 0;
    return this.has(SHIELDED) ? damage >> 1 : damage;
  }

  hurt(damage) {
    this.health = Math.max(0, this.health - damage);
  }

  endTurn() {
    this.mana++;
    if (this.effects.length === 0) return;
    for (const effect of this.effects) {
      if (effect.status === POISONED) this.hurt(6);
      effect.turns--;
    }
    this.effects = this.effects.filter((effect) => effect.turns > 0);
  }

  // How much the fighter expects to gain from the action.
  appraise(action, foes, target, patient) {
    switch (action.kind) {
      case STRIKE: {
        const damage = target.damageFrom(this, action.power, action.element);
        return damage >= target.health ? damage + 20 : damage;
      }
      case BLAST: return foes.reduce((sum, foe) => sum + foe.damageFrom(this, action.power, action.element), 0);
      case HEAL: return Math.min(action.amount, patient.role.health - patient.health);
      case AFFLICT: return target.has(action.status) ? 0 : 12 + 2 * action.turns;
      default: return this.has(SHIELDED) || this.health > 60 ? 0 : 6 * action.turns;
    }
  }

  perform(action, foes, target, patient) {
    switch (action.kind) {
      case STRIKE: {
        const damage = target.damageFrom(this, action.power, action.element);
        target.hurt(roll(10) === 0 ? damage * 2 : damage);
        break;
      }
      case BLAST:
        for (const foe of foes) foe.hurt(foe.damageFrom(this, action.power, action.element));
        break;
      case HEAL:
        patient.health = Math.min(patient.role.health, patient.health + action.amount);
        break;
      case AFFLICT:
        if (roll(4) > 0) target.effects.push({ status: action.status, turns: action.turns });
        break;
      default:
        this.effects.push({ status: SHIELDED, turns: action.turns + 1 });
    }
  }

  act(friends, foes) {
    const target = foes.reduce((a, b) => (b.health < a.health ? b : a));
    const patient = friends.reduce((a, b) => (b.health - b.role.health < a.health - a.role.health ? b : a));
    let best = null, most = -1;
    for (const skill of this.role.skills) {
      if (skill.cost > this.mana) continue;
      const gain = this.appraise(skill.action, foes, target, patient);
      if (gain > most) {
        best = skill;
        most = gain;
      }
    }
    this.mana -= best.cost;
    this.perform(best.action, foes, target, patient);
    uses.set(best.name, (uses.get(best.name) ?? 0) + 1);
  }
}

class Battle {
  constructor(fighters) {
    this.fighters = fighters;
    this.rounds = 0;
  }

  standing(side) {
    return this.fighters.filter((fighter) => fighter.side === side && fighter.isAlive());
  }

  // Gives the survivors.
  fight() {
    while (this.rounds < 60) {
      this.rounds++;
      this.fighters.forEach((fighter, place) => {
        fighter.initiative = (fighter.role.speed + roll(6)) * 8 + place;
      });
      this.fighters.sort((a, b) => b.initiative - a.initiative);
      for (const fighter of this.fighters) {
        if (!fighter.isAlive()) continue;
        const friends = this.standing(fighter.side);
        const foes = this.standing(1 - fighter.side);
        if (foes.length === 0) return friends;
        if (!fighter.has(STUNNED)) fighter.act(friends, foes);
        fighter.endTurn();
      }
    }
    return [];
  }
}

const recruit = (side) => new Fighter(ROLES[roll(ROLES.length)], side);

const survivals = new Map();
let rounds = 0, homeWins = 0;
for (let game = 0; game < n; game++) {
  const battle = new Battle(Array.from({ length: 8 }, (_, i) => recruit(i % 2)));
  const survivors = battle.fight();
  rounds += battle.rounds;
  if (survivors.length > 0 && survivors[0].side === 0) homeWins++;
  for (const { role } of survivors) survivals.set(role.name, (survivals.get(role.name) ?? 0) + 1);
}
const table = ROLES.map((role) => `${role.name} ${survivals.get(role.name) ?? 0}`).join(" ");
console.log(`${homeWins} ${rounds} ${table} ${uses.get("fireball") ?? 0} ${uses.get("guard") ?? 0}`);
