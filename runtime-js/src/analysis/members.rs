//! What members, indexing and iteration give, and what assignments store.

use aipo_compiler::hir::{Class, FuncId, Kind, Program, Symbol, Type, TypeForm, TypeId};

use super::statements::{Walk, reached};
use super::{Case, Interval, Node, Part, Place, Purpose, Ty};

/// What `object.name` means for one case of object.
#[derive(Clone, Copy, PartialEq)]
pub enum Member {
    Field(TypeId, u32),
    Method(FuncId),
    /// A function of a type value.
    Static(FuncId),
    /// A unit variant of an enum's type value.
    Unit(TypeId),
    /// A Dict's entry, or else this method.
    Entry(Option<FuncId>),
    Message,
    Payload,
    /// Any other member of a Failure is that Failure.
    Itself,
    Missing,
}

pub fn resolve(program: &Program, case: Case, name: Symbol) -> Member {
    let method = || program.method(case.class(), name);
    match case {
        Case::Kind(Kind::Dict) => Member::Entry(method()),
        Case::Kind(Kind::Failure) => match program.symbols[name].as_str() {
            "message" => Member::Message,
            "payload" => Member::Payload,
            _ => Member::Itself,
        },
        Case::Struct(id) if let Some(position) = field_position(program, id, name) => {
            Member::Field(id, position)
        }
        Case::Type(Class::Declared(id)) => {
            let found = program.types[id].statics.iter().find(|entry| entry.0 == name);
            let unit = || unit_variant(program, id, name).map(Member::Unit);
            found.map(|entry| Member::Static(entry.1)).or_else(unit).unwrap_or(Member::Missing)
        }
        _ => method().map_or(Member::Missing, Member::Method),
    }
}

fn unit_variant(program: &Program, id: TypeId, name: Symbol) -> Option<TypeId> {
    let wanted = format!("{}.{}", program.types[id].name, program.symbols[name]);
    let is_wanted = |ty: &Type| ty.form == TypeForm::Variant { of: id, unit: true } && ty.name == wanted;
    program.types.iter().find(|(_, ty)| is_wanted(ty)).map(|(variant, _)| variant)
}

fn field_position(program: &Program, id: TypeId, name: Symbol) -> Option<u32> {
    program.types[id]
        .fields
        .iter()
        .zip(0..)
        .find(|(field, _)| field.name == name)
        .map(|(_, position)| position)
}

impl Walk<'_, '_> {
    pub fn items(&mut self, container: &Ty) -> Ty {
        let Some(contents) = container.contents else { return Ty::never() };
        let store = &mut self.analysis.store;
        store.read(store.family(contents).items, self.instance)
    }

    pub fn keys(&mut self, table: &Ty) -> Ty {
        let Some(contents) = table.contents else { return Ty::never() };
        let store = &mut self.analysis.store;
        store.read(store.family(contents).keys, self.instance)
    }

    pub fn store_item(&mut self, container: &Ty, item: &Ty) {
        let store = &mut self.analysis.store;
        container.contents.inspect(|&contents| store.write(store.family(contents).items, item));
    }

    pub fn store_key(&mut self, table: &Ty, key: &Ty) {
        let store = &mut self.analysis.store;
        table.contents.inspect(|&contents| store.write(store.family(contents).keys, key));
    }

    pub fn member(&mut self, object: &Ty, name: Symbol) -> Ty {
        let mut result = Ty::never();
        for case in object.cases() {
            let ty = match resolve(self.program, case, name) {
                Member::Field(id, position) => self.read(Place::Field(id, position)),
                Member::Method(method) => self.bound_method(method, object, case),
                Member::Static(id) => Ty::part(Part::Function(self.analysis.instance(id, Purpose::Value))),
                Member::Entry(method) => {
                    let bound = method.map(|method| self.bound_method(method, object, case));
                    self.items(object).union(&bound.unwrap_or_default())
                }
                Member::Unit(variant) => Ty::part(Part::Struct(variant)),
                Member::Message => Ty::of(Kind::String),
                Member::Payload => self.read(Place::Payloads),
                Member::Itself => Ty::of(Kind::Failure),
                Member::Missing => Ty::never(),
            };
            result = self.join(&result, &ty);
        }
        result
    }

    fn bound_method(&mut self, method: FuncId, object: &Ty, case: Case) -> Ty {
        let instance = self.analysis.instance(method, Purpose::Value);
        let receiver = self.program.functions[method].params[0].local;
        self.write(Place::Local(instance, receiver), &object.filter(|other| other == case));
        Ty::part(Part::BoundMethod(instance))
    }

    pub fn set_field(&mut self, object: &Ty, name: Symbol, value: &Ty) -> Option<()> {
        let object = self.check(object)?;
        let stored = value.cases();
        for case in object.cases() {
            if case.is_struct(self.program) && stored.contains(&case) {
                self.raise_cycle();
            }
            if let Member::Field(id, position) = resolve(self.program, case, name) {
                self.write(Place::Field(id, position), value);
                if self.program.types[id].invariant.is_some()
                    && self.program.functions[self.function()].journals
                {
                    self.facts.journals = true;
                    self.write(Place::Journaled, &Ty::part(Part::Struct(id)));
                }
            }
        }
        Some(())
    }

    pub fn set_index(&mut self, object: &Ty, index: &Ty, value: &Ty) -> Option<()> {
        let (object, index) = (self.check(object)?, self.check(index)?);
        if [Kind::List, Kind::Dict, Kind::Bytes].into_iter().any(|kind| object.has(kind) && value.has(kind)) {
            self.raise_cycle();
        }
        if object.has(Kind::Dict) {
            self.facts.resizes = true;
            self.store_key(&object, &index);
        }
        self.store_item(&object, value);
        Some(())
    }

    fn raise_cycle(&mut self) {
        self.write(Place::Payloads, &Ty::of(Kind::String));
        self.raise();
    }

    pub fn index(&mut self, node: Node, object: &Ty, index: &Ty) -> Ty {
        let mut result = object.only(Kind::Failure).union(&index.only(Kind::Failure));
        let Some(index) = reached(index.without(Kind::Failure)) else { return result };
        if object.has(Kind::Dict) {
            let values = self.items(object);
            result = self.join(&result, &values);
        }
        if index.has(Kind::Int) {
            let elements = self.elements(object);
            result = self.join(&result, &elements);
        }
        if index.has(Kind::Range) {
            let slices =
                object.filter(|case| matches!(case, Case::Kind(Kind::List | Kind::String | Kind::Bytes)));
            result = self.join(&result, &slices);
        }
        let opaque = object.filter(|case| case.is_opaque(self.program));
        if let Some(hook) = self.program.hooks.index.filter(|_| !opaque.is_never()) {
            let element = self.call_hook(node, hook, &[opaque, index]);
            result = self.join(&result, &element);
        }
        result
    }

    /// The elements of the Lists, Strings, Bytes and Ranges of a type.
    fn elements(&mut self, object: &Ty) -> Ty {
        let mut elements = self.items(&object.only(Kind::List)).union(&object.only(Kind::String));
        if object.has(Kind::Bytes) {
            elements = elements.union(&Ty::of(Kind::Byte));
        }
        if object.has(Kind::Range) {
            elements = elements.union(&Ty::int(object.ints));
        }
        elements
    }

    /// What `each` binds: the first of two names, and the last or only one.
    pub fn iterate(&mut self, node: Node, operand: &Ty, keyed: bool) -> (Ty, Ty) {
        let mut items = self.elements(operand);
        let members = self.keys(&operand.only(Kind::Set));
        items = self.join(&items, &members);
        let opaque = operand.filter(|case| case.is_opaque(self.program));
        if let Some(hook) = self.program.hooks.next.filter(|_| !opaque.is_never()) {
            let element = self.call_hook(node, hook, &[opaque, Ty::int(Interval::NATURAL)]);
            items = self.join(&items, &element.filter(|case| case != Case::Absent));
        }
        let positions = if items.is_never() { Ty::never() } else { Ty::int(Interval::NATURAL) };
        let dict = operand.only(Kind::Dict);
        let (keys, values) = (self.keys(&dict), self.items(&dict));
        (positions.union(&keys), self.join(&items, if keyed { &values } else { &keys }))
    }
}
