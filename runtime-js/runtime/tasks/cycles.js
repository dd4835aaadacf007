// Refuses a wait that could never end.
//
// A task *needs* the task that it awaits, or every unfinished member of its wait for all. The search
// goes forward from the targets and backward from the caller, one edge each in turn, and so costs
// only as much as the smaller side.

import { endOfAwaits } from "./await_forest.js";
import { chainLinks } from "./chains.js";
import { cycleFault } from "./reports.js";
import { scheduler } from "./scheduler.js";
import { AWAITING } from "./task.js";
import { UNTIL_ALL, waitsUntil } from "./waits.js";

/** @import { Task } from "./task.js" */

/**
 * Faults if one of the unfinished `targets` is the running task, or needs it.
 * @param {readonly Task[]} targets
 */
export function checkCycle(targets) {
  const caller = scheduler.running;
  // A chain of awaits leads on only if it ends in a wait for all.
  let ends = null;
  for (const target of targets) {
    const end = target.completion === 0 ? endOfAwaits(target) : null;
    if (end !== null && (end === caller || waitsUntil(end, UNTIL_ALL))) (ends ??= []).push(end);
  }
  if (ends !== null && anyNeeds(ends, caller)) throw cycleFault(cycleThrough(caller, targets));
}

/**
 * @param {Task[]} tasks
 * @param {Task} caller
 */
function anyNeeds(tasks, caller) {
  if (tasks.includes(caller)) return true;
  if (caller.awaiters === null && caller.watches === null) return false;
  const ahead = new Set(tasks);
  const behind = new Set([caller]);
  const forward = walkNeeds(ahead, tasksNeededBy);
  for (const task of walkNeeds(behind, tasksNeeding)) {
    if (ahead.has(task)) return true;
    const step = forward.next();
    if (step.done) return false;
    if (behind.has(step.value)) return true;
  }
  return false;
}

/**
 * Follows one edge at a time, and adds what it reaches to `seen`.
 * @param {Set<Task>} seen
 * @param {(task: Task) => Iterable<Task>} neighbours
 */
function* walkNeeds(seen, neighbours) {
  for (const task of seen) {
    for (const neighbour of neighbours(task)) {
      seen.add(neighbour);
      yield neighbour;
    }
  }
}

/**
 * Goes each time to the first task waited for that leads back to the caller.
 * @param {Task} caller
 * @param {readonly Task[]} targets
 */
function cycleThrough(caller, targets) {
  const leadingBack = new Set([caller]);
  Array.from(walkNeeds(leadingBack, tasksNeeding));
  const cycle = [caller];
  for (;;) {
    const next = /** @type {Task} */ (targets.find((task) => leadingBack.has(task)));
    cycle.push(next);
    if (next === caller) return cycle;
    targets = [...tasksNeededBy(next)].reverse();
  }
}

/**
 * Last member first.
 * @param {Task} task
 * @returns {Iterable<Task>}
 */
function* tasksNeededBy(task) {
  if (task.state === AWAITING) yield task.waitsFor;
  if (!waitsUntil(task, UNTIL_ALL)) return;
  for (let watch = task.waitsFor.newestWatch; watch !== null; watch = watch.older) {
    if (watch.target !== null) yield watch.target;
  }
}

/**
 * @param {Task} task
 * @returns {Iterable<Task>}
 */
function* tasksNeeding(task) {
  yield* chainLinks(task.awaiters);
  for (const { wait } of chainLinks(task.watches)) {
    if (wait.until === UNTIL_ALL && wait.waiter !== null) yield wait.waiter;
  }
}
