// The two 32-bit halves of a Float.

const FLOAT_BITS = new DataView(new ArrayBuffer(8));

/**
 * The sign, the exponent and the first 20 bits of the fraction, as a signed integer.
 * @param {number} x
 */
export function highWord(x) {
  FLOAT_BITS.setFloat64(0, x, true);
  return FLOAT_BITS.getInt32(4, true);
}

/** @param {number} x */
export function lowWord(x) {
  FLOAT_BITS.setFloat64(0, x, true);
  return FLOAT_BITS.getInt32(0, true);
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
  FLOAT_BITS.setInt32(4, high, true);
  FLOAT_BITS.setInt32(0, low, true);
  return FLOAT_BITS.getFloat64(0, true);
}

/**
 * The leading 21 bits. The product of two such numbers is exact.
 * @param {number} x
 */
export function leadingPart(x) {
  return fromWords(highWord(x), 0);
}

/** @param {number} exponent From -1022 to 1023. */
export function powerOfTwo(exponent) {
  return fromWords((exponent + 1023) << 20, 0);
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
