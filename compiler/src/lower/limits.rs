//! Refuses what the back ends could not number.

use aipo_syntax::ast::{self, StmtKind};
use aipo_syntax::{Code, Span};

use super::{Lowerer, nodes};
use crate::hir::{Block, Stmt};

/// A function's variables and the arguments of a call in it must fit 16-bit registers together.
const MOST: usize = 30_000;

/// From this many variables on, a statement keeps its temporaries in a scope of their own.
const CROWDED: usize = 200;

impl Lowerer<'_> {
    /// `what` is a plural, such as `fields`.
    pub(super) fn limit(&mut self, count: usize, what: &str, span: Span) {
        if count > MOST {
            self.report(Code::TooLarge, span, format!("too many {what}: the limit is {MOST}"));
        }
    }

    /// Adds the variables of a statement, lowered to `out[first..]`, to those in scope.
    pub(super) fn count_variables(&mut self, written: &ast::Stmt, first: usize, out: &mut Block) {
        let declared = out[first..].iter().filter(|statement| matches!(statement, Stmt::Let(..))).count();
        let before = self.scopes.frame().variables;
        let declares_names =
            matches!(written.kind, StmtKind::Let { .. } | StmtKind::Function { .. } | StmtKind::AwaitDo(_));
        let names_outlive_it = declares_names && !self.scopes.at_module_scope();
        if before >= CROWDED && declared > 0 && !names_outlive_it {
            let own_scope = out.split_off(first);
            return out.push(nodes::when(nodes::boolean(true, written.span), own_scope));
        }
        self.scopes.frame().variables += declared;
        if before <= MOST {
            self.limit(before + declared, "variables in one function", written.span);
        }
    }
}
