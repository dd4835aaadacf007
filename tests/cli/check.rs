//! `aipo check`, and the two formats of diagnostics.

use crate::project::{Project, Ran, aipo};

const MISSPELT: &str = "let total = 1\nlet t = totl + 1\n";

#[test]
fn a_clean_program_is_silent_and_does_not_run() {
    Project::with(&[("a.aipo", "\u{FEFF}io.println(1)\r\n")]).run(&["check", "a.aipo"]).succeeds("");
}

#[test]
fn an_error_shows_its_line_and_a_suggestion() {
    let stderr = "shop.aipo:2:9: error: [AIPO_SEM_UNKNOWN_NAME] no such name 'totl'
  |
2 | let t = totl + 1
  |         ^^^^
  = help: did you mean: total
";
    let ran = Project::with(&[("shop.aipo", MISSPELT)]).run(&["check", "shop.aipo"]);
    assert_eq!(ran, Ran { status: 1, stdout: String::new(), stderr: stderr.to_owned() });
}

#[test]
fn jsonl_names_the_module_that_has_the_error() {
    let project = Project::with(&[("src/main.aipo", "import shop"), ("src/shop.aipo", MISSPELT)]);
    project.run(&["check", "--message-format", "jsonl", "src/main.aipo"]).fails(
        1,
        r#""primary_span":{"file":"src/shop.aipo","start":22,"end":26,"line":2,"column":9},"notes":[]"#,
    );
}

#[test]
fn warnings_do_not_fail_and_labels_follow_the_language() {
    let mut command = Project::with(&[]).command(&["check", "-e", "#!todo\nfn f() {}"]);
    Ran::of(command.current_dir(".").env("AIPO_LANG", "PT-br"))
        .fails(0, "<eval>:1:1: aviso: [AIPO_SEM_TODO]");
}

#[test]
fn input_that_cannot_be_read_is_named() {
    aipo(&["check", "absent.aipo"]).fails(2, "error: cannot read 'absent.aipo'");
    aipo(&["check", "."]).fails(2, "error: cannot read '.'");
    let project = Project::with(&[]);
    project.write("wide.aipo", b"\xFF\xFEa\0");
    project.run(&["check", "wide.aipo"]).fails(1, "[AIPO_SRC_INVALID_UTF8] the file is UTF-16");
}

#[test]
fn an_error_on_a_huge_line_gives_a_short_report() {
    let ran = Project::with(&[]).run_with_input(&["check", "-"], &"(".repeat(100_000));
    ran.fails(1, "<stdin>:1:130: error: [AIPO_PARSE_NESTING_TOO_DEEP]");
    assert!(ran.stderr.len() < 1000);
}

#[test]
fn a_file_that_is_too_large_is_refused_however_it_is_reached() {
    let project = Project::with(&[("main.aipo", "import huge")]);
    std::fs::File::create(project.path("huge.aipo")).unwrap().set_len((256 << 20) + 1).unwrap();
    project.run(&["check", "huge.aipo"]).fails(2, "at most 256 MiB");
    project
        .run(&["check", "main.aipo"])
        .fails(1, "cannot read huge.aipo: a source file may be at most 256 MiB");
}
