//! What the compiler accepts, refuses and builds. What programs then do is tested in `tests/programs/`.

mod modules;
mod open_programs;
mod packages;
mod size;
mod static_checks;
mod suggestions;

use std::path::Path;

use aipo_compiler::{Compiler, MemoryLoader, Mode};
use aipo_syntax::Diagnostic;

fn compiler(mode: Mode, files: &[(&str, &str)]) -> Compiler {
    let loader = files.iter().fold(MemoryLoader::default(), |loader, (path, text)| loader.with(path, *text));
    Compiler::new(aipo_stdlib::LIBRARY, mode, Box::new(loader))
}

/// The errors and warnings of a source, compiled as `app/main.aipo`.
fn diagnose(compiler: &mut Compiler, source: &str) -> Vec<Diagnostic> {
    compiler
        .compile(Path::new("app/main.aipo"), source.as_bytes())
        .map_or_else(|errors| errors, |it| it.warnings)
}

/// The codes in order, without `AIPO_` or `AIPO_SEM_`.
fn codes(diagnostics: &[Diagnostic]) -> String {
    let short = |it: &Diagnostic| it.code.name().trim_start_matches("AIPO_").trim_start_matches("SEM_");
    diagnostics.iter().map(short).collect::<Vec<_>>().join(" ")
}

/// Compiles each line of a table after the prelude. A line is `SOURCE ==> CODES`, or just a source
/// that must be clean, and `;` stands for a line break.
#[track_caller]
fn check_with(files: &[(&str, &str)], prelude: &str, table: &str) {
    let mut wrong = Vec::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (source, expected) = line.split_once(" ==> ").unwrap_or((line, ""));
        let found =
            diagnose(&mut compiler(Mode::Run, files), &format!("{prelude}\n{source}").replace(';', "\n"));
        if codes(&found) != expected {
            wrong.push(format!(
                "{line}\n    got {:?}",
                Vec::from_iter(found.iter().map(|it| (it.code, &it.message)))
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[track_caller]
fn check(prelude: &str, table: &str) {
    check_with(&[], prelude, table);
}
