//! How much a call of a function does, callees included, as far as the feedback tells.

use aipo_compiler::hir::FuncId;
use aipo_vm::Member;
use aipo_vm::bytecode::{BOUND_CALLEE, Code, Instr};
use aipo_vm::value::Shape;

use super::Builder;
use super::counts::Counts;
use super::intrinsics::is_intrinsic;

/// What an instruction that calls a helper counts as.
const HELPER: f32 = 20.0;
const DEEPEST: usize = 8;

impl Builder<'_> {
    /// In instructions. A recursive call counts as none.
    pub(super) fn work_of(&mut self, function: FuncId, depth: usize) -> f32 {
        let code = self.vm.routine(function).code.clone().filter(|_| depth < DEEPEST);
        let (None, Some(code)) = (self.work.get(&function), code) else {
            return self.work.get(&function).copied().unwrap_or(0.0);
        };
        self.work.insert(function, 0.0);
        let counts = Counts::of(&code).runs;
        let run = (0..code.ops.len()).filter(|pc| counts[*pc] > 0.0);
        let total: f32 = run.map(|pc| counts[pc] * self.work_at(&code, pc, depth)).sum();
        self.work.insert(function, total / counts[0].max(1.0));
        self.work[&function]
    }

    fn work_at(&mut self, code: &Code, pc: usize, depth: usize) -> f32 {
        let site = &code.sites[pc];
        let mut callees: Vec<FuncId> =
            site.callees.to_vec().iter().map(|id| FuncId::from_u32(id & !BOUND_CALLEE)).collect();
        match code.ops[pc].instr {
            Instr::Call { function, .. } => callees.push(function),
            Instr::Invoke { name, .. } => {
                let members =
                    site.shapes.to_vec().into_iter().map(|shape| self.vm.member(Shape(shape), name));
                callees.extend(members.filter_map(|member| {
                    if let Member::Method(method) = member { Some(method) } else { None }
                }));
            }
            Instr::Interpolate { .. } => return HELPER,
            Instr::Primitive { primitive, .. }
                if !is_intrinsic(&self.vm.program.primitives[primitive].name) =>
            {
                return HELPER;
            }
            _ => {}
        }
        let total: f32 = callees.iter().map(|callee| self.work_of(*callee, depth + 1)).sum();
        1.0 + total / callees.len().max(1) as f32
    }
}
