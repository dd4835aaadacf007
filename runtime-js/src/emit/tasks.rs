//! Starting tasks, and suspending them.

use aipo_compiler::hir::{Callee, Expr, ExprKind, Kind, PrimId};
use aipo_syntax::Span;

use super::Emitter;
use super::names::quote;
use super::value::Value;
use crate::analysis::{Dispatch, InstanceId, Node, Ty};

impl<'p> Emitter<'_, 'p> {
    pub fn new_task(&mut self, callee: InstanceId, args: &[String], span: Span) -> String {
        let frame = if self.is_generator(callee) {
            self.direct_call(callee, "0", args, span)
        } else {
            format!("new CallFrame({}, [{}])", self.function_name(callee), args.join(", "))
        };
        format!("startTask({frame}, {})", quote(&self.source_of(callee).name))
    }

    /// Follows a primitive that may suspend.
    pub fn suspend_if_blocked(&mut self, result: Value, span: Span) -> Value {
        self.function.loops.resized.push(None);
        let (result, at) = (self.spill(result), self.at(span));
        self.line(format!("if ({result} === BLOCKED) {result} = {at}woken(yield);"));
        result
    }

    /// The callee and arguments of `await f(...)`, if `f` has no dealings with the scheduler. Then
    /// nothing but this `await` can know of its task.
    pub fn awaited_call(&self, primitive: PrimId, operands: &'p [Expr]) -> Option<(InstanceId, &'p [Expr])> {
        let ("await", [operand]) = (self.program.primitives[primitive].name.as_str(), operands) else {
            return None;
        };
        let ExprKind::Call(call) = &operand.kind else { return None };
        let (Callee::Function(_), &Dispatch::Direct(callee)) =
            (&call.callee, self.facts().dispatch.get(&Node::from(operand))?)
        else {
            return None;
        };
        let alone = self.source_of(callee).is_async && !self.analysis.instances[callee].traits.uses_tasks;
        (alone && self.type_of(operand)?.is(Kind::Task)).then_some((callee, &call.args))
    }

    /// When no other task is runnable, that task would run next and its awaiter straight after,
    /// which is a plain call.
    pub fn await_call(&mut self, callee: InstanceId, args: &'p [Expr], ty: &Ty, span: Span) -> Option<Value> {
        let args = self.operands(args)?;
        let args = self.atoms(args);
        let args = self.arguments(callee, args);
        let (call, task) = (self.direct_call(callee, "0", &args, span), self.new_task(callee, &args, span));
        let code = format!("skipsTask() ? outcomeOf({call}) : {}$await({task})", self.at(span));
        Some(self.suspend_if_blocked(Value::call(code, ty), span))
    }
}
