//! Picks out the declarations of the runtime that some code reaches, and puts them in one scope.
//!
//! It relies on the layout that `README.md` asks of the runtime, and needs no JavaScript parser. A
//! word that only looks like a reference keeps a declaration too many, which is harmless.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

static RUNTIME: LazyLock<Runtime> = LazyLock::new(Runtime::read);

#[derive(Default)]
struct Runtime {
    /// In the order in which the modules would be evaluated.
    declarations: Vec<Declaration>,
    /// Only what is exported can be named from another file.
    exported: FxHashMap<&'static str, usize>,
}

struct Declaration {
    name: &'static str,
    text: String,
    /// The declarations that it may name.
    scope: std::sync::Arc<FxHashMap<&'static str, usize>>,
}

/// The words of some code, but for property names.
fn words(code: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
    code.split(move |c| !is_word(c)).filter(move |word| {
        let before = &code[..word.as_ptr().addr() - code.as_ptr().addr()];
        !word.is_empty() && (!before.ends_with('.') || before.ends_with("..."))
    })
}

/// A file's top-level statements, each with its lines but not its comments.
fn statements(source: &'static str) -> Vec<Vec<&'static str>> {
    let mut statements: Vec<Vec<&str>> = Vec::new();
    let mut in_comment = false;
    for line in source.lines() {
        let code = line.trim_start();
        let opens_comment = code.starts_with("/*") && code.find("*/").is_none_or(|end| end + 2 == code.len());
        if in_comment || opens_comment {
            in_comment = !code.ends_with("*/");
        } else if line.starts_with(|c: char| c.is_ascii_alphabetic()) {
            statements.push(vec![line]);
        } else if let Some(last) =
            statements.last_mut().filter(|_| !code.is_empty() && !code.starts_with("//"))
        {
            last.push(line);
        }
    }
    statements
}

/// The file that an import in another names.
fn resolve(importer: &str, specifier: &str) -> String {
    let mut path: Vec<&str> = importer.split('/').collect();
    path.pop();
    for step in specifier.split('/').filter(|&step| step != ".") {
        if step == ".." { _ = path.pop() } else { path.push(step) }
    }
    path.join("/")
}

impl Runtime {
    fn read() -> Runtime {
        let mut files = Vec::new();
        let mut seen = FxHashSet::default();
        FILES.iter().for_each(|file| in_evaluation_order(file.0, &mut seen, &mut files));
        let mut runtime = Runtime::default();
        let mut scopes = Vec::new();
        for statements in files {
            let (first, mut imported) = (runtime.declarations.len(), Vec::new());
            for lines in statements {
                if lines[0].starts_with("import") {
                    imported
                        .extend(lines.iter().flat_map(|line| words(line.split('"').next().unwrap_or(line))));
                    continue;
                }
                let head = lines[0].strip_prefix("export ").unwrap_or(lines[0]);
                let name = words(head.trim_start_matches("async ")).nth(1).unwrap_or_default();
                if head.len() < lines[0].len() {
                    runtime.exported.insert(name, runtime.declarations.len());
                }
                let text = [head].iter().chain(&lines[1..]).flat_map(|line| [line, "\n"]).collect();
                runtime.declarations.push(Declaration { name, text, scope: Default::default() });
            }
            scopes.push((first..runtime.declarations.len(), imported));
        }
        for (own, imported) in scopes {
            let imported = imported.into_iter().filter_map(|name| Some((name, *runtime.exported.get(name)?)));
            let scope = imported.chain(own.clone().map(|index| (runtime.declarations[index].name, index)));
            let scope = std::sync::Arc::new(scope.collect::<FxHashMap<_, _>>());
            runtime.declarations[own].iter_mut().for_each(|declaration| declaration.scope = scope.clone());
        }
        runtime
    }
}

fn in_evaluation_order(
    name: &str,
    seen: &mut FxHashSet<&'static str>,
    order: &mut Vec<Vec<Vec<&'static str>>>,
) {
    let Some(&(name, source)) = FILES.iter().find(|file| file.0 == name && seen.insert(file.0)) else {
        return;
    };
    let statements = statements(source);
    for import in statements.iter().filter(|lines| lines[0].starts_with("import")) {
        let specifier = import.last().and_then(|line| line.split('"').nth(1)).unwrap_or_default();
        in_evaluation_order(&resolve(name, specifier), seen, order);
    }
    order.push(statements);
}

/// The names of the runtime that emitted code uses, sorted. Its only literals are in double quotes.
pub fn names_used_by(code: &str) -> Vec<&'static str> {
    let code = code.replace("\\\\", "").replace("\\\"", "");
    let outside_literals = code.split('"').step_by(2).flat_map(words);
    let used: BTreeSet<_> =
        outside_literals.filter_map(|word| RUNTIME.exported.get_key_value(word)).collect();
    used.into_iter().map(|(&name, _)| name).collect()
}

/// The declarations of these names, and all that they need.
pub fn declarations<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut pending: Vec<usize> =
        names.into_iter().filter_map(|name| RUNTIME.exported.get(name).copied()).collect();
    let mut kept = BTreeSet::new();
    while let Some(index) = pending.pop() {
        if kept.insert(index) {
            let Declaration { text, scope, .. } = &RUNTIME.declarations[index];
            pending.extend(words(text).filter_map(|word| scope.get(word)));
        }
    }
    kept.into_iter().map(|index| RUNTIME.declarations[index].text.as_str()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_level_names_are_unique() {
        let mut names = FxHashSet::default();
        for declaration in &RUNTIME.declarations {
            assert!(names.insert(declaration.name), "{} is declared twice", declaration.name);
        }
    }

    #[test]
    fn only_declarations_stand_at_the_top_level() {
        for Declaration { text, .. } in &RUNTIME.declarations {
            let keywords = ["function", "async function", "class ", "const ", "let "];
            assert!(keywords.iter().any(|keyword| text.starts_with(keyword)), "{text}");
            assert!(!text.to_lowercase().contains("</script") && !text.contains("<!--"), "{text}");
        }
    }

    #[test]
    fn only_what_is_reached_is_kept() {
        assert_eq!(names_used_by(r#"finite(x.equal) + "\" concat \\" + isInt"#), ["finite", "isInt"]);
        let code = declarations(["finite"]);
        assert!(code.contains("function nonFinite(") && code.contains("class Fault "));
        assert!(!code.contains("function overflowOf("));
    }
}
