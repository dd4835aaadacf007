// The primitives of the module `regex`. Each gives a Failure if the pattern is bad.

import { List, pushChecked } from "../../core/lists.js";
import { positionAt, text } from "../../core/strings.js";
import { Failure } from "../../core/values.js";
import { Dict } from "../../library/tables.js";
import { checkResultLength } from "../limits.js";
import { Matcher } from "./matcher.js";
import { PatternError } from "./tree.js";

/** @import { Value } from "../../core/values.js" */

const MAX_CACHED_MATCHERS = 256;

/** @type {Map<string, Matcher>} */
const cachedMatchers = new Map();

/** @param {string} pattern */
function matcherFor(pattern) {
  let matcher = cachedMatchers.get(pattern);
  if (matcher !== undefined) return matcher;
  try {
    matcher = new Matcher(pattern);
  } catch (error) {
    if (error instanceof PatternError) return new Failure(`invalid regex pattern: ${error.reason}`);
    throw error;
  }
  if (cachedMatchers.size === MAX_CACHED_MATCHERS) cachedMatchers.clear();
  cachedMatchers.set(pattern, matcher);
  return matcher;
}

/** @param {string} pattern */
export function $regex_check(pattern) {
  const matcher = matcherFor(pattern);
  return matcher instanceof Failure ? matcher : null;
}

/**
 * @param {string} pattern
 * @param {string} subject
 */
export function $regex_is_match(pattern, subject) {
  const matcher = matcherFor(pattern);
  return matcher instanceof Failure ? matcher : matcher.search(subject, 0) !== null;
}

/**
 * @param {string} pattern
 * @param {string} subject
 */
export function $regex_find(pattern, subject) {
  const matcher = matcherFor(pattern);
  return matcher instanceof Failure ? matcher : (matcher.search(subject, 0)?.[0] ?? null);
}

/**
 * @param {string} pattern
 * @param {string} subject
 */
export function $regex_find_all(pattern, subject) {
  const matcher = matcherFor(pattern);
  if (matcher instanceof Failure) return matcher;
  /** @type {string[]} */
  const texts = [];
  matcher.forEach(subject, (found) => pushChecked(texts, found[0]));
  return new List(texts);
}

/**
 * @param {string} pattern
 * @param {string} subject
 */
export function $regex_split(pattern, subject) {
  const matcher = matcherFor(pattern);
  if (matcher instanceof Failure) return matcher;
  /** @type {string[]} */
  const pieces = [];
  let start = 0;
  matcher.forEach(subject, (found) => {
    pushChecked(pieces, subject.slice(start, found.index));
    start = found.index + found[0].length;
  });
  pieces.push(subject.slice(start));
  return new List(pieces);
}

/**
 * @param {string} pattern
 * @param {string} subject
 * @param {string} replacement
 */
export function $regex_replace(pattern, subject, replacement) {
  const matcher = matcherFor(pattern);
  if (matcher instanceof Failure) return matcher;
  const template = replacementTemplate(replacement, matcher.names);
  let replaced = "";
  let start = 0;
  matcher.forEach(subject, (found) => {
    replaced += subject.slice(start, found.index);
    for (const part of template) {
      replaced += typeof part === "string" ? part : (found[part] ?? "");
      checkResultLength(replaced.length);
    }
    start = found.index + found[0].length;
  });
  checkResultLength(replaced.length + subject.length - start);
  return text(replaced + subject.slice(start));
}

/**
 * Literal texts and group numbers. An unknown name is the number -1.
 * @param {string} replacement
 * @param {Map<string, number>} names
 */
function replacementTemplate(replacement, names) {
  return replacement.split(/\$(\$|\w+|\{[^}]*\})/).map((part, position) => {
    if (position % 2 === 0 || part === "$") return part;
    const name = part.startsWith("{") ? part.slice(1, -1) : part;
    return /^\+?\d+$/.test(name) ? Number(name) : (names.get(name) ?? -1);
  });
}

/**
 * @param {string} pattern
 * @param {string} subject
 * @param {boolean} all
 */
export function $regex_captures(pattern, subject, all) {
  const matcher = matcherFor(pattern);
  if (matcher instanceof Failure) return matcher;
  /** @type {Value[]} */
  const flat = [];
  let offset = 0;
  let position = 0;
  /** @param {import("./matcher.js").Found} found */
  const add = (found) => {
    position += positionAt(subject.slice(offset), found.index - offset);
    offset = found.index;
    const groups = found.slice(1).map((group) => group ?? null);
    const named = new Dict();
    for (const [name, index] of matcher.names) named.set(name, groups[index - 1]);
    flat.push(found[0], position, position + positionAt(found[0], found[0].length), new List(groups), named);
  };
  if (all) {
    matcher.forEach(subject, add);
  } else {
    const first = matcher.search(subject, 0);
    if (first !== null) add(first);
  }
  return new List(flat);
}
