//! The common cases of operators, for the dispatch loop. Each gives `None`, and has set no register,
//! if the general path must decide. With `PROFILE` it records the feedback too.

use aipo_compiler::hir::BinaryOp;

use super::{Cursor, Frame};
use crate::bytecode::{Code, Compute, Feedback, Instr, Reg};

use crate::kinds::Kinds;
use crate::native::helpers::find_entry;
use crate::object::record::Record;
use crate::object::table::Entry;
use crate::operators::compare_ints;
use crate::value::{Tag, Value, encoding};

/// A right operand: a register or a constant.
pub trait Fetch: Copy {
    fn fetch(self, frame: Frame) -> Value;
}

impl Fetch for Reg {
    #[inline(always)]
    fn fetch(self, frame: Frame) -> Value {
        frame.get(self)
    }
}

impl Fetch for Value {
    #[inline(always)]
    fn fetch(self, _: Frame) -> Value {
        self
    }
}

#[inline(always)]
pub fn both_ints(a: Value, b: Value) -> bool {
    (a.bits() | b.bits()) & encoding::INT_MASK == 0
}

#[inline(always)]
fn small_numbers(a: Value, b: Value) -> Option<(f64, f64)> {
    match (a.as_small_float(), b.as_small_float()) {
        (Some(x), Some(y)) => Some((x, y)),
        (Some(x), None) => Some((x, std::hint::black_box(b).as_int()? as f64)),
        (None, y) => Some((std::hint::black_box(a).as_int()? as f64, y?)),
    }
}

/// Works on the words, in which 64-bit overflow is Int overflow but for one value.
#[inline(always)]
fn int_arithmetic(operator: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let (a, b) = (a.bits() as i64, b.bits() as i64);
    let word = match operator {
        BinaryOp::Add => a.checked_add(b)?,
        BinaryOp::Subtract => a.checked_sub(b)?,
        BinaryOp::Multiply => a.checked_mul(b >> encoding::INT_SHIFT)?,
        BinaryOp::Divide => return Value::small_float(a as f64 / b as f64),
        BinaryOp::Quotient if b > 0 => return Some(Value::int(a / b)),
        BinaryOp::Remainder if b > 0 => return Some(Value::from_bits((a % b) as u64)),
        _ => return None,
    };
    word.checked_neg().map(|_| Value::from_bits(word as u64))
}

/// It may run the next instruction too, and then moves the cursor there.
#[inline(always)]
pub fn arithmetic<const PROFILE: bool>(
    at: &mut Cursor,
    operator: BinaryOp,
    op: Compute<impl Fetch>,
) -> Option<()> {
    let (a, b) = (at.frame.get(op.a), op.b.fetch(at.frame));
    if PROFILE {
        at.op().feedback.note(a.profile(), b.profile());
    }
    if both_ints(a, b) {
        at.frame.set(op.dst, int_arithmetic(operator, a, b)?);
        return Some(());
    }
    let (x, y) = small_numbers(a, b)?;
    let float = match operator {
        BinaryOp::Add => x + y,
        BinaryOp::Subtract => x - y,
        BinaryOp::Multiply => x * y,
        BinaryOp::Divide => x / y,
        _ => return None,
    };
    at.frame.set(op.dst, Value::small_float(float)?);
    if !PROFILE && operator == BinaryOp::Multiply {
        let mut last = (Reg(op.dst.0), float);
        while let Some(next) = continue_with_float(at, last) {
            last = next;
        }
    }
    Some(())
}

/// Runs the next instruction if it computes with a Float that is still at hand, which spares that
/// Float its way through a register and back. Gives the new result.
#[inline(always)]
fn continue_with_float(at: &mut Cursor, (register, float): (Reg, f64)) -> Option<(Reg, f64)> {
    let next = Cursor { op: at.op.wrapping_add(1), ..*at };
    let operands = |op: Compute<Reg>| match (op.a, op.b) {
        (a, b) if a == register => Some((float, next.frame.get(b).as_small_float()?)),
        (a, b) if b == register => Some((next.frame.get(a).as_small_float()?, float)),
        _ => None,
    };
    let (dst, result) = match next.op().instr {
        Instr::Add { op } => (op.dst, operands(op).map(|(x, y)| x + y)?),
        Instr::Subtract { op } => (op.dst, operands(op).map(|(x, y)| x - y)?),
        Instr::Multiply { op } => (op.dst, operands(op).map(|(x, y)| x * y)?),
        _ => return None,
    };
    next.frame.set(dst, Value::small_float(result)?);
    *at = next;
    Some((Reg(dst.0), result))
}

#[inline(always)]
pub fn comparison<const PROFILE: bool>(
    feedback: &Feedback,
    operator: BinaryOp,
    a: Value,
    b: Value,
) -> Option<bool> {
    let by_identity = |value: Value| !value.is_object() && !value.has_tag(Tag::BYTE) && value.tag().is_some();
    let holds = if both_ints(a, b) {
        compare_ints(operator, a.bits() as i64, b.bits() as i64)
    } else if let Some((x, y)) = small_numbers(a, b) {
        match operator {
            BinaryOp::Less => x < y,
            BinaryOp::LessEqual => x <= y,
            BinaryOp::Greater => x > y,
            BinaryOp::GreaterEqual => x >= y,
            BinaryOp::Equal => x == y,
            BinaryOp::NotEqual => x != y,
            _ => return None,
        }
    } else if operator == BinaryOp::Equal && by_identity(b) && !a.is_failure() {
        a == b
    } else if let (BinaryOp::Equal, Some(x), Some(y)) = (operator, a.as_struct(), b.as_struct()) {
        if PROFILE && !(x.is_unit() && y.is_unit()) {
            feedback.note(Kinds::WIDE, Kinds::EMPTY);
        }
        (x.is_unit() || x.shape() != y.shape()).then_some(x == y)?
    } else {
        return None;
    };
    if PROFILE {
        feedback.note(a.kinds(), b.kinds());
    }
    Some(holds)
}

#[inline(always)]
pub fn note_result<const PROFILE: bool>(feedback: &Feedback, value: Value) {
    if PROFILE {
        feedback.right.update(|seen| seen | value.profile());
    }
}

#[inline(always)]
pub fn note_arguments(code: &Code, frame: Frame) {
    let seen = code.arguments.iter().enumerate();
    seen.for_each(|(index, seen)| seen.update(|seen| seen | frame.load(index).profile()));
}

/// Only with a native tier can a field be bare.
#[inline(always)]
pub fn field<const PROFILE: bool>(instance: Value, index: usize) -> Value {
    instance
        .as_struct()
        .filter(|_| PROFILE)
        .map_or_else(|| Record::of(instance).get(index), |it| it.field(index))
}

#[inline(always)]
pub fn entry(dict: Value, key: Value) -> Option<*mut Entry> {
    let dict = dict.as_table().filter(|table| !table.is_set() && !key.is_failure())?;
    Some(find_entry(dict, key)).filter(|entry| !entry.is_null())
}

#[inline(always)]
pub fn entry_value(dict: Value, key: Value) -> Option<Value> {
    // SAFETY: the entry was just found.
    entry(dict, key).map(|entry| unsafe { (*entry).value })
}

/// An element of a List by a position, or a Dict's value.
#[inline(always)]
pub fn element<const PROFILE: bool>(at: Cursor, op: Compute<impl Fetch>) -> Option<()> {
    let (object, index) = (at.frame.get(op.a), op.b.fetch(at.frame));
    let found = match object.as_list() {
        Some(list) => list.get(index.as_int()? as usize),
        None => entry_value(object, index),
    };
    let value = found.filter(|value| !value.is_failure())?;
    if PROFILE {
        at.op().feedback.note(container_profile(object), value.kinds());
        at.op().feedback.x.update(|seen| seen | index.kinds().0);
    }
    at.frame.set(op.dst, value);
    Some(())
}

/// Its kind, and what else decides how its elements are read.
#[inline(always)]
pub fn container_profile(container: Value) -> Kinds {
    let remark = |holds: bool, remark| if holds { remark } else { Kinds::EMPTY };
    match (container.as_list(), container.as_str()) {
        (Some(list), _) => Kinds::LIST | if list.is_packed() { Kinds::PACKED } else { Kinds::UNPACKED },
        (_, Some(text)) => {
            Kinds::STRING | remark(!text.is_long(), Kinds::SHORT) | remark(!text.is_ascii(), Kinds::WIDE)
        }
        _ => {
            container.kinds()
                | remark(container.as_table().is_some_and(|table| table.may_hold_callable()), Kinds::WIDE)
        }
    }
}
