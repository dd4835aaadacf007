//! Runs tasks.
//!
//! `fast` is the dispatch loop, with the common case of each instruction. `general` gives every
//! instruction its whole meaning. Whatever moves between frames, or between tiers, is a `Flow`.

mod bind;
mod common_cases;
mod fast;
mod flow;
mod frames;
mod general;
mod switch;

pub(crate) use bind::Bound;
pub(crate) use flow::Flow;
pub use frames::{Context, MAX_DEPTH};
pub(crate) use frames::{Cursor, FRAME_HEADER, Frame};
