//! Removes whatever is not needed, allocations included.
//!
//! Earlier passes have replaced the loads from new objects by the values that they were made with.
//! An object that only exits still refer to is made by the exit, if that is ever taken; and an exit
//! boxes its own numbers.

use cranelift_entity::EntitySet;

use crate::ir::cfg::Cfg;
use crate::ir::{End, Graph, Id, Op, StateId};

struct Marking<'a> {
    graph: &'a Graph,
    needed: EntitySet<Id>,
    /// The values that some exit must be able to make.
    described: EntitySet<Id>,
    states: EntitySet<StateId>,
    work: Vec<Id>,
}

impl Marking<'_> {
    fn need(&mut self, id: Id) {
        if self.needed.insert(id) {
            self.work.push(id);
        }
    }

    fn describe_state(&mut self, state: StateId) {
        if !self.states.insert(state) {
            return;
        }

        let mut values: Vec<Id> = self.graph.state_values(state).collect();
        if self.graph.states[state].in_place.is_some() {
            return values.into_iter().for_each(|value| self.need(value));
        }
        while let Some(value) = values.pop() {
            let (value, graph) = (self.graph.root(value), self.graph);
            match graph[value].op {
                _ if !self.described.insert(value) => {}
                Op::Box | Op::Number => graph[value].args.iter().for_each(|part| self.need(*part)),
                op if op.may_be_left_to_exits() => values.extend(&graph[value].args),
                _ => self.need(value),
            }
        }
    }
}

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let (needed, described, states) = Default::default();
    let mut marking = Marking { graph, needed, described, states, work: Vec::new() };
    for block in cfg.order.iter().map(|block| &graph.blocks[*block]) {
        let is_required = |id: &&Id| graph[**id].op.is_required();
        block.nodes.iter().filter(is_required).for_each(|id| marking.need(*id));
        match block.end {
            End::Branch(value, _) | End::Return(value) => marking.need(value),
            End::Exit(state) => marking.describe_state(state),
            End::Jump(..) | End::Open => {}
        }
    }
    while let Some(id) = marking.work.pop() {
        graph[id].args.iter().for_each(|arg| marking.need(*arg));
        match (graph[id].op, graph[id].block) {
            (Op::Guard(_, state), _) => marking.describe_state(state),
            (Op::Param, Some(block)) => {
                let position =
                    graph.blocks[block].params.iter().position(|param| *param == id).expect("it is listed");
                cfg.predecessors[block]
                    .iter()
                    .for_each(|from| marking.need(graph.blocks[*from].end.values()[position]));
            }
            _ => {}
        }
    }
    let needed = marking.needed;
    for &block in &cfg.order {
        graph.blocks[block].nodes.retain(|id| needed.contains(*id));
        let params = graph.blocks[block].params.clone();
        if !params.is_empty() {
            graph
                .retain_params(block, &cfg.predecessors[block], |position| needed.contains(params[position]));
        }
    }
}
