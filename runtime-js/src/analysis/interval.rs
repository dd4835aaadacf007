//! Bounds on Int values, which let the emitter leave out overflow and sign checks.

use aipo_compiler::hir::{BinaryOp, MAX_INT};

/// A closed interval. The exact result of an operation may lie outside the Int range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const ANY: Interval = Interval::new(-MAX_INT, MAX_INT);
    pub const NATURAL: Interval = Interval::new(0, MAX_INT);
    /// A JavaScript array, string or map is never longer.
    pub const UNSIGNED_32: Interval = Interval::new(0, u32::MAX as i64);

    pub const fn new(low: i64, high: i64) -> Self {
        Interval { low, high }
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn join(self, other: Self) -> Self {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The common part. Where there is none the code is unreachable, and any answer will do.
    pub fn meet(self, other: Self) -> Self {
        let low = self.low.clamp(other.low, other.high.max(other.low));
        Interval::new(low, self.high.min(other.high).max(low))
    }

    /// Moves each bound that grew since `before` out to a threshold, so that loops reach a fixed point.
    pub fn widened(self, before: Self) -> Self {
        const THRESHOLDS: [i64; 4] = [0, 1 << 10, 1 << 24, MAX_INT];
        let outward = |bound: i64| THRESHOLDS.into_iter().find(|&step| step >= bound).unwrap_or(MAX_INT);
        Interval::new(
            if self.low < before.low { -outward(-self.low) } else { self.low },
            if self.high > before.high { outward(self.high) } else { self.high },
        )
    }

    pub fn negated(self) -> Self {
        Interval::new(-self.high, -self.low)
    }

    /// The exact results of an arithmetic operator on two Ints.
    pub fn apply(op: BinaryOp, left: Self, right: Self) -> Self {
        match op {
            BinaryOp::Add => Interval::new(left.low + right.low, left.high + right.high),
            BinaryOp::Subtract => Interval::apply(BinaryOp::Add, left, right.negated()),
            BinaryOp::Multiply => {
                let scaled = |factor: i64| {
                    let (a, b) = (left.low.saturating_mul(factor), left.high.saturating_mul(factor));
                    Interval::new(a.min(b), a.max(b))
                };
                scaled(right.low).join(scaled(right.high))
            }
            BinaryOp::Quotient if right.low >= 0 => {
                let least = right.low.max(1);
                Interval::new(left.low.min(0) / least, left.high.max(0) / least)
            }
            BinaryOp::Remainder => {
                let most = (right.high.max(-right.low) - 1).max(0);
                Interval::new(left.low.clamp(-most, 0), left.high.clamp(0, most))
            }
            _ => left.join(left.negated()),
        }
    }

    /// The values `x` for which `x op y` can hold, `y` being in this interval.
    pub fn compared(self, op: BinaryOp) -> Self {
        match op {
            BinaryOp::Less => Interval::new(-MAX_INT, self.high - 1),
            BinaryOp::LessEqual => Interval::new(-MAX_INT, self.high),
            BinaryOp::Greater => Interval::new(self.low + 1, MAX_INT),
            BinaryOp::GreaterEqual => Interval::new(self.low, MAX_INT),
            _ => Interval::ANY,
        }
        .meet(Interval::ANY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_lie_within_their_interval() {
        use BinaryOp::*;
        let intervals: Vec<_> =
            (-4..=4).flat_map(|low| (low..=4).map(move |high| Interval::new(low, high))).collect();
        for (left, right) in intervals.iter().flat_map(|&a| intervals.iter().map(move |&b| (a, b))) {
            for (a, b) in (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b))) {
                let results = [
                    (Add, a.checked_add(b)),
                    (Subtract, a.checked_sub(b)),
                    (Multiply, a.checked_mul(b)),
                    (Quotient, a.checked_div(b)),
                    (Remainder, a.checked_rem(b)),
                ];
                for (op, result) in results {
                    let bounds = Interval::apply(op, left, right);
                    assert!(result.is_none_or(|result| bounds.contains(result)), "{a} {op:?} {b}");
                }
                assert!(a >= b || left.meet(right.compared(Less)).contains(a));
                assert!(a < b || left.meet(right.compared(GreaterEqual)).contains(a));
            }
        }
    }
}
