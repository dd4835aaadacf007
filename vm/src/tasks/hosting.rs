//! What a host needs to drive time itself, and to take part in tasks from outside.

use aipo_scheduler::{LAST_TICK, Tick};

use super::{End, cancel, discard_frames, driver, enrol, finish, reports, resident, schedule, unfinished};
use crate::fault::Outcome;
use crate::object::Task;
use crate::value::Value;
use crate::vm::Vm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskStatus {
    Active,
    /// With a value or a Failure.
    Finished(Value),
    Cancelled,
}

impl Vm {
    /// Lets any runnable task run next, as the seed decides. Call it at most once.
    pub fn shuffle_tasks(&mut self, seed: u32) {
        self.tasks.scheduler.shuffle(seed);
    }

    /// Makes it a fault for the clock to pass a tick.
    pub fn limit_ticks(&mut self, last: Tick) {
        self.tasks.max_ticks = last;
        self.tasks.scheduler.set_horizon(last);
    }

    /// The virtual clock.
    pub fn now(&self) -> Tick {
        self.tasks.scheduler.now()
    }

    /// Queues a call as a new task, and runs none of it.
    pub fn spawn_task(&mut self, callee: Value, arguments: &[Value]) -> Outcome<Task> {
        let task = self.start_task(callee, arguments)?;
        schedule(self, task).map(|()| task)
    }

    /// Runs tasks, and lets time pass, until none is runnable, asleep or waiting for a deadline.
    pub fn run_until_idle(&mut self) -> Outcome<()> {
        self.run_through(LAST_TICK)
    }

    /// Runs all that happens now and in the next `ticks`, and leaves the clock that much later.
    pub fn advance(&mut self, ticks: Tick) -> Outcome<()> {
        let tick = self.now().saturating_add(ticks).min(LAST_TICK);
        self.run_through(tick)?;
        let tasks = &mut self.tasks;
        tasks.scheduler.skip_to(tick.min(tasks.max_ticks));
        Ok(())
    }

    fn run_through(&mut self, tick: Tick) -> Outcome<()> {
        resident::retire(self);
        self.tasks.scheduler.set_horizon(tick.min(self.tasks.max_ticks));
        let turns = driver::take_turns(self, None);
        self.tasks.scheduler.set_horizon(self.tasks.max_ticks);
        self.tasks.record_notices();
        turns?;
        if self.tasks.scheduler.next_due().is_some_and(|due| due <= tick) {
            self.drop_tasks();
            return Err(reports::tick_limit(self));
        }
        Ok(())
    }

    /// A Task that runs no code. Others can wait for it until [`complete_task`](Self::complete_task).
    pub fn host_task(&mut self) -> Task {
        let task = self.heap.task();
        let (number, id) = (self.tasks.next_number(), self.tasks.scheduler.spawn_external(task));
        self.tasks.young_hosted.push(task);
        enrol(self, task, number, id);
        task
    }

    /// Finishes a [`host_task`](Self::host_task) with a value or a Failure. Gives false, and does
    /// nothing, if the task has finished, was cancelled or is not a host's.
    pub fn complete_task(&mut self, task: Task, outcome: Value) -> bool {
        let completes = unfinished(task).is_some() && task.state().function.is_none();
        if completes {
            finish(self, task, outcome);
        }
        completes
    }

    /// As `task.cancel`.
    pub fn cancel_task(&mut self, task: Task) {
        if task.state().number != 0 {
            cancel(self, task);
        }
    }

    /// A Failure that this gives counts as observed.
    pub fn task_status(&mut self, task: Task) -> TaskStatus {
        match task.state().end {
            None => TaskStatus::Active,
            Some(End::Cancelled) => TaskStatus::Cancelled,
            Some(End::Returned) => {
                self.tasks.observe(task);
                TaskStatus::Finished(task.outcome())
            }
        }
    }

    /// Cancels every task and wakes none. The clock stays. No task may be in the middle of running.
    pub fn drop_tasks(&mut self) {
        resident::retire(self);
        self.tasks.record_notices();
        let mut all: Vec<Task> = self.tasks.scheduler.payloads().collect();
        all.sort_unstable_by_key(|task| task.state().number);
        all.iter().for_each(|task| self.tasks.scheduler.withdraw(task.state().id()));
        for task in all {
            self.tasks.scheduler.finish(task.state().id());
            self.tasks.stamp(task, End::Cancelled);
            discard_frames(self, task);
        }
    }
}
