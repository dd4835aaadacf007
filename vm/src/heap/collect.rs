//! Marking.
//!
//! Marks are sticky, so a minor collection stops at whatever an earlier one reached. A major one
//! starts a new epoch, which unmarks everything at once.
//!
//! Stacks are scanned conservatively: a register that is no longer live may hold a stale word, and
//! native code keeps raw addresses. Such a word counts only if it points into a cell in use.

use super::block::Block;
use super::{
    Header, Heap, LARGEST_NURSERY, Run, SMALLEST_MAJOR_TRIGGER, SMALLEST_NURSERY, free_large, native_stack,
};
use crate::object;
use crate::value::Value;

const SMALLEST_SPARE: usize = 128 << 10;
pub(super) const MOST_SPARES: usize = 16;
/// How much of the spares that were not used since the last collection may wait longer.
const SPARE_BYTES: usize = 8 << 20;

/// Receives the roots of a collection.
pub struct Marker<'heap> {
    heap: &'heap mut Heap,
    major: bool,
    marked_bytes: usize,
}

impl Marker<'_> {
    /// A minor collection needs only the roots that may be younger than the previous collection.
    pub fn is_major(&self) -> bool {
        self.major
    }

    #[inline(always)]
    pub fn mark(&mut self, value: Value) {
        if value.is_object() && self.mark_cell(value.header()) {
            self.heap.mark_stack.push(value.header());
        }
    }

    /// Marks a cell without scanning it, and says whether it was unmarked.
    #[inline(always)]
    pub(crate) fn mark_cell(&mut self, cell: *mut Header) -> bool {
        // SAFETY: roots and marked cells refer only to cells in use.
        let flags = unsafe { &mut (*cell).flags };
        if *flags & Header::EPOCH == self.heap.epoch {
            return false;
        }
        *flags = *flags & !Header::EPOCH | self.heap.epoch | Header::GUARDED;
        let address = cell as usize;
        self.marked_bytes += if *flags & Header::LARGE == 0 {
            Block::containing(address).mark(address)
        } else {
            self.heap.large[&address]
        };
        true
    }

    /// Marks what a register of a saved frame holds, if that still exists.
    #[inline]
    pub(crate) fn mark_register(&mut self, register: Value) {
        if register.is_object()
            && let Some(cell) = self.heap.cell_in_use(register.header() as usize)
        {
            self.mark_and_scan(cell);
        }
    }

    fn mark_and_scan(&mut self, cell: *mut Header) {
        if self.mark_cell(cell) {
            self.heap.mark_stack.push(cell);
        }
    }

    fn drain(&mut self) {
        while let Some(cell) = self.heap.mark_stack.pop() {
            // SAFETY: only cells in use are pushed, and they were filled when they were allocated.
            unsafe { object::trace(cell, self) };
        }
    }
}

impl Heap {
    fn cell_in_use(&self, address: usize) -> Option<*mut Header> {
        let large = || {
            let (&start, &size) = self.large.range(..=address).next_back()?;
            (address < start + size).then_some(start)
        };
        self.blocks.cell_in_use(address).or_else(large).map(|start| start as *mut Header)
    }

    pub(crate) fn wants_major(&self) -> bool {
        self.old_bytes >= self.major_trigger || self.stress && self.collections % 64 == 63
    }

    /// Frees what `roots` and the native stack below `native_base` do not reach.
    #[inline(never)]
    pub(crate) fn collect(
        &mut self,
        major: bool,
        native_base: Option<usize>,
        roots: impl FnOnce(&mut Marker),
    ) {
        for (block, run) in self.current.iter_mut().zip(&mut self.runs) {
            block.take().inspect(|block| block.end_use_at(run.next));
            *run = Run::default();
        }
        let mut pinned = Vec::new();
        if let Some(base) = native_base {
            native_stack::scan(base, |word| {
                let addresses = [word, Value::from_bits(word).payload()];
                pinned.extend(addresses.into_iter().filter_map(|address| self.cell_in_use(address as usize)));
            });
        }
        let (mut holders, mut slots) =
            (std::mem::take(&mut self.remembered), std::mem::take(&mut self.remembered_slots));
        if major {
            self.epoch ^= Header::EPOCH;
            self.old_bytes = 0;
            self.blocks.begin_major();
            holders.clear();
            slots.clear();
        }

        let mut positions = std::mem::take(&mut self.positions);
        let mut marker = Marker { heap: self, major, marked_bytes: 0 };
        positions.mark(&mut marker);
        for holder in holders.drain(..) {
            // SAFETY: remembered cells are old, so they are in use until a major collection.
            unsafe { (*holder).flags |= Header::GUARDED };
            marker.heap.mark_stack.push(holder);
        }
        // SAFETY: a logged slot lies in old storage, and was written since the last collection.
        slots.drain(..).for_each(|slot| marker.mark(unsafe { *slot }));
        pinned.into_iter().for_each(|cell| marker.mark_and_scan(cell));
        roots(&mut marker);
        marker.drain();
        let survived = marker.marked_bytes;

        (self.remembered, self.remembered_slots, self.positions) = (holders, slots, positions);
        self.blocks.sort_touched(major, self.stress);
        self.free_unmarked_large(major);

        self.plan_next(major, survived);
    }

    fn free_unmarked_large(&mut self, major: bool) {
        if major {
            self.young_large = self.large.keys().copied().collect();
        }
        self.free_spares(if major { 0 } else { SPARE_BYTES });
        for address in self.young_large.drain(..) {
            // SAFETY: the cell is in the table, so it is allocated; if unmarked, it is unreachable.
            unsafe {
                if (*(address as *const Header)).flags & Header::EPOCH != self.epoch
                    && let Some(size) = self.large.remove(&address)
                {
                    if size >= SMALLEST_SPARE && self.spares.len() < MOST_SPARES && !major && !self.stress {
                        self.spares.push((address, size));
                    } else {
                        free_large(address, size);
                    }
                }
            }
        }
    }

    /// A small nursery stays in the cache, and a large one gives objects time to die.
    fn plan_next(&mut self, major: bool, survived: usize) {
        self.old_bytes += survived;
        if major {
            self.major_trigger = (self.old_bytes * 2).max(SMALLEST_MAJOR_TRIGGER);
        } else if survived > self.young_bytes / 16 {
            let ceiling = (self.old_bytes / 2).clamp(8 * SMALLEST_NURSERY, LARGEST_NURSERY);
            self.nursery = (self.nursery * 2).min(ceiling);
        } else if survived < self.young_bytes / 256 {
            self.nursery = (self.nursery / 4 * 3).max(SMALLEST_NURSERY);
        }
        self.young_bytes = 0;
        self.collections += 1;
        self.due = self.stress;
    }
}
