//! The known types of variables and literals, and the members that such types have.

use aipo_syntax::Code;
use aipo_syntax::ast::{self, BinaryOp, ExprKind, Ident, LinkKind};

use super::Lowerer;
use super::postfix::{Form, Operand};
use crate::hindsight::Fact;
use crate::hir::{Accepts, Class, Expr, FuncId, Kind, Role, TypeId};
use crate::tables::{Entity, Origin, Variable};

#[derive(Clone, Copy)]
pub struct Known {
    pub class: Class,
    /// The generated code may rely on it. Otherwise it serves only the static checks.
    pub certain: bool,
}

/// What a name selects on a value of known type.
pub enum Member {
    Field(TypeId, u32),
    Method(FuncId),
    /// It depends on the value.
    Undecided,
}

impl Lowerer<'_> {
    /// The known type that a variable gets from its initialiser.
    pub(super) fn initial_class(&mut self, value: &ast::Expr) -> Option<Class> {
        match &value.unparenthesized().kind {
            ExprKind::List(_) => Some(Class::Builtin(Kind::List)),
            ExprKind::String(_) => Some(Class::Builtin(Kind::String)),
            ExprKind::Construct { path, .. } => match self.find_path(path)? {
                Entity::Type(ty) => Some(Class::Declared(ty)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn variable(&self, entity: Entity) -> Option<Variable> {
        match entity {
            Entity::Local(local) => Some(self.locals[local]),
            Entity::Global(global) => Some(self.tables.globals[global]),
            _ => None,
        }
    }

    pub(super) fn known(&mut self, operand: &Operand) -> Option<Known> {
        match *operand {
            Operand::Named(entity, _) => self.known_variable(entity),
            Operand::Value(_, Form::Literal(kind)) => {
                Some(Known { class: Class::Builtin(kind), certain: true })
            }
            Operand::Value(..) => None,
        }
    }

    fn known_variable(&mut self, entity: Entity) -> Option<Known> {
        let variable = self.variable(entity)?;
        let narrowed = self.narrowed.iter().rfind(|(name, _)| *name == entity).map(|&(_, class)| class);
        let class = narrowed.or(variable.class)?;
        let host_may_assign =
            matches!(entity, Entity::Global(global) if self.tables.program.globals[global].assigned);
        if host_may_assign
            || (variable.mutable
                && (self.in_library() || self.hindsight.holds(Fact::Assigned(variable.declared))))
        {
            return None;
        }
        let certain = narrowed.is_some()
            || match (variable.origin, class) {
                (Origin::Unchecked, _) => false,
                (Origin::Receiver, Class::Declared(ty)) if !self.in_library() => {
                    !self.mode.is_open() && !self.hindsight.holds(Fact::MethodsDetached(ty))
                }
                _ => true,
            };
        Some(Known { class, certain })
    }

    /// Reports a member that a struct, a variant, a List or a String lacks.
    pub(super) fn member_of(&mut self, class: Class, name: &Ident) -> Member {
        let symbol = self.intern(&name.text);
        let is_reachable = self.in_library() || !name.text.starts_with("__");
        let (method, is_closed) = match class {
            // An entry may hide any method.
            Class::Builtin(Kind::Dict | Kind::Failure) => return Member::Undecided,
            Class::Builtin(kind) => (
                is_reachable.then(|| self.link_method(class, &name.text)).flatten(),
                matches!(kind, Kind::List | Kind::String),
            ),
            Class::Declared(ty) => {
                if let Some(&position) = self.tables.types[ty].positions.get(&symbol) {
                    return Member::Field(ty, position);
                }
                if self.tables.types[ty].in_library {
                    (is_reachable.then(|| self.link_method(class, &name.text)).flatten(), false)
                } else {
                    let method = self.tables.types[self.tables.owner(ty)].functions.get(&symbol).copied();
                    let is_hidden = self.tables.types[ty].payload_names.contains(&symbol);
                    (
                        method.filter(|&id| self.tables.signatures[id].has_receiver && !is_hidden),
                        !self.is_enum(ty),
                    )
                }
            }
        };
        if method.is_none() && is_closed {
            let message =
                format!("'{}' has no member '{}'", self.tables.program.class_name(class), name.text);
            self.report_misspelt(Code::UnknownName, name, message, |this| this.member_names(class));
        }
        method.map_or(Member::Undecided, Member::Method)
    }

    pub(super) fn member_names(&self, class: Class) -> Vec<String> {
        let program = &self.tables.program;
        match class {
            Class::Builtin(kind) => self.builtins.library.methods_of(kind.name()).map(String::from).collect(),
            Class::Declared(ty) => {
                let fields = program.types[ty].fields.iter().map(|field| field.name);
                let names = fields.chain(program.types[ty].methods.iter().map(|&(name, _)| name));
                names.map(|name| program.symbols[name].clone()).collect()
            }
        }
    }

    /// Lowers a branch in which a variable has a known type.
    pub(super) fn narrowing<T>(
        &mut self,
        fact: Option<(Entity, Class)>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.narrowed.len();
        self.narrowed.extend(fact);
        let result = work(self);
        self.narrowed.truncate(outer);
        result
    }

    /// The entity of an expression that is just a name.
    pub(super) fn named_by(&mut self, expr: &ast::Expr) -> Option<Entity> {
        match &expr.unparenthesized().kind {
            ExprKind::Name(name) => self.find(name),
            _ => None,
        }
    }

    /// What a condition of the form `x is T`, `x != none` or `some(x)` establishes.
    pub(super) fn established_by(
        &mut self,
        condition: &ast::Expr,
        lowered: &Expr,
    ) -> Option<(Entity, Class)> {
        let subject = match &condition.unparenthesized().kind {
            ExprKind::Binary(subject, steps) => match (&steps[..], &lowered.kind) {
                ([step], crate::hir::ExprKind::Is(_, test)) if step.op == BinaryOp::Is => {
                    let Accepts::Class(class) = test.accepts else { return None };
                    return Some((self.named_by(subject)?, class));
                }
                ([step], _)
                    if step.op == BinaryOp::NotEqual && matches!(step.operand.kind, ExprKind::None) =>
                {
                    subject
                }
                _ => return None,
            },
            ExprKind::Postfix(callee, links) => match (self.named_by(callee)?, &links[..]) {
                (Entity::Function(id), [ast::Link { kind: LinkKind::Call(arguments), .. }])
                    if self.is_builtin(id, "some") =>
                {
                    &arguments.first()?.value
                }
                _ => return None,
            },
            _ => return None,
        };
        let entity = self.named_by(subject)?;
        match self.variable(entity)?.origin {
            Origin::Optional(class) => Some((entity, class)),
            _ => None,
        }
    }

    pub(super) fn is_builtin(&self, id: FuncId, name: &str) -> bool {
        let function = &self.tables.program.functions[id];
        function.role == Role::Library && function.name == name
    }
}
