//! Generates, judges and shrinks many programs, on several threads.

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::oracle::{Oracle, Verdict};
use crate::{Case, Difference, Ending, Engine, Symptom, WorkerCommand, generate, shrink};

/// One bug shows in many programs, and shrinking is slow.
const SHRUNK_OF_A_KIND: u32 = 2;

pub struct Campaign {
    pub worker: WorkerCommand,
    /// One for each program.
    pub seeds: Range<u64>,
    /// No program is started after this long.
    pub time: Option<Duration>,
    pub engines: Vec<Engine>,
    pub threads: usize,
    /// How long one run may take before it counts as a hang.
    pub patience: Duration,
    /// How long the shrinking of one program may take.
    pub shrinking: Duration,
}

pub struct Finding {
    pub seed: u64,
    pub difference: Difference,
    /// As a language test, and shrunk unless several of its kind have been.
    pub test: Case,
}

#[derive(Clone, Default)]
pub struct Totals {
    pub programs: u64,
    /// Those that passed `check`.
    pub valid: u64,
    /// Those that ran to their end without a fault.
    pub finished: u64,
    pub differences: u64,
    /// `None` if nothing ran with a JIT.
    pub unreached: Option<BTreeSet<String>>,
}

struct Shared {
    seeds: Range<u64>,
    totals: Totals,
    kinds: FxHashMap<(Engine, Symptom), u32>,
}

impl Campaign {
    /// Calls `report` after each program, with the totals so far and what was found in it.
    pub fn run(
        &self,
        report: impl Fn(&Totals, Option<Finding>) -> io::Result<()> + Sync,
    ) -> io::Result<Totals> {
        let shared = Mutex::new(Shared {
            seeds: self.seeds.clone(),
            totals: Totals::default(),
            kinds: FxHashMap::default(),
        });
        let started = Instant::now();
        let work = || self.work(&shared, started, &report).inspect_err(|_| lock(&shared).seeds = 0..0);
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..self.threads).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        Ok(lock(&shared).totals.clone())
    }

    fn work(
        &self,
        shared: &Mutex<Shared>,
        started: Instant,
        report: impl Fn(&Totals, Option<Finding>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut oracle = Oracle::new(self.worker.clone(), self.patience);
        let next_seed =
            || lock(shared).seeds.next().filter(|_| self.time.is_none_or(|time| started.elapsed() < time));
        while let Some(seed) = next_seed() {
            let case = generate(seed);
            let verdict = oracle.judge(&case, &self.engines)?;
            let of_its_kind = lock(shared).record(&verdict);
            let time = if of_its_kind <= SHRUNK_OF_A_KIND { self.shrinking } else { Duration::ZERO };
            let finding = finding(&mut oracle, seed, case, verdict, time);
            report(&lock(shared).totals, finding)?;
        }
        Ok(())
    }
}

impl Shared {
    /// Gives how many differences of the verdict's kind there have been.
    fn record(&mut self, verdict: &Verdict) -> u32 {
        let totals = &mut self.totals;
        totals.programs += 1;
        totals.valid += u64::from(!matches!(verdict.expected.ending, Ending::Rejected(_)));
        totals.finished += u64::from(verdict.expected.ending == Ending::Finished);
        for unreached in &verdict.unreached {
            totals.unreached.get_or_insert_with(|| unreached.clone()).retain(|name| unreached.contains(name));
        }
        let Some(difference) = &verdict.difference else { return 0 };
        totals.differences += 1;
        *self
            .kinds
            .entry((difference.engine, difference.symptom))
            .and_modify(|count| *count += 1)
            .or_insert(1)
    }
}

fn finding(oracle: &mut Oracle, seed: u64, case: Case, verdict: Verdict, time: Duration) -> Option<Finding> {
    let (mut difference, mut expected) = (verdict.difference?, verdict.expected);
    let (engine, symptom, started) = (difference.engine, difference.symptom, Instant::now());
    let smallest = shrink(case, |candidate| {
        let verdict = (started.elapsed() < time).then(|| oracle.judge(candidate, &[engine]))?.ok()?;
        let Some(same) =
            verdict.difference.filter(|found| (found.engine, found.symptom) == (engine, symptom))
        else {
            return Some(false);
        };
        (difference, expected) = (same, verdict.expected);
        Some(true)
    });
    let remark = format!("From seed {seed}. On {engine} (`{}`): {}", engine.flags(), difference.detail);
    Some(Finding { seed, test: smallest.as_test(&remark, &expected), difference })
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
