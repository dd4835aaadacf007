// The String primitives, but for those that find graphemes and words.

import { MAX_LENGTH, checkLength } from "../core/faults.js";
import { List, listItems, pushChecked } from "../core/lists.js";
import { checkedText, joined, offsetOf, seen, stringLength, text } from "../core/strings.js";
import { Bytes } from "../core/values.js";

/** @param {string} string */
export function $string_len(string) {
  return stringLength(string);
}

/** @param {string} string */
export function $string_byte_len(string) {
  let bytes = string.length;
  for (let offset = string.search(/[^\0-\x7f]|$/); offset < string.length; offset++) {
    const unit = string.charCodeAt(offset);
    if (unit >= 0x80) bytes += unit < 0x800 || (unit & 0xf800) === 0xd800 ? 1 : 2;
  }
  return bytes;
}

/**
 * @param {string} string
 * @param {string} part
 */
export function $string_contains(string, part) {
  return string.includes(part);
}

/**
 * @param {string} string
 * @param {string} part
 */
export function $string_starts_with(string, part) {
  return string.startsWith(part);
}

/**
 * @param {string} string
 * @param {string} part
 */
export function $string_ends_with(string, part) {
  return string.endsWith(part);
}

/**
 * The code points between two offsets, counted without disturbing the cursors of other Strings.
 * @param {string} string
 * @param {number} start
 * @param {number} end
 */
function pointsBetween(string, start, end) {
  let count = end - start;
  if (!seen.pairs) return count;
  for (let offset = start; offset < end; offset++) {
    if ((string.charCodeAt(offset) & 0xfc00) === 0xdc00) count--;
  }
  return count;
}

/**
 * @param {string} string
 * @param {string} part
 * @param {number} from
 */
export function $string_find(string, part, from) {
  const start = offsetOf(string, from);
  const found = string.indexOf(part, start);
  return found < 0 ? null : from + pointsBetween(string, start, found);
}

/**
 * @param {string} string
 * @param {string} part
 */
export function $string_rfind(string, part) {
  const found = string.lastIndexOf(part);
  return found < 0 ? null : pointsBetween(string, 0, found);
}

/** @param {string} string */
export function $string_lower(string) {
  return checkedText(string.toLowerCase());
}

/** @param {string} string */
export function $string_upper(string) {
  return checkedText(string.toUpperCase());
}

/**
 * Sigma is the only letter whose lower case depends on its neighbours.
 * @param {string} string
 */
function lowerEach(string) {
  return string.replaceAll("\u03a3", "\u03c3").toLowerCase();
}

/** @param {string} string */
export function $string_lower_each(string) {
  return checkedText(lowerEach(string));
}

/** @param {string} string */
export function $string_capitalize(string) {
  const first = /[\p{Uppercase}\p{Lowercase}]/u.exec(string);
  if (first === null) return $string_lower_each(string);
  const rest = string.slice(first.index + first[0].length);
  return checkedText(lowerEach(string.slice(0, first.index)) + first[0].toUpperCase() + lowerEach(rest));
}

const WHITE_SPACE = /\p{White_Space}/u;

/**
 * @param {string} string
 * @param {number} offset
 */
function isWhitespaceAt(string, offset) {
  const unit = string.charCodeAt(offset);
  return unit < 0x80 ? unit === 0x20 || (unit >= 0x09 && unit <= 0x0d) : WHITE_SPACE.test(string[offset]);
}

/**
 * @param {string} string
 * @param {boolean} atStart
 * @param {boolean} atEnd
 */
export function $string_trim(string, atStart, atEnd) {
  let start = 0;
  let end = string.length;
  while (atStart && start < end && isWhitespaceAt(string, start)) start++;
  while (atEnd && start < end && isWhitespaceAt(string, end - 1)) end--;
  return string.slice(start, end);
}

/**
 * @param {string} string
 * @param {string} old
 * @param {string} replacement
 */
export function $string_replace(string, old, replacement) {
  const short = string.length * replacement.length <= MAX_LENGTH;
  if (short && !replacement.includes("$")) return joined(string.replaceAll(old, replacement));
  const kept = string.split(old);
  checkLength(stringLength(string) + (kept.length - 1) * (stringLength(replacement) - stringLength(old)));
  return joined(kept.join(replacement));
}

/**
 * @param {string} string
 * @param {number} count
 */
export function $string_repeat(string, count) {
  return joined(string.repeat(count));
}

/**
 * @param {string} string
 * @param {string} separator
 * @param {number} most
 */
export function $string_split(string, separator, most) {
  if (most >= string.length) return new List(string.split(separator));
  /** @type {string[]} */
  const fields = [];
  let start = 0;
  for (let end; fields.length < most && (end = string.indexOf(separator, start)) >= 0; ) {
    pushChecked(fields, string.slice(start, end));
    start = end + separator.length;
  }
  fields.push(string.slice(start));
  return new List(fields);
}

/** @param {string} string */
export function $string_split_whitespace(string) {
  const fields = [];
  let start = 0;
  for (let offset = 0; offset <= string.length; offset++) {
    if (offset < string.length && !isWhitespaceAt(string, offset)) continue;
    if (start < offset) fields.push(string.slice(start, offset));
    start = offset + 1;
  }
  return new List(fields);
}

/** @param {string} string */
export function $string_lines(string) {
  const lines = string.includes("\r") ? string.split(/\r?\n/) : string.split("\n");
  if (lines[lines.length - 1] === "") lines.pop();
  return new List(lines);
}

/**
 * @param {string} separator
 * @param {List} list
 */
export function $string_join(separator, list) {
  const parts = listItems(list);
  let units = (parts.length - 1) * separator.length;
  for (const part of parts) {
    if (typeof part !== "string") return null;
    units += part.length;
  }
  if (units > MAX_LENGTH) {
    const separators = (parts.length - 1) * stringLength(separator);
    checkLength(parts.reduce((length, part) => length + stringLength(part), separators));
  }
  return joined(parts.join(separator));
}

/** @param {string} string */
export function $string_code_points(string) {
  /** @type {number[]} */
  const scalars = [];
  for (let offset = 0; offset < string.length; offset++) {
    const scalar = /** @type {number} */ (string.codePointAt(offset));
    pushChecked(scalars, scalar);
    if (scalar > 0xffff) offset++;
  }
  return new List(scalars);
}

/** @param {List} list */
export function $string_from_code_points(list) {
  const scalars = listItems(list);
  let string = "";
  for (let start = 0; start < scalars.length; start += 4096) {
    string += String.fromCodePoint(...scalars.slice(start, start + 4096));
  }
  return text(string);
}

const UTF8_ENCODER = new TextEncoder();

/** @param {string} string */
export function $utf8_encode(string) {
  return new Bytes(UTF8_ENCODER.encode(string));
}

/** @param {string} string */
export function $is_identifier(string) {
  return /^[\p{Alphabetic}_][\p{Alphabetic}\p{N}_]*$/u.test(string);
}
