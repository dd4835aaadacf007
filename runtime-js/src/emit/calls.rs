//! Calls: direct wherever the analysis knows the callee, and through the runtime's binder otherwise.

use aipo_compiler::hir::{Call, CallMode, Callee, Kind, Symbol, TypeForm};
use aipo_syntax::Span;

use super::Emitter;
use super::names::quote;
use super::value::{Shape, Value, list};
use crate::analysis::{Binding, Case, Dispatch, InstanceId, Member, Node, Part, Purpose, Ty, bind, resolve};

/// How one call is made.
#[derive(Clone, Copy)]
struct Manner {
    mode: CallMode,
    /// Its value goes straight to a check point.
    checked: bool,
    span: Span,
}

impl<'p> Emitter<'_, 'p> {
    pub fn call(&mut self, node: Node, call: &'p Call, ty: &Ty, checked: bool, span: Span) -> Option<Value> {
        let manner = Manner { mode: call.mode, checked, span };
        let dispatch = self.facts().dispatch.get(&node);
        let callee = match &call.callee {
            Callee::Function(_) => None,
            Callee::Value(callee) | Callee::Method(callee, _) => Some(callee),
        };
        let operands = self.sequence(callee.into_iter().chain(&call.args), |emitter, operand| {
            let value = emitter.expr(operand)?;
            match (&call.callee, dispatch) {
                (Callee::Method(receiver, _), _) if !std::ptr::eq(receiver, operand) => Some(value),
                (Callee::Method(_, name), Some(Dispatch::Value(callee, _))) => {
                    emitter.method_value(value, *name, callee, span)
                }
                (Callee::Method(_, name), _) => emitter.having_member(value, *name, span),
                _ => Some(value),
            }
        })?;
        let accepts_failures = matches!(dispatch?, Dispatch::Value(_, targets)
            if targets.iter().any(|&target| self.source_of(target).accepts_failures));
        // A Failure as the callee is the result even where Failure arguments are passed on.
        let tested = if call.checks_arguments && !accepts_failures {
            operands.len()
        } else {
            usize::from(callee.is_some())
        };
        let mut operands = operands;
        if tested < operands.len() && operands[..tested].iter().any(|operand| operand.ty.has(Kind::Failure)) {
            operands = self.atoms(operands);
        }
        let untested = operands.split_off(tested);
        self.unless_failure(operands, ty, |emitter, mut operands| {
            operands.extend(untested);
            match dispatch? {
                Dispatch::Direct(target) => emitter.call_instance(*target, operands, manner),
                Dispatch::Methods(methods) => emitter.call_method(methods, operands, &call.names, ty, manner),
                Dispatch::Value(_, targets) => emitter.call_value(targets, operands, call, ty, manner),
            }
        })
    }

    pub fn call_hook(&mut self, node: Node, args: Vec<Value>, span: Span) -> Option<Value> {
        let &Dispatch::Direct(hook) = self.facts().dispatch.get(&node)? else { return None };
        self.call_instance(hook, args, Manner { mode: CallMode::Plain, checked: false, span })
    }

    /// The member that a call runs. A Dict's entry hides a method only if it can be called.
    fn method_value(&mut self, receiver: Value, name: Symbol, callee: &Ty, span: Span) -> Option<Value> {
        let Member::Entry(Some(method)) = resolve(self.program, Case::Kind(Kind::Dict), name) else {
            return self.member(receiver, name, callee, span);
        };
        let groups = vec![receiver.ty.only(Kind::Dict), receiver.ty.without(Kind::Dict)];
        self.split(receiver, groups, callee, |emitter, group, receiver| {
            if group != 0 {
                return emitter.member(receiver, name, callee, span);
            }
            let (key, bound) =
                (quote(&emitter.program.symbols[name]), emitter.bound_method(method, receiver, callee)?);
            Some(Value::call(format!("entryOrMethod({key}, {bound})"), callee))
        })
    }

    fn call_method(
        &mut self,
        methods: &[(Ty, InstanceId)],
        mut operands: Vec<Value>,
        names: &[Option<Symbol>],
        ty: &Ty,
        manner: Manner,
    ) -> Option<Value> {
        if methods.len() > 1 || !names.is_empty() {
            operands = self.atoms(operands);
        }
        let receiver = operands.remove(0);
        if names.is_empty() && manner.mode == CallMode::Plain && self.are_interchangeable(methods, &operands)
        {
            return self.call_by_prototype(methods, receiver, operands, ty, manner);
        }
        let groups = methods.iter().map(|method| method.0.clone()).collect();
        // Without the Failure that a raise would be, where it goes on instead.
        let gives_failure = |method: &(Ty, InstanceId)| self.analysis.result(method.1).has(Kind::Failure);
        let ty = if manner.checked && !methods.iter().any(gives_failure) {
            ty.without(Kind::Failure)
        } else {
            ty.clone()
        };
        self.split(receiver, groups, &ty, |emitter, group, receiver| {
            let method = methods[group].1;
            let args =
                bind(emitter.source_of(method), 1, operands.len(), names)?.into_iter().map(|binding| {
                    match binding {
                        Binding::Argument(position) => operands[position].clone(),
                        Binding::Absent | Binding::Rest(_) => Value::atom("undefined", &Ty::absent()),
                    }
                });
            emitter.call_instance(method, [receiver].into_iter().chain(args).collect(), manner)
        })
    }

    /// Whether several methods, each of one struct, are all called and answer in the same way.
    fn are_interchangeable(&self, methods: &[(Ty, InstanceId)], args: &[Value]) -> bool {
        let convention = |&(ref receivers, method): &(Ty, InstanceId)| {
            let (source, analysed) = (self.source_of(method), &self.analysis.instances[method]);
            let plain = matches!(receivers.cases()[..], [Case::Struct(id)] if self.program.types[id].form == TypeForm::Struct)
                && analysed.purpose == Purpose::Shared
                && !(analysed.traits.suspends || source.is_async);
            let params = source.params[1..].iter().zip(args);
            let bare: Vec<_> = params
                .map(|(param, arg)| arg.ty.has(Kind::Float) && self.takes_bare(method, param.local))
                .collect();
            plain.then(|| (bare, self.returns_bare(method)))
        };
        let first = methods.first().and_then(convention);
        methods.len() > 1 && first.is_some() && methods.iter().all(|method| convention(method) == first)
    }

    /// V8 finds and inlines a method on a prototype with one test of the receiver's class.
    fn call_by_prototype(
        &mut self,
        methods: &[(Ty, InstanceId)],
        receiver: Value,
        args: Vec<Value>,
        ty: &Ty,
        manner: Manner,
    ) -> Option<Value> {
        let callees: Vec<_> = methods.iter().map(|method| method.1).collect();
        let mut property = String::new();
        for &(ref receivers, method) in methods {
            let Case::Struct(id) = *receivers.cases().first()? else { return None };
            property = self.install_method(id, method);
            self.note_call(method);
        }
        let (context, at) = (self.context(manner.mode), self.at(manner.span));
        let args = self.arguments(callees[0], [receiver.clone()].into_iter().chain(args).collect());
        let gives_failure = callees.iter().any(|&callee| self.analysis.result(callee).has(Kind::Failure));
        let ty = if gives_failure { ty.clone() } else { ty.without(Kind::Failure) };
        let value = Value::call(format!("{receiver}.{at}{property}({context}, {})", args.join(", ")), &ty);
        self.finish_call(value.bare_if(self.returns_bare(callees[0])), &callees, manner)
    }

    /// The code of arguments, as an instance takes them.
    pub fn arguments(&self, callee: InstanceId, args: Vec<Value>) -> Vec<String> {
        let params = self.source_of(callee).params.iter();
        params
            .zip(args)
            .map(|(param, arg)| arg.converted(self.takes_bare(callee, param.local)).code)
            .collect()
    }

    pub fn direct_call(&mut self, callee: InstanceId, context: &str, args: &[String], span: Span) -> String {
        let args: String = args.iter().map(|arg| format!(", {arg}")).collect();
        format!("{}{}({context}{args})", self.at(span), self.function_name(callee))
    }

    fn call_instance(&mut self, callee: InstanceId, args: Vec<Value>, manner: Manner) -> Option<Value> {
        let (source, traits) = (self.source_of(callee), self.analysis.instances[callee].traits);
        if traits.inlined && manner.mode == CallMode::Plain {
            let value = self.inline(callee, args, manner.checked, manner.span)?;
            return if manner.checked { Some(value) } else { self.finish_call(value, &[callee], manner) };
        }
        if source.is_async {
            let args = self.arguments(callee, args);
            return Some(Value::call(self.new_task(callee, &args, manner.span), &Ty::of(Kind::Task)));
        }
        self.note_call(callee);
        let args = self.arguments(callee, args);
        let code = self.direct_call(callee, self.context(manner.mode), &args, manner.span);
        let mut value = Value::call(code, self.analysis.result(callee)).bare_if(self.returns_bare(callee));
        if manner.mode != CallMode::Plain && traits.minds_callbacks {
            value.code = format!("{}inCallback(() => {})", self.at(manner.span), value.code);
        } else if traits.suspends {
            // Resuming through `yield*` costs the whole depth, so recursion goes by the fiber's stack.
            let keyword = if traits.recursive { "yield" } else { "yield*" };
            value = Value {
                code: format!("{}{keyword} {}", self.at(manner.span), value.code),
                shape: Shape::Compound,
                ..value
            };
        }
        self.finish_call(value, &[callee], manner)
    }

    fn call_value(
        &mut self,
        targets: &[InstanceId],
        operands: Vec<Value>,
        call: &Call,
        ty: &Ty,
        manner: Manner,
    ) -> Option<Value> {
        let running: Vec<_> =
            targets.iter().copied().filter(|&target| !self.source_of(target).is_async).collect();
        running.iter().for_each(|&target| self.note_call(target));
        self.function.calls_values = true;
        let traits = || running.iter().map(|&target| self.analysis.instances[target].traits);
        let in_callback = manner.mode != CallMode::Plain && traits().any(|traits| traits.minds_callbacks);
        let suspends = traits().any(|traits| traits.suspends);
        // Nothing in an arrow function may yield.
        let mut operands = if in_callback { self.atoms(operands) } else { operands };
        let callee = operands.remove(0).canonical();
        let (context, at) = (self.context(manner.mode), self.at(manner.span));
        let count = operands.len();
        let takes_them_as_given = |part: &Part| {
            matches!(*part, Part::Function(target) if {
                let source = self.source_of(target);
                !source.variadic && !source.accepts_failures && bind(source, 0, count, &[]).is_some()
            })
        };
        let only_functions = callee.ty.cases() == [Case::Kind(Kind::Function)];
        let code =
            if only_functions && call.names.is_empty() && callee.ty.parts().iter().all(takes_them_as_given) {
                format!(
                    "{callee}.{at}code({context}{}{})",
                    if count == 0 { "" } else { ", " },
                    list(operands, false)
                )
            } else {
                self.declare_conversion(&callee.ty);
                let names = call
                    .names
                    .iter()
                    .map(|name| name.map_or("null".to_owned(), |name| quote(&self.program.symbols[name])));
                let (args, names) = (list(operands, false), names.collect::<Vec<_>>().join(", "));
                let checks = call.checks_arguments;
                format!("{at}callValue({context}, {}, [{args}], [{names}], {checks})", callee.code)
            };
        let mut value = Value::call(code, ty);
        if in_callback {
            value.code = format!("{at}inCallback(() => {})", value.code);
        } else if suspends {
            value = self.spill(value);
            self.line(format!("if (isFrame({value})) {value} = yield {value};"));
        }
        let gives_failure = |&target: &InstanceId| {
            self.analysis.result(target).has(Kind::Failure) || self.source_of(target).accepts_failures
        };
        if !running.iter().any(gives_failure) {
            value.ty = value.ty.without(Kind::Failure);
        }
        self.finish_call(value, &running, manner)
    }

    /// While a callee is suspended, other tasks may do anything.
    fn note_call(&mut self, callee: InstanceId) {
        let traits = self.analysis.instances[callee].traits;
        if traits.resizes || traits.suspends {
            self.function.loops.resized.push(None);
        }
    }

    fn finish_call(&mut self, mut value: Value, callees: &[InstanceId], manner: Manner) -> Option<Value> {
        if callees.iter().any(|&callee| self.analysis.raises(callee)) {
            value = self.after_raise(value, manner.mode, manner.checked);
        }
        if value.ty.is_never() {
            self.discard(value);
            return None;
        }
        Some(value)
    }
}
