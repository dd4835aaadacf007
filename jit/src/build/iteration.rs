//! Counted loops, `each` and iteration locks.

use aipo_compiler::hir::BinaryOp;
use aipo_vm::bytecode::{InOut, Out, Reg, Target};
use aipo_vm::kinds::Kinds;
use aipo_vm::object::table::Entry;
use aipo_vm::value::Tag;

use super::access::STORABLE;
use super::{Builder, Path, Trust};
use crate::ir::{Comparison, Effects, Id, IntOp, Location, Op, Repr, TextPart, Type, Width};

const WALKABLE: Kinds = Kinds(Kinds::LOCKABLE.0 | Kinds::STRING.0 | Kinds::RANGE.0);

/// The operands of `Next`.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub subject: Reg,
    pub cursor: InOut,
    pub key: Option<InOut>,
    pub item: Out,
    pub target: Target,
}

impl Builder<'_> {
    /// A register that the bytecode keeps an Int in. The guard goes once types are inferred.
    fn counter(&mut self, register: InOut) -> Path<Id> {
        let counter = self.assume_kinds(self.get(Reg(register.0)), Kinds::INT)?;
        Ok(self.add(Op::Unbox(Repr::Int), &[counter]))
    }

    fn set_counter(&mut self, register: InOut, int: Id) {
        let word = self.boxed(int);
        self.set(Out(register.0), word);
    }

    pub(super) fn bounds(&mut self, start: Reg, end: Reg) -> Path {
        let bounds = [self.get(start), self.get(end)];
        let fast = |this: &mut Self, ()| {
            bounds.into_iter().try_for_each(|bound| this.require_kinds(bound, Kinds::INT).map(drop))?;
            this.next()
        };
        self.alternatives(vec![()], !self.site().irregular.get(), fast, |this| {
            let range = this.general_binary(BinaryOp::Range, bounds, Kinds::RANGE)?;
            this.check(range)?;
            this.exit()
        })
    }

    pub(super) fn step(&mut self, counter: InOut, limit: Reg, target: Target) -> Path {
        let limit = self.get(limit);
        let advance = |this: &mut Self, next: Id, more: Id| {
            this.branch_and(more, (true, target), |this, _, _| this.set_counter(counter, next))
        };
        let fast = |this: &mut Self, ()| {
            let (limit, count) = (this.require_unboxed(limit, Repr::Int)?, this.counter(counter)?);
            let next = this.int_with(IntOp::Add, count, 1);
            let more = this.compare(Comparison::Less, next, limit);
            advance(this, next, more)
        };
        // Only a limit that is not an Int leaves feedback.
        self.alternatives(vec![()], self.feedback().right.get().is_empty(), fast, |this| {
            let count = this.counter(counter)?;
            let next = this.int_with(IntOp::Add, count, 1);
            let operands = [this.int_result(next)?, limit];
            let more = this.compute("less", Kinds::BOOL, &operands)?;
            let more = this.add(Op::Unbox(Repr::Bool), &[more]);
            advance(this, next, more)
        })
    }

    pub(super) fn lock(&mut self, iterated: bool, src: Reg) -> Path {
        let subject = self.get(src);
        let seen = self.expected(subject, self.feedback().left.get());
        if seen.count() == 1 && seen.is_only(WALKABLE) && self.scope.trust < Trust::None {
            self.assume_kinds(subject, seen)?;
        } else if iterated && !self.kinds(subject).is_only(WALKABLE) {
            self.compute("require_iterable", Kinds::NONE, &[subject])?;
        }
        self.add_to_locks(src, 1)
    }

    pub(super) fn add_to_locks(&mut self, src: Reg, change: i64) -> Path {
        let subject = self.get(src);
        let lockable = self.add(Op::Is(Kinds::LOCKABLE), &[subject]);
        let sides = self.split(lockable, 0.9);
        self.each_side(sides, |this, lockable, token| {
            if lockable {
                let collection = this.refine(subject, Type::of(Kinds::LOCKABLE), token);
                let locks = this.load(Location::Locks, &[collection]);
                let locks = this.int_with(IntOp::Add, locks, change);
                this.add(Op::Store(Location::Locks), &[collection, locks]);
            }
            this.next()
        })
    }

    pub(super) fn next_element(&mut self, walk: Walk) -> Path {
        let subject = self.get(walk.subject);
        let seen = self.expected(subject, self.feedback().left.get());
        let ascii =
            if self.feedback().left.get().overlaps(Kinds::WIDE) { Kinds::EMPTY } else { Kinds::STRING };
        let inline = Kinds::LIST | Kinds::RANGE | Kinds::BYTES | Kinds::STRUCT | ascii;
        let fast = |this: &mut Self, kind| this.next_inline(walk, kind);
        let cases = (seen & (inline | Kinds::STRING | Kinds::DICT | Kinds::SET)).each().collect();
        self.alternatives(cases, (seen - inline).is_empty(), fast, |this| this.next_by_helper(walk))
    }

    fn next_inline(&mut self, walk: Walk, kind: Kinds) -> Path {
        let subject = self.get(walk.subject);
        let subject = match kind {
            Kinds::STRING => self.require_text(subject)?,
            _ => self.require_kinds(subject, kind)?,
        };
        if kind == Kinds::STRUCT {
            // The instructions that follow call its hook.
            return self.next();
        }
        let cursor = self.counter(walk.cursor)?;
        let (position, end) = match kind {
            Kinds::RANGE => {
                let [start, end] = [0, 1].map(|bound| self.range_bound(subject, bound));
                (self.add(Op::Int(IntOp::Add), &[start, cursor]), end)
            }
            Kinds::LIST => (cursor, self.load(Location::ListLength, &[subject])),
            Kinds::DICT | Kinds::SET => (cursor, self.load(Location::TableUsed, &[subject])),
            Kinds::BYTES => (cursor, self.load(Location::BytesLength, &[subject])),
            _ => (cursor, self.text_part(subject, TextPart::ByteLength)),
        };
        let more = self.compare(Comparison::Less, position, end);
        let sides = self.split_by_counts(more, true);
        self.each_side(sides, |this, more, token| {
            if !more {
                return this.next();
            }
            let position = this.after(position, token);
            if kind == Kinds::DICT || kind == Kinds::SET {
                return this.enter_entry(walk, subject, position);
            }
            let item = match kind {
                Kinds::RANGE => this.boxed(position),
                Kinds::LIST => this.list_element(subject, position, STORABLE)?,
                Kinds::BYTES => this.byte_at(subject, position),
                _ => {
                    let (byte, limit) = (this.text_byte(subject, position), this.graph.int(0x80));
                    let ascii = this.require_within(byte, limit)?;
                    this.character(ascii)
                }
            };
            let cursor = this.int_with(IntOp::Add, cursor, 1);
            this.enter_iteration(walk, cursor, item, None)
        })
    }

    /// A gap and a key in a box are left to the helper.
    fn enter_entry(&mut self, walk: Walk, table: Id, position: Id) -> Path {
        let (entries, offset) = (
            self.load(Location::TableEntries, &[table]),
            self.int_with(IntOp::Multiply, position, size_of::<Entry>() as i64),
        );
        let entry = self.add(Op::Int(IntOp::Add), &[entries, offset]);
        let key = self.add(Op::Load(Location::EntryKey, Kinds::ANY), &[table, entry]);
        let key = self.require_kinds(key, Kinds::ANY - Kinds::ABSENT)?;
        let key = self.require_tag(key, Tag::KEY, false)?;
        let (key, cursor) = (self.trusted(key, Type::of(STORABLE)), self.int_with(IntOp::Add, position, 1));
        if walk.key.is_none() || self.kinds(table) == Kinds::SET {
            return self.enter_iteration(walk, cursor, key, None);
        }
        let value = self.add(Op::Load(Location::EntryValue, STORABLE), &[table, entry]);
        self.enter_iteration(walk, cursor, value, Some(key))
    }

    pub(super) fn range_bound(&mut self, range: Id, bound: u32) -> Id {
        let word = self.add(Op::Load(Location::Fixed(bound), Kinds::INT), &[range]);
        self.add(Op::Unbox(Repr::Int), &[word])
    }

    fn next_by_helper(&mut self, walk: Walk) -> Path {
        let subject = self.get(walk.subject);
        let cursor =
            self.call_helper("next", Effects::NONE, Kinds::INT, &[subject, self.get(Reg(walk.cursor.0))]);
        let [item, value] = [0, 8].map(|offset| {
            self.add(
                Op::Load(Location::Runtime(self.addresses.transfer + offset, Width::Word), STORABLE),
                &[],
            )
        });
        let cursor = self.trusted(cursor, Type::of(Kinds::INT));
        let (cursor, zero) = (self.add(Op::Unbox(Repr::Int), &[cursor]), self.graph.int(0));
        let more = self.compare(Comparison::LessEqual, zero, cursor);
        let sides = self.split_by_counts(more, true);
        self.each_side(sides, |this, more, _| match walk.key {
            _ if !more => this.next(),
            None => this.enter_iteration(walk, cursor, item, None),
            Some(_) => {
                let is_dict = this.add(Op::Is(Kinds::DICT), &[subject]);
                let sides = this.split(is_dict, 0.8);
                this.each_side(sides, |this, is_dict, _| {
                    this.enter_iteration(walk, cursor, value, is_dict.then_some(item))
                })
            }
        })
    }

    /// Without a `key`, the position is counted up.
    fn enter_iteration(&mut self, walk: Walk, cursor: Id, item: Id, key: Option<Id>) -> Path {
        let was_unknown = self.kinds(item).count() > 1;
        let item = self.assume_kinds(item, self.expected_result(item, false))?;
        // The body gets the item as a parameter of the loop, and so cannot test its extent for free.
        if was_unknown {
            self.guard_usual_extent(item, Self::checkpoint)?;
        }
        match (walk.key, key) {
            (Some(register), Some(key)) => self.set(Out(register.0), key),
            (Some(register), None) => {
                let previous = self.counter(register)?;
                let position = self.int_with(IntOp::Add, previous, 1);
                self.set_counter(register, position);
            }
            (None, _) => {}
        }
        self.set_counter(walk.cursor, cursor);
        self.set(walk.item, item);
        self.jump(walk.target)
    }
}
