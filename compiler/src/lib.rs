//! Checks Aipo programs and lowers them to HIR.

#![forbid(unsafe_code)]

pub mod hir;
