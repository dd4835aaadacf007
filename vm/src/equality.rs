//! `==`.

use aipo_compiler::hir::Program;

use crate::fault::Outcome;
use crate::value::Value;

/// Faults only if the values nest too deeply.
pub fn equal(_: &Program, a: Value, b: Value) -> Outcome<bool> {
    Ok(match (a.as_str(), b.as_str(), a.as_number(), b.as_number()) {
        (Some(a), Some(b), ..) => a.equals(b),
        (.., Some(a), Some(b)) => a == b,
        _ => a == b,
    })
}
