// The word boundaries of UAX 29.
//
// `Intl.Segmenter` tailors them with dictionaries, so they are found here. Regular expressions
// cannot name the Word_Break property, but they can name all that its values are defined by.

import { List, pushChecked } from "../core/lists.js";

/** The values of Word_Break, each a bit so that a rule can name several. */
const WORD_BREAK = {
  other: 1,
  newline: 2,
  ignored: 4,
  flag: 8,
  katakana: 16,
  hebrew: 32,
  letter: 64,
  singleQuote: 128,
  doubleQuote: 256,
  midNumLet: 512,
  midLetter: 1024,
  midNum: 2048,
  numeric: 4096,
  connector: 8192,
  space: 16384,
};

/**
 * The first that matches gives a character's value.
 * @type {[RegExp, number][]}
 */
const WORD_BREAK_DEFINITIONS = [
  [/[\n-\r\x85\u2028\u2029]/, WORD_BREAK.newline],
  [/'/, WORD_BREAK.singleQuote],
  [/"/, WORD_BREAK.doubleQuote],
  [/[.\u2018\u2019\u2024\ufe52\uff07\uff0e]/, WORD_BREAK.midNumLet],
  [/[:\xb7\u0387\u055f\u05f4\u2027\ufe13\ufe55\uff1a]/, WORD_BREAK.midLetter],
  [/[,;\u037e\u0589\u060c\u060d\u066c\u07f8\u2044\ufe50\ufe54\uff0c\uff1b]/, WORD_BREAK.midNum],
  [/[\p{Nd}\u0600-\u0605\u066b\u06dd\u0890\u0891\u08e2\u19da\u{110bd}\u{110cd}]/u, WORD_BREAK.numeric],
  [/[\p{Pc}\u202f]/u, WORD_BREAK.connector],
  [/(?![\xa0\u2007])\p{Zs}/u, WORD_BREAK.space],
  [/(?![\u070f\u200b])[\p{Grapheme_Extend}\p{Mc}\p{Emoji_Modifier}\p{Cf}]/u, WORD_BREAK.ignored],
  [/\p{Regional_Indicator}/u, WORD_BREAK.flag],
  [/[\p{sc=Katakana}\u3031-\u3035\u309b\u309c\u30a0\u30fc\uff70]/u, WORD_BREAK.katakana],
  [/(?=\p{Lo})\p{sc=Hebrew}/u, WORD_BREAK.hebrew],
  [/[\p{Ideographic}\p{sc=Hiragana}\p{sc=Thai}\p{sc=Lao}\p{sc=Myanmar}\p{sc=Khmer}]/u, WORD_BREAK.other],
  [/[\p{sc=Tai_Le}\p{sc=New_Tai_Lue}\p{sc=Tai_Tham}\p{sc=Tai_Viet}\p{sc=Ahom}]/u, WORD_BREAK.other],
  [/[\p{Alphabetic}\xb8\u02c2-\u02d7\u02de-\u02ff\u055a-\u055c\u055e\u058a\u05f3\u070f]/u, WORD_BREAK.letter],
  [/[\ua708-\ua716\ua720\ua721\ua789\ua78a\uab5b]/, WORD_BREAK.letter],
];

/** Marks, beside its Word_Break value, a character that makes its segment a word. */
const WORD_MAKER = 32768;

/** @type {Uint16Array | undefined} */
let knownWordBreaks;

/** @param {number} scalar */
function wordBreakOf(scalar) {
  knownWordBreaks ??= new Uint16Array(0x110000);
  if (knownWordBreaks[scalar] === 0) {
    const character = String.fromCodePoint(scalar);
    const value = WORD_BREAK_DEFINITIONS.find(([pattern]) => pattern.test(character))?.[1] ?? WORD_BREAK.other;
    knownWordBreaks[scalar] = value | (/[\p{Alphabetic}\p{N}]/u.test(character) ? WORD_MAKER : 0);
  }
  return knownWordBreaks[scalar];
}

/**
 * Rules WB5 to WB13b, for the boundary between `left` and `right`.
 * @param {number} before
 * @param {number} left
 * @param {number} right
 * @param {number} after
 */
function staysInWord(before, left, right, after) {
  const { hebrew, numeric, katakana, connector, singleQuote, doubleQuote, midNumLet } = WORD_BREAK;
  const letter = WORD_BREAK.letter | hebrew;
  if (left & (letter | numeric | connector) && right & (letter | numeric | connector)) return true;
  if (left & (katakana | connector) && right & (katakana | connector)) return true;
  /** @type {(sides: number, middle: number) => number} */
  const bridges = (sides, middle) =>
    (left & sides && right & middle && after & sides) || (before & sides && left & middle && right & sides);
  return Boolean(
    bridges(letter, WORD_BREAK.midLetter | midNumLet | singleQuote) ||
      bridges(numeric, WORD_BREAK.midNum | midNumLet | singleQuote) ||
      bridges(hebrew, doubleQuote) ||
      (left & hebrew && right & singleQuote),
  );
}

const PICTOGRAPH_AT = /\p{Extended_Pictographic}/uy;

/** @param {string} string */
export function $string_words(string) {
  const { ignored, newline, space, flag } = WORD_BREAK;
  // Rule WB4: the other rules see a character and the ignored ones after it as one.
  /** @type {number[]} */
  const starts = [];
  const values = [];
  for (let offset = 0; offset < string.length; offset++) {
    const scalar = /** @type {number} */ (string.codePointAt(offset));
    const value = wordBreakOf(scalar);
    if (value & ignored && offset > 0 && !(values[values.length - 1] & newline)) {
      values[values.length - 1] |= value & WORD_MAKER;
    } else {
      pushChecked(starts, offset);
      values.push(value);
    }
    if (scalar > 0xffff) offset++;
  }
  const words = [];
  let start = 0;
  let held = values[0];
  let flags = 0;
  for (let unit = 1; unit <= values.length; unit++) {
    const left = values[unit - 1];
    const right = values[unit] ?? 0;
    const offset = starts[unit] ?? string.length;
    flags = left & flag ? flags + 1 : 0;
    PICTOGRAPH_AT.lastIndex = offset;
    const stays =
      staysInWord(unit > 1 ? values[unit - 2] : 0, left, right, values[unit + 1] ?? 0) ||
      (left & right & space && starts[unit - 1] === offset - 1) ||
      (right & flag && flags % 2 === 1) ||
      (string.charCodeAt(offset - 1) === 0x200d && PICTOGRAPH_AT.test(string));
    if (!stays) {
      if (held & WORD_MAKER) words.push(string.slice(start, offset));
      start = offset;
      held = 0;
    }
    held |= right;
  }
  return new List(words);
}
