//! Reading and comparing Strings.

use super::Lowering;
use crate::ir::{Id, Location, TextPart, Width};
use aipo_vm::native::slow_paths;
use aipo_vm::object::string::StringCell;
use aipo_vm::value::Tag;
use aipo_vm::value::encoding::{PAYLOAD_SHIFT, TAG_SHIFT};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use std::mem::offset_of;

impl Lowering<'_> {
    /// A short String reads the `Vm` in place of a cell, and is copied to the stack to have an address.
    pub(super) fn text_part(&mut self, text: Id, part: TextPart) -> clif::Value {
        let word = self.value(text);
        let short = if part == TextPart::Start {
            let slot = self.code.func.create_sized_stack_slot(clif::StackSlotData::new(
                clif::StackSlotKind::ExplicitSlot,
                8,
                3,
            ));
            self.code.ins().stack_store(types::I64, word, slot, 0);
            self.code.ins().stack_addr(types::I64, slot, PAYLOAD_SHIFT as i32 / 8)
        } else {
            let tag = self.code.ins().ushr_imm_u(word, i64::from(TAG_SHIFT));
            let bytes = self.code.ins().band_imm_u(tag, 7);
            if part == TextPart::Length { self.without_continuations(bytes, word) } else { bytes }
        };
        let (own, readable, is_long) =
            (self.cell(word), self.address(self.target.addresses.vm), self.has_tag(word, Tag::STRING));
        let (cell, location) = (self.code.ins().select(is_long, own, readable), Location::LongText(part));
        let long = self.read(location.width(), cell, location.offset());
        self.code.ins().select(is_long, long, short)
    }

    /// A byte that continues a code point starts with the bits 10.
    fn without_continuations(&mut self, bytes: clif::Value, word: clif::Value) -> clif::Value {
        let second_bits = self.code.ins().ishl_imm_u(word, 1);
        let marked = self.code.ins().band_not(word, second_bits);
        let continuations = self.code.ins().band_imm_u(marked, 0x8080_8080_8080_0000_u64 as i64);
        let count = self.code.ins().popcnt(continuations);
        self.code.ins().isub(bytes, count)
    }

    /// Only long Strings of one length need their bytes compared. The seven at each end mostly decide.
    pub(super) fn same_text(&mut self, a_id: Id, b_id: Id) -> clif::Value {
        let (a, b, done) = (self.value(a_id), self.value(b_id), self.new_block());
        let [no, yes] = [0, 1].map(|flag| [self.code.ins().iconst(types::I8, flag).into()]);
        let differ = self.code.ins().icmp(IntCC::NotEqual, a, b);
        self.unless_zero(differ, done, &yes);
        let [a_length, b_length] = [a, b].map(|word| {
            let is_long = self.has_tag(word, Tag::STRING);
            self.unless_zero(is_long, done, &no);
            let cell = self.cell(word);
            self.read(Width::Half, cell, offset_of!(StringCell, byte_length))
        });
        let same_length = self.code.ins().icmp(IntCC::Equal, a_length, b_length);
        self.unless_zero(same_length, done, &no);
        let starts = [a, b].map(|word| {
            let cell = self.cell(word);
            self.read(Width::Full, cell, offset_of!(StringCell, bytes))
        });
        // A long String has at least seven bytes, and its cell or buffer a byte on either side of those.
        let [a_end, b_end] = starts.map(|start| {
            let end = self.code.ins().iadd(start, a_length);
            self.code.ins().load(types::I64, MemFlagsData::new().with_notrap(), end, -8)
        });
        let [a_start, b_start] = starts.map(|start| self.read(Width::Full, start, 0));
        let (at_end, at_start) = (self.code.ins().bxor(a_end, b_end), self.code.ins().bxor(a_start, b_start));
        let (at_end, at_start) =
            (self.code.ins().ushr_imm_u(at_end, 8), self.code.ins().ishl_imm_u(at_start, 8));
        let differences = self.code.ins().bor(at_end, at_start);
        let same_ends = self.code.ins().icmp_imm_u(IntCC::Equal, differences, 0);
        self.unless_zero(same_ends, done, &no);
        let has_middle = self.code.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, a_length, 14);
        self.unless_zero(has_middle, done, &yes);
        let result = self.call_preserving(slow_paths::same_text as *const (), &[a, b]);
        let same = self.code.ins().load(types::I8, super::TRUSTED, result, 0);
        self.code.ins().jump(done, &[same.into()]);
        self.switch_to(done, false);
        self.new_param(done, types::I8)
    }
}
