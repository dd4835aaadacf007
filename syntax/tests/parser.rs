//! The shapes that the parser gives to source text, and the errors that it finds.

use aipo_syntax::ast::{Expr, ExprKind, LinkKind, Segment, StmtKind};
use aipo_syntax::{Appearance, Code, Diagnostic, FileId, Mode, SourceMap, ast, parse};

fn parsed(text: &str) -> (ast::File, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    (parse(FileId(0), text, Mode::User, &mut diagnostics), diagnostics)
}

fn codes(text: &str) -> Vec<Code> {
    parsed(text).1.iter().map(|diagnostic| diagnostic.code).collect()
}

/// An expression with every grouping written out.
fn shape(expr: &Expr) -> String {
    let joined =
        |operands: &[Expr], by| format!("({})", operands.iter().map(shape).collect::<Vec<_>>().join(by));
    match &expr.kind {
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Float(value) => format!("{value:?}"),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Paren(inner) => shape(inner),
        ExprKind::List(items) => joined(items, ", "),
        ExprKind::Unary(op, operand) => format!("({op:?} {})", shape(operand)),
        ExprKind::Await(task) => format!("(await {})", shape(task)),
        ExprKind::Fail(reason) => format!("(fail {})", shape(reason)),
        ExprKind::And(operands) => joined(operands, " and "),
        ExprKind::Or(operands) => joined(operands, " or "),
        ExprKind::OrElse(operands) => joined(operands, " or_else "),
        ExprKind::Pipeline(operands) => joined(operands, " |> "),
        ExprKind::Function(function) => format!("fn/{}", function.signature.params.len()),
        ExprKind::Construct { path, fields } => format!("new {}/{}", path[path.len() - 1].text, fields.len()),
        ExprKind::Binary(first, rest) => rest
            .iter()
            .fold(shape(first), |left, step| format!("({left} {:?} {})", step.op, shape(&step.operand))),
        ExprKind::Postfix(base, links) => links.iter().fold(shape(base), |left, link| match &link.kind {
            LinkKind::Call(args) => {
                left + &joined(&args.iter().map(|a| a.value.clone()).collect::<Vec<_>>(), ", ")
            }
            LinkKind::Member(name) => format!("{left}.{}", name.text),
            LinkKind::OptionalMember(name) => format!("{left}?.{}", name.text),
            LinkKind::Index(index) => format!("{left}[{}]", shape(index)),
            LinkKind::Propagate => left + "?",
            LinkKind::With(fields) => format!("{left} with/{}", fields.len()),
        }),
        ExprKind::Interpolation(segments) => (segments.iter())
            .map(|segment| match segment {
                Segment::Text(text) => text.to_string(),
                Segment::Placeholder(value, spec) => {
                    format!("<{}{}>", shape(value), if spec.is_some() { ":" } else { "" })
                }
            })
            .collect(),
        other => format!("{other:?}"),
    }
}

#[test]
fn expressions_group_as_specified() {
    for (text, expected) in [
        ("a + b * c - d", "((a Add (b Multiply c)) Subtract d)"),
        ("not a == b and c or d", "(((Not (a Equal b)) and c) or d)"),
        ("a + not b == c", "(a Add (Not (b Equal c)))"),
        ("-a.b * c", "((Negate a.b) Multiply c)"),
        ("v |> g(2) or_else 0", "(v |> (g(2) or_else 0))"),
        ("1..n + 1", "(1 Range (n Add 1))"),
        ("n is Int and > 0 and < 10", "((n Is Int) and (n Greater 0) and (n Less 10))"),
        ("a, b is T? or c", "(((a IsOrNone T) and (b IsOrNone T)) or c)"),
        ("f(a, b is T)", "f(a, (b Is T))"),
        ("f(a) do x, y { }", "f(a, fn/2)"),
        ("xs.each do { }", "xs.each(fn/0)"),
        ("f((a, b) => a, _ => 1, (a))", "f(fn/2, fn/1, a)"),
        ("v[..2][1..]", "v[(0 Range 2)][(1 Range 9007199254740991)]"),
        ("p with {x: 1} with {y = 2}.x", "p with/1 with/1.x"),
        ("geo.Box {1, h: 2}.w", "new Box/2.w"),
        ("await a + b", "(await (a Add b))"),
        ("await t or_else v", "((await t) or_else v)"),
        ("[await g()?, fail(a) + b, fail a + b]", "((await g()?), ((fail a) Add b), (fail (a Add b)))"),
        ("a\n  # why\n  .b\n  |> c", "(a.b |> c)"),
        ("[0xF_f, 0b11, 0o17, 010, 1_0.5e1, 1e3]", "(255, 3, 15, 10, 105.0, 1000.0)"),
        (r#"["n\u{303}\t", r"\n", f"{{}}"]"#, r#"("ñ\t", "\\n", "{}")"#),
        (r#"f"a{d["k"]}b{f"{x}"}{y::>5}""#, r#"a<d["k"]>b<<x>><y:>"#),
        ("ação + 变量 + ifé", "((ação Add 变量) Add ifé)"),
    ] {
        let (file, diagnostics) = parsed(text);
        assert_eq!(diagnostics, [], "{text}");
        let [ast::Stmt { kind: StmtKind::Expr(expr), .. }] = file.statements.as_slice() else {
            panic!("{text}")
        };
        assert_eq!(shape(expr), expected);
    }
}

#[test]
fn statements_end_where_their_grammar_does() {
    for (text, count) in [
        ("a\n(b)\n[c]\n-d", 4),
        ("a() b()", 2),
        ("if n > MAX { a } \n else \n { b }", 1),
        ("if p == Box{w: 1} { }", 1),
        ("if x is T{ }", 1),
        ("match e { when E.V {a, b} { } when E.W {a} \n when E.X(_), 1 then f() else g() }", 1),
        ("match e { when 1 if a { } \n when 2 \n if a { } \n else \n b }", 1),
        ("#!/usr/bin/env aipo\nlet end = div", 1),
    ] {
        let (file, diagnostics) = parsed(text);
        assert_eq!((diagnostics, file.statements.len()), (vec![], count), "{text}");
    }
}

#[test]
fn each_mistake_gives_its_own_code_and_no_other() {
    use Code::*;
    for text in ["0x", "0b12", "7_", "1__0", "2e", "1.e3", "1._0"] {
        assert_eq!(codes(text), [InvalidNumber], "{text}");
    }
    for text in [
        "a < b < c",
        "a is not T",
        "f(a = 1, 2, 3)",
        "T{a: 1, 2}",
        "p with {1}",
        "break",
        "point{x: 1}",
        "loop { f do { continue } }",
        "if a then { b }",
        "let x",
        "let x: Int = 1",
        "#!test\nlet a = 1",
        "fn f() {\n#!todo\n}",
        "f\"{}\"",
        "f\"}\"",
        "f\"{x\"",
        "f\"{x:,x}\"",
        "f\"{x:,b}\"",
        "f\"{x:.2x}\"",
        "f\"{x:.2b}\"",
        "f\"{x:q}\"",
        "f\"{x:.}\"",
        "f\"{x:5+}\"",
        "f\"{x:1000001}\"",
        "f\"{x:.1000001}\"",
        "f\"{x:99999999999999999999}\"",
        "f\"{a b}\"",
        "[1\n+ 2]",
        "!a",
        "let v = if a then b",
        "a or > 1",
        "match a { when _ { } }",
        "let if = 1",
    ] {
        assert_eq!(codes(text), [UnexpectedToken], "{text}");
    }
    for (text, expected) in [
        ("\"a", &[UnterminatedString, UnexpectedToken][..]),
        ("f\"{a}", &[UnterminatedString, UnexpectedToken]),
        ("a;", &[UnexpectedCharacter, UnexpectedToken]),
        (r#""\q\u{D800}""#, &[UnknownEscape, InvalidUnicodeEscape]),
        ("g().x = 1\na?.b = 1\n[a, b] = c", &[InvalidTarget; 3]),
        ("T::f", &[InvalidBatch]),
        ("fn f(a: List[Int]) { }", &[ParametricContract]),
        ("let a = \nlet b = )\nfn f() { let = 1\n ok() }", &[UnexpectedToken; 3]),
    ] {
        assert_eq!(codes(text), expected, "{text}");
    }
}

#[test]
fn habits_from_other_languages_get_their_replacement() {
    for (text, replacement) in [
        ("// note", "#"),
        ("if a && b { }", "and"),
        ("for x in xs { }", "each"),
        ("function f(a) { }", "fn"),
        ("if a === b { }", "=="),
        ("if a = b { }", "=="),
        ("let s = 'a'", "\"a\""),
        ("let mut a = 1", "var"),
    ] {
        assert_eq!(parsed(text).1[0].suggestions[0].replacement, replacement);
    }
}

#[test]
fn nesting_past_a_limit_gives_one_error() {
    let nest = |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
    let expressions =
        [("(", ")"), ("[", "]"), ("f(", ")"), ("-", ""), ("x => ", ""), ("f\"{", "}\""), ("{a: ", "}")];
    for ((open, close), limit) in (expressions.map(|form| (form, 128)).into_iter())
        .chain([("loop { ", "}"), ("if a then ", ""), ("match a { when 1 ", "}")].map(|form| (form, 64)))
    {
        assert_eq!(codes(&nest(open, close, limit)), [], "{open}");
        assert_eq!(codes(&nest(open, close, limit + 1)), [Code::NestingTooDeep], "{open}");
        assert_eq!(codes(&nest(open, close, 100_000)), [Code::NestingTooDeep], "{open}");
    }
    assert_eq!(codes(&format!("let {} = 1", nest("[", "]", 100_000))), [Code::NestingTooDeep]);
    assert_eq!(codes(&nest("(", " > 0 and > 1)", 60)), [Code::NestingTooDeep]);
}

#[test]
fn chains_may_be_of_any_length() {
    for (first, link) in [("a", " + a"), ("a", ".f()"), ("a > 0", " and > 1"), ("if a { }", " else if a { }")]
    {
        assert_eq!(codes(&format!("{first}{}", link.repeat(100_000))), []);
    }
}

#[test]
fn unfinished_text_is_told_from_wrong_text() {
    for text in ["fn f() {\n", "[1,\n2\n", "1 +\n", "let s = f\"\"\"a\n", "#!todo\n", "f( # why\n"] {
        assert!(aipo_syntax::is_unfinished(text), "{text}");
    }
    for text in ["f()\n", "let x\n", "\"a\n", "fn f() { let = 1\n", ")\n"] {
        assert!(!aipo_syntax::is_unfinished(text), "{text}");
    }
}

#[test]
fn diagnostics_have_both_formats() {
    let mut sources = SourceMap::default();
    let file = sources.add("shop.aipo", "\u{FEFF}a\r\nif é = 1 { }");
    let diagnostic = &parsed(&sources[file].text).1[0];
    assert_eq!(
        diagnostic.to_json(&sources),
        concat!(
            r#"{"code":"AIPO_PARSE_UNEXPECTED_TOKEN","severity":"error","message":"expected `{`, found `=`","#,
            r#""primary_span":{"file":"shop.aipo","start":8,"end":9,"line":2,"column":6},"notes":[],"#,
            r#""suggestions":[{"message":"to compare, use `==`","replacement":"==","start":8,"end":9}]}"#
        )
    );
    assert_eq!(
        diagnostic.render(&sources, Appearance { color: false, portuguese: true }),
        "shop.aipo:2:6: erro: [AIPO_PARSE_UNEXPECTED_TOKEN] expected `{`, found `=`
  |
2 | if é = 1 { }
  |      ^
  = dica: to compare, use `==`: ==
"
    );
}

#[test]
fn only_one_byte_order_mark_is_dropped_before_invalid_utf8() {
    let mut sources = SourceMap::default();
    let error = sources.add_bytes("a.aipo", b"\xEF\xBB\xBF\xEF\xBB\xBF\x98}".to_vec()).unwrap_err();
    assert_eq!(sources.snippet(error.span.unwrap()), "\u{FFFD}");
}

#[test]
fn invalid_utf8_is_located() {
    let mut sources = SourceMap::default();
    let error = sources.add_bytes("a.aipo", b"a\r\nb\xE9".to_vec()).unwrap_err();
    assert!(
        error
            .render(&sources, Appearance::default())
            .starts_with("a.aipo:2:2: error: [AIPO_SRC_INVALID_UTF8]")
    );
}

#[test]
fn any_text_gives_a_tree_or_errors_that_render() {
    const MARKS: &str = r#"( ) [ ] { } {{ }} , : :: . .. ?. ? = => -> |> - // < ! ; ' " """ f" fr""" r" \ \u{ # #! 0x 1 1. 1e _ a B é ́ 𝒳 impl satisfy"#;
    let pieces: Vec<&str> = MARKS.split(' ').chain(["\n", "\t", "\0"]).collect();
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..10_000 {
        let mut text = String::new();
        for _ in 0..rng.usize(..24) {
            let from = if rng.u8(..3) == 0 { aipo_syntax::KEYWORDS } else { &pieces };
            text.extend([from[rng.usize(..from.len())], ["", " "][rng.usize(..2)]]);
        }
        let mut sources = SourceMap::default();
        let file = sources.add("a", text.as_str());
        for error in parsed(&text).1 {
            assert!(error.render(&sources, Appearance::default()).starts_with("a:"), "{text}");
        }
        if let Ok(once) = aipo_syntax::format(file, &text) {
            assert_eq!(aipo_syntax::format(file, &once).as_ref(), Ok(&once), "{text:?}");
        }
    }
}

#[test]
fn the_deepest_source_is_parsed_on_a_tiny_stack() {
    let source = format!("{}{}1{}{}", "loop {".repeat(64), "f(".repeat(127), ")".repeat(127), "}".repeat(64));
    let parse = move || parsed(&source);
    let (tree, diagnostics) =
        std::thread::Builder::new().stack_size(48 << 10).spawn(parse).unwrap().join().unwrap();
    assert_eq!((tree.statements.len(), diagnostics), (1, Vec::new()));
}
