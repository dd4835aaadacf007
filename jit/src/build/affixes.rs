//! Inline `starts_with` and `ends_with`, for a constant affix that is short enough to be in its word.

use aipo_vm::Value;
use aipo_vm::object::Str;
use aipo_vm::value::{Tag, encoding};

use super::{Builder, Ended, Path};
use crate::ir::{Comparison, Id, IntOp, Location, Op};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Start,
    End,
}

impl Builder<'_> {
    fn require_short_constant(&mut self, affix: Id) -> Path<Str> {
        let affix = self.graph.as_word(affix).and_then(Value::as_str);
        let affix = affix.filter(|affix| !affix.is_long() && !affix.is_empty());
        let known = self.graph.flag(affix.is_some());
        self.require(known, true)?;
        affix.ok_or(Ended)
    }

    /// The offset of the first byte to compare.
    fn affix_offset(&mut self, length: Id, affix: Str, side: Side) -> Id {
        match side {
            Side::Start => self.graph.int(0),
            Side::End => self.int_with(IntOp::Subtract, length, affix.byte_len() as i64),
        }
    }

    /// A long String has more bytes than any such affix.
    pub(super) fn long_text_has_affix(&mut self, args: &[Id], side: Side) -> Path<Id> {
        let affix = self.require_short_constant(args[1])?;
        let text = self.require_tag(args[0], Tag::STRING, true)?;
        let (bytes, length) =
            (self.load(Location::TextBytes, &[text]), self.load(Location::TextByteLength, &[text]));
        let start = self.affix_offset(length, affix, side);
        let mut differences = self.graph.int(0);
        for (position, wanted) in (0..).zip(affix.as_str().bytes()) {
            let offset = self.int_with(IntOp::Add, start, position);
            let byte = self.load(Location::TextByte, &[text, offset, bytes]);
            let difference = self.int_with(IntOp::Xor, byte, wanted.into());
            differences = self.add(Op::Int(IntOp::Or), &[differences, difference]);
        }
        let found = self.is_null(differences);
        Ok(self.boxed(found))
    }

    pub(super) fn short_text_has_affix(&mut self, args: &[Id], side: Side) -> Path<Id> {
        let affix = self.require_short_constant(args[1])?;
        let (bits, length) = self.require_short_ascii(args[0])?;
        let last = self.graph.int(affix.byte_len() as i64 - 1);
        self.require_within(last, length)?;
        let start = self.affix_offset(length, affix, side);
        let offset = self.int_with(IntOp::ShiftLeft, start, 3);
        let shift = self.int_with(IntOp::Add, offset, encoding::PAYLOAD_SHIFT.into());
        let shifted = self.add(Op::Int(IntOp::ShiftRight), &[bits, shift]);
        let part = self.int_with(IntOp::And, shifted, (1 << (8 * affix.byte_len())) - 1);
        let wanted = self.graph.int(affix.value().payload() as i64);
        let found = self.compare(Comparison::Equal, part, wanted);
        Ok(self.boxed(found))
    }
}
