// The twin of `host.aipo`.

import { deepStrictEqual } from "node:assert";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { measure } from "./measure.js";

const large = "A line of a text file.\n".repeat(400000);
const nested = Array.from({ length: 10 }, (_, n) => [n, `${n}`]);
const twin = structuredClone(nested);

/**
 * Replaces the file atomically, as Aipo does.
 * @param {string} name
 * @param {string} text
 */
function write(name, text) {
  writeFileSync("draft", text);
  renameSync("draft", name);
  return 1;
}

measure("fs.write_text, 9 MB", () => write("large", large));

measure("fs.read_text, 9 MB", () => readFileSync("large", "utf8").length);

measure("fs.write_text, one line, 100 calls", () => {
  let sum = 0;
  for (let i = 0; i < 100; i++) sum += write("small", "A line.");
  return sum;
});

measure("fs.read_text, one line, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += readFileSync("small", "utf8").length;
  return sum;
});

measure("fs.exists, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += +existsSync("small");
  return sum;
});

measure("fs.list, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += readdirSync(".").length;
  return sum;
});

measure("env.get, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += process.env.PATH.length;
  return sum;
});

measure("sh.run, 10 calls", () => {
  let sum = 0;
  for (let i = 0; i < 10; i++) sum += spawnSync("true").status;
  return sum;
});

measure("expect.equal, 1000 calls", () => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += deepStrictEqual(nested, twin) ?? 1;
  return sum;
});
