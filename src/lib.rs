//! A runtime for the Aipo language, to embed in Rust programs.

#![forbid(unsafe_code)]

mod error;
mod program;
mod report;

pub use aipo_compiler::{FileLoader, Loader, MemoryLoader};
pub use aipo_syntax::{Appearance, Code, Diagnostic, Location};
pub use error::{Error, Result};
pub use program::Program;
pub use report::Report;
