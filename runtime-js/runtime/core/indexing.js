// Indexing and iterating the built-in kinds.

import { display } from "../library/display.js";
import { Dict, OrderedSet } from "../library/tables.js";
import { fault, mismatch } from "./faults.js";
import { List, listGet, listLength, listSet, positionOf, sliceOfList } from "./lists.js";
import { offsetOf, seen, stringLength, substring } from "./strings.js";
import { Byte, Bytes, Range, byte, isInt, kindOf, numberOf } from "./values.js";

/** @import { Value } from "./values.js" */

/** @param {Value[]} pairs Keys and values, alternating. */
export function dictOf(pairs) {
  const dict = new Dict();
  for (let position = 0; position < pairs.length; position += 2) dict.set(pairs[position], pairs[position + 1]);
  return dict;
}

/**
 * @param {Dict} dict
 * @param {Value} key
 * @param {Value} [otherwise] Without it, a missing key faults.
 */
export function entryOf(dict, key, otherwise) {
  const value = dict.get(key);
  if (value !== undefined) return value;
  if (otherwise !== undefined) return otherwise;
  throw fault("KEY_NOT_FOUND", `key '${display(key)}' not found in dictionary`);
}

/**
 * @param {string} string
 * @param {number} index
 */
export function characterAt(string, index) {
  const position = positionOf(index, stringLength(string));
  if (!seen.pairs) return string[position];
  const offset = offsetOf(string, position);
  return (string.charCodeAt(offset) & 0xfc00) === 0xd800 ? string.slice(offset, offset + 2) : string[offset];
}

/**
 * @param {Bytes} bytes
 * @param {number} index
 */
export function byteAt({ data }, index) {
  return byte(data[positionOf(index, data.length)]);
}

/**
 * @param {Bytes} bytes
 * @param {number} index
 * @param {Value} value
 */
export function setByte({ data }, index, value) {
  const position = positionOf(index, data.length);
  const fits = isInt(value) ? value >= 0 && value <= 255 : value instanceof Byte;
  if (!fits) throw mismatch("Byte or Int in 0..=255", kindOf(value));
  data[position] = numberOf(value);
}

/**
 * The position that a bound of a slice means.
 * @param {number} bound
 * @param {number} length
 */
function sliceBound(bound, length) {
  return bound < 0 ? Math.max(bound + length, 0) : Math.min(bound, length);
}

/**
 * @param {string | List | Bytes} object
 * @param {Range} range
 */
function sliceOf(object, range) {
  const isString = typeof object === "string";
  const length = isString ? stringLength(object) : object instanceof List ? listLength(object) : object.data.length;
  const start = sliceBound(range.start, length);
  const end = Math.max(start, sliceBound(range.end, length));
  if (isString) return substring(object, start, end);
  return object instanceof List ? sliceOfList(object, start, end) : new Bytes(object.data.slice(start, end));
}

/**
 * @param {Range} range
 * @param {number} index
 */
function rangeElement(range, index) {
  // The length may be beyond what a number holds exactly, but an element that exists is not.
  const element = index < 0 ? range.end + index : range.start + index;
  if (element >= range.start && element < range.end) return element;
  const length = range.end > range.start ? BigInt(range.end) - BigInt(range.start) : 0;
  throw fault("INDEX_OUT_OF_RANGE", `index ${index} out of range (length ${length})`);
}

/**
 * @param {Value} object
 * @param {Value} index
 * @returns {Value}
 */
export function indexValue(object, index) {
  if (object instanceof Dict) return entryOf(object, index);
  if (isInt(index)) {
    if (object instanceof List) return listGet(object, positionOf(index, listLength(object)));
    if (typeof object === "string") return characterAt(object, index);
    if (object instanceof Bytes) return byteAt(object, index);
    if (object instanceof Range) return rangeElement(object, index);
  } else if (index instanceof Range) {
    if (typeof object === "string" || object instanceof List || object instanceof Bytes) return sliceOf(object, index);
  }
  throw mismatch("indexable collection or string", `${kindOf(object)} indexed by ${kindOf(index)}`);
}

/**
 * @param {Value} object
 * @param {Value} index
 * @param {Value} value
 */
export function setIndex(object, index, value) {
  if (object instanceof List && isInt(index)) {
    listSet(object, positionOf(index, listLength(object)), value);
  } else if (object instanceof Dict) {
    object.set(index, value);
  } else if (object instanceof Bytes && isInt(index)) {
    setByte(object, index, value);
  } else {
    throw mismatch("mutable collection", kindOf(object));
  }
}

/** Walks what has positions. `advance` gives the next element, or undefined after the last. */
class PositionCursor {
  /** @param {List | Bytes | Range} source */
  constructor(source) {
    this.source = source;
    this.position = source instanceof Range ? source.start : 0;
  }
  advance() {
    const { source } = this;
    const position = this.position++;
    if (source instanceof List) return position < listLength(source) ? listGet(source, position) : undefined;
    if (source instanceof Range) return position < source.end ? position : undefined;
    return position < source.data.length ? byte(source.data[position]) : undefined;
  }
}

class StringCursor {
  /** @param {string} string */
  constructor(string) {
    this.string = string;
    this.offset = 0;
  }
  advance() {
    const { string, offset } = this;
    if (offset === string.length) return undefined;
    if ((string.charCodeAt(offset) & 0xfc00) !== 0xd800) return string[this.offset++];
    return string.slice(offset, (this.offset += 2));
  }
}

class TableCursor {
  /**
   * @param {Dict | OrderedSet} table
   * @param {boolean} givesValues It then keeps the latest key in `key`.
   */
  constructor(table, givesValues) {
    this.table = table;
    this.givesValues = givesValues;
    this.slot = table.first;
    /** @type {Value} */
    this.key = null;
  }
  advance() {
    const { tokens, originals, values } = this.table;
    while (this.slot < tokens.length) {
      const slot = this.slot++;
      if (tokens[slot] === undefined) continue;
      this.key = originals[slot];
      return this.givesValues ? values[slot] : this.key;
    }
    return undefined;
  }
}

/**
 * @param {Value} source
 * @param {boolean} keyed The `each` binds two names.
 */
export function openCursor(source, keyed) {
  if (typeof source === "string") return new StringCursor(source);
  if (source instanceof Dict) return new TableCursor(source, keyed);
  if (source instanceof OrderedSet) return new TableCursor(source, false);
  if (source instanceof List || source instanceof Bytes || source instanceof Range) return new PositionCursor(source);
  throw mismatch("String, List, Dict, Bytes, Set, or Range", kindOf(source));
}
