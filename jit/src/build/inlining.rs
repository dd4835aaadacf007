//! Inlining: whole functions where they are small or hot enough, and otherwise just their opening
//! tests, so that a base case costs no call.

use std::rc::Rc;

use aipo_compiler::hir::{FuncId, Role};
use aipo_vm::Value;
use aipo_vm::bytecode::{CallSite, Code, Instr};
use aipo_vm::kinds::Kinds;
use aipo_vm::native::Inherited;

use super::analysis::Analysis;
use super::{Builder, Edge, Ended, Path, Scope, Trust, fits};
use crate::ir::{End, Id};

/// Sizes count the instructions that have run.
const TRIVIAL: usize = 14;
const LARGEST: usize = 160;
const LARGEST_RECURSIVE: usize = 40;
const BUDGET: usize = 900;
/// A call is little beside this much work, so inlining would only cost compile time.
const LONG_RUN: f32 = 300.0;
const DEEPEST: usize = 10;
/// How many instructions may stand before a base case's `Return`.
const LONGEST_OPENING: usize = 8;

#[derive(PartialEq)]
enum Extent {
    Whole,
    Opening,
}

/// Whether an instruction can be run again, by a real call, as if it had not run before.
fn is_repeatable(instr: Instr) -> bool {
    use Instr::*;
    let reads = matches!(instr, GetGlobal { .. } | GetCapture { .. } | GetField { .. } | GetMember { .. });
    let tests = matches!(instr, JumpIf { .. } | JumpIfKind { .. } | JumpIfShape { .. });
    let others = matches!(instr, Enter {} | Move { .. } | Constant { .. } | New { .. } | Return { .. });
    reads || tests || others || instr.as_comparison().is_some()
}

/// Whether more than `few` of a function's calls go from an instruction to a `Return` through only
/// repeatable ones.
pub(super) fn leads_to_base_case(code: &Code, start: usize, few: u32) -> bool {
    let mut paths = vec![(start, 0, u32::MAX)];
    while let Some((pc, length, count)) = paths.pop() {
        let op = &code.ops[pc];
        if length > LONGEST_OPENING || count <= few || !is_repeatable(op.instr) {
            continue;
        }
        match op.instr.target() {
            _ if matches!(op.instr, Instr::Return { .. }) => return true,
            Some(target) => {
                paths.extend([
                    (target.from(pc), length + 1, op.feedback.x.get()),
                    (pc + 1, length + 1, op.feedback.y.get()),
                ]);
            }
            None => paths.push((pc + 1, length + 1, count)),
        }
    }
    false
}

impl Builder<'_> {
    fn extent(&mut self, code: &Rc<Code>, values: &[Id]) -> Option<Extent> {
        let function = code.function;
        if !fits(code) || code.ops.len() > 8 * LARGEST || self.callers.len() >= DEEPEST {
            return None;
        }
        let analysis = self.analyses.entry(function).or_insert_with(|| Rc::new(Analysis::new(code))).clone();
        let nested = self
            .callers
            .iter()
            .chain([&self.scope.code.function])
            .filter(|outer| **outer == function)
            .count();
        let (size, frequency) = (analysis.executed, self.frequency());
        let is_library = self.vm.program.functions[function].role == Role::Library;
        let takes_callback = values.split_last()?.1.iter().any(|value| self.kinds(*value) == Kinds::FUNCTION);
        let has_run = code.ops[0].feedback.x.get() > 0;
        let runs_long = size > TRIVIAL && self.work_of(function, 0) > LONG_RUN;
        let budget = if self.request.trust == Trust::None { BUDGET / 8 } else { BUDGET };
        let affordable = |factor: usize| self.inlined_size + size <= factor * budget;
        let whole = match nested {
            0 if size <= TRIVIAL => {
                affordable(3) && (has_run || is_library || self.scope.trust > Trust::Full)
            }
            _ if !has_run || self.graph.blocks[self.block].cold => false,
            0 if is_library && size <= 3 * TRIVIAL || takes_callback => {
                frequency >= 0.02 && size <= LARGEST && affordable(2)
            }
            0 => frequency >= 0.15 && size <= LARGEST && affordable(1) && !runs_long,
            1 => size <= LARGEST_RECURSIVE && analysis.loops.is_empty() && frequency >= 0.15 && affordable(1),
            _ => false,
        };
        if whole {
            self.inlined_size += size;
            Some(Extent::Whole)
        } else {
            let has_base_case = leads_to_base_case(code, 0, code.ops[0].feedback.x.get() / 5);
            (has_run && frequency >= 0.02 && self.scope.trust < Trust::None && has_base_case)
                .then_some(Extent::Opening)
        }
    }

    /// Goes on only along the paths that must still make the call. `values` start the callee's frame.
    pub(super) fn inline(
        &mut self,
        site: CallSite,
        function: FuncId,
        values: &[Id],
        context: Inherited,
    ) -> Path {
        let Ok(code) = self.vm.code(function) else { return Ok(()) };
        let Some(extent) = self.extent(&code, values) else { return Ok(()) };
        let (waiting, journal) = (self.waiting_state(), self.journal.clone());
        let mut registers = vec![self.graph.word(Value::NONE); code.registers];
        registers[..values.len()].copy_from_slice(values);
        let callee = Scope {
            parent: Some(waiting),
            context,
            abandoned: (extent == Extent::Opening).then(Vec::new),
            ..Scope::new(
                code,
                self.analyses[&function].clone(),
                registers,
                self.frequency(),
                self.request.trust,
            )
        };
        let caller = std::mem::replace(&mut self.scope, callee);
        self.callers.push(caller.code.function);
        self.inlined.push(function);
        self.wait_at((0, false), 0);
        self.build_pending();
        self.callers.pop();
        let callee = std::mem::replace(&mut self.scope, caller);

        let registers = std::mem::take(&mut self.scope.registers);
        let depth = self.scope.context.added;
        let back = |mut edge: Edge| {
            edge.journal.return_to(depth);
            Edge { registers: registers.clone(), ..edge }
        };
        for (edge, result) in callee.returns {
            self.resume_path(back(edge));
            _ = self.receive(site, result, waiting);
        }
        for (edge, failure) in callee.raises {
            self.resume_path(back(edge));
            _ = self.callee_raised(site, failure);
        }
        let abandoned = callee.abandoned.filter(|edges| !edges.is_empty()).ok_or(Ended)?;
        let block = self.graph.new_block(0.0, false);
        for edge in abandoned {
            self.graph.blocks[block].frequency += self.graph.blocks[edge.block].frequency;
            self.graph.blocks[edge.block].end = End::Jump(block, Vec::new());
        }
        self.resume_path(Edge { block, registers, checkpoint: None, journal });
        Ok(())
    }
}
