//! Help for spellings that people bring from other languages.

use crate::{Diagnostic, Span};

/// What Aipo writes instead of a word from another language. An empty replacement means that the
/// word should go.
pub fn foreign_word(word: &str) -> Option<(&'static str, &'static str)> {
    Some(match word {
        "for" | "foreach" => ("loop over values with `each item in values { ... }`", "each"),
        "def" | "func" | "function" | "fun" => ("declare a function with `fn name(a, b) { ... }`", "fn"),
        "lambda" => ("write a lambda as `x => x + 1`", ""),
        "const" | "val" => ("declare a constant with `let`", "let"),
        "local" | "mut" => ("declare a variable with `var`", "var"),
        "class" => ("declare a `struct`, and its methods as `Type:name() { ... }`", "struct"),
        "trait" | "protocol" => ("declare an `interface`", "interface"),
        "switch" => ("choose with `match value { when 1 { ... } else { ... } }`", "match"),
        "case" => ("start an arm of a `match` with `when`", "when"),
        "elsif" | "elseif" => ("continue an `if` with `elif`", "elif"),
        "try" => ("handle a Failure with `attempt { ... } failed error { ... }`", "attempt"),
        "catch" | "except" | "rescue" => ("an `attempt` block is followed by `failed`", "failed"),
        "throw" | "raise" => ("raise a Failure with `fail`", "fail"),
        "null" | "nil" | "None" | "undefined" => ("the absence of a value is `none`", "none"),
        "True" => ("Bool values are in lower case", "true"),
        "False" => ("Bool values are in lower case", "false"),
        "this" => ("the receiver of a method is `self`", "self"),
        "end" => ("a block is written in braces, and ends with `}`", "}"),
        "div" => ("integer division is `//`", "//"),
        "new" => ("construct a struct with `Type{ field: value }`", ""),
        "pub" | "public" => ("make names public with `export a, b`", ""),
        "use" | "require" | "from" => ("load a module with `import name` or `import name: a, b`", "import"),
        _ => return None,
    })
}

/// Adds help to the report of text that starts no token.
pub(crate) fn explain_character(
    diagnostic: Diagnostic,
    span: Span,
    written: &str,
    in_placeholder: bool,
) -> Diagnostic {
    let mut inside = written.chars();
    let first = inside.next().unwrap_or_default();
    match (written, first) {
        (";", _) => diagnostic.with_suggestion(span, "a statement needs no terminator; remove it", ""),
        ("&&", _) => diagnostic.with_suggestion(span, "join conditions with `and`", "and"),
        ("||", _) => diagnostic.with_suggestion(span, "join conditions with `or`", "or"),
        ("&" | "|" | "^" | "~", _) => {
            diagnostic.with_note("bit operations are functions: math.bit_and, bit_or, bit_xor and bit_not")
        }
        ("$", _) => diagnostic.with_note(r#"interpolate with an f-string: f"total {n}""#),
        ("@", _) => diagnostic.with_note("a directive starts with `#!`, as in `#!test`"),
        ("\\", _) if in_placeholder => diagnostic.with_suggestion(
            span,
            "a placeholder holds plain code, so its quotes need no escape",
            "",
        ),
        ("\\", _) => diagnostic.with_note("to continue a line, break it after an operator"),
        (_, '\'' | '`' | '“' | '‘') if inside.next_back().is_some() => {
            let replacement = format!("\"{}\"", inside.as_str().replace('"', "\\\""));
            diagnostic.with_suggestion(span, "write strings in straight double quotes", replacement)
        }
        _ if first.is_whitespace() => diagnostic.with_suggestion(span, "use an ordinary space", " "),
        _ => diagnostic,
    }
}

/// Help for an operator that Aipo lacks, given the text that starts with it: how long it is, what
/// to say, and what to write instead.
pub(crate) fn foreign_operator(text: &str) -> Option<(usize, &'static str, Option<&'static str>)> {
    const OPERATORS: &[(&str, &str, Option<&str>)] = &[
        ("//", "`//` divides; a comment starts with `#`", Some("#")),
        ("/*", "there are no block comments; start each line with `#`", None),
        ("===", "compare with `==`", Some("==")),
        ("!==", "compare with `!=`", Some("!=")),
        ("<>", "compare with `!=`", Some("!=")),
        (":=", "declare a variable with `let name = value` or `var name = value`", None),
        ("**", "raise to a power with math.pow(base, exponent)", None),
        ("++", "there is no increment operator", Some(" += 1")),
        ("--", "there is no decrement operator", Some(" -= 1")),
        ("<<", "shift with math.shl(a, n)", None),
        (">>", "shift with math.shr(a, n)", None),
        ("..=", "a range leaves out its end; write `a..b + 1`", None),
        ("...", "a range is written `a..b`, and there is no spread operator", None),
        ("->", "a lambda is written `x => value`", Some("=>")),
    ];
    let found = OPERATORS.iter().find(|(spelling, ..)| text.starts_with(spelling));
    found.map(|&(spelling, help, replacement)| (spelling.len(), help, replacement))
}
