// The twin of `structs.aipo`.

import { measure } from "../library/measure.js";
import { numbers } from "./imported/input.js";

class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}

class Span {
  constructor(a, b) {
    this.low = Math.min(a, b);
    this.high = Math.max(a, b);
    this.width = this.high - this.low;
  }
}

const DOT = 0, DISC = 1, BOX = 2;

function divide(a, b) {
  return [(a / b) | 0, a % b];
}

const points = Array.from({ length: 1000 }, (_, n) => new Point(n % 10, n % 7));
const shapes = [
  { kind: DOT },
  { kind: DISC, radius: 4 },
  { kind: BOX, width: 2, height: 3 },
  { kind: BOX, width: 5, height: 5 },
];
const links = [null, { value: 1, next: null }, { value: 1, next: { value: 2, next: null } }];
const commands = ["push", "pop", "add", "jump", "halt"];
const mixed = [7, 2.5, "seven", null, true, [1, 2], new Point(1, 2)];

measure("construction, kept", () => {
  const kept = points.slice();
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    kept[n] = new Point(n, 1);
  }
  return kept[7].x;
});

measure("construction with init", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += new Span(n, 500).width;
  }
  return sum;
});

measure("linked list", () => {
  let head = null;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    head = { value: n, next: head };
  }
  return head.value;
});

measure("with", () => {
  let point = new Point(0, 0);
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    point = new Point(point.x + n, point.y);
  }
  return point.x;
});

measure("copy of a struct", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += new Point(points[n].x, points[n].y).y;
  }
  return sum;
});

measure("==, structs", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (points[n].x === points[3].x && points[n].y === points[3].y) sum += 1;
  }
  return sum;
});

measure("destructuring, struct", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const { x, y } = points[n];
    sum += x * y;
  }
  return sum;
});

measure("destructuring, returned List", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const [quotient, remainder] = divide(n, 7);
    sum += quotient + remainder;
  }
  return sum;
});

measure("?.", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (links[n % 3]?.next?.value !== undefined) sum += 1;
  }
  return sum;
});

measure("tuple variant, kept", () => {
  const kept = shapes.slice();
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    kept[n % 4] = { kind: DISC, radius: n };
  }
  return kept.length;
});

measure("match, variants and a guard", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const shape = shapes[n % 4];
    switch (shape.kind) {
      case DOT: sum += 1; break;
      case DISC: sum += shape.radius; break;
      case BOX: sum += shape.width === shape.height ? shape.width : shape.width * shape.height;
    }
  }
  return sum;
});

measure("match, Ints", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    switch (n % 12) {
      case 0: case 1: sum += 1; break;
      case 2: case 3: case 4: sum += n; break;
      case 5: case 6: case 7: sum -= 2; break;
      case 8: case 9: sum += 7; break;
      default: sum += 3;
    }
  }
  return sum;
});

measure("match, Strings", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    switch (commands[n % 5]) {
      case "push": sum += n; break;
      case "pop": sum -= 1; break;
      case "add": case "jump": sum += 2; break;
      default: sum += 3;
    }
  }
  return sum;
});

measure("changing types, tested with is", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const value = mixed[n % 7];
    if (Number.isInteger(value)) sum += value;
    else if (typeof value === "string" || Array.isArray(value)) sum += value.length;
    else if (value instanceof Point) sum += value.y;
  }
  return sum;
});

measure("changing types, Int or Float", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const value = n % 3 === 0 ? n / 4 : n;
    sum += value * 2;
  }
  return sum;
});

measure("changing types, operands of +", () => {
  const operands = [7, 2.5, "ab"];
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const value = operands[n % 3];
    if (value + value !== value) sum += 1;
  }
  return sum;
});
