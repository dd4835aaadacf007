// Runs a program to its end, and says how it ended as plain data.

import { Fault, fault, tooDeep } from "./faults.js";
import { Exit, flush, host, warnings } from "./host.js";

/** @import { Host } from "./host.js" */

/**
 * A fault or a warning. Its places are lines and columns of the emitted code, from 1.
 * @typedef {object} Problem
 * @property {string} code Without `AIPO_RT_`.
 * @property {string} text
 * @property {number[] | null} made Where its Failure was made.
 * @property {number[][]} frames Innermost first.
 * @property {{text: string, frames: number[][]}[]} notes
 */

/** @typedef {{status: number, fault: Problem | null, warnings: Problem[], tests: string[]}} Ending */

/** A Failure's site is a line, and means the last place on it. */
const END_OF_LINE = 0xffffffff;

/**
 * @param {Error} error
 * @param {string} file
 */
function framesOf(error, file) {
  return (error.stack ?? "").split("\n").flatMap((frame) => {
    const [, place, line, column] = /^(.*):(\d+):(\d+)\)?$/.exec(frame) ?? [];
    return place?.endsWith(file) ? [[Number(line), Number(column)]] : [];
  });
}

/**
 * @param {Fault} error
 * @param {string} file
 * @returns {Problem}
 */
function problemOf(error, file) {
  const notes = error.notes.map((note) =>
    typeof note === "string" ? { text: note, frames: [] } : { text: note.text, frames: framesOf(note.at, file) },
  );
  const made = error.site === 0 ? null : [error.site, END_OF_LINE];
  return { code: error.code, text: error.text, made, frames: framesOf(error, file), notes };
}

/**
 * The fault that an exception of the JavaScript engine amounts to. Anything else is a bug here.
 * @param {unknown} error
 */
function faultFor(error) {
  if (error instanceof Fault) return error;
  // Firefox has a class of its own for a full stack.
  if (!(error instanceof Error) || !["RangeError", "InternalError"].includes(error.name)) throw error;
  const exhausted = /stack|recursion/.test(error.message)
    ? tooDeep()
    : fault("OVERFLOW", `the JavaScript engine is out of room: ${error.message}`);
  exhausted.stack = error.stack;
  return exhausted;
}

/**
 * @param {() => void} program
 * @param {Partial<Host>} outside
 * @param {string} file What stack traces call the program's code.
 * @returns {Ending}
 */
export function execute(program, outside, file) {
  Object.assign(host, outside);
  /** @type {any} */ (Error).stackTraceLimit = Infinity;
  /** @type {Ending} */
  const ending = { status: 0, fault: null, warnings: [], tests: host.tests?.names ?? [] };
  for (const step of [program, flush]) {
    try {
      step();
    } catch (error) {
      if (ending.fault !== null) break;
      if (!(error instanceof Exit)) ending.fault = problemOf(faultFor(error), file);
      ending.status = error instanceof Exit ? error.status : 1;
    }
  }
  ending.warnings = warnings.map((warning) => problemOf(warning, file));
  return ending;
}
