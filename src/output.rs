//! Where a program's output goes.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The destination of `io.print` and `io.println`. Its clones share one writer, so another thread
/// can flush what a running program has written.
#[derive(Clone)]
pub struct Output {
    writer: Arc<Mutex<dyn Write + Send>>,
    /// Each write is flushed at once.
    pub(crate) prompt: bool,
}

impl Output {
    /// The process's standard output: buffered, unless it is a terminal.
    pub fn stdout() -> Output {
        let prompt = io::stdout().is_terminal();
        Output { prompt, ..Output::new(BufWriter::with_capacity(64 << 10, io::stdout())) }
    }

    /// Any writer. It is flushed whenever control returns to the host.
    pub fn new(writer: impl Write + Send + 'static) -> Output {
        Output { writer: Arc::new(Mutex::new(writer)), prompt: false }
    }

    fn lock(&self) -> MutexGuard<'_, dyn Write + Send + 'static> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Output {
    fn default() -> Output {
        Output::stdout()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.lock().flush()
    }
}

/// Collects output in memory.
#[derive(Clone, Default)]
pub struct Capture(Arc<Mutex<Vec<u8>>>);

impl Capture {
    /// What to put in [`Config::output`](crate::Config::output).
    pub fn output(&self) -> Output {
        Output { writer: self.0.clone(), prompt: false }
    }

    /// The text written since the last call.
    pub fn take(&self) -> String {
        let bytes = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
