//! Copies Aipo data out to Rust.
//!
//! A script may hand over a cycle, or a small graph that is an enormous tree, so both the depth and
//! the size of a copy are limited.

use std::cell::Cell;
use std::iter::once;

use aipo_compiler::hir::{Type, TypeForm};
use aipo_vm::object::Struct;
use aipo_vm::{Value, Vm};
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use super::{ConversionError, Converted};

const MAX_DEPTH: u32 = 128;
/// Each element counts as [`ELEMENT_SIZE`] bytes, and text as its length.
const MAX_SIZE: usize = 256 << 20;
const ELEMENT_SIZE: usize = 16;

#[inline]
pub(super) fn read<T: DeserializeOwned>(value: Value, vm: &Vm) -> Converted<T> {
    T::deserialize(Reader { value, vm, depth: 0, room: &Cell::new(MAX_SIZE), payload: false })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    value: Value,
    vm: &'a Vm,
    depth: u32,
    room: &'a Cell<usize>,
    /// The value is of an enum, and its variant has been read already.
    payload: bool,
}

impl<'a> Reader<'a> {
    fn inner(self, value: Value) -> Reader<'a> {
        Reader { value, depth: self.depth + 1, payload: false, ..self }
    }

    fn spend(self, bytes: usize) -> Converted<()> {
        let left = self.room.get().checked_sub(bytes);
        self.room
            .set(left.ok_or_else(|| ConversionError::new("the value is too large to copy; take a Handle"))?);
        Ok(())
    }

    /// Accounts for one more level of nesting, and makes sure that the stack has room for it.
    fn descend<T>(self, elements: usize, visit: impl FnOnce() -> Converted<T>) -> Converted<T> {
        if self.depth >= MAX_DEPTH {
            return Err(ConversionError::new(format_args!("the value nests more than {MAX_DEPTH} deep")));
        }
        self.spend(elements * ELEMENT_SIZE)?;
        if self.depth == 0 { visit() } else { stacker::maybe_grow(32 << 10, 1 << 20, visit) }
    }

    fn sequence<'de, V: Visitor<'de>>(
        self,
        length: usize,
        items: impl Iterator<Item = Value>,
        visitor: V,
    ) -> Converted<V::Value> {
        self.descend(length, || {
            SeqDeserializer::new(items.map(|item| self.inner(item))).deserialize_any(visitor)
        })
    }

    fn declared(self) -> Option<(Struct, &'a Type)> {
        let instance = self.value.as_struct().filter(|instance| !instance.is_opaque())?;
        Some((instance, &self.vm.program.types[instance.type_id()]))
    }

    /// The name of an enum value's variant, and whether it has no payload.
    fn variant(self) -> Option<(&'a str, bool)> {
        let (_, ty) = self.declared().filter(|_| !self.payload)?;
        let TypeForm::Variant { unit, .. } = ty.form else { return None };
        Some((ty.name.rsplit('.').next()?, unit))
    }

    fn tagged_payload<'de>(
        self,
        name: &'a str,
    ) -> MapDeserializer<'de, std::iter::Once<(&'a str, Reader<'a>)>, ConversionError> {
        MapDeserializer::new(once((name, Reader { payload: true, ..self })))
    }

    /// The field of a payload that has just one, without a name. It stands for the payload.
    fn sole_field(self) -> Option<Reader<'a>> {
        let (instance, ty) = self.declared().filter(|_| self.payload)?;
        let is_sole = matches!(&ty.fields[..], [only] if self.vm.program.symbols[only.name] == "0");
        is_sole.then(|| self.inner(instance.field(0)))
    }

    fn object<'de, V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        let value = self.value;
        if let Some(text) = value.as_str() {
            self.spend(text.byte_len())?;
            visitor.visit_str(text.as_str())
        } else if let Some(bytes) = value.as_bytes() {
            self.spend(bytes.len())?;
            visitor.visit_bytes(bytes.as_slice(&self.vm.heap))
        } else if let Some(list) = value.as_list() {
            self.sequence(list.len(), list.iter(), visitor)
        } else if let Some(table) = value.as_table() {
            if table.is_set() {
                return self.sequence(table.len(), table.iter().map(|(member, _)| member), visitor);
            }
            let entries = table.iter().map(|(key, value)| (self.inner(key), self.inner(value)));
            self.descend(2 * table.len(), || MapDeserializer::new(entries).deserialize_any(visitor))
        } else if let Some(range) = value.as_range() {
            MapDeserializer::new([("start", range.start()), ("end", range.end())].into_iter())
                .deserialize_any(visitor)
        } else if let Some(seconds) = value.as_duration() {
            visitor.visit_f64(seconds)
        } else if let Some((instance, ty)) = self.declared() {
            self.instance(instance, ty, visitor)
        } else {
            Err(ConversionError::new(format_args!(
                "a {} cannot be copied; take a Handle",
                self.vm.kind_name(value)
            )))
        }
    }

    fn instance<'de, V: Visitor<'de>>(self, instance: Struct, ty: &Type, visitor: V) -> Converted<V::Value> {
        let names = ty.fields.iter().map(|field| self.vm.program.symbols[field.name].as_str());
        match (self.variant(), self.sole_field()) {
            (Some((name, true)), _) => visitor.visit_str(name),
            (Some((name, false)), _) => self.descend(2, || visitor.visit_map(self.tagged_payload(name))),
            (None, Some(field)) => field.deserialize_any(visitor),
            _ if names.clone().next() == Some("0") => {
                self.sequence(ty.fields.len(), instance.fields(), visitor)
            }
            _ => self.descend(2 * ty.fields.len(), || {
                let entries = names.zip(instance.fields().map(|field| self.inner(field)));
                MapDeserializer::new(entries).deserialize_any(visitor)
            }),
        }
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = ConversionError;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        if let Some(whole) = self.value.as_whole() {
            visitor.visit_i64(whole)
        } else if let Some(float) = self.value.as_float() {
            visitor.visit_f64(float)
        } else if let Some(flag) = self.value.as_bool() {
            visitor.visit_bool(flag)
        } else if self.value.is_none() {
            visitor.visit_unit()
        } else {
            self.object(visitor)
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        let content = self.sole_field().unwrap_or(self);
        if content.value.is_none() { visitor.visit_none() } else { visitor.visit_some(content) }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Converted<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        let content = self.sole_field().unwrap_or(self);
        match content.value.as_bytes() {
            Some(bytes) => {
                self.spend(bytes.len())?;
                SeqDeserializer::new(bytes.as_slice(&self.vm.heap).iter().copied()).deserialize_any(visitor)
            }
            None => content.deserialize_any(visitor),
        }
    }

    /// A tuple takes the fields of a struct or payload by position, whatever their names.
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Converted<V::Value> {
        let content = self.sole_field().unwrap_or(self);
        match content.declared() {
            Some((instance, _)) => content.sequence(instance.field_count(), instance.fields(), visitor),
            None => content.deserialize_seq(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Converted<V::Value> {
        let content = self.sole_field().unwrap_or(self);
        if let Some((variant, _)) = content.variant() {
            return content.descend(2, || {
                visitor.visit_enum(MapAccessDeserializer::new(content.tagged_payload(variant)))
            });
        }
        if let Some(text) = content.value.as_str() {
            return text.as_str().into_deserializer().deserialize_enum(name, variants, visitor);
        }
        match content.value.as_table().filter(|table| !table.is_set() && table.len() == 1) {
            Some(table) => content.descend(2, || {
                let entry = table.iter().map(|(key, value)| (content.inner(key), content.inner(value)));
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entry)))
            }),
            None => content.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit_struct
        tuple_struct map struct identifier
    }
}

impl<'de> IntoDeserializer<'de, ConversionError> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
