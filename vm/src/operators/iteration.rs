//! One step of `each`.

use crate::fault::Outcome;
use crate::kinds::Kinds;
use crate::value::Value;
use crate::vm::Vm;

pub(crate) struct Element {
    /// Where the next one is looked for.
    pub cursor: i64,
    pub item: Value,
    /// The value under a Dict's key, which is the `item`.
    pub value: Option<Value>,
}

impl Element {
    /// The first element from a cursor on. Cursors start at 0, and mean what suits the subject.
    #[inline]
    pub fn at(subject: Value, cursor: i64) -> Option<Element> {
        let at = cursor as usize;
        let simple = |item, width: usize| Element { cursor: cursor + width as i64, item, value: None };
        if let Some(list) = subject.as_list() {
            Some(simple(list.get(at)?, 1))
        } else if let Some(table) = subject.as_table() {
            let (position, entry) = table.next_entry(at)?;
            let value = (!table.is_set()).then_some(entry.value);
            Some(Element { cursor: position as i64 + 1, item: entry.key, value })
        } else if let Some(text) = subject.as_str() {
            text.char_at_byte(at).map(|character| simple(character.value(), character.byte_len()))
        } else if let Some(range) = subject.as_range() {
            (range.start() + cursor < range.end()).then(|| simple(Value::int(range.start() + cursor), 1))
        } else {
            Some(simple(Value::byte(subject.as_bytes()?.get(at)?), 1))
        }
    }
}

impl Vm {
    pub(crate) fn require_iterable(&self, subject: Value) -> Outcome<()> {
        let walkable = subject.kinds().overlaps(Kinds::LOCKABLE | Kinds::STRING | Kinds::RANGE);
        if walkable || self.is_opaque(subject) && self.program.hooks.next.is_some() {
            return Ok(());
        }
        Err(self.mismatch("String, List, Dict, Bytes, Set, or Range", subject))
    }
}
