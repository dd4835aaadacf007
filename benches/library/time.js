// The twin of `time.aipo`.

import { measure } from "./measure.js";

const moments = Array.from(
  { length: 1000 },
  (_, n) => new Date(Date.UTC(2000 + (n % 50), n % 12, (n % 28) + 1, n % 24, n % 60, 7, 250)),
);
const stamps = moments.map((moment) => moment.toISOString());

measure("time.parse_iso, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += new Date(stamps[i]).getUTCDate();
  return sum;
});

measure("to_iso, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += moments[i].toISOString().length;
  return sum;
});

measure("date_time and epoch_seconds, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += Date.UTC(2000 + i, 2, 1, 12) / 1000;
  return sum;
});

measure("time.now, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += Date.now() > 0 ? 1 : 0;
  return sum;
});
