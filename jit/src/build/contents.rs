//! Reads of fields and captures rely on what those have held, and so every store there checks it.

use aipo_compiler::hir::TypeForm;
use aipo_vm::contents::{Content, Holder};
use aipo_vm::kinds::Kinds;
use aipo_vm::value::Shape;

use super::access::STORABLE;
use super::{Builder, Ended, Path, Trust};
use crate::ir::{Id, Location, Op, PlainRecord, Repr, Type};

impl Builder<'_> {
    pub(super) fn load_content(
        &mut self,
        location: Location,
        object: Id,
        holder: Holder,
        index: usize,
    ) -> Id {
        let Content { kinds, shape } = self.vm.content(holder, index);
        if kinds.is_empty() || kinds == Kinds::ANY || !self.request.relies_on_contents {
            let cell = if let Holder::Closure(_) = holder { Kinds::INTERNAL } else { Kinds::EMPTY };
            return self.add(Op::Load(location, STORABLE | Kinds::ABSENT | cell), &[object]);
        }
        self.vm.rely_on(holder, index, self.request.entry);
        let value = self.add(Op::Load(location, kinds), &[object]);
        self.add(Op::Refine(Repr::Word, Type { kinds, id: shape.map(|shape| shape.0) }), &[value, value])
    }

    /// Tells the passes about the type of a new struct, if nothing can tell its instances from their copies.
    pub(super) fn note_plain_record(&mut self, instance: Id) -> Option<()> {
        let (ty, allocation, program) =
            (self.graph[instance].ty, self.graph[instance].op, self.vm.program.clone());
        let is_new = self.graph.plain_records.iter().all(|known| known.ty != ty);
        let sees_identity =
            program.open || program.primitives.values().any(|primitive| primitive.name == "identical");
        (is_new && !sees_identity).then_some(())?;
        let fields = self.fixed_fields(ty, Kinds::IMMEDIATE | Kinds::STRING)?;
        self.graph.plain_records.push(PlainRecord { ty, allocation, fields });
        Some(())
    }

    /// As `plain_fields`, for a struct that never changes.
    pub(super) fn fixed_fields(&mut self, ty: Type, allowed: Kinds) -> Option<Vec<Op>> {
        let declared =
            &self.vm.program.types[Shape(ty.id.filter(|_| ty.kinds == Kinds::STRUCT)?).declared()?];
        declared.fields.iter().all(|field| !field.mutable).then(|| self.plain_fields(ty, allowed))?
    }

    /// The loads that all the fields of a small struct would have if they were fixed, if they hold only some kinds.
    pub(super) fn plain_fields(&mut self, ty: Type, allowed: Kinds) -> Option<Vec<Op>> {
        const MOST_FIELDS: usize = 8;
        let shape = Shape(ty.id.filter(|_| ty.kinds == Kinds::STRUCT)?);
        let (declared, holder) =
            (&self.vm.program.types[shape.declared()?], Holder::Struct(shape.declared()?));

        let is_plain = declared.form != TypeForm::Opaque && declared.fields.len() <= MOST_FIELDS;
        (!declared.has_init && is_plain && self.request.relies_on_contents).then_some(())?;
        let load = |index: usize| match self.vm.content(holder, index).kinds {
            _ if shape.is_bare(index) => Some(Op::Load(Location::FixedFloat(index as u32), Kinds::FLOAT)),
            kinds => kinds.is_only(allowed).then_some(Op::Load(Location::Fixed(index as u32), kinds)),
        };
        let fields = (0..declared.fields.len()).map(load).collect::<Option<Vec<Op>>>()?;
        (0..fields.len()).for_each(|index| self.vm.rely_on(holder, index, self.request.entry));
        Some(fields)
    }

    /// Code that must not leave has a helper check its stores, against what the slots hold by then.
    pub(super) fn needs_helper_to_store(&self, holder: Holder, index: usize) -> bool {
        self.scope.trust == Trust::None && self.vm.content(holder, index) != Content::ANY
    }

    pub(super) fn require_content(&mut self, value: Id, holder: Holder, index: usize) -> Path<Id> {
        let Content { kinds, shape } = self.vm.content(holder, index);
        let value = self.require_kinds(value, kinds)?;
        let ty = self.graph[value].ty;
        let Some(shape) = shape.filter(|shape| ty.kinds.overlaps(Kinds::STRUCT) && ty.id != Some(shape.0))
        else {
            return Ok(value);
        };
        if ty.kinds == Kinds::STRUCT {
            return self.require_identity(value, shape.0);
        }
        let is_struct = self.add(Op::Is(Kinds::STRUCT), &[value]);
        let (sides, mut passed) = (self.split(is_struct, 0.5), Vec::new());
        _ = self.each_side(sides, |this, is_struct, token| {
            if is_struct {
                let instance = this.refine(value, Type::of(Kinds::STRUCT), token);
                this.require_identity(instance, shape.0)?;
            }
            passed.push(this.suspend_path());
            Ok(())
        });
        (!passed.is_empty()).then(|| self.join(passed)).ok_or(Ended)?;
        Ok(self.trusted(value, Type { id: Some(shape.0), ..ty }))
    }

    /// To be followed by [`require_admitted`](Self::require_admitted) once the object is made.
    pub(super) fn require_contents(&mut self, values: &[Id], holder: Holder) -> Path<Vec<Id>> {
        if self.scope.trust == Trust::None {
            return Ok(values.to_vec());
        }
        values.iter().enumerate().map(|(index, value)| self.require_content(*value, holder, index)).collect()
    }

    pub(super) fn require_admitted(&mut self, object: Id, holder: Holder, count: usize) -> Path {
        if (0..count).any(|index| self.needs_helper_to_store(holder, index)) {
            self.compute("require_admitted", Kinds::NONE, &[object])?;
        }
        Ok(())
    }
}
