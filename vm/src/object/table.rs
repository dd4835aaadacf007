//! Dicts and Sets: entries in insertion order, and an open-addressed index into them.
//!
//! A removed entry stays as a gap until the table is rebuilt. Most keys match by their word, and
//! long Strings by their bytes. Any other key is stored in a box, beside its canonical form: the
//! Int that a Float or Byte equals, or the fingerprint of what a compound key held at the time.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::record::Record;
use super::{Buffer, Str, Struct, check_length, handle};
use crate::fault::Outcome;
use crate::heap::{Header, Heap, Marker};
use crate::keys::Fingerprint;
use crate::kinds::Kinds;
use crate::value::{MAX_INT, Tag, Value};

/// Some key is or was in a box, so a look-up cannot go by words alone.
pub const HAS_BOXED_KEYS: u8 = Header::OWN;
/// Some value is or was callable, so an entry may hide a method.
pub const HOLDS_CALLABLE: u8 = Header::OWN << 1;
/// A word's hash is the top half of its product with this.
pub const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

static NO_SLOTS: [u32; 2] = [0; 2];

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
    /// Twice as many as `capacity`: 0 for a free slot, or else an entry's position plus one.
    pub slots: *mut u32,
    pub live: u32,
    /// Entries and gaps.
    pub used: u32,
    /// One less than the number of slots.
    pub mask: u32,
    /// All before this position are gaps.
    first: u32,
}

handle! {
    /// A Dict, or a Set, whose values are all `none`. Adding a key and removing fault if it is locked.
    Table, as_table, |value| value.has_tag(Tag::DICT) || value.has_tag(Tag::SET)
}

/// A key as a table holds it, which is as it was when it was inserted.
#[derive(Clone, Copy)]
pub(crate) struct StoredKey(Value);

impl StoredKey {
    /// The key itself, the Int that it equals, or its fingerprint as Bytes.
    pub fn form(self) -> Value {
        if self.0.has_tag(Tag::KEY) { Record::of(self.0).get(1) } else { self.0 }
    }

    /// What keeps alive the objects that its fingerprint names by address.
    pub fn pinned(self) -> Option<Value> {
        self.0.has_tag(Tag::KEY).then(|| Record::of(self.0).get(2)).filter(|pinned| !pinned.is_none())
    }

    #[inline(always)]
    fn hash(self) -> u32 {
        match self.0.as_str() {
            Some(text) if text.is_long() => text.long_hash(),
            _ if self.0.has_tag(Tag::KEY) => Record::of(self.0).header().id,
            _ => hash_word(self.0),
        }
    }

    fn matches(self, other: StoredKey) -> bool {
        let (a, b) = (self.form(), other.form());
        a == b
            || a.as_str().zip(b.as_str()).is_some_and(|(a, b)| a.equals(b))
            || a.as_bytes().zip(b.as_bytes()).is_some_and(|(a, b)| a.content() == b.content())
    }
}

/// What a key is matched by.
#[derive(Clone, Copy)]
enum Canonical<'a> {
    Word(Value),
    Text(Str),
    Print(&'a Fingerprint),
}

impl Canonical<'_> {
    #[inline(always)]
    fn hash(self) -> u32 {
        match self {
            Canonical::Word(word) => hash_word(word),
            Canonical::Text(text) => text.long_hash(),
            Canonical::Print(print) => hash_bytes(&print.bytes),
        }
    }

    #[inline(always)]
    fn matches(self, hash: u32, stored: Value) -> bool {
        let boxed = || stored.has_tag(Tag::KEY).then(|| Record::of(stored));
        match self {
            Canonical::Word(word) => stored == word || boxed().is_some_and(|boxed| boxed.get(1) == word),
            Canonical::Text(text) => {
                stored == text.twin().value()
                    || stored.has_tag(Tag::STRING) && is_same_text(text, hash, stored)
            }
            Canonical::Print(print) => boxed().is_some_and(|boxed| {
                boxed.header().id == hash
                    && boxed.get(1).as_bytes().is_some_and(|bytes| bytes.content() == &print.bytes[..])
            }),
        }
    }
}

#[inline(always)]
fn is_same_text(text: Str, hash: u32, stored: Value) -> bool {
    let equal = stored.as_str().filter(|stored| stored.long_hash() == hash && stored.equals(text));
    equal.inspect(|stored| text.pair_with(*stored)).is_some()
}

#[inline(always)]
fn hash_word(word: Value) -> u32 {
    let folded = word.bits() ^ word.bits() >> 32;
    (folded.wrapping_mul(HASH_MULTIPLIER) >> 32) as u32
}

pub(super) fn hash_bytes(bytes: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    (hasher.finish() as u32).max(1)
}

#[inline(always)]
fn is_unit(key: Value) -> bool {
    key.as_struct().is_some_and(Struct::is_unit)
}

#[inline(always)]
fn with_canonical<T>(key: Value, apply: impl Fn(Canonical) -> T) -> Outcome<T> {
    if key.is_int() || key.is_string() && !key.is_object() || is_unit(key) {
        Ok(apply(Canonical::Word(key)))
    } else if let Some(text) = key.as_str() {
        Ok(apply(Canonical::Text(text)))
    } else {
        with_uncommon_canonical(key, apply)
    }
}

#[inline(never)]
fn with_uncommon_canonical<T>(key: Value, apply: impl Fn(Canonical) -> T) -> Outcome<T> {
    let integral = key.as_number().filter(|number| number.fract() == 0.0 && number.abs() <= MAX_INT as f64);
    Ok(if let Some(number) = integral {
        apply(Canonical::Word(Value::int(number as i64)))
    } else if !key.is_object() || key.has_tag(Tag::CLOSURE) || key.has_tag(Tag::TASK) || is_unit(key) {
        apply(Canonical::Word(key))
    } else {
        apply(Canonical::Print(&Fingerprint::of(key)?))
    })
}

impl Heap {
    pub fn dict(&mut self) -> Table {
        self.table(Tag::DICT)
    }

    pub fn set(&mut self) -> Table {
        self.table(Tag::SET)
    }

    fn table(&mut self, tag: Tag) -> Table {
        let table = Table(Value::object(tag, self.allocate(Header::new(tag, 0, 0), size_of::<TableCell>())));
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

    fn reset(self) {
        let cell = self.cell();
        (cell.entries, cell.slots) = (std::ptr::dangling_mut(), NO_SLOTS.as_ptr().cast_mut());
        (cell.live, cell.used, cell.mask, cell.first) = (0, 0, 0, 0);
    }

    fn capacity(self) -> u32 {
        self.cell().mask.div_ceil(2)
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

    /// The first entry that `matches` along a hash's probe sequence, if any, and the slot it ended at.
    #[inline(always)]
    fn probe(self, hash: u32, matches: impl Fn(Value) -> bool) -> (Option<*mut Entry>, *mut u32) {
        let cell = self.cell();
        let mut position = hash;
        loop {
            // SAFETY: the mask keeps within the slots, of which half are free, and a slot names an entry.
            unsafe {
                let slot = cell.slots.add((position & cell.mask) as usize);
                let Some(index) = (*slot).checked_sub(1) else { return (None, slot) };
                let entry = cell.entries.add(index as usize);
                if matches((*entry).key) {
                    return (Some(entry), slot);
                }
            }
            position = position.wrapping_add(1);
        }
    }

    #[inline(always)]
    fn find_canonical(self, key: Canonical) -> Option<*mut Entry> {
        let hash = key.hash();
        self.probe(
            hash,
            #[inline(always)]
            |stored| key.matches(hash, stored),
        )
        .0
    }

    /// The entry of a key, which stays in place until a key is added or removed.
    #[inline(always)]
    pub(crate) fn find(self, key: Value) -> Outcome<Option<*mut Entry>> {
        with_canonical(
            key,
            #[inline(always)]
            |key| self.find_canonical(key),
        )
    }

    /// Faults only if the key nests too deeply.
    #[inline]
    pub fn get(self, key: Value) -> Outcome<Option<Value>> {
        // SAFETY: the entry was just found.
        Ok(self.find(key)?.map(|entry| unsafe { (*entry).value }))
    }

    #[inline]
    pub fn insert(self, heap: &mut Heap, key: Value, value: Value) -> Outcome<()> {
        let entry = match self.find(key)? {
            Some(entry) => entry,
            None => self.add(heap, key)?,
        };
        if value.kinds().overlaps(Kinds::CALLABLE) {
            self.cell().header.flags |= HOLDS_CALLABLE;
        }
        // SAFETY: the entry was just found or added.
        heap.store(self.0.header(), self.len(), unsafe { &raw mut (*entry).value }, value);
        Ok(())
    }

    /// Appends an entry for a key that is not there.
    fn add(self, heap: &mut Heap, key: Value) -> Outcome<*mut Entry> {
        self.0.require_unlocked()?;
        if self.cell().used == self.capacity() {
            check_length(self.len() + 1)?;
            self.rebuild(
                heap,
                self,
                if self.len() < 1024 { 2 * self.len() + 1 } else { self.len() + self.len() / 2 },
            );
        }
        let stored = if key.is_int() || key.is_string() { key } else { self.stored_form(heap, key)? };
        let entry = self.append(Entry { key: stored, value: Value::NONE });
        // SAFETY: the entry was just added.
        heap.store(self.0.header(), self.len(), unsafe { &raw mut (*entry).key }, stored);
        Ok(entry)
    }

    fn stored_form(self, heap: &mut Heap, key: Value) -> Outcome<Value> {
        let heap = std::cell::RefCell::new(heap);
        with_uncommon_canonical(key, |canonical| {
            let mut heap = heap.borrow_mut();
            let (form, pinned) = match canonical {
                Canonical::Word(word) if word != key => (word, Value::NONE),
                Canonical::Word(_) | Canonical::Text(_) => return key,
                Canonical::Print(print) if print.pinned.is_empty() => {
                    (heap.bytes(&print.bytes).value(), Value::NONE)
                }
                Canonical::Print(print) => {
                    (heap.bytes(&print.bytes).value(), heap.list(&print.pinned).value())
                }
            };
            self.cell().header.flags |= HAS_BOXED_KEYS;
            heap.record_of(Tag::KEY, canonical.hash(), [key, form, pinned])
        })
    }

    /// There must be room.
    #[inline(always)]
    fn append(self, entry: Entry) -> *mut Entry {
        // Taking over a gap's slot keeps a key that comes and goes from lengthening its own probe.
        let (_, slot) = self.probe(StoredKey(entry.key).hash(), Value::is_absent);
        let cell = self.cell();
        let place = cell.entries.wrapping_add(cell.used as usize);
        cell.used += 1;
        cell.live += 1;
        // SAFETY: there is room, so the slots and entries are the table's own.
        unsafe {
            place.write(entry);
            slot.write(cell.used);
        }
        place
    }

    /// Replaces the content by that of `source`, without gaps, in a new buffer.
    fn rebuild(self, heap: &mut Heap, source: Table, room: usize) {
        let old: &[Entry] = source.entries();
        let capacity = room.max(4).next_power_of_two();
        let (buffer, _) = Buffer::new(heap, capacity * (size_of::<Entry>() + 2 * size_of::<u32>()));
        self.reset();
        let cell = self.cell();
        cell.entries = buffer.start();
        cell.slots = cell.entries.wrapping_add(capacity).cast();
        cell.mask = 2 * capacity as u32 - 1;
        // SAFETY: the slots are the rest of the new buffer.
        unsafe { cell.slots.write_bytes(0, 2 * capacity) };
        for entry in old.iter().filter(|entry| !entry.key.is_absent()) {
            self.append(*entry);
        }
        heap.remember(self.0.header());
    }

    /// A Dict with the keys of this one, which has no gaps, and with these values.
    #[inline]
    pub(crate) fn with_values(self, heap: &mut Heap, values: &[Value]) -> Table {
        let size = self.capacity() as usize * (size_of::<Entry>() + 2 * size_of::<u32>());
        let (dict, (buffer, _)) = (heap.dict(), Buffer::new(heap, size));
        let cell = dict.cell();
        (cell.entries, cell.slots) =
            (buffer.start(), buffer.start::<Entry>().wrapping_add(self.capacity() as usize).cast());
        (cell.live, cell.used, cell.mask) = (self.cell().live, self.cell().used, self.cell().mask);
        // SAFETY: both buffers hold the entries and then the slots, in `size` bytes.
        unsafe { std::ptr::copy_nonoverlapping(self.cell().entries.cast::<u8>(), buffer.start(), size) };
        for (entry, value) in dict.entries().iter_mut().zip(values) {
            entry.value = *value;
            cell.header.flags |= if value.kinds().overlaps(Kinds::CALLABLE) { HOLDS_CALLABLE } else { 0 };
        }
        dict
    }

    /// Makes room for `count` entries in all.
    pub fn reserve(self, heap: &mut Heap, count: usize) {
        if count > self.capacity() as usize {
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
            self.rebuild(heap, self, self.len() * 2);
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
        copy.cell().header.flags |= self.cell().header.flags & (HAS_BOXED_KEYS | HOLDS_CALLABLE);
        copy.rebuild(heap, self, self.len());
        copy
    }

    /// The first entry at or after a position, with its position.
    #[inline]
    pub(crate) fn next_entry(self, from: usize) -> Option<(usize, Entry)> {
        let entries = self.entries();
        let from = from.max(self.cell().first as usize);
        let position = (from..entries.len()).find(|&position| !entries[position].key.is_absent())?;
        let Entry { key, value } = entries[position];
        Some((
            position,
            Entry { key: if key.has_tag(Tag::KEY) { Record::of(key).get(0) } else { key }, value },
        ))
    }

    pub(crate) fn stored(self) -> impl Iterator<Item = (StoredKey, Value)> {
        let entries = (self.cell().first as usize..self.entries().len()).map(move |at| self.entries()[at]);
        entries.filter(|entry| !entry.key.is_absent()).map(|entry| (StoredKey(entry.key), entry.value))
    }

    /// The value under another table's key.
    pub(crate) fn get_stored(self, key: StoredKey) -> Option<Value> {
        let entry = self.probe(key.hash(), |stored| key.matches(StoredKey(stored))).0?;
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
    if table.capacity() > 0 {
        Buffer::holding(table.cell().entries).mark(marker);
    }
    for entry in table.entries() {
        marker.mark(entry.key);
        marker.mark(entry.value);
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_key_that_comes_and_goes_keeps_a_short_probe() -> Outcome<()> {
        let mut heap = Heap::new(false);
        let (table, key) = (heap.dict(), Value::int(5));
        (0..1100).try_for_each(|int| table.insert(&mut heap, Value::int(int), Value::NONE))?;
        for _ in 0..500 {
            table.remove(&mut heap, key)?;
            table.insert(&mut heap, key, Value::NONE)?;
        }
        let steps = Cell::new(0);
        table.probe(hash_word(key), |stored| {
            steps.set(steps.get() + 1);
            stored == key
        });
        assert!(steps.get() < 10, "the probe took {} steps", steps.get());
        Ok(())
    }
}
