// Parses a class in brackets. Open classes are kept on a stack, so no nesting exhausts JavaScript's.

import { parseEscape } from "./escapes.js";
import { ASCII_CLASSES } from "./sets.js";
import { PatternError } from "./tree.js";

/** @import { PatternCursor, Syntax } from "./tree.js" */

/**
 * @typedef {object} OpenClass
 * @property {boolean} negated
 * @property {Syntax[]} items Those since the last operator.
 * @property {{operator: string, left: Syntax} | null} pending
 */

const CLASS_UNCLOSED = "unclosed character class";

/**
 * @param {PatternCursor} cursor Just past the `[`.
 * @returns {Syntax}
 */
export function parseBrackets(cursor) {
  const open = [openClass(cursor)];
  for (;;) {
    const innermost = open[open.length - 1];
    cursor.skipIgnored();
    const operator = ["&&", "--", "~~"].find((mark) => cursor.accept(mark));
    if (operator !== undefined) {
      innermost.pending = { operator, left: classContents(cursor, innermost) };
      innermost.items = [];
    } else if (cursor.accept("]")) {
      const closed = cursor.node("class", { negated: innermost.negated, parts: [classContents(cursor, innermost)] });
      open.pop();
      if (open.length === 0) return closed;
      open[open.length - 1].items.push(closed);
    } else if (cursor.accept("[")) {
      const named = parseAsciiClass(cursor);
      if (named === null) open.push(openClass(cursor));
      else innermost.items.push(named);
    } else {
      innermost.items.push(parseClassRange(cursor));
    }
  }
}

/**
 * At the start of a class, `-` and `]` stand for themselves.
 * @param {PatternCursor} cursor
 * @returns {OpenClass}
 */
function openClass(cursor) {
  const negated = cursor.skipIgnored().accept("^");
  const items = [];
  while (cursor.skipIgnored().accept("-")) items.push(cursor.node("character", { name: "-" }));
  if (items.length === 0 && cursor.accept("]")) items.push(cursor.node("character", { name: "]" }));
  return { negated, items, pending: null };
}

/**
 * @param {PatternCursor} cursor
 * @param {OpenClass} contents
 */
function classContents(cursor, { items, pending }) {
  const union = cursor.gather("union", items);
  return pending === null ? union : cursor.node(pending.operator, { parts: [pending.left, union] });
}

/** @param {PatternCursor} cursor */
function parseAsciiClass(cursor) {
  for (const name of Object.keys(ASCII_CLASSES)) {
    if (cursor.accept(`:${name}:]`)) return cursor.node("ascii", { name });
    if (cursor.accept(`:^${name}:]`)) return cursor.node("ascii", { name, negated: true });
  }
  return null;
}

/** @param {PatternCursor} cursor */
function parseClassRange(cursor) {
  const low = parseClassAtom(cursor);
  if (cursor.skipIgnored().peek() === "") throw new PatternError(CLASS_UNCLOSED);
  const dash = cursor.at;
  if (!cursor.accept("-") || /[\]-]/.test(cursor.skipIgnored().peek())) {
    cursor.at = dash;
    if (low.kind === "assertion") throw new PatternError("invalid escape sequence found in character class");
    return low;
  }
  const high = parseClassAtom(cursor);
  if (low.kind !== "character" || high.kind !== "character") {
    throw new PatternError("invalid range boundary, must be a literal");
  }
  if (Number(low.name.codePointAt(0)) > Number(high.name.codePointAt(0))) {
    throw new PatternError("invalid character class range, the start must be <= the end");
  }
  return cursor.node("range", { parts: [low, high], height: 0 });
}

/** @param {PatternCursor} cursor */
function parseClassAtom(cursor) {
  const name = cursor.next(CLASS_UNCLOSED);
  return name === "\\" ? parseEscape(cursor) : cursor.node("character", { name });
}
