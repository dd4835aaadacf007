//! Checks Aipo programs and lowers them to HIR.
//!
//! A [`Compiler`] loads a file and its imports through a [`Loader`], declares every module's items,
//! and then checks and lowers each body in one walk. Items of the standard [`Library`] are parsed
//! and lowered only when something names them.

#![forbid(unsafe_code)]

mod check;
mod compiler;
mod graph;
mod hindsight;
pub mod hir;
mod library;
mod loader;
mod lower;
mod packages;
mod tables;

pub use compiler::{Compiled, Compiler, Definition, InvalidHostName, MarkedTest, Mode};
use library::LIBRARY_FILE;
pub use library::Library;
pub use loader::{FileLoader, Loader, MemoryLoader, read_source};
pub use packages::is_package_name;
