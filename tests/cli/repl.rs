//! `aipo repl`, through a pipe and through a pseudo-terminal.

use crate::project::{NATIVE_ENGINES, Project, aipo};

#[test]
fn definitions_and_tasks_persist_and_errors_do_not_end_it() {
    let session = r#"var n = 2
async fn later(x) {
    task.sleep(3)
    return x * n
}
let t = later(21)
nothing
await t
[n, "a", task.now()]
n // 0
let broken
n += 1
n
"#;
    let ran = Project::with(&[]).run_with_input(&["repl"], session);
    assert_eq!(ran.stdout, "42\n[2, \"a\", 3]\n3\n");
    for code in ["SEM_UNKNOWN_NAME", "RT_DIV_ZERO", "PARSE_UNEXPECTED_TOKEN"] {
        ran.fails(0, code);
    }
}

#[test]
fn a_redefinition_reaches_code_that_is_already_hot() {
    let session = "fn step() { return 1 }
fn total() { var sum = 0 repeat 50000 { sum += step() } return sum }
total()
fn step() { return 0.5 }
total()
";
    for engine in NATIVE_ENGINES {
        Project::with(&[]).run_with_input(&["repl", engine], session).succeeds("50000\n25000.0\n");
    }
}

#[test]
fn it_imports_exits_and_refuses_javascript() {
    let project = Project::with(&[("shapes.aipo", "export sides\nlet sides = 4")]);
    let ran = project.run_with_input(&["repl"], "import shapes\nenv.exit(shapes.sides)\n1");
    assert_eq!((ran.status, ran.stdout.as_str()), (4, ""));
    project.run_with_input(&["repl"], "[1,").fails(0, "found the end of the file");
    aipo(&["repl", "--js"]).fails(2, "does not take --js");
}

#[cfg(unix)]
#[test]
fn a_terminal_has_completion_interruption_and_history() {
    let project = Project::with(&[]);
    // Keys are sent only at a prompt, when the editor has the terminal.
    let converse = |steps: &[(&str, &str)]| {
        let mut terminal = project.terminal(&[]);
        terminal.exp_string(">>> ").unwrap();
        for (keys, answer) in steps {
            terminal.send(keys).and_then(|_| terminal.flush()).unwrap();
            terminal.exp_regex(answer).unwrap();
        }
        terminal.send_control('d').unwrap();
        terminal.exp_eof().unwrap();
    };
    converse(&[
        ("let quantity = [4,\r", r"\.\.\. "),
        ("5]\r", r"\n[^\n]*>>> "),
        ("io.println(6 * 7) loop {}\r", "42"),
        ("\x03", "(?s)AIPO_RT_INTERRUPTED.*>>> "),
        ("math.sq\t(quan\t[0] * 100)\r", r"(?s)20\.0.*>>> "),
        ("111 * 3\r", "(?s)333.*>>> "),
    ]);
    converse(&[("\x1b[A\r", "(?s)333.*>>> ")]);
}
