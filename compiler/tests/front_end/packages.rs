//! `aipo.toml` and path dependencies.

use aipo_compiler::Mode;

use crate::{codes, compiler, diagnose};

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"1.2.0\"\nentry = \"src/lib\"\n{rest}")
}

/// What goes wrong when `app`, with this manifest, compiles the source.
fn problem(root: &str, source: &str) -> Option<String> {
    let money = manifest("demo.money", "[dependencies]\n\"demo.base\" = { path = \"../base\" }");
    let base = "name = \"demo.base\"\nversion = \"0.1.0-rc.1\"\nentry = \"base.aipo\"\nunknown = 1";
    let cyclic = manifest("demo.cyclic", "[[dependencies]]\nname = \"demo.app\"\npath = \"../app\"");
    let files = [
        ("app/aipo.toml", root),
        ("app/src/lib.aipo", "export own\nlet own = 1"),
        ("money/aipo.toml", &money),
        ("money/src/lib.aipo", "import demo.base\nexport cents\nlet cents = base.ten"),
        ("base/aipo.toml", base),
        ("base/base.aipo", "export ten\nlet ten = 10"),
        ("copy/aipo.toml", base),
        ("cyclic/aipo.toml", &cyclic),
    ];
    let diagnostics = diagnose(&mut compiler(Mode::Run, &files), source);
    diagnostics.first().map(|first| format!("{} {}", codes(&diagnostics), first.message))
}

#[test]
fn dependencies_and_the_root_are_imported_by_name() {
    let source = "import demo.money\nimport demo.base\nimport demo.app\nmoney.cents + base.ten + app.own";
    for dependencies in [
        "[dependencies]\n\"demo.money\" = { path = \"../money\", version = \"1.2.0\", type = \"path\" }",
        "[[dependencies]]\nname = \"demo.money\"\npath = \"../money\"",
    ] {
        assert_eq!(problem(&manifest("demo.app", dependencies), source), None);
    }
}

#[test]
fn a_bad_graph_is_explained() {
    let needing = |entries: &str| manifest("demo.app", &format!("[dependencies]\n{entries}"));
    let twice = "[[dependencies]]\nname = \"demo.base\"\npath = \"../base\"\n".repeat(2);
    for (root, cause) in [
        ("[package".to_owned(), "line 1"),
        ("[project]\nname = \"demo.app\"\nversion = \"1.0.0\"".to_owned(), "entry"),
        (manifest("App", ""), "not a package name"),
        (manifest("demo.app", "").replace("1.2.0", "^1.2"), "not an exact version"),
        (manifest("demo.app", "").replace("src/", "../"), "relative path"),
        (manifest("demo.app", "targets = 1"), "targets"),
        (manifest("demo.app", &twice), "twice"),
        (needing("\"demo.money\" = \"1.2.0\""), "must be a table"),
        (needing("\"demo.money\" = { path = \"../nowhere\" }"), "there is no aipo.toml"),
        (needing("\"demo.money\" = { path = \"../base\" }"), "is 'demo.base'"),
        (needing("\"demo.money\" = { path = \"../money\", version = \"2.0.0\" }"), "1.2.0 was found"),
        (needing("\"demo.money\" = { type = \"github\" }"), "network"),
        (needing("\"demo.cyclic\" = { path = \"../cyclic\" }"), "demo.app -> demo.cyclic -> demo.app"),
        (
            needing("\"demo.money\" = { path = \"../money\" }\n\"demo.base\" = { path = \"../copy\" }"),
            "both in",
        ),
    ] {
        let found = problem(&root, "").unwrap_or_default();
        assert!(found.starts_with("PKG_RESOLUTION ") && found.contains(cause), "{root}\n{found}");
    }
}
