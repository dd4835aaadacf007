// Writes what matches one character as an operand of a `RegExp` class, for the flag `v`.
//
// Case is folded here, set by set, because a pattern may ignore case in one part only.

import { propertyEscape } from "./properties.js";
import { PatternError } from "./tree.js";

/** @import { Syntax } from "./tree.js" */

/** @type {Record<string, string>} */
export const ASCII_CLASSES = {
  alnum: "[0-9A-Za-z]",
  alpha: "[A-Za-z]",
  ascii: "[\\0-\\x7f]",
  blank: "[\\t ]",
  cntrl: "[\\0-\\x1f\\x7f]",
  digit: "[0-9]",
  graph: "[\\x21-\\x7e]",
  lower: "[a-z]",
  print: "[\\x20-\\x7e]",
  punct: "[\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e]",
  space: "[\\t-\\r ]",
  upper: "[A-Z]",
  word: "[0-9A-Za-z_]",
  xdigit: "[0-9A-Fa-f]",
};

/** @type {Record<string, [ascii: string, unicode: string]>} */
const PERL_CLASSES = {
  d: [ASCII_CLASSES.digit, "\\p{Nd}"],
  s: [ASCII_CLASSES.space, "\\p{White_Space}"],
  w: [ASCII_CLASSES.word, "[\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}]"],
};

const SPLITS_CHARACTERS = "pattern can match invalid UTF-8";
const UNICODE_IS_OFF = "Unicode not allowed here";

/**
 * @param {string} letter `d`, `s` or `w`.
 * @param {string} flags
 */
export function perlClass(letter, flags) {
  return PERL_CLASSES[letter][flags.includes("u") ? 1 : 0];
}

/**
 * @param {Syntax} syntax A character, a dot or any kind of class.
 * @returns {string}
 */
export function setSource(syntax) {
  const { kind, flags } = syntax;
  if (kind === "character") return foldedSet(characterSource(syntax), flags);
  if (kind !== "dot") return classItemSource(syntax);
  if (!flags.includes("u")) throw new PatternError(SPLITS_CHARACTERS);
  return flags.includes("s") ? "[\\0-\\u{10ffff}]" : complementOf(flags.includes("R") ? "\\r\\n" : "\\n");
}

/** @param {Syntax} character */
function characterSource({ name, byte, flags }) {
  if (byte && name > "\x7f" && !flags.includes("u")) throw new PatternError(SPLITS_CHARACTERS);
  return /[0-9A-Za-z]/.test(name) ? name : `\\u{${name.codePointAt(0)?.toString(16)}}`;
}

/**
 * @param {Syntax} item
 * @returns {string}
 */
function classItemSource(item) {
  const { kind, name, flags } = item;
  const parts = item.parts.map(classItemSource);
  if (kind === "character") {
    const source = characterSource(item);
    if (name > "\x7f" && !flags.includes("u")) throw new PatternError(UNICODE_IS_OFF);
    return source;
  }
  if (kind === "range") return `[${parts.join("-")}]`;
  if (kind === "union") return `[${parts.join("")}]`;
  if (kind === "perl") return negatedIfAsked(perlClass(name, flags), item);
  if (kind === "ascii") return negatedIfAsked(foldedSet(ASCII_CLASSES[name], flags), item);
  if (kind === "class") return negatedIfAsked(foldedSet(parts[0], flags), item);
  if (kind === "property") {
    if (!flags.includes("u")) throw new PatternError(UNICODE_IS_OFF);
    return negatedIfAsked(foldedSet(propertyEscape(name, item.value), flags), item);
  }
  const [left, right] = parts.map((part) => `[${foldedSet(part, flags)}]`);
  if (kind !== "~~") return `[${left}${kind}${right}]`;
  // Each operand is written twice, so a chain of these would double at each step.
  return listedSet(`[[${left}--${right}][${right}--${left}]]`);
}

/**
 * @param {string} set
 * @param {Syntax} item
 */
function negatedIfAsked(set, { negated, flags }) {
  if (!negated) return set;
  if (!flags.includes("u")) throw new PatternError(SPLITS_CHARACTERS);
  return complementOf(set);
}

/**
 * Node 20 mishandles `[^...]` in several places under the flag `v`; a difference is reliable.
 * @param {string} operands
 */
function complementOf(operands) {
  return `[[\\0-\\u{10ffff}]--[${operands}]]`;
}

/**
 * The code points from `start` to before `end`, without the surrogates.
 * @param {number} start
 * @param {number} end
 */
function codePointRun(start, end) {
  let run = "";
  for (let point = start; point < end; point++) {
    if (point < 0xd800 || point > 0xdfff) run += String.fromCodePoint(point);
  }
  return run;
}

let everyCharacter = "";

/**
 * A long set, rewritten as plain ranges.
 * @param {string} set
 */
function listedSet(set) {
  if (set.length < 20000) return set;
  everyCharacter ||= codePointRun(0, 0x110000);
  const runs = everyCharacter.match(new RegExp(`${set}+`, "gv")) ?? [];
  const escaped = (/** @type {string} */ from) => `\\u{${from.codePointAt(0)?.toString(16)}}`;
  return `[${runs.map((run) => `${escaped(run)}-${escaped([...run.slice(-2)].pop() ?? "")}`).join("")}]`;
}

let casedCharacters = "";

/**
 * The set with the other cases of its members, where the flag `i` is set.
 * @param {string} set
 * @param {string} flags
 */
function foldedSet(set, flags) {
  if (!flags.includes("i")) return set;
  casedCharacters ||= codePointRun(0, 0x20000).replace(/\P{Changes_When_Casemapped}+/gu, "");
  const cased = flags.includes("u") ? casedCharacters : casedCharacters.slice(0, 52);
  const members = cased.match(new RegExp(set, "gv"));
  return members === null ? set : `[${set}${cased.match(new RegExp(`[${members.join("")}]`, "giu"))?.join("")}]`;
}
