//! Long programs give shallow trees, and deep ones do not overflow the stack.

use aipo_compiler::Mode;

use crate::{codes, compiler, diagnose};

/// How deeply the brackets of the program's debug text nest.
fn depth_of(source: &str) -> usize {
    let mut compiler = compiler(Mode::Run, &[]);
    assert_eq!(diagnose(&mut compiler, source).first(), None);
    let text = format!("{:?}", compiler.program());
    let depths = text.bytes().scan(0, |depth, byte| {
        *depth = *depth + usize::from(b"{[(".contains(&byte)) - usize::from(b"}])".contains(&byte));
        Some(*depth)
    });
    depths.max().unwrap()
}

#[test]
fn chains_of_any_length_stay_shallow() {
    let prelude = "enum E { V(a: Int) }\nstruct S {}\nS:init(a = 0) {}\nfn f(x, g) {\n";
    for (start, step, end) in [
        ("x", " + x", ""),
        ("x", " and x", ""),
        ("x", " or_else x", ""),
        ("x", " |> g", ""),
        ("x", " |> x.m()", ""),
        ("x", ".a(1)[2]?.b", ""),
        ("x", " with {a: 1}", ""),
        ("let y = ", "if x then 1 else ", "2"),
        ("if x {}", " elif x {}", ""),
        ("match x {", " when E.V(a) if a {}", "}"),
        ("S{", "g(),", "}"),
        ("f\"", "{x}", "\""),
    ] {
        let source = format!("{prelude}{start}{}{end}\n}}", step.repeat(3000));
        assert!(depth_of(&source) < 100, "{step}");
    }
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let calls = format!("{}x{}", "f(x or x and x == x + x * ".repeat(20), ")".repeat(20));
    let lambdas = format!("{}x", "x => ".repeat(120));
    let source = format!("fn f(x) {{{}\n{calls}\n{lambdas}\n{}}}", "if x {".repeat(60), "}".repeat(60));
    let compile = move || diagnose(&mut compiler(Mode::Run, &[]), &source);
    assert_eq!(std::thread::Builder::new().stack_size(512 << 10).spawn(compile).unwrap().join().unwrap(), []);
}

#[test]
fn a_chain_of_imports_may_be_long() {
    let files: Vec<_> = (0..3000).map(|n| (format!("app/m{n}.aipo"), format!("import m{}", n + 1))).collect();
    let mut files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    files.push(("app/m3000.aipo", "export last\nlet last = 1"));
    assert_eq!(diagnose(&mut compiler(Mode::Run, &files), "import m0\nlast"), []);
}

#[test]
fn what_cannot_be_numbered_is_refused() {
    let many = |pattern: &str| String::from_iter((0..30_001).map(|n| pattern.replace('N', &n.to_string())));
    for (start, pattern, end, expected) in [
        ("fn f() {", "let vN = 1\n", "}", "TOO_LARGE"),
        ("fn f() {", "if true { let vN = 1 }\n", "}", ""),
        ("", "let vN = 1\n", "", ""),
        ("fn f(x) {", "match x.a { when 1 {} }\n", "}", ""),
        ("", "let [vN] = []\n", "", ""),
        ("fn f(", "vN,", ") {}", "TOO_LARGE"),
        ("struct S {", "vN\n", "}", "TOO_LARGE"),
        ("path.join(", "N,", ")", "TOO_LARGE"),
        ("[", "N,", "]", ""),
    ] {
        let source = format!("{start}{}{end}", many(pattern));
        assert_eq!(codes(&diagnose(&mut compiler(Mode::Run, &[]), &source)), expected, "{start}{pattern}");
    }
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let found = diagnose(&mut compiler(Mode::Run, &[]), &format!("[{}]", "nope, ".repeat(5000)));
    assert_eq!(found.len(), aipo_syntax::MAX_ERRORS);
}
