//! Paths: splitting them, joining them, and closing loops.

use aipo_vm::Value;
use aipo_vm::bytecode::{Instr, Target};
use aipo_vm::kinds::Kinds;
use aipo_vm::native::Cause;

use super::analysis::LoopInfo;
use super::{Builder, Edge, Ended, MOST_LOST_BETS, MOST_NODES, Path, Trust};
use crate::ir::{End, Id, Location, LoopEntry, Op, Repr, Type, Width};

/// It keeps the frequencies of a deep nest of loops finite.
const MOST_FREQUENT: f32 = 1e15;

/// One side of a split, with the token that stands for its condition.
pub(super) type Side = Option<(Edge, Id)>;

impl Builder<'_> {
    /// Builds the scope's instructions for as long as some path leads to one.
    pub(super) fn build_pending(&mut self) {
        while let Some((_, (pc, edges))) = self.scope.pending.pop_first() {
            if self.graph.nodes.len() > MOST_NODES {
                return;
            }
            for group in self.groups_of(pc, edges) {
                self.scope.pc = pc;
                self.join(group);
                if self.scope.analysis.loops.contains_key(&pc) && self.scope.abandoned.is_none() {
                    self.begin_loop();
                }
                (self.scope.fallback, self.scope.trust) = (None, self.local_trust());
                _ = self.instruction();
            }
        }
    }

    /// Leaves the current path open, to be resumed later.
    pub(super) fn suspend_path(&mut self) -> Edge {
        let registers = std::mem::take(&mut self.scope.registers);
        Edge {
            block: self.block,
            registers,
            checkpoint: self.checkpoint.take(),
            journal: std::mem::take(&mut self.journal),
        }
    }

    pub(super) fn resume_path(&mut self, edge: Edge) {
        (self.block, self.scope.registers, self.checkpoint) = (edge.block, edge.registers, edge.checkpoint);
        self.journal = edge.journal;
    }

    pub(super) fn wait_at(&mut self, key: (usize, bool), pc: usize) {
        let edge = self.suspend_path();
        self.scope.pending.entry(key).or_insert((pc, Vec::new())).1.push(edge);
    }

    pub(super) fn next(&mut self) -> Path {
        self.go_to(self.scope.pc + 1)
    }

    pub(super) fn jump(&mut self, target: Target) -> Path {
        self.go_to(target.from(self.scope.pc))
    }

    pub(super) fn go_to(&mut self, mut pc: usize) -> Path {
        let mut from = self.scope.pc;
        while pc > from
            && let Some(next) = self.pass_freely(pc)
        {
            self.note_compiled(self.scope.code.ops[pc].instr);
            (from, pc) = (pc, next);
        }
        if let (Instr::Return { src }, Some(_)) = (self.scope.code.ops[pc].instr, self.scope.parent) {
            // Each result goes back on its own, so that the caller may fold what it does with it.
            return self.leave_with(self.get(src));
        } else if self.scope.parent.is_none() && !self.reach.contains(&pc) {
            let state = self.state_at(pc, Cause::Limit);
            return self.exit_to(state);
        } else if pc > from {
            self.wait_at((pc, false), pc);
        } else if let Some((header, registers)) = self.scope.loops.get(&pc).cloned() {
            self.store_journal();
            let args = registers.iter().map(|&register| self.scope.registers[register]).collect();
            self.graph.blocks[self.block].end = End::Jump(header, args);
        } else {
            self.wait_at((self.scope.analysis.loops[&pc].end, true), pc);
        }
        Err(Ended)
    }

    /// Runs an instruction that needs no code on this path, which then need not be joined with others
    /// first, and gives the next one.
    fn pass_freely(&mut self, pc: usize) -> Option<usize> {
        let (holds, when, target) = match self.scope.code.ops[pc].instr {
            Instr::Move { dst, src } => {
                self.set(dst, self.get(src));
                return Some(pc + 1);
            }
            Instr::Check { src } => {
                return (!self.kinds(self.get(src)).overlaps(Kinds::FAILURE)).then_some(pc + 1);
            }
            Instr::Jump { target } => (true, true, target),
            Instr::JumpIf { when, src, target } => {
                (self.graph.as_word(self.get(src))?.as_bool()?, when, target)
            }
            Instr::JumpIfKind { when, src, target, kinds } => {
                let known = self.kinds(self.get(src));
                let certain = known.is_only(kinds) || !known.overlaps(kinds);
                (certain.then_some(known.is_only(kinds))?, when, target)
            }
            _ => return None,
        };
        Some(if holds == when { target.from(pc) } else { pc + 1 })
    }

    /// Makes the paths one, in which each live register has one value.
    pub(super) fn join(&mut self, mut edges: Vec<Edge>) {
        if edges.len() == 1 {
            return self.resume_path(edges.remove(0));
        }
        if edges.iter().any(|edge| !edge.journal.agrees_with(&edges[0].journal)) {
            let store = |edge| {
                self.resume_path(edge);
                self.store_journal();
                self.suspend_path()
            };
            edges = edges.into_iter().map(store).collect();
        }
        let mut journal = edges[0].journal.clone();
        edges.iter().for_each(|edge| journal.merge(&edge.journal));
        let blocks = || edges.iter().map(|edge| &self.graph.blocks[edge.block]);
        let (frequency, cold) =
            (blocks().map(|block| block.frequency).sum(), blocks().all(|block| block.cold));
        let block = self.graph.new_block(frequency, cold);
        let mut registers = vec![self.graph.word(Value::NONE); self.scope.code.registers];
        let mut varying = Vec::new();
        for register in self.scope.analysis.clone().live_at(self.scope.pc).iter() {
            let values = || edges.iter().map(|edge| edge.registers[register]);
            let common = values().map(Some).reduce(|a, b| self.common_value(a?, b?)).flatten();
            registers[register] = common.unwrap_or_else(|| {
                varying.push(register);
                let ty = values().map(|value| self.graph[value].ty).fold(Type::NOTHING, Type::union);
                self.graph.new_param(block, Repr::Word, ty)
            });
        }
        for edge in &edges {
            let args = varying.iter().map(|&register| edge.registers[register]).collect();
            self.graph.blocks[edge.block].end = End::Jump(block, args);
        }
        self.resume_path(Edge { block, registers, checkpoint: None, journal });
    }

    /// The value that two others both refine.
    fn common_value(&self, a: Id, b: Id) -> Option<Id> {
        let unrefined =
            |id: &Id| matches!(self.graph[*id].op, Op::Refine(..)).then(|| self.graph[*id].args[0]);
        let chain = |id| std::iter::successors(Some(id), unrefined);
        chain(a).find(|candidate| chain(b).any(|other| other == *candidate))
    }

    fn begin_loop(&mut self) {
        if self.vm.program.functions[self.scope.code.function].journals {
            self.forget_journal();
        } else {
            self.store_journal();
        }
        let (pc, analysis) = (self.scope.pc, self.scope.analysis.clone());
        let misses = self.request.missed_loops.iter().filter(|place| **place == self.place()).count();
        let misses = if self.request.trust == Trust::None {
            u8::MAX
        } else {
            misses.saturating_sub(MOST_LOST_BETS) as u8
        };
        let entry = LoopEntry { state: self.state_after_marker(Cause::Hoisted), misses };
        let LoopInfo { end, assigned, trips } = &analysis.loops[&pc];
        let frequency = (self.frequency() * trips.max(1.0)).min(MOST_FREQUENT);
        self.scope.scales.push((pc..=*end, frequency / self.feedback().x.get().max(1) as f32));
        let header =
            self.graph.new_block(frequency.max(2.0 * self.frequency()), self.graph.blocks[self.block].cold);
        self.graph.blocks[header].entry = Some(entry);

        let registers: Vec<usize> =
            analysis.live_at(pc).iter().filter(|&register| assigned.contains(register)).collect();
        let mut args = Vec::new();
        for &register in &registers {
            let param = self.graph.new_param(header, Repr::Word, Type::of(Kinds::ANY));
            args.push(std::mem::replace(&mut self.scope.registers[register], param));
        }
        self.graph.blocks[self.block].end = End::Jump(header, args);
        self.scope.loops.insert(pc, (header, registers));
        (self.block, self.checkpoint) = (header, None);
    }

    /// Ends the path in a branch, and gives the sides on which the condition holds and does not.
    /// `likelihood` is that of the first.
    pub(super) fn split(&mut self, condition: Id, likelihood: f32) -> [Side; 2] {
        if let Some(holds) = self.graph.as_flag(condition) {
            let token = self.add(Op::Anchor, &[]);
            let side = Some((self.suspend_path(), token));
            return if holds { [side, None] } else { [None, side] };
        }
        let (from, frequency, cold) = (self.block, self.frequency(), self.graph.blocks[self.block].cold);
        let blocks = [likelihood, 1.0 - likelihood]
            .map(|share| self.graph.new_block(frequency * share, cold || share == 0.0));
        self.graph.blocks[from].end = End::Branch(condition, blocks);
        blocks.map(|block| {
            let edge = Edge {
                block,
                registers: self.scope.registers.clone(),
                checkpoint: None,
                journal: self.journal.clone(),
            };
            Some((edge, self.graph.append(block, Op::Anchor, &[])))
        })
    }

    /// Builds each side that can happen. `build` gets whether the condition holds, and its token.
    pub(super) fn each_side(
        &mut self,
        sides: [Side; 2],
        mut build: impl FnMut(&mut Self, bool, Id) -> Path,
    ) -> Path {
        for (holds, side) in [true, false].into_iter().zip(sides) {
            if let Some((edge, token)) = side {
                self.resume_path(edge);
                _ = build(self, holds, token);
            }
        }
        Err(Ended)
    }

    /// Splits for a jump instruction, which is taken if the condition is `when`. A side that has
    /// never run is left to the interpreter.
    pub(super) fn split_by_counts(&mut self, condition: Id, when: bool) -> [Side; 2] {
        let (taken, passed) = (self.feedback().x.get() as f32, self.feedback().y.get() as f32);
        let (holds, fails) = if when { (taken, passed) } else { (passed, taken) };
        // A guard at a loop's end would keep the last iteration's values alive beside the next one's.
        let pc = self.scope.pc;
        let repeats =
            taken > 0.0 && self.scope.code.ops[pc].instr.target().is_some_and(|to| to.from(pc) <= pc);
        let prunes = self.scope.trust == Trust::Full && self.graph.as_flag(condition).is_none() && !repeats;
        if prunes && (holds == 0.0) != (fails == 0.0) {
            let state = self.checkpoint();
            let token = self.add(Op::Guard(holds > 0.0, state), &[condition]);
            let side = Some((self.suspend_path(), token));
            return if holds > 0.0 { [side, None] } else { [None, side] };
        }
        let sides = self.split(condition, (holds + 0.5) / (holds + fails + 1.0));
        for (side, count) in sides.iter().zip([holds, fails]) {
            if let Some((edge, _)) = side.as_ref().filter(|(edge, _)| edge.block != self.block && count > 0.0)
            {
                self.graph.blocks[edge.block].frequency = self.scope.frequency_of(count);
            }
        }
        sides
    }

    /// A conditional jump. `learn` notes what the condition shows on each side.
    pub(super) fn branch_and(
        &mut self,
        condition: Id,
        (when, target): (bool, Target),
        mut learn: impl FnMut(&mut Self, bool, Id),
    ) -> Path {
        let sides = self.split_by_counts(condition, when);
        self.each_side(sides, |this, holds, token| {
            learn(this, holds, token);
            if holds == when { this.jump(target) } else { this.next() }
        })
    }

    pub(super) fn branch(&mut self, condition: Id, jump: (bool, Target)) -> Path {
        self.branch_and(condition, jump, |_, _, _| {})
    }

    /// Branches on whether a value is of some kinds, and refines it on both sides.
    pub(super) fn branch_on_kinds(&mut self, value: Id, kinds: Kinds, jump: (bool, Target)) -> Path {
        let condition = self.add(Op::Is(kinds), &[value]);
        self.branch_and(condition, jump, |this, holds, token| {
            this.refine(value, Type::of(if holds { kinds } else { Kinds::ANY - kinds }), token);
        })
    }

    pub(super) fn leave_with(&mut self, result: Id) -> Path {
        if self.scope.parent.is_some() {
            let edge = self.suspend_path();
            self.scope.returns.push((edge, result));
        } else {
            self.store_journal();
            self.graph.blocks[self.block].end = End::Return(result);
        }
        Err(Ended)
    }

    pub(super) fn raise(&mut self, failure: Id) -> Path {
        if let Some(pad) = self.scope.code.pad_at(self.scope.pc) {
            self.set(pad.failure.into(), failure);
            return self.go_to(pad.pc);
        }
        if self.scope.parent.is_some() {
            let edge = self.suspend_path();
            self.scope.raises.push((edge, failure));
            return Err(Ended);
        }
        self.add(Op::Store(Location::Runtime(self.addresses.raised, Width::Word)), &[failure]);
        let raised = self.graph.word(Value::RAISED);
        self.leave_with(raised)
    }

    /// Raises a Failure that was a value until here, which gives it an origin if it has none.
    pub(super) fn raise_anew(&mut self, failure: Id) -> Path {
        let origin = self.vm.origin(self.place());
        let made = &self.graph[self.graph.root(failure)];
        let has_origin = matches!(made.op, Op::Allocate(_)) && self.kinds(made.args[2]) == Kinds::INT;
        if origin.is_none() || has_origin {
            return self.raise(failure);
        }
        let recorded = self.add(Op::Load(Location::Origin, Kinds::NONE | Kinds::INT), &[failure]);
        let missing = self.add(Op::Is(Kinds::NONE), &[recorded]);
        let sides = self.split(missing, 0.5);
        self.each_side(sides, |this, missing, _| {
            if missing {
                let origin = this.graph.word(origin);
                this.add(Op::Store(Location::Origin), &[failure, origin]);
            }
            this.raise(failure)
        })
    }
}
