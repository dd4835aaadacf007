// Lists, and their constant-time operations.
//
// Two things make `items` differ from the elements: removed ones may linger before `head`, and a
// List that provably holds no Int keeps its Floats as bare numbers. Code outside the core sees
// neither, because it goes through the functions here.

import { checkLength, checkUnlocked, fault, outOfRange } from "./faults.js";
import { bareOf, float } from "./values.js";

/** @import { Value } from "./values.js" */

export class List {
  /**
   * @param {Value[]} items Which the List now owns.
   * @param {boolean} [floats]
   */
  constructor(items, floats = false) {
    this.items = items;
    this.head = 0;
    this.locks = 0;
    this.floats = floats;
  }
  get kind() {
    return "List";
  }
}

/**
 * The elements, in linear time at worst. The array may be the List's own, so do not change or keep it.
 * @param {List} list
 * @returns {readonly Value[]}
 */
export function listItems(list) {
  if (list.head !== 0) dropRemoved(list);
  return list.floats ? list.items.map(float) : list.items;
}

/**
 * The List's own array, for a `writes` primitive to change in place. Linear time at worst.
 * @param {List} list
 */
export function editItems(list) {
  if (list.head !== 0) dropRemoved(list);
  return list.items;
}

/** @param {List} list */
function dropRemoved(list) {
  list.items.splice(0, list.head);
  list.head = 0;
}

/** @param {List} list */
export function listLength(list) {
  return list.items.length - list.head;
}

/**
 * @param {List} list
 * @param {number} position In range.
 */
export function listGet(list, position) {
  const item = list.items[list.head + position];
  return list.floats ? float(item) : item;
}

/**
 * @param {List} list
 * @param {number} position In range.
 * @param {Value} item
 */
export function listSet(list, position, item) {
  list.items[list.head + position] = list.floats ? bareOf(item) : item;
}

/**
 * @param {List} list
 * @param {Value} item
 */
export function listAdd(list, item) {
  checkGrowth(list);
  list.items.push(list.floats ? bareOf(item) : item);
}

/**
 * Amortised constant time at either end.
 * @param {List} list
 * @param {number} position In range.
 */
export function listRemoveAt(list, position) {
  checkUnlocked(list);
  const item = listGet(list, position);
  if (position === listLength(list) - 1) {
    list.items.pop();
  } else if (position === 0) {
    list.head++;
    if (list.head > 16 && list.head * 2 > list.items.length) dropRemoved(list);
  } else {
    list.items.splice(list.head + position, 1);
  }
  return item;
}

/**
 * The position that an index means, counting a negative one from the end.
 * @param {number} index
 * @param {number} length
 */
export function positionOf(index, length) {
  const position = index < 0 ? index + length : index;
  if (position < 0 || position >= length) throw outOfRange(index, length);
  return position;
}

/**
 * An element as it is stored, which may be a bare Float.
 * @param {List} list
 * @param {number} index
 */
export function storedAt(list, index) {
  return list.items[list.head + positionOf(index, listLength(list))];
}

/**
 * Makes a new List keep bare Floats, as the others that it may meet do.
 * @param {List} list
 */
export function withBareFloats(list) {
  return list.floats ? list : new List(listItems(list).map(bareOf), true);
}

/** @param {List} list */
export function copyOfList(list) {
  return new List(list.items.slice(list.head), list.floats);
}

/**
 * @param {List} list
 * @param {number} start
 * @param {number} end Positions, with `0 <= start <= end <= length`.
 */
export function sliceOfList(list, start, end) {
  return new List(list.items.slice(list.head + start, list.head + end), list.floats);
}

/**
 * @param {List} left
 * @param {List} right Lists that meet here store their elements alike.
 */
export function concatLists(left, right) {
  checkLength(listLength(left) + listLength(right));
  return new List(editItems(left).concat(editItems(right)), left.floats);
}

/** V8 grows an array by half, and aborts the process if that would pass 2^27 elements. */
const MOST_ADDED = 89000000;

/**
 * Faults unless a List can take one more element.
 * @param {List} list
 */
export function checkGrowth(list) {
  checkUnlocked(list);
  if (list.items.length >= MOST_ADDED) throw cannotGrow();
}

/**
 * `push`, for an array that may get an element for each character of a String.
 * @template T
 * @param {T[]} items
 * @param {T} item
 */
export function pushChecked(items, item) {
  if (items.length >= MOST_ADDED) throw cannotGrow();
  items.push(item);
}

function cannotGrow() {
  return fault("OVERFLOW", `a List cannot grow past ${MOST_ADDED} elements in JavaScript`);
}
