//! The memory that native code reads and writes, and which parts of it can overlap.

use std::mem::offset_of;
use std::ops::BitOr;

use aipo_compiler::hir::GlobalId;
use aipo_vm::heap::Header;
use aipo_vm::object::bytes::BytesCell;
use aipo_vm::object::list::ListCell;
use aipo_vm::object::record::field_offset;
use aipo_vm::object::string::StringCell;
use aipo_vm::object::table::{Entry, TableCell};

use aipo_vm::value::Shape;

use super::Repr;

/// A set of classes of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects(u8);

impl Effects {
    pub const NONE: Effects = Effects(0);
    /// Module variables, and captured ones.
    pub const VARIABLES: Effects = Effects(1);
    pub const FIELDS: Effects = Effects(2);
    /// The lengths and elements of Lists and Bytes.
    pub const SEQUENCES: Effects = Effects(4);
    pub const TABLES: Effects = Effects(8);
    pub const LOCKS: Effects = Effects(16);
    /// The addresses of buffers. They are read again after anything that may collect, which keeps
    /// a buffer's owner alive for as long as the buffer is used.
    pub const STORAGE: Effects = Effects(32);
    /// What must be read every time.
    pub const VOLATILE: Effects = Effects(64);
    /// Whether a struct is unfinished.
    pub const CONSTRUCTION: Effects = Effects(128);
    pub const OBJECTS: Effects = Effects(
        Effects::CONSTRUCTION.0
            | Effects::FIELDS.0
            | Effects::SEQUENCES.0
            | Effects::TABLES.0
            | Effects::LOCKS.0,
    );
    pub const ALL: Effects = Effects(u8::MAX);

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn overlaps(self, other: Effects) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Effects {
    type Output = Effects;
    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Byte,
    Half,
    Full,
    Word,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextPart {
    /// The address of its bytes.
    Start,
    ByteLength,
    /// In code points.
    Length,
}

/// How a List holds its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Words,
    Floats,
    /// As its flags say. The value is a word.
    Either,
}

/// Unless it says otherwise, a location's one argument is the word of its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// No argument.
    Global(GlobalId),
    /// No argument: a part of the `Vm`, by its address.
    Runtime(usize, Width),
    /// `(address)`: a number in a function's `Routine`, by its offset.
    Routine(usize),
    /// A field of a record that never changes.
    Fixed(u32),
    /// The same for a bare Float.
    FixedFloat(u32),
    Field {
        shape: u32,
        index: u32,
    },
    Cell,
    /// Only as what an exit writes: a field's old value, for the activation that has added this to the context.
    Journal {
        index: u32,
        depth: u32,
    },
    /// A Failure's origin.
    Origin,
    /// A struct's shape, or a closure's function.
    Identity,
    /// A struct's header flags, for the one that says it is unfinished.
    StructFlags,
    /// The same, for those that never change.
    Marks,
    TableFlags,
    Locks,
    ListLength,
    ListItems,
    /// For the one that says it is packed.
    ListFlags,
    /// `(List, position, items)`.
    Element(Form),
    TableSize,
    /// Its entries and gaps.
    TableUsed,
    TableEntries,
    /// `(table, entry)`.
    EntryKey,
    EntryValue,
    BytesLength,
    BytesStart,
    /// `(Bytes, position, start)`.
    ByteElement,
    LongText(TextPart),
    /// `(String, offset, bytes)`.
    TextByte,
}

impl Location {
    pub fn class(self) -> Effects {
        use Location::*;
        match self {
            Global(_) | Cell => Effects::VARIABLES,
            Runtime(..) | Origin | Journal { .. } => Effects::VOLATILE,
            Routine(_) | Fixed(_) | FixedFloat(_) | Identity | Marks | LongText(_) | TextByte => {
                Effects::NONE
            }
            Field { .. } => Effects::FIELDS,
            StructFlags => Effects::CONSTRUCTION,
            TableFlags | TableSize | TableUsed | EntryKey | EntryValue => Effects::TABLES,
            TableEntries => Effects::TABLES | Effects::STORAGE,
            Locks => Effects::LOCKS,
            ListLength | Element(_) | BytesLength | ByteElement => Effects::SEQUENCES,
            ListItems | ListFlags | BytesStart => Effects::STORAGE,
        }
    }

    /// How many arguments say which one it is. Any other is an address derived from them.
    pub fn identifying_args(self) -> usize {
        use Location::*;
        match self {
            Global(_) | Runtime(..) => 0,
            Element(_) | EntryKey | EntryValue | ByteElement | TextByte => 2,
            _ => 1,
        }
    }

    /// Whether the two may be the same memory.
    pub fn overlaps(self, other: Location) -> bool {
        self == other || matches!((self, other), (Location::Element(_), Location::Element(_)))
    }

    pub fn names_object(self) -> bool {
        !matches!(self, Location::Global(_) | Location::Runtime(..) | Location::Routine(_))
    }

    /// Rather than only a buffer of the object.
    pub fn involves_cell(self) -> bool {
        self.identifying_args() == 1 || self == Location::Element(Form::Either)
    }

    pub fn width(self) -> Width {
        use Location::*;
        match self {
            Runtime(_, width) => width,
            FixedFloat(_) | Element(Form::Floats) => Width::Float,
            Field { shape, index } if Shape(shape).is_bare(index as usize) => Width::Float,
            Global(_)
            | Fixed(_)
            | Field { .. }
            | Cell
            | Journal { .. }
            | Origin
            | Element(_)
            | EntryKey
            | EntryValue => Width::Word,
            ListItems | TableEntries | BytesStart | LongText(TextPart::Start) => Width::Full,
            Routine(_) | Identity | Locks | ListLength | TableSize | TableUsed | BytesLength
            | LongText(_) => Width::Half,
            StructFlags | Marks | ListFlags | TableFlags | ByteElement | TextByte => Width::Byte,
        }
    }

    pub fn repr(self) -> Repr {
        match self.width() {
            Width::Word => Repr::Word,
            Width::Float => Repr::Float,
            Width::Byte | Width::Half | Width::Full => Repr::Int,
        }
    }

    /// From the start of its cell, entry or element.
    pub fn offset(self) -> usize {
        use Location::*;
        match self {
            Global(_) | Runtime(..) | Element(_) | ByteElement | TextByte => 0,
            Fixed(index) | FixedFloat(index) | Field { index, .. } | Journal { index, .. } => {
                field_offset(index)
            }
            Routine(offset) => offset,
            Cell => field_offset(0),
            Origin => field_offset(aipo_vm::object::Failure::ORIGIN),
            Identity | Locks => offset_of!(Header, id),
            StructFlags | Marks | ListFlags | TableFlags => offset_of!(Header, flags),
            ListLength => offset_of!(ListCell, length),
            ListItems => offset_of!(ListCell, items),
            TableSize => offset_of!(TableCell, live),
            TableUsed => offset_of!(TableCell, used),
            TableEntries => offset_of!(TableCell, entries),
            EntryKey => offset_of!(Entry, key),
            EntryValue => offset_of!(Entry, value),
            BytesLength => offset_of!(BytesCell, length),
            BytesStart => offset_of!(BytesCell, bytes),
            LongText(TextPart::Start) => offset_of!(StringCell, bytes),
            LongText(TextPart::ByteLength) => offset_of!(StringCell, byte_length),
            LongText(TextPart::Length) => offset_of!(StringCell, char_length),
        }
    }
}
