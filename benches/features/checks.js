// The twin of `checks.aipo`. It makes the same checks by hand, and returns failures, as `throw` is far slower.

import { measure } from "../library/measure.js";
import { numbers } from "./imported/input.js";

class Cube {
  constructor(side) {
    this.side = side;
  }

  volume() {
    return this.side * this.side * this.side;
  }
}

class Slab {
  constructor(area) {
    this.area = area;
  }

  volume() {
    return this.area * 2;
  }
}

class Failure {
  constructor(message, payload = null) {
    this.message = message;
    this.payload = payload;
  }
}

function check(holds) {
  if (!holds) throw new TypeError("contract violation");
}

class Tank {
  constructor(level) {
    this.level = level;
    check(level >= 0);
  }

  pour(amount) {
    if (this.level + amount < 0) return new Failure("invariant() of Tank did not hold after mutation");
    this.level += amount;
    return null;
  }
}

function blend(a, b) {
  check(Number.isInteger(a) && typeof b === "number");
  return a * b;
}

function sideOf(cube) {
  check(cube === null || cube instanceof Cube);
  const side = cube === null ? 0 : cube.side;
  check(Number.isInteger(side));
  return side;
}

function volumeOf(solid) {
  check(typeof solid.volume === "function");
  const volume = solid.volume();
  check(Number.isInteger(volume));
  return volume;
}

function atLeast(least, n) {
  return n < least ? new Failure("too small") : n;
}

function doubled(least, n) {
  const value = atLeast(least, n);
  return value instanceof Failure ? value : value * 2;
}

function smallCube(n) {
  return n >= 500 ? new Failure(`Slab{area: ${n}}`, new Slab(n)) : new Cube(n);
}

function contained(n) {
  return n >= 500 ? new Failure(`Spill{amount: ${n}}`, { amount: n }) : n;
}

const solids = [new Cube(3), new Slab(5)];
const cubes = [new Cube(3), null];

measure("contracts, Int and Float", () => {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    total += blend(n, 0.5);
  }
  return total;
});

measure("contract, optional struct", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += sideOf(cubes[n % 2]);
  }
  return sum;
});

measure("contract, interface", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += volumeOf(solids[n % 2]);
  }
  return sum;
});

measure("is, struct", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (solids[n % 2] instanceof Cube) sum += 1;
  }
  return sum;
});

measure("is, interface", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (typeof cubes[n % 2]?.volume === "function") sum += 1;
  }
  return sum;
});

measure("invariant, construction", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += new Tank(n).level;
  }
  return sum;
});

measure("invariant, commit", () => {
  const tank = new Tank(0);
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    tank.pour(n);
  }
  return tank.level;
});

measure("invariant, rollback", () => {
  const tank = new Tank(0);
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (tank.pour(400 - n) !== null) sum += 1;
  }
  return sum;
});

measure("or_else, never failing", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const value = atLeast(0, n);
    sum += value instanceof Failure ? 1 : value;
  }
  return sum;
});

measure("or_else, half failing", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const value = atLeast(500, n);
    sum += value instanceof Failure ? 1 : value;
  }
  return sum;
});

measure("? and attempt, half failing", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const value = doubled(500, n);
    sum += value instanceof Failure ? value.message.length : value;
  }
  return sum;
});

measure("Failure with a payload, half failing", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const value = smallCube(n);
    sum += value instanceof Failure ? value.payload.area : value.side;
  }
  return sum;
});

measure("Failure with a payload that can change, half failing", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const value = contained(numbers[i]);
    sum += value instanceof Failure ? value.payload.amount : value;
  }
  return sum;
});
