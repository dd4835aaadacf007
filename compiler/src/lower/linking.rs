//! Brings in the library items and host functions that the program names.
//!
//! An item is parsed and declared when it is first named, and its body is lowered at the end, which
//! may name further items. A method is linked once its name is mentioned and its type exists.

use std::ops::Range;

use aipo_syntax::ast::{self, Item, ItemKind, SmolStr};
use aipo_syntax::{Code, Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::directive;
use super::scopes::FrameKind;
use super::{Home, Lowerer, nodes};
use crate::LIBRARY_FILE;
use crate::hindsight::Fact;
use crate::hir::{
    Block, Class, Constant, Effect, Expr, ExprKind, FuncId, GlobalId, Kind, Primitive, Role, Stmt, Symbol,
    TypeForm, TypeId,
};
use crate::library::HostFunction;
use crate::tables::{Entity, Parameter, Signature};

#[derive(Default)]
pub struct Linker {
    pending: Vec<Pending>,
    /// The item whose body is being lowered.
    current: Option<Entity>,
    /// What each item names, which decides the order in which variables are set.
    uses: FxHashMap<Entity, Vec<Entity>>,
}

enum Pending {
    Function(FuncId, ast::Function, Option<Class>),
    Variable(GlobalId, ast::Expr),
    ModuleDict(GlobalId, SmolStr),
}

const EFFECTS: [(&str, Effect); 5] = [
    ("pure", Effect::Pure),
    ("reads", Effect::Reads),
    ("external", Effect::External),
    ("writes", Effect::Writes),
    ("suspends", Effect::Suspends),
];

fn kind_named(name: &str) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| kind.name() == name)
}

impl Lowerer<'_> {
    /// The global, module member or struct with this key, if there is one.
    pub(super) fn link(&mut self, key: &str) -> Option<Entity> {
        let entity = match self.tables.linked.get(key) {
            Some(&entity) => entity,
            None => {
                let entity = self.as_library(|this| match this.builtins.host.get(key) {
                    Some(&function) => Some(Entity::Function(this.declare_host_function(key, function))),
                    None => this.declare_library_item(key),
                })?;
                self.tables.linked.insert(key.into(), entity);
                entity
            }
        };
        self.note_link(entity);
        Some(entity)
    }

    fn note_link(&mut self, entity: Entity) {
        if let Some(user) = self.linker.current {
            self.linker.uses.entry(user).or_default().push(entity);
        }
    }

    fn as_library<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let home = std::mem::replace(&mut self.home, Home::Library);
        let result = work(self);
        self.home = home;
        result
    }

    pub(super) fn link_function(&mut self, key: &str) -> Option<FuncId> {
        match self.link(key) {
            Some(Entity::Function(function)) => Some(function),
            _ => {
                let message = format!("the standard library lacks `{key}`");
                self.diagnostics.push(Diagnostic::new(Code::UnknownName, None, message));
                None
            }
        }
    }

    /// Calls a library function or primitive that a language feature needs. It passes Failures on
    /// as ordinary arguments.
    pub(super) fn library_call(&mut self, key: &str, args: Vec<Expr>, span: Span) -> Expr {
        if let Some(Entity::Primitive(primitive)) = self.link(key) {
            return Expr { kind: ExprKind::Primitive(primitive, args), span };
        }
        self.link_function(key)
            .map_or(nodes::none(span), |function| nodes::direct_call(function, args, false, span))
    }

    /// `code` comes without `AIPO_RT_`.
    pub(super) fn fault(&mut self, code: &str, message: String, span: Span) -> Expr {
        self.library_call("__fault", vec![nodes::string(code, span), nodes::string(message, span)], span)
    }

    fn parse_item(&mut self, range: Range<usize>) -> Option<Item> {
        let text = self.builtins.library.text();
        aipo_syntax::parse_range(LIBRARY_FILE, text, range, aipo_syntax::Mode::Library, &mut self.diagnostics)
            .items
            .pop()
    }

    fn declare_library_item(&mut self, key: &str) -> Option<Entity> {
        let item = self.parse_item(self.builtins.library.item(key)?)?;
        if let (Some(effect), ItemKind::Function { function, .. }) =
            (directive(&item, "primitive"), &item.kind)
        {
            return self.declare_primitive(key, effect, &function.signature);
        }
        let is_opaque = directive(&item, "opaque").is_some();
        Some(match item.kind {
            ItemKind::Struct { name, fields } => {
                let ty = self.declare_struct(&name, &fields);
                // Its methods may name it.
                self.tables.linked.insert(key.into(), Entity::Type(ty));
                self.complete_library_struct(ty, &fields, is_opaque);
                Entity::Type(ty)
            }
            ItemKind::Variable { mutable, value, .. } => match self.constant(&value).filter(|_| !mutable) {
                Some(Constant::Int(value)) => Entity::Int(value),
                Some(Constant::Float(value)) => Entity::Float(value.to_bits()),
                _ => {
                    let global = self.new_global(key);
                    self.tables.globals[global].mutable = mutable;
                    self.linker.pending.push(Pending::Variable(global, value));
                    Entity::Global(global)
                }
            },
            _ => Entity::Function(self.declare_library_function(key, item, false)?),
        })
    }

    fn declare_primitive(
        &mut self,
        key: &str,
        effect: &ast::Directive,
        signature: &ast::Signature,
    ) -> Option<Entity> {
        let Some(&(_, effect)) = EFFECTS.iter().find(|(name, _)| *name == effect.argument) else {
            self.report(Code::UnknownName, effect.span, format!("no such effect '{}'", effect.argument));
            return None;
        };
        let result = signature
            .result
            .as_ref()
            .filter(|result| !result.or_none)
            .and_then(|result| kind_named(&result.name.text));
        let name = key.trim_start_matches("__").to_owned();
        let primitive = Primitive { name, arity: signature.params.len() as u32, effect, result };
        Some(Entity::Primitive(self.tables.program.primitives.push(primitive)))
    }

    fn complete_library_struct(&mut self, ty: TypeId, fields: &[ast::FieldDecl], is_opaque: bool) {
        let mut bodies = Vec::new();
        self.complete_struct(ty, fields, &mut bodies);
        // The defaults must not see the locals of the code that named the struct.
        let scopes = std::mem::take(&mut self.scopes);
        bodies.into_iter().for_each(|body| self.define(body));
        self.scopes = scopes;
        let owner = self.type_name(ty).to_owned();
        for name in self.builtins.library.methods_of(&owner) {
            let symbol = self.intern(name);
            if self.tables.mentioned.contains(&symbol) {
                self.link_method(Class::Declared(ty), name);
            }
        }
        if is_opaque {
            self.tables.program.types[ty].form = TypeForm::Opaque;
            self.link_opaque_hooks();
        }
    }

    fn link_opaque_hooks(&mut self) {
        self.tables.program.hooks.index = self.link_function("__index");
        self.tables.program.hooks.next = self.link_function("__next");
    }

    pub(super) fn link_journal_hooks(&mut self) {
        self.tables.program.hooks.commit = self.link_function("__commit");
        self.tables.program.hooks.settle = self.link_function("__settle");
    }

    pub(super) fn link_conversion_hook(&mut self) {
        self.tables.program.hooks.convert = self.link_function("__convert");
    }

    /// For an open program: its code may meet types and values that later code brings.
    pub(super) fn link_all_hooks(&mut self) {
        self.link_opaque_hooks();
        self.link_journal_hooks();
        self.link_conversion_hook();
    }

    /// A method that is also a module's function takes its receiver there as a checked parameter.
    fn declare_library_function(&mut self, name: &str, item: Item, as_method: bool) -> Option<FuncId> {
        let [variadic, accepts_failures, shared] =
            ["variadic", "accepts_failures", "also"].map(|name| directive(&item, name).is_some());
        let (function, receiver) = match item.kind {
            ItemKind::Function { function, .. } => (function, None),
            ItemKind::Method { owner, function, .. } if as_method => {
                let class = if shared { None } else { self.library_class(&owner.text) };
                (function, class)
            }
            ItemKind::Method { owner, mut function, .. } => {
                let receiver = function.signature.params.first_mut()?;
                receiver.annotation = Some(ast::Annotation { name: owner, or_none: false });
                (function, None)
            }
            _ => return None,
        };
        let id = self.new_function(name, function.span, Role::Library);
        let signature = Signature { has_receiver: as_method, ..self.signature(&function.signature, None) };
        self.set_signature(id, signature);
        let declared = &mut self.tables.program.functions[id];
        (declared.variadic, declared.accepts_failures) = (variadic, accepts_failures);
        self.linker.pending.push(Pending::Function(id, function, receiver));
        Some(id)
    }

    /// The built-in kind, or the library struct if it is linked.
    fn library_class(&self, name: &str) -> Option<Class> {
        kind_named(name).map(Class::Builtin).or_else(|| {
            match self.tables.linked.get(format!("#{name}").as_str()) {
                Some(&Entity::Type(ty)) => Some(Class::Declared(ty)),
                _ => None,
            }
        })
    }

    /// The symbol of a member that is looked up at run time, with every method that it could find.
    pub(super) fn mention(&mut self, name: &str) -> Symbol {
        let symbol = self.intern(name);
        if (self.in_library() || !name.starts_with("__")) && self.tables.mentioned.insert(symbol) {
            for owner in self.builtins.library.keys_after(&format!(":{name}:")) {
                if let Some(class) = self.library_class(owner) {
                    self.link_method(class, name);
                }
            }
        }
        symbol
    }

    /// The method of a built-in kind or library struct.
    pub(super) fn link_method(&mut self, class: Class, name: &str) -> Option<FuncId> {
        let range =
            self.builtins.library.item(&format!(":{name}:{}", self.tables.program.class_name(class)))?;
        let key = (range.start, SmolStr::from(name));
        let method = match self.tables.linked_methods.get(&key) {
            Some(&method) => method,
            None => self.as_library(|this| {
                let item = this.parse_item(range)?;
                this.declare_library_function(name, item, true)
            })?,
        };
        self.tables.linked_methods.insert(key, method);
        self.note_link(Entity::Function(method));
        let symbol = self.tables.intern(name, true);
        if self.tables.program.method(class, symbol).is_none() {
            match class {
                Class::Builtin(kind) => self.tables.program.builtin_methods.push((kind, symbol, method)),
                Class::Declared(ty) => self.add_function(ty, symbol, method),
            }
        }
        Some(method)
    }

    /// A member of a standard module, unless the program may have changed it.
    pub(super) fn module_member(&mut self, module: Symbol, name: &str) -> Option<Entity> {
        let module = SmolStr::from(&self.tables.program.symbols[module]);
        let may_change = !self.in_library()
            && (self.tables.module_dicts.contains_key(&module)
                || self.hindsight.holds(Fact::ModuleEscapes(module.clone())));
        if may_change { None } else { self.link(&format!("{module}.{name}")) }
    }

    /// The variable that holds a standard module as a Dict.
    pub(super) fn module_dict(&mut self, module: Symbol) -> GlobalId {
        let module = SmolStr::from(&self.tables.program.symbols[module]);
        let global = self.tables.module_dicts.get(&module).copied().unwrap_or_else(|| {
            let global = self.as_library(|this| this.new_global(&module));
            self.hindsight.learn(Fact::ModuleEscapes(module.clone()));
            self.tables.module_dicts.insert(module.clone(), global);
            self.linker.pending.push(Pending::ModuleDict(global, module));
            global
        });
        self.note_link(Entity::Global(global));
        global
    }

    fn declare_host_function(&mut self, name: &str, HostFunction { arity, index }: HostFunction) -> FuncId {
        let span = Span::new(LIBRARY_FILE, 0..0);
        let id = self.new_function(name, span, Role::Library);
        let params = (1..=arity.unwrap_or(1))
            .map(|n| Parameter { name: format!("argument{n}").into(), ..Parameter::default() });
        self.set_signature(id, Signature { params: params.collect(), ..Signature::default() });
        let mut values = self.parameter_values(id);
        let arguments =
            if arity.is_some() { Expr { kind: ExprKind::List(values), span } } else { values.remove(0) };

        let primitives = &mut self.tables.program.primitives;
        self.tables.linked.entry("__call_host".into()).or_insert_with(|| {
            Entity::Primitive(primitives.push(Primitive {
                name: "call_host".into(),
                arity: 2,
                effect: Effect::Writes,
                result: None,
            }))
        });
        let call = self.library_call(
            "__call_host",
            vec![nodes::constant(Constant::Int(index.into()), span), arguments],
            span,
        );
        let function = &mut self.tables.program.functions[id];
        (function.variadic, function.body) = (arity.is_none(), vec![Stmt::Return(call)]);
        id
    }

    /// Lowers all that is linked, and gives the statements that set the new library variables.
    pub(super) fn finish_linking(&mut self) -> Block {
        let (mut variables, mut values) = (Vec::new(), FxHashMap::default());
        while let Some(pending) = self.linker.pending.pop() {
            let (global, value) = match pending {
                Pending::Function(id, function, receiver) => {
                    self.linker.current = Some(Entity::Function(id));
                    self.in_function(id, FrameKind::Function, |this, out| {
                        this.function_body(id, &function, receiver, out)
                    });
                    continue;
                }
                Pending::Variable(global, value) => {
                    (global, self.initial_value(global, |this| this.expr(&value)))
                }
                Pending::ModuleDict(global, module) => {
                    (global, self.initial_value(global, |this| this.dict_of(&module)))
                }
            };
            variables.push(Entity::Global(global));
            values.insert(Entity::Global(global), Stmt::DefineGlobal(global, value));
        }
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        self.linker.dependencies_first(&variables, &mut seen, &mut order);
        order.iter().filter_map(|entity| values.remove(entity)).collect()
    }

    fn initial_value(&mut self, global: GlobalId, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.linker.current = Some(Entity::Global(global));
        lower(self)
    }

    fn dict_of(&mut self, module: &str) -> Expr {
        let span = Span::new(LIBRARY_FILE, 0..0);
        let entries = self.builtins.members(module).into_iter().filter_map(|name| {
            let member = self.link(&format!("{module}.{name}"))?;
            Some((nodes::string(name, span), self.value_of(member, span)))
        });
        Expr { kind: ExprKind::Dict(entries.collect()), span }
    }
}

impl Linker {
    fn dependencies_first(&self, entities: &[Entity], seen: &mut FxHashSet<Entity>, order: &mut Vec<Entity>) {
        for &entity in entities {
            if seen.insert(entity) {
                self.dependencies_first(self.uses.get(&entity).map_or(&[], Vec::as_slice), seen, order);
                order.push(entity);
            }
        }
    }
}
