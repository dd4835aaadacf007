// Operators on values of any kind, Failures aside. Emitted code has its own for known kinds.

import { divisionByZero, intOverflow, fault, mismatch, nonFinite } from "./faults.js";
import { List, concatLists } from "./lists.js";
import { compareStrings, concat } from "./strings.js";
import { Byte, Duration, MAX_INT, Range, float, isInt, isNumber, kindOf, numberOf } from "./values.js";

/** @import { Value } from "./values.js" */

/**
 * Small enough that V8 always inlines it.
 * @param {number} x
 */
export function finite(x) {
  if (x - x === 0) return x;
  throw nonFinite();
}

/**
 * Why a Float quotient is not finite. The dividend may not have been checked.
 * @param {number} dividend
 * @param {number} divisor
 */
export function badQuotient(dividend, divisor) {
  return divisor === 0 && Number.isFinite(dividend) ? divisionByZero() : nonFinite();
}

/**
 * @param {number} left
 * @param {"+" | "-" | "*"} symbol
 * @param {number} right
 */
export function overflowOf(left, symbol, right) {
  const [a, b] = [BigInt(left), BigInt(right)];
  const exact = symbol === "+" ? a + b : symbol === "-" ? a - b : a * b;
  if (exact === BigInt.asIntN(64, exact)) return intOverflow(exact);
  return fault("OVERFLOW", `integer overflow: ${left} * ${right} exceeded i64 representation`);
}

/** @param {Value} value */
function isWhole(value) {
  return isInt(value) || value instanceof Byte;
}

/**
 * @param {string} expected
 * @param {Value} left
 * @param {Value} right
 */
function badOperands(expected, left, right) {
  const [a, b] = [left, right].map((value) => (value instanceof Byte ? "Int" : kindOf(value)));
  return mismatch(expected, `${a} and ${b}`);
}

/**
 * The value for the result of `+`, `-` or `*` on two numbers.
 * @param {number} result
 * @param {Value} left
 * @param {"+" | "-" | "*"} symbol
 * @param {Value} right
 */
function numericResult(result, left, symbol, right) {
  if (!isWhole(left) || !isWhole(right)) return float(finite(result));
  if (result > MAX_INT || result < -MAX_INT) throw overflowOf(numberOf(left), symbol, numberOf(right));
  return result + 0;
}

/**
 * @param {Value} left
 * @param {Value} right
 */
export function addValues(left, right) {
  if (isNumber(left) && isNumber(right)) return numericResult(numberOf(left) + numberOf(right), left, "+", right);
  if (typeof left === "string" && typeof right === "string") return concat(left, right);
  if (left instanceof List && right instanceof List) return concatLists(left, right);
  if (left instanceof Duration && right instanceof Duration) return new Duration(finite(left.seconds + right.seconds));
  throw badOperands("Int, Float, String, List, or Duration", left, right);
}

/**
 * @param {Value} left
 * @param {Value} right
 */
export function subtractValues(left, right) {
  if (isNumber(left) && isNumber(right)) return numericResult(numberOf(left) - numberOf(right), left, "-", right);
  if (left instanceof Duration && right instanceof Duration) return new Duration(finite(left.seconds - right.seconds));
  throw badOperands("Int, Float, or Duration", left, right);
}

/**
 * @param {Value} left
 * @param {Value} right
 */
export function multiplyValues(left, right) {
  if (isNumber(left) && isNumber(right)) return numericResult(numberOf(left) * numberOf(right), left, "*", right);
  throw badOperands("Int or Float", left, right);
}

/**
 * @param {Value} left
 * @param {Value} right
 */
export function divideValues(left, right) {
  if (!isNumber(left) || !isNumber(right)) throw badOperands("Int or Float", left, right);
  if (numberOf(right) === 0) throw divisionByZero();
  return float(finite(numberOf(left) / numberOf(right)));
}

/**
 * @param {Value} left
 * @param {Value} right
 */
function wholeDivisor(left, right) {
  if (!isWhole(left) || !isWhole(right)) throw badOperands("Int", left, right);
  if (numberOf(right) === 0) throw divisionByZero();
  return numberOf(right);
}

/**
 * @param {Value} left
 * @param {Value} right
 */
export function quotientOf(left, right) {
  const divisor = wholeDivisor(left, right);
  return Math.trunc(numberOf(left) / divisor) + 0;
}

/**
 * @param {Value} left
 * @param {Value} right
 */
export function remainderOf(left, right) {
  const divisor = wholeDivisor(left, right);
  return (numberOf(left) % divisor) + 0;
}

/**
 * Negative, zero or positive.
 * @param {Value} left
 * @param {Value} right
 */
export function compareValues(left, right) {
  if (isNumber(left) && isNumber(right)) return numberOf(left) - numberOf(right);
  if (typeof left === "string" && typeof right === "string") return compareStrings(left, right);
  if (left instanceof Duration && right instanceof Duration) return left.seconds - right.seconds;
  throw badOperands("comparable Int, Float, or String", left, right);
}

/**
 * @param {Value} start
 * @param {Value} end
 */
export function rangeOf(start, end) {
  if (isInt(start) && isInt(end)) return new Range(start, end);
  throw mismatch("Int range bounds", `${kindOf(start)} and ${kindOf(end)}`);
}

/** @param {Value} value */
export function negated(value) {
  if (isWhole(value)) return 0 - numberOf(value);
  if (isNumber(value)) return float(-numberOf(value));
  if (value instanceof Duration) return new Duration(-value.seconds);
  throw mismatch("Int, Float, or Duration", kindOf(value));
}

/** @param {Value} value */
export function truth(value) {
  if (typeof value === "boolean") return value;
  throw mismatch("Bool", kindOf(value));
}

/**
 * The count of a `repeat`, which faults as `0 < count` does.
 * @param {Value} count
 */
export function repeatCount(count) {
  return -compareValues(0, count);
}
