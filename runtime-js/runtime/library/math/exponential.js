// Exponentials, logarithms, powers and `hypot`, with the bits of Rust's `libm`.
//
// The methods and coefficients are those of fdlibm and musl, which that crate follows too. The
// order of the operations decides the last bit, so none may be rearranged.

import { fromWords, highWord, leadingPart, lowWord, magnitudeWord, powerOfTwo, scaledByTwo } from "./bits.js";

const LN2_HEAD = 0.6931471803691238;
const LN2_TAIL = 1.9082149292705877e-10;

/**
 * The `c` for which `exp(r)` is `1 + r + r * c / (2 - c)`.
 * @param {number} r Within half of `ln 2` of zero.
 */
function expCorrection(r) {
  const z = r * r;
  const far = 6.613756321437934e-5 + z * (-1.6533902205465252e-6 + z * 4.1381367970572385e-8);
  return r - z * (0.16666666666666602 + z * (-0.0027777777777015593 + z * far));
}

/** @param {number} x */
export function portableExp(x) {
  if (x > 709.782712893384) return Infinity;
  if (x < -745.1332191019411) return 0;
  const size = magnitudeWord(x);
  if (size <= 0x3e300000) return 1 + x;
  const sign = x < 0 ? -1 : 1;
  const twos = size <= 0x3fd62e42 ? 0 : size < 0x3ff0a2b2 ? sign : (Math.LOG2E * x + 0.5 * sign) | 0;
  const head = x - twos * LN2_HEAD;
  const tail = twos * LN2_TAIL;
  const r = head - tail;
  const c = expCorrection(r);
  return scaledByTwo(1 + ((r * c) / (2 - c) - tail + head), twos);
}

/** What `splitLog` found: `ln x` is `twos * ln 2 + f - halfSquare + rest`. */
const logParts = { twos: 0.5, f: 0.5, halfSquare: 0.5, rest: 0.5 };

/** @param {number} x Positive. */
function splitLog(x) {
  const subnormal = highWord(x) < 0x00100000;
  const normal = subnormal ? x * 2 ** 54 : x;
  // Moves the fraction to between the square roots of 1/2 and 2.
  const high = highWord(normal) + (0x3ff00000 - 0x3fe6a09e);
  const f = fromWords((high & 0xfffff) + 0x3fe6a09e, lowWord(normal)) - 1;
  const s = f / (2 + f);
  const z = s * s;
  const w = z * z;
  const even = w * (0.3999999999940942 + w * (0.22222198432149784 + w * 0.15313837699209373));
  const odd = z * (0.6666666666666735 + w * (0.2857142874366239 + w * (0.1818357216161805 + w * 0.14798198605116586)));
  logParts.twos = (high >>> 20) - 0x3ff - (subnormal ? 54 : 0);
  logParts.f = f;
  logParts.halfSquare = 0.5 * f * f;
  logParts.rest = s * (logParts.halfSquare + (odd + even));
  return logParts;
}

/** @param {number} x Positive. */
export function portableLog(x) {
  const { twos, f, halfSquare, rest } = splitLog(x);
  return rest + twos * LN2_TAIL - halfSquare + f + twos * LN2_HEAD;
}

/**
 * The logarithm to a base whose logarithms of e and of 2 are each given as a head and a tail.
 * @param {number} x Positive.
 * @param {number} eHead
 * @param {number} eTail
 * @param {number} twoHead
 * @param {number} twoTail
 */
function logToBase(x, eHead, eTail, twoHead, twoTail) {
  const { twos, f, halfSquare, rest } = splitLog(x);
  const head = leadingPart(f - halfSquare);
  const tail = f - head - halfSquare + rest;
  const whole = twos * twoHead;
  const large = head * eHead;
  const small = twos * twoTail + (tail + head) * eTail + tail * eHead;
  const sum = whole + large;
  return small + (whole - sum + large) + sum;
}

/** @param {number} x Positive. */
export function portableLog2(x) {
  return logToBase(x, 1.4426950407214463, 1.6751713164886512e-10, 1, 0);
}

/** @param {number} x Positive. */
export function portableLog10(x) {
  return logToBase(x, 0.4342944818781689, 2.5082946711645275e-11, 0.30102999566361177, 3.694239077158931e-13);
}

/**
 * @param {number} x
 * @param {number} y
 * @returns {number}
 */
export function portablePow(x, y) {
  if (y === 0 || x === 1) return 1;
  if (y === 1) return x;
  if (y === -1) return 1 / x;
  if (y === 2) return x * x;
  if (highWord(x) < 0) {
    if (x !== 0 && !Number.isInteger(y)) return NaN;
    return Math.abs(y % 2) === 1 ? -portablePow(-x, y) : portablePow(-x, y);
  }
  if (y === 0.5) return Math.sqrt(x);
  if (x === 0) return y < 0 ? Infinity : 0;
  if (magnitudeWord(y) <= 0x41e00000) return ordinaryPow(x, y);
  // So large an exponent overflows or underflows unless the base is next to 1.
  const high = highWord(x);
  if (magnitudeWord(y) > 0x43f00000 || high < 0x3fefffff || high > 0x3ff00000) return x < 1 === y < 0 ? Infinity : 0;
  const t = x - 1;
  const u = 1.4426950216293335 * t;
  const v = t * 1.9259629911266175e-8 - t * t * (0.5 - t * (1 / 3 - t * 0.25)) * Math.LOG2E;
  const head = leadingPart(u + v);
  return twoToProduct(y, head, v - (head - u));
}

/**
 * Finds `log2 x` to more than a Float's precision, as a head and a tail.
 * @param {number} x Positive.
 * @param {number} y
 */
function ordinaryPow(x, y) {
  const subnormal = highWord(x) < 0x00100000;
  const normal = subnormal ? x * 2 ** 53 : x;
  const fraction = highWord(normal) & 0xfffff;
  const halved = fraction >= 0xbb67a;
  const middling = fraction > 0x3988e && !halved;
  const twos = (highWord(normal) >> 20) - 0x3ff - (subnormal ? 53 : 0) + (halved ? 1 : 0);
  const high = fraction | (halved ? 0x3fe00000 : 0x3ff00000);
  const m = fromWords(high, lowWord(normal));
  const centre = middling ? 1.5 : 1;
  const centreLogHead = middling ? 0.5849624872207642 : 0;
  const centreLogTail = middling ? 1.350039202129749e-8 : 0;

  // s = (m - centre) / (m + centre)
  const difference = m - centre;
  const reciprocal = 1 / (m + centre);
  const s = difference * reciprocal;
  const sHead = leadingPart(s);
  const sumHead = fromWords(((high >> 1) | 0x20000000) + (middling ? 0xc0000 : 0x80000), 0);
  const sTail = reciprocal * (difference - sHead * sumHead - sHead * (m - (sumHead - centre)));

  // p = s * (3 + s^2 + r), which is 3/2 of ln(m / centre)
  const z = s * s;
  const far = 0.272728123808534 + z * (0.23066074577556175 + z * 0.20697501780033842);
  const series = 0.5999999999999946 + z * (0.4285714285785502 + z * (0.33333332981837743 + z * far));
  const r = z * z * series + sTail * (sHead + s);
  const factorHead = leadingPart(3 + sHead * sHead + r);
  const factorTail = r - (factorHead - 3 - sHead * sHead);
  const u = sHead * factorHead;
  const v = sTail * factorHead + factorTail * s;
  const pHead = leadingPart(u + v);
  const pTail = v - (pHead - u);

  const large = 0.9617967009544373 * pHead;
  const small = -7.028461650952758e-9 * pHead + pTail * 0.9617966939259756 + centreLogTail;
  const head = leadingPart(large + small + centreLogHead + twos);
  return twoToProduct(y, head, small - (head - twos - centreLogHead - large));
}

/**
 * `2^(y * (head + tail))`
 * @param {number} y
 * @param {number} head
 * @param {number} tail
 */
function twoToProduct(y, head, tail) {
  const yHead = leadingPart(y);
  const small = (y - yHead) * head + y * tail;
  const large = yHead * head;
  const product = small + large;
  if (product > 1024 || (product === 1024 && small + 8.008566259537294e-17 > product - large)) return Infinity;
  if (product < -1075 || (product === -1075 && small <= product - large)) return 0;
  const twos = magnitudeWord(product) > 0x3fe00000 ? Math.trunc(product + (product < 0 ? -0.5 : 0.5)) : 0;
  const fraction = large - twos;
  const t = leadingPart(small + fraction);
  const u = t * 0.6931471824645996;
  const v = (small - (t - fraction)) * Math.LN2 + t * -1.904654299957768e-9;
  const r = u + v;
  const error = v - (r - u);
  const c = expCorrection(r);
  return scaledByTwo(1 - ((r * c) / (c - 2) - (error + r * error) - r), twos);
}

/**
 * What rounding `x * x` loses.
 * @param {number} x
 */
function squareError(x) {
  const spread = x * 134217729;
  const head = x - spread + spread;
  const tail = x - head;
  return head * head - x * x + 2 * head * tail + tail * tail;
}

/**
 * @param {number} x
 * @param {number} y
 */
export function portableHypot(x, y) {
  const long = Math.max(Math.abs(x), Math.abs(y));
  const short = Math.min(Math.abs(x), Math.abs(y));
  const longExponent = (highWord(long) >> 20) - 0x3ff;
  const shortExponent = (highWord(short) >> 20) - 0x3ff;
  if (short === 0 || longExponent - shortExponent > 64) return long + short;
  const scale = powerOfTwo(longExponent > 510 ? 700 : shortExponent < -450 ? -700 : 0);
  const a = long / scale;
  const b = short / scale;
  return scale * Math.sqrt(squareError(b) + squareError(a) + b * b + a * a);
}
