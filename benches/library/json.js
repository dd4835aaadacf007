// The twin of `json.aipo`.

import { measure } from "./measure.js";

/** @param {number} n */
function record(n) {
  const place = { city: "São Paulo", lat: n / 128 + 0.001, zip: null };
  return { id: n, name: `user ${n}`, active: n % 3 === 0, tags: ["a\n", "bc", "def"], place };
}

const records = Array.from({ length: 50000 }, (_, n) => record(n));
const large = JSON.stringify(records, null, 2);
const small = JSON.stringify(records[77], null, 2);
const numbers = Array.from({ length: 600000 }, (_, n) => n / 7 + 0.01);
const numberText = JSON.stringify(numbers).replaceAll(",", ", ");

measure("json.parse, 10 MB of records", () => JSON.parse(large).length);

measure("json.parse, 10 MB of numbers", () => JSON.parse(numberText).length);

measure("json.parse, one record, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += JSON.parse(small).id;
  return sum;
});

measure("json.stringify, 10 MB of records", () => JSON.stringify(records, null, 2).length);

measure("json.stringify, 10 MB of numbers", () => JSON.stringify(numbers).length);

measure("json.stringify, one record, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += JSON.stringify(records[i], null, 2).length;
  return sum;
});
