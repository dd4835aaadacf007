//! The report of `aipo test`, for people or as JSON events.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use clap::builder::styling::AnsiColor;
use serde::Serialize;

use super::problem::Problem;
use crate::cli::messages::{Format, appearance};
use crate::cli::{Exit, Outcome, console};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event<'a> {
    SuiteStart { file: &'a str, total: usize },
    TestStart { name: &'a str },
    TestPass { name: &'a str, duration_ms: f64 },
    TestFail { name: &'a str, duration_ms: f64, error: &'a str },
    SuiteFinish { passed: usize, failed: usize, skipped: usize, duration_s: f64 },
}

pub struct Progress {
    format: Format,
    color: bool,
    started: Instant,
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl Progress {
    pub fn new(format: Format) -> Progress {
        let color = appearance(&io::stdout()).color;
        Progress { format, color, started: Instant::now(), passed: 0, failed: 0, skipped: 0 }
    }

    pub fn start_file(&mut self, path: &Path, total: usize, skipped: usize) -> Outcome {
        self.skipped += skipped;
        self.emit(&Event::SuiteStart { file: &path.to_string_lossy(), total })
    }

    pub fn start_test(&self, name: &str) -> Outcome {
        self.emit(&Event::TestStart { name })
    }

    pub fn end_test(&mut self, name: &str, took: Duration, problem: Option<Problem>) -> Outcome {
        let duration_ms = two_decimals(took.as_secs_f64() * 1000.0);
        let Some(problem) = problem else {
            self.passed += 1;
            return self.emit(&Event::TestPass { name, duration_ms });
        };
        self.failed += 1;
        self.emit(&Event::TestFail { name, duration_ms, error: &problem.describe() })
    }

    pub fn finish(self) -> Outcome {
        let Progress { passed, failed, skipped, .. } = self;
        let duration_s = two_decimals(self.started.elapsed().as_secs_f64());
        self.emit(&Event::SuiteFinish { passed, failed, skipped, duration_s })?;
        if failed == 0 { Ok(()) } else { Err(Exit::Failed) }
    }

    fn emit(&self, event: &Event) -> Outcome {
        let printed = match self.format {
            Format::Human => console::print(&self.text(event)),
            Format::Jsonl => {
                console::print_line(&serde_json::to_string(event).expect("an event is plain data"))
            }
        };
        // A closed pipe ends the command quietly, but must not hide a failure that is already known.
        printed.map_err(
            |exit| if self.failed > 0 && matches!(exit, Exit::Status(0)) { Exit::Failed } else { exit },
        )
    }

    fn text(&self, event: &Event) -> String {
        match *event {
            Event::SuiteStart { file, total } => {
                format!("running {} in {file}\n", console::counted(total, "test"))
            }
            Event::TestStart { .. } => String::new(),
            Event::TestPass { name, duration_ms } => {
                format!("test {name} ... {} ({duration_ms:.2}ms)\n", self.verdict(true))
            }
            Event::TestFail { name, duration_ms, error } => {
                let error = error.replace('\n', "\n    ");
                format!("test {name} ... {} ({duration_ms:.2}ms)\n    {error}\n", self.verdict(false))
            }
            Event::SuiteFinish { passed, failed, skipped, duration_s } => format!(
                "\ntest result: {}. {passed} passed; {failed} failed; {skipped} skipped; finished in {duration_s:.2}s\n\n",
                self.verdict(failed == 0)
            ),
        }
    }

    fn verdict(&self, passed: bool) -> String {
        let (word, color) = if passed { ("ok", AnsiColor::Green) } else { ("FAILED", AnsiColor::Red) };
        let style = color.on_default();
        if self.color { format!("{style}{word}{style:#}") } else { word.to_owned() }
    }
}

fn two_decimals(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
