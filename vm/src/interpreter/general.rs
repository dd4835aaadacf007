//! The whole meaning of each instruction that has more than its fast path.

use aipo_compiler::hir::{Accepts, BinaryOp, GlobalId, Symbol};

use super::common_cases::{container_profile, entry};
use super::{Bound, Flow};
use crate::bytecode::{
    BOUND_CALLEE, CallSite, Compute, InOut, Instr, Mode, Out, Place, Reg, Source, Target, Test,
};
use crate::fault::{Fault, Outcome, Stop};
use crate::kinds::Kinds;
use crate::link::Member;
use crate::object::List;
use crate::object::list::Packing;
use crate::operators::{Callee, Element};
use crate::value::Value;
use crate::vm::Vm;

impl Vm {
    /// Runs the instruction at the cursor, and whatever follows from it outside the interpreter.
    /// Gives the task's result if it ends.
    #[inline(never)]
    pub(super) fn execute(&mut self) -> Outcome<Option<Value>> {
        self.collect_within_limit()?;
        if self.heap.packing == Packing::Wanted {
            self.begin_packing();
        }
        self.context = self.cursor.frame.context();
        let flow = self.meaning()?;
        self.follow(flow, false)
    }

    #[inline(always)]
    fn meaning(&mut self) -> Outcome<Flow> {
        let (op, frame) = (self.cursor.op(), self.cursor.frame);
        let done = |dst, value| {
            frame.set(dst, value);
            Flow::Next
        };
        Ok(match op.instr {
            Instr::Enter {} | Instr::Loop {} => self.hot_spot(),
            Instr::Tick {} => self.tick().map(|()| Flow::Next)?,
            Instr::GetGlobal { global, .. } | Instr::SetGlobal { global, .. } => {
                return Err(self.undefined(global));
            }
            Instr::Binary { operator, op } => {
                self.compute(op.map(Source::Reg), |vm, a, b| vm.binary(operator, a, b))?
            }
            Instr::Unary { operator, checked, dst, src } => {
                op.feedback.note(frame.get(src).kinds(), Kinds::EMPTY);
                let result = self.unary(operator, frame.get(src))?;
                self.result(dst, checked, result)
            }
            Instr::JumpIf { when, src, target } => self.branch(frame.get(src), when, target)?,
            Instr::JumpIfConforms { when, src, target, interface } => {
                let shape = frame.get(src).shape();
                self.site().shapes.note(shape.0);
                let conforms = self.conforms(shape, interface);
                self.branch(Value::bool(conforms), when, target)?
            }
            Instr::JumpIfTaskNeeded { function, target } => {
                let is_needed = self.needs_task(function);
                self.branch(Value::bool(is_needed), true, target)?
            }
            Instr::Bounds { start, end } => {
                let range = self.binary(BinaryOp::Range, frame.get(start), frame.get(end))?;
                self.check(range)
            }
            Instr::Step { counter, limit, target } => {
                let next = self.binary(BinaryOp::Add, frame.get(Reg(counter.0)), Value::int(1))?;
                frame.set(Out(counter.0), next);
                self.test(BinaryOp::Less, Test { when: true, a: Reg(counter.0), target, b: limit.into() })?
            }
            Instr::Lock { iterated, src } => {
                op.feedback.note(frame.get(src).kinds(), Kinds::EMPTY);
                if iterated {
                    self.require_iterable(frame.get(src))?;
                }
                frame.get(src).lock();
                Flow::Next
            }
            Instr::Next { pair, subject, cursor, key, item, target } => {
                if self.next(frame.get(subject), cursor, pair.then_some(key), item) {
                    Flow::Jump(target)
                } else {
                    Flow::Next
                }
            }
            Instr::Append { list, src } => {
                frame.get(list).as_list().inspect(|list| list.push(&mut self.heap, frame.get(src)));
                Flow::Next
            }
            Instr::NewDict { dst, capacity } => done(dst, self.new_dict(capacity as usize)),
            Instr::NewDictLike { dst, values, template } => {
                let dict = self.new_dict_like(template, frame.values(values));
                if dict.as_table().is_some_and(|dict| dict.may_hold_callable()) {
                    self.site().irregular.set(true);
                }
                done(dst, dict)
            }
            Instr::Put { dict, key, src } => {
                let dict = frame.get(dict).as_table().expect("the literal has made it");
                dict.insert(&mut self.heap, frame.get(key), frame.get(src)).map(|()| Flow::Next)?
            }
            Instr::Interpolate { checked, dst, parts } => {
                let text = self.interpolate(frame.values(parts))?;
                op.feedback.note(Kinds::EMPTY, text.kinds());
                self.result(dst, checked, text)
            }
            Instr::Freeze { dst, src } => done(dst, self.freeze(frame.get(src))?),
            Instr::GetField { checked, dst, object, index, .. } => {
                let instance = frame.get(object).as_struct().expect("its shape is known");
                self.site().shapes.note(instance.layout().0);
                op.feedback.x.set(instance.layout().0);
                self.loaded(dst, checked, instance.field(index.into()))
            }
            Instr::GetMember { checked, dst, object, name } => {
                self.cache_member(frame.get(object), name, |member| match member {
                    Member::Field { index, .. } => Some(index),
                    _ => None,
                });
                let value = self.get_member(frame.get(object), name)?;
                self.loaded(dst, checked, value)
            }
            Instr::SetField { object, src, name } => {
                self.cache_member(frame.get(object), name, |member| match member {
                    Member::Field { index, mutable: true, is_guarded: false } => {
                        Some(index).filter(|_| !frame.get(object).shape().is_bare(index as usize))
                    }
                    _ => None,
                });
                op.feedback.note(Kinds::EMPTY, frame.get(src).kinds());
                let refusal = self.set_field(frame.get(object), name, frame.get(src))?;
                self.check(refusal)
            }
            Instr::GetIndex { op } => self.get_index(op.map(Source::Reg))?,
            Instr::GetIndexConstant { op } => self.get_index(op.map(Source::Constant))?,
            Instr::TryIndex { op: index, target } => {
                let hooked = self.has_index_hook(frame.get(index.a), frame.get(index.b));
                match if hooked { None } else { Some(self.get_index(index.map(Source::Reg))?) } {
                    Some(Flow::Next) => Flow::Jump(target),
                    Some(raise) => raise,
                    None => {
                        op.feedback.note(Kinds::STRUCT, Kinds::EMPTY);
                        Flow::Next
                    }
                }
            }
            Instr::SetIndex { object, index, src } => {
                self.note_indexing(frame.get(object), frame.get(index), frame.get(src));
                let refusal = self.set_index(frame.get(object), frame.get(index), frame.get(src))?;
                self.check(refusal)
            }
            Instr::Call { site, .. } | Instr::Spawn { site, .. } => self.general_call(site, Value::NONE)?,
            Instr::CallValue { site, callee } => {
                op.feedback.note(frame.get(callee).kinds(), Kinds::EMPTY);
                self.note_callee(frame.get(callee));
                self.general_call(site, frame.get(callee))?
            }
            Instr::Probe { dst, object, name } => {
                self.cache_member(frame.get(object), name, |member| {
                    matches!(member, Member::Method(_)).then_some(0)
                });
                if self.may_hide_method(frame.get(object), name) {
                    self.site().irregular.set(true);
                }
                let callee = self.callee(frame.get(object), name)?;
                self.loaded(dst, false, if let Callee::Value(value) = callee { value } else { Value::ABSENT })
            }
            Instr::Invoke { site, probed, name } => {
                self.cache_method(site, frame.get(probed), name);
                self.general_call(site, frame.get(probed))?
            }
            Instr::Return { src } => Flow::Return(frame.get(src)),
            Instr::Fail { dst, src } => {
                op.feedback.note(frame.get(src).kinds(), Kinds::EMPTY);
                done(dst, self.fail(frame.get(src), self.origin(self.place_of(self.cursor)))?)
            }
            Instr::Check { src } | Instr::Raise { src } => self.check(frame.get(src)),
            Instr::RollBack {} => {
                self.journal.roll_back(&mut self.heap, self.context.depth());
                Flow::Next
            }
            Instr::RequireBool { src } => {
                self.site().irregular.set(true);
                if !frame.get(src).is_failure() {
                    self.truth(frame.get(src))?;
                }
                Flow::Next
            }
            Instr::Violation { src, contract } => return Err(self.violation(frame.get(src), contract)),
            Instr::Uncaught { src } => return Err(self.uncaught(frame.get(src))),
            instr if let Some((operator, op)) = instr.as_arithmetic() => {
                self.compute(op, |vm, a, b| vm.binary(operator, a, b))?
            }
            instr if let Some((operator, test)) = instr.as_comparison() => self.test(operator, test)?,
            other => unreachable!("the fast path is all there is to {}", other.name()),
        })
    }

    fn fetch(&self, source: Source) -> Value {
        match source {
            Source::Reg(register) => self.cursor.frame.get(register),
            Source::Constant(value) => value,
        }
    }

    fn check(&mut self, value: Value) -> Flow {
        if value.is_failure() { self.raise_anew(value) } else { Flow::Next }
    }

    fn loaded(&mut self, dst: Out, checked: bool, value: Value) -> Flow {
        self.note_result(value);
        self.result(dst, checked, value)
    }

    fn note_result(&self, value: Value) {
        self.cursor.op().feedback.note(Kinds::EMPTY, value.kinds());
    }

    fn operands(&self, a: Reg, b: Source) -> (Value, Value) {
        let (a, b) = (self.cursor.frame.get(a), self.fetch(b));
        self.cursor.op().feedback.note(a.profile(), b.profile());
        if a.kinds() | b.kinds() == Kinds::STRUCT {
            self.site().irregular.set(true);
            if a.as_struct().is_some_and(|instance| !instance.is_opaque()) {
                self.site().shapes.note(a.shape().0);
            }
        } else if let Some((a, b)) = a.as_list().zip(b.as_list()) {
            self.note_lists(a, b);
        }
        (a, b)
    }

    /// Positions and the like are worth comparing inline, if they all have one length.
    fn note_lists(&self, a: List, b: List) {
        const LONGEST: usize = 4;
        let (site, length) = (self.site(), a.len());
        let are_tuples = (1..=LONGEST).contains(&length)
            && b.len() == length
            && a.iter().chain(b.iter()).all(Value::is_int);
        if !are_tuples || ![0, length].contains(&site.compared_length.replace(length as u8).into()) {
            site.irregular.set(true);
        }
    }

    #[inline(always)]
    fn compute(
        &mut self,
        op: Compute<Source>,
        apply: impl FnOnce(&mut Vm, Value, Value) -> Outcome<Value>,
    ) -> Outcome<Flow> {
        let (a, b) = self.operands(op.a, op.b);
        let result = apply(self, a, b)?;
        self.cursor.op().feedback.note(result.kinds() & Kinds::HUGE, Kinds::EMPTY);
        Ok(self.result(op.dst, op.checked, result))
    }

    fn test(&mut self, operator: BinaryOp, test: Test<Source>) -> Outcome<Flow> {
        let (a, b) = self.operands(test.a, test.b);
        let result = self.binary(operator, a, b)?;
        self.branch(result, test.when, test.target)
    }

    fn branch(&mut self, condition: Value, when: bool, target: Target) -> Outcome<Flow> {
        if condition.is_failure() {
            return Ok(self.raise_anew(condition));
        }
        let taken = self.truth(condition)? == when;
        self.cursor.op().feedback.count(taken);
        Ok(if taken { Flow::Jump(target) } else { Flow::Next })
    }

    fn next(&mut self, subject: Value, cursor: InOut, key: Option<InOut>, item: Out) -> bool {
        let (frame, feedback) = (self.cursor.frame, &self.cursor.op().feedback);
        let count = |register: InOut| frame.get(Reg(register.0)).as_int().unwrap_or(0);
        let element = Element::at(subject, count(cursor));
        feedback.count(element.is_some());
        feedback.note(container_profile(subject), Kinds::EMPTY);
        let Some(element) = element else { return false };
        frame.set(Out(cursor.0), Value::int(element.cursor));
        frame.set(item, element.value.filter(|_| key.is_some()).unwrap_or(element.item));
        if let Some(key) = key {
            frame.set(
                Out(key.0),
                if element.value.is_some() { element.item } else { Value::int(count(key) + 1) },
            );
        }
        feedback.note(Kinds::EMPTY, frame.get(Reg(item.0)).profile());
        true
    }

    fn get_index(&mut self, op: Compute<Source>) -> Outcome<Flow> {
        let (object, index) = (self.cursor.frame.get(op.a), self.fetch(op.b));
        let value = self.index(object, index)?;
        self.note_indexing(object, index, value);
        Ok(self.result(op.dst, op.checked, value))
    }

    fn note_indexing(&self, object: Value, index: Value, value: Value) {
        let feedback = &self.cursor.op().feedback;
        feedback.note(container_profile(object), value.kinds());
        // Absent, which no index is, stands for a negative Int.
        let negative = object.as_table().is_none() && index.as_int().is_some_and(|index| index < 0);
        feedback.x.update(|seen| seen | index.kinds().0 | if negative { Kinds::ABSENT.0 } else { 0 });
    }

    /// Notes a receiver, and fills the inline cache with what `cached` makes of its member.
    fn cache_member(&mut self, object: Value, name: Symbol, cached: impl FnOnce(Member) -> Option<u32>) {
        let (shape, feedback) = (object.shape(), &self.cursor.op().feedback);
        feedback.note(container_profile(object), Kinds::EMPTY);
        if self.is_profiling() {
            self.site().shapes.note(shape.0);
        }
        if let Some(payload) = cached(self.member(shape, name)) {
            feedback.x.set(shape.0);
            feedback.y.set(payload);
        }
    }

    fn cache_method(&mut self, site: CallSite, probed: Value, name: Symbol) {
        let receiver = self.cursor.frame.get(Reg(site.args.start));
        let method = match self.member(receiver.shape(), name) {
            _ if site.mode.has(Mode::PROBED) && !probed.is_absent() => return self.note_callee(probed),
            Member::Field { index, .. } if let Some(callee) = receiver.record_field(index as usize) => {
                self.note_callee(callee);
                None
            }
            Member::Method(method) if !site.mode.has(Mode::NAMED) => Some(method),
            _ => None,
        };
        let plain = method.filter(|&method| self.routine(method).takes_plainly(site.args.count.into()));
        self.cache_member(receiver, name, |_| plain.map(|method| method.as_u32()));
        if self.may_hide_method(receiver, name) {
            self.site().irregular.set(true);
        }
    }

    /// Whether a Dict holds a function, and also has a key that is this name.
    #[inline(never)]
    pub(super) fn may_hide_method(&mut self, receiver: Value, name: Symbol) -> bool {
        receiver.as_table().is_some_and(|table| table.may_hold_callable())
            && entry(receiver, self.name_key(name)).is_some()
    }

    fn note_callee(&mut self, callee: Value) {
        let site = self.site();
        match callee.as_function() {
            Some(function) => {
                site.callees.note(function.id().as_u32() | function.receiver().map_or(0, |_| BOUND_CALLEE))
            }
            None => site.irregular.set(true),
        }
    }

    fn general_call(&mut self, site: CallSite, callee: Value) -> Outcome<Flow> {
        let frame = self.cursor.frame;
        let code = self.code_of(frame);
        match self.bind_call(code, code.pc_of(self.cursor.op), callee, frame.values(site.args))? {
            Bound::Result(value) => {
                self.site().irregular.update(|irregular| irregular || value.is_failure());
                Ok(Flow::Give(value))
            }
            Bound::Frame(function, values) => {
                let context = frame.context().callee(site.mode, self.routine(function).depth_step);
                let frame = self.push_frame(site, function, context)?;
                values.into_iter().enumerate().for_each(|(register, value)| frame.store(register, value));
                Ok(Flow::Interpret)
            }
        }
    }

    pub(crate) fn new_dict(&mut self, capacity: usize) -> Value {
        let dict = self.heap.dict();
        dict.reserve(&mut self.heap, capacity);
        dict.value()
    }

    pub(crate) fn new_dict_like(&mut self, template: Value, values: &[Value]) -> Value {
        template.as_table().expect("a template is a Dict").with_values(&mut self.heap, values).value()
    }

    fn undefined(&self, global: GlobalId) -> Stop {
        Stop::fault(
            "TYPE_MISMATCH",
            format!("undefined global variable '{}'", self.program.globals[global].name),
        )
    }

    fn violation(&self, value: Value, contract: u32) -> Stop {
        let contract = &self.code_of(self.cursor.frame).contracts[contract as usize];
        let reason = match contract.test.accepts {
            Accepts::Interface(interface) if !value.is_none() => {
                self.program.nonconformity(value.class(), interface)
            }
            _ => None,
        };
        let plain =
            || format!("expected {}, got {}", contract.written, self.program.class_name(value.class()));
        let reason = reason.unwrap_or_else(plain);
        Stop::fault("TYPE_MISMATCH", format!("contract violation at {}: {reason}", contract.position))
    }

    /// The fault of a Failure that nothing caught, located where it was made.
    pub fn uncaught(&self, failure: Value) -> Stop {
        let failure = failure.as_failure().expect("only a Failure is raised");
        let mut fault =
            Fault::new("FAILURE_UNCAUGHT", format!("uncaught failure: {}", failure.message().as_str()));
        fault.stack.extend(Place::from_value(failure.origin()).and_then(|origin| self.activation(origin)));
        fault.span = fault.stack.first().map(|made| made.span);
        fault.into()
    }
}
