//! What native code calls for whatever it has no inline path for.
//!
//! Most have the form of a primitive, and only pass their arguments on to an operator.

use super::calls::call;
use aipo_compiler::hir::{BinaryOp, FuncId, InterfaceId, Symbol, UnaryOp};

use crate::contents::Holder;
use crate::fault::{Outcome, Stop};
use crate::interpreter::Context;
use crate::journal::Slot;
use crate::link::Member;
use crate::object::table::Entry;
use crate::object::{List, Str, Struct, Table};
use crate::operators::{Callee, Element, slice_bounds};
use crate::primitives::{Arguments, PrimitiveEntry, primitives};
use crate::value::Value;
use crate::vm::Vm;

primitives![
    add,
    subtract,
    multiply,
    divide,
    quotient,
    remainder,
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    range,
    negate,
    not,
    concatenate,
    index,
    slice,
    slice_text,
    has_index_hook,
    set_index,
    get_member,
    set_field,
    require_admitted,
    probe,
    conforms,
    would_run_next,
    require_iterable,
    next,
    append,
    new_dict,
    put,
    freeze,
    fail,
    record,
    roll_back,
];

/// A helper of the table above, or one of those that read their own arguments.
pub fn named(name: &str) -> PrimitiveEntry {
    match name {
        "interpolate" | "describe" => interpolate,
        "append_displays" => append_displays,
        "character" => super::characters::character,
        "new_list" => new_list,
        "new_dict_like" => new_dict_like,
        "spawn" => spawn,
        "call" => call,
        _ => PRIMITIVES.iter().find(|helper| helper.name == name).expect("the helper exists").entry,
    }
}

macro_rules! binary_helpers {
    ($($name:ident $operator:ident,)*) => {
        $(fn $name(vm: &mut Vm, a: Value, b: Value) -> Outcome<Value> {
            vm.apply_binary(BinaryOp::$operator, a, b)
        })*

        pub fn binary_helper(operator: BinaryOp) -> &'static str {
            match operator {
                $(BinaryOp::$operator => stringify!($name),)*
            }
        }
    };
}
binary_helpers! {
    add Add, subtract Subtract, multiply Multiply, divide Divide, quotient Quotient, remainder Remainder,
    equal Equal, not_equal NotEqual, less Less, less_equal LessEqual, greater Greater,
    greater_equal GreaterEqual, range Range,
}

fn negate(vm: &mut Vm, operand: Value) -> Outcome<Value> {
    vm.unary(UnaryOp::Negate, operand)
}

fn not(vm: &mut Vm, operand: Value) -> Outcome<Value> {
    vm.unary(UnaryOp::Not, operand)
}

fn has_index_hook(vm: &mut Vm, object: Value, index: Value) -> bool {
    vm.has_index_hook(object, index)
}

fn concatenate(vm: &mut Vm, head: Str, tail: Str) -> Outcome<Str> {
    vm.heap.concatenate(head, tail)
}

fn index(vm: &mut Vm, object: Value, index: Value) -> Outcome<Value> {
    vm.index(object, index)
}

fn slice(vm: &mut Vm, object: Value, start: i64, end: i64) -> Outcome<Value> {
    match vm.slice(object, start..end) {
        Some(slice) => Ok(slice),
        None => {
            let range = vm.heap.range(start, end);
            vm.index(object, range.value())
        }
    }
}

#[inline(always)]
fn slice_text(vm: &mut Vm, text: Str, start: i64, end: i64) -> Str {
    text.slice(&mut vm.heap, slice_bounds(start..end, text.char_len()))
}

fn set_index(vm: &mut Vm, object: Value, index: Value, value: Value) -> Outcome<Value> {
    vm.set_index(object, index, value)
}

fn get_member(vm: &mut Vm, object: Value, name: i64) -> Outcome<Value> {
    vm.get_member(object, Symbol::from_u32(name as u32))
}

/// A fault makes the code leave. It is dropped there, and the interpreter runs the instruction.
fn left_to_interpreter() -> Stop {
    Stop::fault("TYPE_MISMATCH", "only the interpreter changes what native code relies on")
}

/// For a new struct or closure whose values were not checked.
fn require_admitted(vm: &mut Vm, object: Value) -> Outcome<()> {
    let holder = Holder::of(object).expect("it is one or the other");
    let mut values = (0..).map_while(|index| object.record_field(index)).enumerate();
    values.all(|(index, value)| vm.admits(holder, index, value)).then_some(()).ok_or_else(left_to_interpreter)
}

fn set_field(vm: &mut Vm, object: Value, name: i64, value: Value) -> Outcome<Value> {
    let name = Symbol::from_u32(name as u32);
    if let (Some(instance), Member::Field { index, .. }) =
        (object.as_struct(), vm.member(object.shape(), name))
        && (instance.would_change_shape(index as usize, value)
            || !vm.admits(Holder::Struct(instance.type_id()), index as usize, value))
    {
        return Err(left_to_interpreter());
    }
    vm.set_field(object, name, value)
}

fn probe(vm: &mut Vm, object: Value, name: i64) -> Outcome<Value> {
    let callee = vm.callee(object, Symbol::from_u32(name as u32))?;
    Ok(if let Callee::Value(value) = callee { value } else { Value::ABSENT })
}

fn conforms(vm: &mut Vm, value: Value, interface: i64) -> bool {
    vm.conforms(value.shape(), InterfaceId::from_u32(interface as u32))
}

fn would_run_next(vm: &mut Vm) -> bool {
    vm.would_run_next()
}

fn require_iterable(vm: &mut Vm, subject: Value) -> Outcome<()> {
    vm.require_iterable(subject)
}

/// Gives the next cursor, or -1 at the end. The item, and then a Dict's value or else the item
/// again, are left in the transfer area.
fn next(vm: &mut Vm, subject: Value, cursor: i64) -> i64 {
    let Some(Element { cursor, item, value }) = Element::at(subject, cursor) else { return -1 };
    vm.native.transfer[..2].copy_from_slice(&[item.bits(), value.unwrap_or(item).bits()]);
    cursor
}

fn append(vm: &mut Vm, list: List, item: Value) {
    list.push(&mut vm.heap, item);
}

fn new_dict(vm: &mut Vm, capacity: usize) -> Value {
    vm.new_dict(capacity)
}

fn put(vm: &mut Vm, dict: Table, key: Value, value: Value) -> Outcome<()> {
    dict.insert(&mut vm.heap, key, value)
}

fn freeze(vm: &mut Vm, value: Value) -> Outcome<Value> {
    vm.freeze(value)
}

fn fail(vm: &mut Vm, value: Value, origin: Value) -> Outcome<Value> {
    vm.fail(value, origin)
}

fn record(vm: &mut Vm, instance: Struct, field: usize, old: Value, context: usize) {
    vm.journal.record(Slot { instance, field: field as u32, depth: Context(context as u32).depth() }, old);
}

fn roll_back(vm: &mut Vm) {
    vm.journal.roll_back(&mut vm.heap, vm.context.depth());
}

/// The values after the count. It is also the safe point that each helper starts with.
#[inline(always)]
pub(super) fn counted<'a>(vm: &mut Vm, arguments: Arguments) -> &'a [Value] {
    vm.collect_if_due();
    // SAFETY: native code stores a count and then that many values, which outlive the helper.
    unsafe { std::slice::from_raw_parts(arguments.0.add(1), (*arguments.0).as_int().unwrap_or(0) as usize) }
}

extern "C" fn interpolate(vm: &mut Vm, arguments: Arguments) -> Value {
    let parts = counted(vm, arguments);
    let text = vm.interpolate(parts);
    vm.value_or_stopped(text)
}

/// Takes a String, and then the parts.
extern "C" fn append_displays(vm: &mut Vm, arguments: Arguments) -> Value {
    let values = counted(vm, arguments);
    let (head, parts) = (values[0].as_str().expect("it has been checked"), &values[1..]);
    // Without a head, the first part may be the one to append to.
    let text = if head.is_empty() { vm.interpolate(parts) } else { vm.append_displays(head, parts) };
    vm.value_or_stopped(text)
}

extern "C" fn new_list(vm: &mut Vm, arguments: Arguments) -> Value {
    let items = counted(vm, arguments);
    vm.heap.list(items).value()
}

/// Takes the template, and then the values.
extern "C" fn new_dict_like(vm: &mut Vm, arguments: Arguments) -> Value {
    let values = counted(vm, arguments);
    vm.new_dict_like(values[0], &values[1..])
}

/// Takes the function, and then its parameters.
extern "C" fn spawn(vm: &mut Vm, arguments: Arguments) -> Value {
    let values = counted(vm, arguments);
    let task = vm.spawn(FuncId::from_u32(values[0].payload() as u32), &values[1..]);
    vm.value_or_stopped(task)
}

/// The entry of a key, or null, as also for a key that is too large.
#[inline(always)]
pub(crate) fn find_entry(table: Table, key: Value) -> *mut Entry {
    #[inline(never)]
    fn search(table: Table, key: Value) -> *mut Entry {
        table.search(key).ok().flatten().unwrap_or(std::ptr::null_mut())
    }
    table.find_at_once(key).unwrap_or_else(|| search(table, key))
}
