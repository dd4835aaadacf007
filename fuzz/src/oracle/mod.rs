//! Decides whether the engines agree on a program.

mod engine;
mod outcome;
mod worker;

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

pub use engine::{Engine, Machine};
pub use outcome::{Difference, Ending, Outcome, Symptom};
pub use worker::{WorkerCommand, serve};

use crate::Case;
use worker::Worker;

pub struct Oracle {
    command: WorkerCommand,
    /// How long one run may take before it counts as a hang.
    patience: Duration,
    worker: Option<Worker>,
}

pub struct Verdict {
    /// What the interpreter did.
    pub expected: Outcome,
    /// That of the first engine that disagrees.
    pub difference: Option<Difference>,
    /// What each run with a JIT did not reach.
    pub unreached: Vec<BTreeSet<String>>,
}

impl Oracle {
    pub fn new(command: WorkerCommand, patience: Duration) -> Oracle {
        Oracle { command, patience, worker: None }
    }

    /// It is an error only if no worker can be started.
    pub fn judge(&mut self, case: &Case, engines: &[Engine]) -> io::Result<Verdict> {
        let expected = self.run(case, Engine::Interp)?;
        let difference = expected.difference(Engine::Interp, &expected);
        let mut verdict = Verdict { expected, difference, unreached: Vec::new() };
        let is_comparable = !matches!(verdict.expected.ending, Ending::Rejected(_) | Ending::TooCostly);
        for &engine in engines.iter().filter(|&&engine| is_comparable && engine != Engine::Interp) {
            if verdict.difference.is_none() {
                let outcome = self.run(case, engine)?;
                verdict.difference = outcome.difference(engine, &verdict.expected);
                verdict.unreached.extend(outcome.unreached);
            }
        }
        Ok(verdict)
    }

    fn run(&mut self, case: &Case, engine: Engine) -> io::Result<Outcome> {
        let mut worker = self.worker.take().map_or_else(|| Worker::start(&self.command), Ok)?;
        let outcome = worker.run(case, engine, self.patience);
        self.worker = outcome.is_ok().then_some(worker);
        Ok(outcome.unwrap_or_else(Outcome::of))
    }
}
