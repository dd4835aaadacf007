// The Task value, which is also the scheduler's record of it.

/** @import { Frame } from "../core/fibers.js" */
/** @import { Value } from "../core/values.js" */
/** @import { Watch } from "./waits.js" */

// A task's state names the one chain that it is in. The running task is in none.

/** In the run queue. */
export const QUEUED = 0;
/** In the bucket that it `waitsFor` or, once that tick has come, in the run queue. */
export const SLEEPING = 1;
/** Runnable, at the position that it `waitsFor` among those that shuffling picks from. */
export const SHUFFLED = 2;
/** Among the awaiters of the task that it `waitsFor`. */
export const AWAITING = 3;
/** Among the blocked tasks, until it is woken by hand. */
export const PARKED = 4;
/** Among the blocked tasks, until the `Wait` that it `waitsFor` ends. */
export const WAITING = 5;
/** In no chain, and never to run again. */
export const WITHDRAWN = 6;

export class Task {
  /**
   * @param {Frame} frame
   * @param {number} number
   * @param {string} name Its function's; empty if anonymous.
   */
  constructor(frame, number, name) {
    this.frame = frame;
    /** @type {Frame[] | null} */
    this.callers = null;
    this.number = number;
    this.name = name;
    this.state = QUEUED;
    /** Its place in completion order, negated if it was cancelled; 0 while it is unfinished. */
    this.completion = 0;
    this.observed = false;
    /**
     * While parked, its ticket; once woken, what it resumes with; once finished, its outcome.
     * @type {Value}
     */
    this.value = null;
    /** @type {Value} */
    this.waitsFor = null;
    /** @type {Task | null} */
    this.previous = null;
    /** @type {Task | null} */
    this.next = null;
    /** @type {Task | null} */
    this.awaiters = null;
    /**
     * The joins that it is a member of, in the order in which they were called.
     * @type {Watch | null}
     */
    this.watches = null;
    /**
     * This and the next two are its place in `await_forest.js`.
     * @type {Task | null}
     */
    this.up = null;
    /** @type {Task | null} */
    this.nearer = null;
    /** @type {Task | null} */
    this.farther = null;
  }
  get kind() {
    return "Task";
  }
}
