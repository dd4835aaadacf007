//! Indexing and members.

use std::ops;

use aipo_compiler::hir::{Class, FuncId, Role, Symbol, TypeForm, TypeId};

use crate::contents::Holder;
use crate::fault::{Outcome, Stop};
use crate::journal::Slot;
use crate::kinds::Kinds;
use crate::link::Member;
use crate::object::Table;
use crate::value::{MAX_INT, Value};
use crate::vm::Vm;

/// What `x.name(...)` calls.
#[derive(Clone, Copy)]
pub enum Callee {
    /// It takes `x` first.
    Method(FuncId),
    Value(Value),
}

fn position(index: i64, length: usize) -> Outcome<usize> {
    let position = if index < 0 { index + length as i64 } else { index };
    usize::try_from(position).ok().filter(|&at| at < length).ok_or_else(|| Stop::out_of_range(index, length))
}

#[inline(always)]
pub fn slice_bounds(range: ops::Range<i64>, length: usize) -> ops::Range<usize> {
    if range.start as usize <= range.end as usize && range.end as usize <= length {
        return range.start as usize..range.end as usize;
    }
    let length = length as i64;
    let clamp = |bound: i64| (if bound < 0 { bound + length } else { bound }).clamp(0, length) as usize;
    let start = clamp(range.start);
    start..clamp(range.end).max(start)
}

fn dict(value: Value) -> Option<Table> {
    value.as_table().filter(|table| !table.is_set())
}

impl Vm {
    pub(crate) fn has_index_hook(&self, object: Value, index: Value) -> bool {
        self.is_opaque(object) && !index.is_failure()
    }

    /// `object[index]`, for anything but an opaque struct that has a hook for it.
    #[inline]
    pub fn index(&mut self, object: Value, index: Value) -> Outcome<Value> {
        if let Some(failure) = [object, index].into_iter().find(|operand| operand.is_failure()) {
            Ok(failure)
        } else if let Some(dict) = dict(object) {
            dict.get(index)?.ok_or_else(|| self.missing_key(index))
        } else if let Some(element) = index.as_int().and_then(|index| self.element(object, index)) {
            element
        } else {
            index.as_range().and_then(|range| self.slice(object, range.start()..range.end())).ok_or_else(
                || {
                    let found = format!("{} indexed by {}", self.kind_name(object), self.kind_name(index));
                    Stop::mismatch("indexable collection or string", found)
                },
            )
        }
    }

    fn element(&mut self, object: Value, index: i64) -> Option<Outcome<Value>> {
        let found = |element: Option<Value>| element.expect("the position is within the length");
        Some(if let Some(list) = object.as_list() {
            position(index, list.len()).map(|at| found(list.get(at)))
        } else if let Some(text) = object.as_str() {
            position(index, text.char_len())
                .map(|at| found(text.char_at(&mut self.heap, at).map(Value::from)))
        } else if let Some(bytes) = object.as_bytes() {
            position(index, bytes.len()).map(|at| found(bytes.get(at).map(Value::byte)))
        } else {
            let range = object.as_range()?;
            let length = (range.end() - range.start()).clamp(0, 2 * MAX_INT);
            position(index, length as usize).map(|at| Value::int(range.start() + at as i64))
        })
    }

    pub(crate) fn slice(&mut self, object: Value, range: ops::Range<i64>) -> Option<Value> {
        Some(if let Some(list) = object.as_list() {
            list.slice(&mut self.heap, slice_bounds(range, list.len())).value()
        } else if let Some(text) = object.as_str() {
            text.slice(&mut self.heap, slice_bounds(range, text.char_len())).value()
        } else {
            let bytes = object.as_bytes()?;
            bytes.slice(&mut self.heap, slice_bounds(range, bytes.len())).value()
        })
    }

    #[cold]
    fn missing_key(&mut self, key: Value) -> Stop {
        match self.display_text(key) {
            Ok(key) => Stop::fault("KEY_NOT_FOUND", format!("key '{key}' not found in dictionary")),
            Err(stop) => stop,
        }
    }

    #[cold]
    fn self_storage(&mut self, what: &str) -> Value {
        let message = self.heap.string(&format!("cannot store a {what}: self-referential cycle"));
        let payload = self.heap.string("cycle").value();
        self.heap.failure_with(message, payload).value()
    }

    /// `object[index] = value`. Gives `none`, or a Failure to raise.
    #[inline]
    pub fn set_index(&mut self, object: Value, index: Value, value: Value) -> Outcome<Value> {
        if let Some(failure) = [object, index].into_iter().find(|operand| operand.is_failure()) {
            return Ok(failure);
        }
        if object == value && object.kinds().overlaps(Kinds::LIST | Kinds::DICT | Kinds::BYTES) {
            return Ok(self.self_storage("collection into itself"));
        }
        match (object.as_list(), object.as_bytes(), index.as_int()) {
            _ if let Some(dict) = dict(object) => dict.insert(&mut self.heap, index, value)?,
            (Some(list), _, Some(index)) => list.set(&mut self.heap, position(index, list.len())?, value),
            (_, Some(bytes), Some(index)) => {
                let at = position(index, bytes.len())?;
                let byte = value.as_whole().and_then(|whole| u8::try_from(whole).ok());
                bytes.as_mut_slice(&mut self.heap)[at] = match byte {
                    Some(byte) => byte,
                    None => return Err(self.mismatch("Byte or Int in 0..=255", value)),
                };
            }
            _ => return Err(self.mismatch("mutable collection", object)),
        }
        Ok(Value::NONE)
    }

    /// `object.name`.
    pub fn get_member(&mut self, object: Value, name: Symbol) -> Outcome<Value> {
        Ok(match self.look_up(object, name, Kinds::ANY)? {
            Callee::Value(value) => value,
            Callee::Method(method) => {
                let built_in = self.program.functions[method].role == Role::Library;
                self.heap.bound_method(method, built_in, object)
            }
        })
    }

    /// The member that `object.name(...)` calls.
    pub fn callee(&mut self, object: Value, name: Symbol) -> Outcome<Callee> {
        self.look_up(object, name, Kinds::CALLABLE)
    }

    /// Only a Dict's entry of the kinds `hiding` comes before a method.
    fn look_up(&mut self, object: Value, name: Symbol, hiding: Kinds) -> Outcome<Callee> {
        let member = self.member(object.shape(), name);
        let entry = match dict(object) {
            Some(dict) => dict.get(self.name_key(name))?,
            None => None,
        };
        Ok(Callee::Value(match (member, entry, object.as_struct()) {
            (Member::Field { index, .. }, _, Some(instance)) => instance.field(index as usize),
            (_, Some(entry), _) if entry.kinds().overlaps(hiding) => entry,
            (Member::Method(method), ..) => return Ok(Callee::Method(method)),
            (_, Some(entry), _) => entry,
            _ if let Some(failure) = object.as_failure() => match self.program.symbols[name].as_str() {
                "message" => failure.message().value(),
                "payload" => failure.payload(),
                _ => object,
            },
            _ => self.static_member(object, name).ok_or_else(|| self.missing_member(object, name))?,
        }))
    }

    fn static_member(&mut self, object: Value, name: Symbol) -> Option<Value> {
        let Class::Declared(id) = object.as_type()? else { return None };
        let (program, ty) = (&self.program, &self.program.types[id]);
        if let Some(&(_, function)) = ty.statics.iter().find(|entry| entry.0 == name) {
            return Some(Value::function(function));
        }
        let TypeForm::Enum { variants } = ty.form else { return None };
        let wanted = format!("{}.{}", ty.name, program.symbols[name]);
        let unit = (1..=variants).map(|offset| TypeId::from_u32(id.as_u32() + offset)).find(|&variant| {
            let variant = &program.types[variant];
            variant.name == wanted && matches!(variant.form, TypeForm::Variant { unit: true, .. })
        })?;
        Some(self.unit(unit))
    }

    #[cold]
    fn missing_member(&mut self, object: Value, name: Symbol) -> Stop {
        if dict(object).is_some() {
            let key = self.name_key(name);
            return self.missing_key(key);
        }
        let name = &self.program.symbols[name];
        if object.as_struct().is_some() && !self.is_opaque(object) {
            let ty = self.program.class_name(object.class());
            return Stop::fault("TYPE_MISMATCH", format!("struct '{ty}' has no field '{name}'"));
        }
        Stop::mismatch(
            "struct, collection, or type with that member",
            format!("{}.{name}", self.kind_name(object)),
        )
    }

    /// `object.name = value`, in the activation of `self.context`. Gives `none`, or a Failure to raise.
    pub fn set_field(&mut self, object: Value, name: Symbol, value: Value) -> Outcome<Value> {
        if object.is_failure() {
            return Ok(object);
        }
        let member = self.member(object.shape(), name);
        let has_fields = !self.is_opaque(object) || matches!(member, Member::Field { .. });
        let Some(instance) = object.as_struct().filter(|_| has_fields) else {
            return Err(self.mismatch("struct instance", object));
        };
        if object == value {
            return Ok(self.self_storage("struct into its own field"));
        }
        let Member::Field { index, mutable, is_guarded } = member else {
            return Err(self.missing_member(object, name));
        };
        if !instance.is_unfinished() {
            if !mutable {
                let (name, ty) = (&self.program.symbols[name], self.program.class_name(object.class()));
                return Err(Stop::fault(
                    "TYPE_MISMATCH",
                    format!("cannot mutate fixed field '{name}' of struct '{ty}'"),
                ));
            }
            if is_guarded {
                self.journal.record(
                    Slot { instance, field: index, depth: self.context.depth() },
                    instance.field(index as usize),
                );
            }
        }
        self.note_content(Holder::Struct(instance.type_id()), index as usize, value);
        if instance.would_change_shape(index as usize, value) {
            self.abandon_layout(instance);
        }
        instance.set_field(&mut self.heap, index as usize, value);
        Ok(Value::NONE)
    }
}
