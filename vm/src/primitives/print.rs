//! Printing, and the quoted display.

use super::primitives;
use crate::display::{display, display_quoted};
use crate::fault::Outcome;
use crate::value::Value;
use crate::vm::Vm;

primitives![print, println, repr];

fn print(vm: &mut Vm, value: Value) -> Outcome<()> {
    write_display(vm, value, "")
}

fn println(vm: &mut Vm, value: Value) -> Outcome<()> {
    write_display(vm, value, "\n")
}

#[inline(always)]
fn write_display(vm: &mut Vm, value: Value, ending: &str) -> Outcome<()> {
    vm.scratch.clear();
    display(&vm.program, value, &mut vm.scratch)?;
    vm.scratch.push_str(ending);
    vm.host.write(&vm.scratch)
}

fn repr(vm: &mut Vm, value: Value) -> Outcome<String> {
    let mut text = String::new();
    display_quoted(&vm.program, value, &mut text)?;
    Ok(text)
}
