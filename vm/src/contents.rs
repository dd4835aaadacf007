//! What each field of a struct type, and each capture of a closure, has held in any instance.
//!
//! Native code reads such a slot without testing it, and checks what it stores there instead. Only the
//! interpreter stores anything new, and so while no native code runs. The code that relied on the old
//! content is then dropped.

use aipo_compiler::hir::{FuncId, TypeId};

use crate::bytecode::Place;
use crate::kinds::Kinds;
use crate::layouts::Layout;
use crate::value::{Shape, Tag, Value};
use crate::vm::Vm;

/// More kinds than this tell too little to be worth checking.
const MOST_KINDS: u32 = 2;

#[derive(Clone, Copy)]
pub enum Holder {
    Struct(TypeId),
    Closure(FuncId),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Content {
    pub kinds: Kinds,
    /// That of every struct among the values.
    pub shape: Option<Shape>,
}

impl Content {
    pub const ANY: Content = Content { kinds: Kinds::ANY, shape: None };

    #[inline(always)]
    fn admits(self, value: Value) -> bool {
        let has_shape = |shape| value.as_struct().is_none_or(|instance| instance.layout() == shape);
        self.kinds.overlaps(value.kinds()) && self.shape.is_none_or(has_shape)
    }
}

#[derive(Clone, Default)]
struct Slot {
    content: Content,
    /// The entries whose code relies on it.
    readers: Vec<Place>,
}

/// By type and by function, and then by position. Each table grows as it is used.
#[derive(Default)]
pub(crate) struct Contents([Vec<Vec<Slot>>; 2]);

impl Holder {
    pub(crate) fn of(object: Value) -> Option<Holder> {
        let closure = object.as_function().filter(|_| object.has_tag(Tag::CLOSURE));
        object
            .as_struct()
            .map(|instance| Holder::Struct(instance.type_id()))
            .or(closure.map(|closure| Holder::Closure(closure.id())))
    }
    #[inline(always)]
    fn position(self) -> (usize, usize) {
        match self {
            Holder::Struct(id) => (0, id.as_u32() as usize),
            Holder::Closure(id) => (1, id.as_u32() as usize),
        }
    }
}

impl Contents {
    fn slot(&mut self, holder: Holder, index: usize) -> &mut Slot {
        fn grown<T: Default>(table: &mut Vec<T>, position: usize) -> &mut T {
            table.resize_with(table.len().max(position + 1), T::default);
            &mut table[position]
        }
        let (table, row) = holder.position();
        grown(grown(&mut self.0[table], row), index)
    }
}

impl Vm {
    #[inline(always)]
    pub fn content(&self, holder: Holder, index: usize) -> Content {
        let (table, row) = holder.position();
        match self.linked.contents.0[table].get(row).and_then(|slots| slots.get(index)) {
            Some(slot) => slot.content,
            None if self.has_feedback() => Content::default(),
            None => Content::ANY,
        }
    }

    /// Has the code of an entry dropped once the slot holds anything else.
    pub fn rely_on(&mut self, holder: Holder, index: usize, entry: Place) {
        let readers = &mut self.linked.contents.slot(holder, index).readers;
        if !readers.contains(&entry) {
            readers.push(entry);
        }
    }

    pub(crate) fn admits(&self, holder: Holder, index: usize, value: Value) -> bool {
        self.content(holder, index).admits(value)
    }

    /// No native code may go on after this, unless the slot admits the value.
    #[inline(always)]
    pub(crate) fn note_content(&mut self, holder: Holder, index: usize, value: Value) {
        if !self.content(holder, index).admits(value) {
            self.widen(holder, index, value);
        }
    }

    #[inline(never)]
    pub(crate) fn note_contents(&mut self, holder: Holder, values: &[Value]) {
        values.iter().enumerate().for_each(|(index, value)| self.note_content(holder, index, *value));
    }

    #[cold]
    fn widen(&mut self, holder: Holder, index: usize, value: Value) {
        let old = self.content(holder, index);
        let shape = match value.as_struct() {
            None => old.shape,
            Some(_) if old.kinds.overlaps(Kinds::STRUCT) => None,
            Some(instance) => Some(instance.layout())
                .filter(|shape| self.layout(instance.type_id()) != Layout::Abandoned(*shape)),
        };
        let kinds = old.kinds | value.kinds();
        // A function takes three tests to recognise, and calling it tests it again anyway.
        let is_telling = kinds.count() <= MOST_KINDS && !kinds.overlaps(Kinds::FUNCTION | Kinds::INTERNAL);
        let slot = self.linked.contents.slot(holder, index);
        slot.content = if is_telling { Content { kinds, shape } } else { Content::ANY };
        std::mem::take(&mut slot.readers).into_iter().for_each(|entry| self.uninstall(entry));
    }

    /// For a shape that its instances may now lose.
    pub(crate) fn forget_shape(&mut self, shape: Shape) {
        let mut readers = Vec::new();
        for slot in self.linked.contents.0.iter_mut().flatten().flatten() {
            if slot.content.shape.take_if(|known| *known == shape).is_some() {
                readers.append(&mut slot.readers);
            }
        }
        readers.into_iter().for_each(|entry| self.uninstall(entry));
    }
}
