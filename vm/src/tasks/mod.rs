//! Drives the scheduler.

use crate::fault::Outcome;
use crate::heap::Marker;
use crate::object::Task;
use crate::primitives::primitives;
use crate::value::Value;
use crate::vm::Vm;

primitives![];

/// The plain words that each task carries for the driver.
#[derive(Clone, Copy, Default)]
pub struct TaskState {}

#[derive(Default)]
pub struct Tasks {}

impl Tasks {
    /// Marks the unfinished tasks, and whatever else the driver holds. In a minor collection the
    /// `Vm` itself marks the running task and the unfinished ones that `start_task` made since the last.
    pub(crate) fn mark_roots(&mut self, _: &mut Marker) {}
}

/// Queues a task that a call of an `async fn` has just made.
pub(crate) fn schedule(_: &mut Vm, _: Task) -> Outcome<()> {
    Ok(())
}

/// Runs `main`, and the other tasks while it waits, until it ends. Gives its value or Failure.
pub(crate) fn run(vm: &mut Vm, main: Task) -> Outcome<Value> {
    vm.resume(main, Ok(Value::NONE))
}
