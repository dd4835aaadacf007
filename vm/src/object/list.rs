//! Lists. A short one keeps its elements in its own cell. Removing the first element only moves
//! `items` forward, so a List is also a queue.
//!
//! With a native tier, a List whose first element is added as a [modest](crate::value::MODEST_LIMIT)
//! Float is packed: it holds bare Floats, until it is given anything else.

use std::ops::Range;
use std::ptr;

use super::{Buffer, handle};
use crate::heap::{Header, Heap, Marker, cell_size};
use crate::value::{Tag, Value};

/// The most elements that a new List holds in its own cell.
pub const LARGEST_INLINE: usize = 13;
/// What an empty literal has room for, since it is about to be added to.
pub const EMPTY_CAPACITY: usize = 4;
const HAS_BUFFER: u8 = Header::OWN;
pub const PACKED: u8 = Header::OWN << 1;
/// A literal with elements is never packed, which native code counts on.
pub const NEVER_PACKED: u8 = Header::OWN << 2;

/// Whether Lists are packed. Native code tests for that only if some are.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Never,
    /// None has been, but any may be.
    Allowed,
    /// Native code counts on there being none.
    Forbidden,
    /// The same, but one would have been. The interpreter is to drop that code.
    Wanted,
    Begun,
}

#[repr(C)]
pub struct ListCell {
    pub header: Header,
    pub items: *mut Value,
    pub length: u32,
    /// Counted from `items`.
    pub capacity: u32,
    /// The elements start here instead, until they outgrow the cell.
    buffer: Buffer,
}

pub const INLINE_OFFSET: usize = std::mem::offset_of!(ListCell, buffer);

handle! {
    /// No method checks the iteration lock or the length limit: that is the caller's part.
    List, as_list, |value| value.has_tag(Tag::LIST)
}

impl Heap {
    #[inline(always)]
    pub fn list_with_capacity(&mut self, capacity: usize) -> List {
        let inline = if capacity <= LARGEST_INLINE { capacity.max(1) } else { 1 };
        let size = cell_size(INLINE_OFFSET + inline * size_of::<Value>());
        let list = List(Value::object(Tag::LIST, self.allocate(Header::new(Tag::LIST, 0, 0), size)));
        let cell = list.cell();
        cell.items = list.0.header().wrapping_byte_add(INLINE_OFFSET).cast();
        cell.length = 0;
        cell.capacity = ((size - INLINE_OFFSET) / size_of::<Value>()) as u32;
        if capacity > inline {
            list.move_to_buffer(self, capacity);
        }
        list
    }

    #[inline]
    pub fn list(&mut self, items: &[Value]) -> List {
        let list = self.list_with_capacity(if items.is_empty() { EMPTY_CAPACITY } else { items.len() });
        // SAFETY: the new List has room, and is young, so it needs no barrier.
        unsafe { ptr::copy_nonoverlapping(items.as_ptr(), list.cell().items, items.len()) };
        list.cell().length = items.len() as u32;
        list.cell().header.flags |= if items.is_empty() { 0 } else { NEVER_PACKED };
        list
    }

    /// Of up to `count` values, which it holds as words.
    #[inline(always)]
    pub(crate) fn list_of(&mut self, count: usize, values: impl Iterator<Item = Value>) -> List {
        let list = self.list_with_capacity(count);
        let (items, mut length) = (list.cell().items, 0);
        values.for_each(|value| {
            assert!(length < count);
            // SAFETY: the new List has room, and is young, so it needs no barrier.
            unsafe { items.add(length).write(value) };
            length += 1;
        });
        list.cell().length = length as u32;
        list
    }

    /// For native code that is being built. Once this has said no, it is so for as long as the code lives.
    pub fn may_have_packed_lists(&mut self) -> bool {
        if self.packing == Packing::Allowed {
            self.packing = Packing::Forbidden;
        }
        self.packing == Packing::Begun
    }
}

impl List {
    #[inline(always)]
    fn cell<'a>(self) -> &'a mut ListCell {
        // SAFETY: the tag gives the layout, and no reference is kept across another use of the List.
        unsafe { &mut *self.0.header().cast() }
    }

    #[inline(always)]
    fn items<'a>(self) -> &'a mut [Value] {
        // SAFETY: `length` elements are initialised, and no slice is kept across another use.
        unsafe { std::slice::from_raw_parts_mut(self.cell().items, self.len()) }
    }

    /// The words of its elements, unless it is packed. They hold until it changes.
    #[inline(always)]
    pub(crate) fn words<'a>(self) -> Option<&'a [u64]> {
        // SAFETY: `length` elements are initialised, and a `Value` is its word.
        (!self.is_packed())
            .then(|| unsafe { std::slice::from_raw_parts(self.cell().items.cast(), self.len()) })
    }

    pub fn as_mut_slice(self, heap: &mut Heap) -> &mut [Value] {
        self.unpack();
        self.movable(heap)
    }

    /// The elements as they are stored, to be put in another order.
    fn movable(self, heap: &mut Heap) -> &mut [Value] {
        heap.remember(self.0.header());
        self.items()
    }

    #[inline(always)]
    pub fn is_packed(self) -> bool {
        self.cell().header.flags & PACKED != 0
    }

    #[inline(always)]
    fn element(self, stored: Value) -> Value {
        if self.is_packed() { Value::fitting_float(f64::from_bits(stored.bits())) } else { stored }
    }

    /// Gives the List a form that can hold a value, and gives what to store for it.
    #[inline(always)]
    pub(crate) fn admit(self, heap: &mut Heap, value: Value) -> Value {
        if self.is_packed() || self.is_empty() && value.is_modest_float() {
            self.admit_float(heap, value)
        } else {
            value
        }
    }

    #[inline(never)]
    fn admit_float(self, heap: &mut Heap, value: Value) -> Value {
        let Some(float) = value.as_small_float().filter(|_| value.is_modest_float()) else {
            self.unpack();
            return value;
        };
        // The collector may have logged the slots of an old List, and would take what is there for words.
        let header = &mut self.cell().header;
        if header.is_young() && header.flags & (PACKED | NEVER_PACKED) == 0 {
            heap.packing = match heap.packing {
                Packing::Allowed | Packing::Begun => Packing::Begun,
                Packing::Forbidden | Packing::Wanted => Packing::Wanted,
                Packing::Never => Packing::Never,
            };
            header.flags |= if heap.packing == Packing::Begun { PACKED } else { 0 };
        }
        if self.is_packed() { Value::from_bits(float.to_bits()) } else { value }
    }

    fn unpack(self) {
        if self.is_packed() {
            (0..self.len()).for_each(|index| self.items()[index] = self.element(self.items()[index]));
            self.cell().header.flags &= !PACKED;
        }
    }

    /// Stores what `admit` has given.
    #[inline(always)]
    fn store(self, heap: &mut Heap, index: usize, stored: Value) {
        let slot = self.cell().items.wrapping_add(index);
        if self.is_packed() {
            // SAFETY: callers pass an index within the capacity.
            unsafe { slot.write(stored) }
        } else {
            heap.store(self.0.header(), self.len(), slot, stored);
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.cell().length as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        self.items().get(index).map(|stored| self.element(*stored))
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone {
        (0..self.len()).map(move |index| self.element(self.items()[index]))
    }

    #[inline(always)]
    pub fn set(self, heap: &mut Heap, index: usize, value: Value) {
        assert!(index < self.len());
        let stored = self.admit(heap, value);
        self.store(heap, index, stored);
    }

    #[inline(always)]
    pub fn push(self, heap: &mut Heap, value: Value) {
        self.reserve(heap, 1);
        let stored = self.admit(heap, value);
        self.store(heap, self.len(), stored);
        self.cell().length += 1;
    }

    #[inline]
    pub fn pop(self, _: &mut Heap) -> Option<Value> {
        let last = *self.items().last()?;
        self.cell().length -= 1;
        Some(self.element(last))
    }

    pub fn insert(self, heap: &mut Heap, index: usize, value: Value) {
        self.push(heap, value);
        if index + 1 < self.len() {
            self.movable(heap)[index..].rotate_right(1);
        }
    }

    /// Moves whichever side is shorter.
    pub fn remove(self, heap: &mut Heap, index: usize) -> Value {
        let removed = self.element(self.items()[index]);
        if index < self.len() / 2 {
            if index > 0 {
                self.movable(heap).copy_within(..index, 1);
            }
            self.cell().items = self.cell().items.wrapping_add(1);
            self.cell().capacity -= 1;
        } else if index + 1 < self.len() {
            self.movable(heap).copy_within(index + 1.., index);
        }
        self.cell().length -= 1;
        removed
    }

    pub fn reverse(self, heap: &mut Heap) {
        self.movable(heap).reverse();
    }

    pub fn clear(self, _: &mut Heap) {
        self.cell().length = 0;
    }

    /// Appends part of a List, which may be this one.
    pub fn extend_from(self, heap: &mut Heap, other: List, range: Range<usize>) {
        let (length, count) = (self.len(), range.len());
        self.reserve(heap, count);
        if let Some(first) = other.get(range.start).filter(|_| count > 0) {
            self.admit(heap, first);
        }
        if self.is_packed() != other.is_packed() {
            return range.for_each(|index| self.push(heap, other.element(other.items()[index])));
        }
        let (from, to) = (other.items()[range].as_ptr(), self.cell().items.wrapping_add(length));
        // SAFETY: there is room for `count` more, and the source lies below any List's length.
        unsafe {
            if self.cell().header.flags & Header::GUARDED == 0 || self.is_packed() {
                ptr::copy_nonoverlapping(from, to, count);
            } else {
                (0..count)
                    .for_each(|index| heap.store(self.0.header(), length, to.add(index), *from.add(index)));
            }
        }
        self.cell().length += count as u32;
    }

    #[inline]
    pub fn slice(self, heap: &mut Heap, range: Range<usize>) -> List {
        let slice = heap.list_with_capacity(range.len());
        let (from, cell) = (&self.items()[range], slice.cell());
        cell.length = from.len() as u32;
        cell.header.flags |= self.cell().header.flags & PACKED;
        // The new List is young, so it needs no barrier. A few elements are not worth a call.
        match (from, slice.items()) {
            ([], _) => {}
            (from @ [_] | from @ [_, _] | from @ [_, _, _], to) => {
                let (middle, last) = (from.len() / 2, from.len() - 1);
                (to[0], to[middle], to[last]) = (from[0], from[middle], from[last]);
            }
            (from, to) => to.copy_from_slice(from),
        }
        slice
    }

    #[inline(always)]
    pub fn reserve(self, heap: &mut Heap, more: usize) {
        if self.len() + more > self.cell().capacity as usize {
            self.move_to_buffer(heap, (self.len() + more).max(self.len() * 2).max(13));
        }
    }

    #[inline(never)]
    fn move_to_buffer(self, heap: &mut Heap, capacity: usize) {
        let (buffer, size) = Buffer::new(heap, capacity * size_of::<Value>());
        let cell = self.cell();
        // SAFETY: the new buffer has room for all the elements.
        unsafe { ptr::copy_nonoverlapping(cell.items, buffer.start(), cell.length as usize) };
        cell.header.flags |= HAS_BUFFER;
        (cell.items, cell.buffer) = (buffer.start(), buffer);
        cell.capacity = (size / size_of::<Value>()) as u32;
        heap.remember(self.0.header());
    }
}

/// # Safety
/// The cell is a List.
pub(super) unsafe fn trace(cell: *mut Header, marker: &mut Marker) {
    let list = List(Value::object(Tag::LIST, cell));
    if list.cell().header.flags & HAS_BUFFER != 0 {
        list.cell().buffer.mark(marker);
    }
    if !list.is_packed() {
        list.items().iter().for_each(|item| marker.mark(*item));
    }
}
