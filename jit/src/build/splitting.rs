//! Keeps paths apart for a few instructions, where joining them would lose a type that is about to be tested,
//! or the records of a journal.

use aipo_vm::bytecode::{Instr, MOST_TARGETS, Reg, Role, Source};
use aipo_vm::kinds::Kinds;

use super::{Builder, Edge};
use crate::ir::Type;

const LOOK_AHEAD: usize = 6;
const MOST_JOURNALS: usize = 4;
/// A graph of more nodes gets no more copies of any instruction.
const LARGEST_GRAPH: usize = 8_000;

/// The registers on whose types an instruction's code depends.
fn tested_by(instr: Instr) -> [Option<Reg>; 2] {
    let pair = |a, b| [Some(a), if let Source::Reg(b) = b { Some(b) } else { None }];
    match instr {
        Instr::Invoke { site, .. } => [Some(Reg(site.args.start)), None],
        Instr::Probe { object, .. } | Instr::GetMember { object, .. } => [Some(object), None],
        Instr::JumpIfKind { src, .. }
        | Instr::JumpIfShape { src, .. }
        | Instr::JumpIfConforms { src, .. }
        | Instr::Check { src } => [Some(src), None],
        _ if let Some((_, op)) = instr.as_arithmetic() => pair(op.a, op.b),
        _ if let Some((_, test)) = instr.as_comparison() => pair(test.a, test.b),
        _ => [None, None],
    }
}

impl Builder<'_> {
    /// The paths to an instruction, in the groups that are to be joined.
    pub(super) fn groups_of(&self, pc: usize, edges: Vec<Edge>) -> Vec<Vec<Edge>> {
        let exact_type = |edge: &Edge, register: usize| {
            let ty = self.graph[edge.registers[register]].ty;
            Some(ty).filter(|_| ty.kinds.count() == 1 && (ty.kinds != Kinds::STRUCT || ty.id.is_some()))
        };
        let varies = |register: usize| {
            edges.iter().any(|edge| exact_type(edge, register) != exact_type(&edges[0], register))
        };
        let may_split =
            (2..=2 * MOST_TARGETS).contains(&edges.len()) && self.graph.nodes.len() < LARGEST_GRAPH;
        if !may_split || self.scope.analysis.loops.contains_key(&pc) {
            return vec![edges];
        }
        let (register, mut groups) = (self.soon_tested(pc, varies), Vec::<(Option<Type>, Vec<Edge>)>::new());
        let keeps_journals = edges.len() <= MOST_JOURNALS;
        for edge in edges {
            let ty = register.and_then(|register| exact_type(&edge, register));
            let is_alike = |other: &Edge| !keeps_journals || other.journal.agrees_with(&edge.journal);
            match groups.iter_mut().find(|group| group.0 == ty && is_alike(&group.1[0])) {
                Some(group) => group.1.push(edge),
                None => groups.push((ty, vec![edge])),
            }
        }
        groups.into_iter().map(|group| group.1).collect()
    }

    /// A register that is `wanted`, and whose present value is tested before the next call or branch ends.
    fn soon_tested(&self, start: usize, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        // Each register that has been written since, with the one that it copies.
        let mut written: Vec<(usize, Option<usize>)> = Vec::new();
        for pc in start..start + LOOK_AHEAD {
            let mut instr = self.scope.code.ops[pc].instr;
            if self.scope.analysis.loops.contains_key(&pc) {
                return None;
            }
            let origin = |register: Reg| {
                let register = usize::from(register.0);
                written.iter().rfind(|entry| entry.0 == register).map_or(Some(register), |entry| entry.1)
            };
            let found =
                tested_by(instr).into_iter().flatten().filter_map(origin).find(|register| wanted(*register));
            if found.is_some()
                || instr.call_site().is_some()
                || instr.target().is_some()
                || !instr.falls_through()
            {
                return found;
            }
            let copied = if let Instr::Move { src, .. } = instr { origin(src) } else { None };
            instr.visit(&mut |_, role| {
                if let Role::Write(register) = role {
                    written.push((register, copied));
                }
            });
        }
        None
    }
}
