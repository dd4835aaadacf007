//! How a script ended, with the places that JavaScript reported traced back to the Aipo source.

use aipo_syntax::Span;
use serde::Deserialize;

use crate::Script;
use crate::layout::site_at;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ending {
    pub status: i32,
    pub fault: Option<Problem>,
    pub warnings: Vec<Problem>,
    /// The name that each call of `test` was given.
    pub test_names: Vec<String>,
}

/// A fault or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// With its prefix: `AIPO_RT_OVERFLOW`.
    pub code: String,
    pub message: String,
    /// The operation that faulted, or the place where the Failure was made.
    pub span: Option<Span>,
    /// The functions that were running, innermost first, and where.
    pub stack: Vec<(String, Span)>,
    pub notes: Vec<(String, Option<Span>)>,
}

/// An ending as `runtime/core/execute.js` gives it.
#[derive(Deserialize)]
pub struct Reported {
    status: i32,
    fault: Option<ReportedProblem>,
    warnings: Vec<ReportedProblem>,
    tests: Vec<String>,
}

#[derive(Deserialize)]
struct ReportedProblem {
    code: String,
    text: String,
    made: Option<[u32; 2]>,
    frames: Vec<[u32; 2]>,
    notes: Vec<ReportedNote>,
}

#[derive(Deserialize)]
struct ReportedNote {
    text: String,
    frames: Vec<[u32; 2]>,
}

impl Script<'_> {
    pub(crate) fn ending(&self, reported: Reported) -> Ending {
        Ending {
            status: reported.status,
            test_names: reported.tests,
            fault: reported.fault.map(|fault| self.problem(fault)),
            warnings: reported.warnings.into_iter().map(|warning| self.problem(warning)).collect(),
        }
    }

    fn problem(&self, reported: ReportedProblem) -> Problem {
        let site = |&place: &[u32; 2]| site_at(&self.mappings, place);
        // The calls that led to a Failure have ended by the time that it is uncaught.
        let places = reported.made.map_or(reported.frames, |made| vec![made]);
        let stack = places.iter().filter_map(site).map(|site| {
            let name = match self.program.functions[site.function].name.as_str() {
                "" => "<fn>",
                name => name,
            };
            (name.to_owned(), site.span)
        });
        let note = |note: ReportedNote| (note.text, note.frames.iter().find_map(site).map(|site| site.span));
        Problem {
            code: format!("AIPO_RT_{}", reported.code),
            message: reported.text,
            span: places.iter().find_map(site).map(|site| site.span),
            stack: stack.collect(),
            notes: reported.notes.into_iter().map(note).collect(),
        }
    }
}
