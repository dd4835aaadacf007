//! Aipo source text: tokens, syntax trees, diagnostics and formatting.

#![forbid(unsafe_code)]

mod span;

pub use span::{FileId, Span};
