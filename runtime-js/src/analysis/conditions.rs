//! What the outcome of a condition tells about the variables in it.
//!
//! Only variables that are never assigned are narrowed, so nothing can invalidate a narrowing.

use aipo_compiler::hir::{BinaryOp, Expr, ExprKind, Kind, LocalId, LogicalOp, UnaryOp};
use rustc_hash::FxHashMap;

use super::statements::Walk;
use super::{Node, Ty};
use crate::with_stack;

/// Narrower types for some variables. Later entries override earlier ones.
pub type Known = Vec<(LocalId, Ty)>;

/// What is known after each outcome, or `None` for one that cannot occur.
#[derive(Default)]
pub struct Outcomes {
    pub if_true: Option<Known>,
    pub if_false: Option<Known>,
}

impl Outcomes {
    fn negated_if(self, negate: bool) -> Self {
        if negate { Outcomes { if_true: self.if_false, if_false: self.if_true } } else { self }
    }
}

#[derive(Default)]
pub struct Narrowings {
    current: FxHashMap<LocalId, Ty>,
    /// Each change, with what it replaced.
    log: Vec<(LocalId, Option<Ty>)>,
}

impl Narrowings {
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn assume(&mut self, known: Known) {
        for (local, ty) in known {
            self.log.push((local, self.current.insert(local, ty)));
        }
    }

    pub fn since(&self, mark: usize) -> Known {
        self.log[mark..].iter().map(|&(local, _)| (local, self.current[&local].clone())).collect()
    }

    pub fn undo(&mut self, mark: usize) {
        for (local, replaced) in self.log.drain(mark..).rev() {
            match replaced {
                Some(ty) => self.current.insert(local, ty),
                None => self.current.remove(&local),
            };
        }
    }
}

impl Walk<'_, '_> {
    pub fn local(&mut self, local: LocalId) -> Ty {
        match self.narrowings.current.get(&local) {
            Some(narrowed) => narrowed.clone(),
            None => self.read(self.analysis.place_of(self.instance, local)),
        }
    }

    pub fn narrowing(&self, local: LocalId, ty: Ty) -> Known {
        if self.program.locals[local].assigned { Vec::new() } else { vec![(local, ty)] }
    }

    /// Walks a condition, which is a check point.
    pub fn condition(&mut self, expr: &Expr) -> Outcomes {
        let (ty, outcomes) = self.test(expr);
        self.check(&ty);
        outcomes
    }

    /// Walks an expression that should give a Bool.
    fn test(&mut self, expr: &Expr) -> (Ty, Outcomes) {
        let (ty, outcomes) = match &expr.kind {
            ExprKind::Logical(op, operands) => with_stack(|| self.logical(*op, operands)),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let (ty, outcomes) = with_stack(|| self.test(operand));
                (super::operators::unary(UnaryOp::Not, &ty), outcomes.negated_if(true))
            }
            _ => {
                let Some(ty) = self.expr(expr) else { return (Ty::never(), Outcomes::default()) };
                let outcome = |truth| ty.may_be(truth).then(|| self.implied(expr, truth));
                let outcomes = Outcomes { if_true: outcome(true), if_false: outcome(false) };
                (ty, outcomes)
            }
        };
        self.facts.types.insert(expr.into(), ty.clone());
        (ty, outcomes)
    }

    /// Treats `or` as `and` with the outcomes exchanged.
    pub fn logical(&mut self, op: LogicalOp, operands: &[Expr]) -> (Ty, Outcomes) {
        let exchange = op == LogicalOp::Or;
        let start = self.narrowings.mark();
        let mut failure = Ty::never();
        let mut if_false: Option<Known> = None;
        let all_may_hold = operands.iter().enumerate().all(|(position, operand)| {
            let (ty, outcomes) = self.test(operand);
            if position + 1 == operands.len() {
                failure = ty.only(Kind::Failure);
            } else {
                self.check(&ty);
            }
            let outcomes = outcomes.negated_if(exchange);
            if let Some(known) = outcomes.if_false {
                if_false = Some(match if_false {
                    None => [self.narrowings.since(start), known].concat(),
                    Some(_) => Vec::new(),
                });
            }
            outcomes.if_true.map(|known| self.narrowings.assume(known)).is_some()
        });
        let if_true = all_may_hold.then(|| self.narrowings.since(start));
        self.narrowings.undo(start);
        let outcomes = Outcomes { if_true, if_false }.negated_if(exchange);
        (Ty::bool(outcomes.if_true.is_some(), outcomes.if_false.is_some()).union(&failure), outcomes)
    }

    /// What follows if a simple condition, already walked, has this outcome.
    fn implied(&self, condition: &Expr, truth: bool) -> Known {
        let type_of = |expr: &Expr| self.facts.types.get(&Node::from(expr)).cloned().unwrap_or_default();
        let (subject, narrowed) = match &condition.kind {
            ExprKind::Is(subject, test) => {
                (subject, type_of(subject).filter(|case| case.passes(*test, self.program) == truth))
            }
            ExprKind::Binary(op, subject, other) => {
                let (mut ty, other) = (type_of(subject), type_of(other));
                let op = if truth { *op } else { opposite(*op) };
                if other.is(Kind::None) && op == BinaryOp::NotEqual {
                    ty = ty.without(Kind::None);
                } else if ty.is(Kind::Int) && other.is(Kind::Int) {
                    ty.ints = ty.ints.meet(other.ints.compared(op));
                }
                (subject, ty)
            }
            _ => return Vec::new(),
        };
        match subject.kind {
            ExprKind::Local(local) => self.narrowing(local, narrowed),
            _ => Vec::new(),
        }
    }
}

fn opposite(op: BinaryOp) -> BinaryOp {
    use BinaryOp::*;
    match op {
        Equal => NotEqual,
        NotEqual => Equal,
        Less => GreaterEqual,
        LessEqual => Greater,
        Greater => LessEqual,
        GreaterEqual => Less,
        other => other,
    }
}
