//! The constants that functions refer to: types, layouts, signatures and function values.

use aipo_compiler::hir::{Class, FuncId, GlobalId, Role, TypeForm, TypeId};

use super::Emitter;
use super::names::{quote, slot};
use crate::analysis::{InstanceId, Part, Place, Ty};

/// Something that is declared once, on first use.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Declared {
    Code(InstanceId),
    Global(GlobalId),
    Type(Class),
    Layout(TypeId),
    Method(TypeId, InstanceId),
    Unit(TypeId),
    Signature(FuncId),
    Function(FuncId),
    Text(String),
    Conversion,
}

impl Emitter<'_, '_> {
    pub fn declared(&mut self, key: Declared, declare: impl FnOnce(&mut Self) -> String) -> String {
        if let Some(name) = self.declared.get(&key) {
            return name.clone();
        }
        let name = declare(self);
        self.declared.insert(key, name.clone());
        name
    }

    pub fn constant_named(
        &mut self,
        key: Declared,
        stem: &str,
        value: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.declared(key, |emitter| {
            let (value, name) = (value(emitter), emitter.names.fresh(stem));
            emitter.constants += &format!("const {name} = {value};\n");
            name
        })
    }

    /// A String. The runtime must see any that could hold a surrogate pair or a combining mark.
    pub fn string(&mut self, text: &str) -> String {
        if text.chars().all(|c| c < '\u{300}') {
            return quote(text);
        }
        self.constant_named(Declared::Text(text.to_owned()), "text", |_| format!("text({})", quote(text)))
    }

    pub fn type_name(&mut self, class: Class) -> String {
        let program = self.program;
        self.constant_named(Declared::Type(class), program.class_name(class), |emitter| {
            let name = emitter.string(program.class_name(class));
            let Class::Declared(id) = class else { return format!("new Type({name}, \"builtin\")") };
            let (form, parent) = match program.types[id].form {
                TypeForm::Struct => ("struct", String::new()),
                TypeForm::Opaque => ("opaque", String::new()),
                TypeForm::Enum { .. } => ("enum", String::new()),
                TypeForm::Variant { of, .. } => {
                    ("variant", format!(", {}", emitter.type_name(Class::Declared(of))))
                }
            };
            let fields: String = (program.types[id].fields.iter().zip(0..))
                .map(|(field, position)| {
                    let (name, slot) =
                        (emitter.string(&program.symbols[field.name]), emitter.slot_of(id, position));
                    let float = emitter.analysis.type_at(Place::Field(id, position)).is_bare();
                    format!(
                        "{{ name: {name}, slot: \"{slot}\", mutable: {}, float: {float} }},\n",
                        field.mutable
                    )
                })
                .collect();
            format!("new Type({name}, \"{form}\", [\n{fields}]{parent})")
        })
    }

    /// The class of a struct, or the one that all variants of an enum share.
    pub fn layout_name(&mut self, id: TypeId) -> String {
        let types = &self.program.types;
        let id = if let TypeForm::Variant { of, .. } = types[id].form { of } else { id };
        self.declared(Declared::Layout(id), |emitter| {
            let mut slots = Vec::new();
            let mut own_type = String::new();
            if matches!(types[id].form, TypeForm::Enum { .. }) {
                let variants =
                    types.values().filter(|ty| matches!(ty.form, TypeForm::Variant { of, .. } if of == id));
                let widest = variants.map(|variant| variant.fields.len()).max().unwrap_or(0);
                slots.push("type".to_owned());
                slots.extend((0..widest).map(|position| slot(&position.to_string())));
            } else {
                slots
                    .extend((0..).take(types[id].fields.len()).map(|position| emitter.slot_of(id, position)));
                slots.extend(emitter.analysis.unfinished.contains(&id).then(|| "building".to_owned()));
                own_type = format!(", {}", emitter.type_name(Class::Declared(id)));
            }
            let name = emitter.names.fresh(&format!("{}_layout", types[id].name));
            let stores: String = slots.iter().map(|slot| format!("this.{slot} = {slot};\n")).collect();
            emitter.constants += &format!(
                "function {name}({}) {{\n{stores}}}\ndeclareLayout({name}{own_type});\n",
                slots.join(", ")
            );
            name
        })
    }

    /// Puts a method on a struct's prototype, and gives the property that all methods of that name have.
    pub fn install_method(&mut self, id: TypeId, method: InstanceId) -> String {
        self.declared(Declared::Method(id, method), |emitter| {
            let function = emitter.analysis.instances[method].function;
            let entry = emitter.program.types[id].methods.iter().find(|entry| entry.1 == function);
            let property =
                format!("call{}", slot(entry.map_or("", |entry| &emitter.program.symbols[entry.0])));
            let (layout, code) = (emitter.layout_name(id), emitter.function_name(method));
            emitter.constants += &format!("{layout}.prototype.{property} = {code};\n");
            property
        })
    }

    fn signature_name(&mut self, id: FuncId) -> String {
        let (program, function) = (self.program, &self.program.functions[id]);
        self.constant_named(Declared::Signature(id), &format!("{}_signature", function.name), |emitter| {
            let params: Vec<_> = (function.params.iter())
                .map(|param| param.name.map_or("null".to_owned(), |name| quote(&program.symbols[name])))
                .collect();
            let required: Vec<_> =
                function.params.iter().map(|param| (!param.optional).to_string()).collect();
            let flags = [
                ("builtin", function.role == Role::Library),
                ("constructs", function.role == Role::Constructor),
                ("method", function.has_receiver),
                ("variadic", function.variadic),
                ("acceptsFailures", function.accepts_failures),
            ];
            let flags: String =
                flags.iter().filter(|flag| flag.1).map(|flag| format!(", {}: true", flag.0)).collect();
            let name = emitter.string(&function.name);
            format!(
                "{{ name: {name}, params: [{}], required: [{}]{flags} }}",
                params.join(", "),
                required.join(", ")
            )
        })
    }

    /// An expression that makes a function value around the code of an instance.
    pub fn new_function(&mut self, instance: InstanceId, code: &str, receiver: Option<&str>) -> String {
        let signature = self.signature_name(self.analysis.instances[instance].function);
        let receiver = receiver.map(|receiver| format!(", {receiver}")).unwrap_or_default();
        if self.source_of(instance).is_async {
            return format!("asyncFunction({signature}, {code}{receiver})");
        }
        format!("new Fn({signature}, {code}, {}{receiver})", self.is_generator(instance))
    }

    /// The one value of a function without captures.
    pub fn function_value(&mut self, id: FuncId) -> String {
        let Some(instance) = self.analysis.value_instance(id) else { return "undefined".to_owned() };
        self.constant_named(
            Declared::Function(id),
            &format!("{}_value", self.program.functions[id].name),
            |emitter| {
                let code = emitter.function_name(instance);
                emitter.new_function(instance, &code, None)
            },
        )
    }

    /// Tells the runtime how to call a built-in type, if a callee may be one.
    pub fn declare_conversion(&mut self, callee: &Ty) {
        let hook = self.program.hooks.convert.and_then(|hook| self.analysis.value_instance(hook));
        if let Some(hook) =
            hook.filter(|_| callee.parts().iter().any(|part| matches!(part, Part::BuiltinType(_))))
        {
            self.declared(Declared::Conversion, |emitter| {
                let code = emitter.function_name(hook);
                emitter.constants += &format!("conversion.code = {code};\n");
                code
            });
        }
    }
}
