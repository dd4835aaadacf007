//! The checked, desugared program that every back end starts from.
//!
//! Names are resolved, arguments of known callees are bound, and every failure check point,
//! default, contract, hook call and commit is explicit. The library functions that the program
//! names are in it as ordinary functions. A tree is only as deep as its source nests: long chains
//! are cut into statements.

mod program;
mod tree;

pub use program::*;
pub use tree::*;

use cranelift_entity::entity_impl;

/// The largest Int. The smallest is its negation.
pub const MAX_INT: i64 = (1 << 53) - 1;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

ids! {
    /// A function, method, closure body, hook or module body.
    FuncId "fn";
    /// A parameter, local variable or temporary. Unique in the whole program.
    LocalId "local";
    /// A module variable.
    GlobalId "global";
    /// A struct, an enum or one variant of an enum.
    TypeId "type";
    /// An interface.
    InterfaceId "interface";
    /// A primitive that the program uses.
    PrimId "prim";
    /// An interned member or parameter name.
    Symbol "symbol";
}
