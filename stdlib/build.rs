//! Indexes the items of `aipo/*.aipo` by name, so that a program parses only those it needs.
//!
//! The keys are those that `aipo_compiler::Library` documents. Items are found by their layout
//! (they start in the first column) and not by parsing; the crate's tests compile every one.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=aipo");
    let mut files: Vec<PathBuf> =
        fs::read_dir("aipo")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "aipo"));
    files.sort();

    let mut text = String::new();
    let mut index: BTreeMap<String, (Range<usize>, &Path)> = BTreeMap::new();
    for file in &files {
        for item in items(&fs::read_to_string(file)?) {
            let range = text.len()..text.len() + item.len();
            for key in keys(&item) {
                if let Some((_, other)) = index.insert(key.clone(), (range.clone(), file)) {
                    let (first, second) = (other.display(), file.display());
                    return Err(format!("`{key}` is declared in {first} and again in {second}").into());
                }
            }
            text += &item;
        }
    }

    // Offsets and not `&str`s, which the loader would have to relocate at every start.
    let mut entries = String::from("&[");
    for (key, (item, _)) in index {
        let start = text.len();
        text += &key;
        writeln!(entries, "[{start}, {}, {}, {}],", text.len(), item.start, item.end)?;
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("library.txt"), text)?;
    fs::write(out.join("index.rs"), entries + "]")?;
    Ok(())
}

/// Each item with its directives, and without comment lines or indentation.
fn items(file: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let mut after_directive = false;
    for line in file.lines() {
        let code = line.trim_start();
        let is_directive = line.starts_with("#!");
        if code.is_empty() || (code.starts_with('#') && !is_directive) {
            continue;
        }
        if (is_directive || line.starts_with(char::is_alphabetic)) && !after_directive {
            items.push(String::new());
        }
        after_directive = is_directive;
        if let Some(item) = items.last_mut() {
            item.push_str(code);
            item.push('\n');
        }
    }
    items
}

fn keys(item: &str) -> Vec<String> {
    let arguments =
        |directive: &'static str| item.lines().filter_map(move |line| line.strip_prefix(directive));
    let listed = |directive| arguments(directive).flat_map(|list| list.split(',')).map(str::trim);

    let header = item.lines().find(|line| !line.starts_with("#!")).unwrap_or_default();
    let header = header.split(['(', '{', '=']).next().unwrap_or_default();
    let name = header.split([' ', ':']).rfind(|word| !word.is_empty()).unwrap_or_default();
    let owner = header.split_once(':').and_then(|(before, _)| before.split(' ').next_back());
    let names: Vec<&str> = [name].into_iter().chain(listed("#!alias ")).collect();

    let mut keys = Vec::new();
    for argument in arguments("#!in ") {
        let (modules, renamed) = argument.split_once(" as ").map_or((argument, None), |(a, b)| (a, Some(b)));
        let member = renamed.map_or(name, str::trim);
        keys.extend(modules.split(',').map(|module| format!("{}.{member}", module.trim())));
    }
    if let Some(owner) = owner {
        for owner in [owner].into_iter().chain(listed("#!also ")) {
            keys.extend(names.iter().map(|name| format!(":{name}:{owner}")));
        }
    } else if header.starts_with("struct ") {
        keys.push(format!("#{name}"));
    } else if keys.is_empty() {
        keys.extend(names.iter().map(|name| name.to_string()));
    } else if name.starts_with("__") {
        keys.push(name.to_string());
    }
    keys
}
