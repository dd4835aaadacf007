// Picks among the runnable tasks at random, exactly as `aipo-scheduler` does from the same seed.

import { chainRest } from "./chains.js";
import { scheduler } from "./scheduler.js";
import { SHUFFLED } from "./task.js";

/** @import { Task } from "./task.js" */

const shuffler = { generator: 0, candidates: /** @type {Task[]} */ ([]) };

/** @param {number} seed Its low 32 bits count. */
export function startShuffling(seed) {
  scheduler.shuffling = true;
  shuffler.generator = seed | 0;
}

/** A Weyl sequence through MurmurHash3's finaliser. */
function drawForShuffle() {
  const state = (shuffler.generator = (shuffler.generator + 0x9e3779b9) | 0);
  const once = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

export function pickShuffled() {
  const { candidates } = shuffler;
  while (scheduler.queue !== null) {
    const task = scheduler.queue;
    scheduler.queue = chainRest(task);
    task.state = SHUFFLED;
    task.waitsFor = candidates.push(task) - 1;
  }
  if (candidates.length === 0) return null;
  const picked = candidates[drawForShuffle() % candidates.length];
  removeShuffled(picked.waitsFor);
  return picked;
}

/** @param {number} position */
export function removeShuffled(position) {
  const { candidates } = shuffler;
  const last = /** @type {Task} */ (candidates.pop());
  if (position < candidates.length) {
    candidates[position] = last;
    last.waitsFor = position;
  }
}
