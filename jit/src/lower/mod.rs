//! SSA to Cranelift's IR.

mod calls;
mod exits;
mod memory;
mod values;

use aipo_vm::bytecode::Place;
use aipo_vm::native::{Addresses, Exit};
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData, types};
use cranelift_entity::SecondaryMap;
use cranelift_frontend::FunctionBuilder;
use rustc_hash::{FxHashMap, FxHashSet};

pub use calls::{build_preserving_stub, signature, stub_signature};

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, End, Graph, Id, Op, Repr, StateId};

/// Every address that native code uses is valid and aligned.
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// What a graph's code is for.
#[derive(Clone, Copy)]
pub struct Target {
    pub entry: Place,
    pub version: u32,
    pub addresses: Addresses,
    /// Makes every n-th guard fail, by counting down at the address.
    pub failing_guards: Option<(u32, usize)>,
}

/// The functions that code calls directly.
pub struct Callees {
    pub itself: clif::FuncRef,
    /// Calls a helper of up to two arguments after the `Vm`, and keeps every register.
    pub preserving_stub: clif::FuncRef,
}

/// A condition, as a value that is not 0 exactly if the condition is `when`.
#[derive(Clone, Copy)]
struct Condition {
    value: clif::Value,
    when: bool,
}

struct Lowering<'a> {
    graph: &'a Graph,
    target: Target,
    callees: Callees,
    code: FunctionBuilder<'a>,
    /// For a Bool, `when` says how to read the value.
    values: SecondaryMap<Id, Option<Condition>>,
    blocks: SecondaryMap<BlockId, Option<clif::Block>>,
    exits: FxHashMap<StateId, clif::Block>,
    signatures: FxHashMap<&'static [clif::Type], clif::SigRef>,
    /// Holds the arguments of whatever is called.
    arguments: clif::StackSlot,
    frame: clif::Value,
    context: clif::Value,
    rare: FxHashSet<BlockId>,
    /// The numbers whose words are stored or passed, and the blocks in which they are.
    boxed: FxHashSet<(Id, Option<BlockId>)>,
    /// The block being filled runs seldom.
    cold: bool,
}

fn type_of(repr: Repr) -> clif::Type {
    match repr {
        Repr::Float => types::F64,
        Repr::Bool => types::I8,
        Repr::Word | Repr::Int | Repr::Token => types::I64,
    }
}

/// The blocks to lay out away from the rest: those that few iterations of their loop run.
fn rare_blocks(graph: &Graph, cfg: &Cfg) -> FxHashSet<BlockId> {
    const RARE: f32 = 0.04;
    let mut usual = SecondaryMap::with_default(graph.blocks[Graph::ENTRY].frequency);
    for the_loop in cfg.loops().iter().rev() {
        the_loop.blocks.iter().for_each(|block| usual[*block] = graph.blocks[the_loop.header].frequency);
    }
    let is_rare =
        |block: &BlockId| graph.blocks[*block].cold || graph.blocks[*block].frequency < RARE * usual[*block];
    cfg.order.iter().copied().filter(is_rare).collect()
}

/// Gives the descriptions that the code points to, or `None` if one of them is too large.
pub fn lower<'a>(
    graph: &'a Graph,
    target: Target,
    callees: Callees,
    mut code: FunctionBuilder<'a>,
) -> Option<(FunctionBuilder<'a>, Box<[Exit]>)> {
    let cfg = Cfg::new(graph);
    let (rare, order) = (rare_blocks(graph, &cfg), cfg.order);
    let nodes = order.iter().flat_map(|block| &graph.blocks[*block].nodes).map(|id| &graph[*id]);
    let stored =
        nodes.filter(|node| node.op.is_required() || matches!(node.op, Op::Allocate(_) | Op::AllocateList));
    let words = stored.flat_map(|node| node.args.iter().map(|arg| (&graph[*arg], node.block)));
    let boxed =
        words.filter(|word| word.0.op == Op::Box).map(|(word, block)| (word.args[0], block)).collect();
    let mut blocks = SecondaryMap::new();
    order.iter().for_each(|block| blocks[*block] = Some(code.create_block()));
    let entry = blocks[Graph::ENTRY]?;
    code.append_block_params_for_function_params(entry);
    let &[frame, context] = code.block_params(entry) else { return None };
    let calls = order.iter().flat_map(|block| &graph.blocks[*block].nodes).map(|id| &graph[*id]);
    let most =
        calls.filter(|node| matches!(node.op, Op::Call(_) | Op::Helper(_))).map(|node| node.args.len()).max();
    let slot = clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 8 * most.unwrap_or(0) as u32, 3);
    let mut lowering = Lowering {
        graph,
        target,
        callees,
        arguments: code.create_sized_stack_slot(slot),
        code,
        values: SecondaryMap::new(),
        blocks,
        exits: FxHashMap::default(),
        signatures: FxHashMap::default(),
        frame,
        context,
        rare,
        boxed,
        cold: false,
    };
    for &block in &order {
        for &param in &graph.blocks[block].params {
            let value = lowering.code.append_block_param(lowering.block(block), type_of(graph[param].repr));
            lowering.values[param] = Some(Condition { value, when: true });
        }
    }
    order.into_iter().for_each(|block| lowering.fill(block));
    let exits = lowering.fill_exits()?;
    lowering.code.seal_all_blocks();
    Some((lowering.code, exits))
}

impl Lowering<'_> {
    fn block(&self, block: BlockId) -> clif::Block {
        self.blocks[block].expect("the block is reachable")
    }

    fn fill(&mut self, id: BlockId) {
        let block = &self.graph.blocks[id];
        self.cold = self.rare.contains(&id);
        self.switch_to(self.block(id), false);
        for &node in &block.nodes {
            self.values[node] = self.node(node);
        }
        match &block.end {
            End::Jump(target, args) => {
                let args: Vec<BlockArg> = args.iter().map(|arg| self.value(*arg).into()).collect();
                let target = self.block(*target);
                self.code.ins().jump(target, &args);
            }
            End::Branch(condition, [yes, no]) => {
                let (mut condition, [yes, no]) = (self.condition(*condition), [*yes, *no]);
                // Cranelift lays out the second side of a branch first.
                let holds_mostly = self.graph.blocks[yes].frequency > self.graph.blocks[no].frequency;
                if condition.when == holds_mostly {
                    condition = self.inverted(condition);
                }
                self.branch(condition, self.block(yes), self.block(no));
            }
            End::Return(value) => {
                let value = self.value(*value);
                self.code.ins().return_(&[value]);
            }
            End::Exit(state) if self.graph.states[*state].in_place.is_some() => self.leave_in_place(*state),
            End::Exit(state) => {
                let exit = self.exit(*state);
                self.code.ins().jump(exit, &[]);
            }
            End::Open => unreachable!("the builder ends every block"),
        }
    }

    fn switch_to(&mut self, block: clif::Block, cold: bool) {
        if cold || self.cold {
            self.code.set_cold_block(block);
        }
        self.code.switch_to_block(block);
    }

    fn branch(&mut self, condition: Condition, holds: clif::Block, fails: clif::Block) {
        let (yes, no) = if condition.when { (holds, fails) } else { (fails, holds) };
        self.code.ins().brif(condition.value, yes, &[], no, &[]);
    }

    /// The same condition, as a value that is 0 where it was not.
    fn inverted(&mut self, Condition { value, when }: Condition) -> Condition {
        let dfg = &self.code.func.dfg;
        let value = match dfg.value_def(value).inst().map(|inst| dfg.insts[inst]) {
            Some(clif::InstructionData::IntCompare { cond, args: [a, b], .. }) => {
                self.code.ins().icmp(cond.complement(), a, b)
            }
            Some(clif::InstructionData::FloatCompare { cond, args: [a, b], .. }) => {
                self.code.ins().fcmp(cond.complement(), a, b)
            }
            _ => return Condition { value, when },
        };
        Condition { value, when: !when }
    }

    /// Runs `rare` only if the value is not 0.
    fn seldom(&mut self, value: clif::Value, rare: impl FnOnce(&mut Self)) {
        let (slow, done) = (self.code.create_block(), self.code.create_block());
        self.code.ins().brif(value, slow, &[], done, &[]);
        let cold = std::mem::replace(&mut self.cold, true);
        self.switch_to(slow, true);
        rare(self);
        self.code.ins().jump(done, &[]);
        self.cold = cold;
        self.switch_to(done, false);
    }

    fn int(&mut self, int: i64) -> clif::Value {
        self.code.ins().iconst(types::I64, int)
    }

    fn address(&mut self, address: usize) -> clif::Value {
        self.int(address as i64)
    }

    fn condition(&mut self, id: Id) -> Condition {
        match self.graph[id].op {
            Op::Flag(flag) => {
                Condition { value: self.code.ins().iconst(types::I8, i64::from(flag)), when: true }
            }
            _ => self.values[id].expect("a value is defined before it is used"),
        }
    }

    fn value(&mut self, id: Id) -> clif::Value {
        match self.graph[id].op {
            Op::Word(word) => self.int(word.bits() as i64),
            Op::Integer(int) => self.int(int),
            Op::Real(bits) => self.code.ins().f64const(f64::from_bits(bits)),
            _ => match self.condition(id) {
                Condition { value, when: true } => value,
                Condition { value, when: false } => self.code.ins().bxor_imm_u(value, 1),
            },
        }
    }
}
