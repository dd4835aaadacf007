//! Arithmetic, and which operands are worth a fast path.

use super::comparisons::Use;
use aipo_compiler::hir::{BinaryOp, UnaryOp};
use aipo_vm::Value;
use aipo_vm::bytecode::{Compute, Out, Reg, Source};
use aipo_vm::heap::Header;
use aipo_vm::kinds::Kinds;
use aipo_vm::native::helpers::binary_helper;
use aipo_vm::object::Struct;
use aipo_vm::value::{Shape, Tag};

use super::{Builder, Ended, Path, Trust};
use crate::ir::{Comparison, FloatOp, Id, IntOp, Op, Repr, StateId};

/// The kinds that are equal only to the very same word.
const BY_IDENTITY: Kinds =
    Kinds(Kinds::NONE.0 | Kinds::BOOL.0 | Kinds::TYPE.0 | Kinds::TASK.0 | Kinds::ABSENT.0);
const WHOLE: Kinds = Kinds(Kinds::INT.0 | Kinds::BYTE.0);
pub(super) const NUMERIC: Kinds = Kinds(Kinds::NUMBER.0 | Kinds::BYTE.0);

#[derive(Clone, Copy)]
pub(super) enum Operands {
    /// One kind of number each.
    Numbers(Kinds, Kinds),
    Strings,
    /// Two structs, of which the one at this position is a unit variant.
    Unit(usize),
    /// Two structs of different types.
    Unlike,
    /// Two structs of this shape.
    Fields(Shape),
    /// Two Lists of this many Ints.
    Tuples(u8),
    /// The operand at this position is of the kind, and the other of none that could equal it.
    Apart(usize, Kinds),
    /// A short String that has room for the second, which is one ASCII character.
    Character,
    /// The operand at this position is equal only to itself.
    Identity(usize),
}

impl Builder<'_> {
    /// The cases worth a fast path, and whether they are all that were seen.
    pub(super) fn operand_cases(&self, operator: BinaryOp, operands: [Id; 2]) -> (Vec<Operands>, bool) {
        use BinaryOp::*;
        let seen = [self.feedback().left.get(), self.feedback().right.get()];
        let [mut left, mut right] = [0, 1].map(|side| self.expected(operands[side], seen[side]));
        let unseen = left.is_empty() || right.is_empty();
        if matches!(operator, Equal | NotEqual) {
            let unique = |side: usize| match self.graph.as_word(operands[side]) {
                Some(word) if word.as_struct().is_some_and(Struct::is_unit) => true,
                Some(word) if word.is_string() => !word.is_object(),
                _ => [left, right][side].is_only(BY_IDENTITY),
            };
            if let Some(side) = [1, 0].into_iter().find(|&side| unique(side)) {
                return (vec![Operands::Identity(side)], !(left | right).overlaps(Kinds::FAILURE));
            }
        }
        if matches!(operator, Equal | NotEqual) && (left & right).overlaps(Kinds::STRUCT) {
            // The operand that was made first is the likelier to be tested before a loop.
            let older = usize::from(self.graph.root(operands[1]) < self.graph.root(operands[0]));
            let mut cases = Vec::from_iter(self.compared_shape().map(Operands::Fields));
            cases.push(Operands::Unit(older));
            cases.extend((seen[0] | seen[1]).overlaps(Kinds::WIDE).then_some(Operands::Unlike));
            return (cases, left | right == Kinds::STRUCT && !self.site().irregular.get());
        }
        let (length, is_equality) = (self.site().compared_length.get(), matches!(operator, Equal | NotEqual));
        if is_equality && left | right == Kinds::LIST && length > 0 && self.is_regular() {
            return (vec![Operands::Tuples(length)], true);
        }
        if unseen && self.scope.trust > Trust::Full {
            let guess = |known: Kinds, other: Kinds| {
                if known.count() == 1 {
                    known
                } else if other.count() == 1 {
                    other
                } else {
                    Kinds::INT
                }
            };
            (left, right) = (guess(left, right), guess(right, left));
        }
        let numbers = match operator {
            Quotient | Remainder => WHOLE,
            Range => Kinds::INT,
            _ => NUMERIC,
        };
        let pairs = (left & numbers)
            .each()
            .flat_map(|a| (right & numbers).each().map(move |b| Operands::Numbers(a, b)));
        let mut cases: Vec<Operands> = pairs.take(4).collect();
        let takes_strings = !matches!(operator, Subtract | Multiply | Divide | Quotient | Remainder | Range);
        let strings = if takes_strings && (left & right).overlaps(Kinds::STRING) {
            Kinds::STRING
        } else {
            Kinds::EMPTY
        };
        let only_strings = left | right == strings && matches!(operator, Add | Equal | NotEqual);
        let cover = (left | right).is_only(numbers) && left.count() * right.count() <= 4 || only_strings;
        let may_be_character =
            self.graph.as_word(operands[1]).and_then(Value::as_str).is_none_or(|text| text.byte_len() == 1);
        cases.extend(
            (operator == Add && only_strings && !unseen && may_be_character).then_some(Operands::Character),
        );
        cases.extend((!strings.is_empty()).then_some(Operands::Strings));
        let is_single = |side: &usize| [Kinds::INT, Kinds::STRING].contains(&[left, right][*side]);
        let single = [1, 0].into_iter().find(is_single).filter(|_| is_equality && !cover);
        cases.extend(single.map(|side| Operands::Apart(side, [left, right][side])));
        let cover = if unseen { cases.is_empty() } else { cover && !seen[0].overlaps(Kinds::HUGE) };
        (cases, cover)
    }

    /// An Int or a Byte.
    pub(super) fn whole(&mut self, value: Id, kind: Kinds) -> Path<Id> {
        if kind == Kinds::INT {
            return self.require_unboxed(value, Repr::Int);
        }
        let byte = self.require_kinds(value, Kinds::BYTE)?;
        Ok(self.add(Op::ByteValue, &[byte]))
    }

    pub(super) fn number(&mut self, value: Id, kind: Kinds) -> Path<Id> {
        if kind == Kinds::FLOAT {
            return self.require_unboxed(value, Repr::Float);
        }
        let whole = self.whole(value, kind)?;
        Ok(self.add(Op::ToFloat, &[whole]))
    }

    pub(super) fn guard_extent(&mut self, test: Op, number: Id, state: StateId) -> Path {
        let holds = self.add(test, &[number]);
        self.guard_to(holds, true, state).map(drop)
    }

    /// Insists that a result whose kind has just been tested is no larger than the site has seen, which
    /// takes no further test.
    pub(super) fn guard_usual_extent(&mut self, value: Id, state: impl FnOnce(&mut Self) -> StateId) -> Path {
        let seen = self.feedback().right.get();
        if self.scope.trust == Trust::Full
            && seen == self.kinds(value)
            && let Some(repr @ (Repr::Int | Repr::Float)) = Repr::of(seen)
        {
            let (number, state) = (self.add(Op::Unbox(repr), &[value]), state(self));
            self.guard_extent(if repr == Repr::Int { Op::IsNarrow } else { Op::IsTame }, number, state)?;
        }
        Ok(())
    }

    /// Whether a number has just been read. A test of its extent then takes the place of that of its kind.
    fn was_just_read(&self, number: Id) -> bool {
        let word = self.graph[number].args.first().filter(|_| matches!(self.graph[number].op, Op::Unbox(_)));
        word.is_some_and(|word| {
            let (node, root) = (&self.graph[*word], &self.graph[self.graph.root(*word)]);
            matches!(node.op, Op::Refine(..) | Op::Load(..))
                && node.block == Some(self.block)
                && root.op != Op::Param
        })
    }

    /// Insists that operands are no larger than they have been, where that saves more than it costs.
    fn guard_operands(&mut self, operator: BinaryOp, operands: [Id; 2]) -> Path {
        let seen = [self.feedback().left.get(), self.feedback().right.get()];
        let is_constant = |id: &Id| self.graph.as_int(*id).is_some();
        let multiplies = operator == BinaryOp::Multiply && !operands.iter().any(is_constant);
        let divides = matches!(operator, BinaryOp::Quotient | BinaryOp::Remainder);
        for (number, seen) in operands.into_iter().zip(seen) {
            let test = match (self.graph[number].repr, seen) {
                _ if self.scope.trust != Trust::Full || operator == BinaryOp::Range => continue,
                (Repr::Float, Kinds::FLOAT) if self.was_just_read(number) => Op::IsTame,
                (Repr::Int, Kinds::INT) if multiplies || divides || self.was_just_read(number) => {
                    Op::IsNarrow
                }
                (Repr::Int, _) if multiplies && seen == Kinds::INT | Kinds::NEGATIVE => Op::IsSmall,
                _ => continue,
            };
            if self.graph[number].block.is_some() {
                let state = self.checkpoint();
                self.guard_extent(test, number, state)?;
            }
        }
        Ok(())
    }

    /// Boxes an integer. Beyond the range of an Int, the interpreter faults.
    pub(super) fn int_result(&mut self, int: Id) -> Path<Id> {
        let fits = self.add(Op::FitsInt { low: true, high: true }, &[int]);
        self.guard(fits, true)?;
        Ok(self.boxed(int))
    }

    /// The check also catches a division by zero, whose result is not finite.
    pub(super) fn float_result(&mut self, operator: FloatOp, operands: &[Id]) -> Path<Id> {
        let float = self.add(Op::Float(operator), operands);
        let fits = self.add(Op::FitsWord, &[float]);
        self.require(fits, true)?;
        Ok(self.boxed(float))
    }

    pub(super) fn binary(&mut self, operator: BinaryOp, op: Compute<Source>) -> Path {
        use BinaryOp::*;
        let operands = [self.get(op.a), self.fetch(op.b)];
        if matches!(operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual) {
            return self.comparison(operator, operands, Use::Value(op.dst, op.checked));
        }
        let (cases, cover) = self.operand_cases(operator, operands);
        let fast = |this: &mut Self, case| {
            let result = this.calculate(operator, operands, case)?;
            this.set(op.dst, result);
            this.next()
        };
        self.alternatives(cases, cover, fast, |this| {
            let results = match operator {
                Add => Kinds::NUMBER | Kinds::HUGE | Kinds::STRING | Kinds::LIST | Kinds::DURATION,
                Quotient | Remainder => Kinds::INT,
                Range => Kinds::RANGE,
                _ => Kinds::NUMBER | Kinds::HUGE | Kinds::DURATION,
            };
            let result = this.general_binary(operator, operands, results)?;
            this.store_result(op.dst, op.checked, result)?;
            this.next()
        })
    }

    pub(super) fn general_binary(
        &mut self,
        operator: BinaryOp,
        operands: [Id; 2],
        results: Kinds,
    ) -> Path<Id> {
        let failure = (self.kinds(operands[0]) | self.kinds(operands[1])) & Kinds::FAILURE;
        self.compute(binary_helper(operator), results | failure, &operands)
    }

    fn calculate(&mut self, operator: BinaryOp, [a, b]: [Id; 2], case: Operands) -> Path<Id> {
        use BinaryOp::*;
        let Operands::Numbers(a_kind, b_kind) = case else {
            let strings = [self.require_kinds(a, Kinds::STRING)?, self.require_kinds(b, Kinds::STRING)?];
            return match case {
                Operands::Character => self.append_character(strings),
                _ => self.compute("concatenate", Kinds::STRING, &strings),
            };
        };
        if operator == Divide || (a_kind | b_kind).overlaps(Kinds::FLOAT) {
            let operands = [self.number(a, a_kind)?, self.number(b, b_kind)?];
            self.guard_operands(operator, operands)?;
            // Only a second operand can come straight from memory.
            let commuted = if self.graph.as_float(operands[0]).is_some() {
                [operands[1], operands[0]]
            } else {
                operands
            };
            // Dividing by a power of two is multiplying by its exact reciprocal.
            let is_power = |divisor: &f64| {
                divisor.to_bits() << 12 == 0 && divisor.is_normal() && divisor.recip().is_normal()
            };
            return match (operator, self.graph.as_float(operands[1]).filter(is_power)) {
                (Add, _) => self.float_result(FloatOp::Add, &commuted),
                (Subtract, _) => self.float_result(FloatOp::Subtract, &operands),
                (Multiply, _) if self.graph.as_float(commuted[1]) == Some(2.0) => {
                    self.float_result(FloatOp::Add, &[commuted[0]; 2])
                }
                (Multiply, _) => self.float_result(FloatOp::Multiply, &commuted),
                (_, None) => self.float_result(FloatOp::Divide, &operands),
                (_, Some(divisor)) => {
                    let reciprocal = self.graph.float(divisor.recip());
                    self.float_result(FloatOp::Multiply, &[operands[0], reciprocal])
                }
            };
        }
        let (a, mut b) = (self.whole(a, a_kind)?, self.whole(b, b_kind)?);
        self.guard_operands(operator, [a, b])?;
        let int = match operator {
            Add | Subtract => {
                let sum =
                    self.add(Op::Int(if operator == Add { IntOp::Add } else { IntOp::Subtract }), &[a, b]);
                return self.int_result(sum);
            }
            Multiply => {
                let fits = self.add(Op::ProductFits, &[a, b]);
                self.guard(fits, true)?;
                self.add(Op::Int(IntOp::Multiply), &[a, b])
            }
            Range => {
                let bounds = [self.boxed(a), self.boxed(b)];
                return Ok(self.allocate(Header::new(Tag::RANGE, 0, 0), &bounds));
            }
            _ => {
                if self.graph.as_int(b).is_none_or(|divisor| divisor == 0) {
                    let zero = self.graph.int(0);
                    let is_zero = self.compare(Comparison::Equal, b, zero);
                    let token = self.guard(is_zero, false)?;
                    b = self.after(b, token);
                }
                self.add(
                    Op::Int(if operator == Quotient { IntOp::Quotient } else { IntOp::Remainder }),
                    &[a, b],
                )
            }
        };
        Ok(self.boxed(int))
    }

    pub(super) fn unary(&mut self, operator: UnaryOp, checked: bool, dst: Out, src: Reg) -> Path {
        let operand = self.get(src);
        let seen = self.expected(operand, self.feedback().left.get());
        let fast_kinds = if operator == UnaryOp::Not { Kinds::BOOL } else { Kinds::NUMBER };
        let fast = |this: &mut Self, kind: Kinds| {
            let raw = this.require_unboxed(operand, Repr::of(kind).ok_or(Ended)?)?;
            let zero = this.graph.int(0);
            let result = match kind {
                Kinds::BOOL => this.add(Op::Not, &[raw]),
                Kinds::INT => this.add(Op::Int(IntOp::Subtract), &[zero, raw]),
                _ => this.add(Op::Float(FloatOp::Negate), &[raw]),
            };
            let result = this.boxed(result);
            this.set(dst, result);
            this.next()
        };
        self.alternatives(
            (seen & fast_kinds).each().collect(),
            (seen - fast_kinds).is_empty(),
            fast,
            |this| {
                let result = this.compute(
                    if operator == UnaryOp::Not { "not" } else { "negate" },
                    Kinds::ANY,
                    &[operand],
                )?;
                this.store_result(dst, checked, result)?;
                this.next()
            },
        )
    }
}
