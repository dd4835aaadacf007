//! Looking up keys.

use std::mem::offset_of;

use aipo_vm::Value;
use aipo_vm::heap::Header;
use aipo_vm::kinds::Kinds;
use aipo_vm::native::slow_paths;
use aipo_vm::object::key::{HASH_MULTIPLIER, hash_word};
use aipo_vm::object::string::StringCell;
use aipo_vm::object::table::{Entry, TableCell};
use aipo_vm::value::Tag;
use aipo_vm::value::encoding::PAYLOAD_SHIFT;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};

use super::Lowering;
use crate::ir::{Id, Width};

impl Lowering<'_> {
    pub(super) fn cell(&mut self, word: clif::Value) -> clif::Value {
        self.code.ins().ushr_imm_u(word, i64::from(PAYLOAD_SHIFT))
    }

    /// Goes on only if the value is not 0, and otherwise to a block with these arguments.
    pub(super) fn unless_zero(&mut self, value: clif::Value, other: clif::Block, args: &[clif::BlockArg]) {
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
        let result = self.call_preserving(slow_paths::find_entry_in as *const (), &[cell, original]);
        let entry = self.read(Width::Full, result, 0);
        self.code.ins().jump(done, &[entry.into()]);
        self.cold = was_cold;
        self.switch_to(done, false);
        self.new_param(done, types::I64)
    }
}
