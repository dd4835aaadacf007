// The values of `async` functions. They are apart so that other calls need no scheduler.

import { startTask } from "../tasks/scheduler.js";
import { Fn } from "./calls.js";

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
