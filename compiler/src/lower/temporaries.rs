//! Check points, temporaries, and the cutting of long chains into statements.

use super::{Lowerer, nodes};
use crate::hir::{Block, Expr, ExprKind, Local, LocalId, Stmt};

/// How many steps of a chain may stand in one tree.
pub const CHAIN_DEPTH: usize = 8;

/// The statements that a chain of operators, links or pipeline stages has been cut into so far.
#[derive(Default)]
pub struct Chain {
    statements: Block,
    temporary: Option<LocalId>,
    steps: usize,
}

impl Chain {
    /// Takes the value so far, before a further step, and gives what that step should use.
    pub fn step(&mut self, lowerer: &mut Lowerer, value: Expr) -> Expr {
        self.steps += 1;
        if !self.steps.is_multiple_of(CHAIN_DEPTH) {
            return value;
        }
        let span = value.span;
        let temporary = match self.temporary {
            Some(temporary) => {
                lowerer.set_temporary(temporary, value, &mut self.statements);
                temporary
            }
            None => *self.temporary.insert(lowerer.temporary(value, &mut self.statements)),
        };
        nodes::local(temporary, span)
    }

    pub fn is_cut(&self) -> bool {
        self.temporary.is_some()
    }

    pub fn finish(self, value: Expr) -> Expr {
        nodes::after(self.statements, value)
    }
}

impl Lowerer<'_> {
    pub(super) fn may_fail(&self, expr: &Expr) -> bool {
        self.tables.program.may_fail(expr)
    }

    /// A check point of user code. The library has none of these.
    pub(super) fn checked(&self, expr: Expr) -> Expr {
        if self.in_library() { expr } else { self.propagated(expr) }
    }

    /// A check point that the library has too.
    pub(super) fn propagated(&self, expr: Expr) -> Expr {
        if self.may_fail(&expr) { nodes::wrap(expr, ExprKind::Check) } else { expr }
    }

    pub(super) fn new_local(&mut self, name: &str, may_hold_failure: bool) -> LocalId {
        self.tables.program.locals.push(Local {
            name: name.into(),
            assigned: false,
            captured: false,
            may_hold_failure,
        })
    }

    pub(super) fn temporary(&mut self, value: Expr, out: &mut Block) -> LocalId {
        let temporary = self.new_local("tmp", self.may_fail(&value));
        out.push(Stmt::Let(temporary, value));
        temporary
    }

    pub(super) fn set_temporary(&mut self, temporary: LocalId, value: Expr, out: &mut Block) {
        let may_fail = self.may_fail(&value);
        let local = &mut self.tables.program.locals[temporary];
        local.assigned = true;
        local.may_hold_failure |= may_fail;
        out.push(Stmt::SetLocal(temporary, value));
    }

    /// Whether it gives the same value whenever it is evaluated, and does nothing else.
    pub(super) fn is_fixed(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Local(local) => !self.locals[local].mutable,
            _ => false,
        }
    }

    /// Evaluates now, and gives an expression for the result that can be copied freely.
    pub(super) fn saved(&mut self, value: Expr, out: &mut Block) -> Expr {
        let span = value.span;
        if self.is_fixed(&value) { value } else { nodes::local(self.temporary(value, out), span) }
    }
}
