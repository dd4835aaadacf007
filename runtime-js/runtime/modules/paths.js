// Finds the real path that a program's path means, and keeps it within the granted roots.
// `vm/src/host/roots.rs` follows the same steps.

import { mismatch } from "../core/faults.js";
import { hostGrants, nodeModule } from "./grants.js";

const MAX_LINKS = 40;

/** Null until `sh.cd` moves it away from the process's. */
export const workingDirectory = { path: /** @type {string | null} */ (null) };

/** @returns {string} */
export function currentDirectory() {
  return workingDirectory.path ?? nodeModule("process").cwd();
}

/**
 * Joins without normalising, since `..` after a link is not the segment before it.
 * @param {string} name
 */
export function fromCurrentDirectory(name) {
  return nodeModule("path").isAbsolute(name) ? name : `${currentDirectory()}/${name}`;
}

/** @param {string} path */
export function pathExists(path) {
  return nodeModule("fs").existsSync(path);
}

/** @param {string} path */
function linkTarget(path) {
  try {
    return nodeModule("fs").readlinkSync(path);
  } catch {
    return null;
  }
}

/**
 * The path with no `..` or link in it, whether or not it exists; null if its links go round.
 * @param {string} base A real path.
 * @param {string} name
 * @returns {string | null}
 */
function realPath(base, name) {
  const paths = nodeModule("path");
  let real = base;
  /** @type {string[]} */
  let ahead = [];
  /** @param {string} route */
  const follow = (route) => {
    const { root } = paths.parse(route);
    real = root || real;
    ahead = ahead.concat(route.slice(root.length).replaceAll(paths.sep, "/").split("/").reverse());
  };
  follow(name);
  for (let links = 0; ahead.length > 0; ) {
    const next = paths.join(real, ahead.pop());
    const target = linkTarget(next);
    if (target === null) real = next;
    else if (++links > MAX_LINKS) return null;
    else follow(target);
  }
  return real;
}

/**
 * A relative path may start at the working directory or at a root, as long as it names one file.
 * @param {string} name
 * @param {boolean} writing
 */
export function confinedPath(name, writing) {
  const paths = nodeModule("path");
  const roots = writing ? hostGrants().write : hostGrants().read;
  if (!writing && roots.length > 0 && roots.every((root) => root === "/")) return fromCurrentDirectory(name);
  /** @param {string} base */
  const within = (base) => {
    const real = realPath(base, name);
    const inside = roots.some((root) => `${real}${paths.sep}`.startsWith(paths.join(root, paths.sep)));
    return real !== null && inside ? [real] : [];
  };
  const here = within(currentDirectory());
  if (writing && here.length > 0) return here[0];
  const candidates = [...new Set([...here, ...roots.filter((root) => paths.dirname(root) !== root).flatMap(within)])];
  if (candidates.length === 0) throw mismatch("a path within the granted directories", `'${name}'`);
  const existing = candidates.filter(pathExists);
  const meant = existing.length > 0 ? existing : writing ? candidates : [candidates[0]];
  if (meant.length > 1) throw mismatch("a path under one granted directory", `'${name}' under several`);
  return meant[0];
}
