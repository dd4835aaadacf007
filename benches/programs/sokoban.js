const n = 45
// Generates n Sokoban levels, and solves each in the fewest pushes by a breadth-first search.

let seed = 67;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const WIDTH = 9, CELLS = WIDTH * 8, BOXES = 3;
const WALL = 0, FLOOR = 1, GOAL = 2;
const SOLVED = 0, IMPOSSIBLE = 1, GAVE_UP = 2;

const DIRECTIONS = [
  { letter: "U", step: -WIDTH }, { letter: "D", step: WIDTH }, { letter: "L", step: -1 }, { letter: "R", step: 1 },
];

const ascending = (a, b) => a - b;

class Level {
  constructor(tiles, goals) {
    this.tiles = tiles;
    this.goals = goals;
    this.live = new Set();
  }

  isOpen(cell) {
    return this.tiles[cell] !== WALL;
  }

  // Marks the cells from which a lone box can still be pushed to a goal.
  markLive() {
    const pending = this.goals.slice();
    while (pending.length > 0) {
      const cell = pending.pop();
      if (this.live.has(cell)) continue;
      this.live.add(cell);
      for (const direction of DIRECTIONS) {
        const from = cell + direction.step;
        if (this.isOpen(from) && this.isOpen(from + direction.step)) pending.push(from);
      }
    }
  }

  reachable(state) {
    const reached = new Array(CELLS).fill(false);
    reached[state.player] = true;
    const pending = [state.player];
    while (pending.length > 0) {
      const cell = pending.pop();
      for (const direction of DIRECTIONS) {
        const next = cell + direction.step;
        if (!reached[next] && this.isOpen(next) && !state.boxes.includes(next)) {
          reached[next] = true;
          pending.push(next);
        }
      }
    }
    return reached;
  }

  isSolved(state) {
    return state.boxes.every((box) => this.tiles[box] === GOAL);
  }
}

class State {
  constructor(player, boxes, parent, letter) {
    this.player = player;
    this.boxes = boxes;
    this.parent = parent;
    this.letter = letter;
  }

  push(box, direction) {
    const boxes = this.boxes.map((other) => (other === box ? box + direction.step : other));
    return new State(box, boxes.sort(ascending), this, direction.letter);
  }

  // States are alike if the boxes are, and the player can walk to the same cells.
  key(reached) {
    return this.boxes.reduce((key, box) => key * CELLS + box, reached.indexOf(true));
  }

  plan() {
    return this.parent === null ? "" : this.parent.plan() + this.letter;
  }
}

let expanded = 0;

function solve(level, start) {
  const seen = new Set();
  const queue = [start];
  for (let head = 0; head < queue.length; head++) {
    const state = queue[head];
    if (level.isSolved(state)) return { outcome: SOLVED, plan: state.plan() };
    const reached = level.reachable(state);
    const key = state.key(reached);
    if (seen.has(key)) continue;
    if (seen.size === 1500) return { outcome: GAVE_UP, plan: "" };
    seen.add(key);
    expanded++;
    for (const box of state.boxes) {
      for (const direction of DIRECTIONS) {
        const to = box + direction.step;
        if (reached[box - direction.step] && level.live.has(to) && !state.boxes.includes(to)) {
          queue.push(state.push(box, direction));
        }
      }
    }
  }
  return { outcome: IMPOSSIBLE, plan: "" };
}

function randomTile(cell) {
  const column = cell % WIDTH;
  const border = cell < WIDTH || cell >= CELLS - WIDTH || column === 0 || column === WIDTH - 1;
  return border || roll(100) < 12 ? WALL : FLOOR;
}

function choose(count, suits) {
  const cells = [], chosen = [];
  for (let cell = 0; cell < CELLS; cell++) {
    if (suits(cell)) cells.push(cell);
  }
  while (chosen.length < count && cells.length > 0) chosen.push(cells.splice(roll(cells.length), 1)[0]);
  return chosen.sort(ascending);
}

const lengths = new Map();
let impossible = 0, abandoned = 0, checksum = 0;
for (let round = 0; round < n; round++) {
  const tiles = Array.from({ length: CELLS }, (_, cell) => randomTile(cell));
  const level = new Level(tiles, choose(BOXES, (cell) => tiles[cell] === FLOOR));
  for (const goal of level.goals) tiles[goal] = GOAL;
  level.markLive();
  const boxes = choose(BOXES, (cell) => level.live.has(cell));
  const player = choose(1, (cell) => level.isOpen(cell) && !boxes.includes(cell))[0];
  const { outcome, plan } = solve(level, new State(player, boxes, null, ""));
  if (outcome === SOLVED) {
    lengths.set(plan.length, (lengths.get(plan.length) ?? 0) + 1);
    for (let i = 0; i < plan.length; i++) checksum = (checksum * 31 + plan.charCodeAt(i)) % 1000003;
  } else if (outcome === IMPOSSIBLE) {
    impossible++;
  } else {
    abandoned++;
  }
}
const solved = [...lengths.values()].reduce((sum, count) => sum + count, 0);
console.log(`${solved} ${impossible} ${abandoned} ${lengths.get(8) ?? 0} ${expanded} ${checksum}`);
