//! What an operation's arguments alone tell about its result: its type, and perhaps its value.

use aipo_vm::Value;
use aipo_vm::heap::Header;
use aipo_vm::kinds::Kinds;
use aipo_vm::value::{MAX_INT, MODEST_LIMIT, NARROW_LIMIT, Tag};

use super::{Comparison, FloatOp, Graph, Id, IntOp, Location, Op, Repr, Type};

impl Repr {
    /// The kind of the word that holds such a value.
    pub fn kinds(self) -> Kinds {
        match self {
            Repr::Int => Kinds::INT,
            Repr::Float => Kinds::FLOAT,
            Repr::Bool => Kinds::BOOL,
            Repr::Word | Repr::Token => Kinds::ANY,
        }
    }

    /// The unboxed form of a single kind that has one.
    pub fn of(kinds: Kinds) -> Option<Repr> {
        [Repr::Int, Repr::Float, Repr::Bool].into_iter().find(|repr| repr.kinds() == kinds)
    }
}

impl Graph {
    pub fn infer(&self, op: Op, args: &[Id]) -> Type {
        match op {
            Op::Word(value) => Type::of(value.kinds()),
            Op::Refine(Repr::Word, ty) => self[args[0]].ty.intersection(ty),
            Op::Box => Type::of(self[args[0]].repr.kinds()),
            Op::Register(_, kinds) | Op::Load(_, kinds) => Type::of(kinds),
            Op::Immediate(tag) => Type::of(tag.kinds()),
            Op::ShortText => Type::of(Kinds::STRING),
            Op::Allocate(bits) => {
                let header = Header::from_bits(bits);
                let identified = matches!(header.tag, Tag::STRUCT | Tag::CLOSURE);
                Type { kinds: header.tag.kinds(), id: identified.then_some(header.id) }
            }
            Op::AllocateList | Op::Snapshot => Type::of(Kinds::LIST),
            Op::AllocateDict => Type::of(Kinds::DICT),
            Op::Select(Repr::Word) => self[args[1]].ty.union(self[args[2]].ty),
            Op::Number => Type::of(Kinds::NUMBER),
            Op::Helper(helper) => Type::of(helper.result),
            Op::Call(_) => Type::of(Kinds::ANY | Kinds::SENTINEL),
            _ => Type::of(op.repr().kinds()),
        }
    }

    /// A constant or an existing node that an operation would give.
    pub fn fold(&mut self, op: Op, args: &[Id]) -> Option<Id> {
        let first = &self[self.root(*args.first()?)];
        let inner = first.args.first().copied();
        match (op, first.op) {
            (Op::Refine(Repr::Word, ty), _) if ty != Type::UNTOLD => {
                (self[args[0]].ty.intersection(ty) == self[args[0]].ty).then_some(args[0])
            }
            (Op::Refine(..), _) => None,
            (Op::Box, Op::Unbox(_)) | (Op::Not, Op::Not) | (Op::ByteValue, Op::Immediate(Tag::BYTE)) => inner,
            (Op::Unbox(repr), Op::Box) => inner.filter(|inner| self[*inner].repr == repr),
            (Op::Unbox(Repr::Float), Op::Number) => Some(first.args[1]),
            (Op::Select(_), Op::Flag(holds)) => Some(args[if holds { 1 } else { 2 }]),
            (Op::Box, Op::Integer(int)) => Some(self.word(Value::checked_int(int)?)),
            (Op::Box, Op::Real(bits)) => Some(self.word(Value::small_float(f64::from_bits(bits))?)),
            (Op::Box, Op::Flag(flag)) => Some(self.word(Value::bool(flag))),
            (Op::Unbox(Repr::Int), Op::Word(value)) => Some(self.int(value.as_int()?)),
            (Op::Unbox(Repr::Float), Op::Word(value)) => Some(self.float(value.as_small_float()?)),
            (Op::Unbox(Repr::Bool), Op::Word(value)) => Some(self.flag(value.as_bool()?)),
            (Op::Bits, Op::Word(value)) if !value.is_object() => Some(self.int(value.bits() as i64)),
            (Op::ToFloat, Op::Integer(int)) => Some(self.float(int as f64)),
            (Op::Load(Location::Fixed(index) | Location::FixedFloat(index), _), Op::Allocate(_)) => {
                first.args.get(index as usize).copied().filter(|field| self[*field].repr == op.repr())
            }
            (Op::Load(Location::ListFlags, _), _) => self.is_never_packed(args[0]).then(|| self.int(0)),
            (Op::Load(Location::Identity, _), _) => Some(self.int(self[args[0]].ty.id?.into())),
            (Op::Int(operator), _) => self.fold_int(operator, args[0], args[1]),
            (Op::Float(operator), _) => self.fold_float(operator, args),
            _ => {
                let decided = self.decide(op, args)?;
                Some(self.flag(decided))
            }
        }
    }

    fn decide(&self, op: Op, args: &[Id]) -> Option<bool> {
        let (first, kinds) = (args[0], self.kinds(args[0]));
        match op {
            Op::Not => Some(!self.as_flag(first)?),

            Op::Is(wanted) if !kinds.overlaps(wanted) => Some(false),
            Op::Is(wanted) => kinds.is_only(wanted).then_some(true),
            Op::HasTag(tag) if !kinds.overlaps(tag.kinds()) => Some(false),
            Op::HasTag(tag) => match self[self.root(first)].op {
                Op::Word(value) => Some(value.has_tag(tag)),
                Op::Immediate(own) => Some(own == tag),
                Op::Allocate(bits) => Some(Header::from_bits(bits).tag == tag),
                _ => (kinds == Kinds::FUNCTION && self[first].ty.id.is_some()).then_some(tag == Tag::CLOSURE),
            },
            Op::Same => self.decide_same(first, args[1]),
            Op::Compare(comparison) if self.root(first) == self.root(args[1]) => {
                Some(matches!(comparison, Comparison::Equal | Comparison::LessEqual))
            }
            Op::Compare(Comparison::Equal) if matches!(self[self.root(first)].op, Op::NewEntry(_)) => {
                (self.as_int(args[1])? == 0).then_some(false)
            }
            Op::Compare(Comparison::Below) => {
                Some((self.as_int(first)? as u64) < self.as_int(args[1])? as u64)
            }
            Op::Compare(comparison) => Some(compare(comparison, self.as_int(first)?, self.as_int(args[1])?)),
            Op::FloatCompare(comparison) => {
                Some(compare(comparison, self.as_float(first)?, self.as_float(args[1])?))
            }
            Op::FitsInt { .. } => Some(self.as_int(first)?.unsigned_abs() <= MAX_INT as u64),
            Op::IsSmall => Some((-NARROW_LIMIT..NARROW_LIMIT).contains(&self.as_int(first)?)),
            Op::IsNarrow => Some((0..NARROW_LIMIT).contains(&self.as_int(first)?)),
            Op::ProductFits => Some(
                self.as_int(first)?.checked_mul(self.as_int(args[1])?).and_then(Value::checked_int).is_some(),
            ),
            Op::IsModest => Some(self.as_float(first)?.abs() < MODEST_LIMIT),
            Op::FitsWord => Some(Value::small_float(self.as_float(first)?).is_some()),
            _ => None,
        }
    }

    fn decide_same(&self, a: Id, b: Id) -> Option<bool> {
        let (a_type, b_type) = (self[a].ty, self[b].ty);
        let is_made = |id| self[self.root(id)].op.allocates() || self.as_word(id).is_some();
        if self.root(a) == self.root(b) || a_type.kinds == Kinds::NONE && b_type.kinds == Kinds::NONE {
            Some(true)
        } else {
            let other_ids = a_type.id.zip(b_type.id).is_some_and(|(a, b)| a != b)
                && (a_type.kinds & b_type.kinds).is_only(Type::IDENTIFIED);
            (!a_type.kinds.overlaps(b_type.kinds) || other_ids || is_made(a) && is_made(b)).then_some(false)
        }
    }

    fn fold_int(&mut self, operator: IntOp, left: Id, right: Id) -> Option<Id> {
        use IntOp::*;
        let result = match (operator, self.as_int(left), self.as_int(right)) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, _, Some(0))
            | (Multiply | Quotient, _, Some(1)) => {
                return Some(left);
            }
            (And, _, Some(-1)) => return Some(left),
            (Add | Or | Xor, Some(0), _) | (Multiply, Some(1), _) => return Some(right),
            (_, Some(a), Some(b)) => match operator {
                Add => a.wrapping_add(b),
                Subtract => a.wrapping_sub(b),
                Multiply => a.wrapping_mul(b),
                Quotient | UnsignedQuotient | NarrowQuotient => a.checked_div(b)?,
                Remainder | UnsignedRemainder | NarrowRemainder => a.checked_rem(b)?,
                MultiplyHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
                RotateRight => a.rotate_right(b as u32),
                ShiftRightSigned => a.wrapping_shr(b as u32),
                And => a & b,
                Or => a | b,
                Xor => a ^ b,
                ShiftLeft => a.wrapping_shl(b as u32),
                ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
            },
            _ => return None,
        };
        Some(self.int(result))
    }

    fn fold_float(&mut self, operator: FloatOp, args: &[Id]) -> Option<Id> {
        let (a, b) = (self.as_float(args[0])?, self.as_float(args[args.len() - 1])?);
        Some(self.float(match operator {
            FloatOp::Add => a + b,
            FloatOp::Subtract => a - b,
            FloatOp::Multiply => a * b,
            FloatOp::Divide => a / b,
            FloatOp::Negate => -a,
            FloatOp::Abs => a.abs(),
            FloatOp::Sqrt => a.sqrt(),
        }))
    }
}

fn compare<T: PartialOrd>(comparison: Comparison, a: T, b: T) -> bool {
    match comparison {
        Comparison::Equal => a == b,
        Comparison::Less | Comparison::Below => a < b,
        Comparison::LessEqual => a <= b,
    }
}
