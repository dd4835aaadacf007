//! Tells a listener what the scheduler does. The JavaScript scheduler logs the same events.

use aipo_scheduler::{Notice, Tick};
use serde::Deserialize;

use super::Tasks;
use crate::object::Task;
use crate::vm::Vm;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct TaskEvent {
    pub tick: Tick,
    pub what: Happening,
    /// The number of the task that it happens to. Its cause is the task that runs, or else the clock.
    pub task: u64,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Happening {
    /// The detail is the name of its function, if that has one.
    Spawn,
    Run,
    /// It stops running. The detail is the operation that it waits in, or empty if it has ended.
    Stop,
    /// It was blocked, and is now runnable.
    Wake,
    /// The detail is `ready`, `failed` or `cancelled`.
    End,
}

pub(super) struct Trace {
    listener: Box<dyn FnMut(TaskEvent)>,
    /// What the running task last said that it may wait for.
    pub operation: String,
}

impl Vm {
    /// From now on, tells the listener all that happens to tasks.
    pub fn listen_to_tasks(&mut self, listener: impl FnMut(TaskEvent) + 'static) {
        // Native code leaves out what only a listener needs.
        self.discard_native_code();
        self.tasks.scheduler.keep_notices();
        self.tasks.trace = Some(Trace { listener: Box::new(listener), operation: String::new() });
    }
}

impl Tasks {
    pub fn has_listener(&self) -> bool {
        self.trace.is_some()
    }

    #[inline(always)]
    pub(super) fn record(&mut self, what: Happening, task: Task, detail: &str) {
        if self.trace.is_some() {
            self.record_now(what, task, detail);
        }
    }

    #[inline(always)]
    pub(super) fn record_suspension(&mut self, task: Task) {
        if let Some(trace) = &mut self.trace {
            let operation = std::mem::take(&mut trace.operation);
            self.record_now(Happening::Stop, task, &operation);
        }
    }

    #[cold]
    fn record_now(&mut self, what: Happening, task: Task, detail: &str) {
        self.record_notices();
        self.tell(self.scheduler.now(), what, task, detail);
    }

    /// Catches up with what the scheduler has done by itself. A notice does not keep its task alive,
    /// so this comes before any of them can end, and before the driver returns.
    pub(super) fn record_notices(&mut self) {
        for (tick, notice) in self.scheduler.take_notices() {
            match notice {
                Notice::Woken(task) => self.tell(tick, Happening::Wake, task, ""),
                Notice::Expired(task) => self.tell(tick, Happening::End, task, "cancelled"),
            }
        }
    }

    fn tell(&mut self, tick: Tick, what: Happening, task: Task, detail: &str) {
        if let Some(trace) = &mut self.trace {
            (trace.listener)(TaskEvent { tick, what, task: task.state().number, detail: detail.to_owned() });
        }
    }
}
