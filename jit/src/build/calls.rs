//! Making calls, and taking what comes back.

use aipo_compiler::hir::{Effect, FuncId, PrimId};
use aipo_vm::bytecode::{CallSite, Mode, Target};
use aipo_vm::interpreter::Context;
use aipo_vm::kinds::Kinds;
use aipo_vm::native::Cause;
use aipo_vm::{Routine, Value};

use super::{Builder, Ended, Path, Trust};
use crate::ir::{
    Args, Effects, End, Graph, Helper, Id, IntOp, Location, Op, Repr, State, StateId, Type, Width,
};

impl Builder<'_> {
    /// Whether the call has only ever been an ordinary one.
    pub(super) fn is_regular(&self) -> bool {
        !self.site().irregular.get()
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

    pub(super) fn routine_address(&mut self, function: Id) -> Id {
        let offset = self.int_with(IntOp::Multiply, function, size_of::<Routine>() as i64);
        self.int_with(IntOp::Add, offset, self.addresses.routines as i64)
    }

    pub(super) fn call_native(&mut self, site: CallSite, function: Option<FuncId>, values: &[Id]) -> Path {
        self.makes_calls = true;
        let (result, waiting) = (self.add(Op::Call(function), values), self.waiting_state());
        self.receive(site, result, waiting)
    }

    pub(super) fn call_known(&mut self, site: CallSite, function: FuncId, args: &[Id], callee: Id) -> Path {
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

    pub(super) fn call_anything(&mut self, site: CallSite, callee: Id) -> Path {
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
            let has_failed = self.feedback().right.get().overlaps(Kinds::FAILURE);
            if matches!(name, "task_sleep" | "task_park") && self.scope.trust == Trust::Full && !has_failed {
                // These return at once only with a Failure. What follows them has an entry of its own.
                let state = self.state_with_result(waiting, value);
                return self.exit_to(state);
            }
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

    fn state_with_result(&mut self, waiting: StateId, result: Id) -> StateId {
        let writes = self.journal.writes();
        self.graph.states.push(State { result: Some(result), writes, ..self.graph.states[waiting].clone() })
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
            let state = self.state_with_result(waiting, result);
            let value = self.guard_kinds(result, expected, state)?;
            self.guard_usual_extent(value, |_| state)?;
            value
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
