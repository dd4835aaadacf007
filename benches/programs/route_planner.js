const n = 900
// Plans n deliveries across a generated map with A*, and wears roads into the ground as it goes.

const WIDTH = 96, HEIGHT = 96;

let seed = 7;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const ROAD = 0, GRASS = 1, FOREST = 2, SWAMP = 3, ROCK = 4;

function costOf(terrain) {
  switch (terrain) {
    case ROAD: return 2;
    case GRASS: return 3;
    case FOREST: return 6;
    case SWAMP: return 11;
    default: return null;
  }
}

class Heap {
  constructor(before) {
    this.before = before;
    this.items = [];
  }

  push(item) {
    const items = this.items;
    let child = items.length;
    items.push(item);
    while (child > 0) {
      const parent = (child - 1) >> 1;
      if (!this.before(item, items[parent])) break;
      items[child] = items[parent];
      child = parent;
    }
    items[child] = item;
  }

  pop() {
    const items = this.items;
    const top = items[0];
    const item = items.pop();
    const size = items.length;
    if (size === 0) return top;
    let parent = 0;
    for (;;) {
      let child = parent * 2 + 1;
      if (child >= size) break;
      if (child + 1 < size && this.before(items[child + 1], items[child])) child += 1;
      if (!this.before(items[child], item)) break;
      items[parent] = items[child];
      parent = child;
    }
    items[parent] = item;
    return top;
  }
}

function randomTerrain() {
  const chance = roll(100);
  if (chance < 50) return GRASS;
  if (chance < 70) return FOREST;
  if (chance < 80) return SWAMP;
  return ROCK;
}

const rows = [];
for (let y = 0; y < HEIGHT; y++) {
  const row = [];
  for (let x = 0; x < WIDTH; x++) row.push({ id: y * WIDTH + x, x, y, terrain: randomTerrain(), visits: 0 });
  rows.push(row);
}

const DIRECTIONS = [[1, 0], [0, 1], [-1, 0], [0, -1]];

function neighbours(tile) {
  const found = [];
  for (const direction of DIRECTIONS) {
    const x = tile.x + direction[0], y = tile.y + direction[1];
    if (x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT) found.push(rows[y][x]);
  }
  return found;
}

function distance(a, b) {
  return Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
}

let expanded = 0;

// The tiles of the cheapest route, from the goal backwards, or null.
function plan(start, goal) {
  const open = new Heap((a, b) => a.estimate < b.estimate);
  const best = new Map([[start.id, 0]]);
  const cameFrom = new Map();
  open.push({ tile: start, cost: 0, estimate: 0 });
  while (open.items.length > 0) {
    const { tile, cost } = open.pop();
    if (tile.id === goal.id) {
      const route = [];
      for (let at = tile; at !== undefined; at = cameFrom.get(at.id)) route.push(at);
      return route;
    }
    if (cost > best.get(tile.id)) continue;
    expanded += 1;
    for (const next of neighbours(tile)) {
      const price = costOf(next.terrain);
      if (price === null) continue;
      const total = cost + price;
      const known = best.get(next.id);
      if (known === undefined || total < known) {
        best.set(next.id, total);
        cameFrom.set(next.id, tile);
        open.push({ tile: next, cost: total, estimate: total + 2 * distance(next, goal) });
      }
    }
  }
  return null;
}

function randomStop() {
  for (;;) {
    const row = rows[roll(HEIGHT)];
    const tile = row[roll(WIDTH)];
    if (tile.terrain !== ROCK) return tile;
  }
}

let travelled = 0, unreachable = 0, roads = 0;
for (let delivery = 0; delivery < n; delivery++) {
  const start = randomStop();
  const route = plan(start, randomStop());
  if (route === null) {
    unreachable += 1;
    continue;
  }
  for (const tile of route) {
    travelled += costOf(tile.terrain);
    tile.visits += 1;
    if (tile.visits === 5) {
      tile.terrain = ROAD;
      roads += 1;
    }
  }
}
console.log(`${travelled} ${expanded} ${roads} ${unreachable}`);
