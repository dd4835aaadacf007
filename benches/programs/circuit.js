const n = 1400
// An event-driven logic simulator: builds a 10-bit multiplier from gates and feeds it n pairs of numbers.

const BITS = 10;

let seed = 31;

function roll(limit) {
  seed = (seed * 1103 + 12345) % 1000003;
  return seed % limit;
}

function newWire() {
  return { high: false, planned: false, watchers: [] };
}

class Simulator {
  constructor() {
    this.agenda = new Map();
    this.now = 0;
    this.events = 0;
  }

  schedule(delay, wire, high) {
    if (wire.planned === high) return;
    wire.planned = high;
    const time = this.now + delay;
    const changes = this.agenda.get(time);
    if (changes === undefined) this.agenda.set(time, [{ wire, high }]);
    else changes.push({ wire, high });
  }

  // Runs until no change is pending.
  settle() {
    while (this.agenda.size > 0) {
      this.now += 1;
      const changes = this.agenda.get(this.now);
      if (changes === undefined) continue;
      this.agenda.delete(this.now);
      for (const change of changes) {
        this.events += 1;
        change.wire.high = change.high;
        for (const watcher of change.wire.watchers) watcher();
      }
    }
  }
}

const simulator = new Simulator();

const AND = 0, OR = 1, XOR = 2;

function delayOf(gate) {
  return gate === XOR ? 3 : 2;
}

function outputOf(gate, a, b) {
  switch (gate) {
    case AND: return a && b;
    case OR: return a || b;
    default: return a !== b;
  }
}

function connect(gate, a, b) {
  const output = newWire();
  const update = () => simulator.schedule(delayOf(gate), output, outputOf(gate, a.high, b.high));
  a.watchers.push(update);
  b.watchers.push(update);
  return output;
}

function fullAdder(a, b, carry) {
  const half = connect(XOR, a, b);
  const sum = connect(XOR, half, carry);
  return [sum, connect(OR, connect(AND, a, b), connect(AND, half, carry))];
}

// A bus is an array of wires, the lowest bit first.
function newBus() {
  return Array.from({ length: BITS }, newWire);
}

function adder(left, right) {
  const sums = [];
  let carry = newWire();
  left.forEach((wire, place) => {
    const [sum, carried] = fullAdder(wire, right[place], carry);
    sums.push(sum);
    carry = carried;
  });
  return [...sums, carry];
}

function multiplier(left, right) {
  const product = [];
  let upper = newBus();
  for (const bit of right) {
    const sums = adder(upper, left.map((wire) => connect(AND, wire, bit)));
    product.push(sums[0]);
    upper = sums.slice(1);
  }
  return product.concat(upper);
}

function drive(bus, number) {
  for (const wire of bus) {
    simulator.schedule(1, wire, (number & 1) === 1);
    number >>= 1;
  }
}

function read(bus) {
  return bus.reduceRight((number, wire) => number * 2 + (wire.high ? 1 : 0), 0);
}

const left = newBus(), right = newBus();
const product = multiplier(left, right);

// Probes count how often each output flips, which costs power.
const flips = new Map();
product.forEach((wire, place) => {
  const label = `out${place}`;
  flips.set(label, 0);
  wire.watchers.push(() => flips.set(label, flips.get(label) + 1));
});

let correct = 0, slowest = 0;
for (let trial = 0; trial < n; trial++) {
  const a = roll(1024), b = roll(1024), start = simulator.now;
  drive(left, a);
  drive(right, b);
  simulator.settle();
  slowest = Math.max(slowest, simulator.now - start);
  if (read(product) === a * b) correct += 1;
}
console.log(`${correct} ${simulator.events} ${slowest} ${Math.max(...flips.values())}`);
