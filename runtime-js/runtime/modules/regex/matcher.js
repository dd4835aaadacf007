// A compiled pattern. It uses `RegExp` where that is sure to agree with Rust's `regex` and cannot
// take exponential time, and the automaton otherwise.

import { Automaton } from "./automaton.js";
import { parsePattern } from "./parse.js";
import { lowerPattern, patternSize } from "./terms.js";
import { PatternError } from "./tree.js";

/** @import { Term } from "./terms.js" */

/** A match's text and then each group's, with `index` its offset. @typedef {(string | undefined)[] & {index: number, 0: string}} Found */

const MAX_PATTERN_SIZE = 250000;

/** Backtracking can take time to the power of a pattern's number of choices. */
const MAX_BACKTRACKING_CHOICES = 12;

export class Matcher {
  /** @param {string} pattern */
  constructor(pattern) {
    const tooLarge = new PatternError("pattern is too large");
    if (new TextEncoder().encode(pattern).length > 4 * MAX_PATTERN_SIZE) throw tooLarge;
    const { syntax, names, groupCount } = parsePattern(pattern);
    if (patternSize(syntax) > MAX_PATTERN_SIZE) throw tooLarge;
    this.names = names;
    this.groupCount = groupCount;
    this.term = lowerPattern(syntax);
    const backtracks = backtrackingChoices(this.term) <= MAX_BACKTRACKING_CHOICES;
    this.expression = backtracks ? new RegExp(termSource(this.term), "gv") : null;
    /** @type {Automaton | null} */
    this.automaton = null;
  }

  /**
   * The leftmost match that starts at or after an offset.
   * @param {string} subject
   * @param {number} from
   * @returns {Found | null}
   */
  search(subject, from) {
    if (this.expression !== null) {
      try {
        return searchExpression(this.expression, subject, from);
      } catch {
        // The engine has limits of its own, on an expression's size and on its stack.
        this.expression = null;
      }
    }
    this.automaton ??= new Automaton(this.term, this.groupCount);
    const bounds = this.automaton.search(subject, from);
    if (bounds === null) return null;
    const texts = [];
    for (let slot = 0; slot < bounds.length; slot += 2) {
      texts.push(bounds[slot] < 0 ? undefined : subject.slice(bounds[slot], bounds[slot + 1]));
    }
    return /** @type {Found} */ (Object.assign(texts, { index: bounds[0] }));
  }

  /**
   * Visits each match, but for an empty one directly after another.
   * @param {string} subject
   * @param {(found: Found) => void} visit
   */
  forEach(subject, visit) {
    let previousEnd = -1;
    for (let found = this.search(subject, 0); found !== null; ) {
      const end = found.index + found[0].length;
      if (end !== previousEnd) visit(found);
      previousEnd = end;
      const step = found[0] !== "" ? 0 : Number(subject.codePointAt(end)) > 0xffff ? 2 : 1;
      found = this.search(subject, end + step);
    }
  }
}

/**
 * @param {RegExp} expression
 * @param {string} subject
 * @param {number} from
 * @returns {Found | null}
 */
function searchExpression(expression, subject, from) {
  for (expression.lastIndex = from; ; ) {
    const found = expression.exec(subject);
    // V8 also tries assertions between the halves of a surrogate pair.
    if (found === null || (subject.charCodeAt(found.index) & 0xfc00) !== 0xdc00) return found;
    expression.lastIndex = found.index + 1;
  }
}

/**
 * Infinite for a loop around a choice, and for an optional part that can be empty. `RegExp` can
 * take exponential time on those, forgets their captures and passes over their empty matches.
 * @param {Term} term
 * @returns {number}
 */
function backtrackingChoices({ kind, parts, min, max }) {
  if (kind === "repeat" && ((max > 1 && parts[0].branches) || (min !== max && parts[0].nullable))) return Infinity;
  const inside = parts.map(backtrackingChoices);
  if (kind === "choice") return 1 + inside.reduce((most, count) => Math.max(most, count));
  return inside.reduce((sum, count) => sum + count, max === Infinity ? 3 : min === max ? 0 : 1);
}

/**
 * @param {Term} term
 * @returns {string}
 */
function termSource({ kind, source, parts, index, min, max, greedy }) {
  const inside = source + parts.map(termSource).join(kind === "choice" ? "|" : "");
  if (kind === "group") return index === 0 ? `(?:${inside})` : `(${inside})`;
  return kind === "repeat" ? `(?:${inside}){${min},${max === Infinity ? "" : max}}${greedy ? "" : "?"}` : inside;
}
