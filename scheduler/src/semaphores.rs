//! Semaphores, which are here because a task gives up its permits however it ends.
//!
//! A semaphore has a record only while somebody holds or wants a permit of it, so the host need not
//! say when one is no longer in use.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;

use crate::arena::List;
use crate::clock::Tick;
use crate::tasks::{Scheduler, State, TaskId};
use crate::waits::Until;

/// A semaphore, which the host numbers. A task that ends releases the lowest number first.
#[derive(Clone, Copy, Debug)]
pub struct Semaphore {
    pub number: u64,
    pub permits: u64,
}

struct InUse {
    taken: u64,
    queue: List<TaskId>,
}

#[derive(Default)]
pub(crate) struct Permits {
    semaphores: FxHashMap<u64, InUse>,
    held: BTreeMap<(TaskId, u64), u64>,
}

impl Permits {
    #[inline]
    pub fn any_held(&self) -> bool {
        !self.held.is_empty()
    }

    fn in_use(&mut self, number: u64) -> &mut InUse {
        self.semaphores.entry(number).or_insert(InUse { taken: 0, queue: List::EMPTY })
    }

    fn grant(&mut self, task: TaskId, number: u64) {
        self.in_use(number).taken += 1;
        *self.held.entry((task, number)).or_default() += 1;
    }

    fn forget_if_unused(&mut self, number: u64) {
        if matches!(self.in_use(number), InUse { taken: 0, queue } if queue.is_empty()) {
            self.semaphores.remove(&number);
        }
    }
}

impl<P: Copy> Scheduler<P> {
    /// How many permits of the semaphore with this number are held.
    pub fn permits_taken(&self, number: u64) -> u64 {
        self.permits.semaphores.get(&number).map_or(0, |in_use| in_use.taken)
    }

    /// Gives the running task a permit, if one is available.
    pub fn try_acquire(&mut self, semaphore: Semaphore) -> bool {
        let available = self.permits_taken(semaphore.number) < semaphore.permits;
        if available {
            self.permits.grant(self.running, semaphore.number);
        }
        available
    }

    /// After [`try_acquire`](Self::try_acquire) failed, blocks the running task until it is handed a
    /// permit, or for at most `limit` ticks.
    pub fn wait_for_permit(&mut self, number: u64, limit: Option<Tick>) {
        let task = self.running;
        self.begin_wait(Until::Permit(number), limit);
        self.tasks.push_back(&mut self.permits.in_use(number).queue, task);
    }

    /// Gives up a permit of the running task, if it holds one.
    pub fn release(&mut self, number: u64) -> bool {
        self.release_one(self.running, number)
    }

    #[inline(never)]
    pub(crate) fn release_all(&mut self, task: TaskId) {
        while let Some((&(_, number), _)) = self.permits.held.range((task, 0)..=(task, u64::MAX)).next() {
            self.release_one(task, number);
        }
    }

    fn release_one(&mut self, task: TaskId, number: u64) -> bool {
        let Entry::Occupied(mut held) = self.permits.held.entry((task, number)) else { return false };
        *held.get_mut() -= 1;
        if *held.get() == 0 {
            held.remove();
        }
        let in_use = self.permits.in_use(number);
        in_use.taken -= 1;
        if let Some(next) = in_use.queue.first()
            && let State::Waiting(wait) = self.tasks[next].state
        {
            self.permits.grant(next, number);
            self.resolve(wait, State::Queued);
        } else {
            self.permits.forget_if_unused(number);
        }
        true
    }

    pub(crate) fn leave_semaphore_queue(&mut self, number: u64, task: TaskId) {
        self.tasks.remove(&mut self.permits.in_use(number).queue, task);
        self.permits.forget_if_unused(number);
    }
}
