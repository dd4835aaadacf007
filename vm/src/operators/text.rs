//! The operators that display values: f-strings and `fail`.

use crate::display::display;
use crate::fault::Outcome;
use crate::kinds::Kinds;
use crate::object::{Str, check_length};
use crate::value::Value;
use crate::vm::Vm;

/// A first part of this many bytes is appended to, so that `s = f"{s}..."` stays linear.
const LONG_HEAD: usize = 256;

impl Vm {
    pub(crate) fn display_text(&self, value: Value) -> Outcome<String> {
        let mut text = String::new();
        display(&self.program, value, &mut text).map(|()| text)
    }

    /// Joins the displays of the parts, or gives the first Failure among them.
    pub fn interpolate(&mut self, parts: &[Value]) -> Outcome<Value> {
        if let Some(failure) = parts.iter().find(|part| part.is_failure()) {
            return Ok(*failure);
        }
        let head = parts.first().and_then(|first| first.as_str());
        let head = head.filter(|head| parts.len() == 1 || head.byte_len() >= LONG_HEAD);
        let joined = self.join_displays(&parts[usize::from(head.is_some())..])?;
        Ok(match head {
            Some(head) if joined.is_empty() => head,
            Some(head) => self.heap.concatenate(head, joined)?,
            None => joined,
        }
        .value())
    }

    fn join_displays(&mut self, parts: &[Value]) -> Outcome<Str> {
        let text = &mut self.scratch;
        text.clear();
        for part in parts {
            if let Some(string) = part.as_str() {
                text.push_str(string.as_str());
            } else if let Some(int) = part.as_int() {
                text.push_str(itoa::Buffer::new().format(int));
            } else {
                display(&self.program, *part, text)?;
            }
        }
        let joined = self.heap.text(text);
        check_length(joined.char_len()).map(|()| joined)
    }

    /// Gives the display of a value whose display could change, and any other value itself.
    pub fn freeze(&mut self, value: Value) -> Outcome<Value> {
        let changeable = value.kinds().overlaps(Kinds::LIST | Kinds::DICT | Kinds::SET | Kinds::STRUCT);
        if changeable { self.interpolate(&[value]) } else { Ok(value) }
    }

    /// `fail(value)`. `origin` is a `Place`, or `none` in library code.
    pub fn fail(&mut self, value: Value, origin: Value) -> Outcome<Value> {
        let failure = match value.as_str() {
            _ if value.is_failure() => return Ok(value),
            Some(message) => self.heap.failure_with(message, Value::NONE),
            None => {
                let message = self.join_displays(&[value])?;
                self.heap.failure_with(message, value)
            }
        };
        failure.stamp(&mut self.heap, origin);
        Ok(failure.value())
    }
}
