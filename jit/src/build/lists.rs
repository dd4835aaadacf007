//! The elements of Lists, which may be packed.

use aipo_vm::Value;
use aipo_vm::kinds::Kinds;
use aipo_vm::object::MAX_LENGTH;
use aipo_vm::object::list::PACKED;

use super::access::STORABLE;
use super::{Builder, Path, Trust};
use crate::ir::{Comparison, Form, Id, IntOp, Location, Op, Repr, Type};

impl Builder<'_> {
    fn may_be_packed(&mut self, list: Id) -> bool {
        !self.graph.is_never_packed(list) && self.vm.heap.may_have_packed_lists()
    }

    /// The form that the site has seen, and a List that is known to have it.
    fn require_form(&mut self, list: Id, may_expect_floats: bool) -> Path<(Id, Form)> {
        let form = match self.feedback().left.get() & (Kinds::PACKED | Kinds::UNPACKED) {
            _ if !self.may_be_packed(list) => return Ok((list, Form::Words)),
            Kinds::PACKED if may_expect_floats && self.scope.trust < Trust::None => Form::Floats,
            Kinds::UNPACKED if self.scope.trust < Trust::None => Form::Words,
            _ => return Ok((list, Form::Either)),
        };
        let token = self.require_flags(Location::ListFlags, list, PACKED, form == Form::Floats)?;
        Ok((self.add(Op::Refine(Repr::Word, Type::UNTOLD), &[list, token]), form))
    }

    /// The position is within the length.
    pub(super) fn list_element(&mut self, list: Id, position: Id, kinds: Kinds) -> Path<Id> {
        let (list, form) = self.require_form(list, true)?;
        let args = [list, position, self.load(Location::ListItems, &[list])];
        if form == Form::Floats {
            let float = self.load(Location::Element(form), &args);
            return Ok(self.boxed(float));
        }
        Ok(self.add(Op::Load(Location::Element(form), kinds), &args))
    }

    pub(super) fn set_list_element(&mut self, list: Id, position: Id, mut value: Id) -> Path {
        let is_float = self.expected(value, self.feedback().right.get()) == Kinds::FLOAT;
        let (list, form) = self.require_form(list, is_float)?;
        match form {
            Form::Words => {}
            Form::Either => _ = self.add(Op::Admit, &[list, position, value]),
            Form::Floats => {
                value = self.require_unboxed(value, Repr::Float)?;
                let is_modest = self.add(Op::IsModest, &[value]);
                self.require(is_modest, true)?;
            }
        }
        let items = self.load(Location::ListItems, &[list]);
        self.add(Op::Store(Location::Element(form)), &[list, position, items, value]);
        Ok(())
    }

    pub(super) fn list_add(&mut self, list: Id, value: Id) -> Path<Id> {
        let list = self.require_unlocked(list, Kinds::LIST)?;
        let (length, limit) = (self.load(Location::ListLength, &[list]), self.graph.int(MAX_LENGTH as i64));
        let short = self.compare(Comparison::Less, length, limit);
        self.guard(short, true)?;
        self.add(Op::Reserve, &[list, length]);
        let mut form = Form::Words;
        if self.may_be_packed(list) {
            self.add(Op::Admit, &[list, length, value]);
            form = if self.kinds(value).overlaps(Kinds::FLOAT) { Form::Either } else { form };
        }
        let items = self.load(Location::ListItems, &[list]);
        self.add(Op::Store(Location::Element(form)), &[list, length, items, value]);
        let length = self.int_with(IntOp::Add, length, 1);
        self.add(Op::Store(Location::ListLength), &[list, length]);
        Ok(self.graph.word(Value::NONE))
    }

    /// `list_remove_at`, for the position that a queue uses.
    pub(super) fn list_remove_first(&mut self, list: Id, position: Id) -> Path<Id> {
        let is_first = self.graph.flag(self.graph.as_word(position) == Some(Value::int(0)));
        self.require(is_first, true)?;
        let list = self.require_kinds(list, Kinds::LIST)?;
        let (first, length) = (self.graph.int(0), self.load(Location::ListLength, &[list]));
        let position = self.require_within(first, length)?;
        let element = self.list_element(list, position, STORABLE)?;
        self.add(Op::Shift, &[list]);
        Ok(element)
    }

    pub(super) fn list_remove_last(&mut self, list: Id) -> Path<Id> {
        let list = self.require_unlocked(list, Kinds::LIST)?;
        let length = self.load(Location::ListLength, &[list]);
        let last = self.int_with(IntOp::Subtract, length, 1);
        let position = self.require_within(last, length)?;
        let element = self.list_element(list, position, STORABLE)?;
        self.add(Op::Store(Location::ListLength), &[list, last]);
        Ok(element)
    }
}
