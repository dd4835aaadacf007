//! The life of a task: spawning, running, sleeping, awaiting and finishing.
//!
//! A task's [`State`] names the one list that it is in. The exception is the running task, which is
//! in none, and whose state still says why it was woken.

use crate::arena::{Arena, Id, List, id};
use crate::await_forest::Children;
use crate::clock::{Clock, LAST_TICK, Tick};
use crate::cycles::Cycle;
use crate::semaphores::Permits;
use crate::shuffle::Shuffle;
use crate::waits::{Wait, WaitId, Watch, WatchId};

id! {
    /// An unfinished task. Ids are small, and the id of a finished task is soon given to another.
    pub TaskId
}

/// What the host should do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Run this task until it suspends or finishes.
    Run(TaskId),
    /// Nothing can run unless the host acts, or lets the clock pass its horizon.
    Idle,
}

/// Something that the scheduler did to a task other than the running one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice<P> {
    /// It was blocked, and is now runnable.
    Woken(P),
    /// A timeout cancelled it.
    Expired(P),
}

/// A tick with the alignment of an id, which makes every task four bytes smaller.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub(crate) struct WakeTick(Tick);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    /// In the run queue.
    Queued,
    /// In the run queue, because its deadline passed.
    TimedOut,
    /// In the bucket of that tick or, once the tick has come, in the run queue.
    Sleeping(WakeTick),
    /// Runnable, at this position among those that [`Shuffle`] picks from.
    Shuffled {
        position: u32,
        timed_out: bool,
    },
    /// Among the awaiters of that task.
    Awaiting(TaskId),
    /// In no list, until [`Scheduler::wake`].
    Parked,
    /// In no list, or in the queue of the semaphore that the wait names.
    Waiting(WaitId),
    /// In no list, and never to run: only the host ends it.
    Withdrawn,
    Finished,
}

pub(crate) struct Task<P> {
    payload: P,
    pub state: State,
    pub awaiters: List<TaskId>,
    /// The joins that it is a member of, in the order in which they were called.
    pub watches: List<WatchId>,
    /// In the forest of awaits: its parent in its splay tree or, at the top, the task that the whole
    /// path hangs from.
    pub up: TaskId,
}

/// Tasks that carry a payload `P`, and their clock.
///
/// The operations that suspend act on the running task, and panic if there is none.
pub struct Scheduler<P> {
    pub(crate) tasks: Arena<TaskId, Task<P>>,
    pub(crate) children: Children,
    pub(crate) queue: List<TaskId>,
    pub(crate) running: TaskId,
    pub(crate) clock: Clock,
    horizon: Tick,
    pub(crate) waits: Arena<WaitId, Wait>,
    pub(crate) watches: Arena<WatchId, Watch>,
    pub(crate) permits: Permits,
    pub(crate) shuffle: Option<Shuffle>,
    notices: Option<Vec<(Tick, Notice<P>)>>,
}

impl<P: Copy> Default for Scheduler<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Copy> Scheduler<P> {
    pub fn new() -> Self {
        Self {
            tasks: Arena::new(),
            children: Children::default(),
            queue: List::EMPTY,
            running: TaskId::NONE,
            clock: Clock::new(),
            horizon: LAST_TICK,
            waits: Arena::new(),
            watches: Arena::new(),
            permits: Permits::default(),
            shuffle: None,
            notices: None,
        }
    }

    #[inline(always)]
    pub fn now(&self) -> Tick {
        self.clock.now()
    }

    #[inline(always)]
    pub fn running(&self) -> Option<TaskId> {
        (self.running != TaskId::NONE).then_some(self.running)
    }

    #[inline(always)]
    pub fn payload(&self, task: TaskId) -> P {
        self.tasks[task].payload
    }

    /// The payloads of all unfinished tasks, in no particular order.
    pub fn payloads(&self) -> impl Iterator<Item = P> {
        self.tasks.records().filter(|task| task.state != State::Finished).map(|task| task.payload)
    }

    /// Whether a task that was queued now would be sure to run next.
    #[inline(always)]
    pub fn has_nothing_queued(&self) -> bool {
        self.queue.is_empty() && self.shuffle.is_none()
    }

    /// The most tasks that there have been at once.
    #[inline(always)]
    pub fn most_tasks(&self) -> usize {
        self.tasks.len()
    }

    /// For prefetching: the first two tasks in the run queue, and the address of the third's record.
    #[inline(always)]
    pub fn upcoming(&self) -> Option<(P, P, *const u8)> {
        let first = self.queue.first()?;
        let second = self.tasks.after(first)?;
        Some((self.payload(first), self.payload(second), self.tasks.address(self.tasks.after(second)?)))
    }

    /// Adds a task at the back of the run queue.
    #[inline(always)]
    pub fn spawn(&mut self, payload: P) -> TaskId {
        let task = self.insert(payload, State::Queued);
        self.tasks.push_back(&mut self.queue, task);
        task
    }

    /// Adds a task at the front of the run queue.
    #[inline(always)]
    pub fn spawn_first(&mut self, payload: P) -> TaskId {
        let task = self.insert(payload, State::Queued);
        self.tasks.push_front(&mut self.queue, task);
        task
    }

    /// Adds a task that never runs. Others can wait for it until the host finishes it.
    pub fn spawn_external(&mut self, payload: P) -> TaskId {
        self.insert(payload, State::Withdrawn)
    }

    #[inline(always)]
    fn insert(&mut self, payload: P, state: State) -> TaskId {
        self.tasks.insert(|| Task {
            payload,
            state,
            awaiters: List::EMPTY,
            watches: List::EMPTY,
            up: TaskId::NONE,
        })
    }

    /// Chooses the next task, moving the clock if nothing can run at this tick. `cancelled` is given
    /// each task that an expiring timeout cancels on the way.
    #[inline(always)]
    pub fn step(&mut self, cancelled: impl FnMut(P)) -> Step {
        if self.shuffle.is_none()
            && let Some(task) = self.tasks.pop_front(&mut self.queue)
        {
            self.running = task;
            return Step::Run(task);
        }
        self.step_through_time(cancelled)
    }

    #[inline(never)]
    fn step_through_time(&mut self, mut cancelled: impl FnMut(P)) -> Step {
        loop {
            if let Some(task) = self.pick_shuffled().or_else(|| self.tasks.pop_front(&mut self.queue)) {
                self.running = task;
                return Step::Run(task);
            }
            match self.clock.next_due() {
                Some(tick) if tick == self.now() => {
                    while let Some(wait) = self.clock.first_deadline_due() {
                        self.expire(wait, &mut cancelled);
                    }
                }
                Some(tick) if tick <= self.horizon => self.queue = self.clock.move_to(tick),
                _ => return Step::Idle,
            }
        }
    }

    /// Keeps [`step`](Self::step) from moving the clock past a tick.
    pub fn set_horizon(&mut self, tick: Tick) {
        self.horizon = tick.min(LAST_TICK);
    }

    /// The earliest wake tick or deadline. After [`Step::Idle`], it lies beyond the horizon.
    pub fn next_due(&self) -> Option<Tick> {
        self.clock.next_due()
    }

    /// After [`Step::Idle`], lets the time up to a tick pass, provided that nothing is due in it.
    pub fn skip_to(&mut self, tick: Tick) {
        if tick > self.now() && self.next_due().is_none_or(|due| due > tick) {
            self.clock.move_to(tick.min(LAST_TICK));
        }
    }

    /// Suspends the running task for some ticks, or puts it at the back of the run queue for 0.
    #[inline(always)]
    pub fn sleep(&mut self, ticks: Tick) {
        let tick = self.clock.after(ticks);
        let task = self.suspend(State::Sleeping(WakeTick(tick)));
        let list = if tick == self.now() { &mut self.queue } else { &mut self.clock.bucket(tick).sleepers };
        self.tasks.push_back(list, task);
    }

    /// Blocks the running task until `target` finishes, and hands over: the task at the end of the
    /// chain of awaits goes first in the run queue, or among the sleepers of its tick.
    #[inline(always)]
    pub fn await_task(&mut self, target: TaskId) -> Result<(), Cycle> {
        let end = self.end_of_chain(target);
        if end == self.running || matches!(self.tasks[end].state, State::Waiting(_)) {
            self.check_cycle([target])?;
        }
        let task = self.suspend(State::Awaiting(target));
        self.link(task, target);
        let mut awaiters = self.tasks[target].awaiters;
        self.tasks.push_back(&mut awaiters, task);
        self.tasks[target].awaiters = awaiters;
        match self.tasks[end].state {
            State::Sleeping(wake) if wake.0 > self.now() => {
                self.tasks.move_to_front(&mut self.clock.bucket(wake.0).sleepers, end);
            }
            State::Queued | State::TimedOut | State::Sleeping(_) => {
                self.tasks.move_to_front(&mut self.queue, end);
            }
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn suspend(&mut self, state: State) -> TaskId {
        let task = std::mem::replace(&mut self.running, TaskId::NONE);
        self.tasks[task].state = state;
        task
    }

    /// Whether the running task was last woken by its deadline.
    #[inline(always)]
    pub fn timed_out(&self) -> bool {
        self.tasks[self.running].state == State::TimedOut
    }

    /// Puts a task that is in no list at the back of the run queue.
    #[inline(always)]
    pub(crate) fn enqueue(&mut self, task: TaskId, state: State) {
        self.tasks[task].state = state;
        self.tasks.push_back(&mut self.queue, task);
        self.note(task, Notice::Woken);
    }

    #[inline(always)]
    pub(crate) fn note(&mut self, task: TaskId, notice: fn(P) -> Notice<P>) {
        if let Some(notices) = &mut self.notices {
            notices.push((self.clock.now(), notice(self.tasks[task].payload)));
        }
    }

    /// Starts to keep what [`take_notices`](Self::take_notices) gives.
    pub fn keep_notices(&mut self) {
        self.notices = Some(Vec::new());
    }

    pub fn take_notices(&mut self) -> Vec<(Tick, Notice<P>)> {
        self.notices.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Ends a task, running or not, that has an outcome: releases its permits, then wakes its
    /// awaiters, then resolves its joins.
    #[inline(always)]
    pub fn finish(&mut self, task: TaskId) {
        self.end(task, false);
    }

    /// Ends a task as [`finish`](Self::finish) does, and also resolves each wait for all of a set
    /// that has it as a member.
    ///
    /// The running task keeps running, and may even suspend. Nobody may wait for it any more, and
    /// the host calls `finish` when it stops, before the next step.
    pub fn cancel(&mut self, task: TaskId) {
        if task == self.running {
            self.announce_end(task, true);
        } else {
            self.end(task, true);
        }
    }

    #[inline(always)]
    fn end(&mut self, task: TaskId, cancelled: bool) {
        if task == self.running {
            self.running = TaskId::NONE;
        } else {
            self.withdraw(task);
        }
        self.announce_end(task, cancelled);
        self.tasks[task].state = State::Finished;
        self.tasks.free(task);
    }

    #[inline(always)]
    fn announce_end(&mut self, task: TaskId, cancelled: bool) {
        if self.permits.any_held() {
            self.release_all(task);
        }
        let mut awaiters = self.tasks[task].awaiters.take();
        while let Some(awaiter) = self.tasks.pop_front(&mut awaiters) {
            self.cut(awaiter);
            self.enqueue(awaiter, State::Queued);
        }
        if !self.tasks[task].watches.is_empty() {
            self.notify_watches(task, cancelled);
        }
    }

    /// Takes a task out of whatever it waits for, so that it is never woken or run. Withdrawing
    /// several and then cancelling them keeps one from being handed what another gives up.
    #[inline(never)]
    pub fn withdraw(&mut self, task: TaskId) {
        if task == self.running {
            return;
        }
        match std::mem::replace(&mut self.tasks[task].state, State::Withdrawn) {
            State::Sleeping(wake) if wake.0 > self.now() => {
                self.clock.take_from(wake.0, |bucket| self.tasks.remove(&mut bucket.sleepers, task));
            }
            State::Queued | State::TimedOut | State::Sleeping(_) => self.tasks.remove(&mut self.queue, task),
            State::Shuffled { position, .. } => self.remove_shuffled(position),
            State::Awaiting(target) => {
                let mut awaiters = self.tasks[target].awaiters;
                self.tasks.remove(&mut awaiters, task);
                self.tasks[target].awaiters = awaiters;
                self.cut(task);
            }
            State::Waiting(wait) => self.abandon(wait),
            State::Parked | State::Withdrawn | State::Finished => {}
        }
    }
}
