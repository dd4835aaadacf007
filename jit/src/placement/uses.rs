//! Which values the code of a node, of a block's end or of an exit reads.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::cfg::Cfg;
use crate::ir::{End, Graph, Id, Op, Repr, StateId};

/// The node whose bits a value has.
pub fn source(graph: &Graph, mut id: Id) -> Id {
    while matches!(graph[id].op, Op::Refine(..) | Op::Bits | Op::ShortText) {
        id = graph[id].args[0];
    }
    id
}

/// A test is made again wherever it is used, where it becomes part of the branch.
pub fn is_test(graph: &Graph, id: Id) -> bool {
    graph[id].repr == Repr::Bool && !matches!(graph[id].op, Op::Param | Op::SameText | Op::Flag(_))
}

pub fn has_code(graph: &Graph, id: Id) -> bool {
    source(graph, id) == id && !is_test(graph, id) && graph[id].op != Op::Anchor
}

pub fn of_value(graph: &Graph, id: Id, visit: &mut impl FnMut(Id)) {
    let id = source(graph, id);
    if is_test(graph, id) {
        of_node(graph, id, visit);
    } else if graph[id].block.is_some() {
        visit(id);
    }
}

/// Without those of its exit.
pub fn of_node(graph: &Graph, id: Id, visit: &mut impl FnMut(Id)) {
    graph[id].args.iter().for_each(|arg| of_value(graph, *arg, visit));
}

pub fn of_end(graph: &Graph, end: &End, visit: &mut impl FnMut(Id)) {
    end.values().iter().for_each(|value| of_value(graph, *value, visit));
    if let End::Exit(state) = *end
        && graph.states[state].in_place.is_some()
    {
        visit(Graph::FRAME);
        changed_registers(graph, state).for_each(|(_, value)| of_value(graph, value, visit));
    }
}

/// Those that no longer hold what they did at the entry.
pub fn changed_registers(graph: &Graph, state: StateId) -> impl Iterator<Item = (u16, Id)> {
    let is_same =
        |register, value| matches!(graph[graph.root(value)].op, Op::Register(from, _) if from == register);
    graph.states[state].registers.iter().copied().filter(move |&(register, value)| !is_same(register, value))
}

/// An object that only an exit makes.
pub fn is_virtual(graph: &Graph, id: Id) -> bool {
    graph[id].op.may_be_left_to_exits() && graph[id].block.is_none()
}

/// The values that each exit needs.
pub struct ExitUses(SecondaryMap<StateId, Vec<Id>>);

impl ExitUses {
    pub fn new(graph: &Graph, cfg: &Cfg) -> ExitUses {
        let (mut uses, mut seen) = (SecondaryMap::<StateId, Vec<Id>>::new(), EntitySet::new());
        for block in cfg.order.iter().map(|block| &graph.blocks[*block]) {
            let guarded = block.nodes.iter().filter_map(|id| graph[*id].op.state());
            for state in guarded.chain(graph.exit_of(&block.end)) {
                if uses[state].is_empty() {
                    seen.clear();
                    uses[state] = needed_by(graph, state, &mut seen);
                }
            }
        }
        ExitUses(uses)
    }

    pub fn of(&self, state: Option<StateId>) -> &[Id] {
        state.map_or(&[], |state| &self.0[state])
    }
}

fn needed_by(graph: &Graph, state: StateId, seen: &mut EntitySet<Id>) -> Vec<Id> {
    let (mut needed, mut work) = (vec![Graph::CONTEXT], graph.state_values(state).collect::<Vec<_>>());
    let mut need = |id| needed.push(id);
    while let Some(value) = work.pop().map(|value| graph.root(value)) {
        match graph[value].op {
            _ if !seen.insert(value) => {}
            _ if is_virtual(graph, value) => work.extend(&graph[value].args),
            Op::Box | Op::Number | Op::Tagged(_) | Op::Register(..) => of_node(graph, value, &mut need),
            _ => of_value(graph, value, &mut need),
        }
    }
    needed.sort_unstable();
    needed.dedup();
    needed
}
