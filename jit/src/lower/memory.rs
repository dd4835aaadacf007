//! Loads, stores, the write barrier, allocation and table look-ups.

use std::mem::offset_of;

use aipo_vm::heap::{Header, Run, cell_size, size_class};
use aipo_vm::kinds::Kinds;
use aipo_vm::native::helpers;
use aipo_vm::object::key::HASH_MULTIPLIER;
use aipo_vm::object::list::{EMPTY_CAPACITY, INLINE_OFFSET, ListCell};
use aipo_vm::object::record::field_offset;
use aipo_vm::object::string::StringCell;
use aipo_vm::object::table::{Entry, TableCell};
use aipo_vm::value::Tag;
use aipo_vm::value::encoding::{INT_MASK, PAYLOAD_SHIFT, TAGGED};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};

use super::{Lowering, TRUSTED};
use crate::ir::{Id, Location, Op, Width};

impl Lowering<'_> {
    fn cell(&mut self, object: Id) -> clif::Value {
        let word = self.value(object);
        self.code.ins().ushr_imm_u(word, i64::from(PAYLOAD_SHIFT))
    }

    /// A base and an offset.
    fn locate(&mut self, location: Location, args: &[Id]) -> (clif::Value, i32) {
        let base = match location {
            Location::Global(global) => {
                return (self.address(self.target.addresses.globals), 8 * global.as_u32() as i32);
            }
            Location::Runtime(address, _) => self.address(address),
            Location::Routine(_) => self.value(args[0]),
            Location::EntryValue => self.value(args[1]),
            Location::Element | Location::ByteElement | Location::TextByte => {
                let (position, start) = (self.value(args[1]), self.value(args[2]));
                let offset =
                    self.code.ins().ishl_imm_u(position, if location == Location::Element { 3 } else { 0 });
                self.code.ins().iadd(start, offset)
            }
            _ => self.cell(args[0]),
        };
        (base, location.offset() as i32)
    }

    pub(super) fn read(&mut self, width: Width, base: clif::Value, offset: usize) -> clif::Value {
        let (ins, offset) = (self.code.ins(), offset as i32);
        match width {
            Width::Byte => ins.uload8(types::I64, TRUSTED, base, offset),
            Width::Half => ins.uload32(TRUSTED, base, offset),
            Width::Full | Width::Word => ins.load(types::I64, TRUSTED, base, offset),
            Width::Float => ins.load(types::F64, TRUSTED, base, offset),
        }
    }

    pub(super) fn write(&mut self, width: Width, value: clif::Value, base: clif::Value, offset: usize) {
        let (ins, offset) = (self.code.ins(), offset as i32);
        match width {
            Width::Byte => ins.istore8(TRUSTED, value, base, offset),
            Width::Half => ins.istore32(TRUSTED, value, base, offset),
            Width::Full | Width::Word | Width::Float => ins.store(TRUSTED, value, base, offset),
        };
    }

    pub(super) fn load(&mut self, location: Location, args: &[Id]) -> clif::Value {
        let (base, offset) = self.locate(location, args);
        self.read(location.width(), base, offset as usize)
    }

    pub(super) fn store(&mut self, location: Location, args: &[Id]) {
        let (stored, (base, offset)) = (args[args.len() - 1], self.locate(location, args));
        let value = self.value(stored);
        self.write(location.width(), value, base, offset as usize);
        // A constant is a root's, so it survives without being remembered.
        let may_be_young = !self.graph.kinds(stored).is_only(Kinds::IMMEDIATE)
            && !matches!(self.graph[self.graph.root(stored)].op, Op::Word(_) | Op::FromBits(_));
        if location.width() != Width::Word || location.identifying_args() == 0 || !may_be_young {
            return;
        }
        let holder = self.cell(args[0]);
        let flags = self.read(Width::Byte, holder, offset_of!(Header, flags));
        let guarded = self.masked(flags, Header::GUARDED.into(), IntCC::NotEqual, 0);
        self.seldom(guarded, |this| {
            let is_tagged = this.masked(value, INT_MASK, IntCC::Equal, TAGGED);
            let low = this.code.ins().band_imm_u(value, 0xFFFF);
            let is_heap_tag = this.code.ins().icmp_imm_u(
                IntCC::UnsignedGreaterThanOrEqual,
                low,
                i64::from(Tag::STRING.pattern()),
            );
            let is_object = this.code.ins().band(is_tagged, is_heap_tag);
            this.seldom(is_object, |this| {
                let args = [this.value(args[0]), this.code.ins().iadd_imm_s(base, i64::from(offset))];
                this.call_preserving(helpers::remember as *const (), args);
            });
        });
    }

    pub(super) fn finish(&mut self, instance: Id, cleared: u8) {
        let cell = self.cell(instance);
        let flags = self.read(Width::Byte, cell, offset_of!(Header, flags));
        let flags = self.code.ins().band_imm_u(flags, i64::from(!cleared));
        self.write(Width::Byte, flags, cell, offset_of!(Header, flags));
    }

    pub(super) fn reserve(&mut self, list: Id, length: Id) {
        let (cell, length) = (self.cell(list), self.value(length));
        let capacity = self.read(Width::Half, cell, offset_of!(ListCell, capacity));
        let full = self.code.ins().icmp(IntCC::Equal, length, capacity);
        self.seldom(full, |this| {
            let list = this.value(list);
            this.call_preserving(helpers::grow_list as *const (), [list, list]);
        });
    }

    /// Takes a cell from the run of its size class, and writes its header.
    fn allocate(&mut self, header: u64, size: usize) -> clif::Value {
        let (class, runs) = (size_class(size), self.address(self.target.addresses.runs));
        let [next, end] =
            [offset_of!(Run, next), offset_of!(Run, end)].map(|field| class * size_of::<Run>() + field);
        let (cell, limit) = (self.read(Width::Full, runs, next), self.read(Width::Full, runs, end));
        let (exhausted, refill, done) = (
            self.code.ins().icmp(IntCC::Equal, cell, limit),
            self.code.create_block(),
            self.code.create_block(),
        );
        self.code.ins().brif(exhausted, refill, &[], done, &[cell.into()]);
        self.switch_to(refill, true);
        let class = self.int(class as i64);
        self.call_preserving(helpers::refill as *const (), [class, class]);
        let cell = self.read(Width::Full, runs, next);
        self.code.ins().jump(done, &[cell.into()]);
        self.switch_to(done, false);
        let cell = self.code.append_block_param(done, types::I64);
        let (after, header) =
            (self.code.ins().iadd_imm_u(cell, cell_size(size) as i64), self.int(header as i64));
        self.write(Width::Full, after, runs, next);
        self.write(Width::Full, header, cell, 0);
        cell
    }

    fn fill_slots(&mut self, cell: clif::Value, first: usize, values: &[Id]) {
        for (position, value) in values.iter().enumerate() {
            let value = self.value(*value);
            self.write(Width::Word, value, cell, first + 8 * position);
        }
    }

    pub(super) fn allocate_record(&mut self, header: u64, fields: &[Id]) -> clif::Value {
        let cell = self.allocate(header, field_offset(fields.len() as u32));
        self.fill_slots(cell, field_offset(0), fields);
        self.tagged(Header::from_bits(header).tag, cell)
    }

    pub(super) fn allocate_list(&mut self, items: &[Id]) -> clif::Value {
        let size = cell_size(INLINE_OFFSET + 8 * if items.is_empty() { EMPTY_CAPACITY } else { items.len() });
        let cell = self.allocate(Header::new(Tag::LIST, 0, 0).bits(), size);
        let start = self.code.ins().iadd_imm_u(cell, INLINE_OFFSET as i64);
        let [length, capacity] =
            [items.len(), (size - INLINE_OFFSET) / 8].map(|count| self.int(count as i64));
        self.write(Width::Full, start, cell, offset_of!(ListCell, items));
        self.write(Width::Half, length, cell, offset_of!(ListCell, length));
        self.write(Width::Half, capacity, cell, offset_of!(ListCell, capacity));
        self.fill_slots(cell, INLINE_OFFSET, items);
        self.tagged(Tag::LIST, cell)
    }

    /// As `Table::with_values`.
    pub(super) fn allocate_dict(&mut self, template: Id, values: &[Id]) -> clif::Value {
        let entry = |position: usize| position * size_of::<Entry>();
        let size = size_of::<TableCell>() + entry(values.len());
        let (cell, template) =
            (self.allocate(Header::new(Tag::DICT, 0, 0).bits(), size), self.cell(template));
        let start = self.code.ins().iadd_imm_u(cell, size_of::<TableCell>() as i64);
        self.write(Width::Full, start, cell, offset_of!(TableCell, entries));
        for offset in (offset_of!(TableCell, slots)..size_of::<TableCell>()).step_by(8) {
            let word = self.read(Width::Full, template, offset);
            self.write(Width::Full, word, cell, offset);
        }
        let keys = self.read(Width::Full, template, offset_of!(TableCell, entries));
        for (position, value) in values.iter().enumerate() {
            let (key, value) = (self.read(Width::Word, keys, entry(position)), self.value(*value));
            self.write(Width::Word, key, start, entry(position));
            self.write(Width::Word, value, start, entry(position) + offset_of!(Entry, value));
        }
        self.tagged(Tag::DICT, cell)
    }

    pub(super) fn new_entry(&mut self, dict: Id, position: u32) -> clif::Value {
        let (cell, offset) =
            (self.cell(dict), size_of::<TableCell>() + position as usize * size_of::<Entry>());
        self.code.ins().iadd_imm_u(cell, offset as i64)
    }

    /// Goes on only if the value is not 0, and otherwise to a block with these arguments.
    fn unless_zero(&mut self, value: clif::Value, other: clif::Block, args: &[clif::BlockArg]) {
        let next = self.code.create_block();
        self.code.ins().brif(value, next, &[], other, args);
        self.switch_to(next, false);
    }

    /// What a key is compared with, and its hash. Whether a String is long is too hard to predict for
    /// a branch, so a short one reads the table's cell in place of its own.
    fn key_and_hash(
        &mut self,
        key: Id,
        table: clif::Value,
        is_long: Option<clif::Value>,
    ) -> (clif::Value, clif::Value) {
        let word = self.value(key);
        let high = self.code.ins().ushr_imm_u(word, 32);
        let folded = self.code.ins().bxor(word, high);
        let product = self.code.ins().imul_imm_u(folded, HASH_MULTIPLIER as i64);
        let hash = self.code.ins().ushr_imm_u(product, 32);
        let Some(is_long) = is_long else { return (word, hash) };
        let own = self.cell(key);
        let cell = self.code.ins().select(is_long, own, table);
        let (bytes, stored_hash) = (
            self.read(Width::Full, cell, offset_of!(StringCell, bytes)),
            self.read(Width::Half, cell, offset_of!(Header, id)),
        );
        let twin = self.code.ins().iadd_imm_s(bytes, -(size_of::<StringCell>() as i64));
        let twin = self.tagged(Tag::STRING, twin);
        (self.code.ins().select(is_long, twin, word), self.code.ins().select(is_long, stored_hash, hash))
    }

    /// Probes for a key that matches by its word, or by that of its twin. Another word with the
    /// same hash, and a long String that has no hash yet, are left to the helper.
    pub(super) fn find_entry(&mut self, table: Id, key_id: Id) -> clif::Value {
        let (cell, original) = (self.cell(table), self.value(key_id));
        let [probe, other, general, done] = [(); 4].map(|()| self.code.create_block());
        let may_be_long =
            self.graph.as_word(key_id).map_or(self.graph.kinds(key_id) != Kinds::INT, |key| key.is_object());
        let is_long = may_be_long.then(|| self.has_tag(original, Tag::STRING));
        let (key, hash) = self.key_and_hash(key_id, cell, is_long);
        let mask = self.read(Width::Half, cell, offset_of!(TableCell, mask));
        let slots = self.read(Width::Full, cell, offset_of!(TableCell, slots));
        let entries = self.read(Width::Full, cell, offset_of!(TableCell, entries));
        let hash_bits = self.code.ins().band_not(hash, mask);
        self.code.ins().jump(probe, &[hash.into()]);

        self.switch_to(probe, false);
        let position = self.code.append_block_param(probe, types::I64);
        let index = self.code.ins().band(position, mask);
        let offset = self.code.ins().ishl_imm_u(index, 2);
        let slot = self.code.ins().iadd(slots, offset);
        let slot = self.read(Width::Half, slot, 0);
        let number = self.code.ins().bxor(slot, hash_bits);
        let index = self.code.ins().iadd_imm_s(number, -1);
        let has_hash = self.code.ins().icmp(IntCC::UnsignedLessThan, index, mask);
        self.unless_zero(has_hash, other, &[]);
        let offset = self.code.ins().imul_imm_u(index, size_of::<Entry>() as i64);
        let entry = self.code.ins().iadd(entries, offset);
        let stored = self.read(Width::Word, entry, offset_of!(Entry, key));
        let same = self.code.ins().icmp(IntCC::Equal, stored, key);
        self.code.ins().brif(same, done, &[entry.into()], general, &[]);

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
        let table = self.value(table);
        let entry = self.call_address(helpers::find_entry as *const (), &[table, original]);
        self.code.ins().jump(done, &[entry.into()]);
        self.switch_to(done, false);
        self.code.append_block_param(done, types::I64)
    }

    /// Only long Strings of one length need their bytes compared.
    pub(super) fn same_text(&mut self, a_id: Id, b_id: Id) -> clif::Value {
        let (a, b, done) = (self.value(a_id), self.value(b_id), self.code.create_block());
        let [no, yes] = [0, 1].map(|flag| [self.code.ins().iconst(types::I8, flag).into()]);
        let differ = self.code.ins().icmp(IntCC::NotEqual, a, b);
        self.unless_zero(differ, done, &yes);
        let [a_length, b_length] = [(a, a_id), (b, b_id)].map(|(word, id)| {
            let is_long = self.has_tag(word, Tag::STRING);
            self.unless_zero(is_long, done, &no);
            let cell = self.cell(id);
            self.read(Width::Half, cell, offset_of!(StringCell, byte_length))
        });
        let same_length = self.code.ins().icmp(IntCC::Equal, a_length, b_length);
        self.unless_zero(same_length, done, &no);
        let same = self.call_address(helpers::same_text as *const (), &[a, b]);
        let same = self.code.ins().ireduce(types::I8, same);
        self.code.ins().jump(done, &[same.into()]);
        self.switch_to(done, false);
        self.code.append_block_param(done, types::I8)
    }
}
