// Semaphores, which are here because a task gives up its permits however it ends.
//
// A semaphore has a record only while somebody holds or wants a permit of it.

import { BLOCKED } from "../core/fibers.js";
import { chainAppend, chainRemove } from "./chains.js";
import { scheduler } from "./scheduler.js";
import { UNTIL_PERMIT, beginWait, wakeBlocked } from "./waits.js";

/** @import { Task } from "./task.js" */

/** @typedef {{task: Task, number: number, previous: PermitRequest | null, next: PermitRequest | null}} PermitRequest */

export const taskPermits = {
  /** @type {Map<number, {taken: number, queue: PermitRequest | null}>} */
  semaphores: new Map(),
  /**
   * How many permits each task holds of each semaphore. Null until the first is granted.
   * @type {Map<Task, Map<number, number>> | null}
   */
  held: null,
};

/** @param {number} number */
function semaphoreInUse(number) {
  let record = taskPermits.semaphores.get(number);
  if (record === undefined) taskPermits.semaphores.set(number, (record = { taken: 0, queue: null }));
  return record;
}

/** @param {number} number */
function forgetSemaphoreIfUnused(number) {
  const { taken, queue } = semaphoreInUse(number);
  if (taken === 0 && queue === null) taskPermits.semaphores.delete(number);
}

/**
 * @param {Task} task
 * @param {number} number
 */
function grantPermit(task, number) {
  semaphoreInUse(number).taken++;
  const held = (taskPermits.held ??= new Map()).get(task) ?? new Map();
  taskPermits.held.set(task, held.set(number, (held.get(number) ?? 0) + 1));
}

/**
 * @param {Task} task
 * @param {number} number
 */
function releasePermit(task, number) {
  const held = taskPermits.held?.get(task);
  const count = held?.get(number);
  if (held === undefined || count === undefined) return false;
  if (count > 1) held.set(number, count - 1);
  else held.delete(number);
  const record = semaphoreInUse(number);
  record.taken--;
  if (record.queue === null) {
    forgetSemaphoreIfUnused(number);
  } else {
    grantPermit(record.queue.task, number);
    wakeBlocked(record.queue.task, null);
  }
  return true;
}

/** @param {Task} task */
export function releaseAllPermits(task) {
  const held = taskPermits.held?.get(task);
  if (held === undefined) return;
  for (const number of [...held.keys()].sort((a, b) => a - b)) {
    while (releasePermit(task, number));
  }
  taskPermits.held?.delete(task);
}

/** @param {PermitRequest} request */
export function leaveSemaphoreQueue(request) {
  const record = semaphoreInUse(request.number);
  record.queue = chainRemove(record.queue, request);
  forgetSemaphoreIfUnused(request.number);
}

/** @param {number} number */
export function $permits_taken(number) {
  return taskPermits.semaphores.get(number)?.taken ?? 0;
}

/**
 * @param {number} number
 * @param {number} permits
 */
export function $permit_try_acquire(number, permits) {
  if ($permits_taken(number) === permits) return false;
  grantPermit(scheduler.running, number);
  return true;
}

/**
 * @param {number} number
 * @param {number | null} ticks
 */
export function $permit_wait(number, ticks) {
  const record = semaphoreInUse(number);
  /** @type {PermitRequest} */
  const request = { task: scheduler.running, number, previous: null, next: null };
  beginWait(UNTIL_PERMIT, ticks).request = request;
  record.queue = chainAppend(record.queue, request);
  return BLOCKED;
}

/** @param {number} number */
export function $permit_release(number) {
  return releasePermit(scheduler.running, number);
}
