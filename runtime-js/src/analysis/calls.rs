//! Which instances a call runs, and how its arguments reach them.

use aipo_compiler::hir::{Call, CallMode, Callee, FuncId, Function, Kind, Role, Symbol};

use super::call_graph::{Edge, Link};
use super::statements::{Walk, reached};
use super::{Case, InstanceId, Member, Node, Origin, Part, Place, Purpose, Ty, resolve};

/// How far the copying of library functions goes below one call, and in all.
const MOST_NESTED_COPIES: usize = 6;
const MOST_COPIES_PER_CALL: u32 = 64;
const MOST_COPIES: usize = 50_000;

pub enum Dispatch {
    Direct(InstanceId),
    /// The method that each group of receivers runs. Other receivers are Failures or lack it.
    Methods(Vec<(Ty, InstanceId)>),
    /// The callee is a value of this type, and runs one of these instances.
    Value(Ty, Vec<InstanceId>),
}

/// Where a parameter's value comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Argument(usize),
    Absent,
    /// A List of the arguments from this one on.
    Rest(usize),
}

/// Binds arguments to the parameters after the first `bound`, as `bindArguments` does at run time.
/// Gives `None` if the call faults.
pub fn bind(
    function: &Function,
    bound: usize,
    count: usize,
    names: &[Option<Symbol>],
) -> Option<Vec<Binding>> {
    let params = &function.params[bound..];
    let fixed = params.len() - usize::from(function.variadic);
    if count > fixed && !function.variadic {
        return None;
    }
    let names = if function.role == Role::Library { &[] } else { names };
    let mut bindings = vec![Binding::Absent; fixed];
    let mut after_named = false;
    for argument in 0..count.min(fixed) {
        let position = match names.get(argument).copied().flatten() {
            Some(name) => params.iter().position(|param| param.name == Some(name))?,
            None if after_named => fixed - 1,
            None => argument,
        };
        after_named |= names.get(argument).is_some_and(Option::is_some);
        if std::mem::replace(&mut bindings[position], Binding::Argument(argument)) != Binding::Absent {
            return None;
        }
    }
    let complete =
        bindings.iter().zip(params).all(|(&binding, param)| binding != Binding::Absent || param.optional);
    bindings.extend(function.variadic.then_some(Binding::Rest(fixed.min(count))));
    complete.then_some(bindings)
}

/// One call's arguments, and how it is made.
struct Site<'c> {
    node: Node,
    args: &'c [Ty],
    names: &'c [Option<Symbol>],
    checks_arguments: bool,
    mode: CallMode,
}

impl Site<'_> {
    /// The arguments with which a function runs, or `None` if one is always a Failure.
    fn arguments_for(&self, function: &Function) -> Option<Vec<Ty>> {
        let checks = self.checks_arguments && !function.accepts_failures;
        self.args
            .iter()
            .map(|arg| reached(if checks { arg.without(Kind::Failure) } else { arg.clone() }))
            .collect()
    }
}

impl Walk<'_, '_> {
    pub fn call(&mut self, node: Node, call: &Call) -> Option<Ty> {
        let callee = match &call.callee {
            Callee::Function(_) => Ty::never(),
            Callee::Value(callee) | Callee::Method(callee, _) => self.expr(callee)?,
        };
        let args = self.exprs(&call.args)?;
        let Call { names, checks_arguments, mode, .. } = call;
        let site = Site { node, args: &args, names, checks_arguments: *checks_arguments, mode: *mode };
        let result = match call.callee {
            Callee::Function(function) => self.call_directly(&site, function),
            Callee::Value(_) => self.call_value(&site, callee),
            Callee::Method(_, name) => self.call_method(&site, &callee, name),
        };
        // The library never lets its marker out.
        let is_user = matches!(self.program.functions[self.function()].role, Role::User | Role::TopLevel);
        let result = result.filter(|case| !is_user || case != Case::Absent);
        let refused = call.checks_arguments && args.iter().any(|arg| arg.has(Kind::Failure));
        Some(if refused { result.union(&Ty::of(Kind::Failure)) } else { result })
    }

    pub fn call_hook(&mut self, node: Node, hook: FuncId, args: &[Ty]) -> Ty {
        self.call_directly(
            &Site { node, args, names: &[], checks_arguments: false, mode: CallMode::Plain },
            hook,
        )
    }

    fn call_directly(&mut self, site: &Site, function: FuncId) -> Ty {
        let callee = self.instance_for(site.node, function);
        self.facts.dispatch.insert(site.node, Dispatch::Direct(callee));
        let Some(args) = site.arguments_for(&self.program.functions[function]) else { return Ty::never() };
        self.pass(callee, 0, &args);
        self.invoke(site, callee)
    }

    fn call_method(&mut self, site: &Site, receiver: &Ty, name: Symbol) -> Ty {
        let Some(methods) = self.static_methods(site, receiver, name) else {
            let callee = self.member(receiver, name);
            return self.call_value(site, callee);
        };
        let mut result = receiver.only(Kind::Failure);
        let mut arms = Vec::new();
        for (receivers, method) in methods {
            let callee = self.instance_for(site.node, method);
            self.pass(callee, 0, std::slice::from_ref(&receivers));
            let ty = self.bind_and_invoke(site, callee, 1).unwrap_or_else(Ty::never);
            result = self.join(&result, &ty);
            arms.push((receivers, callee));
        }
        self.facts.dispatch.insert(site.node, Dispatch::Methods(arms));
        result
    }

    /// Groups receivers by their method, unless some need the member to be read as a value.
    fn static_methods(&mut self, site: &Site, receiver: &Ty, name: Symbol) -> Option<Vec<(Ty, FuncId)>> {
        let mut methods: Vec<(Ty, FuncId)> = Vec::new();
        for case in receiver.cases() {
            let method = match resolve(self.program, case, name) {
                Member::Missing | Member::Itself => continue,
                Member::Method(method) => method,
                Member::Entry(Some(method)) if !self.items(receiver).cases().into_iter().any(is_callable) => {
                    method
                }
                _ => return None,
            };
            let function = &self.program.functions[method];
            if function.variadic || function.accepts_failures {
                return None;
            }
            bind(function, 1, site.args.len(), site.names)?;
            let receivers = receiver.filter(|other| other == case);
            match methods.iter_mut().find(|group| group.1 == method) {
                Some(group) => group.0 = group.0.union(&receivers),
                None => methods.push((receivers, method)),
            }
        }
        Some(methods)
    }

    fn call_value(&mut self, site: &Site, callee: Ty) -> Ty {
        let mut result = callee.only(Kind::Failure);
        let mut targets = Vec::new();
        for &part in callee.parts() {
            let (target, ty) = match part {
                Part::Function(target) => (target, self.bind_and_invoke(site, target, 0)),
                Part::BoundMethod(target) => (target, self.bind_and_invoke(site, target, 1)),
                Part::BuiltinType(_) if let Some(hook) = self.program.hooks.convert => {
                    let target = self.analysis.instance(hook, Purpose::Value);
                    let arguments = self.rest_list(target, site.args);
                    self.pass(target, 0, &[Ty::part(part), arguments]);
                    (target, Some(self.invoke(site, target)))
                }
                _ => continue,
            };
            // One that cannot run is no edge of the call graph, so the caller may not be able to suspend
            // for it. But one that accepts Failures still decides whether they are tested for.
            if ty.is_some()
                || self.program.functions[self.analysis.instances[target].function].accepts_failures
            {
                targets.push(target);
            }
            result = self.join(&result, &ty.unwrap_or_else(Ty::never));
        }
        self.facts.dispatch.insert(site.node, Dispatch::Value(callee, targets));
        result
    }

    /// Gives `None` if the callee cannot run on these arguments.
    fn bind_and_invoke(&mut self, site: &Site, callee: InstanceId, bound: usize) -> Option<Ty> {
        let function = &self.program.functions[self.analysis.instances[callee].function];
        let args = site.arguments_for(function)?;
        let bindings = bind(function, bound, site.args.len(), site.names)?;
        let values: Vec<Ty> = bindings
            .into_iter()
            .map(|binding| match binding {
                Binding::Argument(position) => args[position].clone(),
                Binding::Absent => Ty::absent(),
                Binding::Rest(from) => self.rest_list(callee, &args[from..]),
            })
            .collect();
        self.pass(callee, bound, &values);
        Some(self.invoke(site, callee))
    }

    fn rest_list(&mut self, callee: InstanceId, args: &[Ty]) -> Ty {
        let contents = self.analysis.contents(Origin::Rest(callee));
        self.analysis.store.family_mut(contents).foreign = true;
        let list = Ty::container(Kind::List, contents);
        args.iter().for_each(|arg| self.store_item(&list, arg));
        list
    }

    /// Starts the functions of a type as tasks, on any number of arguments of another.
    pub fn spawn(&mut self, node: Node, functions: &Ty, argument: &Ty) -> Ty {
        let task = self.allocate(node, Kind::Task);
        for &part in functions.parts() {
            let (Part::Function(callee) | Part::BoundMethod(callee)) = part else { continue };
            let bound = usize::from(matches!(part, Part::BoundMethod(_)));
            let params = &self.program.functions[self.analysis.instances[callee].function].params[bound..];
            let value = |optional| if optional { argument.union(&Ty::absent()) } else { argument.clone() };
            let values: Vec<Ty> = params.iter().map(|param| value(param.optional)).collect();
            self.pass(callee, bound, &values);
            self.start_task(&task, callee);
        }
        task
    }

    fn pass(&mut self, callee: InstanceId, from: usize, values: &[Ty]) {
        let params = &self.program.functions[self.analysis.instances[callee].function].params[from..];
        for (param, value) in params.iter().zip(values) {
            self.write(Place::Local(callee, param.local), value);
        }
    }

    /// What an instance returns, and the Failure if it can raise.
    fn outcome(&mut self, callee: InstanceId, link: Link) -> (Ty, Ty) {
        self.facts.edges.push(Edge { callee, link });
        self.analysis.enter(callee, self.globals_set);
        let instance = &self.analysis.instances[callee];
        let store = &mut self.analysis.store;
        (store.read(instance.result, self.instance), store.read(instance.raised, self.instance))
    }

    fn start_task(&mut self, task: &Ty, callee: InstanceId) {
        self.facts.uses_tasks = true;
        let (result, raised) = self.outcome(callee, Link::Task);
        self.store_item(task, &result.union(&raised));
    }

    fn invoke(&mut self, site: &Site, callee: InstanceId) -> Ty {
        let function = &self.program.functions[self.analysis.instances[callee].function];
        if function.is_async {
            let task = self.allocate(site.node, Kind::Task);
            self.start_task(&task, callee);
            return task;
        }
        let link = if site.mode == CallMode::Plain { Link::Call } else { Link::Callback };
        let (result, raised) = self.outcome(callee, link);
        if function.role == Role::TopLevel {
            self.globals_set = self.globals_set.max(self.analysis.globals_set_by(function));
        }
        if !raised.is_never() && site.mode != CallMode::Hook {
            self.raise();
            if !self.handlers.is_empty() {
                return result;
            }
        }
        result.union(&raised)
    }

    /// A library function gets an instance for each call, within limits, unless the call is recursive.
    fn instance_for(&mut self, node: Node, function: FuncId) -> InstanceId {
        let analysis = &mut *self.analysis;
        let own = Purpose::Call(self.instance, node);
        if let Some(&known) = analysis.by_purpose.get(&(function, own)) {
            return known;
        }
        if matches!(self.program.functions[function].role, Role::User | Role::TopLevel) {
            return analysis.instance(function, Purpose::Shared);
        }
        let callers =
            std::iter::successors(Some(self.instance), |&id| match analysis.instances[id].purpose {
                Purpose::Call(caller, _) | Purpose::Closure(caller) | Purpose::Below(caller) => Some(caller),
                Purpose::Shared | Purpose::Value => None,
            });
        let copies: Vec<_> = callers
            .filter(|&id| matches!(analysis.instances[id].purpose, Purpose::Call(..) | Purpose::Below(_)))
            .collect();
        let purpose = match copies.last() {
            _ if let Some(&running) =
                copies.iter().find(|&&id| analysis.instances[id].function == function) =>
            {
                analysis.instances[running].purpose
            }
            _ if analysis.instances.len() >= MOST_COPIES => Purpose::Shared,
            Some(&root) => {
                analysis.instances[root].descendants += 1;
                let spent = analysis.instances[root].descendants > MOST_COPIES_PER_CALL;
                if spent || copies.len() >= MOST_NESTED_COPIES { Purpose::Below(root) } else { own }
            }
            None => own,
        };
        let instance = analysis.instance(function, purpose);
        analysis.by_purpose.insert((function, own), instance);
        instance
    }
}

fn is_callable(case: Case) -> bool {
    matches!(case, Case::Kind(Kind::Function) | Case::Type(_))
}
