//! Appending code to a program, host functions, and marked tests.

use std::path::Path;

use aipo_compiler::{Compiler, Definition, Mode};

use crate::{codes, compiler, diagnose};

fn append(compiler: &mut Compiler, source: &str) -> String {
    codes(&diagnose(compiler, source))
}

#[test]
fn later_code_sees_earlier_declarations_and_imports() {
    let mut session = compiler(Mode::Open, &[("app/m.aipo", "export one\nlet one = 1")]);
    assert_eq!(append(&mut session, "import m\nvar x = 1\nstruct S {}\nfn f(a) {}"), "");
    assert_eq!(append(&mut session, "x = m.one + one\nS:m() {}\nf(S{}.m())"), "");
    assert_eq!(append(&mut session, "f()"), "ARITY_MISMATCH");
    assert_eq!(append(&mut session, "let x = x + 1\nfn f() {}\nS:m(a) {}\nf()"), "");
    assert_eq!(append(&mut session, "x = 1"), "READONLY_MUTATION");
    assert!(
        matches!(session.lookup("S"), Some(Definition::Type(ty)) if session.program().types[ty].methods.len() == 1)
    );
}

#[test]
fn a_failed_compilation_leaves_no_trace() {
    let mut session = compiler(Mode::Open, &[("app/m.aipo", "export one\nlet one = 1")]);
    assert_eq!(append(&mut session, "struct S {}"), "");
    let before = format!("{:?}", session.program());
    assert_eq!(append(&mut session, "import m\nfn f() {}\nS:m() {}\nmath.sqrt(nope)"), "UNKNOWN_NAME");
    assert_eq!(format!("{:?}", session.program()), before);
    assert_eq!(session.lookup("f"), None);
    assert_eq!(append(&mut session, "import m\nm.one"), "");
}

#[test]
fn only_an_interactive_session_reuses_a_redeclared_variable() {
    for (mode, is_reused) in [(Mode::Open, false), (Mode::Interactive, true)] {
        let mut session = compiler(mode, &[]);
        let mut declare = || {
            append(&mut session, "let x = 1");
            session.lookup("x").unwrap()
        };
        assert_eq!(declare() == declare(), is_reused);
    }
}

#[test]
fn host_functions_are_built_ins() {
    let mut session = compiler(Mode::Open, &[]);
    session.declare_host_function("beep", Some(1), 0).unwrap();
    session.declare_host_function("game.spawn", None, 1).unwrap();
    assert_eq!(append(&mut session, "beep(1)\ngame.spawn(1, 2, 3)\nlet all = game"), "");
    assert_eq!(append(&mut session, "beep()"), "ARITY_MISMATCH");
    assert_eq!(session.program().primitives.values().filter(|it| it.name == "call_host").count(), 1);
    for name in ["beep", "game", "beep.x", "len", "math.sqrt", "Int", "__x", "", "a b", "a.b.c", "if", "1"] {
        assert!(session.declare_host_function(name, None, 2).is_err(), "{name}");
    }
}

#[test]
fn marked_tests_are_listed_in_source_order() {
    let source = "#!test\nfn plain() {}\nfn other() {}\n#!test[slow]\nasync fn tagged() {}\n#!test(\"a title\")\nfn titled() {}";
    let compiled = compiler(Mode::Test, &[]).compile(Path::new("t.aipo"), source.as_bytes()).unwrap();
    let tests: Vec<_> =
        compiled.tests.iter().map(|test| (test.name.as_str(), test.function.as_str())).collect();
    assert_eq!(tests, [("plain", "plain"), ("tagged[slow]", "tagged"), ("a title", "titled")]);
}
