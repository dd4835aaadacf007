// Times the library under `aipo run --jit` against Node, and prints a Markdown table.
//
//   node benches/library/run.js [--aipo PATH] [--runs N] [PROGRAM...]
//
// A program is a pair, NAME.aipo and NAME.js, that times the same cases with `measure`. Each runs
// in an empty directory, with a million lines on standard input and a file as standard output.

import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const here = fileURLToPath(new URL(".", import.meta.url));
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    aipo: { type: "string", default: join(here, "../../target/release/aipo") },
    runs: { type: "string", default: "3" },
  },
});

/**
 * Runs a program once, and keeps each case's best time.
 * @param {string[]} command
 * @param {string} directory
 * @param {Map<string, {seconds: number, check: number}>} best
 */
function timeCases([program, ...words], directory, best) {
  const files = [openSync(join(directory, "input"), "r"), openSync(join(directory, "output"), "w")];
  const outcome = spawnSync(program, words, { cwd: directory, stdio: [...files, "pipe"], encoding: "utf8" });
  files.forEach((file) => closeSync(file));
  if (outcome.status !== 0) throw new Error(`${program} ${words.join(" ")} failed: ${outcome.error ?? outcome.stderr}`);
  for (const line of outcome.stderr.trim().split("\n")) {
    const [name, seconds, check] = JSON.parse(line);
    best.set(name, { seconds: Math.min(seconds, best.get(name)?.seconds ?? Infinity), check });
  }
}

/**
 * @param {string} program
 * @param {string} directory
 */
function compare(program, directory) {
  const aipo = new Map();
  const node = new Map();
  for (let run = 0; run < Number(options.runs); run++) {
    timeCases([resolve(options.aipo), "run", "--jit", "-A", join(here, `${program}.aipo`)], directory, aipo);
    timeCases([process.execPath, join(here, `${program}.js`)], directory, node);
  }
  for (const [name, ours] of aipo) {
    const theirs = node.get(name);
    if (ours.check !== theirs?.check) throw new Error(`${name}: Aipo gave ${ours.check}, Node ${theirs?.check}`);
    const times = [ours, theirs].map(({ seconds }) => (seconds * 1000).toPrecision(3));
    console.log(`| ${name} | ${times.join(" | ")} | ${(theirs.seconds / ours.seconds).toFixed(2)} |`);
  }
}

const everyProgram = readdirSync(here)
  .filter((file) => file.endsWith(".aipo") && file !== "measure.aipo")
  .map((file) => file.replace(".aipo", ""));
const directory = mkdtempSync(join(tmpdir(), "aipo-bench-"));
try {
  writeFileSync(join(directory, "input"), Array.from({ length: 1e6 }, (_, n) => `line ${n} of the input\n`).join(""));
  console.log("| Case | Aipo (ms) | Node (ms) | Times as fast |\n|---|--:|--:|--:|");
  for (const program of positionals.length > 0 ? positionals : everyProgram) compare(program, directory);
} finally {
  rmSync(directory, { recursive: true });
}
