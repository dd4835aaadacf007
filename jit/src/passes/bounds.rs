//! Checks once, before a loop, that the last position that it may reach is within a length.

use super::loop_effects::early_exit;
use crate::ir::cfg::{Cfg, Nesting};
use crate::ir::{Claim, Comparison, Graph, Id, IntOp, LoopEntry, Op};

/// A guard that a position is within a length, where it is known to be from 0 to below `ceiling + offset`.
pub struct Bounded {
    pub guard: Id,
    pub length: Id,
    pub ceiling: Id,
    pub offset: i64,
}

pub fn hoist(graph: &mut Graph, cfg: &Cfg, nesting: &Nesting, guards: &[Bounded]) {
    let mut checked = Vec::new();
    for &Bounded { guard, length, ceiling, offset } in guards {
        let Some((block, the_loop)) =
            graph[guard].block.and_then(|block| Some((block, nesting.innermost(block)?)))
        else {
            continue;
        };
        // A loop that ends early, or skips its last positions, loses it.
        let bet = graph.bet_on(guard, Claim::LastPosition);
        let is_bold = |entry: LoopEntry| entry.misses == 0 && !graph.is_lost(bet, entry.state);
        let is_first_try = graph.blocks[the_loop.header].entry.is_some_and(is_bold);
        let are_fixed = [length, ceiling].iter().all(|id| !the_loop.contains(graph[*id].block));
        let is_always_run = the_loop.latches.iter().all(|latch| cfg.dominates(block, *latch));
        let Some(state) =
            early_exit(graph, cfg, the_loop, block).filter(|_| is_first_try && are_fixed && is_always_run)
        else {
            continue;
        };
        let (preheader, key) = (the_loop.preheader, (the_loop.header, length, ceiling, offset));
        if !checked.contains(&key) {
            let offset = graph.int(offset);
            let end = graph.append(preheader, Op::Int(IntOp::Add), &[ceiling, offset]);
            let is_within = graph.append(preheader, Op::Compare(Comparison::LessEqual), &[end, length]);
            graph.append_bet(preheader, Op::Guard(true, state), is_within, bet);
            checked.push(key);
        }
        graph.cancel(guard);
    }
}
