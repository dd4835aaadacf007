//! Replaces a branch that goes both ways, and only chooses between integers or words, by conditional moves.

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, End, Graph, Id, IntOp, Op, Repr};

/// A side that runs less often than this makes the branch easy to predict.
const LEAST_SHARE: f32 = 0.1;
const MOST_STEPS: usize = 2;
const MOST_CHOICES: usize = 3;

pub fn run(graph: &mut Graph) {
    for block in Cfg::new(graph).order {
        convert(graph, block);
    }
}

/// How many instructions a block takes, if they are all cheap and safe to run on either side.
fn steps(graph: &Graph, block: BlockId) -> Option<usize> {
    let step = |id: &Id| match graph[*id].op {
        Op::Anchor | Op::Refine(..) | Op::FitsInt { .. } | Op::IsNarrow | Op::Compare(_) | Op::Not => Some(0),
        Op::Int(
            IntOp::Add
            | IntOp::Subtract
            | IntOp::And
            | IntOp::Or
            | IntOp::Xor
            | IntOp::ShiftLeft
            | IntOp::ShiftRight,
        )
        | Op::Unbox(Repr::Int) => Some(1),
        Op::Box if graph.kinds(*id) == Repr::Int.kinds() => Some(1),
        _ => None,
    };
    graph.blocks[block].nodes.iter().map(step).sum()
}

fn convert(graph: &mut Graph, block: BlockId) -> Option<()> {
    let End::Branch(condition, sides) = graph.blocks[block].end else { return None };
    let [End::Jump(target, a), End::Jump(other, b)] = sides.map(|side| graph.blocks[side].end.clone()) else {
        return None;
    };
    let frequencies = sides.map(|side| graph.blocks[side].frequency);
    let is_even = frequencies[0].min(frequencies[1]) >= LEAST_SHARE * (frequencies[0] + frequencies[1]);
    let choices: Vec<usize> =
        (0..a.len()).filter(|position| target == other && a[*position] != b[*position]).collect();
    let is_movable = |position: &usize| matches!(graph[a[*position]].repr, Repr::Word | Repr::Int);
    let is_cheap = sides.iter().all(|side| steps(graph, *side).is_some_and(|steps| steps <= MOST_STEPS));
    (target == other
        && is_even
        && is_cheap
        && choices.len() <= MOST_CHOICES
        && choices.iter().all(is_movable))
    .then_some(())?;
    for id in sides.map(|side| std::mem::take(&mut graph.blocks[side].nodes)).concat() {
        graph.nodes[id].block = Some(block);
        graph.blocks[block].nodes.push(id);
    }
    let mut args = a.clone();
    for position in choices {
        args[position] =
            graph.append(block, Op::Select(graph[a[position]].repr), &[condition, a[position], b[position]]);
    }
    graph.blocks[block].end = End::Jump(target, args);
    Some(())
}
