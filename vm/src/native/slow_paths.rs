//! The rare cases of inline code, which it calls through a stub that keeps every register.

use super::helpers::find_entry;
use crate::heap::Header;
use crate::object::table::Entry;
use crate::object::{List, Str, Table};
use crate::value::Value;
use crate::vm::Vm;

/// The address of an object's cell, as native code holds it.
#[repr(transparent)]
pub struct Cell(*mut Header);

impl Cell {
    pub(super) fn object(self) -> Value {
        // SAFETY: only native code makes a `Cell`, of an object that it holds.
        unsafe { Value::of_cell(self.0) }
    }
}

pub extern "C" fn find_entry_in(_: &mut Vm, table: Cell, key: Value) -> *mut Entry {
    table.object().as_table().map_or(std::ptr::null_mut(), |table| find_entry(table, key))
}

/// Whether two Strings are equal.
pub extern "C" fn same_text(_: &mut Vm, a: Str, b: Str) -> usize {
    a.equals(b).into()
}

/// Leaves the run of a size class with a free cell.
pub extern "C" fn refill(vm: &mut Vm, class: usize) {
    vm.collect_if_due();
    vm.heap.refill(class);
}

/// Makes room up to a position that is not below the length. A loop may yet end early, so one far off
/// is not trusted.
pub extern "C" fn grow_list(vm: &mut Vm, list: Cell, position: usize) {
    const MOST_AHEAD: usize = 1 << 17;
    vm.collect_if_due();
    if let Some(list) = list.object().as_list() {
        list.reserve(&mut vm.heap, (position + 1 - list.len()).min(MOST_AHEAD));
    }
}

/// Gives a List a form that can hold a value.
pub extern "C" fn admit(vm: &mut Vm, list: Cell, value: Value) {
    list.object().as_list().inspect(|list| _ = list.admit(&mut vm.heap, value));
}

/// The slow path of the write barrier.
pub extern "C" fn remember(vm: &mut Vm, holder: Cell, slot: *const Value) {
    let holder = holder.object();
    let length = holder.as_list().map(List::len).or(holder.as_table().map(Table::len));
    vm.heap.remember_slot(holder.header(), length.unwrap_or(0), slot);
}
