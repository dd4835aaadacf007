// Parses a pattern in the dialect of Rust's `regex` crate, and refuses what that refuses.

import { parseBrackets } from "./brackets.js";
import { parseEscape } from "./escapes.js";
import { PatternCursor, PatternError } from "./tree.js";

/** @import { Syntax } from "./tree.js" */

/**
 * @typedef {object} OpenGroup
 * @property {number} index
 * @property {string} outerFlags
 * @property {Syntax[]} branches Those before the last `|`.
 * @property {Syntax[]} items Those since.
 */

const MAX_PATTERN_HEIGHT = 250;
const NOTHING_TO_REPEAT = "repetition operator missing expression";
const COUNT_UNCLOSED = "unclosed counted repetition";

/**
 * @param {string} pattern
 * @returns {{syntax: Syntax, names: Map<string, number>, groupCount: number}}
 */
export function parsePattern(pattern) {
  const cursor = new PatternCursor(pattern);
  const names = new Map();
  let groupCount = 0;
  /** @type {OpenGroup[]} */
  const open = [{ index: 0, outerFlags: "", branches: [], items: [] }];
  while (cursor.skipIgnored().peek() !== "") {
    const group = open[open.length - 1];
    const character = cursor.characters[cursor.at++];
    if (character === "(") {
      const outerFlags = cursor.flags;
      const opened = parseGroupStart(cursor, names, groupCount + 1);
      if (opened === "flags") group.items.push(cursor.node("flags"));
      else open.push({ index: opened === "capture" ? ++groupCount : 0, outerFlags, branches: [], items: [] });
    } else if (character === ")") {
      if (open.length === 1) throw new PatternError("unopened group");
      open.pop();
      cursor.flags = group.outerFlags;
      open[open.length - 1].items.push(cursor.node("group", { index: group.index, parts: [groupBody(cursor, group)] }));
    } else if (character === "|") {
      group.branches.push(cursor.gather("sequence", group.items));
      group.items = [];
    } else if ("?*+{".includes(character)) {
      group.items.push(parseRepetition(cursor, character, group.items.pop()));
    } else {
      group.items.push(parsePatternAtom(cursor, character));
    }
  }
  if (open.length > 1) throw new PatternError("unclosed group");
  const syntax = groupBody(cursor, open[0]);
  if (syntax.height > MAX_PATTERN_HEIGHT) {
    throw new PatternError(`exceed the maximum number of nested parentheses/brackets (${MAX_PATTERN_HEIGHT})`);
  }
  return { syntax, names, groupCount };
}

/**
 * @param {PatternCursor} cursor
 * @param {OpenGroup} group
 */
function groupBody(cursor, group) {
  return cursor.gather("choice", [...group.branches, cursor.gather("sequence", group.items)]);
}

/**
 * @param {PatternCursor} cursor
 * @param {string} character
 */
function parsePatternAtom(cursor, character) {
  if (character === "[") return parseBrackets(cursor);
  if (character === "\\") return parseEscape(cursor);
  if (character === ".") return cursor.node("dot");
  if (character !== "^" && character !== "$") return cursor.node("character", { name: character });
  const scope = !cursor.flags.includes("m") ? "text" : cursor.flags.includes("R") ? "crlf" : "line";
  return cursor.node("assertion", { name: `${scope}-${character === "^" ? "start" : "end"}` });
}

/**
 * @param {PatternCursor} cursor Just past the `(`.
 * @param {Map<string, number>} names
 * @param {number} index What the group's number is, if it captures.
 * @returns {"capture" | "plain" | "flags"}
 */
function parseGroupStart(cursor, names, index) {
  cursor.skipIgnored();
  if (["?=", "?!", "?<=", "?<!"].some((mark) => cursor.accept(mark))) {
    throw new PatternError("look-around, including look-ahead and look-behind, is not supported");
  }
  if (cursor.accept("?P<") || cursor.accept("?<")) {
    const name = parseGroupName(cursor);
    if (names.has(name)) throw new PatternError("duplicate capture group name");
    names.set(name, index);
    return "capture";
  }
  if (!cursor.accept("?")) return "capture";
  if (cursor.peek() === "") throw new PatternError("unclosed group");
  if (cursor.peek() === ")") throw new PatternError(NOTHING_TO_REPEAT);
  return parseInlineFlags(cursor) === ")" ? "flags" : "plain";
}

/** @param {PatternCursor} cursor */
function parseGroupName(cursor) {
  let name = "";
  while (!cursor.accept(">")) {
    const character = cursor.next("unclosed capture group name");
    const allowed = name === "" ? /[_\p{Alphabetic}]/u : /[_.[\]\p{Alphabetic}\p{N}]/u;
    if (!allowed.test(character)) throw new PatternError("invalid capture group character");
    name += character;
  }
  if (name === "") throw new PatternError("empty capture group name");
  return name;
}

/**
 * Puts the flags in force, and gives the `:` or `)` that ends them.
 * @param {PatternCursor} cursor
 */
function parseInlineFlags(cursor) {
  for (let written = ""; ; ) {
    const flag = cursor.next("expected flag but got end of regex");
    if (flag === ":" || flag === ")") {
      if (written.endsWith("-")) throw new PatternError("dangling flag negation operator");
      return flag;
    }
    if (!"imsUuRx-".includes(flag)) throw new PatternError("unrecognized flag");
    if (written.includes(flag)) {
      throw new PatternError(flag === "-" ? "flag negation operator repeated" : "duplicate flag");
    }
    written += flag;
    cursor.flags = cursor.flags.replace(flag, "") + (written.includes("-") ? "" : flag);
  }
}

/**
 * @param {PatternCursor} cursor
 * @param {string} operator
 * @param {Syntax | undefined} operand
 */
function parseRepetition(cursor, operator, operand) {
  if (operand === undefined || operand.kind === "flags") throw new PatternError(NOTHING_TO_REPEAT);
  const [min, max] = operator === "{" ? parseCounts(cursor) : [+(operator === "+"), operator === "?" ? 1 : Infinity];
  if (min > max) throw new PatternError("invalid repetition count range, the start must be <= the end");
  const greedy = cursor.accept("?") === cursor.flags.includes("U");
  return cursor.node("repeat", { min, max, greedy, parts: [operand] });
}

/**
 * @param {PatternCursor} cursor Just past the `{`.
 * @returns {[number, number]}
 */
function parseCounts(cursor) {
  const first = parseCountDigits(cursor);
  const ranged = cursor.accept(",");
  if (cursor.skipIgnored().peek() === "") throw new PatternError(COUNT_UNCLOSED);
  const min = repetitionCount(first);
  const max = !ranged ? min : cursor.peek() === "}" ? Infinity : repetitionCount(parseCountDigits(cursor));
  if (!cursor.accept("}")) throw new PatternError(COUNT_UNCLOSED);
  cursor.skipIgnored();
  return [min, max];
}

/** @param {PatternCursor} cursor */
function parseCountDigits(cursor) {
  let digits = "";
  while (cursor.skipIgnored().atSpace()) cursor.at++;
  while (/[0-9]/.test(cursor.skipIgnored().peek())) digits += cursor.characters[cursor.at++];
  while (cursor.skipIgnored().atSpace()) cursor.at++;
  return digits;
}

/** @param {string} digits */
function repetitionCount(digits) {
  if (digits === "") throw new PatternError("repetition quantifier expects a valid decimal");
  if (Number(digits) > 0xffffffff) throw new PatternError("decimal literal invalid");
  return Number(digits);
}
