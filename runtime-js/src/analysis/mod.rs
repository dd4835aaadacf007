//! Whole-program type inference: which values reach each expression, and what each call runs.
//!
//! A function is analysed as one or more *instances*. A library function gets one for each call of
//! it, so that its tests of kinds fold away. An instance is walked again whenever something that it
//! read has grown, and the last walk leaves the facts that the emitter uses. Code without a
//! recorded type is unreachable.

mod call_graph;
mod calls;
mod conditions;
mod expressions;
mod interval;
mod members;
mod operators;
mod signatures;
mod statements;
mod store;
mod ty;

use aipo_compiler::hir::{Expr, FuncId, Function, GlobalId, Kind, LocalId, Program, Stmt, TypeId};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};

pub use calls::{Binding, Dispatch, bind};
pub use interval::Interval;
pub use members::{Member, resolve};
pub use signatures::minds_locks;
pub use store::Contents;
pub use ty::{Case, Part, Ty};

use crate::with_stack;
use statements::Walk;
use store::{Cell, Store};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(u32);
entity_impl!(InstanceId, "instance");

/// A statement or expression, by its address in the program, which does not change meanwhile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(usize);

impl From<&Expr> for Node {
    fn from(expr: &Expr) -> Self {
        // Statements are aligned, so this differs from the statement that starts with the expression.
        Node(std::ptr::from_ref(expr).addr() + 1)
    }
}

impl From<&Stmt> for Node {
    fn from(stmt: &Stmt) -> Self {
        Node(std::ptr::from_ref(stmt).addr())
    }
}

/// Why an instance exists, which with its function identifies it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Any direct call.
    Shared,
    /// Calls through a function value, which pass and return canonical Floats.
    Value,
    /// The closures that an instance makes. They are called as values.
    Closure(InstanceId),
    /// One call in one instance.
    Call(InstanceId, Node),
    /// The calls below a `Call` instance that has used up its share of instances.
    Below(InstanceId),
}

pub struct Instance {
    pub function: FuncId,
    pub purpose: Purpose,
    /// What the last walk found.
    pub facts: Facts,
    /// What follows from the whole call graph.
    pub traits: call_graph::Traits,
    result: Cell,
    /// Has Failure once a raise can leave it.
    raised: Cell,
    /// How many module variables are sure to be set when it starts.
    globals_set: u32,
    /// The number of instances made for calls below it.
    descendants: u32,
    walking: bool,
}

#[derive(Default)]
pub struct Facts {
    pub types: FxHashMap<Node, Ty>,
    /// For a call, a closure, a member read or a statement that runs a hook.
    pub dispatch: FxHashMap<Node, Dispatch>,
    /// The uses of module variables that may come before the declaration has run.
    pub early: FxHashSet<Node>,
    /// It may record a field assignment.
    pub journals: bool,
    edges: Vec<call_graph::Edge>,
    /// It has a closure, a loop or an `attempt`, and so is not inlined.
    needs_own_function: bool,
    /// What it may do itself. [`call_graph::Traits`] adds what its callees may.
    blocks: bool,
    minds_callbacks: bool,
    resizes: bool,
    uses_tasks: bool,
}

/// Where values are kept, other than in containers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Local(InstanceId, LocalId),
    Global(GlobalId),
    Field(TypeId, u32),
    Payloads,
    /// The instances that some journal records.
    Journaled,
    /// What parked tasks are woken with.
    Mail,
}

/// Where containers are made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Node(InstanceId, Node),
    /// The remaining arguments of a variadic function.
    Rest(InstanceId),
    /// Primitives that have no signature.
    Unknown,
}

pub struct Analysis<'p> {
    pub program: &'p Program,
    pub instances: PrimaryMap<InstanceId, Instance>,
    pub main: InstanceId,
    /// The types of which some instance is made under construction.
    pub unfinished: FxHashSet<TypeId>,
    store: Store,
    by_purpose: FxHashMap<(FuncId, Purpose), InstanceId>,
    places: FxHashMap<Place, Cell>,
    origins: FxHashMap<Origin, Contents>,
    /// How many module variables are set once each has been, or 0 if that is not known.
    declaration_order: SecondaryMap<GlobalId, u32>,
}

impl<'p> Analysis<'p> {
    pub fn of(program: &'p Program, main: FuncId) -> Self {
        let mut analysis = Analysis {
            program,
            instances: PrimaryMap::new(),
            main: InstanceId(0),
            unfinished: FxHashSet::default(),
            store: Store::default(),
            by_purpose: FxHashMap::default(),
            places: FxHashMap::default(),
            origins: FxHashMap::default(),
            declaration_order: statements::declaration_order(program, main),
        };
        analysis.main = analysis.instance(main, Purpose::Shared);
        let payloads = analysis.cell(Place::Payloads);
        analysis.store.write(payloads, &Ty::of(Kind::None));
        analysis.enter(analysis.main, 0);
        while let Some(&stale) = analysis.store.stale.last() {
            analysis.refresh(stale);
        }
        call_graph::summarise(&mut analysis);
        analysis
    }

    pub fn type_at(&self, place: Place) -> Ty {
        self.places.get(&place).map_or_else(Ty::never, |&cell| self.store.peek(cell).clone())
    }

    /// What an instance returns, Failures that it raises aside.
    pub fn result(&self, instance: InstanceId) -> &Ty {
        self.store.peek(self.instances[instance].result)
    }

    pub fn raises(&self, instance: InstanceId) -> bool {
        !self.store.peek(self.instances[instance].raised).is_never()
    }

    /// The same for two types if their containers can meet.
    pub fn family_of(&self, ty: &Ty) -> Option<Contents> {
        ty.contents.map(|contents| self.store.root(contents))
    }

    pub fn items_of(&self, list: &Ty) -> Ty {
        list.contents
            .map_or_else(Ty::never, |contents| self.store.peek(self.store.family(contents).items).clone())
    }

    /// Whether the Lists of a type hold their Floats as bare numbers.
    pub fn holds_bare_floats(&self, list: &Ty) -> bool {
        let family = list.contents.map(|contents| self.store.family(contents));
        family.is_some_and(|family| !family.foreign && self.store.peek(family.items).is_bare())
    }

    /// Whether the first element of a List of this type may not be at the start of its array.
    pub fn may_be_shifted(&self, list: &Ty) -> bool {
        list.contents.is_some_and(|contents| self.store.family(contents).shifted)
    }

    /// The instance of a function that its value runs, if the program uses one.
    pub fn value_instance(&self, function: FuncId) -> Option<InstanceId> {
        self.by_purpose.get(&(function, Purpose::Value)).copied()
    }

    /// Where a local that an instance names is kept: with it, or with a function around it.
    pub fn place_of(&self, mut instance: InstanceId, local: LocalId) -> Place {
        while let Purpose::Closure(outer) = self.instances[instance].purpose
            && self.program.functions[self.instances[instance].function].captures.contains(&local)
        {
            instance = outer;
        }
        Place::Local(instance, local)
    }

    fn instance(&mut self, function: FuncId, purpose: Purpose) -> InstanceId {
        *self.by_purpose.entry((function, purpose)).or_insert_with(|| {
            self.instances.push(Instance {
                function,
                purpose,
                facts: Facts::default(),
                traits: call_graph::Traits::default(),
                result: self.store.new_cell(),
                raised: self.store.new_cell(),
                globals_set: u32::MAX,
                descendants: 0,
                walking: false,
            })
        })
    }

    fn cell(&mut self, place: Place) -> Cell {
        *self.places.entry(place).or_insert_with(|| self.store.new_cell())
    }

    fn contents(&mut self, origin: Origin) -> Contents {
        *self.origins.entry(origin).or_insert_with(|| self.store.new_contents())
    }

    /// How many module variables are set once a module's body has run.
    fn globals_set_by(&self, module: &Function) -> u32 {
        let order = |stmt: &Stmt| match stmt {
            Stmt::DefineGlobal(global, _) => self.declaration_order[*global],
            _ => 0,
        };
        module.body.iter().map(order).max().unwrap_or(0)
    }

    /// Notes a call, and brings the callee up to date at once so that the caller can carry on.
    fn enter(&mut self, callee: InstanceId, globals_set: u32) {
        if globals_set < self.instances[callee].globals_set {
            self.instances[callee].globals_set = globals_set;
            self.store.stale.insert(callee);
        }
        self.refresh(callee);
    }

    fn refresh(&mut self, instance: InstanceId) {
        if self.instances[instance].walking {
            return;
        }
        self.instances[instance].walking = true;
        while self.store.stale.remove(&instance) {
            self.instances[instance].facts = with_stack(|| Walk::run(self, instance));
        }
        self.instances[instance].walking = false;
    }
}

impl Instance {
    /// Whether it takes and returns canonical Floats, whatever their types.
    pub fn is_value(&self) -> bool {
        matches!(self.purpose, Purpose::Value | Purpose::Closure(_))
    }

    /// Whether anything calls it. A function value that is only passed around has no facts.
    pub fn is_called(&self) -> bool {
        self.globals_set != u32::MAX
    }
}
