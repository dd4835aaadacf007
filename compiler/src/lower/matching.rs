//! Lowers `match` to chains of `if`, and checks that it covers its enums.
//!
//! Most arms become one arm of an `if`. An arm whose guard needs its bindings may still decline
//! after its body has begun, so it ends the chain; a flag then tells the next chain whether to run.

use aipo_syntax::ast::{self, Arm, Ident, Pattern, PayloadPattern};
use aipo_syntax::{Code, Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lowerer, nodes};
use crate::hir::{Accepts, Block, Class, Expr, ExprKind, LocalId, LogicalOp, Stmt, TypeId};
use crate::tables::Entity;

/// A lowered pattern.
struct Test<'t> {
    condition: Expr,
    bindings: Vec<(&'t Ident, Expr)>,
    variant: Option<TypeId>,
}

impl Lowerer<'_> {
    pub(super) fn match_statement(
        &mut self,
        written: &ast::Expr,
        arms: &[Arm],
        otherwise: Option<&[ast::Stmt]>,
        span: Span,
        out: &mut Block,
    ) {
        let (variable, subject) = (self.named_by(written), self.expr(written));
        let subject = self.saved(self.checked(subject), out);
        let last_declining = arms.iter().rposition(may_decline);
        let chosen = last_declining.map(|_| self.temporary(nodes::boolean(false, span), out));

        let (mut chain, mut named) = (Vec::new(), Vec::new());
        for (position, arm) in arms.iter().enumerate() {
            let tests: Vec<Test> = arm.patterns.iter().map(|pattern| self.test(pattern, &subject)).collect();
            named.extend(tests.iter().filter_map(|test| test.variant));
            let established =
                variable.zip(tests[0].variant.filter(|_| tests.len() == 1).map(Class::Declared));
            let mark = chosen.filter(|_| Some(position) <= last_declining);
            chain.push(
                self.narrowing(established, |this| this.scoped(|this| this.arm(arm, tests, mark, span))),
            );
            if let Some(chosen) = chosen.filter(|_| may_decline(arm)) {
                let next = vec![(nodes::local(chosen, span), Vec::new())];
                out.push(Stmt::If { arms: std::mem::replace(&mut chain, next), otherwise: Vec::new() });
            }
        }
        if otherwise.is_none() {
            self.check_coverage(&named, span, written.span);
        }
        let otherwise = self.block(otherwise.unwrap_or_default());
        if chain.is_empty() {
            chain.push((nodes::boolean(false, span), Vec::new()));
        }
        out.push(Stmt::If { arms: chain, otherwise });
    }

    /// The condition and the body of an arm. `mark` is the flag to set once it is chosen.
    fn arm(&mut self, arm: &Arm, mut tests: Vec<Test>, mark: Option<LocalId>, span: Span) -> (Expr, Block) {
        let (mut prologue, mut guards) = (Vec::new(), Vec::new());
        let mut condition = if tests.len() > 1 && binds_names(arm) {
            guards.push(self.bind_alternatives(tests, span, &mut prologue));
            nodes::boolean(true, span)
        } else {
            for (name, value) in std::mem::take(&mut tests[0].bindings) {
                prologue.push(Stmt::Let(self.declare_local(name, true), value));
            }
            nodes::logical(LogicalOp::Or, tests.into_iter().map(|test| test.condition).collect(), span)
        };
        guards.extend(arm.guard.as_ref().map(|guard| self.condition(guard)));

        let mut body = Vec::new();
        if let Some(mark) = mark {
            self.set_temporary(mark, nodes::boolean(true, span), &mut body);
        }
        self.statements(&arm.body, &mut body);
        if may_decline(arm) {
            prologue.push(nodes::when(nodes::logical(LogicalOp::And, guards, span), body));
        } else {
            guards.insert(0, condition);
            condition = nodes::logical(LogicalOp::And, guards, span);
            prologue.append(&mut body);
        }
        (condition, prologue)
    }

    /// Binds the names of the first pattern that matches, and the others to `none`. Gives whether
    /// one matched.
    fn bind_alternatives(&mut self, tests: Vec<Test>, span: Span, out: &mut Block) -> Expr {
        let mut locals: FxHashMap<&str, LocalId> = FxHashMap::default();
        let mut arms = Vec::new();
        for Test { condition, bindings, .. } in tests {
            let (mut body, mut own) = (Vec::new(), FxHashSet::default());
            for (name, value) in bindings {
                if !own.insert(&name.text) {
                    self.report_redeclared(name, None);
                }
                let local = *locals.entry(&name.text).or_insert_with(|| {
                    let local = self.declare_local(name, true);
                    out.push(Stmt::Let(local, nodes::none(span)));
                    local
                });
                self.set_temporary(local, value, &mut body);
            }
            arms.push((condition, body));
        }
        let (matched, mut otherwise) = (self.temporary(nodes::boolean(true, span), out), Vec::new());
        self.set_temporary(matched, nodes::boolean(false, span), &mut otherwise);
        out.push(Stmt::If { arms, otherwise });
        nodes::local(matched, span)
    }

    fn test<'t>(&mut self, pattern: &'t Pattern, subject: &Expr) -> Test<'t> {
        let equals = |value: Expr| {
            let span = value.span;
            Test {
                condition: nodes::binary(ast::BinaryOp::Equal, subject.clone(), value, span),
                bindings: Vec::new(),
                variant: None,
            }
        };
        match pattern {
            Pattern::Value(value) => equals(self.expr(value)),
            Pattern::Fields(names, span) => {
                let bindings =
                    names.iter().map(|name| (name, self.read_member(subject.clone(), None, name, name.span)));
                Test { condition: nodes::boolean(true, *span), bindings: bindings.collect(), variant: None }
            }
            Pattern::Variant { path, payload, span } => {
                let variant = match (self.resolve_path(path), payload) {
                    (Some(Entity::Type(ty)), _) if self.tables.types[ty].variant_form.is_some() => Some(ty),
                    // A module's constant, through an alias that starts with a capital.
                    (Some(entity), PayloadPattern::Any) => return equals(self.value_of(entity, *span)),
                    (found, _) => {
                        self.diagnostics.extend(
                            found.map(|_| Diagnostic::new(Code::UnknownName, *span, "this is not a variant")),
                        );
                        None
                    }
                };
                let is_variant = |ty| nodes::is(subject.clone(), Accepts::Class(Class::Declared(ty)));
                let condition = variant.map_or(nodes::boolean(false, *span), is_variant);
                Test { condition, bindings: self.payload_bindings(variant, payload, subject, *span), variant }
            }
        }
    }

    fn payload_bindings<'t>(
        &mut self,
        variant: Option<TypeId>,
        payload: &'t PayloadPattern,
        subject: &Expr,
        span: Span,
    ) -> Vec<(&'t Ident, Expr)> {
        let names = payload_names(payload);
        let mut bindings = Vec::new();
        if let (Some(ty), PayloadPattern::Positional(_)) = (variant, payload) {
            let count = self.tables.types[ty].fields.len();
            if names.len() > count {
                let message = format!(
                    "the pattern has {} names, but the payload of '{}' has {count}",
                    names.len(),
                    self.type_name(ty)
                );
                self.report(Code::ArityMismatch, span, message);
            }
        }
        for (position, name) in (0..).zip(names).filter(|(_, name)| !name.is_discard()) {
            let field = variant.and_then(|ty| {
                if let PayloadPattern::Positional(_) = payload {
                    return Some((ty, position));
                }
                let symbol = self.intern(&name.text);
                let position = self.tables.types[ty].positions.get(&symbol).copied();
                if position.is_none() {
                    self.report_unknown_field(ty, name);
                }
                Some((ty, position?))
            });
            let read = |(ty, position)| Expr {
                kind: ExprKind::Field(Box::new(subject.clone()), ty, position),
                span: name.span,
            };
            bindings.push((name, field.map_or(nodes::none(span), read)));
        }
        bindings
    }

    fn check_coverage(&mut self, named: &[TypeId], statement: Span, subject: Span) {
        const SHOWN: usize = 12;
        let mut enums: Vec<TypeId> = named.iter().map(|&variant| self.tables.owner(variant)).collect();
        enums.sort();
        enums.dedup();
        let named: FxHashSet<&TypeId> = named.iter().collect();
        let variants = enums.iter().flat_map(|&ty| self.tables.family(ty).skip(1));
        let mut missing: Vec<&str> =
            variants.filter(|ty| !named.contains(ty)).take(SHOWN + 1).map(|ty| self.type_name(ty)).collect();
        if let Some(surplus) = missing.get_mut(SHOWN) {
            *surplus = "...";
        }
        if !missing.is_empty() {
            let message = format!("this match does not cover {}", missing.join(", "));
            let diagnostic = Diagnostic::new(Code::NonExhaustiveMatch, statement.to(subject), message);
            self.diagnostics.push(diagnostic.with_note("add an arm for each, or an `else`"));
        } else if !enums.is_empty() {
            self.covering.insert(statement);
        }
    }
}

fn payload_names(payload: &PayloadPattern) -> &[Ident] {
    match payload {
        PayloadPattern::Any => &[],
        PayloadPattern::Positional(names) | PayloadPattern::Named(names) => names,
    }
}

fn binds_names(arm: &Arm) -> bool {
    arm.patterns.iter().any(|pattern| match pattern {
        Pattern::Value(_) => false,
        Pattern::Fields(names, _) => !names.is_empty(),
        Pattern::Variant { payload, .. } => payload_names(payload).iter().any(|name| !name.is_discard()),
    })
}

/// Whether the arm must bind names before it knows that it is chosen.
fn may_decline(arm: &Arm) -> bool {
    (arm.guard.is_some() || arm.patterns.len() > 1) && binds_names(arm)
}
