//! Bytes: a growable run of bytes.

use super::{Buffer, handle};
use crate::heap::{Header, Heap, Marker};
use crate::value::{Tag, Value};

#[repr(C)]
pub struct BytesCell {
    pub header: Header,
    pub bytes: *mut u8,
    pub length: u32,
    capacity: u32,
}

handle! {
    /// No method checks the iteration lock or the length limit: that is the caller's part.
    Bytes, as_bytes, |value| value.has_tag(Tag::BYTES)
}

impl Heap {
    pub fn zero_bytes(&mut self, length: usize) -> Bytes {
        let bytes = self.bytes_with_capacity(length);
        bytes.resize(self, length);
        bytes
    }

    pub fn bytes(&mut self, content: &[u8]) -> Bytes {
        let bytes = self.bytes_with_capacity(content.len());
        // SAFETY: the new buffer has room.
        unsafe { std::ptr::copy_nonoverlapping(content.as_ptr(), bytes.cell().bytes, content.len()) };
        bytes.cell().length = content.len() as u32;
        bytes
    }

    fn bytes_with_capacity(&mut self, capacity: usize) -> Bytes {
        let (buffer, capacity) = Buffer::new(self, capacity);
        let cell = self.allocate(Header::new(Tag::BYTES, 0, 0), size_of::<BytesCell>());
        let bytes = Bytes(Value::object(Tag::BYTES, cell));
        let cell = bytes.cell();
        (cell.bytes, cell.length, cell.capacity) = (buffer.start(), 0, capacity as u32);
        bytes
    }
}

impl Bytes {
    #[inline(always)]
    fn cell<'a>(self) -> &'a mut BytesCell {
        // SAFETY: the tag gives the layout, and no reference is kept across another use.
        unsafe { &mut *self.0.header().cast() }
    }

    #[inline(always)]
    pub(crate) fn content<'a>(self) -> &'a [u8] {
        // SAFETY: `length` bytes are initialised, and callers do not change them meanwhile.
        unsafe { std::slice::from_raw_parts(self.cell().bytes, self.len()) }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.cell().length as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u8> {
        self.content().get(index).copied()
    }

    /// Borrowing the heap keeps the bytes from changing meanwhile.
    pub fn as_slice(self, _: &Heap) -> &[u8] {
        self.content()
    }

    pub fn as_mut_slice(self, _: &mut Heap) -> &mut [u8] {
        // SAFETY: `length` bytes are initialised, and every other slice borrows the heap too.
        unsafe { std::slice::from_raw_parts_mut(self.cell().bytes, self.len()) }
    }

    pub fn slice(self, heap: &mut Heap, range: std::ops::Range<usize>) -> Bytes {
        heap.bytes(&self.content()[range])
    }

    /// Cuts, or appends zeros in amortised constant time each.
    pub fn resize(self, heap: &mut Heap, length: usize) {
        let old_length = self.len();
        if length > self.cell().capacity as usize {
            let (buffer, capacity) = Buffer::new(heap, length.max(old_length * 2));
            // SAFETY: the new buffer is larger.
            unsafe { std::ptr::copy_nonoverlapping(self.cell().bytes, buffer.start(), old_length) };
            (self.cell().bytes, self.cell().capacity) = (buffer.start(), capacity as u32);
            heap.remember(self.0.header());
        }
        // SAFETY: `length` is within the capacity.
        unsafe { self.cell().bytes.add(old_length).write_bytes(0, length.saturating_sub(old_length)) };
        self.cell().length = length as u32;
    }
}

/// # Safety
/// The cell is a Bytes.
pub(super) unsafe fn trace(cell: *mut Header, marker: &mut Marker) {
    Buffer::holding(Bytes(Value::object(Tag::BYTES, cell)).cell().bytes).mark(marker);
}
