//! `aipo build`, `aipo run --js` and `aipo verify`.

use std::fs;
use std::process::Command;

use crate::project::{Project, Ran, aipo};

const BUNDLE: [&str; 3] = ["app.js", "aipo-runtime.js", "app.js.map"];

fn built(program: &str, flags: &[&str]) -> Project {
    let project = Project::with(&[("main.aipo", program)]);
    project.run(&[&["build", "main.aipo"], flags].concat()).succeeds("built 3 files to dist\n");
    project
}

fn node(project: &Project, arguments: &[&str]) -> Ran {
    Ran::of(Command::new("node").args(arguments).current_dir(project.path("")))
}

#[test]
fn a_bundle_runs_wherever_it_is_copied() {
    let project = Project::with(&[
        ("src/main.aipo", "import shapes\nio.println(f\"{shapes.area(3)} {env.args()}\")"),
        ("src/shapes.aipo", "export area\nfn area(side) { return side * side }"),
    ]);
    project.run(&["build", "src/main.aipo"]).succeeds("built 3 files to src/dist\n");
    let elsewhere = Project::with(&[("package.json", r#"{"type": "commonjs"}"#)]);
    fs::rename(project.path("src/dist"), elsewhere.path("a b#é")).unwrap();
    drop(project);
    node(&elsewhere, &["a b#é/app.js", "x", "--y"]).succeeds("9 [x, --y]\n");
}

#[test]
fn a_bundle_is_the_same_wherever_it_is_built() {
    let program = include_str!("../../examples/election.aipo");
    let (here, there) = (built(program, &[]), Project::with(&[("deep/main.aipo", program)]));
    let path = there.path("deep/main.aipo");
    there
        .run(&["build", "-t", "js", "--out=dist", path.to_str().unwrap()])
        .succeeds("built 3 files to dist\n");
    for name in BUNDLE.map(|name| format!("dist/{name}")) {
        assert_eq!(here.read(&name), there.read(&name), "{name}");
    }
}

#[test]
fn a_bundle_holds_only_what_is_used() {
    let project = built("fn unused() { return json.parse(\"1\") }\nio.println(1 + 2)", &[]);
    let code = project.read("dist/app.js") + &project.read("dist/aipo-runtime.js");
    for absent in ["unused", "json_parse", "scheduler", "regex", "function*"] {
        assert!(!code.contains(absent), "{absent}");
    }
}

#[test]
fn only_functions_that_may_suspend_are_generators() {
    let program = "fn twice(n) { return n * 2 }\nfn nap(n) { task.sleep(twice(n)) }\nnap(1)";
    let code = built(program, &[]).read("dist/app.js");
    assert!(code.contains("function twice") && code.contains("function* nap"), "{code}");
}

#[test]
fn a_bundle_locates_a_fault_through_its_source_map() {
    let program =
        "fn share(total, people) {\n    return total // people\n}\nio.println(\"é🙂\")\nshare(1, 0)";
    let project = built(program, &[]);
    let message = "error: [AIPO_RT_DIV_ZERO] runtime fault [AIPO_RT_DIV_ZERO]: division or modulo by zero\n";
    let stderr = format!("main.aipo:2:12: {message}  = note: called from main.aipo:5:1\n");
    assert_eq!(node(&project, &["dist/app.js"]), Ran { status: 1, stdout: "é🙂\n".to_owned(), stderr });
    fs::remove_file(project.path("dist/app.js.map")).unwrap();
    assert_eq!(node(&project, &["dist/app.js"]).stderr, message);
}

#[test]
fn faults_are_reported_as_by_the_interpreter() {
    for program in [
        "fn inner(xs) { return xs[3] }\nfn outer() { return [1].map(x => inner([x])) }\nouter()",
        "fn check(n) {\n    if n > 1 { fail f\"too many: {n}\" }\n}\ncheck(2)",
        "let n = Int(\"x\")",
        "async fn job() { fail \"lost\" }\nlet t = job()\ntask.sleep(1)",
        "fn nap(n) { task.sleep(n) }\nnap(\"long\")",
    ] {
        for format in ["human", "jsonl"] {
            let on = |engine| aipo(&["run", engine, "--message-format", format, "-e", program]);
            assert_eq!(on("--js"), on("--no-jit"), "{program}");
        }
    }
}

#[test]
fn a_bundle_reaches_the_call_depth_limit_exactly() {
    let program =
        "fn down(n) { return if n == 1 then 1 else 1 + down(n - 1) }\nio.println(down(Int(env.args()[0])))";
    let project = built(program, &[]);
    node(&project, &["dist/app.js", "100000"]).succeeds("100000\n");
    node(&project, &["dist/app.js", "100001"]).fails(1, "call depth limit 100000 exceeded");
}

#[test]
fn a_bundle_has_the_capabilities_that_it_was_built_with() {
    let program = "io.println(env.get(\"PATH\") != none)\nenv.exit(7)";
    node(&built(program, &[]), &["dist/app.js"]).fails(1, "AIPO_RT_CAPABILITY_DENIED");
    let ran = node(&built(program, &["--allow-env"]), &["dist/app.js"]);
    assert_eq!((ran.status, ran.stdout.as_str()), (7, "true\n"));
}

#[test]
fn a_page_keeps_the_source_out_of_its_markup() {
    let project = Project::with(&[("<b>.aipo", "io.println(\"</script><!--/* script */\")")]);
    project.run(&["build", "--html", "<b>.aipo"]).succeeds("built 4 files to dist\n");
    let page = project.read("dist/index.html");
    assert_eq!(page.matches("</script>").count(), 1);
    assert!(!page.contains("<!--") && !page.contains("<b>") && !page.contains("import "));
}

#[test]
fn an_existing_package_file_is_left_alone() {
    let project = Project::with(&[("main.aipo", "io.println(1)"), ("dist/package.json", "{}")]);
    project.run(&["build", "main.aipo"]).fails(0, "warning: add \"type\": \"module\" to 'dist/package.json'");
    assert_eq!(project.read("dist/package.json"), "{}");
}

#[test]
fn nothing_is_written_after_an_error() {
    let project = Project::with(&[("main.aipo", "io.println(nope)"), ("good.aipo", ""), ("file", "")]);
    project.run(&["build", "main.aipo"]).fails(1, "AIPO_SEM_UNKNOWN_NAME");
    project.run(&["build", "good.aipo", "--target", "wasm"]).fails(2, "wasm");
    project.run(&["build", "good.aipo", "--out", "file/out"]).fails(2, "cannot create 'file/out'");
    assert!(!project.path("dist").exists());
}

#[test]
fn a_missing_node_is_named() {
    let project = Project::with(&[("main.aipo", "io.println(1)")]);
    for arguments in [&["run", "--js", "main.aipo"][..], &["verify", "main.aipo"]] {
        Ran::of(project.command(arguments).env("PATH", project.path(""))).fails(2, "cannot find `node`");
    }
}

#[test]
fn verify_gives_every_engine_the_same_input() {
    let project = Project::with(&[("main.aipo", "io.println(io.read_line() + env.args()[0])\n[][0]")]);
    let ran = project.run_with_input(&["verify", "main.aipo", "--", "b"], "a\n");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert!(ran.stdout.ends_with("JavaScript agree: 1 line of output, exit status: 1\n"), "{ran:?}");
}

#[test]
fn verify_needs_a_file_that_it_can_read_again() {
    aipo(&["verify", "-"]).fails(2, "regular file");
    aipo(&["verify", "/dev/null"]).fails(2, "regular file");
}

#[test]
fn verify_shows_the_first_line_that_differs() {
    // Only the first run finds no file.
    let program = "io.println(\"same\")\nlet seen = await fs.exists(\"mark\")\nio.println(seen)\nawait fs.write_text(\"mark\", \"\")";
    let ran = Project::with(&[("main.aipo", program)]).run(&[
        "verify",
        "--allow-read=.",
        "--allow-write=.",
        "main.aipo",
    ]);
    assert_eq!(ran.status, 1, "{ran:?}");
    let difference =
        "JavaScript differs in line 2 of stdout\n  interpreter: \"false\\n\"\n  JavaScript: \"true\\n\"\n";
    assert!(ran.stdout.ends_with(difference), "{ran:?}");
}
