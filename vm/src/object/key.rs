//! How a table holds its keys, and matches them.
//!
//! Most keys match by their word, and long Strings by their bytes. Any other key is stored in a box,
//! beside its canonical form: the Int that a Float or Byte equals, or the fingerprint of what a
//! compound key held at the time.

use std::hint::select_unpredictable;

use super::Str;
use super::string::StringCell;
use crate::fault::Outcome;
use crate::heap::{Header, Heap};
use crate::keys::{Fingerprint, FlatPrint};
use crate::value::{Tag, Value};

/// A word's hash is the top half of its product with this.
pub const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// A record of two values. The words of the canonical form follow it.
#[repr(C)]
struct KeyBox {
    /// `id` is the hash.
    header: Header,
    original: Value,
    /// A List of the objects that the form names by address, or `none`.
    pinned: Value,
    length: usize,
}

/// A key as a table holds it, which is as it was when it was inserted.
#[derive(Clone, Copy)]
pub(crate) struct StoredKey(pub(super) Value);

impl StoredKey {
    #[inline(always)]
    fn boxed<'a>(self) -> Option<&'a KeyBox> {
        // SAFETY: the tag gives the layout, and no reference is kept across a collection.
        self.0.has_tag(Tag::KEY).then(|| unsafe { &*self.0.header().cast() })
    }

    #[inline(always)]
    pub fn original(self) -> Value {
        self.boxed().map_or(self.0, |boxed| boxed.original)
    }

    /// The canonical form of a key that is not its own.
    #[inline(always)]
    pub fn form<'a>(self) -> Option<&'a [u64]> {
        let start = self.0.header().cast::<KeyBox>().wrapping_add(1).cast();
        // SAFETY: that many words follow the box, and they never change.
        self.boxed().map(|boxed| unsafe { std::slice::from_raw_parts(start, boxed.length) })
    }

    /// What keeps alive the objects that its form names by address.
    pub fn pinned(self) -> Option<Value> {
        self.boxed().map(|boxed| boxed.pinned).filter(|pinned| !pinned.is_none())
    }

    #[inline(always)]
    pub(super) fn hash(self) -> u32 {
        match (self.0.as_str(), self.boxed()) {
            (Some(text), _) if text.is_long() => text.long_hash(),
            (_, Some(boxed)) => boxed.header.id,
            _ => hash_word(self.0),
        }
    }

    pub(super) fn matches(self, other: StoredKey) -> bool {
        let words = [self, other].map(|key| [key.0.bits()]);
        self.form().unwrap_or(&words[0]) == other.form().unwrap_or(&words[1])
            || self.0.as_str().zip(other.0.as_str()).is_some_and(|(a, b)| a.equals(b))
    }
}

/// What a key is matched by.
#[derive(Clone, Copy)]
pub(super) enum Canonical<'a> {
    Word(Value),
    Text(Str),
    /// A fingerprint's words, and the objects that they name by address.
    Print(FlatPrint<'a>, &'a [Value]),
}

impl Canonical<'_> {
    /// That of the commonest compound keys, which is read in place.
    #[inline(always)]
    pub fn flat(key: Value) -> Option<Self> {
        FlatPrint::of(key).map(|print| Canonical::Print(print, &[]))
    }
    /// Faults only if the key is too large for a fingerprint.
    #[inline(always)]
    pub fn with<T>(key: Value, apply: impl FnOnce(Canonical) -> T) -> Outcome<T> {
        let mut print;
        Ok(apply(
            if key.has_tag(Tag::STRING)
                && let Some(text) = key.as_str()
            {
                Canonical::Text(text)
            } else if is_its_own_form(key) {
                Canonical::Word(key)
            } else if !key.is_object() {
                Canonical::Word(Fingerprint::word_of(key))
            } else {
                print = Fingerprint::default();
                print.write(key)?;
                Canonical::Print(FlatPrint(print.words[0], &print.words[1..]), &print.pinned)
            },
        ))
    }

    #[inline(always)]
    pub fn hash(self) -> u32 {
        match self {
            Canonical::Word(word) => hash_word(word),
            Canonical::Text(text) => text.long_hash(),
            Canonical::Print(print, _) => hash_words(print),
        }
    }

    #[inline(always)]
    pub fn matches(self, stored: StoredKey) -> bool {
        match self {
            Canonical::Word(word) => stored.0 == word || stored.form() == Some(&[word.bits()]),
            Canonical::Text(text) => {
                let equal = stored.0.as_str().filter(|stored| stored.equals(text));
                equal.inspect(|stored| text.pair_with(*stored)).is_some()
            }
            Canonical::Print(FlatPrint(first, rest), _) => {
                stored.form().and_then(<[u64]>::split_first).is_some_and(|form| {
                    *form.0 == first
                        && form.1.len() == rest.len()
                        && form.1.iter().zip(rest).all(|(a, b)| a == b)
                })
            }
        }
    }

    /// What to store for `key`, whose form and hash these are.
    #[inline(always)]
    pub fn stored(self, heap: &mut Heap, key: Value, hash: u32) -> StoredKey {
        match self {
            Canonical::Word(word) if word != key => heap.key_box(key, hash, FlatPrint(word.bits(), &[]), &[]),
            Canonical::Print(print, pinned) => heap.key_box(key, hash, print, pinned),
            _ => StoredKey(key),
        }
    }
}

impl Heap {
    fn key_box(
        &mut self,
        original: Value,
        hash: u32,
        FlatPrint(first, rest): FlatPrint,
        pinned: &[Value],
    ) -> StoredKey {
        let pinned = if pinned.is_empty() { Value::NONE } else { self.list(pinned).value() };
        let cell = self.allocate(
            Header::new(Tag::KEY, 2, hash),
            size_of::<KeyBox>() + size_of_val(&first) + size_of_val(rest),
        );
        let boxed = cell.cast::<KeyBox>();
        // SAFETY: the cell has room for the box and then the form.
        unsafe {
            boxed.write(KeyBox { header: *cell, original, pinned, length: 1 + rest.len() });
            let form = boxed.add(1).cast::<u64>();
            form.write(first);
            std::ptr::copy_nonoverlapping(rest.as_ptr(), form.add(1), rest.len());
        }
        StoredKey(Value::object(Tag::KEY, cell))
    }
}

/// Whether a key is stored as it is, for the kinds of key that are common.
#[inline(always)]
pub(super) fn is_its_own_form(key: Value) -> bool {
    key.is_int() | key.is_string()
        || key.as_struct().is_some_and(|instance| instance.is_unit() || instance.is_opaque())
        || key.as_small_float().is_some_and(|float| float as i64 as f64 != float)
        || key.has_tag(Tag::CLOSURE)
        || key.has_tag(Tag::TASK)
}

/// The word that a table most likely holds for a key, and the hash that it then has, or 0 for a long
/// String that has none yet.
///
/// Whether a String is long is too hard to predict for a branch, so a short one reads a blank cell.
#[inline(always)]
pub(super) fn likely_word_and_hash(key: Value) -> (Value, u32) {
    static BLANK: [u64; size_of::<StringCell>() / 8] = [0; _];
    let is_long = key.has_tag(Tag::STRING);
    let cell = select_unpredictable(is_long, key.header().cast_const().cast(), BLANK.as_ptr().cast());
    // SAFETY: the tag gives the layout, which zeros fit too.
    let cell: &StringCell = unsafe { &*cell };
    (
        select_unpredictable(is_long, cell.twin(), key),
        select_unpredictable(is_long, cell.header.id, hash_word(key)),
    )
}

#[inline(always)]
pub fn hash_word(word: Value) -> u32 {
    let folded = word.bits() ^ word.bits() >> 32;
    (folded.wrapping_mul(HASH_MULTIPLIER) >> 32) as u32
}

#[inline(always)]
fn hash_words(FlatPrint(first, rest): FlatPrint) -> u32 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * u128::from(HASH_MULTIPLIER);
        product as u64 ^ (product >> 64) as u64
    };
    (rest.iter().fold(mix(HASH_MULTIPLIER, &first), mix).wrapping_mul(HASH_MULTIPLIER) >> 32) as u32
}
