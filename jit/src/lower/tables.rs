//! Looking up keys, and reading and comparing Strings.

use std::mem::offset_of;

use aipo_vm::Value;
use aipo_vm::heap::Header;
use aipo_vm::kinds::Kinds;
use aipo_vm::native::helpers;
use aipo_vm::object::key::{HASH_MULTIPLIER, hash_word};
use aipo_vm::object::string::StringCell;
use aipo_vm::object::table::{Entry, TableCell};
use aipo_vm::value::Tag;
use aipo_vm::value::encoding::{PAYLOAD_SHIFT, TAG_SHIFT};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};

use super::Lowering;
use crate::ir::{Id, Location, TextPart, Width};

impl Lowering<'_> {
    fn cell(&mut self, word: clif::Value) -> clif::Value {
        self.code.ins().ushr_imm_u(word, i64::from(PAYLOAD_SHIFT))
    }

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

    /// Goes on only if the value is not 0, and otherwise to a block with these arguments.
    fn unless_zero(&mut self, value: clif::Value, other: clif::Block, args: &[clif::BlockArg]) {
        let next = self.new_block();
        self.code.ins().brif(value, next, &[], other, args);
        self.switch_to(next, false);
    }

    /// What a key is compared with, and its hash. Whether a String is long is too hard to predict for
    /// a branch, so a short one reads the table's cell in place of its own.
    fn key_and_hash(
        &mut self,
        (word, constant): (clif::Value, Option<Value>),
        table: clif::Value,
        is_long: Option<clif::Value>,
    ) -> (clif::Value, clif::Value) {
        match constant {
            Some(key) if key.has_tag(Tag::STRING) => {
                let cell = self.address(key.payload() as usize);
                return self.twin_and_hash(cell);
            }
            Some(key) => return (word, self.int(hash_word(key).into())),
            None => {}
        }
        let high = self.code.ins().ushr_imm_u(word, 32);
        let folded = self.code.ins().bxor(word, high);
        let product = self.code.ins().imul_imm_u(folded, HASH_MULTIPLIER as i64);
        let hash = self.code.ins().ushr_imm_u(product, 32);
        let Some(is_long) = is_long else { return (word, hash) };
        let own = self.cell(word);
        let cell = self.code.ins().select(is_long, own, table);
        let (twin, stored_hash) = self.twin_and_hash(cell);
        (self.code.ins().select(is_long, twin, word), self.code.ins().select(is_long, stored_hash, hash))
    }

    fn twin_and_hash(&mut self, cell: clif::Value) -> (clif::Value, clif::Value) {
        let bytes = self.read(Width::Full, cell, offset_of!(StringCell, bytes));
        let twin = self.code.ins().iadd_imm_s(bytes, -(size_of::<StringCell>() as i64));
        (self.tagged(Tag::STRING, twin), self.read(Width::Half, cell, offset_of!(Header, id)))
    }

    /// A Dict that serves as a record has each key where its literal put it.
    fn try_position(&mut self, table: clif::Value, key: clif::Value, position: u32, done: clif::Block) {
        let (used, elsewhere) =
            (self.read(Width::Half, table, offset_of!(TableCell, used)), self.new_block());
        let is_used = self.code.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, used, i64::from(position));
        self.unless_zero(is_used, elsewhere, &[]);
        let (entries, offset) = (
            self.read(Width::Full, table, offset_of!(TableCell, entries)),
            position as usize * size_of::<Entry>(),
        );
        let (entry, stored) = (
            self.code.ins().iadd_imm_u(entries, offset as i64),
            self.read(Width::Word, entries, offset + offset_of!(Entry, key)),
        );
        let same = self.code.ins().icmp(IntCC::Equal, stored, key);
        self.code.ins().brif(same, done, &[entry.into()], elsewhere, &[]);
        self.cold = true;
        self.switch_to(elsewhere, true);
    }

    /// Probes for a key that matches by its word, or by that of its twin. Another word with the
    /// same hash, and a long String that has no hash yet, are left to the helper.
    pub(super) fn find_entry(&mut self, table: Id, key_id: Id) -> clif::Value {
        let (cell, original) = (self.value(table), self.value(key_id));
        let [probe, differs, other, general, done] = [(); 5].map(|()| self.new_block());
        let (constant, was_cold) = (self.graph.as_word(key_id), self.cold);
        if let Some(&position) = constant.and_then(|key| self.graph.key_positions.get(&key)) {
            self.try_position(cell, original, position, done);
        }
        let may_be_long =
            self.graph.kinds(key_id).overlaps(Kinds::STRING) && constant.is_none_or(|key| key.is_object());
        let is_long = may_be_long.then(|| self.has_tag(original, Tag::STRING));
        let (key, hash) = self.key_and_hash((original, constant), cell, is_long);
        let mask = self.read(Width::Half, cell, offset_of!(TableCell, mask));
        let slots = self.read(Width::Full, cell, offset_of!(TableCell, slots));
        let entries = self.read(Width::Full, cell, offset_of!(TableCell, entries));
        let hash_bits = self.code.ins().band_not(hash, mask);
        self.code.ins().jump(probe, &[hash.into()]);

        self.switch_to(probe, false);
        let position = self.new_param(probe, types::I64);
        let index = self.code.ins().band(position, mask);
        let offset = self.code.ins().ishl_imm_u(index, 2);
        let slot = self.code.ins().iadd(slots, offset);
        let slot = self.read(Width::Half, slot, 0);
        let number = self.code.ins().bxor(slot, hash_bits);
        let index = self.code.ins().iadd_imm_s(number, -1);
        let has_hash = self.code.ins().icmp(IntCC::UnsignedLessThan, index, mask);
        self.unless_zero(has_hash, other, &[]);
        let offset = self.times(index, size_of::<Entry>() as i64);
        let entry = self.code.ins().iadd(entries, offset);
        let stored = self.read(Width::Word, entry, offset_of!(Entry, key));
        let same = self.code.ins().icmp(IntCC::Equal, stored, key);
        self.code.ins().brif(same, done, &[entry.into()], differs, &[]);

        self.switch_to(differs, true);
        let is_gap = self.has_tag(stored, Tag::ABSENT);
        self.code.ins().brif(is_gap, other, &[], general, &[]);

        self.switch_to(other, false);
        let (is_free, next) =
            (self.code.ins().icmp_imm_u(IntCC::Equal, slot, 0), self.code.ins().iadd_imm_u(position, 1));
        self.unless_zero(is_free, probe, &[next.into()]);
        let missing = [self.int(0).into()];
        match is_long {
            Some(_) => self.code.ins().brif(hash, done, &missing, general, &[]),
            None => self.code.ins().jump(done, &missing),
        };
        self.switch_to(general, true);
        let result = self.call_preserving(helpers::find_entry_in as *const (), &[cell, original]);
        let entry = self.read(Width::Full, result, 0);
        self.code.ins().jump(done, &[entry.into()]);
        self.cold = was_cold;
        self.switch_to(done, false);
        self.new_param(done, types::I64)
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
        let result = self.call_preserving(helpers::same_text as *const (), &[a, b]);
        let same = self.code.ins().load(types::I8, super::TRUSTED, result, 0);
        self.code.ins().jump(done, &[same.into()]);
        self.switch_to(done, false);
        self.new_param(done, types::I8)
    }
}
