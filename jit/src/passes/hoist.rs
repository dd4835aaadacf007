//! Moves the computations, loads and guards that do not change in a loop to before it.

use super::loop_effects::{LoopEffects, early_exit};
use crate::ir::cfg::Cfg;
use crate::ir::{Graph, Op};

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    for the_loop in cfg.loops() {
        let effects = LoopEffects::of(graph, &the_loop);
        for &block in &the_loop.blocks {
            let Some(state) = early_exit(graph, &cfg, &the_loop, block) else { continue };
            let mut kept = Vec::new();
            for id in std::mem::take(&mut graph.blocks[block].nodes) {
                let node = &graph[id];
                let unchanged = !node.op.reads().overlaps(effects.clobbered);
                let movable = match node.op {
                    Op::Guard(..) => true,
                    Op::Load(location, _) => {
                        unchanged && effects.stores.iter().all(|store| store.0 != location)
                    }
                    Op::FindEntry => unchanged,
                    other => other.is_pure(),
                };
                if !movable || node.args.iter().any(|arg| the_loop.contains(graph[*arg].block)) {
                    kept.push(id);
                    continue;
                }
                let node = &mut graph.nodes[id];
                if let Op::Guard(wanted, _) = node.op {
                    node.op = Op::Guard(wanted, state);
                }
                node.block = Some(the_loop.preheader);
                graph.blocks[the_loop.preheader].nodes.push(id);
            }
            graph.blocks[block].nodes = kept;
        }
    }
}
