// Faults, which are thrown, and raises, which are returned.

/** @import { Failure } from "./values.js" */

/** @typedef {string | {text: string, at: Error}} Note A remark, perhaps about where an error was made. */

/** Ends the program. The JavaScript stack that it captures is what locates it in the source. */
export class Fault extends Error {
  /**
   * @param {string} code Without `AIPO_RT_`.
   * @param {string} message
   * @param {Note[]} notes
   */
  constructor(code, message, notes) {
    super();
    this.code = code;
    // Kept out of `message`, where users' text would be mixed into `stack`.
    this.text = message;
    this.notes = notes;
    /** Overrides the stack as the location, unless it is 0. */
    this.site = 0;
  }
}

/**
 * @param {string} code Without `AIPO_RT_`.
 * @param {string} message
 * @param {Note[]} [notes]
 */
export function fault(code, message, notes = []) {
  return new Fault(code, message, notes);
}

/**
 * @param {string} expected
 * @param {string} found
 */
export function mismatch(expected, found) {
  return fault("TYPE_MISMATCH", `expected ${expected}, found ${found}`);
}

/**
 * @param {number} index As the program gave it.
 * @param {number} length
 */
export function outOfRange(index, length) {
  return fault("INDEX_OUT_OF_RANGE", `index ${index} out of range (length ${length})`);
}

/** @param {bigint | number | string} exact */
export function intOverflow(exact) {
  return fault("OVERFLOW", `integer overflow: ${exact} exceeds integer range ±(2^53 - 1)`);
}

/** The most elements of a List, and code points of a String. */
export const MAX_LENGTH = 120000000;

/** @param {number} length Of a List or String that is about to be made. */
export function checkLength(length) {
  if (length > MAX_LENGTH) throw fault("OVERFLOW", `a result of length ${length} exceeds the limit of ${MAX_LENGTH}`);
}

export function nonFinite() {
  return fault("NON_FINITE_FLOAT", "non-finite float result (NaN or Inf)");
}

export function divisionByZero() {
  return fault("DIV_ZERO", "division or modulo by zero");
}

export function tooDeep() {
  return fault("OVERFLOW", "call depth limit 100000 exceeded");
}

/** @param {string} kind */
export function notCallable(kind) {
  return fault("NOT_CALLABLE", `value of type '${kind}' is not callable`);
}

export function mutationDuringIteration() {
  return fault("MUTATION_DURING_ITERATION", "structural collection mutation during iteration");
}

/** @param {{locks: number}} collection */
export function checkUnlocked(collection) {
  if (collection.locks !== 0) throw mutationDuringIteration();
}

/** @param {Failure} failure */
export function uncaught(failure) {
  const error = fault("FAILURE_UNCAUGHT", `uncaught failure: ${failure.message}`);
  error.site = failure.site;
  return error;
}

/** What a function returns when a raise leaves it. The Failure is then in `raising.failure`. */
export const RAISED = Symbol("raised");

export const raising = { failure: /** @type {Failure | null} */ (null) };

/**
 * @param {Failure} failure
 * @param {number} site Its place, unless it has one.
 */
export function raise(failure, site) {
  if (failure.site === 0) failure.site = site;
  raising.failure = failure;
}
