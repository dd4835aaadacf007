// SplitMix64. A word has 64 bits, so it is a BigInt until it is reduced.

import { float } from "../core/values.js";

/**
 * @param {number} seed
 * @param {number} step
 */
function randomWord(seed, step) {
  let word = BigInt.asUintN(64, BigInt(seed) + BigInt(step) * 0x9e3779b97f4a7c15n);
  word = BigInt.asUintN(64, (word ^ (word >> 30n)) * 0xbf58476d1ce4e5b9n);
  word = BigInt.asUintN(64, (word ^ (word >> 27n)) * 0x94d049bb133111ebn);
  return word ^ (word >> 31n);
}

/**
 * @param {number} seed
 * @param {number} step
 * @param {number} low
 * @param {number} high
 */
export function $random_between(seed, step, low, high) {
  return Number(BigInt(low) + (randomWord(seed, step) % (BigInt(high) - BigInt(low) + 1n)));
}

/**
 * @param {number} seed
 * @param {number} step
 */
export function $random_fraction(seed, step) {
  return float(Number(randomWord(seed, step) >> 11n) / 2 ** 53);
}
