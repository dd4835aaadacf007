//! Aipo's values, heap, bytecode and interpreter, and the hook for a native tier.
//!
//! `unsafe` is confined to `heap`, `object`, `interpreter`, `native` and the primitives' adapter.

pub mod bytecode;
pub mod contents;
pub mod display;
pub mod equality;
pub mod fault;
pub mod float_text;
pub mod heap;
pub mod host;
mod int_text;
pub mod interpreter;
mod journal;
pub mod keys;
pub mod kinds;
pub mod layouts;
pub mod limits;
mod link;
pub mod native;
pub mod object;
pub mod operators;
pub mod primitives;
pub mod tasks;
pub mod trace;
pub mod value;
mod vm;

pub use fault::{Activation, Fault, Outcome, Stop};
pub use host::{Grants, Host, TestPlan};
pub use limits::{Limits, Signals};
pub use link::{Member, Routine};
pub use value::Value;
pub use vm::{HostFunction, Options, Vm};
