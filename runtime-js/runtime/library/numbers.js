// Numbers as text, in both directions, and the conversions between their kinds.

import { Bytes, Duration, byte, float, isInt, numberOf } from "../core/values.js";

/** @import { Byte, Value } from "../core/values.js" */

/**
 * The shortest digits that read back to a number, with no exponent and no `.0`.
 * @param {number} x
 */
export function plainText(x) {
  if (x === 0) return 1 / x < 0 ? "-0" : "0";
  const magnitude = Math.abs(x);
  if (magnitude >= 1e-6 && magnitude < 1e21) return `${x}`;
  const [mantissa, exponent] = magnitude.toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const plain = magnitude < 1 ? `0.${"0".repeat(-exponent - 1)}${digits}` : digits.padEnd(+exponent + 1, "0");
  return x < 0 ? `-${plain}` : plain;
}

/**
 * The display of a Float.
 * @param {number} x
 */
export function floatText(x) {
  if (!Number.isInteger(x)) return plainText(x);
  return `${isInt(x) ? plainText(x) : BigInt(x)}.0`;
}

/** @param {Value} x */
export function $plain(x) {
  return plainText(numberOf(x));
}

/**
 * @param {Value} magnitude
 * @param {number} decimals
 */
export function $fixed(magnitude, decimals) {
  let x = numberOf(magnitude);
  if (x < 1e21 && decimals <= 100) return x.toFixed(decimals);
  let doublings = 0n;
  for (; !Number.isInteger(x); doublings++) x *= 2;
  const halves = (BigInt(x) * 2n * 10n ** BigInt(decimals)) >> doublings;
  const digits = `${(halves + 1n) >> 1n}`.padStart(decimals + 1, "0");
  return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

/**
 * @param {number} int
 * @param {number} base
 */
export function $radix(int, base) {
  return int.toString(base);
}

/**
 * @param {string} source
 * @param {number} base
 */
export function $parse_int(source, base) {
  const negative = source.startsWith("-");
  let offset = negative || source.startsWith("+") ? 1 : 0;
  if (offset === source.length) return null;
  let magnitude = 0;
  for (; offset < source.length; offset++) {
    const code = source.charCodeAt(offset);
    const letter = code | 0x20;
    const digit = code >= 0x30 && code <= 0x39 ? code - 0x30 : letter >= 0x61 ? letter - 0x57 : base;
    if (digit >= base) return null;
    magnitude = magnitude * base + digit;
  }
  if (!isInt(magnitude)) return null;
  return negative ? 0 - magnitude : magnitude;
}

/** @param {string} source */
export function $wide_integer_text(source) {
  if (!/^[+-]?0*\d{1,19}$/.test(source)) return null;
  const wide = BigInt(source);
  return BigInt.asIntN(64, wide) === wide ? `${wide}` : null;
}

const FLOAT_TEXT = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** @param {string} source */
export function $parse_float(source) {
  if (!FLOAT_TEXT.test(source)) return /^[+-]?(?:inf|infinity|nan)$/i.test(source) ? "non-finite" : "invalid";
  const x = Number(source);
  return Number.isFinite(x) ? float(x) : "non-finite";
}

/** @param {Value} number */
export function $float(number) {
  return float(numberOf(number));
}

/** @param {number} int */
export function $byte(int) {
  return byte(int);
}

/** @param {Byte} value */
export function $byte_to_int(value) {
  return value.value;
}

/** @param {number} length */
export function $bytes_new(length) {
  return new Bytes(new Uint8Array(length));
}

/** @param {Value} seconds */
export function $duration(seconds) {
  return new Duration(numberOf(seconds));
}

/** @param {Duration} duration */
export function $duration_seconds(duration) {
  return float(duration.seconds);
}
