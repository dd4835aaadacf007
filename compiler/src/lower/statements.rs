//! Lowers blocks and control flow.

use aipo_syntax::ast::{self, StmtKind};
use aipo_syntax::{Code, Diagnostic};

use super::postfix::{Form, Operand};
use super::{Lowerer, nodes};
use crate::hir::{Block, Expr, ExprKind, Stmt};
use crate::tables::Origin;

impl Lowerer<'_> {
    /// A block that is a scope of its own.
    pub(super) fn block(&mut self, statements: &[ast::Stmt]) -> Block {
        self.block_with(statements, |_| ()).1
    }

    /// A block whose scope starts with the names that `declare` puts in it.
    pub(super) fn block_with<T>(
        &mut self,
        statements: &[ast::Stmt],
        declare: impl FnOnce(&mut Self) -> T,
    ) -> (T, Block) {
        self.scoped(|this| {
            let (declared, mut block) = (declare(this), Vec::new());
            this.statements(statements, &mut block);
            (declared, block)
        })
    }

    pub(super) fn statements(&mut self, statements: &[ast::Stmt], out: &mut Block) {
        self.nested(|this| {
            for statement in statements {
                let (first, outer) = (out.len(), this.scopes.frame().variables);
                this.statement(statement, out);
                this.scopes.frame().variables = outer;
                this.count_variables(statement, first, out);
            }
        });
    }

    fn statement(&mut self, statement: &ast::Stmt, out: &mut Block) {
        let span = statement.span;
        let lowered = match &statement.kind {
            StmtKind::Let { mutable, binding, value } => {
                return self.declaration(*mutable, binding, value, out);
            }
            StmtKind::Assign { target, op, value } => return self.assignment(target, *op, value, span, out),
            StmtKind::Return(value) => return self.return_statement(value.as_ref(), span, out),
            StmtKind::Match { subject, arms, otherwise } => {
                return self.match_statement(subject, arms, otherwise.as_deref(), span, out);
            }
            StmtKind::AwaitDo(body) => {
                let is_nested = std::mem::replace(&mut self.scopes.frame().in_await_do, true);
                if is_nested {
                    let keyword = aipo_syntax::Span { end: span.start + "await".len() as u32, ..span };
                    self.report(
                        Code::NestedAwaitDo,
                        keyword,
                        "this `await do` is inside another, which already covers it",
                    );
                }
                self.statements(body, out);
                self.scopes.frame().in_await_do = is_nested;
                return;
            }
            StmtKind::Function { name, function } => {
                let id = self.closure(Some(name), function);
                Stmt::Let(self.declare_local_function(name, id), Expr { kind: ExprKind::Closure(id), span })
            }
            StmtKind::Expr(expr) => self.expression_statement(expr),
            StmtKind::If { arms, otherwise } => {
                let arms = arms.iter().map(|(written, body)| {
                    let condition = self.condition(written);
                    let established = self.established_by(written, &condition);
                    (condition, self.narrowing(established, |this| this.block(body)))
                });
                Stmt::If {
                    arms: arms.collect(),
                    otherwise: self.block(otherwise.as_deref().unwrap_or_default()),
                }
            }
            StmtKind::Loop(body) => {
                Stmt::While { condition: nodes::boolean(true, span), body: self.block(body) }
            }
            StmtKind::While { condition, body } => {
                Stmt::While { condition: self.condition(condition), body: self.block(body) }
            }
            StmtKind::Repeat { count, counter, body } => {
                let count = self.expr(count);
                let counter = counter.as_ref().filter(|name| !name.is_discard());
                let (counter, body) =
                    self.block_with(body, |this| counter.map(|name| this.declare_local(name, false)));
                Stmt::Repeat { count: self.checked(count), counter, body }
            }
            StmtKind::Each { key, item, operand, body } => self.each(key.as_ref(), item, operand, body, out),
            StmtKind::Break => Stmt::Break,
            StmtKind::Continue => Stmt::Continue,
            StmtKind::Fail(value) => {
                let value = self.awaited_if_implied(value);
                Stmt::Raise(Expr { kind: ExprKind::Fail(Box::new(self.value(value))), span })
            }
            StmtKind::Attempt { body, failure, handler: written } => {
                let (body, mut handler) = (self.block(body), self.commit_on_catch(span));
                let (failure, rest) = self.block_with(written, |this| {
                    let local = this.declare_local(failure.as_ref().filter(|name| !name.is_discard())?, true);
                    this.locals[local].origin = Origin::Caught;
                    Some(local)
                });
                handler.extend(rest);
                Stmt::Attempt { body, failure, handler }
            }
        };
        out.push(lowered);
    }

    fn expression_statement(&mut self, expr: &ast::Expr) -> Stmt {
        if let Some(statement) = self.in_library().then(|| self.intrinsic_statement(expr)).flatten() {
            return statement;
        }
        let operand = self.whole_operand(expr);
        if matches!(operand, Operand::Value(_, Form::TaskCall)) {
            let diagnostic =
                Diagnostic::new(Code::ForgottenTask, expr.span, "this starts a task that nothing waits for");
            self.diagnostics
                .push(diagnostic.with_note("write `await` before it, or `let _ =` to let it run by itself"));
        }
        let value = self.value(operand);
        Stmt::Eval(self.checked(value))
    }
}
