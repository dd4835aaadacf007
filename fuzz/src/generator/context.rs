//! What the code being written may do, and how much of the budget it uses.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Abilities: u8 {
        const RAISE = 1;
        const RESIZE = 1 << 1;
        const SUSPEND = 1 << 2;
        const CALL = 1 << 3;
        const INDIRECT = 1 << 4;
        const BREAK = 1 << 5;
        const RETURN = 1 << 6;
        const HAZARD = 1 << 7;
    }
}

#[derive(Clone, Copy)]
pub struct Context {
    pub abilities: Abilities,
    /// How many times the code may run for each run of the function or round that holds it.
    pub repeats: u32,
    /// How many more levels of expressions, and of blocks, may follow.
    pub expression_depth: u8,
    pub block_depth: u8,
}

/// A change of context, written between backticks in the grammar.
#[derive(Clone, Copy)]
pub struct Change {
    pub grants: Abilities,
    pub revokes: Abilities,
    pub repeats: u32,
}

impl Context {
    pub fn apply(&mut self, change: Change) {
        self.abilities = (self.abilities | change.grants) - change.revokes;
        self.repeats = self.repeats.saturating_mul(change.repeats);
    }
}
