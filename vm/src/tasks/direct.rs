//! Runs `await f(...)` as a plain call where nothing could tell the difference.
//!
//! `await` hands over, so the new task runs next. If it cannot suspend or touch tasks, and no other
//! task is runnable, the caller runs again straight after it. All that remains of the task is that
//! it uses up a number.

use aipo_compiler::hir::{Effect, FuncId};

use crate::bytecode::Instr;
use crate::interpreter::MAX_DEPTH;
use crate::vm::Vm;

/// How deep the calls of such a function may nest, and how many instructions are looked at.
const DEEPEST: u32 = 8;
const MOST_INSTRUCTIONS: usize = 2000;

impl Vm {
    /// Whether a function calls only known functions, none of which suspends or deals with tasks.
    pub fn ignores_tasks(&mut self, function: FuncId) -> bool {
        if let Some(&known) = self.tasks.ignoring.get(&function) {
            return known;
        }
        let ignores = self.calls_ignore_tasks(function, DEEPEST, &mut { MOST_INSTRUCTIONS });
        *self.tasks.ignoring.entry(function).or_insert(ignores)
    }

    fn calls_ignore_tasks(&mut self, function: FuncId, depth: u32, budget: &mut usize) -> bool {
        let Some(code) = self.code(function).ok().filter(|code| depth > 0 && code.ops.len() <= *budget)
        else {
            return false;
        };
        *budget -= code.ops.len();
        code.ops.iter().all(|op| match op.instr {
            Instr::Call { function, .. } => self.calls_ignore_tasks(function, depth - 1, budget),
            Instr::Primitive { primitive, .. } => {
                let declared = &self.program.primitives[primitive];
                let is_ours = super::PRIMITIVES.iter().any(|ours| ours.name == declared.name);
                !is_ours && declared.effect != Effect::Suspends && declared.name != "call_host"
            }
            other => other.call_site().is_none(),
        })
    }

    /// Whether the running task would go on at once after awaiting a task that ignores tasks.
    #[inline(always)]
    pub(crate) fn would_run_next(&self) -> bool {
        // A task of its own would count its depth from 0, which shows only near the limit.
        let is_plain = !self.context.in_callback() && self.context.depth() < MAX_DEPTH - DEEPEST;
        let is_cancelled = self.running.is_none_or(|task| task.state().end.is_some());
        is_plain && !is_cancelled && self.tasks.scheduler.has_nothing_queued() && self.tasks.trace.is_none()
    }

    /// Decides [`Instr::JumpIfTaskNeeded`], and numbers the task that is not.
    pub(crate) fn needs_task(&mut self, function: FuncId) -> bool {
        let is_needed = !(self.would_run_next() && self.ignores_tasks(function));
        self.tasks.created += u64::from(!is_needed);
        is_needed
    }
}
