//! Calls: finding the callee, calling it, and taking what comes back.

use std::mem::offset_of;

use aipo_compiler::hir::{Effect, FuncId, PrimId, Symbol};
use aipo_vm::bytecode::{BOUND_CALLEE, CallSite, Mode, Out, Reg, Target};
use aipo_vm::interpreter::Context;
use aipo_vm::kinds::Kinds;
use aipo_vm::native::Cause;
use aipo_vm::object::table::HOLDS_CALLABLE;
use aipo_vm::value::{Shape, Tag, encoding};
use aipo_vm::{Member, Routine, Value};

use super::access::STORABLE;
use super::{Builder, Ended, Path, Trust};
use crate::ir::{
    Args, Comparison, Effects, End, Graph, Helper, Id, IntOp, Location, Op, Repr, State, StateId, Type, Width,
};

/// More targets than this are called through the general path.
const MOST_INLINED_CALLEES: usize = 4;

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
    /// Whether the call has only ever been an ordinary one.
    fn is_regular(&self) -> bool {
        !self.site().irregular.get()
    }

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

    fn plain_arguments(&mut self, site: CallSite, function: FuncId, args: &[Id]) -> Path<Args> {
        let checks =
            site.mode.has(Mode::CHECKS_ARGUMENTS) && !self.vm.program.functions[function].accepts_failures;
        let accepted = if checks { Kinds::ANY - Kinds::FAILURE } else { Kinds::ANY };
        let seen = self.vm.routine(function).code.clone();
        let mut plain = Args::new();
        for (index, &argument) in args.iter().enumerate() {
            let likely =
                seen.as_ref().map_or(Kinds::ANY, |code| self.expected(argument, code.arguments[index].get()));
            let narrows = self.scope.fallback.is_none()
                && !self.kinds(argument).is_only(accepted)
                && likely.count() == 1
                && likely.is_only(accepted);
            plain.push(self.require_kinds(argument, if narrows { likely } else { accepted })?);
        }
        plain.resize(self.vm.routine(function).params as usize, self.graph.word(Value::ABSENT));
        Ok(plain)
    }

    pub(super) fn call(&mut self, site: CallSite, function: FuncId) -> Path {
        let (args, none) = (self.get_all(site.args), self.graph.word(Value::NONE));
        let fast = |this: &mut Self, ()| this.call_known(site, function, &args, none);
        self.alternatives(vec![()], self.is_regular(), fast, |this| this.call_anything(site, none))
    }

    pub(super) fn spawn(&mut self, site: CallSite, function: FuncId) -> Path {
        let (args, none) = (self.get_all(site.args), self.graph.word(Value::NONE));
        let fast = |this: &mut Self, ()| {
            let mut values = this.plain_arguments(site, function, &args)?;
            values.insert_from_slice(
                0,
                &[this.int_word(args.len() as u32 + 1), this.graph.word(Value::function(function))],
            );
            let task = this.call_helper("spawn", Effects::NONE, Kinds::TASK, &values);
            let waiting = this.waiting_state();
            this.receive(site, task, waiting)
        };
        self.alternatives(vec![()], self.is_regular(), fast, |this| this.call_anything(site, none))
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

    pub(super) fn branch_on_task_needed(&mut self, function: FuncId, target: Target) -> Path {
        if !self.vm.ignores_tasks(function) {
            return self.jump(target);
        }
        self.publish_context();
        let runs_next = self.compute("would_run_next", Kinds::BOOL, &[])?;
        let runs_next = self.add(Op::Unbox(Repr::Bool), &[runs_next]);
        self.branch_and(runs_next, (false, target), |this, runs_next, _| {
            if runs_next {
                let created = Location::Runtime(this.addresses.tasks_created, Width::Full);
                let count = this.load(created, &[]);
                let count = this.int_with(IntOp::Add, count, 1);
                this.add(Op::Store(created), &[count]);
            }
        })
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

    fn routine_address(&mut self, function: Id) -> Id {
        let offset = self.int_with(IntOp::Multiply, function, size_of::<Routine>() as i64);
        self.int_with(IntOp::Add, offset, self.addresses.routines as i64)
    }

    fn call_native(&mut self, site: CallSite, function: Option<FuncId>, values: &[Id]) -> Path {
        self.makes_calls = true;
        let (result, waiting) = (self.add(Op::Call(function), values), self.waiting_state());
        self.receive(site, result, waiting)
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
        self.alternatives(cases, cover, fast, |this| this.call_anything(site, probed))
    }

    fn call_known(&mut self, site: CallSite, function: FuncId, args: &[Id], callee: Id) -> Path {
        let mut values = self.plain_arguments(site, function, args)?;
        values.push(callee);
        let inherited = self.scope.context.callee(site.mode, self.vm.routine(function).depth_step);
        self.deepest = self.deepest.max(inherited.added);
        self.inline(site, function, &values, inherited)?;
        if self.vm.routine(function).depth_step == 0 {
            // It may be what commits the journal.
            self.store_journal();
        }
        let id = self.graph.int(function.as_u32().into());
        values.insert_from_slice(0, &[self.inherit(inherited), self.routine_address(id)]);
        self.call_native(site, Some(function), &values)
    }

    fn call_anything(&mut self, site: CallSite, callee: Id) -> Path {
        let mut values = self.get_all(site.args);
        let place = self.graph.word(self.place().to_value());
        values.insert_from_slice(0, &[self.int_word(u32::from(site.args.count) + 2), place, callee]);
        self.publish_context();
        self.makes_calls = true;
        let (result, waiting) =
            (self.call_helper("call", Effects::ALL, Kinds::ANY, &values), self.waiting_state());
        self.receive(site, result, waiting)
    }

    pub(super) fn call_primitive(&mut self, site: CallSite, primitive: PrimId) -> Path {
        let (program, args) = (self.vm.program.clone(), self.get_all(site.args));
        let declared = &program.primitives[primitive];
        let effects = if declared.effect >= Effect::Writes { Effects::OBJECTS } else { Effects::NONE };
        let effects = if declared.name == "call_host" { Effects::ALL } else { effects };
        let result = declared.result.map_or(Kinds::ANY, Kinds::of) | Kinds::SENTINEL;
        let name = aipo_vm::primitives::named(&declared.name).map_or("missing", |found| found.name);
        let helper = Helper { name, address: self.vm.primitive_entry(primitive) as usize, effects, result };
        if declared.effect >= Effect::External || name.starts_with("journal") {
            self.publish_context();
        }
        let value = self.add(Op::Helper(helper), &args);
        if declared.effect <= Effect::Reads {
            return self.loaded(site.dst, site.mode.has(Mode::CHECKED), value);
        }
        let waiting = self.waiting_state();
        if declared.effect == Effect::Suspends {
            self.suspend_if_stopped(value, waiting)?;
        }
        self.receive(site, value, waiting)
    }

    /// Gives a suspension an exit of its own, which is as short as it can be.
    fn suspend_if_stopped(&mut self, value: Id, waiting: StateId) -> Path {
        let mut frame = waiting;
        while let State { place, parent: Some(caller), .. } = self.graph.states[frame]
            && let Some(code) = &self.vm.routine(place.function).code
            && code.ops[place.pc].instr.call_site().is_some_and(|site| site.mode.has(Mode::TAIL))
        {
            frame = caller;
        }
        let mut state =
            State { cause: Cause::Limit, writes: self.journal.writes(), ..self.graph.states[frame].clone() };
        let entry = self.request.entry;
        let owns_frame = entry.pc > 0 || self.vm.program.functions[entry.function].is_async;
        if owns_frame && state.parent.is_none() && state.writes.is_empty() {
            let code = self.vm.routine(entry.function).code.as_ref();
            state.in_place = code.map(|code| std::ptr::from_ref(&code.ops[state.place.pc]) as usize);
        }
        let (state, stopped) = (self.graph.states.push(state), self.graph.word(Value::STOPPED));
        let has_stopped = self.add(Op::Same, &[value, stopped]);
        let [stopped, going_on] = self.split(has_stopped, 0.5);
        if let Some((edge, _)) = stopped {
            self.graph.blocks[edge.block].end = End::Exit(state);
        }
        self.resume_path(going_on.ok_or(Ended)?.0);
        Ok(())
    }

    /// Takes what a call gave: a value, or a sentinel. It cannot be made again.
    pub(super) fn receive(&mut self, site: CallSite, result: Id, waiting: StateId) -> Path {
        let may_raise =
            matches!(self.graph[result].op, Op::Call(_) | Op::Helper(Helper { name: "call", .. }));
        if self.kinds(result).overlaps(Kinds::SENTINEL) {
            self.checkpoint = None;
        }
        if may_raise && (self.site().raised.get() || self.scope.trust == Trust::None) {
            let raised = self.graph.word(Value::RAISED);
            let has_raised = self.add(Op::Same, &[result, raised]);
            let [raised, returned] = self.split(has_raised, 0.2);
            self.resume_path(raised.ok_or(Ended)?.0);
            let slot = Location::Runtime(self.addresses.raised, Width::Word);
            let (failure, absent) =
                (self.add(Op::Load(slot, Kinds::FAILURE), &[]), self.graph.word(Value::ABSENT));
            self.add(Op::Store(slot), &[absent]);
            _ = self.callee_raised(site, failure);
            self.resume_path(returned.ok_or(Ended)?.0);
        }
        let checked = site.mode.has(Mode::CHECKED);
        let expected = self.expected_result(result, checked);
        let value = if self.kinds(result).is_only(expected) {
            result
        } else {
            let state = self.graph.states.push(State {
                result: Some(result),
                writes: self.journal.writes(),
                ..self.graph.states[waiting].clone()
            });
            self.guard_kinds(result, expected, state)?
        };
        self.store_result(site.dst, checked, value)?;
        self.next()
    }

    /// A raise that comes back goes on if any handler is active, and is otherwise the call's value.
    pub(super) fn callee_raised(&mut self, site: CallSite, failure: Id) -> Path {
        let inherited = self.scope.context.callee(site.mode, 0);
        if site.mode.has(Mode::CHECKED) || inherited.set & Context::HANDLED != 0 {
            return self.raise(failure);
        }
        let handled =
            self.int_with(IntOp::And, Graph::CONTEXT, (Context::HANDLED & !inherited.cleared).into());
        let unhandled = if inherited.cleared != 0 { self.graph.flag(true) } else { self.is_null(handled) };
        let sides = self.split(unhandled, 0.5);
        self.each_side(sides, |this, unhandled, token| {
            if !unhandled {
                return this.raise(failure);
            }
            let failure = this.refine(failure, Type::of(Kinds::FAILURE), token);
            this.set(site.dst, failure);
            this.next()
        })
    }
}
