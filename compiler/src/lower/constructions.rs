//! Lowers `T{...}`, with its defaults and hooks, and `with`.

use std::rc::Rc;

use aipo_syntax::ast::{self, Ident, VariantForm};
use aipo_syntax::{Code, Span};

use super::calls::Argument;
use super::postfix::{Form, Operand};
use super::{Lowerer, nodes};
use crate::check::arguments::{self, Misfit};
use crate::hir::{Block, Constant, Expr, ExprKind, FuncId, Kind, Stmt, TypeId};
use crate::tables::{Entity, Parameter};

impl Lowerer<'_> {
    pub(super) fn construction(&mut self, path: &[Ident], fields: &[ast::Argument], span: Span) -> Operand {
        let arguments: Vec<_> =
            fields.iter().map(|field| self.argument(field.name.as_ref(), &field.value)).collect();
        self.limit(fields.len(), "values", span);
        let ty = match self.resolve_path(path) {
            Some(Entity::Type(ty)) if !self.is_enum(ty) => ty,
            found => {
                if let (Some(_), Some(name)) = (found, path.last()) {
                    self.report(
                        Code::UnknownName,
                        name.span,
                        format!("'{}' is not a struct or a variant", name.text),
                    );
                }
                return nodes::none(span).into();
            }
        };
        let (deprecation, name) = (self.tables.types[ty].deprecation.clone(), self.type_name(ty).to_owned());
        self.warn_if_deprecated(deprecation.as_ref(), &name, span);

        // What the construction accepts: `init`'s parameters, then the other fields by name.
        let init = self.tables.types[ty].init;
        let fields = self.fields_as_parameters(ty, true);
        let init_params = init.map(|init| self.tables.signatures[init].params[1..].to_vec());
        let positional = init_params.as_ref().unwrap_or(&fields).len();
        let params = match init_params {
            Some(init_params) => with_other_fields(init_params, fields),
            None => fields,
        };
        let given = arguments.iter().take_while(|argument| argument.name.is_none()).count();
        let Some(slots) = self.bind_fields(ty, &params, &arguments[..], positional) else {
            return nodes::none(span).into();
        };

        let value = match init {
            Some(init) => self.run_init(ty, init, &params, arguments.into_iter().zip(slots).collect(), span),
            None if given > positional => self.arity_fault(positional, arguments.len(), span),
            None => {
                let mut values = vec![None; params.len()];
                for (argument, slot) in arguments.into_iter().zip(slots) {
                    if let Some(slot) = slot {
                        values[slot] = Some(argument.value);
                    }
                }
                let instance = self.instance(ty, values, false, span);
                self.with_invariant_checked(ty, instance)
            }
        };
        Operand::Value(value, Form::Construction(ty))
    }

    /// The parameter of each argument, or `None` for a surplus positional one, which faults at run
    /// time. Gives nothing if a name is wrong.
    fn bind_fields(
        &mut self,
        ty: TypeId,
        params: &[Parameter],
        arguments: &[Argument],
        positional: usize,
    ) -> Option<Vec<Option<usize>>> {
        let is_surplus = |position: usize| position >= positional && arguments[position].name.is_none();
        let fitting: Vec<&Argument> =
            (0..arguments.len()).filter(|&at| !is_surplus(at)).map(|at| &arguments[at]).collect();
        let all_optional: Vec<_> =
            params.iter().map(|param| Parameter { optional: true, ..param.clone() }).collect();
        let misfits = match arguments::bind(
            &all_optional,
            &Vec::from_iter(fitting.iter().map(|argument| argument.name)),
        ) {
            Ok(slots) => {
                for (&slot, argument) in
                    slots.iter().zip(&fitting).filter(|(_, argument)| argument.name.is_some())
                {
                    self.check_literal(argument, &params[slot], "field");
                }
                let mut slots = slots.into_iter();
                return Some(
                    (0..arguments.len()).map(|at| if is_surplus(at) { None } else { slots.next() }).collect(),
                );
            }
            Err(misfits) => misfits,
        };
        for misfit in misfits {
            match misfit {
                Misfit::Twice { argument, parameter } => {
                    self.report_given_twice(&params[parameter].name, fitting[argument].place());
                }
                Misfit::UnknownName { argument } => {
                    fitting[argument].name.into_iter().for_each(|name| self.report_unknown_field(ty, name))
                }
                Misfit::TooMany | Misfit::Missing { .. } => {}
            }
        }
        None
    }

    pub(super) fn report_unknown_field(&mut self, ty: TypeId, name: &Ident) {
        let message = format!("'{}' has no field '{}'", self.type_name(ty), name.text);
        self.report_misspelt(Code::UnknownName, name, message, |this| {
            let init = this.tables.types[ty]
                .init
                .iter()
                .flat_map(|&init| this.tables.signatures[init].params[1..].to_vec());
            this.fields_as_parameters(ty, true)
                .into_iter()
                .chain(init)
                .map(|param| param.name.to_string())
                .collect()
        });
    }

    fn arity_fault(&mut self, expected: usize, found: usize, span: Span) -> Expr {
        self.fault("TYPE_MISMATCH", format!("expected {expected} arguments, found {found} arguments"), span)
    }

    /// A field without a value gets its default, or `none`.
    fn instance(&self, ty: TypeId, values: Vec<Option<Expr>>, unfinished: bool, span: Span) -> Expr {
        let info = &self.tables.types[ty];
        if info.variant_form == Some(VariantForm::Unit) {
            return nodes::constant(Constant::Unit(ty), span);
        }
        let fields = values.into_iter().zip(&info.fields).map(|(value, field)| {
            value
                .or_else(|| field.default.clone().map(|default| Expr { span, ..default }))
                .unwrap_or(nodes::none(span))
        });
        Expr { kind: ExprKind::New { ty, fields: fields.collect(), unfinished }, span }
    }

    pub(super) fn with_invariant_checked(&mut self, ty: TypeId, instance: Expr) -> Expr {
        let Some(hook) = self.tables.program.types[ty].invariant else { return instance };
        let span = instance.span;
        let name = nodes::string(self.type_name(self.tables.owner(ty)), span);
        self.library_call(
            "__check_constructed",
            vec![instance, nodes::constant(Constant::Function(hook), span), name],
            span,
        )
    }

    fn run_init(
        &mut self,
        ty: TypeId,
        init: FuncId,
        params: &[Parameter],
        mut arguments: Vec<(Argument, Option<usize>)>,
        span: Span,
    ) -> Expr {
        let signature = Rc::clone(&self.tables.signatures[init]);
        let arity = signature.params.len() - 1;
        let is_surplus = arguments.iter().any(|(_, slot)| slot.is_none());
        let given = arguments.iter().filter(|(_, slot)| slot.is_none_or(|slot| slot < arity)).count();

        let (mut statements, mut evaluated) = (Vec::new(), Vec::new());
        let mut init_args = vec![None; arity];
        let mut fields = vec![None; self.tables.types[ty].fields.len()];
        arguments.sort_by_key(|(argument, slot)| argument.name.and(*slot));
        for (argument, slot) in arguments {
            let value = self.saved(argument.value, &mut statements);
            if let Some(slot) = slot.filter(|&slot| slot < arity) {
                init_args[slot] = Some(value.clone());
            }
            let name = argument.name.map(|name| self.intern(&name.text));
            if let Some(&position) = name.and_then(|name| self.tables.types[ty].positions.get(&name)) {
                fields[position as usize] = Some(value.clone());
            }
            evaluated.push(value);
        }

        let is_missing = init_args.iter().zip(params).any(|(arg, param)| arg.is_none() && !param.optional);
        let result = if is_surplus || is_missing {
            self.arity_fault(arity, given, span)
        } else {
            let init_args =
                init_args.into_iter().map(|arg| arg.unwrap_or(nodes::constant(Constant::Absent, span)));
            self.initialised(ty, init, fields, init_args.collect(), span)
        };
        let result = self.unless_failed(evaluated, result, &mut statements);
        nodes::after(statements, result)
    }

    fn initialised(
        &mut self,
        ty: TypeId,
        init: FuncId,
        fields: Vec<Option<Expr>>,
        mut args: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let declared = &self.tables.program.types[ty];
        // With no fixed field and no invariant, nothing tells an unfinished instance from another.
        let unfinished = declared.invariant.is_some()
            || declared.fields.iter().any(|field| !field.mutable)
            || self.mode.is_open();
        let mut statements = Vec::new();
        let instance = self.saved(self.instance(ty, fields, unfinished, span), &mut statements);
        args.insert(0, instance.clone());
        let call = nodes::direct_call(init, args, false, span);
        let outcome = if unfinished {
            // `init` may store the instance somewhere and then raise.
            let (outcome, mut body) = (self.temporary(nodes::none(span), &mut statements), Vec::new());
            self.set_temporary(outcome, call, &mut body);
            let finish = self.library_call("__finish_construction", vec![instance.clone()], span);
            statements.push(Stmt::Finally { body, cleanup: vec![Stmt::Eval(finish)] });
            nodes::local(outcome, span)
        } else {
            self.saved(call, &mut statements)
        };
        let instance = self.with_invariant_checked(ty, instance);
        let result = self.unless_failed(vec![outcome], instance, &mut statements);
        nodes::after(statements, result)
    }

    /// The first of some saved values that is a Failure, or else the result.
    fn unless_failed(&mut self, mut values: Vec<Expr>, result: Expr, out: &mut Block) -> Expr {
        let span = result.span;
        let is_failure = |value: &Expr| nodes::is_kind(value.clone(), Kind::Failure);
        values.retain(|value| self.may_fail(value));
        let Some(mut first) = values.pop() else { return result };
        if !values.is_empty() {
            let found = self.temporary(first, out);
            let arms = values.into_iter().map(|value| {
                let (condition, mut body) = (is_failure(&value), Vec::new());
                self.set_temporary(found, value, &mut body);
                (condition, body)
            });
            out.push(Stmt::If { arms: arms.collect(), otherwise: Vec::new() });
            first = nodes::local(found, span);
        }
        nodes::choose(is_failure(&first), first, result, span)
    }

    pub(super) fn with(&mut self, base: Operand, overrides: &[(Ident, ast::Expr)], span: Span) -> Expr {
        self.limit(overrides.len(), "values", span);
        self.report_repeated_names(overrides.iter().map(|(name, _)| name));
        if let Operand::Value(_, Form::Construction(ty)) = base {
            for (name, _) in overrides {
                match self.field_mutability(ty, name) {
                    None => self.report_unknown_field(ty, name),
                    Some(false) => self.report_fixed_field(Code::ReadonlyMutation, ty, name),
                    Some(true) => {}
                }
            }
        }
        let mut statements = Vec::new();
        let base = self.value(base);
        let copy = self.library_call("__copy_for_with", vec![self.checked(base)], span);
        let copy = self.temporary(copy, &mut statements);
        self.tables.program.locals[copy].may_hold_failure = false;
        let (mut stores, mut is_guarded) = (Vec::new(), false);
        for (name, value) in overrides {
            let value = self.expr(value);
            let value = self.saved(self.checked(value), &mut statements);
            let symbol = self.intern(&name.text);
            is_guarded |= self.may_be_guarded(symbol);
            stores.push(Stmt::SetField {
                object: nodes::local(copy, span),
                name: symbol,
                value,
                span: name.span,
            });
        }
        statements.append(&mut stores);
        if is_guarded {
            self.note_journaling(span, &mut statements);
        }
        nodes::after(statements, nodes::local(copy, span))
    }
}

fn with_other_fields(mut params: Vec<Parameter>, mut fields: Vec<Parameter>) -> Vec<Parameter> {
    let taken: rustc_hash::FxHashSet<_> = params.iter().map(|param| param.name.clone()).collect();
    fields.retain(|field| !taken.contains(&field.name));
    params.append(&mut fields);
    params
}
