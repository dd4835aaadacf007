const n = 600
// 600 birds flock and flee from hawks for n frames, finding each other through a spatial hash.

const SIZE = 400, SIGHT = 20, CELLS = 20;

let seed = 13;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

class Vector {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y);
  }

  minus(other) {
    return new Vector(this.x - other.x, this.y - other.y);
  }

  times(factor) {
    return new Vector(this.x * factor, this.y * factor);
  }

  length() {
    return Math.sqrt(this.x * this.x + this.y * this.y);
  }

  limited(most) {
    const length = this.length();
    return length > most ? this.times(most / length) : this;
  }
}

const ZERO = new Vector(0, 0);
const STARLING = 0, HAWK = 1;

function cellOf(coordinate) {
  return Math.floor(coordinate / SIGHT);
}

function indexByCell(birds) {
  const grid = new Map();
  for (const bird of birds) {
    const key = cellOf(bird.position.y) * 100 + cellOf(bird.position.x);
    const cell = grid.get(key);
    if (cell === undefined) grid.set(key, [bird]);
    else cell.push(bird);
  }
  return grid;
}

function visibleFrom(bird, grid) {
  const seen = [];
  const column = cellOf(bird.position.x), row = cellOf(bird.position.y);
  for (let y = Math.max(row - 1, 0); y < Math.min(row + 2, CELLS); y++) {
    for (let x = Math.max(column - 1, 0); x < Math.min(column + 2, CELLS); x++) {
      const cell = grid.get(y * 100 + x);
      if (cell === undefined) continue;
      for (const other of cell) {
        if (other.id !== bird.id && other.position.minus(bird.position).length() < SIGHT) seen.push(other);
      }
    }
  }
  return seen;
}

function average(birds, measure) {
  return birds.reduce((sum, bird) => sum.plus(measure(bird)), ZERO).times(1 / birds.length);
}

function cohesion(bird, flock) {
  return average(flock, (other) => other.position).minus(bird.position);
}

function alignment(bird, flock) {
  return average(flock, (other) => other.velocity).minus(bird.velocity);
}

function separation(bird, flock) {
  let push = ZERO;
  for (const other of flock) {
    const away = bird.position.minus(other.position);
    const distance = away.length();
    if (distance < 8) push = push.plus(away.times(1 / (distance + 0.1)));
  }
  return push;
}

const RULES = [{ steer: cohesion, weight: 0.01 }, { steer: alignment, weight: 0.1 }, { steer: separation, weight: 0.6 }];

let scares = 0;

function steering(bird, seen) {
  const flock = seen.filter((other) => other.species === STARLING);
  if (bird.species === HAWK) return flock.length === 0 ? ZERO : cohesion(bird, flock).times(0.05);
  let force = ZERO;
  if (flock.length > 0) {
    for (const rule of RULES) force = force.plus(rule.steer(bird, flock).times(rule.weight));
  }
  for (const other of seen) {
    if (other.species === HAWK) {
      force = force.plus(bird.position.minus(other.position).times(0.2));
      scares += 1;
    }
  }
  return force;
}

function wrap(coordinate) {
  if (coordinate < 0) return coordinate + SIZE;
  if (coordinate >= SIZE) return coordinate - SIZE;
  return coordinate;
}

function randomVector(scale) {
  return new Vector(roll(1000) / 1000, roll(1000) / 1000).times(scale);
}

const birds = [];
for (let id = 0; id < 600; id++) {
  const species = id % 60 === 0 ? HAWK : STARLING;
  birds.push({ id, species, position: randomVector(SIZE), velocity: randomVector(4).minus(new Vector(2, 2)) });
}

for (let frame = 0; frame < n; frame++) {
  const grid = indexByCell(birds);
  const forces = birds.map((bird) => steering(bird, visibleFrom(bird, grid)));
  birds.forEach((bird, index) => {
    bird.velocity = bird.velocity.plus(forces[index]).limited(bird.species === HAWK ? 3.5 : 3);
    const moved = bird.position.plus(bird.velocity);
    bird.position = new Vector(wrap(moved.x), wrap(moved.y));
  });
}
const centre = average(birds, (bird) => bird.position);
console.log(`${Math.floor(centre.x * 1000)} ${Math.floor(centre.y * 1000)} ${scares}`);
