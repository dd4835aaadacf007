//! Which values are still needed at the start of each block.

use cranelift_entity::SecondaryMap;

use super::uses::{self, ExitUses};
use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, Graph, Id};

#[derive(Clone, Copy)]
pub struct Live {
    pub id: Id,
    /// Something other than an exit needs it.
    pub is_used: bool,
}

/// Walks back from each use of a value to its definition.
pub fn live_in(graph: &Graph, cfg: &Cfg, exits: &ExitUses) -> SecondaryMap<BlockId, Vec<Live>> {
    let mut all_uses: Vec<(Id, bool, BlockId)> = Vec::new();
    for &block in &cfg.order {
        let mut note = |id: Id, by_exit| {
            all_uses.extend((graph[id].block != Some(block)).then_some((id, by_exit, block)))
        };
        let (nodes, end) = (&graph.blocks[block].nodes, &graph.blocks[block].end);
        nodes.iter().for_each(|id| uses::of_node(graph, *id, &mut |used| note(used, false)));
        uses::of_end(graph, end, &mut |used| note(used, false));
        let mut states: Vec<_> =
            nodes.iter().filter_map(|id| graph[*id].op.state()).chain(graph.exit_of(end)).collect();
        states.dedup();
        states.into_iter().flat_map(|state| exits.of(Some(state))).for_each(|used| note(*used, true));
    }
    all_uses.sort_unstable();
    let (mut live_in, mut work) = (SecondaryMap::<BlockId, Vec<Live>>::new(), Vec::new());
    for (id, by_exit, block) in all_uses {
        work.push(block);
        while let Some(block) = work.pop() {
            if graph[id].block != Some(block) && live_in[block].last().is_none_or(|last| last.id != id) {
                live_in[block].push(Live { id, is_used: !by_exit });
                work.extend(&cfg.predecessors[block]);
            }
        }
    }
    live_in
}
