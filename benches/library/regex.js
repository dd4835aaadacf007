// The twin of `regex.aipo`.

import { measure } from "./measure.js";

const lines = Array.from(
  { length: 100000 },
  (_, n) => `2026-09-${(n % 28) + 10} INFO request from user${n}@example.com took ${n % 997} ms on worker ${n % 7}`,
);
const log = lines.join("\n");
const accented = lines.slice(0, 10000).map((line) => line.split("request").join("requisição"));

measure("regex find_all, 8 MB", () => log.match(/\w+@\w+\.\w+/g).length);

measure("regex find_all of short matches, 8 MB", () => log.match(/\d+/g).length);

measure("regex is_match, 8 MB", () => +/error|fatal|timeout/i.test(log));

measure("regex captures_all, 8 MB", () => [...log.matchAll(/took (\d+) ms/g)].length);

measure("regex replace, 8 MB", () => log.replace(/took (\d+) ms/g, "$1ms").length);

measure("regex split, 8 MB", () => log.split(/\s+/).length);

measure("regex is_match, one line, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += +/took (\d+) ms/.test(lines[i]);
  return sum;
});

measure("regex find, one line, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += /\w+@\w+\.\w+/.exec(lines[i])[0].length;
  return sum;
});

measure("regex captures, one line, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += /took (\d+) ms/.exec(lines[i])[1].length;
  return sum;
});

measure("regex replace, one line, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += lines[i].replace(/\d+/g, "#").length;
  return sum;
});

measure("regex split, one line, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += lines[i].split(/\s+/).length;
  return sum;
});

measure("regex find with a choice, one line, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += /(?:WARN|INFO|ERROR) \w+/.exec(lines[i])[0].length;
  return sum;
});

measure("regex find, one non-ASCII line, 10000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10000; i++) sum += /took (\d+) ms/.exec(accented[i])[0].length;
  return sum;
});
