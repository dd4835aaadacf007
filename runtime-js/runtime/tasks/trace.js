// Logs the scheduler's events for `--trace`, one JSON array a line. The `aipo` command turns the log
// into a trace with the code that the other engines use.

import { host } from "../core/host.js";
import { virtualClock } from "./clock.js";
import { scheduler } from "./scheduler.js";

/** @import { Task } from "./task.js" */

export const traceLog = {
  path: "",
  pending: "",
  /** What the running task last said that it may wait for. */
  operation: "",
};

/** @param {string} path */
export function startTracing(path) {
  scheduler.tracing = true;
  traceLog.path = path;
}

/**
 * @param {"spawn" | "run" | "stop" | "wake" | "end"} what
 * @param {Task} task
 * @param {string} detail
 */
export function traceEvent(what, task, detail) {
  traceLog.pending += `${JSON.stringify([virtualClock.now, what, task.number, detail])}\n`;
  if (traceLog.pending.length >= 65536) flushTrace();
}

export function flushTrace() {
  host.require?.("node:fs").appendFileSync(traceLog.path, traceLog.pending);
  traceLog.pending = "";
}
