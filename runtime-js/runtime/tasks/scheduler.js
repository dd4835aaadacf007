// The life of a task: spawning, running, sleeping, awaiting and finishing.
//
// This is the same design as the Rust crate `aipo-scheduler`, and must make the same choices.

import { fault } from "../core/faults.js";
import { abandon } from "../core/fibers.js";
import { Failure } from "../core/values.js";
import { cutAwait, endOfAwaits, linkAwait } from "./await_forest.js";
import { chainAppend, chainMoveToFront, chainRemove, chainRest } from "./chains.js";
import { bucketAfter, nextDueBucket, virtualClock } from "./clock.js";
import { checkCycle } from "./cycles.js";
import { noteUnobserved } from "./reports.js";
import { releaseAllPermits, taskPermits } from "./semaphores.js";
import { pickShuffled, removeShuffled } from "./shuffle.js";
import { AWAITING, PARKED, QUEUED, SHUFFLED, SLEEPING, Task, WAITING, WITHDRAWN } from "./task.js";
import { traceEvent } from "./trace.js";
import { abandonWait, expireWait, notifyWatches } from "./waits.js";

/** @import { Frame } from "../core/fibers.js" */
/** @import { Value } from "../core/values.js" */

export const scheduler = {
  /** Null while the next task is being chosen. */
  running: /** @type {Task} */ (/** @type {unknown} */ (null)),
  /** @type {Task | null} */
  queue: null,
  /**
   * The tasks that are parked or in a wait. Every other blocked task awaits one of them, in the end.
   * @type {Task | null}
   */
  blocked: null,
  created: 0,
  completed: 0,
  /** The clock does not move past this tick. */
  horizon: Infinity,
  shuffling: false,
  tracing: false,
};

/**
 * Adds a task at the back of the run queue.
 * @param {Frame} frame
 * @param {string} [name] Its function's; empty if anonymous.
 */
export function startTask(frame, name = "") {
  const task = new Task(frame, scheduler.created++, name);
  scheduler.queue = chainAppend(scheduler.queue, task);
  if (scheduler.tracing) traceEvent("spawn", task, name);
  return task;
}

/** Chooses the next task, moving the clock if nothing can run at this tick. Null means idle. */
export function nextTask() {
  const task = scheduler.queue;
  if (task === null || scheduler.shuffling) return nextTaskThroughTime();
  scheduler.queue = chainRest(task);
  return task;
}

/** @returns {Task | null} */
function nextTaskThroughTime() {
  scheduler.running = /** @type {Value} */ (null);
  for (;;) {
    const picked = scheduler.shuffling ? pickShuffled() : null;
    if (picked !== null) return picked;
    if (scheduler.queue !== null) return nextTask();
    const bucket = nextDueBucket();
    if (bucket === null || bucket.tick > scheduler.horizon) return null;
    if (bucket.tick === virtualClock.now) {
      while (bucket.deadlines !== null) expireWait(bucket.deadlines);
    } else {
      virtualClock.now = bucket.tick;
      scheduler.queue = bucket.sleepers;
      bucket.sleepers = null;
    }
  }
}

/**
 * Suspends the running task for some ticks, or puts it at the back of the run queue for 0.
 * @param {number} ticks
 */
export function sleepRunning(ticks) {
  const task = scheduler.running;
  const bucket = ticks === 0 ? null : bucketAfter(ticks);
  task.value = null;
  if (bucket === null || bucket.tick === virtualClock.now) {
    task.state = QUEUED;
    scheduler.queue = chainAppend(scheduler.queue, task);
  } else {
    task.state = SLEEPING;
    task.waitsFor = bucket;
    bucket.sleepers = chainAppend(bucket.sleepers, task);
  }
}

/**
 * Blocks the running task until `target` finishes, and hands over: the task at the end of the chain
 * of awaits goes first in the run queue, or among the sleepers of its tick.
 * @param {Task} target
 */
export function awaitTask(target) {
  const task = scheduler.running;
  const end = endOfAwaits(target);
  if (end === task || end.state === WAITING) checkCycle([target]);
  task.state = AWAITING;
  task.waitsFor = target;
  linkAwait(task, target);
  target.awaiters = chainAppend(target.awaiters, task);
  if (isAsleep(end)) end.waitsFor.sleepers = chainMoveToFront(end.waitsFor.sleepers, end);
  else if (end.state <= SLEEPING) scheduler.queue = chainMoveToFront(scheduler.queue, end);
}

/** @param {Task} task */
function isAsleep(task) {
  return task.state === SLEEPING && task.waitsFor.tick > virtualClock.now;
}

/**
 * Puts a task that is in no chain at the back of the run queue.
 * @param {Task} task
 * @param {Value} value What it resumes with.
 */
export function enqueueWoken(task, value) {
  task.state = QUEUED;
  task.waitsFor = null;
  task.value = value;
  scheduler.queue = chainAppend(scheduler.queue, task);
  if (scheduler.tracing) traceEvent("wake", task, "");
}

/**
 * What an operation on a finished task gives: its outcome, or the `Fault` to end with.
 * @param {Task} task
 * @param {string} operation
 */
export function outcomeFor(task, operation) {
  if (task.completion > 0) return task.value;
  return fault("CANCELLED", `cancelled task: ${operation} of task #${task.number}`);
}

/**
 * Ends the running task, which has returned.
 * @param {Task} task
 * @param {Value} outcome
 */
export function finishTask(task, outcome) {
  task.completion = ++scheduler.completed;
  task.value = outcome;
  task.state = WITHDRAWN;
  task.frame = /** @type {Value} */ (null);
  task.callers = null;
  if (!task.observed && outcome instanceof Failure) noteUnobserved(task);
  if (scheduler.tracing) traceEvent("end", task, outcome instanceof Failure ? "failed" : "ready");
  announceEnd(task);
}

/**
 * Cancels an unfinished task. The running one keeps running, until `dropTask`.
 * @param {Task} task
 */
export function cancelTask(task) {
  task.completion = -++scheduler.completed;
  if (scheduler.tracing) traceEvent("end", task, "cancelled");
  if (task === scheduler.running) announceEnd(task);
  else dropTask(task);
}

/**
 * Lets go of all that a cancelled task holds.
 * @param {Task} task
 */
export function dropTask(task) {
  withdrawTask(task);
  abandon(task);
  task.frame = /** @type {Value} */ (null);
  task.value = null;
  announceEnd(task);
}

/**
 * Releases a task's permits, then wakes its awaiters, then resolves its joins.
 * @param {Task} task
 */
function announceEnd(task) {
  if (taskPermits.held !== null) releaseAllPermits(task);
  while (task.awaiters !== null) {
    const awaiter = task.awaiters;
    task.awaiters = chainRest(awaiter);
    cutAwait(awaiter);
    enqueueWoken(awaiter, outcomeFor(task, "await"));
  }
  if (task.watches !== null) notifyWatches(task);
}

/**
 * Takes a task out of whatever it waits for, so that it is never woken or run.
 * @param {Task} task Not in the middle of running.
 */
export function withdrawTask(task) {
  const { state, waitsFor } = task;
  if (isAsleep(task)) {
    waitsFor.sleepers = chainRemove(waitsFor.sleepers, task);
  } else if (state <= SLEEPING) {
    scheduler.queue = chainRemove(scheduler.queue, task);
  } else if (state === SHUFFLED) {
    removeShuffled(waitsFor);
  } else if (state === AWAITING) {
    waitsFor.awaiters = chainRemove(waitsFor.awaiters, task);
    cutAwait(task);
  } else if (state === PARKED || state === WAITING) {
    scheduler.blocked = chainRemove(scheduler.blocked, task);
    if (state === WAITING) abandonWait(waitsFor);
  }
  task.state = WITHDRAWN;
  task.waitsFor = null;
}
