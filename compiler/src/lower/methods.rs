//! Attaches methods and hooks to their types, and checks declared conformance.

use aipo_syntax::ast::{self, Ident, Item, ItemKind, SmolStr};
use aipo_syntax::{Code, Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::declarations::deprecation;
use super::functions::Body;
use crate::check::conformance;
use crate::hindsight::Fact;
use crate::hir::{FuncId, Role, Symbol, TypeId};
use crate::tables::{Entity, Parameter, Signature};

const NAMED_LIKE_INIT: [&str; 3] = ["constructor", "initialize", "inicializar"];
const NAMED_LIKE_INVARIANT: [&str; 2] = ["validate", "validar"];

/// The methods and hooks that the current file has declared so far.
type Attached = FxHashSet<(TypeId, SmolStr)>;

impl Lowerer<'_> {
    pub(super) fn attach<'t>(&mut self, item: &'t Item, attached: &mut Attached, bodies: &mut Vec<Body<'t>>) {
        match &item.kind {
            ItemKind::Method { owner, name, function } => {
                let id =
                    self.new_function(format!("{}.{}", owner.text, name.text), function.span, Role::User);
                let signature = self.signature(&function.signature, deprecation(item));
                self.set_signature(id, signature);
                let owner = self.resolve_owner(owner);
                bodies.push(Body::Function { id, name, function, owner });
                let Some(ty) = owner else { return };
                if name.text != "init" {
                    self.attach_method(ty, name, id, attached);
                } else if self.claim(ty, name, self.tables.types[ty].init.is_some(), attached) {
                    self.tables.types[ty].init = Some(id);
                    self.tables.program.types[ty].has_init = true;
                }
            }
            ItemKind::Invariant { owner, conditions } => {
                let id = self.new_function(format!("{}.invariant", owner.text), item.span, Role::User);
                let params = vec![Parameter { name: "self".into(), ..Parameter::default() }];
                self.set_signature(id, Signature { params, has_receiver: true, ..Signature::default() });
                let ty = self.resolve_owner(owner);
                bodies.push(Body::Invariant { id, conditions, owner: ty });
                if conditions.is_empty() {
                    self.report(
                        Code::EmptyHook,
                        owner.span,
                        "this invariant has no condition, so it always holds",
                    );
                }
                let Some(ty) = ty else { return };
                let name = Ident { text: "invariant".into(), span: owner.span };
                if self.claim(ty, &name, self.tables.program.types[ty].invariant.is_some(), attached) {
                    self.set_invariant(ty, id);
                }
            }
            ItemKind::Batch { owner, functions } => {
                let Some(ty) = self.resolve_owner(owner) else { return };
                for name in functions {
                    match self.resolve(name) {
                        Some(Entity::Function(id)) if self.tables.signatures[id].has_receiver => {
                            self.attach_method(ty, name, id, attached);
                        }
                        Some(_) => {
                            let message =
                                format!("'{}' is not a function whose first parameter is `self`", name.text);
                            self.report(Code::UnknownName, name.span, message);
                        }
                        None => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn resolve_owner(&mut self, name: &Ident) -> Option<TypeId> {
        let Entity::Type(ty) = self.resolve(name)? else {
            self.report(
                Code::UnknownName,
                name.span,
                format!("'{}' is not a declared struct or enum", name.text),
            );
            return None;
        };
        Some(ty)
    }

    /// Reports a second declaration. In an open program a later file may replace the first.
    fn claim(&mut self, ty: TypeId, name: &Ident, exists: bool, attached: &mut Attached) -> bool {
        let is_free = attached.insert((ty, name.text.clone())) && (!exists || self.mode.is_open());
        if !is_free {
            let code = if matches!(name.text.as_str(), "init" | "invariant") {
                Code::DuplicateHook
            } else {
                Code::Redeclared
            };
            self.report(code, name.span, format!("'{}' already has `{}`", self.type_name(ty), name.text));
        }
        is_free
    }

    fn attach_method(&mut self, ty: TypeId, name: &Ident, function: FuncId, attached: &mut Attached) {
        for (names, hook) in [(&NAMED_LIKE_INIT[..], "init"), (&NAMED_LIKE_INVARIANT[..], "invariant")] {
            if names.contains(&name.text.as_str()) {
                let message = format!("'{}' is an ordinary method, and never runs by itself", name.text);
                let warning = Diagnostic::new(Code::NamedLikeHook, name.span, message);
                self.diagnostics.push(warning.with_note(format!("the hook is called `{hook}`")));
            }
        }
        let symbol = self.intern(&name.text);
        if self.claim(ty, name, self.tables.types[ty].functions.contains_key(&symbol), attached) {
            self.add_function(ty, symbol, function);
        }
    }

    pub(super) fn add_function(&mut self, ty: TypeId, name: Symbol, function: FuncId) {
        let replaced = self.tables.types[ty].functions.insert(name, function);
        let is_method = self.tables.signatures[function].has_receiver;
        for member in self.tables.family(ty) {
            let declared = &mut self.tables.program.types[member];
            if let Some(old) = replaced {
                declared.methods.retain(|&entry| entry != (name, old));
                declared.statics.retain(|&entry| entry != (name, old));
            }
            declared.methods.extend(is_method.then_some((name, function)));
            declared.statics.extend((member == ty).then_some((name, function)));
        }
    }

    fn set_invariant(&mut self, ty: TypeId, hook: FuncId) {
        for member in self.tables.family(ty) {
            self.tables.program.types[member].invariant = Some(hook);
        }
        let mutable = self.tables.program.types[ty].fields.iter().filter(|field| field.mutable);
        self.tables.guarded_fields.extend(mutable.map(|field| field.name));
        self.link_journal_hooks();
    }

    /// `T.name`, for a method or a receiverless function.
    pub(super) fn function_of_type(&mut self, ty: TypeId, name: &str) -> Option<FuncId> {
        let symbol = self.intern(name);
        let function = *self.tables.types[ty].functions.get(&symbol)?;
        if self.tables.signatures[function].has_receiver {
            self.hindsight.learn(Fact::MethodsDetached(ty));
        }
        Some(function)
    }

    pub(super) fn check_conformance(&mut self, items: &[Item]) {
        for item in items {
            let (owner, interfaces) = match &item.kind {
                ItemKind::Satisfy { owner, interfaces } => (owner, interfaces.clone()),
                ItemKind::Struct { name, .. } | ItemKind::Enum { name, .. } => {
                    (name, listed_interfaces(&item.directives))
                }
                _ => continue,
            };
            if let Some(ty) = (!interfaces.is_empty()).then(|| self.resolve_owner(owner)).flatten() {
                interfaces.iter().for_each(|interface| self.check_interface(ty, interface));
            }
        }
    }

    fn check_interface(&mut self, ty: TypeId, interface: &Ident) {
        let Some(Entity::Interface(id)) = self.find(&interface.text) else {
            return self.report(
                Code::UnknownName,
                interface.span,
                format!("no such interface '{}'", interface.text),
            );
        };
        for (name, wanted) in self.tables.interfaces[id].clone() {
            let symbol = self.intern(&name);
            let method = self.tables.types[ty]
                .functions
                .get(&symbol)
                .filter(|&&id| self.tables.signatures[id].has_receiver);
            let (problem, declared): (_, Option<Span>) = match method {
                Some(&id) => (
                    conformance::problem(&self.tables.signatures[id], &wanted),
                    Some(self.tables.program.functions[id].span),
                ),
                None => (Some((Code::UnknownName, "is missing".to_owned())), None),
            };
            if let Some((code, problem)) = problem {
                let message = format!(
                    "'{}' does not satisfy '{}': its method '{name}' {problem}",
                    self.type_name(ty),
                    interface.text
                );
                let mut diagnostic = Diagnostic::new(code, interface.span, message);
                diagnostic.labels.extend(declared.map(|span| (span, "the method".to_owned())));
                self.diagnostics.push(diagnostic);
            }
        }
    }
}

fn listed_interfaces(directives: &[ast::Directive]) -> Vec<Ident> {
    let lists = directives.iter().filter(|directive| directive.name == "satisfies");
    lists
        .flat_map(|directive| directive.list().map(|name| Ident { text: name.into(), span: directive.span }))
        .collect()
}
