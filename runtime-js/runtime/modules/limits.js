// The sizes that every engine can allocate. The native engines have the same ones.

import { MAX_LENGTH, fault } from "../core/faults.js";

/** For a file, a line, all of standard input, or a command's output. */
export const MAX_INPUT_BYTES = MAX_LENGTH;

export const INPUT_TOO_LONG = `longer than the limit of ${MAX_INPUT_BYTES} bytes`;

/** @param {number} length Of a String that is being built. */
export function checkResultLength(length) {
  if (length > MAX_LENGTH) throw fault("OVERFLOW", `the result is longer than the limit of ${MAX_LENGTH}`);
}
