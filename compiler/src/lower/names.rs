//! Looks up names, and the members of namespaces and types, at compile time.

use aipo_syntax::ast::{self, Ident};
use aipo_syntax::{Code, Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::{Home, Lowerer, nodes};
use crate::check::spelling;
use crate::hindsight::Fact;
use crate::hir::{Accepts, Class, Constant, Expr, ExprKind, Kind, TypeForm, TypeId, TypeTest};
use crate::tables::{Contract, Entity, ModuleId};

/// The built-in types that are global names.
pub const TYPE_VALUES: [Kind; 11] = {
    use Kind::*;
    [Bool, Int, Float, Byte, String, Bytes, List, Dict, Set, Range, Duration]
};

impl Lowerer<'_> {
    /// Resolves a name that the code uses, or reports it.
    pub(super) fn resolve(&mut self, name: &Ident) -> Option<Entity> {
        let entity = self.use_local(&name.text).map(Entity::Local).or_else(|| self.find(&name.text));
        if entity.is_none() {
            self.report_unknown(name);
        }
        entity
    }

    /// What a name denotes here. It reports nothing and captures nothing.
    pub(super) fn find(&mut self, name: &str) -> Option<Entity> {
        if let Some(local) = self.scopes.find(name) {
            return Some(Entity::Local(local));
        }
        match (self.find_outside_locals(name)?, self.home) {
            (Entity::Global(global), Home::Module(module))
                if self.scopes.at_top_level() && self.ahead.contains(&global) =>
            {
                self.tables.modules[module].earlier.get(name).copied()
            }
            (entity, _) => Some(entity),
        }
    }

    pub(super) fn find_outside_locals(&mut self, name: &str) -> Option<Entity> {
        let Home::Module(id) = self.home else { return self.find_builtin(name) };
        self.tables.modules[id].find(name).or_else(|| self.find_builtin(name)).or_else(|| {
            match self.public_in_imports(id, name)[..] {
                [only] => Some(only),
                _ => None,
            }
        })
    }

    fn find_builtin(&mut self, name: &str) -> Option<Entity> {
        if let Some(kind) = TYPE_VALUES.into_iter().find(|kind| kind.name() == name) {
            return Some(Entity::Kind(kind));
        }
        if name.starts_with("__") && !self.in_library() {
            return None;
        }
        if let Some(entity) = self.link(name) {
            return Some(entity);
        }
        if self.builtins.is_module(name) {
            return Some(Entity::StandardModule(self.intern(name)));
        }
        if self.in_library() { self.link(&format!("#{name}")) } else { None }
    }

    /// The different public declarations of a name in all that a module imports, directly or not.
    fn public_in_imports(&mut self, module: ModuleId, name: &str) -> Vec<Entity> {
        let Some(publishers) = self.tables.publishers.get(name) else { return Vec::new() };
        let modules = &self.tables.modules;
        let reachable = self.reachable.entry(module).or_insert_with(|| {
            let (mut reached, mut pending) = (FxHashSet::default(), vec![module]);
            while let Some(next) = pending.pop() {
                pending.extend(modules[next].imports.iter().filter(|&&import| reached.insert(import)));
            }
            reached
        });
        let mut found: Vec<Entity> = publishers
            .iter()
            .filter(|id| reachable.contains(id))
            .map(|&id| modules[id].public[name])
            .collect();
        found.dedup();
        found
    }

    /// A type name that is not a value, and so means something only in an annotation or after `is`.
    pub(super) fn type_only_name(&mut self, name: &str) -> Option<Entity> {
        match name {
            "Function" => Some(Entity::Kind(Kind::Function)),
            "Task" => Some(Entity::Kind(Kind::Task)),
            "Failure" if self.in_library() => Some(Entity::Kind(Kind::Failure)),
            "Sequence" => self.link("#Sequence"),
            _ => None,
        }
    }

    pub(super) fn contract(&mut self, annotation: Option<&ast::Annotation>) -> Option<Contract> {
        let ast::Annotation { name, or_none } = annotation?;
        let entity = self.find_outside_locals(&name.text).or_else(|| self.type_only_name(&name.text));
        let accepts = entity.and_then(accepted_by).unwrap_or(Accepts::AnythingButNone);
        let written = if *or_none { format!("{}?", name.text).into() } else { name.text.clone() };
        Some(Contract { test: TypeTest { accepts, or_none: *or_none }, written })
    }

    /// `namespace.name` or `Enum.Variant`, without reporting.
    pub(super) fn find_member(&self, entity: Entity, name: &str) -> Option<Entity> {
        match entity {
            Entity::Namespace(module) => self.tables.modules[module].public.get(name).copied(),
            Entity::Type(ty) => {
                self.tables.types[ty].variants.get(name).map(|&variant| Entity::Type(variant))
            }
            _ => None,
        }
    }

    pub(super) fn find_path(&mut self, path: &[Ident]) -> Option<Entity> {
        let first = self.find(&path[0].text)?;
        path[1..].iter().try_fold(first, |entity, name| self.find_member(entity, &name.text))
    }

    /// Resolves the path of a construction or a pattern, or reports it.
    pub(super) fn resolve_path(&mut self, path: &[Ident]) -> Option<Entity> {
        let mut entity = self.resolve(&path[0])?;
        for pair in path.windows(2) {
            let member = self.find_member(entity, &pair[1].text);
            match (member, entity) {
                (Some(_), _) => {}
                (None, Entity::Namespace(module)) => self.report_not_public(module, &pair[1]),
                (None, Entity::Type(ty)) if self.is_enum(ty) => self.report_unknown_variant(ty, &pair[1]),
                (None, _) => {
                    self.report(
                        Code::UnknownName,
                        pair[0].span,
                        format!("'{}' is not an enum or a module", pair[0].text),
                    );
                }
            }
            entity = member?;
        }
        Some(entity)
    }

    pub(super) fn is_enum(&self, ty: TypeId) -> bool {
        matches!(self.tables.program.types[ty].form, TypeForm::Enum { .. })
    }

    /// The value that an entity has in an expression.
    pub(super) fn value_of(&mut self, entity: Entity, span: Span) -> Expr {
        let not_a_value = |this: &mut Self, message: &str| {
            this.report(Code::UnknownName, span, message);
            nodes::none(span)
        };
        match entity {
            Entity::Local(local) => nodes::local(local, span),
            Entity::Global(global) => {
                self.note_use(global);
                Expr { kind: ExprKind::Global(global), span }
            }
            Entity::Function(function) => match self.slot_of(function) {
                Some(slot) => Expr { kind: ExprKind::Global(slot), span },
                None => nodes::constant(Constant::Function(function), span),
            },
            Entity::Type(ty) if self.tables.types[ty].variant_form.is_some() => self.variant_value(ty, span),
            Entity::Type(ty) => {
                self.hindsight.learn(Fact::MethodsDetached(ty));
                nodes::constant(Constant::Type(Class::Declared(ty)), span)
            }
            Entity::Kind(kind) => {
                self.link_conversion_hook();
                nodes::constant(Constant::Type(Class::Builtin(kind)), span)
            }
            Entity::StandardModule(name) => Expr { kind: ExprKind::Global(self.module_dict(name)), span },
            Entity::Int(value) => nodes::constant(Constant::Int(value), span),
            Entity::Float(bits) => nodes::constant(Constant::Float(f64::from_bits(bits)), span),
            Entity::Interface(_) => {
                not_a_value(self, "an interface is not a value: use it after `is` or in an annotation")
            }
            Entity::Namespace(_) => {
                not_a_value(self, "an imported module is not a value: name one of its members")
            }
            Entity::Primitive(_) => not_a_value(self, "a primitive is not a value: call it"),
        }
    }

    fn report_unknown(&mut self, name: &Ident) {
        let text = name.text.as_str();
        let message = format!("no such name '{text}'");
        let unknown = Diagnostic::new(Code::UnknownName, name.span, &message);
        let explained = match (self.find_outside_locals(text), self.home) {
            (Some(Entity::Global(global)), _) => Diagnostic::new(
                Code::UnknownName,
                name.span,
                format!("'{text}' is used before its declaration"),
            )
            .with_label(self.tables.globals[global].declared, "declared here"),
            _ if name.is_self() => {
                unknown.with_note("only a method, or a function with that parameter, has `self`")
            }
            (_, Home::Module(module)) if !self.public_in_imports(module, text).is_empty() => {
                unknown.with_note("several imported modules export it: write the module's name before it")
            }
            (_, Home::Module(module)) if self.is_private_in_an_import(module, text) => {
                unknown.with_note("an imported module declares it, but does not export it")
            }
            _ if self.follows_two_slashes(name.span) => {
                unknown.with_note("`//` divides: a comment starts with `#`")
            }
            _ if text == "range" => unknown.with_note("a range is written `start..end`"),
            _ => match aipo_syntax::foreign_word(text)
                .or(spelling::habit(text).map(|ours| ("in Aipo this is", ours)))
            {
                Some((help, ours)) => unknown.with_suggestion(name.span, help, ours),
                None => return self.report_misspelt(Code::UnknownName, name, message, Self::visible_names),
            },
        };
        self.diagnostics.push(explained);
    }

    fn follows_two_slashes(&self, span: Span) -> bool {
        self.sources[span.file].text[..span.start as usize].trim_end_matches(' ').ends_with("//")
    }

    fn is_private_in_an_import(&self, module: ModuleId, name: &str) -> bool {
        let modules = &self.tables.modules;
        modules[module].imports.iter().any(|&import| modules[import].declared.contains_key(name))
    }

    pub(super) fn visible_names(&self) -> Vec<String> {
        let mut names: Vec<&str> = self.scopes.names().map(|name| name.as_str()).collect();
        if let Home::Module(id) = self.home {
            let module = &self.tables.modules[id];
            let imported =
                module.imports.iter().flat_map(|&import| self.tables.modules[import].public.keys());
            names.extend(module.names().chain(imported).map(|name| name.as_str()));
        }
        let builtin = self.builtins.globals().chain(TYPE_VALUES.map(|kind| -> &str { kind.name() }));
        names.into_iter().chain(builtin).map(String::from).collect()
    }

    pub(super) fn report_unknown_variant(&mut self, ty: TypeId, name: &Ident) {
        let message = format!("enum '{}' has no variant '{}'", self.tables.program.types[ty].name, name.text);
        self.report_misspelt(Code::UnknownName, name, message, |this| {
            let variants = this.tables.types[ty].variants.keys().map(|variant| variant.to_string());
            variants.chain(this.member_names(Class::Declared(ty))).collect()
        });
    }
}

/// What an entity accepts as a type, if it is one.
pub fn accepted_by(entity: Entity) -> Option<Accepts> {
    match entity {
        Entity::Kind(kind) => Some(Accepts::Class(Class::Builtin(kind))),
        Entity::Type(ty) => Some(Accepts::Class(Class::Declared(ty))),
        Entity::Interface(interface) => Some(Accepts::Interface(interface)),
        _ => None,
    }
}
