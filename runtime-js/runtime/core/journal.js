// The journal of one activation: the old values of the fields, of types with an invariant, that it
// has assigned. It is a local variable, and null until something is recorded.

import { RAISED } from "./faults.js";
import { List } from "./lists.js";

/** @import { Instance } from "./structs.js" */
/** @import { Value } from "./values.js" */

/** @typedef {Map<Instance, Record<string, Value>>} Journal The old values by slot. */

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
  journal ??= new Map();
  let old = journal.get(instance);
  if (old === undefined) journal.set(instance, (old = {}));
  if (!(slot in old)) old[slot] = instance[slot];
  return journal;
}

/**
 * Restores every recorded field, for a raise that leaves the activation.
 * @param {Journal | null} journal
 */
export function rolledBack(journal) {
  journal?.forEach((old, instance) => Object.assign(instance, old));
  return RAISED;
}

function innermostJournal() {
  return committing[committing.length - 1];
}

export function $journal_instances() {
  return new List([...innermostJournal().keys()]);
}

export function $journal_clear() {
  innermostJournal().clear();
  return null;
}

export function $journal_rollback() {
  rolledBack(innermostJournal());
  return $journal_clear();
}
