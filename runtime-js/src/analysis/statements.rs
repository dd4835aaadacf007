//! One walk over an instance's body, and the statements in it.
//!
//! Each method gives `None` if control never goes on from what it walked.

use aipo_compiler::hir::{
    Block, Callee, Expr, ExprKind, FuncId, GlobalId, Kind, LocalId, Program, Role, Stmt,
};
use cranelift_entity::SecondaryMap;

use super::conditions::Narrowings;
use super::{Analysis, Facts, InstanceId, Interval, Node, Part, Place, Ty};
use crate::with_stack;

pub struct Walk<'a, 'p> {
    pub analysis: &'a mut Analysis<'p>,
    pub program: &'p Program,
    pub instance: InstanceId,
    pub facts: Facts,
    pub narrowings: Narrowings,
    pub globals_set: u32,
    /// For each enclosing handler, whether a raise reaches it.
    pub handlers: Vec<bool>,
    /// For each enclosing loop, whether a `break` leaves it.
    loops: Vec<bool>,
}

/// Numbers the module variables in the order in which their declarations run.
pub fn declaration_order(program: &Program, main: FuncId) -> SecondaryMap<GlobalId, u32> {
    let mut order = SecondaryMap::new();
    let mut count = 0;
    let mut pending = vec![program.functions[main].body.iter()];
    while let Some(statements) = pending.last_mut() {
        match statements.next() {
            None => drop(pending.pop()),
            Some(Stmt::DefineGlobal(global, _)) => {
                count += 1;
                order[*global] = count;
            }
            Some(Stmt::Eval(expr) | Stmt::Return(expr)) => {
                pending.extend(module_body(program, expr).map(|body| body.iter()))
            }
            Some(_) => {}
        }
    }
    order
}

fn module_body<'p>(program: &'p Program, expr: &Expr) -> Option<&'p Block> {
    match &expr.kind {
        ExprKind::Check(operand) => module_body(program, operand),
        ExprKind::Call(call) => match call.callee {
            Callee::Function(id) if program.functions[id].role == Role::TopLevel => {
                Some(&program.functions[id].body)
            }
            _ => None,
        },
        _ => None,
    }
}

impl<'a, 'p> Walk<'a, 'p> {
    pub fn run(analysis: &'a mut Analysis<'p>, instance: InstanceId) -> Facts {
        let program = analysis.program;
        let function = &program.functions[analysis.instances[instance].function];
        let mut walk = Walk {
            globals_set: analysis.instances[instance].globals_set,
            analysis,
            program,
            instance,
            facts: Facts::default(),
            narrowings: Narrowings::default(),
            handlers: Vec::new(),
            loops: Vec::new(),
        };
        if let Some(itself) = function.itself {
            walk.declare(itself, &Ty::part(Part::Function(instance)));
        }
        if walk.block(&function.body).is_some() {
            walk.give(&Ty::of(Kind::None));
        }
        walk.facts
    }

    pub fn read(&mut self, place: Place) -> Ty {
        let cell = self.analysis.cell(place);
        self.analysis.store.read(cell, self.instance)
    }

    pub fn write(&mut self, place: Place, ty: &Ty) {
        let cell = self.analysis.cell(place);
        self.analysis.store.write(cell, ty);
    }

    pub fn join(&mut self, a: &Ty, b: &Ty) -> Ty {
        self.analysis.store.join(a, b)
    }

    pub fn raise(&mut self) {
        let top_level = self.program.functions[self.function()].role == Role::TopLevel;
        match self.handlers.last_mut() {
            Some(reached) => *reached = true,
            None if top_level => {}
            None => {
                let raised = self.analysis.instances[self.instance].raised;
                self.analysis.store.write(raised, &Ty::of(Kind::Failure));
            }
        }
    }

    /// A check point.
    pub fn check(&mut self, ty: &Ty) -> Option<Ty> {
        if ty.has(Kind::Failure) {
            self.raise();
        }
        reached(ty.without(Kind::Failure))
    }

    pub fn note_global_use(&mut self, node: Node, global: GlobalId) {
        if !(1..=self.globals_set).contains(&self.analysis.declaration_order[global]) {
            self.facts.early.insert(node);
        }
    }

    pub fn function(&self) -> FuncId {
        self.analysis.instances[self.instance].function
    }

    fn give(&mut self, ty: &Ty) {
        let result = self.analysis.instances[self.instance].result;
        self.analysis.store.write(result, ty);
    }

    fn declare(&mut self, local: LocalId, ty: &Ty) {
        let cell = self.analysis.cell(Place::Local(self.instance, local));
        self.analysis.store.write_exactly(cell, ty);
    }

    /// Leaves the narrowings that hold at its end in force.
    pub fn block(&mut self, block: &Block) -> Option<()> {
        block.iter().try_for_each(|stmt| with_stack(|| self.statement(stmt)))
    }

    /// Walks code that may or may not run, so that nothing learnt in it holds afterwards.
    pub fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.narrowings.mark();
        let result = walk(self);
        self.narrowings.undo(mark);
        result
    }

    /// Walks code under a handler, and says whether a raise reaches that.
    pub fn handled<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        self.handlers.push(false);
        let result = self.scoped(walk);
        (result, self.handlers.pop() == Some(true))
    }

    /// Says whether a `break` leaves the loop.
    fn loop_body(&mut self, body: &Block) -> bool {
        self.facts.needs_own_function = true;
        self.loops.push(false);
        self.scoped(|walk| walk.block(body));
        self.loops.pop() == Some(true)
    }

    fn statement(&mut self, stmt: &Stmt) -> Option<()> {
        let node = Node::from(stmt);
        match stmt {
            Stmt::Eval(expr) => drop(self.expr(expr)?),
            Stmt::Let(local, value) => {
                let ty = self.expr(value)?;
                self.declare(*local, &ty);
            }
            Stmt::SetLocal(local, value) => {
                let ty = self.expr(value)?;
                self.write(self.analysis.place_of(self.instance, *local), &ty);
            }
            Stmt::DefineGlobal(global, value) => {
                let ty = self.expr(value)?;
                self.write(Place::Global(*global), &ty);
                self.globals_set = self.globals_set.max(self.analysis.declaration_order[*global]);
            }
            Stmt::SetGlobal(global, value, _) => {
                let ty = self.expr(value)?;
                self.note_global_use(node, *global);
                self.write(Place::Global(*global), &ty);
            }
            Stmt::SetField { object, name, value, .. } => {
                let (object, value) = (self.expr(object)?, self.expr(value)?);
                self.set_field(&object, *name, &value)?;
            }
            Stmt::SetIndex { object, index, value, .. } => {
                let (object, index, value) = (self.expr(object)?, self.expr(index)?, self.expr(value)?);
                self.set_index(&object, &index, &value)?;
            }
            Stmt::If { arms, otherwise } => self.conditional(arms, otherwise)?,
            Stmt::While { condition, body } => {
                let ends = self.scoped(|walk| {
                    let outcomes = walk.condition(condition);
                    let broken = outcomes.if_true.is_some_and(|known| {
                        walk.narrowings.assume(known);
                        walk.loop_body(body)
                    });
                    broken || outcomes.if_false.is_some()
                });
                ends.then_some(())?;
            }
            Stmt::Repeat { count, counter, body } => {
                let count = self.expr(count)?;
                if let Some(counter) = counter {
                    let limit = if count.is(Kind::Int) { count.ints } else { Interval::ANY };
                    self.declare(*counter, &Ty::int(Interval::new(0, (limit.high - 1).max(0))));
                }
                self.loop_body(body);
            }
            Stmt::Each { key, item, operand, body } => {
                let operand = self.expr(operand)?;
                let (keys, items) = self.iterate(node, &operand, key.is_some());
                if !items.is_never() {
                    key.inspect(|&key| self.declare(key, &keys));
                    self.declare(*item, &items);
                    self.loop_body(body);
                }
                self.facts.types.insert(node, items);
            }
            Stmt::Break => {
                *self.loops.last_mut()? = true;
                return None;
            }
            Stmt::Continue => return None,
            Stmt::Return(value) => {
                let ty = self.expr(value)?;
                self.give(&ty);
                return None;
            }
            Stmt::Raise(failure) => {
                self.expr(failure)?;
                self.raise();
                return None;
            }
            Stmt::Attempt { body, failure, handler } => {
                self.facts.needs_own_function = true;
                let (finished, caught) = self.handled(|walk| walk.block(body));
                let recovered = caught.then(|| {
                    failure.inspect(|&local| self.declare(local, &Ty::of(Kind::Failure)));
                    self.scoped(|walk| walk.block(handler))
                });
                finished.or(recovered.flatten())?;
            }
            Stmt::Contract { value, test, .. } => {
                let ty = self.local(*value);
                let passed = ty.filter(|case| case.passes(*test, self.program));
                self.facts.types.insert(node, ty);
                let known = self.narrowing(*value, reached(passed)?);
                self.narrowings.assume(known);
            }
            Stmt::Commit { caught, .. } => self.commit(node, *caught),
            Stmt::Locked { collection, body } => {
                self.expr(collection)?;
                self.block(body)?;
            }
            Stmt::Finally { body, cleanup } => {
                self.scoped(|walk| walk.block(cleanup));
                self.block(body)?;
            }
        }
        Some(())
    }

    fn conditional(&mut self, arms: &[(Expr, Block)], otherwise: &Block) -> Option<()> {
        let start = self.narrowings.mark();
        let mut survivors = 0;
        let mut survivor = Vec::new();
        let mut branch = |walk: &mut Self, block| {
            if walk.block(block).is_some() {
                survivors += 1;
                survivor = if survivors == 1 { walk.narrowings.since(start) } else { Vec::new() };
            }
        };
        let all_may_fail = arms.iter().all(|(condition, body)| {
            let outcomes = self.condition(condition);
            if let Some(known) = outcomes.if_true {
                self.scoped(|walk| {
                    walk.narrowings.assume(known);
                    branch(walk, body);
                });
            }
            outcomes.if_false.map(|known| self.narrowings.assume(known)).is_some()
        });
        if all_may_fail {
            branch(self, otherwise);
        }
        self.narrowings.undo(start);
        self.narrowings.assume(survivor);
        (survivors > 0).then_some(())
    }

    fn commit(&mut self, node: Node, caught: bool) {
        let hooks = &self.program.hooks;
        let Some(hook) = (if caught { hooks.settle } else { hooks.commit }) else { return };
        if self.program.functions[self.function()].journals && !self.read(Place::Journaled).is_never() {
            let result = self.call_hook(node, hook, &[]);
            self.check(&result);
        }
    }
}

pub fn reached(ty: Ty) -> Option<Ty> {
    (!ty.is_never()).then_some(ty)
}
