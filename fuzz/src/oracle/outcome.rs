//! What one run did, and how it differs from another.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Engine;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub stdout: String,
    pub ending: Ending,
    /// The opcodes that the run did not compile to native code, and the exits from native code
    /// that it did not take. `None` for an engine without a JIT.
    pub unreached: Option<BTreeSet<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Finished,
    Exited(i32),
    Faulted {
        code: String,
        message: String,
        /// The place, then the call stack. JavaScript and formatted text are not held to them.
        places: Vec<String>,
    },
    /// It does not pass `check`.
    Rejected(String),
    /// It ran out of fuel or memory. If the reference does, no other engine runs the program.
    TooCostly,
    Crashed(String),
    Hung,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symptom {
    Crash,
    Hang,
    Output,
    Ending,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub engine: Engine,
    pub symptom: Symptom,
    pub detail: String,
}

impl Outcome {
    pub(super) fn of(ending: Ending) -> Outcome {
        Outcome { ending, ..Outcome::default() }
    }

    pub(super) fn difference(&self, engine: Engine, expected: &Outcome) -> Option<Difference> {
        let (symptom, detail) = match &self.ending {
            Ending::Crashed(how) => (Symptom::Crash, format!("crashed: {how}")),
            Ending::Hung => (Symptom::Hang, "did not end".to_owned()),
            ending if !ending.agrees_with(&expected.ending, engine) => {
                (Symptom::Ending, format!("expected the ending {:?}, got {ending:?}", expected.ending))
            }
            _ => (Symptom::Output, first_difference(&expected.stdout, &self.stdout)?),
        };
        Some(Difference { engine, symptom, detail })
    }
}

impl Ending {
    fn agrees_with(&self, expected: &Ending, engine: Engine) -> bool {
        match (self, expected) {
            (
                Ending::Faulted { code, message, .. },
                Ending::Faulted { code: same_code, message: same_message, .. },
            ) if matches!(engine, Engine::Js | Engine::Formatted) => {
                (code, message) == (same_code, same_message)
            }
            _ => self == expected,
        }
    }
}

fn first_difference(expected: &str, actual: &str) -> Option<String> {
    let (mut expected, mut actual) = (expected.split_inclusive('\n'), actual.split_inclusive('\n'));
    let pairs =
        std::iter::from_fn(|| Some((expected.next(), actual.next())).filter(|pair| *pair != (None, None)));
    let (number, (wanted, got)) = (1..).zip(pairs).find(|(_, (wanted, got))| wanted != got)?;
    let quoted = |line: Option<&str>| {
        line.map_or("nothing".to_owned(), |line| format!("{:?}", &line[..line.floor_char_boundary(200)]))
    };
    Some(format!("line {number} of the output: expected {}, got {}", quoted(wanted), quoted(got)))
}
