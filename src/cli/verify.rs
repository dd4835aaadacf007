//! `aipo verify`. Each engine runs in a process of its own, so that even a crash is only a difference.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use aipo::Grants;

use super::capabilities::Capabilities;
use super::input::Input;
use super::messages::Messages;
use super::{Exit, Outcome, console};

/// The first is what the others are compared with.
const ENGINES: &[(&str, &[&str])] = &[
    ("interpreter", &["--no-jit"]),
    #[cfg(feature = "jit")]
    ("eager JIT", &["--jit", "--jit-threshold", "0"]),
    #[cfg(feature = "jit")]
    ("tiered JIT", &["--jit"]),
    ("JavaScript", &["--js"]),
];

#[derive(clap::Args)]
pub struct Args {
    /// The program
    file: PathBuf,
    /// Arguments for the program, which `env.args()` gives
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,
    #[command(flatten)]
    messages: Messages,
    #[command(flatten)]
    capabilities: Capabilities,
}

pub fn execute(args: &Args) -> Outcome {
    if args.file == Path::new("-") || args.file.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Exit::Usage(
            "`verify` reads the program once for each engine, so it needs a regular file".to_owned(),
        ));
    }
    let grants = args.capabilities.grants()?;
    let program = Input { file: Some(args.file.clone()), eval: None, messages: args.messages }.compile()?;
    let reads_input = program
        .hir()
        .primitives
        .values()
        .any(|primitive| matches!(primitive.name.as_str(), "read_line" | "read_all"));
    let runs = run_engines(args, &grants, reads_input)
        .map_err(|error| Exit::Usage(format!("cannot run the engines: {error}")))?;

    // Status 2 with a plain error is the command's own, such as a missing `node`.
    let refused = |run: &&Output| run.status.code() == Some(2) && runs[0].status.code() != Some(2);
    if let Some(reason) = runs.iter().find(refused).and_then(usage_error) {
        return Err(Exit::Usage(reason));
    }
    let names: Vec<&str> = ENGINES.iter().map(|engine| engine.0).collect();
    let mut agreed = true;
    for (name, run) in names.iter().zip(&runs).skip(1) {
        if let Some((place, [expected, actual])) = first_difference(&runs[0], run) {
            agreed = false;
            console::print(&format!(
                "{name} differs in {place}\n  {}: {expected}\n  {name}: {actual}\n",
                names[0]
            ))?;
        }
    }
    if !agreed {
        return Err(Exit::Failed);
    }
    let lines = console::counted(lines_of(&runs[0].stdout).len(), "line");
    console::print_line(&format!("{} agree: {lines} of output, {}", names.join(", "), runs[0].status))
}

fn run_engines(args: &Args, grants: &Grants, reads_input: bool) -> io::Result<Vec<Output>> {
    let mut input = tempfile::tempfile()?;
    if reads_input {
        io::copy(&mut io::stdin(), &mut input)?;
    }
    let run = |input: &mut File, engine: &[&str]| {
        input.rewind()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["run", "--message-format", "jsonl"]).args(engine).args(flags_for(grants));
        command.arg(&args.file).arg("--").args(&args.arguments).stdin(input.try_clone()?).output()
    };
    ENGINES.iter().map(|engine| run(&mut input, engine.1)).collect()
}

fn flags_for(grants: &Grants) -> Vec<OsString> {
    let switches = [("--allow-env", grants.env), ("--allow-run", grants.run)];
    let mut flags: Vec<OsString> =
        switches.iter().filter(|switch| switch.1).map(|switch| switch.0.into()).collect();
    for (flag, roots) in [("--allow-read=", &grants.read), ("--allow-write=", &grants.write)] {
        flags.extend(roots.iter().map(|root| OsString::from_iter([flag.as_ref(), root.as_os_str()])));
    }
    flags
}

fn usage_error(run: &Output) -> Option<String> {
    Some(lines_of(&run.stderr).last()?.strip_prefix("error: ")?.trim_end().to_owned())
}

fn lines_of(stream: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(stream).split_inclusive('\n').map(str::to_owned).collect()
}

/// Of a diagnostic, only the message must be the same, and that holds a fault's code.
fn without_places(line: String) -> String {
    let diagnostic =
        serde_json::from_str::<serde_json::Value>(&line).ok().filter(|json| json["severity"].is_string());
    diagnostic.and_then(|json| Some(json["message"].as_str()?.to_owned())).unwrap_or(line)
}

/// Where two runs first differ, and what each has there.
fn first_difference(a: &Output, b: &Output) -> Option<(String, [String; 2])> {
    let stdout = [a, b].map(|run| lines_of(&run.stdout));
    let stderr = [a, b].map(|run| lines_of(&run.stderr).into_iter().map(without_places).collect::<Vec<_>>());
    for (stream, [a, b]) in [("stdout", stdout), ("stderr", stderr)] {
        if let Some(index) = (0..a.len().max(b.len())).find(|&index| a.get(index) != b.get(index)) {
            let shown =
                [a, b].map(|lines| lines.get(index).map_or("nothing".to_owned(), |line| format!("{line:?}")));
            return Some((format!("line {} of {stream}", index + 1), shown));
        }
    }
    (a.status != b.status).then(|| ("how it ends".to_owned(), [a, b].map(|run| run.status.to_string())))
}
