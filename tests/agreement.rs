//! Property tests. Each program in `tests/agreement/` generates inputs from a fixed seed and prints
//! what the library makes of them, and every engine must print the same.

use std::path::Path;
use std::process::Command;

fn output_of(program: &Path, engine: &str) -> String {
    let output =
        Command::new(env!("CARGO_BIN_EXE_aipo")).args(["run", engine]).arg(program).output().unwrap();
    assert!(output.status.success(), "{engine} {program:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_engine_prints_the_same() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/agreement").read_dir().unwrap() {
        let program = entry.unwrap().path();
        let reference = output_of(&program, "--no-jit");
        assert!(!reference.is_empty(), "{program:?} prints nothing");
        for engine in cfg!(feature = "jit").then_some("--jit").into_iter().chain(["--js"]) {
            let output = output_of(&program, engine);
            for (line, expected) in output.split('\n').zip(reference.split('\n')) {
                assert_eq!(line, expected, "{engine} against --no-jit, on {program:?}");
            }
            assert_eq!(output.len(), reference.len(), "{engine} against --no-jit, on {program:?}");
        }
    }
}
