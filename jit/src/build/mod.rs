//! Bytecode and feedback to SSA.
//!
//! The builder runs each function abstractly, in the order of its instructions, with an SSA word in
//! every register. It speculates on the feedback and inlines as it goes. It runs on the program's
//! thread, and the graph that it makes is all that the compiler's thread sees.

mod access;
mod analysis;
mod arithmetic;
mod callees;
mod calls;
mod checks;
mod comparisons;
mod contents;
mod control;
mod counts;
mod indexing;
mod inlining;
mod instructions;
mod interpolation;
mod intrinsics;
mod iteration;
mod journal;
mod lists;
mod splitting;
mod text;
mod wholes;
mod work;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use aipo_compiler::hir::FuncId;
use aipo_vm::bytecode::{Code, Feedback, Out, Place, Reg, Regs, Site, Source};
use aipo_vm::interpreter::Context;
use aipo_vm::kinds::Kinds;
use aipo_vm::native::{Addresses, Cause, Inherited};
use aipo_vm::object::Struct;
use aipo_vm::value::Tag;
use aipo_vm::{Value, Vm};
use analysis::Analysis;
use journal::Journal;
use rustc_hash::FxHashMap;

use crate::ir::{Args, Bet, BlockId, Claim, Comparison, End, Graph, Id, Op, StateId, Type};

/// Larger functions stay interpreted.
const MOST_INSTRUCTIONS: usize = 200_000;
const MOST_REGISTERS: usize = 1_000;
const MOST_NODES: usize = 40_000;

/// A loop that has lost more bets than this makes fewer of the others too.
const MOST_LOST_BETS: usize = 2;
/// Guards that still fail after so many versions have no feedback to learn from.
const MOST_MISSES_AT_A_PLACE: usize = 3;

/// How far a compilation trusts the feedback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// Whatever it has not seen leaves.
    Full,
    /// Code that has not run is compiled too, without assumptions.
    Kinds,
    /// Only a fault leaves.
    None,
}

/// What to compile.
#[derive(Clone)]
pub struct Request {
    pub entry: Place,
    pub trust: Trust,
    /// For an entry inside a function, the kinds that each register has had there.
    pub registers: Vec<Kinds>,
    /// A loop for each earlier version that was replaced because a guard before that loop failed.
    pub missed_loops: Vec<Place>,
    /// The guards before loops that have failed in any entry, each with the place that it left to.
    pub lost_bets: Vec<(Place, Bet)>,
    /// For each version that another guard has replaced, the place that it left to.
    pub missed_places: Vec<Place>,
    /// Whether it may rely on what fields have held.
    pub relies_on_contents: bool,
}

impl Request {
    pub fn first(entry: Place, registers: Vec<Kinds>) -> Request {
        Request {
            entry,
            trust: Trust::Full,
            registers,
            missed_loops: Vec::new(),
            lost_bets: Vec::new(),
            missed_places: Vec::new(),
            relies_on_contents: true,
        }
    }
}

/// A graph, and what was done to make it.
pub struct Built {
    pub graph: Graph,
    pub inlined: Vec<FuncId>,
    /// The name of each kind of instruction in it.
    pub instructions: Vec<&'static str>,
    /// The start of the loop that it leaves to.
    pub outer_loop: Option<usize>,
}

/// The path being built has ended, or gone on somewhere else.
struct Ended;
type Path<T = ()> = Result<T, Ended>;

/// The open end of a path.
#[derive(Clone)]
struct Edge {
    block: BlockId,
    registers: Vec<Id>,
    checkpoint: Option<StateId>,
    journal: Journal,
}

/// A function being built: the one that is entered, or one that is inlined.
struct Scope {
    code: Rc<Code>,
    analysis: Rc<Analysis>,
    registers: Vec<Id>,
    pc: usize,
    /// That of the instruction being built.
    trust: Trust,
    /// The caller, waiting at the call.
    parent: Option<StateId>,
    context: Inherited,
    /// What converts the counts of some instructions to frequencies: the whole function's, and then
    /// those of each loop that has begun.
    scales: Vec<(RangeInclusive<usize>, f32)>,
    /// The paths that lead to instructions not built yet. A flag marks the start of a loop that was
    /// entered in its middle, which is built again, whole, once its end is reached.
    pending: BTreeMap<(usize, bool), (usize, Vec<Edge>)>,
    /// Each loop that has begun: its header, and the registers that are its parameters.
    loops: FxHashMap<usize, (BlockId, Vec<usize>)>,
    /// Where a failed check goes instead of leaving.
    fallback: Option<Vec<Edge>>,
    /// How likely such a check is to pass.
    chance: f32,
    returns: Vec<(Edge, Id)>,
    raises: Vec<(Edge, Id)>,
    /// If only its opening tests are inlined: the paths on which it must be called after all.
    abandoned: Option<Vec<Edge>>,
}

struct Builder<'a> {
    vm: &'a mut Vm,
    addresses: Addresses,
    request: &'a Request,
    /// The instructions that are compiled. An entry at a loop leaves once that loop has ended, unless
    /// frames also resume there.
    reach: RangeInclusive<usize>,
    graph: Graph,
    block: BlockId,
    /// Where guards leave to. It may be some way back, so long as nothing has had an effect since.
    checkpoint: Option<StateId>,
    journal: Journal,
    scope: Scope,
    /// The functions of the scopes around it, outermost first.
    callers: Vec<FuncId>,

    analyses: FxHashMap<FuncId, Rc<Analysis>>,
    work: FxHashMap<FuncId, f32>,
    inlined: Vec<FuncId>,
    inlined_size: usize,
    instructions: Vec<&'static str>,
    /// The most that any call, inlined or not, adds to the context.
    deepest: u32,
    makes_calls: bool,
}

/// Gives `None` for a function that is too large.
pub fn build(vm: &mut Vm, request: &Request) -> Option<Built> {
    let code = vm.code(request.entry.function).ok().filter(|code| fits(code))?;
    let mut graph = Graph::started();
    graph.lost_bets.clone_from(&request.lost_bets);
    let analysis = Rc::new(Analysis::new(&code));
    let registers = vec![graph.word(Value::NONE); code.registers];
    let start = request.entry.pc;
    let is_resumed = code.sites[start].result_before.is_some();
    let reach =
        analysis.loops.get(&start).filter(|_| !is_resumed).map_or(0..=usize::MAX, |own| start..=own.end);
    let around = analysis.loops.iter().filter(|(outer, info)| **outer < start && info.end > *reach.end());
    let outer_loop = around.map(|(outer, _)| *outer).max();
    let mut builder = Builder {
        reach,
        addresses: vm.addresses(),
        vm,
        request,
        graph,
        block: Graph::ENTRY,
        checkpoint: None,
        journal: Journal::default(),
        analyses: FxHashMap::from_iter([(code.function, analysis.clone())]),
        scope: Scope::new(code, analysis, registers, 1.0, request.trust),
        callers: Vec::new(),
        inlined: Vec::new(),
        inlined_size: 0,
        work: FxHashMap::default(),
        instructions: Vec::new(),
        deepest: 0,
        makes_calls: false,
    };
    builder.function();
    let Builder { graph, inlined, instructions, .. } = builder;
    (graph.nodes.len() <= MOST_NODES).then_some(Built { graph, inlined, instructions, outer_loop })
}

fn fits(code: &Code) -> bool {
    code.ops.len() <= MOST_INSTRUCTIONS && code.registers <= MOST_REGISTERS
}

impl Scope {
    fn new(
        code: Rc<Code>,
        analysis: Rc<Analysis>,
        registers: Vec<Id>,
        frequency: f32,
        trust: Trust,
    ) -> Scope {
        Scope {
            scales: vec![(0..=usize::MAX, frequency / code.ops[0].feedback.x.get().max(1) as f32)],
            code,
            analysis,
            registers,
            pc: 0,
            trust,
            parent: None,
            context: Inherited::default(),
            pending: BTreeMap::new(),
            loops: FxHashMap::default(),
            fallback: None,
            chance: 0.5,
            returns: Vec::new(),
            raises: Vec::new(),
            abandoned: None,
        }
    }

    fn frequency_of(&self, count: f32) -> f32 {
        count * self.scales.iter().rfind(|entry| entry.0.contains(&self.pc)).map_or(1.0, |entry| entry.1)
    }
}

impl Builder<'_> {
    fn function(&mut self) {
        let start = self.request.entry.pc;
        let live: Vec<usize> = self.scope.analysis.live_at(start).iter().collect();
        for &register in &live {
            self.scope.registers[register] =
                self.add(Op::Register(register as u16, Kinds::ANY), &[Graph::FRAME]);
        }
        self.scope.pc = start;
        let (limit, entry) = (self.state_after_marker(Cause::Limit), self.state_after_marker(Cause::Entry));
        let body = self.graph.new_block(1.0, false);
        self.block = body;
        for register in live {
            let kinds = self.request.registers.get(register).copied().unwrap_or_default();
            _ = self.guard_like(self.scope.registers[register], kinds, |_| entry);
        }
        if start > 0 || self.vm.routine(self.request.entry.function).depth_step == 0 {
            self.forget_journal();
        }
        self.wait_at((start, false), start);
        self.build_pending();

        self.block = Graph::ENTRY;
        if self.deepest > 0 {
            let ceiling = self.graph.int(i64::from(Context::TOO_DEEP) - i64::from(self.deepest));
            let shallow = self.add(Op::Compare(Comparison::Less), &[Graph::CONTEXT, ceiling]);
            self.add(Op::Guard(true, limit), &[shallow]);
        }
        if self.makes_calls {
            let roomy = self.add(Op::StackHasRoom, &[]);
            self.add(Op::Guard(true, limit), &[roomy]);
        }
        self.graph.blocks[Graph::ENTRY].end = End::Jump(body, Vec::new());
    }

    /// That of the instruction at hand.
    fn local_trust(&self) -> Trust {
        let place = self.checkpoint.map_or(self.place(), |state| self.graph.states[state].place);
        let misses = self.request.missed_places.iter().filter(|missed| **missed == place).count();
        if misses >= MOST_MISSES_AT_A_PLACE { Trust::None } else { self.request.trust }
    }

    fn add(&mut self, op: Op, args: &[Id]) -> Id {
        if let Some(constant) = self.read_constant(op, args) {
            return constant;
        }
        if matches!(op, Op::Store(_) | Op::Call(_) | Op::Shift) {
            self.checkpoint = None;
        }
        let id = self.graph.append(self.block, op, args);
        if let Op::Guard(..) | Op::Load(..) = op {
            let tests_kind = args.first().is_some_and(|test| matches!(self.graph[*test].op, Op::Is(_)));
            let claim = if tests_kind { Claim::Kind } else { Claim::Condition };
            self.graph.bets[id] = Some(Bet { place: self.place(), claim });
        }
        id
    }

    /// A value that something else keeps alive for as long as the code lives.
    fn constant(&mut self, value: Value) -> Id {
        let id = self.graph.word(value);
        let closure = value.as_function().filter(|_| value.has_tag(Tag::CLOSURE));
        // An instance may change back from its bare shape when a field is assigned.
        let is_fixed =
            |it: &Struct| self.vm.program.types[it.type_id()].fields.iter().all(|field| !field.mutable);
        let instance = value.as_struct().filter(|it| it.layout() == it.shape() || is_fixed(it));
        let header_id = instance.map(|it| it.layout().0).or(closure.map(|it| it.id().as_u32()));
        self.graph.nodes[id].ty = Type { kinds: value.kinds(), id: header_id };
        id
    }

    fn new_constant(&mut self, value: Value) -> Id {
        self.vm.keep(value);
        self.constant(value)
    }

    fn kinds(&self, id: Id) -> Kinds {
        self.graph.kinds(id)
    }

    fn get(&self, register: Reg) -> Id {
        self.scope.registers[usize::from(register.0)]
    }

    fn get_all(&self, registers: Regs) -> Args {
        self.scope.registers[registers.range()].into()
    }

    fn fetch(&mut self, source: Source) -> Id {
        match source {
            Source::Reg(register) => self.get(register),
            Source::Constant(value) => self.constant(value),
        }
    }

    fn set(&mut self, register: Out, value: Id) {
        self.scope.registers[usize::from(register.0)] = value;
    }

    fn place(&self) -> Place {
        Place { function: self.scope.code.function, pc: self.scope.pc }
    }

    fn feedback(&self) -> &Feedback {
        &self.scope.code.ops[self.scope.pc].feedback
    }

    fn site(&self) -> &Site {
        &self.scope.code.sites[self.scope.pc]
    }

    fn frequency(&self) -> f32 {
        self.graph.blocks[self.block].frequency
    }
}
