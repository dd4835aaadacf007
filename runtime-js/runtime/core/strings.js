// Strings: UTF-16 underneath, in NFC, measured and indexed by code point.
//
// Most programs never meet a surrogate pair or a character that combines with the one before it.
// `seen` records whether this one has, and until then lengths, indexes and `+` are JavaScript's
// own. So every String with new characters must pass through `text`.

import { MAX_LENGTH, checkLength } from "./faults.js";

export const seen = { pairs: false, marks: false };

const BEYOND_LATIN = /[^\0-\u02ff]/;
const SURROGATE = /[\ud800-\udfff]/;

/** Marks, Hangul vowels and finals, and the Kirat Rai vowels: all that NFC joins to what precedes. */
const COMBINING = /[\p{M}\u1161-\u1175\u11a8-\u11c2\u{16d67}-\u{16d68}]/u;
const COMBINING_AT = new RegExp(COMBINING.source, "uy");

/**
 * The String for well-formed JavaScript text.
 * @param {string} source
 */
export function text(source) {
  if (!BEYOND_LATIN.test(source)) return source;
  const normal = source.normalize("NFC");
  seen.pairs ||= SURROGATE.test(normal);
  seen.marks ||= COMBINING.test(normal);
  return normal;
}

/**
 * The same, for text that may be longer than the String that it was made from.
 * @param {string} source
 */
export function checkedText(source) {
  const string = text(source);
  if (string.length > MAX_LENGTH) checkLength(stringLength(string));
  return string;
}

/**
 * @param {string} string
 * @param {number} offset
 */
function combinesAt(string, offset) {
  if (!(string.charCodeAt(offset) >= 0x300)) return false;
  COMBINING_AT.lastIndex = offset;
  return COMBINING_AT.test(string);
}

/**
 * @param {string} string
 * @param {number} offset
 */
function isSecondHalf(string, offset) {
  return (string.charCodeAt(offset) & 0xfc00) === 0xdc00;
}

// Reading any part of a rope flattens all of it. Remembering how the latest concatenation ends
// lets a run of appends renormalise its seams, and know its length, without doing so.
const latestJoin = { whole: "", head: "", tail: "" };

/**
 * `left + right`, in amortised time proportional to `right`.
 * @param {string} left
 * @param {string} right
 */
export function concat(left, right) {
  if (left.length + right.length > MAX_LENGTH) checkLength(stringLength(left) + stringLength(right));
  return seen.marks || seen.pairs ? concatAtSeam(left, right) : left + right;
}

/**
 * The String for text that was put together from other Strings.
 * @param {string} pieces
 */
export function joined(pieces) {
  if (pieces.length > MAX_LENGTH) checkLength(stringLength(pieces));
  return seen.marks ? text(pieces) : pieces;
}

/**
 * @param {string} left
 * @param {string} right
 */
function concatAtSeam(left, right) {
  let head = left;
  let tail = right;
  let absorbed = "";
  if (seen.marks && combinesAt(right, 0)) {
    const known = left === latestJoin.whole && latestJoin.tail !== "";
    const end = known ? latestJoin.tail : left;
    let seam = end.length;
    do seam--;
    while (seam > 0 && (isSecondHalf(end, seam) || combinesAt(end, seam)));
    const last = end.slice(Math.max(seam, 0));
    head = (known ? latestJoin.head : "") + end.slice(0, end.length - last.length);
    tail = text(last + right);
    absorbed = last;
  }
  const whole = head + tail;
  if (seen.marks && right !== "") {
    latestJoin.whole = whole;
    latestJoin.head = head;
    latestJoin.tail = tail;
  }
  const cursor = seen.pairs && left.length >= SHORT_STRING ? findCursor(left) : undefined;
  if (cursor?.point === 0) {
    cursor.string = whole;
    cursor.length += countPoints(tail) - countPoints(absorbed);
  }
  return whole;
}

/** Below this many code units, counting afresh is cheaper than looking for a cursor. */
const SHORT_STRING = 32;

/** The lengths of the long strings last used, each with a code point whose offset is known. */
const cursors = Array.from({ length: 8 }, () => ({ string: "", length: 0, point: 0, offset: 0, used: 0 }));
let cursorClock = 0;
let latestCursor = cursors[0];

/** @param {string} string */
function findCursor(string) {
  for (const cursor of cursors) {
    if (cursor.string.length === string.length && cursor.string === string) return cursor;
  }
  return undefined;
}

/** @param {string} string */
function cursorFor(string) {
  let cursor = latestCursor.string === string ? latestCursor : findCursor(string);
  if (cursor === undefined) {
    cursor = cursors.reduce((oldest, other) => (other.used < oldest.used ? other : oldest));
    cursor.length = countPoints(string);
    cursor.point = cursor.offset = 0;
  }
  // An equal string may be another object; the one in use compares in constant time.
  cursor.string = string;
  cursor.used = ++cursorClock;
  return (latestCursor = cursor);
}

/** @param {string} string */
function countPoints(string) {
  let count = string.length;
  if (!SURROGATE.test(string)) return count;
  for (let offset = 0; offset < string.length; offset++) {
    if (isSecondHalf(string, offset)) count--;
  }
  return count;
}

/**
 * The length in code points.
 * @param {string} string
 */
export function stringLength(string) {
  if (!seen.pairs) return string.length;
  return string.length < SHORT_STRING ? countPoints(string) : cursorFor(string).length;
}

/**
 * The offset in code units of a position, in time proportional to its distance from the last one.
 * @param {string} string
 * @param {number} position From 0 to the length.
 */
export function offsetOf(string, position) {
  if (!seen.pairs || position === 0) return position;
  const cursor = string.length < SHORT_STRING ? { length: -1, point: 0, offset: 0 } : cursorFor(string);
  if (cursor.length === string.length) return position;
  let { point, offset } = cursor;
  if (position < point - position) point = offset = 0;
  else if (cursor.length >= 0 && cursor.length - position < position - point) {
    point = cursor.length;
    offset = string.length;
  }
  for (; point < position; point++) offset += isSecondHalf(string, offset + 1) ? 2 : 1;
  for (; point > position; point--) offset -= isSecondHalf(string, offset - 1) ? 2 : 1;
  cursor.point = point;
  cursor.offset = offset;
  return offset;
}

/**
 * The position of an offset in code units, such as `indexOf` gives. Linear time.
 * @param {string} string
 * @param {number} offset
 */
export function positionAt(string, offset) {
  return seen.pairs ? countPoints(string.slice(0, offset)) : offset;
}

/**
 * @param {string} string
 * @param {number} start
 * @param {number} end Positions, with `0 <= start <= end <= length`.
 */
export function substring(string, start, end) {
  return string.slice(offsetOf(string, start), offsetOf(string, end));
}

/**
 * Negative, zero or positive, ordering by code point where `<` orders by code unit.
 * @param {string} left
 * @param {string} right
 */
export function compareStrings(left, right) {
  if (!seen.pairs) return left < right ? -1 : left === right ? 0 : 1;
  let offset = 0;
  while (offset < left.length && left.charCodeAt(offset) === right.charCodeAt(offset)) offset++;
  return (left.codePointAt(offset) ?? -1) - (right.codePointAt(offset) ?? -1);
}
