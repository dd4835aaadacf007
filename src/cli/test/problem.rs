//! Why a test failed, and where.

use aipo::{Code, Fault, Location, Program};

/// How many of the calls that led to a fault are shown.
const SHOWN_CALLS: usize = 5;

pub struct Problem {
    pub message: String,
    /// Lines that follow the message.
    pub details: Vec<String>,
}

impl Problem {
    /// With the line of source at a place.
    pub fn at(message: &str, location: Option<Location>, program: &Program) -> Problem {
        let quote = |location: Location| {
            let file = program.sources().files().find(|file| file.name == location.file)?;
            let line: String =
                file.text.lines().nth(location.line as usize - 1)?.trim().chars().take(200).collect();
            Some(format!("at {location}: {line}"))
        };
        Problem { message: message.to_owned(), details: location.and_then(quote).into_iter().collect() }
    }

    pub fn of_fault(fault: Fault, program: &Program) -> Problem {
        let message = match fault.code {
            Code::FailureUncaught => {
                fault.message.strip_prefix("uncaught failure: ").unwrap_or(&fault.message)
            }
            _ => &fault.report.diagnostics()[0].message,
        };
        let mut problem = Problem::at(message, fault.location, program);
        // The top level's only part is the call of `test`.
        let callers = fault.stack.iter().skip(1).filter(|frame| frame.function != "<top level>");
        problem
            .details
            .extend(callers.take(SHOWN_CALLS).map(|frame| format!("called from {}", frame.location)));
        problem.details.extend(fault.notes);
        problem
    }

    pub fn describe(&self) -> String {
        self.details.iter().fold(self.message.clone(), |text, line| text + "\n" + line)
    }
}
