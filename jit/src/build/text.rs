//! Inline code that reads the bytes of Strings, and works on single ASCII characters.

use aipo_vm::Value;
use aipo_vm::kinds::Kinds;
use aipo_vm::object::Str;
use aipo_vm::object::string::LONGEST_SHORT;
use aipo_vm::value::Tag;
use aipo_vm::value::encoding::{PAYLOAD_SHIFT, TAG_SHIFT};

use super::access::STORABLE;
use super::{Builder, Ended, Path};
use crate::ir::{Comparison, Id, IntOp, Location, Op, Repr, TextPart};

/// In bytes. A longer String is not read as code is built.
pub(super) const LONGEST_CONSTANT: usize = 256;
/// The tag of an ASCII character.
const ONE_BYTE: Tag = Tag(Tag::SHORT_STRING.0 + 1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Start,
    End,
}

impl Builder<'_> {
    /// Where a site has only seen long Strings, their parts are plain loads.
    fn expects_short_text(&self) -> bool {
        let seen = self.feedback().left.get();
        seen.overlaps(Kinds::SHORT) || !seen.overlaps(Kinds::STRING)
    }

    pub(super) fn require_text(&mut self, text: Id) -> Path<Id> {
        if self.expects_short_text() {
            self.require_kinds(text, Kinds::STRING)
        } else {
            self.require_tag(text, Tag::STRING, true)
        }
    }

    /// Of a String from [`require_text`](Self::require_text).
    pub(super) fn text_part(&mut self, text: Id, part: TextPart) -> Id {
        match (self.graph.as_word(text).and_then(Value::as_str), part) {
            (Some(constant), TextPart::Length) => self.graph.int(constant.char_len() as i64),
            (Some(constant), TextPart::ByteLength) => self.graph.int(constant.byte_len() as i64),
            _ if self.expects_short_text() => self.add(Op::Text(part), &[text]),
            _ => self.load(Location::LongText(part), &[text]),
        }
    }

    pub(super) fn text_byte(&mut self, text: Id, offset: Id) -> Id {
        let start = self.text_part(text, TextPart::Start);
        self.load(Location::TextByte, &[text, offset, start])
    }

    pub(super) fn character(&mut self, ascii: Id) -> Id {
        self.add(Op::Immediate(ONE_BYTE), &[ascii])
    }

    pub(super) fn ascii_character(&mut self, text: Id, index: Id, from: Side) -> Path<Id> {
        let (text, position) = (self.require_text(text)?, self.require_unboxed(index, Repr::Int)?);
        let [length, bytes] = [TextPart::Length, TextPart::ByteLength].map(|part| self.text_part(text, part));
        let is_ascii = self.compare(Comparison::Equal, length, bytes);
        self.require(is_ascii, true)?;
        let position =
            if from == Side::End { self.add(Op::Int(IntOp::Add), &[position, length]) } else { position };
        let position = self.require_within(position, length)?;
        let byte = self.text_byte(text, position);
        Ok(self.character(byte))
    }

    /// Requires that any word is a String of one of the `count` ASCII characters from `first`, and gives which.
    fn require_character(&mut self, text: Id, first: char, count: i64) -> Path<Id> {
        let made = &self.graph[self.graph.root(text)];
        if made.op == Op::Immediate(ONE_BYTE) && (first, count) == ('\0', 128) {
            return Ok(made.args[0]);
        }
        let (bits, count) = (self.add(Op::Bits, &[text]), self.graph.int(count));
        let offset = self.int_with(IntOp::Subtract, bits, Str::from_char(first).value().bits() as i64);
        // Any other tag ends up in the highest bits.
        let distance = self.int_with(IntOp::RotateRight, offset, PAYLOAD_SHIFT.into());
        self.require_within(distance, count)
    }

    /// Nothing in ASCII combines with what precedes it.
    pub(super) fn append_character(&mut self, [head, tail]: [Id; 2]) -> Path<Id> {
        let (byte, bits) = (self.require_character(tail, '\0', 128)?, self.add(Op::Bits, &[head]));
        // The lowest bits of a String's tag are its length, or 7 if it is long.
        let tag = self.int_with(IntOp::ShiftRight, bits, TAG_SHIFT.into());
        let (length, longest) = (self.int_with(IntOp::And, tag, 7), self.graph.int(LONGEST_SHORT as i64));
        let length = self.require_within(length, longest)?;
        let (first, shift) = (
            self.int_with(IntOp::ShiftLeft, byte, PAYLOAD_SHIFT.into()),
            self.int_with(IntOp::ShiftLeft, length, 3),
        );
        let (placed, longer) = (
            self.add(Op::Int(IntOp::ShiftLeft), &[first, shift]),
            self.int_with(IntOp::Add, bits, 1 << TAG_SHIFT),
        );
        let joined = self.add(Op::Int(IntOp::Or), &[longer, placed]);
        Ok(self.add(Op::ShortText, &[joined]))
    }

    /// `code_points`, for one ASCII character. The List seldom needs to exist.
    pub(super) fn only_code_point(&mut self, text: Id) -> Path<Id> {
        let code = self.require_character(text, '\0', 128).map(|code| self.boxed(code))?;
        Ok(self.add(Op::AllocateList, &[code]))
    }

    /// `from_code_points`, for a literal that holds one in ASCII.
    pub(super) fn only_character(&mut self, list: Id) -> Path<Id> {
        let is_single = self.graph.flag(self.is_single_literal(list));
        self.require(is_single, true)?;
        let (length, [first, one, ascii]) =
            (self.load(Location::ListLength, &[list]), [0, 1, 128].map(|int| self.graph.int(int)));
        let has_one = self.compare(Comparison::Equal, length, one);
        let token = self.require(has_one, true)?;
        let first = self.after(first, token);
        let code = self.list_element(list, first, STORABLE)?;
        let code = self.require_unboxed(code, Repr::Int)?;
        self.require_within(code, ascii).map(|code| self.character(code))
    }

    fn is_single_literal(&self, list: Id) -> bool {
        let node = &self.graph[self.graph.root(list)];
        node.op == Op::AllocateList && node.args.len() == 1
    }

    /// `parse_int`, for one decimal digit.
    pub(super) fn digit_value(&mut self, text: Id, base: Id) -> Path<Id> {
        let (ten, base) = (self.graph.int(10), self.require_unboxed(base, Repr::Int)?);
        let has_digits = self.compare(Comparison::LessEqual, ten, base);
        self.require(has_digits, true)?;
        self.require_character(text, '0', 10).map(|digit| self.boxed(digit))
    }

    /// `contains`, for an ASCII character in a constant, which becomes a set of bits.
    pub(super) fn has_character(&mut self, text: Id, part: Id) -> Path<Id> {
        let text = self.require_constant(text, |text| text.byte_len() <= LONGEST_CONSTANT)?;
        let members = text.as_str().bytes().filter(u8::is_ascii).fold(0_u128, |set, byte| set | 1 << byte);
        let [low, high, half, one] =
            [members as i64, (members >> 64) as i64, 64, 1].map(|int| self.graph.int(int));
        let byte = self.require_character(part, '\0', 128)?;
        let is_low = self.compare(Comparison::Less, byte, half);
        let members = self.add(Op::Select(Repr::Int), &[is_low, low, high]);
        let shifted = self.add(Op::Int(IntOp::ShiftRight), &[members, byte]);
        let bit = self.int_with(IntOp::And, shifted, 1);
        let found = self.compare(Comparison::Equal, bit, one);
        Ok(self.boxed(found))
    }

    fn require_constant(&mut self, text: Id, suits: impl FnOnce(&Str) -> bool) -> Path<Str> {
        let constant = self.graph.as_word(text).and_then(Value::as_str).filter(suits);
        let is_known = self.graph.flag(constant.is_some());
        self.require(is_known, true)?;
        constant.ok_or(Ended)
    }

    /// `starts_with` or `ends_with`, for a short constant that is no longer than the text.
    pub(super) fn has_affix(&mut self, args: &[Id], side: Side) -> Path<Id> {
        let affix = self.require_constant(args[1], |affix| !affix.is_long() && !affix.is_empty())?;
        let text = self.require_text(args[0])?;
        let (length, last) =
            (self.text_part(text, TextPart::ByteLength), self.graph.int(affix.byte_len() as i64 - 1));
        let is_enough = self.compare(Comparison::Less, last, length);
        let token = self.require(is_enough, true)?;
        let start = match side {
            Side::Start => self.graph.int(0),
            Side::End => self.int_with(IntOp::Subtract, length, affix.byte_len() as i64),
        };
        let mut differences = self.graph.int(0);
        for (position, wanted) in (0..).zip(affix.as_str().bytes()) {
            let offset = self.int_with(IntOp::Add, start, position);
            let offset = self.after(offset, token);
            let byte = self.text_byte(text, offset);
            let difference = self.int_with(IntOp::Xor, byte, wanted.into());
            differences = self.add(Op::Int(IntOp::Or), &[differences, difference]);
        }
        let found = self.is_null(differences);
        Ok(self.boxed(found))
    }
}
