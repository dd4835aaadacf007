//! Speculation: guards, the states that they leave to, and the alternatives of an instruction.

use aipo_vm::bytecode::{Instr, Out};
use aipo_vm::kinds::Kinds;
use aipo_vm::native::{Cause, helpers};
use aipo_vm::value::{Shape, Tag};

use super::analysis::RegisterSet;
use super::{Builder, Ended, Path, Trust};
use crate::ir::{
    Comparison, Effects, End, Graph, Helper, Id, IntOp, Location, Op, Repr, State, StateId, Type, Width,
};

/// How likely a case is to fit, where nothing has been counted.
const USUAL_CHANCE: f32 = 0.7;

impl Builder<'_> {
    fn state_of(&mut self, pc: usize, live: &RegisterSet, cause: Cause) -> StateId {
        let registers =
            live.iter().map(|register| (register as u16, self.scope.registers[register])).collect();
        let (place, context, parent) = (self.place(), self.scope.context, self.scope.parent);
        let place = aipo_vm::bytecode::Place { pc, ..place };
        self.graph.states.push(State {
            place,
            context,
            registers,
            parent,
            cause,
            is_untried: cause == Cause::Miss
                && self.request.trust == Trust::Full
                && !self.request.missed_places.contains(&place),
            result: None,
            in_place: None,
            writes: self.journal.writes(),
        })
    }

    /// The state before this instruction, but past it if it could enter native code again at once.
    pub(super) fn state_after_marker(&mut self, cause: Cause) -> StateId {
        let is_marker = matches!(self.scope.code.ops[self.scope.pc].instr, Instr::Enter {} | Instr::Loop {});
        self.state_at(self.scope.pc + usize::from(is_marker), cause)
    }

    pub(super) fn state_at(&mut self, pc: usize, cause: Cause) -> StateId {
        let analysis = self.scope.analysis.clone();
        self.state_of(pc, analysis.live_at(pc), cause)
    }

    /// The state of this frame while its call runs.
    pub(super) fn waiting_state(&mut self) -> StateId {
        let live = self.scope.analysis.live_across(&self.scope.code, self.scope.pc, None);
        self.state_of(self.scope.pc, &live, Cause::Call)
    }

    pub(super) fn checkpoint(&mut self) -> StateId {
        let state = self.checkpoint.unwrap_or_else(|| self.state_after_marker(Cause::Miss));
        *self.checkpoint.insert(state)
    }

    /// Leaves the rest of the path to the interpreter.
    pub(super) fn exit<T>(&mut self) -> Path<T> {
        let state = self.checkpoint();
        self.exit_to(state)
    }

    pub(super) fn exit_to<T>(&mut self, state: StateId) -> Path<T> {
        self.graph.blocks[self.block].end = End::Exit(state);
        Err(Ended)
    }

    pub(super) fn guard_to(&mut self, condition: Id, wanted: bool, state: StateId) -> Path<Id> {
        match self.graph.as_flag(condition) {
            Some(holds) if holds == wanted => Ok(self.add(Op::Anchor, &[])),
            Some(_) => self.exit_to(state),
            None => Ok(self.add(Op::Guard(wanted, state), &[condition])),
        }
    }

    /// Leaves unless a condition is as wanted, and gives its token.
    pub(super) fn guard(&mut self, condition: Id, wanted: bool) -> Path<Id> {
        if self.graph.as_flag(condition) == Some(wanted) {
            return Ok(self.add(Op::Anchor, &[]));
        }
        let state = self.checkpoint();
        self.guard_to(condition, wanted, state)
    }

    /// As `guard`, but it tries the instruction's next alternative, if it has one.
    pub(super) fn require(&mut self, condition: Id, wanted: bool) -> Path<Id> {
        self.require_and(condition, wanted, |_, _| {})
    }

    fn require_and(&mut self, condition: Id, wanted: bool, learn: impl FnOnce(&mut Self, Id)) -> Path<Id> {
        if self.scope.fallback.is_none() {
            return self.guard(condition, wanted);
        }
        let chance = self.scope.chance;
        let [holds, fails] = self.split(condition, if wanted { chance } else { 1.0 - chance });
        let (passed, failed) = if wanted { (holds, fails) } else { (fails, holds) };
        if let Some((edge, token)) = failed {
            self.resume_path(edge);
            learn(self, token);
            let edge = self.suspend_path();
            self.scope.fallback.get_or_insert_default().push(edge);
        }
        let (edge, token) = passed.ok_or(Ended)?;
        self.resume_path(edge);
        Ok(token)
    }

    /// Gives a value with a narrower type, and puts it in every register that held it.
    pub(super) fn refine(&mut self, value: Id, ty: Type, token: Id) -> Id {
        let value = self.latest(value);
        let refined = self.add(Op::Refine(Repr::Word, ty), &[value, token]);
        self.scope.registers.iter_mut().filter(|held| **held == value).for_each(|held| *held = refined);
        refined
    }

    /// The most refined form of a value that a register holds.
    pub(super) fn latest(&self, value: Id) -> Id {
        let unrefined =
            |id: &Id| matches!(self.graph[*id].op, Op::Refine(..)).then(|| self.graph[*id].args[0]);
        let refines = |held: &&Id| {
            **held > value && std::iter::successors(Some(**held), unrefined).any(|id| id == value)
        };
        self.scope.registers.iter().filter(refines).max().copied().unwrap_or(value)
    }

    /// Gives an integer that cannot be used before the check of the token.
    pub(super) fn after(&mut self, int: Id, token: Id) -> Id {
        self.add(Op::Refine(Repr::Int, Type::UNTOLD), &[int, token])
    }

    pub(super) fn guard_kinds(&mut self, value: Id, kinds: Kinds, state: StateId) -> Path<Id> {
        let condition = self.add(Op::Is(kinds), &[value]);
        let token = self.guard_to(condition, true, state)?;
        Ok(self.refine(value, Type::of(kinds), token))
    }

    /// Guards a value that an entry has only seen as one kind of number or as a Bool. Before a loop
    /// it pays to know that an Int is narrow too.
    pub(super) fn guard_like(
        &mut self,
        value: Id,
        seen: Kinds,
        state: impl FnOnce(&mut Self) -> StateId,
    ) -> Path {
        if Repr::of(seen & Kinds::ANY).is_none() || self.scope.trust == Trust::None {
            return Ok(());
        }
        let state = state(self);
        let value = self.guard_kinds(value, seen & Kinds::ANY, state)?;
        let loops_follow = self.scope.analysis.loops.values().any(|info| info.end >= self.scope.pc);
        if seen == Kinds::INT && loops_follow && self.scope.trust == Trust::Full {
            let int = self.add(Op::Unbox(Repr::Int), &[value]);
            self.guard_extent(Op::IsNarrow, int, state)?;
        }
        Ok(())
    }

    /// Leaves unless a value is of some kinds.
    pub(super) fn assume_kinds(&mut self, value: Id, kinds: Kinds) -> Path<Id> {
        if self.kinds(value).is_only(kinds) {
            return Ok(value);
        }
        let state = self.checkpoint();
        self.guard_kinds(value, kinds, state)
    }

    pub(super) fn require_kinds(&mut self, value: Id, kinds: Kinds) -> Path<Id> {
        let value = self.latest(value);
        if self.kinds(value).is_only(kinds) {
            return Ok(value);
        }
        let condition = self.add(Op::Is(kinds), &[value]);
        let exclude = |this: &mut Self, token| _ = this.refine(value, Type::of(Kinds::ANY - kinds), token);
        let token = self.require_and(condition, true, exclude)?;
        Ok(self.refine(value, Type::of(kinds), token))
    }

    pub(super) fn require_unboxed(&mut self, value: Id, repr: Repr) -> Path<Id> {
        let value = self.require_kinds(value, repr.kinds())?;
        Ok(self.add(Op::Unbox(repr), &[value]))
    }

    /// Gives a value that may be read as a cell with that tag.
    pub(super) fn require_tag(&mut self, value: Id, tag: Tag, wanted: bool) -> Path<Id> {
        let value = self.latest(value);
        let condition = self.add(Op::HasTag(tag), &[value]);
        if self.graph.as_flag(condition) == Some(wanted) {
            return Ok(value);
        }
        let token = self.require(condition, wanted)?;
        let value = if wanted { self.refine(value, Type::of(tag.kinds()), token) } else { value };
        Ok(self.add(Op::Refine(Repr::Word, Type::UNTOLD), &[value, token]))
    }

    /// A struct's shape without its bare fields.
    pub(super) fn class_of(&mut self, instance: Id) -> Id {
        let shape = self.load(Location::Identity, &[instance]);
        self.int_with(IntOp::And, shape, Shape::CLASS_MASK.into())
    }

    /// Requires the id in the header of a struct or closure.
    pub(super) fn require_identity(&mut self, object: Id, id: u32) -> Path<Id> {
        let (found, wanted) = (self.load(Location::Identity, &[object]), self.graph.int(id.into()));
        let condition = self.compare(Comparison::Equal, found, wanted);
        let token = self.require(condition, true)?;
        Ok(self.refine(object, Type { kinds: self.kinds(object), id: Some(id) }, token))
    }

    pub(super) fn require_shape(&mut self, value: Id, shape: Shape) -> Path<Id> {
        let value = self.require_kinds(value, shape.kinds())?;
        if shape.declared().is_some() { self.require_identity(value, shape.0) } else { Ok(value) }
    }

    /// Requires that a flag of a header is set, or clear.
    pub(super) fn require_flags(&mut self, location: Location, object: Id, flags: u8, set: bool) -> Path<Id> {
        let all = self.load(location, &[object]);
        let (masked, zero) = (self.int_with(IntOp::And, all, flags.into()), self.graph.int(0));
        let clear = self.compare(Comparison::Equal, masked, zero);
        self.require(clear, !set)
    }

    /// The kinds to expect of a value at a site that has seen some.
    pub(super) fn expected(&self, value: Id, seen: Kinds) -> Kinds {
        let known = self.kinds(value);
        if known.count() == 1 || !known.overlaps(seen) && known.count() <= 2 { known } else { known & seen }
    }

    /// The shapes to expect of a receiver, and whether they are all that the site has seen.
    pub(super) fn expected_shapes(&self, value: Id) -> (Vec<Shape>, bool) {
        let ty = self.graph[value].ty;
        let targets = self.site().shapes.to_vec();
        let builtin =
            aipo_compiler::hir::Kind::ALL.into_iter().find(|kind| ty.kinds.is_only(Kinds::of(*kind)));
        match (builtin.map(Shape::of_kind), ty.id) {
            (_, Some(id)) if ty.kinds == Kinds::STRUCT => (vec![Shape(id)], true),
            (Some(shape), _) if ty.kinds != Kinds::STRUCT => (vec![shape], true),
            _ if targets.len() > aipo_vm::bytecode::MOST_TARGETS => (Vec::new(), false),
            _ => (
                targets
                    .iter()
                    .map(|&id| Shape(id))
                    .filter(|shape| shape.kinds().overlaps(ty.kinds))
                    .collect(),
                true,
            ),
        }
    }

    /// Tests once what every case of a site that has only seen structs would test.
    pub(super) fn assume_struct(&mut self, receiver: Id, cases_cover: bool) -> Path {
        if cases_cover
            && self.scope.trust < Trust::None
            && self.expected(receiver, self.feedback().left.get()) == Kinds::STRUCT
        {
            self.assume_kinds(receiver, Kinds::STRUCT)?;
        }
        Ok(())
    }

    /// Builds an instruction as a series of fast cases. What fails them all leaves, if they `cover`
    /// all that was seen and the feedback is trusted, and otherwise takes the general path.
    pub(super) fn alternatives<Case>(
        &mut self,
        cases: Vec<Case>,
        cover: bool,
        fast: impl FnMut(&mut Self, Case) -> Path,
        general: impl FnOnce(&mut Self) -> Path,
    ) -> Path {
        self.weighted_alternatives(
            cases.into_iter().map(|case| (case, USUAL_CHANCE)).collect(),
            cover,
            fast,
            general,
        )
    }

    /// The same, with how likely each case is to fit once those before it have not.
    pub(super) fn weighted_alternatives<Case>(
        &mut self,
        cases: Vec<(Case, f32)>,
        cover: bool,
        mut fast: impl FnMut(&mut Self, Case) -> Path,
        general: impl FnOnce(&mut Self) -> Path,
    ) -> Path {
        let trust = self.scope.trust;
        let speculates = cover && if cases.is_empty() { trust == Trust::Full } else { trust < Trust::None };
        let (count, pc) = (cases.len(), self.scope.pc);
        for (index, (case, chance)) in cases.into_iter().enumerate() {
            self.scope.fallback = (index + 1 < count || !speculates).then(Vec::new);
            self.scope.chance = if index + 1 < count { chance } else { 0.99 };
            _ = fast(self, case);
            self.scope.pc = pc;
            let failed = self.scope.fallback.take().filter(|edges| !edges.is_empty()).ok_or(Ended)?;
            self.join(failed);
        }
        if speculates { self.exit() } else { general(self) }
    }

    /// What to insist on in a result, given what the site has seen. A check point may insist that
    /// it is no Failure, and so may any site that a single test serves better.
    pub(super) fn expected_result(&self, value: Id, checked: bool) -> Kinds {
        let (known, seen) = (self.kinds(value) - Kinds::SENTINEL, self.feedback().right.get());
        let likely = known & seen;
        let excludes_failure = checked && known.overlaps(Kinds::FAILURE) && !seen.overlaps(Kinds::FAILURE);
        let tested_anyway = excludes_failure || self.kinds(value).overlaps(Kinds::SENTINEL);
        match self.scope.trust {
            Trust::None => known,
            _ if Repr::of(likely).is_some()
                || tested_anyway && likely.count() == 1 && likely != Kinds::FUNCTION =>
            {
                likely
            }
            _ if excludes_failure && known != Kinds::FAILURE && !self.site().irregular.get() => {
                known - Kinds::FAILURE
            }
            _ => known,
        }
    }

    /// Ends an instruction that has only read a value, and so can be run again.
    pub(super) fn loaded(&mut self, dst: Out, checked: bool, value: Id) -> Path {
        self.deliver(dst, checked, value)?;
        self.next()
    }

    /// As `loaded`, but it stays at the instruction.
    pub(super) fn deliver(&mut self, dst: Out, checked: bool, value: Id) -> Path {
        let value = self.assume_kinds(value, self.expected_result(value, checked))?;
        self.store_result(dst, checked, value)
    }

    /// Stores a result, or raises it if it is a Failure at a check point.
    pub(super) fn store_result(&mut self, dst: Out, checked: bool, value: Id) -> Path {
        let value = if checked { self.check(value)? } else { value };
        self.set(dst, value);
        Ok(())
    }

    /// Raises a Failure, and gives any other value.
    pub(super) fn check(&mut self, value: Id) -> Path<Id> {
        if !self.kinds(value).overlaps(Kinds::FAILURE) {
            return Ok(value);
        }
        let is_failure = self.add(Op::Is(Kinds::FAILURE), &[value]);
        let [failed, passed] = self.split(is_failure, if self.site().irregular.get() { 0.3 } else { 0.0 });
        if let Some((edge, token)) = failed {
            self.resume_path(edge);
            let failure = self.refine(value, Type::of(Kinds::FAILURE), token);
            _ = self.raise_anew(failure);
        }
        let (edge, token) = passed.ok_or(Ended)?;
        self.resume_path(edge);
        Ok(self.refine(value, Type::of(Kinds::ANY - Kinds::FAILURE), token))
    }

    /// Calls a helper, which gives a value of the kinds `result` or a sentinel.
    pub(super) fn call_helper(
        &mut self,
        name: &'static str,
        effects: Effects,
        result: Kinds,
        args: &[Id],
    ) -> Id {
        let address = helpers::named(name) as usize;
        self.add(Op::Helper(Helper { name, address, effects, result: result | Kinds::SENTINEL }), args)
    }

    /// Calls a helper that changes nothing. If it faults, the interpreter will fault again.
    pub(super) fn compute(&mut self, name: &'static str, result: Kinds, args: &[Id]) -> Path<Id> {
        let value = self.call_helper(name, Effects::NONE, result, args);
        self.assume_kinds(value, result)
    }

    /// Calls a helper that changes something, but does no harm if this instruction is run again.
    pub(super) fn perform(
        &mut self,
        name: &'static str,
        effects: Effects,
        result: Kinds,
        args: &[Id],
    ) -> Path<Id> {
        self.checkpoint = None;
        let value = self.call_helper(name, effects, result, args);
        let value = self.assume_kinds(value, result);
        self.checkpoint = None;
        value
    }

    /// The context of this scope's frame.
    pub(super) fn scope_context(&mut self) -> Id {
        self.inherit(self.scope.context)
    }

    pub(super) fn inherit(&mut self, inherited: aipo_vm::native::Inherited) -> Id {
        let kept = self.int_with(IntOp::And, Graph::CONTEXT, !i64::from(inherited.cleared));
        let flagged = self.int_with(IntOp::Or, kept, inherited.set.into());
        self.int_with(IntOp::Add, flagged, inherited.added.into())
    }

    /// Tells the next helper which activation it works for.
    pub(super) fn publish_context(&mut self) {
        let context = self.scope_context();
        self.graph.append(
            self.block,
            Op::Store(Location::Runtime(self.addresses.context, Width::Half)),
            &[context],
        );
    }

    pub(super) fn load(&mut self, location: Location, args: &[Id]) -> Id {
        self.add(Op::Load(location, location.repr().kinds()), args)
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: Id, b: Id) -> Id {
        self.add(Op::Compare(comparison), &[a, b])
    }

    pub(super) fn int_with(&mut self, operator: IntOp, a: Id, b: i64) -> Id {
        let b = self.graph.int(b);
        self.add(Op::Int(operator), &[a, b])
    }

    pub(super) fn boxed(&mut self, raw: Id) -> Id {
        self.add(Op::Box, &[raw])
    }

    pub(super) fn int_word(&mut self, int: impl Into<i64>) -> Id {
        self.graph.word(aipo_vm::Value::int(int.into()))
    }
}
