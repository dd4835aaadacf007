//! Loops. Each is rotated: its test stands once before it, and again at its end.

use aipo_compiler::hir::{BinaryOp, Block, Expr, ExprKind, LocalId};

use super::{Generator, Label, Region};
use crate::bytecode::{CallSite, Compute, InOut, Instr, Reg, Test};
use crate::kinds::Kinds;
use crate::value::Value;

/// The registers of an `each` loop.
#[derive(Clone, Copy)]
struct Walk {
    subject: Reg,
    cursor: Reg,
    key: Option<Reg>,
    item: Reg,
}

impl<'a> Generator<'a> {
    /// Generates a loop from its first instruction on. `again` jumps to `head` for another round.
    fn iterations(
        &mut self,
        (head, exit): (Label, Label),
        bindings: &[(Option<LocalId>, Reg)],
        body: &'a Block,
        again: impl FnOnce(&mut Self),
    ) {
        let (next, span) = (self.label(), self.span);
        self.place(head);
        if self.vm.is_profiling() {
            self.emit(Instr::Loop {});
        }
        self.tick();
        self.regions.push((Region::Loop { exit, next }, self.pad));
        self.scoped(|this| {
            for &(local, register) in bindings {
                let Some(local) = local else { continue };
                let own = if this.program.locals[local].assigned { this.temporary() } else { register };
                this.copy(own, register);
                this.bind(local, own);
            }
            this.block(body);
        });
        self.close();
        self.place(next);
        self.span = span;
        again(self);
        self.place(exit);
    }

    pub(super) fn leave_loop(&mut self, breaks: bool) {
        let innermost = self.regions.iter().enumerate().rev().find_map(|(index, entry)| match entry.0 {
            Region::Loop { exit, next } => Some((index, if breaks { exit } else { next })),
            _ => None,
        });
        let (index, label) = innermost.expect("the compiler rejects a jump outside a loop");
        self.leave(index + 1, Instr::Jump { target: label.into() });
    }

    pub(super) fn while_loop(&mut self, condition: &'a Expr, body: &'a Block) {
        let (head, exit) = (self.label(), self.label());
        self.jump_if(condition, false, exit);
        self.span = condition.span;
        self.iterations((head, exit), &[], body, |this| this.jump_if(condition, true, head));
    }

    pub(super) fn repeat_loop(&mut self, count: &'a Expr, name: Option<LocalId>, body: &'a Block) {
        let limit = self.fresh_value(count);
        let counter = self.constant_register(Value::int(0));
        self.span = count.span;
        self.counted_loop(counter, limit, name, body);
    }

    fn counted_loop(&mut self, counter: Reg, limit: Reg, name: Option<LocalId>, body: &'a Block) {
        let (head, exit) = (self.label(), self.label());
        self.emit(Instr::JumpIfLess {
            test: Test { when: false, a: counter, target: exit.into(), b: limit },
        });
        let step = Instr::Step { counter: InOut(counter.0), limit, target: head.into() };
        self.iterations((head, exit), &[(name, counter)], body, |this| this.emit(step));
    }

    pub(super) fn each_loop(
        &mut self,
        key: Option<LocalId>,
        item: LocalId,
        operand: &'a Expr,
        body: &'a Block,
    ) {
        let unchecked = if let ExprKind::Check(inner) = &operand.kind { inner } else { operand };
        if let (None, ExprKind::Binary(BinaryOp::Range, start, end)) = (key, &unchecked.kind) {
            let (start, end) = (self.fresh_value(start), self.fresh_value(end));
            self.emit_at(unchecked.span, Instr::Bounds { start, end });
            return self.counted_loop(start, end, Some(item), body);
        }
        let walk = Walk {
            subject: self.fresh_value(operand),
            cursor: self.constant_register(Value::int(0)),
            key: key.map(|_| self.constant_register(Value::int(-1))),
            item: self.temporary(),
        };
        self.emit_at(operand.span, Instr::Lock { iterated: true, src: walk.subject });
        self.protected(Region::Lock(walk.subject), |this| {
            let (head, exit) = (this.label(), this.label());
            this.advance(walk, head, exit);
            this.jump(exit);
            let bindings = [(key, walk.key.unwrap_or(walk.item)), (Some(item), walk.item)];
            this.iterations((head, exit), &bindings, body, |this| this.advance(walk, head, exit));
        });
    }

    /// Jumps to `head` with the next element, if there is one.
    fn advance(&mut self, Walk { subject, cursor, key, item }: Walk, head: Label, exit: Label) {
        self.emit(Instr::Next {
            pair: key.is_some(),
            subject,
            cursor: InOut(cursor.0),
            key: InOut(key.unwrap_or(cursor).0),
            item: item.into(),
            target: head.into(),
        });
        let Some(function) = self.program.hooks.next else { return };
        self.emit(Instr::JumpIfKind { when: false, src: subject, target: exit.into(), kinds: Kinds::STRUCT });
        self.scoped(|this| {
            let args = this.window(2);
            this.copy(Reg(args.start), subject);
            this.copy(Reg(args.start + 1), cursor);
            this.emit(Instr::Call {
                site: CallSite { mode: this.mode(false), dst: item.into(), args },
                function,
            });
        });
        self.emit(Instr::JumpIfKind { when: true, src: item, target: exit.into(), kinds: Kinds::ABSENT });
        if let Some(key) = key {
            self.copy(key, cursor);
        }
        let op = Compute { checked: false, dst: cursor.into(), a: cursor, b: Value::int(1) };
        self.emit(Instr::AddConstant { op });
        self.jump(head);
    }
}
