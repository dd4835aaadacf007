const n = 15000
// Plays n pieces of a falling-block game, trying every turn and column for each, while rubble rises from below.

let seed = 83;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const WIDTH = 10, HEIGHT = 18;
const POINTS = [0, 40, 100, 300, 1200];
const TOPPED_OUT = -1;

function turned(shape) {
  const cells = shape.cells.map((cell) => ({ x: cell.y, y: shape.width - 1 - cell.x }));
  return { cells, width: shape.height, height: shape.width };
}

function pieceOf(name, turns, picture) {
  const cells = [];
  picture.forEach((row, y) => {
    for (let x = 0; x < row.length; x++) {
      if (row[x] === "#") cells.push({ x, y });
    }
  });
  const shapes = [{ cells, width: picture[0].length, height: picture.length }];
  while (shapes.length < turns) shapes.push(turned(shapes.at(-1)));
  return { name, shapes };
}

const PIECES = [
  pieceOf("I", 2, ["####"]),
  pieceOf("O", 1, ["##", "##"]),
  pieceOf("T", 4, ["###", ".#."]),
  pieceOf("S", 2, ["##.", ".##"]),
  pieceOf("Z", 2, [".##", "##."]),
  pieceOf("J", 4, ["###", "#.."]),
  pieceOf("L", 4, ["###", "..#"]),
];

const rowOf = (mark) => new Array(WIDTH).fill(mark);

// Row 0 is the bottom, and an empty cell is ".".
class Well {
  constructor() {
    this.rows = Array.from({ length: HEIGHT }, () => rowOf("."));
  }

  fits(shape, x, y) {
    return y >= 0 && shape.cells.every((cell) => this.rows[y + cell.y][x + cell.x] === ".");
  }

  landing(shape, x) {
    let y = HEIGHT - shape.height;
    if (!this.fits(shape, x, y)) return -1;
    while (this.fits(shape, x, y - 1)) y--;
    return y;
  }

  paint(shape, x, y, mark) {
    for (const cell of shape.cells) this.rows[y + cell.y][x + cell.x] = mark;
  }

  rating() {
    const rows = this.rows;
    let holes = 0, bumps = 0, total = 0, previous = 0;
    for (let x = 0; x < WIDTH; x++) {
      let height = HEIGHT;
      while (height > 0 && rows[height - 1][x] === ".") height--;
      for (let y = 0; y < height; y++) {
        if (rows[y][x] === ".") holes++;
      }
      if (x > 0) bumps += Math.abs(height - previous);
      total += height;
      previous = height;
    }
    const full = rows.filter((row) => !row.includes(".")).length;
    return 0.76 * full - 0.2 * total - 0.6 * holes - 0.18 * bumps;
  }

  clearLines() {
    this.rows = this.rows.filter((row) => row.includes("."));
    const cleared = HEIGHT - this.rows.length;
    for (let i = 0; i < cleared; i++) this.rows.push(rowOf("."));
    return cleared;
  }

  raiseRubble() {
    const row = rowOf("#");
    row[roll(WIDTH)] = ".";
    this.rows.pop();
    this.rows.unshift(row);
  }

  bestMove(piece) {
    let best = null;
    for (const shape of piece.shapes) {
      for (let x = 0; x <= WIDTH - shape.width; x++) {
        const y = this.landing(shape, x);
        if (y < 0) continue;
        this.paint(shape, x, y, piece.name);
        const rating = this.rating();
        this.paint(shape, x, y, ".");
        if (best === null || rating > best.rating) best = { shape, x, y, rating };
      }
    }
    return best;
  }

  // Gives the number of lines cleared, or TOPPED_OUT.
  play(piece) {
    const move = this.bestMove(piece);
    if (move === null) return TOPPED_OUT;
    this.paint(move.shape, move.x, move.y, piece.name);
    return this.clearLines();
  }
}

const bag = [];
const clears = new Map();
let well = new Well(), games = 1, score = 0;
for (let turn = 0; turn < n; turn++) {
  if (bag.length === 0) bag.push(...PIECES);
  const [piece] = bag.splice(roll(bag.length), 1);
  const lines = well.play(piece);
  if (lines === TOPPED_OUT) {
    games++;
    well = new Well();
  } else if (lines > 0) {
    score += POINTS[lines];
    clears.set(piece.name, (clears.get(piece.name) ?? 0) + lines);
  } else if (turn % 9 === 0) {
    well.raiseRubble();
  }
}
console.log(`${games} ${score} ${clears.get("I") ?? 0} ${clears.get("T") ?? 0} ${well.rows[0].join("")}`);
