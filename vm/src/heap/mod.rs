//! The heap: generational, non-moving, with sticky marks.
//!
//! Allocation never collects. It sets [`Heap::is_due`], and the interpreter or native code collects
//! at its next safe point, so Rust code holds values freely in between. Every buffer is a heap cell
//! too, so nothing needs a finaliser.

mod block;
mod collect;
mod native_stack;

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::collections::BTreeMap;

pub use block::LARGEST_CELL;
use block::{Block, Blocks, CELL_SIZES, CLASSES};
pub use block::{cell_size, size_class};
pub use collect::Marker;
pub(crate) use native_stack::stack_pointer;

use crate::object::list::Packing;
use crate::object::positions::Positions;
use crate::value::{Tag, Value};

/// The first word of every cell.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Header {
    pub tag: Tag,
    pub flags: u8,
    /// How many values follow a record's header.
    pub count: u16,
    /// A struct's shape, a function's id, a String's hash or a collection's lock count.
    pub id: u32,
}

impl Header {
    /// Zero while the cell is young, and then the epoch in which it was last marked.
    const EPOCH: u8 = 0b11;
    /// The cell is old and is not remembered: storing into it must take the barrier's slow path.
    pub const GUARDED: u8 = 1 << 2;
    const LARGE: u8 = 1 << 3;
    /// The first of the flags whose meaning depends on the tag.
    pub(crate) const OWN: u8 = 1 << 4;

    pub const fn new(tag: Tag, count: u16, id: u32) -> Header {
        Header { tag, flags: 0, count, id }
    }

    pub(crate) fn is_young(self) -> bool {
        self.flags & Header::EPOCH == 0
    }

    pub const fn from_bits(bits: u64) -> Header {
        Header {
            tag: Tag(bits as u8),
            flags: (bits >> 8) as u8,
            count: (bits >> 16) as u16,
            id: (bits >> 32) as u32,
        }
    }

    /// The header as native code stores it.
    pub const fn bits(self) -> u64 {
        self.tag.0 as u64 | (self.flags as u64) << 8 | (self.count as u64) << 16 | (self.id as u64) << 32
    }
}

/// The free cells that a size class is being allocated from.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    pub next: usize,
    pub end: usize,
}

const SMALLEST_NURSERY: usize = 1 << 20;
const LARGEST_NURSERY: usize = 32 << 20;
/// What may be lost to fragmentation, besides half the size of the old objects.
const SPARE: usize = 4 << 20;
const SMALLEST_MAJOR_TRIGGER: usize = 12 << 20;
/// A holder of up to this many values is remembered whole, rather than slot by slot.
const SMALL_HOLDER: usize = 64;

pub struct Heap {
    pub(crate) runs: [Run; CLASSES],
    due: bool,
    stress: bool,
    epoch: u8,
    blocks: Blocks,
    /// The block that each run lies in.
    current: [Option<Block>; CLASSES],
    /// The sizes of the cells that are too large for a block, by address.
    large: BTreeMap<usize, usize>,
    young_large: Vec<usize>,
    /// Large cells that died young, with their sizes. They are kept for a while, since
    /// memory that the system has had back costs a page fault to use again.
    spares: Vec<(usize, usize)>,
    /// Old cells that may hold young values.
    remembered: Vec<*mut Header>,
    remembered_slots: Vec<*const Value>,
    mark_stack: Vec<*mut Header>,
    young_bytes: usize,
    old_bytes: usize,
    nursery: usize,
    major_trigger: usize,
    collections: u64,
    pub(crate) positions: Positions,
    pub(crate) packing: Packing,
}

impl Heap {
    /// Under `stress`, every safe point collects, and freed cells are poisoned.
    pub fn new(stress: bool) -> Heap {
        Heap {
            runs: [Run::default(); CLASSES],
            due: stress,
            stress,
            epoch: 1,
            blocks: Blocks::default(),
            current: [None; CLASSES],
            large: BTreeMap::new(),
            young_large: Vec::new(),
            spares: Vec::new(),
            remembered: Vec::new(),
            remembered_slots: Vec::new(),
            mark_stack: Vec::new(),
            young_bytes: 0,
            old_bytes: 0,
            nursery: SMALLEST_NURSERY,
            major_trigger: SMALLEST_MAJOR_TRIGGER,
            collections: 0,
            positions: Positions::default(),
            packing: Packing::Never,
        }
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.due
    }

    /// An upper bound on the bytes that are live.
    pub fn used_bytes(&self) -> usize {
        self.old_bytes + self.young_bytes
    }

    /// Gives a cell of at least `size` bytes. The caller fills it before the next collection.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, mut header: Header, size: usize) -> *mut Header {
        let address = if size <= LARGEST_CELL {
            self.take_cell(size_class(size), cell_size(size))
        } else {
            header.flags |= Header::LARGE;
            self.allocate_large(size)
        };
        let cell = address as *mut Header;
        // SAFETY: the cell is free, aligned and at least a header long.
        unsafe { cell.cast::<u64>().write(header.bits()) };
        cell
    }

    #[inline(always)]
    fn take_cell(&mut self, class: usize, size: usize) -> usize {
        debug_assert_eq!(size, usize::from(CELL_SIZES[class]));
        if self.runs[class].next == self.runs[class].end {
            self.refill(class);
        }
        let address = self.runs[class].next;
        self.runs[class].next += size;
        address
    }

    #[cold]
    pub(crate) fn refill(&mut self, class: usize) {
        loop {
            if let Some(mut run) = self.current[class].and_then(Block::next_run) {
                if self.stress {
                    run.end = run.next + usize::from(CELL_SIZES[class]);
                    self.current[class].inspect(|block| block.end_use_at(run.end));
                }
                self.runs[class] = run;
                return self.charge(run.end - run.next);
            }
            self.current[class] =
                Some(self.blocks.take(class, self.old_bytes / 2 * 3 + self.nursery + SPARE));
        }
    }

    #[cold]
    fn allocate_large(&mut self, size: usize) -> usize {
        let spare = self.spares.iter().position(|spare| (size..=size + size / 4).contains(&spare.1));
        // Rounded up, it can serve as a spare for the next of about its size.
        let step = (size.next_power_of_two() / 16).min(64 << 10);
        let size = size.next_multiple_of(step);
        let (address, size) =
            spare.map_or_else(|| (allocate_fresh(size), size), |found| self.spares.remove(found));
        self.large.insert(address, size);
        self.young_large.push(address);
        self.charge(size);
        address
    }

    /// Frees the oldest, until those that are left are few and take no more than `kept` bytes.
    fn free_spares(&mut self, kept: usize) {
        while self.spares.len() > collect::MOST_SPARES / 2
            || self.spares.iter().map(|spare| spare.1).sum::<usize>() > kept
        {
            let (address, size) = self.spares.remove(0);
            // SAFETY: nothing refers to a spare.
            unsafe { free_large(address, size) };
        }
    }

    fn charge(&mut self, bytes: usize) {
        self.young_bytes += bytes;
        self.due |= self.young_bytes >= self.nursery;
    }

    /// The write barrier: to be called when `holder` gets values that it did not hold before.
    #[inline(always)]
    pub(crate) fn remember(&mut self, holder: *mut Header) {
        // SAFETY: callers pass the header of a live cell.
        let flags = unsafe { &mut (*holder).flags };
        if *flags & Header::GUARDED != 0 {
            *flags &= !Header::GUARDED;
            self.remembered.push(holder);
        }
    }

    /// Stores into one of the `length` slots of a collection. Logging the slot, until the log is
    /// longer than the collection, keeps a minor collection from scanning all of a large one.
    #[inline(always)]
    pub(crate) fn store(&mut self, holder: *mut Header, length: usize, slot: *mut Value, value: Value) {
        // SAFETY: callers pass a live cell and a slot of its storage.
        unsafe {
            slot.write(value);
            if (*holder).flags & Header::GUARDED != 0 && value.is_object() {
                self.remember_slot(holder, length, slot);
            }
        }
    }

    #[cold]
    pub(crate) fn remember_slot(&mut self, holder: *mut Header, length: usize, slot: *const Value) {
        if length <= SMALL_HOLDER || self.remembered_slots.len() > length {
            self.remember(holder);
        } else {
            self.remembered_slots.push(slot);
        }
    }
}

fn allocate_fresh(size: usize) -> usize {
    let layout = large_layout(size);
    // SAFETY: the layout is not empty.
    let address = unsafe { alloc(layout) } as usize;
    if address == 0 {
        handle_alloc_error(layout);
    }
    block::prefer_huge_pages(address, size);
    address
}

fn large_layout(size: usize) -> Layout {
    Layout::from_size_align(size, 8).expect("sizes are limited far below the address space")
}

/// # Safety
/// `address` is a large cell of `size` bytes that nothing refers to.
unsafe fn free_large(address: usize, size: usize) {
    // SAFETY: `allocate_large` made it with this layout.
    unsafe { dealloc(address as *mut u8, large_layout(size)) }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.free_spares(0);
        for (&address, &size) in &self.large {
            // SAFETY: no value outlives its heap.
            unsafe { free_large(address, size) };
        }
    }
}
