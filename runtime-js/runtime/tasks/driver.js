// Runs the main script as task 0, and every other task in its turn.

import { Fault } from "../core/faults.js";
import { BLOCKED, callbacks, resume } from "../core/fibers.js";
import { Exit, host } from "../core/host.js";
import { Failure } from "../core/values.js";
import { nextDueBucket } from "./clock.js";
import { deadlockFault, placeOfBlocked, reportUnobserved, tickLimitFault } from "./reports.js";
import { dropTask, finishTask, nextTask, scheduler, startTask } from "./scheduler.js";
import { startShuffling } from "./shuffle.js";
import { WITHDRAWN } from "./task.js";
import { flushTrace, startTracing, traceEvent, traceLog } from "./trace.js";

/** @import { Frame } from "../core/fibers.js" */
/** @import { Value } from "../core/values.js" */
/** @import { Task } from "./task.js" */

/**
 * Gives the main script's outcome, a value or a Failure. Throws the fault of any task.
 * @param {Frame} frame
 * @returns {Value}
 */
export function runTasks(frame) {
  const { seed = 0, shuffle, maxTicks, trace } = host.simulation ?? {};
  if (shuffle) startShuffling(seed);
  if (typeof trace === "string") startTracing(trace);
  scheduler.horizon = maxTicks ?? Infinity;
  const main = startTask(frame, "main");
  main.observed = true;
  try {
    while (!runUntilFinished(main)) stopSelfCancelled(scheduler.running);
    if (!(main.value instanceof Failure)) reportUnobserved();
    return main.value;
  } catch (error) {
    if (error instanceof Exit) reportUnobserved();
    throw error;
  } finally {
    if (scheduler.tracing) flushTrace();
  }
}

/**
 * Gives false, early, when a task that has cancelled itself stops.
 * @param {Task} main
 */
function runUntilFinished(main) {
  try {
    while (main.completion === 0) {
      const task = nextTask();
      if (task === null) {
        // The main script is blocked for good, and faults where it stands.
        const stuck = nextDueBucket() === null ? deadlockFault() : tickLimitFault();
        throw Object.assign(stuck, { stack: placeOfBlocked(main).stack });
      }
      scheduler.running = task;
      if (scheduler.tracing) traceEvent("run", task, "");
      const outcome = resume(task, task.value);
      if (task.completion !== 0) {
        if (outcome !== BLOCKED) task.state = WITHDRAWN;
        return false;
      }
      if (outcome !== BLOCKED) finishTask(task, outcome);
      if (scheduler.tracing) traceEvent("stop", task, outcome === BLOCKED ? traceLog.operation : "");
    }
    return true;
  } catch (error) {
    if (!(error instanceof Fault) || !scheduler.running?.completion) throw error;
    scheduler.running.state = WITHDRAWN;
    callbacks.depth = 0;
    return false;
  }
}

/** @param {Task} task */
function stopSelfCancelled(task) {
  dropTask(task);
  if (scheduler.tracing) traceEvent("stop", task, "");
}
