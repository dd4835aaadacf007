//! Property tests. Each program in `tests/agreement/` generates inputs from a fixed seed and prints
//! what the library makes of them, and every engine must print the same.

use std::path::{Path, PathBuf};
use std::process::Command;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/agreement")
}

fn output_of(program: &Path, arguments: &[&str], engine: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aipo"));
    let output = command.args(["run", engine]).arg(program).arg("--").args(arguments).output().unwrap();
    assert!(output.status.success(), "{engine} {program:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Gives the number of lines that the engines agree on.
fn assert_agreement(program: &Path, arguments: &[&str]) -> usize {
    let reference = output_of(program, arguments, "--no-jit");
    for engine in cfg!(feature = "jit").then_some("--jit").into_iter().chain(["--js"]) {
        let output = output_of(program, arguments, engine);
        for (line, expected) in output.split('\n').zip(reference.split('\n')) {
            assert_eq!(line, expected, "{engine} against --no-jit, on {program:?}");
        }
        assert_eq!(output.len(), reference.len(), "{engine} against --no-jit, on {program:?}");
    }
    reference.lines().count()
}

#[test]
fn every_engine_prints_the_same() {
    for entry in folder().read_dir().unwrap() {
        let program = entry.unwrap().path();
        assert!(assert_agreement(&program, &[]) > 0, "{program:?} prints nothing");
    }
}

#[test]
#[ignore = "takes half a minute; CI runs it"]
fn a_million_floats_have_the_same_text_and_math() {
    assert!(assert_agreement(&folder().join("floats.aipo"), &["1000000"]) >= 1_000_000);
}
