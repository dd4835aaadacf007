// Runs the frames of one task.
//
// A function that may suspend is a generator, and a frame is one activation of it. A frame yields
// nothing to suspend the task, or another frame to call it. The callers wait in an array, so
// neither deep recursion nor resuming costs native stack.

import { Fault, RAISED, fault, raising } from "./faults.js";

/** @import { Value } from "./values.js" */

/** @typedef {{next(value?: Value): {done?: boolean, value: Value}, return(value: null): unknown}} Frame */

/** What a primitive returns to suspend the running task, and `resume` returns in turn. */
export const BLOCKED = Symbol("blocked");

/**
 * Whether a call gave a frame to run, and not yet a value.
 * @param {Value} result
 */
export function isFrame(result) {
  return result?.[Symbol.toStringTag] === "Generator";
}

/** The frame of a function that never suspends, which is cheaper than a generator. */
export class CallFrame {
  /**
   * @param {Function} code
   * @param {Value[]} args
   */
  constructor(code, args) {
    this.code = code;
    this.args = args;
  }
  next() {
    return { value: this.code(0, ...this.args), done: true };
  }
  return() {}
}

/**
 * A value or a Failure, for what a task's function returned.
 * @param {Value} result
 */
export function outcomeOf(result) {
  return result === RAISED ? raising.failure : result;
}

/** A `Fiber`'s fields. A Task has them too, which saves an object per task. */
export class Fiber {
  /** @param {Frame} frame */
  constructor(frame) {
    this.frame = frame;
    /** @type {Frame[] | null} */
    this.callers = null;
  }
}

/**
 * Starts or continues a fiber. Gives `BLOCKED`, or else the outcome: a value or a Failure. Throws
 * its faults.
 * @param {Fiber} fiber
 * @param {Value} [value] The result of the primitive that blocked, or a `Fault` for it to end with.
 * @returns {Value}
 */
export function resume(fiber, value) {
  return outcomeOf(runFrames(fiber, value));
}

/**
 * @param {Fiber} fiber
 * @param {Value} [value]
 */
function runFrames(fiber, value) {
  for (;;) {
    const step = fiber.frame.next(value);
    value = step.value;
    if (step.done) {
      const caller = fiber.callers?.pop();
      if (caller === undefined) return value;
      fiber.frame = caller;
    } else if (value === undefined) {
      return BLOCKED;
    } else {
      (fiber.callers ??= []).push(fiber.frame);
      fiber.frame = value;
    }
  }
}

/**
 * Drops a fiber that is not running, which ends its iteration locks and runs no Aipo code.
 * @param {Fiber} fiber
 */
export function abandon(fiber) {
  fiber.frame.return(null);
  for (const caller of fiber.callers ?? []) caller.return(null);
  fiber.callers = null;
}

/**
 * Emitted code passes what it was resumed with through here, so a late fault gets its location.
 * @param {Value} value
 */
export function woken(value) {
  if (value instanceof Fault) throw fault(value.code, value.text, value.notes);
  return value;
}

/** How many host callbacks the running task is inside. */
export const callbacks = { depth: 0 };

/**
 * Makes a call as a host callback. It cannot suspend, even if it is a generator.
 * @param {() => Value} call
 */
export function inCallback(call) {
  callbacks.depth++;
  const result = call();
  const value = isFrame(result) ? runFrames(new Fiber(result)) : result;
  callbacks.depth--;
  return value;
}

/** @param {string} operation */
export function checkMaySuspend(operation) {
  if (callbacks.depth === 0) return;
  const message = `${operation} inside a synchronous callback cannot suspend; await outside the callback`;
  throw fault("AWAIT_IN_CALLBACK", message);
}
