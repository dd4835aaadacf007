// The twin of `collections.aipo`.

import { measure } from "./measure.js";

const ints = Array.from({ length: 200000 }, (_, n) => (n * n) % 100003);
const words = ints.map((n) => `word ${n}`);
const hands = Array.from({ length: 20000 }, (_, n) => ints.slice(10 * n, 10 * n + 10));
const twin = hands.map((hand) => hand.slice());
const members = new Set(ints);
const others = new Set(ints.map((n) => n + 1));

function groupByLastDigits() {
  const groups = new Map();
  for (const n of ints) {
    const group = groups.get(n % 100);
    if (group === undefined) groups.set(n % 100, [n]);
    else group.push(n);
  }
  return groups;
}

/**
 * @param {Iterable<number>} items
 * @param {(item: number) => number} change
 */
function* lazyMap(items, change) {
  for (const item of items) yield change(item);
}

measure("map", () => ints.map((n) => n + 1).length);

measure("map, 10 items, 20000 calls", () => {
  let sum = 0;
  for (const hand of hands) sum += hand.map((n) => n + 1)[3];
  return sum;
});

measure("filter", () => ints.filter((n) => n % 2 === 0).length);

measure("reduce", () => ints.reduce((sum, n) => sum + n, 0));

measure("any", () => (ints.some((n) => n < 0) ? 1 : 0));

measure("sum", () => ints.reduce((sum, n) => sum + n, 0));

measure("max", () => ints.reduce((most, n) => (n > most ? n : most)));

measure("contains, Ints", () => (ints.includes(-1) ? 1 : 0));

measure("contains, Strings", () => (words.includes("word none") ? 1 : 0));

measure("reverse", () => ints.toReversed()[0]);

measure("zip", () => ints.map((n, position) => [n, words[position]]).length);

measure("flat_map", () => hands.flatMap((hand) => hand).length);

measure("distinct, Strings", () => [...new Set(words)].length);

measure("group_by", () => groupByLastDigits().size);

measure("intersection", () => new Set([...members].filter((n) => others.has(n))).size);

measure("Set of pairs", () => new Set(ints.map((n) => `${n % 300},${Math.trunc(n / 300)}`)).size);

measure("==, nested Lists", () => (hands.every((hand, i) => hand.every((n, j) => n === twin[i][j])) ? 1 : 0));

measure("Sequence of two maps", () => [...lazyMap(lazyMap(ints, (n) => n + 1), (n) => n * 2)].length);

measure("copy, Set", () => new Set(members).size);

measure("to_list, Set", () => [...members].length);

measure("display, nested Lists", () => `[${hands.map((hand) => `[${hand.join(", ")}]`).join(", ")}]`.length);

measure("contains, 10 items, 20000 calls", () => {
  let sum = 0;
  for (const hand of hands) sum += hand.includes(4) ? 1 : 0;
  return sum;
});

measure("take, 10 items, 20000 calls", () => {
  let sum = 0;
  for (const hand of hands) sum += hand.slice(0, 5).length;
  return sum;
});
