//! Drives the scheduler and a naive model with the same random operations, and compares every answer.

mod naive;

use aipo_scheduler::{Cycle, LAST_TICK, Scheduler, Semaphore, Step, TaskId, Tick};
use fastrand::Rng;
use naive::{Kind, Naive, Task};

struct Both {
    real: Scheduler<Task>,
    naive: Naive,
    ids: Vec<TaskId>,
    random: Rng,
    shuffled: bool,
    /// How much likelier an `await` is than any other way to suspend. A high one builds long chains.
    await_weight: u32,
}

impl Both {
    fn spawn(&mut self, runs: bool) -> Task {
        let task = self.naive.spawn(runs);
        self.ids.push(if runs { self.real.spawn(task) } else { self.real.spawn_external(task) });
        task
    }

    fn unfinished(&self) -> Vec<Task> {
        (0..self.ids.len()).filter(|task| !self.naive.finished[*task]).collect()
    }

    /// Up to `most` unfinished tasks, perhaps with repeats, and their ids.
    fn some_tasks(&mut self, most: usize) -> (Vec<Task>, Vec<TaskId>) {
        let (unfinished, count) = (self.unfinished(), self.random.usize(1..=most));
        let tasks = (0..count).filter_map(|_| self.random.choice(&unfinished));
        tasks.map(|task| (*task, self.ids[*task])).unzip()
    }

    /// Mostly short, so that ticks are shared, but also around the size of the wheel and far beyond.
    fn ticks(&mut self) -> Tick {
        match self.random.u32(0..400) {
            0 => LAST_TICK,
            1..40 => self.random.u64(1020..1028),
            40..60 => self.random.u64(0..5000),
            _ => self.random.u64(0..4),
        }
    }

    fn limit(&mut self) -> Option<Tick> {
        self.random.bool().then(|| self.ticks())
    }

    fn semaphore(&mut self) -> Semaphore {
        let number = self.random.u64(0..3);
        Semaphore { number, permits: number }
    }

    fn try_acquire(&mut self, task: Task, semaphore: Semaphore) -> bool {
        let taken = self.naive.held.iter().filter(|held| held.0 == semaphore.number).count() as u64;
        assert_eq!(self.real.permits_taken(semaphore.number), taken);
        let acquired = self.real.try_acquire(semaphore);
        assert_eq!(acquired, taken < semaphore.permits);
        self.naive.held.extend(acquired.then_some((semaphore.number, task)));
        acquired
    }

    fn agree_on_cycle(&self, real: Result<(), Cycle>, caller: Task, targets: &[Task]) -> bool {
        let real = real.err().map(|cycle| cycle.0.iter().map(|id| self.real.payload(*id)).collect());
        assert_eq!(real, self.naive.cycle(caller, targets));
        real.is_some()
    }

    fn act_without_suspending(&mut self, task: Task) {
        match self.random.u32(0..12) {
            0..6 if self.unfinished().len() < 40 => {
                let runs = self.random.u32(0..20) > 0;
                let new = self.spawn(runs);
                let (waiters, ids) = self.some_tasks(1);
                let extended = self.real.extend_wait(ids[0], self.ids[new]);
                assert_eq!(extended, self.naive.extend_wait(waiters[0], new));
            }
            6 => {
                let (mut tasks, _) = self.some_tasks(2);
                tasks.dedup();
                for &task in &tasks {
                    self.real.withdraw(self.ids[task]);
                    self.naive.withdraw(task);
                }
                for task in tasks {
                    self.real.cancel(self.ids[task]);
                    self.naive.end(task, true);
                }
            }
            7 | 8 => {
                for (task, id) in self.some_tasks(3).0.into_iter().map(|task| (task, self.ids[task])) {
                    assert_eq!(self.real.wake(id), self.naive.wake(task));
                }
            }
            9 => {
                let semaphore = self.semaphore();
                self.try_acquire(task, semaphore);
            }
            _ => {
                let number = self.semaphore().number;
                assert_eq!(self.real.release(number), self.naive.release(task, number));
            }
        }
    }

    /// Gives whether the task suspended.
    fn try_to_suspend(&mut self, task: Task) -> bool {
        let choice = self.random.u32(0..7 + self.await_weight);
        let (targets, ids) = self.some_tasks(if matches!(choice, 3 | 4) { 4 } else { 1 });
        let (ticks, limit) = (self.ticks(), self.limit());
        match choice {
            _ if targets.is_empty() => return false,
            0 | 1 => {
                self.real.sleep(ticks);
                self.naive.sleep(task, ticks);
            }
            2 => {
                self.real.park(limit);
                self.naive.wait(task, Kind::Any, &[], limit);
            }
            3 => {
                self.real.wait_any(ids, limit);
                self.naive.wait(task, Kind::Any, &targets, limit);
            }
            4 => {
                let checked = self.real.check_cycle(ids.iter().copied());
                if self.agree_on_cycle(checked, task, &targets) {
                    return false;
                }
                self.real.wait_all(ids);
                self.naive.wait(task, Kind::All, &targets, None);
            }
            5 => {
                self.real.timeout(ids[0], ticks);
                self.naive.wait(task, Kind::Timeout, &targets, Some(ticks));
            }
            6 => {
                let semaphore = self.semaphore();
                if self.try_acquire(task, semaphore) {
                    return false;
                }
                self.real.wait_for_permit(semaphore.number, limit);
                self.naive.wait(task, Kind::Permit(semaphore.number), &[], limit);
            }
            _ => {
                let awaited = self.real.await_task(ids[0]);
                if self.agree_on_cycle(awaited, task, &targets) {
                    return false;
                }
                self.naive.wait(task, Kind::Await, &targets, None);
            }
        }
        true
    }

    fn run(&mut self, task: Task) {
        assert_eq!(self.real.timed_out(), self.naive.timed_out[task]);
        for _ in 0..self.random.u32(0..5) {
            self.act_without_suspending(task);
        }
        let suspended = self.random.u32(0..6) > 0 && self.try_to_suspend(task);
        let cancelled_itself = self.naive.finished[task];
        if !suspended || cancelled_itself {
            self.real.finish(self.ids[task]);
            self.naive.end(task, false);
        }
    }

    fn step(&mut self) {
        let horizon = (self.naive.now + self.ticks() + 2).min(LAST_TICK);
        self.real.set_horizon(horizon);
        let (mut cancelled, mut expected) = (Vec::new(), Vec::new());
        let step = self.real.step(|task| cancelled.push(task));
        let runnable = self.naive.runnable(horizon, &mut expected);
        assert_eq!(cancelled, expected);
        if let Step::Run(id) = step {
            let task = self.real.payload(id);
            let position = runnable.iter().position(|other| *other == task).expect("it is runnable");
            assert!(position == 0 || self.shuffled);
            runnable.remove(position);
            self.run(task);
        } else {
            assert!(runnable.is_empty());
            if self.random.bool() {
                self.real.skip_to(horizon);
                self.naive.now = horizon;
            }
            // The host completes a task, whatever that was doing, and starts another.
            for (task, id) in self.some_tasks(1).0.into_iter().map(|task| (task, self.ids[task])) {
                self.real.finish(id);
                self.naive.end(task, false);
            }
            self.spawn(true);
        }
        assert_eq!(self.real.now(), self.naive.now);
    }
}

fn compare(seed: u64, shuffled: bool) {
    let mut real = Scheduler::new();
    if shuffled {
        real.shuffle(seed as u32);
    }
    let mut random = Rng::with_seed(seed);
    let await_weight = random.u32(1..30);
    let mut both = Both { real, naive: Naive::default(), ids: Vec::new(), random, shuffled, await_weight };
    for _ in 0..400 {
        both.step();
    }
    let mut unfinished: Vec<Task> = both.real.payloads().collect();
    unfinished.sort_unstable();
    assert_eq!(unfinished, both.unfinished(), "seed {seed}");
}

#[test]
fn runs_tasks_in_the_order_of_the_model() {
    (0..400).for_each(|seed| compare(seed, false));
}

#[test]
fn shuffling_picks_only_runnable_tasks() {
    (0..150).for_each(|seed| compare(seed, true));
}

#[test]
fn shuffling_reaches_every_order() {
    let order = |seed| {
        let mut scheduler = Scheduler::new();
        scheduler.shuffle(seed);
        let tasks = [0, 1, 2, 3].map(|task| scheduler.spawn(task));
        tasks.map(|_| format!("{:?}", scheduler.step(drop)))
    };
    assert_eq!((0..200).map(order).collect::<std::collections::HashSet<_>>().len(), 24);
}
