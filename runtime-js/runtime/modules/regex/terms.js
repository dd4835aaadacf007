// Lowers a syntax tree to terms, whose flags are spent and whose leaves are `RegExp` source.

import { perlClass, setSource } from "./sets.js";

/** @import { Syntax } from "./tree.js" */

/**
 * @typedef {object} Term
 * @property {string} kind "set", "assertion", "group", "repeat", "sequence" or "choice".
 * @property {string} source Of a set or an assertion.
 * @property {Term[]} parts
 * @property {number} index
 * @property {number} min
 * @property {number} max
 * @property {boolean} greedy
 * @property {boolean} nullable It can match no characters.
 * @property {boolean} consumes It can match some.
 * @property {boolean} branches It can match in several ways.
 */

const SET_KINDS = ["character", "dot", "class", "perl", "property"];

/**
 * @param {Syntax} syntax
 * @returns {Term}
 */
export function lowerPattern(syntax) {
  const { kind, index, min, max, greedy } = syntax;
  const leaf = { kind, source: "", parts: [], index, min, max, greedy, nullable: true, consumes: false, branches: false };
  if (SET_KINDS.includes(kind)) return { ...leaf, kind: "set", source: setSource(syntax), nullable: false, consumes: true };
  if (kind === "assertion") return { ...leaf, source: assertionSource(syntax) };
  const parts = syntax.parts.map(lowerPattern);
  const consumes = max > 0 && parts.some((part) => part.consumes);
  const nullable = kind === "choice" ? parts.some((part) => part.nullable) : parts.every((part) => part.nullable);
  return {
    ...leaf,
    kind: kind === "flags" ? "sequence" : kind,
    parts,
    // Repeating what takes no characters achieves nothing after the first time.
    min: consumes ? min : Math.min(min, 1),
    max: consumes ? max : Math.min(max, 1),
    nullable: nullable || min === 0,
    consumes,
    branches: kind === "choice" || min !== max || parts.some((part) => part.branches),
  };
}

/** @param {Syntax} assertion */
function assertionSource({ name, flags }) {
  const word = perlClass("w", flags);
  const start = `(?<!${word})(?=${word})`;
  const end = `(?<=${word})(?!${word})`;
  /** @type {Record<string, string>} */
  const sources = {
    "text-start": "^",
    "text-end": "$",
    "line-start": "(?:^|(?<=\\n))",
    "line-end": "(?=\\n|$)",
    "crlf-start": "(?:^|(?<=\\n)|(?<=\\r)(?!\\n))",
    "crlf-end": "(?:$|(?=\\r)|(?<!\\r)(?=\\n))",
    boundary: `(?:${start}|${end})`,
    inside: `(?!${start}|${end})`,
    start,
    end,
    "start-half": `(?<!${word})`,
    "end-half": `(?!${word})`,
  };
  return sources[name];
}

/**
 * Roughly how many states the pattern's automaton has. `vm/src/primitives/regex/compile.rs` counts
 * alike, so that every engine refuses the same patterns.
 * @param {Syntax} syntax
 * @returns {number}
 */
export function patternSize({ kind, name, parts, min, max }) {
  if (kind === "property" || (kind === "perl" && name === "w")) return 500;
  if (kind === "perl") return 25;
  if (kind === "dot" || kind === "range" || kind === "ascii") return 10;
  const inside = parts.reduce((sum, part) => sum + patternSize(part), 0);
  if (kind === "repeat") return 1 + inside * Math.max(max === Infinity ? min : max, 1);
  return inside + (kind === "class" ? 10 : 1);
}
