//! Diagnostics together with the sources that they point into.

use std::fmt;

use aipo_syntax::{Appearance, Code, Diagnostic, Location, SourceMap};
use aipo_vm::Vm;

/// Errors or warnings, ready to be shown. It displays as plain text with excerpts of the source.
#[derive(Clone, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    sources: SourceMap,
}

impl Report {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>, sources: &SourceMap) -> Report {
        Report { diagnostics, sources: sources.clone() }
    }

    /// The warnings of a run on another engine.
    #[doc(hidden)]
    pub fn of_warnings(warnings: &[aipo_vm::Fault], sources: &SourceMap) -> Report {
        let diagnose = |warning: &aipo_vm::Fault| {
            Some(Diagnostic::new(Code::from_name(&warning.code)?, warning.span, &warning.message))
        };
        Report::new(warnings.iter().filter_map(diagnose).collect(), sources)
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The file, line and column of one of this report's diagnostics.
    pub fn location(&self, diagnostic: &Diagnostic) -> Option<Location> {
        diagnostic.span.map(|span| self.sources.locate(span))
    }

    /// Text for people, as `aipo check` prints it.
    pub fn render(&self, appearance: Appearance) -> String {
        self.diagnostics.iter().map(|diagnostic| diagnostic.render(&self.sources, appearance)).collect()
    }

    /// One JSON object on each line, as `aipo check --message-format jsonl` prints it.
    pub fn to_json_lines(&self) -> String {
        self.diagnostics.iter().map(|diagnostic| diagnostic.to_json(&self.sources) + "\n").collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(Appearance::default()).trim_end())
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Takes the warnings about tasks that failed with nothing to await them.
pub(crate) fn unobserved_failures(vm: &mut Vm) -> Vec<Diagnostic> {
    let failures = vm.take_unobserved_failures().into_iter();
    failures.map(|failure| Diagnostic::new(Code::UnobservedFailure, failure.span, failure.message)).collect()
}
