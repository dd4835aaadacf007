//! Sets of value kinds: what a site has seen, what a test accepts, what a value may be.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use aipo_compiler::hir::Kind;

use crate::value::Shape;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Kinds(pub u32);

impl Kinds {
    pub const EMPTY: Kinds = Kinds(0);
    pub const NONE: Kinds = Kinds::of(Kind::None);
    pub const BOOL: Kinds = Kinds::of(Kind::Bool);
    pub const INT: Kinds = Kinds::of(Kind::Int);
    pub const FLOAT: Kinds = Kinds(1 << Kind::Float as u32);
    pub const BYTE: Kinds = Kinds::of(Kind::Byte);
    pub const STRING: Kinds = Kinds::of(Kind::String);
    pub const RANGE: Kinds = Kinds::of(Kind::Range);
    pub const DURATION: Kinds = Kinds::of(Kind::Duration);
    pub const TYPE: Kinds = Kinds::of(Kind::Type);
    pub const FAILURE: Kinds = Kinds::of(Kind::Failure);
    pub const LIST: Kinds = Kinds::of(Kind::List);
    pub const BYTES: Kinds = Kinds::of(Kind::Bytes);
    pub const DICT: Kinds = Kinds::of(Kind::Dict);
    pub const SET: Kinds = Kinds::of(Kind::Set);
    pub const FUNCTION: Kinds = Kinds::of(Kind::Function);
    pub const TASK: Kinds = Kinds::of(Kind::Task);
    pub const STRUCT: Kinds = Kinds::of(Kind::Struct);
    pub const ABSENT: Kinds = Kinds(1 << Shape::ABSENT.0);
    pub const INTERNAL: Kinds = Kinds(1 << Shape::INTERNAL.0);
    /// A Float that does not fit a word. [`Kinds::FLOAT`] is all the others.
    pub const HUGE: Kinds = Kinds(Kinds::INTERNAL.0 << 1);
    pub const ANY: Kinds = Kinds((Kinds::HUGE.0 << 1) - 1);
    /// Not a value, but what a call gives in place of one.
    pub const SENTINEL: Kinds = Kinds(Kinds::HUGE.0 << 1);

    /// Only in feedback: some Int was not [small](crate::value::NARROW_LIMIT), some Float not
    /// [tame](crate::value::TAME_LIMIT), some String not ASCII, some struct no unit variant, or some
    /// Dict held a function.
    pub const WIDE: Kinds = Kinds(Kinds::SENTINEL.0 << 1);
    /// Only in feedback: some Int was negative.
    pub const NEGATIVE: Kinds = Kinds(Kinds::WIDE.0 << 1);

    /// Only in feedback: some String lay in its word.
    pub const SHORT: Kinds = Kinds(Kinds::NEGATIVE.0 << 1);

    /// Only in feedback: some List was [packed](crate::object::list), and some was not.
    pub const PACKED: Kinds = Kinds(Kinds::SHORT.0 << 1);
    pub const UNPACKED: Kinds = Kinds(Kinds::PACKED.0 << 1);

    pub const NUMBER: Kinds = Kinds(Kinds::INT.0 | Kinds::FLOAT.0);
    pub const CALLABLE: Kinds = Kinds(Kinds::FUNCTION.0 | Kinds::TYPE.0);
    /// The kinds that `each` locks.
    pub const LOCKABLE: Kinds = Kinds(Kinds::LIST.0 | Kinds::BYTES.0 | Kinds::DICT.0 | Kinds::SET.0);
    /// The kinds that never address the heap.
    pub const IMMEDIATE: Kinds = Kinds(
        Kinds::NONE.0 | Kinds::BOOL.0 | Kinds::NUMBER.0 | Kinds::BYTE.0 | Kinds::TYPE.0 | Kinds::ABSENT.0,
    );

    pub const fn of(kind: Kind) -> Kinds {
        Kinds(1 << kind as u32 | if matches!(kind, Kind::Float) { Kinds::HUGE.0 } else { 0 })
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn overlaps(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether there is some kind in the set, and none outside `other`.
    pub const fn is_only(self, other: Kinds) -> bool {
        self.0 != 0 && self.0 & !other.0 == 0
    }

    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// Each kind, as a set of its own.
    pub fn each(self) -> impl Iterator<Item = Kinds> {
        (0..=Kinds::SENTINEL.0.ilog2()).map(|bit| Kinds(1 << bit)).filter(move |kind| self.overlaps(*kind))
    }
}

impl BitOr for Kinds {
    type Output = Kinds;
    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl BitOrAssign for Kinds {
    fn bitor_assign(&mut self, other: Kinds) {
        self.0 |= other.0;
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;
    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl Sub for Kinds {
    type Output = Kinds;
    fn sub(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }
}

impl std::fmt::Debug for Kinds {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let names = |kinds: Kinds| {
            let all =
                Kind::ALL.iter().map(|kind| kind.name()).chain(["absent", "internal", "huge", "sentinel"]);
            let present = all.enumerate().filter(|(bit, _)| kinds.0 >> bit & 1 != 0);
            present.map(|(_, name)| name).collect::<Vec<_>>().join("|")
        };
        match *self {
            Kinds::EMPTY => write!(out, "nothing"),
            Kinds::ANY => write!(out, "any"),
            many if many.overlaps(Kinds::SENTINEL) && many != Kinds::SENTINEL => {
                write!(out, "{:?}|sentinel", many - Kinds::SENTINEL)
            }
            many if many.count() > 10 => write!(out, "not {}", names(Kinds::ANY - many)),
            few => write!(out, "{}", names(few)),
        }
    }
}
