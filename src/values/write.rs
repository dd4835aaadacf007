//! Copies Rust data into the heap. Maps and structs become Dicts; an enum's variant becomes its
//! name, or a Dict from its name to its payload.

use aipo_vm::heap::Heap;
use aipo_vm::object::{List, Table, check_length};
use aipo_vm::primitives::Answer;
use aipo_vm::{Outcome, Stop, Value};
use serde::ser::{self, Serialize, Serializer};

use super::{ConversionError, Converted};

pub(super) struct Writer<'a>(pub &'a mut Heap);

#[inline]
fn checked<T>(outcome: Outcome<T>) -> Converted<T> {
    outcome.map_err(|stop| match stop {
        Stop::Fault(fault) => ConversionError::new(fault.message),
        other => ConversionError::new(format_args!("{other:?}")),
    })
}

macro_rules! scalars {
    ($($method:ident $from:ty as $to:ty;)*) => {$(
        #[inline]
        fn $method(self, value: $from) -> Converted<Value> {
            let value = <$to>::try_from(value).map_err(|_| Stop::overflow(value));
            checked(value.and_then(|value| value.into_value(self.0)))
        }
    )*};
}

impl<'a> Serializer for Writer<'a> {
    type Ok = Value;
    type Error = ConversionError;
    type SerializeSeq = Filling<'a, List>;
    type SerializeTuple = Filling<'a, List>;
    type SerializeTupleStruct = Filling<'a, List>;
    type SerializeTupleVariant = Filling<'a, List>;
    type SerializeMap = Filling<'a, Table>;
    type SerializeStruct = Filling<'a, Table>;
    type SerializeStructVariant = Filling<'a, Table>;

    scalars! {
        serialize_bool bool as bool;
        serialize_i8 i8 as i64;
        serialize_i16 i16 as i64;
        serialize_i32 i32 as i64;
        serialize_i64 i64 as i64;
        serialize_i128 i128 as i64;
        serialize_u8 u8 as i64;
        serialize_u16 u16 as i64;
        serialize_u32 u32 as i64;
        serialize_u64 u64 as i64;
        serialize_u128 u128 as i64;
        serialize_f32 f32 as f64;
        serialize_f64 f64 as f64;
        serialize_char char as String;
    }

    fn serialize_str(self, text: &str) -> Converted<Value> {
        let string = self.0.text(text);
        checked(check_length(string.char_len())).map(|()| string.value())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Converted<Value> {
        checked(check_length(bytes.len())).map(|()| self.0.bytes(bytes).value())
    }

    fn serialize_none(self) -> Converted<Value> {
        Ok(Value::NONE)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Converted<Value> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Converted<Value> {
        Ok(Value::NONE)
    }

    fn serialize_unit_struct(self, _: &str) -> Converted<Value> {
        Ok(Value::NONE)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Converted<Value> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Converted<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, variant: &str, value: &T) -> Converted<Value>
    where
        T: Serialize + ?Sized,
    {
        let payload = value.serialize(Writer(self.0))?;
        tagged(self.0, Some(variant), payload)
    }

    fn serialize_seq(self, length: Option<usize>) -> Converted<Filling<'a, List>> {
        let length = length.unwrap_or(0);
        checked(check_length(length))?;
        Ok(Filling {
            target: self.0.list_with_capacity(length),
            heap: self.0,
            variant: None,
            key: Value::NONE,
        })
    }

    fn serialize_tuple(self, length: usize) -> Converted<Filling<'a, List>> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Converted<Filling<'a, List>> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Converted<Filling<'a, List>> {
        Ok(Filling { variant: Some(variant), ..self.serialize_seq(Some(length))? })
    }

    fn serialize_map(self, _: Option<usize>) -> Converted<Filling<'a, Table>> {
        Ok(Filling { target: self.0.dict(), heap: self.0, variant: None, key: Value::NONE })
    }

    fn serialize_struct(self, _: &str, _: usize) -> Converted<Filling<'a, Table>> {
        self.serialize_map(None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Converted<Filling<'a, Table>> {
        Ok(Filling { variant: Some(variant), ..self.serialize_map(None)? })
    }
}

/// Wraps a payload in the name of its variant, if it has one.
fn tagged(heap: &mut Heap, variant: Option<&str>, payload: Value) -> Converted<Value> {
    let Some(variant) = variant else { return Ok(payload) };
    let (dict, name) = (heap.dict(), heap.text(variant).value());
    checked(dict.insert(heap, name, payload)).map(|()| dict.value())
}

/// A List or Dict that is being written.
pub(super) struct Filling<'a, T> {
    heap: &'a mut Heap,
    target: T,
    variant: Option<&'static str>,
    /// That of the next entry of a Dict.
    key: Value,
}

macro_rules! fills_list {
    ($($serializer:ident $method:ident;)*) => {$(
        impl ser::$serializer for Filling<'_, List> {
            type Ok = Value;
            type Error = ConversionError;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Converted<()> {
                let item = value.serialize(Writer(self.heap))?;
                checked(check_length(self.target.len() + 1))?;
                self.target.push(self.heap, item);
                Ok(())
            }

            fn end(self) -> Converted<Value> {
                tagged(self.heap, self.variant, self.target.value())
            }
        }
    )*};
}

fills_list! {
    SerializeSeq serialize_element;
    SerializeTuple serialize_element;
    SerializeTupleStruct serialize_field;
    SerializeTupleVariant serialize_field;
}

impl ser::SerializeMap for Filling<'_, Table> {
    type Ok = Value;
    type Error = ConversionError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Converted<()> {
        self.key = key.serialize(Writer(self.heap))?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Converted<()> {
        let value = value.serialize(Writer(self.heap))?;
        checked(self.target.insert(self.heap, self.key, value))
    }

    fn end(self) -> Converted<Value> {
        tagged(self.heap, self.variant, self.target.value())
    }
}

macro_rules! fills_dict {
    ($($serializer:ident)*) => {$(
        impl ser::$serializer for Filling<'_, Table> {
            type Ok = Value;
            type Error = ConversionError;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Converted<()> {
                ser::SerializeMap::serialize_entry(self, name, value)
            }

            fn end(self) -> Converted<Value> {
                ser::SerializeMap::end(self)
            }
        }
    )*};
}

fills_dict!(SerializeStruct SerializeStructVariant);
