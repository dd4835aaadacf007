//! Comparisons.

use super::arithmetic::{NUMERIC, Operands};
use super::{Builder, Ended, Path};
use crate::ir::{Comparison, Id, Location, Op, Repr, Type};
use aipo_compiler::hir::BinaryOp;
use aipo_vm::bytecode::{Out, Source, Target, Test};
use aipo_vm::kinds::Kinds;
use aipo_vm::object::record::UNIT;
use aipo_vm::value::Tag;

/// What becomes of a comparison's result.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Value(Out, bool),
    Jump(bool, Target),
}

impl Builder<'_> {
    pub(super) fn test(&mut self, operator: BinaryOp, test: Test<Source>) -> Path {
        let operands = [self.get(test.a), self.fetch(test.b)];
        self.comparison(operator, operands, Use::Jump(test.when, test.target))
    }

    pub(super) fn comparison(&mut self, operator: BinaryOp, operands: [Id; 2], purpose: Use) -> Path {
        let (cases, cover) = self.operand_cases(operator, operands);
        let fast = |this: &mut Self, case| this.compare_fast(operator, operands, case, purpose);
        self.alternatives(cases, cover, fast, |this| {
            let result = this.general_binary(operator, operands, Kinds::BOOL)?;
            match purpose {
                Use::Value(dst, checked) => {
                    this.store_result(dst, checked, result).and_then(|()| this.next())
                }
                Use::Jump(when, target) => {
                    let result = this.check(result)?;
                    let holds = this.add(Op::Unbox(Repr::Bool), &[result]);
                    this.branch(holds, (when, target))
                }
            }
        })
    }

    fn conclude(&mut self, condition: Id, purpose: Use) -> Path {
        match purpose {
            Use::Jump(when, target) => self.branch(condition, (when, target)),
            Use::Value(dst, _) => {
                let result = self.boxed(condition);
                self.set(dst, result);
                self.next()
            }
        }
    }

    fn compare_fast(&mut self, operator: BinaryOp, [a, b]: [Id; 2], case: Operands, purpose: Use) -> Path {
        use BinaryOp::*;
        let (comparison, swapped) = match operator {
            Less | Greater => (Comparison::Less, operator == Greater),
            LessEqual | GreaterEqual => (Comparison::LessEqual, operator == GreaterEqual),
            _ => (Comparison::Equal, false),
        };
        let ordered = |a, b| if swapped { [b, a] } else { [a, b] };
        let conclude = |this: &mut Self, equal: bool| {
            let holds = this.graph.flag(equal == (operator == Equal));
            this.conclude(holds, purpose)
        };
        let holds = match case {
            Operands::Numbers(a_kind, b_kind) if (a_kind | b_kind).overlaps(Kinds::FLOAT) => {
                let floats = ordered(self.number(a, a_kind)?, self.number(b, b_kind)?);
                self.add(Op::FloatCompare(comparison), &floats)
            }
            Operands::Numbers(a_kind, b_kind) => {
                let ints = ordered(self.whole(a, a_kind)?, self.whole(b, b_kind)?);
                self.add(Op::Compare(comparison), &ints)
            }
            Operands::Identity(side) => {
                let (unique, other) = if side == 0 { (a, b) } else { (b, a) };
                let kinds = self.expected(
                    unique,
                    if side == 0 { self.feedback().left.get() } else { self.feedback().right.get() },
                );
                let unique = self.require_kinds(unique, kinds)?;
                if let (Kinds::NONE, Use::Jump(when, target)) = (self.kinds(unique), purpose) {
                    return self.branch_on_none(other, (when, target));
                }
                let other = self.require_kinds(other, Kinds::ANY - Kinds::FAILURE)?;
                self.add(Op::Same, &[other, unique])
            }
            Operands::Fields(shape) => return self.equal_fields([a, b], shape, conclude),
            Operands::Tuples(length) => return self.equal_elements([a, b], length, conclude),
            Operands::Apart(side, kind) => {
                let alike = if kind == Kinds::INT { NUMERIC } else { kind };
                self.require_kinds([a, b][side], kind)?;
                self.require_kinds([b, a][side], Kinds::ANY - alike - Kinds::FAILURE)?;
                self.graph.flag(false)
            }

            Operands::Unit(side) => {
                let unit = self.require_kinds([a, b][side], Kinds::STRUCT)?;
                self.require_flags(Location::Marks, unit, UNIT, true)?;
                let other = self.require_kinds([b, a][side], Kinds::STRUCT)?;
                self.add(Op::Same, &[other, unit])
            }
            Operands::Unlike => {
                let structs = [self.require_kinds(a, Kinds::STRUCT)?, self.require_kinds(b, Kinds::STRUCT)?];
                let [a, b] = structs.map(|instance| self.class_of(instance));
                let alike = self.compare(Comparison::Equal, a, b);
                self.require(alike, false)?;
                self.graph.flag(false)
            }
            Operands::Strings | Operands::Character => {
                let (a, b) = (self.require_kinds(a, Kinds::STRING)?, self.require_kinds(b, Kinds::STRING)?);
                if comparison == Comparison::Equal {
                    let is_short =
                        |text: &Id| matches!(self.graph[self.graph.root(*text)].op, Op::Immediate(_));
                    self.add(if [a, b].iter().any(is_short) { Op::Same } else { Op::SameText }, &[a, b])
                } else {
                    let short =
                        [self.require_tag(a, Tag::STRING, false)?, self.require_tag(b, Tag::STRING, false)?];
                    let [a, b] = ordered(short[0], short[1]).map(|text| self.add(Op::TextOrder, &[text]));
                    self.add(Op::Compare(comparison), &[a, b])
                }
            }
        };
        let holds = if operator == NotEqual { self.add(Op::Not, &[holds]) } else { holds };
        self.conclude(holds, purpose)
    }

    /// `value == none`. Only the other side needs to rule out a Failure, which it does best by
    /// insisting on the one kind that it has seen.
    fn branch_on_none(&mut self, value: Id, (when, target): (bool, Target)) -> Path {
        let seen =
            self.expected(value, self.feedback().left.get() | self.feedback().right.get()) - Kinds::NONE;
        let trusted =
            seen.count() == 1 && self.scope.fallback.is_none() && self.kinds(value).overlaps(Kinds::FAILURE);
        let is_none = self.add(Op::Is(Kinds::NONE), &[value]);
        let sides = self.split_by_counts(is_none, when);
        _ = self.each_side(sides, |this, holds, token| {
            let value = this.refine(
                value,
                Type::of(if holds { Kinds::NONE } else { Kinds::ANY - Kinds::NONE }),
                token,
            );
            if !holds {
                this.require_kinds(
                    value,
                    if trusted { seen - Kinds::FAILURE } else { Kinds::ANY - Kinds::FAILURE },
                )?;
            }
            if holds == when { this.jump(target) } else { this.next() }
        });
        Err(Ended)
    }
}
