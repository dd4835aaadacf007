//! Why running stops early, and the wording of the faults that several operations share.

use std::fmt::Display;

use aipo_syntax::Span;

use crate::interpreter::MAX_DEPTH;
use crate::object::MAX_LENGTH;

pub type Outcome<T> = Result<T, Stop>;

#[derive(Clone, Debug)]
pub enum Stop {
    Fault(Box<Fault>),
    /// The running task waits. Only a primitive that is declared `suspends` gives this.
    Suspend,
    /// The program ends with this status, and no report.
    Exit(i32),
}

/// An error that no handler sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// With its prefix: `AIPO_RT_OVERFLOW`.
    pub code: String,
    pub message: String,
    /// The operation that faulted, or the place where an uncaught Failure was made.
    pub span: Option<Span>,
    /// Innermost first, without library frames.
    pub stack: Vec<Activation>,
    /// Further remarks, each perhaps about a place.
    pub notes: Vec<(String, Option<Span>)>,
}

/// A function that was running, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Activation {
    /// `<top level>` for a module body, `<fn>` for an anonymous function.
    pub function: String,
    pub span: Span,
}

impl Fault {
    pub const UNCAUGHT: &str = "AIPO_RT_FAILURE_UNCAUGHT";

    /// `code` comes without `AIPO_RT_`.
    pub fn new(code: &str, message: impl Into<String>) -> Fault {
        let (code, message) = (format!("AIPO_RT_{code}"), message.into());
        Fault { code, message, span: None, stack: Vec::new(), notes: Vec::new() }
    }
}

/// The one-line report.
impl Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let kind = if self.code == Fault::UNCAUGHT { "failure" } else { "fault" };
        write!(out, "runtime {kind} [{}]: {}", self.code, self.message)
    }
}

impl std::error::Error for Fault {}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Fault(Box::new(fault))
    }
}

impl Stop {
    /// `code` comes without `AIPO_RT_`.
    #[cold]
    pub fn fault(code: &str, message: impl Into<String>) -> Stop {
        Fault::new(code, message).into()
    }

    #[cold]
    pub fn mismatch(expected: impl Display, found: impl Display) -> Stop {
        Stop::fault("TYPE_MISMATCH", format!("expected {expected}, found {found}"))
    }

    #[cold]
    pub fn overflow(exact: impl Display) -> Stop {
        Stop::fault("OVERFLOW", format!("integer overflow: {exact} exceeds integer range ±(2^53 - 1)"))
    }

    #[cold]
    pub fn non_finite() -> Stop {
        Stop::fault("NON_FINITE_FLOAT", "non-finite float result (NaN or Inf)")
    }

    #[cold]
    pub fn out_of_range(index: i64, length: impl Display) -> Stop {
        Stop::fault("INDEX_OUT_OF_RANGE", format!("index {index} out of range (length {length})"))
    }

    #[cold]
    pub fn locked() -> Stop {
        Stop::fault("MUTATION_DURING_ITERATION", "structural collection mutation during iteration")
    }

    #[cold]
    pub fn too_long(length: usize) -> Stop {
        Stop::fault("OVERFLOW", format!("a result of length {length} exceeds the limit of {MAX_LENGTH}"))
    }

    #[cold]
    pub(crate) fn too_deep() -> Stop {
        Stop::fault("OVERFLOW", format!("call depth limit {MAX_DEPTH} exceeded"))
    }
}
