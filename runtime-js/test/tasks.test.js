// The scheduler, driven through its primitives by generators that stand in for compiled functions.

import assert from "node:assert/strict";
import test from "node:test";

import { Fault } from "../runtime/core/faults.js";
import { BLOCKED, woken } from "../runtime/core/fibers.js";
import { host, warnings } from "../runtime/core/host.js";
import { List } from "../runtime/core/lists.js";
import { Failure, MAX_INT } from "../runtime/core/values.js";
import { cutAwait, endOfAwaits, linkAwait } from "../runtime/tasks/await_forest.js";
import { virtualClock } from "../runtime/tasks/clock.js";
import { runTasks } from "../runtime/tasks/driver.js";
import {
  $await,
  $task_cancel,
  $task_now,
  $task_observe,
  $task_outcome,
  $task_park,
  $task_sleep,
  $task_timeout,
  $task_wait_all,
  $task_wake,
} from "../runtime/tasks/primitives.js";
import { scheduler, startTask } from "../runtime/tasks/scheduler.js";
import { $permit_try_acquire, $permit_wait, $permits_taken } from "../runtime/tasks/semaphores.js";
import { AWAITING, QUEUED, Task } from "../runtime/tasks/task.js";

/** @param {any} result What a primitive returned. @returns {Generator<any, any, any>} */
function* result(result) {
  return result === BLOCKED ? woken(yield) : result;
}

/** @param {() => Generator<any, any, any>} body */
const spawn = (body) => startTask(body(), body.name);

/**
 * Runs a main script on an empty scheduler.
 * @param {() => Generator<any, any, any>} main
 * @param {typeof host.simulation} [simulation]
 */
function run(main, simulation = null) {
  Object.assign(scheduler, { queue: null, blocked: null, created: 0, shuffling: false });
  Object.assign(virtualClock, { now: 0, buckets: new Map(), heap: [], recent: null });
  host.simulation = simulation;
  return runTasks(main());
}

/** @param {string[]} log @param {string} name @param {number} ticks */
function sleeper(log, name, ticks) {
  return spawn(function* () {
    yield* result($task_sleep(ticks));
    log.push(`${name}@${$task_now()}`);
    return name;
  });
}

/** A seeded generator of integers below a bound. @param {number} seed */
function seeded(seed) {
  return (/** @type {number} */ bound) => (seed = (seed * 48271) % 2147483647) % bound;
}

test("sleepers wake by tick, and then in the order in which they slept", () => {
  const random = seeded(1);
  const ticks = Array.from({ length: 2000 }, () => 1 + random(500));
  /** @type {string[]} */
  const log = [];
  run(function* () {
    yield* result($task_wait_all(new List(ticks.map((tick, id) => sleeper(log, `${id}`, tick)))));
  });
  const expected = ticks.map((tick, id) => [id, tick]).sort((a, b) => a[1] - b[1]);
  assert.deepEqual(log, expected.map(([id, tick]) => `${id}@${tick}`));
});

test("await hands over to the end of the chain, among the sleepers too", () => {
  /** @type {string[]} */
  const log = [];
  run(function* () {
    sleeper(log, "first", 3);
    const last = sleeper(log, "last", 3);
    const middle = spawn(function* () {
      return yield* result($await(last));
    });
    sleeper(log, "other", 3);
    yield* result($task_sleep(1));
    log.push(yield* result($await(middle)));
  });
  assert.deepEqual(log, ["last@3", "first@3", "other@3", "last"]);
});

test("a timeout admits a target that finishes during its tick, and cancels a later one", () => {
  run(function* () {
    assert.equal(yield* result($task_timeout(sleeper([], "punctual", 5), 5)), "punctual");
    const late = sleeper([], "late", 6);
    assert.equal((yield* result($task_timeout(late, 5))).message, "timeout");
    assert.equal($task_outcome(late), undefined);
    assert.equal($task_now(), 10);
  });
});

test("discarded deadlines neither pile up nor move the clock", () => {
  run(function* () {
    for (let round = 0; round < 5000; round++) yield* result($task_timeout(sleeper([], "", 1), 1e9));
    assert.ok(virtualClock.heap.length < 200);
    assert.equal($task_now(), 5000);
  });
});

test("the clock saturates", () => {
  run(function* () {
    for (const ticks of [7, MAX_INT, 1]) yield* result($task_sleep(ticks));
    assert.equal($task_now(), MAX_INT);
  });
});

test("a wake needs the waiter that the task is parked with", () => {
  run(function* () {
    const waiter = {};
    const parked = spawn(function* () {
      return yield* result($task_park(waiter, null, 9));
    });
    yield* result($task_sleep(0));
    assert.deepEqual([{}, waiter, waiter].map((with_) => $task_wake(parked, with_, 4)), [false, true, false]);
    assert.equal(yield* result($await(parked)), 4);
    assert.equal($task_now(), 0);
  });
});

test("a cancelled task passes its permit on, and its finally blocks end its locks", () => {
  /** @type {string[]} */
  const log = [];
  run(function* () {
    const holder = spawn(function* () {
      $permit_try_acquire(1, 1);
      try {
        yield* result($task_sleep(9));
      } finally {
        log.push("unlocked");
      }
    });
    const next = spawn(function* () {
      yield* result($permit_wait(1, null));
      log.push(`taken ${$permits_taken(1)}`);
    });
    yield* result($task_sleep(1));
    $task_cancel(holder);
    yield* result($await(next));
  });
  assert.deepEqual(log, ["unlocked", "taken 1"]);
  assert.equal($permits_taken(1), 0);
});

test("the fault of a task that cancelled itself is discarded", () => {
  const outcome = run(function* () {
    spawn(function* () {
      $task_cancel(scheduler.running);
      yield* result($await(scheduler.running));
    });
    yield* result($task_sleep(1));
    return "survived";
  });
  assert.equal(outcome, "survived");
});

/** @param {string} code @param {string} text */
const faultWith = (code, text) => (/** @type {unknown} */ error) => {
  assert.ok(error instanceof Fault);
  assert.deepEqual([error.code, error.text], [code, text]);
  return true;
};

test("a cycle through a join names its tasks", () => {
  function* main() {
    const joining = spawn(function* () {
      yield* result($task_wait_all(new List([bystander, awaiting])));
    });
    const bystander = sleeper([], "", 5);
    /** @type {Task} */
    const awaiting = spawn(function* () {
      yield* result($await(joining));
    });
    yield* result($task_sleep(9));
  }
  assert.throws(() => run(main), faultWith("AWAIT_CYCLE", "task await cycle: 3 -> 1 -> 3"));
});

test("a deadlock lists every unfinished task", () => {
  function* main() {
    sleeper([], "", 1);
    const stuck = spawn(function* () {
      yield* result($task_park({}, null, null));
    });
    yield* result($await(stuck));
  }
  assert.throws(() => run(main), faultWith("AWAIT_CYCLE", "task await cycle: 0 -> 2"));
});

test("the clock may reach its limit but not pass it", () => {
  function* main() {
    for (;;) yield* result($task_sleep(5));
  }
  const expected = faultWith("TICK_LIMIT", "the virtual clock would pass its limit of 20 ticks");
  assert.throws(() => run(main, { maxTicks: 20 }), expected);
  assert.equal($task_now(), 20);
});

test("shuffling reaches every order", () => {
  const orders = new Set();
  for (let seed = 0; seed < 200; seed++) {
    /** @type {string[]} */
    const log = [];
    function* main() {
      yield* result($task_wait_all(new List(["a", "b", "c", "d"].map((name) => sleeper(log, name, 1)))));
    }
    run(main, { seed, shuffle: true });
    orders.add(log.join());
  }
  assert.equal(orders.size, 24);
});

test("the await forest finds the same roots as walking does", () => {
  const random = seeded(7);
  const tasks = Array.from({ length: 60 }, (_, number) => new Task(result(null), number, ""));
  /** @type {(task: Task) => Task} */
  const walk = (task) => (task.state === AWAITING ? walk(task.waitsFor) : task);
  for (let round = 0; round < 50000; round++) {
    const [task, target] = [tasks[random(60)], tasks[random(60)]];
    assert.equal(endOfAwaits(target), walk(target));
    if (task.state !== AWAITING && walk(target) !== task) {
      linkAwait(task, target);
      Object.assign(task, { state: AWAITING, waitsFor: target });
    } else if (task.state === AWAITING && random(8) === 0) {
      cutAwait(task);
      task.state = QUEUED;
    }
  }
});

test("only a Failure that nobody asked for is reported", () => {
  run(function* () {
    const failing = ["seen", "missed"].map((message) => startTask(result(new Failure(message)), "job"));
    yield* result($task_sleep(1));
    $task_observe(failing[0]);
  });
  assert.deepEqual(warnings.map(({ text }) => text), ["task #2 (job) failed, and nothing awaited it: missed"]);
});
