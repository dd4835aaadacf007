//! Declares the items and variables of a module, which are visible throughout it.

use aipo_syntax::ast::{self, Binding, Ident, Item, ItemKind, SmolStr, StmtKind};
use aipo_syntax::{Code, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::Body;
use super::{Home, Lowerer};
use crate::Mode;
use crate::graph::Unit;
use crate::hir::{FuncId, Global, GlobalId, Interface, Role};
use crate::tables::{Deprecation, Entity, ModuleId, Variable};

/// A name that a top-level `let` or `var` declares, with the value if it gets all of it.
type ModuleVariable<'t> = (&'t Ident, bool, Option<&'t ast::Expr>);

impl Lowerer<'_> {
    /// Gives the bodies that are left to lower.
    pub(super) fn declare_module<'t>(&mut self, unit: &'t Unit) -> Vec<Body<'t>> {
        self.home = Home::Module(unit.module);
        let module = &mut self.tables.modules[unit.module];
        module.earlier.extend(module.imported.drain().chain(module.declared.drain()));
        self.bind_imports(unit);

        // Names come first, since any annotation or method may refer to any of them.
        let items = &unit.tree.items;
        let named: Vec<_> = items.iter().map(|item| self.declare_item(unit.module, item)).collect();
        let mut variables = Vec::new();
        collect_variables(&unit.tree.statements, &mut variables);
        let globals: Vec<_> = variables
            .iter()
            .map(|&(name, mutable, _)| self.declare_variable(unit.module, name, mutable))
            .collect();
        let variable_names =
            variables.iter().zip(&globals).map(|(variable, &global)| (variable.0, Entity::Global(global)));
        self.enter_names(unit.module, named.iter().flatten().copied().chain(variable_names).collect());
        self.publish(unit);

        for ((_, _, value), global) in variables.into_iter().zip(globals) {
            self.tables.globals[global].class = value.and_then(|value| self.initial_class(value));
        }
        let mut bodies = Vec::new();
        for (item, named) in items.iter().zip(named) {
            self.warn_of_todos(item);
            if let Some((name, entity)) = named {
                self.complete_item(item, name, entity, &mut bodies);
            }
        }
        let mut attached = FxHashSet::default();
        for item in items {
            self.attach(item, &mut attached, &mut bodies);
        }
        bodies
    }

    fn declare_item<'t>(&mut self, module: ModuleId, item: &'t Item) -> Option<(&'t Ident, Entity)> {
        Some(match &item.kind {
            ItemKind::Function { name, function } => {
                let id = self.new_function(name.text.as_str(), function.span, Role::User);
                if let Some(slot) = self.slot(module, &name.text) {
                    self.tables.redefinable.insert(id, slot);
                }
                (name, Entity::Function(id))
            }
            ItemKind::Struct { name, fields } => (name, Entity::Type(self.declare_struct(name, fields))),
            ItemKind::Enum { name, variants } => (name, Entity::Type(self.declare_enum(name, variants))),
            ItemKind::Interface { name, .. } => {
                let interface = Interface { name: name.text.to_string(), methods: Vec::new() };
                (name, Entity::Interface(self.tables.program.interfaces.push(interface)))
            }
            _ => return None,
        })
    }

    fn complete_item<'t>(
        &mut self,
        item: &'t Item,
        name: &'t Ident,
        entity: Entity,
        bodies: &mut Vec<Body<'t>>,
    ) {
        match (&item.kind, entity) {
            (ItemKind::Function { function, .. }, Entity::Function(id)) => {
                let signature = self.signature(&function.signature, deprecation(item));
                self.set_signature(id, signature);
                bodies.push(Body::Function { id, name, function, owner: None });
            }
            (ItemKind::Struct { fields, .. }, Entity::Type(ty)) => {
                self.tables.types[ty].deprecation = deprecation(item);
                self.complete_struct(ty, fields, bodies);
            }
            (ItemKind::Enum { variants, .. }, Entity::Type(ty)) => self.complete_enum(ty, variants, bodies),
            (ItemKind::Interface { methods, .. }, Entity::Interface(id)) => {
                self.complete_interface(id, methods)
            }
            _ => {}
        }
    }

    fn enter_names(&mut self, module: ModuleId, mut names: Vec<(&Ident, Entity)>) {
        names.sort_by_key(|(name, _)| name.span.start);
        let mut places: FxHashMap<&str, Span> = FxHashMap::default();
        for (name, entity) in names {
            if let Some(&first) = places.get(name.text.as_str()) {
                self.report_redeclared(name, Some(first));
            } else {
                places.insert(&name.text, name.span);
                self.tables.modules[module].declared.insert(name.text.clone(), entity);
            }
        }
    }

    fn declare_variable(&mut self, module: ModuleId, name: &Ident, mutable: bool) -> GlobalId {
        let global = self.slot(module, &name.text).unwrap_or_else(|| self.new_global(&name.text));
        self.tables.program.globals[global].assigned |= mutable && self.mode.is_open();
        self.tables.globals[global] = Variable { declared: name.span, mutable, ..Variable::default() };
        self.ahead.insert(global);
        global
    }

    pub(super) fn new_global(&mut self, name: &str) -> GlobalId {
        let shared = self.mode.is_open() || self.in_library();
        self.tables.program.globals.push(Global { name: name.into(), assigned: false, shared })
    }

    /// Records that the current code reads or writes a module variable.
    pub(super) fn note_use(&mut self, global: GlobalId) {
        self.tables.program.globals[global].shared |= !self.scopes.at_top_level();
    }

    /// In an interactive session every declaration of a name sets one variable.
    fn slot(&mut self, module: ModuleId, name: &SmolStr) -> Option<GlobalId> {
        if self.mode != Mode::Interactive || module != ModuleId::ROOT {
            return None;
        }
        let slot = self.tables.slots.get(name).copied().unwrap_or_else(|| self.new_global(name));
        self.tables.slots.insert(name.clone(), slot);
        self.tables.program.globals[slot].assigned = true;
        Some(slot)
    }

    /// The variable through which code must reach a function that may be redefined.
    pub(super) fn slot_of(&self, function: FuncId) -> Option<GlobalId> {
        self.tables.redefinable.get(&function).copied()
    }

    fn warn_of_todos(&mut self, item: &Item) {
        for directive in item.directives.iter().filter(|directive| directive.name == "todo") {
            let message =
                directive.quoted().map_or("unfinished work".into(), |what| format!("to do: {what}"));
            self.report(Code::Todo, directive.span, message);
        }
    }

    pub(super) fn warn_if_deprecated(&mut self, deprecation: Option<&Deprecation>, name: &str, span: Span) {
        if let Some(Deprecation { reason }) = deprecation {
            let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            self.report(Code::Deprecated, span, format!("'{name}' is deprecated{reason}"));
        }
    }
}

pub fn directive<'t>(item: &'t Item, name: &str) -> Option<&'t ast::Directive> {
    item.directives.iter().find(|directive| directive.name == name)
}

pub fn deprecation(item: &Item) -> Option<Deprecation> {
    directive(item, "deprecated")
        .map(|directive| Deprecation { reason: directive.quoted().map(String::from) })
}

fn collect_variables<'t>(statements: &'t [ast::Stmt], out: &mut Vec<ModuleVariable<'t>>) {
    for statement in statements {
        match &statement.kind {
            StmtKind::Let { mutable, binding, value } => collect_binding(binding, *mutable, Some(value), out),
            StmtKind::AwaitDo(body) => collect_variables(body, out),
            _ => {}
        }
    }
}

fn collect_binding<'t>(
    binding: &'t Binding,
    mutable: bool,
    value: Option<&'t ast::Expr>,
    out: &mut Vec<ModuleVariable<'t>>,
) {
    match binding {
        Binding::Name(name) => out.extend((!name.is_discard()).then_some((name, mutable, value))),
        Binding::List(parts, _) => parts.iter().for_each(|part| collect_binding(part, mutable, None, out)),
        Binding::Fields(names, _) => out.extend(names.iter().map(|name| (name, mutable, None))),
    }
}
