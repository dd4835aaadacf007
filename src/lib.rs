//! A runtime for the Aipo language, to embed in Rust programs.

#![forbid(unsafe_code)]

mod config;
mod error;
mod output;
mod program;
mod report;
mod run;

pub use aipo_compiler::{FileLoader, Loader, MemoryLoader};
pub use aipo_syntax::{Appearance, Code, Diagnostic, Location};
pub use aipo_vm::host::Grants;
#[doc(hidden)]
pub use config::Debugging;
pub use config::{Config, Interrupt};
pub use error::{Error, Fault, Frame, Result};
pub use output::{Capture, Output};
pub use program::Program;
pub use report::Report;
pub use run::Run;
