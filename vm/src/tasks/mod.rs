//! Tasks in the VM: what each one carries, and how it is started and ended.
//!
//! `aipo_scheduler` decides the order. This module keeps what that crate leaves to its host: task
//! numbers, outcomes and completion order. A task's one value, its `outcome`, holds what the task
//! waits for until it has finished.

mod direct;
mod driver;
mod events;
mod hosting;
mod operations;
mod reports;
mod resident;

use aipo_compiler::hir::FuncId;
pub use aipo_scheduler::Tick;
use aipo_scheduler::{LAST_TICK, Scheduler, TaskId};
pub use events::{Happening, TaskEvent};
pub use hosting::TaskStatus;
pub(crate) use operations::PRIMITIVES;
pub use reports::UnobservedFailure;
pub(crate) use resident::call;
use rustc_hash::FxHashMap;

use crate::fault::Outcome;
use crate::heap::Marker;
use crate::object::Task;
use crate::value::Value;
use crate::vm::Vm;

/// The plain words that each task carries.
#[derive(Clone, Copy, Default)]
pub struct TaskState {
    /// As displayed. The main script has 0.
    pub number: u64,
    /// Its id in the scheduler and, once it has finished, its place in completion order.
    place: u64,
    /// `None` if a host completes it.
    function: Option<PackedFunction>,
    end: Option<End>,
    wait: Wait,
    observed: bool,
}

/// A [`FuncId`] plus one, so that an `Option` of it is no larger.
type PackedFunction = std::num::NonZeroU32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Returned,
    Cancelled,
}

/// What an unfinished task is to be resumed with, unless its deadline passed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Wait {
    /// The value that it holds.
    #[default]
    Turn,
    /// `none`. It holds its ticket, if it has one.
    Parked,
    /// The outcome of the task that it holds.
    Await,
    /// The result of `task.all` for the List that it holds.
    All,
    /// As `Await`.
    Timeout,
}

impl TaskState {
    fn id(self) -> TaskId {
        debug_assert!(self.end.is_none());
        TaskId(self.place as u32)
    }

    fn function(self) -> Option<FuncId> {
        self.function.map(|packed| FuncId::from_u32(packed.get() - 1))
    }
}

/// The scheduler's id for a task that is unfinished.
#[inline(always)]
fn unfinished(task: Task) -> Option<TaskId> {
    let state = task.state();
    state.end.is_none().then(|| state.id())
}

pub struct Tasks {
    scheduler: Scheduler<Task>,
    pub(crate) created: u64,
    completed: u64,
    max_ticks: Tick,
    /// Those that timeouts cancelled during the current step.
    expired: Vec<Task>,
    /// Those made for a host to complete, since the last collection.
    young_hosted: Vec<Task>,
    /// The main task of the last call, if it can serve the next.
    resident: Option<Task>,
    /// Since the call began, a task has asked for a permit.
    entangled: bool,
    /// What `Vm::ignores_tasks` has found.
    ignoring: FxHashMap<FuncId, bool>,
    unobserved: reports::Unobserved,
    trace: Option<events::Trace>,
}

impl Default for Tasks {
    fn default() -> Tasks {
        Tasks {
            scheduler: Scheduler::new(),
            created: 0,
            completed: 0,
            max_ticks: LAST_TICK,
            expired: Vec::new(),
            young_hosted: Vec::new(),
            resident: None,
            entangled: false,
            ignoring: FxHashMap::default(),
            unobserved: reports::Unobserved::default(),
            trace: None,
        }
    }
}

impl Tasks {
    /// Marks the unfinished tasks, and whatever else the driver holds. In a minor collection the
    /// `Vm` itself marks the running task and the unfinished ones that `start_task` made since the last.
    pub(crate) fn mark_roots(&mut self, marker: &mut Marker) {
        if marker.is_major() {
            self.scheduler.payloads().for_each(|task| marker.mark(task.value()));
        }
        self.resident.inspect(|task| marker.mark(task.value()));
        self.young_hosted.drain(..).chain(self.unobserved.tasks()).for_each(|task| marker.mark(task.value()));
    }

    #[inline(always)]
    fn next_number(&mut self) -> u64 {
        self.created += 1;
        self.created
    }

    /// Gives a task its place in completion order.
    #[inline(always)]
    fn stamp(&mut self, task: Task, end: End) {
        self.completed += 1;
        task.update(|state| (state.end, state.place) = (Some(end), self.completed));
    }

    #[inline(always)]
    fn observe(&mut self, task: Task) {
        let state = task.state();
        if !state.observed {
            task.update(|state| state.observed = true);
            if state.end == Some(End::Returned) && task.outcome().is_failure() {
                self.unobserved.forget(task);
            }
        }
    }
}

/// Queues a task that a call of an `async fn` has just made.
#[inline(always)]
pub(crate) fn schedule(vm: &mut Vm, task: Task) -> Outcome<()> {
    let (number, id) = (vm.tasks.next_number(), vm.tasks.scheduler.spawn(task));
    enrol(vm, task, number, id);
    Ok(())
}

#[inline(always)]
fn enrol(vm: &mut Vm, task: Task, number: u64, id: TaskId) {
    let function = vm.task_function(task).and_then(|function| PackedFunction::new(function.as_u32() + 1));
    task.update(|state| *state = TaskState { number, place: id.0.into(), function, ..TaskState::default() });
    if vm.tasks.trace.is_some() {
        let name = reports::function_name(vm, task).to_owned();
        vm.tasks.record(Happening::Spawn, task, &name);
    }
}

/// Ends an unfinished task with a value or a Failure.
#[inline(always)]
fn finish(vm: &mut Vm, task: Task, outcome: Value) {
    let state = task.state();
    task.set_outcome(&mut vm.heap, outcome);
    let tasks = &mut vm.tasks;
    tasks.stamp(task, End::Returned);
    if outcome.is_failure() && !state.observed {
        tasks.unobserved.note(task);
    }
    tasks.record(Happening::End, task, if outcome.is_failure() { "failed" } else { "ready" });
    tasks.scheduler.finish(state.id());
}

/// Cancels a task unless it has finished. The running one keeps running.
fn cancel(vm: &mut Vm, task: Task) {
    let Some(id) = unfinished(task) else { return };
    vm.tasks.stamp(task, End::Cancelled);
    vm.tasks.record(Happening::End, task, "cancelled");
    if vm.tasks.scheduler.running() != Some(id) {
        discard_frames(vm, task);
    }
    vm.tasks.scheduler.cancel(id);
}

/// Lets go of all that a cancelled task holds.
fn discard_frames(vm: &mut Vm, task: Task) {
    vm.abandon(task);
    task.set_outcome(&mut vm.heap, Value::ABSENT);
}
