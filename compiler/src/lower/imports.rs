//! Binds what a module imports, and publishes what it exports.

use aipo_syntax::ast::{Ident, ItemKind};
use aipo_syntax::{Code, Diagnostic};

use super::Lowerer;
use crate::graph::Unit;
use crate::tables::{Entity, ModuleId, Names};

impl Lowerer<'_> {
    pub(super) fn bind_imports(&mut self, unit: &Unit) {
        let items = unit.tree.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Import { path, alias, names } => Some((path, alias, names)),
            _ => None,
        });
        for ((path, alias, names), &source) in items.zip(&unit.imports) {
            self.tables.modules[unit.module].imports.push(source);
            if let Some(namespace) = alias.as_ref().or(path.last().filter(|_| names.is_empty())) {
                self.bind_import(unit.module, namespace, Entity::Namespace(source));
            }
            for name in names {
                match self.find_member(Entity::Namespace(source), &name.text) {
                    Some(entity) => self.bind_import(unit.module, name, entity),
                    None => self.report_not_public(source, name),
                }
            }
        }
    }

    fn bind_import(&mut self, module: ModuleId, name: &Ident, entity: Entity) {
        if *self.tables.modules[module].imported.entry(name.text.clone()).or_insert(entity) != entity {
            let message = format!("two different things are imported as '{}'", name.text);
            let note = "import one of the modules under another name, with `as`";
            self.diagnostics.push(Diagnostic::new(Code::Redeclared, name.span, message).with_note(note));
        }
    }

    pub(super) fn publish(&mut self, unit: &Unit) {
        if unit.module == ModuleId::ROOT {
            return;
        }
        let module = &self.tables.modules[unit.module];
        let mut public = Names::default();
        for item in &unit.tree.items {
            let names = match &item.kind {
                ItemKind::Export(names) => &names[..],
                ItemKind::Enum { name, .. } | ItemKind::Interface { name, .. } => std::slice::from_ref(name),
                _ => continue,
            };
            for Ident { text, .. } in names {
                match module.declared.get(text).or_else(|| module.imported.get(text)) {
                    None | Some(Entity::Namespace(_)) => {}
                    Some(&entity) => public.extend([(text.clone(), entity)]),
                }
            }
        }
        for (name, entity) in &public {
            self.tables.publishers.entry(name.clone()).or_default().push(unit.module);
            if let Entity::Global(global) = *entity {
                self.tables.program.globals[global].shared = true;
            }
        }
        self.tables.modules[unit.module].public = public;
    }

    pub(super) fn report_not_public(&mut self, module: ModuleId, name: &Ident) {
        let message = format!("the module does not export '{}'", name.text);
        if self.tables.modules[module].declared.contains_key(&name.text) {
            let note = format!("it is private: add `export {}` to that module", name.text);
            return self
                .diagnostics
                .push(Diagnostic::new(Code::ExportUnknown, name.span, message).with_note(note));
        }
        self.report_misspelt(Code::ExportUnknown, name, message, |this| {
            this.tables.modules[module].public.keys().map(|name| name.to_string()).collect()
        });
    }
}
