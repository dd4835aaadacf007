//! What a compound Dict key or Set member is matched by.
//!
//! A key is written as the tree that it unfolds to. If that tree is very deep, very large or
//! endless, the key is written as a graph instead. The choice depends on the tree alone, so equal
//! keys make the same one however they share their parts.

mod graph;

use smallvec::SmallVec;

use crate::fault::Outcome;
use crate::object::{Struct, Table, check_length};
use crate::value::{Tag, Value};

const DEEPEST_TREE: usize = 128;
/// In words.
const LARGEST_TREE: usize = 1 << 17;

/// An encoding of a value's present content. Two are the same exactly if the values are equal.
#[derive(Default)]
pub struct Fingerprint {
    pub words: SmallVec<[u64; 16]>,
    /// The objects that `words` names by address, which must live as long as it does.
    pub pinned: Vec<Value>,
}

/// The fingerprint of a List or struct that holds only Ints and short Strings, which need not be written:
/// a first word, and then the container's own.
#[derive(Clone, Copy)]
pub struct FlatPrint<'a>(pub u64, pub &'a [u64]);

impl FlatPrint<'_> {
    #[inline(always)]
    pub fn of(key: Value) -> Option<Self> {
        let (first, parts) = match key.as_list() {
            Some(list) => (header(Tag::LIST, list.len()), list.words()?),
            None => {
                let instance = key.as_struct().filter(|instance| is_container(*instance))?;
                (struct_header(instance), instance.words()?)
            }
        };
        let is_own_word = |part: Value| part.is_int() || part.as_str().is_some_and(|text| !text.is_long());
        (parts.len() < LARGEST_TREE && parts.iter().all(|bits| is_own_word(Value::from_bits(*bits))))
            .then_some(FlatPrint(first, parts))
    }
}

#[inline(always)]
fn is_container(instance: Struct) -> bool {
    !instance.is_opaque() && !instance.is_unit()
}

/// A word that no value outside the heap has, since its tag is that of an object.
#[inline(always)]
fn header(tag: Tag, detail: usize) -> u64 {
    Value::tagged(tag, detail as u64).bits()
}

/// Not with `Tag::STRUCT`, which starts the address of an opaque one.
#[inline(always)]
fn struct_header(instance: Struct) -> u64 {
    header(Tag::KEY, instance.shape().0 as usize)
}

impl Fingerprint {
    /// Fills an empty one. Faults only if the encoding is longer than a collection can be.
    #[inline]
    pub fn write(&mut self, key: Value) -> Outcome<()> {
        if !self.write_leaf(key) && self.write_tree(key, 0).is_none() {
            *self = graph::fingerprint(key);
        }
        check_length(self.words.len())
    }

    /// The word that stands for a value outside the heap: the Int that it equals, or else itself.
    #[inline(always)]
    pub fn word_of(value: Value) -> Value {
        let integral = value.as_number().filter(|number| *number as i64 as f64 == *number);
        integral.and_then(|number| Value::checked_int(number as i64)).unwrap_or(value)
    }

    fn write_tree(&mut self, container: Value, depth: usize) -> Option<()> {
        (depth < DEEPEST_TREE && self.words.len() <= LARGEST_TREE).then_some(())?;
        self.write_container(container, |print, inner| print.write_tree(inner, depth + 1))
    }

    /// Writes a container's own content, and leaves those inside it to `nested`, which may give up.
    fn write_container(
        &mut self,
        container: Value,
        mut nested: impl FnMut(&mut Fingerprint, Value) -> Option<()>,
    ) -> Option<()> {
        let mut write_part = |print: &mut Fingerprint, part: Value| {
            if print.write_leaf(part) { Some(()) } else { nested(print, part) }
        };
        if let Some(list) = container.as_list() {
            self.write_header(Tag::LIST, list.len());
            list.iter().try_for_each(|item| write_part(self, item))
        } else if let Some(instance) = container.as_struct() {
            self.write_word(struct_header(instance));
            instance.fields().try_for_each(|field| write_part(self, field))
        } else if let Some(table) = container.as_table() {
            self.write_header(if table.is_set() { Tag::SET } else { Tag::DICT }, table.len());
            self.write_keys(table).into_iter().try_for_each(|value| write_part(self, value))
        } else {
            let method = container.as_function()?;
            self.write_header(Tag::BOUND, method.id().as_u32() as usize);
            write_part(self, method.receiver()?)
        }
    }

    /// Writes a table's keys in an order that their insertion does not affect, and gives its values in that order.
    #[inline(never)]
    fn write_keys(&mut self, table: Table) -> Vec<Value> {
        let mut entries = Vec::with_capacity(table.len());
        for (key, value) in table.stored() {
            let mut print = Fingerprint::default();
            match key.form() {
                Some(form) => print.words.extend_from_slice(form),
                None => _ = print.write_leaf(key.original()),
            }
            self.pinned.extend(print.pinned.into_iter().chain(key.pinned()));
            entries.push((print.words, value));
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        entries.iter().for_each(|(key, _)| self.words.extend_from_slice(key));
        entries.into_iter().map(|(_, value)| value).collect()
    }

    /// Writes a value unless the values inside it count, and says whether it did.
    #[inline(always)]
    fn write_leaf(&mut self, value: Value) -> bool {
        if value.is_int() {
            self.write_word(value.bits());
        } else if value.as_list().is_some()
            || value.as_struct().is_some_and(is_container)
            || value.as_table().is_some()
            || value.as_function().is_some_and(|function| function.is_builtin_bound())
        {
            return false;
        } else {
            self.write_other_leaf(value);
        }
        true
    }

    fn write_other_leaf(&mut self, value: Value) {
        if !value.is_object() || value.as_struct().is_some_and(Struct::is_unit) {
            // A unit variant lives as long as the program, so it needs no pin.
            self.write_word(Fingerprint::word_of(value).bits());
        } else if let Some(float) = value.as_float() {
            self.write_float(Tag::HUGE_FLOAT, float);
        } else if let Some(text) = value.as_str() {
            self.write_bytes(Tag::STRING, text.as_str().as_bytes());
        } else if let Some(bytes) = value.as_bytes() {
            self.write_bytes(Tag::BYTES, bytes.content());
        } else if let Some(failure) = value.as_failure() {
            self.write_bytes(Tag::FAILURE, failure.message().as_str().as_bytes());
        } else if let Some(range) = value.as_range() {
            self.write_header(Tag::RANGE, 0);
            self.write_word(range.start() as u64);
            self.write_word(range.end() as u64);
        } else if let Some(seconds) = value.as_duration() {
            self.write_float(Tag::DURATION, seconds);
        } else if let Some(method) = value.as_function()
            && let Some(receiver) = method.receiver()
        {
            self.write_header(Tag::BOUND, method.id().as_u32() as usize);
            self.write_identity(receiver);
        } else {
            self.write_identity(value);
        }
    }

    fn write_float(&mut self, tag: Tag, float: f64) {
        self.write_header(tag, 0);
        // Adding zero drops the sign of a negative one.
        self.write_word((float + 0.0).to_bits());
    }

    fn write_identity(&mut self, object: Value) {
        self.write_word(object.bits());
        self.pinned.push(object);
    }

    fn write_bytes(&mut self, tag: Tag, bytes: &[u8]) {
        self.write_header(tag, bytes.len());
        let (words, rest) = bytes.as_chunks();
        self.words.extend(words.iter().copied().map(u64::from_le_bytes));
        self.write_word(rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte)));
    }

    #[inline(always)]
    fn write_header(&mut self, tag: Tag, detail: usize) {
        self.write_word(header(tag, detail));
    }

    #[inline(always)]
    fn write_word(&mut self, word: u64) {
        self.words.push(word);
    }
}
