//! Makes room in a List before a counted loop that adds to it, so that it is not moved again and again.

use crate::ir::cfg::{Cfg, Loop, Nesting};
use crate::ir::{Comparison, End, Graph, Id, IntOp, Location, Op, Repr};

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let nesting = Nesting::new(&cfg);
    for the_loop in &nesting.loops {
        let Some((first, end)) = counted_range(graph, the_loop) else { continue };
        let mut lists: Vec<Id> = (the_loop.blocks.iter())
            .filter(|block| cfg.dominates(**block, the_loop.latches[0]))
            .flat_map(|block| &graph.blocks[*block].nodes)
            .filter(|id| graph[**id].op == Op::Reserve)
            .map(|id| graph[*id].args[0])
            .filter(|list| !the_loop.contains(graph[*list].block))
            .collect();
        lists.dedup();
        for list in lists {
            let (before, one) = (the_loop.preheader, graph.int(1));
            let length = graph.append(before, Op::Load(Location::ListLength, Repr::Int.kinds()), &[list]);
            let count = graph.append(before, Op::Int(IntOp::Subtract), &[end, first]);
            let total = graph.append(before, Op::Int(IntOp::Add), &[length, count]);
            let last = graph.append(before, Op::Int(IntOp::Subtract), &[total, one]);
            graph.append(before, Op::Reserve, &[list, last]);
        }
    }
}

/// The first value and the end of the counter of a loop that has no other way out.
fn counted_range(graph: &Graph, the_loop: &Loop) -> Option<(Id, Id)> {
    let mut ways_out = the_loop.blocks.iter().filter_map(|block| match graph.blocks[*block].end {
        End::Branch(condition, sides) if sides.iter().any(|side| !the_loop.contains(Some(*side))) => {
            Some((condition, sides[0]))
        }
        _ => None,
    });
    let ((condition, again), None) = (ways_out.next()?, ways_out.next()) else { return None };
    let (Op::Compare(Comparison::Less), &[next, end]) = (graph[condition].op, &graph[condition].args[..])
    else {
        return None;
    };
    let position = graph.blocks[again].end.values().iter().position(|value| *value == next)?;
    let is_counted = the_loop.latches == [again] && the_loop.counts_up(graph, position);
    (is_counted && !the_loop.contains(graph[end].block))
        .then(|| (graph.blocks[the_loop.preheader].end.values()[position], end))
}
