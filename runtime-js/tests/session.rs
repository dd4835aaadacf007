//! Many scripts in one Node process.

use std::path::Path;
use std::time::Duration;

use aipo_compiler::{Compiler, MemoryLoader, Mode};
use aipo_runtime_js::{Captured, Error, Script, Session};

const AMPLE: Duration = Duration::from_secs(60);

fn run(session: &mut Session, source: &str, time_limit: Duration) -> Result<Captured, Error> {
    let mut compiler = Compiler::new(aipo_stdlib::LIBRARY, Mode::Run, Box::new(MemoryLoader::default()));
    compiler.compile(Path::new("main.aipo"), source.as_bytes()).unwrap();
    session.run(&Script::new(compiler.program()), time_limit)
}

#[test]
fn each_script_starts_afresh() {
    let mut session = Session::default();

    let source = "async fn job() {}\nio.println(f\"{job()} {io.read_line()} {env.args()}\")\nio.eprintln(1)";
    for _ in 0..2 {
        assert_eq!(run(&mut session, source, AMPLE).unwrap().stdout, "<task #1> none []\n");
    }
}

#[test]
fn a_fault_comes_back_with_its_place() {
    let source = "fn down(n) { return down(n + 1) }\ndown(0)";
    let ending = run(&mut Session::default(), source, AMPLE).unwrap().ending;
    let fault = ending.fault.unwrap();
    let span = fault.span.unwrap();
    assert_eq!((ending.status, fault.message.as_str()), (1, "call depth limit 100000 exceeded"));
    assert_eq!(&source[span.start as usize..span.end as usize], "down(n + 1)");
}

#[test]
fn the_session_outlives_a_script_that_never_ends() {
    let mut session = Session::default();

    assert!(matches!(run(&mut session, "loop {}", Duration::from_millis(20)), Err(Error::TimedOut)));
    assert_eq!(run(&mut session, "io.print(1)", AMPLE).unwrap().stdout, "1");
}
