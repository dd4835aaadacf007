//! The SSA form that the passes work on.
//!
//! A check is a condition and a [`Op::Guard`] or a branch. What relies on it takes a value from a
//! [`Op::Refine`], which names the check, so anything may move wherever its arguments are defined.
//! Only jumps lead to blocks that have parameters; each side of a branch has no other predecessor.

mod bet;
pub mod cfg;
mod fold;
mod location;
mod op;
mod print;

use aipo_vm::Value;
use aipo_vm::bytecode::Place;
use aipo_vm::kinds::Kinds;
use aipo_vm::native::{Cause, Inherited};
use aipo_vm::value::Shape;
pub use bet::{Bet, Claim};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
pub use location::{Effects, Form, Location, TextPart, Width};
pub use op::{Comparison, FloatOp, Helper, IntOp, Op, Rounding};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A node, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);
entity_impl!(Id, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "b");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateId(u32);
entity_impl!(StateId, "s");

pub type Args = SmallVec<[Id; 4]>;

/// How a value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    /// A tagged `Value`.
    Word,
    /// An Int, or any other 64-bit integer or address.
    Int,
    Float,
    Bool,
    /// Nothing but an order: the result of a check or an effect.
    Token,
}

/// What is known about a word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub kinds: Kinds,
    /// The id in its header: its shape if it is a struct, and its function if it is a closure. A value
    /// of one of the other kinds has none.
    pub id: Option<u32>,
}

impl Type {
    pub const NOTHING: Type = Type::of(Kinds::EMPTY);

    pub const IDENTIFIED: Kinds = Kinds(Kinds::STRUCT.0 | Kinds::FUNCTION.0);
    pub const UNTOLD: Type = Type::of(Kinds(u32::MAX));

    pub const fn of(kinds: Kinds) -> Type {
        Type { kinds, id: None }
    }

    pub fn of_shape(shape: Shape) -> Type {
        Type { kinds: shape.kinds(), id: shape.declared().map(|_| shape.0) }
    }

    pub fn union(self, other: Type) -> Type {
        let id = match [self, other].map(|ty| ty.kinds.overlaps(Type::IDENTIFIED)) {
            [true, true] => self.id.filter(|_| self.id == other.id),
            _ => self.id.or(other.id),
        };
        Type { kinds: self.kinds | other.kinds, id }
    }

    pub fn intersection(self, other: Type) -> Type {
        let conflict = self.id.zip(other.id).is_some_and(|(a, b)| a != b);
        let kinds = (self.kinds & other.kinds) - if conflict { Type::IDENTIFIED } else { Kinds::EMPTY };
        Type { kinds, id: self.id.or(other.id).filter(|_| kinds.overlaps(Type::IDENTIFIED)) }
    }
}

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub args: Args,
    pub repr: Repr,
    pub ty: Type,
    /// `None` for a constant, which is made wherever it is used.
    pub block: Option<BlockId>,
}

/// The interpreter frames that stand for a point in native code.
#[derive(Clone)]
pub struct State {
    pub place: Place,
    pub context: Inherited,
    pub registers: Vec<(u16, Id)>,
    /// The caller, waiting at its call.
    pub parent: Option<StateId>,
    pub cause: Cause,
    /// No guard has left to here, so a pass may make one stricter than it must be.
    pub is_untried: bool,
    /// What the call gave, under [`Cause::Call`].
    pub result: Option<Id>,
    /// The address of the instruction, if the frame is the task's own and is written directly.
    pub in_place: Option<usize>,
    /// The stores that a loop has put off, each with its arguments.
    pub writes: Vec<(Location, Args)>,
}

#[derive(Clone)]
pub enum End {
    Jump(BlockId, Vec<Id>),
    /// To the first block if the condition holds.
    Branch(Id, [BlockId; 2]),
    Return(Id),
    Exit(StateId),
    /// Only while the block is being built.
    Open,
}

impl End {
    pub fn successors(&self) -> &[BlockId] {
        match self {
            End::Jump(target, _) => std::slice::from_ref(target),
            End::Branch(_, targets) => targets,
            End::Return(_) | End::Exit(_) | End::Open => &[],
        }
    }

    pub fn values(&self) -> &[Id] {
        match self {
            End::Jump(_, args) => args,
            End::Branch(value, _) | End::Return(value) => std::slice::from_ref(value),
            End::Exit(_) | End::Open => &[],
        }
    }

    pub fn values_mut(&mut self) -> &mut [Id] {
        match self {
            End::Jump(_, args) => args,
            End::Branch(value, _) | End::Return(value) => std::slice::from_mut(value),
            End::Exit(_) | End::Open => &mut [],
        }
    }
}

#[derive(Clone)]
pub struct Block {
    pub params: Vec<Id>,
    pub nodes: Vec<Id>,
    pub end: End,
    /// How often it runs for each entry, as far as the feedback tells.
    pub frequency: f32,
    pub cold: bool,
    /// On a loop's header.
    pub entry: Option<LoopEntry>,
}

#[derive(Clone, Copy)]
pub struct LoopEntry {
    /// Where a guard that moves before the loop leaves to.
    pub state: StateId,
    /// How many versions such guards have cost, beyond the few that finding the lost bets may take.
    pub misses: u8,
}

/// A struct type whose instances never change, and hold only numbers and the like.
#[derive(Clone)]
pub struct PlainRecord {
    pub ty: Type,
    pub allocation: Op,
    /// The load of each field.
    pub fields: Vec<Op>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: PrimaryMap<Id, Node>,
    /// The first is the entry.
    pub blocks: PrimaryMap<BlockId, Block>,
    pub states: PrimaryMap<StateId, State>,
    /// Where a constant key is looked for first.
    pub key_positions: FxHashMap<Value, u32>,
    pub plain_records: Vec<PlainRecord>,
    /// Closed bounds that a pass has found for a Float.
    pub spans: FxHashMap<Id, [f64; 2]>,
    /// What each guard or load would bet before a loop.
    pub bets: SecondaryMap<Id, Option<Bet>>,
    /// Those that earlier versions have lost, each with the place that it left to.
    pub lost_bets: Vec<(Place, Bet)>,
    constants: FxHashMap<Op, Id>,
}

impl std::ops::Index<Id> for Graph {
    type Output = Node;
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);
    pub const FRAME: Id = Id(0);
    pub const CONTEXT: Id = Id(1);

    /// One with just the start of its entry.
    pub fn started() -> Graph {
        let mut graph = Graph::default();
        graph.new_block(1.0, false);
        [Op::Frame, Op::Context].into_iter().for_each(|op| _ = graph.append(Graph::ENTRY, op, &[]));
        graph
    }

    pub fn new_block(&mut self, frequency: f32, cold: bool) -> BlockId {
        self.blocks.push(Block {
            params: Vec::new(),
            nodes: Vec::new(),
            end: End::Open,
            frequency,
            cold,
            entry: None,
        })
    }

    pub fn new_param(&mut self, block: BlockId, repr: Repr, ty: Type) -> Id {
        let param = self.nodes.push(Node { op: Op::Param, args: Args::new(), repr, ty, block: Some(block) });
        self.blocks[block].params.push(param);
        param
    }

    /// Keeps the parameters at some positions, and the arguments for them.
    pub fn retain_params(&mut self, block: BlockId, predecessors: &[BlockId], keep: impl Fn(usize) -> bool) {
        let retain = |ids: &mut Vec<Id>| {
            let mut positions = 0..;
            ids.retain(|_| positions.next().is_some_and(&keep));
        };
        retain(&mut self.blocks[block].params);
        predecessors.iter().for_each(|from| retain(self.jump_args(*from)));
    }

    /// Those of a block that leads to one with parameters.
    pub fn jump_args(&mut self, block: BlockId) -> &mut Vec<Id> {
        let End::Jump(_, args) = &mut self.blocks[block].end else { unreachable!("only jumps pass values") };
        args
    }

    /// Makes a node without listing it in its block.
    pub fn new_node(&mut self, block: Option<BlockId>, op: Op, args: &[Id]) -> Id {
        let (repr, ty) = (op.repr(), self.infer(op, args));
        self.nodes.push(Node { op, args: args.into(), repr, ty, block })
    }

    /// Appends a node to a block, unless it folds to something that exists.
    pub fn append(&mut self, block: BlockId, op: Op, args: &[Id]) -> Id {
        self.fold(op, args).unwrap_or_else(|| {
            let id = self.new_node(Some(block), op, args);
            self.blocks[block].nodes.push(id);
            id
        })
    }

    fn constant(&mut self, op: Op) -> Id {
        self.constants.get(&op).copied().unwrap_or_else(|| {
            let id = self.new_node(None, op, &[]);
            self.constants.insert(op, id);
            id
        })
    }

    /// Whether an earlier version has left to a state for the same bet.
    pub fn is_lost(&self, bet: Option<Bet>, state: StateId) -> bool {
        bet.is_some_and(|bet| self.lost_bets.contains(&(self.states[state].place, bet)))
    }

    /// Another bet on the instruction that a node came from.
    pub fn bet_on(&self, id: Id, claim: Claim) -> Option<Bet> {
        self.bets[id].map(|bet| Bet { claim, ..bet })
    }

    /// Appends a guard before a loop.
    pub fn append_bet(&mut self, block: BlockId, guard: Op, condition: Id, bet: Option<Bet>) -> Id {
        let id = self.append(block, guard, &[condition]);
        self.bets[id] = bet;
        id
    }

    /// Leaves nothing of a guard or a store but its token.
    pub fn cancel(&mut self, id: Id) {
        (self.nodes[id].op, self.nodes[id].args) = (Op::Anchor, Args::new());
    }

    pub fn word(&mut self, value: Value) -> Id {
        self.constant(Op::Word(value))
    }

    pub fn int(&mut self, int: i64) -> Id {
        self.constant(Op::Integer(int))
    }

    pub fn float(&mut self, float: f64) -> Id {
        self.constant(Op::Real(float.to_bits()))
    }

    pub fn flag(&mut self, flag: bool) -> Id {
        self.constant(Op::Flag(flag))
    }

    pub fn kinds(&self, id: Id) -> Kinds {
        self[id].ty.kinds
    }

    /// The value itself, without what has been learned about it.
    pub fn root(&self, mut id: Id) -> Id {
        while let Op::Refine(..) = self[id].op {
            id = self[id].args[0];
        }
        id
    }

    /// Whether a List is a literal with elements.
    pub fn is_never_packed(&self, list: Id) -> bool {
        let node = &self[self.root(list)];
        node.op == Op::AllocateList && !node.args.is_empty()
    }

    pub fn as_word(&self, id: Id) -> Option<Value> {
        if let Op::Word(value) = self[self.root(id)].op { Some(value) } else { None }
    }

    pub fn as_int(&self, id: Id) -> Option<i64> {
        if let Op::Integer(int) = self[self.root(id)].op { Some(int) } else { None }
    }

    pub fn as_float(&self, id: Id) -> Option<f64> {
        if let Op::Real(bits) = self[id].op { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn as_flag(&self, id: Id) -> Option<bool> {
        if let Op::Flag(flag) = self[id].op { Some(flag) } else { None }
    }

    /// A state and its callers, innermost first.
    pub fn frames(&self, state: StateId) -> impl Iterator<Item = &State> {
        std::iter::successors(Some(&self.states[state]), |state| Some(&self.states[state.parent?]))
    }

    /// Everything that leaving to a state needs.
    pub fn state_values(&self, state: StateId) -> impl Iterator<Item = Id> {
        let held = self
            .frames(state)
            .flat_map(|frame| frame.result.into_iter().chain(frame.registers.iter().map(|entry| entry.1)));
        held.chain(self.states[state].writes.iter().flat_map(|write| write.1.iter().copied()))
    }

    /// The state that a block leaves to, unless it writes the frame itself.
    pub fn exit_of(&self, end: &End) -> Option<StateId> {
        let End::Exit(state) = *end else { return None };
        self.states[state].in_place.is_none().then_some(state)
    }

    /// Rewrites every use of the replaced nodes.
    pub fn substitute(&mut self, replacements: &Replacements) {
        if replacements.0.is_empty() {
            return;
        }
        let rewrite = |id: &mut Id| *id = replacements.resolve(*id);
        self.nodes.values_mut().flat_map(|node| &mut node.args).for_each(rewrite);
        self.blocks.values_mut().flat_map(|block| block.end.values_mut()).for_each(rewrite);
        for state in self.states.values_mut() {
            state.registers.iter_mut().map(|entry| &mut entry.1).chain(&mut state.result).for_each(rewrite);
            state.writes.iter_mut().flat_map(|write| &mut write.1).for_each(rewrite);
        }
    }
}

/// The nodes that a pass has found others for.
#[derive(Default)]
pub struct Replacements(Vec<Option<Id>>);

impl Replacements {
    pub fn insert(&mut self, old: Id, new: Id) {
        self.0.resize(self.0.len().max(old.0 as usize + 1), None);
        self.0[old.0 as usize] = Some(new);
    }

    pub fn resolve(&self, mut id: Id) -> Id {
        while let Some(Some(new)) = self.0.get(id.0 as usize) {
            id = *new;
        }
        id
    }

    /// Rewrites a node's arguments now, ahead of [`Graph::substitute`].
    pub fn apply(&self, node: &mut Node) {
        node.args.iter_mut().for_each(|arg| *arg = self.resolve(*arg));
    }
}
