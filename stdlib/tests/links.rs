//! The whole library compiles, and a program gets only the part that it names.

use std::fs;
use std::path::Path;

use aipo_compiler::{Compiler, MemoryLoader, Mode};
use aipo_stdlib::LIBRARY;

fn compiler() -> Compiler {
    Compiler::new(LIBRARY, Mode::Run, Box::new(MemoryLoader::default()))
}

fn linked_functions(source: &str) -> Vec<String> {
    let mut compiler = compiler();
    if let Err(diagnostics) = compiler.compile(Path::new("main.aipo"), source.as_bytes()) {
        let describe = |diagnostic: &aipo_syntax::Diagnostic| {
            let text = diagnostic.span.map(|span| compiler.sources().snippet(span));
            format!("{}: {}", diagnostic.message, text.unwrap_or_default())
        };
        panic!("{}", diagnostics.iter().map(describe).collect::<Vec<_>>().join("\n"));
    }
    compiler.program().functions.values().map(|function| function.name.clone()).collect()
}

/// The name of each method that the library's files declare.
fn method_names() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("aipo");
    let files = fs::read_dir(folder).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    let name = |line: &str| Some(line.split_once('(')?.0.split_once(':')?.1.to_owned());
    files
        .flat_map(|text| {
            Vec::from_iter(text.lines().filter(|line| line.starts_with(char::is_uppercase)).filter_map(name))
        })
        .collect()
}

#[test]
fn every_item_compiles() {
    let mut source = String::from("struct S { var f }\nS:init() {}\nS:invariant { true }\nfn all(x) {\n");
    source += "await x\nx is x\nx with {f: S{}}\nf\"{x:>3}\"\n";
    source.extend(compiler().names().iter().map(|name| format!("{name}\n")));
    source.extend(method_names().iter().map(|name| format!("x.{name}\n")));
    let linked = linked_functions(&(source + "}"));
    let missing: Vec<String> = method_names().into_iter().filter(|name| !linked.contains(name)).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn a_program_links_only_what_it_names() {
    assert_eq!(linked_functions("io.println(1)"), ["<top level>", "io.println", "main"]);
}

#[test]
fn a_module_that_is_used_as_a_value_links_whole() {
    assert!(!linked_functions("math.sqrt(2)").contains(&"math.cos".to_owned()));
    assert!(linked_functions("let m = math").contains(&"math.cos".to_owned()));
}
