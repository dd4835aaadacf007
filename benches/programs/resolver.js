const n = 11000
// Chooses package versions for n projects by backtracking, and plans each build on three workers.

let seed = 71;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

class Version {
  constructor(major, minor) {
    this.major = major;
    this.minor = minor;
  }

  rank() {
    return this.major * 100 + this.minor;
  }
}

const ANY = 0, AT_LEAST = 1, COMPATIBLE = 2, BELOW = 3;

class Rule {
  constructor(kind, version) {
    this.kind = kind;
    this.version = version;
  }

  allows(candidate) {
    const version = this.version;
    switch (this.kind) {
      case ANY: return true;
      case AT_LEAST: return candidate.rank() >= version.rank();
      case COMPATIBLE: return candidate.major === version.major && candidate.minor >= version.minor;
      default: return candidate.rank() < version.rank();
    }
  }
}

const PREFIXES = ["net", "text", "data", "test", "image", "log", "math", "web"];
const names = [];
// The releases of each package, the newest first.
const registry = new Map();

function randomNeed() {
  const name = names[roll(names.length)];
  const releases = registry.get(name);
  const version = releases[roll(releases.length)].version;
  const draw = roll(10);
  const kind = draw < 2 ? ANY : draw < 5 ? COMPATIBLE : draw === 5 ? BELOW : AT_LEAST;
  return { name, rule: new Rule(kind, version) };
}

function randomNeeds(count) {
  const needs = [];
  for (let i = 0; i < count; i++) needs.push(randomNeed());
  return needs;
}

function publish(name) {
  const releases = [];
  let version = new Version(1, 0);
  for (let left = 3 + roll(6); left > 0; left--) {
    const needs = randomNeeds(names.length < 8 ? 0 : roll(4));
    releases.unshift({ name, version, needs, seconds: 1 + roll(30) });
    version = roll(3) === 0 ? new Version(version.major + 1, 0) : new Version(version.major, version.minor + 1);
  }
  registry.set(name, releases);
  names.push(name);
}

class Resolver {
  constructor() {
    this.chosen = new Map();
    this.tries = 0;
  }

  fits(need) {
    const release = this.chosen.get(need.name);
    return release === undefined || need.rule.allows(release.version);
  }

  // Settles the package with the fewest candidates first.
  solve(needs) {
    const open = needs.filter((need) => !this.chosen.has(need.name));
    if (open.length === 0) return true;
    const options = open.map((need) => registry.get(need.name).filter((release) => need.rule.allows(release.version)));
    for (const release of options.reduce((a, b) => (b.length < a.length ? b : a))) {
      if (this.tries === 200) return false;
      this.tries++;
      this.chosen.set(release.name, release);
      const wanted = [...open, ...release.needs];
      if (wanted.every((need) => this.fits(need)) && this.solve(wanted)) return true;
      this.chosen.delete(release.name);
    }
    return false;
  }
}

// The releases that the needs lead to, each after those it depends on.
function buildOrder(needs, chosen) {
  const order = [];
  const visited = new Set();
  function visit(need) {
    if (visited.has(need.name)) return;
    visited.add(need.name);
    const release = chosen.get(need.name);
    for (const inner of release.needs) visit(inner);
    order.push(release);
  }
  for (const need of needs) visit(need);
  return order;
}

function buildTime(order) {
  const workers = [{ freeAt: 0 }, { freeAt: 0 }, { freeAt: 0 }];
  const finished = new Map();
  for (const release of order) {
    const worker = workers.reduce((a, b) => (b.freeAt < a.freeAt ? b : a));
    const start = release.needs.reduce((time, need) => Math.max(time, finished.get(need.name)), worker.freeAt);
    worker.freeAt = start + release.seconds;
    finished.set(release.name, worker.freeAt);
  }
  return Math.max(...finished.values());
}

for (let i = 0; i < 96; i++) publish(`${PREFIXES[i % 8]}-${i >> 3}`);
let solved = 0, tries = 0, seconds = 0, lockSize = 0;
for (let project = 0; project < n; project++) {
  const needs = randomNeeds(3 + roll(5));
  const resolver = new Resolver();
  if (resolver.solve(needs)) {
    const order = buildOrder(needs, resolver.chosen);
    const lock = order.map(({ name, version }) => `${name} ${version.major}.${version.minor}`);
    solved++;
    seconds += buildTime(order);
    lockSize += lock.join("\n").length;
  }
  tries += resolver.tries;
}
console.log(`${solved} ${tries} ${seconds} ${lockSize}`);
