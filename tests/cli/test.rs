//! `aipo test`

use crate::project::{ENGINES, Project, Ran, aipo};

const CART: &str = r#"var items = 0

#!test[money]
fn rounding() {
    expect.equal(7 // 2, 4)
}

test("adds items") do {
    items += 1
    expect.equal(items, 1)
}

#!test("starts afresh")
async fn isolation() {
    task.sleep(5)
    expect.equal([items, task.now()], [0, 5])
}
"#;

/// Replaces each number that has a decimal point with `T`.
fn timeless(ran: &Ran) -> String {
    let pieces = ran.stdout.split_inclusive(|c: char| !c.is_ascii_digit() && c != '.');
    let hide = |piece: &str| match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.') {
        rest if piece.starts_with(|c: char| c.is_ascii_digit()) && piece.contains('.') => format!("T{rest}"),
        _ => piece.to_owned(),
    };
    pieces.map(hide).collect()
}

#[test]
fn the_report_is_the_same_on_every_engine() {
    let project = Project::with(&[("tests/cart_test.aipo", CART)]);
    let report = "running 3 tests in tests/cart_test.aipo
test adds items ... ok (Tms)
test rounding[money] ... FAILED (Tms)
    expect.equal failed: expected 4, got 3
    at tests/cart_test.aipo:5:5: expect.equal(7 // 2, 4)
test starts afresh ... ok (Tms)

test result: FAILED. 2 passed; 1 failed; 0 skipped; finished in Ts

";
    for engine in ENGINES {
        let ran = project.run(&["test", engine]);
        assert_eq!((ran.status, timeless(&ran).as_str(), ran.stderr.as_str()), (1, report, ""), "{engine}");
    }
}

#[test]
fn a_filter_also_matches_the_function_and_jsonl_counts_the_rest() {
    let ran =
        Project::with(&[("cart.aipo", CART)]).run(&["test", "--filter", "isol", "--message-format=jsonl"]);
    let events = r#"{"type":"suite_start","file":"cart.aipo","total":1}
{"type":"test_start","name":"starts afresh"}
{"type":"test_pass","name":"starts afresh","duration_ms":T}
{"type":"suite_finish","passed":1,"failed":0,"skipped":2,"duration_s":T}
"#;
    assert_eq!((ran.status, timeless(&ran).as_str()), (0, events));
}

#[test]
fn files_are_found_by_name_or_mark_and_run_in_order() {
    let (block, marked) = ("test(\"t\") do {}", "#!test\nfn t() {}");
    let files = [
        ("z_test.aipo", block),
        ("test_a.aipo", block),
        ("tests/deep/b.aipo", marked),
        ("tests/helper.aipo", block),
        ("src/c_test.aipo", block),
    ];
    let project = Project::with(&files);
    let ran_files = |arguments: &[&str]| -> Vec<String> {
        let report = project.run(arguments).stdout;
        report.lines().filter_map(|line| line.strip_prefix("running 1 test in ")).map(str::to_owned).collect()
    };
    assert_eq!(ran_files(&["test"]), ["test_a.aipo", "tests/deep/b.aipo", "z_test.aipo"]);
    assert_eq!(ran_files(&["test", "src"]), ["src/c_test.aipo"]);
    assert_eq!(ran_files(&["test", "tests/helper.aipo"]), ["tests/helper.aipo"]);
    aipo(&["test"]).fails(2, "no test files");
    aipo(&["test", "absent"]).fails(2, "cannot read 'absent'");
}

#[test]
fn every_way_to_fail_is_reported() {
    let tests = r#"async fn lost() { fail "unseen" }
test("faults") do { [][0] }
test("exits") do { env.exit(0) }
test("leaks") do {
    let _ = lost()
    task.sleep(1)
}
fn home() { return env.get("HOME") }
test("asks") do { home() }
test("spins") do { loop {} }
"#;
    let report = Project::with(&[("a_test.aipo", tests)]).run(&["test", "--fuel=1000"]).stdout;
    for part in [
        "index 0 out of range",
        "exited with status 0",
        "nothing awaited it: unseen",
        "OUT_OF_FUEL",
        "called from a_test.aipo:9:19",
        "--allow-env",
        "5 failed",
    ] {
        assert!(report.contains(part), "{part}: {report}");
    }
}

#[test]
fn a_file_that_does_not_start_ends_the_command() {
    for (source, complaint) in
        [("nothing", "SEM_UNKNOWN_NAME"), ("1 // 0", "RT_DIV_ZERO"), ("env.exit(0)", "exited")]
    {
        Project::with(&[("a_test.aipo", source)]).run(&["test"]).fails(1, complaint);
    }
}

#[test]
fn seeds_find_a_race_and_name_the_seed_that_replays_it() {
    let race = r#"let order = []
async fn note(n) { order.add(n) }
test("keeps order") do {
    task.all([note(1), note(2), note(3)])
    expect.equal(order, [1, 2, 3])
}
"#;
    let project = Project::with(&[("a_test.aipo", race)]);
    assert_eq!(project.run(&["test", "--seeds=0..20"]).status, 0);
    let report = project.run(&["test", "--seeds=0..20", "--shuffle"]).stdout;
    let (seed, problem) =
        report.split_once("    with ").and_then(|(_, rest)| rest.lines().next()?.split_once(": ")).unwrap();
    for engine in ENGINES {
        assert!(project.run(&["test", engine, seed, "--shuffle"]).stdout.contains(problem), "{engine}");
    }
}

#[test]
fn random_has_a_fixed_seed_unless_one_is_given() {
    let project = Project::with(&[("a_test.aipo", "test(\"t\") do { io.eprintln(random.float()) }")]);
    let drawn_with = |seed| aipo(&["run", seed, "-e", "io.eprintln(random.float())"]).stderr;
    for engine in ["--no-jit", "--js"] {
        assert_eq!(project.run(&["test", engine]).stderr, drawn_with("--seed=305419896"));
        assert_eq!(project.run(&["test", engine, "--seed=7"]).stderr, drawn_with("--seed=7"));
    }
}
