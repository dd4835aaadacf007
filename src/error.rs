//! All that can go wrong in a call of this crate.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use aipo_syntax::{Code, Diagnostic, Location, SourceMap};
use aipo_vm::Stop;

use crate::{ConversionError, Report};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source has errors. The report has its warnings too.
    #[error("{0}")]
    Compile(Report),
    /// The running code and all its tasks were stopped.
    #[error("{}", .0.report)]
    Fault(Box<Fault>),
    /// The code called `env.exit`, or the reader of its output went away.
    #[error("the program exited with status {0}")]
    Exit(i32),
    /// The function or task gave a Failure with this message.
    #[error("{0}")]
    Failure(String),
    /// The task that was asked about.
    #[error("the task was cancelled")]
    Cancelled,
    /// A name is not defined, or cannot be registered.
    #[error("{0}")]
    Name(String),
    #[error(transparent)]
    Conversion(#[from] ConversionError),
    #[error("cannot read '{}': {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
}

impl Error {
    /// The code of the fault, or of the first error in the source.
    pub fn code(&self) -> Option<Code> {
        match self {
            Error::Compile(report) => {
                report.diagnostics().iter().find(|found| found.is_error()).map(|found| found.code)
            }
            Error::Fault(fault) => Some(fault.code),
            _ => None,
        }
    }

    #[cold]
    pub(crate) fn stopped(stop: Stop, sources: &SourceMap) -> Error {
        match stop {
            Stop::Fault(fault) => Error::Fault(Box::new(Fault::new(&fault, sources))),
            Stop::Exit(status) => Error::Exit(status),
            Stop::Suspend => unreachable!("the scheduler takes every suspension"),
        }
    }
}

/// An error that Aipo code cannot catch, or a Failure that it did not.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fault {
    pub code: Code,
    pub message: String,
    /// The operation that faulted, or the place where the Failure was made.
    pub location: Option<Location>,
    /// Innermost first.
    pub stack: Vec<Frame>,
    /// Further remarks, such as the flag that grants a capability.
    pub notes: Vec<String>,
    pub report: Report,
}

/// A function that was running, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: String,
    pub location: Location,
}

/// How many of the innermost frames a report shows, and how many of the outermost.
const SHOWN_FRAMES: (usize, usize) = (12, 4);

impl Fault {
    #[doc(hidden)]
    pub fn new(fault: &aipo_vm::Fault, sources: &SourceMap) -> Fault {
        let mut stack: Vec<Frame> = Vec::with_capacity(fault.stack.len());
        // Finding a column takes as long as the line is, and a recursion repeats a few places.
        let mut located = HashMap::new();
        for activation in &fault.stack {
            let location = located.entry(activation.span).or_insert_with(|| sources.locate(activation.span));
            stack.push(Frame { function: activation.function.clone(), location: location.clone() });
        }
        let mut diagnostic = diagnose(fault, sources);
        let notes = diagnostic.notes.clone();
        diagnostic.notes.splice(0..0, stack_notes(&stack));
        Fault {
            code: diagnostic.code,
            message: fault.message.clone(),
            location: fault.span.map(|span| sources.locate(span)),
            stack,
            notes,
            report: Report::new(vec![diagnostic], sources),
        }
    }
}

/// A fault without its call stack.
fn diagnose(fault: &aipo_vm::Fault, sources: &SourceMap) -> Diagnostic {
    let code = Code::from_name(&fault.code).expect("every fault code is in the table");
    let mut diagnostic = Diagnostic::new(code, fault.span, fault.to_string());
    diagnostic.notes.extend(fault.notes.iter().map(|(note, span)| match span {
        Some(span) => format!("{note} at {}", sources.locate(*span)),
        None => note.clone(),
    }));
    diagnostic
}

fn stack_notes(stack: &[Frame]) -> Vec<String> {
    let note = |frame: &Frame| format!("in {} at {}", frame.function, frame.location);
    let (inner, outer) = SHOWN_FRAMES;
    if stack.len() <= inner + outer + 1 {
        return stack.iter().map(note).collect();
    }
    let gap = format!("... {} more calls", stack.len() - inner - outer);
    stack[..inner]
        .iter()
        .map(note)
        .chain([gap])
        .chain(stack[stack.len() - outer..].iter().map(note))
        .collect()
}
