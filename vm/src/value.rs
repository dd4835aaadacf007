//! The 8-byte value word.
//!
//! | Kind | Word | Test |
//! |---|---|---|
//! | Float | `rotl(bits, 10) ^ 0x1FF` | `word & 0x1FF != 0` |
//! | Int | `int << 10` | `word & 0x3FF == 0` |
//! | other | a 48-bit payload or address, a 6-bit [`Tag`], `0x200` | the low 16 bits |
//!
//! Only Floats of magnitude 2^1021 or more do not fit, and are boxed. Native code builds and tests
//! words from the constants in [`encoding`].

pub use aipo_compiler::hir::MAX_INT;
use aipo_compiler::hir::{Class, FuncId, Kind, TypeId};

use crate::kinds::Kinds;

/// An Int within this of 0 is small, and narrow if it is not negative. Native code checks less of those.
pub const NARROW_LIMIT: i64 = 1 << 30;

/// The same for Floats of a lesser magnitude than this, which are tame: 2^513.
pub const TAME_LIMIT: f64 = f64::from_bits(0x600 << 52);

/// Floats of a lesser magnitude than this are modest, and may be packed in a List: 2^257.
pub const MODEST_LIMIT: f64 = f64::from_bits(0x500 << 52);

/// The bit patterns of a word.
pub mod encoding {
    pub const INT_SHIFT: u32 = 10;
    pub const INT_MASK: u64 = 0x3FF;
    pub const FLOAT_ROTATION: u32 = 10;
    pub const FLOAT_MASK: u64 = 0x1FF;
    /// A Float is tame if its word has one of these bits.
    pub const TAME_MASK: u64 = 0x180;
    /// A Float is modest if the bits of its word under [`FLOAT_MASK`] make at least this.
    pub const LEAST_MODEST: u64 = 0xC0;
    pub const TAGGED: u64 = 0x200;
    pub const TAG_SHIFT: u32 = 10;
    pub const PAYLOAD_SHIFT: u32 = 16;
    /// A word is a String, inline or not, if these of its bits are those of the empty one.
    pub const STRING_MASK: u64 = 0xE3FF;
}
use encoding::*;

/// What a word that is neither an Int nor a Float holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(pub u8);

impl Tag {
    pub const NONE: Tag = Tag(0);
    pub const BOOL: Tag = Tag(1);
    pub const BYTE: Tag = Tag(2);
    pub const TYPE: Tag = Tag(3);
    /// A function with one identity and no captures.
    pub const FUNCTION: Tag = Tag(4);
    pub const ABSENT: Tag = Tag(5);
    pub const SENTINEL: Tag = Tag(6);
    /// The empty String. The next six tags are the Strings of one to six bytes.
    pub const SHORT_STRING: Tag = Tag(8);
    /// The first of the tags that address a heap cell.
    pub const STRING: Tag = Tag(15);
    pub const LIST: Tag = Tag(16);
    pub const BYTES: Tag = Tag(17);
    pub const DICT: Tag = Tag(18);
    pub const SET: Tag = Tag(19);
    pub const TASK: Tag = Tag(20);
    /// Storage that only its owner knows how to trace.
    pub const BUFFER: Tag = Tag(21);
    pub const HUGE_FLOAT: Tag = Tag(22);
    /// The first of the records, which are a header and then values.
    pub const STRUCT: Tag = Tag(23);
    pub const CLOSURE: Tag = Tag(24);
    pub const BOUND: Tag = Tag(25);
    pub const FAILURE: Tag = Tag(26);
    pub const RANGE: Tag = Tag(27);
    pub const DURATION: Tag = Tag(28);
    /// A variable that closures share.
    pub const CELL: Tag = Tag(29);
    /// A Dict key beside what it was when it was inserted.
    pub const KEY: Tag = Tag(30);

    /// The low 16 bits of every word with this tag.
    pub const fn pattern(self) -> u16 {
        (self.0 as u16) << TAG_SHIFT | TAGGED as u16
    }

    pub const fn kinds(self) -> Kinds {
        match self {
            Tag::HUGE_FLOAT => Kinds::HUGE,
            Tag::SENTINEL => Kinds::SENTINEL,
            _ => Kinds(1 << self.shape().0),
        }
    }

    pub const fn shape(self) -> Shape {
        let kind = match self {
            Tag::NONE => Kind::None,
            Tag::BOOL => Kind::Bool,
            Tag::BYTE => Kind::Byte,
            Tag::TYPE => Kind::Type,
            Tag::FUNCTION | Tag::CLOSURE | Tag::BOUND => Kind::Function,
            Tag(8..=15) => Kind::String,
            Tag::LIST => Kind::List,
            Tag::BYTES => Kind::Bytes,
            Tag::DICT => Kind::Dict,
            Tag::SET => Kind::Set,
            Tag::TASK => Kind::Task,
            Tag::HUGE_FLOAT => Kind::Float,
            Tag::STRUCT => Kind::Struct,
            Tag::FAILURE => Kind::Failure,
            Tag::RANGE => Kind::Range,
            Tag::DURATION => Kind::Duration,
            Tag::ABSENT => return Shape::ABSENT,
            _ => return Shape::INTERNAL,
        };
        Shape::of_kind(kind)
    }
}

static KINDS_BY_TAG: [Kinds; 64] = {
    let mut table = [Kinds::EMPTY; 64];
    let mut tag = 0;
    while tag < 64 {
        table[tag] = Tag(tag as u8).kinds();
        tag += 1;
    }
    table
};

static SHAPE_BY_TAG: [u8; 64] = {
    let mut table = [0; 64];
    let mut tag = 0;
    while tag < 64 {
        table[tag] = Tag(tag as u8).shape().0 as u8;
        tag += 1;
    }
    table
};

/// A [`Class`] as one number: the built-in kinds, then the declared types. The top bits say which of
/// an instance's first fields hold [bare Floats](crate::layouts).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape(pub u32);

impl Shape {
    pub const ABSENT: Shape = Shape(17);
    pub const INTERNAL: Shape = Shape(18);
    const FIRST_DECLARED: u32 = 20;
    const CLASS_BITS: u32 = 22;
    pub const CLASS_MASK: u32 = (1 << Shape::CLASS_BITS) - 1;

    /// The same class without bare fields.
    #[inline(always)]
    pub const fn plain(self) -> Shape {
        Shape(self.0 & Shape::CLASS_MASK)
    }

    #[inline(always)]
    pub fn is_bare(self, field: usize) -> bool {
        field < 32 && self.0 >> Shape::CLASS_BITS >> field & 1 != 0
    }

    pub(crate) fn with_bare(self, fields: impl Iterator<Item = bool>) -> Shape {
        Shape(
            (Shape::CLASS_BITS..32)
                .zip(fields)
                .fold(self.0, |shape, (bit, bare)| shape | u32::from(bare) << bit),
        )
    }

    pub const fn of_kind(kind: Kind) -> Shape {
        Shape(kind as u32)
    }

    pub fn of_type(id: TypeId) -> Shape {
        Shape(Self::FIRST_DECLARED + id.as_u32())
    }

    pub fn of_class(class: Class) -> Shape {
        match class {
            Class::Builtin(kind) => Shape::of_kind(kind),
            Class::Declared(id) => Shape::of_type(id),
        }
    }

    pub fn declared(self) -> Option<TypeId> {
        self.plain().0.checked_sub(Self::FIRST_DECLARED).map(TypeId::from_u32)
    }

    /// The markers that users never see count as `none`.
    pub fn class(self) -> Class {
        match self.declared() {
            Some(id) => Class::Declared(id),
            None => Class::Builtin(Kind::ALL.get(self.0 as usize).copied().unwrap_or(Kind::None)),
        }
    }

    pub fn kinds(self) -> Kinds {
        match self.class() {
            _ if self == Shape::ABSENT => Kinds::ABSENT,
            Class::Declared(_) => Kinds::STRUCT,
            Class::Builtin(kind) => Kinds::of(kind),
        }
    }
}

/// Any Aipo value. `==` compares words: identity, not Aipo's equality.
///
/// A value that addresses the heap stays valid until the next collection, unless a root reaches it.
/// Nothing collects while a primitive runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

impl Value {
    pub const NONE: Value = Value::tagged(Tag::NONE, 0);
    pub const FALSE: Value = Value::tagged(Tag::BOOL, 0);
    pub const TRUE: Value = Value::tagged(Tag::BOOL, 1);
    /// An unbound parameter, an undefined module variable or the end of an iteration.
    pub const ABSENT: Value = Value::tagged(Tag::ABSENT, 0);
    /// Returned instead of a result when the reason waits in the `Vm`.
    pub const STOPPED: Value = Value::tagged(Tag::SENTINEL, 0);
    /// Returned by native code that raises.
    pub const RAISED: Value = Value::tagged(Tag::SENTINEL, 1);

    pub(crate) const fn tagged(tag: Tag, payload: u64) -> Value {
        Value(payload << PAYLOAD_SHIFT | tag.pattern() as u64)
    }

    pub const fn bits(self) -> u64 {
        self.0
    }

    pub(crate) const fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    /// An Int that is known to be in range.
    pub const fn int(int: i64) -> Value {
        debug_assert!(int.unsigned_abs() <= MAX_INT as u64);
        Value((int << INT_SHIFT) as u64)
    }

    pub const fn checked_int(int: i64) -> Option<Value> {
        if int.unsigned_abs() <= MAX_INT as u64 { Some(Value::int(int)) } else { None }
    }

    /// A Float that fits a word: finite, and below 2^1021 in magnitude. See `Heap::float`.
    pub const fn small_float(float: f64) -> Option<Value> {
        let word = Value::fitting_float(float);
        if word.is_small_float() { Some(word) } else { None }
    }

    /// One that is known to fit a word.
    pub(crate) const fn fitting_float(float: f64) -> Value {
        Value(float.to_bits().rotate_left(FLOAT_ROTATION) ^ FLOAT_MASK)
    }

    pub const fn bool(flag: bool) -> Value {
        Value::tagged(Tag::BOOL, flag as u64)
    }

    pub const fn byte(byte: u8) -> Value {
        Value::tagged(Tag::BYTE, byte as u64)
    }

    pub fn function(id: FuncId) -> Value {
        Value::tagged(Tag::FUNCTION, id.as_u32().into())
    }

    pub fn type_value(class: Class) -> Value {
        Value::tagged(Tag::TYPE, Shape::of_class(class).0.into())
    }

    pub const fn is_int(self) -> bool {
        self.0 & INT_MASK == 0
    }

    pub const fn is_small_float(self) -> bool {
        self.0 & FLOAT_MASK != 0
    }

    pub const fn is_modest_float(self) -> bool {
        self.0 & FLOAT_MASK >= LEAST_MODEST
    }

    pub const fn has_tag(self, tag: Tag) -> bool {
        self.0 as u16 == tag.pattern()
    }

    pub const fn is_string(self) -> bool {
        self.0 & STRING_MASK == Tag::SHORT_STRING.pattern() as u64
    }

    pub const fn is_failure(self) -> bool {
        self.has_tag(Tag::FAILURE)
    }

    pub const fn is_none(self) -> bool {
        self.0 == Value::NONE.0
    }

    pub const fn is_absent(self) -> bool {
        self.0 == Value::ABSENT.0
    }

    /// Whether the word addresses a heap cell.
    pub const fn is_object(self) -> bool {
        self.0 & INT_MASK == TAGGED && self.0 as u16 >= Tag::STRING.pattern()
    }

    /// `None` for an Int or a Float that fits a word.
    pub const fn tag(self) -> Option<Tag> {
        if self.0 & INT_MASK == TAGGED { Some(Tag((self.0 as u16 >> TAG_SHIFT) as u8)) } else { None }
    }

    pub const fn payload(self) -> u64 {
        self.0 >> PAYLOAD_SHIFT
    }

    pub const fn as_int(self) -> Option<i64> {
        if self.is_int() { Some(self.0 as i64 >> INT_SHIFT) } else { None }
    }

    pub const fn as_small_float(self) -> Option<f64> {
        if self.is_small_float() {
            Some(f64::from_bits((self.0 ^ FLOAT_MASK).rotate_right(FLOAT_ROTATION)))
        } else {
            None
        }
    }

    #[inline]
    pub fn as_float(self) -> Option<f64> {
        self.as_small_float().or_else(|| self.as_huge_float())
    }

    pub const fn as_bool(self) -> Option<bool> {
        if self.has_tag(Tag::BOOL) { Some(self.payload() != 0) } else { None }
    }

    pub const fn as_byte(self) -> Option<u8> {
        if self.has_tag(Tag::BYTE) { Some(self.payload() as u8) } else { None }
    }

    /// An Int or a Byte.
    #[inline]
    pub fn as_whole(self) -> Option<i64> {
        self.as_int().or_else(|| self.as_byte().map(i64::from))
    }

    /// An Int, Byte or Float. The conversion is exact.
    #[inline]
    pub fn as_number(self) -> Option<f64> {
        self.as_float().or_else(|| self.as_whole().map(|whole| whole as f64))
    }

    pub fn as_type(self) -> Option<Class> {
        self.has_tag(Tag::TYPE).then(|| Shape(self.payload() as u32).class())
    }

    /// The shape of the value's kind: one for all structs.
    #[inline(always)]
    pub(crate) fn builtin_shape(self) -> Shape {
        if self.is_int() {
            Shape::of_kind(Kind::Int)
        } else if self.is_small_float() {
            Shape::of_kind(Kind::Float)
        } else {
            Shape(SHAPE_BY_TAG[usize::from(self.0 as u16 >> TAG_SHIFT)].into())
        }
    }

    /// [`Kind::Struct`] for opaque structs too.
    #[inline]
    pub fn kind(self) -> Kind {
        Kind::ALL.get(self.builtin_shape().0 as usize).copied().unwrap_or(Kind::None)
    }

    #[inline(always)]
    pub fn kinds(self) -> Kinds {
        if self.is_int() {
            Kinds::INT
        } else if self.is_small_float() {
            Kinds::FLOAT
        } else {
            KINDS_BY_TAG[usize::from(self.0 as u16 >> TAG_SHIFT)]
        }
    }

    #[inline(always)]
    pub fn shape(self) -> Shape {
        self.as_struct().map_or_else(|| self.builtin_shape(), |instance| instance.layout())
    }

    /// Its kind, with [`Kinds::WIDE`] or [`Kinds::NEGATIVE`] if it is such a number.
    #[inline(always)]
    pub fn profile(self) -> Kinds {
        match self.as_int() {
            Some(0..NARROW_LIMIT) => Kinds::INT,
            Some(int) if (-NARROW_LIMIT..0).contains(&int) => Kinds::INT | Kinds::NEGATIVE,
            Some(_) => Kinds::INT | Kinds::WIDE,
            None if self.0 & TAME_MASK != 0 => Kinds::FLOAT,
            None if self.is_small_float() => Kinds::FLOAT | Kinds::WIDE,
            None => self.kinds(),
        }
    }

    pub fn class(self) -> Class {
        self.shape().class()
    }
}

/// Never reads the heap, so another thread may print it.
impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.tag(), self.as_int(), self.as_small_float()) {
            (_, Some(int), _) => write!(out, "{int}"),
            (_, _, Some(float)) => write!(out, "{float:?}"),
            _ if self.is_object() => write!(out, "<{}>", self.kind().name()),
            _ if let Some(text) = self.as_str() => write!(out, "{:?}", text.as_str()),
            (Some(Tag::NONE), ..) => write!(out, "none"),
            (Some(Tag::BOOL), ..) => write!(out, "{}", self.payload() != 0),
            (Some(Tag::BYTE), ..) => write!(out, "Byte({})", self.payload()),
            (Some(Tag::TYPE), ..) => write!(out, "shape{}", self.payload()),
            (Some(Tag::FUNCTION), ..) => write!(out, "fn{}", self.payload()),
            (Some(Tag::ABSENT), ..) => write!(out, "absent"),
            _ if *self == Value::RAISED => write!(out, "raised"),
            _ => write!(out, "{:#x}", self.0),
        }
    }
}
