//! How differences are found, survived and shrunk, with shell scripts in place of the engines.

#![cfg(unix)]

use std::sync::Mutex;
use std::time::Duration;

use aipo_fuzz::{Campaign, Case, Engine, Finding, Symptom, Totals, WorkerCommand, generate, shrink};

/// Runs three programs on a worker that does `misbehave` when asked for the engine `eager`.
fn campaign(misbehave: &str, shrinking: Duration) -> (Totals, Vec<Finding>) {
    let script = format!(
        r#"say() {{ printf '{{"stdout":"%s\\n","ending":"Finished","unreached":["%s"]}}\n' "$1" "$1"; }}
           while read -r request; do case "$request" in *'"Eager"]') {misbehave};; *) say right;; esac; done"#
    );
    let campaign = Campaign {
        worker: WorkerCommand { program: "sh".into(), arguments: vec!["-c".into(), script] },
        seeds: 1..4,
        time: None,
        engines: vec![Engine::Warm, Engine::Eager],
        threads: 3,
        patience: Duration::from_secs(3),
        shrinking,
    };
    let findings = Mutex::new(Vec::new());
    let totals = campaign.run(|_, finding| {
        findings.lock().unwrap().extend(finding);
        Ok(())
    });
    (totals.unwrap(), findings.into_inner().unwrap())
}

#[test]
fn a_crash_a_hang_and_wrong_output_are_findings_and_the_run_goes_on() {
    for (misbehave, symptom, detail) in [
        ("echo last words >&2; exit 3", Symptom::Crash, "last words"),
        (":", Symptom::Hang, "did not end"),
        ("say wrong", Symptom::Output, r#"expected "right\n", got "wrong\n""#),
    ] {
        let (totals, findings) = campaign(misbehave, Duration::ZERO);
        assert_eq!((totals.programs, totals.differences, findings.len()), (3, 3, 3));
        let Finding { difference, test, .. } = &findings[0];
        assert_eq!((difference.engine, difference.symptom), (Engine::Eager, symptom));
        assert!(difference.detail.contains(detail), "{}", difference.detail);
        assert!(test.main.contains("--jit-threshold 0") && test.main.ends_with("\n# expect: right\n"));
    }
}

#[test]
fn agreement_is_no_finding() {
    let (totals, findings) = campaign("say right", Duration::ZERO);
    assert_eq!((totals.finished, totals.differences, findings.len()), (3, 0, 0));
    assert_eq!(totals.unreached, Some(["right".to_owned()].into()));
}

#[test]
fn shrinking_leaves_little_but_what_matters() {
    let shows = |case: &Case| {
        let mut errors = Vec::new();
        aipo_syntax::parse(aipo_syntax::FileId(0), &case.main, aipo_syntax::Mode::User, &mut errors);
        errors.is_empty() && case.main.contains(" // ")
    };
    for case in (0..).map(generate).filter(|case| shows(case)).take(20) {
        let small = shrink(case, |candidate| Some(shows(candidate)));
        assert!(shows(&small) && small.module.is_none() && small.main.len() < 200, "{}", small.main);
    }
}
