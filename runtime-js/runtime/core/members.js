// What the language does with members, types and Failures, beyond what is emitted in place.

import { display } from "../library/display.js";
import { Fn } from "./calls.js";
import { fault, mismatch } from "./faults.js";
import { Struct } from "./structs.js";
import { Failure, Type, kindOf, typeNameOf } from "./values.js";

/** @import { Instance } from "./structs.js" */
/** @import { Value } from "./values.js" */

/**
 * @param {Value} object
 * @param {string} name
 */
export function noMember(object, name) {
  const kind = kindOf(object);
  if (kind === "struct") return fault("TYPE_MISMATCH", `struct '${object.type.name}' has no field '${name}'`);
  return mismatch("struct, collection, or type with that member", `${kind}.${name}`);
}

/**
 * @param {Value} object Which has no such field.
 * @param {string} name
 */
export function unassignable(object, name) {
  return kindOf(object) === "struct" ? noMember(object, name) : mismatch("struct instance", kindOf(object));
}

/**
 * @param {Instance} instance
 * @param {string} name
 */
export function fixedField(instance, name) {
  return fault("TYPE_MISMATCH", `cannot mutate fixed field '${name}' of struct '${instance.type.name}'`);
}

/** @param {string} name */
export function undeclared(name) {
  return fault("TYPE_MISMATCH", `undefined global variable '${name}'`);
}

/**
 * @param {string} start The message, up to the name of what was found.
 * @param {Value} value
 */
export function violation(start, value) {
  return fault("TYPE_MISMATCH", start + typeNameOf(value));
}

/**
 * What `dict.name(...)` calls: the entry if that can be called, and otherwise the method.
 * @param {string} name
 * @param {Fn} method Bound to the Dict.
 */
export function entryOrMethod(name, method) {
  const entry = method.receiver.get(name);
  return entry instanceof Fn || entry instanceof Type ? entry : method;
}

/**
 * `fail(cause)`
 * @param {Value} cause
 * @param {number} site
 */
export function failureOf(cause, site) {
  if (typeof cause === "string") return new Failure(cause, null, site);
  return cause instanceof Failure ? cause : new Failure(display(cause), cause, site);
}

/**
 * @param {Value} value
 * @param {Type | Instance} example A struct or enum value stands for its own type.
 */
export function $has_type(value, example) {
  const type = example instanceof Type ? example : example.type;
  if (type.form === "builtin") return kindOf(value) === type.name;
  if (!(value instanceof Struct)) return false;
  const own = /** @type {Instance} */ (value).type;
  return own === type || own.parent === type;
}

/** @param {Instance} instance */
export function $finish_construction(instance) {
  instance.building = false;
  return instance;
}
