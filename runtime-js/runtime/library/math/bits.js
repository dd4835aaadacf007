// The two 32-bit halves of a Float, on a little-endian host.

const FLOAT_CELL = new Float64Array(1);
const FLOAT_WORDS = new Int32Array(FLOAT_CELL.buffer);

/**
 * The sign, the exponent and the first 20 bits of the fraction, as a signed integer.
 * @param {number} x
 */
export function highWord(x) {
  FLOAT_CELL[0] = x;
  return FLOAT_WORDS[1];
}

/** @param {number} x */
export function lowWord(x) {
  FLOAT_CELL[0] = x;
  return FLOAT_WORDS[0];
}

/**
 * The high word without the sign. Comparing it to a constant is comparing magnitudes.
 * @param {number} x
 */
export function magnitudeWord(x) {
  return highWord(x) & 0x7fffffff;
}

/**
 * @param {number} high
 * @param {number} low
 */
export function fromWords(high, low) {
  FLOAT_WORDS[1] = high;
  FLOAT_WORDS[0] = low;
  return FLOAT_CELL[0];
}

/**
 * The leading 21 bits. The product of two such numbers is exact.
 * @param {number} x
 */
export function leadingPart(x) {
  FLOAT_CELL[0] = x;
  FLOAT_WORDS[0] = 0;
  return FLOAT_CELL[0];
}

const POWERS_OF_TWO = new Float64Array(2046).map((_, index) => fromWords((index + 1) << 20, 0));

/** @param {number} exponent From -1022 to 1023. */
export function powerOfTwo(exponent) {
  return POWERS_OF_TWO[exponent + 1022];
}

/**
 * `x * 2^exponent`, rounded once.
 * @param {number} x Near 1.
 * @param {number} exponent
 */
export function scaledByTwo(x, exponent) {
  const half = exponent >> 1;
  return x * powerOfTwo(half) * powerOfTwo(exponent - half);
}
