// Starts a bundle's `app.js`, under Node or as a module of somebody's page.

import { execute } from "../core/execute.js";
import { Exit } from "../core/host.js";
import { reportText } from "./report.js";

/** @import { Host } from "../core/host.js" */
/** @import { Locate } from "./report.js" */

/**
 * @typedef {object} Launch
 * @property {string} url That of `app.js`.
 * @property {boolean} needsStack The program may recurse.
 * @property {Partial<Host>} settings
 * @property {string} [reportTo] A file for the ending, as JSON, in place of a report on stderr.
 */

/** Room for the call depth limit with frames of 10 kB. Only what is touched costs memory. */
const WORKER_STACK_MB = 1024;

/**
 * Writes synchronously: the program never yields to Node's event loop.
 * @param {any} fs
 * @param {number} descriptor
 * @param {string} output
 */
function writeFully(fs, descriptor, output) {
  const bytes = new TextEncoder().encode(output);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += fs.writeSync(descriptor, bytes, written);
    } catch (/** @type {any} */ error) {
      if (error.code === "EAGAIN") {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        continue;
      }
      if (descriptor === 2) return;
      if (error.code === "EPIPE") throw new Exit(0);
      writeFully(fs, 2, `error: cannot write the output: ${error.message}\n`);
      throw new Exit(2);
    }
  }
}

/**
 * Finds places through the source map, if that is still beside the bundle.
 * @param {(name: string) => any} load
 * @param {string} url
 * @returns {Locate}
 */
function locatorFor(load, url) {
  try {
    const payload = JSON.parse(load("node:fs").readFileSync(new URL("app.js.map", url), "utf8"));
    const map = new (load("node:module").SourceMap)(payload);
    return ([line, column]) => {
      const entry = map.findEntry(line - 1, column - 1);
      if (entry.generatedLine !== line - 1) return null;
      return `${entry.originalSource}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
    };
  } catch {
    return () => null;
  }
}

/**
 * @param {() => void} program
 * @param {Launch} options
 * @param {any} node Its `process` object.
 */
async function launchInNode(program, { url, needsStack, settings, reportTo }, node) {
  // Importing a module of Node loads all that it could ever need, which takes milliseconds.
  const moduleLoader = "node:module";
  const load = node.getBuiltinModule ?? (await import(moduleLoader)).createRequire(url);
  const args = node.argv.slice(2);
  if (needsStack && load("node:worker_threads").workerData !== url) {
    const options = { argv: args, workerData: url, resourceLimits: { stackSizeMb: WORKER_STACK_MB } };
    const worker = new (load("node:worker_threads").Worker)(new URL(url), options);
    worker.on("exit", (/** @type {number} */ status) => (node.exitCode = status));
    return;
  }
  const fs = load("node:fs");
  /** @param {string} output */
  const stderr = (output) => writeFully(fs, 2, output);
  /** @param {string} output */
  const stdout = (output) => writeFully(fs, 1, output);
  const interactive = fs.fstatSync(1).isCharacterDevice();
  const ending = execute(program, { ...settings, stdout, stderr, interactive, args, require: load }, url);
  if (reportTo !== undefined) fs.writeFileSync(reportTo, JSON.stringify(ending));
  else if (ending.fault !== null || ending.warnings.length > 0) stderr(reportText(ending, locatorFor(load, url)));
  node.exitCode = ending.status;
}

/**
 * Passes whole lines to the console, which would end each piece with a line break.
 * @param {(line: string) => void} print
 */
function lineWriter(print) {
  let partial = "";
  /** @param {string | null} output Null at the end. */
  return (output) => {
    const lines = (partial + (output ?? (partial === "" ? "" : "\n"))).split("\n");
    partial = lines.pop() ?? "";
    lines.forEach((line) => print(line));
  };
}

/**
 * @param {() => void} program
 * @param {Launch} options
 */
export function launch(program, options) {
  const node = /** @type {any} */ (globalThis).process;
  if (node?.versions?.node !== undefined) return launchInNode(program, options, node);
  const [stdout, stderr] = [lineWriter(console.log), lineWriter(console.error)];
  const ending = execute(program, { ...options.settings, stdout, stderr }, options.url);
  stdout(null);
  stderr(reportText(ending, () => null));
  return stderr(null);
}
