//! Aligned blocks of equal cells, each with a bitmap of its marked cells.
//!
//! Nothing sweeps: allocation finds the runs of free cells between the marks. A cell is in use if
//! it is marked, or if allocation has passed it since the last collection.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::mem::MaybeUninit;
use std::ops::{Range, RangeInclusive};

use super::Run;
use crate::value::{Tag, Value};

const BLOCK_SIZE: usize = 32 << 10;
const FIRST_CELL: usize = size_of::<BlockHeader>().next_multiple_of(64);
const HUGE_PAGE: usize = 2 << 20;
const SHORTEST_MEAN_RUN: u32 = 1024;
const LARGEST_CHUNK: usize = 16 << 20;

pub const CLASSES: usize = 32;
/// Each of these numbers of words has a class, which need not wait for a look-up.
const EXACT_WORDS: RangeInclusive<usize> = 2..=8;
pub const LARGEST_CELL: usize = 15832;
pub const CELL_SIZES: [u16; CLASSES] = [
    16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 136, 168, 200, 224, 264, 320, 384, 448, 520, 656, 792, 1032,
    1264, 1576, 2104, 2632, 3160, 3952, 5272, 7912, 10552, 15832,
];

static CLASS_BY_WORDS: [u8; LARGEST_CELL / 8 + 1] = {
    let mut table = [0; LARGEST_CELL / 8 + 1];
    let (mut words, mut class) = (0, 0);
    while words < table.len() {
        if words * 8 > CELL_SIZES[class] as usize {
            class += 1;
        }
        table[words] = class as u8;
        words += 1;
    }
    table
};

/// The class of the smallest cell that holds `size` bytes. There must be one.
#[inline(always)]
pub fn size_class(size: usize) -> usize {
    match size.div_ceil(8) {
        words if EXACT_WORDS.contains(&words) => words - EXACT_WORDS.start(),
        words => usize::from(CLASS_BY_WORDS[words]).min(CLASSES - 1),
    }
}

/// How many bytes an allocation of `size` really gets.
#[inline(always)]
pub fn cell_size(size: usize) -> usize {
    match size.div_ceil(8) {
        words if EXACT_WORDS.contains(&words) => 8 * words,
        _ if size <= LARGEST_CELL => CELL_SIZES[size_class(size)].into(),
        _ => size,
    }
}

#[repr(C)]
struct BlockHeader {
    /// One bit for each word, set at the first word of a marked cell.
    marks: [u64; BLOCK_SIZE / 8 / 64],
    /// The marks from before a major collection, which still say what is in use while it runs.
    old_marks: [u64; BLOCK_SIZE / 8 / 64],
    /// How many marks there are.
    live: u32,
    class: u32,
    cell_size: u32,
    /// The offset up to which allocation has handed out the free cells.
    used: u32,
    /// The offset where the last cell ends.
    end: u32,
}

#[derive(Clone, Copy)]
pub struct Block(*mut BlockHeader);

impl Block {
    /// The block of a small cell.
    #[inline(always)]
    pub fn containing(address: usize) -> Block {
        Block((address & !(BLOCK_SIZE - 1)) as *mut BlockHeader)
    }

    #[inline(always)]
    fn header<'a>(self) -> &'a mut BlockHeader {
        // SAFETY: a block lives as long as its heap, and each method holds just one such reference.
        unsafe { &mut *self.0 }
    }

    /// Only for a block without marks.
    fn format(self, class: usize) {
        let cell_size = usize::from(CELL_SIZES[class]);
        let end = FIRST_CELL + (BLOCK_SIZE - FIRST_CELL) / cell_size * cell_size;
        let (class, cell_size, used, end) = (class as u32, cell_size as u32, FIRST_CELL as u32, end as u32);
        let header = self.header();
        (header.class, header.cell_size, header.used, header.end) = (class, cell_size, used, end);
    }

    /// Marks a cell, and gives its size.
    #[inline(always)]
    pub fn mark(self, address: usize) -> usize {
        let (header, word) = (self.header(), address % BLOCK_SIZE / 8);
        header.marks[word / 64] |= 1 << (word % 64);
        header.live += 1;
        header.cell_size as usize
    }

    pub fn next_run(self) -> Option<Run> {
        let header = self.header();
        let mut start = header.used as usize;
        while start < header.end as usize {
            let end = if header.live == 0 { header.end as usize } else { header.next_mark(start) };
            if end > start {
                header.used = end as u32;
                return Some(Run { next: self.0 as usize + start, end: self.0 as usize + end });
            }
            start += header.cell_size as usize;
        }
        None
    }

    /// Fills the free cells with Lists at an address that is never mapped, so that using a freed
    /// value goes wrong at once.
    #[cold]
    fn poison(self) {
        const POISON: Value = Value::tagged(Tag::LIST, 0xDE8);
        self.header().used = FIRST_CELL as u32;
        while let Some(Run { next, end }) = self.next_run() {
            // SAFETY: a run is whole free cells, which are aligned words of this block.
            unsafe { std::slice::from_raw_parts_mut(next as *mut MaybeUninit<Value>, (end - next) / 8) }
                .fill(MaybeUninit::new(POISON));
        }
    }

    /// Takes back the part of the last run from `address` on.
    pub fn end_use_at(self, address: usize) {
        self.header().used = (address - self.0 as usize) as u32;
    }

    /// The start of the cell that an address points into, if it is in use.
    fn cell_in_use(self, address: usize) -> Option<usize> {
        let header = self.header();
        let offset = (address % BLOCK_SIZE).checked_sub(FIRST_CELL)? as u32;
        let start = FIRST_CELL + (offset - offset % header.cell_size) as usize;
        let index = start / 8 / 64;
        let marked = (header.marks[index] | header.old_marks[index]) >> (start / 8 % 64) & 1 != 0;
        (marked || start < header.used as usize).then_some(self.0 as usize + start)
    }
}

impl BlockHeader {
    fn free_bytes(&self, live: u32) -> u32 {
        self.end - FIRST_CELL as u32 - live * self.cell_size
    }

    /// An estimate, at least 1: marks that are close together are taken to be adjacent.
    fn count_runs(&self) -> u32 {
        1 + self
            .marks
            .iter()
            .map(|word| u32::from(*word != 0) + u32::from(word & word.wrapping_sub(1) != 0))
            .sum::<u32>()
    }

    /// The offset of the first marked cell from `offset` on, or the end.
    fn next_mark(&self, offset: usize) -> usize {
        let (index, bit) = (offset / 8 / 64, offset / 8 % 64);
        let first = self.marks[index] & !0 << bit;
        let words = std::iter::once(first).chain(self.marks[index + 1..].iter().copied());
        let found = (index..).zip(words).find(|(_, word)| *word != 0);
        found.map_or(self.end as usize, |(index, word)| (index * 64 + word.trailing_zeros() as usize) * 8)
    }
}

/// Touching a large heap for the first time then takes hundreds of times fewer page faults.
pub fn prefer_huge_pages(start: usize, size: usize) {
    let pages = start.next_multiple_of(HUGE_PAGE)..(start + size) / HUGE_PAGE * HUGE_PAGE;
    if !pages.is_empty() {
        // SAFETY: the pages lie within one allocation, and the advice does not change their content.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_HUGEPAGE)
        };
    }
}

/// A piece of memory from the system, of which the first `carved` bytes have become blocks.
struct Chunk {
    start: usize,
    size: usize,
    carved: usize,
}

impl Chunk {
    fn layout(size: usize) -> Layout {
        let alignment = if size >= 4 * HUGE_PAGE { HUGE_PAGE } else { BLOCK_SIZE };
        Layout::from_size_align(size, alignment).expect("the alignment is a power of two")
    }

    fn blocks(&self) -> Range<usize> {
        self.start..self.start + self.carved
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: `carve` allocated it with this layout.
        unsafe { dealloc(self.start as *mut u8, Chunk::layout(self.size)) }
    }
}

/// All the blocks of a heap.
#[derive(Default)]
pub struct Blocks {
    /// In address order.
    chunks: Vec<Chunk>,
    empty: Vec<Block>,
    /// Those with long runs of free cells, by class.
    sparse: [Vec<Block>; CLASSES],
    /// Those with many free cells in short runs, which are slow to allocate from.
    scattered: [Vec<Block>; CLASSES],
    /// Those that were allocated in since the last collection.
    touched: Vec<Block>,
}

impl Blocks {
    /// It takes more memory from the system before it fills short runs, until it has `enough` bytes.
    pub fn take(&mut self, class: usize, enough: usize) -> Block {
        let is_tight =
            self.empty.is_empty() && self.chunks.iter().map(|chunk| chunk.carved).sum::<usize>() >= enough;
        let used = self.sparse[class].pop().or_else(|| self.scattered[class].pop_if(|_| is_tight));
        let block = used.unwrap_or_else(|| {
            let block = self.empty.pop().unwrap_or_else(|| self.carve());
            block.format(class);
            block
        });
        self.touched.push(block);
        block
    }

    fn carve(&mut self) -> Block {
        let index = self.chunks.iter().position(|chunk| chunk.carved < chunk.size).unwrap_or_else(|| {
            let total: usize = self.chunks.iter().map(|chunk| chunk.size).sum();
            let size = total.clamp(16 * BLOCK_SIZE, LARGEST_CHUNK);
            // SAFETY: the layout is not empty.
            let start = unsafe { alloc(Chunk::layout(size)) } as usize;
            if start == 0 {
                handle_alloc_error(Chunk::layout(size));
            }
            if size >= 4 * HUGE_PAGE {
                prefer_huge_pages(start, size);
            }
            let index = self.chunks.partition_point(|chunk| chunk.start < start);
            self.chunks.insert(index, Chunk { start, size, carved: 0 });
            index
        });
        let chunk = &mut self.chunks[index];
        chunk.carved += BLOCK_SIZE;
        let block = Block::containing(chunk.blocks().end - BLOCK_SIZE);
        // SAFETY: the block is new, and all zeros is a valid header.
        unsafe { block.0.write_bytes(0, 1) };
        block
    }

    /// The start of the cell that an arbitrary address points into, if there is one in use.
    pub fn cell_in_use(&self, address: usize) -> Option<usize> {
        let before = self.chunks.partition_point(|chunk| chunk.start <= address).checked_sub(1)?;
        self.chunks[before]
            .blocks()
            .contains(&address)
            .then(|| Block::containing(address).cell_in_use(address))?
    }

    /// Sets all marks aside.
    pub fn begin_major(&mut self) {
        self.empty.clear();
        self.sparse.iter_mut().chain(&mut self.scattered).for_each(Vec::clear);
        let addresses = self.chunks.iter().flat_map(|chunk| chunk.blocks().step_by(BLOCK_SIZE));
        self.touched = addresses.map(Block::containing).collect();
        for block in &self.touched {
            let header = block.header();
            (header.old_marks, header.live) = (std::mem::replace(&mut header.marks, [0; _]), 0);
        }
    }

    /// Files each touched block by how full marking has left it.
    pub fn sort_touched(&mut self, major: bool, poison: bool) {
        for block in self.touched.drain(..).rev() {
            if poison {
                block.poison();
            }
            let header = block.header();
            header.used = FIRST_CELL as u32;
            if major {
                header.old_marks = [0; _];
            }
            let live = header.live;
            if live == 0 {
                self.empty.push(block);
            } else if header.free_bytes(live) >= SHORTEST_MEAN_RUN * header.count_runs() {
                self.sparse[header.class as usize].push(block);
            } else if header.free_bytes(live) >= header.end / 4 {
                self.scattered[header.class as usize].push(block);
            }
        }
    }
}
