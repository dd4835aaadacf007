//! Moves each computation down to the last place that serves all its uses, but never into a loop.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::uses::{self, ExitUses};
use crate::ir::cfg::{Cfg, Nesting};
use crate::ir::{BlockId, Graph, Id, Op};

fn can_move(op: Op) -> bool {
    match op {
        Op::Register(..) => true,
        Op::Load(..) | Op::Frame | Op::Context | Op::SameText => false,
        _ => op.is_pure(),
    }
}

pub fn run(graph: &mut Graph, cfg: &Cfg, nesting: &Nesting, exits: &ExitUses) {
    let mut latest = SecondaryMap::<Id, Option<BlockId>>::new();
    let mut arrivals = SecondaryMap::<BlockId, Vec<Id>>::new();
    // These wait within their block too, until something uses them.
    let mut waiting = EntitySet::new();
    for &block in cfg.order.iter().rev() {
        let note = |latest: &mut SecondaryMap<Id, Option<BlockId>>, id: Id, at: BlockId| {
            latest[id] = Some(latest[id].map_or(at, |other| cfg.common_dominator(at, other)));
        };
        let end = &graph.blocks[block].end;
        uses::of_end(graph, end, &mut |id| note(&mut latest, id, block));
        exits.of(graph.exit_of(end)).iter().for_each(|id| note(&mut latest, *id, block));
        let mut staying = Vec::new();
        for id in std::mem::take(&mut graph.blocks[block].nodes).into_iter().rev() {
            let mut home = block;
            if !uses::has_code(graph, id) {
                continue;
            } else if can_move(graph[id].op) {
                let Some(last) = latest[id] else { continue };
                let mut operands = 0;
                uses::of_node(graph, id, &mut |_| operands += 1);
                let is_outside_loops = |candidate: &BlockId| nesting.encloses(*candidate, block);
                let lowest =
                    [last].into_iter().chain(cfg.dominators(last)).find(is_outside_loops).unwrap_or(block);
                // Two operands that wait take more registers than their result.
                if operands < 2 || graph.blocks[lowest].frequency < 0.9 * graph.blocks[block].frequency {
                    home = lowest;
                }
                if operands < 2 || home != block {
                    waiting.insert(id);
                }
            }
            graph.nodes[id].block = Some(home);
            if home == block { &mut staying } else { &mut arrivals[home] }.push(id);
            uses::of_node(graph, id, &mut |used| note(&mut latest, used, home));
            exits.of(graph[id].op.state()).iter().for_each(|used| note(&mut latest, *used, home));
        }
        graph.blocks[block].nodes = staying;
    }
    let mut listed = EntitySet::new();
    for &block in &cfg.order {
        let all: Vec<Id> = graph.blocks[block].nodes.iter().chain(&arrivals[block]).rev().copied().collect();
        let (late, fixed): (Vec<Id>, Vec<Id>) = all.into_iter().partition(|id| waiting.contains(*id));
        let (mut order, mut work) = (Vec::new(), Vec::new());
        work.extend(fixed.into_iter().chain(late).rev().map(|id| (id, false)));
        while let Some((id, has_operands)) = work.pop() {
            if has_operands {
                order.push(id);
            } else if listed.insert(id) {
                work.push((id, true));
                let mut precede = |used: Id| {
                    work.extend(
                        (graph[used].block == Some(block) && waiting.contains(used)).then_some((used, false)),
                    )
                };
                exits.of(graph[id].op.state()).iter().copied().for_each(&mut precede);
                uses::of_node(graph, id, &mut precede);
            }
        }
        graph.blocks[block].nodes = order;
    }
}
