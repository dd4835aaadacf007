//! A process that runs programs on request, so that a crash or a hang costs only that process.
//!
//! A request and its answer are each a line of JSON.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::{Ending, Engine, Outcome};
use crate::Case;

/// A command that calls [`serve`].
#[derive(Clone, Debug)]
pub struct WorkerCommand {
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

/// Answers the requests on standard input until it ends.
pub fn serve(mut run: impl FnMut(&Case, Engine) -> Outcome) -> io::Result<()> {
    for line in io::stdin().lines() {
        let (case, engine) = serde_json::from_str(&line?)?;
        let answer = serde_json::to_string(&run(&case, engine))? + "\n";
        io::stdout().write_all(answer.as_bytes())?;
    }
    Ok(())
}

pub struct Worker {
    process: Child,
    answers: Receiver<String>,
    stderr: File,
}

impl Worker {
    pub fn start(command: &WorkerCommand) -> io::Result<Worker> {
        let stderr = tempfile::tempfile()?;
        let mut process = Command::new(&command.program)
            .args(&command.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr.try_clone()?)
            .spawn()?;
        let stdout = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Worker { process, answers, stderr })
    }

    /// After an error the worker is of no more use.
    pub fn run(&mut self, case: &Case, engine: Engine, patience: Duration) -> Result<Outcome, Ending> {
        let request = serde_json::json!([case, engine]).to_string() + "\n";
        // If the worker has died, the missing answer says so.
        _ = self.process.stdin.as_mut().map(|stdin| stdin.write_all(request.as_bytes()));
        match self.answers.recv_timeout(patience) {
            Ok(answer) => serde_json::from_str(&answer)
                .map_err(|error| Ending::Crashed(format!("a garbled answer: {error}"))),
            Err(RecvTimeoutError::Timeout) => Err(Ending::Hung),
            Err(RecvTimeoutError::Disconnected) => {
                Err(Ending::Crashed(self.last_words().unwrap_or_else(|error| error.to_string())))
            }
        }
    }

    fn last_words(&mut self) -> io::Result<String> {
        let (status, mut said) = (self.process.wait()?, Vec::new());
        self.stderr.rewind()?;
        (&self.stderr).take(600).read_to_end(&mut said)?;
        Ok(format!("{status}\n{}", String::from_utf8_lossy(&said).trim()))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
