//! Passes plain records, such as vectors, from block to block as their fields.
//!
//! Nothing but `same` can tell such a record from a copy, since it never changes and holds no object.
//! So in a program without that, each use that needs one in memory makes its own. That pays if those
//! uses are rarer than the records that were made.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::cfg::Cfg;
use crate::ir::{Args, BlockId, End, Graph, Id, Op, PlainRecord, Type};

/// How much rarer its copies must be than a record.
const MOST_COPIES: f32 = 0.5;

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    for record in graph.plain_records.clone() {
        let blocks = || cfg.order.iter().map(|block| &graph.blocks[*block]);
        let params =
            blocks().flat_map(|block| &block.params).copied().filter(|param| graph[*param].ty == record.ty);
        let params: FxHashSet<Id> = params.collect();
        let copies = copies_needed(graph, &cfg, &params);
        let added: f32 = params.iter().filter_map(|param| copies.get(param)).sum();
        if added < MOST_COPIES * allocations_passed(graph, &cfg, &params) {
            copy_at_uses(graph, &cfg, &record, &params);
            params.iter().for_each(|param| _ = split(graph, &cfg, &record, *param));
        }
        let is_seldom_needed = |(id, copies): &(Id, f32)| {
            let frequency = graph[*id].block.map_or(0.0, |block| graph.blocks[block].frequency);
            graph[*id].op == record.allocation && *copies < MOST_COPIES * frequency
        };
        let seldom = copies_needed(graph, &cfg, &FxHashSet::default()).into_iter().filter(is_seldom_needed);
        let seldom = seldom.map(|entry| entry.0).collect();
        copy_at_uses(graph, &cfg, &record, &seldom);
    }
}

fn only_inspects(op: Op) -> bool {
    matches!(op, Op::Refine(..) | Op::Is(_) | Op::HasTag(_) | Op::Load(..))
}

/// The positions of the values that a block's end passes on, other than to the parameters in `split`.
fn passed_whole(graph: &Graph, end: &End, split: &FxHashSet<Id>) -> Vec<usize> {
    let is_split = |position: usize| matches!(end, End::Jump(target, _) if split.contains(&graph.blocks[*target].params[position]));
    (0..end.values().len()).filter(|position| !is_split(*position)).collect()
}

/// How often each value is needed in memory.
fn copies_needed(graph: &Graph, cfg: &Cfg, split: &FxHashSet<Id>) -> FxHashMap<Id, f32> {
    let mut copies = FxHashMap::default();
    for block in cfg.order.iter().map(|block| &graph.blocks[*block]) {
        let used = block
            .nodes
            .iter()
            .map(|id| &graph[*id])
            .filter(|node| !only_inspects(node.op))
            .flat_map(|node| &node.args);
        let passed =
            passed_whole(graph, &block.end, split).into_iter().map(|position| &block.end.values()[position]);
        used.chain(passed)
            .for_each(|value| *copies.entry(graph.root(*value)).or_default() += block.frequency);
    }
    copies
}

fn allocations_passed(graph: &Graph, cfg: &Cfg, params: &FxHashSet<Id>) -> f32 {
    let passed = |block: &BlockId| {
        let End::Jump(target, args) = &graph.blocks[*block].end else { return 0.0 };
        let is_allocation =
            |(param, arg): &(&Id, &Id)| params.contains(param) && graph[graph.root(**arg)].op.allocates();
        graph.blocks[*block].frequency
            * graph.blocks[*target].params.iter().zip(args).filter(is_allocation).count() as f32
    };
    cfg.order.iter().map(passed).sum()
}

fn fields_of(graph: &mut Graph, block: BlockId, record: &PlainRecord, value: Id) -> Args {
    record.fields.iter().map(|load| graph.append(block, *load, &[value])).collect()
}

fn copy_at_uses(graph: &mut Graph, cfg: &Cfg, record: &PlainRecord, copied: &FxHashSet<Id>) {
    for &block in &cfg.order {
        let mut copies = FxHashMap::default();
        let mut copy = |graph: &mut Graph, value: Id| {
            *copies.entry(graph.root(value)).or_insert_with(|| {
                let fields = fields_of(graph, block, record, value);
                graph.append(block, record.allocation, &fields)
            })
        };
        for id in std::mem::take(&mut graph.blocks[block].nodes) {
            for position in 0..graph[id].args.len() {
                let arg = graph[id].args[position];
                if !only_inspects(graph[id].op) && copied.contains(&graph.root(arg)) {
                    graph.nodes[id].args[position] = copy(graph, arg);
                }
            }
            graph.blocks[block].nodes.push(id);
        }
        let mut end = graph.blocks[block].end.clone();
        for position in passed_whole(graph, &end, copied) {
            if copied.contains(&graph.root(end.values()[position])) {
                end.values_mut()[position] = copy(graph, end.values()[position]);
            }
        }
        graph.blocks[block].end = end;
    }
}

/// The parameter becomes a new record, which the loads see through and only exits make.
fn split(graph: &mut Graph, cfg: &Cfg, record: &PlainRecord, param: Id) -> Option<()> {
    let block = graph[param].block?;
    let position = graph.blocks[block].params.iter().position(|other| *other == param)?;
    for &from in &cfg.predecessors[block] {
        let value = graph.jump_args(from)[position];
        let fields = fields_of(graph, from, record, value);
        graph.jump_args(from).extend(fields);
    }
    let new_param = |load: &Op| graph.new_param(block, load.repr(), Type::of(load.repr().kinds()));
    let fields = record.fields.iter().map(new_param).collect();
    graph.retain_params(block, &cfg.predecessors[block], |other| other != position);
    (graph.nodes[param].op, graph.nodes[param].args) = (record.allocation, fields);
    graph.blocks[block].nodes.insert(0, param);
    Some(())
}
