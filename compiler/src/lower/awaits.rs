//! Lowers `await`, written or implied by `await do`, in the places where it may stand.

use aipo_syntax::{Code, Span, ast};

use super::Lowerer;
use super::postfix::{Form, Operand};
use crate::check::literals;
use crate::hir::Expr;

impl Lowerer<'_> {
    /// An expression in one of the places where `await` may stand, or be implied.
    pub(super) fn whole_value(&mut self, expr: &ast::Expr) -> Expr {
        let operand = self.whole_operand(expr);
        self.value(operand)
    }

    pub(super) fn whole_operand(&mut self, expr: &ast::Expr) -> Operand {
        let inner = expr.unparenthesized();
        match &inner.kind {
            ast::ExprKind::Await(task) => {
                if let Some(kind) = literals::kind(task) {
                    self.report(
                        Code::ContractViolation,
                        task.span,
                        format!("only a Task can be awaited, and this is {}", kind.name()),
                    );
                }
                let task = self.expr(task);
                self.awaited(task, inner.span).into()
            }
            ast::ExprKind::OrElse(operands)
                if matches!(operands[0].unparenthesized().kind, ast::ExprKind::Await(_)) =>
            {
                let mut values = vec![self.whole_value(&operands[0])];
                values.extend(operands[1..].iter().map(|operand| self.expr(operand)));
                self.or_else(values).into()
            }
            _ => self.awaited_if_implied(expr),
        }
    }

    pub(super) fn awaited_if_implied(&mut self, expr: &ast::Expr) -> Operand {
        match self.operand(expr) {
            Operand::Value(task, Form::TaskCall) if self.scopes.frame().in_await_do => {
                self.awaited(task, expr.span).into()
            }
            operand => operand,
        }
    }

    pub(super) fn awaited(&mut self, task: Expr, span: Span) -> Expr {
        self.library_call("__await", vec![task], span)
    }
}
