//! Merges the guards of a block. A guard may always leave sooner than it must.

use aipo_vm::kinds::Kinds;
use aipo_vm::native::Cause;
use aipo_vm::value::TAME_LIMIT;
use aipo_vm::value::encoding::INT_SHIFT;
use rustc_hash::FxHashMap;

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, Graph, Id, IntOp, Op, Replacements};

pub fn run(graph: &mut Graph) {
    let mut replacements = Replacements::default();
    for block in Cfg::new(graph).order {
        share_states(graph, block);
        merge_tests(graph, block, &mut replacements);
    }
    graph.substitute(&replacements);
}

/// Where the stores between two guards have been put off, one exit serves both.
fn share_states(graph: &mut Graph, block: BlockId) {
    let mut first = None;
    for id in graph.blocks[block].nodes.clone() {
        match graph[id].op {
            Op::Guard(wanted, state) if graph.states[state].cause == Cause::Miss => {
                graph.nodes[id].op = Op::Guard(wanted, *first.get_or_insert(state));
            }
            Op::Guard(..) => {}
            other if other.is_required() => first = None,
            _ => {}
        }
    }
}

/// Makes the first test of a word's kind also test what later guards ask of that word.
fn merge_tests(graph: &mut Graph, block: BlockId, replacements: &mut Replacements) {
    let (mut first_guards, mut added) = (FxHashMap::<Id, Id>::default(), FxHashMap::<Id, Vec<Id>>::default());
    for id in graph.blocks[block].nodes.clone() {
        let Op::Guard(true, _) = graph[id].op else { continue };
        let (test, Some(&tested)) = (graph[graph[id].args[0]].op, graph[graph[id].args[0]].args.first())
        else {
            continue;
        };
        let unboxed_here = matches!(graph[tested].op, Op::Unbox(_)) && graph[tested].block == Some(block);
        let word = graph.root(if unboxed_here { graph[tested].args[0] } else { tested });
        let first = first_guards.get(&word).map(|guard| (*guard, graph[graph[*guard].args[0]].clone()));
        let mut new = |graph: &mut Graph, guard: Id, op, args: &[Id]| {
            let node = graph.new_node(Some(block), op, args);
            added.entry(guard).or_default().push(node);
            node
        };
        let (guard, condition) = match (first.as_ref().map(|(guard, first)| (*guard, first.op)), test) {
            (None, Op::Is(_)) => {
                first_guards.insert(word, id);
                continue;
            }
            (Some((guard, Op::Is(earlier))), Op::Is(kinds)) => {
                let word = graph[graph[guard].args[0]].args[0];
                (guard, new(graph, guard, Op::Is(earlier & kinds), &[word]))
            }
            // Rotating an Int's word unboxes it, and makes any other word large.
            (Some((guard, Op::Is(Kinds::INT))), Op::IsNarrow) if unboxed_here => {
                let (bits, shift) = (new(graph, guard, Op::Bits, &[word]), graph.int(INT_SHIFT.into()));
                let int = new(graph, guard, Op::Int(IntOp::RotateRight), &[bits, shift]);
                replacements.insert(tested, int);
                (guard, new(graph, guard, Op::IsNarrow, &[int]))
            }
            (Some((guard, Op::Is(Kinds::FLOAT))), Op::IsTame) if unboxed_here => {
                graph.spans.insert(tested, [-TAME_LIMIT, TAME_LIMIT]);
                (guard, new(graph, guard, Op::IsTame, &[word]))
            }
            (_, Op::IsTame) => {
                graph.cancel(id);
                continue;
            }
            _ => continue,
        };
        graph.nodes[guard].args[0] = condition;
        graph.cancel(id);
    }
    let nodes = std::mem::take(&mut graph.blocks[block].nodes).into_iter();
    graph.blocks[block].nodes =
        nodes.flat_map(|id| added.remove(&id).into_iter().flatten().chain([id])).collect();
}
