// Stable sorting by keys that are all numbers or all Strings.

import { List, listItems } from "../core/lists.js";
import { compareStrings, seen } from "../core/strings.js";
import { float, isFloat, isInt, numberOf } from "../core/values.js";

/** @import { Value } from "../core/values.js" */

/**
 * @param {List} list
 * @param {List} keyList
 * @param {boolean} descending
 */
export function $sort_by_scalars(list, keyList, descending) {
  const items = listItems(list);
  const keys = listItems(keyList);
  const sorted = list === keyList ? sortInterchangeable(items) : undefined;
  if (sorted !== undefined) return new List(descending ? sorted.reverse() : sorted);
  const direction = descending ? -1 : 1;
  const order = keys.map((_, position) => position);
  if (typeof keys[0] === "string") {
    order.sort((a, b) => direction * compareStrings(keys[a], keys[b]));
  } else {
    const numbers = keys.map(numberOf);
    order.sort((a, b) => (numbers[a] < numbers[b] ? -direction : numbers[a] > numbers[b] ? direction : 0));
  }
  return new List(order.map((position) => items[position]));
}

/**
 * Sorts without a comparator if equal items cannot be told apart, and otherwise gives undefined.
 * @param {readonly Value[]} items
 * @returns {Value[] | undefined}
 */
function sortInterchangeable(items) {
  if (typeof items[0] === "string") return items.slice().sort(seen.pairs ? compareStrings : undefined);
  if (items.length < 32) return items.every(isInt) ? items.slice().sort((a, b) => a - b) : undefined;
  if (items.every((item) => typeof item === "number")) {
    const small = items.every((item) => (item | 0) === item);
    const numbers = (small ? new Int32Array(items) : new Float64Array(items)).sort();
    return items.map((_, position) => numbers[position]);
  }
  if (!items.every((item) => isFloat(item) && !Object.is(numberOf(item), -0))) return undefined;
  const floats = new Float64Array(items.map(numberOf)).sort();
  return items.map((_, position) => float(floats[position]));
}
