//! Reading members, and assigning fields.

use aipo_compiler::hir::{Expr, FuncId, Kind, Symbol, TypeForm, TypeId};
use aipo_syntax::Span;

use super::Emitter;
use super::names::{quote, slot};
use super::value::{Purity, Shape, Value};
use crate::analysis::{Case, Member, Place, Ty, resolve};

impl<'p> Emitter<'_, 'p> {
    /// The variants of an enum share a class, and so name their slots by position.
    pub fn slot_of(&self, id: TypeId, position: u32) -> String {
        let declared = &self.program.types[id];
        match declared.form {
            TypeForm::Variant { .. } => slot(&position.to_string()),
            _ => slot(&self.program.symbols[declared.fields[position as usize].name]),
        }
    }

    pub fn field(&self, object: &Value, id: TypeId, position: u32) -> Value {
        let ty = self.analysis.type_at(Place::Field(id, position));
        let code = format!("{object}.{}", self.slot_of(id, position));
        Value::derived(code, &ty, Shape::Primary, [object]).at_least(Purity::Reads).bare_if(ty.is_bare())
    }

    /// The cases of a type, grouped by what a member means for them. Those that lack it come last.
    fn by_member(&self, object: &Ty, name: Symbol) -> (Vec<Member>, Vec<Ty>) {
        let mut groups: Vec<(Member, Ty)> = Vec::new();
        for case in object.cases() {
            let (member, ty) = (resolve(self.program, case, name), object.filter(|other| other == case));
            match groups.iter_mut().find(|group| group.0 == member) {
                Some(group) => group.1 = group.1.union(&ty),
                None => groups.push((member, ty)),
            }
        }
        groups.sort_by_key(|group| group.0 == Member::Missing);
        groups.into_iter().unzip()
    }

    pub fn no_member(&mut self, object: Value, name: Symbol, span: Span) {
        let (at, name) = (self.at(span), quote(&self.program.symbols[name]));
        self.line(format!("throw {at}noMember({}, {name});", object.canonical().code));
    }

    /// Faults on the objects that lack a member, and gives the others.
    pub fn having_member(&mut self, object: Value, name: Symbol, span: Span) -> Option<Value> {
        let having = object.ty.filter(|case| resolve(self.program, case, name) != Member::Missing);
        if having == object.ty {
            return Some(object);
        }
        let object = self.atom(object);
        let lacking = object.ty.filter(|case| resolve(self.program, case, name) == Member::Missing);
        let condition = self.test(&object, &lacking);
        self.when(&condition, |emitter| emitter.no_member(object.clone(), name, span));
        (!having.is_never()).then(|| object.narrowed(having))
    }

    pub fn member(&mut self, object: Value, name: Symbol, ty: &Ty, span: Span) -> Option<Value> {
        let object = self.having_member(object, name, span)?;
        let (members, groups) = self.by_member(&object.ty, name);
        self.split(object, groups, ty, |emitter, group, object| {
            let property =
                |name, ty: &Ty| Value::derived(format!("{object}.{name}"), ty, Shape::Primary, [&object]);
            Some(match members[group] {
                Member::Field(id, position) => emitter.field(&object, id, position),
                Member::Method(method) => emitter.bound_method(method, object, ty)?,
                Member::Static(function) => {
                    emitter.discard(object);
                    Value::atom(emitter.function_value(function), ty)
                }
                Member::Unit(variant) => {
                    emitter.discard(object);
                    Value::atom(emitter.unit(variant), ty)
                }
                Member::Entry(method) => {
                    let dict = emitter.atom(object);
                    let (at, key) = (emitter.at(span), emitter.string(&emitter.program.symbols[name]));
                    let bound = method.and_then(|method| emitter.bound_method(method, dict.clone(), ty));
                    let otherwise = bound.map(|bound| format!(", {bound}")).unwrap_or_default();
                    Value::call(format!("{at}entryOf({dict}, {key}{otherwise})"), ty)
                }
                Member::Message => property("message", &Ty::of(Kind::String)),
                Member::Payload => property("payload", ty),
                Member::Itself | Member::Missing => object,
            })
        })
    }

    pub fn bound_method(&mut self, method: FuncId, receiver: Value, ty: &Ty) -> Option<Value> {
        let instance = self.analysis.value_instance(method)?;
        let (code, receiver) = (self.function_name(instance), receiver.canonical());
        Some(Value::derived(
            self.new_function(instance, &code, Some(&receiver.code)),
            ty,
            Shape::Primary,
            [&receiver],
        ))
    }

    /// Raises if a value is the very object that it is about to be stored in.
    pub fn refuse_self_storage(
        &mut self,
        object: &Value,
        value: &Value,
        containers: &Ty,
        what: &str,
        span: Span,
    ) {
        let stored = value.ty.cases();
        let common = containers.filter(|case| stored.contains(&case));
        if common.is_never() {
            return;
        }
        let condition = match self.test(object, containers).as_str() {
            "true" => format!("{object} === {value}"),
            is_container => format!("{object} === {value} && ({is_container})"),
        };
        let failure = format!("new Failure(\"cannot store {what}: self-referential cycle\", \"cycle\")");
        self.when(&condition, |emitter| emitter.raise(&failure, span));
    }

    pub fn set_field(&mut self, object: &'p Expr, name: Symbol, value: &'p Expr, span: Span) -> Option<()> {
        let [object, value] = <[Value; 2]>::try_from(self.operands([object, value])?).ok()?;
        let (object, mut value) = (self.atom(object), value);
        let (members, groups) = self.by_member(&object.ty, name);
        let structs = object.ty.filter(|case| case.is_struct(self.program));
        let plain = matches!(members[..], [Member::Field(id, position)] if self.is_plain_field(id, position));
        if !plain || value.ty.cases().iter().any(|case| matches!(case, Case::Struct(_))) {
            value = self.atom(value);
        }
        let object = self.check(object, span)?;
        self.refuse_self_storage(&object, &value, &structs, "a struct into its own field", span);
        let name = quote(&self.program.symbols[name]);
        let (mut rest, mut first) = (object, true);
        for (member, group) in members.into_iter().zip(groups) {
            let Member::Field(id, position) = member else { continue };
            let condition = self.test(&rest, &group);
            let store = |emitter: &mut Self| emitter.store_field(&rest, id, position, value.clone(), span);
            if first && rest.ty == group {
                store(self);
                return Some(());
            }
            self.line(format!("if ({condition}) {{"));
            store(self);
            self.function.code.push_str("} else ");
            first = false;
            rest.ty = rest.ty.filter(|case| case != Case::Struct(id));
        }
        let at = self.at(span);
        self.line(format!("throw {at}unassignable({}, {name});", rest.canonical().code));
        Some(())
    }

    /// Whether assigning a field needs no test and no journal.
    fn is_plain_field(&self, id: TypeId, position: u32) -> bool {
        let declared = &self.program.types[id];
        declared.fields[position as usize].mutable && declared.invariant.is_none()
    }

    fn store_field(&mut self, object: &Value, id: TypeId, position: u32, value: Value, span: Span) {
        let declared = &self.program.types[id];
        let field = &declared.fields[position as usize];
        if !field.mutable {
            let (at, name) = (self.at(span), quote(&self.program.symbols[field.name]));
            self.line(format!("if (!{object}.building) throw {at}fixedField({object}, {name});"));
        } else if declared.invariant.is_some() && self.facts().journals {
            self.line(format!("journal = recorded(journal, {object}, \"{}\");", self.slot_of(id, position)));
        }
        let place = self.field(object, id, position);
        self.line(format!("{place} = {};", value.converted(place.bare).code));
    }
}
