//! Replaces loads by the values that memory is known to hold.
//!
//! A location that a loop stores to, and that nothing else in it can overlap, becomes a parameter of
//! the loop: module variables and fields stay in registers.

use aipo_vm::heap::Header;
use aipo_vm::value::Tag;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::loop_effects::LoopEffects;
use super::stores::{self, Deferral, Write};
use crate::ir::cfg::{Cfg, Loop};
use crate::ir::{Args, BlockId, Effects, End, Form, Graph, Id, Location, Op, Replacements, Type};

/// Older knowledge is dropped, which keeps the pass linear.
const MOST_KNOWN: usize = 64;
/// More would not fit in registers.
const MOST_CARRIED: usize = 24;

/// A piece of memory: a location or, without one, a key's entry in a table.
#[derive(Clone, Copy, PartialEq)]
struct Address {
    location: Option<Location>,
    args: [Option<Id>; 2],
}

type Known = Vec<(Address, Id)>;

#[derive(Default)]
struct Pass {
    at_end: SecondaryMap<BlockId, Known>,
    /// The loads that give the values of a loop's new parameters, if nothing else does.
    carried: FxHashMap<BlockId, Vec<(Address, Op, Args)>>,
    replacements: Replacements,
    /// For each block of a loop whose stores wait until it is left, with the loop's header.
    deferred: FxHashMap<BlockId, (BlockId, Waiting)>,
    deferral: Deferral,
}

impl Address {
    fn class(self) -> Effects {
        self.location.map_or(Op::FindEntry.reads(), Location::class)
    }

    fn may_overlap(self, other: Address, graph: &Graph) -> bool {
        let distinct = |(a, b): (&Option<Id>, Option<Id>)| {
            let is_unique =
                |id: Id| matches!(graph[id].op, Op::Integer(_) | Op::Word(_)) || graph[id].op.allocates();
            a.zip(b).is_some_and(|(a, b)| a != b && is_unique(a) && is_unique(b))
        };
        let same_memory =
            self.location.zip(other.location).map_or(self.location == other.location, |(a, b)| a.overlaps(b));
        same_memory && !self.args.iter().zip(other.args).any(distinct)
    }
}

/// The addresses whose stores wait, with the arguments that name them.
type Waiting = Vec<(Address, Args)>;

pub fn run(graph: &mut Graph) {
    forward(graph, false);
}

/// Also makes the parameters, and defers stores. No later pass may move a guard into or out of a loop.
pub fn run_across_iterations(graph: &mut Graph) {
    forward(graph, true);
}

fn forward(graph: &mut Graph, carries: bool) {
    let cfg = Cfg::new(graph);
    let loops: FxHashMap<BlockId, Loop> =
        cfg.loops().into_iter().map(|found| (found.header, found)).collect();
    let mut pass = Pass::default();
    for &block in &cfg.order {
        let mut known = match loops.get(&block) {
            Some(the_loop) => pass.enter_loop(graph, the_loop, carries),
            None => pass.merge(graph, block, &cfg.predecessors[block]),
        };
        if let Some(the_loop) = loops.get(&block).filter(|_| carries) {
            let is_innermost = the_loop.blocks[1..].iter().all(|inner| !loops.contains_key(inner));
            pass.defer_stores(graph, the_loop, is_innermost);
        }
        let header_of = |block| pass.deferred.get(block).map(|entry| entry.0);
        let left = cfg.predecessors[block].first().filter(|from| header_of(*from) != header_of(&block));
        let owed = left.map(|from| pass.writes(*from, &known)).unwrap_or_default();
        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        nodes.retain(|&id| pass.node(graph, id, &mut known));
        graph.blocks[block].nodes = nodes;
        stores::write_on_entry(graph, block, owed);
        if let End::Jump(header, _) = graph.blocks[block].end
            && cfg.is_back_edge(block, header)
        {
            for (address, load, args) in &pass.carried[&header] {
                let value = look_up(&known, *address).unwrap_or_else(|| graph.append(block, *load, args));
                graph.jump_args(block).push(value);
            }
        }
        pass.at_end[block] = known;
    }
    graph.substitute(&pass.replacements);
}

fn look_up(known: &Known, address: Address) -> Option<Id> {
    known.iter().rfind(|entry| entry.0 == address).map(|entry| entry.1)
}

impl Pass {
    fn address(&self, graph: &Graph, id: Id) -> Option<Address> {
        let (location, count) = match graph[id].op {
            Op::Load(Location::Element(Form::Either), _) | Op::Store(Location::Element(Form::Either)) => {
                (Some(Location::Element(Form::Words)), 2)
            }
            Op::Load(location, _) | Op::Store(location) => (Some(location), location.identifying_args()),
            Op::FindEntry => (None, 2),
            _ => return None,
        };
        let root = |mut id| loop {
            id = self.replacements.resolve(id);
            let Op::Refine(..) = graph[id].op else { break id };
            id = graph[id].args[0];
        };
        let address = Address {
            location,
            args: [0, 1].map(|index| (index < count).then(|| root(graph[id].args[index]))),
        };
        (!address.class().is_empty() && !address.class().overlaps(Effects::VOLATILE)).then_some(address)
    }

    /// Says whether the node stays.
    fn node(&mut self, graph: &mut Graph, id: Id, known: &mut Known) -> bool {
        self.replacements.apply(&mut graph.nodes[id]);
        let (op, args) = (graph[id].op, graph[id].args.clone());
        known.retain(|entry| !entry.0.class().overlaps(op.clobbers()));
        let block = graph[id].block.unwrap_or(Graph::ENTRY);
        if matches!(op, Op::Guard(..)) && self.deferred.contains_key(&block) {
            let writes = self.writes(block, known);
            self.deferral.write_on_failure(graph, id, writes);
        }
        let waits = |address: Address| {
            self.deferred.get(&block).is_some_and(|entry| entry.1.iter().any(|waiting| waiting.0 == address))
        };
        let own = |location, position| Address { location: Some(location), args: [Some(id), position] };
        match (op, self.address(graph, id)) {
            (Op::Store(_), Some(address)) => {
                known.retain(|entry| !entry.0.may_overlap(address, graph));
                known.push((address, args[args.len() - 1]));
                if waits(address) {
                    return false;
                }
            }
            (_, Some(address)) => match look_up(known, address) {
                Some(value) => {
                    self.replacements.insert(id, value);
                    return false;
                }
                None => known.push((address, id)),
            },
            (Op::Allocate(bits), _) => match Header::from_bits(bits) {
                Header { tag: Tag::CELL, .. } => known.push((own(Location::Cell, None), args[0])),
                Header { tag: Tag::STRUCT, id: shape, flags, .. } => {
                    known.extend(
                        (0..)
                            .zip(args)
                            .map(|(index, value)| (own(Location::Field { shape, index }, None), value)),
                    );
                    known.push((own(Location::StructFlags, None), graph.int(flags.into())));
                }
                _ => {}
            },
            (Op::AllocateDict, _) => {
                known.push((own(Location::TableSize, None), graph.int(args.len() as i64 - 1)));
                known.push((own(Location::TableFlags, None), graph.int(0)));
            }
            (Op::NewEntry(_), _) => {
                let in_dict = |location, arg| Address { location, args: [Some(args[0]), Some(arg)] };
                known.push((in_dict(None, args[1]), id));
                known.push((in_dict(Some(Location::EntryValue), id), args[2]));
            }
            (Op::AllocateList, _) => {
                known.push((own(Location::ListLength, None), graph.int(args.len() as i64)));
                known.push((own(Location::Locks, None), graph.int(0)));
                known.extend((0..).zip(args).map(|(index, value)| {
                    (own(Location::Element(Form::Words), Some(graph.int(index))), value)
                }));
            }
            _ => {}
        }
        if known.len() > MOST_KNOWN {
            let mut surplus = 0..known.len() - MOST_KNOWN;
            known.retain(|entry| waits(entry.0) || surplus.next().is_none());
        }

        true
    }

    fn defer_stores(&mut self, graph: &Graph, the_loop: &Loop, is_innermost: bool) {
        let nodes = || the_loop.blocks.iter().flat_map(|block| &graph.blocks[*block].nodes).copied();
        if !is_innermost || nodes().any(|id| matches!(graph[id].op, Op::Helper(_) | Op::Call(_))) {
            return;
        }
        let accessed: Vec<Address> = nodes().filter_map(|id| self.address(graph, id)).collect();
        let is_alone = |address: Address| {
            accessed.iter().all(|other| *other == address || !other.may_overlap(address, graph))
        };
        let carried =
            self.carried[&the_loop.header].iter().map(|(address, _, args)| (*address, args.clone()));
        let waiting: Vec<_> = carried
            .filter(|entry| entry.0.location.is_some_and(stores::can_wait) && is_alone(entry.0))
            .collect();
        if !waiting.is_empty() {
            self.deferred
                .extend(the_loop.blocks.iter().map(|block| (*block, (the_loop.header, waiting.clone()))));
        }
    }

    /// The stores that are owed at a point in a block.
    fn writes(&self, block: BlockId, known: &Known) -> Vec<Write> {
        let write = |(address, args): &(Address, Args)| {
            let value = look_up(known, *address).expect("what waits is never forgotten");
            Some((address.location?, args.iter().copied().chain([value]).collect()))
        };
        self.deferred.get(&block).iter().flat_map(|entry| &entry.1).filter_map(write).collect()
    }

    fn merge(&mut self, graph: &mut Graph, block: BlockId, predecessors: &[BlockId]) -> Known {
        let [first, others @ ..] = predecessors else { return Known::new() };
        if others.is_empty() {
            return self.at_end[*first].clone();
        }
        let mut known = Known::new();
        for &(address, value) in &self.at_end[*first] {
            let values = predecessors.iter().map(|from| look_up(&self.at_end[*from], address));
            let Some(values) = values.collect::<Option<Vec<Id>>>() else { continue };
            if values.iter().all(|other| *other == value) {
                known.push((address, value));
            } else if !address.class().overlaps(Effects::STORAGE) {
                known.push((
                    address,
                    graph.new_param(block, graph[value].repr, Type::of(graph[value].repr.kinds())),
                ));
                predecessors.iter().zip(values).for_each(|(from, value)| graph.jump_args(*from).push(value));
            }
        }
        known
    }

    fn enter_loop(&mut self, graph: &mut Graph, the_loop: &Loop, carries: bool) -> Known {
        let effects = LoopEffects::of(graph, the_loop);
        let stores: Vec<Address> =
            effects.stores.iter().filter_map(|store| self.address(graph, store.1)).collect();
        let before = self.at_end[the_loop.preheader].clone();
        let is_spared = |address: &Address| !address.class().overlaps(effects.clobbered);
        let untouched = |address: &Address| {
            is_spared(address) && !stores.iter().any(|store| store.may_overlap(*address, graph))
        };
        let mut known: Known = before.iter().copied().filter(|entry| untouched(&entry.0)).collect();

        let mut carried: Vec<(Address, Op, Args)> = Vec::new();
        for &id in the_loop.blocks.iter().flat_map(|block| &graph.blocks[*block].nodes) {
            let (Op::Load(location, _), Some(address)) = (graph[id].op, self.address(graph, id)) else {
                continue;
            };
            let args: Args = graph[id].args.iter().map(|arg| self.replacements.resolve(*arg)).collect();
            let alone = stores.iter().all(|store| *store == address || !store.may_overlap(address, graph));
            let invariant = args.len() == location.identifying_args()
                && !args.iter().any(|arg| the_loop.contains(graph[*arg].block));
            let wanted = stores.contains(&address) && !carried.iter().any(|other| other.0 == address);
            if carries && carried.len() < MOST_CARRIED && wanted && alone && invariant && is_spared(&address)
            {
                carried.push((address, graph[id].op, args));
            }
        }
        for (address, load, args) in &carried {
            let initial =
                look_up(&before, *address).unwrap_or_else(|| graph.append(the_loop.preheader, *load, args));
            graph.jump_args(the_loop.preheader).push(initial);
            let ty = Type::of(load.repr().kinds());
            known.push((*address, graph.new_param(the_loop.header, load.repr(), ty)));
        }
        self.carried.insert(the_loop.header, carried);
        known
    }
}
