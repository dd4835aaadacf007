//! Tests `0 <= x and x < n` with one comparison, and lets such a test stand for the check that `x` is an Int.

use aipo_vm::value::MAX_INT;

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, Comparison, End, Graph, Id, IntOp, Location, Op, TextPart};

pub fn run(graph: &mut Graph) {
    for block in Cfg::new(graph).order {
        merge_branches(graph, block);
    }
    for block in Cfg::new(graph).order {
        drop_implied_checks(graph, block);
    }
}

/// A branch on whether `a < b`, as `a`, `b`, and the sides on which that holds and does not. A
/// constant makes `<=` one too.
fn as_less(graph: &mut Graph, block: BlockId) -> Option<(Id, Id, [BlockId; 2])> {
    let End::Branch(condition, [yes, no]) = graph.blocks[block].end else { return None };
    match (graph[condition].op, &graph[condition].args[..]) {
        (Op::Compare(Comparison::Less), &[a, b]) if let Some(int) = graph.as_int(a) => {
            Some((b, graph.int(int.checked_add(1)?), [no, yes]))
        }
        (Op::Compare(Comparison::Less), &[a, b]) => Some((a, b, [yes, no])),
        (Op::Compare(Comparison::LessEqual), &[a, b]) if let Some(int) = graph.as_int(b) => {
            Some((a, graph.int(int.checked_add(1)?), [yes, no]))
        }
        (Op::Compare(Comparison::LessEqual), &[a, b]) => Some((b, a, [no, yes])),
        _ => None,
    }
}

fn is_natural(graph: &Graph, int: Id) -> bool {
    match graph[graph.root(int)].op {
        Op::Integer(int) => (0..=MAX_INT).contains(&int),
        Op::Load(Location::ListLength | Location::BytesLength | Location::LongText(TextPart::Length), _)
        | Op::Text(TextPart::Length) => true,
        // `guards` makes one only of a narrow Int.
        Op::Int(IntOp::RotateRight) => true,
        _ => false,
    }
}

fn merge_branches(graph: &mut Graph, block: BlockId) -> Option<()> {
    let (int, zero, [negative, second]) = as_less(graph, block)?;
    let (same, limit, [within, beyond]) = as_less(graph, second)?;
    let is_idle = |block: BlockId| {
        let has_no_code = |id: &Id| matches!(graph[*id].op, Op::Anchor | Op::Compare(_) | Op::Not);
        graph.blocks[block].nodes.iter().all(has_no_code)
    };
    let go_alike = match (&graph.blocks[negative].end, &graph.blocks[beyond].end) {
        (End::Jump(a, a_args), End::Jump(b, b_args)) => (a, a_args) == (b, b_args),
        _ => false,
    };
    let is_interval =
        graph.as_int(zero) == Some(0) && graph.root(int) == graph.root(same) && is_natural(graph, limit);
    (is_interval && go_alike && [negative, second, beyond].into_iter().all(is_idle)).then_some(())?;
    let condition = graph.append(block, Op::Compare(Comparison::Below), &[int, limit]);
    graph.blocks[block].end = End::Branch(condition, [second, beyond]);
    graph.blocks[second].end = End::Jump(within, Vec::new());
    graph.blocks[second].frequency = graph.blocks[within].frequency;
    graph.blocks[beyond].frequency += graph.blocks[negative].frequency;
    graph.blocks[beyond].cold &= graph.blocks[negative].cold;
    Some(())
}

/// The integer that a condition shows to be an Int, if it holds.
fn bounded_by(graph: &Graph, condition: Id) -> Option<Id> {
    match (graph[condition].op, &graph[condition].args[..]) {
        (Op::IsNarrow | Op::IsSmall, &[int]) => Some(graph.root(int)),
        (Op::Compare(Comparison::Below), &[int, limit]) if is_natural(graph, limit) => Some(graph.root(int)),
        _ => None,
    }
}

/// Goes backward, with the integers that are bounded later and that nothing uses before. The check on
/// one that the block's branch bounds moves to the other side of that.
fn drop_implied_checks(graph: &mut Graph, block: BlockId) {
    let mut at_end = match graph.blocks[block].end {
        End::Branch(condition, [_, no]) => bounded_by(graph, condition).map(|int| (int, no)),
        _ => None,
    };
    let (mut bounded, mut state) = (Vec::new(), None);
    for id in graph.blocks[block].nodes.clone().into_iter().rev() {
        let node = graph[id].clone();
        let Op::Guard(wanted, own) = node.op else {
            let is_test = matches!(node.op, Op::Compare(_) | Op::IsNarrow | Op::IsSmall | Op::FitsInt { .. });
            let is_harmless = is_test || matches!(node.op, Op::Box | Op::Refine(..));
            let spoils = |int: Id| {
                node.op.is_required()
                    || !is_harmless && node.args.iter().any(|arg| unboxed(graph, *arg) == int)
            };
            bounded.retain(|int| !spoils(*int));
            at_end = at_end.filter(|(int, _)| !spoils(*int));
            continue;
        };
        if state.replace(own).is_some_and(|later| later != own) {
            (bounded, at_end) = (Vec::new(), None);
        }
        let checked = matches!(graph[node.args[0]].op, Op::FitsInt { .. })
            .then(|| graph.root(graph[node.args[0]].args[0]));
        match (checked.filter(|_| wanted), at_end) {
            (Some(int), _) if bounded.contains(&int) => graph.cancel(id),
            (Some(int), Some((tested, other))) if tested == int => {
                let moved = graph.new_node(Some(other), node.op, &node.args);
                graph.blocks[other].nodes.insert(0, moved);
                graph.cancel(id);
            }
            _ => bounded.extend(bounded_by(graph, node.args[0]).filter(|_| wanted)),
        }
    }
}

fn unboxed(graph: &Graph, value: Id) -> Id {
    let value = graph.root(value);
    if graph[value].op == Op::Box { graph.root(graph[value].args[0]) } else { value }
}
