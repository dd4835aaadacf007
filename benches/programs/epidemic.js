const n = 1500
// Simulates n days of a disease in a town whose people move between homes, workplaces and shops.

let seed = 37;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const POPULATION = 1500;
const SUSCEPTIBLE = 0, EXPOSED = 1, INFECTIOUS = 2, IMMUNE = 3;

const chance = (probability) => roll(10000) < probability * 10000;
const pick = (items) => items[roll(items.length)];

class Place {
  constructor(kind, airing) {
    this.kind = kind;
    this.airing = airing;
    this.visitors = [];
    this.load = 0;
  }

  ventilate() {
    this.load *= 1 - this.airing;
    this.visitors = [];
  }
}

class Person {
  constructor(age, home, work, caution) {
    this.age = age;
    this.home = home;
    this.work = work;
    this.caution = caution;
    this.health = SUSCEPTIBLE;
    this.until = 0;
    this.severe = false;
    this.infections = 0;
  }

  become(health, until) {
    this.health = health;
    this.until = until;
  }

  isBedridden() {
    return this.health === INFECTIOUS && this.severe;
  }

  shedding() {
    switch (this.health) {
      case EXPOSED: return 0.2;
      case INFECTIOUS: return this.severe ? 1.5 : 1;
      default: return 0;
    }
  }

  progress(day) {
    if (this.health === SUSCEPTIBLE || day < this.until) return;
    switch (this.health) {
      case EXPOSED:
        this.become(INFECTIOUS, day + 4 + roll(5));
        this.severe = chance(this.age / 200);
        break;
      case INFECTIOUS:
        this.become(IMMUNE, day + 30 + roll(60));
        break;
      default:
        this.health = SUSCEPTIBLE;
    }
  }
}

const build = (count, kind, airing) => Array.from({ length: count }, () => new Place(kind, airing + roll(20) / 100));

class Town {
  constructor(homes, offices, schools, shops) {
    this.homes = homes;
    this.offices = offices;
    this.schools = schools;
    this.shops = shops;
    this.people = [];
    this.cases = new Map();
    this.locked = false;
    this.lockedDays = 0;
  }

  settle() {
    const age = roll(85);
    const home = pick(this.homes);
    const work = age < 18 ? pick(this.schools) : age < 65 ? pick(this.offices) : null;
    this.people.push(new Person(age, home, work, roll(60) / 100));
  }

  destination(person, day, shift) {
    if (shift === 2 || person.isBedridden()) return person.home;
    if (shift === 0 && person.work !== null && day % 7 < 5 && !this.locked) return person.work;
    return chance(this.locked ? 0.1 : 0.35) ? pick(this.shops) : person.home;
  }

  spread(place, day) {
    if (place.visitors.length === 0) return;
    place.load += place.visitors.reduce((sum, person) => sum + person.shedding(), 0);
    const dose = 0.25 * place.load / (place.visitors.length + 2);
    if (dose < 0.001) return;
    for (const person of place.visitors) {
      if (person.health === SUSCEPTIBLE && chance(dose * (1 - person.caution))) {
        person.become(EXPOSED, day + 2 + roll(3));
        person.infections++;
        this.cases.set(place.kind, (this.cases.get(place.kind) ?? 0) + 1);
      }
    }
  }

  // Gives the number of people who are too ill to go out.
  live(day) {
    const places = this.homes.concat(this.offices, this.schools, this.shops);
    const traveller = pick(this.people);
    if (traveller.health === SUSCEPTIBLE) traveller.become(EXPOSED, day + 2);
    for (let shift = 0; shift < 3; shift++) {
      for (const person of this.people) this.destination(person, day, shift).visitors.push(person);
      for (const place of places) {
        this.spread(place, day);
        place.ventilate();
      }
    }
    for (const person of this.people) person.progress(day);
    const ill = this.people.filter((person) => person.isBedridden()).length;
    this.locked = ill > (this.locked ? 10 : 30);
    if (this.locked) this.lockedDays++;
    return ill;
  }
}

const town = new Town(
  build(450, "home", 0.5), build(50, "office", 0.6), build(8, "school", 0.55), build(25, "shop", 0.75),
);
for (let i = 0; i < POPULATION; i++) town.settle();
let peak = 0;
for (let day = 0; day < n; day++) peak = Math.max(peak, town.live(day));
const most = Math.max(...town.people.map((person) => person.infections));
const sources = ["home", "office", "school", "shop"].map((kind) => `${kind} ${town.cases.get(kind) ?? 0}`).join(" ");
console.log(`${peak} ${town.lockedDays} ${most} ${sources}`);
