//! `aipo test`. A file is compiled once. It is run once to learn the names of its tests, and then
//! once more for each of them, from a fresh state.

mod discover;
mod problem;
mod progress;

use std::path::{Path, PathBuf};
use std::time::Instant;

use aipo::{Config, Error, FileLoader, Program, Run};
use aipo_vm::host::TestPlan;
use problem::Problem;
use progress::Progress;

use super::engine::{Engine, flush_on_ctrl_c};
use super::messages::Messages;
use super::node::{self, Finished};
use super::simulation::Simulation;
use super::stats::Stats;
use super::{Exit, Outcome, console, files};

const DEFAULT_SEED: i64 = 0x1234_5678;

#[derive(clap::Args)]
pub struct Args {
    /// A test file, or a folder to search [default: tests/ and the files of this folder]
    path: Option<PathBuf>,
    /// Run only the tests whose name contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[command(flatten)]
    messages: Messages,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    simulation: Simulation,
}

pub fn execute(args: &Args) -> Outcome {
    if args.simulation.trace.is_some() {
        return Err(Exit::Usage("--trace records one run, so it goes with `aipo run`".to_owned()));
    }
    let config = args.simulation.configure(Config { seed: DEFAULT_SEED, ..args.engine.config()? });
    let paths = discover::test_files(args.path.as_deref())?;
    if !args.engine.js {
        flush_on_ctrl_c(&config.output);
    }
    let mut runner =
        Runner { args, config, stats: args.engine.stats(), progress: Progress::new(args.messages.format) };
    paths.iter().try_for_each(|path| runner.file(path))?;
    runner.progress.finish()
}

struct Runner<'a> {
    args: &'a Args,
    config: Config,
    stats: Stats,
    progress: Progress,
}

impl Runner<'_> {
    fn file(&mut self, path: &Path) -> Outcome {
        let messages = self.args.messages;
        let program = Program::compile_tests(path, &files::source_of(path)?, FileLoader);
        let program = program.map_err(|error| messages.fail(error))?;
        messages.show(&program.warnings());

        let Finished { outcome, test_names: names, .. } = self.run(&program, &self.config, None)?;
        outcome.map_err(|error| match error {
            Error::Exit(status) => {
                console::error(&format!(
                    "{} exited with status {status} before its tests ran",
                    path.display()
                ));
                Exit::Failed
            }
            error => messages.fail(error),
        })?;

        // The marked functions are offered last.
        let marked = program.marked_tests();
        let first_marked = names.len().saturating_sub(marked.len());
        let filter = self.args.filter.as_deref().unwrap_or_default();
        let is_wanted = |&test: &usize| {
            let function = test.checked_sub(first_marked).map(|position| &marked[position].function);
            names[test].contains(filter) || function.is_some_and(|function| function.contains(filter))
        };
        let wanted: Vec<usize> = (0..names.len()).filter(is_wanted).collect();

        self.progress.start_file(path, wanted.len(), names.len() - wanted.len())?;
        for test in wanted {
            self.progress.start_test(&names[test])?;
            let started = Instant::now();
            let problem = self.test_with_each_seed(&program, test)?;
            self.progress.end_test(&names[test], started.elapsed(), problem)?;
        }
        Ok(())
    }

    fn test_with_each_seed(&self, program: &Program, test: usize) -> Outcome<Option<Problem>> {
        let Some(seeds) = self.args.simulation.seeds.clone() else {
            return self.test(program, &self.config, test);
        };
        for seed in seeds {
            if let Some(problem) = self.test(program, &Config { seed, ..self.config.clone() }, test)? {
                return Ok(Some(Problem {
                    message: format!("with --seed={seed}: {}", problem.message),
                    ..problem
                }));
            }
        }
        Ok(None)
    }

    /// Gives what went wrong in one test, if anything did.
    fn test(&self, program: &Program, config: &Config, test: usize) -> Outcome<Option<Problem>> {
        let Finished { outcome, warnings, test_names } = self.run(program, config, Some(test))?;
        let plain = |message: String| Problem { message, details: Vec::new() };
        Ok(match (outcome, warnings.diagnostics().first()) {
            (Err(Error::Fault(fault)), _) => Some(Problem::of_fault(*fault, program)),
            (Err(error), _) => Some(plain(error.to_string())),
            (Ok(()), _) if test_names.len() <= test => {
                Some(plain("its call of `test` was never reached".to_owned()))
            }
            (Ok(()), Some(unobserved)) => {
                Some(Problem::at(&unobserved.message, warnings.location(unobserved), program))
            }
            (Ok(()), None) => None,
        })
    }

    fn run(&self, program: &Program, config: &Config, selected: Option<usize>) -> Outcome<Finished> {
        if self.args.engine.js {
            return node::run(program, config, Some(aipo_runtime_js::Tests { selected, names: Vec::new() }));
        }
        let mut run = Run::new(program, config);
        run.vm().host.tests = Some(TestPlan { selected, names: Vec::new() });
        let outcome = run.execute();
        self.stats.add(run.vm());
        let test_names = run.vm().host.tests.take().unwrap_or_default().names;
        Ok(Finished { outcome, warnings: run.take_warnings(), test_names })
    }
}
