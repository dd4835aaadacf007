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
use crate::{Ending, Error, Script, Settings};

const START_WORKER: &str =
    "new worker_threads.Worker(process.argv[1], { eval: true, resourceLimits: { stackSizeMb: 1024 } })";

/// Starts Node on first use, and again if a script has brought it down.
#[derive(Default)]
pub struct Session {
    node: Option<Node>,
}

/// What a script gets from outside.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub settings: Settings,
    pub args: Vec<String>,
    pub stdin: Vec<u8>,
    pub time_limit: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Captured {
    pub stdout: String,
    /// What the program wrote itself, without its fault and warnings.
    pub stderr: String,
    pub ending: Ending,
}

#[derive(Deserialize)]
enum Answer {
    Ran { stdout: String, stderr: String, ending: Reported },
    TimedOut,
    Crashed(String),
}

struct Node {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Session {
    pub fn run(&mut self, script: &Script, input: &Input) -> Result<Captured, Error> {
        let mut request = json!({
            "runtime": format!("(() => {{ \"use strict\";\n{}return runtime; }})()", script.runtime("execute")),
            "program": format!("((runtime) => {{ \"use strict\";{}return program; }})", script.code),
            "settings": input.settings,
            "args": input.args,
            "stdin": input.stdin,
        });
        if let Some(limit) = input.time_limit {
            request["milliseconds"] = json!(limit.as_millis().clamp(1, i32::MAX as u128) as u32);
        }
        let mut node = self.node.take().map_or_else(Node::start, Ok)?;
        let answer = node.ask(&format!("{request}\n"))?;
        self.node = Some(node);
        match answer {
            Answer::Ran { stdout, stderr, ending } => {
                Ok(Captured { stdout, stderr, ending: script.ending(ending) })
            }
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
