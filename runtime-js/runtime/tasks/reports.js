// Words what went wrong among tasks: cycles, deadlock, the tick limit and Failures that nobody saw.

import { Fault, fault } from "../core/faults.js";
import { resume } from "../core/fibers.js";
import { warnings } from "../core/host.js";
import { chainLinks } from "./chains.js";
import { scheduler } from "./scheduler.js";
import { AWAITING } from "./task.js";

/** @import { Note } from "../core/faults.js" */
/** @import { Task } from "./task.js" */

/** How many tasks a report describes one by one. */
const TASKS_DESCRIBED = 20;
/** How many unobserved Failures are kept. Later ones are only counted. */
const UNOBSERVED_KEPT = 1000;

const unobserved = { count: 0, kept: /** @type {Set<Task>} */ (new Set()) };

/** @param {Task} task Which has just failed. */
export function noteUnobserved(task) {
  unobserved.count++;
  if (unobserved.kept.size < UNOBSERVED_KEPT) unobserved.kept.add(task);
}

/** @param {Task} task */
export function forgetUnobserved(task) {
  unobserved.count--;
  unobserved.kept.delete(task);
}

/** @param {Task} task */
function taskLabel(task) {
  return task.name === "" ? `task #${task.number}` : `task #${task.number} (${task.name})`;
}

function unobservedFailures() {
  const failures = [...unobserved.kept].slice(0, TASKS_DESCRIBED).map((task) => ({
    message: `${taskLabel(task)} failed, and nothing awaited it: ${task.value.message}`,
    site: /** @type {number} */ (task.value.site),
  }));
  const more = unobserved.count - failures.length;
  if (more > 0) failures.push({ message: `${more} more failed, and nothing awaited them`, site: 0 });
  return failures;
}

export function reportUnobserved() {
  for (const { message, site } of unobservedFailures()) {
    warnings.push(Object.assign(fault("UNOBSERVED_FAILURE", message), { site, stack: "" }));
  }
}

/**
 * An error whose stack is where a blocked task stands. Only making it fault can tell, so the program
 * must be about to end.
 * @param {Task} task
 * @returns {Fault}
 */
export function placeOfBlocked(task) {
  try {
    if (!(task.value instanceof Fault)) resume(task, (task.value = fault("AWAIT_CYCLE", "")));
  } catch (error) {
    task.value = error;
  }
  return task.value;
}

/** @param {Task[]} tasks Blocked ones. */
function describeBlocked(tasks) {
  /** @type {Note[]} */
  const notes = tasks.slice(0, TASKS_DESCRIBED).map((task) => {
    const doing = task.state === AWAITING ? `awaits task #${task.waitsFor.number}` : "is blocked";
    return { text: `${taskLabel(task)} ${doing}`, at: placeOfBlocked(task) };
  });
  if (tasks.length > notes.length) notes.push(`${tasks.length - notes.length} more are blocked`);
  return notes;
}

/**
 * @param {Task[]} tasks
 * @param {Note[]} notes
 */
function awaitCycleFault(tasks, notes) {
  return fault("AWAIT_CYCLE", `task await cycle: ${tasks.map((task) => task.number).join(" -> ")}`, notes);
}

/** @param {Task[]} cycle The running task is both the first and the last. */
export function cycleFault(cycle) {
  return awaitCycleFault(cycle, describeBlocked(cycle.slice(1, -1)));
}

export function deadlockFault() {
  const tasks = [...chainLinks(scheduler.blocked)];
  for (const task of tasks) {
    for (const awaiter of chainLinks(task.awaiters)) tasks.push(awaiter);
  }
  tasks.sort((a, b) => a.number - b.number);
  const failures = unobservedFailures().map(({ message }) => message);
  return awaitCycleFault(tasks, ["deadlock: no task can run", ...describeBlocked(tasks), ...failures]);
}

export function tickLimitFault() {
  return fault("TICK_LIMIT", `the virtual clock would pass its limit of ${scheduler.horizon} ticks`);
}
