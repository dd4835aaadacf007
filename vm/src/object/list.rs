//! Lists. A short one keeps its elements in its own cell. Removing the first element only moves
//! `items` forward, so a List is also a queue.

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
    #[inline]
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
        list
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

    /// Borrowing the heap keeps the List from changing meanwhile.
    #[inline(always)]
    pub fn as_slice(self, _: &Heap) -> &[Value] {
        // SAFETY: `length` elements are initialised, and every change needs the heap.
        unsafe { std::slice::from_raw_parts(self.cell().items, self.len()) }
    }

    pub fn as_mut_slice(self, heap: &mut Heap) -> &mut [Value] {
        heap.remember(self.0.header());
        self.items()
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
        self.items().get(index).copied()
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone {
        (0..self.len()).map(move |index| self.items()[index])
    }

    #[inline(always)]
    pub fn set(self, heap: &mut Heap, index: usize, value: Value) {
        heap.store(self.0.header(), self.len(), &raw mut self.items()[index], value);
    }

    #[inline(always)]
    pub fn is_full(self) -> bool {
        self.cell().length == self.cell().capacity
    }

    #[inline(always)]
    pub fn push(self, heap: &mut Heap, value: Value) {
        self.reserve(heap, 1);
        let length = self.len();
        heap.store(self.0.header(), length, self.cell().items.wrapping_add(length), value);
        self.cell().length += 1;
    }

    #[inline]
    pub fn pop(self, _: &mut Heap) -> Option<Value> {
        let last = *self.items().last()?;
        self.cell().length -= 1;
        Some(last)
    }

    pub fn insert(self, heap: &mut Heap, index: usize, value: Value) {
        self.push(heap, value);
        if index + 1 < self.len() {
            self.as_mut_slice(heap)[index..].rotate_right(1);
        }
    }

    /// Moves whichever side is shorter.
    pub fn remove(self, heap: &mut Heap, index: usize) -> Value {
        let removed = self.items()[index];
        if index < self.len() / 2 {
            if index > 0 {
                self.as_mut_slice(heap).copy_within(..index, 1);
            }
            self.cell().items = self.cell().items.wrapping_add(1);
            self.cell().capacity -= 1;
        } else if index + 1 < self.len() {
            self.as_mut_slice(heap).copy_within(index + 1.., index);
        }
        self.cell().length -= 1;
        removed
    }

    pub fn clear(self, _: &mut Heap) {
        self.cell().length = 0;
    }

    /// Appends part of a List, which may be this one.
    pub fn extend_from(self, heap: &mut Heap, other: List, range: Range<usize>) {
        let (length, count) = (self.len(), range.len());
        self.reserve(heap, count);
        let (from, to) = (other.items()[range].as_ptr(), self.cell().items.wrapping_add(length));
        // SAFETY: there is room for `count` more, and the source lies below any List's length.
        unsafe {
            if self.cell().header.flags & Header::GUARDED == 0 {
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
    list.items().iter().for_each(|item| marker.mark(*item));
}
