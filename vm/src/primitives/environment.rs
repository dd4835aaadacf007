//! What a program learns from its host: arguments, variables, input, clocks and the test runner's plan.

use std::time::SystemTime;

use super::primitives;
use crate::fault::{Outcome, Stop};
use crate::object::{Function, List, Str};
use crate::value::Value;
use crate::vm::Vm;

primitives![
    require,
    arguments,
    exit,
    write_error,
    environment_variable,
    read_line,
    read_all,
    wall_seconds,
    monotonic_seconds,
    host_seed,
    test_selected,
    parameter_count,
];

fn require(vm: &mut Vm, operation: Str, capability: Str) -> Outcome<()> {
    vm.host.grants.require(operation.as_str(), capability.as_str())
}

fn arguments(vm: &mut Vm) -> List {
    let words: Vec<Value> = vm.host.arguments.iter().map(|word| vm.heap.text(word).value()).collect();
    vm.heap.list(&words)
}

fn exit(_: &mut Vm, status: i64) -> Outcome<()> {
    Err(Stop::Exit(status as i32))
}

fn write_error(vm: &mut Vm, text: Str) -> Outcome<()> {
    vm.host.write_error(text.as_str())
}

fn environment_variable(_: &mut Vm, name: Str) -> Option<String> {
    std::env::var_os(name.as_str()).map(|value| value.to_string_lossy().into_owned())
}

fn read_line(vm: &mut Vm) -> Outcome<Result<Option<Str>, String>> {
    Ok(vm.host.input()?.line().map(|line| line.map(|line| vm.heap.text(line))))
}

fn read_all(vm: &mut Vm) -> Outcome<Result<Str, String>> {
    vm.host.flush()?;
    Ok(vm.host.input()?.rest().map(|text| vm.heap.text(text)))
}

fn wall_seconds(vm: &mut Vm) -> f64 {
    match SystemTime::UNIX_EPOCH.elapsed() {
        _ if vm.host.tests.is_some() => 0.0,
        Ok(since) => since.as_secs_f64(),
        Err(before) => -before.duration().as_secs_f64(),
    }
}

fn monotonic_seconds(vm: &mut Vm) -> f64 {
    if vm.host.tests.is_some() { 0.0 } else { vm.host.started.elapsed().as_secs_f64() }
}

fn host_seed(vm: &mut Vm) -> i64 {
    vm.host.seed
}

fn test_selected(vm: &mut Vm, name: Str) -> bool {
    let Some(plan) = &mut vm.host.tests else { return true };
    plan.names.push(name.as_str().to_owned());
    plan.selected == Some(plan.names.len() - 1)
}

fn parameter_count(vm: &mut Vm, function: Function) -> usize {
    vm.program.functions[function.id()].params.len() - usize::from(function.receiver().is_some())
}
