//! Aipo source text: tokens, syntax trees, diagnostics and formatting.

#![forbid(unsafe_code)]

pub mod ast;
mod diagnostic;
mod format;
mod habits;
mod lexer;
mod parser;
mod source;
mod span;

pub use diagnostic::{Appearance, Code, Diagnostic, Location, Severity, Suggestion};
pub use format::format;
pub use habits::foreign_word;
pub use lexer::{KEYWORDS, is_name_character};
pub use parser::{is_unfinished, parse, parse_range};
pub use source::{MAX_SOURCE_BYTES, Position, SourceFile, SourceMap};
pub use span::{FileId, Span};

/// How many errors the lexer, and then the parser, report in one file.
pub const MAX_ERRORS: usize = 200;

/// Which dialect a file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    User,
    /// The standard library: a top-level `let` or `var` is an item, and a keyword may name a method.
    Library,
}
