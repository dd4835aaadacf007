//! Unary and binary operators.

use std::cmp::Ordering;

use aipo_compiler::hir::{BinaryOp, UnaryOp};

use crate::equality::equal;
use crate::fault::{Outcome, Stop};
use crate::object::check_length;
use crate::value::Value;
use crate::vm::Vm;

/// Whether an ordering satisfies a comparison.
#[inline(always)]
fn satisfies(operator: BinaryOp, ordering: Ordering) -> bool {
    match operator {
        BinaryOp::Less => ordering.is_lt(),
        BinaryOp::LessEqual => ordering.is_le(),
        BinaryOp::Greater => ordering.is_gt(),
        BinaryOp::GreaterEqual => ordering.is_ge(),
        BinaryOp::NotEqual => ordering.is_ne(),
        _ => ordering.is_eq(),
    }
}

#[inline(always)]
pub fn compare_ints(operator: BinaryOp, a: i64, b: i64) -> bool {
    satisfies(operator, a.cmp(&b))
}

fn int(exact: i64) -> Outcome<Value> {
    Value::checked_int(exact).ok_or_else(|| Stop::overflow(exact))
}

fn division_by_zero() -> Stop {
    Stop::fault("DIV_ZERO", "division or modulo by zero")
}

impl Vm {
    pub fn unary(&mut self, operator: UnaryOp, operand: Value) -> Outcome<Value> {
        match operator {
            _ if operand.is_failure() => Ok(operand),
            UnaryOp::Not => Ok(Value::bool(!self.truth(operand)?)),
            UnaryOp::Negate if let Some(whole) = operand.as_whole() => int(-whole),
            UnaryOp::Negate if let Some(float) = operand.as_float() => self.heap.float(-float),
            UnaryOp::Negate if let Some(seconds) = operand.as_duration() => self.heap.duration(-seconds),
            UnaryOp::Negate => Err(self.mismatch("Int, Float, or Duration", operand)),
        }
    }

    pub(crate) fn truth(&self, condition: Value) -> Outcome<bool> {
        condition.as_bool().ok_or_else(|| self.mismatch("Bool", condition))
    }

    pub fn binary(&mut self, operator: BinaryOp, a: Value, b: Value) -> Outcome<Value> {
        self.apply_binary(operator, a, b)
    }

    /// For a caller that knows the operator.
    #[inline(always)]
    pub(crate) fn apply_binary(&mut self, operator: BinaryOp, a: Value, b: Value) -> Outcome<Value> {
        use BinaryOp::*;
        if let Some(failure) = [a, b].into_iter().find(|operand| operand.is_failure()) {
            return Ok(failure);
        }
        let (result, expected) = match operator {
            Equal | NotEqual => return Ok(Value::bool(equal(a, b) == (operator == Equal))),
            Less | LessEqual | Greater | GreaterEqual => {
                let result = order(a, b).map(|ordering| Ok(Value::bool(satisfies(operator, ordering))));
                (result, "comparable Int, Float, or String")
            }
            Add => (self.add(a, b), "Int, Float, String, List, or Duration"),
            Subtract => (self.sum(a, b, -1), "Int, Float, or Duration"),
            Multiply => (self.multiply(a, b), "Int or Float"),
            Divide => (self.divide(a, b), "Int or Float"),
            Quotient => (divide_ints(a, b, i64::checked_div), "Int"),
            Remainder => (divide_ints(a, b, i64::checked_rem), "Int"),
            Range => {
                let bounds = a.as_int().zip(b.as_int());
                (bounds.map(|(start, end)| Ok(self.heap.range(start, end).value())), "Int range bounds")
            }
        };
        result.unwrap_or_else(|| {
            let promoted = |operand: Value| operand.as_byte().is_some() && operator != Range;
            let [a, b] =
                [a, b].map(|operand| if promoted(operand) { "Int" } else { self.kind_name(operand) });
            Err(Stop::mismatch(expected, format_args!("{a} and {b}")))
        })
    }

    #[inline]
    fn add(&mut self, a: Value, b: Value) -> Option<Outcome<Value>> {
        if let (Some(head), Some(tail)) = (a.as_str(), b.as_str()) {
            return Some(self.heap.concatenate(head, tail).map(Value::from));
        }
        let (Some(head), Some(tail)) = (a.as_list(), b.as_list()) else { return self.sum(a, b, 1) };
        Some(check_length(head.len() + tail.len()).map(|()| {
            let list = self.heap.list_with_capacity(head.len() + tail.len());
            [head, tail].into_iter().for_each(|part| list.extend_from(&mut self.heap, part, 0..part.len()));
            list.value()
        }))
    }

    /// `a + sign * b`, for numbers or Durations.
    fn sum(&mut self, a: Value, b: Value, sign: i64) -> Option<Outcome<Value>> {
        let sum = |a: f64, b: f64| if sign > 0 { a + b } else { a - b };
        if let (Some(a), Some(b)) = (a.as_whole(), b.as_whole()) {
            Some(int(a + sign * b))
        } else if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
            Some(self.heap.float(sum(a, b)))
        } else {
            Some(self.heap.duration(sum(a.as_duration()?, b.as_duration()?)))
        }
    }

    fn multiply(&mut self, a: Value, b: Value) -> Option<Outcome<Value>> {
        let (Some(a), Some(b)) = (a.as_whole(), b.as_whole()) else {
            return Some(self.heap.float(a.as_number()? * b.as_number()?));
        };
        let too_wide =
            || Stop::fault("OVERFLOW", format!("integer overflow: {a} * {b} exceeded i64 representation"));
        Some(a.checked_mul(b).ok_or_else(too_wide).and_then(int))
    }

    fn divide(&mut self, a: Value, b: Value) -> Option<Outcome<Value>> {
        let (a, b) = (a.as_number()?, b.as_number()?);
        Some(if b == 0.0 { Err(division_by_zero()) } else { self.heap.float(a / b) })
    }
}

fn divide_ints(a: Value, b: Value, divide: fn(i64, i64) -> Option<i64>) -> Option<Outcome<Value>> {
    Some(divide(a.as_whole()?, b.as_whole()?).map(Value::int).ok_or_else(division_by_zero))
}

#[inline(always)]
fn order(a: Value, b: Value) -> Option<Ordering> {
    if let (Some(a), Some(b)) = (a.as_str(), b.as_str()) {
        Some(a.order(b))
    } else if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
        a.partial_cmp(&b)
    } else {
        a.as_duration()?.partial_cmp(&b.as_duration()?)
    }
}
