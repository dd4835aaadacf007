//! Runs Aipo programs on every engine: those in `tests/programs/`, in `examples/` and in the manual.
//!
//! A test is named `ENGINE::PATH`, so `cargo test --test language -- interp::tasks/` picks by
//! both. `AIPO_TEST_WRAPPER` names a command to run each under, such as
//! `valgrind -q --undef-value-errors=no`. That flag is for the collector, which scans whole stacks.

mod expectations;

use std::fs;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::time::Duration;

use expectations::Expectations;
use libtest_mimic::{Arguments, Failed, Trial};
use wait_timeout::ChildExt;
use walkdir::WalkDir;

const ENGINES: &[(&str, &[&str])] = &[
    ("interp", &["--no-jit"]),
    ("eager", &["--jit-threshold", "0", "--jit-stats"]),
    ("warm", &["--jit-threshold", "2"]),
    ("late", &["--jit-threshold", "13"]),
    ("gc-stress", &["--no-jit", "--gc-stress"]),
    ("native-gc-stress", &["--jit-threshold", "1", "--gc-stress"]),
    ("failing-guards", &["--jit-threshold", "1", "--fail-guards", "7"]),
    ("js", &["--js"]),
];

/// Only a program that hangs gets near it.
const PATIENCE: Duration = Duration::from_secs(120);

struct Case {
    name: String,
    source: Source,
    expected: Expectations,
}

enum Source {
    File(PathBuf),
    Text(String),
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut trials = Vec::new();
    for case in programs(&root.join("tests/programs")).chain(manual_examples(root)).map(Arc::new) {
        let limited = case.expected.flags.iter().any(|flag| flag == "--fuel" || flag == "--max-memory");
        for &(engine, flags) in if case.expected.runs() { ENGINES } else { &ENGINES[..1] } {
            if !(limited && engine == "js") {
                let case = Arc::clone(&case);
                trials.push(Trial::test(format!("{engine}::{}", case.name), move || check(&case, flags)));
            }
        }
    }
    // The examples do real work, which would take too long under stress.
    for case in programs(&root.join("examples")).map(Arc::new) {
        for (engine, flags) in [("default", &[][..]), ("js", &["--js"])] {
            let case = Arc::clone(&case);
            trials
                .push(Trial::test(format!("{engine}::examples/{}", case.name), move || check(&case, flags)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn files(folder: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    (entries.filter_entry(|entry| entry.file_name() != "imported"))
        .map(|entry| entry.expect("the project's folders are readable").into_path())
        .filter(move |path| path.extension().is_some_and(|found| found == extension))
}

fn programs(folder: &Path) -> impl Iterator<Item = Case> {
    files(folder, "aipo").map(move |path| Case {
        name: path.strip_prefix(folder).unwrap_or(&path).with_extension("").display().to_string(),
        expected: Expectations::of(&String::from_utf8_lossy(&fs::read(&path).expect("a test is readable"))),
        source: Source::File(path),
    })
}

/// Each block that is fenced as `aipo`. One that cannot stand alone is fenced as `aipo fragment`.
fn manual_examples(root: &Path) -> impl Iterator<Item = Case> {
    files(&root.join("docs"), "md").chain([root.join("README.md")]).flat_map(move |path| {
        let page = fs::read_to_string(&path).expect("a page is readable");
        let mut lines = page.lines().zip(1..);
        let mut cases = Vec::new();
        while let Some((_, number)) = lines.find(|(line, _)| *line == "```aipo") {
            let block = lines.by_ref().take_while(|(line, _)| *line != "```");
            let text: String = block.flat_map(|(line, _)| [line, "\n"]).collect();
            let name = format!("{}:{number}", path.strip_prefix(root).unwrap_or(&path).display());
            cases.push(Case { name, expected: Expectations::of(&text), source: Source::Text(text) });
        }
        cases
    })
}

/// Takes the JIT's counts off stderr. Only a fault may leave eagerly compiled code, and the tests
/// whose fault does not end the program say so in their names.
fn require_native(output: &mut Output, name: &str) -> Result<(), Failed> {
    let start =
        output.stderr.trim_ascii_end().iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    let stats: serde_json::Value = serde_json::from_slice(&output.stderr.split_off(start))?;
    let may_fault = !output.status.success() || name.contains("fault");
    if stats["compiled"] != 0 && (stats["deopts"] == 0 || may_fault) {
        Ok(())
    } else {
        Err(format!("it left native code: {stats}").into())
    }
}

fn check(case: &Case, engine: &[&str]) -> Result<(), Failed> {
    let scratch;
    let path = match &case.source {
        Source::File(path) => path.clone(),
        Source::Text(text) => {
            scratch = tempfile::tempdir()?;
            fs::write(scratch.path().join("example.aipo"), text)?;
            scratch.path().join("example.aipo")
        }
    };
    let wrapper = std::env::var("AIPO_TEST_WRAPPER").unwrap_or_default();
    let mut words = wrapper.split_whitespace().chain([env!("CARGO_BIN_EXE_aipo"), "run"]);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).args(engine).args(path.file_name()).args(&case.expected.flags);
    command.current_dir(path.parent().unwrap_or(&path)).env_remove("AIPO_LANG");
    let mut output = output_of(command, &case.expected.stdin)?;
    if engine.contains(&"--jit-stats") {
        require_native(&mut output, &case.name)?;
    }
    Ok(case.expected.verify(&output)?)
}

/// The streams are files, so that no pipe can fill up while this thread waits.
fn output_of(mut command: Command, input: &str) -> Result<Output, Failed> {
    let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill()?;
        child.wait()?;
        return Err(format!("still running after {PATIENCE:?}").into());
    };
    let contents = |mut file: fs::File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? })
}
