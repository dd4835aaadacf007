//! The manual's commands, and the output that it shows for them. Its Aipo programs are run by
//! `tests/language/`, and its Rust by the doc tests.

use std::process::Command;

use crate::project::{Project, Ran};

const CLI: &str = include_str!("../../docs/cli.md");
const FUZZING: &str = include_str!("../../docs/fuzzing.md");
const JAVASCRIPT: &str = include_str!("../../docs/javascript.md");
const LANGUAGE: &str = include_str!("../../docs/language.md");
const TASKS: &str = include_str!("../../docs/tasks.md");

/// The contents of the first fenced block that holds some text.
#[track_caller]
fn example(page: &'static str, holding: &str) -> &'static str {
    let mut blocks = page.split("```").skip(1).step_by(2).filter_map(|block| Some(block.split_once('\n')?.1));
    blocks.find(|block| block.contains(holding)).expect("the page has that example")
}

/// Runs a command as it is written, with or without a prompt and a comment.
fn typed(project: &Project, line: &str) -> Ran {
    match line.trim_start_matches("$ ").split_whitespace().take_while(|word| *word != "#").collect::<Vec<_>>()
        [..]
    {
        ["aipo", ref arguments @ ..] => project.run(arguments),
        ["node", ref arguments @ ..] => {
            Ran::of(Command::new("node").args(arguments).current_dir(project.path("")))
        }
        _ => panic!("an unknown command: {line}"),
    }
}

/// Runs the first line of a transcript, and gives the rest too.
fn replayed(project: &Project, transcript: &'static str) -> (Ran, &'static str) {
    let (command, shown) = transcript.split_once('\n').unwrap();
    (typed(project, command), shown)
}

/// The words of a text, less the measurements in it.
fn without_numbers(text: &str) -> Vec<String> {
    text.replace(|c: char| c.is_ascii_digit() || c == '.', "").split_whitespace().map(String::from).collect()
}

#[test]
fn a_diagnostic_in_both_formats() {
    let project = Project::with(&[("shop.aipo", "let total = 1\nlet t = totl + 1\n")]);
    assert_eq!(project.run(&["check", "shop.aipo"]).stderr, example(CLI, "= help"));
    assert_eq!(
        project.run(&["check", "--message-format=jsonl", "shop.aipo"]).stderr,
        example(CLI, "primary_span")
    );
}

#[test]
fn the_report_of_a_failed_test() {
    let report =
        Project::with(&[("tests/cart_test.aipo", example(CLI, "#!test[money]"))]).run(&["test"]).stdout;
    assert_eq!(without_numbers(&report), without_numbers(example(CLI, "running 2 tests")));
}

#[test]
fn a_profile() {
    let source = "fn fib(n) { return if n < 2 then n else fib(n - 1) + fib(n - 2) }
        let start = time.monotonic()
        while time.monotonic() - start < Duration(0.2) { fib(25) }";
    let project = Project::with(&[("shop.aipo", source)]);
    let (ran, shown) = replayed(&project, example(CLI, "$ aipo profile"));
    let (first_row_end, _) = shown.split_once("(shop.aipo)").unwrap();
    assert!(without_numbers(&ran.stdout).starts_with(&without_numbers(first_row_end)), "{ran:#?}");
    assert!(project.read("flame.svg").contains("fib (shop.aipo)"));
}

#[test]
fn a_manifest() {
    let money = "name = \"demo.money\"\nversion = \"1.2.0\"\nentry = \"lib.aipo\"";
    let project = Project::with(&[
        ("shop/aipo.toml", example(CLI, "[package]")),
        ("shop/src/lib.aipo", "import demo.money: cents\nexport cents"),
        ("shop/main.aipo", "import demo.shop\nio.println(shop.cents)"),
        ("money/aipo.toml", money),
        ("money/lib.aipo", "export cents\nlet cents = 100"),
    ]);
    project.run(&["run", "shop/main.aipo"]).succeeds("100\n");
}

#[test]
fn the_forms_of_import() {
    let uses = "fn volume() { return geometry.area * solid.depth * meters }\nio.println(Scale{ volume() })";
    let project = Project::with(&[
        ("main.aipo", &format!("{}{uses}", example(LANGUAGE, "import geometry"))),
        ("geometry.aipo", "export area\nlet area = 2"),
        ("shapes/solid.aipo", "export depth\nlet depth = 3"),
        ("units.aipo", "export meters, Scale\nlet meters = 5\nstruct Scale { by }"),
    ]);
    project.run(&["run", "main.aipo"]).succeeds("Scale{by: 30}\n");
}

#[test]
fn the_sweep_that_finds_the_race_in_the_election() {
    let project = Project::with(&[("examples/election.aipo", include_str!("../../examples/election.aipo"))]);
    assert_eq!(project.run(&["run", "examples/election.aipo"]).status, 0);
    let (ran, shown) = replayed(&project, example(TASKS, "$ aipo run --shuffle"));
    let (complaint, advice) = shown.trim_start_matches("...").split_once('\n').unwrap();
    ran.fails(1, complaint);
    assert_eq!(ran.stdout.replace(env!("CARGO_BIN_EXE_aipo"), "aipo"), advice);
    typed(&project, advice.lines().last().unwrap()).fails(1, complaint);
}

#[test]
fn the_javascript_commands_and_the_emitted_code() {
    let project = Project::with(&[("main.aipo", example(JAVASCRIPT, "fn share"))]);
    for line in example(JAVASCRIPT, "aipo run --js").lines() {
        assert_eq!(typed(&project, line).status, 0, "{line}");
    }
    let code = project.read("dist/app.js");
    assert!(code.replace("\n  ", "\n").contains(example(JAVASCRIPT, "function share")), "{code}");
}

#[test]
fn a_difference_under_verify() {
    let project =
        Project::with(&[("clock.aipo", "io.println(1)\nio.println(time.monotonic().total_seconds())")]);
    let (ran, shown) = replayed(&project, example(JAVASCRIPT, "$ aipo verify"));
    assert!(without_numbers(&ran.stdout).ends_with(&without_numbers(shown)), "{ran:#?}");
}

#[test]
fn the_fuzzing_commands_cut_short() {
    let project = Project::with(&[]);
    for line in example(FUZZING, "aipo fuzz --time").lines() {
        let ran =
            typed(&project, &line.replace("--time 600", "--time 0").replace("--count 5000", "--count 1"));
        assert_eq!(ran.status, 0, "{ran:#?}");
    }
}
