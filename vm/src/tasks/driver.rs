//! The loop that gives each task its turn.

use aipo_scheduler::{Step, TaskId};

use super::{End, Happening, Wait, discard_frames, enrol, finish, reports};
use crate::fault::{Outcome, Stop};
use crate::object::Task;
use crate::value::Value;
use crate::vm::Vm;

/// Queues `main` as task 0, before all others.
pub(super) fn enrol_main(vm: &mut Vm, main: Task) {
    let id = vm.tasks.scheduler.spawn_first(main);
    enrol(vm, main, 0, id);
    vm.tasks.observe(main);
}

/// Runs `main`, and the other tasks while it waits, until it ends. Gives its value or Failure. The
/// other tasks stay as they are, unless there is a fault.
pub(super) fn run_until_finished(vm: &mut Vm, main: Task) -> Outcome<Value> {
    if take_turns(vm, Some(main))? {
        return Ok(main.outcome());
    }
    let stuck = match vm.tasks.scheduler.next_due() {
        Some(_) => reports::tick_limit(vm),
        None => reports::deadlock(vm),
    };
    // It faults where it stands.
    let outcome = vm.resume(main, Err(stuck));
    vm.drop_tasks();
    outcome
}

/// Gives true once `awaited` has finished, or false once nothing can run.
pub(super) fn take_turns(vm: &mut Vm, awaited: Option<Task>) -> Outcome<bool> {
    while let Some(id) = next(vm) {
        let task = vm.tasks.scheduler.payload(id);
        vm.tasks.record(Happening::Run, task, "");
        let input = resumption(vm, task);
        let result = vm.resume(task, input);
        if end_turn(vm, task, id, result)? && awaited == Some(task) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Acts on how a task's turn ended. Gives whether the task has finished with an outcome.
#[inline(always)]
pub(super) fn end_turn(vm: &mut Vm, task: Task, id: TaskId, result: Outcome<Value>) -> Outcome<bool> {
    match (result, task.state().end) {
        (Err(Stop::Suspend), None) => vm.tasks.record_suspension(task),
        (Ok(outcome), None) => {
            finish(vm, task, outcome);
            vm.tasks.record(Happening::Stop, task, "");
            return Ok(true);
        }
        (result, _) => stop_unusually(vm, task, id, result)?,
    }
    Ok(false)
}

/// A task that has cancelled itself stops silently. Any other fault ends all tasks.
#[cold]
fn stop_unusually(vm: &mut Vm, task: Task, id: TaskId, result: Outcome<Value>) -> Outcome<()> {
    let cancelled = task.state().end.is_some();
    if cancelled {
        discard_frames(vm, task);
        vm.tasks.scheduler.finish(id);
    }
    match result {
        Err(stop) if !cancelled || comes_from_outside(&stop) => {
            vm.drop_tasks();
            Err(stop)
        }
        _ => {
            vm.tasks.record(Happening::Stop, task, "");
            Ok(())
        }
    }
}

/// A task cannot escape the host's limits by cancelling itself.
fn comes_from_outside(stop: &Stop) -> bool {
    const CODES: [&str; 4] = ["INTERRUPTED", "OUT_OF_FUEL", "OUT_OF_MEMORY", "OUTPUT"];
    match stop {
        Stop::Fault(fault) => CODES.contains(&fault.code.trim_start_matches("AIPO_RT_")),
        Stop::Exit(_) => true,
        Stop::Suspend => false,
    }
}

#[inline(always)]
fn next(vm: &mut Vm) -> Option<TaskId> {
    let tasks = &mut vm.tasks;
    let step = tasks.scheduler.step(|task| tasks.expired.push(task));
    if !tasks.expired.is_empty() {
        cancel_expired(vm);
    }
    match step {
        Step::Run(id) => Some(id),
        Step::Idle => None,
    }
}

#[inline(never)]
fn cancel_expired(vm: &mut Vm) {
    let mut expired = std::mem::take(&mut vm.tasks.expired);
    for task in expired.drain(..) {
        vm.tasks.stamp(task, End::Cancelled);
        discard_frames(vm, task);
    }
    vm.tasks.expired = expired;
}

/// The result of the primitive that a task waits in.
#[inline(always)]
fn resumption(vm: &mut Vm, task: Task) -> Outcome<Value> {
    let target = || task.outcome().as_task().expect("it holds the task that it waits for");
    match task.state().wait {
        Wait::Turn => Ok(Value::NONE),
        Wait::Woken => Ok(task.outcome()),
        Wait::Await => outcome_for(target(), "await"),
        _ if vm.tasks.scheduler.timed_out() => Ok(vm.heap.failure("timeout").value()),
        Wait::Parked => Ok(Value::NONE),
        Wait::Timeout => outcome_for(target(), "task.timeout"),
    }
}

/// What an operation on a finished task gives.
#[inline(always)]
pub(super) fn outcome_for(task: Task, operation: &str) -> Outcome<Value> {
    match task.state().end {
        Some(End::Returned) => Ok(task.outcome()),
        _ => Err(reports::cancelled(task, operation)),
    }
}
