//! `aipo explain`. The text is the manual's page on diagnostics, whose examples are tested.

use super::{Exit, Outcome, console};

const MANUAL: &str = include_str!("../../docs/diagnostics.md");

#[derive(clap::Args)]
pub struct Args {
    /// A code such as AIPO_SEM_UNKNOWN_NAME; its last words are enough
    code: Option<String>,
}

/// Each code with its explanation.
fn sections() -> impl Iterator<Item = (&'static str, &'static str)> {
    MANUAL.split("\n## ").skip(1).filter_map(|section| section.split_once('\n'))
}

pub fn execute(args: &Args) -> Outcome {
    let Some(given) = &args.code else {
        return console::print(&sections().map(|(code, _)| format!("{code}\n")).collect::<String>());
    };
    let wanted = format!("_{}", given.trim_matches(['[', ']']).to_uppercase());
    let found: Vec<_> = sections().filter(|(code, _)| format!("_{code}").ends_with(&wanted)).collect();
    if found.is_empty() {
        return Err(Exit::Usage(format!("there is no code '{given}'; `aipo explain` lists them")));
    }
    let texts: Vec<_> = found.into_iter().map(|(code, text)| format!("{code}\n{}", plain(text))).collect();
    console::print(&texts.join("\n"))
}

/// Indents the examples, in place of their fences.
fn plain(markdown: &str) -> String {
    let (mut text, mut in_example) = (String::new(), false);
    for line in markdown.trim_end().lines() {
        if line.starts_with("```") {
            in_example = !in_example;
        } else {
            text.extend([if in_example && !line.is_empty() { "    " } else { "" }, line, "\n"]);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_code_is_explained() {
        for code in aipo_syntax::Code::ALL {
            assert!(super::sections().any(|(name, _)| name == code.name()), "{code}");
        }
    }
}
