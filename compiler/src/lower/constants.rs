//! Turns literals into constants. One that is out of range makes the program fault before it starts.

use aipo_syntax::{Span, ast};

use super::Lowerer;
use crate::hir::{Constant, MAX_INT, Stmt};

impl Lowerer<'_> {
    /// The value of a literal, or of a negated number.
    pub(super) fn constant(&mut self, expr: &ast::Expr) -> Option<Constant> {
        Some(match &expr.kind {
            ast::ExprKind::None => Constant::None,
            ast::ExprKind::Bool(value) => Constant::Bool(*value),
            ast::ExprKind::String(text) => Constant::String(text.to_string()),
            ast::ExprKind::Int(value) if *value <= MAX_INT as u64 => Constant::Int(*value as i64),
            ast::ExprKind::Float(value) if value.is_finite() => Constant::Float(*value),
            ast::ExprKind::Int(value) => {
                let written = self.exact_digits(*value, expr.span);
                self.out_of_range(
                    "OVERFLOW",
                    format!("integer overflow: {written} exceeds integer range ±(2^53 - 1)"),
                    expr.span,
                )
            }
            ast::ExprKind::Float(_) => self.out_of_range(
                "NON_FINITE_FLOAT",
                "non-finite float result (NaN or Inf)".into(),
                expr.span,
            ),
            ast::ExprKind::Unary(ast::UnaryOp::Negate, operand)
                if matches!(operand.kind, ast::ExprKind::Int(_) | ast::ExprKind::Float(_)) =>
            {
                match self.constant(operand)? {
                    Constant::Int(value) => Constant::Int(-value),
                    Constant::Float(value) => Constant::Float(-value),
                    other => other,
                }
            }
            _ => return None,
        })
    }

    /// The parser saturates a huge literal, so that is quoted as it is written.
    fn exact_digits(&self, value: u64, span: Span) -> String {
        if value < u64::MAX { value.to_string() } else { self.sources.snippet(span).replace('_', "") }
    }

    /// Makes the program fault before its first statement, and gives a stand-in for the literal.
    fn out_of_range(&mut self, code: &str, message: String, span: Span) -> Constant {
        let is_first = self
            .literal_fault
            .as_ref()
            .is_none_or(|(other, _)| other.file == span.file && other.start > span.start);
        if is_first {
            self.literal_fault = Some((span, Stmt::Eval(self.fault(code, message, span))));
        }
        Constant::None
    }
}
