//! Finds what a misspelt name was meant to be.

use aipo_syntax::Diagnostic;
use aipo_syntax::ast::Ident;

/// Comparing two names takes the product of their lengths.
const LONGEST: usize = 64;

/// What people used to other languages write, and how Aipo says it.
const HABITS: &[(&[&str], &str)] = &[
    (&["print", "println", "puts", "echo"], "io.println"),
    (&["str"], "String"),
    (&["assert"], "expect.true"),
    (&["min"], "math.min"),
    (&["max"], "math.max"),
    (&["abs"], "math.abs"),
    (&["sqrt"], "math.sqrt"),
];

const MEMBER_HABITS: &[(&[&str], &str)] = &[
    (&["push", "append"], "add"),
    (&["pop"], "remove_last"),
    (&["length", "size"], "len"),
    (&["includes", "has"], "contains"),
    (&["index_of", "indexOf", "index"], "find"),
    (&["strip"], "trim"),
];

pub fn habit(name: &str) -> Option<&'static str> {
    HABITS.iter().find(|(foreign, _)| foreign.contains(&name)).map(|(_, ours)| *ours)
}

/// Adds the candidate that is nearest to the name, if one is near enough.
pub fn suggest<'a>(
    diagnostic: Diagnostic,
    name: &Ident,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let written = name.text.to_lowercase();
    let allowed = written.chars().count().div_ceil(3).min(3).min(written.chars().count() - 1);
    let translated = MEMBER_HABITS.iter().find(|(foreign, _)| foreign.contains(&name.text.as_str()));
    let distance = |candidate: &str| match translated {
        Some((_, ours)) if *ours == candidate => 0,
        _ => strsim::osa_distance(&written, &candidate.to_lowercase()),
    };
    let nearest = candidates
        .into_iter()
        .filter(|candidate| *candidate != name.text && candidate.len().max(written.len()) <= LONGEST)
        .map(|candidate| (distance(candidate), candidate))
        .min();
    match nearest {
        Some((distance, nearest)) if distance <= allowed => {
            diagnostic.with_suggestion(name.span, "did you mean", nearest)
        }
        _ => diagnostic,
    }
}
