//! The List, Dict and Set primitives that native code does not have inline.

use super::primitives;
use crate::fault::Outcome;
use crate::object::{List, Str, Table, check_length};
use crate::value::Value;
use crate::vm::Vm;

primitives![
    list_reversed,
    list_repeat,
    list_text_position,
    list_insert,
    list_remove_at,
    list_extend,
    list_clear,
    dict_keys,
    dict_values,
    dict_copy,
    dict_remove,
    dict_clear,
    set_new,
    set_add,
];

fn list_reversed(vm: &mut Vm, list: List) -> List {
    let reversed = list.slice(&mut vm.heap, 0..list.len());
    reversed.reverse(&mut vm.heap);
    reversed
}

fn list_repeat(vm: &mut Vm, list: List, count: usize) -> Outcome<List> {
    let length = list.len() * count;
    vm.require_memory(length * size_of::<Value>())?;
    let repeated = vm.heap.list_with_capacity(length);
    repeated.extend_from(&mut vm.heap, list, 0..list.len().min(length));
    while repeated.len() < length {
        repeated.extend_from(&mut vm.heap, repeated, 0..repeated.len().min(length - repeated.len()));
    }
    Ok(repeated)
}

fn list_text_position(_: &mut Vm, list: List, text: Str) -> Option<usize> {
    list.iter().position(|item| item.as_str().is_some_and(|item| text.equals(item)))
}

fn list_insert(vm: &mut Vm, list: List, position: usize, value: Value) -> Outcome<()> {
    check_length(list.len() + 1)?;
    list.insert(&mut vm.heap, position, value);
    Ok(())
}

fn list_remove_at(vm: &mut Vm, list: List, position: usize) -> Value {
    list.remove(&mut vm.heap, position)
}

fn list_extend(vm: &mut Vm, list: List, other: List) {
    list.extend_from(&mut vm.heap, other, 0..other.len());
}

fn list_clear(vm: &mut Vm, list: List) {
    list.clear(&mut vm.heap);
}

fn dict_keys(vm: &mut Vm, table: Table) -> List {
    vm.heap.list_of(table.len(), table.stored().map(|(key, _)| key.original()))
}

fn dict_values(vm: &mut Vm, dict: Table) -> List {
    vm.heap.list_of(dict.len(), dict.stored().map(|(_, value)| value))
}

fn dict_copy(vm: &mut Vm, table: Table) -> Table {
    table.copy(&mut vm.heap)
}

fn dict_remove(vm: &mut Vm, table: Table, key: Value) -> Outcome<bool> {
    Ok(table.remove(&mut vm.heap, key)?.is_some())
}

fn dict_clear(vm: &mut Vm, table: Table) -> Outcome<()> {
    table.clear(&mut vm.heap)
}

fn set_new(vm: &mut Vm) -> Table {
    vm.heap.set()
}

fn set_add(vm: &mut Vm, set: Table, member: Value) -> Outcome<()> {
    set.value().require_unlocked()?;
    set.insert(&mut vm.heap, member, Value::NONE)
}
