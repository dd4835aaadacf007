// The List primitives.

import { checkUnlocked, outOfRange } from "../core/faults.js";
import { List, checkGrowth, copyOfList, editItems, listAdd, listItems, listLength, listRemoveAt, listSet } from "../core/lists.js";

/** @import { Value } from "../core/values.js" */

/** Arrays grow well by themselves, and one made with room to spare is slower to read. */
export function $list_with_capacity() {
  return new List([]);
}

/** @param {List} list */
export function $list_copy(list) {
  return copyOfList(list);
}

/** @param {List} list */
export function $list_snapshot(list) {
  return copyOfList(list);
}

/** @param {List} list */
export function $list_reversed(list) {
  const reversed = copyOfList(list);
  editItems(reversed).reverse();
  return reversed;
}

/**
 * @param {List} list
 * @param {number} count
 */
export function $list_repeat(list, count) {
  const length = listLength(list) * count;
  if (length === 0) return new List([], list.floats);
  let items = editItems(list);
  while (items.length * 2 <= length) items = items.concat(items);
  return new List(items.concat(items.slice(0, length - items.length)), list.floats);
}

/** @param {List} list */
export function $list_len(list) {
  return listLength(list);
}

/**
 * @param {List} list
 * @param {string} string
 */
export function $list_text_position(list, string) {
  const found = list.items.indexOf(string, list.head);
  return found < 0 ? null : found - list.head;
}

/**
 * @param {List} list
 * @param {Value} item
 */
export function $list_add(list, item) {
  listAdd(list, item);
  return null;
}

/** @param {List} list */
export function $list_remove_last(list) {
  checkUnlocked(list);
  if (listLength(list) === 0) throw outOfRange(-1, 0);
  return listRemoveAt(list, listLength(list) - 1);
}

/**
 * @param {List} list
 * @param {number} position
 * @param {Value} item
 */
export function $list_insert(list, position, item) {
  checkGrowth(list);
  if (position === 0 && list.head > 0) list.head--;
  else editItems(list).splice(position, 0, 0);
  listSet(list, position, item);
  return null;
}

/**
 * @param {List} list
 * @param {number} position
 */
export function $list_remove_at(list, position) {
  return listRemoveAt(list, position);
}

/**
 * @param {List} list
 * @param {List} other
 */
export function $list_extend(list, other) {
  const items = listItems(other);
  for (let position = 0, { length } = items; position < length; position++) listAdd(list, items[position]);
  return null;
}

/** @param {List} list */
export function $list_clear(list) {
  editItems(list).length = 0;
  return null;
}
