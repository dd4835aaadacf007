// The primitives that ask what a value is, and the one that faults.

import { checkUnlocked, fault } from "../core/faults.js";
import { copyStruct } from "../core/structs.js";
import { kindOf, typeNameOf } from "../core/values.js";

/** @import { Bytes, Range, Value } from "../core/values.js" */

/**
 * @param {string} code
 * @param {string} message
 * @returns {never}
 */
export function $fault(code, message) {
  throw fault(code, message);
}

/** @param {Value} value */
export function $kind_name(value) {
  return kindOf(value);
}

/** @param {Value} value */
export function $type_name(value) {
  return typeNameOf(value);
}

/** @param {{locks: number}} collection */
export function $require_unlocked(collection) {
  checkUnlocked(collection);
  return null;
}

/**
 * @param {Value} a
 * @param {Value} b
 */
export function $identical(a, b) {
  return a === b;
}

/** @param {Value} value */
export function $is_struct(value) {
  return kindOf(value) === "struct";
}

/** @param {Value} instance */
export function $copy_struct(instance) {
  // A variant without fields has one identity.
  return instance.type.form === "variant" && instance.type.fields.length === 0 ? instance : copyStruct(instance);
}

/** @param {Bytes} bytes */
export function $bytes_len(bytes) {
  return bytes.data.length;
}

/** @param {Range} range */
export function $range_start(range) {
  return range.start;
}

/** @param {Range} range */
export function $range_end(range) {
  return range.end;
}
