// The core of the runtime, called as emitted code calls it.

import assert from "node:assert/strict";
import test from "node:test";

import { Fn, callValue } from "../runtime/core/calls.js";
import { execute } from "../runtime/core/execute.js";
import { RAISED, fault, raising } from "../runtime/core/faults.js";
import { BLOCKED, Fiber, abandon, checkMaySuspend, inCallback, resume } from "../runtime/core/fibers.js";
import { Exit, write } from "../runtime/core/host.js";
import { indexValue, openCursor, setIndex } from "../runtime/core/indexing.js";
import { recorded, rolledBack } from "../runtime/core/journal.js";
import { List, listAdd, listItems, listRemoveAt, withBareFloats } from "../runtime/core/lists.js";
import * as operators from "../runtime/core/operators.js";
import { compareStrings, concat, stringLength, substring, text } from "../runtime/core/strings.js";
import { Failure, MAX_INT, Range, byte, float, kindOf } from "../runtime/core/values.js";
import { reportText } from "../runtime/launch/report.js";

/**
 * @param {() => unknown} action
 * @param {string} message
 */
function assertFault(action, message) {
  assert.throws(action, { text: message });
}

/** @param {number} seed */
function randomBelow(seed) {
  return (/** @type {number} */ limit) => (seed = (seed * 48271) % 2147483647) % limit;
}

test("Ints and whole Floats stay apart", () => {
  assert.equal(kindOf(operators.addValues(1, 1)), "Int");
  assert.equal(kindOf(operators.addValues(0.5, 0.5)), "Float");
  assert.equal(kindOf(operators.multiplyValues(2, float(2))), "Float");
  assert.equal(kindOf(operators.divideValues(8, 4)), "Float");
  assert.equal(operators.addValues(byte(200), byte(100)), 300);
});

test("an Int is never negative zero", () => {
  assert.equal(operators.multiplyValues(0, -1), 0);
  assert.equal(operators.remainderOf(-4, 2), 0);
  assert.equal(operators.quotientOf(-1, 2), 0);
  assert.equal(operators.negated(0), 0);
  assert.equal(operators.multiplyValues(float(0), -1).value, -0);
});

test("an overflow names its exact result", () => {
  const range = "exceeds integer range ±(2^53 - 1)";
  assertFault(() => operators.addValues(MAX_INT, 2), `integer overflow: 9007199254740993 ${range}`);
  assertFault(() => operators.multiplyValues(MAX_INT, -3), `integer overflow: -27021597764222973 ${range}`);
  assertFault(() => operators.multiplyValues(MAX_INT, 2000), `integer overflow: ${MAX_INT} * 2000 exceeded i64 representation`);
});

test("the quotient of large Ints is exact", () => {
  const below = randomBelow(1);
  for (let round = 0; round < 20000; round++) {
    const [a, b] = [MAX_INT - below(1000), 1 + below(2 ** below(31))];
    assert.equal(BigInt(operators.quotientOf(a, b)), BigInt(a) / BigInt(b));
  }
});

test("Strings agree with arrays of code points", () => {
  const below = randomBelow(2);
  const pieces = ["a", "é", "e", "\u0301", "\u0323", "🙂", "\uffff", "\u1100", "\u1161", "\u11a8"].map(text);
  for (let round = 0; round < 200; round++) {
    let [string, raw] = ["", ""];
    for (let step = 0; step < 60; step++) {
      const piece = pieces[below(pieces.length)];
      string = concat(string, piece);
      raw += piece;
      const points = [...raw.normalize("NFC")];
      const start = below(points.length);
      assert.equal(string, points.join(""));
      assert.equal(stringLength(string), points.length);
      assert.equal(substring(string, start, points.length), points.slice(start).join(""));
      assert.equal(indexValue(string, start), points[start]);
    }
  }
  assert.ok(compareStrings("\uffff", "🙂") < 0);
});

test("a List that lost its front behaves as an array", () => {
  const below = randomBelow(3);
  const list = new List([]);
  const model = [];
  for (let step = 0; step < 2000; step++) {
    listAdd(list, step);
    model.push(step);
    if (below(3) > 0) assert.equal(listRemoveAt(list, 0), model.shift());
    if (model.length > 0) assert.equal(indexValue(list, -1), model.at(-1));
  }
  assert.deepEqual(listItems(indexValue(list, new Range(1, -1))), model.slice(1, -1));
  assertFault(() => indexValue(list, model.length), `index ${model.length} out of range (length ${model.length})`);
});

test("a List refuses to grow to where V8 would abort", () => {
  const list = new List(new Array(89000000));
  assertFault(() => listAdd(list, 1), "a List cannot grow past 89000000 elements in JavaScript");
});

test("bare Floats come out of a List as Floats", () => {
  const list = withBareFloats(new List([float(1), 2.5, null]));
  setIndex(list, 1, float(3));
  assert.deepEqual(list.items, [1, 3, null]);
  assert.equal(kindOf(openCursor(list, false).advance()), "Float");
  assert.deepEqual(listItems(operators.addValues(list, list)).map(kindOf).slice(3), ["Float", "Float", "none"]);
});

test("arguments are bound by position and by name", () => {
  const signature = { name: "f", params: ["a", "b", "c"], required: [true, false, true] };
  const f = new Fn(signature, (/** @type {unknown[]} */ ...values) => values.slice(1), false);
  assert.deepEqual(callValue(0, f, [3, 1], ["c", "a"], true), [1, undefined, 3]);
  assert.deepEqual(callValue(0, f, [1, 3], ["a", null], true), [1, undefined, 3]);
  assertFault(() => callValue(0, f, [1], [], true), "expected 3 arguments, found 1 arguments");
  assertFault(() => callValue(0, f, [1, 2], [null, "a"], true), "expected an unbound parameter name, found 'a'");
  const failure = new Failure("no");
  assert.equal(callValue(0, 7, [failure], [], true), failure);
  assertFault(() => callValue(0, 7, [], [], true), "value of type 'Int' is not callable");
});

test("a journal restores the first value that it recorded", () => {
  const instance = /** @type {any} */ ({ $level: 1 });
  let journal = recorded(null, instance, "$level");
  instance.$level = 2;
  journal = recorded(journal, instance, "$level");
  instance.$level = 3;
  assert.equal(rolledBack(journal), RAISED);
  assert.equal(instance.$level, 1);
  assert.equal(recorded(null, { ...instance, building: true }, "$level"), null);
});

test("a fiber recurses without native stack, and unwinds when abandoned", () => {
  let left = 0;
  /** @type {(depth: number) => Generator<any, any, any>} */
  const down = function* (depth) {
    try {
      return 1 + (depth === 0 ? yield : yield down(depth - 1));
    } finally {
      left++;
    }
  };
  const [finishing, dropped] = [new Fiber(down(100000)), new Fiber(down(9))];
  assert.equal(resume(dropped), BLOCKED);
  abandon(dropped);
  assert.equal(left, 10);
  assert.equal(resume(finishing), BLOCKED);
  assert.equal(resume(finishing, 1), 100002);
});

test("an ending holds the output, the status and the fault", () => {
  let output = "";
  /** @param {unknown} thrown */
  const endWith = (thrown) => {
    const program = () => {
      write("before");
      throw thrown;
    };
    return execute(program, { stdout: (piece) => (output += piece) }, import.meta.url);
  };
  assert.equal(endWith(new Exit(3)).status, 3);
  const ending = endWith(fault("DIV_ZERO", "no", ["a note"]));
  assert.equal(output, "beforebefore");
  assert.equal(ending.status, 1);
  assert.match(
    reportText(ending, () => "a.aipo:1:2"),
    /^a\.aipo:1:2: error: \[AIPO_RT_DIV_ZERO\] runtime fault \[AIPO_RT_DIV_ZERO\]: no\n {2}= note: a note\n/,
  );
  assert.equal(endWith(new RangeError("Maximum call stack size exceeded")).fault?.code, "OVERFLOW");
  assert.throws(() => endWith(new TypeError("a bug")), TypeError);
});

test("a host callback passes on a raise, and may not suspend", () => {
  raising.failure = new Failure("no");
  assert.equal(inCallback(() => RAISED), RAISED);
  checkMaySuspend("await");
  assert.throws(() => inCallback(() => checkMaySuspend("await")), { code: "AWAIT_IN_CALLBACK" });
});
