//! The command's own text on stdout and stderr. Unlike `println!`, it survives a closed stream.

use std::io::{self, ErrorKind, Write};

use super::{Exit, Outcome};

pub fn print(text: &str) -> Outcome {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Exit::Status(0),
        _ => Exit::Usage(format!("cannot write the output: {error}")),
    })
}

pub fn print_line(text: &str) -> Outcome {
    print(&format!("{text}\n"))
}

/// If stderr cannot be written there is nowhere left to say so.
pub fn eprint(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn error(message: &str) {
    eprint(&format!("error: {message}\n"));
}

/// `1 file`, `2 files`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
