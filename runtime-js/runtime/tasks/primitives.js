// The primitives that `stdlib/aipo/task*.aipo` declares, but for those of semaphores.

import { isUserFunction, taskFrame } from "../core/calls.js";
import { mismatch } from "../core/faults.js";
import { BLOCKED, checkMaySuspend, woken } from "../core/fibers.js";
import { listItems } from "../core/lists.js";
import { Failure, MAX_INT, isInt, kindOf } from "../core/values.js";
import { virtualClock } from "./clock.js";
import { checkCycle } from "./cycles.js";
import { forgetUnobserved } from "./reports.js";
import {
  awaitTask,
  cancelTask,
  outcomeFor,
  scheduler,
  sleepRunning,
  startTask,
  withdrawTask,
} from "./scheduler.js";
import { PARKED, Task } from "./task.js";
import { traceLog } from "./trace.js";
import {
  UNTIL_ALL,
  UNTIL_ANY,
  UNTIL_TIMEOUT,
  beginWait,
  outcomeForAll,
  parkRunning,
  waitsUntil,
  wakeBlocked,
  watchTask,
} from "./waits.js";

/** @import { Fn } from "../core/calls.js" */
/** @import { List } from "../core/lists.js" */
/** @import { Value } from "../core/values.js" */

/** @param {Value} value */
export function $is_user_function(value) {
  return isUserFunction(value);
}

/**
 * @param {Fn} fn
 * @param {List} args
 */
export function $task_spawn(fn, args) {
  return startTask(taskFrame(fn, listItems(args)), fn.signature.name);
}

export function $task_current() {
  return scheduler.running;
}

/** @param {Task} task */
export function $task_number(task) {
  return task.number;
}

/** @param {Task} task */
export function $task_completion(task) {
  return Math.abs(task.completion);
}

/** @param {Task} task */
export function $task_outcome(task) {
  return task.completion > 0 ? task.value : undefined;
}

/** @param {Task} task */
export function $task_observe(task) {
  if (task.completion > 0 && !task.observed && task.value instanceof Failure) forgetUnobserved(task);
  task.observed = true;
  return null;
}

/** @param {Task} task */
export function $task_cancel(task) {
  if (task.completion === 0) cancelTask(task);
  return null;
}

/** @param {Task} task */
export function $task_withdraw(task) {
  if (task.completion === 0 && task !== scheduler.running) withdrawTask(task);
  return null;
}

export function $task_now() {
  return virtualClock.now;
}

/** @param {string} operation */
export function $may_suspend(operation) {
  checkMaySuspend(operation);
  if (scheduler.tracing) traceLog.operation = operation;
  return null;
}

/** @param {Value} target */
export function $await(target) {
  if (!(target instanceof Task)) {
    if (target instanceof Failure) return target;
    throw mismatch("Task", kindOf(target));
  }
  $may_suspend("await");
  $task_observe(target);
  if (target.completion !== 0) return woken(outcomeFor(target, "await"));
  awaitTask(target);
  return BLOCKED;
}

/**
 * @param {Value} amount
 * @param {string} operation
 * @returns {number | Failure}
 */
export function $ticks(amount, operation) {
  return isInt(amount) && amount >= 0 ? amount : ticksOfUnusual(amount, operation);
}

/**
 * @param {Value} amount
 * @param {string} operation
 */
function ticksOfUnusual(amount, operation) {
  const kind = kindOf(amount);
  if (kind === "Int") return new Failure(`${operation} amount must be >= 0`);
  if (kind === "Byte") return amount.value;
  if (kind !== "Duration") throw mismatch(`Int, Byte, or Duration for ${operation}`, kind);
  if (amount.seconds < 0) return new Failure(`${operation} duration must be finite and >= 0`);
  // Adding 0 turns -0 into an Int.
  return Math.min(Math.trunc(amount.seconds * 1000), MAX_INT) + 0;
}

/** @param {Value} amount */
export function $task_sleep(amount) {
  $may_suspend("task.sleep");
  const ticks = $ticks(amount, "task.sleep");
  if (typeof ticks !== "number") return ticks;
  sleepRunning(ticks);
  return BLOCKED;
}

/**
 * @param {Task} target
 * @param {number} ticks
 */
export function $task_timeout(target, ticks) {
  $task_observe(target);
  if (target.completion !== 0) return woken(outcomeFor(target, "task.timeout"));
  watchTask(beginWait(UNTIL_TIMEOUT, ticks), target);
  return BLOCKED;
}

/** @param {List} list */
export function $task_all(list) {
  const members = listItems(list);
  if ($task_wait_all(list) !== BLOCKED) return woken(outcomeForAll(members));
  scheduler.running.waitsFor.members = members;
  return BLOCKED;
}

/** @param {List} list */
export function $task_wait_all(list) {
  /** @type {readonly Task[]} */
  const members = listItems(list);
  let unfinished = false;
  let cancelled = false;
  for (const member of members) {
    $task_observe(member);
    unfinished ||= member.completion === 0;
    cancelled ||= member.completion < 0;
  }
  if (!unfinished) return null;
  checkCycle(members);
  if (cancelled) return null;
  const wait = beginWait(UNTIL_ALL, null);
  for (const member of members) {
    if (member.completion === 0) watchTask(wait, member);
  }
  return BLOCKED;
}

/**
 * @param {Task} waiter
 * @param {Task} member
 */
export function $task_extend_wait(waiter, member) {
  if (!waitsUntil(waiter, UNTIL_ALL)) return false;
  member.observed = true;
  watchTask(waiter.waitsFor, member);
  return true;
}

/**
 * @param {Value} ticket
 * @param {List | null} tasks
 * @param {number | null} ticks
 */
export function $task_park(ticket, tasks, ticks) {
  scheduler.running.value = ticket;
  if (tasks === null && ticks === null) {
    parkRunning();
  } else {
    const wait = beginWait(UNTIL_ANY, ticks);
    if (tasks !== null) for (const target of listItems(tasks)) watchTask(wait, target);
  }
  return BLOCKED;
}

/**
 * @param {Task} task
 * @param {Value} ticket
 */
export function $task_is_parked(task, ticket) {
  return task.value === ticket && (task.state === PARKED || waitsUntil(task, UNTIL_ANY));
}

/**
 * @param {Task} task
 * @param {Value} ticket
 * @param {Value} result
 */
export function $task_wake(task, ticket, result) {
  if (!$task_is_parked(task, ticket)) return false;
  wakeBlocked(task, result);
  return true;
}
