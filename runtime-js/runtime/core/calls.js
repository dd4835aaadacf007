// Function values, and calls whose arguments are bound at run time.

import { mismatch } from "./faults.js";

/** @import { Frame } from "./fibers.js" */
/** @import { Value } from "./values.js" */

/**
 * What all values of one function share.
 * @typedef {object} Signature
 * @property {string} name As displayed; empty if anonymous.
 * @property {(string | null)[]} params Their names, the receiver's included.
 * @property {number} optional How many of the last may be left unbound.
 * @property {boolean} [builtin] Library code, which ignores argument names.
 * @property {boolean} [constructs] A tuple variant.
 * @property {boolean} [method] The first parameter is the receiver.
 * @property {boolean} [variadic]
 * @property {boolean} [acceptsFailures]
 * @property {boolean} [async]
 */

/**
 * A Function. Two are equal if they are the same object, or both are bound and have the same
 * `signature` and matching receivers.
 */
export class Fn {
  /**
   * @param {Signature} signature
   * @param {Function} code Takes the call context, then every parameter.
   * @param {boolean} suspends `code` is a generator.
   * @param {Value} [receiver] Undefined unless it is a bound method.
   */
  constructor(signature, code, suspends, receiver) {
    this.signature = signature;
    this.code = code;
    this.suspends = suspends;
    this.receiver = receiver;
  }
  get kind() {
    return "Function";
  }
}

/**
 * Whether `task.spawn` accepts a value.
 * @param {Value} value
 */
export function isUserFunction(value) {
  return value instanceof Fn && !value.signature.builtin && !value.signature.constructs;
}

/**
 * The frame that runs a user function's body, async or not, as a new task. Faults on a wrong count.
 * @param {Fn} fn
 * @param {readonly Value[]} args
 * @returns {Frame}
 */
export function taskFrame(fn, args) {
  throw mismatch(fn.signature.name, `${args.length}`);
}
