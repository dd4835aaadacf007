// Keys that a JavaScript Map cannot match by itself: hashing them, and freezing their contents.
//
// Equal values hash alike even if they share parts differently or hold cycles, because a hash
// depends only on the tree that a value unfolds to.

import { Fn } from "../core/calls.js";
import { List, listItems } from "../core/lists.js";
import { copyStruct, fieldValues, readField, writeField } from "../core/structs.js";
import { Bytes } from "../core/values.js";
import { highWord, lowWord } from "./math/bits.js";

/** @import { Value } from "../core/values.js" */

/** The contents that a key had when it was inserted. It never changes, and no program sees it. */
export class FrozenKey {
  /**
   * @param {Value} contents
   * @param {number} hash
   */
  constructor(contents, hash) {
    this.contents = contents;
    this.hash = hash;
  }
}

/**
 * Whether an object is matched by what it holds, and not by its identity. Numbers aside.
 * @param {Value} object
 */
export function isMatchedByContents(object) {
  switch (object.kind) {
    case "List":
    case "struct":
    case "Dict":
    case "Set":
    case "Bytes":
    case "Range":
    case "Duration":
    case "Failure":
      return true;
    default:
      return object.kind === "Function" && object.receiver !== undefined;
  }
}

const HASHED_DEPTH = 256;
const HASHED_CONTAINERS = 1 << 20;

/** How many more containers the running hash may enter; negative once it has given up. */
let hashAllowance = 0;

/**
 * A small integer. A key that unfolds without end, or nearly, is hashed by its top levels alone.
 * @param {Value} key
 */
export function hashKey(key) {
  hashAllowance = HASHED_CONTAINERS;
  let hash = hashValue(key, HASHED_DEPTH, true);
  if (hashAllowance < 0) {
    hashAllowance = HASHED_CONTAINERS;
    hash = hashValue(key, 2, false);
  }
  return hash >> 1;
}

/**
 * @param {number} hash
 * @param {number} word
 */
function mixHash(hash, word) {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** @param {number} x */
function hashNumber(x) {
  return (x | 0) === x ? x | 0 : mixHash(mixHash(1, highWord(x)), lowWord(x));
}

/** @param {string} string */
function hashString(string) {
  let hash = 2;
  for (let offset = 0; offset < string.length; offset++) hash = mixHash(hash, string.charCodeAt(offset));
  return hash;
}

/** @type {WeakMap<object, number>} */
const identityHashes = new WeakMap();
let identitiesHashed = 0;

/** @param {object} object */
function hashIdentity(object) {
  let hash = identityHashes.get(object);
  if (hash === undefined) identityHashes.set(object, (hash = mixHash(3, ++identitiesHashed)));
  return hash;
}

/**
 * @param {Value} value
 * @param {number} levels How many more levels of containers count.
 * @param {boolean} whole Give up unless all of the value counts.
 * @returns {number}
 */
function hashValue(value, levels, whole) {
  if (typeof value === "number") return hashNumber(value);
  if (typeof value === "string") return hashString(value);
  if (typeof value === "boolean" || value === null) return value === null ? -4 : value ? -5 : -6;
  switch (value.kind) {
    case "List":
      return hashParts(7, listItems(value), levels, whole);
    case "struct":
      return hashParts(hashIdentity(value.type), fieldValues(value), levels, whole);
    case "Float":
    case "Byte":
      return hashNumber(value.value);
    case "Dict":
    case "Set":
      return hashTable(value, levels, whole);
    case "Bytes":
      return value.data.reduce(mixHash, 8);
    case "Range":
      return mixHash(mixHash(9, hashNumber(value.start)), hashNumber(value.end));
    case "Duration":
      return hashNumber(value.seconds);
    case "Failure":
      return hashString(value.message);
  }
  if (!isMatchedByContents(value)) return hashIdentity(value);
  const method = hashIdentity(value.signature);
  if (!value.signature.builtin) return mixHash(method, hashIdentity(value.receiver));
  return hashParts(method, [value.receiver], levels, whole);
}

/**
 * @param {number} levels
 * @param {boolean} whole
 */
function mayHashContainer(levels, whole) {
  if (whole) hashAllowance = levels === 0 ? -1 : hashAllowance - 1;
  return levels > 0 && hashAllowance >= 0;
}

/**
 * @param {number} seed
 * @param {readonly Value[]} parts
 * @param {number} levels
 * @param {boolean} whole
 */
function hashParts(seed, parts, levels, whole) {
  let hash = mixHash(seed, parts.length << 8);
  if (!mayHashContainer(levels, whole)) return hash;
  for (let position = 0; position < parts.length && hashAllowance >= 0; position++) {
    hash = mixHash(hash, hashValue(parts[position], levels - 1, whole));
  }
  return hash;
}

/**
 * A sum, because the order of the entries does not matter.
 * @param {Value} table
 * @param {number} levels
 * @param {boolean} whole
 */
function hashTable(table, levels, whole) {
  let hash = table.size;
  if (!mayHashContainer(levels, whole)) return hash;
  for (let slot = table.first; slot < table.tokens.length && hashAllowance >= 0; slot++) {
    const token = table.tokens[slot];
    if (token === undefined) continue;
    const key = token instanceof FrozenKey ? token.hash : hashValue(token, 0, false);
    hash = (hash + mixHash(mixHash(10, key), hashValue(table.values[slot], levels - 1, whole))) | 0;
  }
  return hash;
}

/**
 * A shallow copy of a value that holds something mutable, or else the value itself.
 * @param {Value} value
 */
function copyIfMutable(value) {
  switch (value.kind) {
    case "List":
      return new List(listItems(value).slice());
    case "struct":
      return copyStruct(value);
    case "Dict":
    case "Set":
      return value.copy();
    case "Bytes":
      return new Bytes(value.data.slice());
    case "Function":
      if (value.receiver === undefined || !value.signature.builtin) return value;
      return new Fn(value.signature, value.code, value.suspends, value.receiver);
    default:
      return value;
  }
}

/**
 * A deep copy with the same sharing and cycles. The keys of inner tables are frozen already.
 * @param {Value} key
 */
export function freezeKey(key) {
  const root = copyIfMutable(key);
  /** @type {Map<Value, Value> | undefined} */
  let copies;
  const unfinished = root === key ? [] : [root];
  /** @param {Value} part */
  const freeze = (part) => {
    if (typeof part !== "object" || part === null || !isMatchedByContents(part)) return part;
    let copy = (copies ??= new Map([[key, root]])).get(part);
    if (copy === undefined) {
      copies.set(part, (copy = copyIfMutable(part)));
      if (copy !== part) unfinished.push(copy);
    }
    return copy;
  };
  while (unfinished.length > 0) {
    const copy = unfinished.pop();
    if (copy.kind === "struct") {
      for (const field of copy.type.fields) writeField(copy, field, freeze(readField(copy, field)));
    } else if (copy.kind === "Function") {
      copy.receiver = freeze(copy.receiver);
    } else if (copy.kind === "List" || copy.kind === "Dict") {
      const parts = copy.kind === "List" ? copy.items : copy.values;
      for (let position = 0; position < parts.length; position++) parts[position] = freeze(parts[position]);
    }
  }
  return root;
}
