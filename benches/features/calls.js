// The twin of `calls.aipo`.

import { measure } from "../library/measure.js";
import { numbers } from "./imported/input.js";
import * as geometry from "./imported/geometry.js";

function scale(value, by = 3, offset = 1) {
  return value * by + offset;
}

function scaleByName({ value, by = 3, offset = 1 }) {
  return value * by + offset;
}

function halve(value) {
  return value >> 1;
}

function digitSum(value) {
  return value === 0 ? 0 : (value % 10) + digitSum((value / 10) | 0);
}

function twice(value, body) {
  body(value);
  body(value + 1);
}

function adder(amount) {
  return (value) => value + amount;
}

class Sized {
  constructor(size) {
    this.size = size;
  }
}

class A extends Sized { weigh(n) { return this.size + n * 1; } }
class B extends Sized { weigh(n) { return this.size + n * 2; } }
class C extends Sized { weigh(n) { return this.size + n * 3; } }
class D extends Sized { weigh(n) { return this.size + n * 4; } }
class E extends Sized { weigh(n) { return this.size + n * 5; } }
class F extends Sized { weigh(n) { return this.size + n * 6; } }
class G extends Sized { weigh(n) { return this.size + n * 7; } }
class H extends Sized { weigh(n) { return this.size + n * 8; } }

const things = [A, B, C, D, E, F, G, H].map((Kind, size) => new Kind(size));
const steps = [(n) => n + 1, (n) => n * 2, (n) => (n / 3) | 0, (n) => n % 7, (n) => 1000 - n, halve];

measure("positional arguments", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += scale(n, 2, 5);
  }
  return sum;
});

measure("default arguments", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += scale(n);
  }
  return sum;
});

measure("named arguments", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += scaleByName({ offset: 5, value: n });
  }
  return sum;
});

measure("named arguments, to a function value", () => {
  const callees = [scaleByName, ({ offset, value }) => value - offset];
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += callees[n % 2]({ offset: 5, value: n });
  }
  return sum;
});

measure("default arguments, to a function value", () => {
  const callees = [scale, (value, offset = 2) => value - offset];
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += callees[n % 2](n);
  }
  return sum;
});

measure("pipeline", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += halve(scale(n, 2));
  }
  return sum;
});

measure("recursion", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += digitSum(n);
  }
  return sum;
});

measure("imported function", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += geometry.area(n, 3);
  }
  return sum;
});

measure("imported struct and method", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += new geometry.Box(n, 3).perimeter();
  }
  return sum;
});

measure("method, 2 receiver types", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += things[n % 2].weigh(n);
  }
  return sum;
});

measure("method, 8 receiver types", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += things[n % 8].weigh(n);
  }
  return sum;
});

measure("field, 8 receiver types", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += things[n % 8].size;
  }
  return sum;
});

measure("function value, 6 callees", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += steps[n % 6](n);
  }
  return sum;
});

measure("bound method", () => {
  const weigh = things[2].weigh.bind(things[2]);
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += weigh(n);
  }
  return sum;
});

measure("captured variable", () => {
  let total = 0;
  const add = (amount) => (total += amount);
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    add(n);
  }
  return total;
});

measure("trailing block", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    twice(n, (value) => (sum += value));
  }
  return sum;
});

measure("closure made and called", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += adder(n)(1);
  }
  return sum;
});

measure("closure made and kept", () => {
  const kept = steps.slice();
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    kept[n % 6] = adder(n);
    sum += kept[0](1);
  }
  return sum;
});
