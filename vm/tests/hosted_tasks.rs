//! A host that drives time itself, and completes tasks. Every safe point collects.

use std::path::Path;
use std::sync::Arc;

use aipo_compiler::{Compiler, MemoryLoader, Mode};
use aipo_vm::object::Task;
use aipo_vm::tasks::TaskStatus;
use aipo_vm::{Host, Limits, Options, Outcome, Stop, Value, Vm};

const SOURCE: &str = "
let log = []
var beats = 0
fn beat(period) {
    each _ in [1, 2, 3] {
        task.sleep(period)
        beats += 1
    }
    return task.now()
}
fn count() { return beats }
fn double(target) {
    let value = await target
    return value * 2
}
fn impatient(target) { return task.timeout(target, 5) or_else -1 }
fn walk() {
    log.add(0)
    each _ in log { task.sleep(100) }
}
fn extend() { log.add(1) }
fn crash(ticks) {
    task.sleep(ticks)
    return 1 // (ticks - ticks)
}
fn broken() { fail \"broken\" }
fn escape() {
    let own = []
    own.add(task.spawn(fn () {
        task.cancel(own[0])
        loop {}
    }, []))
}
let used = [beat, count, double, impatient, walk, extend, crash, broken, escape]
";

fn machine(limits: Limits) -> Box<Vm> {
    let mut compiler = Compiler::new(aipo_stdlib::LIBRARY, Mode::Run, Box::new(MemoryLoader::default()));
    assert!(compiler.compile(Path::new("main.aipo"), SOURCE.as_bytes()).is_ok());
    let options = Options { tier: None, limits, gc_stress: true };
    let mut vm =
        Vm::new(Arc::new(compiler.into_parts().0), Host::new(Box::new(std::io::sink()), false), options);
    vm.run_main().unwrap();
    vm
}

fn function(vm: &Vm, name: &str) -> Value {
    Value::function(vm.program.functions.iter().find(|(_, function)| function.name == name).unwrap().0)
}

fn spawn(vm: &mut Vm, name: &str, arguments: &[Value]) -> Task {
    vm.spawn_task(function(vm, name), arguments).unwrap()
}

fn call(vm: &mut Vm, name: &str, arguments: &[Value]) -> Outcome<Value> {
    vm.call(function(vm, name), arguments)
}

fn code<T: std::fmt::Debug>(outcome: Outcome<T>) -> String {
    let Err(Stop::Fault(fault)) = outcome else { panic!("no fault: {outcome:?}") };
    fault.code
}

#[test]
fn advancing_runs_what_is_due_and_no_more() {
    let vm = &mut *machine(Limits::default());
    let beating = spawn(vm, "beat", &[Value::int(2000)]);
    for (ticks, now, beats) in [(0, 0, 0), (1999, 1999, 0), (1, 2000, 1), (2500, 4500, 2)] {
        vm.advance(ticks).unwrap();
        assert_eq!((vm.now(), call(vm, "count", &[]).unwrap()), (now, Value::int(beats)));
    }
    assert_eq!(vm.task_status(beating), TaskStatus::Active);
    vm.run_until_idle().unwrap();
    assert_eq!((vm.now(), vm.task_status(beating)), (6000, TaskStatus::Finished(Value::int(6000))));
}

#[test]
fn a_host_completes_its_task_once() {
    let vm = &mut *machine(Limits::default());
    let pending = vm.host_task();
    call(vm, "count", &[]).unwrap();
    let doubling = spawn(vm, "double", &[pending.value()]);
    vm.run_until_idle().unwrap();
    assert!(!vm.complete_task(doubling, Value::int(1)));
    assert!(vm.complete_task(pending, Value::int(21)));
    assert!(!vm.complete_task(pending, Value::int(1)));
    vm.advance(0).unwrap();
    assert_eq!(vm.task_status(doubling), TaskStatus::Finished(Value::int(42)));
}

#[test]
fn a_call_cannot_wait_for_the_host() {
    let vm = &mut *machine(Limits::default());
    let pending = vm.host_task();
    assert_eq!(call(vm, "impatient", &[pending.value()]).unwrap(), Value::int(-1));
    let pending = vm.host_task();
    assert_eq!(code(call(vm, "double", &[pending.value()])), "AIPO_RT_AWAIT_CYCLE");
}

#[test]
fn a_fault_drops_all_tasks_and_their_locks() {
    let vm = &mut *machine(Limits::default());
    spawn(vm, "walk", &[]);
    spawn(vm, "beat", &[Value::int(9)]);
    spawn(vm, "crash", &[Value::int(3)]);
    assert_eq!(code(vm.advance(50)), "AIPO_RT_DIV_ZERO");
    call(vm, "extend", &[]).unwrap();
    vm.run_until_idle().unwrap();
    assert_eq!((vm.now(), call(vm, "count", &[]).unwrap()), (3, Value::int(0)));
}

#[test]
fn the_tick_limit_holds_for_a_host_too() {
    let vm = &mut *machine(Limits::default());
    vm.limit_ticks(10);
    spawn(vm, "beat", &[Value::int(5)]);
    vm.advance(14).unwrap();
    assert_eq!(vm.now(), 10);
    assert_eq!(code(vm.run_until_idle()), "AIPO_RT_TICK_LIMIT");
}

#[test]
fn each_unobserved_failure_is_taken_once() {
    let vm = &mut *machine(Limits::default());
    for expected in ["task #1 (broken)", "task #2 (broken)"] {
        let failing = spawn(vm, "broken", &[]);
        vm.run_until_idle().unwrap();
        let taken = vm.take_unobserved_failures();
        assert!(taken.len() == 1 && taken[0].message.starts_with(expected) && taken[0].span.is_some());
        assert!(matches!(vm.task_status(failing), TaskStatus::Finished(value) if value.is_failure()));
    }
    assert_eq!(vm.take_unobserved_failures(), []);
}

#[test]
fn cancelling_itself_does_not_free_a_task_from_its_fuel() {
    let vm = &mut *machine(Limits { fuel: Some(10_000), ..Limits::default() });
    call(vm, "escape", &[]).unwrap();
    assert_eq!(code(vm.run_until_idle()), "AIPO_RT_OUT_OF_FUEL");
}
