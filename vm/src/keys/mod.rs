//! What a compound Dict key or Set member is matched by.
//!
//! A key is written as the tree that it unfolds to. If that tree is very deep, very large or
//! endless, the key is written as a graph instead. The choice depends on the tree alone, so equal
//! keys make the same one however they share their parts.

mod graph;

use smallvec::SmallVec;

use crate::fault::Outcome;
use crate::object::{Struct, check_length};
use crate::value::{MAX_INT, Tag, Value};

const DEEPEST_TREE: usize = 128;
const LARGEST_TREE: usize = 1 << 20;

/// An encoding of a value's present content. Two are the same exactly if the values are equal.
#[derive(Default)]
pub struct Fingerprint {
    pub bytes: SmallVec<[u8; 64]>,
    /// The objects that `bytes` names by address, which must live as long as it does.
    pub pinned: Vec<Value>,
}

impl Fingerprint {
    /// Faults only if the encoding is longer than a collection can be.
    pub fn of(key: Value) -> Outcome<Fingerprint> {
        let mut print = Fingerprint::default();
        if !print.write_leaf(key) && print.write_tree(key, 0).is_none() {
            print = graph::fingerprint(key);
        }
        check_length(print.bytes.len() / size_of::<Value>())?;
        Ok(print)
    }

    fn write_tree(&mut self, container: Value, depth: usize) -> Option<()> {
        let fits = |print: &Fingerprint| print.bytes.len() <= LARGEST_TREE;
        (depth < DEEPEST_TREE && fits(self)).then_some(())?;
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
            // Not `Tag::STRUCT`, which starts the address of an opaque one.
            self.write_header(Tag::KEY, instance.shape().0 as usize);
            instance.fields().try_for_each(|field| write_part(self, field))
        } else if let Some(table) = container.as_table() {
            self.write_header(if table.is_set() { Tag::SET } else { Tag::DICT }, table.len());
            let mut entries = Vec::with_capacity(table.len());
            for (key, value) in table.stored() {
                let mut print = Fingerprint::default();
                print.write_leaf(key.form());
                self.pinned.append(&mut print.pinned);
                self.pinned.extend(key.pinned());
                entries.push((print.bytes, value));
            }
            entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            entries.into_iter().try_for_each(|(key, value)| {
                self.bytes.extend_from_slice(&key);
                write_part(self, value)
            })
        } else {
            let method = container.as_function()?;
            self.write_header(Tag::BOUND, method.id().as_u32() as usize);
            write_part(self, method.receiver()?)
        }
    }

    /// Writes a value unless the values inside it count, and says whether it did.
    #[inline(always)]
    fn write_leaf(&mut self, value: Value) -> bool {
        if value.is_int() {
            self.write_word(value.bits());
            return true;
        }
        self.write_other_leaf(value)
    }

    fn write_other_leaf(&mut self, value: Value) -> bool {
        if value.as_list().is_some()
            || value.as_table().is_some()
            || value.as_struct().is_some_and(|instance| !instance.is_opaque() && !instance.is_unit())
            || value.as_function().is_some_and(|function| function.is_builtin_bound())
        {
            return false;
        }
        if let Some(number) = value.as_number() {
            self.write_number(number);
        } else if !value.is_object() || value.as_struct().is_some_and(Struct::is_unit) {
            // A unit variant lives as long as the program, so it needs no pin.
            self.write_word(value.bits());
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
            self.write_header(Tag::DURATION, 0);
            self.write_number(seconds);
        } else if let Some(method) = value.as_function()
            && let Some(receiver) = method.receiver()
        {
            self.write_header(Tag::BOUND, method.id().as_u32() as usize);
            self.write_identity(receiver);
        } else {
            self.write_identity(value);
        }
        true
    }

    fn write_number(&mut self, number: f64) {
        if number.abs() <= MAX_INT as f64 && number as i64 as f64 == number {
            self.write_word(Value::int(number as i64).bits());
        } else {
            self.write_header(Tag::HUGE_FLOAT, 0);
            self.write_word(number.to_bits());
        }
    }

    fn write_identity(&mut self, object: Value) {
        self.write_word(object.bits());
        self.pinned.push(object);
    }

    fn write_bytes(&mut self, tag: Tag, bytes: &[u8]) {
        self.write_header(tag, bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    /// A word that no value outside the heap has, since its tag is that of an object.
    fn write_header(&mut self, tag: Tag, detail: usize) {
        self.write_word(Value::tagged(tag, detail as u64).bits());
    }

    #[inline(always)]
    fn write_word(&mut self, word: u64) {
        self.bytes.extend_from_slice(&word.to_le_bytes());
    }
}
