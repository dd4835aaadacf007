// What a program learns from its host: arguments, variables, clocks and the test runner's plan.

import { Exit, host, writeError } from "../core/host.js";
import { List } from "../core/lists.js";
import { text } from "../core/strings.js";
import { float } from "../core/values.js";
import { nodeModule } from "./grants.js";

/** @import { Fn } from "../core/calls.js" */

export function $arguments() {
  return new List(host.args.map(text));
}

/** @param {number} status */
export function $exit(status) {
  throw new Exit(status);
}

/** @param {string} output */
export function $write_error(output) {
  writeError(output);
  return null;
}

/** @param {string} name */
export function $environment_variable(name) {
  const value = nodeModule("process").env[name];
  return typeof value === "string" ? text(value) : null;
}

export function $wall_seconds() {
  return float(host.tests === null ? Date.now() / 1000 : 0);
}

export function $monotonic_seconds() {
  return float(host.tests === null ? performance.now() / 1000 : 0);
}

export function $host_seed() {
  return host.simulation?.seed ?? 0;
}

/** @param {string} name */
export function $test_selected(name) {
  return host.tests === null || host.tests.names.push(name) - 1 === host.tests.selected;
}

/** @param {Fn} fn */
export function $parameter_count(fn) {
  return fn.signature.params.length - (fn.receiver === undefined ? 0 : 1);
}
