//! The layouts of heap cells, and safe handles to them.
//!
//! A handle is a [`Value`] whose tag has been checked. It is as long-lived as the value: see there.

pub mod bytes;
pub mod key;
pub mod list;
pub(crate) mod positions;
pub mod record;
pub mod string;
pub mod table;
pub mod task;

pub use bytes::Bytes;
pub use list::List;
pub use record::{Failure, Function, Range, Struct};
pub use string::Str;
pub use table::Table;
pub use task::Task;

use crate::fault::{Outcome, Stop};
use crate::heap::{Header, Heap, Marker, cell_size};
use crate::kinds::Kinds;
use crate::value::{Tag, Value};

/// The most elements of a collection, or code points of a String.
pub const MAX_LENGTH: usize = 120_000_000;

pub fn check_length(length: usize) -> Outcome<()> {
    if length > MAX_LENGTH { Err(Stop::too_long(length)) } else { Ok(()) }
}

/// For text that is still being built, whose final length is not known.
#[inline]
pub fn check_built_length(bytes: usize) -> Outcome<()> {
    let message = || format!("the result is longer than the limit of {MAX_LENGTH}");
    if bytes > MAX_LENGTH { Err(Stop::fault("OVERFLOW", message())) } else { Ok(()) }
}

/// Declares a handle, the method of [`Value`] that gives it, and its use in primitives.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $getter:ident, |$value:ident| $test:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(Value);

        impl Value {
            #[inline(always)]
            pub fn $getter(self) -> Option<$name> {
                let $value = self;
                $test.then_some($name(self))
            }
        }

        impl $name {
            #[inline(always)]
            pub fn value(self) -> Value {
                self.0
            }
        }

        impl From<$name> for Value {
            fn from(handle: $name) -> Value {
                handle.0
            }
        }

        impl crate::primitives::Argument for $name {
            const EXPECTED: &str = stringify!($name);

            #[inline(always)]
            fn from_value(value: Value) -> Option<Self> {
                value.$getter()
            }
        }

        impl crate::primitives::Answer for $name {
            #[inline(always)]
            fn into_value(self, _: &mut Heap) -> crate::fault::Outcome<Value> {
                Ok(self.0)
            }
        }
    };
}
use handle;

impl Value {
    #[inline(always)]
    pub(crate) fn header(self) -> *mut Header {
        self.payload() as *mut Header
    }

    #[inline(always)]
    fn object(tag: Tag, cell: *mut Header) -> Value {
        Value::tagged(tag, cell as u64)
    }

    /// # Safety
    /// The cell is that of a live object.
    pub(crate) unsafe fn of_cell(cell: *mut Header) -> Value {
        // SAFETY: by the caller's promise.
        Value::object(unsafe { (*cell).tag }, cell)
    }

    /// The iteration lock count of a collection.
    #[inline(always)]
    fn locks<'a>(self) -> Option<&'a mut u32> {
        // SAFETY: the tag says that it is a collection, and callers use the reference at once.
        self.kinds().overlaps(Kinds::LOCKABLE).then(|| unsafe { &mut (*self.header()).id })
    }

    #[inline(always)]
    pub(crate) fn lock(self) {
        if let Some(locks) = self.locks() {
            *locks += 1;
        }
    }

    #[inline(always)]
    pub(crate) fn unlock(self) {
        if let Some(locks) = self.locks() {
            *locks -= 1;
        }
    }

    /// Faults if the value is a collection that is being traversed.
    #[inline(always)]
    pub fn require_unlocked(self) -> Outcome<()> {
        if self.locks().is_some_and(|locks| *locks != 0) { Err(Stop::locked()) } else { Ok(()) }
    }
}

/// The storage of a collection, String or task: a header and then raw bytes.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Buffer(*mut Header);

impl Buffer {
    /// Also gives its real size, which is at least `bytes`.
    #[inline(always)]
    fn new(heap: &mut Heap, bytes: usize) -> (Buffer, usize) {
        let size = size_of::<Header>() + bytes;
        (Buffer(heap.allocate(Header::new(Tag::BUFFER, 0, 0), size)), cell_size(size) - size_of::<Header>())
    }

    fn holding<T>(start: *mut T) -> Buffer {
        Buffer(start.cast::<Header>().wrapping_sub(1))
    }

    fn start<T>(self) -> *mut T {
        self.0.wrapping_add(1).cast()
    }

    #[inline(always)]
    fn mark(self, marker: &mut Marker) {
        marker.mark_cell(self.0);
    }
}

/// Marks what a cell refers to.
///
/// # Safety
/// The cell is in use and filled.
#[inline(always)]
pub(crate) unsafe fn trace(cell: *mut Header, marker: &mut Marker) {
    // SAFETY: by the caller's promise, and the tag gives the layout.
    unsafe {
        match (*cell).tag {
            tag if tag >= Tag::STRUCT => record::trace(cell, marker),
            Tag::LIST => list::trace(cell, marker),
            Tag::STRING => string::trace(cell, marker),
            Tag::DICT | Tag::SET => table::trace(cell, marker),
            Tag::BYTES => bytes::trace(cell, marker),
            Tag::TASK => task::trace(cell, marker),
            _ => {}
        }
    }
}
