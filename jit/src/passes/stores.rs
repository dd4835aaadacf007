//! Moves stores out of a loop that keeps their locations in registers.
//!
//! `loads` finds the locations and their values. Here each way out of the loop is made to write them:
//! an edge by stores of its own, and a guard through its state.

use crate::ir::{Args, BlockId, Graph, Id, Location, Op, State, StateId};

/// A store: its location, and its arguments with the value last.
pub type Write = (Location, Args);

#[derive(Default)]
pub struct Deferral {
    /// The last state that was given writes, and the result.
    last: Option<(StateId, StateId)>,
}

/// Nothing else in a loop without calls reads these, not even the collector to any harm.
pub fn can_wait(location: Location) -> bool {
    matches!(location, Location::Global(_) | Location::Cell | Location::Field { .. })
}

impl Deferral {
    pub fn write_on_failure(&mut self, graph: &mut Graph, guard: Id, writes: Vec<Write>) {
        let Op::Guard(wanted, state) = graph[guard].op else { return };
        let writes = [writes, graph.states[state].writes.clone()].concat();
        let same =
            self.last.filter(|(plain, writing)| *plain == state && graph.states[*writing].writes == writes);
        let writing = same.map_or_else(
            || graph.states.push(State { writes, ..graph.states[state].clone() }),
            |last| last.1,
        );
        self.last = Some((state, writing));
        graph.nodes[guard].op = Op::Guard(wanted, writing);
    }
}

pub fn write_on_entry(graph: &mut Graph, block: BlockId, writes: Vec<Write>) {
    for (location, args) in writes {
        let store = graph.new_node(Some(block), Op::Store(location), &args);
        graph.blocks[block].nodes.insert(0, store);
    }
}
