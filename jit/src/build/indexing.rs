//! Indexing, and looking up keys.

use super::access::{REFUSAL, STORABLE};
use super::text::Side;
use super::{Builder, Path, Trust};
use crate::ir::{Comparison, Effects, Id, IntOp, Location, Op, Repr, Type};
use aipo_vm::bytecode::{Compute, Reg, Source, Target};
use aipo_vm::kinds::Kinds;
use aipo_vm::object::record::UNIT;
use aipo_vm::value::Tag;

/// The keys that are looked up without a helper that could fault.
pub(super) const PLAIN_KEYS: Kinds = Kinds(Kinds::INT.0 | Kinds::STRING.0);

const SLICEABLE: Kinds = Kinds(Kinds::LIST.0 | Kinds::STRING.0 | Kinds::BYTES.0);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Indexed {
    List,
    /// From its end.
    ListBackward,
    Dict,
    /// By a unit variant.
    DictByUnit,
    Bytes,
    AsciiText,
    AsciiTextBackward,
    AnyText,
}

impl Builder<'_> {
    fn index_cases(&self, object: Id, index: Id, reads: bool) -> (Vec<Indexed>, bool) {
        let seen_indices = Kinds(self.feedback().x.get());
        let mut objects = self.expected(object, self.feedback().left.get());
        let mut indices = self.expected(index, seen_indices - Kinds::ABSENT);
        let unseen = objects.is_empty() || indices.is_empty();
        if unseen && self.scope.trust > Trust::Full {
            (objects, indices) = (if objects.is_empty() { Kinds::LIST } else { objects }, Kinds::INT);
        }
        let constant = self.graph.as_word(index).and_then(|index| index.as_int());
        let backward = constant.map_or(seen_indices.overlaps(Kinds::ABSENT), |index| index < 0);
        let by_position = indices.overlaps(Kinds::INT);
        let candidates = [
            (Indexed::List, Kinds::LIST, by_position && constant.is_none_or(|index| index >= 0)),
            (Indexed::ListBackward, Kinds::LIST, by_position && backward),
            (Indexed::Dict, Kinds::DICT, indices.overlaps(PLAIN_KEYS)),
            (Indexed::DictByUnit, Kinds::DICT, indices.overlaps(Kinds::STRUCT)),
            (Indexed::Bytes, Kinds::BYTES, by_position),
            (
                Indexed::AsciiText,
                Kinds::STRING,
                by_position && reads && constant.is_none_or(|index| index >= 0),
            ),
            (Indexed::AsciiTextBackward, Kinds::STRING, by_position && reads && backward),
            (
                Indexed::AnyText,
                Kinds::STRING,
                by_position && reads && self.feedback().left.get().overlaps(Kinds::WIDE),
            ),
        ];
        let cases: Vec<_> =
            candidates.iter().filter(|case| objects.overlaps(case.1) && case.2).map(|case| case.0).collect();
        let cover = match objects {
            _ if unseen => cases.is_empty(),
            Kinds::LIST => indices == Kinds::INT,
            Kinds::STRING => reads && indices == Kinds::INT,
            Kinds::BYTES => indices == Kinds::INT && !backward,
            Kinds::DICT => reads && indices.is_only(PLAIN_KEYS),
            _ => false,
        };
        (cases, cover && (reads || !self.site().irregular.get()))
    }

    /// Gives a position that is below a length, and not negative.
    pub(super) fn require_within(&mut self, position: Id, length: Id) -> Path<Id> {
        let within = self.compare(Comparison::Below, position, length);
        let token = self.require(within, true)?;
        Ok(self.after(position, token))
    }

    /// A List or Bytes, and the position of an element.
    fn element(&mut self, object: Id, index: Id, case: Indexed) -> Path<[Id; 2]> {
        let (kinds, length) = match case {
            Indexed::Bytes => (Kinds::BYTES, Location::BytesLength),
            _ => (Kinds::LIST, Location::ListLength),
        };
        let (object, mut position) =
            (self.require_kinds(object, kinds)?, self.require_unboxed(index, Repr::Int)?);
        let length = self.load(length, &[object]);
        if case == Indexed::ListBackward {
            position = self.add(Op::Int(IntOp::Add), &[position, length]);
        }
        Ok([object, self.require_within(position, length)?])
    }

    /// The address of a key's entry, or 0. If only structs were `seen`, it must be a unit variant.
    pub(super) fn find_entry(&mut self, table: Id, key: Id, seen: Kinds) -> Path<Id> {
        if seen == Kinds::STRUCT {
            let key = self.require_kinds(key, Kinds::STRUCT)?;
            let token = self.require_flags(Location::Marks, key, UNIT, true)?;
            let key = self.add(Op::Refine(Repr::Word, Type::UNTOLD), &[key, token]);
            return Ok(self.add(Op::FindEntry, &[table, key]));
        }
        let constant = self.graph.as_word(key).filter(|key| key.is_string());
        self.graph.key_positions.extend(constant.and_then(|key| Some((key, self.vm.usual_position(key)?))));
        let seen = self.expected(key, seen) & PLAIN_KEYS;
        let key = self.require_kinds(key, if seen.is_empty() { PLAIN_KEYS } else { seen })?;
        Ok(self.add(Op::FindEntry, &[table, key]))
    }

    fn require_entry(&mut self, dict: Id, key: Id, case: Indexed) -> Path<Id> {
        let plain = Kinds(self.feedback().x.get()) & PLAIN_KEYS;
        let entry = self.find_entry(dict, key, if case == Indexed::Dict { plain } else { Kinds::STRUCT })?;
        let missing = self.is_null(entry);
        let token = self.require(missing, false)?;
        Ok(self.after(entry, token))
    }

    pub(super) fn dict_value(&mut self, dict: Id, key: Id, case: Indexed) -> Path<Id> {
        let entry = self.require_entry(dict, key, case)?;
        Ok(self.add(Op::Load(Location::EntryValue, STORABLE), &[dict, entry]))
    }

    pub(super) fn byte_at(&mut self, bytes: Id, position: Id) -> Id {
        let args = [bytes, position, self.load(Location::BytesStart, &[bytes])];
        let byte = self.load(Location::ByteElement, &args);
        self.add(Op::Immediate(Tag::BYTE), &[byte])
    }

    fn read_indexed(&mut self, object: Id, index: Id, case: Indexed) -> Path<Id> {
        Ok(match case {
            Indexed::List | Indexed::ListBackward => {
                let [list, position] = self.element(object, index, case)?;
                self.list_element(list, position, STORABLE | Kinds::ABSENT)?
            }
            Indexed::Dict | Indexed::DictByUnit => {
                let dict = self.require_kinds(object, Kinds::DICT)?;
                self.dict_value(dict, index, case)?
            }
            Indexed::Bytes => {
                let [bytes, position] = self.element(object, index, case)?;
                self.byte_at(bytes, position)
            }
            Indexed::AsciiText => self.ascii_character(object, index, Side::Start)?,
            Indexed::AsciiTextBackward => self.ascii_character(object, index, Side::End)?,
            Indexed::AnyText => {
                let args =
                    [self.require_kinds(object, Kinds::STRING)?, self.require_kinds(index, Kinds::INT)?];
                self.compute("character", Kinds::STRING, &args)?
            }
        })
    }

    /// With `done`, it jumps there, and leaves an opaque struct to the next instruction.
    pub(super) fn get_index(&mut self, op: Compute<Source>, done: Option<Target>) -> Path {
        let (object, index) = (self.get(op.a), self.fetch(op.b));
        let finish = |this: &mut Self, value| {
            this.deliver(op.dst, op.checked, value)?;
            if let Some(done) = done { this.jump(done) } else { this.next() }
        };
        let (cases, cover) = self.index_cases(object, index, true);
        let cover = cover && !self.feedback().left.get().overlaps(Kinds::STRUCT & self.kinds(object));
        let fast = |this: &mut Self, case| {
            this.read_indexed(object, index, case).and_then(|value| finish(this, value))
        };
        self.alternatives(cases, cover, fast, |this| {
            let general = |this: &mut Self| {
                let made = this.graph[this.graph.root(index)].clone();
                let value = match made.op {
                    // The Range of a slice need not exist.
                    Op::Allocate(_) if made.ty.kinds == Kinds::RANGE => {
                        let seen = this.expected(object, this.feedback().left.get());
                        let is_sure =
                            seen.count() == 1 && seen.is_only(SLICEABLE) && this.scope.trust < Trust::None;
                        let object = if is_sure { this.assume_kinds(object, seen)? } else { object };
                        let kinds = if this.kinds(object).is_only(SLICEABLE) {
                            this.kinds(object)
                        } else {
                            Kinds::ANY
                        };
                        this.call_helper(
                            if kinds == Kinds::STRING { "slice_text" } else { "slice" },
                            Effects::NONE,
                            kinds,
                            &[object, made.args[0], made.args[1]],
                        )
                    }
                    _ => this.call_helper("index", Effects::NONE, Kinds::ANY, &[object, index]),
                };
                finish(this, value)
            };
            if done.is_none() || !this.kinds(object).overlaps(Kinds::STRUCT) {
                return general(this);
            }
            let hooked = this.compute("has_index_hook", Kinds::BOOL, &[object, index])?;
            let hooked = this.add(Op::Unbox(Repr::Bool), &[hooked]);
            let sides = this.split(hooked, 0.1);
            this.each_side(sides, |this, hooked, _| if hooked { this.next() } else { general(this) })
        })
    }

    pub(super) fn set_index(&mut self, object: Reg, index: Reg, src: Reg) -> Path {
        let (object, index, value) = (self.get(object), self.get(index), self.get(src));
        let (cases, cover) = self.index_cases(object, index, false);
        let stored = self.expected(value, self.feedback().right.get());
        let fast = |this: &mut Self, case| {
            match case {
                Indexed::Dict | Indexed::DictByUnit => {
                    let dict = this.require_kinds(object, Kinds::DICT)?;
                    let harmless = Kinds::ANY - Kinds::CALLABLE - Kinds::DICT;
                    let value =
                        this.require_kinds(value, if stored.is_only(harmless) { stored } else { harmless })?;
                    let entry = this.require_entry(dict, index, case)?;
                    this.add(Op::Store(Location::EntryValue), &[dict, entry, value]);
                }
                Indexed::Bytes => {
                    let [bytes, position] = this.element(object, index, case)?;
                    let start = this.load(Location::BytesStart, &[bytes]);
                    let byte = this.whole(value, if stored == Kinds::BYTE { stored } else { Kinds::INT })?;
                    let limit = this.graph.int(256);
                    let byte = this.require_within(byte, limit)?;
                    this.add(Op::Store(Location::ByteElement), &[bytes, position, start, byte]);
                }
                _ => {
                    let [list, position] = this.element(object, index, case)?;
                    this.require_distinct(list, value)?;
                    this.set_list_element(list, position, value)?;
                }
            }
            this.next()
        };
        let cover = cover && (!cases.contains(&Indexed::Bytes) || stored.count() == 1);
        let effects = if self.kinds(object) == Kinds::DICT {
            Effects::TABLES
        } else {
            Effects::TABLES | Effects::SEQUENCES
        };
        self.alternatives(cases, cover, fast, |this| {
            if this.kinds(object) == Kinds::DICT
                && !this.kinds(index).overlaps(Kinds::FAILURE)
                && !this.kinds(value).overlaps(Kinds::DICT)
            {
                // Nothing here can be refused.
                this.perform("put", effects, Kinds::NONE, &[object, index, value])?;
                return this.next();
            }
            let refusal = this.perform("set_index", effects, REFUSAL, &[object, index, value])?;
            this.check(refusal)?;
            this.next()
        })
    }
}
