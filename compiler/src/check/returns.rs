//! Checks that a function which returns a value does so on every path.

use aipo_syntax::ast::{ExprKind, Ident, Stmt, StmtKind};
use aipo_syntax::{Code, Diagnostic, Span};
use rustc_hash::FxHashSet;

/// `covering` holds the `match` statements that name every variant of an enum.
pub fn check(name: &Ident, body: &[Stmt], covering: &FxHashSet<Span>) -> Vec<Diagnostic> {
    let mut returns = Returns { covering, valued: None, bare: None };
    let exits = returns.block(body);
    let Some(valued) = returns.valued else { return Vec::new() };
    let mixed = returns.bare.map(|bare| {
        let message = format!("'{}' returns a value elsewhere, but not here", name.text);
        Diagnostic::new(Code::ReturnValueMismatch, bare, message).with_suggestion(
            bare,
            "say so",
            "return none",
        )
    });
    let missing = (!exits).then(|| {
        let message = format!("'{}' can reach its end without returning a value", name.text);
        Diagnostic::new(Code::PathMissingReturnValue, name.span, message)
            .with_note("end it with `return` or `fail`, or give its last `if` an `else`")
    });
    mixed
        .into_iter()
        .chain(missing)
        .map(|found| found.with_label(valued, "a value is returned here"))
        .collect()
}

/// The first `return` of each form.
struct Returns<'a> {
    covering: &'a FxHashSet<Span>,
    valued: Option<Span>,
    bare: Option<Span>,
}

impl Returns<'_> {
    /// Whether the block exits. What follows its first exit is disregarded.
    fn block(&mut self, block: &[Stmt]) -> bool {
        block.iter().any(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> bool {
        match &statement.kind {
            StmtKind::Return(None) => {
                self.bare.get_or_insert(statement.span);
                true
            }
            StmtKind::Return(Some(value)) => {
                if !matches!(value.unparenthesized().kind, ExprKind::Fail(_)) {
                    self.valued.get_or_insert(statement.span);
                }
                true
            }
            StmtKind::Fail(_) | StmtKind::Break | StmtKind::Continue => true,
            StmtKind::If { arms, otherwise } => {
                // The language does not ask whether the `elif` branches exit.
                let exits: Vec<bool> = arms.iter().map(|(_, body)| self.block(body)).collect();
                otherwise.as_ref().is_some_and(|body| self.block(body)) && exits[0]
            }
            StmtKind::Match { arms, otherwise, .. } => {
                let bodies = arms.iter().map(|arm| &arm.body).chain(otherwise);
                let staying = bodies.filter(|body| !self.block(body)).count();
                staying == 0 && (otherwise.is_some() || self.covering.contains(&statement.span))
            }
            StmtKind::Attempt { body, handler, .. } => self.block(body) & self.block(handler),
            StmtKind::AwaitDo(body) => self.block(body),
            StmtKind::Loop(body)
            | StmtKind::While { body, .. }
            | StmtKind::Repeat { body, .. }
            | StmtKind::Each { body, .. } => {
                self.block(body);
                matches!(statement.kind, StmtKind::Loop(_))
            }
            StmtKind::Let { .. }
            | StmtKind::Assign { .. }
            | StmtKind::Expr(_)
            | StmtKind::Function { .. } => false,
        }
    }
}
