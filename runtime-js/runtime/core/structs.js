// Struct and enum values, as code that does not know their type sees them.
//
// The emitter writes one class per struct and one per enum, and reads their slots directly. A
// field that provably holds no Int keeps a Float as a bare number.

import { bareOf, float } from "./values.js";

/** @import { Type, Value } from "./values.js" */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} slot The property that holds it.
 * @property {boolean} mutable
 * @property {boolean} float It holds a bare number.
 */

/**
 * A struct, an enum value or an opaque struct.
 * @typedef {{type: Type, kind: string, [slot: string]: Value}} Instance
 */

/** Emitted classes inherit from it without calling its constructor. */
export class Struct {
  get kind() {
    const { type } = /** @type {Value} */ (this);
    return type.form === "opaque" ? type.name : "struct";
  }
}

/**
 * @param {Value} value
 * @returns {value is Instance}
 */
export function isStruct(value) {
  return value instanceof Struct;
}

/**
 * Completes an emitted class. The values of an enum hold their own type, and pass none here.
 * @param {Function} layout
 * @param {Type} [type]
 */
export function declareLayout(layout, type) {
  Object.setPrototypeOf(layout.prototype, Struct.prototype);
  if (type) layout.prototype.type = type;
}

/**
 * @param {Instance} instance
 * @param {Field} field One of `instance.type.fields`.
 */
export function readField(instance, field) {
  return field.float ? float(instance[field.slot]) : instance[field.slot];
}

/**
 * Stores with no check and no journal.
 * @param {Instance} instance
 * @param {Field} field
 * @param {Value} value
 */
export function writeField(instance, field, value) {
  instance[field.slot] = field.float ? bareOf(value) : value;
}

/**
 * The values of `instance.type.fields`, in a new array.
 * @param {Instance} instance
 */
export function fieldValues(instance) {
  return instance.type.fields.map((field) => readField(instance, field));
}

/**
 * A shallow copy.
 * @param {Instance} instance
 * @returns {Instance}
 */
export function copyStruct(instance) {
  const { type } = instance;
  const slots = type.fields.map((field) => instance[field.slot]);
  const layout = /** @type {Value} */ (instance.constructor);
  return type.form === "variant" ? new layout(type, ...slots) : new layout(...slots);
}
