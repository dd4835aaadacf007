//! The primitives that `stdlib/aipo/task*.aipo` declares and describes.

use aipo_compiler::hir::Role;
use aipo_scheduler::{Semaphore, TaskId, Tick};
use smallvec::SmallVec;

use super::driver::{outcome_for, outcome_for_all};
use super::{End, Wait, cancel, reports, unfinished};
use crate::fault::{Outcome, Stop};
use crate::object::{List, Str, Task};
use crate::primitives::primitives;
use crate::value::{MAX_INT, Value};
use crate::vm::Vm;

primitives![
    r#await,
    is_user_function,
    task_spawn,
    task_current,
    task_number,
    task_completion,
    task_outcome,
    task_observe,
    task_cancel,
    task_withdraw,
    task_now,
    may_suspend,
    ticks,
    task_sleep,
    task_timeout,
    task_all,
    task_wait_all,
    task_extend_wait,
    task_park,
    task_wake,
    task_is_parked,
    permits_taken,
    permit_try_acquire,
    permit_wait,
    permit_release,
];

fn is_user_function(vm: &mut Vm, value: Value) -> bool {
    value.as_function().is_some_and(|function| vm.program.functions[function.id()].role == Role::User)
}

fn task_spawn(vm: &mut Vm, function: Value, arguments: List) -> Outcome<Task> {
    vm.spawn_task(function, &arguments.iter().collect::<SmallVec<[Value; 8]>>())
}

/// A resident task may be given out: a waiter that outlives its wait has a ticket that never matches.
#[inline(always)]
fn task_current(vm: &mut Vm) -> Task {
    vm.running().expect("primitives run in tasks")
}

fn task_number(_: &mut Vm, task: Task) -> usize {
    task.state().number as usize
}

fn task_completion(_: &mut Vm, task: Task) -> usize {
    let state = task.state();
    if state.end.is_some() { state.place as usize } else { 0 }
}

fn task_outcome(_: &mut Vm, task: Task) -> Value {
    if task.state().end == Some(End::Returned) { task.outcome() } else { Value::ABSENT }
}

fn task_observe(vm: &mut Vm, task: Task) {
    vm.tasks.observe(task);
}

fn task_cancel(vm: &mut Vm, task: Task) {
    cancel(vm, task);
}

fn task_withdraw(vm: &mut Vm, task: Task) {
    if let Some(id) = unfinished(task) {
        vm.tasks.scheduler.withdraw(id);
    }
}

fn task_now(vm: &mut Vm) -> usize {
    vm.now() as usize
}

fn may_suspend(vm: &mut Vm, operation: Str) -> Outcome<()> {
    if suspending_is_plain(vm) { Ok(()) } else { announce(vm, operation.as_str()) }
}

#[inline(always)]
fn suspending_is_plain(vm: &Vm) -> bool {
    !vm.context.in_callback() && vm.tasks.trace.is_none()
}

#[inline(always)]
fn begin(vm: &mut Vm, operation: &str) -> Outcome<()> {
    if suspending_is_plain(vm) { Ok(()) } else { announce(vm, operation) }
}

#[cold]
fn announce(vm: &mut Vm, operation: &str) -> Outcome<()> {
    if vm.context.in_callback() {
        return Err(reports::in_callback(operation));
    }
    if let Some(trace) = &mut vm.tasks.trace {
        operation.clone_into(&mut trace.operation);
    }
    Ok(())
}

#[inline(always)]
fn suspend(vm: &mut Vm, wait: Wait, held: Value) -> Outcome<Value> {
    let task = task_current(vm);
    task.set_outcome(&mut vm.heap, held);
    task.update(|state| state.wait = wait);
    Err(Stop::Suspend)
}

#[inline(always)]
fn r#await(vm: &mut Vm, operand: Value) -> Outcome<Value> {
    let Some(target) = operand.as_task() else {
        return if operand.is_failure() { Ok(operand) } else { Err(vm.mismatch("Task", operand)) };
    };
    begin(vm, "await")?;
    vm.tasks.observe(target);
    let Some(id) = unfinished(target) else { return outcome_for(target, "await") };
    vm.tasks.scheduler.await_task(id).map_err(|cycle| reports::cycle(vm, &cycle))?;
    suspend(vm, Wait::Await, operand)
}

#[inline(always)]
fn task_sleep(vm: &mut Vm, amount: Value) -> Outcome<Value> {
    begin(vm, "task.sleep")?;
    let converted = to_ticks(vm, amount, || "task.sleep".to_owned())?;
    let Some(ticks) = converted.as_int() else { return Ok(converted) };
    vm.tasks.scheduler.sleep(ticks as Tick);
    suspend(vm, Wait::Turn, Value::NONE)
}

fn ticks(vm: &mut Vm, amount: Value, operation: Str) -> Outcome<Value> {
    to_ticks(vm, amount, || operation.as_str().to_owned())
}

#[inline(always)]
fn to_ticks(vm: &mut Vm, amount: Value, operation: impl FnOnce() -> String) -> Outcome<Value> {
    if let Some(0..) = amount.as_int() {
        return Ok(amount);
    }
    match (amount.as_byte(), amount.as_duration()) {
        (Some(count), _) => Ok(Value::int(count.into())),
        (_, Some(seconds @ 0.0..)) => Ok(Value::int(((seconds * 1000.0) as i64).min(MAX_INT))),
        _ => reports::bad_amount(vm, amount, &operation()),
    }
}

#[inline(always)]
fn task_timeout(vm: &mut Vm, target: Task, ticks: usize) -> Outcome<Value> {
    vm.tasks.observe(target);
    let Some(id) = unfinished(target) else { return outcome_for(target, "task.timeout") };
    vm.tasks.scheduler.timeout(id, ticks as Tick);
    suspend(vm, Wait::Timeout, target.value())
}

fn unfinished_among(tasks: List) -> impl Iterator<Item = TaskId> + Clone {
    tasks.iter().filter_map(Value::as_task).filter_map(unfinished)
}

#[inline(always)]
fn task_all(vm: &mut Vm, members: List) -> Outcome<Value> {
    if wait_for_all(vm, members)? {
        suspend(vm, Wait::All, members.value())
    } else {
        outcome_for_all(vm, members)
    }
}

fn task_wait_all(vm: &mut Vm, members: List) -> Outcome<Value> {
    if wait_for_all(vm, members)? { suspend(vm, Wait::Turn, Value::NONE) } else { Ok(Value::NONE) }
}

/// Gives whether the running task has blocked.
#[inline(always)]
fn wait_for_all(vm: &mut Vm, members: List) -> Outcome<bool> {
    let (mut any_unfinished, mut any_cancelled) = (false, false);
    for member in members.iter().filter_map(Value::as_task) {
        vm.tasks.observe(member);
        any_unfinished |= member.state().end.is_none();
        any_cancelled |= member.state().end == Some(End::Cancelled);
    }
    if any_unfinished {
        vm.tasks
            .scheduler
            .check_cycle(unfinished_among(members))
            .map_err(|cycle| reports::cycle(vm, &cycle))?;
    }
    if any_cancelled || !any_unfinished {
        return Ok(false);
    }
    vm.tasks.scheduler.wait_all(unfinished_among(members));
    Ok(true)
}

fn task_extend_wait(vm: &mut Vm, waiter: Task, member: Task) -> bool {
    let extended =
        unfinished(waiter).is_some_and(|id| vm.tasks.scheduler.extend_wait(id, member.state().id()));
    if extended {
        vm.tasks.observe(member);
    }
    extended
}

#[inline(always)]
fn task_park(vm: &mut Vm, ticket: Value, tasks: Option<List>, ticks: Option<usize>) -> Outcome<Value> {
    let limit = ticks.map(|ticks| ticks as Tick);
    match tasks {
        Some(tasks) => vm.tasks.scheduler.wait_any(unfinished_among(tasks), limit),
        None => vm.tasks.scheduler.park(limit),
    }
    suspend(vm, Wait::Parked, ticket)
}

fn task_is_parked(vm: &mut Vm, task: Task, ticket: Value) -> bool {
    task.outcome() == ticket && unfinished(task).is_some_and(|id| vm.tasks.scheduler.is_parked(id))
}

#[inline(always)]
fn task_wake(vm: &mut Vm, task: Task, ticket: Value, result: Value) -> bool {
    let woken = task.outcome() == ticket && unfinished(task).is_some_and(|id| vm.tasks.scheduler.wake(id));
    if woken {
        task.update(|state| state.wait = Wait::Turn);
        task.set_outcome(&mut vm.heap, result);
    }
    woken
}

fn permits_taken(vm: &mut Vm, number: usize) -> usize {
    vm.tasks.scheduler.permits_taken(number as u64) as usize
}

fn permit_try_acquire(vm: &mut Vm, number: usize, permits: usize) -> bool {
    vm.tasks.entangled = true;
    vm.tasks.scheduler.try_acquire(Semaphore { number: number as u64, permits: permits as u64 })
}

fn permit_wait(vm: &mut Vm, number: usize, ticks: Option<usize>) -> Outcome<Value> {
    vm.tasks.scheduler.wait_for_permit(number as u64, ticks.map(|ticks| ticks as Tick));
    suspend(vm, Wait::Parked, Value::NONE)
}

fn permit_release(vm: &mut Vm, number: usize) -> bool {
    vm.tasks.scheduler.release(number as u64)
}
