// Waiting for anything but one `await`: joins, limits, and what the library builds on parking.
//
// A wait ends at the first of these: the tasks that it watches finish, its deadline passes, or
// somebody wakes it. It then leaves every chain at once, so nothing dead is ever met later.

import { List } from "../core/lists.js";
import { Failure } from "../core/values.js";
import { chainAppend, chainRemove, chainRest } from "./chains.js";
import { bucketAfter } from "./clock.js";
import { cancelTask, enqueueWoken, outcomeFor, scheduler } from "./scheduler.js";
import { leaveSemaphoreQueue } from "./semaphores.js";
import { PARKED, WAITING } from "./task.js";

/** @import { Value } from "../core/values.js" */
/** @import { TickBucket } from "./clock.js" */
/** @import { Task } from "./task.js" */

/** Until any watched task finishes. */
export const UNTIL_ANY = 0;
/** Until no watched task is unfinished, or one is cancelled. */
export const UNTIL_ALL = 1;
/** Until the one watched task finishes. The deadline cancels it, even if the waiter is gone by then. */
export const UNTIL_TIMEOUT = 2;
/** Until a semaphore grants a permit. */
export const UNTIL_PERMIT = 3;

/** Its chain is the deadlines of one tick. */
export class Wait {
  /**
   * @param {Task} waiter
   * @param {number} until
   * @param {TickBucket | null} deadline
   */
  constructor(waiter, until, deadline) {
    /** @type {Task | null} */
    this.waiter = waiter;
    this.until = until;
    this.deadline = deadline;
    this.unfinished = 0;
    /**
     * Those of a `task.all`.
     * @type {readonly Task[] | null}
     */
    this.members = null;
    /** @type {Watch | null} */
    this.newestWatch = null;
    /** @type {import("./semaphores.js").PermitRequest | null} */
    this.request = null;
    /** @type {Wait | null} */
    this.previous = null;
    /** @type {Wait | null} */
    this.next = null;
  }
}

/** One member of a join. Its chain is the watches of its target. */
export class Watch {
  /**
   * @param {Wait} wait
   * @param {Task} target
   */
  constructor(wait, target) {
    this.wait = wait;
    /**
     * Null once it has finished.
     * @type {Task | null}
     */
    this.target = target;
    /** @type {Watch | null} */
    this.older = wait.newestWatch;
    /** @type {Watch | null} */
    this.previous = null;
    /** @type {Watch | null} */
    this.next = null;
  }
}

/** Blocks the running task until `wakeBlocked`. */
export function parkRunning() {
  scheduler.running.state = PARKED;
  scheduler.blocked = chainAppend(scheduler.blocked, scheduler.running);
}

/**
 * Blocks the running task, for at most `ticks`.
 * @param {number} until
 * @param {number | null} ticks
 */
export function beginWait(until, ticks) {
  const task = scheduler.running;
  const deadline = ticks === null ? null : bucketAfter(ticks);
  const wait = new Wait(task, until, deadline);
  if (deadline !== null) deadline.deadlines = chainAppend(deadline.deadlines, wait);
  parkRunning();
  task.state = WAITING;
  task.waitsFor = wait;
  return wait;
}

/**
 * @param {Wait} wait
 * @param {Task} target Unfinished.
 */
export function watchTask(wait, target) {
  wait.unfinished++;
  wait.newestWatch = new Watch(wait, target);
  target.watches = chainAppend(target.watches, wait.newestWatch);
}

/**
 * @param {Task} task
 * @param {number} until
 */
export function waitsUntil(task, until) {
  return task.state === WAITING && task.waitsFor.until === until;
}

/**
 * Wakes a task that is parked or in a wait.
 * @param {Task} task
 * @param {Value} value What it resumes with.
 */
export function wakeBlocked(task, value) {
  if (task.state === WAITING) detachWait(task.waitsFor);
  scheduler.blocked = chainRemove(scheduler.blocked, task);
  enqueueWoken(task, value);
}

/**
 * Examines each join of a task that has ended.
 * @param {Task} task
 */
export function notifyWatches(task) {
  while (task.watches !== null) {
    const watch = task.watches;
    const { wait } = watch;
    task.watches = chainRest(watch);
    watch.target = null;
    if (wait.until === UNTIL_ALL && --wait.unfinished > 0 && task.completion > 0) continue;
    if (wait.waiter === null) detachWait(wait);
    else if (wait.members !== null) wakeBlocked(wait.waiter, outcomeForAll(wait.members));
    else wakeBlocked(wait.waiter, wait.until === UNTIL_TIMEOUT ? outcomeFor(task, "task.timeout") : null);
  }
}

/**
 * What a `task.all` that has resolved gives, or the `Fault` that it ends with.
 * @param {readonly Task[]} members
 */
export function outcomeForAll(members) {
  const values = [];
  for (const member of members) {
    if (member.completion <= 0 || member.value instanceof Failure) return outcomeFor(decisive(members), "task.all");
    values.push(member.value);
  }
  return new List(values);
}

/**
 * The member that was cancelled first, or else the one that failed first.
 * @param {readonly Task[]} members
 */
function decisive(members) {
  const cancelled = members.filter((member) => member.completion < 0);
  const unready = cancelled.length > 0 ? cancelled : members.filter((member) => member.value instanceof Failure);
  return unready.reduce((a, b) => (Math.abs(a.completion) < Math.abs(b.completion) ? a : b));
}

/** @param {Wait} wait Whose deadline has come. */
export function expireWait(wait) {
  const target = wait.until === UNTIL_TIMEOUT ? wait.newestWatch?.target : null;
  detachWait(wait);
  // The target's other waiters wake first, and the waiter may be the target itself.
  if (target) cancelTask(target);
  if (wait.waiter !== null) wakeBlocked(wait.waiter, new Failure("timeout"));
}

/**
 * Lets go of the wait of a task that will not run again.
 * @param {Wait} wait
 */
export function abandonWait(wait) {
  wait.waiter = null;
  if (wait.until !== UNTIL_TIMEOUT) detachWait(wait);
}

/** @param {Wait} wait */
function detachWait(wait) {
  if (wait.deadline !== null) wait.deadline.deadlines = chainRemove(wait.deadline.deadlines, wait);
  if (wait.request !== null) leaveSemaphoreQueue(wait.request);
  for (let watch = wait.newestWatch; watch !== null; watch = watch.older) {
    if (watch.target !== null) watch.target.watches = chainRemove(watch.target.watches, watch);
  }
  wait.deadline = wait.request = wait.newestWatch = null;
}
