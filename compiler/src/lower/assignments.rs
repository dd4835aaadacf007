//! Lowers declarations of variables, and assignments.

use aipo_syntax::ast::{self, Binding, Ident, Link, LinkKind};
use aipo_syntax::{Code, Diagnostic, Span};

use super::known_types::Known;
use super::postfix::Operand;
use super::scopes::FrameKind;
use super::{Lowerer, nodes};
use crate::hindsight::Fact;
use crate::hir::{Block, Class, Constant, Expr, ExprKind, Stmt, Symbol, TypeId};
use crate::tables::{Entity, Variable};

/// The right side of an assignment, with the operator of a compound one.
struct Update {
    op: Option<ast::BinaryOp>,
    value: Expr,
    span: Span,
}

impl Lowerer<'_> {
    pub(super) fn declaration(
        &mut self,
        mutable: bool,
        binding: &Binding,
        written: &ast::Expr,
        out: &mut Block,
    ) {
        let value = self.whole_value(written);
        let class = self.initial_class(written);
        self.destructure(binding, value, Variable { mutable, class, ..Variable::default() }, out);
    }

    fn destructure(&mut self, binding: &Binding, value: Expr, variable: Variable, out: &mut Block) {
        let value = self.checked(value);
        let part = Variable { class: None, ..variable };
        match binding {
            Binding::Name(name) => self.declare(name, value, variable, out),
            Binding::List(parts, _) => {
                let whole = self.saved(value, out);
                for (position, binding) in (0..).zip(parts) {
                    let (&Binding::Name(Ident { span, .. })
                    | &Binding::List(_, span)
                    | &Binding::Fields(_, span)) = binding;
                    let kind = ExprKind::Index(
                        Box::new(whole.clone()),
                        Box::new(nodes::constant(Constant::Int(position), span)),
                    );
                    self.destructure(binding, Expr { kind, span }, part, out);
                }
            }
            Binding::Fields(names, _) => {
                let whole = self.saved(value, out);
                for name in names {
                    let member = self.read_member(whole.clone(), None, name, name.span);
                    self.declare(name, self.checked(member), part, out);
                }
            }
        }
    }

    fn declare(&mut self, name: &Ident, value: Expr, variable: Variable, out: &mut Block) {
        if name.is_discard() {
            out.push(Stmt::Eval(value));
        } else if !self.scopes.at_module_scope() {
            let local =
                self.new_local(&name.text, self.in_library() && (variable.mutable || self.may_fail(&value)));
            self.bind(name, local, variable);
            out.push(Stmt::Let(local, value));
        } else if let Some(Entity::Global(global)) = self.find_outside_locals(&name.text) {
            self.ahead.remove(&global);
            out.push(Stmt::DefineGlobal(global, value));
        }
    }

    pub(super) fn assignment(
        &mut self,
        target: &ast::Expr,
        op: Option<ast::BinaryOp>,
        value: &ast::Expr,
        span: Span,
        out: &mut Block,
    ) {
        let update = Update { op, value: self.whole_value(value), span };
        let (root, last, path) = match &target.unparenthesized().kind {
            ast::ExprKind::Name(text) => {
                let name = Ident { text: text.clone(), span: target.span };
                if let Some(entity) = self.resolve(&name) {
                    self.assign_variable(entity, &name, update, out);
                }
                return;
            }
            ast::ExprKind::Postfix(root, links) => (root, &links[links.len() - 1], &links[..links.len() - 1]),
            _ => return,
        };
        let through_self = matches!(&root.kind, ast::ExprKind::Name(name) if name == "self");
        if let Some(receiver) = self
            .scopes
            .find("self")
            .filter(|&local| through_self && !self.locals[local].mutable && !self.in_library())
        {
            let diagnostic = Diagnostic::new(
                Code::ReadonlyMutation,
                target.span,
                "cannot assign through a read-only `self`",
            );
            let note = "make `var self` the first parameter";
            self.diagnostics.push(
                diagnostic
                    .with_label(self.locals[receiver].declared, "`self` is declared here")
                    .with_note(note),
            );
        }
        let object = self.postfix(root, path, None);
        match last {
            Link { kind: LinkKind::Member(name), .. } => {
                if let Operand::Named(Entity::Namespace(_), _) = object {
                    if let Some(Operand::Named(entity, _)) = self.static_member(&object, name) {
                        self.assign_variable(entity, name, update, out);
                    }
                } else {
                    let under_construction = through_self && path.is_empty() && self.scopes.in_init();
                    self.assign_field(object, name, under_construction, update, target.span, out);
                }
            }
            Link { kind: LinkKind::Index(index), .. } => {
                let (object, index) = (self.value(object), self.expr(index));
                self.assign_index(object, index, update, target.span, out);
            }
            _ => {}
        }
    }

    /// The value to store, as a check point. `old` reads the target.
    fn updated(&mut self, Update { op, value, span }: Update, old: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let value = match op {
            Some(op) => nodes::binary(op, old(self), value, span),
            None => value,
        };
        self.checked(value)
    }

    fn assign_variable(&mut self, entity: Entity, name: &Ident, update: Update, out: &mut Block) {
        let variable = self.variable(entity);
        let Some(Variable { declared, .. }) = variable.filter(|variable| variable.mutable) else {
            let mut diagnostic = Diagnostic::new(
                Code::ReadonlyMutation,
                name.span,
                format!("cannot assign to '{}'", name.text),
            );
            diagnostic
                .labels
                .extend(variable.map(|variable| (variable.declared, "declared here".to_owned())));
            return self
                .diagnostics
                .push(diagnostic.with_note("only a name declared with `var` can be assigned"));
        };
        self.hindsight.learn(Fact::Assigned(declared));
        let value = self.updated(update, |this| this.value_of(entity, name.span));
        match entity {
            Entity::Local(local) => self.set_temporary(local, value, out),
            Entity::Global(global) => {
                self.note_use(global);
                self.tables.program.globals[global].assigned = true;
                out.push(Stmt::SetGlobal(global, value, name.span));
            }
            _ => {}
        }
    }

    /// Part of a compound assignment's target, which is used twice but evaluated once.
    fn pinned(&mut self, part: Expr, may_change: bool, out: &mut Block) -> Expr {
        if !may_change && matches!(part.kind, ExprKind::Local(_)) { part } else { self.saved(part, out) }
    }

    fn assign_field(
        &mut self,
        object: Operand,
        name: &Ident,
        is_init_self: bool,
        update: Update,
        span: Span,
        out: &mut Block,
    ) {
        let known = self.known(&object);
        let symbol = self.intern(&name.text);
        let mut is_guarded = self.may_be_guarded(symbol);
        let mut field_of = None;
        if let Some(Known { class: Class::Declared(ty), certain }) = known {
            let mutability = self.field_mutability(ty, name);
            if mutability == Some(false) && !is_init_self {
                self.report_fixed_field(Code::FixedReassign, ty, name);
            }
            // A closure may run after `init` has ended.
            is_guarded &= (!is_init_self || self.scopes.in_closure())
                && (!certain || self.mode.is_open() || self.tables.program.types[ty].invariant.is_some());
            field_of = mutability.and(known);
        }
        let mut object = self.value(object);
        if update.op.is_some() {
            object = self.pinned(object, !nodes::runs_no_code(&update.value), out);
        }
        let value = self.updated(update, |this| this.read_member(object.clone(), field_of, name, span));
        out.push(Stmt::SetField { object, name: symbol, value, span });
        if is_guarded {
            self.note_journaling(span, out);
        }
    }

    fn assign_index(
        &mut self,
        mut object: Expr,
        mut index: Expr,
        update: Update,
        span: Span,
        out: &mut Block,
    ) {
        if update.op.is_some() {
            // Reading a Sequence runs code too, but storing into one faults.
            let may_change = !nodes::runs_no_code(&update.value) || !nodes::runs_no_code(&index);
            object = self.pinned(object, may_change, out);
            index = self.pinned(index, may_change, out);
        }
        let value = self.updated(update, |_| Expr {
            kind: ExprKind::Index(Box::new(object.clone()), Box::new(index.clone())),
            span,
        });
        out.push(Stmt::SetIndex { object, index, value, span });
    }

    /// Whether a field of the type is mutable, if it has one of that name.
    pub(super) fn field_mutability(&mut self, ty: TypeId, name: &Ident) -> Option<bool> {
        let symbol = self.intern(&name.text);
        let position = *self.tables.types[ty].positions.get(&symbol)?;
        Some(self.tables.program.types[ty].fields[position as usize].mutable)
    }

    pub(super) fn report_fixed_field(&mut self, code: Code, ty: TypeId, name: &Ident) {
        let message = format!("cannot change the fixed field '{}' of '{}'", name.text, self.type_name(ty));
        let note = match self.tables.types[ty].variant_form {
            Some(_) => "a variant's payload never changes: construct a new value".to_owned(),
            None => format!("declare the field as `var {}`", name.text),
        };
        self.diagnostics.push(Diagnostic::new(code, name.span, message).with_note(note));
    }

    /// Whether assigning a field of this name may be recorded in the journal.
    pub(super) fn may_be_guarded(&self, field: Symbol) -> bool {
        !self.in_library() && (self.mode.is_open() || self.tables.guarded_fields.contains(&field))
    }

    /// Follows such an assignment: top-level code commits it at once, and a function when it returns.
    pub(super) fn note_journaling(&mut self, span: Span, out: &mut Block) {
        let frame = self.scopes.frame();
        if frame.kind == FrameKind::TopLevel {
            self.tables.program.functions[frame.function].journals = true;
            out.push(Stmt::Commit { caught: false, span });
        } else {
            self.hindsight.learn(Fact::Journals(frame.span));
        }
    }
}
