//! A differential fuzzer for Aipo's engines.
//!
//! [`generate`] makes a program from a seed. An oracle runs it on several engines, in a worker
//! process that may crash or hang, and compares each with the interpreter. [`shrink`] makes a
//! program with a difference small. A [`Campaign`] does all three on every core.
//!
//! This crate runs no Aipo code itself: the worker is the `aipo` command, which calls [`serve`].

#![forbid(unsafe_code)]

mod campaign;
mod case;
mod generator;
mod oracle;
mod shrinker;

pub use campaign::{Campaign, Finding, Totals};
pub use case::Case;
pub use generator::generate;
pub use oracle::{Difference, Ending, Engine, Machine, Outcome, Symptom, WorkerCommand, serve};
pub use shrinker::shrink;
