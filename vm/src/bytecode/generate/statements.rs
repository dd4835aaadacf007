//! Statements.

use aipo_compiler::hir::{self, Block, Expr, GlobalId, LocalId, Stmt};
use aipo_syntax::Span;

use super::{Generator, Home, Region};
use crate::bytecode::{CallSite, Contract, Instr, Mode, Reg};

/// The most module variables that one body keeps in registers.
const MOST_PROMOTED: usize = 256;

impl<'a> Generator<'a> {
    pub(super) fn block(&mut self, block: &'a Block) {
        self.scoped(|this| this.statements(block));
    }

    /// The caller frees the registers of the variables.
    pub(super) fn statements(&mut self, block: &'a Block) {
        self.nesting += 1;
        for statement in block {
            match statement {
                Stmt::Let(local, value) => self.declare(*local, value),
                Stmt::DefineGlobal(global, value) => self.define_global(*global, value),
                _ => self.scoped(|this| this.statement(statement)),
            }
        }
        self.nesting -= 1;
    }

    fn declare(&mut self, local: LocalId, value: &'a Expr) {
        let register = self.temporary();
        self.value_into(value, register);
        self.bind(local, register);
    }

    fn define_global(&mut self, global: GlobalId, value: &'a Expr) {
        let info = &self.program.globals[global];
        let certain = self.nesting == 1 && !self.program.open;
        if certain && info.assigned && !info.shared && self.promoted.len() < MOST_PROMOTED {
            let register = self.temporary();
            self.value_into(value, register);
            self.promoted.insert(global, register);
            return;
        }
        self.scoped(|this| {
            let src = this.value(value);
            this.emit(Instr::SetGlobal { defines: true, src, global });
        });
        if certain
            && !info.assigned
            && let Some(constant) = self.constant(value)
        {
            self.constants.insert(global, constant);
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Let(..) | Stmt::DefineGlobal(..) => unreachable!("declarations outlive their statement"),
            Stmt::Eval(value) => _ = self.value(value),
            Stmt::SetLocal(local, value) => self.assign(*local, value),
            Stmt::SetGlobal(global, value, span) => match self.promoted.get(global) {
                Some(&register) => self.value_into(value, register),
                None => {
                    let src = self.value(value);
                    self.emit_at(*span, Instr::SetGlobal { defines: false, src, global: *global });
                }
            },
            Stmt::SetField { object, name, value, span } => {
                let (object, src) = (self.value(object), self.value(value));
                self.emit_at(*span, Instr::SetField { object, src, name: *name });
            }
            Stmt::SetIndex { object, index, value, span } => {
                let (object, index, src) = (self.value(object), self.value(index), self.value(value));
                self.emit_at(*span, Instr::SetIndex { object, index, src });
            }
            Stmt::If { arms, otherwise } => self.branches(arms, otherwise),
            Stmt::While { condition, body } => self.while_loop(condition, body),
            Stmt::Repeat { count, counter, body } => self.repeat_loop(count, *counter, body),
            Stmt::Each { key, item, operand, body } => self.each_loop(*key, *item, operand, body),
            Stmt::Break => self.leave_loop(true),
            Stmt::Continue => self.leave_loop(false),
            Stmt::Return(value) => self.return_value(value),
            Stmt::Raise(value) => {
                let src = self.value(value);
                self.emit_at(value.span, Instr::Raise { src });
            }
            Stmt::Attempt { body, failure, handler } => self.attempt(body, *failure, handler),
            Stmt::Contract { value, test, position, written, span } => {
                let (src, holds) = (self.local(*value), self.label());
                self.span = *span;
                self.jump_if_is(src, *test, true, holds);
                self.emit(Instr::Violation { src, contract: self.contracts.len() as u32 });
                self.contracts.push(Contract {
                    test: *test,
                    position: position.clone(),
                    written: written.clone(),
                });
                self.place(holds);
            }
            Stmt::Commit { caught, span } => self.commit(*caught, *span),
            Stmt::Locked { collection, body } => {
                let src = self.fresh_value(collection);
                self.emit(Instr::Lock { iterated: false, src });
                self.protected(Region::Lock(src), |this| this.block(body));
            }
            Stmt::Finally { body, cleanup } => {
                self.protected(Region::Finally(cleanup), |this| this.block(body))
            }
        }
    }

    fn assign(&mut self, local: LocalId, value: &'a Expr) {
        if let Home::Register(register) = self.homes[&local] {
            return self.value_into(value, register);
        }
        let src = self.value(value);
        let cell = self.storage(local);
        self.emit(Instr::SetCell { cell, src });
    }

    fn branches(&mut self, arms: &'a [(Expr, Block)], otherwise: &'a Block) {
        let done = self.label();
        for (index, (condition, body)) in arms.iter().enumerate() {
            let next = self.label();
            self.jump_if(condition, false, next);
            self.block(body);
            let leaves =
                matches!(body.last(), Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Break | Stmt::Continue));
            if !leaves && (index + 1 < arms.len() || !otherwise.is_empty()) {
                self.jump(done);
            }
            self.place(next);
        }
        self.block(otherwise);
        self.place(done);
    }

    fn return_value(&mut self, value: &'a Expr) {
        let src = self.value(value);
        if self.function.role == hir::Role::Library
            && self.regions.is_empty()
            && let hir::ExprKind::Primitive(..) | hir::ExprKind::Call(_) = value.kind
            && let Some(Instr::Primitive { site, .. } | Instr::Call { site, .. } | Instr::Invoke { site, .. }) =
                self.instrs.last_mut()
        {
            site.mode = site.mode.with(Mode::TAIL, true);
        }
        self.leave(0, Instr::Return { src });
    }

    fn attempt(&mut self, body: &'a Block, failure: Option<LocalId>, handler: &'a Block) {
        self.handled(
            |this| this.block(body),
            |this, caught| {
                if let Some(local) = failure {
                    this.bind(local, caught);
                }
                this.block(handler);
            },
        );
    }

    /// Generates a body under a handler, and what runs when a Failure is raised to it.
    pub(super) fn handled(&mut self, body: impl FnOnce(&mut Self), handler: impl FnOnce(&mut Self, Reg)) {
        let (pad, done) = (self.open(Region::Handler), self.label());
        body(self);
        self.close();
        self.jump(done);
        let caught = self.land(pad);
        handler(self, caught);
        self.place(done);
    }

    fn commit(&mut self, caught: bool, span: Span) {
        let hooks = &self.program.hooks;
        let Some(function) = (if caught { hooks.settle } else { hooks.commit }) else { return };
        let (done, dst) = (self.label(), self.temporary());
        self.emit_at(span, Instr::JumpIfUnjournaled { target: done.into() });
        let site = CallSite { mode: self.mode(!caught), dst: dst.into(), args: self.window(0) };
        self.emit(Instr::Call { site, function });
        self.place(done);
    }
}
