// Calling `async` functions. This is apart so that other calls need no scheduler.

import { scheduler, startTask } from "../tasks/scheduler.js";
import { Fn } from "./calls.js";
import { callbacks } from "./fibers.js";

/** @import { Signature } from "./calls.js" */
/** @import { Frame } from "./fibers.js" */
/** @import { Value } from "./values.js" */

/**
 * Its code starts a task, and keeps the generator as `body` for `task.spawn`.
 * @param {Signature} signature
 * @param {(context: number, ...args: Value[]) => Frame} body
 * @param {Value} [receiver]
 */
export function asyncFunction(signature, body, receiver) {
  /** @type {(context: number, ...args: Value[]) => Value} */
  const code = (_context, ...args) => startTask(body(0, ...args), signature.name);
  return new Fn(signature, Object.assign(code, { body }), false, receiver);
}

/**
 * Whether a new task that is awaited at once, and has no dealings with the scheduler, may run as a
 * plain call. If so, it is counted as created and finished.
 */
export function skipsTask() {
  if (scheduler.queue !== null || scheduler.shuffling || scheduler.tracing) return false;
  if (callbacks.depth !== 0 || scheduler.running.completion !== 0) return false;
  scheduler.created++;
  scheduler.completed++;
  return true;
}
