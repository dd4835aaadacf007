//! Lowers calls. Those of known callees are checked, and have their arguments bound here.

use std::rc::Rc;

use aipo_syntax::ast::{self, Ident, VariantForm};
use aipo_syntax::{Code, Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::known_types::Member;
use super::postfix::{Form, Operand};
use super::{Lowerer, nodes};
use crate::check::arguments::{self, Arity, Misfit};
use crate::check::literals;
use crate::hir::{Block, Call, CallMode, Callee, Class, Constant, Expr, ExprKind, FuncId, Kind, Role};
use crate::tables::{Entity, Origin, Parameter};

pub struct Argument<'t> {
    pub name: Option<&'t Ident>,
    pub value: Expr,
    /// Its kind, if it is written as a literal.
    pub literal: Option<Kind>,
}

impl Argument<'_> {
    /// Its name, or else its value.
    pub fn place(&self) -> Span {
        self.name.map_or(self.value.span, |name| name.span)
    }
}

/// Which static checks a call gets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scrutiny {
    /// A known callee.
    Full,
    /// A local `fn`, whose argument count is left to run time.
    AllButArity,
    /// The compiler knows the function, but the language does not call it known: `math.sqrt`, `T.m`.
    None,
}

impl Lowerer<'_> {
    pub(super) fn argument<'t>(&mut self, name: Option<&'t Ident>, value: &ast::Expr) -> Argument<'t> {
        Argument { name, value: self.expr(value), literal: literals::kind(value) }
    }

    pub(super) fn call(
        &mut self,
        callee: Operand,
        arguments: Vec<Argument>,
        is_plain_name: bool,
        span: Span,
    ) -> Operand {
        let Operand::Named(entity, callee_span) = callee else {
            let callee = Callee::Value(self.value(callee));
            return self.dynamic_call(callee, arguments, span).into();
        };
        let (function, scrutiny) = match entity {
            Entity::Function(id) => (Some(id), Scrutiny::Full),
            Entity::Local(local) => match self.locals[local].origin {
                Origin::Function(id) => (Some(id), Scrutiny::AllButArity),
                _ => (None, Scrutiny::None),
            },
            Entity::Type(ty) => match self.tables.types[ty].variant_form {
                Some(VariantForm::Unit) => {
                    let message =
                        format!("'{}' has no payload: write it without parentheses", self.type_name(ty));
                    self.report(Code::ArityMismatch, span, message);
                    (None, Scrutiny::None)
                }
                _ => (self.tables.types[ty].constructor, Scrutiny::Full),
            },
            Entity::Kind(kind) => return self.conversion(kind, arguments, callee_span, span).into(),
            Entity::Primitive(primitive) => return self.primitive_call(primitive, arguments, span).into(),
            _ => (None, Scrutiny::None),
        };
        match function {
            Some(id) => {
                self.call_function(id, (entity, callee_span), arguments, scrutiny, is_plain_name, span)
            }
            None => {
                let callee = Callee::Value(self.value_of(entity, callee_span));
                self.dynamic_call(callee, arguments, span).into()
            }
        }
    }

    fn call_function(
        &mut self,
        id: FuncId,
        (callee, callee_span): (Entity, Span),
        mut arguments: Vec<Argument>,
        scrutiny: Scrutiny,
        is_plain_name: bool,
        span: Span,
    ) -> Operand {
        let form = if scrutiny == Scrutiny::None { Form::Other } else { self.call_form(id) };
        let mut slots = self.bind_call(id, 0, &mut arguments, scrutiny, span);
        let is_local = matches!(callee, Entity::Local(_));
        let mut early = Vec::new();
        if let Some(slots) = slots.as_mut().filter(|_| is_plain_name && !is_local) {
            self.put_in_declaration_order(slots, &mut arguments, &mut early);
        }
        let call = match slots {
            Some(slots)
                if !is_local && self.slot_of(id).is_none() && self.is_in_order(&slots, &arguments) =>
            {
                self.bound_call(id, None, arguments, &slots, !self.in_library(), span)
            }
            _ => {
                let callee = Callee::Value(self.value_of(callee, callee_span));
                self.dynamic_call(callee, arguments, span)
            }
        };
        Operand::Value(nodes::after(early, call), form)
    }

    fn call_form(&self, id: FuncId) -> Form {
        let function = &self.tables.program.functions[id];
        if function.is_async && function.role == Role::User { Form::TaskCall } else { Form::Other }
    }

    /// `receiver.name(arguments)`
    pub(super) fn call_member(
        &mut self,
        receiver: Operand,
        name: &Ident,
        mut arguments: Vec<Argument>,
        span: Span,
    ) -> Operand {
        let mut form = Form::Other;
        if let Operand::Named(Entity::StandardModule(module), _) = receiver {
            match (self.tables.program.symbols[module].as_str(), name.text.as_str()) {
                ("task", "spawn") => form = Form::TaskCall,
                ("io", "print" | "println" | "eprintln") => {
                    arguments.iter().for_each(|it| self.warn_if_caught(&it.value))
                }
                _ => {}
            }
        }
        match (self.static_member(&receiver, name), &receiver) {
            (
                Some(Operand::Named(callee @ Entity::Function(id), at)),
                Operand::Named(Entity::StandardModule(_) | Entity::Type(_), _),
            ) => {
                let call = self.call_function(id, (callee, at), arguments, Scrutiny::None, false, span);
                return Operand::Value(self.value(call), form);
            }
            (Some(callee), _) => return self.call(callee, arguments, false, span),
            (None, _) => {}
        }

        let known = self.known(&receiver);
        let receiver = self.value(receiver);
        if let Some(known) = known
            && let Member::Method(id) = self.member_of(known.class, name)
        {
            form = self.call_form(id);
            let may_be_replaced = self.mode.is_open() && matches!(known.class, Class::Declared(_));
            if let Some(slots) = self.bind_call(id, 1, &mut arguments, Scrutiny::Full, span)
                && known.certain
                && !may_be_replaced
                && self.is_in_order(&slots, &arguments)
            {
                return Operand::Value(
                    self.bound_call(id, Some(receiver), arguments, &slots, true, span),
                    form,
                );
            }
        }
        let callee = Callee::Method(receiver, self.mention(&name.text));
        Operand::Value(self.dynamic_call(callee, arguments, span), form)
    }

    /// Checks a call, and gives the parameter of each argument if they fit. Positions count from
    /// the first parameter that is not skipped.
    fn bind_call(
        &mut self,
        id: FuncId,
        skipped: usize,
        arguments: &mut [Argument],
        scrutiny: Scrutiny,
        span: Span,
    ) -> Option<Vec<usize>> {
        let signature = Rc::clone(&self.tables.signatures[id]);
        let function = &self.tables.program.functions[id];
        let (is_builtin, params) = (function.role == Role::Library, &signature.params[skipped..]);
        if is_builtin {
            arguments.iter_mut().for_each(|argument| argument.name = None);
        }
        if function.variadic {
            return None;
        }
        let names: Vec<_> = arguments.iter().map(|argument| argument.name).collect();
        let slots = arguments::bind(params, &names);
        if scrutiny == Scrutiny::None && !self.in_library() {
            return slots.ok();
        }
        let name = function.name.clone();
        self.warn_if_deprecated(signature.deprecation.as_ref(), &name, span);
        match &slots {
            Ok(slots) if !is_builtin => {
                slots
                    .iter()
                    .zip(&*arguments)
                    .for_each(|(&slot, argument)| self.check_literal(argument, &params[slot], "parameter"));
            }
            Ok(_) => {}
            Err(misfits) => {
                let is_count = |misfit: &&Misfit| matches!(misfit, Misfit::TooMany | Misfit::Missing { .. });
                for misfit in
                    misfits.iter().filter(|misfit| scrutiny != Scrutiny::AllButArity || !is_count(misfit))
                {
                    self.report_misfit(*misfit, &name, params, arguments, span);
                }
            }
        }
        slots.ok()
    }

    /// `noun` is what the parameter is to the user.
    pub(super) fn check_literal(&mut self, argument: &Argument, param: &Parameter, noun: &str) {
        if let (Some(kind), Some(contract)) = (argument.literal, &param.contract) {
            let position = || format!("{noun} `{}`", param.name);
            self.diagnostics.extend(literals::against_contract(
                &self.tables.program,
                (kind, argument.value.span),
                contract,
                position,
            ));
        }
    }

    fn report_misfit(
        &mut self,
        misfit: Misfit,
        callee: &str,
        params: &[Parameter],
        arguments: &[Argument],
        span: Span,
    ) {
        match misfit {
            Misfit::TooMany => {
                let message =
                    format!("'{callee}' takes {}, but is given {}", Arity::of(params), arguments.len());
                self.report(Code::ArityMismatch, span, message);
            }
            Misfit::Missing { parameter } => {
                let message = format!("'{callee}' needs an argument for `{}`", params[parameter].name);
                let note = format!("it takes {}", Arity::of(params));
                self.diagnostics.push(Diagnostic::new(Code::ArityMismatch, span, message).with_note(note));
            }
            Misfit::Twice { argument, parameter } => {
                self.report_given_twice(&params[parameter].name, arguments[argument].place());
            }
            Misfit::UnknownName { argument } => {
                let Some(name) = arguments[argument].name else { return };
                let message = format!("'{callee}' has no parameter `{}`", name.text);
                self.report_misspelt(Code::NamedArgUnknown, name, message, |_| {
                    params.iter().map(|param| param.name.to_string()).collect()
                });
            }
        }
    }

    pub(super) fn report_given_twice(&mut self, name: &str, span: Span) {
        self.report(Code::DuplicateNamedArg, span, format!("`{name}` is given twice"));
    }

    pub(super) fn report_repeated_names<'t>(&mut self, names: impl Iterator<Item = &'t Ident>) {
        let mut seen = FxHashSet::default();
        for name in names.filter(|name| !seen.insert(&name.text)) {
            self.report_given_twice(&name.text, name.span);
        }
    }

    /// Sorts the arguments by parameter. All positional ones are evaluated before the named ones,
    /// so if one follows a named one they are evaluated `early`.
    fn put_in_declaration_order(
        &mut self,
        slots: &mut Vec<usize>,
        arguments: &mut Vec<Argument>,
        early: &mut Block,
    ) {
        if arguments.iter().all(|argument| argument.name.is_none()) {
            return;
        }
        if arguments.last().is_some_and(|last| last.name.is_none() && !self.is_movable(&last.value)) {
            for Argument { value, .. } in arguments.iter_mut().filter(|argument| argument.name.is_none()) {
                *value = self.saved(std::mem::replace(value, nodes::none(value.span)), early);
            }
        }
        let mut pairs: Vec<_> = slots.drain(..).zip(arguments.drain(..)).collect();
        pairs.sort_by_key(|(slot, _)| *slot);
        (*slots, *arguments) = pairs.into_iter().unzip();
    }

    /// Whether evaluating the arguments in parameter order is the same as in the order given.
    fn is_in_order(&self, slots: &[usize], arguments: &[Argument]) -> bool {
        let placed = slots.iter().zip(arguments).filter(|(_, argument)| !self.is_movable(&argument.value));
        placed.map(|(slot, _)| slot).is_sorted()
    }

    /// Whether it makes no difference when it is evaluated.
    pub(super) fn is_movable(&self, value: &Expr) -> bool {
        matches!(value.kind, ExprKind::Closure(_)) || (self.is_fixed(value) && !self.may_fail(value))
    }

    fn bound_call(
        &mut self,
        id: FuncId,
        receiver: Option<Expr>,
        arguments: Vec<Argument>,
        slots: &[usize],
        checks: bool,
        span: Span,
    ) -> Expr {
        let function = &self.tables.program.functions[id];
        let mut args = Vec::from_iter(receiver);
        let skipped = args.len();
        args.resize(function.params.len(), nodes::constant(Constant::Absent, span));
        for (argument, slot) in arguments.into_iter().zip(slots) {
            args[skipped + slot] = argument.value;
        }
        let checks = checks && !function.accepts_failures && args.iter().any(|arg| self.may_fail(arg));
        nodes::direct_call(id, args, checks, span)
    }

    /// A call whose arguments are bound at run time.
    pub(super) fn dynamic_call(&mut self, callee: Callee, arguments: Vec<Argument>, span: Span) -> Expr {
        self.limit(arguments.len(), "arguments", span);
        let mut names = Vec::new();
        if arguments.iter().any(|argument| argument.name.is_some()) {
            self.report_repeated_names(arguments.iter().filter_map(|argument| argument.name));
            names.extend(arguments.iter().map(|argument| argument.name.map(|name| self.intern(&name.text))));
        }
        let args: Vec<Expr> = arguments.into_iter().map(|argument| argument.value).collect();
        let checks_arguments = args.iter().any(|arg| self.may_fail(arg))
            || match &callee {
                Callee::Value(value) => self.may_fail(value),
                // The member may be a stored Failure.
                Callee::Method(..) => true,
                Callee::Function(_) => false,
            };
        Expr {
            kind: ExprKind::Call(Box::new(Call {
                callee,
                args,
                names,
                checks_arguments,
                mode: CallMode::Plain,
            })),
            span,
        }
    }

    /// `Int(x)` and its like.
    fn conversion(
        &mut self,
        kind: Kind,
        mut arguments: Vec<Argument>,
        callee_span: Span,
        span: Span,
    ) -> Expr {
        arguments.iter_mut().for_each(|argument| argument.name = None);
        if kind == Kind::String && arguments.len() == 1 {
            return Expr { kind: ExprKind::Interpolate(vec![arguments.remove(0).value]), span };
        }
        if let Some(Entity::Function(id)) = self.link(&format!("__to_{}", kind.name().to_lowercase()))
            && let Ok(slots) =
                arguments::bind(&self.tables.signatures[id].params, &vec![None; arguments.len()])
        {
            return self.bound_call(id, None, arguments, &slots, true, span);
        }
        let callee = Callee::Value(self.value_of(Entity::Kind(kind), callee_span));
        self.dynamic_call(callee, arguments, span)
    }
}
