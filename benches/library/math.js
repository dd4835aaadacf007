// The twin of `math.aipo`.

import { measure } from "./measure.js";

const inputs = Array.from({ length: 200000 }, (_, n) => (n + 1) / 9973);

measure("math.sqrt", () => {
  let sum = 0;
  for (const x of inputs) sum += Math.floor(Math.sqrt(x));
  return sum;
});

measure("math.sin", () => {
  let sum = 0;
  for (const x of inputs) sum += Math.floor(Math.sin(x));
  return sum;
});

measure("math.atan2", () => {
  let sum = 0;
  for (const x of inputs) sum += Math.floor(Math.atan2(x, 0.5));
  return sum;
});

measure("math.exp", () => {
  let sum = 0;
  for (const x of inputs) sum += Math.floor(Math.exp(x));
  return sum;
});

measure("math.log", () => {
  let sum = 0;
  for (const x of inputs) sum += Math.floor(Math.log(x));
  return sum;
});

measure("math.pow", () => {
  let sum = 0;
  for (const x of inputs) sum += Math.floor(Math.pow(x, 1.7));
  return sum;
});

measure("math.hypot", () => {
  let sum = 0;
  for (const x of inputs) sum += Math.floor(Math.hypot(x, 0.5));
  return sum;
});

measure("math.round", () => {
  let sum = 0;
  for (const x of inputs) sum += Math.round(x);
  return sum;
});
