//! The dispatch loop.
//!
//! Each arm handles its instruction's common case and goes on, or else changes nothing and falls
//! to `Vm::execute`. With `PROFILE` it also records the feedback that the native tier needs.

use aipo_compiler::hir::{BinaryOp, FuncId, Symbol, UnaryOp};

use super::common_cases::{
    Fetch, arithmetic, both_ints, comparison, container_profile, element, entry, entry_value, field,
    note_arguments, note_result,
};
use super::{Context, Cursor, Flow, Frame};
use crate::bytecode::{CallSite, Feedback, Instr, Mode, Out, Reg, Test};
use crate::contents::Holder;
use crate::fault::Outcome;
use crate::heap::Header;
use crate::kinds::Kinds;
use crate::link::{Member, Routine};
use crate::object::record::Record;
use crate::primitives::{Arguments, PrimitiveEntry};
use crate::value::{Shape, Tag, Value, encoding};
use crate::vm::Vm;

impl Vm {
    /// Runs from the cursor until the task ends or stops.
    pub(super) fn interpret(&mut self) -> Outcome<Value> {
        if self.is_profiling() { self.dispatch::<true>() } else { self.dispatch::<false>() }
    }

    #[inline(always)]
    fn routine_unchecked<'a>(&self, function: FuncId) -> &'a Routine {
        // SAFETY: every function that code or a value names is linked, and linking needs no task to run.
        unsafe { &*self.linked.routines.as_ptr().add(function.as_u32() as usize) }
    }

    #[inline(always)]
    fn global_slot(&mut self, index: u32) -> &mut Value {
        // SAFETY: every module variable that code names is linked.
        unsafe { self.linked.globals.get_unchecked_mut(index as usize) }
    }

    /// Where a polymorphic site misses its cache, it takes whatever `cached` makes of the member.
    #[inline(never)]
    fn refill_cache(&mut self, at: Cursor, shape: Shape) -> Option<u32> {
        let feedback = &at.op().feedback;
        let (Instr::GetMember { name, .. } | Instr::Invoke { name, .. }) = at.op().instr else { return None };
        let payload = match (self.member(shape, name), at.op().instr.call_site()) {
            _ if feedback.x.get() == u32::MAX => return None,
            (Member::Field { index, .. }, None) => index,
            (Member::Method(method), Some(site))
                if self.routine(method).takes_plainly(site.args.count.into()) =>
            {
                method.as_u32()
            }
            _ => return None,
        };
        if self.is_profiling() {
            self.cursor = at;
            self.site().shapes.note(shape.0);
            feedback.note(shape.kinds(), Kinds::EMPTY);
        }
        feedback.x.set(shape.0);
        feedback.y.set(payload);
        Some(payload)
    }

    #[inline(always)]
    fn cached(&mut self, at: Cursor, shape: Shape) -> Option<u32> {
        let feedback = &at.op().feedback;
        if feedback.x.get() == shape.0 { Some(feedback.y.get()) } else { self.refill_cache(at, shape) }
    }

    /// The general path notes the first Dict that holds a function.
    #[inline(always)]
    fn may_be_hidden(&mut self, feedback: &Feedback, receiver: Value, name: Symbol) -> bool {
        receiver.as_table().is_some_and(|table| table.may_hold_callable())
            && (!feedback.left.get().overlaps(Kinds::WIDE) || self.may_hide_method(receiver, name))
    }

    #[inline(never)]
    fn dispatch<const PROFILE: bool>(&mut self) -> Outcome<Value> {
        let mut at = self.cursor;
        let mut stack_end = self.stack_end();
        loop {
            let (frame, feedback) = (at.frame, &at.op().feedback);

            macro_rules! next {
                () => {{
                    at.step();
                    continue;
                }};
            }
            macro_rules! set {
                ($dst:expr, $value:expr) => {{
                    frame.set($dst, $value);
                    next!()
                }};
            }
            macro_rules! load {
                ($dst:expr, $value:expr) => {{
                    let value = $value;
                    note_result::<PROFILE>(feedback, value);
                    set!($dst, value)
                }};
            }
            macro_rules! branch {
                ($taken:expr, $target:expr) => {{
                    let taken = $taken;
                    if PROFILE {
                        feedback.count(taken);
                    }
                    if taken {
                        // Keeps this a branch: a conditional move would stall the next dispatch.
                        std::hint::black_box(());
                        at.jump($target);
                        continue;
                    }
                    next!()
                }};
            }
            macro_rules! arithmetic {
                ($operator:ident, $op:expr) => {
                    if arithmetic::<PROFILE>(&mut at, BinaryOp::$operator, $op).is_some() {
                        next!()
                    }
                };
            }
            macro_rules! compare {
                ($operator:ident, $test:expr) => {{
                    let Test { when, a, target, b } = $test;
                    let (a, b) = (frame.get(a), b.fetch(frame));
                    if let Some(holds) = comparison::<PROFILE>(feedback, BinaryOp::$operator, a, b) {
                        branch!(holds == when, target)
                    }
                }};
            }
            macro_rules! allocate {
                ($dst:expr, $value:expr) => {{
                    if self.heap.is_due() {
                        self.cursor = at;
                        self.collect_if_due();
                    }
                    set!($dst, $value)
                }};
            }
            macro_rules! follow {
                ($outcome:expr) => {{
                    if let Some(result) = $outcome? {
                        return Ok(result);
                    }
                    (at, stack_end) = (self.cursor, self.stack_end());
                    continue;
                }};
            }
            macro_rules! primitive {
                ($site:expr, $entry:expr) => {{
                    let (site, entry): (CallSite, PrimitiveEntry) = ($site, $entry);
                    (self.cursor, self.context) = (at, frame.context().callee(site.mode, 0));
                    let result = entry(self, Arguments(frame.window(site.args).0));
                    if result == Value::STOPPED {
                        return Err(self.take_stop());
                    } else if result.is_failure() {
                        follow!(self.give(result))
                    }
                    load!(site.dst, result)
                }};
            }
            // `$count` arguments are in place, and the function takes that many plainly.
            macro_rules! enter {
                ($site:expr, $function:expr, |$callee:ident, $routine:ident| $prepare:block) => {{
                    let (site, function): (CallSite, FuncId) = ($site, $function);
                    let ($callee, $routine) = (frame.window(site.args), self.routine_unchecked(function));
                    let failed = || frame.values(site.args).iter().any(|argument| argument.is_failure());
                    if !(site.mode.has(Mode::CHECKS_ARGUMENTS) && failed()) {
                        if let Some(entry) = $routine.forwards {
                            if PROFILE && let Some(code) = &$routine.code {
                                note_arguments(code, $callee);
                            }
                            primitive!(site, entry)
                        }
                        let context = frame.context().callee(site.mode, $routine.depth_step);
                        let end = $callee.0.wrapping_add($routine.frame_size as usize);
                        if context.0 < Context::TOO_DEEP && end <= stack_end {
                            $prepare
                            $callee.open(at.op, function, context);
                            at = Cursor { op: $routine.first, frame: $callee };
                            continue;
                        }
                    }
                }};
            }
            let leave_absent = |callee: Frame, given: u16, routine: &Routine| {
                let mut register = u32::from(given);
                while register < routine.params {
                    callee.store(register as usize, std::hint::black_box(Value::ABSENT));
                    register += 1;
                }
            };

            match at.op().instr {
                Instr::Enter {} | Instr::Loop {} => {
                    if let Instr::Enter {} = at.op().instr {
                        note_arguments(self.code_of(frame), frame);
                    }
                    feedback.count(true);
                    if feedback.x < feedback.y {
                        next!()
                    }
                }
                Instr::Tick {} => {
                    if self.watch.tick_quietly() {
                        next!()
                    }
                }
                Instr::Move { dst, src } => set!(dst, frame.get(src)),
                Instr::Constant { dst, value } => set!(dst, value),
                Instr::GetGlobal { dst, global } => {
                    let value = *self.global_slot(global.as_u32());
                    if !value.is_absent() {
                        load!(dst, value)
                    }
                }
                Instr::SetGlobal { defines, src, global } => {
                    let slot = self.global_slot(global.as_u32());
                    if defines || !slot.is_absent() {
                        *slot = frame.get(src);
                        next!()
                    }
                }
                Instr::GetCapture { dst, closure, index } => {
                    load!(dst, Record::of(frame.get(closure)).get(index.into()))
                }
                Instr::NewCell { dst, src } => {
                    allocate!(dst, self.heap.record_of(Tag::CELL, 0, [frame.get(src)]))
                }
                Instr::GetCell { dst, cell } => load!(dst, Record::of(frame.get(cell)).get(0)),
                Instr::SetCell { cell, src } => {
                    Record::of(frame.get(cell)).set(&mut self.heap, 0, frame.get(src));
                    next!()
                }

                Instr::Add { op } => arithmetic!(Add, op),
                Instr::AddConstant { op } => arithmetic!(Add, op),
                Instr::Subtract { op } => arithmetic!(Subtract, op),
                Instr::SubtractConstant { op } => arithmetic!(Subtract, op),
                Instr::Multiply { op } => arithmetic!(Multiply, op),
                Instr::MultiplyConstant { op } => arithmetic!(Multiply, op),
                Instr::Divide { op } => arithmetic!(Divide, op),
                Instr::DivideConstant { op } => arithmetic!(Divide, op),
                Instr::Quotient { op } => arithmetic!(Quotient, op),
                Instr::QuotientConstant { op } => arithmetic!(Quotient, op),
                Instr::Remainder { op } => arithmetic!(Remainder, op),
                Instr::RemainderConstant { op } => arithmetic!(Remainder, op),
                Instr::Binary { operator, op } => {
                    if operator != BinaryOp::Range
                        && let Some(holds) =
                            comparison::<PROFILE>(feedback, operator, frame.get(op.a), frame.get(op.b))
                    {
                        set!(op.dst, Value::bool(holds))
                    }
                }
                Instr::Unary { operator, dst, src, .. } => {
                    let operand = frame.get(src);
                    let result = match operator {
                        UnaryOp::Not => operand.as_bool().map(|flag| Value::bool(!flag)),
                        UnaryOp::Negate if let Some(int) = operand.as_int() => Some(Value::int(-int)),
                        UnaryOp::Negate => {
                            operand.as_small_float().and_then(|float| Value::small_float(-float))
                        }
                    };
                    if let Some(result) = result {
                        if PROFILE {
                            feedback.note(operand.kinds(), Kinds::EMPTY);
                        }
                        set!(dst, result)
                    }
                }

                Instr::Jump { target } => {
                    at.jump(target);
                    continue;
                }
                Instr::JumpIf { when, src, target } => {
                    if frame.get(src).has_tag(Tag::BOOL) {
                        branch!(frame.get(src) == Value::bool(when), target)
                    }
                }
                Instr::JumpIfEqual { test } => compare!(Equal, test),
                Instr::JumpIfEqualConstant { test } => compare!(Equal, test),
                Instr::JumpIfLess { test } => compare!(Less, test),
                Instr::JumpIfLessConstant { test } => compare!(Less, test),
                Instr::JumpIfLessEqual { test } => compare!(LessEqual, test),
                Instr::JumpIfLessEqualConstant { test } => compare!(LessEqual, test),
                Instr::JumpIfGreater { test } => compare!(Greater, test),
                Instr::JumpIfGreaterConstant { test } => compare!(Greater, test),
                Instr::JumpIfGreaterEqual { test } => compare!(GreaterEqual, test),
                Instr::JumpIfGreaterEqualConstant { test } => compare!(GreaterEqual, test),
                Instr::JumpIfKind { when, src, target, kinds } => {
                    let found = frame.get(src).kinds();
                    if PROFILE {
                        feedback.note(found, Kinds::EMPTY);
                    }
                    branch!(kinds.overlaps(found) == when, target)
                }
                Instr::JumpIfShape { when, src, target, shapes } => {
                    if PROFILE {
                        feedback.note(frame.get(src).kinds(), Kinds::EMPTY);
                    }
                    branch!(
                        frame.get(src).as_struct().is_some_and(|it| shapes.contains(it.shape())) == when,
                        target
                    )
                }
                Instr::JumpIfUnjournaled { target } => {
                    branch!(!self.journal.has_entries_at(frame.context().depth()), target)
                }

                Instr::Bounds { start, end } => {
                    if both_ints(frame.get(start), frame.get(end)) {
                        next!()
                    }
                }
                Instr::Step { counter, limit, target } => {
                    if frame.get(limit).is_int() {
                        // The counter is below an Int, so it cannot overflow.
                        let next = frame.get(Reg(counter.0)).bits().wrapping_add(Value::int(1).bits());
                        frame.set(Out(counter.0), Value::from_bits(next));
                        branch!((next as i64) < frame.get(limit).bits() as i64, target)
                    }
                }
                Instr::Lock { src, .. } => {
                    if frame.get(src).has_tag(Tag::LIST) {
                        frame.get(src).lock();
                        if PROFILE {
                            feedback.note(Kinds::LIST, Kinds::EMPTY);
                        }
                        next!()
                    }
                }
                Instr::Unlock { src } => {
                    frame.get(src).unlock();
                    if PROFILE {
                        feedback.note(frame.get(src).kinds(), Kinds::EMPTY);
                    }
                    next!()
                }
                Instr::Next { pair, subject, cursor, key, item, target } => {
                    if let Some(list) = frame.get(subject).as_list() {
                        let position = frame.get(Reg(cursor.0));
                        let index = position.bits() >> encoding::INT_SHIFT;
                        let element = list.get(index as usize);
                        if PROFILE {
                            let seen =
                                if element.is_some() { container_profile(list.value()) } else { Kinds::LIST };
                            feedback.note(seen, element.map_or(Kinds::EMPTY, Value::profile));
                        }
                        if let Some(element) = element {
                            if pair {
                                frame.set(Out(key.0), position);
                            }
                            frame.set(Out(cursor.0), Value::int(index as i64 + 1));
                            frame.set(item, element);
                        }
                        branch!(element.is_some(), target)
                    }
                }

                Instr::New { flags, dst, fields, shape } => {
                    let header = Header { flags, ..Header::new(Tag::STRUCT, 0, shape.0) };
                    if PROFILE && let Some(id) = shape.declared() {
                        self.note_contents(Holder::Struct(id), frame.values(fields));
                    }
                    allocate!(dst, {
                        let value = self.heap.record(header, frame.values(fields).iter().copied());
                        if PROFILE && value.as_struct().is_some_and(|instance| self.lay_out(instance)) {
                            feedback.count(true);
                        }
                        value
                    })
                }
                Instr::NewClosure { dst, captures, function } => {
                    let header = Header::new(Tag::CLOSURE, 0, function.as_u32());
                    if PROFILE {
                        self.note_contents(Holder::Closure(function), frame.values(captures));
                    }
                    allocate!(dst, self.heap.record(header, frame.values(captures).iter().copied()))
                }
                Instr::NewList { dst, items } => allocate!(dst, self.heap.list(frame.values(items)).value()),

                Instr::GetField { dst, object, index, .. } => {
                    let value = field::<PROFILE>(frame.get(object), index.into());
                    // The general path notes each change of shape.
                    let is_known = !PROFILE || frame.get(object).shape().0 == feedback.x.get();
                    if !value.is_failure() && is_known {
                        load!(dst, value)
                    }
                }
                Instr::GetMember { dst, object, name, .. } => {
                    if let Some(instance) = frame.get(object).as_struct()
                        && let Some(index) = self.cached(at, instance.layout())
                        && let value = field::<PROFILE>(instance.value(), index as usize)
                        && !value.is_failure()
                    {
                        load!(dst, value)
                    }
                    // The general path notes that the site has seen a Dict, and makes the key.
                    if feedback.left.get().overlaps(Kinds::DICT)
                        && let Some(value) =
                            entry_value(frame.get(object), self.linked.names[name.as_u32() as usize])
                        && !value.is_failure()
                    {
                        load!(dst, value)
                    }
                }
                Instr::SetField { object, src, .. } => {
                    let (object, value) = (frame.get(object), frame.get(src));
                    if object.as_struct().is_some_and(|it| it.layout().0 == feedback.x.get())
                        && object != value
                    {
                        if PROFILE && let Some(id) = object.shape().declared() {
                            self.note_content(Holder::Struct(id), feedback.y.get() as usize, value);
                        }
                        Record::of(object).set(&mut self.heap, feedback.y.get() as usize, value);
                        note_result::<PROFILE>(feedback, value);
                        next!()
                    }
                }
                Instr::GetIndex { op } => {
                    if element::<PROFILE>(at, op).is_some() {
                        next!()
                    }
                }
                Instr::GetIndexConstant { op } => {
                    if element::<PROFILE>(at, op).is_some() {
                        next!()
                    }
                }
                Instr::TryIndex { op, target } => {
                    if element::<PROFILE>(at, op).is_some() {
                        at.jump(target);
                        continue;
                    }
                }
                Instr::SetIndex { object, index, src } => {
                    let value = frame.get(src);
                    if let (Some(list), Some(index)) =
                        (frame.get(object).as_list(), frame.get(index).as_int())
                        && (index as usize) < list.len()
                        && list.value() != value
                    {
                        list.set(&mut self.heap, index as usize, value);
                        if PROFILE {
                            feedback.note(container_profile(list.value()), value.kinds());
                            feedback.x.update(|seen| seen | Kinds::INT.0);
                        }
                        next!()
                    }
                    if !PROFILE
                        && (value.is_int() || value.is_small_float())
                        && let Some(entry) = entry(frame.get(object), frame.get(index))
                    {
                        // SAFETY: the entry was just found, and a number needs no barrier.
                        unsafe { (*entry).value = value };
                        next!()
                    }
                }

                Instr::Call { site, function } => enter!(site, function, |_callee, _routine| {}),
                Instr::CallValue { site, callee } => {
                    let value = frame.get(callee);
                    if let Some(function) = value.as_function().filter(|_| !value.has_tag(Tag::BOUND))
                        && !site.mode.has(Mode::NAMED)
                        && self.routine_unchecked(function.id()).takes_plainly(site.args.count.into())
                        // The general path notes each change of callee.
                        && (!PROFILE || feedback.x.replace(function.id().as_u32() + 1) == function.id().as_u32() + 1)
                    {
                        enter!(site, function.id(), |callee, routine| {
                            leave_absent(callee, site.args.count, routine);
                            callee.store(routine.params as usize, value);
                        })
                    }
                }
                Instr::Probe { dst, object, name } => {
                    let object = frame.get(object);
                    if object.shape().0 == feedback.x.get() && !self.may_be_hidden(feedback, object, name) {
                        set!(dst, Value::ABSENT)
                    }
                }
                Instr::Invoke { site, probed, name } => {
                    let receiver = frame.get(Reg(site.args.start));
                    let hidden = match site.mode.has(Mode::PROBED) {
                        true => !frame.get(probed).is_absent(),
                        false => self.may_be_hidden(feedback, receiver, name),
                    };
                    if !hidden && let Some(method) = self.cached(at, receiver.shape()) {
                        let method = FuncId::from_u32(method);
                        enter!(site, method, |callee, routine| {
                            leave_absent(callee, site.args.count, routine)
                        })
                    }
                }
                Instr::Primitive { site, primitive } => primitive!(site, self.primitive_entry(primitive)),
                Instr::Return { src } => {
                    let value = frame.get(src);
                    if let Some((caller, site)) = frame.caller().filter(|_| !value.is_failure()) {
                        at = caller;
                        note_result::<PROFILE>(&at.op().feedback, value);
                        at.frame.set(site.dst, value);
                        next!()
                    }
                }

                Instr::Check { src } => {
                    if !frame.get(src).is_failure() {
                        next!()
                    }
                }
                Instr::RequireBool { src } => {
                    if frame.get(src).has_tag(Tag::BOOL) {
                        next!()
                    }
                }
                Instr::JumpIfConforms { .. }
                | Instr::JumpIfTaskNeeded { .. }
                | Instr::Append { .. }
                | Instr::NewDict { .. }
                | Instr::NewDictLike { .. }
                | Instr::Put { .. }
                | Instr::Interpolate { .. }
                | Instr::Freeze { .. }
                | Instr::Spawn { .. }
                | Instr::Fail { .. }
                | Instr::Raise { .. }
                | Instr::RollBack {}
                | Instr::Violation { .. }
                | Instr::Uncaught { .. } => {}
            }
            std::hint::cold_path();
            self.cursor = at;
            follow!(self.execute())
        }
    }

    #[cold]
    fn give(&mut self, result: Value) -> Outcome<Option<Value>> {
        self.follow(Flow::Give(result), false)
    }
}
