//! Calls.

use aipo_compiler::hir::{Call, CallMode, Callee, Expr, ExprKind, FuncId, PrimId, Role};
use aipo_syntax::Span;

use super::{Generator, Region};
use crate::bytecode::{CallSite, Instr, Mode, Reg, Regs};
use crate::interpreter::FRAME_HEADER;
use crate::kinds::Kinds;

impl<'a> Generator<'a> {
    pub(super) fn mode(&self, checked: bool) -> Mode {
        let handled = self.regions.iter().any(|entry| matches!(entry.0, Region::Handler));
        Mode::default().with(Mode::HANDLED, handled).with(Mode::CHECKED, checked)
    }

    /// Reserves the start of a callee's frame. Nothing above it may be live during the call.
    pub(super) fn window(&mut self, arguments: usize) -> Regs {
        self.reserve(FRAME_HEADER);
        self.reserve(arguments)
    }

    pub(super) fn call(&mut self, call: &'a Call, span: Span, dst: Reg, checked: bool) {
        let mode = self
            .mode(checked)
            .with(Mode::CALLBACK, call.mode != CallMode::Plain)
            .with(Mode::HOOK, call.mode == CallMode::Hook)
            .with(Mode::NAMED, !call.names.is_empty());
        let may_fail = call.args.iter().any(|argument| self.program.may_fail(argument));
        let mode = mode.with(Mode::CHECKS_ARGUMENTS, call.checks_arguments && may_fail);
        let dst = dst.into();
        let instr = match &call.callee {
            &Callee::Function(function) if let Some(primitive) = self.forwarded(function, mode) => {
                let args = self.values(&call.args);
                for (register, argument) in (args.start..).zip(&call.args) {
                    if mode.has(Mode::CHECKS_ARGUMENTS) && self.program.may_fail(argument) {
                        self.emit_at(span, Instr::Check { src: Reg(register) });
                    }
                }
                Instr::Primitive { site: CallSite { mode: self.mode(checked), dst, args }, primitive }
            }
            &Callee::Function(function) => {
                let site = CallSite { mode, dst, args: self.arguments(&call.args) };
                if self.program.functions[function].is_async {
                    Instr::Spawn { site, function }
                } else {
                    Instr::Call { site, function }
                }
            }
            Callee::Value(callee) => {
                let callee = self.value(callee);
                Instr::CallValue { site: CallSite { mode, dst, args: self.arguments(&call.args) }, callee }
            }
            &Callee::Method(ref receiver, name) => {
                let probed =
                    (!call.args.iter().all(|argument| self.is_inert(argument))).then(|| self.temporary());
                let mut args = self.window(1);
                let object = Reg(args.start);
                self.value_into(receiver, object);
                if let Some(probed) = probed {
                    self.emit_at(span, Instr::Probe { dst: probed.into(), object, name });
                }
                call.args.iter().for_each(|argument| _ = self.fresh_value(argument));
                args.count = args.count.wrapping_add(call.args.len() as u16);
                let site = CallSite { mode: mode.with(Mode::PROBED, probed.is_some()), dst, args };
                Instr::Invoke { site, probed: probed.unwrap_or(object), name }
            }
        };
        if !call.names.is_empty() {
            self.names.push((self.instrs.len(), call.names.clone()));
        }
        self.emit_at(span, instr);
    }

    /// The function, if the primitive is the `await` of `await f(...)`.
    pub(super) fn awaited(&self, primitive: PrimId, args: &[Expr]) -> Option<FuncId> {
        let [Expr { kind: ExprKind::Call(call), .. }] = args else { return None };
        let Callee::Function(function) = call.callee else { return None };
        let declared = &self.program.functions[function];
        (self.program.primitives[primitive].name == "await"
            && declared.is_async
            && declared.role == Role::User)
            .then_some(function)
    }

    /// `await f(...)`, as a plain call where that will do and otherwise by a task.
    pub(super) fn await_call(&mut self, awaiting: &'a Expr, function: FuncId, dst: Reg, checked: bool) {
        let ExprKind::Primitive(primitive, operands) = &awaiting.kind else { unreachable!("it is an await") };
        let ExprKind::Call(call) = &operands[0].kind else { unreachable!("it awaits a call") };
        let (task, by_task, done) = (self.temporary(), self.label(), self.label());
        let (args, dst, target) = (self.arguments(&call.args), dst.into(), by_task.into());
        let mut spawning = self.mode(false);
        for (register, argument) in (args.start..).zip(&call.args) {
            if call.checks_arguments && self.program.may_fail(argument) {
                self.emit(Instr::JumpIfKind {
                    when: true,
                    src: Reg(register),
                    target,
                    kinds: Kinds::FAILURE,
                });
                spawning = spawning.with(Mode::CHECKS_ARGUMENTS, true);
            }
        }
        self.emit(Instr::JumpIfTaskNeeded { function, target });
        // Like a hook, a task sees no outer handler.
        let site = CallSite { mode: self.mode(checked).with(Mode::HOOK, true), dst, args };
        self.emit_at(awaiting.span, Instr::Call { site, function });
        self.jump(done);

        self.place(by_task);
        let site = CallSite { mode: spawning, dst: task.into(), args };
        self.emit_at(operands[0].span, Instr::Spawn { site, function });
        let site = CallSite { mode: self.mode(checked), dst, args: Regs { start: task.0, count: 1 } };
        self.emit_at(awaiting.span, Instr::Primitive { site, primitive: *primitive });
        self.place(done);
    }

    /// The primitive that can stand for a call. It needs no window, which keeps the frame of a task
    /// that only sleeps small.
    fn forwarded(&self, function: FuncId, mode: Mode) -> Option<PrimId> {
        let declared = &self.program.functions[function];
        let raises_failed_arguments = mode.has(Mode::CHECKED) || !mode.has(Mode::CHECKS_ARGUMENTS);
        let plain = !mode.has(Mode::CALLBACK) && !declared.is_async && !declared.variadic;
        self.vm.routine(function).forwards?;
        crate::link::forwarded(declared).filter(|_| plain && raises_failed_arguments)
    }

    fn arguments(&mut self, args: &'a [Expr]) -> Regs {
        let start = self.window(0).start;
        args.iter().for_each(|argument| _ = self.fresh_value(argument));
        Regs { start, count: args.len() as u16 }
    }

    /// Whether evaluating an expression can neither fault nor have an effect.
    fn is_inert(&mut self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(_) | ExprKind::Closure(_))
            || self.register_of(expr).is_some()
            || self.constant(expr).is_some()
    }
}
