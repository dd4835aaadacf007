//! `aipo run --seeds`: runs a program once for each seed, until one fails.
//!
//! Each run is a process with the very command line that would replay it, so it behaves alike on
//! every engine and under every other flag. Seeds are handed out in order, and a run that has
//! started is waited for, so the failure reported is always that of the lowest seed.

use std::ffi::OsString;
use std::io::{self, Read};
use std::ops::Range;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::{env, thread};

use indicatif::ProgressBar;

use super::{Exit, Outcome, console};

/// How much of the end of a failed run's stderr is shown.
const REPORT_BYTES: usize = 64 << 10;

pub fn sweep(seeds: &Range<i64>) -> Outcome {
    let count = seeds.start.abs_diff(seeds.end);
    let (next, end) = (AtomicI64::new(seeds.start), AtomicI64::new(seeds.end));
    let progress = ProgressBar::new(count);
    let work = || loop {
        let seed = next.fetch_add(1, Relaxed);
        if seed >= end.load(Relaxed) {
            return None;
        }
        if let Some(failure) = run(seed).transpose() {
            end.fetch_min(seed, Relaxed);
            return Some((seed, failure));
        }
        progress.inc(1);
    };
    let first_failure = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        let failures = workers.into_iter().filter_map(|worker| worker.join().expect("a worker only waits"));
        failures.min_by_key(|(seed, _)| *seed)
    });
    progress.finish_and_clear();
    let Some((seed, report)) = first_failure else {
        return console::print_line(&format!("{} passed", console::counted(count as usize, "seed")));
    };
    console::eprint(&report.map_err(|error| Exit::Usage(format!("cannot run seed {seed}: {error}")))?);
    let words: Vec<OsString> = env::args_os().take(1).chain(arguments_for(seed)).collect();
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    console::print_line(&format!("seed {seed} failed; replay it with:\n    {}", shell_words::join(words)))?;
    Err(Exit::Failed)
}

/// Gives what the run wrote on stderr, if it failed.
fn run(seed: i64) -> io::Result<Option<String>> {
    let mut command = Command::new(env::current_exe()?);
    command.args(arguments_for(seed)).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    let mut stderr = child.stderr.take().expect("it is piped");
    let mut report = Vec::new();
    while (&mut stderr).take(REPORT_BYTES as u64).read_to_end(&mut report)? > 0 {
        report.drain(..report.len().saturating_sub(REPORT_BYTES));
    }
    Ok((!child.wait()?.success()).then(|| String::from_utf8_lossy(&report).into_owned()))
}

/// This command's arguments, with `--seed` in place of `--seeds`.
fn arguments_for(seed: i64) -> Vec<OsString> {
    let (mut given, mut arguments) = (env::args_os().skip(1), Vec::new());
    while let Some(argument) = given.next() {
        match argument.to_str().map(|text| text.split_once('=').map_or(text, |(flag, _)| flag)) {
            Some("--seeds") => {
                if argument == "--seeds" {
                    given.next();
                }
                arguments.extend(["--seed".into(), seed.to_string().into()]);
            }
            _ if argument == "--" => arguments.extend([argument].into_iter().chain(&mut given)),
            _ => arguments.push(argument),
        }
    }
    arguments
}
