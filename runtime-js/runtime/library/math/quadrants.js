// Reduces an angle to within an eighth of a turn of zero, with the bits of Rust's `libm`.
//
// The methods and constants are those of fdlibm, which that crate follows too.

import { fromWords, highWord, lowWord, magnitudeWord, powerOfTwo } from "./bits.js";

/** What `reduceAngle` found: the angle is `quadrant * π/2 + head + tail`, less whole turns. */
const reducedAngle = { quadrant: 0, head: 0.5, tail: 0.5 };

/** @param {number} x Beyond π/4 in magnitude. */
export function reduceAngle(x) {
  const magnitude = Math.abs(x);
  if (highWord(magnitude) < 0x413921fb) reduceModestAngle(magnitude);
  else reduceHugeAngle(magnitude);
  if (x < 0) {
    reducedAngle.quadrant = -reducedAngle.quadrant & 3;
    reducedAngle.head = -reducedAngle.head;
    reducedAngle.tail = -reducedAngle.tail;
  }
  return reducedAngle;
}

/**
 * Subtracts π/2 in up to three pieces, as far as cancellation calls for.
 * @param {number} x Positive.
 */
function reduceModestAngle(x) {
  const high = highWord(x);
  const nearMultiple = (high & 0xfffff) === 0x921fb || high === 0x4012d97c;
  const simple = high <= 0x401c463b && !nearMultiple;
  const few = high <= 0x4002d97c ? 1 : high <= 0x400f6a7a ? 2 : high <= 0x4015fdbc ? 3 : 4;
  // Adding and subtracting this rounds to the nearest integer, ties to even.
  const rounder = 1.5 * 2 ** 52;
  const n = simple ? few : x * 0.6366197723675814 + rounder - rounder;
  let r = x - n * 1.5707963267341256;
  let w = n * 6.077100506506192e-11;
  for (let round = 0; !simple && round < 2; round++) {
    const bitsLost = (high >> 20) - (magnitudeWord(r - w) >> 20);
    if (bitsLost <= (round === 0 ? 16 : 49)) break;
    const before = r;
    const piece = n * (round === 0 ? 6.077100506303966e-11 : 2.0222662487111665e-21);
    r = before - piece;
    w = n * (round === 0 ? 2.0222662487959506e-21 : 8.4784276603689e-32) - (before - r - piece);
  }
  reducedAngle.quadrant = n & 3;
  reducedAngle.head = r - w;
  reducedAngle.tail = r - reducedAngle.head - w;
}

const DIGIT_BASE = 2 ** 24;

/** The fraction of 2/π, in base 2^24. */
const TWO_OVER_PI = [
  0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb, 0xc561b7,
  0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c,
  0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11,
  0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7,
  0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b, 0x6babf0, 0xcfbc20, 0x9af436, 0x1da9e3, 0x91615e,
];

/** π/2, in pieces of 24 bits. */
const HALF_PI_PIECES = [
  1.570796251296997, 7.549789415861596e-8, 5.390302529957765e-15, 3.282003415807913e-22, 1.270655753080676e-29,
];

/**
 * Payne and Hanek's method: multiplies by only those digits of 2/π that decide the last quadrants
 * and the fraction, and takes more if the fraction starts with zeros.
 * @param {number} x Positive.
 */
function reduceHugeAngle(x) {
  const exponent = (highWord(x) >> 20) - (0x3ff + 23);
  const scaled = fromWords((highWord(x) & 0xfffff) | ((0x3ff + 23) << 20), lowWord(x));
  const digits = [scaled, scaled * DIGIT_BASE, scaled * DIGIT_BASE ** 2].map((y) => Math.floor(y % DIGIT_BASE));
  const first = Math.max(Math.trunc((exponent - 3) / 24), 0);
  for (let last = first + 4; ; ) {
    let product = 0n;
    for (let place = first; place <= last; place++) {
      const column = digits.reduce((sum, digit, shift) => sum + digit * (TWO_OVER_PI[place - shift] ?? 0), 0);
      product = (product << 24n) + BigInt(column);
    }
    const fractionBits = 24 * (last + 1) - exponent;
    const fraction = BigInt.asIntN(fractionBits, product);
    const pieces = [];
    for (let rest = fraction < 0n ? -fraction : fraction; rest > 0n; rest >>= 24n) {
      pieces.push(Number(rest & 0xffffffn) * powerOfTwo(24 * pieces.length - fractionBits));
    }
    if (pieces.length > 4) {
      reducedAngle.quadrant = Number(((product - fraction) >> BigInt(fractionBits)) & 3n);
      return multiplyByHalfPi(pieces.reverse(), fraction < 0n ? -1 : 1);
    }
    last += 5 - pieces.length;
  }
}

/**
 * @param {number[]} pieces Of a fraction of a quadrant, the largest first.
 * @param {number} sign
 */
function multiplyByHalfPi(pieces, sign) {
  const terms = pieces.map((_, place) =>
    HALF_PI_PIECES.reduce((sum, factor, shift) => sum + factor * (pieces[place - shift] ?? 0), 0),
  );
  const head = terms.reduceRight((sum, term) => sum + term);
  reducedAngle.head = sign * head;
  reducedAngle.tail = sign * terms.reduce((sum, term) => sum + term, -head);
}
