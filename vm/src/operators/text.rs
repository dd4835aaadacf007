//! The operators that display values: f-strings and `fail`.

use crate::display::display;
use crate::fault::Outcome;
use crate::kinds::Kinds;
use crate::object::string::starts_segment;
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
    #[inline]
    pub fn interpolate(&mut self, parts: &[Value]) -> Outcome<Value> {
        match (parts, parts.first().and_then(|first| first.as_str())) {
            ([part], _) if let Some(int) = part.as_int() => Ok(self.heap.digits(int).value()),
            ([part], Some(_)) => Ok(*part),
            ([_, rest @ ..], Some(head)) if head.byte_len() >= LONG_HEAD => self.append_displays(head, rest),
            _ => self.append_displays(Str::EMPTY, parts),
        }
    }

    /// `head + f"..."`, without the String in between.
    pub(crate) fn append_displays(&mut self, head: Str, parts: &[Value]) -> Outcome<Value> {
        if let Some(failure) = parts.iter().find(|part| part.is_failure()) {
            return Ok(*failure);
        }
        let text = &mut self.scratch;
        text.clear();
        // While the text is known to be in NFC, how many of its bytes start no code point.
        let mut continuations = Some(0);
        for part in parts {
            match part.as_str() {
                Some(string) if string.is_ascii() => {}
                Some(string) if string.as_str().starts_with(starts_segment) => {
                    continuations = continuations.map(|count| count + string.byte_len() - string.char_len());
                }
                None if part.is_int() || part.is_small_float() => {}
                _ => continuations = None,
            }
            display(&self.program, *part, text)?;
        }
        let joined = match continuations.map(|count| text.len() - count) {
            Some(0) => head,
            Some(chars) if head.is_empty() => self.heap.counted(text, chars),
            Some(chars) => self.heap.append(head, text, chars)?,
            None => {
                let tail = self.heap.text(text);
                self.heap.concatenate(head, tail)?
            }
        };
        check_length(joined.char_len()).map(|()| joined.value())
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
                self.scratch.clear();
                display(&self.program, value, &mut self.scratch)?;
                let message = self.heap.text(&self.scratch);
                self.heap.failure_with(message, value)
            }
        };
        failure.stamp(&mut self.heap, origin);
        Ok(failure.value())
    }
}
