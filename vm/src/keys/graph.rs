//! The fingerprint of a key with cycles, great depth or much sharing.
//!
//! Its containers are sorted into classes of equal ones. Equal keys give the same graph of classes,
//! which is written once, in breadth-first order.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Fingerprint;
use crate::value::{Tag, Value};

struct Node {
    /// The container's own content, with a placeholder for each container inside it.
    label: Fingerprint,
    children: Vec<usize>,
}

pub(super) fn fingerprint(root: Value) -> Fingerprint {
    let nodes = nodes_from(root);
    let classes = classes_of(&nodes);
    let mut print = Fingerprint::default();
    print.write_header(Tag::BUFFER, 0);
    let mut numbers = vec![None; nodes.len()];
    numbers[classes[0]] = Some(0);
    let mut order = vec![0];
    let mut written = 0;
    while let Some(&node) = order.get(written) {
        let Node { label, children } = &nodes[node];
        print.words.extend_from_slice(&label.words);
        print.pinned.extend_from_slice(&label.pinned);
        for &child in children {
            print.write_word(*numbers[classes[child]].get_or_insert_with(|| {
                order.push(child);
                order.len() as u64 - 1
            }));
        }
        written += 1;
    }
    print
}

/// Every container that the root reaches, itself first.
fn nodes_from(root: Value) -> Vec<Node> {
    let mut containers = vec![root];
    let mut numbers = FxHashMap::from_iter([(root, 0)]);
    let mut nodes = Vec::new();
    while let Some(&container) = containers.get(nodes.len()) {
        let mut node = Node { label: Fingerprint::default(), children: Vec::new() };
        node.label.write_container(container, |label, child| {
            label.write_header(Tag::CELL, 0);
            node.children.push(*numbers.entry(child).or_insert_with(|| {
                containers.push(child);
                containers.len() - 1
            }));
            Some(())
        });
        nodes.push(node);
    }
    nodes
}

/// Starts with a class for each label, and splits those whose members' children differ in class.
/// Only the parents of nodes that just moved are looked at again, so a long chain takes linear time.
fn classes_of(nodes: &[Node]) -> Vec<usize> {
    let mut by_label = FxHashMap::default();
    let mut classes = Vec::with_capacity(nodes.len());
    let mut parents = vec![Vec::new(); nodes.len()];
    for (number, node) in nodes.iter().enumerate() {
        let fresh = by_label.len();
        classes.push(*by_label.entry(&node.label.words[..]).or_insert(fresh));
        node.children.iter().for_each(|&child| parents[child].push(number));
    }
    let mut sizes = vec![0; by_label.len()];
    classes.iter().for_each(|&class| sizes[class] += 1);

    let mut unsettled: Vec<usize> = (0..nodes.len()).collect();
    while !unsettled.is_empty() {
        let mut groups = BTreeMap::<(usize, Vec<usize>), Vec<usize>>::new();
        for node in unsettled.drain(..).filter(|&node| sizes[classes[node]] > 1) {
            let children = nodes[node].children.iter().map(|&child| classes[child]).collect();
            groups.entry((classes[node], children)).or_default().push(node);
        }
        let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
        groups.sort_by_key(Vec::len);
        for group in groups {
            // A group that is all that remains of its class keeps it.
            let class = classes[group[0]];
            if sizes[class] > group.len() {
                sizes[class] -= group.len();
                for &node in &group {
                    classes[node] = sizes.len();
                    unsettled.extend_from_slice(&parents[node]);
                }
                sizes.push(group.len());
            }
        }
        unsettled.sort_unstable();
        unsettled.dedup();
    }
    classes
}
