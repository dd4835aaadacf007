//! Runs many scripts in one Node process, which saves its start-up on each.
//!
//! Requests and answers are lines of JSON; `session.cjs` is the other end. Each script gets a fresh
//! copy of the runtime, and a stack that holds the call depth limit.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::ending::Reported;
use crate::node::spawn_node;
use crate::{Ending, Error, Script};

const START_WORKER: &str =
    "new worker_threads.Worker(process.argv[1], { eval: true, resourceLimits: { stackSizeMb: 1024 } })";

/// Starts Node on first use, and again if a script has brought it down.
#[derive(Default)]
pub struct Session {
    node: Option<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Captured {
    pub stdout: String,

    pub ending: Ending,
}

#[derive(Deserialize)]
enum Answer {
    Ran { stdout: String, ending: Reported },
    TimedOut,
    Crashed(String),
}

struct Node {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Session {
    /// The script gets no input, no arguments and only the clocks, and its stderr is dropped.
    pub fn run(&mut self, script: &Script, time_limit: Duration) -> Result<Captured, Error> {
        let request = json!({
            "runtime": format!("(() => {{ \"use strict\";\n{}return runtime; }})()", script.runtime("execute")),
            "program": format!("((runtime) => {{ \"use strict\";{}return program; }})", script.code),
            "milliseconds": time_limit.as_millis().clamp(1, i32::MAX as u128) as u32,
        });
        let mut node = self.node.take().map_or_else(Node::start, Ok)?;
        let answer = node.ask(&format!("{request}\n"))?;
        self.node = Some(node);
        match answer {
            Answer::Ran { stdout, ending } => Ok(Captured { stdout, ending: script.ending(ending) }),
            Answer::TimedOut => Err(Error::TimedOut),
            Answer::Crashed(trace) => Err(Error::Crashed(trace)),
        }
    }
}

impl Node {
    fn start() -> Result<Node, Error> {
        let args = ["--eval", START_WORKER, "--", include_str!("session.cjs")];
        let mut process = spawn_node(|node| node.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, answers) = pipes.ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
        Ok(Node { process, requests, answers: BufReader::new(answers) })
    }

    fn ask(&mut self, request: &str) -> Result<Answer, Error> {
        let mut answer = String::new();
        self.requests.write_all(request.as_bytes())?;
        if self.answers.read_line(&mut answer)? == 0 {
            return Err(Error::Crashed(self.process.wait()?.to_string()));
        }
        Ok(serde_json::from_str(&answer).map_err(io::Error::from)?)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
