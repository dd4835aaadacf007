// Standard input. A byte order mark at its start is dropped.

import { flush } from "../core/host.js";
import { Failure } from "../core/values.js";
import { decodeUtf8 } from "./bytes.js";
import { nodeModule } from "./grants.js";
import { INPUT_TOO_LONG, MAX_INPUT_BYTES } from "./limits.js";
import { systemFailure } from "./system-errors.js";

/** What has been read and not yet taken is `data[start..end]`. */
const standardInput = { data: new Uint8Array(0), start: 0, end: 0, fresh: true };

/** Reads more, and says whether there was any. */
function fillInput() {
  const input = standardInput;
  const fs = nodeModule("fs");
  if (input.end === input.data.length) {
    const unread = input.data.subarray(input.start, input.end);
    input.data = new Uint8Array(Math.max(65536, unread.length * 2));
    input.data.set(unread);
    input.start = 0;
    input.end = unread.length;
  }
  flush();
  for (;;) {
    try {
      const count = fs.readSync(0, input.data, input.end, input.data.length - input.end, null);
      input.end += count;
      return count > 0;
    } catch (/** @type {any} */ error) {
      if (error.code === "EOF") return false;
      if (error.code !== "EAGAIN") throw new Failure(`cannot read standard input: ${systemFailure(error).message}`);
      // Another process has made the descriptor non-blocking, so wait and try again.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

/**
 * The text through the next LF, or else to the end.
 * @param {boolean} line
 */
function takeInput(line) {
  const input = standardInput;
  let length = 0;
  try {
    do {
      const newline = line ? input.data.subarray(input.start + length, input.end).indexOf(10) : -1;
      length = newline < 0 ? input.end - input.start : length + newline + 1;
      if (length > MAX_INPUT_BYTES) throw new Failure(`standard input is ${INPUT_TOO_LONG}`);
      if (newline >= 0) break;
    } while (fillInput());
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    input.start = input.end;
    return error;
  }
  const taken = decodeUtf8(input.data.subarray(input.start, (input.start += length)));
  const { fresh } = input;
  input.fresh = false;
  if (taken === null) return new Failure("standard input is not valid UTF-8");
  return fresh && taken.startsWith("\ufeff") ? taken.slice(1) : taken;
}

export function $read_line() {
  const line = takeInput(true);
  if (line instanceof Failure) return line;
  if (line === "") return null;
  return line.endsWith("\n") ? line.slice(0, line.endsWith("\r\n") ? -2 : -1) : line;
}

export function $read_all() {
  return takeInput(false);
}
