//! Lets Ints, Floats and Bools pass from block to block without their tags.

use aipo_vm::Value;
use aipo_vm::kinds::Kinds;

use super::loop_effects::early_exit;
use crate::ir::cfg::Cfg;
use crate::ir::{Graph, Op, Replacements, Repr, Type};

/// Where a loop guards one of its parameters, guards the value that it starts with too. If the loop
/// keeps the kind, inference then removes the guard inside.
pub fn guard_loop_entries(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    for the_loop in cfg.loops() {
        for &block in &the_loop.blocks {
            let Some(state) = early_exit(graph, &cfg, &the_loop, block) else { continue };
            for id in graph.blocks[block].nodes.clone() {
                let Op::Guard(true, _) = graph[id].op else { continue };
                let condition = &graph[graph[id].args[0]];
                let Op::Is(kinds) = condition.op else { continue };
                let tested = graph.root(condition.args[0]);
                let params = &graph.blocks[the_loop.header].params;
                let Some(position) = params.iter().position(|param| *param == tested) else { continue };
                let initial = graph.jump_args(the_loop.preheader)[position];
                if Repr::of(kinds).is_none()
                    || graph.kinds(initial) == kinds
                    || !graph.kinds(initial).overlaps(kinds)
                    || graph.is_lost(graph.bets[id], state)
                {
                    continue;
                }
                let holds = graph.append(the_loop.preheader, Op::Is(kinds), &[initial]);
                let token =
                    graph.append_bet(the_loop.preheader, Op::Guard(true, state), holds, graph.bets[id]);
                let refined = graph.append(
                    the_loop.preheader,
                    Op::Refine(Repr::Word, Type::of(kinds)),
                    &[initial, token],
                );
                graph.jump_args(the_loop.preheader)[position] = refined;
            }
        }
    }
}

/// Unboxes each parameter that has one kind. The boxes that this adds mostly cancel out.
pub fn unbox_parameters(graph: &mut Graph) {
    let (cfg, mut replacements, mut boxes) = (Cfg::new(graph), Replacements::default(), Vec::new());
    for &block in &cfg.order {
        for (position, param) in graph.blocks[block].params.clone().into_iter().enumerate() {
            let Some(repr) = Repr::of(graph.kinds(param)).filter(|_| graph[param].repr == Repr::Word) else {
                continue;
            };
            let unboxed = graph.new_param(block, repr, graph[param].ty);
            graph.blocks[block].params.swap_remove(position);
            boxes.push((block, param, unboxed));
            for &from in &cfg.predecessors[block] {
                let word = graph.jump_args(from)[position];
                graph.jump_args(from)[position] = graph.append(from, Op::Unbox(repr), &[word]);
            }
        }
    }
    for (block, param, unboxed) in boxes {
        let boxed = graph.new_node(Some(block), Op::Box, &[unboxed]);
        graph.blocks[block].nodes.insert(0, boxed);
        replacements.insert(param, boxed);
    }
    graph.substitute(&replacements);
}

/// Passes what may be an Int or a Float as a word, which tells which, and a bare Float. So a sum that
/// starts as the Int 0 need not be boxed at each step.
pub fn split_numbers(graph: &mut Graph) {
    let (cfg, mut split) = (Cfg::new(graph), Vec::new());
    for &block in &cfg.order {
        for (position, param) in graph.blocks[block].params.clone().into_iter().enumerate() {
            if graph.kinds(param) == Kinds::NUMBER {
                let parts = [(Repr::Float, Kinds::FLOAT), (Repr::Word, Kinds::NUMBER)];
                let [float, word] = parts.map(|(repr, kinds)| graph.new_param(block, repr, Type::of(kinds)));
                graph.blocks[block].params.swap_remove(position);
                (graph.nodes[param].op, graph.nodes[param].args) = (Op::Number, [word, float][..].into());
                graph.blocks[block].nodes.insert(0, param);
                split.push((block, position));
            }
        }
    }
    let (any_float, zero) = (graph.word(Value::small_float(0.0).expect("it fits")), graph.float(0.0));
    for (block, position) in split {
        for &from in &cfg.predecessors[block] {
            let value = graph.jump_args(from)[position];
            let (word, float) = match (graph.kinds(value), &graph[graph.root(value)]) {
                (_, number) if number.op == Op::Number => (number.args[0], number.args[1]),
                (Kinds::INT, _) => (value, zero),
                (kinds, _) => {
                    let float = graph.append(from, Op::Unbox(Repr::Float), &[value]);
                    (if kinds == Kinds::FLOAT { any_float } else { value }, float)
                }
            };
            graph.jump_args(from)[position] = word;
            graph.jump_args(from).push(float);
        }
    }
    for id in cfg.order.iter().flat_map(|block| graph.blocks[*block].nodes.clone()).collect::<Vec<_>>() {
        if let Op::Is(_) | Op::Unbox(Repr::Int) = graph[id].op
            && let number = &graph[graph.root(graph[id].args[0])]
            && number.op == Op::Number
        {
            graph.nodes[id].args[0] = number.args[0];
        }
    }
}
