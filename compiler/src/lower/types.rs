//! Declares structs, enums and interfaces.

use aipo_syntax::Span;
use aipo_syntax::ast::{self, FieldDecl, Ident, Variant, VariantForm};
use rustc_hash::FxHashSet;

use super::functions::Body;
use super::{Lowerer, nodes};
use crate::check::arguments::Arity;
use crate::check::conformance::without_receiver;
use crate::hir::{self, Constant, Expr, ExprKind, Field, InterfaceId, Role, Type, TypeForm, TypeId};
use crate::tables::{FieldInfo, Parameter, Signature};

impl Lowerer<'_> {
    fn new_type(&mut self, name: String, form: TypeForm) -> TypeId {
        let (fields, methods, statics) = (Vec::new(), Vec::new(), Vec::new());
        let ty = self.tables.program.types.push(Type {
            name,
            form,
            fields,
            methods,
            statics,
            invariant: None,
            has_init: false,
        });
        self.tables.types[ty].in_library = self.in_library();
        ty
    }

    fn add_field(&mut self, ty: TypeId, name: &Ident, mutable: bool) {
        let symbol = self.intern(&name.text);
        let fields = &mut self.tables.program.types[ty].fields;
        let repeated = self.tables.types[ty].positions.insert(symbol, fields.len() as u32).is_some();
        fields.push(Field { name: symbol, mutable });
        if let TypeForm::Variant { of, .. } = self.tables.program.types[ty].form {
            self.tables.types[of].payload_names.insert(symbol);
        }
        if repeated {
            self.report_redeclared(name, None);
        }
    }

    pub(super) fn declare_struct(&mut self, name: &Ident, fields: &[FieldDecl]) -> TypeId {
        let ty = self.new_type(name.text.to_string(), TypeForm::Struct);
        self.limit(fields.len(), "fields", name.span);
        fields.iter().for_each(|field| self.add_field(ty, &field.name, field.mutable));
        ty
    }

    pub(super) fn declare_enum(&mut self, name: &Ident, variants: &[Variant]) -> TypeId {
        let of = self.new_type(name.text.to_string(), TypeForm::Enum { variants: variants.len() as u32 });
        for variant in variants {
            let form = TypeForm::Variant { of, unit: variant.form == VariantForm::Unit };
            let ty = self.new_type(format!("{}.{}", name.text, variant.name.text), form);
            self.tables.types[ty].variant_form = Some(variant.form);
            if self.tables.types[of].variants.insert(variant.name.text.clone(), ty).is_some() {
                self.report_redeclared(&variant.name, None);
            }
            self.limit(variant.fields.len(), "fields", variant.name.span);
            for (position, field) in variant.fields.iter().enumerate() {
                let numbered = || Ident { text: position.to_string().into(), span: variant.name.span };
                self.add_field(ty, &field.name.clone().unwrap_or_else(numbered), false);
            }
        }
        of
    }

    /// Resolves the annotations and defaults of the fields, once every name is declared.
    pub(super) fn complete_struct<'t>(
        &mut self,
        ty: TypeId,
        fields: &'t [FieldDecl],
        bodies: &mut Vec<Body<'t>>,
    ) {
        for field in fields {
            let default = field.default.as_ref().map(|value| {
                self.simple_default(value).unwrap_or_else(|| {
                    // Counted like any function, since a default may construct its own type.
                    let role = if self.in_library() { Role::Library } else { Role::User };
                    let name = format!("{}.{}", self.tables.program.types[ty].name, field.name.text);
                    let id = self.new_function(name, value.span, role);
                    bodies.push(Body::FieldDefault { id, value });
                    nodes::direct_call(id, Vec::new(), false, value.span)
                })
            });
            let contract = self.contract(field.annotation.as_ref());
            self.tables.types[ty].fields.push(FieldInfo { contract, default });
        }
    }

    /// A default that is small and means the same in any scope.
    fn simple_default(&mut self, value: &ast::Expr) -> Option<Expr> {
        let kind = match &value.kind {
            ast::ExprKind::List(items) if items.is_empty() => ExprKind::List(Vec::new()),
            ast::ExprKind::Dict(entries) if entries.is_empty() => ExprKind::Dict(Vec::new()),
            _ => ExprKind::Constant(self.constant(value)?),
        };
        Some(Expr { kind, span: value.span })
    }

    pub(super) fn complete_enum(&mut self, of: TypeId, variants: &[Variant], bodies: &mut Vec<Body>) {
        for (ty, variant) in self.tables.family(of).skip(1).zip(variants) {
            for field in &variant.fields {
                let contract = self.contract(field.annotation.as_ref());
                self.tables.types[ty].fields.push(FieldInfo { contract, default: None });
            }
            if variant.form == VariantForm::Tuple {
                let id =
                    self.new_function(self.type_name(ty).to_owned(), variant.name.span, Role::Constructor);
                self.set_signature(
                    id,
                    Signature { params: self.fields_as_parameters(ty, false), ..Signature::default() },
                );
                self.tables.types[ty].constructor = Some(id);
                let name = self.intern(&variant.name.text);
                self.tables.program.types[of].statics.push((name, id));
                bodies.push(Body::Constructor { id, ty });
            }
        }
    }

    pub(super) fn fields_as_parameters(&self, ty: TypeId, optional: bool) -> Vec<Parameter> {
        let program = &self.tables.program;
        let fields = program.types[ty].fields.iter().zip(&self.tables.types[ty].fields);
        fields
            .map(|(field, info)| {
                let name = program.symbols[field.name].as_str().into();
                Parameter { name, mutable: false, optional, contract: info.contract.clone() }
            })
            .collect()
    }

    pub(super) fn complete_interface(&mut self, id: InterfaceId, methods: &[(Ident, ast::Signature)]) {
        let mut seen = FxHashSet::default();
        for (name, signature) in methods {
            if !seen.insert(&name.text) {
                self.report_redeclared(name, None);
            }
            let signature = self.signature(signature, None);
            let Arity { required, total } = Arity::of(without_receiver(&signature));
            let wanted = hir::Signature {
                name: self.mention(&name.text),
                required: required as u32,
                total: total as u32,
            };
            self.tables.program.interfaces[id].methods.push(wanted);
            self.tables.interfaces[id].push((name.text.clone(), signature));
        }
    }

    pub(super) fn type_name(&self, ty: TypeId) -> &str {
        &self.tables.program.types[ty].name
    }

    /// `E.V` as an expression of its own.
    pub(super) fn variant_value(&mut self, ty: TypeId, span: Span) -> Expr {
        if let Some(constructor) = self.tables.types[ty].constructor {
            return nodes::constant(Constant::Function(constructor), span);
        }
        if self.tables.types[ty].variant_form == Some(VariantForm::Fields) {
            let message = format!("'{0}' has fields: construct it as {0}{{...}}", self.type_name(ty));
            self.report(aipo_syntax::Code::ArityMismatch, span, message);
        }
        self.with_invariant_checked(ty, nodes::constant(Constant::Unit(ty), span))
    }
}
