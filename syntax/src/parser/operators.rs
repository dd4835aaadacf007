//! Prefix and binary operators, by precedence climbing. Operators of one level form one flat chain.

use super::{Braces, Context, Parsed, Parser};
use crate::ast::{BinaryOp, Expr, ExprKind, Operation, UnaryOp};
use crate::lexer::Kind;
use crate::{Code, Diagnostic};

/// Loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Pipeline,
    OrElse,
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
    Operand,
}

impl Level {
    fn tighter(self) -> Level {
        use Level::*;
        [OrElse, Or, And, Comparison, Range, Sum, Product, Operand, Operand][self as usize]
    }
}

/// The level of a binary operator, and its operation if it forms an [`ExprKind::Binary`].
pub(super) fn precedence(kind: Kind) -> Option<(Level, Option<BinaryOp>)> {
    let (level, op) = match kind {
        Kind::Pipe => return Some((Level::Pipeline, None)),
        Kind::OrElse => return Some((Level::OrElse, None)),
        Kind::Or => return Some((Level::Or, None)),
        Kind::And => return Some((Level::And, None)),
        Kind::Equal => (Level::Comparison, BinaryOp::Equal),
        Kind::NotEqual => (Level::Comparison, BinaryOp::NotEqual),
        Kind::Less => (Level::Comparison, BinaryOp::Less),
        Kind::LessEqual => (Level::Comparison, BinaryOp::LessEqual),
        Kind::Greater => (Level::Comparison, BinaryOp::Greater),
        Kind::GreaterEqual => (Level::Comparison, BinaryOp::GreaterEqual),
        Kind::Is => (Level::Comparison, BinaryOp::Is),
        Kind::DotDot => (Level::Range, BinaryOp::Range),
        Kind::Plus => (Level::Sum, BinaryOp::Add),
        Kind::Minus => (Level::Sum, BinaryOp::Subtract),
        Kind::Star => (Level::Product, BinaryOp::Multiply),
        Kind::Slash => (Level::Product, BinaryOp::Divide),
        Kind::SlashSlash => (Level::Product, BinaryOp::Quotient),
        Kind::Percent => (Level::Product, BinaryOp::Remainder),
        _ => return None,
    };
    Some((level, Some(op)))
}

fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
}

fn is_test(op: BinaryOp) -> bool {
    is_comparison(op) || matches!(op, BinaryOp::Is | BinaryOp::IsOrNone)
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.binary(Level::Pipeline)
    }

    /// An expression whose operators are all at least as tight as `loosest`.
    fn binary(&mut self, loosest: Level) -> Parsed<Expr> {
        let mut left = self.prefixed()?;
        let mut reached = Level::Operand;
        loop {
            if let Some((level, op)) = self.operator().filter(|&(level, _)| level >= loosest) {
                left = if op.is_some() { self.chain(left, level)? } else { self.operands(left, level)? };
                reached = level;
            } else if reached > Level::Comparison && loosest <= Level::Comparison && self.at_more_subjects() {
                left = self.shared_test(left)?;
                reached = Level::Comparison;
            } else {
                return Ok(left);
            }
        }
    }

    /// The binary operator that comes next. The `..` of an open slice is not one.
    fn operator(&self) -> Option<(Level, Option<BinaryOp>)> {
        match self.kind_at(self.continuation(self.at)) {
            Kind::DotDot if self.peek_next() == Kind::CloseBracket => None,
            kind => precedence(kind),
        }
    }

    fn take_operator(&mut self) {
        self.at = self.continuation(self.at) + 1;
        self.skip_newline();
    }

    fn right_operand(&mut self, level: Level) -> Parsed<Expr> {
        self.nested(|p| p.binary(level.tighter()))
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let (op, level) = match self.peek() {
            Kind::Not => (Some(UnaryOp::Not), Level::Comparison),
            Kind::Minus => (Some(UnaryOp::Negate), Level::Operand),
            Kind::Plus => (Some(UnaryOp::Plus), Level::Operand),
            Kind::Await => (None, Level::Operand),
            _ => return self.postfix(),
        };
        let start = self.bump();
        let operand = Box::new(self.nested(|p| p.binary(level))?);
        let kind = match op {
            Some(op) => ExprKind::Unary(op, operand),
            None => ExprKind::Await(operand),
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    /// The arithmetic, range or comparison operators of one level that follow `first`.
    fn chain(&mut self, first: Expr, level: Level) -> Parsed<Expr> {
        let mut operations: Vec<Operation> = Vec::with_capacity(1);
        while let Some((_, Some(op))) = self.operator().filter(|&(next, _)| next == level) {
            if is_comparison(op) && operations.last().is_some_and(|last| is_comparison(last.op)) {
                let note = "join two comparisons with `and`, as in `a < b and b < c`";
                self.error(self.span(), "comparisons cannot be chained", note);
            }
            self.take_operator();
            operations.push(match op {
                BinaryOp::Is => self.type_test()?,
                _ => Operation { op, operand: self.right_operand(level)? },
            });
        }
        Ok(Expr { span: self.since(first.span), kind: ExprKind::Binary(Box::new(first), operations) })
    }

    /// What follows `is`.
    fn type_test(&mut self) -> Parsed<Operation> {
        if self.peek() == Kind::Not {
            let span = self.span_at(self.at - 1).to(self.span());
            return Err(self.error(span, "there is no `is not`", "write `not value is Type`"));
        }
        let context = Context { braces: Braces::Type, ..self.context };
        let operand = self.within(context, |p| p.right_operand(Level::Comparison))?;
        Ok(Operation {
            op: if self.eat(Kind::Question) { BinaryOp::IsOrNone } else { BinaryOp::Is },
            operand,
        })
    }

    /// The `and`, `or`, `or_else` or `|>` operands that follow `first`.
    fn operands(&mut self, first: Expr, level: Level) -> Parsed<Expr> {
        let start = first.span;
        let mut operands = Vec::with_capacity(2);
        operands.push(first);
        while self.operator().is_some_and(|(next, _)| next == level) {
            self.take_operator();
            let elided = level == Level::And && matches!(self.operator(), Some((Level::Comparison, _)));
            let operand = match operands.last() {
                Some(previous) if elided => self.elided_test(previous)?,
                _ => self.right_operand(level)?,
            };
            operands.push(operand);
        }
        let kind = match level {
            Level::Pipeline => ExprKind::Pipeline(operands),
            Level::OrElse => ExprKind::OrElse(operands),
            Level::Or => ExprKind::Or(operands),
            _ => ExprKind::And(operands),
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    /// The `< 10` of `n > 0 and < 10`.
    fn elided_test(&mut self, previous: &Expr) -> Parsed<Expr> {
        let Some(subject) = subject_of(previous) else {
            let note = "a comparison can leave out its left operand only after another and `and`";
            return Err(self.expected_because("an expression", note));
        };
        self.charge_repeat(&subject)?;
        self.nested(|p| p.chain(subject, Level::Comparison))
    }

    /// Whether the comma here joins the subjects of `a, b is T`.
    fn at_more_subjects(&self) -> bool {
        use Kind::*;
        if self.peek() != Comma || self.context.comma_separates {
            return false;
        }
        let mut index = self.at;
        loop {
            match self.kind_at(index) {
                Is => return true,
                Dot | QuestionDot => index += 2,
                Newline | End | CloseParen | CloseBracket | CloseBrace | PlaceholderEnd | FormatSpec
                | Then | Do | Else | When | Assign | Colon => return false,
                _ => index = self.past_group(index),
            }
        }
    }

    fn shared_test(&mut self, first: Expr) -> Parsed<Expr> {
        let start = first.span;
        let mut subjects = vec![first];
        while self.eat(Kind::Comma) {
            subjects.push(self.right_operand(Level::Comparison)?);
        }
        self.expect(Kind::Is)?;
        self.skip_newline();
        let test = self.type_test()?;
        let mut tests = Vec::with_capacity(subjects.len());
        for subject in subjects {
            self.charge_repeat(&test.operand)?;
            let span = self.since(subject.span);
            tests.push(Expr { kind: ExprKind::Binary(Box::new(subject), vec![test.clone()]), span });
        }
        Ok(Expr { kind: ExprKind::And(tests), span: self.since(start) })
    }

    /// Accounts for a copy of an expression, which costs all the copies inside it again.
    fn charge_repeat(&mut self, copied: &Expr) -> Parsed<()> {
        let inside = self.repeats.partition_point(|&(offset, _)| offset <= copied.span.start);
        let until = self.repeats.partition_point(|&(offset, _)| offset < copied.span.end);
        let total_before = |count: usize| count.checked_sub(1).map_or(0, |last| self.repeats[last].1);
        let cost = copied.span.range().len() + total_before(until) - total_before(inside);
        let total = total_before(self.repeats.len()) + cost;
        self.repeats.push((self.token(self.at - 1).start, total));
        if total <= self.text.len() * MAX_GROWTH + (1 << 16) {
            return Ok(());
        }
        let diagnostic =
            Diagnostic::new(Code::NestingTooDeep, copied.span, "this operand is repeated too often");
        Err(self.abandon(diagnostic.with_note("bind it to a variable first")))
    }
}

/// How many times its own size a file may grow by repeating the operands of tests.
const MAX_GROWTH: usize = 8;

/// The left operand of the test that an expression ends with.
fn subject_of(expr: &Expr) -> Option<Expr> {
    match &expr.kind {
        ExprKind::And(operands) => subject_of(operands.last()?),
        ExprKind::Binary(first, operations) => match operations.as_slice() {
            [only] if is_test(only.op) => Some((**first).clone()),
            [earlier @ .., last] if is_test(last.op) => Some(Expr {
                span: first.span.to(earlier.last()?.operand.span),
                kind: ExprKind::Binary(first.clone(), earlier.to_vec()),
            }),
            _ => None,
        },
        _ => None,
    }
}
