//! Picks among the runnable tasks at random, to bring out programs that rely on one order.
//!
//! The JavaScript scheduler makes the same picks from the same seed, so the generator and the order
//! of the candidates are both fixed here.

use crate::tasks::{Scheduler, State, TaskId};

pub(crate) struct Shuffle {
    generator: u32,
    candidates: Vec<TaskId>,
}

impl Shuffle {
    /// A Weyl sequence through MurmurHash3's finaliser, which needs only 32-bit arithmetic.
    fn draw(&mut self) -> u32 {
        self.generator = self.generator.wrapping_add(0x9E37_79B9);
        let mixed = (self.generator ^ (self.generator >> 16)).wrapping_mul(0x85EB_CA6B);
        let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(0xC2B2_AE35);
        mixed ^ (mixed >> 16)
    }
}

impl<P: Copy> Scheduler<P> {
    /// From now on, each step picks any runnable task. Time passes as before. Call it at most once.
    pub fn shuffle(&mut self, seed: u32) {
        self.shuffle = Some(Shuffle { generator: seed, candidates: Vec::new() });
    }

    pub fn is_shuffled(&self) -> bool {
        self.shuffle.is_some()
    }

    pub(crate) fn pick_shuffled(&mut self) -> Option<TaskId> {
        let shuffle = self.shuffle.as_mut()?;
        while let Some(task) = self.tasks.pop_front(&mut self.queue) {
            let state = &mut self.tasks[task].state;
            let position = shuffle.candidates.len() as u32;
            *state = State::Shuffled { position, timed_out: *state == State::TimedOut };
            shuffle.candidates.push(task);
        }
        if shuffle.candidates.is_empty() {
            return None;
        }
        let position = shuffle.draw() % shuffle.candidates.len() as u32;
        let task = shuffle.candidates[position as usize];
        self.remove_shuffled(position);
        let state = &mut self.tasks[task].state;
        if matches!(state, State::Shuffled { timed_out: true, .. }) {
            *state = State::TimedOut;
        }
        Some(task)
    }

    pub(crate) fn remove_shuffled(&mut self, vacated: u32) {
        let candidates = &mut self.shuffle.as_mut().expect("only shuffling makes candidates").candidates;
        candidates.swap_remove(vacated as usize);
        if let Some(moved) = candidates.get(vacated as usize)
            && let State::Shuffled { position, .. } = &mut self.tasks[*moved].state
        {
            *position = vacated;
        }
    }
}
