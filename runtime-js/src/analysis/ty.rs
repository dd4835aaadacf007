//! Sets of values, as far as the analysis tells values apart.

use aipo_compiler::hir::{Accepts, Class, Kind, Program, TypeForm, TypeId, TypeTest};
use smallvec::SmallVec;

use super::{Contents, InstanceId, Interval};

/// A set of values. The empty one is the type of an expression that never gives a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ty {
    pub(super) bits: u32,
    /// Bounds its Ints, and the elements of its Ranges.
    pub ints: Interval,
    /// What its Lists, Dicts, Sets and Tasks hold.
    pub contents: Option<Contents>,
    /// Sorted.
    pub(super) parts: SmallVec<[Part; 2]>,
}

/// The values that are told apart more finely than by kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Struct(TypeId),
    Function(InstanceId),
    BoundMethod(InstanceId),
    BuiltinType(Kind),
    DeclaredType(TypeId),
}

/// Values that one test at run time recognises, and that operations treat alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Absent,
    /// Neither `Struct` nor `Type`.
    Kind(Kind),
    Struct(TypeId),
    Type(Class),
}

// The bit of `Kind::Bool` stands for `true`.
const FALSE: u32 = 1 << 30;
const ABSENT: u32 = 1 << 31;
pub(super) const BOUNDED: u32 = bits(Kind::Int) | bits(Kind::Range);
const CONTAINERS: u32 = bits(Kind::List) | bits(Kind::Dict) | bits(Kind::Set) | bits(Kind::Task);

const fn bits(kind: Kind) -> u32 {
    (1 << kind as u32) | if matches!(kind, Kind::Bool) { FALSE } else { 0 }
}

impl Part {
    fn case(self) -> Case {
        match self {
            Part::Struct(id) => Case::Struct(id),
            Part::Function(_) | Part::BoundMethod(_) => Case::Kind(Kind::Function),
            Part::BuiltinType(kind) => Case::Type(Class::Builtin(kind)),
            Part::DeclaredType(id) => Case::Type(Class::Declared(id)),
        }
    }
}

impl Case {
    pub fn class(self) -> Class {
        match self {
            Case::Absent => Class::Builtin(Kind::None),
            Case::Kind(kind) => Class::Builtin(kind),
            Case::Struct(id) => Class::Declared(id),
            Case::Type(_) => Class::Builtin(Kind::Type),
        }
    }

    pub fn is_opaque(self, program: &Program) -> bool {
        matches!(self, Case::Struct(id) if program.types[id].form == TypeForm::Opaque)
    }

    /// A struct or enum value, as users see it.
    pub fn is_struct(self, program: &Program) -> bool {
        matches!(self, Case::Struct(_)) && !self.is_opaque(program)
    }

    pub fn passes(self, test: TypeTest, program: &Program) -> bool {
        match (self, test.accepts) {
            (Case::Absent, accepts) => accepts == Accepts::Absent,
            (Case::Kind(Kind::None), accepts) => test.or_none || accepts == Accepts::Class(self.class()),
            (_, Accepts::Absent) => false,
            (Case::Kind(Kind::Failure), accepts) => accepts == Accepts::Class(self.class()),
            (_, Accepts::AnythingButNone) => true,
            (_, Accepts::Interface(interface)) => program.nonconformity(self.class(), interface).is_none(),
            (Case::Struct(_), Accepts::Class(Class::Builtin(kind))) => {
                kind == Kind::Struct && !self.is_opaque(program)
            }
            (Case::Struct(id), Accepts::Class(Class::Declared(wanted))) => {
                id == wanted || matches!(program.types[id].form, TypeForm::Variant { of, .. } if of == wanted)
            }
            (_, Accepts::Class(class)) => class == self.class(),
        }
    }
}

impl Ty {
    pub fn never() -> Ty {
        Ty::default()
    }

    pub fn absent() -> Ty {
        Ty { bits: ABSENT, ..Ty::never() }
    }

    /// Every value of a kind that has neither parts nor contents.
    pub fn of(kind: Kind) -> Ty {
        Ty::of_kinds(&[kind])
    }

    pub fn of_kinds(kinds: &[Kind]) -> Ty {
        let bits = kinds.iter().fold(0, |all, &kind| all | bits(kind));
        Ty { bits, ints: Interval::ANY, ..Ty::never() }.tidied()
    }

    pub fn int(ints: Interval) -> Ty {
        Ty { ints, ..Ty::of(Kind::Int) }
    }

    pub fn range(ints: Interval) -> Ty {
        Ty { ints, ..Ty::of(Kind::Range) }
    }

    pub fn bool(may_be_true: bool, may_be_false: bool) -> Ty {
        let bits = (u32::from(may_be_true) << Kind::Bool as u32) | if may_be_false { FALSE } else { 0 };
        Ty { bits, ..Ty::never() }
    }

    pub fn container(kind: Kind, contents: Contents) -> Ty {
        Ty { contents: Some(contents), ..Ty::of(kind) }
    }

    pub fn part(part: Part) -> Ty {
        Ty { parts: [part].into_iter().collect(), ..Ty::never() }
    }

    pub fn type_value(class: Class) -> Ty {
        Ty::part(match class {
            Class::Builtin(kind) => Part::BuiltinType(kind),
            Class::Declared(id) => Part::DeclaredType(id),
        })
    }

    pub fn is_never(&self) -> bool {
        self.bits == 0 && self.parts.is_empty()
    }

    /// For a kind without parts.
    pub fn has(&self, kind: Kind) -> bool {
        self.bits & bits(kind) != 0
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.is_among(&[kind])
    }

    pub fn is_among(&self, kinds: &[Kind]) -> bool {
        self.bits != 0 && self.parts.is_empty() && self.bits & !Ty::of_kinds(kinds).bits == 0
    }

    pub fn may_be(&self, truth: bool) -> bool {
        self.bits & Ty::bool(truth, !truth).bits != 0
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Whether a place of this type holds its Floats as bare numbers, there being no Int to mistake
    /// them for.
    pub fn is_bare(&self) -> bool {
        self.has(Kind::Float) && !self.has(Kind::Int)
    }

    pub fn cases(&self) -> Vec<Case> {
        let absent = (self.bits & ABSENT != 0).then_some(Case::Absent);
        let kinds = Kind::ALL.into_iter().filter(|&kind| self.has(kind)).map(Case::Kind);
        let mut cases: Vec<_> = absent.into_iter().chain(kinds).collect();
        cases.extend(self.parts.iter().map(|part| part.case()));
        cases.dedup();
        cases
    }

    pub fn filter(&self, mut keep: impl FnMut(Case) -> bool) -> Ty {
        let mut kept = self.clone();
        if self.bits & ABSENT != 0 && !keep(Case::Absent) {
            kept.bits &= !ABSENT;
        }
        for kind in Kind::ALL {
            if self.has(kind) && !keep(Case::Kind(kind)) {
                kept.bits &= !bits(kind);
            }
        }
        kept.parts.retain(|part| keep(part.case()));
        kept.tidied()
    }

    pub fn only(&self, kind: Kind) -> Ty {
        self.filter(|case| case == Case::Kind(kind))
    }

    pub fn without(&self, kind: Kind) -> Ty {
        self.filter(|case| case != Case::Kind(kind))
    }

    /// The union, taking the contents of either. [`Store::join`](super::store::Store::join) also makes
    /// those the same.
    pub fn union(&self, other: &Ty) -> Ty {
        let mut union = self.clone();
        union.bits |= other.bits;
        union.contents = self.contents.or(other.contents);
        if other.bits & BOUNDED != 0 {
            union.ints = if self.bits & BOUNDED == 0 { other.ints } else { self.ints.join(other.ints) };
        }
        for part in &other.parts {
            if let Err(position) = union.parts.binary_search(part) {
                union.parts.insert(position, *part);
            }
        }
        union
    }

    /// Clears what no longer applies, so that equal sets compare equal.
    fn tidied(mut self) -> Ty {
        if self.bits & BOUNDED == 0 {
            self.ints = Interval::default();
        }
        if self.bits & CONTAINERS == 0 {
            self.contents = None;
        }
        self
    }
}
