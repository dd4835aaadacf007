const n = 2500000
// Sends n numbers through eight stages, which are joined by channels that buffer four.

// Scheduler: a run queue. A task is a generator that yields only when it has to wait.
class Task {
  constructor(generator) {
    this.generator = generator;
    this.value = undefined;
    this.next = null;
  }
}

let head = null, tail = null, current = null;

function wake(task, value) {
  task.value = value;
  if (head === null) head = task;
  else tail.next = task;
  tail = task;
}

function spawn(generator) {
  wake(new Task(generator), undefined);
}

function run(main) {
  spawn(main);
  while (head !== null) {
    current = head;
    head = current.next;
    current.next = null;
    current.generator.next(current.value);
  }
}

const WAIT = Symbol("wait"), CLOSED = Symbol("closed");

// `send` and `recv` give WAIT when the caller has to yield.
class Channel {
  constructor(capacity) {
    this.capacity = capacity;
    this.buffer = new Array(capacity).fill(0);
    this.first = 0;
    this.count = 0;
    this.senders = [];
    this.receivers = [];
    this.closed = false;
  }
  send(value) {
    if (this.receivers.length > 0) {
      wake(this.receivers.shift(), value);
    } else if (this.count < this.capacity) {
      this.buffer[(this.first + this.count++) % this.capacity] = value;
    } else {
      current.value = value;
      this.senders.push(current);
      return WAIT;
    }
  }
  recv() {
    if (this.count === 0) {
      if (this.closed) return CLOSED;
      this.receivers.push(current);
      return WAIT;
    }
    const value = this.buffer[this.first];
    if (this.senders.length > 0) {
      const sender = this.senders.shift();
      this.buffer[this.first] = sender.value;
      wake(sender, undefined);
    } else {
      this.count--;
    }
    this.first = (this.first + 1) % this.capacity;
    return value;
  }
  close() {
    this.closed = true;
    while (this.receivers.length > 0) wake(this.receivers.shift(), CLOSED);
  }
}

// Program.
function* produce(output) {
  for (let item = 0; item < n; item++) {
    if (output.send(item) === WAIT) yield;
  }
  output.close();
}

function* stage(id, input, output) {
  for (;;) {
    let item = input.recv();
    if (item === WAIT) item = yield;
    if (item === CLOSED) break;
    if (output.send((item * 3 + id) % 1000003) === WAIT) yield;
  }
  output.close();
}

function* main() {
  let channel = new Channel(4);
  spawn(produce(channel));
  for (let id = 0; id < 8; id++) {
    const output = new Channel(4);
    spawn(stage(id, channel, output));
    channel = output;
  }
  let total = 0;
  for (;;) {
    let item = channel.recv();
    if (item === WAIT) item = yield;
    if (item === CLOSED) break;
    total += item;
  }
  console.log(`${total}`);
}

run(main());
