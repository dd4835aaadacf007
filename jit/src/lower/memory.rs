//! Loads, stores, the write barrier and allocation.

use std::mem::offset_of;

use aipo_vm::heap::{Header, Run, cell_size, size_class};
use aipo_vm::kinds::Kinds;
use aipo_vm::native::slow_paths;

use aipo_vm::object::list::{EMPTY_CAPACITY, INLINE_OFFSET, ListCell, NEVER_PACKED, PACKED};
use aipo_vm::object::record::field_offset;
use aipo_vm::object::table::{Entry, TableCell};
use aipo_vm::value::Tag;
use aipo_vm::value::encoding::{FLOAT_MASK, INT_MASK, LEAST_MODEST, TAGGED};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};

use super::{Lowering, TRUSTED};
use crate::ir::{Form, Id, Location, Width};
use crate::placement::needs_barrier;

impl Lowering<'_> {
    /// A base and an offset.
    fn locate(&mut self, location: Location, args: &[Id]) -> (clif::Value, i32) {
        let base = match location {
            Location::Global(global) => {
                return (self.address(self.target.addresses.globals), 8 * global.as_u32() as i32);
            }
            Location::Runtime(address, _) => self.address(address),
            Location::EntryKey | Location::EntryValue => self.value(args[1]),
            Location::Element(_) | Location::ByteElement | Location::TextByte => {
                let (start, size) =
                    (self.value(args[2]), if let Location::Element(_) = location { 8 } else { 1 });
                if let Some(position @ 0..0x100_0000) = self.graph.as_int(args[1]) {
                    return (start, (position * size) as i32);
                }
                let position = self.value(args[1]);
                let offset = if size == 1 { position } else { self.times(position, size) };
                self.code.ins().iadd(start, offset)
            }
            _ => self.value(args[0]),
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
        let stored = self.read(location.width(), base, offset as usize);
        if location != Location::Element(Form::Either) {
            return stored;
        }
        let (list, word) = (self.value(args[0]), self.float_word(stored));
        let is_packed = self.is_packed(list);
        self.code.ins().select(is_packed, word, stored)
    }

    fn is_packed(&mut self, list: clif::Value) -> clif::Value {
        let flags = self.read(Width::Byte, list, offset_of!(Header, flags));
        self.masked(flags, PACKED.into(), IntCC::NotEqual, 0)
    }

    /// A packed List needs the helper for anything but a modest Float, and any other for a first such.
    pub(super) fn admit(&mut self, args: &[Id]) {
        let [list, position, value] = [0, 1, 2].map(|index| self.value(args[index]));
        let mut changes = self.is_packed(list);
        if self.graph.kinds(args[2]).overlaps(Kinds::FLOAT) {
            let is_modest = self.masked(value, FLOAT_MASK, IntCC::UnsignedGreaterThanOrEqual, LEAST_MODEST);
            let (differs, is_first) = (
                self.code.ins().bxor(changes, is_modest),
                self.code.ins().icmp_imm_u(IntCC::Equal, position, 0),
            );
            let matters = self.code.ins().bor(changes, is_first);
            changes = self.code.ins().band(differs, matters);
        }
        self.seldom(changes, |this| _ = this.call_preserving(slow_paths::admit as *const (), &[list, value]));
    }

    pub(super) fn store(&mut self, id: Id, location: Location) {
        let args = &self.graph[id].args;
        let (stored, (base, offset)) = (args[args.len() - 1], self.locate(location, args));
        let value = self.value(stored);
        let mut written = value;
        if location == Location::Element(Form::Either) {
            let (list, bits) = (self.value(args[0]), self.float_bits(value));
            let is_packed = self.is_packed(list);
            written = self.code.ins().select(is_packed, bits, value);
        }
        self.write(location.width(), written, base, offset as usize);
        if !needs_barrier(self.graph, id) {
            return;
        }
        let holder = self.value(args[0]);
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
                let slot = this.code.ins().iadd_imm_s(base, i64::from(offset));
                this.call_preserving(slow_paths::remember as *const (), &[holder, slot]);
            });
        });
    }

    pub(super) fn finish(&mut self, instance: Id, cleared: u8) {
        let cell = self.value(instance);
        let flags = self.read(Width::Byte, cell, offset_of!(Header, flags));
        let flags = self.code.ins().band_imm_u(flags, i64::from(!cleared));
        self.write(Width::Byte, flags, cell, offset_of!(Header, flags));
    }

    pub(super) fn reserve(&mut self, list: Id, position: Id) {
        let (cell, position) = (self.value(list), self.value(position));
        let capacity = self.read(Width::Half, cell, offset_of!(ListCell, capacity));
        let full = self.code.ins().icmp(IntCC::SignedGreaterThanOrEqual, position, capacity);
        self.seldom(full, |this| {
            _ = this.call_preserving(slow_paths::grow_list as *const (), &[cell, position])
        });
    }

    /// As `List::remove`: the only element leaves its room to the next.
    pub(super) fn shift(&mut self, list: Id) {
        let cell = self.value(list);
        let add = |this: &mut Self, width, offset, change| {
            let old = this.read(width, cell, offset);
            let new = this.code.ins().iadd_imm_s(old, change);
            this.write(width, new, cell, offset);
            new
        };
        let (rest, done) = (add(self, Width::Half, offset_of!(ListCell, length), -1), self.new_block());
        self.unless_zero(rest, done, &[]);
        add(self, Width::Half, offset_of!(ListCell, capacity), -1);
        add(self, Width::Full, offset_of!(ListCell, items), 8);
        self.code.ins().jump(done, &[]);
        self.switch_to(done, false);
    }

    /// Takes a cell from the run of its size class, and writes its header.
    fn allocate(&mut self, header: u64, size: usize) -> clif::Value {
        let (class, runs) = (size_class(size), self.address(self.target.addresses.runs));
        let [next, end] =
            [offset_of!(Run, next), offset_of!(Run, end)].map(|field| class * size_of::<Run>() + field);
        let (cell, limit) = (self.read(Width::Full, runs, next), self.read(Width::Full, runs, end));
        let (exhausted, refill, done) =
            (self.code.ins().icmp(IntCC::Equal, cell, limit), self.new_block(), self.new_block());
        self.code.ins().brif(exhausted, refill, &[], done, &[cell.into()]);
        self.switch_to(refill, true);
        let class = self.int(class as i64);
        self.call_preserving(slow_paths::refill as *const (), &[class]);
        let again = self.address(self.target.addresses.runs);
        let cell = self.read(Width::Full, again, next);
        self.code.ins().jump(done, &[cell.into()]);
        self.switch_to(done, false);
        let cell = self.new_param(done, types::I64);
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
        cell
    }

    pub(super) fn allocate_list(&mut self, items: &[Id]) -> clif::Value {
        let size = cell_size(INLINE_OFFSET + 8 * if items.is_empty() { EMPTY_CAPACITY } else { items.len() });
        let flags = if items.is_empty() { 0 } else { NEVER_PACKED };
        let cell = self.allocate(Header { flags, ..Header::new(Tag::LIST, 0, 0) }.bits(), size);
        let start = self.code.ins().iadd_imm_u(cell, INLINE_OFFSET as i64);
        const { assert!(offset_of!(ListCell, capacity) == offset_of!(ListCell, length) + 4) };
        let length_and_capacity = self.int((items.len() | ((size - INLINE_OFFSET) / 8) << 32) as i64);
        self.write(Width::Full, start, cell, offset_of!(ListCell, items));
        self.write(Width::Full, length_and_capacity, cell, offset_of!(ListCell, length));
        self.fill_slots(cell, INLINE_OFFSET, items);
        cell
    }

    /// As `Table::with_values`.
    pub(super) fn allocate_dict(&mut self, template: Id, values: &[Id]) -> clif::Value {
        let entry = |position: usize| position * size_of::<Entry>();
        let size = size_of::<TableCell>() + entry(values.len());
        let (cell, template) =
            (self.allocate(Header::new(Tag::DICT, 0, 0).bits(), size), self.value(template));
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
        cell
    }

    pub(super) fn new_entry(&mut self, dict: Id, position: u32) -> clif::Value {
        let (cell, offset) =
            (self.value(dict), size_of::<TableCell>() + position as usize * size_of::<Entry>());
        self.code.ins().iadd_imm_u(cell, offset as i64)
    }
}
