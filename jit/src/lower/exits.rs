//! Guards, and the code by which they leave.

use aipo_vm::Value;
use aipo_vm::heap::Header;
use aipo_vm::native::{Exit, ExitFrame, MOST_EXIT_VALUES, Recipe, leave};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use rustc_hash::FxHashMap;

use super::{Lowering, TRUSTED};
use crate::ir::{Id, Op, Repr, StateId, Width};

/// The recipes of one exit, and the values that its code stores for them.
#[derive(Default)]
struct Description {
    recipes: Vec<Recipe>,
    positions: FxHashMap<Id, usize>,
    stored: Vec<Id>,
}

impl Lowering<'_> {
    pub(super) fn exit(&mut self, state: StateId) -> clif::Block {
        *self.exits.entry(state).or_insert_with(|| self.code.create_block())
    }

    pub(super) fn guard(&mut self, condition: Id, wanted: bool, state: StateId) {
        let (condition, exit, passed) =
            (self.condition(condition), self.exit(state), self.code.create_block());
        let (holds, fails) = if wanted { (passed, exit) } else { (exit, passed) };
        self.branch(condition, holds, fails);
        self.switch_to(passed, false);
        if let Some((period, countdown)) = self.target.failing_guards {
            let (address, period) = (self.address(countdown), self.int(period.into()));
            let count = self.read(Width::Half, address, 0);
            let count = self.code.ins().iadd_imm_s(count, -1);
            let (next, spared) = (self.code.ins().select(count, count, period), self.code.create_block());
            self.write(Width::Half, next, address, 0);
            self.code.ins().brif(count, spared, &[], exit, &[]);
            self.switch_to(spared, false);
        }
    }

    /// Writes the task's own frame, but for the registers that still hold what they did.
    pub(super) fn leave_in_place(&mut self, state: StateId) {
        let state = &self.graph.states[state];
        for &(register, value) in &state.registers {
            if !matches!(self.graph[self.graph.root(value)].op, Op::Register(source, _) if source == register)
            {
                let value = self.value(value);
                self.write(Width::Word, value, self.frame, 8 * usize::from(register));
            }
        }
        let (slot, instruction) =
            (self.address(self.target.addresses.instruction), self.address(state.in_place.unwrap_or(0)));
        self.write(Width::Full, instruction, slot, 0);
        let stopped = self.int(Value::STOPPED.bits() as i64);
        self.code.ins().return_(&[stopped]);
    }

    /// Gives the position of a value's recipe.
    fn describe(&self, value: Id, description: &mut Description) -> usize {
        let value = self.graph.root(value);
        if let Some(&position) = description.positions.get(&value) {
            return position;
        }
        let node = &self.graph[value];
        let mut parts = || {
            stacker::maybe_grow(32 << 10, 1 << 20, || {
                node.args.iter().map(|part| self.describe(*part, description)).collect()
            })
        };
        let recipe = match node.op {
            Op::Word(constant) => Recipe::Constant(constant),
            Op::Allocate(header) if self.values[value].is_none() => {
                Recipe::Record(Header::from_bits(header), parts())
            }
            Op::AllocateList if self.values[value].is_none() => Recipe::List(parts()),
            Op::AllocateDict if self.values[value].is_none() => Recipe::Dict(parts()),
            _ => {
                let (stored, position) =
                    (if node.op == Op::Box { node.args[0] } else { value }, description.stored.len());
                description.stored.push(stored);
                match self.graph[stored].repr {
                    Repr::Int => Recipe::Int(position),
                    Repr::Float => Recipe::Float(position),
                    Repr::Bool => Recipe::Bool(position),
                    Repr::Word | Repr::Token => Recipe::Word(position),
                }
            }
        };
        description.recipes.push(recipe);
        description.positions.insert(value, description.recipes.len() - 1);
        description.recipes.len() - 1
    }

    fn describe_exit(&self, state: StateId) -> (Exit, Vec<Id>) {
        let mut description = Description::default();
        let result = self.graph.states[state].result.map(|result| self.describe(result, &mut description));
        let frame = |frame: &crate::ir::State| ExitFrame {
            place: frame.place,
            context: frame.context,
            registers: frame
                .registers
                .iter()
                .map(|&(register, value)| (register, self.describe(value, &mut description)))
                .collect(),
        };
        let frames = self.graph.frames(state).map(frame).collect();
        let (entry, version, cause) =
            (self.target.entry, self.target.version, self.graph.states[state].cause);
        (Exit { entry, version, cause, result, frames, recipes: description.recipes }, description.stored)
    }

    /// Gives the descriptions that the code points to, or `None` if one of them is too large.
    pub(super) fn fill_exits(&mut self) -> Option<Box<[Exit]>> {
        let mut blocks: Vec<(StateId, clif::Block)> = self.exits.drain().collect();
        blocks.sort_by_key(|entry| entry.1);
        let (exits, stored): (Vec<Exit>, Vec<Vec<Id>>) =
            blocks.iter().map(|entry| self.describe_exit(entry.0)).unzip();
        let (exits, tail) = (exits.into_boxed_slice(), self.code.create_block());
        for ((exit, values), (state, block)) in exits.iter().zip(stored).zip(blocks) {
            if values.len() > MOST_EXIT_VALUES {
                return None;
            }
            self.cold = true;
            self.switch_to(block, true);
            self.graph.states[state].writes.iter().for_each(|(location, args)| self.store(*location, args));
            let transfer = self.address(self.target.addresses.transfer);
            for (position, value) in values.into_iter().enumerate() {
                let value = self.value(value);
                self.code.ins().store(TRUSTED, value, transfer, 8 * position as i32);
            }
            let exit = self.address(std::ptr::from_ref(exit) as usize);
            self.code.ins().jump(tail, &[exit.into()]);
        }
        self.switch_to(tail, true);
        let exit = self.code.append_block_param(tail, I64);
        let (helper, vm) =
            (self.address(leave as *const () as usize), self.address(self.target.addresses.vm));
        let stopped = self.call_indirect(helper, &[I64, I64, I32], &[vm, exit, self.context]);
        self.code.ins().return_(&[stopped]);
        Some(exits)
    }
}
