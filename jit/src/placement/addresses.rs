//! Makes each object's address a value of its own, so that a loop need not hold its word too.

use aipo_vm::heap::Header;
use aipo_vm::kinds::Kinds;
use aipo_vm::value::Tag;
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::uses::source;
use crate::ir::cfg::Cfg;
use crate::ir::{Graph, Id, Op, Width};

/// From here on a load, a store and the like name an object by its address, and an allocation gives one.
pub fn run(graph: &mut Graph, cfg: &Cfg) {
    let (mut addresses, mut listed) = (FxHashMap::default(), EntitySet::new());
    let mut boxes = FxHashMap::default();
    for &block in &cfg.order {
        for id in graph.blocks[block].nodes.clone() {
            listed.insert(id);
            let used = graph[id]
                .args
                .iter()
                .filter(|arg| graph[**arg].op == Op::Box && graph[**arg].block == Some(block));
            boxes.extend(used.map(|word| ((graph[*word].args[0], block), *word)));
            let tag = match graph[id].op {
                Op::Allocate(bits) => Header::from_bits(bits).tag,
                Op::AllocateList => Tag::LIST,
                Op::AllocateDict => Tag::DICT,
                _ => continue,
            };
            let cell = graph.nodes.push(graph[id].clone());
            (graph.nodes[id].op, graph.nodes[id].args) = (Op::Tagged(tag), [cell][..].into());
            addresses.insert(id, cell);
            listed.insert(cell);
        }
    }
    let mut made = FxHashMap::default();
    for &block in &cfg.order {
        for id in graph.blocks[block].nodes.clone() {
            let id = if let Op::Tagged(_) = graph[id].op { graph[id].args[0] } else { id };
            let address = match graph[id].op {
                // Testing the word is cheaper, if that is made anyway.
                Op::FitsWord => boxes.get(&(graph[id].args[0], block)).copied(),
                Op::Load(location, _) | Op::Store(location) if !location.names_object() => None,
                Op::Load(location, _) if !location.involves_cell() => Some(graph.int(0)),
                Op::Store(location) if !location.involves_cell() && !needs_barrier(graph, id) => {
                    Some(graph.int(0))
                }
                Op::Load(..)
                | Op::Store(_)
                | Op::Finish(_)
                | Op::Reserve
                | Op::Admit
                | Op::Shift
                | Op::FindEntry
                | Op::AllocateDict
                | Op::NewEntry(_) => {
                    let object = source(graph, graph[id].args[0]);
                    Some(*addresses.entry(object).or_insert_with(|| match graph.as_word(object) {
                        Some(constant) => graph.int(constant.payload() as i64),
                        None => {
                            let address = graph.new_node(graph[object].block, Op::Address, &[object]);
                            *made.entry(object).or_insert(address)
                        }
                    }))
                }
                _ => None,
            };
            if let Op::NewEntry(_) = graph[id].op {
                graph.nodes[id].args.truncate(1);
            }
            address.inspect(|address| graph.nodes[id].args[0] = *address);
        }
    }
    let mut placed = EntitySet::new();
    for &block in &cfg.order {
        let mut nodes: Vec<Id> =
            graph.blocks[block].params.iter().filter_map(|id| made.get(id)).copied().collect();
        for &id in &graph.blocks[block].nodes {
            let is_given_box = || graph[id].op == Op::FitsWord && graph[graph[id].args[0]].op == Op::Box;
            let first = (matches!(graph[id].op, Op::Tagged(_)) || is_given_box()).then(|| graph[id].args[0]);
            nodes.extend(
                first.into_iter().chain([id]).chain(made.get(&id).copied()).filter(|id| placed.insert(*id)),
            );
        }
        graph.blocks[block].nodes = nodes;
    }
    for (id, node) in graph.nodes.iter_mut() {
        if node.op.may_be_left_to_exits() && !listed.contains(id) {
            node.block = None;
        }
    }
}

/// Whether a store may put a young object into an old one.
pub fn needs_barrier(graph: &Graph, store: Id) -> bool {
    let (Op::Store(location), Some(&stored)) = (graph[store].op, graph[store].args.last()) else {
        return false;
    };
    // A constant is a root's, so it survives without being remembered.
    let is_constant = matches!(graph[graph.root(stored)].op, Op::Word(_) | Op::Immediate(_));
    let may_be_young = !graph.kinds(stored).is_only(Kinds::IMMEDIATE) && !is_constant;
    may_be_young && location.width() == Width::Word && location.names_object()
}
