// Base64 and hex. `atob` accepts other texts than Aipo does, and a browser has no `Buffer`.

import { Bytes } from "../core/values.js";

const BASE64_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const HEX_DIGITS = "0123456789abcdef";

/**
 * @param {string | Bytes} source
 * @param {string} alphabet
 * @param {number} width Bits per digit.
 */
function writeDigits(source, alphabet, width) {
  const data = typeof source === "string" ? new TextEncoder().encode(source) : source.data;
  const digits = new Uint8Array(Math.ceil((data.length * 8) / width));
  for (let place = 0; place < digits.length; place++) {
    const bit = place * width;
    const at = Math.floor(bit / 8);
    const pair = (data[at] << 8) | (at + 1 < data.length ? data[at + 1] : 0);
    digits[place] = alphabet.charCodeAt((pair >> (16 - width - (bit % 8))) & (alphabet.length - 1));
  }
  return new TextDecoder().decode(digits);
}

/**
 * Null if a digit is unknown, or if what is left over is a whole digit or is not zero.
 * @param {string} digits
 * @param {Int8Array} values
 * @param {number} width Bits per digit.
 */
function readDigits(digits, values, width) {
  const data = new Uint8Array(Math.floor((digits.length * width) / 8));
  let bits = 0;
  let count = 0;
  for (let place = 0, at = 0; place < digits.length; place++) {
    const value = values[digits.charCodeAt(place)];
    if (!(value >= 0)) return null;
    bits = (bits << width) | value;
    count += width;
    if (count >= 8) {
      count -= 8;
      data[at++] = bits >> count;
      bits &= (1 << count) - 1;
    }
  }
  return count < width && bits === 0 ? new Bytes(data) : null;
}

/**
 * For each ASCII character, its value as a digit, or -1.
 * @param {string[]} alphabets
 */
function digitValues(...alphabets) {
  return Int8Array.from({ length: 128 }, (_, unit) =>
    Math.max(...alphabets.map((alphabet) => alphabet.indexOf(String.fromCharCode(unit)))),
  );
}

const BASE64_VALUES = digitValues(`${BASE64_DIGITS}+/`, `${BASE64_DIGITS}-_`);
const HEX_VALUES = digitValues(HEX_DIGITS, HEX_DIGITS.toUpperCase());

/**
 * @param {string | Bytes} data
 * @param {boolean} urlSafe
 */
export function $base64_text(data, urlSafe) {
  const digits = writeDigits(data, BASE64_DIGITS + (urlSafe ? "-_" : "+/"), 6);
  return urlSafe ? digits : digits + "=".repeat(-digits.length & 3);
}

/** @param {string} digits */
export function $base64_bytes(digits) {
  return readDigits(digits, BASE64_VALUES, 6);
}

/** @param {string | Bytes} data */
export function $hex_text(data) {
  return writeDigits(data, HEX_DIGITS, 4);
}

/** @param {string} digits */
export function $hex_bytes(digits) {
  return readDigits(digits, HEX_VALUES, 4);
}
