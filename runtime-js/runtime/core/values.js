// The kinds of value that need no module of their own, and how to tell all kinds apart.
//
// An Int is a safe integer other than -0. A Float is any other number, or a `WholeFloat`. Each
// value has one representation, so `===` compares Ints, Bytes, Bools, Strings and none.

/**
 * Any Aipo value. Library code checks kinds before it calls a primitive, so the checker cannot.
 * @typedef {any} Value
 */

export const MAX_INT = 9007199254740991;

/** @type {(value: Value) => boolean} */
export const isInt = Number.isSafeInteger;

/** A Float that would pass for an Int as a bare number. */
export class WholeFloat {
  /** @param {number} value */
  constructor(value) {
    this.value = value;
  }
  get kind() {
    return "Float";
  }
}

/**
 * The Float with a finite value. What is not a number passes through.
 * @param {number} x
 * @returns {Value}
 */
export function float(x) {
  return isInt(x) ? new WholeFloat(x) : x;
}

/** @param {Value} value */
export function isFloat(value) {
  return typeof value === "number" ? !isInt(value) : value instanceof WholeFloat;
}

/**
 * Whether a value is an Int, a Float or a Byte.
 * @param {Value} value
 */
export function isNumber(value) {
  return typeof value === "number" || value instanceof WholeFloat || value instanceof Byte;
}

/**
 * The value of an Int, a Float or a Byte.
 * @param {Value} value
 * @returns {number}
 */
export function numberOf(value) {
  return typeof value === "number" ? value : value.value;
}

/**
 * A value as a place without Ints holds it: a Float is a bare number. `float` is the inverse.
 * @param {Value} value
 */
export function bareOf(value) {
  return value instanceof WholeFloat ? value.value : value;
}

export class Byte {
  /** @param {number} value */
  constructor(value) {
    this.value = value;
  }
  get kind() {
    return "Byte";
  }
}

const ALL_BYTES = Array.from({ length: 256 }, (_, value) => new Byte(value));

/** @param {number} value From 0 to 255. */
export function byte(value) {
  return ALL_BYTES[value];
}

export class Bytes {
  /** @param {Uint8Array} data */
  constructor(data) {
    this.data = data;
  }
  get kind() {
    return "Bytes";
  }
}

export class Range {
  /**
   * @param {number} start
   * @param {number} end
   */
  constructor(start, end) {
    this.start = start;
    this.end = end;
  }
  get kind() {
    return "Range";
  }
}

export class Duration {
  /** @param {number} seconds */
  constructor(seconds) {
    this.seconds = seconds;
  }
  get kind() {
    return "Duration";
  }
}

export class Failure {
  /**
   * @param {string} message
   * @param {Value} [payload]
   * @param {number} [site] The line of emitted code that made it; 0 until the program first raises it.
   */
  constructor(message, payload = null, site = 0) {
    this.message = message;
    this.payload = payload;
    this.site = site;
  }
  get kind() {
    return "Failure";
  }
}

/** A Type value, which also describes the instances of a declared type. There is one per type. */
export class Type {
  /**
   * @param {string} name As displayed.
   * @param {"builtin" | "struct" | "opaque" | "enum" | "variant"} form
   * @param {import("./structs.js").Field[]} [fields]
   * @param {Type | null} [parent] The enum of a variant.
   */
  constructor(name, form, fields = [], parent = null) {
    this.name = name;
    this.form = form;
    this.fields = fields;
    this.parent = parent;
  }
  get kind() {
    return "Type";
  }
}

/**
 * The kind name of messages. That of an opaque struct is its type's name.
 * @param {Value} value
 * @returns {string}
 */
export function kindOf(value) {
  switch (typeof value) {
    case "number":
      return isInt(value) ? "Int" : "Float";
    case "string":
      return "String";
    case "boolean":
      return "Bool";
    default:
      return value?.kind ?? "none";
  }
}

/**
 * The kind name, or the type's name for a struct or enum value.
 * @param {Value} value
 * @returns {string}
 */
export function typeNameOf(value) {
  const kind = kindOf(value);
  return kind === "struct" ? value.type.name : kind;
}
