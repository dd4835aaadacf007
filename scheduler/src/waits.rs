//! Waiting for anything but one `await`: joins, limits, and whatever the host builds on parking.
//!
//! A wait ends at the first of these: the tasks that it watches finish, its deadline passes, or
//! somebody wakes it. It then leaves every list at once, so nothing dead is ever met later.

use crate::arena::{Id, id};
use crate::clock::Tick;
use crate::tasks::{Notice, Scheduler, State, TaskId};

id!(pub(crate) WaitId);
id!(pub(crate) WatchId);

#[derive(Clone, Copy)]
pub(crate) enum Until {
    /// Any watched task finishes.
    Any,
    /// No watched task is unfinished, or one is cancelled.
    All { unfinished: u32 },
    /// As `Any`, and the deadline cancels this task, even if the waiter is gone by then.
    Timeout(TaskId),
    /// The semaphore with this number grants a permit.
    Permit(u64),
}

/// Its list is the deadlines of one tick.
pub(crate) struct Wait {
    pub waiter: TaskId,
    pub until: Until,
    deadline: Option<Tick>,
    pub newest_watch: WatchId,
}

/// One member of a join. Its list is the watches of its target.
pub(crate) struct Watch {
    pub wait: WaitId,
    /// [`Id::NONE`] once the target has finished.
    pub target: TaskId,
    pub older: WatchId,
}

impl<P: Copy> Scheduler<P> {
    /// Blocks the running task until [`wake`](Self::wake), or for at most `limit` ticks.
    #[inline(always)]
    pub fn park(&mut self, limit: Option<Tick>) {
        if limit.is_some() {
            self.begin_wait(Until::Any, limit);
        } else {
            self.suspend(State::Parked);
        }
    }

    /// As [`park`](Self::park), but the wait also ends when any of `targets` finishes.
    pub fn wait_any(&mut self, targets: impl IntoIterator<Item = TaskId>, limit: Option<Tick>) {
        let wait = self.begin_wait(Until::Any, limit);
        targets.into_iter().for_each(|target| self.watch(wait, target));
    }

    /// Blocks the running task until all of `targets` have finished, or one is cancelled. There must
    /// be at least one, and they must have passed [`check_cycle`](Self::check_cycle).
    #[inline(always)]
    pub fn wait_all(&mut self, targets: impl IntoIterator<Item = TaskId>) {
        let wait = self.begin_wait(Until::All { unfinished: 0 }, None);
        for target in targets {
            self.watch(wait, target);
        }
    }

    /// If `waiter` is still in [`wait_all`](Self::wait_all), adds a task that has yet to run to what
    /// it waits for, and says so.
    pub fn extend_wait(&mut self, waiter: TaskId, target: TaskId) -> bool {
        let Some(wait) = self.wait_for_all(waiter) else { return false };
        self.watch(wait, target);
        true
    }

    pub(crate) fn wait_for_all(&self, task: TaskId) -> Option<WaitId> {
        match self.tasks[task].state {
            State::Waiting(wait) if matches!(self.waits[wait].until, Until::All { .. }) => Some(wait),
            _ => None,
        }
    }

    /// Blocks the running task until `target` finishes. After `ticks`, that is by being cancelled.
    pub fn timeout(&mut self, target: TaskId, ticks: Tick) {
        let wait = self.begin_wait(Until::Timeout(target), Some(ticks));
        self.watch(wait, target);
    }

    /// Whether a task is in a wait that [`wake`](Self::wake) would end.
    #[inline(always)]
    pub fn is_parked(&self, task: TaskId) -> bool {
        match self.tasks[task].state {
            State::Parked => true,
            State::Waiting(wait) => matches!(self.waits[wait].until, Until::Any),
            _ => false,
        }
    }

    /// Ends a task's [`park`](Self::park) or [`wait_any`](Self::wait_any), if it is still in one, and
    /// says so.
    #[inline(always)]
    pub fn wake(&mut self, task: TaskId) -> bool {
        let parked = self.is_parked(task);
        match self.tasks[task].state {
            State::Waiting(wait) if parked => self.resolve(wait, State::Queued),
            State::Parked => self.enqueue(task, State::Queued),
            _ => {}
        }
        parked
    }

    #[inline(always)]
    pub(crate) fn begin_wait(&mut self, until: Until, limit: Option<Tick>) -> WaitId {
        let deadline = limit.map(|ticks| self.clock.after(ticks));
        let wait =
            self.waits.insert(|| Wait { waiter: self.running, until, deadline, newest_watch: WatchId::NONE });
        if let Some(tick) = deadline {
            self.waits.push_back(&mut self.clock.bucket(tick).deadlines, wait);
        }
        self.suspend(State::Waiting(wait));
        wait
    }

    #[inline(always)]
    fn watch(&mut self, wait: WaitId, target: TaskId) {
        let record = &mut self.waits[wait];
        if let Until::All { unfinished } = &mut record.until {
            *unfinished += 1;
        }
        let watch = self.watches.insert(|| Watch { wait, target, older: record.newest_watch });
        record.newest_watch = watch;
        self.watches.push_back(&mut self.tasks[target].watches, watch);
    }

    /// Examines each join of a task that has ended.
    #[inline(never)]
    pub(crate) fn notify_watches(&mut self, task: TaskId, cancelled: bool) {
        while let Some(watch) = self.watches.pop_front(&mut self.tasks[task].watches) {
            self.watches[watch].target = TaskId::NONE;
            let wait = self.watches[watch].wait;
            match &mut self.waits[wait].until {
                Until::All { unfinished } if *unfinished > 1 && !cancelled => *unfinished -= 1,
                _ => self.resolve(wait, State::Queued),
            }
        }
    }

    pub(crate) fn expire(&mut self, wait: WaitId, cancelled: &mut impl FnMut(P)) {
        if let Until::Timeout(target) = self.waits[wait].until {
            // The target's other waiters wake first, and the waiter may be the target itself.
            self.detach(wait);
            cancelled(self.payload(target));
            self.note(target, Notice::Expired);
            self.cancel(target);
        }
        self.resolve(wait, State::TimedOut);
    }

    /// Ends a wait, and wakes its task in the given state.
    pub(crate) fn resolve(&mut self, wait: WaitId, state: State) {
        self.discard(wait);
        let waiter = self.waits[wait].waiter;
        if waiter != TaskId::NONE {
            self.enqueue(waiter, state);
        }
    }

    /// Lets go of the wait of a task that will not run again.
    pub(crate) fn abandon(&mut self, wait: WaitId) {
        match self.waits[wait].until {
            Until::Timeout(_) => self.waits[wait].waiter = TaskId::NONE,
            _ => self.discard(wait),
        }
    }

    fn discard(&mut self, wait: WaitId) {
        self.detach(wait);
        if let Wait { until: Until::Permit(semaphore), waiter, .. } = self.waits[wait] {
            self.leave_semaphore_queue(semaphore, waiter);
        }
        self.waits.free(wait);
    }

    /// Removes a wait's deadline and watches.
    fn detach(&mut self, wait: WaitId) {
        if let Some(tick) = self.waits[wait].deadline.take() {
            self.clock.take_from(tick, |bucket| self.waits.remove(&mut bucket.deadlines, wait));
        }
        let mut watch = std::mem::replace(&mut self.waits[wait].newest_watch, WatchId::NONE);
        while watch != WatchId::NONE {
            let Watch { target, older, .. } = self.watches[watch];
            if target != TaskId::NONE {
                self.watches.remove(&mut self.tasks[target].watches, watch);
            }
            self.watches.free(watch);
            watch = older;
        }
    }
}
