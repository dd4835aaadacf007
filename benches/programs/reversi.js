const n = 16
// Plays n games of Reversi between two alpha-beta players that judge positions differently.

const DEPTH = 4;
const DIRECTIONS = [[-1, -1], [-1, 0], [-1, 1], [0, -1], [0, 1], [1, -1], [1, 0], [1, 1]];
const EDGE_WEIGHTS = [6, -2, 2, 1, 1, 2, -2, 6];

let seed = 5;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const EMPTY = 0, BLACK = 1, WHITE = 2;

function otherThan(disc) {
  return disc === BLACK ? WHITE : BLACK;
}

class Board {
  constructor() {
    this.cells = Array.from({ length: 8 }, () => Array.from({ length: 8 }, () => EMPTY));
    this.cells[3][3] = this.cells[4][4] = WHITE;
    this.cells[3][4] = this.cells[4][3] = BLACK;
  }

  holds(row, column, disc) {
    return row >= 0 && row < 8 && column >= 0 && column < 8 && this.cells[row][column] === disc;
  }

  flips(row, column, disc) {
    const flips = [];
    const other = otherThan(disc);
    for (let i = 0; i < DIRECTIONS.length; i++) {
      const down = DIRECTIONS[i][0], right = DIRECTIONS[i][1];
      let steps = 1;
      while (this.holds(row + down * steps, column + right * steps, other)) steps++;
      if (steps > 1 && this.holds(row + down * steps, column + right * steps, disc)) {
        for (let step = 1; step < steps; step++) flips.push({ row: row + down * step, column: column + right * step });
      }
    }
    return flips;
  }

  moves(disc) {
    const moves = [];
    for (let row = 0; row < 8; row++) {
      for (let column = 0; column < 8; column++) {
        if (this.cells[row][column] !== EMPTY) continue;
        const flips = this.flips(row, column, disc);
        if (flips.length > 0) moves.push({ square: { row, column }, flips });
      }
    }
    return moves;
  }

  paint(move, placed, flipped) {
    this.cells[move.square.row][move.square.column] = placed;
    for (const square of move.flips) this.cells[square.row][square.column] = flipped;
  }

  score(disc, weigh) {
    let score = 0;
    for (let row = 0; row < 8; row++) {
      const cells = this.cells[row];
      for (let column = 0; column < 8; column++) {
        const cell = cells[column];
        if (cell === disc) score += weigh(row, column);
        else if (cell !== EMPTY) score -= weigh(row, column);
      }
    }
    return score;
  }
}

class Player {
  constructor(name, weigh) {
    this.name = name;
    this.weigh = weigh;
    this.positions = 0;
    this.choice = null;
  }

  // `0 - x`, because `-x` makes a floating-point zero.
  search(board, disc, depth, alpha, beta) {
    this.positions += 1;
    if (depth === 0) return board.score(disc, this.weigh);
    const moves = board.moves(disc);
    if (moves.length === 0) return 0 - this.search(board, otherThan(disc), depth - 1, 0 - beta, 0 - alpha);
    for (const move of moves) {
      board.paint(move, disc, disc);
      const score = 0 - this.search(board, otherThan(disc), depth - 1, 0 - beta, 0 - alpha);
      board.paint(move, EMPTY, otherThan(disc));
      if (score > alpha) {
        alpha = score;
        if (depth === DEPTH) this.choice = move;
        if (alpha >= beta) break;
      }
    }
    return alpha;
  }
}

// The first six moves are random. Returns Black's lead in discs.
function play(black, white) {
  const board = new Board();
  let disc = BLACK, passes = 0;
  for (let turn = 0; passes < 2; turn++) {
    const moves = board.moves(disc);
    if (moves.length === 0) {
      passes += 1;
    } else if (turn < 6) {
      board.paint(moves[roll(moves.length)], disc, disc);
    } else {
      const player = disc === BLACK ? black : white;
      player.search(board, disc, DEPTH, -10000, 10000);
      board.paint(player.choice, disc, disc);
      passes = 0;
    }
    disc = otherThan(disc);
  }
  return board.score(BLACK, () => 1);
}

const players = [
  new Player("greedy", () => 1),
  new Player("edges", (row, column) => EDGE_WEIGHTS[row] + EDGE_WEIGHTS[column]),
];
const leads = { greedy: 0, edges: 0 };
for (let game = 0; game < n; game++) {
  const black = players[game % 2], white = players[1 - (game % 2)];
  const lead = play(black, white);
  leads[lead > 0 ? black.name : white.name] += Math.abs(lead);
}
console.log(`${leads.greedy} ${leads.edges} ${players[0].positions} ${players[1].positions}`);
