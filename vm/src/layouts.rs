//! Which fields of a struct type hold bare Floats.
//!
//! With a native tier, a type whose first instance has Floats in some fields gets a second shape in
//! which those fields hold the number itself, so that native code neither tests nor converts them.
//! An instance takes that shape if its values allow. One that is later given another kind of value
//! changes back, which only the interpreter does: to native code, a shape never changes.

use aipo_compiler::hir::{TypeForm, TypeId};

use crate::object::Struct;
use crate::value::Shape;
use crate::vm::Vm;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    /// Nothing has depended on it yet.
    #[default]
    Undecided,
    Plain,
    Bare(Shape),
    /// Some instance has changed back, so new ones are plain. Old ones may still have the shape.
    Abandoned(Shape),
}

impl Layout {
    /// The shape with bare Floats that an instance may have.
    pub fn bare_shape(self) -> Option<Shape> {
        if let Layout::Bare(shape) | Layout::Abandoned(shape) = self { Some(shape) } else { None }
    }
}

impl Vm {
    fn layout_mut(&mut self, id: TypeId) -> &mut Layout {
        &mut self.linked.layouts[id.as_u32() as usize]
    }

    pub(crate) fn layout(&self, id: TypeId) -> Layout {
        self.linked.layouts[id.as_u32() as usize]
    }

    /// A type's layout, which from now on is decided.
    pub fn settled_layout(&mut self, shape: Shape) -> Layout {
        let Some(layout) = shape.declared().map(|id| self.layout_mut(id)) else { return Layout::Plain };
        if *layout == Layout::Undecided {
            *layout = Layout::Plain;
        }
        *layout
    }

    /// Gives a new instance its type's bare shape, if it has one. Says whether the values prevented that.
    #[inline]
    pub(crate) fn lay_out(&mut self, instance: Struct) -> bool {
        let id = instance.type_id();
        if *self.layout_mut(id) == Layout::Undecided {
            *self.layout_mut(id) = self.first_layout(instance);
        }
        matches!(*self.layout_mut(id), Layout::Bare(shape) if !instance.make_bare(shape))
    }

    #[cold]
    fn first_layout(&self, instance: Struct) -> Layout {
        let ty = &self.program.types[instance.type_id()];

        let eligible =
            ty.form == TypeForm::Struct && !ty.has_init && ty.invariant.is_none() && self.has_feedback();
        let floats = instance.fields().map(|field| eligible && field.is_small_float());
        Some(instance.shape().with_bare(floats))
            .filter(|shape| *shape != instance.shape())
            .map_or(Layout::Plain, Layout::Bare)
    }

    /// To be called before an instance changes back.
    pub(crate) fn abandon_layout(&mut self, instance: Struct) {
        let abandoned = Layout::Abandoned(instance.layout());
        if std::mem::replace(self.layout_mut(instance.type_id()), abandoned) != abandoned {
            self.forget_shape(instance.layout());
        }
    }
}
