//! Aipo source text: tokens, syntax trees, diagnostics and formatting.

#![forbid(unsafe_code)]

pub mod ast;
mod diagnostic;
mod source;
mod span;

pub use diagnostic::{Code, Diagnostic, Severity, Suggestion};
pub use source::{MAX_SOURCE_BYTES, Position, SourceFile, SourceMap};
pub use span::{FileId, Span};

/// Which dialect a file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    User,
    /// The standard library: a top-level `let` or `var` is an item, and a keyword may name a method.
    Library,
}
