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

/// How many permits of a task are found without a search.
const AT_HAND: usize = 2;

#[derive(Default)]
pub(crate) struct Permits {
    semaphores: FxHashMap<u64, InUse>,
    /// By task, the number of a semaphore for each of its first permits.
    at_hand: Vec<[Option<u64>; AT_HAND]>,
    /// How many more each task holds of each.
    further: BTreeMap<(TaskId, u64), u64>,
}

impl Permits {
    #[inline]
    pub fn any_held(&self) -> bool {
        !self.semaphores.is_empty()
    }

    fn in_use(&mut self, number: u64) -> &mut InUse {
        self.semaphores.entry(number).or_insert(InUse { taken: 0, queue: List::EMPTY })
    }

    fn place_at_hand(&mut self, task: TaskId, content: Option<u64>) -> Option<&mut Option<u64>> {
        self.at_hand.get_mut(task.0 as usize)?.iter_mut().find(|place| **place == content)
    }

    fn give(&mut self, task: TaskId, number: u64) {
        self.at_hand.resize(self.at_hand.len().max(task.0 as usize + 1), [None; AT_HAND]);
        match self.place_at_hand(task, None) {
            Some(place) => *place = Some(number),
            None => *self.further.entry((task, number)).or_default() += 1,
        }
    }

    /// Says whether the task held one.
    fn take_back(&mut self, task: TaskId, number: u64) -> bool {
        if self.place_at_hand(task, Some(number)).and_then(Option::take).is_some() {
            return true;
        }
        let Entry::Occupied(mut held) = self.further.entry((task, number)) else { return false };
        *held.get_mut() -= 1;
        if *held.get() == 0 {
            held.remove();
        }
        true
    }

    fn lowest_held(&self, task: TaskId) -> Option<u64> {
        let further = self.further.range((task, 0)..=(task, u64::MAX)).next().map(|entry| entry.0.1);
        self.at_hand.get(task.0 as usize)?.iter().flatten().copied().chain(further).min()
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
        let in_use = self.permits.in_use(semaphore.number);
        let available = in_use.taken < semaphore.permits;
        if available {
            in_use.taken += 1;
            self.permits.give(self.running, semaphore.number);
        } else {
            self.permits.forget_if_unused(semaphore.number);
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
        while let Some(number) = self.permits.lowest_held(task) {
            self.release_one(task, number);
        }
    }

    fn release_one(&mut self, task: TaskId, number: u64) -> bool {
        if !self.permits.take_back(task, number) {
            return false;
        }
        let in_use = self.permits.semaphores.get_mut(&number).expect("a permit of it was held");
        if let Some(next) = in_use.queue.first()
            && let State::Waiting(wait) = self.tasks[next].state
        {
            self.permits.give(next, number);
            self.resolve(wait, State::Queued);
        } else if in_use.taken > 1 || !in_use.queue.is_empty() {
            in_use.taken -= 1;
        } else {
            self.permits.semaphores.remove(&number);
        }
        true
    }

    pub(crate) fn leave_semaphore_queue(&mut self, number: u64, task: TaskId) {
        self.tasks.remove(&mut self.permits.in_use(number).queue, task);
        self.permits.forget_if_unused(number);
    }
}
