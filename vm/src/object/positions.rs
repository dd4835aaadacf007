//! Finds code points in non-ASCII Strings in constant time.
//!
//! For the last few Strings indexed it keeps the byte offset of every 32nd code point, as far as
//! they have been needed, and the position last asked for.

use super::Str;
use crate::heap::Marker;

const STRIDE: usize = 32;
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
    offsets: Vec<u32>,
    /// A code point's position, and its offset.
    last: (usize, usize),
}

/// The offset `count` code points after another.
#[inline]
fn skip(text: &[u8], mut offset: usize, count: usize) -> usize {
    for _ in 0..count {
        offset += text[offset].leading_ones().max(1) as usize;
    }
    offset
}

impl Positions {
    pub fn byte_offset(&mut self, string: Str, position: usize) -> usize {
        let text = string.as_str().as_bytes();
        if position == string.char_len() {
            return text.len();
        } else if position < STRIDE / 4 || text.len() < 2 * STRIDE {
            return skip(text, 0, position);
        }
        let index = self.index_of(string);
        let (known, offset) = if position.wrapping_sub(index.last.0) < STRIDE / 2 {
            index.last
        } else {
            while index.offsets.len() <= position / STRIDE {
                let last = index.offsets[index.offsets.len() - 1];
                index.offsets.push(skip(text, last as usize, STRIDE) as u32);
            }
            (position - position % STRIDE, index.offsets[position / STRIDE] as usize)
        };
        index.last = (position, skip(text, offset, position - known));
        index.last.1
    }

    fn index_of(&mut self, string: Str) -> &mut Index {
        let start = string.as_str().as_ptr() as usize;
        if let Some(found) = self.indices.iter().position(|index| index.start == start) {
            self.indices.swap(0, found);
        } else {
            self.indices.truncate(REMEMBERED - 1);
            self.indices.insert(0, Index { string, start, offsets: vec![0], last: (0, 0) });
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
