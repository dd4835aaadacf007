//! Variables and members.

use super::indexing::Indexed;
use aipo_compiler::hir::{GlobalId, Symbol};
use aipo_vm::Member;
use aipo_vm::bytecode::{Out, Reg};
use aipo_vm::contents::Holder;
use aipo_vm::heap::Header;
use aipo_vm::kinds::Kinds;
use aipo_vm::layouts::Layout;
use aipo_vm::object::Failure;
use aipo_vm::object::record::UNFINISHED;
use aipo_vm::value::{Shape, Tag};

use super::{Builder, Ended, Path, Trust};
use crate::ir::{Comparison, Effects, Id, Location, Op, Repr, Type};

/// What a variable or a slot can hold.
pub(super) const STORABLE: Kinds = Kinds(Kinds::ANY.0 & !Kinds::ABSENT.0 & !Kinds::INTERNAL.0);
pub(super) const REFUSAL: Kinds = Kinds(Kinds::NONE.0 | Kinds::FAILURE.0);

#[derive(Clone, Copy, PartialEq)]
enum Assignment {
    Plain,
    /// While `init` runs.
    Unfinished,
    /// In the journal.
    Recorded {
        has_init: bool,
    },
}

impl Builder<'_> {
    /// What an operation reads from a constant object, if that can never change.
    pub(super) fn read_constant(&mut self, op: Op, args: &[Id]) -> Option<Id> {
        let Op::Load(location, _) = op else { return None };
        let object = self.graph.as_word(*args.first()?)?;
        match location {
            Location::Fixed(index) => Some(self.constant(object.record_field(index as usize)?)),
            Location::FixedFloat(index) => {
                Some(self.graph.float(object.record_field(index as usize)?.as_small_float()?))
            }

            _ => None,
        }
    }

    pub(super) fn allocate(&mut self, header: Header, fields: &[Id]) -> Id {
        self.add(Op::Allocate(Header { count: fields.len() as u16, ..header }.bits()), fields)
    }

    pub(super) fn get_global(&mut self, dst: Out, global: GlobalId) -> Path {
        let is_constant = !self.vm.program.open && !self.vm.program.globals[global].assigned;
        let value = match self.vm.global(global) {
            Some(value) if is_constant => self.constant(value),
            _ => self.defined_global(global)?,
        };
        self.loaded(dst, false, value)
    }

    /// Once it is defined, it stays so.
    fn defined_global(&mut self, global: GlobalId) -> Path<Id> {
        let kinds = if self.vm.global(global).is_some() { STORABLE } else { STORABLE | Kinds::ABSENT };
        let value = self.add(Op::Load(Location::Global(global), kinds), &[]);
        self.assume_kinds(value, STORABLE)
    }

    pub(super) fn set_global(&mut self, defines: bool, src: Reg, global: GlobalId) -> Path {
        if !defines && self.vm.global(global).is_none() {
            self.defined_global(global)?;
        }
        self.add(Op::Store(Location::Global(global)), &[self.get(src)]);
        self.next()
    }

    /// A value that the bytecode guarantees to have a type.
    pub(super) fn trusted(&mut self, value: Id, ty: Type) -> Id {
        let token = self.add(Op::Anchor, &[]);
        self.refine(value, ty, token)
    }

    pub(super) fn read_field(&mut self, object: Id, shape: Shape, index: u32) -> Id {
        let ty = shape.declared().map(|id| &self.vm.program.types[id]);
        let changes = ty.is_some_and(|ty| ty.has_init || ty.fields[index as usize].mutable);
        let location =
            if changes { Location::Field { shape: shape.0, index } } else { Location::Fixed(index) };
        if !shape.is_bare(index as usize) {
            return match shape.declared() {
                Some(id) => self.load_content(location, object, Holder::Struct(id), index as usize),
                None => self.add(Op::Load(location, STORABLE), &[object]),
            };
        }
        let float = self.load(if changes { location } else { Location::FixedFloat(index) }, &[object]);
        self.boxed(float)
    }

    pub(super) fn new_instance(&mut self, dst: Out, flags: u8, shape: Shape, fields: &[Id]) -> Path {
        let fields = &self.require_contents(fields, Holder::Struct(shape.declared().ok_or(Ended)?))?;
        let header = |shape: Shape| Header { flags, ..Header::new(Tag::STRUCT, 0, shape.0) };
        let plain = |this: &mut Self| this.new_record(dst, header(shape), fields);
        let Layout::Bare(bare) = self.vm.settled_layout(shape) else { return plain(self) };
        let fast = |this: &mut Self, ()| {
            let stored = |(index, field): (usize, &Id)| {
                if bare.is_bare(index) { this.require_unboxed(*field, Repr::Float) } else { Ok(*field) }
            };
            let fields = fields.iter().enumerate().map(stored).collect::<Path<Vec<Id>>>()?;
            this.new_record(dst, header(bare), &fields)
        };
        self.alternatives(vec![()], self.feedback().x.get() == 0, fast, plain)
    }

    /// Reads a field of a value whose type the bytecode guarantees, perhaps only on this path.
    pub(super) fn get_field(
        &mut self,
        checked: bool,
        dst: Out,
        object: Id,
        plain: Shape,
        index: u32,
    ) -> Path {
        let known = self.graph[object].ty;
        if known.id.is_some_and(|id| Shape(id).plain() != plain) || !known.kinds.overlaps(Kinds::STRUCT) {
            return self.exit();
        }
        let read = |this: &mut Self, object, shape| {
            let value = this.read_field(object, shape, index);
            this.loaded(dst, checked, value)
        };
        let Some(bare) = self.vm.settled_layout(plain).bare_shape() else {
            // A guard, which cannot fail here, lets the load move out of a loop.
            let is_repeated = self.frequency() > 2.0 && self.scope.trust < Trust::None;
            let object = if is_repeated {
                self.require_shape(object, plain)?
            } else {
                self.trusted(object, Type::of_shape(plain))
            };
            return read(self, object, plain);
        };
        let (object, seen) = (self.trusted(object, Type::of(Kinds::STRUCT)), self.site().shapes.to_vec());
        let is_sure = known.id.is_none() && seen.len() == 1 && self.scope.trust < Trust::None;
        let cases = if is_sure { vec![Shape(seen[0])] } else { vec![bare, plain] };
        let fast = |this: &mut Self, shape| {
            this.require_shape(object, shape).and_then(|object| read(this, object, shape))
        };
        self.alternatives(cases, true, fast, Self::exit)
    }

    pub(super) fn get_member(&mut self, checked: bool, dst: Out, object: Reg, name: Symbol) -> Path {
        let object = self.get(object);
        let (shapes, complete) = self.expected_shapes(object);
        let part = ["message", "payload"].iter().position(|part| *part == self.vm.program.symbols[name]);
        let mut fast_case = |shape: &Shape| match (self.vm.member(*shape, name), shape.kinds(), part) {
            (Member::Field { index, .. }, ..) => Some((*shape, Some(index))),
            (_, Kinds::DICT, _) => Some((*shape, None)),
            (_, Kinds::FAILURE, Some(part)) => {
                Some((*shape, Some([Failure::MESSAGE, Failure::PAYLOAD][part])))
            }
            _ => None,
        };
        let cases: Vec<_> = shapes.iter().filter_map(&mut fast_case).collect();
        let cover = complete && cases.len() == shapes.len();
        self.assume_struct(object, cover)?;
        let fast = |this: &mut Self, (shape, index): (Shape, Option<u32>)| {
            let object = this.require_shape(object, shape)?;
            let value = if let Some(index) = index {
                this.read_field(object, shape, index)
            } else {
                let key = this.vm.name_key(name);
                let key = this.constant(key);
                this.dict_value(object, key, Indexed::Dict)?
            };
            this.loaded(dst, checked, value)
        };
        self.alternatives(cases, cover, fast, |this| {
            let args = [object, this.int_word(name.as_u32())];
            let value = this.call_helper("get_member", Effects::NONE, Kinds::ANY, &args);
            this.loaded(dst, checked, value)
        })
    }

    pub(super) fn set_field(&mut self, object: Reg, src: Reg, name: Symbol) -> Path {
        let (object, value) = (self.get(object), self.get(src));
        let (shapes, complete) = self.expected_shapes(object);
        let only_floats = self.expected(value, self.feedback().right.get()) == Kinds::FLOAT;
        let mut cover = complete && !self.site().irregular.get();
        let mut cases = Vec::new();
        for shape in shapes {
            let has_init = shape.declared().is_some_and(|id| self.vm.program.types[id].has_init);
            match self.vm.member(shape, name) {
                Member::Field { index, .. } if shape.is_bare(index as usize) && !only_floats => cover = false,
                Member::Field { index, .. }
                    if shape
                        .declared()
                        .is_some_and(|id| self.needs_helper_to_store(Holder::Struct(id), index as usize)) =>
                {
                    cover = false
                }
                Member::Field { index, mutable: true, is_guarded: false } => {
                    cases.push((shape, index, Assignment::Plain))
                }
                Member::Field { index, mutable: true, .. } if self.can_record() => {
                    cases.extend(has_init.then_some((shape, index, Assignment::Unfinished)));
                    cases.push((shape, index, Assignment::Recorded { has_init }));
                    cover &= self.follows_journal();
                }
                Member::Field { index, mutable, .. } if has_init => {
                    cases.push((shape, index, Assignment::Unfinished));
                    cover &= !mutable;
                }
                _ => cover = false,
            }
        }
        self.assume_struct(object, cover)?;
        let fast = |this: &mut Self, (shape, index, assignment): (Shape, u32, Assignment)| {
            let object = this.require_shape(object, shape)?;
            if let Assignment::Unfinished | Assignment::Recorded { has_init: true } = assignment {
                this.require_flags(
                    Location::StructFlags,
                    object,
                    UNFINISHED,
                    assignment == Assignment::Unfinished,
                )?;
            }
            let value = if shape.is_bare(index as usize) {
                this.require_unboxed(value, Repr::Float)?
            } else {
                let value = this.require_content(
                    value,
                    Holder::Struct(shape.declared().ok_or(Ended)?),
                    index as usize,
                )?;
                this.require_distinct(object, value).map(|()| value)?
            };
            if let Assignment::Recorded { .. } = assignment {
                this.record(object, shape, index)?;
            }
            this.add(Op::Store(Location::Field { shape: shape.0, index }), &[object, value]);
            this.next()
        };
        self.alternatives(cases, cover, fast, |this| {
            this.forget_journal();
            this.publish_context();
            let args = [object, this.int_word(name.as_u32()), value];
            let refusal = this.perform("set_field", Effects::FIELDS, REFUSAL, &args)?;
            this.check(refusal)?;
            this.next()
        })
    }

    /// Rules out storing an object into itself. A new object is not one that was there before it.
    pub(super) fn require_distinct(&mut self, object: Id, value: Id) -> Path {
        let (holder, held) = (self.graph.root(object), self.graph.root(value));
        if holder != held && self.graph[holder.max(held)].op.allocates() {
            return Ok(());
        }
        let same = self.add(Op::Same, &[object, value]);
        self.require(same, false).map(drop)
    }

    pub(super) fn is_null(&mut self, address: Id) -> Id {
        let null = self.graph.int(0);
        self.compare(Comparison::Equal, address, null)
    }
}
