//! Walks a List itself, in place of the copy that `map` and the like take, if nothing changes it meanwhile.

use aipo_vm::kinds::Kinds;
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, Effects, End, Graph, Helper, Id, Location, Op, StateId, Type};

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let is_snapshot = |id: &Id| matches!(graph[*id].op, Op::Helper(Helper { name: "list_snapshot", .. }));
    let listed = cfg.order.iter().flat_map(|block| &graph.blocks[*block].nodes);
    for copy in listed.copied().filter(is_snapshot).collect::<Vec<_>>() {
        let list = graph[copy].args[0];
        if graph.kinds(list) == Kinds::LIST && is_needless(graph, &cfg, copy) == Some(true) {
            replace(graph, &cfg, copy, list);
        }
    }
}

fn only_reads(op: Op) -> bool {
    use Location::*;
    matches!(
        op,
        Op::Is(_)
            | Op::Refine(..)
            | Op::Load(ListLength | ListItems | ListFlags | Element(_) | Locks, _)
            | Op::Store(Locks)
    )
}

/// Whether a node may change a List. One that was made after it is another.
fn may_change(graph: &Graph, id: Id, list: Id) -> bool {
    match graph[id].op {
        Op::Store(Location::Element(_) | Location::ListLength) => {
            let target = graph.root(graph[id].args[0]);
            let is_made = matches!(
                graph[target].op,
                Op::AllocateList | Op::Helper(Helper { name: "list_with_capacity", .. })
            );
            !is_made || target <= graph.root(list)
        }
        other => other.clobbers().overlaps(Effects::SEQUENCES),
    }
}

fn is_needless(graph: &Graph, cfg: &Cfg, copy: Id) -> Option<bool> {
    let (list, home) = (graph[copy].args[0], graph[copy].block?);
    let is_copy = |id: &Id| graph.root(*id) == copy;
    let holds = |state: StateId| graph.state_values(state).any(|id| is_copy(&id));
    // In each block, how many of its nodes come before the copy's last use.
    let (mut extents, mut work) = (SecondaryMap::<BlockId, usize>::new(), Vec::new());
    for &block in &cfg.order {
        let own = &graph.blocks[block];
        let mut last = None;
        for (position, node) in own.nodes.iter().map(|id| &graph[*id]).enumerate() {
            let is_argument = node.args.iter().any(is_copy);
            (!is_argument || only_reads(node.op)).then_some(())?;
            last = (is_argument || node.op.state().is_some_and(holds)).then_some(position).or(last);
        }
        (!own.end.values().iter().any(is_copy)).then_some(())?;
        if let End::Exit(state) = own.end
            && holds(state)
        {
            graph.exit_of(&own.end)?;
            last = Some(own.nodes.len());
        }
        // Later passes may move guards to the entry of a loop.
        last = last.or(own.entry.filter(|entry| holds(entry.state)).map(|_| 0));
        extents[block] = last.unwrap_or(0);
        work.extend(last.filter(|_| block != home).iter().flat_map(|_| &cfg.predecessors[block]));
    }
    let mut passed = EntitySet::new();
    while let Some(block) = work.pop() {
        extents[block] = graph.blocks[block].nodes.len();
        if block != home && passed.insert(block) {
            work.extend(&cfg.predecessors[block]);
        }
    }
    let start = graph.blocks[home].nodes.iter().position(|id| *id == copy)?;
    let meanwhile = |block: &BlockId| {
        graph.blocks[*block].nodes[..extents[*block]].iter().skip(if *block == home { start } else { 0 })
    };
    Some(!cfg.order.iter().flat_map(meanwhile).any(|id| may_change(graph, *id, list)))
}

/// The copy remains for the exits, which make it.
fn replace(graph: &mut Graph, cfg: &Cfg, copy: Id, list: Id) {
    (graph.nodes[copy].op, graph.nodes[copy].ty) = (Op::Snapshot, Type::of(Kinds::LIST));
    for id in cfg.order.iter().flat_map(|block| graph.blocks[*block].nodes.clone()).collect::<Vec<_>>() {
        let names_copy = graph[id].args.first().is_some_and(|object| graph.root(*object) == copy);
        match graph[id].op {
            Op::Store(_) if names_copy => graph.cancel(id),
            Op::Load(..) if names_copy => graph.nodes[id].args[0] = list,
            _ => {}
        }
    }
}
