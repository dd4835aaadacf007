//! Lowers `each`. Over a Range that is written in place, even stepped or reversed, it only counts.

use aipo_syntax::Span;
use aipo_syntax::ast::BinaryOp::{Add, Greater, Subtract};
use aipo_syntax::ast::{self, Ident};

use super::{Lowerer, nodes};
use crate::hir::{BinaryOp, Block, Call, Callee, Constant, Expr, ExprKind, LocalId, Stmt};

fn is_range(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Binary(BinaryOp::Range, ..))
}

impl Lowerer<'_> {
    pub(super) fn each(
        &mut self,
        key: Option<&Ident>,
        item: &Ident,
        operand: &ast::Expr,
        body: &[ast::Stmt],
        out: &mut Block,
    ) -> Stmt {
        let mut operand = self.expr(operand);
        if let Some((range, size)) = self.as_progression(&operand) {
            let (count, counted) = self.progression(range, size, operand.span, out);
            let ((counter, item), mut body) = self.block_with(body, |this| {
                let counter = match key {
                    Some(key) => this.declare_local(key, false),
                    None => this.new_local("position", false),
                };
                (counter, this.declare_local(item, false))
            });
            body.splice(..0, counted.bind(item, nodes::local(counter, operand.span)));
            return Stmt::Repeat { count, counter: Some(counter), body };
        }
        let is_range = is_range(&operand);
        if let ExprKind::Binary(BinaryOp::Range, start, end) = &mut operand.kind {
            // Checking the bounds instead keeps the range in sight, so that it is never allocated.
            // The end is evaluated even if the start is a Failure.
            let must_save = !self.in_library() && self.may_fail(start) && !self.is_movable(end);
            for bound in [start, end] {
                let value = std::mem::replace(&mut **bound, nodes::none(operand.span));
                let value = if must_save { self.saved(value, out) } else { value };
                **bound = self.checked(value);
            }
        }
        let ((key, item), body) = self.block_with(body, |this| {
            (key.map(|key| this.declare_local(key, !is_range)), this.declare_local(item, !is_range))
        });
        Stmt::Each { key, item, operand: self.checked(operand), body }
    }

    /// The Range and the size of `(a..b).step(size)`, or that of `(a..b).reverse()`.
    fn as_progression(&self, operand: &Expr) -> Option<(Expr, Option<Expr>)> {
        let ExprKind::Call(call) = &operand.kind else { return None };
        let Call { callee: Callee::Method(range, name), args, names, .. } = &**call else { return None };
        let fits =
            matches!((self.tables.program.symbols[*name].as_str(), args.len()), ("step", 1) | ("reverse", 0));
        (fits && names.is_empty() && is_range(range)).then(|| (range.clone(), args.first().cloned()))
    }

    /// Gives how many Ints there are, and how to get each.
    fn progression(
        &mut self,
        range: Expr,
        size: Option<Expr>,
        span: Span,
        out: &mut Block,
    ) -> (Expr, Progression) {
        let (range, size) = (self.saved(range, out), size.map(|size| self.saved(size, out)));
        let counter = self.link_function(if size.is_some() { "__step_count" } else { "__reverse_count" });
        let args = [range.clone()].into_iter().chain(size.clone()).collect();
        let count =
            counter.map_or(nodes::none(span), |counter| nodes::direct_call(counter, args, true, span));
        let count = self.saved(self.propagated(count), out);
        let Some(size) = size else {
            let end = self.library_call("__range_end", vec![range], span);
            return (count, Progression::Down { end: self.saved(end, out) });
        };
        let start = self.library_call("__range_start", vec![range], span);
        let latest = self.temporary(start, out);
        self.tables.program.locals[latest].assigned = true;
        (count, Progression::Up { latest, size })
    }
}

enum Progression {
    /// A product of the position and the size could overflow.
    Up {
        latest: LocalId,
        size: Expr,
    },
    Down {
        end: Expr,
    },
}

impl Progression {
    /// The statements that declare the item at a position.
    fn bind(self, item: LocalId, position: Expr) -> Block {
        let span = position.span;
        let int = |int| nodes::constant(Constant::Int(int), span);
        let binary = |op, left, right| nodes::binary(op, left, right, span);
        match self {
            Progression::Up { latest, size } => {
                let advance = Stmt::SetLocal(latest, binary(Add, nodes::local(latest, span), size));
                vec![
                    nodes::when(binary(Greater, position, int(0)), vec![advance]),
                    Stmt::Let(item, nodes::local(latest, span)),
                ]
            }
            Progression::Down { end } => {
                vec![Stmt::Let(item, binary(Subtract, binary(Subtract, end, int(1)), position))]
            }
        }
    }
}
