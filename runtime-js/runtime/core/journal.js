// The journal of one activation: the old values of the fields, of types with an invariant, that it
// has assigned. It is a local variable, and null until something is recorded.

import { RAISED } from "./faults.js";
import { List } from "./lists.js";

/** @import { Instance } from "./structs.js" */
/** @import { Value } from "./values.js" */

/** Up to this many fields, searching the entries is cheaper than an index. */
const FEW_FIELDS = 16;

class Journal {
  /** @param {{instance: Instance, slot: string, old: Value}} first */
  constructor(first) {
    this.entries = [first];
    /**
     * The recorded slots of each instance, among the first `indexed` entries.
     * @type {Map<Instance, string[]> | null}
     */
    this.index = null;
    this.indexed = 0;
  }

  /**
   * @param {Instance} instance
   * @param {string} slot
   */
  has(instance, slot) {
    const { entries } = this;
    if (entries.length <= FEW_FIELDS) return entries.some((entry) => entry.instance === instance && entry.slot === slot);
    this.index ??= new Map();
    for (; this.indexed < entries.length; this.indexed++) {
      const entry = entries[this.indexed];
      this.index.set(entry.instance, [...(this.index.get(entry.instance) ?? []), entry.slot]);
    }
    return this.index.get(instance)?.includes(slot) ?? false;
  }
}

/**
 * The journals that are being committed, innermost last. An invariant may commit one of its own.
 * @type {Journal[]}
 */
export const committing = [];

/**
 * Records a field that is about to be assigned, and gives the journal.
 * @param {Journal | null} journal
 * @param {Instance} instance
 * @param {string} slot
 */
export function recorded(journal, instance, slot) {
  if (instance.building) return journal;
  const entry = { instance, slot, old: instance[slot] };
  if (journal === null || journal.entries.length === 0) return new Journal(entry);
  if (!journal.has(instance, slot)) journal.entries.push(entry);
  return journal;
}

/**
 * Restores every recorded field, for a raise that leaves the activation.
 * @param {Journal | null} journal
 */
export function rolledBack(journal) {
  for (const { instance, slot, old } of journal?.entries ?? []) instance[slot] = old;
  return RAISED;
}

function innermostJournal() {
  return committing[committing.length - 1];
}

export function $journal_instances() {
  const { entries } = innermostJournal();
  return new List(entries.length === 1 ? [entries[0].instance] : [...new Set(entries.map((entry) => entry.instance))]);
}

/** @param {number} position */
export function $journal_instance(position) {
  /** @type {unknown[]} */
  const earlier = [];
  for (const { instance } of innermostJournal().entries) {
    if (earlier.includes(instance)) continue;
    if (earlier.length === position) return instance;
    earlier.push(instance);
  }
  return null;
}

export function $journal_clear() {
  innermostJournal().entries = [];
  return null;
}

export function $journal_rollback() {
  rolledBack(innermostJournal());
  return $journal_clear();
}
