//! Refuses a wait that could never end.
//!
//! A task *needs* the task that it awaits, or every unfinished member of its wait for all. Waits
//! that would close a cycle of needs are refused, so there is never one. The search goes forward
//! from the targets and backward from the caller, one edge each in turn, and so costs only as much
//! as the smaller side.

use rustc_hash::FxHashSet;

use crate::arena::Id;
use crate::tasks::{Scheduler, State, TaskId};
use crate::waits::{Until, Watch, WatchId};

/// Tasks that would each wait for the next. The running task is both the first and the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle(pub Vec<TaskId>);

/// A depth-first walk that follows one edge at a time.
struct Walk<F, I> {
    neighbours: F,
    seen: FxHashSet<TaskId>,
    stack: Vec<I>,
}

impl<F: Fn(TaskId) -> I, I: Iterator<Item = TaskId>> Walk<F, I> {
    fn new(starts: &[TaskId], neighbours: F) -> Self {
        let stack = starts.iter().map(|start| neighbours(*start)).collect();
        Self { neighbours, seen: starts.iter().copied().collect(), stack }
    }
}

impl<F: Fn(TaskId) -> I, I: Iterator<Item = TaskId>> Iterator for Walk<F, I> {
    type Item = TaskId;

    fn next(&mut self) -> Option<TaskId> {
        loop {
            let Some(task) = self.stack.last_mut()?.next() else {
                self.stack.pop();
                continue;
            };
            if self.seen.insert(task) {
                self.stack.push((self.neighbours)(task));
            }
            return Some(task);
        }
    }
}

impl<P: Copy> Scheduler<P> {
    /// Fails if one of `targets` is the running task, or needs it.
    #[inline]
    pub fn check_cycle(&mut self, targets: impl IntoIterator<Item = TaskId> + Clone) -> Result<(), Cycle> {
        // A chain of awaits leads on only if it ends in a wait for all.
        let mut ends = Vec::new();
        for target in targets.clone() {
            let end = self.end_of_chain(target);
            if end == self.running || self.wait_for_all(end).is_some() {
                ends.push(end);
            }
        }
        if ends.is_empty() || !self.any_needs_running(&ends) {
            return Ok(());
        }
        Err(self.cycle_through(targets.into_iter().collect()))
    }

    #[inline(never)]
    fn any_needs_running(&self, tasks: &[TaskId]) -> bool {
        let mut forward = Walk::new(tasks, |task| self.needed_by(task));
        let mut backward = Walk::new(&[self.running], |task| self.needing(task));
        if forward.seen.contains(&self.running) {
            return true;
        }
        while let Some(behind) = backward.next() {
            if forward.seen.contains(&behind) {
                return true;
            }
            match forward.next() {
                Some(ahead) if backward.seen.contains(&ahead) => return true,
                Some(_) => {}
                None => break,
            }
        }
        false
    }

    /// Goes each time to the first task waited for that leads back to the running one.
    #[cold]
    fn cycle_through(&self, mut waited_for: Vec<TaskId>) -> Cycle {
        let mut leading_back = Walk::new(&[self.running], |task| self.needing(task));
        leading_back.by_ref().for_each(drop);
        let mut cycle = vec![self.running];
        while let Some(next) = waited_for.into_iter().find(|task| leading_back.seen.contains(task)) {
            cycle.push(next);
            waited_for = self.needed_by(next).collect();
            waited_for.reverse();
        }
        Cycle(cycle)
    }

    /// The tasks that `task` needs directly, last member first.
    fn needed_by(&self, task: TaskId) -> impl Iterator<Item = TaskId> {
        let awaited = match self.tasks[task].state {
            State::Awaiting(target) => Some(target),
            _ => None,
        };
        let watch = |id: WatchId| (id != WatchId::NONE).then(|| &self.watches[id]);
        let newest = self.wait_for_all(task).and_then(|wait| watch(self.waits[wait].newest_watch));
        let members = std::iter::successors(newest, move |newer: &&Watch| watch(newer.older));
        awaited.into_iter().chain(members.map(|watch| watch.target).filter(|target| *target != TaskId::NONE))
    }

    /// The tasks that need `task` directly.
    fn needing(&self, task: TaskId) -> impl Iterator<Item = TaskId> {
        let task = &self.tasks[task];
        let waits = self.watches.members(task.watches).map(|watch| &self.waits[self.watches[watch].wait]);
        let joined = waits.filter(|wait| matches!(wait.until, Until::All { .. })).map(|wait| wait.waiter);
        self.tasks.members(task.awaiters).chain(joined)
    }
}
