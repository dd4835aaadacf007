// Dicts and Sets: entries in insertion order, found through a Map.
//
// The Map's keys are *tokens*: a String, Bool or none itself, the bare value of any number, an
// object that is equal only to itself, or a `FrozenKey`. Its values are slots in three parallel
// arrays. Removal leaves a hole there and a stale token in the Map, since V8 takes linear time to
// delete and add one key over and over; the table is rebuilt once holes are the majority.

import { checkUnlocked } from "../core/faults.js";
import { List } from "../core/lists.js";
import { Byte, WholeFloat } from "../core/values.js";
import { equal } from "./equality.js";
import { FrozenKey, freezeKey, hashKey, isMatchedByContents } from "./keys.js";

/** @import { Value } from "../core/values.js" */

const NO_SLOT = -1;
const FEW_TOKENS = 6;

class Table {
  constructor() {
    this.size = 0;
    this.locks = 0;
    /**
     * Null while the tokens are few enough to search, since a Map is slow to make.
     * @type {Map<Value, number> | null}
     */
    this.slots = null;
    /**
     * Undefined in a hole.
     * @type {Value[]}
     */
    this.tokens = [];
    /** The keys as the program gave them. The same array as `tokens` until one differs. */
    this.originals = this.tokens;
    /** @type {Value[]} */
    this.values = [];
    /** Only holes come before this slot. */
    this.first = 0;
    /**
     * The `FrozenKey`s by hash. One that collides takes the next free number.
     * @type {Map<number, FrozenKey> | null}
     */
    this.frozen = null;
    // Testing, reading and then writing one key is common, and so costs one look-up.
    /** @type {Value} */
    this.latestToken = undefined;
    this.latestSlot = NO_SLOT;
  }

  /** @param {Value} key */
  slotOf(key) {
    const token = typeof key === "object" ? this.knownToken(key) : key;
    if (token !== this.latestToken) {
      this.latestToken = token;
      this.latestSlot = this.slotOfToken(token);
    }
    return this.latestSlot;
  }

  /** @param {Value} token */
  slotOfToken(token) {
    if (this.slots !== null) return this.slots.get(token) ?? NO_SLOT;
    return token === undefined ? NO_SLOT : this.tokens.indexOf(token);
  }

  /**
   * Undefined for a key that would need freezing and is not here.
   * @param {Value} key An object or none.
   */
  knownToken(key) {
    if (key instanceof WholeFloat || key instanceof Byte) return key.value;
    if (key === null || !isMatchedByContents(key)) return key;
    return this.frozen === null ? undefined : this.findFrozen(key, hashKey(key));
  }

  /**
   * @param {Value} contents
   * @param {number} hash
   */
  findFrozen(contents, hash) {
    for (let probe = hash; ; probe++) {
      const candidate = this.frozen?.get(probe);
      if (candidate === undefined) return undefined;
      if (candidate.hash === hash && equal(candidate.contents, contents)) return candidate;
    }
  }

  /** @param {FrozenKey} token */
  addFrozen(token) {
    this.frozen ??= new Map();
    let probe = token.hash;
    while (this.frozen.has(probe)) probe++;
    this.frozen.set(probe, token);
    return token;
  }

  /** @param {Value} key */
  has(key) {
    return this.slotOf(key) !== NO_SLOT;
  }

  /**
   * Adds the key that `slotOf` has just failed to find.
   * @param {Value} key
   * @param {Value} value
   */
  append(key, value) {
    checkUnlocked(this);
    if (this.latestToken === undefined) {
      this.latestToken = this.addFrozen(new FrozenKey(freezeKey(key), hashKey(key)));
    }
    this.latestSlot = this.tokens.length;
    this.place(this.latestToken, key, value);
  }

  /**
   * @param {Value} token
   * @param {Value} key
   * @param {Value} value
   */
  place(token, key, value) {
    if (token !== key && this.originals === this.tokens) this.originals = this.tokens.slice();
    if (this.originals !== this.tokens) this.originals.push(key);
    if (this.slots === null && this.tokens.length === FEW_TOKENS) {
      this.slots = new Map(this.tokens.map((known, slot) => [known, known === undefined ? NO_SLOT : slot]));
    }
    this.slots?.set(token, this.tokens.length);
    this.tokens.push(token);
    this.values.push(value);
    this.size++;
  }

  /**
   * Replaces all entries by those of a table, which may be this one, leaving out the holes.
   * @param {Pick<Table, "tokens" | "originals" | "values">} source
   */
  refill({ tokens, originals, values }) {
    this.slots = null;
    this.originals = this.tokens = [];
    this.values = [];
    this.size = this.first = 0;
    this.frozen = null;
    this.latestToken = undefined;
    this.latestSlot = NO_SLOT;
    for (let slot = 0; slot < tokens.length; slot++) {
      const token = tokens[slot];
      if (token instanceof FrozenKey) this.addFrozen(token);
      if (token !== undefined) this.place(token, originals[slot], values[slot]);
    }
    return this;
  }

  /** @returns {Table} */
  copy() {
    return new /** @type {typeof Table} */ (this.constructor)().refill(this);
  }

  /** @param {Value[]} column */
  withoutHoles(column) {
    if (this.size === column.length - this.first) return column.slice(this.first);
    return column.filter((_, slot) => this.tokens[slot] !== undefined);
  }

  keyArray() {
    return this.withoutHoles(this.originals);
  }

  valueArray() {
    return this.withoutHoles(this.values);
  }

  /**
   * The values under another table's keys, in its order, or null if one is missing here.
   * @param {Table} other
   */
  valuesUnderKeysOf(other) {
    const values = [];
    for (const token of other.withoutHoles(other.tokens)) {
      const own = token instanceof FrozenKey ? this.findFrozen(token.contents, token.hash) : token;
      const slot = this.slotOfToken(own);
      if (slot === NO_SLOT) return null;
      values.push(this.values[slot]);
    }
    return values;
  }

  keys() {
    return new TableIterator(this, false);
  }
}

class TableIterator {
  /**
   * @param {Table} table
   * @param {boolean} paired It gives `[key, value]`, and not the key alone.
   */
  constructor(table, paired) {
    this.table = table;
    this.paired = paired;
    this.slot = table.first;
  }
  [Symbol.iterator]() {
    return this;
  }
  /** @returns {IteratorResult<Value>} */
  next() {
    const { tokens, originals, values } = this.table;
    let { slot } = this;
    while (slot < tokens.length && tokens[slot] === undefined) slot++;
    this.slot = slot + 1;
    const done = slot >= tokens.length;
    return { done, value: done ? undefined : this.paired ? [originals[slot], values[slot]] : originals[slot] };
  }
}

export class Dict extends Table {
  get kind() {
    return "Dict";
  }

  /** @param {Value} key */
  get(key) {
    const slot = this.slotOf(key);
    return slot === NO_SLOT ? undefined : this.values[slot];
  }

  /**
   * @param {Value} key
   * @param {Value} value
   */
  set(key, value) {
    const slot = this.slotOf(key);
    if (slot === NO_SLOT) this.append(key, value);
    else this.values[slot] = value;
  }

  entries() {
    return new TableIterator(this, true);
  }

  /** Keys and values, alternating. */
  pairs() {
    const pairs = [];
    for (const [key, value] of this.entries()) pairs.push(key, value);
    return pairs;
  }
}

export class OrderedSet extends Table {
  get kind() {
    return "Set";
  }
}

/** @param {Table} table */
export function $dict_len(table) {
  return table.size;
}

/**
 * @param {Table} table
 * @param {Value} key
 */
export function $dict_has(table, key) {
  return table.has(key);
}

/**
 * @param {Dict} dict
 * @param {Value} key
 * @param {Value} otherwise
 */
export function $dict_get(dict, key, otherwise) {
  const slot = dict.slotOf(key);
  return slot === NO_SLOT ? otherwise : dict.values[slot];
}

/** @param {Table} table */
export function $dict_keys(table) {
  return new List(table.keyArray());
}

/** @param {Dict} dict */
export function $dict_values(dict) {
  return new List(dict.valueArray());
}

/** @param {Table} table */
export function $dict_copy(table) {
  return table.copy();
}

/**
 * @param {Table} table
 * @param {Value} key
 */
export function $dict_remove(table, key) {
  checkUnlocked(table);
  const slot = table.slotOf(key);
  if (slot === NO_SLOT) return false;
  const { tokens } = table;
  table.latestSlot = NO_SLOT;
  table.slots?.set(tokens[slot], NO_SLOT);
  tokens[slot] = table.originals[slot] = undefined;
  table.values[slot] = 0;
  table.size--;
  while (table.first < tokens.length && tokens[table.first] === undefined) table.first++;
  if (tokens.length > 2 * table.size + 32) table.refill(table);
  return true;
}

/** @param {Table} table */
export function $dict_clear(table) {
  checkUnlocked(table);
  table.refill({ tokens: [], originals: [], values: [] });
  return null;
}

export function $set_new() {
  return new OrderedSet();
}

/**
 * @param {OrderedSet} set
 * @param {Value} member
 */
export function $set_add(set, member) {
  checkUnlocked(set);
  if (!set.has(member)) set.append(member, 0);
  return null;
}
