//! Tasks and the virtual clock, which move only when the host says so.

use aipo_vm::Value;
use aipo_vm::object::Task;
use aipo_vm::tasks::TaskStatus;

use super::{Callee, Runtime};
use crate::values::{Arguments, ConversionError, FromValue, Handle, IntoValue, Pending};
use crate::{Error, Result};

impl Runtime {
    /// Queues a call as a task, and runs none of it. The task lives on if its handle is dropped.
    pub fn spawn(&mut self, callee: impl Callee, arguments: impl Arguments) -> Result<Handle> {
        let (arguments, callee) = (arguments.into_values(self.importing())?, callee.resolve(self)?);
        let task = self.enter(|vm| vm.spawn_task(callee, arguments.as_ref()))?;
        Ok(Handle::new(task.value(), &self.vm))
    }

    /// The virtual clock, in ticks.
    pub fn now(&self) -> u64 {
        self.vm.now()
    }

    /// Runs all that happens now and in the next `ticks`, and leaves the clock that much later.
    pub fn advance(&mut self, ticks: u64) -> Result<()> {
        self.enter(|vm| vm.advance(ticks))
    }

    /// Runs tasks, and lets time pass, until each has finished or waits for something other than time.
    pub fn run_until_idle(&mut self) -> Result<()> {
        self.enter(|vm| vm.run_until_idle())
    }

    /// A task's result, or `None` while it is unfinished.
    pub fn poll<T: FromValue>(&mut self, task: &Handle) -> Result<Option<T>> {
        let task = self.task(task)?;
        match self.vm.task_status(task) {
            TaskStatus::Active => Ok(None),
            TaskStatus::Finished(value) => self.result(value).map(Some),
            TaskStatus::Cancelled => Err(Error::Cancelled),
        }
    }

    /// As `task.cancel`.
    pub fn cancel(&mut self, task: &Handle) -> Result<()> {
        let task = self.task(task)?;
        self.vm.cancel_task(task);
        Ok(())
    }

    /// Finishes a pending task with a value. Those who await it go on when tasks next run. Gives
    /// false if it had finished or been cancelled already.
    pub fn complete(&mut self, pending: &Pending, value: impl IntoValue) -> Result<bool> {
        let value = value.into_value(self.importing())?;
        self.finish(pending, value)
    }

    /// As [`Runtime::complete`], but with a Failure.
    pub fn fail(&mut self, pending: &Pending, message: &str) -> Result<bool> {
        let failure = self.importing().heap.failure(message).value();
        self.finish(pending, failure)
    }

    fn finish(&mut self, pending: &Pending, outcome: Value) -> Result<bool> {
        let task = self.task(pending)?;
        Ok(self.vm.complete_task(task, outcome))
    }

    fn task(&mut self, task: impl IntoValue) -> Result<Task> {
        let value = task.into_value(&mut self.vm)?;
        let not_a_task =
            || ConversionError::new(format_args!("expected Task, found {}", self.vm.kind_name(value)));
        Ok(value.as_task().ok_or_else(not_a_task)?)
    }
}
