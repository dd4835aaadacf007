//! Refuses what the back ends could not number.

use aipo_syntax::{Code, Span};

use super::Lowerer;
use crate::hir::Stmt;

/// A function's variables and the arguments of a call in it must fit 16-bit registers together.
const MOST: usize = 30_000;

impl Lowerer<'_> {
    /// `what` is a plural, such as `fields`.
    pub(super) fn limit(&mut self, count: usize, what: &str, span: Span) {
        if count > MOST {
            self.report(Code::TooLarge, span, format!("too many {what}: the limit is {MOST}"));
        }
    }

    /// Adds the variables that one statement has declared to those in scope.
    pub(super) fn count_variables(&mut self, lowered: &[Stmt], span: Span) {
        let declared = lowered.iter().filter(|statement| matches!(statement, Stmt::Let(..))).count();
        let frame = self.scopes.frame();
        let before = frame.variables;
        frame.variables += declared;
        if before <= MOST {
            self.limit(before + declared, "variables in one function", span);
        }
    }
}
