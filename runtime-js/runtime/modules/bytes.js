// Floats and text inside Bytes.

import { nonFinite } from "../core/faults.js";
import { text } from "../core/strings.js";
import { float, numberOf } from "../core/values.js";

/** @import { Bytes, Value } from "../core/values.js" */

const floatField = new DataView(new ArrayBuffer(8));

/**
 * @param {Bytes} bytes
 * @param {number} at
 * @param {number} size
 * @param {boolean} bigEndian
 */
export function $read_float(bytes, at, size, bigEndian) {
  for (let offset = 0; offset < size; offset++) floatField.setUint8(offset, bytes.data[at + offset]);
  const number = size === 4 ? floatField.getFloat32(0, !bigEndian) : floatField.getFloat64(0, !bigEndian);
  if (!Number.isFinite(number)) throw nonFinite();
  return float(number);
}

/**
 * @param {Bytes} bytes
 * @param {number} at
 * @param {number} size
 * @param {boolean} bigEndian
 * @param {Value} number
 */
export function $write_float(bytes, at, size, bigEndian, number) {
  if (size === 4) floatField.setFloat32(0, numberOf(number), !bigEndian);
  else floatField.setFloat64(0, numberOf(number), !bigEndian);
  for (let offset = 0; offset < size; offset++) bytes.data[at + offset] = floatField.getUint8(offset);
  return null;
}

const STRICT_UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * The String, or null if the data is not UTF-8. A byte order mark is kept.
 * @param {Uint8Array} data
 */
export function decodeUtf8(data) {
  try {
    return text(STRICT_UTF8.decode(data));
  } catch {
    return null;
  }
}

/** @param {Bytes} bytes */
export function $utf8_text(bytes) {
  return decodeUtf8(bytes.data);
}
