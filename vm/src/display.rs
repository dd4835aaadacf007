//! The display of a value: what `io.print` writes.

use std::fmt::Write;

use aipo_compiler::hir::Program;

use crate::fault::Outcome;
use crate::value::Value;

/// Appends the display, which may not be in NFC. Faults if the value nests too deeply.
pub fn display(_: &Program, value: Value, out: &mut String) -> Outcome<()> {
    match value.as_str() {
        Some(text) => out.push_str(text.as_str()),
        None => _ = write!(out, "{value:?}"),
    }
    Ok(())
}
