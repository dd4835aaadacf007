//! The primitives that are part of the language's machinery, or that native code has inline.

use aipo_compiler::hir::TypeForm;

use super::primitives;
use crate::fault::{Outcome, Stop};
use crate::object::{Bytes, List, Range, Str, Struct, Table, check_length};
use crate::value::{MAX_INT, Shape, Value};
use crate::vm::Vm;

primitives![
    list_len,
    list_add,
    list_remove_last,
    list_with_capacity,
    list_copy,
    list_snapshot,
    string_len,
    bytes_len,
    dict_len,
    dict_has,
    dict_get,
    range_start,
    range_end,
    float,
    byte_to_int,
    byte,
    truncate,
    floor,
    ceil,
    sqrt,
    float_abs,
    bit_and,
    bit_or,
    bit_xor,
    shl,
    shr,
    mul32,
    popcount,
    identical,
    fault,
    copy_struct,
    finish_construction,
    journal_instances,
    journal_instance,
    journal_clear,
    journal_rollback,
    invariant_of,
    type_name,
    kind_name,
    is_struct,
    has_type,
    require_unlocked,
    call_host,
];

fn list_len(_: &mut Vm, list: List) -> usize {
    list.len()
}

fn list_add(vm: &mut Vm, list: List, value: Value) -> Outcome<()> {
    list.value().require_unlocked()?;
    check_length(list.len() + 1)?;
    list.push(&mut vm.heap, value);
    Ok(())
}

fn list_remove_last(vm: &mut Vm, list: List) -> Outcome<Value> {
    list.value().require_unlocked()?;
    list.pop(&mut vm.heap).ok_or_else(|| Stop::out_of_range(-1, 0))
}

fn list_with_capacity(vm: &mut Vm, capacity: usize) -> Outcome<List> {
    check_length(capacity)?;
    vm.require_memory(capacity * size_of::<Value>())?;
    Ok(vm.heap.list_with_capacity(capacity))
}

fn list_copy(vm: &mut Vm, list: List) -> List {
    list.slice(&mut vm.heap, 0..list.len())
}

fn list_snapshot(vm: &mut Vm, list: List) -> List {
    list_copy(vm, list)
}

fn string_len(_: &mut Vm, text: Str) -> usize {
    text.char_len()
}

fn bytes_len(_: &mut Vm, bytes: Bytes) -> usize {
    bytes.len()
}

fn dict_len(_: &mut Vm, table: Table) -> usize {
    table.len()
}

fn dict_has(_: &mut Vm, table: Table, key: Value) -> Outcome<bool> {
    Ok(table.get(key)?.is_some())
}

fn dict_get(_: &mut Vm, table: Table, key: Value, default: Value) -> Outcome<Value> {
    Ok(table.get(key)?.unwrap_or(default))
}

fn range_start(_: &mut Vm, range: Range) -> i64 {
    range.start()
}

fn range_end(_: &mut Vm, range: Range) -> i64 {
    range.end()
}

fn float(_: &mut Vm, number: f64) -> f64 {
    number
}

fn byte_to_int(_: &mut Vm, byte: i64) -> i64 {
    byte
}

fn byte(_: &mut Vm, int: i64) -> u8 {
    int as u8
}

fn integral_to_int(integral: f64) -> Outcome<i64> {
    if integral.abs() > MAX_INT as f64 {
        return Err(Stop::overflow(format_args!("{integral:.0}")));
    }
    Ok(integral as i64)
}

fn truncate(_: &mut Vm, float: f64) -> Outcome<i64> {
    integral_to_int(float.trunc())
}

fn floor(_: &mut Vm, float: f64) -> Outcome<i64> {
    integral_to_int(float.floor())
}

fn ceil(_: &mut Vm, float: f64) -> Outcome<i64> {
    integral_to_int(float.ceil())
}

fn sqrt(_: &mut Vm, float: f64) -> f64 {
    float.sqrt()
}

fn float_abs(_: &mut Vm, float: f64) -> f64 {
    float.abs()
}

fn bit_and(_: &mut Vm, a: i64, b: i64) -> u32 {
    (a & b) as u32
}

fn bit_or(_: &mut Vm, a: i64, b: i64) -> u32 {
    (a | b) as u32
}

fn bit_xor(_: &mut Vm, a: i64, b: i64) -> u32 {
    (a ^ b) as u32
}

fn shl(_: &mut Vm, a: i64, count: i64) -> u32 {
    if (0..32).contains(&count) { (a as u32) << count } else { 0 }
}

fn shr(_: &mut Vm, a: i64, count: i64) -> u32 {
    if (0..32).contains(&count) { (a as u32) >> count } else { 0 }
}

fn mul32(_: &mut Vm, a: i64, b: i64) -> u32 {
    (a as u32).wrapping_mul(b as u32)
}

fn popcount(_: &mut Vm, a: i64) -> u32 {
    (a as u32).count_ones()
}

fn identical(_: &mut Vm, a: Value, b: Value) -> bool {
    a == b
}

fn fault(_: &mut Vm, code: Str, message: Str) -> Outcome<()> {
    Err(Stop::fault(code.as_str(), message.as_str()))
}

fn copy_struct(vm: &mut Vm, instance: Struct) -> Struct {
    vm.copied_shapes.note(instance.layout().0);
    if instance.field_count() == 0
        && matches!(vm.program.types[instance.type_id()].form, TypeForm::Variant { .. })
    {
        return instance;
    }
    instance.copy(&mut vm.heap)
}

fn finish_construction(_: &mut Vm, instance: Struct) -> Struct {
    instance.finish();
    instance
}

fn journal_instances(vm: &mut Vm) -> List {
    vm.journal.instances(&mut vm.heap, vm.context.depth())
}

fn journal_instance(vm: &mut Vm, position: usize) -> Option<Struct> {
    vm.journal.instance(vm.context.depth(), position)
}

fn journal_clear(vm: &mut Vm) {
    vm.journal.clear(vm.context.depth());
}

fn journal_rollback(vm: &mut Vm) {
    vm.journal.roll_back(&mut vm.heap, vm.context.depth());
}

fn invariant_of(vm: &mut Vm, instance: Struct) -> Option<Value> {
    vm.program.types[instance.type_id()].invariant.map(Value::function)
}

fn type_name(vm: &mut Vm, value: Value) -> Str {
    vm.heap.string(vm.program.class_name(value.class()))
}

fn kind_name(vm: &mut Vm, value: Value) -> String {
    vm.kind_name(value).to_owned()
}

fn is_struct(vm: &mut Vm, value: Value) -> bool {
    value.as_struct().is_some() && !vm.is_opaque(value)
}

fn has_type(vm: &mut Vm, value: Value, ty: Value) -> bool {
    let wanted = ty.as_type().map_or_else(|| ty.shape(), Shape::of_class);
    crate::bytecode::Shapes::of(&vm.program, wanted).contains(value.shape())
}

fn require_unlocked(_: &mut Vm, collection: Value) -> Outcome<()> {
    collection.require_unlocked()
}

fn call_host(vm: &mut Vm, index: usize, arguments: List) -> Outcome<Value> {
    let function = vm.host_functions.get(index).cloned();
    let function = function.ok_or_else(|| Stop::fault("NOT_CALLABLE", "the host function is missing"))?;
    function(vm, arguments)
}
