//! Nodes that compute: tags, tests and arithmetic.

use aipo_vm::Value;
use aipo_vm::kinds::Kinds;
use aipo_vm::value::encoding::*;
use aipo_vm::value::{MAX_INT, MODEST_LIMIT, NARROW_LIMIT, Tag};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};

use super::{Condition, Lowering, TRUSTED};
use crate::ir::{Comparison, FloatOp, Graph, Id, IntOp, Op, Repr, Rounding};

impl Lowering<'_> {
    /// Gives nothing for a token.
    pub(super) fn node(&mut self, id: Id) -> Option<clif::Value> {
        let node = &self.graph[id];
        match node.op {
            Op::Guard(wanted, state) => self.guard(id, wanted, state),
            Op::Store(location) => self.store(id, location),
            Op::Finish(flags) => self.finish(node.args[0], flags),
            Op::Shift => self.shift(node.args[0]),
            Op::Admit => self.admit(&node.args),
            Op::Reserve => self.reserve(node.args[0], node.args[1]),
            _ => return Some(self.result(id)),
        }
        None
    }

    pub(super) fn test(&mut self, id: Id) -> Condition {
        let node = &self.graph[id];
        match node.op {
            Op::Not => {
                let condition = self.condition(node.args[0]);
                Condition { when: !condition.when, ..condition }
            }
            Op::Is(kinds) => self.is(node.args[0], kinds),
            Op::ProductFits => Condition { value: self.product_overflows(&node.args), when: false },
            _ => Condition { value: self.result(id), when: true },
        }
    }

    fn result(&mut self, id: Id) -> clif::Value {
        let node = &self.graph[id];
        match node.op {
            Op::Frame => {
                let entry = self.clif_block(Graph::ENTRY);
                self.new_param(entry, types::I64)
            }
            Op::Context => {
                let entry = self.clif_block(Graph::ENTRY);
                let context = self.new_param(entry, types::I32);
                self.code.ins().uextend(types::I64, context)
            }
            Op::Register(register, _) => {
                let frame = self.value(node.args[0]);
                self.code.ins().load(types::I64, TRUSTED, frame, i32::from(register) * 8)
            }
            Op::Load(location, _) => self.load(location, &node.args),
            Op::Allocate(header) => self.allocate_record(header, &node.args),
            Op::AllocateList => self.allocate_list(&node.args),
            Op::AllocateDict => self.allocate_dict(node.args[0], &node.args[1..]),
            Op::NewEntry(position) => self.new_entry(node.args[0], position),
            Op::FindEntry => self.find_entry(node.args[0], node.args[1]),
            Op::Text(part) => self.text_part(node.args[0], part),
            Op::Select(_) => {
                let (Condition { value, when }, [a, b]) =
                    (self.condition(node.args[0]), [1, 2].map(|side| self.value(node.args[side])));
                if when { self.code.ins().select(value, a, b) } else { self.code.ins().select(value, b, a) }
            }
            Op::SameText => self.same_text(node.args[0], node.args[1]),
            Op::Helper(helper) => self.call_helper(id, helper),
            Op::Call(function) => self.call_function(id, function),
            Op::StackHasRoom => self.stack_has_room(),
            Op::FitsWord => self.fits_word(node.args[0]),
            Op::IsModest => {
                let float = self.value(node.args[0]);
                self.is_below(float, MODEST_LIMIT.to_bits())
            }
            Op::Box => {
                let raw = self.value(node.args[0]);
                self.boxed(raw, self.graph[node.args[0]].repr)
            }
            Op::Int(IntOp::Multiply)
                if let Some(side) =
                    [1, 0].into_iter().find(|side| self.graph.as_int(node.args[*side]).is_some()) =>
            {
                let other = self.value(node.args[1 - side]);
                self.times(other, self.graph.as_int(node.args[side]).unwrap_or_default())
            }
            // A mask this wide would have to be loaded.
            Op::Int(IntOp::And) if self.graph.as_int(node.args[1]) == Some(u32::MAX.into()) => {
                let wide = self.value(node.args[0]);
                let low = self.code.ins().ireduce(types::I32, wide);
                self.code.ins().uextend(types::I64, low)
            }
            op => {
                let first = self.first_operand(node.args[0]);
                let second = node.args.get(1).map_or(first, |second| self.value(*second));
                self.compute(op, [first, second])
            }
        }
    }

    /// There is one multiplier, but several units shift and add.
    pub(super) fn times(&mut self, int: clif::Value, factor: i64) -> clif::Value {
        let is_power = |number: i64| number > 1 && number.count_ones() == 1;
        let Some(rest) = [0, 1, -1].into_iter().find(|rest| is_power(factor.wrapping_sub(*rest))) else {
            return self.code.ins().imul_imm_s(int, factor);
        };
        let shifted = self.code.ins().ishl_imm_u(int, i64::from((factor - rest).ilog2()));
        match rest {
            0 => shifted,
            1 => self.code.ins().iadd(int, shifted),
            _ => self.code.ins().isub(shifted, int),
        }
    }

    /// A Float constant is loaded, where Cranelift would move it in from an integer register.
    fn first_operand(&mut self, id: Id) -> clif::Value {
        let Op::Real(bits @ 1..) = self.graph[id].op else { return self.value(id) };
        let lanes = self.code.func.dfg.constants.insert([bits.to_le_bytes(); 2].concat().into());
        let vector = self.code.ins().vconst(types::F64X2, lanes);
        self.code.ins().extractlane(vector, 0)
    }

    fn compute(&mut self, op: Op, [a, b]: [clif::Value; 2]) -> clif::Value {
        let ins = self.code.ins();
        match op {
            Op::Unbox(Repr::Int) => ins.sshr_imm_u(a, i64::from(INT_SHIFT)),
            Op::Unbox(Repr::Bool) => ins.icmp_imm_u(IntCC::Equal, a, Value::TRUE.bits() as i64),
            Op::Unbox(_) => {
                let bits = self.float_bits(a);
                self.code.ins().bitcast(types::F64, MemFlagsData::new(), bits)
            }
            Op::Number => {
                let (is_int, float) = (self.masked(a, INT_MASK, IntCC::Equal, 0), self.boxed(b, Repr::Float));
                self.code.ins().select(is_int, a, float)
            }
            Op::Address | Op::ByteValue => ins.ushr_imm_u(a, i64::from(PAYLOAD_SHIFT)),
            Op::Tagged(tag) | Op::Immediate(tag) => self.tagged(tag, a),
            Op::HasTag(tag) => self.has_tag(a, tag),
            Op::Same => ins.icmp(IntCC::Equal, a, b),

            Op::Int(operator) => self.integer(operator, a, b),
            Op::Popcount => ins.popcnt(a),
            Op::TextOrder => {
                // The first byte highest, and the tag, which holds the length, below the last.
                let rotated = ins.rotr_imm_u(a, i64::from(PAYLOAD_SHIFT));
                let swapped = self.code.ins().bswap(rotated);
                self.code.ins().ushr_imm_u(swapped, 1)
            }
            Op::Compare(Comparison::Equal) => ins.icmp(IntCC::Equal, a, b),
            Op::Compare(Comparison::Less) => ins.icmp(IntCC::SignedLessThan, a, b),
            Op::Compare(Comparison::LessEqual) => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            Op::Compare(Comparison::Below) => ins.icmp(IntCC::UnsignedLessThan, a, b),
            Op::IsSmall => {
                let biased = ins.iadd_imm_s(a, NARROW_LIMIT);
                self.code.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, biased, 2 * NARROW_LIMIT - 1)
            }
            Op::IsTame => self.masked(a, TAME_MASK, IntCC::NotEqual, 0),
            Op::IsNarrow => ins.icmp_imm_u(IntCC::UnsignedLessThan, a, NARROW_LIMIT),
            Op::FitsInt { low: false, .. } => ins.icmp_imm_s(IntCC::SignedLessThanOrEqual, a, MAX_INT),
            Op::FitsInt { high: false, .. } => ins.icmp_imm_s(IntCC::SignedGreaterThanOrEqual, a, -MAX_INT),
            Op::FitsInt { .. } => self.fits_int(a),
            Op::Float(FloatOp::Add) => ins.fadd(a, b),
            Op::Float(FloatOp::Subtract) => ins.fsub(a, b),
            Op::Float(FloatOp::Multiply) => ins.fmul(a, b),
            Op::Float(FloatOp::Divide) => ins.fdiv(a, b),
            Op::Float(FloatOp::Negate) => ins.fneg(a),
            Op::Float(FloatOp::Abs) => ins.fabs(a),
            Op::Float(FloatOp::Sqrt) => ins.sqrt(a),
            Op::FloatCompare(Comparison::Equal) => ins.fcmp(FloatCC::Equal, a, b),
            Op::FloatCompare(Comparison::LessEqual) => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Op::FloatCompare(_) => ins.fcmp(FloatCC::LessThan, a, b),

            Op::ToFloat => ins.fcvt_from_sint(types::F64, a),
            Op::ToInt(rounding) => {
                let integral = match rounding {
                    Rounding::Down => ins.floor(a),
                    Rounding::Up => ins.ceil(a),
                    Rounding::TowardZero => a,
                };
                self.code.ins().fcvt_to_sint_sat(types::I64, integral)
            }
            _ => unreachable!("constants and parameters are in no block"),
        }
    }

    fn integer(&mut self, operator: IntOp, a: clif::Value, b: clif::Value) -> clif::Value {
        let ins = self.code.ins();
        match operator {
            IntOp::Add => ins.iadd(a, b),
            IntOp::Subtract => ins.isub(a, b),
            IntOp::Multiply => ins.imul(a, b),
            IntOp::Quotient => ins.sdiv(a, b),
            IntOp::Remainder => ins.srem(a, b),
            IntOp::UnsignedQuotient => ins.udiv(a, b),
            IntOp::UnsignedRemainder => ins.urem(a, b),
            IntOp::NarrowQuotient | IntOp::NarrowRemainder => {
                let [a, b] = [a, b].map(|wide| self.code.ins().ireduce(types::I32, wide));
                let ins = self.code.ins();
                let narrow = if operator == IntOp::NarrowQuotient { ins.udiv(a, b) } else { ins.urem(a, b) };
                self.code.ins().uextend(types::I64, narrow)
            }
            IntOp::MultiplyHigh => ins.smulhi(a, b),
            IntOp::ShiftRightSigned => ins.sshr(a, b),
            IntOp::RotateRight => ins.rotr(a, b),
            IntOp::And => ins.band(a, b),
            IntOp::Or => ins.bor(a, b),
            IntOp::Xor => ins.bxor(a, b),
            IntOp::ShiftLeft => ins.ishl(a, b),
            IntOp::ShiftRight => ins.ushr(a, b),
        }
    }

    /// Tests the word if it is given that, and otherwise the exponent.
    fn fits_word(&mut self, id: Id) -> clif::Value {
        let float = self.value(id);
        if self.graph[id].repr == Repr::Word {
            return self.masked(float, FLOAT_MASK, IntCC::NotEqual, 0);
        }
        self.is_below(float, FLOAT_MASK << 54)
    }

    /// Whether its magnitude is less than that of the Float with some bits.
    fn is_below(&mut self, float: clif::Value, limit: u64) -> clif::Value {
        let bits = self.code.ins().bitcast(types::I64, MemFlagsData::new(), float);
        let magnitude = self.code.ins().ishl_imm_u(bits, 1);
        self.code.ins().icmp_imm_u(IntCC::UnsignedLessThan, magnitude, (limit << 1) as i64)
    }

    pub(super) fn float_bits(&mut self, word: clif::Value) -> clif::Value {
        let rotated = self.code.ins().bxor_imm_u(word, FLOAT_MASK as i64);
        self.code.ins().rotr_imm_u(rotated, i64::from(FLOAT_ROTATION))
    }

    pub(super) fn float_word(&mut self, bits: clif::Value) -> clif::Value {
        let rotated = self.code.ins().rotl_imm_u(bits, i64::from(FLOAT_ROTATION));
        self.code.ins().bxor_imm_u(rotated, FLOAT_MASK as i64)
    }

    fn fits_int(&mut self, int: clif::Value) -> clif::Value {
        let biased = self.code.ins().iadd_imm_s(int, MAX_INT);
        self.code.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, biased, 2 * MAX_INT)
    }

    /// One shifted operand makes 64-bit overflow that of an Int, but for the one value -2^53.
    fn product_overflows(&mut self, args: &[Id]) -> clif::Value {
        let (a, b) = (self.value(args[0]), self.value(args[1]));
        let shifted = self.boxed(b, Repr::Int);
        let (word, overflows) = self.code.ins().smul_overflow(a, shifted);
        let is_least = self.code.ins().icmp_imm_s(IntCC::Equal, word, i64::MIN);
        self.code.ins().bor(overflows, is_least)
    }

    pub(super) fn boxed(&mut self, raw: clif::Value, repr: Repr) -> clif::Value {
        match repr {
            Repr::Int => self.code.ins().ishl_imm_u(raw, i64::from(INT_SHIFT)),
            Repr::Float => {
                let bits = self.code.ins().bitcast(types::I64, MemFlagsData::new(), raw);
                self.float_word(bits)
            }
            Repr::Bool => {
                let payload = self.code.ins().uextend(types::I64, raw);
                self.tagged(Tag::BOOL, payload)
            }
            Repr::Word | Repr::Token => raw,
        }
    }

    pub(super) fn tagged(&mut self, tag: Tag, payload: clif::Value) -> clif::Value {
        let shifted = self.code.ins().ishl_imm_u(payload, i64::from(PAYLOAD_SHIFT));
        self.code.ins().bor_imm_u(shifted, i64::from(tag.pattern()))
    }

    pub(super) fn masked(&mut self, word: clif::Value, mask: u64, test: IntCC, pattern: u64) -> clif::Value {
        let bits = self.code.ins().band_imm_u(word, mask as i64);
        self.code.ins().icmp_imm_u(test, bits, pattern as i64)
    }

    pub(super) fn has_tag(&mut self, word: clif::Value, tag: Tag) -> clif::Value {
        let low = self.code.ins().ireduce(types::I16, word);
        self.code.ins().icmp_imm_u(IntCC::Equal, low, i64::from(tag.pattern()))
    }

    /// Tests for the wanted kinds, or for the other possible ones if they are fewer.
    fn is(&mut self, id: Id, wanted: Kinds) -> Condition {
        let (word, possible) = (self.value(id), self.graph.kinds(id));
        let when = (possible & wanted).count() <= (possible - wanted).count();
        let tested = if when { possible & wanted } else { possible - wanted };
        let tests: Vec<clif::Value> = tested.each().flat_map(|kind| self.kind_tests(word, kind)).collect();
        let any = tests.into_iter().reduce(|a, b| self.code.ins().bor(a, b));
        Condition { value: any.unwrap_or_else(|| self.code.ins().iconst(types::I8, 0)), when }
    }

    fn kind_tests(&mut self, word: clif::Value, kind: Kinds) -> Vec<clif::Value> {
        vec![match kind {
            Kinds::INT => self.masked(word, INT_MASK, IntCC::Equal, 0),
            Kinds::FLOAT => self.masked(word, FLOAT_MASK, IntCC::NotEqual, 0),
            Kinds::STRING => self.masked(word, STRING_MASK, IntCC::Equal, Tag::SHORT_STRING.pattern().into()),
            Kinds::NONE => self.code.ins().icmp_imm_u(IntCC::Equal, word, Value::NONE.bits() as i64),
            // A cell is the only internal object that a register holds.
            Kinds::INTERNAL => self.has_tag(word, Tag::CELL),
            _ => {
                return (0..=Tag::KEY.0)
                    .map(Tag)
                    .filter(|tag| tag.kinds() == kind)
                    .map(|tag| self.has_tag(word, tag))
                    .collect();
            }
        }]
    }
}
