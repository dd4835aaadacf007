//! What each instruction becomes.

use aipo_compiler::hir::{FuncId, InterfaceId};
use aipo_vm::Value;
use aipo_vm::bytecode::{Instr, Out, Reg, Shapes, Source, Target};
use aipo_vm::contents::Holder;
use aipo_vm::heap::{Header, LARGEST_CELL};

use aipo_vm::kinds::Kinds;
use aipo_vm::native::Cause;
use aipo_vm::object::list::LARGEST_INLINE;
use aipo_vm::object::record::field_offset;
use aipo_vm::value::{Shape, Tag};

use super::inlining::leads_to_base_case;
use super::iteration::Walk;
use super::{Builder, Ended, Path, Trust};
use crate::ir::{Comparison, Effects, Id, IntOp, Location, Op, Repr, Type, Width};

const CHANGEABLE: Kinds = Kinds(Kinds::LIST.0 | Kinds::DICT.0 | Kinds::SET.0 | Kinds::STRUCT.0);

impl Builder<'_> {
    pub(super) fn instruction(&mut self) -> Path {
        let instr = self.scope.code.ops[self.scope.pc].instr;
        if self.scope.abandoned.is_some() && !leads_to_base_case(&self.scope.code, self.scope.pc, 0) {
            let edge = self.suspend_path();
            self.scope.abandoned.get_or_insert_default().push(edge);
            return Err(Ended);
        }
        self.note_compiled(instr);
        match instr {
            Instr::Enter {} => self.enter(),
            Instr::Loop {} => self.next(),
            Instr::Tick {} => self.tick(),
            Instr::Move { dst, src } => self.give(dst, self.get(src)),
            Instr::Constant { dst, value } => {
                let value = self.constant(value);
                self.give(dst, value)
            }
            Instr::GetGlobal { dst, global } => self.get_global(dst, global),
            Instr::SetGlobal { defines, src, global } => self.set_global(defines, src, global),
            Instr::GetCapture { dst, closure, index } => {
                let holder = Holder::Closure(self.scope.code.function);
                let value =
                    self.load_content(Location::Fixed(index.into()), self.get(closure), holder, index.into());
                self.loaded(dst, false, value)
            }
            Instr::NewCell { dst, src } => {
                self.new_record(dst, Header::new(Tag::CELL, 0, 0), &[self.get(src)])
            }
            Instr::GetCell { dst, cell } => {
                let value = self.load(Location::Cell, &[self.get(cell)]);
                self.loaded(dst, false, value)
            }
            Instr::SetCell { cell, src } => {
                self.add(Op::Store(Location::Cell), &[self.get(cell), self.get(src)]);
                self.next()
            }
            Instr::Binary { operator, op } => self.binary(operator, op.map(Source::Reg)),
            Instr::Unary { operator, checked, dst, src } => self.unary(operator, checked, dst, src),

            Instr::Jump { target } => self.jump(target),
            Instr::JumpIf { when, src, target } => {
                let condition = self.check_at_site(self.get(src))?;
                let condition = self.require_unboxed(condition, Repr::Bool)?;
                self.branch(condition, (when, target))
            }
            Instr::JumpIfKind { when, src, target, kinds } => {
                self.branch_on_kinds(self.get(src), kinds, (when, target))
            }
            Instr::JumpIfShape { when, src, target, shapes } => {
                self.branch_on_shape(src, shapes, (when, target))
            }
            Instr::JumpIfConforms { when, src, target, interface } => {
                self.branch_on_interface(src, interface, (when, target))
            }
            Instr::JumpIfTaskNeeded { function, target } => self.branch_on_task_needed(function, target),
            Instr::JumpIfUnjournaled { target } => self.branch_on_journal(target),

            Instr::Bounds { start, end } => self.bounds(start, end),
            Instr::Step { counter, limit, target } => self.step(counter, limit, target),
            Instr::Lock { iterated, src } => self.lock(iterated, src),
            Instr::Unlock { src } => self.add_to_locks(src, -1),
            Instr::Next { pair, subject, cursor, key, item, target } => {
                self.next_element(Walk { subject, cursor, key: pair.then_some(key), item, target })
            }

            Instr::New { flags, dst, fields, shape } => {
                self.new_instance(dst, flags, shape, &self.get_all(fields))
            }
            Instr::NewClosure { dst, captures, function } => {
                let captures = self.require_contents(&self.get_all(captures), Holder::Closure(function))?;
                self.new_record(dst, Header::new(Tag::CLOSURE, 0, function.as_u32()), &captures)
            }
            Instr::NewList { dst, items } => {
                let items = self.get_all(items);
                let list = match items.len() {
                    ..=LARGEST_INLINE => self.add(Op::AllocateList, &items),
                    _ => self.compute_over("new_list", Kinds::LIST, &items)?,
                };
                self.give(dst, list)
            }
            Instr::Append { list, src } => {
                self.change("append", Effects::SEQUENCES, &[self.get(list), self.get(src)])
            }
            Instr::NewDict { dst, capacity } => {
                let capacity = self.int_word(capacity);
                let dict = self.compute("new_dict", Kinds::DICT, &[capacity])?;
                self.give(dst, dict)
            }
            Instr::NewDictLike { dst, values, template } => {
                self.new_dict_like(dst, template, &self.get_all(values))
            }
            Instr::Put { dict, key, src } => {
                self.perform(
                    "put",
                    Effects::TABLES,
                    Kinds::NONE,
                    &[dict, key, src].map(|register| self.get(register)),
                )?;
                self.next()
            }
            Instr::Interpolate { checked, dst, parts } => {
                self.interpolate(checked, dst, &self.get_all(parts))
            }
            Instr::Freeze { dst, src } => match self.get(src) {
                value if !self.kinds(value).overlaps(CHANGEABLE) => self.give(dst, value),
                value => self
                    .compute("freeze", Kinds::ANY - CHANGEABLE, &[value])
                    .and_then(|text| self.give(dst, text)),
            },

            Instr::GetField { checked, dst, object, index, shape } => {
                self.get_field(checked, dst, self.get(object), shape, index.into())
            }
            Instr::GetMember { checked, dst, object, name } => self.get_member(checked, dst, object, name),
            Instr::SetField { object, src, name } => self.set_field(object, src, name),
            Instr::GetIndex { op } => self.get_index(op.map(Source::Reg), None),
            Instr::GetIndexConstant { op } => self.get_index(op.map(Source::Constant), None),
            Instr::TryIndex { op, target } => self.get_index(op.map(Source::Reg), Some(target)),
            Instr::SetIndex { object, index, src } => self.set_index(object, index, src),

            Instr::Call { site, function } => self.call(site, function),
            Instr::Spawn { site, function } => self.spawn(site, function),
            Instr::CallValue { site, callee } => self.call_value(site, callee),
            Instr::Probe { dst, object, name } => self.probe(dst, object, name),
            Instr::Invoke { site, probed, name } => self.invoke(site, probed, name),
            Instr::Primitive { site, primitive } => self.primitive(site, primitive),
            Instr::Return { src } => self.leave_with(self.get(src)),

            Instr::Fail { dst, src } => self.fail(dst, self.get(src)),
            Instr::Check { src } => self.check_at_site(self.get(src)).and_then(|_| self.next()),
            Instr::Raise { src } => {
                let failure = self.trusted(self.get(src), Type::of(Kinds::FAILURE));
                self.raise_anew(failure)
            }
            Instr::RollBack {} if self.follows_journal() => {
                self.end_journal(true);
                self.next()
            }
            Instr::RollBack {} => {
                self.publish_context();
                self.change("roll_back", Effects::FIELDS, &[])
            }
            Instr::RequireBool { src } => {
                let failure = if self.expects_failures() { Kinds::FAILURE } else { Kinds::EMPTY };
                self.assume_kinds(self.get(src), Kinds::BOOL | failure).and_then(|_| self.next())
            }
            Instr::Violation { .. } | Instr::Uncaught { .. } => self.exit(),
            _ if let Some((operator, op)) = instr.as_arithmetic() => self.binary(operator, op),
            _ if let Some((operator, test)) = instr.as_comparison() => self.test(operator, test),
            _ => unreachable!("{} is arithmetic or a comparison", instr.name()),
        }
    }

    pub(super) fn note_compiled(&mut self, instr: Instr) {
        if !self.instructions.contains(&instr.name()) {
            self.instructions.push(instr.name());
        }
    }

    pub(super) fn give(&mut self, dst: Out, value: Id) -> Path {
        self.set(dst, value);
        self.next()
    }

    /// Guards the parameters that have only been numbers or Bools.
    fn enter(&mut self) -> Path {
        let (code, analysis) = (self.scope.code.clone(), self.scope.analysis.clone());
        for (register, seen) in code.arguments.iter().enumerate() {
            if analysis.live_at(0).contains(register)
                && self.kinds(self.scope.registers[register]).overlaps(seen.get())
            {
                self.guard_like(self.scope.registers[register], seen.get(), Self::checkpoint)?;
            }
        }
        self.next()
    }

    fn tick(&mut self) -> Path {
        let (state, slot) =
            (self.state_after_marker(Cause::Limit), Location::Runtime(self.addresses.fuel, Width::Full));
        let (fuel, signals) =
            (self.load(slot, &[]), self.load(Location::Runtime(self.addresses.signals, Width::Byte), &[]));
        let (empty, quiet) = (self.is_null(fuel), self.is_null(signals));
        self.guard_to(empty, false, state)?;
        self.guard_to(quiet, true, state)?;
        let rest = self.int_with(IntOp::Subtract, fuel, 1);
        self.add(Op::Store(slot), &[rest]);
        self.next()
    }

    fn expects_failures(&self) -> bool {
        self.site().irregular.get() || self.scope.trust == Trust::None
    }

    /// A check point that leaves, rather than raises, if it has never raised.
    fn check_at_site(&mut self, value: Id) -> Path<Id> {
        if self.expects_failures() {
            self.check(value)
        } else if matches!(self.scope.code.ops[self.scope.pc].instr, Instr::JumpIf { .. }) {
            Ok(value)
        } else {
            self.assume_kinds(value, Kinds::ANY - Kinds::FAILURE)
        }
    }

    pub(super) fn new_record(&mut self, dst: Out, header: Header, fields: &[Id]) -> Path {
        if field_offset(fields.len() as u32) > LARGEST_CELL {
            return self.exit();
        }
        let record = self.allocate(header, fields);
        self.note_plain_record(record);
        let holder = match header.tag {
            Tag::STRUCT => Shape(header.id).declared().map(Holder::Struct),
            Tag::CLOSURE => Some(Holder::Closure(FuncId::from_u32(header.id))),
            _ => None,
        };
        holder.map(|holder| self.require_admitted(record, holder, fields.len())).transpose()?;
        self.give(dst, record)
    }

    /// As `compute`, for a helper that takes any number of values.
    pub(super) fn compute_over(&mut self, name: &'static str, result: Kinds, values: &[Id]) -> Path<Id> {
        let args: Vec<Id> =
            [self.int_word(values.len() as u32)].into_iter().chain(values.iter().copied()).collect();
        self.compute(name, result, &args)
    }

    /// Ends an instruction with a helper that cannot fault.
    fn change(&mut self, name: &'static str, effects: Effects, args: &[Id]) -> Path {
        self.call_helper(name, effects, Kinds::NONE, args);
        self.checkpoint = None;
        self.next()
    }

    fn fail(&mut self, dst: Out, value: Id) -> Path {
        let (origin, none) = (self.graph.word(self.vm.origin(self.place())), self.graph.word(Value::NONE));
        if !self.kinds(value).overlaps(Kinds::STRING)
            && let Some(message) = self.certain_text(&[value])
        {
            return self.new_record(dst, Header::new(Tag::FAILURE, 0, 0), &[message, value, origin]);
        }
        let seen = self.expected(value, self.feedback().left.get());
        let fast = |this: &mut Self, ()| {
            let message = this.require_kinds(value, Kinds::STRING)?;
            this.new_record(dst, Header::new(Tag::FAILURE, 0, 0), &[message, none, origin])
        };
        let cases = if seen.overlaps(Kinds::STRING) { vec![()] } else { Vec::new() };
        self.alternatives(cases, (seen - Kinds::STRING).is_empty(), fast, |this| {
            this.compute("fail", Kinds::FAILURE, &[value, origin]).and_then(|failure| this.give(dst, failure))
        })
    }

    fn branch_on_shape(&mut self, src: Reg, shapes: Shapes, (when, target): (bool, Target)) -> Path {
        let value = self.get(src);
        let fast = |this: &mut Self, ()| {
            let instance = this.require_kinds(value, Kinds::STRUCT)?;
            let has_two_shapes = this.vm.settled_layout(Shape(shapes.first)).bare_shape().is_some();
            let shape = if has_two_shapes {
                this.class_of(instance)
            } else {
                this.load(Location::Identity, &[instance])
            };
            let (first, count) = (this.graph.int(shapes.first.into()), this.graph.int(shapes.count.into()));
            let matches = if shapes.count == 1 {
                this.compare(Comparison::Equal, shape, first)
            } else {
                let offset = this.add(Op::Int(IntOp::Subtract), &[shape, first]);
                this.compare(Comparison::Below, offset, count)
            };
            this.branch_and(matches, (when, target), |this, matches, token| {
                if matches && shapes.count == 1 && !has_two_shapes {
                    this.refine(instance, Type::of_shape(Shape(shapes.first)), token);
                }
            })
        };
        let only_structs = self.expected(value, self.feedback().left.get()) == Kinds::STRUCT;
        self.alternatives(
            vec![()],
            only_structs,
            fast,
            |this| if when { this.next() } else { this.jump(target) },
        )
    }

    fn branch_on_interface(&mut self, src: Reg, interface: InterfaceId, jump: (bool, Target)) -> Path {
        let value = self.get(src);
        let (shapes, cover) = self.expected_shapes(value);
        let fast = |this: &mut Self, shape| {
            this.require_shape(value, shape)?;
            let conforms = this.vm.conforms(shape, interface);
            let conforms = this.graph.flag(conforms);
            this.branch(conforms, jump)
        };
        self.alternatives(shapes, cover, fast, |this| {
            let args = [value, this.int_word(interface.as_u32())];
            let conforms = this.compute("conforms", Kinds::BOOL, &args)?;
            let conforms = this.add(Op::Unbox(Repr::Bool), &[conforms]);
            this.branch(conforms, jump)
        })
    }
}
