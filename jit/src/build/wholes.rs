//! Inline code for what is done to all the parts of an object at once: copying structs, comparing them
//! and short Lists, and making a Dict from a literal.

use aipo_vm::Value;
use aipo_vm::bytecode::{MOST_TARGETS, Out};
use aipo_vm::heap::Header;
use aipo_vm::kinds::Kinds;
use aipo_vm::object::record::{OPAQUE, UNIT};
use aipo_vm::value::{Shape, Tag};

use super::access::STORABLE;
use super::{Builder, Ended, Path};
use crate::ir::{Comparison, Id, IntOp, Location, Op, Repr};

/// An object with more parts is left to a helper.
const MOST_PARTS: usize = 12;

impl Builder<'_> {
    /// The number of fields of a type whose instances are worth taking apart inline.
    fn inline_fields(&self, shape: Shape) -> Option<u32> {
        let count = self.vm.program.types[shape.declared()?].fields.len();
        (1..=MOST_PARTS).contains(&count).then_some(count as u32)
    }

    pub(super) fn is_plain_struct(&mut self, value: Id) -> Path<Id> {
        let instance = self.require_kinds(value, Kinds::STRUCT)?;
        let flags = self.load(Location::StructFlags, &[instance]);
        let opaque = self.int_with(IntOp::And, flags, OPAQUE.into());
        let plain = self.is_null(opaque);
        self.require(plain, true).map(|_| self.graph.word(Value::TRUE))
    }

    /// The shapes to copy inline, and whether they are all that were seen.
    pub(super) fn copied_shapes(&self, instance: Id) -> (Vec<Shape>, bool) {
        let seen = self.graph[instance].ty.id.map_or_else(|| self.vm.copied_shapes.to_vec(), |id| vec![id]);
        let is_wanted = |shape: &Shape| seen.len() <= MOST_TARGETS && self.inline_fields(*shape).is_some();
        let shapes: Vec<Shape> = seen.iter().map(|&id| Shape(id)).filter(is_wanted).collect();
        let cover = !shapes.is_empty() && shapes.len() == seen.len();
        (shapes, cover)
    }

    pub(super) fn copy_struct(&mut self, instance: Id, shape: Shape) -> Path<Id> {
        let instance = self.require_shape(instance, shape)?;
        let count = self.inline_fields(shape).ok_or(Ended)?;
        let stored = |index| {
            let field = self.read_field(instance, shape, index);
            if shape.is_bare(index as usize) { self.require_unboxed(field, Repr::Float) } else { Ok(field) }
        };
        let fields = (0..count).map(stored).collect::<Path<Vec<Id>>>()?;
        Ok(self.allocate(Header::new(Tag::STRUCT, 0, shape.0), &fields))
    }

    /// The one shape whose fields this comparison has had to look at.
    pub(super) fn compared_shape(&self) -> Option<Shape> {
        let [id] = self.site().shapes.to_vec()[..] else { return None };
        self.inline_fields(Shape(id)).map(|_| Shape(id))
    }

    /// Gives `conclude` whether two structs are equal, unless they differ in a field that must be looked into.
    pub(super) fn equal_fields(
        &mut self,
        [a, b]: [Id; 2],
        shape: Shape,
        conclude: impl Fn(&mut Self, bool) -> Path,
    ) -> Path {
        let instances = [self.require_shape(a, shape)?, self.require_shape(b, shape)?];
        let read =
            |this: &mut Self, index| Ok(instances.map(|instance| this.read_field(instance, shape, index)));
        self.equal_parts(self.inline_fields(shape).ok_or(Ended)?, read, conclude)
    }

    /// The same for two Lists of one length.
    pub(super) fn equal_elements(
        &mut self,
        [a, b]: [Id; 2],
        length: u8,
        conclude: impl Fn(&mut Self, bool) -> Path,
    ) -> Path {
        let mut sized = |list| {
            let list = self.require_kinds(list, Kinds::LIST)?;
            let (found, wanted) = (self.load(Location::ListLength, &[list]), self.graph.int(length.into()));
            let fits = self.compare(Comparison::Equal, found, wanted);
            Ok((list, self.require(fits, true)?))
        };
        let [a, b] = [sized(a)?, sized(b)?];
        let read = |this: &mut Self, index: u32| {
            let mut element = |(list, token)| {
                let position = this.graph.int(index.into());
                let position = this.after(position, token);
                this.list_element(list, position, STORABLE | Kinds::ABSENT)
            };
            Ok([element(a)?, element(b)?])
        };
        self.equal_parts(length.into(), read, conclude)
    }

    fn equal_parts(
        &mut self,
        count: u32,
        read: impl Fn(&mut Self, u32) -> Path<[Id; 2]>,
        conclude: impl Fn(&mut Self, bool) -> Path,
    ) -> Path {
        let pc = self.scope.pc;
        for index in 0..count {
            let parts = read(self, index)?;
            let are_floats = parts.iter().all(|part| self.kinds(*part) == Kinds::FLOAT);
            let are_texts = parts.iter().all(|part| self.kinds(*part) == Kinds::STRING);
            let same = if are_floats {
                let floats = parts.map(|part| self.add(Op::Unbox(Repr::Float), &[part]));
                self.add(Op::FloatCompare(Comparison::Equal), &floats)
            } else {
                self.add(if are_texts { Op::SameText } else { Op::Same }, &parts)
            };
            let [same, different] = self.split(same, 0.5);
            if let Some((edge, _)) = different {
                self.resume_path(edge);
                if are_floats || are_texts || self.require_unlike(parts).is_ok() {
                    _ = conclude(self, false);
                }
                self.scope.pc = pc;
            }
            self.resume_path(same.ok_or(Ended)?.0);
        }
        conclude(self, true)
    }

    /// Two different words are different values if they are of these kinds, or are unit variants.
    fn require_unlike(&mut self, parts: [Id; 2]) -> Path {
        const BY_WORD: Kinds = Kinds(Kinds::INT.0 | Kinds::BOOL.0 | Kinds::NONE.0);
        let known = self.kinds(parts[0]) | self.kinds(parts[1]);
        if known == Kinds::STRUCT {
            return self.require_flags(Location::Marks, parts[0], UNIT, true).map(drop);
        }
        let kinds = if known.is_only(BY_WORD) { known } else { Kinds::INT };
        parts.into_iter().try_for_each(|part| self.require_kinds(part, kinds).map(drop))
    }

    pub(super) fn new_dict_like(&mut self, dst: Out, template: Value, values: &[Id]) -> Path {
        let keys: Vec<Value> = template.as_table().ok_or(Ended)?.iter().map(|entry| entry.0).collect();
        let template = self.constant(template);
        let fast = |this: &mut Self, ()| {
            let mut args = vec![template];
            for value in values {
                args.push(this.require_kinds(*value, Kinds::ANY - Kinds::CALLABLE)?);
            }
            let dict = this.add(Op::AllocateDict, &args);
            for (position, (key, value)) in (0..).zip(keys.iter().zip(&args[1..])) {
                let key = this.constant(*key);
                this.add(Op::NewEntry(position), &[dict, key, *value]);
            }
            this.give(dst, dict)
        };
        let is_inline = values.len() <= MOST_PARTS && !self.site().irregular.get();
        self.alternatives(Vec::from_iter(is_inline.then_some(())), is_inline, fast, |this| {
            let dict = this.compute_over("new_dict_like", Kinds::DICT, &[&[template], values].concat())?;
            this.give(dst, dict)
        })
    }
}
