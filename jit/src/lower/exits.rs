//! Guards, and the code by which they leave.

use aipo_vm::Value;
use aipo_vm::heap::Header;
use aipo_vm::native::{Cause, Exit, ExitFrame, Recipe, Write, leave};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::holdings::Holding;
use crate::ir::{Args, Graph, Id, Location, Op, Repr, State, StateId, Width};
use crate::placement::uses;

/// An exit whose code waits until it is known which values have slots.
pub struct PendingExit {
    state: StateId,
    block: clif::Block,
    /// Those of the values that it needs.
    holdings: Vec<Holding>,
}

/// The recipes of one exit.
#[derive(Default)]
struct Description {
    recipes: Vec<Recipe>,
    positions: FxHashMap<Id, usize>,
    /// The values that its own code stores, after the slots of all others.
    stored: Vec<Id>,
}

impl Lowering<'_> {
    pub(super) fn exit(&mut self, state: StateId) -> clif::Block {
        self.shared_exits.get(&state).copied().unwrap_or_else(|| {
            let (block, needed) = (self.new_block(), self.placement.exit_uses.of(Some(state)));
            let holdings: Vec<Holding> = needed.iter().map(|id| self.holding(*id)).collect();
            needed.iter().for_each(|id| _ = self.existing_slot(*id));
            self.exits.push(PendingExit { state, block, holdings });
            self.shared_exits.insert(state, block);
            block
        })
    }

    pub(super) fn guard(&mut self, id: Id, wanted: bool, state: StateId) {
        let (condition, exit, passed) =
            (self.condition(self.graph[id].args[0]), self.exit(state), self.new_block());
        let bet = self.graph.bets[id].filter(|_| self.graph.states[state].cause == Cause::Hoisted);
        let failed = if bet.is_some() { self.new_block() } else { exit };
        let (holds, fails) = if wanted { (passed, failed) } else { (failed, passed) };
        self.branch(condition, holds, fails);
        if let Some(bet) = bet {
            self.switch_to(failed, true);
            let (bits, address) = (self.int(bet.to_bits() as i64), self.address(self.target.lost_bet));
            self.write(Width::Full, bits, address, 0);
            self.code.ins().jump(exit, &[]);
        }
        self.switch_to(passed, false);
        if let Some((period, countdown)) = self.target.failing_guards {
            let (address, period) = (self.address(countdown), self.int(period.into()));
            let count = self.read(Width::Half, address, 0);
            let count = self.code.ins().iadd_imm_s(count, -1);
            let (next, spared) = (self.code.ins().select(count, count, period), self.new_block());
            self.write(Width::Half, next, address, 0);
            self.code.ins().brif(count, spared, &[], exit, &[]);
            self.switch_to(spared, false);
        }
    }

    /// Writes the task's own frame, but for the registers that still hold what they did.
    pub(super) fn leave_in_place(&mut self, state: StateId) {
        let frame = self.value(Graph::FRAME);
        for (register, value) in uses::changed_registers(self.graph, state) {
            let value = self.value(value);
            self.write(Width::Word, value, frame, 8 * usize::from(register));
        }
        let state = &self.graph.states[state];
        let (slot, instruction) =
            (self.address(self.target.addresses.instruction), self.address(state.in_place.unwrap_or(0)));
        self.write(Width::Full, instruction, slot, 0);
        let stopped = self.int(Value::STOPPED.bits() as i64);
        self.code.ins().return_(&[stopped]);
    }

    fn slot(&mut self, value: Id, description: &mut Description) -> u32 {
        let value = uses::source(self.graph, value);
        let has_register = self.graph[value].block.is_some() && !uses::is_test(self.graph, value);
        has_register.then(|| self.existing_slot(value)).flatten().unwrap_or_else(|| {
            let position =
                description.stored.iter().position(|stored| *stored == value).unwrap_or_else(|| {
                    description.stored.push(value);
                    description.stored.len() - 1
                });
            self.holdings.slot_count + position as u32
        })
    }

    /// Gives the position of a value's recipe.
    fn describe(&mut self, value: Id, description: &mut Description) -> usize {
        let value = self.graph.root(value);
        if let Some(&position) = description.positions.get(&value) {
            return position;
        }
        let node = &self.graph[value];
        let mut parts = || -> Vec<usize> {
            stacker::maybe_grow(32 << 10, 1 << 20, || {
                node.args.iter().map(|part| self.describe(*part, description)).collect()
            })
        };
        let recipe = match node.op {
            Op::Word(constant) => Recipe::Constant(constant),
            Op::Helper(_) if node.block.is_none() => Recipe::Text(parts().split_off(1)),
            Op::Snapshot => Recipe::Snapshot(parts()[0]),
            Op::AllocateDict => Recipe::Dict(parts()),
            Op::Allocate(header) => Recipe::Record(Header::from_bits(header), parts()),
            Op::AllocateList => Recipe::List(parts()),
            Op::Register(register, _) => Recipe::Register(self.slot(Graph::FRAME, description), register),
            Op::Number => {
                Recipe::Number(self.slot(node.args[0], description), self.slot(node.args[1], description))
            }
            Op::Tagged(_) => Recipe::Object(self.slot(node.args[0], description)),
            _ => {
                let stored = if node.op == Op::Box { node.args[0] } else { value };
                let slot = self.slot(stored, description);
                match self.graph[stored].repr {
                    Repr::Int => Recipe::Int(slot),
                    Repr::Float => Recipe::Float(slot),
                    Repr::Bool => Recipe::Bool(slot),
                    Repr::Word | Repr::Token => Recipe::Word(slot),
                }
            }
        };
        description.recipes.push(recipe);
        description.positions.insert(value, description.recipes.len() - 1);
        description.recipes.len() - 1
    }

    fn describe_write(
        &mut self,
        (location, args): &(Location, Args),
        description: &mut Description,
    ) -> Write {
        let value = self.describe(args[args.len() - 1], description);
        match *location {
            Location::Journal { index, depth } => {
                Write::Journal(depth, self.describe(args[0], description), index, value)
            }
            Location::Global(global) => Write::Global(global, value),
            Location::Field { index, .. } => Write::Field(self.describe(args[0], description), index, value),
            _ => Write::Field(self.describe(args[0], description), 0, value),
        }
    }

    /// Also gives the values that its code must store.
    fn describe_exit(&mut self, id: StateId) -> (Exit, Vec<Id>) {
        let (mut description, graph) = (Description::default(), self.graph);
        let (state, context) = (&graph.states[id], self.slot(Graph::CONTEXT, &mut description));
        let result = state.result.map(|result| self.describe(result, &mut description));
        let writes = state.writes.iter().map(|write| self.describe_write(write, &mut description)).collect();
        let frame = |frame: &State| ExitFrame {
            place: frame.place,
            context: frame.context,
            registers: frame
                .registers
                .iter()
                .map(|&(register, value)| (register, self.describe(value, &mut description)))
                .collect(),
        };
        let frames = graph.frames(id).map(frame).collect();
        let (entry, version, Description { recipes, stored, .. }) =
            (self.target.entry, self.target.version, description);
        (Exit { entry, version, cause: state.cause, context, result, frames, writes, recipes }, stored)
    }

    fn take_up(&mut self, exit: &PendingExit) {
        let needed = self.placement.exit_uses.of(Some(exit.state));
        needed.iter().zip(&exit.holdings).for_each(|(id, holding)| self.hold(*id, *holding));
    }

    /// Gives the descriptions that the code points to, and how many slots the function needs.
    pub(super) fn fill_exits(&mut self) -> (Box<[Exit]>, u32) {
        let pending = std::mem::take(&mut self.exits);
        let describe = |exit: &PendingExit| {
            self.take_up(exit);
            self.describe_exit(exit.state)
        };
        let (exits, stored): (Vec<Exit>, Vec<Vec<Id>>) = pending.iter().map(describe).unzip();
        let (exits, tail, first) = (exits.into_boxed_slice(), self.new_block(), self.holdings.slot_count);
        for ((exit, values), pending) in exits.iter().zip(&stored).zip(&pending) {
            self.take_up(pending);
            self.switch_to(pending.block, true);
            for (slot, value) in (first..).zip(values) {
                let value = self.value(*value);
                self.code.ins().stack_store(I64, value, self.slots, 8 * slot as i32);
            }
            let exit = self.address(std::ptr::from_ref(exit) as usize);
            self.code.ins().jump(tail, &[exit.into()]);
        }
        self.switch_to(tail, true);
        let (exit, slots) = (self.new_param(tail, I64), self.code.ins().stack_addr(I64, self.slots, 0));
        let (helper, vm) =
            (self.address(leave as *const () as usize), self.address(self.target.addresses.vm));
        let stopped = self.call_indirect(helper, &[I64, I64, I64], &[vm, exit, slots]);
        self.code.ins().return_(&[stopped]);
        (exits, first + stored.iter().map(Vec::len).max().unwrap_or(0) as u32)
    }
}
