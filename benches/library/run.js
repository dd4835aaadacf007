// Times single cases on Aipo's engines against Node, and prints a Markdown table.
//
//   node benches/library/run.js [--aipo PATH] [--dir FOLDER] [--engines jit,interp,js,embed] [--runs N] [PROGRAM...]
//
// A program is a pair, NAME.aipo and NAME.js, that times the same cases with `measure`. Each runs
// in an empty directory, with a million lines on standard input and a file as standard output.

import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const here = fileURLToPath(new URL(".", import.meta.url));
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    aipo: { type: "string", default: join(here, "../../target/release/aipo") },
    dir: { type: "string", default: here },
    engines: { type: "string", default: "jit" },
    runs: { type: "string", default: "3" },
  },
});

const binary = resolve(options.aipo);
const COMMANDS = new Map([
  ["jit", [binary, "run", "--jit", "-A"]],
  ["interp", [binary, "run", "--no-jit", "-A"]],
  ["js", [binary, "run", "--js", "-A"]],
  ["embed", [join(dirname(binary), "examples/host")]],
]);
const engines = options.engines.split(",");
const everyProgram = readdirSync(options.dir)
  .filter((file) => file.endsWith(".aipo") && file !== "measure.aipo")
  .map((file) => file.replace(".aipo", ""));

/**
 * @param {string[]} names
 * @param {string[]} known
 */
function refuseUnknown(names, known) {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  console.error(`there is no "${unknown}"; choose from ${known.join(", ")}`);
  process.exit(2);
}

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

/** @param {number} seconds */
function milliseconds(seconds) {
  return Number((seconds * 1000).toPrecision(3));
}

/**
 * Prints a row for each case of a program, and returns how many times as fast as Node the first engine is.
 * @param {string} program
 * @param {string} directory
 */
function compare(program, directory) {
  const source = resolve(options.dir, program);
  const commands = [
    [process.execPath, `${source}.js`],
    ...engines.map((engine) => [...COMMANDS.get(engine), `${source}.aipo`]),
  ];
  const results = commands.map(() => new Map());
  for (let run = 0; run < Number(options.runs); run++) {
    commands.forEach((command, index) => timeCases(command, directory, results[index]));
  }
  const [node, ...aipo] = results;
  return [...aipo[0].keys()].map((name) => {
    const theirs = node.get(name);
    const times = aipo.map((cases, index) => {
      const { seconds, check } = cases.get(name);
      if (check !== theirs?.check) throw new Error(`${name}: ${engines[index]} gave ${check}, Node ${theirs?.check}`);
      return seconds;
    });
    const ratios = times.map((seconds) => theirs.seconds / seconds);
    const cells = [name, ...[...times, theirs.seconds].map(milliseconds), ...ratios.map((ratio) => ratio.toFixed(2))];
    console.log(`| ${cells.join(" | ")} |`);
    return { name, ratio: ratios[0] };
  });
}

refuseUnknown(engines, [...COMMANDS.keys()]);
refuseUnknown(positionals, everyProgram);
const directory = mkdtempSync(join(tmpdir(), "aipo-bench-"));
try {
  writeFileSync(join(directory, "input"), Array.from({ length: 1e6 }, (_, n) => `line ${n} of the input\n`).join(""));
  const columns = [
    ...[...engines, "Node"].map((engine) => `${engine} (ms)`),
    ...engines.map((engine) => `${engine}: times as fast`),
  ];
  console.log(`| Case | ${columns.join(" | ")} |\n|---|${"--:|".repeat(columns.length)}`);
  const cases = (positionals.length > 0 ? positionals : everyProgram).flatMap((name) => compare(name, directory));
  console.log(`\nThe slowest cases of ${engines[0]} against Node:\n`);
  for (const { name, ratio } of cases.sort((a, b) => a.ratio - b.ratio).slice(0, 10)) {
    console.log(`- ${name}: ${ratio.toFixed(2)}`);
  }
} finally {
  rmSync(directory, { recursive: true });
}
