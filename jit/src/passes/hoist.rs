//! Moves the computations, loads and guards that do not change in a loop to before it.
//!
//! A load from one List moves past the stores to others, once a guard has shown that they are others.

use aipo_vm::kinds::Kinds;
use rustc_hash::FxHashSet;

use super::loop_effects::{LoopEffects, early_exit_given};
use crate::ir::cfg::{Cfg, Loop};
use crate::ir::{Bet, Claim, Graph, Id, Location, Op, Type};

const MOST_PAIRS: usize = 12;

/// Which loads may count on being from another List than those that the loop stores to.
#[derive(Clone, Copy, PartialEq)]
enum Boldness {
    None,
    /// Those that give a List, which is hardly ever its own element.
    Rows,
    All,
}

#[derive(Default)]
struct Plan {
    moved: Vec<Id>,
    is_moved: FxHashSet<Id>,
    /// The Lists that must differ.
    pairs: Vec<([Id; 2], Option<Bet>)>,
}

/// Until repeated loads are merged, one List may go by several nodes.
pub fn run(graph: &mut Graph) {
    hoist(graph, Boldness::Rows);
}

pub fn run_boldly(graph: &mut Graph) {
    hoist(graph, Boldness::All);
}

fn hoist(graph: &mut Graph, boldest: Boldness) {
    let cfg = Cfg::new(graph);
    for the_loop in cfg.loops() {
        let Some(entry) = graph.blocks[the_loop.header].entry else { continue };
        let place = graph.states[entry.state].place;
        let lost = graph.lost_bets.iter().filter(|lost| lost.0 == place && lost.1.claim == Claim::Apart);
        let boldness = [boldest, Boldness::Rows]
            .get(lost.count() + usize::from(entry.misses))
            .copied()
            .unwrap_or(Boldness::None);
        let effects = LoopEffects::of(graph, &the_loop);
        let plan = [boldness, Boldness::None]
            .into_iter()
            .find_map(|boldness| Plan::new(graph, &cfg, &the_loop, &effects, boldness));
        let (plan, preheader) = (plan.unwrap_or_default(), the_loop.preheader);
        the_loop
            .blocks
            .iter()
            .for_each(|block| graph.blocks[*block].nodes.retain(|id| !plan.is_moved.contains(id)));
        for id in plan.moved {
            match graph[id].op {
                Op::Guard(wanted, _) => graph.nodes[id].op = Op::Guard(wanted, entry.state),
                Op::Load(Location::Element(_), _) if the_loop.contains(graph[graph[id].args[2]].block) => {
                    let (items, list) = (graph[graph[id].args[2]].op, graph[id].args[0]);
                    graph.nodes[id].args[2] = graph.append(preheader, items, &[list]);
                }
                _ => {}
            }
            graph.nodes[id].block = Some(preheader);
            graph.blocks[preheader].nodes.push(id);
        }
        for (pair, bet) in plan.pairs {
            let same = graph.append(preheader, Op::Same, &pair);
            graph.append_bet(preheader, Op::Guard(false, entry.state), same, bet);
        }
    }
}

impl Plan {
    /// `None` if it would have to tell a List from one that changes in the loop.
    fn new(
        graph: &Graph,
        cfg: &Cfg,
        the_loop: &Loop,
        effects: &LoopEffects,
        boldness: Boldness,
    ) -> Option<Plan> {
        let nodes = || the_loop.blocks.iter().flat_map(|block| &graph.blocks[*block].nodes);
        let is_list = |id: &&Id| matches!(graph[**id].op, Op::Refine(_, Type { kinds: Kinds::LIST, .. }));
        let rows: FxHashSet<Id> = nodes().filter(is_list).map(|id| graph.root(*id)).collect();
        let mut plan = Plan::default();
        for &block in &the_loop.blocks {
            let is_fixed = |id| plan.is_before(graph, the_loop, id);
            let Some(state) = early_exit_given(graph, cfg, the_loop, block, is_fixed) else { continue };
            for &id in &graph.blocks[block].nodes {
                let node = &graph[id];
                // The address of a List's elements is read again before the loop.
                let needed = if let Op::Load(Location::Element(_), _) = node.op {
                    &node.args[..2]
                } else {
                    &node.args
                };
                let is_bold = boldness == Boldness::All || boldness == Boldness::Rows && rows.contains(&id);
                let unchanged = !node.op.reads().overlaps(effects.clobbered);
                let movable = needed.iter().all(|arg| plan.is_before(graph, the_loop, *arg))
                    && match node.op {
                        Op::Guard(..) => !graph.is_lost(graph.bets[id], state),
                        Op::Load(location, _) => {
                            unchanged && plan.passes_stores(graph, the_loop, effects, (id, location), is_bold)
                        }
                        Op::FindEntry => unchanged,
                        other => other.is_pure(),
                    };
                if movable {
                    plan.moved.push(id);
                    plan.is_moved.insert(id);
                }
            }
        }
        plan.pairs.iter().all(|pair| plan.is_before(graph, the_loop, pair.0[1])).then_some(plan)
    }

    fn is_before(&self, graph: &Graph, the_loop: &Loop, id: Id) -> bool {
        !the_loop.contains(graph[id].block) || self.is_moved.contains(&id)
    }

    fn passes_stores(
        &mut self,
        graph: &Graph,
        the_loop: &Loop,
        effects: &LoopEffects,
        (load, location): (Id, Location),
        is_bold: bool,
    ) -> bool {
        let mut pairs = self.pairs.clone();
        for (_, store) in effects.stores.iter().filter(|store| store.0.overlaps(location)) {
            if !matches!(location, Location::Element(_) | Location::ListLength) {
                return false;
            }
            let pair = [load, *store].map(|access| graph.root(graph[access].args[0]));
            if graph[pair[1]].op.allocates() && the_loop.contains(graph[pair[1]].block) {
                continue;
            } else if !is_bold || pair[0] == pair[1] || pairs.len() == MOST_PAIRS {
                return false;
            } else if pairs.iter().all(|known| known.0 != pair) {
                pairs.push((pair, graph.bet_on(load, Claim::Apart)));
            }
        }
        self.pairs = pairs;
        true
    }
}
