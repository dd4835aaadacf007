// The circular functions and their inverses, with the bits of Rust's `libm`.
//
// The methods and coefficients are those of fdlibm, which that crate follows too. The order of the
// operations decides the last bit, so none may be rearranged.

import { highWord, leadingPart, magnitudeWord } from "./bits.js";
import { reduceAngle } from "./quadrants.js";

const QUARTER_PI_WORD = 0x3fe921fb;
const HALF_PI = Math.PI / 2;

/** What `HALF_PI` lacks. */
const HALF_PI_TAIL = 6.123233995736766e-17;

const SINE_CUBIC = -0.16666666666666632;

/**
 * The series of the sine from its fifth power on.
 * @param {number} z The square of the angle.
 */
function sineSeries(z) {
  const near = 0.00833333333332249 + z * (-0.0001984126982985795 + z * 2.7557313707070068e-6);
  return near + z * (z * z) * (-2.5050760253406863e-8 + z * 1.58969099521155e-10);
}

/**
 * @param {number} x Within π/4 of zero.
 * @param {number} tail
 */
function sineNearZero(x, tail) {
  const z = x * x;
  const cube = z * x;
  return x - (z * (0.5 * tail - cube * sineSeries(z)) - tail - cube * SINE_CUBIC);
}

/**
 * @param {number} x Within π/4 of zero.
 * @param {number} tail
 */
function cosineNearZero(x, tail) {
  const z = x * x;
  const w = z * z;
  const near = z * (0.0416666666666666 + z * (-0.001388888888887411 + z * 2.480158728947673e-5));
  const far = w * w * (-2.7557314351390663e-7 + z * (2.087572321298175e-9 + z * -1.1359647557788195e-11));
  const rough = 1 - 0.5 * z;
  return rough + (1 - rough - 0.5 * z + (z * (near + far) - x * tail));
}

/**
 * @param {number} x Beyond π/4 in magnitude.
 * @param {number} lead In quadrants.
 */
function shiftedSine(x, lead) {
  const { quadrant, head, tail } = reduceAngle(x);
  const value = (quadrant + lead) & 1 ? cosineNearZero(head, tail) : sineNearZero(head, tail);
  return (quadrant + lead) & 2 ? -value : value;
}

/** @param {number} x */
export function portableSin(x) {
  const size = magnitudeWord(x);
  if (size > QUARTER_PI_WORD) return shiftedSine(x, 0);
  const z = x * x;
  return size < 0x3e500000 ? x : x + z * x * (SINE_CUBIC + z * sineSeries(z));
}

/** @param {number} x */
export function portableCos(x) {
  const size = magnitudeWord(x);
  return size > QUARTER_PI_WORD ? shiftedSine(x, 1) : size < 0x3e46a09e ? 1 : cosineNearZero(x, 0);
}

/**
 * @param {number} angle Within π/4 of zero.
 * @param {number} angleTail
 * @param {boolean} odd Gives the tangent one quadrant on.
 */
function tangentNearZero(angle, angleTail, odd) {
  // The series is slow near π/4, so there it works on the distance from it.
  const mirrored = magnitudeWord(angle) >= 0x3fe59428;
  const sign = angle < 0 ? -1 : 1;
  const x = mirrored ? HALF_PI / 2 - sign * angle + (HALF_PI_TAIL / 2 - sign * angleTail) : angle;
  const tail = mirrored ? 0 : angleTail;
  const z = x * x;
  const w = z * z;
  const oddFar = 0.0005880412408202641 + w * (7.817944429395571e-5 + w * -1.8558637485527546e-5);
  const evenFar = 0.0002464631348184699 + w * (7.140724913826082e-5 + w * 2.590730518636337e-5);
  const odds = 0.13333333333320124 + w * (0.021869488294859542 + w * (0.0035920791075913124 + w * oddFar));
  const evens = 0.05396825397622605 + w * (0.0088632398235993 + w * (0.0014562094543252903 + w * evenFar));
  const cube = z * x;
  const rest = tail + z * (cube * (odds + z * evens) + tail) + cube * 0.3333333333333341;
  const tangent = x + rest;
  if (mirrored) {
    const unit = odd ? -1 : 1;
    return sign * (unit - 2 * (x + (rest - (tangent * tangent) / (tangent + unit))));
  }
  if (!odd) return tangent;
  const head = leadingPart(tangent);
  const inverse = -1 / tangent;
  const inverseHead = leadingPart(inverse);
  return inverseHead + inverse * (1 + inverseHead * head + inverseHead * (rest - (head - x)));
}

/** @param {number} x */
export function portableTan(x) {
  const size = magnitudeWord(x);
  if (size <= QUARTER_PI_WORD) return size < 0x3e400000 ? x : tangentNearZero(x, 0, false);
  const { quadrant, head, tail } = reduceAngle(x);
  return tangentNearZero(head, tail, (quadrant & 1) === 1);
}

/**
 * `asin(x) / x - 1`
 * @param {number} z The square of `x`, at most 1/4.
 */
function arcsineExcess(z) {
  const far = -0.04005553450067941 + z * (0.0007915349942898145 + z * 3.479331075960212e-5);
  const above = z * (0.16666666666666666 + z * (-0.3255658186224009 + z * (0.20121253213486293 + z * far)));
  const near = 2.0209457602335057 + z * (-0.6882839716054533 + z * 0.07703815055590194);
  return above / (1 + z * (-2.403394911734414 + z * near));
}

/** @param {number} x From -1 to 1. */
export function portableAsin(x) {
  const size = magnitudeWord(x);
  if (size < 0x3fe00000) return size < 0x3e500000 ? x : x + x * arcsineExcess(x * x);
  const z = (1 - Math.abs(x)) * 0.5;
  const root = Math.sqrt(z);
  const excess = arcsineExcess(z);
  const sign = x < 0 ? -1 : 1;
  if (size >= 0x3fef3333) return sign * (HALF_PI - (2 * (root + root * excess) - HALF_PI_TAIL));
  const head = leadingPart(root);
  const tail = (z - head * head) / (root + head);
  return sign * (HALF_PI / 2 - (2 * root * excess - (HALF_PI_TAIL - 2 * tail) - (HALF_PI / 2 - 2 * head)));
}

/** @param {number} x From -1 to 1. */
export function portableAcos(x) {
  if (Math.abs(x) === 1) return x < 0 ? Math.PI : 0;
  if (Math.abs(x) < 0.5) return HALF_PI - (x - (HALF_PI_TAIL - x * arcsineExcess(x * x)));
  const z = (1 - Math.abs(x)) * 0.5;
  const root = Math.sqrt(z);
  const excess = arcsineExcess(z) * root;
  if (x < 0) return 2 * (HALF_PI - (root + (excess - HALF_PI_TAIL)));
  const head = leadingPart(root);
  return 2 * (head + (excess + (z - head * head) / (root + head)));
}

/**
 * `head + tail + atan(x)`
 * @param {number} head
 * @param {number} tail
 * @param {number} x Within 7/16 of zero.
 */
function arctangentFrom(head, tail, x) {
  const z = x * x;
  const w = z * z;
  const oddFar = 0.06661073137387531 + w * (0.049768779946159324 + w * 0.016285820115365782);
  const evenFar = -0.0769187620504483 + w * (-0.058335701337905735 + w * -0.036531572744216916);
  const odds = z * (0.3333333333333293 + w * (0.14285714272503466 + w * (0.09090887133436507 + w * oddFar)));
  const evens = w * (-0.19999999999876483 + w * (-0.11111110405462356 + w * evenFar));
  return head - (x * (odds + evens) - tail - x);
}

/**
 * @param {number} x
 * @returns {number}
 */
export function portableAtan(x) {
  if (x < 0) return -portableAtan(-x);
  const size = magnitudeWord(x);
  if (size < 0x3e400000) return x;
  if (size < 0x3fdc0000) return arctangentFrom(0, 0, x);
  if (size < 0x3fe60000) return arctangentFrom(0.4636476090008061, 2.2698777452961687e-17, (2 * x - 1) / (2 + x));
  if (size < 0x3ff30000) return arctangentFrom(HALF_PI / 2, HALF_PI_TAIL / 2, (x - 1) / (x + 1));
  if (size < 0x40038000) return arctangentFrom(0.982793723247329, 1.3903311031230998e-17, (x - 1.5) / (1 + 1.5 * x));
  return size < 0x44100000 ? arctangentFrom(HALF_PI, HALF_PI_TAIL, -1 / x) : HALF_PI;
}

/**
 * @param {number} y
 * @param {number} x
 */
export function portableAtan2(y, x) {
  const sign = highWord(y) < 0 ? -1 : 1;
  const leftward = highWord(x) < 0;
  if (y === 0) return leftward ? sign * Math.PI : y;
  if (x === 0 || magnitudeWord(y) - magnitudeWord(x) > 64 << 20) return sign * HALF_PI;
  const acute = portableAtan(Math.abs(y / x));
  return sign * (leftward ? Math.PI - (acute - 2 * HALF_PI_TAIL) : acute);
}
