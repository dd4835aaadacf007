//! Chooses the values that keep their registers through a loop, and through a call.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Placement, uses};
use crate::ir::{BlockId, Graph, Id, Op, Repr};

/// How many values fit, in integer registers and in Float ones, beside what one node needs for itself.
pub const REGISTERS: [usize; 2] = if cfg!(target_arch = "aarch64") { [24, 28] } else { [13, 14] };
const CALLEE_SAVED: [usize; 2] = if cfg!(target_arch = "aarch64") { [10, 8] } else { [5, 0] };
/// A block that fewer of a loop's iterations run does not count.
const SELDOM: f32 = 0.1;

/// A loop without the loops inside it.
#[derive(Default)]
pub struct Region {
    /// How often each value is used.
    weights: FxHashMap<Id, f32>,
    /// In an innermost loop, the values from before it that are not loaded for each use.
    pub residents: Option<Vec<Id>>,
    call_frequency: f32,
    /// The most of its own values that are live at once.
    pressure: [usize; 2],
    pressure_at_calls: [usize; 2],
}

impl Region {
    /// Sorts the most used first.
    pub fn rank(&self, id: Id) -> impl Ord + use<> {
        (Reverse(self.weight(id).to_bits()), id)
    }

    fn weight(&self, id: Id) -> f32 {
        self.weights.get(&id).copied().unwrap_or(0.0)
    }
}

impl Repr {
    /// Which registers hold it, as an index into [`REGISTERS`].
    pub fn bank(self) -> usize {
        usize::from(self == Repr::Float)
    }
}

fn is_call(op: Op) -> bool {
    matches!(op, Op::Call(_) | Op::Helper(_))
}

pub fn choose(graph: &Graph, placement: &mut Placement) {
    let (mut regions, mut crossing) = (FxHashMap::<BlockId, Region>::default(), Vec::new());
    for &block in &placement.cfg.order {
        let region = regions.entry(placement.nesting.header(block)).or_default();
        survey(graph, placement, block, region, &mut crossing);
    }
    for the_loop in placement.nesting.loops.iter().filter(|the_loop| placement.nesting.is_innermost(the_loop))
    {
        let region = regions.entry(the_loop.header).or_default();
        let frequency = graph.blocks[the_loop.header].frequency;
        let mut candidates: Vec<Id> = placement.live_in[the_loop.header].iter().map(|live| live.id).collect();
        candidates.sort_by_key(|id| region.rank(*id));
        let mut taken = [0, 0];
        candidates.retain(|id| {
            let (bank, weight) = (graph[*id].repr.bank(), region.weight(*id));
            let survives_calls = region.pressure_at_calls[bank] + taken[bank] < CALLEE_SAVED[bank];
            let pays = weight >= SELDOM * frequency && (survives_calls || weight > region.call_frequency);
            let stays = pays && region.pressure[bank] + taken[bank] < REGISTERS[bank];
            taken[bank] += usize::from(stays);
            stays
        });
        region.residents = Some(candidates);
    }
    for (call, block, mut values) in crossing {
        let header = placement.nesting.header(block);
        let region = &regions[&header];
        // Outside loops, saving a register for the caller costs as much as saving the value.
        let least = graph.blocks[block].frequency * if header == Graph::ENTRY { 3.0 } else { SELDOM };
        let is_own = |id: Id| graph[id].block.is_some_and(|own| placement.nesting.header(own) == header);
        let may_stay = |id: Id| is_own(id) || region.residents.as_ref().is_none_or(|all| all.contains(&id));
        values.retain(|id| region.weight(*id) >= least && may_stay(*id));
        values.sort_by_key(|id| region.rank(*id));
        let mut taken = [0, 0];
        values.retain(|id| {
            let bank = graph[*id].repr.bank();
            taken[bank] += 1;
            taken[bank] <= CALLEE_SAVED[bank]
        });
        placement.kept.insert(call, values);
    }
    placement.regions = regions;
}

/// Counts a block's uses and live values, and lists the values that are used after each of its calls.
fn survey(
    graph: &Graph,
    placement: &Placement,
    block: BlockId,
    region: &mut Region,
    crossing: &mut Vec<(Id, BlockId, Vec<Id>)>,
) {
    let (header, own) = (placement.nesting.header(block), &graph.blocks[block]);
    let counts = own.frequency >= SELDOM * graph.blocks[header].frequency;
    let mut scan = Scan { graph, placement, header, used: Default::default(), own: Default::default() };
    for live in own.end.successors().iter().flat_map(|next| &placement.live_in[*next]) {
        scan.add(live.id, live.is_used);
    }
    uses::of_end(graph, &own.end, &mut |id| {
        *region.weights.entry(id).or_default() += own.frequency;
        scan.add(id, true);
    });
    for &id in own.nodes.iter().rev() {
        let raise = |most: &mut [usize; 2], scan: &Scan| {
            most.iter_mut()
                .zip(&scan.own)
                .filter(|_| counts)
                .for_each(|(most, own)| *most = own.len().max(*most));
        };
        raise(&mut region.pressure, &scan);
        scan.used.remove(&id);
        scan.own[graph[id].repr.bank()].remove(&id);
        if is_call(graph[id].op) {
            region.call_frequency += own.frequency;
            raise(&mut region.pressure_at_calls, &scan);
            crossing.push((id, block, scan.used.iter().copied().collect()));
        }
        placement.exit_uses.of(graph[id].op.state()).iter().for_each(|used| scan.add(*used, false));
        uses::of_node(graph, id, &mut |used| {
            *region.weights.entry(used).or_default() += own.frequency;
            scan.add(used, true);
        });
        raise(&mut region.pressure, &scan);
    }
}

/// The values that are live at a point, going backward.
struct Scan<'a> {
    graph: &'a Graph,
    placement: &'a Placement,
    header: BlockId,
    used: FxHashSet<Id>,
    /// Those of the region itself, in each bank, whether they are used or only exits need them.
    own: [FxHashSet<Id>; 2],
}

impl Scan<'_> {
    fn add(&mut self, id: Id, is_used: bool) {
        if is_used {
            self.used.insert(id);
        }
        if self.graph[id].block.is_some_and(|block| self.placement.nesting.header(block) == self.header) {
            self.own[self.graph[id].repr.bank()].insert(id);
        }
    }
}
