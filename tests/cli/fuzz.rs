//! `aipo fuzz`

use crate::project::{Project, aipo};

#[track_caller]
fn agree(arguments: &[&str]) -> String {
    let project = Project::with(&[]);
    let ran = project.run(&[&["fuzz", "--seed", "1", "--shrink-time", "0"], arguments].concat());
    assert!(ran.status == 0 && ran.stdout.contains(": 0 differences\n"), "{ran:#?}");
    assert!(!project.path("fuzz-findings").exists());
    ran.stdout
}

#[test]
fn every_engine_agrees_on_some_programs() {
    assert!(agree(&["--count", "25"]).starts_with("25 programs from seed 1 in "));
}

#[test]
fn most_programs_are_valid_and_run_to_their_end() {
    let report = agree(&["--count", "400", "--engines", "interp"]);
    let shares: Vec<f64> =
        report.split_whitespace().filter_map(|word| word.strip_suffix('%')?.parse().ok()).collect();
    assert!(matches!(shares[..], [valid, finished] if valid >= 95.0 && finished >= 70.0), "{report}");
}

#[test]
fn a_seed_gives_one_program_that_can_be_saved_and_checked() {
    let projects = [Project::with(&[]), Project::with(&[])];
    let texts = projects.map(|project| {
        let path = project.run(&["fuzz", "--save", "--seed", "7"]).stdout;
        project.run(&["check", path.trim()]).succeeds("");
        project.read(path.trim())
    });
    assert_eq!(texts[0], texts[1]);
}

#[test]
fn bad_flags_and_a_missing_node_are_usage_errors() {
    aipo(&["fuzz", "--engines", "lua"]).fails(2, "the engines are interp,");
    aipo(&["fuzz", "--count", "1", "--time", "1"]).fails(2, "--time");
    let project = Project::with(&[]);
    crate::project::Ran::of(project.command(&["fuzz"]).env("PATH", "")).fails(2, "cannot find `node`");
}
