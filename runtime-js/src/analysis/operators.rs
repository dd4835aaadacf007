//! The types that operators give. A combination that faults contributes nothing.

use aipo_compiler::hir::{BinaryOp, Kind, UnaryOp};

use super::statements::Walk;
use super::{Interval, Ty};

/// The bounds of a value's Ints once its Bytes are promoted, if it has either.
fn whole(ty: &Ty) -> Option<Interval> {
    let bytes = ty.has(Kind::Byte).then_some(Interval::new(0, 255));
    ty.has(Kind::Int).then_some(ty.ints).into_iter().chain(bytes).reduce(Interval::join)
}

fn is_numeric(ty: &Ty) -> bool {
    whole(ty).is_some() || ty.has(Kind::Float)
}

fn when(condition: bool, kind: Kind) -> Ty {
    if condition { Ty::of(kind) } else { Ty::never() }
}

pub fn unary(op: UnaryOp, operand: &Ty) -> Ty {
    let result = match op {
        UnaryOp::Not => Ty::bool(operand.may_be(false), operand.may_be(true)),
        UnaryOp::Negate => whole(operand)
            .map_or_else(Ty::never, |ints| Ty::int(ints.negated()))
            .union(&operand.only(Kind::Float))
            .union(&operand.only(Kind::Duration)),
    };
    result.union(&operand.only(Kind::Failure))
}

/// Whether some value of one type may equal some value of the other.
fn may_equal(left: &Ty, right: &Ty) -> bool {
    let right_cases = right.cases();
    is_numeric(left) && is_numeric(right)
        || left.cases().iter().any(|case| right_cases.iter().any(|other| other.class() == case.class()))
}

impl Walk<'_, '_> {
    pub fn binary(&mut self, op: BinaryOp, left: &Ty, right: &Ty) -> Ty {
        use BinaryOp::*;
        let failure = when(left.has(Kind::Failure) || right.has(Kind::Failure), Kind::Failure);
        let (left, right) = (left.without(Kind::Failure), right.without(Kind::Failure));
        if left.is_never() || right.is_never() {
            return failure;
        }
        let both = |kind| left.has(kind) && right.has(kind);
        let numbers = is_numeric(&left) && is_numeric(&right);
        let ints = whole(&left).zip(whole(&right));
        let int =
            || ints.map_or_else(Ty::never, |(a, b)| Ty::int(Interval::apply(op, a, b).meet(Interval::ANY)));
        let float = when(numbers && (left.has(Kind::Float) || right.has(Kind::Float)), Kind::Float);
        let duration = when(both(Kind::Duration), Kind::Duration);
        let result = match op {
            Add => {
                let lists = if both(Kind::List) {
                    self.join(&left.only(Kind::List), &right.only(Kind::List))
                } else {
                    Ty::never()
                };
                lists
                    .union(&int())
                    .union(&float)
                    .union(&duration)
                    .union(&when(both(Kind::String), Kind::String))
            }
            Subtract => int().union(&float).union(&duration),
            Multiply => int().union(&float),
            Divide => when(numbers, Kind::Float),
            Quotient | Remainder => int(),
            Less | LessEqual | Greater | GreaterEqual => {
                when(numbers || both(Kind::String) || both(Kind::Duration), Kind::Bool)
            }
            Equal | NotEqual => {
                let equal = may_equal(&left, &right);
                let unequal = !(left.is(Kind::None) && right.is(Kind::None));
                if op == Equal { Ty::bool(equal, unequal) } else { Ty::bool(unequal, equal) }
            }
            Range if both(Kind::Int) => {
                Ty::range(Interval::new(left.ints.low, (right.ints.high - 1).max(left.ints.low)))
            }
            Range => Ty::never(),
        };
        result.union(&failure)
    }
}
