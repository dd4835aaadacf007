//! Floats inside Bytes.

use super::primitives;
use crate::fault::{Outcome, Stop};
use crate::object::Bytes;
use crate::vm::Vm;

primitives![read_float, write_float];

fn read_float(vm: &mut Vm, bytes: Bytes, at: usize, size: usize, big_endian: bool) -> Outcome<f64> {
    let field = bytes.as_slice(&vm.heap).get(at..).unwrap_or_default();
    let number = match (size, big_endian) {
        (4, false) => field.first_chunk().map(|field| f32::from_le_bytes(*field).into()),
        (4, true) => field.first_chunk().map(|field| f32::from_be_bytes(*field).into()),
        (_, false) => field.first_chunk().map(|field| f64::from_le_bytes(*field)),
        (_, true) => field.first_chunk().map(|field| f64::from_be_bytes(*field)),
    };
    number.ok_or_else(|| Stop::out_of_range(at as i64, bytes.len()))
}

fn write_float(
    vm: &mut Vm,
    bytes: Bytes,
    at: usize,
    size: usize,
    big_endian: bool,
    number: f64,
) -> Outcome<()> {
    let field = bytes.as_mut_slice(&mut vm.heap).get_mut(at..).unwrap_or_default();
    let written = match (size, big_endian) {
        (4, false) => field.first_chunk_mut().map(|field| *field = (number as f32).to_le_bytes()),
        (4, true) => field.first_chunk_mut().map(|field| *field = (number as f32).to_be_bytes()),
        (_, false) => field.first_chunk_mut().map(|field| *field = number.to_le_bytes()),
        (_, true) => field.first_chunk_mut().map(|field| *field = number.to_be_bytes()),
    };
    written.ok_or_else(|| Stop::out_of_range(at as i64, bytes.len()))
}
