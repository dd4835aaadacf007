// The twin of `sorting.aipo`.

import { measure } from "./measure.js";

const ints = Array.from({ length: 1000000 }, (_, n) => (n * n) % 1000003);
const floats = ints.map((n) => n / 7);
const words = ints.slice(0, 200000).map((n) => `item ${n.toString(36)}`);
const rows = ints.slice(0, 200000).map((n) => [n % 100, n]);
const hands = Array.from({ length: 10000 }, (_, n) => ints.slice(10 * n, 10 * n + 10));

measure("sort, a million Ints", () => ints.toSorted((a, b) => a - b)[500]);

measure("sort, a million Floats", () => floats.toSorted((a, b) => a - b)[500]);

measure("sort, 200000 Strings", () => words.toSorted()[500].length);

measure("sort, 200000 pairs", () => rows.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])[500][1]);

measure("sort_by, 200000 rows", () => rows.toSorted((a, b) => a[1] - b[1])[500][1]);

measure("sort, 10 Ints, 10000 calls", () => {
  let sum = 0;
  for (const hand of hands) sum += hand.toSorted((a, b) => a - b)[3];
  return sum;
});
