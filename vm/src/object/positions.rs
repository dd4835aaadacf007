//! Finds code points in non-ASCII Strings in constant time.
//!
//! One near either end is found by scanning. For the last few Strings indexed elsewhere it keeps the
//! byte offset of every code point, as far as they have been needed, in a little over a byte each.

use super::Str;
use super::string::{char_width, word_at};
use crate::heap::Marker;

/// This many code points from an end are scanned for.
const NEAR: usize = 16;
/// The code points of a block start within 256 bytes.
const BLOCK: usize = 64;
const REMEMBERED: usize = 8;

#[derive(Default)]
pub struct Positions {
    /// The latest first.
    indices: Vec<Index>,
}

struct Index {
    /// It keeps the bytes alive, which other Strings may start at too.
    string: Str,
    start: usize,
    /// The offset of each block.
    blocks: Vec<u32>,
    /// That of each code point, from the start of its block.
    distances: Vec<u8>,
    /// That of the first code point which is not listed yet.
    end: usize,
}

impl Index {
    #[inline(always)]
    fn offset(&self, position: usize) -> Option<usize> {
        Some(usize::from(*self.distances.get(position)?) + *self.blocks.get(position / BLOCK)? as usize)
    }

    fn extend(&mut self, text: &[u8], count: usize) {
        for position in self.distances.len()..count {
            if position % BLOCK == 0 {
                self.blocks.push(self.end as u32);
            }
            self.distances.push((self.end - self.blocks[position / BLOCK] as usize) as u8);
            self.end += char_width(text[self.end]);
        }
    }
}

/// Counts the bytes that start a code point, eight at a time.
#[inline(always)]
fn scan(text: &[u8], mut position: usize) -> usize {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let mut offset = 0;
    loop {
        let word = word_at(text, offset);
        let running_counts = ((!word >> 7 | word >> 6) & EACH_BYTE).wrapping_mul(EACH_BYTE);
        let count = (running_counts >> 56) as usize;
        if position < count {
            let beyond = (running_counts + (0x7F - position as u64) * EACH_BYTE) & (EACH_BYTE << 7);
            return offset + beyond.trailing_zeros() as usize / 8;
        }
        (position, offset) = (position - count, offset + 8);
    }
}

impl Positions {
    /// For a position up to the length.
    #[inline(always)]
    pub fn byte_offset(&mut self, string: Str, position: usize) -> usize {
        let text = string.as_str().as_bytes();
        if position < NEAR {
            return scan(text, position);
        }
        let index = self.indices.iter().find(|index| index.start == text.as_ptr() as usize);
        index
            .and_then(|index| index.offset(position))
            .unwrap_or_else(|| self.unlisted_offset(string, position))
    }

    #[inline(never)]
    fn unlisted_offset(&mut self, string: Str, position: usize) -> usize {
        let (text, length) = (string.as_str(), string.char_len());
        if length - position < NEAR {
            return text
                .char_indices()
                .rev()
                .take(length - position)
                .last()
                .map_or(text.len(), |last| last.0);
        }
        let index = self.index_of(string);
        index.extend(text.as_bytes(), (position + 1).next_multiple_of(BLOCK).min(length));
        index.offset(position).expect("it has just been listed")
    }

    fn index_of(&mut self, string: Str) -> &mut Index {
        let start = string.as_str().as_ptr() as usize;
        if let Some(found) = self.indices.iter().position(|index| index.start == start) {
            self.indices[..=found].rotate_right(1);
        } else {
            let oldest = self.indices.drain(self.indices.len().min(REMEMBERED - 1)..).next();
            let (mut blocks, mut distances) =
                oldest.map(|old| (old.blocks, old.distances)).unwrap_or_default();
            blocks.clear();
            distances.clear();
            self.indices.insert(0, Index { string, start, blocks, distances, end: 0 });
        }
        &mut self.indices[0]
    }

    /// A major collection lets the Strings go.
    pub fn mark(&mut self, marker: &mut Marker) {
        self.indices
            .retain(|index| !marker.is_major() && index.string.as_str().as_ptr() as usize == index.start);
        self.indices.iter().for_each(|index| marker.mark(index.string.value()));
    }
}
