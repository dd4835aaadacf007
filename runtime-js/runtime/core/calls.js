// Function values, and calls whose arguments are bound at run time.

import { mismatch, notCallable } from "./faults.js";
import { CallFrame } from "./fibers.js";
import { List } from "./lists.js";
import { Failure, Type, kindOf } from "./values.js";

/** @import { Frame } from "./fibers.js" */
/** @import { Value } from "./values.js" */

/**
 * What all values of one function share.
 * @typedef {object} Signature
 * @property {string} name As displayed; empty if anonymous.
 * @property {(string | null)[]} params Their names, the receiver's included.
 * @property {boolean[]} required For each parameter, whether it must be bound.
 * @property {boolean} [builtin] Library code, which ignores argument names.
 * @property {boolean} [constructs] A tuple variant.
 * @property {boolean} [method] The first parameter is the receiver.
 * @property {boolean} [variadic]
 * @property {boolean} [acceptsFailures]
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
  const values = bindArguments(fn, args, []);
  const { body } = /** @type {Value} */ (fn.code);
  return body !== undefined || fn.suspends ? (body ?? fn.code)(0, ...values) : new CallFrame(fn.code, values);
}

/**
 * The values of a function's parameters, with holes for those left unbound.
 * @param {Fn} fn
 * @param {readonly Value[]} args
 * @param {readonly (string | null)[]} names One for each argument, or none at all.
 */
function bindArguments({ signature, receiver }, args, names) {
  const { params, required } = signature;
  const values = receiver === undefined ? [] : [receiver];
  const bound = values.length;
  const fixed = params.length - Number(signature.variadic ?? false);
  const wrongCount = () => {
    const uncounted = Number(signature.method ?? false);
    return mismatch(`${fixed - uncounted} arguments`, `${Math.max(bound + args.length - uncounted, 0)} arguments`);
  };
  if (bound + args.length > fixed && !signature.variadic) throw wrongCount();
  let afterNamed = false;
  for (let given = 0; given < args.length && bound + given < fixed; given++) {
    const name = signature.builtin ? null : (names[given] ?? null);
    const position = name !== null ? params.indexOf(name, bound) : afterNamed ? fixed - 1 : bound + given;
    if (position < 0 || values[position] !== undefined) {
      throw mismatch("an unbound parameter name", `'${name ?? params[position]}'`);
    }
    values[position] = args[given];
    afterNamed ||= name !== null;
  }
  for (let position = bound; position < fixed; position++) {
    if (values[position] === undefined && required[position]) throw wrongCount();
  }
  if (signature.variadic) values[fixed] = new List(args.slice(fixed - bound));
  return values;
}

/** How to call a built-in type. A program that may do so sets it. */
export const conversion = { code: /** @type {Function | null} */ (null) };

/**
 * Calls any value but a Failure. A function that may suspend gives its frame, for the caller to run.
 * @param {number} context
 * @param {Value} callee
 * @param {Value[]} args
 * @param {(string | null)[]} names
 * @param {boolean} checksArguments The first Failure among the arguments is the result.
 */
export function callValue(context, callee, args, names, checksArguments) {
  if (checksArguments && !callee?.signature?.acceptsFailures) {
    const failure = args.find((arg) => arg instanceof Failure);
    if (failure !== undefined) return failure;
  }
  if (callee instanceof Fn) {
    const { signature, receiver } = callee;
    const unbound = signature.params.length - args.length;
    if (names.length === 0 && !signature.variadic && unbound === (receiver === undefined ? 0 : 1)) {
      return unbound === 0 ? callee.code(context, ...args) : callee.code(context, receiver, ...args);
    }
    return callee.code(context, ...bindArguments(callee, args, names));
  }
  if (!(callee instanceof Type)) throw notCallable(kindOf(callee));
  if (callee.form === "builtin" && conversion.code !== null) return conversion.code(context, callee, new List(args));
  throw mismatch("function or callable", `Type ${callee.name}`);
}
