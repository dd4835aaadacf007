//! What follows from who calls whom: suspension, recursion, call depth and inlining.

use aipo_compiler::hir::Role;
use cranelift_entity::EntityRef;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Analysis, InstanceId};

/// The language's limit on the user functions that one task runs at once.
const MOST_ACTIVATIONS: usize = 100_000;
/// A chain of calls this long needs as large a stack as recursion does.
const LONG_CHAIN: usize = 500;
/// The most expressions in an inlined function. One that suspends would cost a generator otherwise.
const MOST_INLINED: usize = 32;
const MOST_INLINED_TO_SUSPEND: usize = 100;

#[derive(Clone, Copy)]
pub struct Edge {
    pub callee: InstanceId,
    pub link: Link,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Call,
    /// The callee cannot suspend its caller.
    Callback,
    /// The callee runs as a new task.
    Task,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// It may suspend its task, and so is a generator.
    pub suspends: bool,
    /// It may do something that faults in a host callback.
    pub minds_callbacks: bool,
    /// It may add to or remove from some collection.
    pub resizes: bool,
    /// It may have dealings with the scheduler.
    pub uses_tasks: bool,
    pub recursive: bool,
    /// It may run at the limit of the call depth.
    pub deep: bool,
    /// It is deep, or calls something that is.
    pub leads_deep: bool,
    /// It may need more native stack than a main thread has.
    pub needs_stack: bool,
    /// Its body is emitted in place of each call.
    pub inlined: bool,
    size: usize,
    longest_chain: usize,
}

pub fn summarise(analysis: &mut Analysis) {
    let mut graph = DiGraph::<(), Link>::new();
    let vertex = |instance: InstanceId| NodeIndex::new(instance.index());
    analysis.instances.keys().for_each(|_| _ = graph.add_node(()));
    for (caller, instance) in &analysis.instances {
        for edge in instance.facts.edges.iter().filter(|edge| edge.link != Link::Task) {
            graph.add_edge(vertex(caller), vertex(edge.callee), edge.link);
        }
    }
    // Callees come before their callers.
    let components: Vec<Vec<InstanceId>> = kosaraju_scc(&graph)
        .into_iter()
        .map(|component| component.into_iter().map(|vertex| InstanceId::new(vertex.index())).collect())
        .collect();
    for component in &components {
        let recursive =
            component.len() > 1 || graph.contains_edge(vertex(component[0]), vertex(component[0]));
        summarise_component(analysis, component, recursive);
    }
    for &caller in components.iter().rev().flatten() {
        if analysis.instances[caller].traits.deep {
            for callee in graph.neighbors(vertex(caller)) {
                let callee = &mut analysis.instances[InstanceId::new(callee.index())];
                callee.traits.deep = true;
                callee.traits.leads_deep = true;
            }
        }
    }
    // A function that is deep only when called from elsewhere still needs the true depth from here.
    for &caller in components.iter().flatten() {
        let leads_deep =
            |callee: NodeIndex| analysis.instances[InstanceId::new(callee.index())].traits.leads_deep;
        if graph.neighbors(vertex(caller)).any(leads_deep) {
            analysis.instances[caller].traits.leads_deep = true;
        }
    }
}

fn summarise_component(analysis: &mut Analysis, component: &[InstanceId], recursive: bool) {
    let program = analysis.program;
    let mut shared = Traits { recursive, ..Traits::default() };
    for &id in component {
        let instance = &analysis.instances[id];
        shared.suspends |= instance.facts.blocks;
        shared.minds_callbacks |= instance.facts.minds_callbacks;
        shared.deep |= recursive && program.functions[instance.function].role == Role::User;
        shared.resizes |= instance.facts.resizes;
        shared.uses_tasks |= instance.facts.uses_tasks;
        shared.size += instance.facts.types.len();
        for edge in instance.facts.edges.iter().filter(|edge| edge.link != Link::Task) {
            let callee = analysis.instances[edge.callee].traits;
            shared.suspends |= callee.suspends && edge.link == Link::Call;
            shared.minds_callbacks |= callee.minds_callbacks;
            shared.resizes |= callee.resizes;
            shared.uses_tasks |= callee.uses_tasks;
            shared.longest_chain = shared.longest_chain.max(callee.longest_chain);
            shared.size += if callee.inlined { callee.size } else { 0 };
        }
    }
    shared.longest_chain += 1;
    shared.deep |= shared.longest_chain > MOST_ACTIVATIONS;
    shared.leads_deep = shared.deep;
    shared.needs_stack = recursive || shared.longest_chain > LONG_CHAIN;
    for &id in component {
        let instance = &analysis.instances[id];
        let function = &program.functions[instance.function];
        let inlined = matches!(function.role, Role::Library | Role::Constructor)
            && !(recursive || function.is_async || instance.is_value())
            && !(instance.facts.needs_own_function || instance.facts.journals)
            && (!analysis.result(id).is_never() || shared.suspends)
            && shared.size <= if shared.suspends { MOST_INLINED_TO_SUSPEND } else { MOST_INLINED };
        analysis.instances[id].traits = Traits { inlined, ..shared };
    }
}
