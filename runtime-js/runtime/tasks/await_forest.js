// Finds the end of a chain of awaits in amortised logarithmic time.
//
// Awaits form a forest, kept as a link-cut tree (Sleator and Tarjan): it is split into paths, and
// each path is a splay tree ordered by distance from the root. A task's `up` is its parent in the
// splay tree or, at the top, the task that the whole path hangs from.

import { AWAITING } from "./task.js";

/** @import { Task } from "./task.js" */

/**
 * The first task that is not in an `await`, going from `task` to what it awaits.
 * @param {Task} task
 */
export function endOfAwaits(task) {
  return task.state === AWAITING ? findAwaitRoot(task) : task;
}

/**
 * Records that `task`, which awaited nothing, awaits `target`.
 * @param {Task} task
 * @param {Task} target
 */
export function linkAwait(task, target) {
  if (task.up !== null) splayTask(task);
  task.up = target;
}

/**
 * Records that `task` no longer awaits anything.
 * @param {Task} task
 */
export function cutAwait(task) {
  if (splayParent(task) !== null) splayTask(task);
  if (task.nearer !== null) {
    task.nearer.up = task.up;
    task.nearer = null;
  }
  task.up = null;
}

/** @param {Task} task */
function findAwaitRoot(task) {
  // Join the paths from `task` to the root into one, and take its nearest task.
  let top = task;
  splayTask(top);
  top.farther = null;
  while (top.up !== null) {
    const above = top.up;
    splayTask(above);
    above.farther = top;
    top = above;
  }
  while (top.nearer !== null) top = top.nearer;
  splayTask(task);
  splayTask(top);
  return top;
}

/** @param {Task} task */
function splayParent(task) {
  const { up } = task;
  return up !== null && (up.nearer === task || up.farther === task) ? up : null;
}

/** @param {Task} task */
function splayTask(task) {
  for (let parent = splayParent(task); parent !== null; parent = splayParent(task)) {
    const above = splayParent(parent);
    if (above !== null) rotateTaskUp((parent.nearer === task) === (above.nearer === parent) ? parent : task);
    rotateTaskUp(task);
  }
}

/** @param {Task} task Not the top of its splay tree. */
function rotateTaskUp(task) {
  const parent = /** @type {Task} */ (task.up);
  const above = parent.up;
  if (above?.nearer === parent) above.nearer = task;
  else if (above?.farther === parent) above.farther = task;
  let inner;
  if (parent.nearer === task) {
    inner = parent.nearer = task.farther;
    task.farther = parent;
  } else {
    inner = parent.farther = task.nearer;
    task.nearer = parent;
  }
  if (inner !== null) inner.up = parent;
  parent.up = task;
  task.up = above;
}
