#![doc = include_str!("../docs/embedding.md")]
#![forbid(unsafe_code)]

mod config;
mod error;
mod host_function;
mod output;
mod program;
mod report;
mod run;
mod runtime;
mod values;

pub use aipo_compiler::{FileLoader, Loader, MemoryLoader};
pub use aipo_syntax::{Appearance, Code, Diagnostic, Location};
pub use aipo_vm::host::Grants;
#[doc(hidden)]
pub use config::Debugging;
pub use config::{Config, Interrupt};
pub use error::{Error, Fault, Frame, Result};
pub use host_function::{HostFunction, HostResult};
pub use output::{Capture, Output};
pub use program::Program;
pub use report::Report;
pub use run::Run;
pub use runtime::{Callee, Runtime};
pub use values::{Arguments, ConversionError, FromValue, Handle, IntoValue, Pending};
