//! The static checks that stand on their own. Lowering calls them, and makes the rest as it goes.

pub mod arguments;
pub mod conformance;
pub mod literals;
pub mod returns;
pub mod spelling;
