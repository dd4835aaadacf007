// The twin of `lines.aipo`, written the fast way: `readline` and `console.log` are several times slower.

import { readFileSync, writeSync } from "node:fs";
import { measure, measureOnce } from "./measure.js";

await measureOnce("io.read_line, a million lines", () => {
  let total = 0;
  for (const line of readFileSync(0, "utf8").split("\n")) total += line.length;
  return total;
});

measure("io.println, a million lines", () => {
  let pending = "";
  for (let n = 0; n < 1000000; n++) {
    pending += `line ${n} of the output\n`;
    if (pending.length >= 65536) {
      writeSync(1, pending);
      pending = "";
    }
  }
  writeSync(1, pending);
  return 0;
});
