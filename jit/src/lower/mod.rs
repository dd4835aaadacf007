//! SSA to Cranelift's IR.

mod calls;
mod exits;
mod holdings;
mod memory;
mod tables;
mod text;
mod values;

use aipo_vm::bytecode::Place;
use aipo_vm::native::{Addresses, Exit};
pub use calls::{build_preserving_stub, signature, stub_signature};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData, types};
use cranelift_entity::SecondaryMap;
use exits::PendingExit;
use holdings::{Arrival, Holdings};
use rustc_hash::FxHashMap;

use crate::ir::{BlockId, End, Graph, Id, Op, Repr, StateId};
use crate::placement::{Placement, uses};

/// In bytes. It must be well within the reserve that the check on the native stack leaves.
const LARGEST_FRAME: u32 = 24 << 10;
/// A block that fewer of its loop's iterations run is laid out away from the rest.
const RARE: f32 = 0.04;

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
    /// Where a guard before a loop writes its bet as it fails.
    pub lost_bet: usize,
}

/// The functions that code calls directly.
pub struct Callees {
    pub itself: clif::FuncRef,
    /// Calls the helper that the transfer area names, and keeps every register.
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
    placement: &'a Placement,
    target: Target,
    callees: Callees,
    code: FuncCursor<'a>,
    blocks: SecondaryMap<BlockId, Option<clif::Block>>,
    arrivals: SecondaryMap<BlockId, Vec<Arrival>>,
    holdings: Holdings,
    exits: Vec<PendingExit>,
    /// The exits that another guard may take too, as no value has been given up since.
    shared_exits: FxHashMap<StateId, clif::Block>,
    signatures: FxHashMap<&'static [clif::Type], clif::SigRef>,
    /// Holds the arguments of whatever is called.
    arguments: clif::StackSlot,
    /// Holds the values that are not in registers.
    slots: clif::StackSlot,
    block: BlockId,
    frequency: f32,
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

/// Gives the descriptions that the code points to, or `None` if its frame would be too large.
pub fn lower(
    graph: &mut Graph,
    target: Target,
    callees: Callees,
    function: &mut clif::Function,
) -> Option<Box<[Exit]>> {
    let placement = Placement::of(graph);
    let (graph, order) = (&*graph, &placement.cfg.order);
    let mut blocks = SecondaryMap::new();
    order.iter().for_each(|block| blocks[*block] = Some(function.dfg.make_block()));
    let nodes = order.iter().flat_map(|block| &graph.blocks[*block].nodes).map(|id| &graph[*id]);
    let calls = nodes.filter(|node| matches!(node.op, Op::Call(_) | Op::Helper(_)));
    let [arguments, slots] = [calls.map(|node| node.args.len()).max().unwrap_or(0), 0].map(|words| {
        function.create_sized_stack_slot(clif::StackSlotData::new(
            clif::StackSlotKind::ExplicitSlot,
            8 * words as u32,
            3,
        ))
    });
    let mut lowering = Lowering {
        graph,
        placement: &placement,
        target,
        callees,
        code: FuncCursor::new(function),
        blocks,
        arrivals: SecondaryMap::new(),
        holdings: Holdings::default(),
        exits: Vec::new(),
        shared_exits: FxHashMap::default(),
        signatures: FxHashMap::default(),
        arguments,
        slots,
        block: Graph::ENTRY,
        frequency: 1.0,
        cold: false,
    };
    order.iter().for_each(|block| lowering.fill(*block));
    let (exits, slot_count) = lowering.fill_exits();
    function.sized_stack_slots[slots].size = 8 * slot_count;
    (function.fixed_stack_size() <= LARGEST_FRAME).then_some(exits)
}

impl Lowering<'_> {
    fn clif_block(&self, block: BlockId) -> clif::Block {
        self.blocks[block].expect("the block is reachable")
    }

    fn new_block(&mut self) -> clif::Block {
        self.code.func.dfg.make_block()
    }

    fn new_param(&mut self, block: clif::Block, ty: clif::Type) -> clif::Value {
        self.code.func.dfg.append_block_param(block, ty)
    }

    fn fill(&mut self, id: BlockId) {
        let (block, usual) =
            (&self.graph.blocks[id], self.graph.blocks[self.placement.nesting.header(id)].frequency);
        self.cold = block.cold || block.frequency < RARE * usual;
        self.enter(id);
        for &node in &block.nodes {
            self.node(node).inspect(|value| self.define(node, *value));
        }
        match &block.end {
            End::Jump(target, args) => {
                let mut args: Vec<BlockArg> = args.iter().map(|arg| self.value(*arg).into()).collect();
                if self.placement.cfg.is_back_edge(id, *target) {
                    args.extend(
                        self.residents(*target).to_vec().into_iter().map(|id| BlockArg::from(self.fetch(id))),
                    );
                    let header = self.clif_block(*target);
                    self.code.ins().jump(header, &args);
                } else {
                    self.arrive(*target, Some(args));
                }
            }
            End::Branch(condition, [yes, no]) => {
                let (mut condition, [yes, no]) = (self.condition(*condition), [*yes, *no]);
                // Cranelift lays out the second side of a branch first.
                let holds_mostly = self.graph.blocks[yes].frequency > self.graph.blocks[no].frequency;
                if condition.when == holds_mostly {
                    condition = self.inverted(condition);
                }
                self.branch(condition, self.clif_block(yes), self.clif_block(no));
                self.arrive(yes, None);
                self.arrive(no, None);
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
        self.code.func.layout.append_block(block);
        if cold || self.cold {
            self.code.func.layout.set_cold(block);
        }
        self.code.goto_bottom(block);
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
        let (slow, done) = (self.new_block(), self.new_block());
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
        if uses::is_test(self.graph, id) {
            self.test(id)
        } else {
            Condition { value: self.value(id), when: true }
        }
    }

    fn value(&mut self, id: Id) -> clif::Value {
        let id = uses::source(self.graph, id);
        match self.graph[id].op {
            Op::Word(word) => self.int(word.bits() as i64),
            Op::Integer(int) => self.int(int),
            Op::Real(bits) => self.code.ins().f64const(f64::from_bits(bits)),
            Op::Flag(flag) => self.code.ins().iconst(types::I8, i64::from(flag)),
            _ if uses::is_test(self.graph, id) => match self.test(id) {
                Condition { value, when: true } => value,
                Condition { value, when: false } => self.code.ins().bxor_imm_u(value, 1),
            },
            _ => self.fetch(id),
        }
    }
}
