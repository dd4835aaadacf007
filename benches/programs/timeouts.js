const n = 1500
// 1000 clients each make n requests, which take 1 to 12 ticks and are cancelled after 8.

// Scheduler: a run queue, and for each virtual tick its sleepers and the tasks that expire in it.
// A task is a generator that yields a tick count to sleep or a task to await. A cancelled task and a
// discarded deadline stay where they are, and are skipped.
class Task {
  constructor(generator) {
    this.generator = generator;
    this.done = false;
    this.result = undefined;
    this.waiter = null;
    this.next = null;
  }
}

let head = null, tail = null;
const timers = new Map();
let now = 0;

function wake(task) {
  if (head === null) head = task;
  else tail.next = task;
  tail = task;
}

function spawn(generator) {
  const task = new Task(generator);
  wake(task);
  return task;
}

function bucketAfter(ticks) {
  let bucket = timers.get(now + ticks);
  if (bucket === undefined) timers.set(now + ticks, (bucket = { sleepers: [], deadlines: [] }));
  return bucket;
}

// Yield the task afterwards. Its result is undefined if it expired.
function limit(task, ticks) {
  bucketAfter(ticks).deadlines.push(task);
  return task;
}

function finish(task, result) {
  task.done = true;
  task.result = result;
  if (task.waiter !== null) wake(task.waiter);
}

function step(task) {
  const { value, done } = task.generator.next();
  if (done) finish(task, value);
  else if (typeof value === "number") bucketAfter(value).sleepers.push(task);
  else value.waiter = task;
}

function drain() {
  while (head !== null) {
    const task = head;
    head = task.next;
    task.next = null;
    step(task);
  }
}

function run(main) {
  spawn(main);
  drain();
  while (timers.size > 0) {
    now += 1;
    const bucket = timers.get(now);
    if (bucket === undefined) continue;
    timers.delete(now);
    for (const task of bucket.sleepers) if (!task.done) step(task);
    drain();
    for (const task of bucket.deadlines) if (!task.done) finish(task, undefined);
    drain();
  }
}

// Program.
let served = 0;

function* request(ticks) {
  yield ticks;
  served += 1;
  return ticks;
}

function* client(id) {
  let total = 0;
  for (let round = 0; round < n; round++) {
    const ticks = (id + round * (id % 7 + 1)) % 12 + 1;
    const task = limit(spawn(request(ticks)), 8);
    yield task;
    total += task.result ?? 100;
  }
  return total;
}

function* main() {
  const clients = [];
  for (let id = 0; id < 1000; id++) clients.push(spawn(client(id)));
  let total = 0;
  for (const task of clients) {
    if (!task.done) yield task;
    total += task.result;
  }
  console.log(`${total} ${served}`);
}

run(main());
