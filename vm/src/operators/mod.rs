//! The full meaning of each operator, faults and messages included.
//!
//! The interpreter and native code have fast paths only, and come here for the rest. An operator
//! gives a Failure as its value; whether that is raised is the caller's business.

mod access;
mod arithmetic;
mod iteration;
mod text;

pub use access::Callee;
pub(crate) use access::slice_bounds;
pub use arithmetic::compare_ints;
pub(crate) use iteration::Element;
