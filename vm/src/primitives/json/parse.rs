//! Reads JSON with `serde_json`, straight into the heap. Its errors are the ones that Aipo specifies.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::heap::Heap;
use crate::object::Str;
use crate::value::{MAX_INT, Value};
use crate::vm::Vm;

pub(super) fn json_parse(vm: &mut Vm, text: Str) -> Result<Value, String> {
    let mut reader = serde_json::Deserializer::from_str(text.as_str());
    let mut builder =
        Builder { heap: &mut vm.heap, items: Vec::new(), recent: [Str::EMPTY; 64], sizes: [0; 8], depth: 0 };
    let value = builder.deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    value.map_err(|error| format!("json.parse error: {}", describe(&error, text.as_str())))
}

/// `serde_json` gives up in the middle of a huge exponent, but the position due is the number's end.
fn describe(error: &serde_json::Error, text: &str) -> String {
    const OUT_OF_RANGE: &str = "number out of range";
    let description = error.to_string();
    if !description.starts_with(OUT_OF_RANGE) {
        return description;
    }
    let line = text.split('\n').nth(error.line() - 1).unwrap_or_default();
    let unread = line.bytes().skip(error.column()).take_while(u8::is_ascii_digit).count();
    format!("{OUT_OF_RANGE} at line {} column {}", error.line(), error.column() + unread)
}

struct Builder<'h> {
    heap: &'h mut Heap,
    /// The items so far of all open arrays, so that each List is made at its final size.
    items: Vec<Value>,
    /// Keys recur from object to object. Sharing one String saves its memory and its hashing.
    recent: [Str; 64],
    /// The size of the latest object at each depth of objects, which the next is likely to have too.
    sizes: [u8; 8],
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for &mut Builder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NONE)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::bool(flag))
    }

    fn visit_i64<E: Error>(self, int: i64) -> Result<Value, E> {
        self.visit_f64(int as f64)
    }

    fn visit_u64<E: Error>(self, int: u64) -> Result<Value, E> {
        if int <= MAX_INT as u64 { Ok(Value::int(int as i64)) } else { self.visit_f64(int as f64) }
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        match Value::checked_int(number as i64) {
            Some(int) if number as i64 as f64 == number => Ok(int),
            _ => self.heap.float(number).map_err(|_| E::custom("number out of range")),
        }
    }

    /// Text without escapes is part of a String, and so already in NFC.
    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Value, E> {
        Ok(self.heap.string(text).value())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(self.heap.text(text).value())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        let start = self.items.len();
        while let Some(item) = array.next_element_seed(&mut *self)? {
            self.items.push(item);
        }
        let list = self.heap.list(&self.items[start..]);
        self.items.truncate(start);
        Ok(list.value())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let (dict, depth) = (self.heap.dict(), self.depth % self.sizes.len());
        dict.reserve(self.heap, self.sizes[depth].into());
        self.depth += 1;
        while let Some(key) = object.next_key_seed(Key(self))? {
            if let Ok(Some(_)) = dict.get(key.value()) {
                return Err(Error::custom(format_args!("duplicate object key: '{}'", key.as_str())));
            }
            let value = object.next_value_seed(&mut *self)?;
            dict.insert(self.heap, key.value(), value).map_err(|_| Error::custom("too many keys"))?;
        }
        self.depth -= 1;
        self.sizes[depth] = dict.len().min(32) as u8;
        Ok(dict.value())
    }
}

struct Key<'b, 'h>(&'b mut Builder<'h>);

impl<'de> DeserializeSeed<'de> for Key<'_, '_> {
    type Value = Str;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Str, D::Error> {
        reader.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Key<'_, '_> {
    type Value = Str;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Str, E> {
        let Builder { heap, recent, .. } = self.0;
        let &[first, _, _, _, _, _, .., last] = text.as_bytes() else { return Ok(heap.string(text)) };
        let known = &mut recent[(usize::from(first) * 5 + usize::from(last) * 3 + text.len()) % recent.len()];
        if known.as_str() != text {
            *known = heap.string(text);
        }
        Ok(*known)
    }

    fn visit_str<E>(self, text: &str) -> Result<Str, E> {
        Ok(self.0.heap.text(text))
    }
}
