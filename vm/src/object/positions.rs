//! Finds code points in non-ASCII Strings in constant time.
//!
//! One near either end is found by scanning. For the last few Strings indexed elsewhere it keeps the
//! byte offset of every code point, as far as they have been needed, in a little over a byte each.

use super::Str;

use crate::heap::Marker;

/// This many code points from an end are scanned for.
pub const NEAR: usize = 16;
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

    /// Lists whole blocks, as far as the text goes, until a position is among them.
    fn extend(&mut self, text: &[u8], position: usize) {
        if !self.distances.len().is_multiple_of(BLOCK) {
            self.end = self.blocks.pop().unwrap_or(0) as usize;
            self.distances.truncate(self.blocks.len() * BLOCK);
        }
        while self.distances.len() <= position {
            // Each byte is taken for a start, and a later one overwrites it if it was none.
            let (mut starts, mut count) = ([0; BLOCK + 1], 0);
            let next_block = text[self.end..].iter().enumerate().position(|(distance, byte)| {
                starts[count] = distance as u8;
                count += usize::from(*byte as i8 >= -0x40);
                count > BLOCK
            });
            self.blocks.push(self.end as u32);
            self.distances.extend_from_slice(&starts[..count.min(BLOCK)]);
            self.end = next_block.map_or(text.len(), |distance| self.end + distance);
        }
    }
}

/// Where a code point starts among eight bytes, or else how many do start there.
#[inline(always)]
fn offset_in(word: u64, position: usize) -> Result<usize, usize> {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let running_counts = ((!word >> 7 | word >> 6) & EACH_BYTE).wrapping_mul(EACH_BYTE);
    let count = (running_counts >> 56) as usize;
    if position >= count {
        return Err(count);
    }
    let beyond = (running_counts + (0x7F - position as u64) * EACH_BYTE) & (EACH_BYTE << 7);
    Ok(beyond.trailing_zeros() as usize / 8)
}

/// Only near the start.
#[inline(always)]
pub fn near_offset(string: Str, mut position: usize) -> Option<usize> {
    (position < NEAR).then_some(())?;
    let mut offset = 0;
    loop {
        match offset_in(string.word_at(offset), position) {
            Ok(distance) => return Some(offset + distance),
            Err(count) => (position, offset) = (position - count, offset + 8),
        }
    }
}

/// For a position below the length, but only a code point that lies wholly within the first eight bytes.
#[inline(always)]
pub fn leading_char(string: Str, position: usize) -> Option<Str> {
    let word = string.word_at(0);
    let offset = offset_in(word, position).ok()?;
    let rest = word >> (8 * offset);
    // An ASCII one is ready sooner, which counts when the caller branches on it.
    if rest as u8 <= 0x7F {
        return Some(Str::from_char(char::from(rest as u8)));
    }
    Str::first_of(rest).filter(|character| offset + character.byte_len() <= 8)
}

impl Positions {
    /// For a position up to the length.
    #[inline(always)]
    pub fn byte_offset(&mut self, string: Str, position: usize) -> usize {
        let ready = near_offset(string, position).or_else(|| self.latest_offset(string, position));
        ready.unwrap_or_else(|| self.any_offset(string, position))
    }

    /// Only if it is listed in the first index.
    #[inline(always)]
    pub fn latest_offset(&self, string: Str, position: usize) -> Option<usize> {
        self.indices.first().filter(|index| index.start == string.address())?.offset(position)
    }

    #[inline(never)]
    fn any_offset(&mut self, string: Str, position: usize) -> usize {
        let (text, length) = (string.as_str(), string.char_len());
        let known = self.indices.iter().position(|index| index.start == string.address());
        if let Some(offset) = known.and_then(|known| self.indices[known].offset(position)) {
            // Exchanging them at every step would slow Strings that take turns.
            if position.is_multiple_of(BLOCK) {
                self.indices.swap(0, known.unwrap_or(0));
            }
            return offset;
        } else if length - position < NEAR {
            let passed = text.char_indices().rev().take(length - position);
            return passed.last().map_or(text.len(), |(offset, _)| offset);
        }
        match known {
            Some(known) => self.indices.swap(0, known),
            None => self.add_index(string),
        }
        let index = &mut self.indices[0];
        index.extend(text.as_bytes(), position);
        index.offset(position).expect("it has just been listed")
    }

    /// Takes over the buffers of the oldest index, if there are enough.
    fn add_index(&mut self, string: Str) {
        let oldest = self.indices.drain(self.indices.len().min(REMEMBERED - 1)..).next();
        let (mut blocks, mut distances) = oldest.map(|old| (old.blocks, old.distances)).unwrap_or_default();
        blocks.clear();
        distances.clear();
        self.indices.insert(0, Index { string, start: string.address(), blocks, distances, end: 0 });
    }

    /// A major collection lets the Strings go.
    pub fn mark(&mut self, marker: &mut Marker) {
        self.indices.retain(|index| !marker.is_major() && index.string.address() == index.start);
        self.indices.iter().for_each(|index| marker.mark(index.string.value()));
    }
}
