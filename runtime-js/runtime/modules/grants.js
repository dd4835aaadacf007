// Capabilities: what the host lets a program do.

import { fault } from "../core/faults.js";
import { host } from "../core/host.js";

/**
 * `Grants` of `vm/src/host/grants.rs`, as JSON.
 * @typedef {object} Grants
 * @property {boolean} wall_clock
 * @property {boolean} monotonic_clock
 * @property {boolean} env
 * @property {boolean} run
 * @property {string[]} read
 * @property {string[]} write
 */

/** @type {Grants} */
const CLOCKS_ONLY = { wall_clock: true, monotonic_clock: true, env: false, run: false, read: [], write: [] };

/** @returns {Grants} */
export function hostGrants() {
  return host.grants ?? CLOCKS_ONLY;
}

/**
 * Whether a capability is granted, and the flag that grants it. The clocks have none.
 * @param {string} capability
 * @returns {[boolean, string | null]}
 */
function grantOf(capability) {
  const grants = hostGrants();
  switch (capability) {
    case "clock.wall":
      return [grants.wall_clock, null];
    case "clock.monotonic":
      return [grants.monotonic_clock, null];
    case "env.read":
      return [grants.env, "--allow-env"];
    case "process.spawn":
      return [grants.run, "--allow-run"];
    case "filesystem.write":
      return [grants.write.length > 0, "--allow-write[=DIR]"];
    default:
      return [grants.read.length > 0, "--allow-read[=DIR]"];
  }
}

/**
 * @param {string} operation
 * @param {string} capability
 */
export function $require(operation, capability) {
  const [granted, flag] = grantOf(capability);
  const impossible = flag !== null && host.require === null;
  if (granted && !impossible) return null;
  const notes = impossible ? ["it needs Node, and a browser cannot grant it"] : flag ? [`run with ${flag} to grant it`] : [];
  const message = `operation '${operation}' requires capability '${capability}', which this host does not grant`;
  throw fault("CAPABILITY_DENIED", message, notes);
}

/**
 * A module of Node. Only the standard input reaches this ungated.
 * @param {string} name Without `node:`.
 */
export function nodeModule(name) {
  if (host.require === null) throw fault("CAPABILITY_DENIED", "standard input needs Node; a browser has none");
  return host.require(`node:${name}`);
}
