//! What a loop may change, and how boldly its guards may be moved before it.

use crate::ir::cfg::{Cfg, Loop};
use crate::ir::{BlockId, Effects, End, Graph, Id, Location, Op, StateId};

pub struct LoopEffects {
    pub clobbered: Effects,
    pub stores: Vec<(Location, Id)>,
}

impl LoopEffects {
    pub fn of(graph: &Graph, the_loop: &Loop) -> LoopEffects {
        let mut effects = LoopEffects { clobbered: Effects::VOLATILE, stores: Vec::new() };
        for &id in the_loop.blocks.iter().flat_map(|block| &graph.blocks[*block].nodes) {
            effects.clobbered = effects.clobbered | graph[id].op.clobbers();
            if let Op::Store(location) = graph[id].op {
                effects.stores.push((location, id));
            }
        }
        effects
    }
}

/// Where a guard of a block may leave to if it is tested before the loop instead.
///
/// There it may fail although the block would not have run. If that keeps happening, the next
/// compilation is warier: first of blocks that not every iteration runs, and then of all.
pub fn early_exit(graph: &Graph, cfg: &Cfg, the_loop: &Loop, block: BlockId) -> Option<StateId> {
    early_exit_given(graph, cfg, the_loop, block, |id| !the_loop.contains(graph[id].block))
}

/// The same, given which values the loop does not change.
pub fn early_exit_given(
    graph: &Graph,
    cfg: &Cfg,
    the_loop: &Loop,
    block: BlockId,
    is_fixed: impl Fn(Id) -> bool,
) -> Option<StateId> {
    let header = &graph.blocks[the_loop.header];
    let entry = header.entry?;
    let often = graph.blocks[block].frequency >= 0.1 * header.frequency && !graph.blocks[block].cold;
    // A test that the loop does not change may be just what keeps the guard from failing.
    let decides = |above: &BlockId| matches!(graph.blocks[*above].end, End::Branch(condition, _) if is_fixed(condition));
    let often = often
        && !cfg
            .dominators(block)
            .take_while(|above| the_loop.contains(Some(*above)))
            .any(|above| decides(&above));
    let always = || the_loop.latches.iter().all(|latch| cfg.dominates(block, *latch));
    (entry.misses < 1 && often || entry.misses < 2 && always()).then_some(entry.state)
}
