// The virtual clock, and what is due at each tick.
//
// A bucket that was emptied stays until its tick is the earliest or the heap has doubled, so that a
// deadline which is set and discarded over and over costs no heap operation.

import { MAX_INT } from "../core/values.js";

/** @import { Task } from "./task.js" */
/** @import { Wait } from "./waits.js" */

export class TickBucket {
  /** @param {number} tick */
  constructor(tick) {
    this.tick = tick;
    /** @type {Task | null} */
    this.sleepers = null;
    /** @type {Wait | null} */
    this.deadlines = null;
  }
}

export const virtualClock = {
  now: 0,
  /** @type {Map<number, TickBucket>} */
  buckets: new Map(),
  /**
   * The same buckets, as a binary heap.
   * @type {TickBucket[]}
   */
  heap: [],
  sweepAt: 64,
  /** Tasks that move in lockstep all ask for the same one. */
  recent: /** @type {TickBucket | null} */ (null),
};

/**
 * The bucket that is due after some ticks.
 * @param {number} ticks
 */
export function bucketAfter(ticks) {
  const tick = ticks < MAX_INT - virtualClock.now ? virtualClock.now + ticks : MAX_INT;
  const { recent } = virtualClock;
  if (recent !== null && recent.tick === tick) return recent;
  return (virtualClock.recent = virtualClock.buckets.get(tick) ?? addBucket(tick));
}

/** @param {TickBucket} bucket */
function bucketIsEmpty(bucket) {
  return bucket.sleepers === null && bucket.deadlines === null;
}

/** @param {number} tick */
function addBucket(tick) {
  if (virtualClock.heap.length >= virtualClock.sweepAt) sweepBuckets();
  const { heap } = virtualClock;
  const bucket = new TickBucket(tick);
  let position = heap.length;
  while (position > 0 && heap[(position - 1) >> 1].tick > tick) {
    heap[position] = heap[(position - 1) >> 1];
    position = (position - 1) >> 1;
  }
  heap[position] = bucket;
  virtualClock.buckets.set(tick, bucket);
  return bucket;
}

function sweepBuckets() {
  const kept = virtualClock.heap.filter((bucket) => !bucketIsEmpty(bucket));
  if (kept.length < virtualClock.heap.length) {
    virtualClock.heap = kept.sort((a, b) => a.tick - b.tick);
    virtualClock.buckets = new Map(kept.map((bucket) => [bucket.tick, bucket]));
  }
  virtualClock.sweepAt = 2 * kept.length + 64;
}

/** The earliest bucket in which something is due, or null. */
export function nextDueBucket() {
  const { heap } = virtualClock;
  while (heap.length > 0 && bucketIsEmpty(heap[0])) {
    if (heap[0] === virtualClock.recent) virtualClock.recent = null;
    virtualClock.buckets.delete(heap[0].tick);
    const last = /** @type {TickBucket} */ (heap.pop());
    if (heap.length > 0) siftBucketDown(heap, last);
  }
  return heap.length > 0 ? heap[0] : null;
}

/**
 * @param {TickBucket[]} heap
 * @param {TickBucket} bucket Replaces the first.
 */
function siftBucketDown(heap, bucket) {
  let position = 0;
  for (let child = 1; child < heap.length; child = 2 * position + 1) {
    if (child + 1 < heap.length && heap[child + 1].tick < heap[child].tick) child++;
    if (heap[child].tick > bucket.tick) break;
    heap[position] = heap[child];
    position = child;
  }
  heap[position] = bucket;
}
