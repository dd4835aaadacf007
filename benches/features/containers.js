// The twin of `containers.aipo`. A `Map` has no structural keys, so those are joined into strings.

import { measure } from "../library/measure.js";
import { numbers } from "./imported/input.js";

const names = Array.from({ length: 1000 }, (_, n) => `name ${n}`);
const colours = [{ name: "Red" }, { name: "Green" }, { name: "Blue" }];
const rows = Array.from({ length: 20000 }, (_, n) => numbers.slice(10 * n, 10 * n + 10));
const members = new Set(numbers.filter((n) => n % 3 === 0));

function tally(counts, key) {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function* lazyMap(items, change) {
  for (const item of items) yield change(item);
}

function* lazyFilter(items, keep) {
  for (const item of items) if (keep(item)) yield item;
}

measure("List as a stack", () => {
  const stack = [];
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (n % 3 === 0 && stack.length > 0) sum += stack.pop();
    else stack.push(n);
  }
  return sum;
});

measure("List as a queue of 100", () => {
  const queue = [];
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    queue.push(n);
    if (queue.length > 100) sum += queue.shift();
  }
  return sum;
});

measure("nested Lists", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += rows[n][n % 10] + rows[n][rows[n].length - 1];
  }
  return sum;
});

measure("List slice and +", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    sum += rows[n].slice(2, 6).concat(rows[0]).length;
  }
  return sum;
});

measure("each over a Range", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    for (let step = n; step < n + 5; step++) sum += step;
  }
  return sum;
});

measure("Dict, 10 Int keys", () => {
  const counts = new Map();
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    tally(counts, n % 10);
  }
  return counts.size;
});

measure("Dict, 1000 String keys", () => {
  const counts = new Map();
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    tally(counts, names[n]);
  }
  return counts.size;
});

measure("Dict, enum keys", () => {
  const counts = new Map();
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    tally(counts, colours[n % 3]);
  }
  return counts.size;
});

measure("Dict, Float keys", () => {
  const counts = new Map();
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    tally(counts, n / 8 + 0.01);
  }
  return counts.size;
});

measure("Dict, struct keys", () => {
  const counts = new Map();
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    tally(counts, `${n % 30},${(n / 30) | 0}`);
  }
  return counts.size;
});

measure("Dict, List keys", () => {
  const counts = new Map();
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    tally(counts, `${n % 30},${(n / 30) | 0}`);
  }
  return counts.size;
});

measure("Dict, 200000 Int keys", () => {
  const counts = new Map();
  for (let i = 0; i < numbers.length; i++) tally(counts, i * 1000 + numbers[i]);
  return counts.size;
});

measure("Dict literal as a record", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const record = { id: n, size: 2 };
    sum += record.id * record["size"];
  }
  return sum;
});

measure("Dict literal, kept", () => {
  const kept = [...names];
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    kept[n] = { id: n, size: 2, name: names[n] };
  }
  return kept[7].id;
});

measure("Dict of 3, filled", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    const small = new Map();
    for (let step = 0; step < 3; step++) small.set(n + step, step);
    sum += small.get(n + 2);
  }
  return sum;
});

measure("each over a Dict", () => {
  const ages = new Map(names.map((name, age) => [name, age]));
  let sum = 0;
  for (let round = 0; round < 200; round++) {
    for (const [name, age] of ages) sum += name.length + age;
  }
  return sum;
});

measure("Set, has", () => {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (members.has(n)) sum += 1;
  }
  return sum;
});

measure("Set, add and remove", () => {
  const open = new Set();
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    if (open.delete(n)) sum += 1;
    else open.add(n);
  }
  return sum;
});

measure("Set of 10, made and walked", () => {
  let sum = 0;
  for (const row of rows) {
    for (const member of new Set(row)) sum += member;
  }
  return sum;
});

measure("Sequence of 200000", () => {
  let sum = 0;
  for (const item of lazyMap(lazyFilter(numbers, (n) => n % 2 === 0), (n) => n * 3)) sum += item;
  return sum;
});

measure("Sequence of 10, stopped early", () => {
  let sum = 0;
  for (const row of rows) {
    for (const item of lazyMap(row, (n) => n * 3)) {
      if (item > 2500) {
        sum += 1;
        break;
      }
    }
  }
  return sum;
});

measure("Bytes, indexed", () => {
  const bytes = new Uint8Array(1000);
  for (let i = 0; i < numbers.length; i++) {
    const n = numbers[i];
    bytes[n] = (bytes[999 - n] + n) % 256;
  }
  return bytes[7];
});

measure("each over Bytes", () => {
  const bytes = new Uint8Array(200000);
  bytes[7] = 9;
  let sum = 0;
  for (let i = 0; i < bytes.length; i++) sum += bytes[i] + 1;
  return sum;
});

measure("each over a reversed Range", () => {
  let sum = 0;
  for (let at = numbers.length - 1; at >= 0; at--) sum += numbers[at];
  return sum;
});

measure("each over a short stepped Range", () => {
  let sum = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    for (let at = 0; at < 10; at += 2) sum += row[at] + row[at + 1];
  }
  return sum;
});

measure("each over the values of a small Dict", () => {
  const sizes = new Map(Object.entries({ width: 1, height: 2, depth: 3, weight: 4 }));
  let sum = 0;
  for (let i = 0; i < 50000; i++) for (const size of sizes.values()) sum += size;
  return sum;
});

measure("==, Lists of two Ints", () => {
  const places = Array.from({ length: 1000 }, (_, n) => [n % 5, n % 3]);
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) {
    const place = places[numbers[i]];
    if (place.length === 2 && place[0] === 1 && place[1] === 2) sum += 1;
  }
  return sum;
});
