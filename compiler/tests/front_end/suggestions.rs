//! What the compiler offers in place of a wrong name.

use aipo_compiler::Mode;

use crate::{compiler, diagnose};

fn suggestion(source: &str) -> Option<String> {
    let diagnostics =
        diagnose(&mut compiler(Mode::Run, &[("app/m.aipo", "export area\nfn area() {}")]), source);
    diagnostics[0].suggestions.first().map(|suggestion| suggestion.replacement.clone())
}

#[test]
fn a_near_name_is_suggested() {
    for (source, meant) in [
        ("let total = 1\ntotl", "total"),
        ("fn f(größe) { grösse }", "größe"),
        ("maht.sqrt(2)", "math"),
        ("int(2)", "Int"),
        ("print(1)", "io.println"),
        ("null", "none"),
        ("[].push(1)", "add"),
        ("\"a\".uper()", "upper"),
        ("struct P { width }\nP{widht: 1}", "width"),
        ("enum E { Circle }\nE.Cirlce", "Circle"),
        ("fn f(limit = 0) {}\nf(limt = 2)", "limit"),
        ("import m: aera", "area"),
    ] {
        assert_eq!(suggestion(source).as_deref(), Some(meant), "{source}");
    }
}

#[test]
fn a_distant_name_is_not() {
    assert_eq!(suggestion("let a = 1\nb"), None);
    assert_eq!(suggestion("let total = 1\nquantity"), None);
}
