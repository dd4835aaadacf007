//! What a program sees of the world outside it. A new host shows it nothing but an output.

mod grants;
mod input;
mod roots;

use std::io::{self, Read, Write};
use std::path::PathBuf;

pub use grants::Grants;
use input::Input;
pub(crate) use input::{read_limited, without_byte_order_mark};

use crate::fault::{Outcome, Stop};

pub struct Host {
    /// What `env.args()` gives.
    pub arguments: Vec<String>,
    pub grants: Grants,
    pub tests: Option<TestPlan>,
    /// That of the default random generator.
    pub seed: i64,
    /// Where `io.eprintln` writes.
    pub errors: Box<dyn Write>,
    /// Its owner buffers it, so that another thread can flush it.
    output: Box<dyn Write>,
    unflushed: bool,
    /// Every write is flushed at once, as for a terminal.
    prompt: bool,
    input: Input,
    /// Set by `sh.cd`. The process's own directory never changes, since it may hold many runtimes.
    pub(crate) directory: Option<PathBuf>,
    pub(crate) started: std::time::Instant,
}

/// Makes a run part of `aipo test`: the clocks stand at 0, and at most one call of `test` runs its body.
#[derive(Clone, Debug, Default)]
pub struct TestPlan {
    /// Which call runs its body, counting from 0.
    pub selected: Option<usize>,
    /// The name given to each call so far.
    pub names: Vec<String>,
}

impl Host {
    pub fn new(output: Box<dyn Write>, prompt: bool) -> Host {
        Host {
            arguments: Vec::new(),
            grants: Grants::default(),
            tests: None,
            seed: 0,
            errors: Box::new(io::sink()),
            output,
            unflushed: false,
            prompt,
            input: Input::new(Box::new(io::empty())),
            directory: None,
            started: std::time::Instant::now(),
        }
    }

    /// Sets what `io.read_line` and `io.read_all` read.
    pub fn set_input(&mut self, input: Box<dyn Read>) {
        self.input = Input::new(input);
    }

    #[inline]
    pub fn write(&mut self, text: &str) -> Outcome<()> {
        self.unflushed = true;
        self.output.write_all(text.as_bytes()).map_err(write_error)?;
        if self.prompt { self.flush() } else { Ok(()) }
    }

    #[inline]
    pub fn flush(&mut self) -> Outcome<()> {
        if std::mem::take(&mut self.unflushed) { self.output.flush().map_err(write_error) } else { Ok(()) }
    }

    /// Flushes the output first, so that a terminal shows the two streams in program order.
    pub fn write_error(&mut self, text: &str) -> Outcome<()> {
        self.flush()?;
        // Nowhere is left to report that this failed.
        _ = self.errors.write_all(text.as_bytes());
        Ok(())
    }

    /// The input, once a prompt that the reader may have to wait behind is flushed.
    pub(crate) fn input(&mut self) -> Outcome<&mut Input> {
        if self.unflushed && !self.input.holds_line() {
            self.flush()?;
        }
        Ok(&mut self.input)
    }

    pub(crate) fn working_directory(&self) -> io::Result<PathBuf> {
        self.directory.clone().map_or_else(std::env::current_dir, Ok)
    }
}

fn write_error(error: io::Error) -> Stop {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::Exit(0),
        _ => Stop::fault("OUTPUT", format!("cannot write the output: {error}")),
    }
}
