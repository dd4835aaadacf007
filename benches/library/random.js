// The twin of `random.aipo`.

import { measure } from "./measure.js";

const items = Array.from({ length: 100000 }, (_, n) => n);

/** @param {number} count */
function below(count) {
  return Math.floor(Math.random() * count);
}

function shuffled() {
  const copy = items.slice();
  for (let last = copy.length - 1; last > 0; last--) {
    const other = below(last + 1);
    const moved = copy[last];
    copy[last] = copy[other];
    copy[other] = moved;
  }
  return copy;
}

function normal() {
  return Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
}

measure("random.float, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += Math.random() < 1 ? 1 : 0;
  return sum;
});

measure("random.int, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += 1 + below(6) < 7 ? 1 : 0;
  return sum;
});

measure("random.choice, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += items[below(items.length)] >= 0 ? 1 : 0;
  return sum;
});

measure("random.normal, 100000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100000; i++) sum += normal() < 100 ? 1 : 0;
  return sum;
});

measure("random.shuffle of 100000 items", () => shuffled().length);
