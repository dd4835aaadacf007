//! Infers types, folds what they decide, and removes repeated computations and guards.

use rustc_hash::FxHashMap;

use crate::ir::cfg::{Cfg, Visit};
use crate::ir::{Args, BlockId, End, Graph, Id, Location, Op, Replacements, Repr, Type};
use crate::scoped::ScopedMap;

/// Folding a branch can decide more, but seldom for long.
const MOST_ROUNDS: usize = 4;

pub fn run(graph: &mut Graph) {
    for _ in 0..MOST_ROUNDS {
        let cfg = tidy(graph);
        infer_types(graph, &cfg);
        if !Numbering::default().run(graph, &cfg) {
            return;
        }
    }
    tidy(graph);
}

/// Removes the parameters that have just one value, and joins the blocks that only follow each other.
fn tidy(graph: &mut Graph) -> Cfg {
    let (cfg, mut replacements) = (Cfg::new(graph), Replacements::default());
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            let redundant = |graph: &Graph, index: usize, param: Id| {
                let inputs =
                    cfg.predecessors[block].iter().map(|from| graph.blocks[*from].end.values()[index]);
                let is_itself = |mut id: Id| loop {
                    match graph[id].op {
                        Op::Refine(..) if id != param => id = replacements.resolve(graph[id].args[0]),
                        _ => break id == param,
                    }
                };
                let mut others =
                    inputs.map(|input| replacements.resolve(input)).filter(|input| !is_itself(*input));
                others.next().filter(|first| others.all(|other| other == *first))
            };
            let params = graph.blocks[block].params.clone();
            let found: Vec<_> =
                params.iter().enumerate().map(|(index, param)| redundant(graph, index, *param)).collect();
            if found.iter().any(Option::is_some) {
                params
                    .iter()
                    .zip(&found)
                    .for_each(|(param, only)| _ = only.map(|only| replacements.insert(*param, only)));
                graph.retain_params(block, &cfg.predecessors[block], |index| found[index].is_none());
                changed = true;
            }
        }
    }
    graph.substitute(&replacements);
    let mut joined = false;
    for &block in &cfg.order {
        while let End::Jump(next, _) = graph.blocks[block].end
            && cfg.predecessors[next].len() == 1
        {
            let nodes = std::mem::take(&mut graph.blocks[next].nodes);
            nodes.iter().for_each(|id| graph.nodes[*id].block = Some(block));
            graph.blocks[block].nodes.extend(nodes);
            graph.blocks[block].end = std::mem::replace(&mut graph.blocks[next].end, End::Open);
            joined = true;
        }
    }
    if joined { Cfg::new(graph) } else { cfg }
}

/// Optimistic: a parameter has no type until some value reaches it.
fn infer_types(graph: &mut Graph, cfg: &Cfg) {
    for &block in &cfg.order {
        for param in graph.blocks[block].params.clone() {
            if graph[param].repr == Repr::Word {
                graph.nodes[param].ty = Type::NOTHING;
            }
        }
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            for index in 0..graph.blocks[block].nodes.len() {
                let id = graph.blocks[block].nodes[index];
                graph.nodes[id].ty = graph.infer(graph[id].op, &graph[id].args);
            }
            let End::Jump(target, args) = &graph.blocks[block].end else { continue };
            for (&param, &arg) in graph.blocks[*target].params.iter().zip(args) {
                let ty = graph.nodes[param].ty.union(graph.nodes[arg].ty);
                changed |= ty != graph.nodes[param].ty && cfg.is_back_edge(block, *target);
                graph.nodes[param].ty = ty;
            }
        }
    }
}

/// What holds in the blocks that the current one dominates.
#[derive(Default)]
struct Numbering {
    computed: ScopedMap<(Op, Args), Id>,
    /// A condition's value, and the guard that tested it.
    decided: ScopedMap<Id, (bool, Option<Id>)>,
    /// The form of a word that has the narrowest type.
    narrowest: ScopedMap<Id, Id>,
    edges: FxHashMap<BlockId, (Id, bool)>,
    replacements: Replacements,
    changed_flow: bool,
}

impl Numbering {
    /// Says whether it may have made more to do.
    fn run(mut self, graph: &mut Graph, cfg: &Cfg) -> bool {
        for visit in cfg.dominator_walk() {
            let Visit::Enter(block) = visit else {
                self.computed.leave();
                self.decided.leave();
                self.narrowest.leave();
                continue;
            };
            self.computed.enter();
            self.decided.enter();
            self.narrowest.enter();
            if let Some(&(condition, holds)) = self.edges.get(&block) {
                self.decided.insert(condition, (holds, None));
            }
            self.block(graph, block);
        }
        graph.substitute(&self.replacements);
        self.changed_flow
    }

    fn block(&mut self, graph: &mut Graph, block: BlockId) {
        let mut kept = Vec::new();
        for id in std::mem::take(&mut graph.blocks[block].nodes) {
            self.replacements.apply(&mut graph.nodes[id]);
            match self.node(graph, id) {
                Ok(Some(other)) => self.replacements.insert(id, other),
                Ok(None) => kept.push(id),
                Err(end) => {
                    graph.blocks[block].end = end;
                    self.changed_flow = true;
                    break;
                }
            }
        }
        graph.blocks[block].nodes = kept;
        match graph.blocks[block].end.clone() {
            End::Branch(condition, [yes, no]) => {
                let (condition, plain) = self.without_negation(graph, condition);
                let [yes, no] = if plain { [yes, no] } else { [no, yes] };
                self.edges.extend([(yes, (condition, true)), (no, (condition, false))]);
                let decided = self.value_of(graph, condition);
                self.changed_flow |= decided.is_some();
                let jump = |(holds, _)| End::Jump(if holds { yes } else { no }, Vec::new());
                graph.blocks[block].end = decided.map_or(End::Branch(condition, [yes, no]), jump);
            }
            End::Jump(target, args) => {
                let narrowed: Vec<Id> =
                    args.iter().map(|arg| self.narrowed(graph, self.replacements.resolve(*arg))).collect();
                let params = graph.blocks[target].params.iter();
                let sharpens = |(param, (old, new)): (&Id, (&Id, &Id))| {
                    graph[*new].ty != graph[*old].ty && graph[*new].ty != graph[*param].ty
                };
                self.changed_flow |= params.zip(args.iter().zip(&narrowed)).any(sharpens);
                graph.blocks[block].end = End::Jump(target, narrowed);
            }
            End::Return(_) | End::Exit(_) | End::Open => {}
        }
    }

    fn without_negation(&self, graph: &Graph, condition: Id) -> (Id, bool) {
        let condition = self.replacements.resolve(condition);
        if graph[condition].op == Op::Not { (graph[condition].args[0], false) } else { (condition, true) }
    }

    fn value_of(&self, graph: &Graph, condition: Id) -> Option<(bool, Option<Id>)> {
        graph.as_flag(condition).map(|holds| (holds, None)).or(self.decided.get(&condition))
    }

    fn narrowed(&self, graph: &Graph, value: Id) -> Id {
        let narrower = |other: &Id| {
            graph[*other].ty != graph[value].ty
                && graph[*other].ty.intersection(graph[value].ty) == graph[*other].ty
        };
        self.narrowest.get(&graph.root(value)).filter(narrower).unwrap_or(value)
    }

    /// Gives the node's replacement, if it has one, or the block's new end if it always leaves.
    fn node(&mut self, graph: &mut Graph, id: Id) -> Result<Option<Id>, End> {
        let op = graph[id].op;
        if let Op::Guard(wanted, state) = op {
            let (condition, plain) = self.without_negation(graph, graph[id].args[0]);
            let wanted = wanted == plain;
            (graph.nodes[id].op, graph.nodes[id].args) = match self.value_of(graph, condition) {
                Some((holds, _)) if holds != wanted => return Err(End::Exit(state)),
                Some((_, Some(guard))) => return Ok(Some(guard)),
                Some(_) => (Op::Anchor, Args::new()),
                None => (Op::Guard(wanted, state), [condition][..].into()),
            };
            self.decided.insert(condition, (wanted, Some(id)));
            return Ok(None);
        }
        // What does not fold keeps the forms that it was checked for, which may be freer to move.
        let narrows = matches!(
            op,
            Op::Is(_) | Op::HasTag(_) | Op::Same | Op::Refine(..) | Op::Load(Location::Identity, _)
        ) || matches!(op, Op::Store(_))
            || op.allocates();
        let mut args = graph[id].args.clone();
        if narrows {
            let narrowed: Args = args.iter().map(|arg| self.narrowed(graph, *arg)).collect();
            if let Some(folded) = graph.fold(op, &narrowed) {
                return Ok(Some(folded));
            }
            if !op.is_pure() {
                args = narrowed;
            }
        }
        if let Some(folded) = graph.fold(op, &args) {
            return Ok(Some(folded));
        }
        graph.nodes[id].ty = graph.infer(op, &args);
        graph.nodes[id].args = args.clone();
        if !op.is_pure() {
            return Ok(None);
        }
        if !matches!(op, Op::Refine(..)) {
            args.iter_mut().for_each(|arg| *arg = graph.root(*arg));
        }
        let key = (op, args);
        if let Some(earlier) = self.computed.get(&key) {
            return Ok(Some(earlier));
        }
        self.computed.insert(key, id);
        if matches!(op, Op::Refine(Repr::Word, ty) if ty != Type::UNTOLD) && self.narrowed(graph, id) == id {
            self.narrowest.insert(graph.root(id), id);
        }
        Ok(None)
    }
}
