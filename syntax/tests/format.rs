//! The formatter's layout, and its two promises: it is idempotent, and it never changes a tree.

use aipo_syntax::{Appearance, Code, FileId, Mode, SourceMap, format, parse};
use fastrand::Rng;

fn formatted(text: &str) -> String {
    format(FileId(0), text).unwrap_or_else(|error| panic!("{error:?} in\n{text}"))
}

#[test]
fn layout_follows_the_rules() {
    let expected = r#"#!/usr/bin/env aipo
import a.b as c: d, e
enum Shape {
    Disc { r: Float }
    Pair(Int, Int?)
}
Box::[area]
async Box:grow(var self, by = -1) -> Box {
    # why
    let b = Box{ w: self.w - 1, h: xs[1..] } # trailing
    if b == Box{ w: 1 } and n > MAX {
        return fail("no")
    }
    return Box {
        w: { "a": {} }
    }
}

log(rows.map(fn (r) {
        return r?.each(f"{ r  +1 }")
    }))
match kind {
when 1, 2
    if small {
        shrink()
    }
    else if (big) {}
    when Shape.Disc { r } if r > 0 {
        round()
    }
when Shape.Disc { r } then flat()
else
    large do (v) { v }
}
"#;
    assert_eq!(formatted(expected), expected);
    let unindented: Vec<_> = expected.lines().map(|line| format!("{}\t", line.trim_start())).collect();
    let messy = unindented.join("\n").replace("\n\t\n", "\n\n\n\n").replace("(", " ( ").replace(", ", " ,");
    assert_eq!(formatted(&messy).replace('\t', ""), expected);
}

#[test]
fn tokens_that_would_fuse_stay_apart() {
    for text in ["e? .m\n", "1 .e\n", "a: :b\n", "- >\n"] {
        assert_eq!(formatted(text).replace(": : ", ": :"), text);
    }
}

#[test]
fn blank_and_broken_files() {
    assert_eq!(formatted("\n \n"), "");
    assert_eq!(formatted("}\n) fn (\nx"), "}\n) fn (\n    x\n");
    assert_eq!(format(FileId(0), "f\"{a\" + 1").unwrap_err().code, Code::UnexpectedToken);
    assert_eq!(format(FileId(0), "a;").unwrap_err().code, Code::UnexpectedCharacter);
    assert_eq!(format(FileId(0), &"{\n".repeat(100_000)).unwrap_err().code, Code::NestingTooDeep);
}

/// Each `E`, `S` and `P` stands for an expression, a statement and a pattern. The first four of a
/// kind hold none.
const EXPRESSIONS: &[&str] = &[
    "a",
    "MAX",
    "1",
    "f\"{ a }\"",
    "E + E",
    "E -\n E",
    "- E",
    "not E",
    "( E )",
    "[ E , E ]",
    "{ E : E }",
    "E . e",
    "E ?",
    "E ?. if",
    "E ( k = E )",
    "E [ E .. ]",
    "Box{ w : E }",
    "g . Box { E }",
    "E with { x : E }",
    "E is T ?",
    "E > E and < E",
    "x => E",
    "fn ( ) -> T { S }",
    "E do X { S }",
    "if E then E else E",
    "E # why\n |> E",
];
const STATEMENTS: &[&str] = &[
    "f ( )",
    "return\n",
    "a += 1",
    "# note\n",
    "let [ a ] = E",
    "E",
    "S \n S",
    "S \n\n\n S",
    "if E { S }",
    "if E \n { S } \n else if E { S }",
    "if E then S else S",
    "while E { S }",
    "repeat E as I { S }",
    "each x in E { \n S \n }",
    "match E { \n when P , P if E { S } \n when P \n S \n else \n S \n }",
    "match E { when P then S }",
    "attempt { S } failed X { S }",
    "await do { S }",
    "fail ( E )",
];
const PATTERNS: &[&str] = &["A . V", "A . V { a }", "m . A . V ( _ )", "{ a , b }", "E"];

fn generate(rng: &mut Rng, forms: &[&str], depth: u32, out: &mut String) {
    for word in forms[rng.usize(..if depth == 0 { 4 } else { forms.len() })].split(' ') {
        match word {
            "E" => generate(rng, EXPRESSIONS, depth - 1, out),
            "S" => generate(rng, STATEMENTS, depth - 1, out),
            "P" => generate(rng, PATTERNS, depth - 1, out),
            _ => {
                let may_touch =
                    !(out.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphanumeric));
                out.push_str(["  ", " ", ""][rng.usize(..2 + usize::from(may_touch))]);
                out.push_str(word);
            }
        }
    }
}

/// The tree without its offsets, if the text parses. If not, its errors must still render.
fn tree(text: &str) -> Option<String> {
    let (mut sources, mut diagnostics) = (SourceMap::default(), Vec::new());
    let file = parse(sources.add("a", text), text, Mode::User, &mut diagnostics);
    if let Some(error) = diagnostics.first() {
        assert!(error.render(&sources, Appearance::default()).contains(error.code.name()));
        return None;
    }
    let dump = format!("{file:?}");
    Some(dump.split("Span {").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).collect())
}

#[test]
fn formatting_is_idempotent_and_keeps_the_tree() {
    let mut rng = Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..20_000 {
        let mut text = String::new();
        generate(&mut rng, STATEMENTS, 4, &mut text);
        if rng.u8(..4) == 0 {
            text.remove(rng.usize(..text.len()));
        }
        let before = tree(&text);
        let Ok(once) = format(FileId(0), &text) else { continue };
        assert_eq!(formatted(&once), once, "from\n{text}");
        assert!(tree(&once) == before, "the tree changed from\n{text}\nto\n{once}");
        valid += usize::from(before.is_some());
    }
    assert!(valid > 8_000, "only {valid} programs parsed");
}
