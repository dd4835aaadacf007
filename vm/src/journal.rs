//! The old values of the fields that invariants protect.
//!
//! One list serves all of a task's activations. Each owns the entries with its call depth, which
//! lie at the end while it runs.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::heap::{Heap, Marker};
use crate::object::{List, Struct};
use crate::value::Value;

/// Entries before this position are searched, and later ones are hashed.
const SEARCHED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub instance: Struct,
    pub field: u32,
    pub depth: u32,
}

#[derive(Default)]
pub struct Journal {
    /// The depth of the last entry, plus one; or 0.
    pub(crate) last_owner: u32,
    entries: Vec<(Slot, Value)>,
    later: FxHashSet<Slot>,
}

impl Journal {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.last_owner == 0
    }

    #[inline(always)]
    pub fn has_entries_at(&self, depth: u32) -> bool {
        self.last_owner > depth
    }

    /// Keeps a field's old value, unless the activation has an older one.
    pub fn record(&mut self, slot: Slot, old: Value) {
        let known = self.entries.iter().take(SEARCHED).any(|entry| entry.0 == slot)
            || self.entries.len() >= SEARCHED && !self.later.insert(slot);
        if !known {
            self.entries.push((slot, old));
            self.last_owner = slot.depth + 1;
        }
    }

    /// Takes records that may belong before some of those that it has.
    pub fn insert(&mut self, records: &mut Vec<(Slot, Value)>) {
        let Some(shallowest) = records.iter().map(|record| record.0.depth).min() else { return };
        records.extend(&self.entries[self.start_of(shallowest)..]);
        records.sort_by_key(|record| record.0.depth);
        self.clear(shallowest);
        records.drain(..).for_each(|(slot, old)| self.record(slot, old));
    }

    /// One of the first few of [`instances`](Self::instances).
    pub fn instance(&self, depth: u32, position: usize) -> Option<Struct> {
        let mut earlier = SmallVec::<[Struct; 4]>::new();
        let instances = self.entries[self.start_of(depth)..].iter().map(|entry| entry.0.instance);
        let is_new = |instance: &Struct| {
            !earlier.contains(instance) && {
                earlier.push(*instance);
                true
            }
        };
        instances.filter(is_new).nth(position)
    }

    fn start_of(&self, depth: u32) -> usize {
        self.entries.iter().rposition(|entry| entry.0.depth < depth).map_or(0, |last| last + 1)
    }

    /// An activation's distinct instances, in order of first record.
    pub fn instances(&self, heap: &mut Heap, depth: u32) -> List {
        let entries = &self.entries[self.start_of(depth)..];
        let (list, mut seen) = (heap.list_with_capacity(entries.len()), FxHashSet::default());
        for instance in entries.iter().map(|entry| entry.0.instance.value()) {
            let few = entries.len() <= SEARCHED;
            if if few { list.iter().all(|earlier| earlier != instance) } else { seen.insert(instance) } {
                list.push(heap, instance);
            }
        }
        list
    }

    pub fn clear(&mut self, depth: u32) {
        let start = self.start_of(depth);
        for (slot, _) in self.entries.iter().skip(start.max(SEARCHED)) {
            self.later.remove(slot);
        }
        self.entries.truncate(start);
        self.last_owner = self.entries.last().map_or(0, |entry| entry.0.depth + 1);
    }

    pub fn roll_back(&mut self, heap: &mut Heap, depth: u32) {
        for (slot, old) in &self.entries[self.start_of(depth)..] {
            slot.instance.set_field(heap, slot.field as usize, *old);
        }
        self.clear(depth);
    }

    pub fn mark(&self, marker: &mut Marker) {
        for (slot, old) in &self.entries {
            marker.mark(slot.instance.value());
            marker.mark(*old);
        }
    }
}
