//! The operations, and what each may do.

use aipo_compiler::hir::FuncId;
use aipo_vm::Value;
use aipo_vm::kinds::Kinds;
use aipo_vm::value::Tag;

use super::{Effects, Location, Repr, StateId, TextPart, Type};

/// On 64 bits, wrapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    /// The upper half of the signed product.
    MultiplyHigh,
    /// The divisor is not 0.
    Quotient,
    Remainder,
    /// The same for operands that are not negative.
    UnsignedQuotient,
    UnsignedRemainder,
    /// The same for operands below 2^32.
    NarrowQuotient,
    NarrowRemainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Fills with zeros.
    ShiftRight,
    ShiftRightSigned,
    RotateRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Sqrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    LessEqual,
    /// Less, without sign.
    Below,
}

/// A function of the VM that has the form of a primitive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Helper {
    pub name: &'static str,
    pub address: usize,
    pub effects: Effects,
    pub result: Kinds,
}

impl Helper {
    /// `(count, parts...)`: joins displays that are short and never change, and so cannot fault.
    pub const DESCRIBE: &str = "describe";
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    Word(Value),
    Integer(i64),
    Real(u64),
    Flag(bool),

    /// A block's parameter.
    Param,
    /// The address of the frame that the code is entered on.
    Frame,
    /// `(frame)`: one of its registers, as it was then.
    Register(u16, Kinds),
    /// That frame's context.
    Context,

    /// A token for whatever holds where it stands.
    Anchor,
    /// `(condition)`: leaves unless it is as given. Gives a token.
    Guard(bool, StateId),
    /// `(value, token)`: the same value, which the token's check has shown to be of the type. With
    /// a type that tells nothing, it stands for something that types do not express.
    Refine(Repr, Type),

    /// `(Int, Float or Bool)`: its word. A Float must have been found to fit.
    Box,
    /// `(word)`, which is known to be of the kind.
    Unbox(Repr),
    /// `(word, float)`: the word if it is an Int, and otherwise the float's.
    Number,
    /// `(word)`: as an integer.
    Bits,
    /// `(payload)`: the word with that tag, which is not an object's.
    Immediate(Tag),
    /// `(integer)`: as the word of a short String.
    ShortText,
    /// `(Byte)`: as an integer.
    ByteValue,
    /// `(object)`: that of its cell. Only `placement` makes these two.
    Address,
    /// `(address)`: the object.
    Tagged(Tag),

    /// `(word)`.
    Is(Kinds),
    HasTag(Tag),
    /// `(word, word)`.
    Same,
    /// `(String, String)`.
    SameText,
    Not,

    Int(IntOp),
    Popcount,
    /// `(String)`, short or long, without a branch.
    Text(TextPart),
    /// `(Bool, value if it holds, other value)`.
    Select(Repr),
    /// `(word of a short String)`: an integer that sorts as the text does.
    TextOrder,
    Compare(Comparison),
    /// `(integer)`: it is an Int. Each flag says that one bound needs testing.
    FitsInt {
        low: bool,
        high: bool,
    },
    /// `(Int)`: it is narrow. A guard on it only serves `ranges`, which drops it if it knows enough.
    IsNarrow,
    /// The same for a small one.
    IsSmall,
    /// `(float)`: it is tame. `guards` makes it part of a test for a Float, on the word, or drops it.
    IsTame,
    /// `(Int, Int)`: their product is one too.
    ProductFits,

    Float(FloatOp),
    FloatCompare(Comparison),
    /// `(float)`: it is finite, and fits a word.
    FitsWord,
    /// `(float)`: it may be packed.
    IsModest,
    ToFloat,
    /// `(float)`: it saturates.
    ToInt(Rounding),

    /// The arguments that the location names. It is known to hold one of the kinds.
    Load(Location, Kinds),
    /// Those, and then the value. It includes the write barrier.
    Store(Location),
    /// `(fields...)`: a record, with the bits of its header.
    Allocate(u64),
    /// `(elements...)`.
    AllocateList,
    /// `(List)`: a copy that only an exit makes, and that no user sees.
    Snapshot,
    /// `(template, values...)`, none of which is callable.
    AllocateDict,
    /// `(new Dict, key, value)`: the address of the entry at this position, which holds those two.
    NewEntry(u32),
    /// `(struct)`: clears these flags of its header.
    Finish(u8),
    /// `(List, position)`: makes room up to there, for certain only if that is its length. Gives a token.
    Reserve,
    /// `(List)`, which is not empty: removes its first element. Gives a token.
    Shift,
    /// `(List, position, value)`: packs or unpacks the List, for a store of the value there. Gives a token.
    Admit,
    /// `(table, Int, String or unit variant)`: the address of the key's entry, or 0.
    FindEntry,

    /// `(arguments...)`: a word or a sentinel.
    Helper(Helper),
    /// `(context, address of the routine, parameters..., closure)`: a word or a sentinel.
    Call(Option<FuncId>),
    /// There is room on the native stack for more calls.
    StackHasRoom,
}

impl Op {
    pub fn repr(self) -> Repr {
        use Op::*;
        match self {
            Word(_) | Param | Register(..) | Box | Immediate(_) | ShortText | Number | Tagged(_)
            | Snapshot | Allocate(_) | AllocateList | AllocateDict | Helper(_) | Call(_) => Repr::Word,
            Integer(_) | Frame | Context | Address | Bits | ByteValue | Int(_) | Popcount | Text(_)
            | TextOrder | ToInt(_) | FindEntry | NewEntry(_) => Repr::Int,
            Real(_) | Float(_) | ToFloat => Repr::Float,
            Flag(_)
            | Is(_)
            | HasTag(_)
            | Same
            | SameText
            | Not
            | Compare(_)
            | FitsInt { .. }
            | IsNarrow
            | IsSmall
            | IsTame
            | ProductFits => Repr::Bool,
            FloatCompare(_) | FitsWord | IsModest | StackHasRoom => Repr::Bool,
            Anchor | Guard(..) | Store(_) | Finish(_) | Reserve | Admit | Shift => Repr::Token,
            Refine(repr, _) | Unbox(repr) | Select(repr) => repr,
            Load(location, _) => location.repr(),
        }
    }

    /// Its result depends on its arguments alone, and it does nothing else.
    pub fn is_pure(self) -> bool {
        use Op::*;
        match self {
            Load(location, _) => location.class().is_empty(),
            Param | Register(..) | Anchor | Guard(..) | Store(_) | Allocate(_) | AllocateList | Reserve
            | Admit | Shift => false,
            Snapshot | AllocateDict | NewEntry(_) | Finish(_) | FindEntry | Helper(_) | Call(_)
            | StackHasRoom => false,
            _ => true,
        }
    }

    /// It makes an object from its arguments.
    pub fn allocates(self) -> bool {
        matches!(self, Op::Allocate(_) | Op::AllocateList | Op::AllocateDict | Op::Snapshot)
    }

    /// An exit can do its work, if nothing else needs the result.
    pub fn may_be_left_to_exits(self) -> bool {
        self.allocates() || matches!(self, Op::Helper(Helper { name: Helper::DESCRIBE, .. }))
    }

    /// Where it may leave to.
    pub fn state(self) -> Option<StateId> {
        if let Op::Guard(_, state) = self { Some(state) } else { None }
    }

    /// It must run even if its result is not used.
    pub fn is_required(self) -> bool {
        matches!(
            self,
            Op::Frame
                | Op::Context
                | Op::Guard(..)
                | Op::Store(_)
                | Op::Finish(_)
                | Op::Reserve
                | Op::Admit
                | Op::Shift
                | Op::Helper(_)
                | Op::Call(_)
        ) && !self.may_be_left_to_exits()
    }

    /// The memory that its result depends on, if that can change.
    pub fn reads(self) -> Effects {
        match self {
            Op::Load(location, _) => location.class(),
            Op::FindEntry => Effects::TABLES | Effects::STORAGE,
            _ => Effects::NONE,
        }
    }

    /// The memory that it may change, other than the one location of a store.
    pub fn clobbers(self) -> Effects {
        match self {
            Op::Allocate(_) | Op::AllocateList | Op::AllocateDict | Op::Reserve | Op::Admit => {
                Effects::STORAGE
            }
            Op::Shift => Effects::SEQUENCES | Effects::STORAGE,
            Op::Helper(helper) => helper.effects | Effects::STORAGE,
            Op::Finish(_) => Effects::CONSTRUCTION,
            Op::Call(_) => Effects::ALL,
            _ => Effects::NONE,
        }
    }
}
