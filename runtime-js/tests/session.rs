//! Many scripts in one Node process.

use std::path::Path;
use std::time::Duration;

use aipo_compiler::{Compiler, MemoryLoader, Mode};
use aipo_runtime_js::{Captured, Error, Input, Script, Session};

fn run(session: &mut Session, source: &str, input: &Input) -> Result<Captured, Error> {
    let mut compiler = Compiler::new(aipo_stdlib::LIBRARY, Mode::Run, Box::new(MemoryLoader::default()));
    compiler.compile(Path::new("main.aipo"), source.as_bytes()).unwrap();
    session.run(&Script::new(compiler.program()), input)
}

#[test]
fn each_script_starts_afresh() {
    let mut session = Session::default();
    let input = Input { stdin: "é\n".into(), args: vec!["a".into()], ..Input::default() };
    let source = "async fn job() {}\nio.println(f\"{job()} {io.read_line()} {env.args()}\")\nio.eprintln(1)";
    for _ in 0..2 {
        let captured = run(&mut session, source, &input).unwrap();
        assert_eq!((captured.stdout.as_str(), captured.stderr.as_str()), ("<task #1> é [a]\n", "1\n"));
    }
}

#[test]
fn a_fault_comes_back_with_its_place() {
    let source = "fn down(n) { return down(n + 1) }\ndown(0)";
    let ending = run(&mut Session::default(), source, &Input::default()).unwrap().ending;
    let fault = ending.fault.unwrap();
    let span = fault.span.unwrap();
    assert_eq!((ending.status, fault.message.as_str()), (1, "call depth limit 100000 exceeded"));
    assert_eq!(&source[span.start as usize..span.end as usize], "down(n + 1)");
}

#[test]
fn the_session_outlives_a_script_that_never_ends() {
    let mut session = Session::default();
    let limited = Input { time_limit: Some(Duration::from_millis(20)), ..Input::default() };
    assert!(matches!(run(&mut session, "loop {}", &limited), Err(Error::TimedOut)));
    assert_eq!(run(&mut session, "io.print(1)", &Input::default()).unwrap().stdout, "1");
}
