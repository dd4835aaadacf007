// All that a program knows of the outside world. The launcher supplies it: Node, a page or a test.

/** @import { Fault } from "./faults.js" */

/**
 * @typedef {object} Host
 * @property {(text: string) => void} stdout
 * @property {(text: string) => void} stderr
 * @property {boolean} interactive Output should appear as it is written.
 * @property {string[]} args The program's arguments.
 * @property {any} grants The capabilities, as the JSON that the bundle was built with.
 * @property {{selected: number | null, names: string[]} | null} tests Under `aipo test`: which call
 *   of `test` runs its body, and the names of the calls so far.
 * @property {((name: string) => any) | null} require Loads a module of Node, such as `node:fs` or
 *   `node:process`; null in a browser. The program runs in a Worker, where `chdir` is refused.
 * @property {{seed?: number, shuffle?: boolean, maxTicks?: number | null, trace?: string} | null} simulation
 *   The flags of those names, but `trace` is the file that the scheduler logs its events to.
 */

/** @type {Host} */
export const host = {
  stdout() {},
  stderr() {},
  interactive: false,
  args: [],
  grants: null,
  tests: null,
  require: null,
  simulation: null,
};

let pendingOutput = "";

/**
 * Writes to standard output, which is buffered.
 * @param {string} output
 */
export function write(output) {
  pendingOutput += output;
  if (host.interactive || pendingOutput.length >= 8192) flush();
}

export function flush() {
  const output = pendingOutput;
  pendingOutput = "";
  if (output !== "") host.stdout(output);
}

/** @param {string} output */
export function writeError(output) {
  flush();
  host.stderr(output);
}

/** Thrown to end the program quietly. */
export class Exit {
  /** @param {number} status */
  constructor(status) {
    this.status = status;
  }
}

/**
 * Reported when the program ends. Each is made as a fault is, but not thrown.
 * @type {Fault[]}
 */
export const warnings = [];
