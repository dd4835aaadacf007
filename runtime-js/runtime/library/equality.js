// `==`, for data of any depth, with or without cycles.
//
// One difference anywhere decides a comparison, so containers may be compared in any order, and a
// pair that was met before may be taken as equal.

import { listItems } from "../core/lists.js";
import { Struct, fieldValues } from "../core/structs.js";
import { isNumber, numberOf } from "../core/values.js";

/** @import { Value } from "../core/values.js" */

/** Deeper pairs wait in `pending` and take no stack. */
const COMPARED_IN_PLACE = 64;

/** Most comparisons end within this many nested containers, and never pay for remembering them. */
const COMPARED_UNRECORDED = 1000;

/**
 * @typedef {object} Comparison
 * @property {number} visits
 * @property {Value[]} pending Pairs of containers.
 * @property {Map<Value, Set<Value>> | null} met
 */

/**
 * @param {Value} a
 * @param {Value} b
 * @returns {boolean}
 */
export function equal(a, b) {
  return a === b || (equalOnSurface(a, b) ?? equalContainers(a, b));
}

/**
 * Undefined for two values of one kind whose contents must decide.
 * @param {Value} a
 * @param {Value} b Not `a` itself.
 * @returns {boolean | undefined}
 */
function equalOnSurface(a, b) {
  if (typeof a === "number") return typeof b === "object" && isNumber(b) && a === numberOf(b);
  if (typeof a !== "object" || a === null || b === null) return false;
  if (isNumber(a)) return isNumber(b) && numberOf(a) === numberOf(b);
  if (typeof b !== "object" || a.kind !== b.kind) return false;
  if (a instanceof Struct) {
    const { type } = /** @type {Value} */ (a);
    return type === b.type && type.form !== "opaque" ? undefined : false;
  }
  switch (a.kind) {
    case "List":
      return undefined;
    case "Dict":
    case "Set":
      return a.size === b.size ? undefined : false;
    case "Range":
      return a.start === b.start && a.end === b.end;
    case "Duration":
      return a.seconds === b.seconds;
    case "Failure":
      return a.message === b.message;
    case "Bytes":
      return equalBytes(a.data, b.data);
    case "Function":
      if (a.receiver === undefined || b.receiver === undefined || a.signature !== b.signature) return false;
      return a.signature.builtin ? undefined : a.receiver === b.receiver;
    default:
      return false;
  }
}

/**
 * @param {Uint8Array} a
 * @param {Uint8Array} b
 */
function equalBytes(a, b) {
  if (a.length !== b.length) return false;
  for (let position = 0; position < a.length; position++) {
    if (a[position] !== b[position]) return false;
  }
  return true;
}

/**
 * @param {Value} a
 * @param {Value} b
 */
function equalContainers(a, b) {
  /** @type {Comparison} */
  const comparison = { visits: 0, pending: [], met: null };
  const { pending } = comparison;
  let same = equalContents(a, b, 0, comparison);
  while (same && pending.length > 0) same = equalContents(pending.pop(), pending.pop(), 0, comparison);
  return same;
}

/**
 * @param {Value} a
 * @param {Value} b
 * @param {number} depth
 * @param {Comparison} comparison
 * @returns {boolean}
 */
function equalContents(a, b, depth, comparison) {
  const { kind } = a;
  let left, right;
  if (kind === "List") {
    left = listItems(a);
    right = listItems(b);
  } else if (kind === "struct") {
    left = fieldValues(a);
    right = fieldValues(b);
  } else if (kind === "Function") {
    left = [a.receiver];
    right = [b.receiver];
  } else {
    left = a.valueArray();
    right = b.valuesUnderKeysOf(a);
  }
  if (left.length !== right?.length) return false;
  let entered = false;
  for (let position = 0; position < left.length; position++) {
    const x = left[position];
    const y = right[position];
    const verdict = x === y || equalOnSurface(x, y);
    if (verdict === true) continue;
    if (verdict === false) return false;
    if (!entered && metBefore(a, b, comparison)) return true;
    entered = true;
    if (depth === COMPARED_IN_PLACE) comparison.pending.push(y, x);
    else if (!equalContents(x, y, depth + 1, comparison)) return false;
  }
  return true;
}

/**
 * @param {Value} a
 * @param {Value} b
 * @param {Comparison} comparison
 */
function metBefore(a, b, comparison) {
  if (++comparison.visits <= COMPARED_UNRECORDED) return false;
  const met = (comparison.met ??= new Map());
  const partners = met.get(a);
  if (partners === undefined) met.set(a, new Set([b]));
  else if (partners.has(b)) return true;
  else partners.add(b);
  return false;
}
