const n = 900
// A spreadsheet: n times, 100 formulas are typed in and parsed, and the sheet is recalculated.

const COLUMNS = "ABCDEFGHIJ", ROWS = 60;

let seed = 3;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

const NUMBER = 0, CELL = 1, BINARY = 2, CALL = 3;
// Values are never negative, so this stands for a division by zero.
const ERROR = -1;

const isDigit = (code) => code >= 48 && code <= 57;
const isWord = (code) => isDigit(code) || (code >= 65 && code <= 90);

function tokenize(text) {
  const tokens = [];
  let at = 0;
  while (at < text.length) {
    const code = text.charCodeAt(at);
    const start = at++;
    if (code === 32) continue;
    if (isWord(code)) {
      while (at < text.length && isWord(text.charCodeAt(at))) at++;
    }
    tokens.push(text.slice(start, at));
  }
  tokens.push("");
  return tokens;
}

class Parser {
  constructor(tokens) {
    this.tokens = tokens;
    this.at = 0;
  }

  peek() {
    return this.tokens[this.at];
  }

  take() {
    return this.tokens[this.at++];
  }

  atom() {
    const token = this.take();
    if (token === "(") {
      const inner = this.sum();
      this.take();
      return inner;
    }
    if (isDigit(token.charCodeAt(0))) return { kind: NUMBER, value: Number(token) };
    if (this.peek() !== "(") return { kind: CELL, name: token };
    const args = [];
    while (this.take() !== ")") args.push(this.sum());
    return { kind: CALL, name: token, args };
  }

  product() {
    let left = this.atom();
    while (this.peek() === "*" || this.peek() === "/") {
      left = { kind: BINARY, operator: this.take(), left, right: this.atom() };
    }
    return left;
  }

  sum() {
    let left = this.product();
    while (this.peek() === "+" || this.peek() === "-") {
      left = { kind: BINARY, operator: this.take(), left, right: this.product() };
    }
    return left;
  }
}

const FUNCTIONS = new Map([
  ["SUM", (values) => values.reduce((a, b) => a + b, 0) % 10007],
  ["MAX", (values) => values.reduce((a, b) => Math.max(a, b), 0)],
  ["IF", (values) => (values[0] % 2 === 0 ? values[1] : values[2])],
]);

class Sheet {
  constructor() {
    this.formulas = new Map();
    this.values = new Map();
    this.errors = 0;
  }

  evaluate(formula) {
    switch (formula.kind) {
      case NUMBER: return formula.value;
      case CELL: return this.valueAt(formula.name);
      case CALL: {
        const values = [];
        for (const argument of formula.args) {
          const value = this.evaluate(argument);
          if (value === ERROR) return ERROR;
          values.push(value);
        }
        return FUNCTIONS.get(formula.name)(values);
      }
    }
    const a = this.evaluate(formula.left);
    if (a === ERROR) return ERROR;
    const b = this.evaluate(formula.right);
    if (b === ERROR) return ERROR;
    switch (formula.operator) {
      case "+": return (a + b) % 10007;
      case "-": return Math.abs(a - b);
      case "*": return (a * b) % 10007;
      default: return b === 0 ? ERROR : (a / b) | 0;
    }
  }

  valueAt(name) {
    let value = this.values.get(name);
    if (value !== undefined) return value;
    value = this.evaluate(this.formulas.get(name));
    if (value === ERROR) {
      this.errors += 1;
      value = 1;
    }
    this.values.set(name, value);
    return value;
  }

  enter(name, text) {
    this.formulas.set(name, new Parser(tokenize(text)).sum());
  }
}

function cellName(column, row) {
  return `${COLUMNS[column]}${row + 1}`;
}

// A formula refers only to the rows above its own, so there are no cycles.
function randomFormula(row, depth) {
  const kind = depth === 0 ? roll(3) : roll(10);
  if (kind === 0 || row === 0) return String(1 + roll(999));
  if (kind < 3) return cellName(roll(10), roll(row));
  const a = randomFormula(row, depth - 1);
  const b = randomFormula(row, depth - 1);
  if (kind < 7) return `${a} ${"+-*/"[kind - 3]} ${b}`;
  if (kind === 7) return `(${a} + ${b})`;
  const name = ["SUM", "MAX", "IF"][roll(3)];
  return `${name}(${a}, ${b}, ${randomFormula(row, depth - 1)})`;
}

const sheet = new Sheet();
const names = [];
for (let row = 0; row < ROWS; row++) {
  for (let column = 0; column < 10; column++) {
    names.push(cellName(column, row));
    sheet.enter(names.at(-1), randomFormula(row, 3));
  }
}

let checksum = 0;
for (let round = 0; round < n; round++) {
  for (let edit = 0; edit < 100; edit++) {
    const cell = roll(names.length);
    sheet.enter(names[cell], randomFormula((cell / 10) | 0, 3));
  }
  sheet.values.clear();
  for (const name of names) checksum = (checksum * 31 + sheet.valueAt(name)) % 1000003;
}
console.log(`${checksum} ${sheet.errors}`);
