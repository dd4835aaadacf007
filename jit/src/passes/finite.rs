//! Defers the checks that Floats are finite.
//!
//! An infinity or a NaN survives `+`, `-`, `*`, being divided and the unary operations, so checking
//! a result checks its operands too. That check leaves to the same state as theirs would have, from
//! before the first of them, and the interpreter finds the very operation that faults.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::ir::cfg::Cfg;
use crate::ir::{FloatOp, Graph, Id, Op};

pub fn run(graph: &mut Graph) {
    let order = Cfg::new(graph).order;
    // A Float that may become a word must also fit one, which a later check does not show.
    let mut boxed = EntitySet::new();
    for block in order.iter().map(|block| &graph.blocks[*block]) {
        let keeps = |id: &&Id| matches!(graph[**id].op, Op::Box | Op::Store(_) | Op::Allocate(_));
        let boxes = block.nodes.iter().filter(keeps).flat_map(|id| &graph[*id].args);
        boxes.chain(block.end.values()).for_each(|value| _ = boxed.insert(*value));
    }
    let written = graph.states.values().flat_map(|state| &state.writes).flat_map(|write| &write.1);
    let float_of = |value: Id| if graph[value].op == Op::Box { graph[value].args[0] } else { value };
    written.for_each(|value| _ = boxed.insert(float_of(graph.root(*value))));

    for block in order {
        let (mut implied, mut modest, mut state) = (FxHashSet::default(), Vec::new(), None);
        for id in graph.blocks[block].nodes.clone().into_iter().rev() {
            let args = graph[id].args.clone();
            match graph[id].op {
                Op::Guard(wanted, own_state) => {
                    if state.replace(own_state) != Some(own_state) {
                        implied.clear();
                        modest.clear();
                    }
                    let (Op::FitsWord | Op::IsModest, true) = (graph[args[0]].op, wanted) else { continue };
                    let float = graph[args[0]].args[0];
                    let is_finite = !implied.insert(float);
                    if graph[args[0]].op == Op::IsModest {
                        modest.push(float);
                    } else if is_finite && (!boxed.contains(float) || modest.contains(&float)) {
                        graph.cancel(id);
                    }
                }
                Op::Float(FloatOp::Divide) if implied.contains(&id) => _ = implied.insert(args[0]),
                Op::Float(_) if implied.contains(&id) => implied.extend(args),
                effect if effect.is_required() => {
                    implied.clear();
                    modest.clear();
                }
                _ => {}
            }
        }
    }
}
