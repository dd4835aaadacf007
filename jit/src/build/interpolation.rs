//! F-strings and the messages of Failures, which often need not be made.

use aipo_compiler::hir::BinaryOp;
use aipo_vm::Value;
use aipo_vm::bytecode::{Compute, Out, Source};
use aipo_vm::kinds::Kinds;
use aipo_vm::native::helpers;
use aipo_vm::value::Shape;

use super::text::LONGEST_CONSTANT;
use super::{Builder, Path, Trust};
use crate::ir::{Effects, Helper, Id, Op};

impl Builder<'_> {
    pub(super) fn interpolate(&mut self, checked: bool, dst: Out, parts: &[Id]) -> Path {
        if let [text] = *parts
            && self.kinds(text) == Kinds::STRING
        {
            return self.give(dst, text);
        }
        let trusted = self.scope.trust < Trust::None && self.feedback().right.get() == Kinds::STRING;
        if trusted && let Some((head, sum)) = self.appended_to(dst) {
            let values = [&[self.assume_kinds(head, Kinds::STRING)?], parts].concat();
            let text = self.compute_over("append_displays", Kinds::STRING, &values)?;
            self.scope.pc += 1;
            return self.give(sum, text);
        } else if let Some(text) = self.certain_text(parts) {
            return self.give(dst, text);
        }
        let kinds =
            parts.iter().fold(Kinds::STRING, |kinds, part| kinds | self.kinds(*part) & Kinds::FAILURE);
        let text = self.compute_over("interpolate", if trusted { Kinds::STRING } else { kinds }, parts)?;
        self.loaded(dst, checked, text)
    }

    /// If all that happens to a result is that the next instruction adds it to a String: that String, and
    /// where the sum goes.
    fn appended_to(&self, result: Out) -> Option<(Id, Out)> {
        let next = &self.scope.code.ops[self.scope.pc + 1];
        let (BinaryOp::Add, Compute { dst, a, b: Source::Reg(b), .. }) = next.instr.as_arithmetic()? else {
            return None;
        };
        let is_last_use =
            dst.0 == result.0 || !self.scope.analysis.live_at(self.scope.pc + 2).contains(result.0.into());
        let adds_to_text = self.expected(self.get(a), next.feedback.left.get()) == Kinds::STRING;
        (b.0 == result.0 && a.0 != result.0 && is_last_use && adds_to_text).then_some((self.get(a), dst))
    }

    /// The joined displays of some parts, if making them can neither fault nor give another result later.
    pub(super) fn certain_text(&mut self, parts: &[Id]) -> Option<Id> {
        let is_short = |word: &Value| word.as_str().is_some_and(|text| text.byte_len() <= LONGEST_CONSTANT);
        let constants: Vec<Option<Value>> =
            parts.iter().map(|part| self.graph.as_word(*part).filter(is_short)).collect();
        if let Some(constants) = constants.iter().copied().collect::<Option<Vec<Value>>>() {
            let text = self.vm.interpolate(&constants).ok()?;
            return Some(self.new_constant(text));
        }
        let unchanging = |(&part, constant): (&Id, Option<Value>)| match constant {
            Some(_) => Some(part),
            None => self.unchanging(part),
        };
        let parts = parts.iter().zip(constants).map(unchanging).collect::<Option<Vec<Id>>>()?;
        let (name, args) = (Helper::DESCRIBE, [&[self.int_word(parts.len() as u32)], &parts[..]].concat());
        let helper = Helper {
            name,
            address: helpers::named(name) as usize,
            effects: Effects::NONE,
            result: Kinds::STRING,
        };
        Some(self.add(Op::Helper(helper), &args))
    }

    /// What has the short display that a value has now, and keeps it: the value, or a copy that nothing else sees.
    fn unchanging(&mut self, value: Id) -> Option<Id> {
        const SCALARS: Kinds = Kinds(Kinds::IMMEDIATE.0 & !Kinds::ABSENT.0);
        let ty = self.graph[value].ty;
        if ty.kinds.is_only(SCALARS) || self.fixed_fields(ty, SCALARS).is_some() {
            return Some(value);
        }
        let literal = self.graph[self.graph.root(value)].clone();
        if let Op::AllocateList | Op::AllocateDict = literal.op {
            let values = &literal.args[usize::from(literal.op == Op::AllocateDict)..];
            let are_scalars = values.iter().all(|value| self.kinds(*value).is_only(SCALARS));
            return (are_scalars && self.is_untouched(value)).then(|| self.add(literal.op, &literal.args));
        }
        self.plain_fields(ty, SCALARS).filter(|fields| !fields.is_empty())?;
        self.copy_struct(value, Shape(ty.id?)).ok()
    }

    /// Whether nothing has had an effect since an object was made.
    fn is_untouched(&self, object: Id) -> bool {
        let mut latest = self.graph.blocks[self.block].nodes.iter().rev();
        let stops = |id: &&Id| {
            **id == self.graph.root(object)
                || self.graph[**id].op.is_required() && self.graph[**id].op.state().is_none()
        };
        latest.find(stops) == Some(&self.graph.root(object))
    }
}
