//! What a program sees of the world outside it.

use std::io::{BufWriter, Write};

use crate::fault::{Outcome, Stop};

pub struct Host {
    output: BufWriter<Box<dyn Write>>,
    /// Every write is flushed at once, as for a terminal.
    prompt: bool,
}

impl Host {
    pub fn new(output: Box<dyn Write>, prompt: bool) -> Host {
        Host { output: BufWriter::with_capacity(64 << 10, output), prompt }
    }

    pub fn write(&mut self, text: &str) -> Outcome<()> {
        self.output.write_all(text.as_bytes()).map_err(write_error)?;
        if self.prompt { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Outcome<()> {
        self.output.flush().map_err(write_error)
    }
}

fn write_error(error: std::io::Error) -> Stop {
    match error.kind() {
        std::io::ErrorKind::BrokenPipe => Stop::Exit(0),
        _ => Stop::fault("OUTPUT", format!("cannot write the output: {error}")),
    }
}
