// Parses what follows a backslash in a pattern.

import { PatternError } from "./tree.js";

/** @import { PatternCursor, Syntax } from "./tree.js" */

const ESCAPE_CUT_SHORT = "incomplete escape sequence, reached end of pattern prematurely";

/** @type {Record<string, string>} */
const CONTROL_ESCAPES = { a: "\x07", f: "\f", t: "\t", n: "\n", r: "\r", v: "\v" };

/** @type {Record<string, string>} */
const ASSERTION_ESCAPES = { A: "text-start", z: "text-end", B: "inside", "<": "start", ">": "end" };

/**
 * @param {PatternCursor} cursor Just past the backslash.
 * @returns {Syntax}
 */
export function parseEscape(cursor) {
  const letter = cursor.next(ESCAPE_CUT_SHORT);
  if (/[0-9]/.test(letter)) throw new PatternError("backreferences are not supported");
  if ("xuU".includes(letter)) return parseHexEscape(cursor, letter);
  if ("pP".includes(letter)) return parsePropertyEscape(cursor, letter === "P");
  if ("dswDSW".includes(letter)) return cursor.node("perl", { name: letter.toLowerCase(), negated: letter < "a" });
  if (letter === "b") return cursor.node("assertion", { name: parseBoundaryName(cursor) });
  if (letter in CONTROL_ESCAPES) return cursor.node("character", { name: CONTROL_ESCAPES[letter] });
  if (letter in ASSERTION_ESCAPES) return cursor.node("assertion", { name: ASSERTION_ESCAPES[letter] });
  if (letter > "\x7f" || /[A-Za-z]/.test(letter)) throw new PatternError("unrecognized escape sequence");
  return cursor.node("character", { name: letter });
}

/**
 * @param {PatternCursor} cursor
 * @param {string} letter
 */
function parseHexEscape(cursor, letter) {
  const braced = cursor.skipIgnored().accept("{");
  const width = braced ? Infinity : letter === "x" ? 2 : letter === "u" ? 4 : 8;
  let digits = "";
  while (digits.length < width) {
    const digit = cursor.skipIgnored().next(ESCAPE_CUT_SHORT);
    if (braced && digit === "}") break;
    if (!/[0-9A-Fa-f]/.test(digit)) throw new PatternError("invalid hexadecimal digit");
    digits += digit;
  }
  cursor.skipIgnored();
  if (digits === "") throw new PatternError("hexadecimal literal empty");
  const point = parseInt(digits, 16);
  if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) {
    throw new PatternError("hexadecimal literal is not a Unicode scalar value");
  }
  return cursor.node("character", { name: String.fromCodePoint(point), byte: width === 2 });
}

/**
 * @param {PatternCursor} cursor
 * @param {boolean} negated
 */
function parsePropertyEscape(cursor, negated) {
  const first = cursor.skipIgnored().next(ESCAPE_CUT_SHORT);
  if (first === "\\") throw new PatternError("invalid Unicode character class");
  if (first !== "{") return cursor.skipIgnored().node("property", { name: first, negated });
  let query = "";
  while (!cursor.skipIgnored().accept("}")) query += cursor.next(ESCAPE_CUT_SHORT);
  const operator = ["!=", ":", "="].find((mark) => query.includes(mark));
  if (operator === undefined) return cursor.node("property", { name: query, negated });
  const split = query.indexOf(operator);
  const value = query.slice(split + operator.length);
  return cursor.node("property", { name: query.slice(0, split), value, negated: negated !== (operator === "!=") });
}

/**
 * Reads the `{start}` of `\b{start}`, and leaves the `{2}` of `\b{2}`.
 * @param {PatternCursor} cursor
 */
function parseBoundaryName(cursor) {
  const brace = cursor.at;
  if (!cursor.accept("{")) return "boundary";
  if (cursor.skipIgnored().peek() === "") {
    throw new PatternError(
      "found either the beginning of a special word boundary or a bounded repetition on a \\b with an opening " +
        "brace, but no closing brace",
    );
  }
  let name = "";
  while (/[A-Za-z-]/.test(cursor.skipIgnored().peek())) name += cursor.characters[cursor.at++];
  if (name === "") {
    cursor.at = brace;
    return "boundary";
  }
  if (!cursor.accept("}")) {
    throw new PatternError("special word boundary assertion is either unclosed or contains an invalid character");
  }
  if (/^(start|end)(-half)?$/.test(name)) return name;
  throw new PatternError(
    "unrecognized special word boundary assertion, valid choices are: start, end, start-half or end-half",
  );
}
