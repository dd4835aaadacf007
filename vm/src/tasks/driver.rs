//! The loop that gives each task its turn.

use aipo_scheduler::{Step, TaskId};

use super::{End, Happening, Wait, discard_frames, enrol, finish, reports};
use crate::fault::{Outcome, Stop};
use crate::object::task::prefetch;
use crate::object::{List, Task};
use crate::value::Value;
use crate::vm::Vm;

/// Up to this many, tasks and their frames stay in the processor's caches.
const TASKS_IN_CACHE: usize = 8192;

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
        let result = vm.take_turn(task, input);
        if end_turn(vm, task, id, result)? && awaited == Some(task) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Acts on how a task's turn ended. Gives whether the task has finished with an outcome.
#[inline(always)]
pub(super) fn end_turn(vm: &mut Vm, task: Task, id: TaskId, result: Value) -> Outcome<bool> {
    if task.state().end.is_some() || result == Value::STOPPED && !vm.suspended {
        stop_unusually(vm, task, id, result)?;
    } else if result == Value::STOPPED {
        vm.suspended = false;
        vm.tasks.record_suspension(task);
    } else {
        finish(vm, task, result);
        vm.tasks.record(Happening::Stop, task, "");
        return Ok(true);
    }
    Ok(false)
}

/// A task that has cancelled itself stops silently. Any other fault ends all tasks.
#[cold]
fn stop_unusually(vm: &mut Vm, task: Task, id: TaskId, result: Value) -> Outcome<()> {
    let stop = (result == Value::STOPPED).then(|| vm.take_stop());
    let cancelled = task.state().end.is_some();
    if cancelled {
        discard_frames(vm, task);
        vm.tasks.scheduler.finish(id);
    }
    match stop {
        Some(stop) if !cancelled || comes_from_outside(&stop) => {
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
    let Step::Run(id) = step else { return None };
    if vm.tasks.scheduler.most_tasks() > TASKS_IN_CACHE {
        prefetch_upcoming(vm);
    }
    Some(id)
}

/// A task's record leads to the task, and that to its frame. Each is asked for a turn before the next.
#[inline(never)]
fn prefetch_upcoming(vm: &Vm) {
    if let Some((next, after, record)) = vm.tasks.scheduler.upcoming() {
        next.prefetch_frame();
        after.prefetch();
        prefetch(record);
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

/// The result of the primitive that a task waits in, or [`Value::STOPPED`] for a fault.
#[inline(always)]
fn resumption(vm: &mut Vm, task: Task) -> Value {
    let (wait, held) = (task.state().wait, task.outcome());
    if wait == Wait::Turn {
        return held;
    }
    match held.as_task() {
        Some(target) if wait == Wait::Await && target.state().end == Some(End::Returned) => target.outcome(),
        _ => other_resumption(vm, wait, held),
    }
}

#[inline(never)]
fn other_resumption(vm: &mut Vm, wait: Wait, held: Value) -> Value {
    let outcome = match (held.as_task(), held.as_list()) {
        _ if vm.tasks.scheduler.timed_out() => Ok(vm.heap.failure("timeout").value()),
        (Some(target), _) => outcome_for(target, if wait == Wait::Await { "await" } else { "task.timeout" }),
        (_, Some(members)) => outcome_for_all(vm, members),
        _ => Ok(Value::NONE),
    };
    vm.value_or_stopped(outcome)
}

/// What an operation on a finished task gives.
#[inline(always)]
pub(super) fn outcome_for(task: Task, operation: &str) -> Outcome<Value> {
    match task.state().end {
        Some(End::Returned) => Ok(task.outcome()),
        _ => Err(reports::cancelled(task, operation)),
    }
}

/// What a `task.all` that has resolved gives. Its List of members becomes that of their values.
pub(super) fn outcome_for_all(vm: &mut Vm, members: List) -> Outcome<Value> {
    let tasks = members.iter().filter_map(Value::as_task);
    let is_ready = |task: Task| task.state().end == Some(End::Returned) && !task.outcome().is_failure();
    if !tasks.clone().all(is_ready) {
        let unready = tasks.filter(|task| task.state().end.is_some() && !is_ready(*task));
        let decisive =
            unready.min_by_key(|task| (task.state().end != Some(End::Cancelled), task.state().place));
        return outcome_for(decisive.expect("the join has resolved"), "task.all");
    }
    for member in members.as_mut_slice(&mut vm.heap) {
        *member = member.as_task().map_or(*member, Task::outcome);
    }
    Ok(members.value())
}
