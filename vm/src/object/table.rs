//! Dicts and Sets: entries in insertion order, and an open-addressed index into them.
//!
//! A removed entry stays as a gap until the table is rebuilt. A Dict made by a literal holds its
//! entries in its own cell and borrows the index of the literal's template. It is full, so it is
//! rebuilt before anything could write to that index.

use super::key::{Canonical, StoredKey, is_its_own_form, likely_word_and_hash};
use super::{Buffer, check_length, handle};
use crate::fault::Outcome;
use crate::heap::{Header, Heap, Marker};
use crate::kinds::Kinds;
use crate::value::{Tag, Value};

/// The entries and slots are in a buffer of the table's own.
const HAS_BUFFER: u8 = Header::OWN;
/// Some value is or was callable, so an entry may hide a method.
pub const HOLDS_CALLABLE: u8 = Header::OWN << 1;

/// At these capacities a collision costs more than the memory that makes it rarer.
const SPARSE: std::ops::RangeInclusive<usize> = 16..=8192;

static NO_SLOTS: [u32; 1] = [0];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry {
    /// Absent in a gap.
    pub key: Value,
    pub value: Value,
}

#[repr(C)]
pub struct TableCell {
    pub header: Header,
    pub entries: *mut Entry,
    /// At least twice as many as `capacity`. A free one is 0. Any other has an entry's position plus
    /// one within the mask and its key's hash outside it, so a probe reads few entries but its own.
    pub slots: *mut u32,
    pub live: u32,
    /// Entries and gaps.
    pub used: u32,
    /// One less than the number of slots.
    pub mask: u32,
    /// All before this position are gaps.
    first: u32,
    capacity: usize,
}

handle! {
    /// A Dict, or a Set, whose values are all `none`. Adding a key and removing fault if it is locked.
    Table, as_table, |value| value.has_tag(Tag::DICT) || value.has_tag(Tag::SET)
}

enum Probe {
    Found(*mut Entry),
    /// The slot that the key would take.
    Vacant(*mut u32),
}

impl Probe {
    #[inline(always)]
    fn entry(self) -> Option<*mut Entry> {
        if let Probe::Found(entry) = self { Some(entry) } else { None }
    }
}

/// The position that a slot names, unless it is free or for another hash.
#[inline(always)]
fn position_in(slot: u32, hash: u32, mask: u32) -> Option<usize> {
    let position = (slot ^ hash & !mask).wrapping_sub(1);
    (position < mask).then_some(position as usize)
}

impl Heap {
    pub fn dict(&mut self) -> Table {
        self.table(Tag::DICT, 0)
    }

    pub fn set(&mut self) -> Table {
        self.table(Tag::SET, 0)
    }

    #[inline(always)]
    fn table(&mut self, tag: Tag, inline_entries: usize) -> Table {
        let size = size_of::<TableCell>() + inline_entries * size_of::<Entry>();
        let table = Table(Value::object(tag, self.allocate(Header::new(tag, 0, 0), size)));
        table.reset();
        table
    }
}

impl Table {
    #[inline(always)]
    fn cell<'a>(self) -> &'a mut TableCell {
        // SAFETY: the tag gives the layout, and no reference is kept across another use.
        unsafe { &mut *self.0.header().cast() }
    }

    #[inline(always)]
    fn entries<'a>(self) -> &'a mut [Entry] {
        // SAFETY: `used` entries are initialised, and no slice is kept across another use.
        unsafe { std::slice::from_raw_parts_mut(self.cell().entries, self.cell().used as usize) }
    }

    #[inline(always)]
    fn reset(self) {
        let cell = self.cell();
        cell.header.flags &= !HAS_BUFFER;
        (cell.entries, cell.slots) = (std::ptr::dangling_mut(), NO_SLOTS.as_ptr().cast_mut());
        (cell.live, cell.used, cell.mask, cell.first, cell.capacity) = (0, 0, 0, 0, 0);
    }

    pub fn is_set(self) -> bool {
        self.0.has_tag(Tag::SET)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.cell().live as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub(crate) fn may_hold_callable(self) -> bool {
        self.cell().header.flags & HOLDS_CALLABLE != 0
    }

    #[inline(always)]
    fn note_value(self, value: Value) {
        if value.kinds().overlaps(Kinds::CALLABLE) {
            self.cell().header.flags |= HOLDS_CALLABLE;
        }
    }

    /// Offers `matches` the keys and gaps that have this hash, as far as the slots can tell.
    #[inline(always)]
    fn probe(self, hash: u32, mut matches: impl FnMut(StoredKey) -> bool) -> Probe {
        let &mut TableCell { entries, slots, mask, .. } = self.cell();
        let (mut position, mut gap) = (hash, None);
        loop {
            // SAFETY: the mask keeps within the slots, of which half are free, and a slot names an entry.
            unsafe {
                let slot = slots.add((position & mask) as usize);
                if let Some(index) = position_in(*slot, hash, mask) {
                    let entry = entries.add(index);
                    if matches(StoredKey((*entry).key)) {
                        return Probe::Found(entry);
                    } else if (*entry).key.is_absent() {
                        // Taking over its slot keeps a key that comes and goes from lengthening its probe.
                        gap = Some(slot);
                    }
                } else if *slot == 0 {
                    return Probe::Vacant(gap.unwrap_or(slot));
                }
            }
            position = position.wrapping_add(1);
        }
    }

    /// Gives `None` if words alone cannot tell whether the key is there.
    #[inline(always)]
    fn probe_by_word(self, key: Value) -> Option<(Probe, u32)> {
        let (word, hash) = is_its_own_form(key).then(|| likely_word_and_hash(key))?;
        match self.probe(hash, |stored| !stored.0.is_absent()) {
            // SAFETY: the entry was just found.
            Probe::Found(entry) if unsafe { (*entry).key } != word => None,
            Probe::Vacant(_) if hash == 0 => None,
            probe => Some((probe, hash)),
        }
    }

    /// The entry of a key, which stays in place until a key is added or removed.
    #[inline(always)]
    pub(crate) fn find(self, key: Value) -> Outcome<Option<*mut Entry>> {
        self.find_at_once(key).map_or_else(|| self.search(key), |entry| Ok(Some(entry)))
    }

    /// Most keys are found by their word, in the first slot that is tried.
    #[inline(always)]
    pub(crate) fn find_at_once(self, key: Value) -> Option<*mut Entry> {
        let (&mut TableCell { entries, slots, mask, .. }, (word, hash)) =
            (self.cell(), likely_word_and_hash(key));
        // SAFETY: the mask keeps within the slots, and a slot names an entry.
        unsafe {
            let entry = entries.add(position_in(*slots.add((hash & mask) as usize), hash, mask)?);
            ((*entry).key == word).then_some(entry)
        }
    }

    #[inline(never)]
    pub(crate) fn search(self, key: Value) -> Outcome<Option<*mut Entry>> {
        if let Some(form) = Canonical::flat(key) {
            return Ok(self.find_form(form));
        }
        self.probe_by_word(key).map_or_else(|| self.find_by_form(key), |(probe, _)| Ok(probe.entry()))
    }

    #[inline(never)]
    fn find_by_form(self, key: Value) -> Outcome<Option<*mut Entry>> {
        Canonical::with(
            key,
            #[inline(always)]
            |form| self.find_form(form),
        )
    }

    #[inline(always)]
    fn find_form(self, form: Canonical) -> Option<*mut Entry> {
        self.probe(
            form.hash(),
            #[inline(always)]
            |stored| form.matches(stored),
        )
        .entry()
    }

    /// Faults only if the key is too large.
    #[inline(always)]
    pub fn get(self, key: Value) -> Outcome<Option<Value>> {
        // SAFETY: the entry was just found.
        Ok(self.find(key)?.map(|entry| unsafe { (*entry).value }))
    }

    #[inline]
    pub fn insert(self, heap: &mut Heap, key: Value, value: Value) -> Outcome<()> {
        let entry = match self.probe_by_word(key) {
            Some((Probe::Found(entry), _)) => entry,
            Some((Probe::Vacant(slot), hash)) => self.add(heap, StoredKey(key), hash, slot)?,
            None => self.find_or_add_by_form(heap, key)?,
        };
        self.note_value(value);
        // SAFETY: the entry was just found or added.
        heap.store(self.0.header(), self.len(), unsafe { &raw mut (*entry).value }, value);
        Ok(())
    }

    #[inline(never)]
    fn find_or_add_by_form(self, heap: &mut Heap, key: Value) -> Outcome<*mut Entry> {
        match Canonical::flat(key) {
            Some(form) => self.find_or_add_form(heap, key, form),
            None => Canonical::with(
                key,
                #[inline(always)]
                |form| self.find_or_add_form(heap, key, form),
            )?,
        }
    }

    #[inline(always)]
    fn find_or_add_form(self, heap: &mut Heap, key: Value, form: Canonical) -> Outcome<*mut Entry> {
        let hash = form.hash();
        match self.probe(
            hash,
            #[inline(always)]
            |stored| form.matches(stored),
        ) {
            Probe::Found(entry) => Ok(entry),
            Probe::Vacant(slot) => {
                let stored = form.stored(heap, key, hash);
                self.add(heap, stored, hash, slot)
            }
        }
    }

    /// Appends an entry for a key whose probe has ended at `slot`.
    #[inline(always)]
    fn add(self, heap: &mut Heap, key: StoredKey, hash: u32, mut slot: *mut u32) -> Outcome<*mut Entry> {
        let is_locked = self.cell().header.id != 0;
        if is_locked || self.cell().used as usize == self.cell().capacity {
            self.make_room(heap)?;
            slot = self.free_slot(hash);
        }
        let entry = self.append(Entry { key: key.0, value: Value::NONE }, hash, slot);
        // SAFETY: the entry was just added.
        heap.store(self.0.header(), self.len(), unsafe { &raw mut (*entry).key }, key.0);
        Ok(entry)
    }

    #[inline(never)]
    fn make_room(self, heap: &mut Heap) -> Outcome<()> {
        self.0.require_unlocked()?;
        let length = self.len();
        check_length(length + 1)?;
        let room = if length < 1024 { 2 * length + 1 } else { length + length / 2 };
        self.rebuild(heap, self, room.max(4).next_power_of_two());
        Ok(())
    }

    #[inline(always)]
    fn free_slot(self, hash: u32) -> *mut u32 {
        let &mut TableCell { slots, mask, .. } = self.cell();
        let mut position = hash & mask;
        // SAFETY: the mask keeps within the slots, of which half are free.
        unsafe {
            while *slots.add(position as usize) != 0 {
                position = (position + 1) & mask;
            }
            slots.add(position as usize)
        }
    }

    /// There must be room.
    #[inline(always)]
    fn append(self, entry: Entry, hash: u32, slot: *mut u32) -> *mut Entry {
        let cell = self.cell();
        let place = cell.entries.wrapping_add(cell.used as usize);
        cell.used += 1;
        cell.live += 1;
        // SAFETY: there is room, so the slots and entries are the table's own.
        unsafe {
            place.write(entry);
            slot.write(hash & !cell.mask | cell.used);
        }
        place
    }

    /// Replaces the content by that of `source`, without gaps, in a new buffer.
    fn rebuild(self, heap: &mut Heap, source: Table, capacity: usize) {
        let old: &[Entry] = source.entries();
        let slots = capacity.next_power_of_two() * if SPARSE.contains(&capacity) { 4 } else { 2 };
        let (buffer, _) = Buffer::new(heap, capacity * size_of::<Entry>() + slots * size_of::<u32>());
        self.reset();
        let cell = self.cell();
        cell.header.flags |= HAS_BUFFER;
        cell.entries = buffer.start();
        cell.slots = cell.entries.wrapping_add(capacity).cast();
        (cell.mask, cell.capacity) = (slots as u32 - 1, capacity);
        // SAFETY: the slots are the rest of the new buffer.
        unsafe { cell.slots.write_bytes(0, slots) };
        for entry in old.iter().filter(|entry| !entry.key.is_absent()) {
            let hash = StoredKey(entry.key).hash();
            self.append(*entry, hash, self.free_slot(hash));
        }
        heap.remember(self.0.header());
    }

    /// A Dict with the keys of this template, and a value for each. A template is full, has no gaps,
    /// never changes and lives as long as the heap.
    #[inline]
    pub(crate) fn with_values(self, heap: &mut Heap, values: &[Value]) -> Table {
        assert!(values.len() == self.len() && values.len() == self.cell().capacity);
        let dict = heap.table(Tag::DICT, values.len());
        let entries = dict.0.header().cast::<TableCell>().wrapping_add(1).cast::<Entry>();
        *dict.cell() = TableCell { header: dict.cell().header, entries, ..*self.cell() };
        for (position, (&Entry { key, .. }, &value)) in self.entries().iter().zip(values).enumerate() {
            // SAFETY: the cell has room for an entry for each value.
            unsafe { entries.add(position).write(Entry { key, value }) };
            dict.note_value(value);
        }
        dict
    }

    /// Makes room for `count` entries in all.
    pub fn reserve(self, heap: &mut Heap, count: usize) {
        if count > self.cell().capacity {
            self.rebuild(heap, self, count);
        }
    }

    pub fn remove(self, heap: &mut Heap, key: Value) -> Outcome<Option<Value>> {
        self.0.require_unlocked()?;
        let Some(entry) = self.find(key)? else { return Ok(None) };
        // SAFETY: the entry was just found.
        let removed = unsafe { entry.replace(Entry { key: Value::ABSENT, value: Value::NONE }) };
        self.cell().live -= 1;
        if self.cell().used > 32 && self.cell().live < self.cell().used / 8 {
            self.rebuild(heap, self, (2 * self.len()).next_power_of_two());
        }
        self.cell().first = self.next_entry(0).map_or(self.cell().used, |(position, _)| position as u32);
        Ok(Some(removed.value))
    }

    pub fn clear(self, _: &mut Heap) -> Outcome<()> {
        self.0.require_unlocked()?;
        self.reset();
        Ok(())
    }

    /// Keys keep the contents that they were inserted with.
    pub fn copy(self, heap: &mut Heap) -> Table {
        let copy = if self.is_set() { heap.set() } else { heap.dict() };
        copy.cell().header.flags |= self.cell().header.flags & HOLDS_CALLABLE;
        copy.rebuild(heap, self, self.len().max(4).next_power_of_two());
        copy
    }

    /// The first entry at or after a position, with its position.
    #[inline]
    pub(crate) fn next_entry(self, from: usize) -> Option<(usize, Entry)> {
        let entries = self.entries();
        let from = from.max(self.cell().first as usize);
        let position = (from..entries.len()).find(|&position| !entries[position].key.is_absent())?;
        let Entry { key, value } = entries[position];
        Some((position, Entry { key: StoredKey(key).original(), value }))
    }

    /// The table must not change meanwhile.
    #[inline]
    pub(crate) fn stored(self) -> impl Iterator<Item = (StoredKey, Value)> {
        let &mut TableCell { entries, first, used, .. } = self.cell();
        // SAFETY: `used` entries are initialised, and nothing is collected while an iterator lives.
        let entries = (first as usize..used as usize).map(move |at| unsafe { *entries.add(at) });
        entries.filter(|entry| !entry.key.is_absent()).map(|entry| (StoredKey(entry.key), entry.value))
    }

    /// The value under another table's key.
    pub(crate) fn get_stored(self, key: StoredKey) -> Option<Value> {
        let entry = self.probe(key.hash(), |stored| key.matches(stored)).entry()?;
        // SAFETY: the entry was just found.
        Some(unsafe { (*entry).value })
    }

    /// Keys and values, in insertion order.
    pub fn iter(self) -> impl Iterator<Item = (Value, Value)> + Clone {
        std::iter::successors(self.next_entry(0), move |(position, _)| self.next_entry(position + 1))
            .map(|(_, entry)| (entry.key, entry.value))
    }
}

/// # Safety
/// The cell is a Dict or a Set.
pub(super) unsafe fn trace(cell: *mut Header, marker: &mut Marker) {
    let table = Table(Value::object(Tag::DICT, cell));
    if table.cell().header.flags & HAS_BUFFER != 0 {
        Buffer::holding(table.cell().entries).mark(marker);
    }
    for entry in table.entries() {
        marker.mark(entry.key);
        marker.mark(entry.value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::key::hash_word;

    #[test]
    fn a_key_that_comes_and_goes_keeps_a_short_probe() -> Outcome<()> {
        let mut heap = Heap::new(false);
        let (table, key) = (heap.dict(), Value::int(5));
        (0..1100).try_for_each(|int| table.insert(&mut heap, Value::int(int), Value::NONE))?;
        for _ in 0..500 {
            table.remove(&mut heap, key)?;
            table.insert(&mut heap, key, Value::NONE)?;
        }
        let mut steps = 0;
        table.probe(hash_word(key), |stored| {
            steps += 1;
            stored.0 == key
        });
        assert!(steps < 10, "the probe took {steps} steps");
        Ok(())
    }
}
