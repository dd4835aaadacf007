//! The forms that only library code can write: primitives and intrinsics.

use aipo_syntax::ast::{self, Link, LinkKind};
use aipo_syntax::{Code, Span};

use super::calls::Argument;
use super::{Lowerer, nodes};
use crate::hir::{Accepts, CallMode, Callee, Constant, Expr, ExprKind, PrimId, Stmt};

impl Lowerer<'_> {
    pub(super) fn primitive_call(&mut self, id: PrimId, arguments: Vec<Argument>, span: Span) -> Expr {
        let primitive = &self.tables.program.primitives[id];
        if arguments.len() != primitive.arity as usize {
            let message = format!("the primitive '{}' takes {} arguments", primitive.name, primitive.arity);
            self.report(Code::ArityMismatch, span, message);
        }
        Expr {
            kind: ExprKind::Primitive(id, arguments.into_iter().map(|argument| argument.value).collect()),
            span,
        }
    }

    pub(super) fn intrinsic_value(&mut self, expr: &ast::Expr) -> Option<Expr> {
        if matches!(&expr.kind, ast::ExprKind::Name(name) if name == "__absent") {
            return Some(nodes::constant(Constant::Absent, expr.span));
        }
        let (mode, callee, rest) = match plain_call(expr)? {
            ("__is_absent", [value]) => return Some(nodes::is(self.expr(&value.value), Accepts::Absent)),
            ("__callback", [callee, rest @ ..]) => (CallMode::Callback, callee, rest),
            ("__hook", [callee, rest @ ..]) => (CallMode::Hook, callee, rest),
            _ => return None,
        };
        let callee = Callee::Value(self.expr(&callee.value));
        let arguments = rest.iter().map(|argument| self.argument(None, &argument.value)).collect();
        let mut call = self.dynamic_call(callee, arguments, expr.span);
        if let ExprKind::Call(call) = &mut call.kind {
            call.mode = mode;
        }
        Some(call)
    }

    pub(super) fn intrinsic_statement(&mut self, expr: &ast::Expr) -> Option<Stmt> {
        let (name @ ("__locked" | "__finally"), [operand, block]) = plain_call(expr)? else { return None };
        let ast::ExprKind::Function(block) = &block.value.kind else { return None };
        let (operand, body) = (self.expr(&operand.value), self.block(&block.body));
        Some(match name {
            "__locked" => Stmt::Locked { collection: operand, body },
            _ => Stmt::Finally { body, cleanup: vec![Stmt::Eval(operand)] },
        })
    }
}

/// The parts of `name(arguments)`.
fn plain_call(expr: &ast::Expr) -> Option<(&str, &[ast::Argument])> {
    let ast::ExprKind::Postfix(callee, links) = &expr.kind else { return None };
    match (&callee.kind, &links[..]) {
        (ast::ExprKind::Name(name), [Link { kind: LinkKind::Call(arguments), .. }]) => {
            Some((name, arguments))
        }
        _ => None,
    }
}
