//! Decides where each value is computed, and which values stay in registers.
//!
//! Cranelift's optimiser is off. It would hoist even constants out of loops, and its register allocator
//! weighs a use by an exit as it does any other. So the code reaches it with few enough values live that
//! it seldom has to spill.

mod addresses;
mod liveness;
mod residents;
mod schedule;
pub mod uses;

pub use addresses::needs_barrier;
use cranelift_entity::SecondaryMap;
pub use liveness::Live;
pub use residents::{REGISTERS, Region};
use rustc_hash::FxHashMap;

use crate::ir::cfg::{Cfg, Nesting};
use crate::ir::{BlockId, Graph, Id};

pub struct Placement {
    pub cfg: Cfg,
    pub nesting: Nesting,
    /// The values that each block takes over, other than its parameters.
    pub live_in: SecondaryMap<BlockId, Vec<Live>>,
    /// By a loop's header, or the entry for what lies in no loop.
    pub regions: FxHashMap<BlockId, Region>,
    /// For each call, the values that stay in registers during it.
    pub kept: FxHashMap<Id, Vec<Id>>,
    pub exit_uses: uses::ExitUses,
}

impl Placement {
    /// Afterwards the blocks list only the nodes that have code of their own.
    pub fn of(graph: &mut Graph) -> Placement {
        let cfg = Cfg::new(graph);
        let nesting = Nesting::new(&cfg);
        addresses::run(graph, &cfg);
        let exit_uses = uses::ExitUses::new(graph, &cfg);
        schedule::run(graph, &cfg, &nesting, &exit_uses);
        let live_in = liveness::live_in(graph, &cfg, &exit_uses);
        let (regions, kept) = Default::default();
        let mut placement = Placement { cfg, nesting, live_in, regions, kept, exit_uses };
        residents::choose(graph, &mut placement);
        placement
    }

    pub fn region(&self, block: BlockId) -> &Region {
        &self.regions[&self.nesting.header(block)]
    }
}
