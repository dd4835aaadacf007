//! Finding what a call of a value or of a member calls.

use super::access::STORABLE;
use super::{Builder, Ended, Path, Trust};
use crate::ir::{Args, Comparison, Id, IntOp, Location, Op};
use aipo_compiler::hir::{FuncId, Symbol};
use aipo_vm::bytecode::{BOUND_CALLEE, CallSite, Mode, Out, Reg};
use aipo_vm::interpreter::Context;
use aipo_vm::kinds::Kinds;
use aipo_vm::object::table::HOLDS_CALLABLE;
use aipo_vm::value::{Shape, Tag, encoding};
use aipo_vm::{Member, Routine, Value};
use std::mem::offset_of;

/// More targets than this are called through the general path.
const MOST_INLINED_CALLEES: usize = 4;
/// A method may owe its count to other sites, so it never rules out the rest.
const MOST_CHANCE: f32 = 0.8;

/// A way to call a function value.
#[derive(Clone, Copy)]
enum ValueCall {
    Of(FuncId),
    /// Of a method with its receiver.
    Bound(FuncId),
    /// Whichever function it is, if it has this tag and takes just these arguments.
    Any(Tag),
}

#[derive(Clone, Copy)]
enum Invocation {
    Method(Shape, FuncId),
    Field(Shape, u32, ValueCall),
    /// Of the value that a `Probe` has read.
    Probed(ValueCall),
}

impl Builder<'_> {
    fn arrangement(
        &mut self,
        function: FuncId,
        has_receiver: bool,
        count: usize,
    ) -> Option<Vec<Option<usize>>> {
        self.vm.arrangement(function, has_receiver, count, self.scope.code.names_at(self.scope.pc))
    }

    /// Calls a function with values that are bound to its parameters as the instruction names them.
    fn call_arranged(
        &mut self,
        site: CallSite,
        function: FuncId,
        has_receiver: bool,
        values: &[Id],
        callee: Id,
    ) -> Path {
        let (positions, absent) = (
            self.arrangement(function, has_receiver, values.len()).ok_or(Ended)?,
            self.graph.word(Value::ABSENT),
        );
        let args: Args = positions
            .into_iter()
            .map(|position| position.map_or(absent, |position| values[position]))
            .collect();
        self.call_known(site, function, &args, callee)
    }

    /// The ways to call a function value that are worth a fast path, and whether they are all that were seen.
    fn value_cases(
        &mut self,
        site: CallSite,
        callee: Option<Id>,
        arguments: usize,
    ) -> (Vec<ValueCall>, bool) {
        let constant = callee
            .and_then(|callee| self.graph.as_word(callee))
            .filter(|callee| callee.has_tag(Tag::FUNCTION));
        let closure = callee
            .map(|callee| self.graph[callee].ty)
            .filter(|ty| ty.kinds == Kinds::FUNCTION)
            .and_then(|ty| ty.id);
        let known = constant.map(|callee| callee.payload() as u32).or(closure);
        let seen = known.map_or_else(|| self.site().callees.to_vec(), |known| vec![known]);
        if seen.len() > MOST_INLINED_CALLEES || seen.is_empty() && self.scope.trust == Trust::None {
            let cases = [Tag::CLOSURE, Tag::FUNCTION].into_iter().filter(|_| !site.mode.has(Mode::NAMED));
            (cases.map(ValueCall::Any).collect(), false)
        } else {
            let case = |id: &u32| {
                let (function, is_bound) = (FuncId::from_u32(id & !BOUND_CALLEE), id & BOUND_CALLEE != 0);
                self.arrangement(function, is_bound, arguments + usize::from(is_bound))?;
                Some(if is_bound { ValueCall::Bound(function) } else { ValueCall::Of(function) })
            };
            let cases: Vec<_> = seen.iter().filter_map(case).collect();
            let cover = self.is_regular() && cases.len() == seen.len();
            (cases, cover)
        }
    }

    pub(super) fn call_value(&mut self, site: CallSite, callee: Reg) -> Path {
        let (callee, args) = (self.get(callee), self.get_all(site.args));
        let (cases, cover) = self.value_cases(site, Some(callee), args.len());
        let fast = |this: &mut Self, case| this.call_value_as(case, site, callee, &args);
        self.alternatives(cases, cover, fast, |this| this.call_anything(site, callee))
    }

    fn call_value_as(&mut self, case: ValueCall, site: CallSite, callee: Id, args: &[Id]) -> Path {
        let tag = match case {
            ValueCall::Any(tag) => tag,
            ValueCall::Of(function) => {
                let callee = self.require_function(callee, function)?;
                return self.call_arranged(site, function, false, args, callee);
            }
            ValueCall::Bound(method) => {
                let bound = self.require_tag(callee, Tag::BOUND, true)?;
                let (found, wanted) =
                    (self.load(Location::Identity, &[bound]), self.graph.int(method.as_u32().into()));
                let is_method = self.compare(Comparison::Equal, found, wanted);
                self.require(is_method, true)?;
                let values = [&[self.add(Op::Load(Location::Fixed(0), STORABLE), &[bound])], args].concat();
                return self.call_arranged(site, method, true, &values, bound);
            }
        };
        let callee = self.require_tag(callee, tag, true)?;
        let function = if tag == Tag::CLOSURE {
            self.load(Location::Identity, &[callee])
        } else {
            let bits = self.add(Op::Bits, &[callee]);
            self.int_with(IntOp::ShiftRight, bits, encoding::PAYLOAD_SHIFT.into())
        };
        let (routine, count) = (self.routine_address(function), self.graph.int(args.len() as i64));
        let [params, fewest, step] =
            [offset_of!(Routine, params), offset_of!(Routine, fewest_plain), offset_of!(Routine, depth_step)]
                .map(|offset| self.load(Location::Routine(offset), &[routine]));
        for (comparison, bound) in [(Comparison::Equal, params), (Comparison::LessEqual, fewest)] {
            let fits = self.compare(comparison, bound, count);
            self.require(fits, true)?;
        }
        let inherited = self.scope.context.callee(site.mode, 0);
        self.deepest = self.deepest.max(inherited.added + Context::DEPTH_STEP);
        let context = self.inherit(inherited);
        let mut values = Args::from_slice(&[self.add(Op::Int(IntOp::Add), &[context, step]), routine]);
        let accepted =
            if site.mode.has(Mode::CHECKS_ARGUMENTS) { Kinds::ANY - Kinds::FAILURE } else { Kinds::ANY };
        for &argument in args {
            values.push(self.require_kinds(argument, accepted)?);
        }
        values.push(callee);
        self.call_native(site, None, &values)
    }

    fn require_function(&mut self, callee: Id, function: FuncId) -> Path<Id> {
        if self.vm.is_closure(function) || self.graph[callee].ty.id == Some(function.as_u32()) {
            let closure = self.require_tag(callee, Tag::CLOSURE, true)?;
            return self.require_identity(closure, function.as_u32());
        }
        let named = self.graph.word(Value::function(function));
        let same = self.add(Op::Same, &[callee, named]);
        self.require(same, true).map(|_| named)
    }

    /// Gives a receiver of a shape, whose method no entry hides.
    fn require_receiver(&mut self, receiver: Id, shape: Shape, name: Symbol) -> Path<Id> {
        let receiver = self.require_shape(receiver, shape)?;
        if shape.kinds() == Kinds::DICT && self.feedback().left.get().overlaps(Kinds::WIDE) {
            let key = self.vm.name_key(name);
            let key = self.constant(key);
            let entry = self.find_entry(receiver, key, Kinds::STRING)?;
            let is_missing = self.is_null(entry);
            self.require(is_missing, true)?;
        } else if shape.kinds() == Kinds::DICT {
            self.require_flags(Location::TableFlags, receiver, HOLDS_CALLABLE, false)?;
        }
        Ok(receiver)
    }

    /// The members of the shapes that are expected, and whether there are no others.
    fn expected_members(&mut self, receiver: Id, name: Symbol) -> (Vec<(Shape, Member)>, bool) {
        let (shapes, complete) = self.expected_shapes(receiver);
        let members = shapes.iter().map(|&shape| (shape, self.vm.member(shape, name)));
        let found: Vec<_> = members.filter(|(_, member)| *member != Member::Missing).collect();
        let cover = complete && found.len() == shapes.len() && !self.site().irregular.get();
        (found, cover)
    }

    pub(super) fn probe(&mut self, dst: Out, object: Reg, name: Symbol) -> Path {
        let object = self.get(object);
        let (cases, cover) = self.expected_members(object, name);
        self.assume_struct(object, cover)?;
        let finish = |this: &mut Self, callee| {
            this.set(dst, callee);
            this.next()
        };
        let fast = |this: &mut Self, (shape, member): (Shape, Member)| {
            let object = this.require_receiver(object, shape, name)?;
            let callee = match member {
                Member::Field { index, .. } => this.read_field(object, shape, index),
                _ => this.graph.word(Value::ABSENT),
            };
            finish(this, callee)
        };
        self.alternatives(cases, cover, fast, |this| {
            let args = [object, this.int_word(name.as_u32())];
            this.compute("probe", Kinds::ANY, &args).and_then(|callee| finish(this, callee))
        })
    }

    pub(super) fn invoke(&mut self, site: CallSite, probed: Reg, name: Symbol) -> Path {
        let (mut args, probed, none) =
            (self.get_all(site.args), self.get(probed), self.graph.word(Value::NONE));
        let (receiver, was_probed) = (args[0], site.mode.has(Mode::PROBED));
        let (members, mut cover) = self.expected_members(receiver, name);
        let (held, covers_held) = self.value_cases(site, was_probed.then_some(probed), args.len() - 1);
        let mut cases = Vec::new();
        for (shape, member) in members {
            match member {
                Member::Method(method) if self.arrangement(method, true, args.len()).is_some() => {
                    cases.push(Invocation::Method(shape, method));
                }
                Member::Field { index, .. } => {
                    cases.extend(
                        held.iter()
                            .filter(|_| !was_probed)
                            .map(|call| Invocation::Field(shape, index, *call)),
                    );
                    cover &= covers_held;
                }
                _ => cover = false,
            }
        }
        if was_probed && self.kinds(probed) != Kinds::ABSENT {
            cases.extend(held.into_iter().map(Invocation::Probed));
            cover &= covers_held;
        }
        self.assume_struct(
            receiver,
            cover && cases.iter().any(|case| !matches!(case, Invocation::Probed(_))),
        )?;
        let fast = |this: &mut Self, case| match case {
            Invocation::Method(shape, method) => {
                args[0] = if was_probed {
                    this.require_kinds(probed, Kinds::ABSENT)?;
                    this.require_shape(receiver, shape)?
                } else {
                    this.require_receiver(receiver, shape, name)?
                };
                this.call_arranged(site, method, true, &args, none)
            }
            Invocation::Field(shape, index, call) => {
                let holder = this.require_shape(receiver, shape)?;
                let callee = this.read_field(holder, shape, index);
                this.call_value_as(call, site, callee, &args[1..])
            }
            Invocation::Probed(call) => this.call_value_as(call, site, probed, &args[1..]),
        };
        if let Some(methods) = self.by_calls(&cases) {
            return self.weighted_alternatives(methods, cover, fast, |this| this.call_anything(site, probed));
        }
        self.alternatives(cases, cover, fast, |this| this.call_anything(site, probed))
    }

    /// Methods by how often each has been called from anywhere, which must stand for how often from here.
    fn by_calls(&self, cases: &[Invocation]) -> Option<Vec<(Invocation, f32)>> {
        let counted = |case: &Invocation| {
            let Invocation::Method(_, method) = *case else { return None };
            let calls = self.vm.routine(method).code.as_ref()?.ops[0].feedback.x.get();
            Some((*case, calls.max(1) as f32))
        };
        let mut methods = cases.iter().map(counted).collect::<Option<Vec<_>>>()?;
        methods.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut rest = 0.0;
        for (_, calls) in methods.iter_mut().rev() {
            rest += *calls;
            *calls = (*calls / rest).min(MOST_CHANCE);
        }
        Some(methods)
    }
}
