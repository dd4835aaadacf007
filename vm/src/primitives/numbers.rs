//! Numbers as text, in both directions, and the values that are made from a number.

use super::{Answer, primitives};
use crate::fault::Outcome;
use crate::float_text::{write_fixed, write_plain};
use crate::object::{Bytes, Str};
use crate::value::Value;
use crate::vm::Vm;

primitives![
    plain,
    fixed,
    radix,
    parse_int,
    wide_integer_text,
    parse_float,
    bytes_new,
    duration,
    duration_seconds,
];

fn written(vm: &mut Vm, write: impl FnOnce(&mut String)) -> Str {
    vm.scratch.clear();
    write(&mut vm.scratch);
    vm.heap.ascii(&vm.scratch)
}

fn plain(vm: &mut Vm, float: f64) -> Str {
    written(vm, |out| write_plain(float, out))
}

fn fixed(vm: &mut Vm, magnitude: f64, decimals: usize) -> Str {
    written(vm, |out| write_fixed(magnitude, decimals, out))
}

fn radix(vm: &mut Vm, int: i64, base: usize) -> Str {
    let mut digits = ['-'; 64];
    let mut start = digits.len();
    let mut rest = int.unsigned_abs();
    while rest > 0 || start == digits.len() {
        start -= 1;
        digits[start] = char::from_digit((rest % base as u64) as u32, 36).unwrap_or('?');
        rest /= base as u64;
    }
    written(vm, |out| out.extend(&digits[start - usize::from(int < 0)..]))
}

fn parse_int(_: &mut Vm, text: Str, base: usize) -> Option<Value> {
    Value::checked_int(i64::from_str_radix(text.as_str(), base as u32).ok()?)
}

fn wide_integer_text(_: &mut Vm, text: Str) -> Option<String> {
    text.as_str().parse::<i64>().ok().map(|wide| wide.to_string())
}

fn parse_float(vm: &mut Vm, text: Str) -> Outcome<Value> {
    match text.as_str().parse::<f64>() {
        Ok(float) if float.is_finite() => vm.heap.float(float),
        Ok(_) => "non-finite".into_value(&mut vm.heap),
        Err(_) => "invalid".into_value(&mut vm.heap),
    }
}

fn bytes_new(vm: &mut Vm, length: usize) -> Outcome<Bytes> {
    vm.require_memory(length).map(|()| vm.heap.zero_bytes(length))
}

fn duration(vm: &mut Vm, seconds: f64) -> Outcome<Value> {
    vm.heap.duration(seconds)
}

fn duration_seconds(_: &mut Vm, duration: Value) -> Option<f64> {
    duration.as_duration()
}
