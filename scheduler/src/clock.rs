//! The virtual clock, and what is due at each tick.
//!
//! The next [`WHEEL`] ticks, `now` included, have their buckets in a wheel, and later ones in an
//! ordered map. A bucket moves to the wheel as soon as its tick is in range, so the tick alone says
//! where it is. Only buckets that hold something are kept in the map or marked in the wheel.

use std::collections::BTreeMap;

use crate::TaskId;
use crate::arena::List;
use crate::waits::WaitId;

/// A point in virtual time, or a number of ticks.
pub type Tick = u64;

/// Where the clock stops: the largest Int.
pub const LAST_TICK: Tick = (1 << 53) - 1;

const WHEEL: usize = 1024;
const WORDS: usize = WHEEL / 64;

#[derive(Clone, Copy)]
pub(crate) struct Bucket {
    pub sleepers: List<TaskId>,
    pub deadlines: List<WaitId>,
}

impl Bucket {
    const EMPTY: Self = Self { sleepers: List::EMPTY, deadlines: List::EMPTY };

    fn is_empty(&self) -> bool {
        self.sleepers.is_empty() && self.deadlines.is_empty()
    }
}

pub(crate) struct Clock {
    now: Tick,
    wheel: Box<[Bucket; WHEEL]>,
    occupied: [u64; WORDS],
    later: BTreeMap<Tick, Bucket>,
}

impl Clock {
    pub fn new() -> Self {
        Self { now: 0, wheel: Box::new([Bucket::EMPTY; WHEEL]), occupied: [0; WORDS], later: BTreeMap::new() }
    }

    #[inline(always)]
    pub fn now(&self) -> Tick {
        self.now
    }

    #[inline(always)]
    pub fn after(&self, ticks: Tick) -> Tick {
        self.now.saturating_add(ticks).min(LAST_TICK)
    }

    /// The bucket of a tick, which the caller must leave holding something.
    #[inline(always)]
    pub fn bucket(&mut self, tick: Tick) -> &mut Bucket {
        if tick - self.now >= WHEEL as Tick {
            return self.later_bucket(tick);
        }
        let position = tick as usize % WHEEL;
        let (word, bit) = (&mut self.occupied[position / 64], 1 << (position % 64));
        if *word & bit == 0 {
            *word |= bit;
        }
        &mut self.wheel[position]
    }

    #[inline(never)]
    fn later_bucket(&mut self, tick: Tick) -> &mut Bucket {
        self.later.entry(tick).or_insert(Bucket::EMPTY)
    }

    /// Lets `take` remove from the bucket of a tick, and forgets the bucket if that empties it.
    pub fn take_from<T>(&mut self, tick: Tick, take: impl FnOnce(&mut Bucket) -> T) -> T {
        let bucket = self.bucket(tick);
        let taken = take(bucket);
        if bucket.is_empty() {
            if tick - self.now >= WHEEL as Tick {
                self.later.remove(&tick);
            } else {
                let position = tick as usize % WHEEL;
                self.occupied[position / 64] &= !(1 << (position % 64));
            }
        }
        taken
    }

    pub fn first_deadline_due(&self) -> Option<WaitId> {
        self.wheel[self.now as usize % WHEEL].deadlines.first()
    }

    /// The earliest tick at which something is due.
    pub fn next_due(&self) -> Option<Tick> {
        let mut distance = 0;
        while distance < WHEEL {
            let position = (self.now as usize % WHEEL + distance) % WHEEL;
            let ahead = self.occupied[position / 64] >> (position % 64);
            if ahead != 0 {
                return Some(self.now + distance as Tick + Tick::from(ahead.trailing_zeros()));
            }
            distance += 64 - position % 64;
        }
        self.later.first_key_value().map(|(tick, _)| *tick)
    }

    /// Moves to a tick before which nothing is due, and gives its sleepers.
    pub fn move_to(&mut self, tick: Tick) -> List<TaskId> {
        self.now = tick;
        while let Some(entry) = self.later.first_entry().filter(|entry| entry.key() - tick < WHEEL as Tick) {
            let (due, bucket) = entry.remove_entry();
            *self.bucket(due) = bucket;
        }
        self.take_from(tick, |bucket| bucket.sleepers.take())
    }
}
