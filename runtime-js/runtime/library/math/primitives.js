// The primitives of the `math` module. Hosts disagree on the last bit of most of `Math`, so only
// its exactly rounded functions are used.

import { intOverflow, nonFinite } from "../../core/faults.js";
import { float, isInt, numberOf } from "../../core/values.js";
import { portableExp, portableHypot, portableLog, portableLog10, portableLog2, portablePow } from "./exponential.js";
import { portableAcos, portableAsin, portableAtan, portableAtan2, portableCos, portableSin, portableTan } from "./trigonometry.js";

/** @import { Value } from "../../core/values.js" */

/** @param {number} whole */
function roundedInt(whole) {
  if (!isInt(whole)) throw intOverflow(BigInt(whole));
  return whole + 0;
}

/** @param {number} x */
function mathResult(x) {
  if (!Number.isFinite(x)) throw nonFinite();
  return float(x);
}

/** @param {Value} x */
export function $truncate(x) {
  return roundedInt(Math.trunc(numberOf(x)));
}

/** @param {Value} x */
export function $floor(x) {
  return roundedInt(Math.floor(numberOf(x)));
}

/** @param {Value} x */
export function $ceil(x) {
  return roundedInt(Math.ceil(numberOf(x)));
}

/** @param {Value} x */
export function $float_abs(x) {
  return float(Math.abs(numberOf(x)));
}

/** @param {Value} x */
export function $sqrt(x) {
  return float(Math.sqrt(numberOf(x)));
}

/** @param {Value} x */
export function $sin(x) {
  return float(portableSin(numberOf(x)));
}

/** @param {Value} x */
export function $cos(x) {
  return float(portableCos(numberOf(x)));
}

/** @param {Value} x */
export function $tan(x) {
  return float(portableTan(numberOf(x)));
}

/** @param {Value} x */
export function $asin(x) {
  return float(portableAsin(numberOf(x)));
}

/** @param {Value} x */
export function $acos(x) {
  return float(portableAcos(numberOf(x)));
}

/** @param {Value} x */
export function $atan(x) {
  return float(portableAtan(numberOf(x)));
}

/** @param {Value} x */
export function $log(x) {
  return float(portableLog(numberOf(x)));
}

/** @param {Value} x */
export function $log2(x) {
  return float(portableLog2(numberOf(x)));
}

/** @param {Value} x */
export function $log10(x) {
  return float(portableLog10(numberOf(x)));
}

/** @param {Value} x */
export function $exp(x) {
  return mathResult(portableExp(numberOf(x)));
}

/**
 * @param {Value} y
 * @param {Value} x
 */
export function $atan2(y, x) {
  return float(portableAtan2(numberOf(y), numberOf(x)));
}

/**
 * @param {Value} x
 * @param {Value} y
 */
export function $hypot(x, y) {
  return mathResult(portableHypot(numberOf(x), numberOf(y)));
}

/**
 * @param {Value} base
 * @param {Value} exponent
 */
export function $pow(base, exponent) {
  return mathResult(portablePow(numberOf(base), numberOf(exponent)));
}

/**
 * @param {number} a
 * @param {number} b
 */
export function $bit_and(a, b) {
  return (a & b) >>> 0;
}

/**
 * @param {number} a
 * @param {number} b
 */
export function $bit_or(a, b) {
  return (a | b) >>> 0;
}

/**
 * @param {number} a
 * @param {number} b
 */
export function $bit_xor(a, b) {
  return (a ^ b) >>> 0;
}

/**
 * @param {number} a
 * @param {number} count
 */
export function $shl(a, count) {
  return count >= 0 && count < 32 ? (a << count) >>> 0 : 0;
}

/**
 * @param {number} a
 * @param {number} count
 */
export function $shr(a, count) {
  return count >= 0 && count < 32 ? a >>> count : 0;
}

/**
 * @param {number} a
 * @param {number} b
 */
export function $mul32(a, b) {
  return Math.imul(a, b) >>> 0;
}

/** @param {number} a */
export function $popcount(a) {
  const pairs = (a | 0) - ((a >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
