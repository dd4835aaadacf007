//! Makes a program smaller while it keeps showing something.

mod edits;

use rustc_hash::FxHashSet;

use crate::Case;

/// `still_shows` tests a candidate, or gives `None` to stop with the smallest so far.
pub fn shrink(mut case: Case, mut still_shows: impl FnMut(&Case) -> Option<bool>) -> Case {
    if let Some(module) = &case.module {
        let merged = Case { main: case.main.replace(Case::IMPORT, module), module: None };
        if still_shows(&merged) == Some(true) {
            case = merged;
        }
    }
    loop {
        let before = case.clone();
        let main = shrink_text(&case.main, |text| {
            still_shows(&Case { main: text.into(), module: case.module.clone() })
        });
        let module = (case.module.as_deref()).map(|module| {
            shrink_text(module, |text| still_shows(&Case { main: main.clone(), module: Some(text.into()) }))
        });
        case = Case { main, module };
        if case == before {
            return case;
        }
    }
}

/// Tries each edit once. One that fails now may succeed in a later pass.
fn shrink_text(text: &str, mut still_shows: impl FnMut(&str) -> Option<bool>) -> String {
    let (mut text, mut tried) = (text.to_owned(), FxHashSet::default());
    'pass: loop {
        for edit in edits::edits(&text) {
            let identity = edit.identity(&text);
            if tried.contains(&identity) {
                continue;
            }
            let candidate = without_blank_lines(&edit.applied_to(&text));
            match still_shows(&candidate) {
                None => return text,
                Some(false) => _ = tried.insert(identity),
                Some(true) => {
                    text = candidate;
                    continue 'pass;
                }
            }
        }
        return text;
    }
}

fn without_blank_lines(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.trim().is_empty()).collect()
}
