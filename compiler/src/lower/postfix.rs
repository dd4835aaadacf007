//! Lowers names with their chains of members, calls and indexes, and pipelines.

use aipo_syntax::Span;
use aipo_syntax::ast::{self, Ident, Link, LinkKind};

use super::calls::Argument;
use super::known_types::{Known, Member};
use super::temporaries::{CHAIN_DEPTH, Chain};
use super::{Lowerer, nodes};
use crate::check::literals;
use crate::hir::{Callee, Expr, ExprKind, Kind, Stmt, TypeId};
use crate::tables::Entity;

/// An expression that the next link may still resolve at compile time.
pub enum Operand {
    Named(Entity, Span),
    Value(Expr, Form),
}

/// What the static checks remember about how a value was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Other,
    /// A list or a plain string.
    Literal(Kind),
    Construction(TypeId),
    TaskCall,
}

impl From<Expr> for Operand {
    fn from(value: Expr) -> Operand {
        Operand::Value(value, Form::Other)
    }
}

impl Lowerer<'_> {
    pub(super) fn value(&mut self, operand: Operand) -> Expr {
        match operand {
            Operand::Named(entity, span) => self.value_of(entity, span),
            Operand::Value(value, _) => value,
        }
    }

    /// `piped` becomes the first argument of the last link, which is then a call.
    pub(super) fn postfix<'t>(
        &mut self,
        base: &ast::Expr,
        mut links: &'t [Link],
        mut piped: Option<Argument<'t>>,
    ) -> Operand {
        let mut operand = self.operand(base);
        let mut is_plain_name = matches!(base.kind, ast::ExprKind::Name(_));
        let mut chain = Chain::default();
        while let Some((link, rest)) = links.split_first() {
            links = rest;
            if let Operand::Value(value, form) = operand {
                operand = Operand::Value(chain.step(self, value), form);
            }
            let mut span = base.span.to(link.span);
            let mut arguments = |this: &mut Self, written: &'t [ast::Argument], is_last: bool| {
                let mut arguments = Vec::from_iter(piped.take_if(|_| is_last));
                arguments.extend(
                    written.iter().map(|argument| this.argument(argument.name.as_ref(), &argument.value)),
                );
                arguments
            };
            operand = match &link.kind {
                LinkKind::Call(written) => {
                    let arguments = arguments(self, written, links.is_empty());
                    self.call(operand, arguments, is_plain_name, span)
                }
                LinkKind::Member(name) | LinkKind::OptionalMember(name) => {
                    let mut call = None;
                    if let [Link { kind: LinkKind::Call(written), span: call_span }, rest @ ..] = links {
                        (links, span) = (rest, span.to(*call_span));
                        call = Some(arguments(self, written, links.is_empty()));
                    }
                    let select = |this: &mut Self, receiver| match call {
                        Some(arguments) => this.call_member(receiver, name, arguments, span),
                        None => this.member(receiver, name, span),
                    };
                    match link.kind {
                        LinkKind::Member(_) => select(self, operand),
                        _ => self.unless_none(operand, span, select),
                    }
                }
                LinkKind::Index(index) => {
                    let kind = ExprKind::Index(Box::new(self.value(operand)), Box::new(self.expr(index)));
                    Expr { kind, span }.into()
                }
                LinkKind::Propagate => {
                    let value = self.value(operand);
                    self.propagated(value).into()
                }
                LinkKind::With(overrides) => self.with(operand, overrides, span).into(),
            };
            is_plain_name = false;
        }
        match operand {
            Operand::Value(value, form) if chain.is_cut() => Operand::Value(chain.finish(value), form),
            operand => operand,
        }
    }

    /// `receiver?.link`
    fn unless_none(
        &mut self,
        receiver: Operand,
        span: Span,
        link: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> Operand {
        let mut statements = Vec::new();
        let receiver = self.value(receiver);
        let receiver = self.saved(self.checked(receiver), &mut statements);
        let is_none = nodes::is_kind(receiver.clone(), Kind::None);
        let selected = link(self, receiver.into());
        let selected = self.value(selected);
        nodes::after(statements, nodes::choose(is_none, nodes::none(span), selected, span)).into()
    }

    /// The member of a namespace, a standard module or a type, if it is settled at compile time.
    pub(super) fn static_member(&mut self, object: &Operand, name: &Ident) -> Option<Operand> {
        let &Operand::Named(entity, start) = object else { return None };
        let span = start.to(name.span);
        let found = self.find_member(entity, &name.text).or_else(|| match entity {
            Entity::StandardModule(module) => self.module_member(module, &name.text),
            Entity::Type(ty) => self.function_of_type(ty, &name.text).map(Entity::Function),
            _ => None,
        });
        match (found, entity) {
            // An open program may replace the method.
            (Some(Entity::Function(_)), Entity::Type(_)) if self.mode.is_open() => return None,
            (Some(member), _) => return Some(Operand::Named(member, span)),
            (None, Entity::Namespace(module)) => self.report_not_public(module, name),
            (None, Entity::Type(ty)) if self.is_enum(ty) => self.report_unknown_variant(ty, name),
            (None, _) => return None,
        }
        Some(nodes::none(span).into())
    }

    fn member(&mut self, object: Operand, name: &Ident, span: Span) -> Operand {
        if let Some(member) = self.static_member(&object, name) {
            return member;
        }
        let known = self.known(&object);
        let object = self.value(object);
        self.read_member(object, known, name, span).into()
    }

    pub(super) fn read_member(
        &mut self,
        object: Expr,
        known: Option<Known>,
        name: &Ident,
        span: Span,
    ) -> Expr {
        let kind = match known.map(|known| (self.member_of(known.class, name), known.certain)) {
            Some((Member::Field(ty, position), true)) => ExprKind::Field(Box::new(object), ty, position),
            _ => ExprKind::Member(Box::new(object), self.mention(&name.text)),
        };
        Expr { kind, span }
    }

    pub(super) fn pipeline(&mut self, stages: &[ast::Expr]) -> Operand {
        let (mut value, mut form) = (self.expr(&stages[0]), Form::Other);
        let mut literal = literals::kind(&stages[0]);
        let (mut chain, mut callees) = (Chain::default(), Vec::new());
        for stage in &stages[1..] {
            let piped = Argument { name: None, value: chain.step(self, value), literal: literal.take() };
            let result = match &stage.kind {
                ast::ExprKind::Postfix(base, links)
                    if matches!(links.last(), Some(Link { kind: LinkKind::Call(_), .. })) =>
                {
                    self.postfix(base, links, Some(piped))
                }
                // As `v |> m.g()`, so that the same callees are known.
                ast::ExprKind::Postfix(base, links)
                    if matches!(links.last(), Some(Link { kind: LinkKind::Member(_), .. })) =>
                {
                    let call = Link { kind: LinkKind::Call(Vec::new()), span: stage.span };
                    self.postfix(base, &[&links[..], &[call]].concat(), Some(piped))
                }
                kind => {
                    let callee = self.operand(stage);
                    self.call(callee, vec![piped], matches!(kind, ast::ExprKind::Name(_)), stage.span)
                }
            };
            form = if matches!(result, Operand::Value(_, Form::TaskCall)) {
                Form::TaskCall
            } else {
                Form::Other
            };
            value = self.value(result);
            if stages.len() > CHAIN_DEPTH {
                self.hoist_callee(&mut value, &mut callees);
            }
        }
        // `a |> f() |> g()` is `g(f(a))`, so the last callee is evaluated first.
        callees.reverse();
        Operand::Value(nodes::after(callees, chain.finish(value)), form)
    }

    fn hoist_callee(&mut self, call: &mut Expr, out: &mut Vec<Stmt>) {
        if let ExprKind::Call(call) = &mut call.kind
            && let Callee::Value(callee) | Callee::Method(callee, _) = &mut call.callee
        {
            let original = std::mem::replace(callee, nodes::none(callee.span));
            *callee = self.saved(original, out);
        }
    }
}
