//! Strings: UTF-8 in NFC, measured in code points.
//!
//! One of up to six bytes is always in the word itself, so short Strings cost no allocation and are
//! equal only if their words are. A longer one holds its bytes in its cell or, if it came from
//! repeated appending, is a prefix of a buffer that the next append extends in place.

use std::cmp::Ordering;
use std::hash::Hasher;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use rustc_hash::FxHasher;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::{Buffer, check_length, handle};
use crate::fault::Outcome;
use crate::heap::{Header, Heap, Marker};
use crate::int_text::short_digits;
use crate::value::encoding::{PAYLOAD_SHIFT, TAG_SHIFT};
use crate::value::{Tag, Value};

pub const LONGEST_SHORT: usize = 6;
/// Below this many bytes, copying is cheaper than sharing a buffer.
const SHORTEST_SHARED: usize = 48;
const SHARES_BUFFER: u8 = Header::OWN;
const WAS_APPENDED: u8 = Header::OWN << 1;

#[repr(C)]
pub struct StringCell {
    /// `id` is the hash, or 0 until that is first needed.
    pub header: Header,
    pub bytes: *mut u8,
    pub byte_length: u32,
    pub char_length: u32,
}

/// Precedes the bytes in a shared buffer.
#[repr(C)]
struct Room {
    used: u32,
    capacity: u32,
}

handle!(Str, as_str, |value| value.is_string());

impl Heap {
    /// From text that is known to be in NFC, such as a part of a String. The caller checks the length.
    #[inline]
    pub fn string(&mut self, text: &str) -> Str {
        Str::short(text).unwrap_or_else(|| self.long_string(text, "", count_chars(text), 0))
    }

    /// From any text, which it normalises.
    pub fn text(&mut self, text: &str) -> Str {
        if text.is_ascii() {
            self.ascii(text)
        } else if is_below_marks(text) || is_nfc_quick(text.chars()) == IsNormalized::Yes {
            self.string(text)
        } else {
            self.string(&text.nfc().collect::<String>())
        }
    }

    /// From text that is known to be ASCII.
    #[inline(always)]
    pub fn ascii(&mut self, text: &str) -> Str {
        self.counted(text, text.len())
    }

    #[inline(always)]
    pub(crate) fn digits(&mut self, int: i64) -> Str {
        match short_digits(int) {
            Some((word, length @ ..=LONGEST_SHORT)) => Str::from_payload(length, word),
            _ => self.ascii(itoa::Buffer::new().format(int)),
        }
    }

    /// From text in NFC that is known to have `chars` code points.
    #[inline(always)]
    pub(crate) fn counted(&mut self, text: &str, chars: usize) -> Str {
        debug_assert_eq!(count_chars(text), chars);
        Str::short(text).unwrap_or_else(|| self.long_string(text, "", chars, 0))
    }

    /// From the `length` ASCII bytes that `write` puts straight into the cell, and gives back.
    #[inline]
    pub(crate) fn written(
        &mut self,
        length: usize,
        write: impl FnOnce(&mut [MaybeUninit<u8>]) -> &mut str,
    ) -> Str {
        let string = self.string_cell(0, length, length, length);
        let bytes = string.own_bytes();
        string.cell().bytes = bytes;
        // SAFETY: the cell has room, and no String has these bytes yet.
        let text = write(unsafe { std::slice::from_raw_parts_mut(bytes.cast(), length) });
        assert!(text.as_ptr() == bytes && text.len() == length, "all of the cell must be written");
        debug_assert!(text.is_ascii());
        Str::short(text).unwrap_or(string)
    }

    #[inline(always)]
    fn long_string(&mut self, head: &str, tail: &str, chars: usize, flags: u8) -> Str {
        let length = head.len() + tail.len();
        let string = self.string_cell(flags, length, length, chars);
        let bytes = string.own_bytes();
        string.cell().bytes = bytes;
        // SAFETY: the cell has room for both parts.
        unsafe {
            copy_text(head, bytes);
            copy_text(tail, bytes.add(head.len()));
        }
        string
    }

    #[inline(always)]
    fn string_cell(&mut self, flags: u8, room: usize, bytes: usize, chars: usize) -> Str {
        let header = Header { flags, ..Header::new(Tag::STRING, 0, 0) };
        let string = Str(Value::object(Tag::STRING, self.allocate(header, size_of::<StringCell>() + room)));
        (string.cell().byte_length, string.cell().char_length) = (bytes as u32, chars as u32);
        string
    }

    pub fn concatenate(&mut self, head: Str, tail: Str) -> Outcome<Str> {
        if head.is_empty() {
            return Ok(tail);
        }
        self.append(head, tail.as_str(), tail.char_len())
    }

    /// Appends text in NFC of `chars` code points, and normalises only around the seam.
    #[inline(always)]
    pub(crate) fn append(&mut self, head: Str, tail: &str, chars: usize) -> Outcome<Str> {
        check_length(head.char_len() + chars)?;
        if tail.len() == chars || tail.chars().next().is_some_and(starts_segment) {
            return Ok(self.append_unchanged(head, tail, chars));
        }
        Ok(self.append_at_seam(head, tail))
    }

    #[cold]
    fn append_at_seam(&mut self, head: Str, tail: &str) -> Str {
        let text = head.as_str();
        let (stable, open) = text.split_at(text.rfind(starts_segment).unwrap_or(0));
        let seam: String = open.chars().chain(tail.chars()).nfc().collect();
        match seam.strip_prefix(open) {
            Some(added) => self.append_unchanged(head, added, count_chars(added)),
            None => self.string(&[stable, &seam].concat()),
        }
    }

    #[inline]
    fn append_unchanged(&mut self, head: Str, tail: &str, chars: usize) -> Str {
        let (start, length) = (head.byte_len(), head.byte_len() + tail.len());
        if length <= LONGEST_SHORT {
            return Str::from_payload(length, head.0.payload() | pack(tail) << (8 * start));
        }
        let chars = head.char_len() + chars;
        if length < SHORTEST_SHARED || !head.has_flag(WAS_APPENDED) || tail.len() > start {
            return self.long_string(head.as_str(), tail, chars, WAS_APPENDED);
        }
        let room_of = |bytes: *mut u8| bytes.cast::<Room>().wrapping_sub(1);
        let mut bytes = head.cell().bytes;
        // SAFETY: a shared buffer starts with its `Room`. Only bytes past `used`, which belong to no
        // String, are written, and only within the capacity.
        unsafe {
            let extends = head.has_flag(SHARES_BUFFER)
                && (*room_of(bytes)).used as usize == start
                && (*room_of(bytes)).capacity as usize >= length;
            if !extends {
                let (buffer, size) = Buffer::new(self, size_of::<Room>() + 2 * length);
                bytes = buffer.start::<Room>().add(1).cast();
                (*room_of(bytes)).capacity = (size - size_of::<Room>()) as u32;
                ptr::copy_nonoverlapping(head.cell().bytes, bytes, start);
            }
            copy_text(tail, bytes.add(start));
            (*room_of(bytes)).used = length as u32;
        }
        let string = self.string_cell(WAS_APPENDED | SHARES_BUFFER, 0, length, chars);
        string.cell().bytes = bytes;
        string
    }
}

/// Whether all of it lies below U+0300, where every text is in NFC. The fold vectorises.
fn is_below_marks(text: &str) -> bool {
    text.bytes().fold(0, u8::max) < 0xCC
}

/// Whether normalising never joins or reorders this character with what precedes it.
#[inline]
pub(crate) fn starts_segment(character: char) -> bool {
    character < '\u{300}'
        || canonical_combining_class(character) == 0
            && is_nfc_quick([character].into_iter()) == IsNormalized::Yes
}

#[inline]
fn count_chars(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

/// Most texts are short enough for two overlapping moves, which cost less than a call.
///
/// # Safety
/// There is room for the text at `to`, apart from it.
#[inline(always)]
unsafe fn copy_text(text: &str, to: *mut u8) {
    let (from, length) = (text.as_ptr(), text.len());
    // SAFETY: each move lies within `length` bytes.
    let ends = |width: usize| unsafe {
        ptr::copy_nonoverlapping(from, to, width);
        ptr::copy_nonoverlapping(from.add(length - width), to.add(length - width), width);
    };
    match length {
        0 => {}
        1 => ends(1),
        2..4 => ends(2),
        4..8 => ends(4),
        8..16 => ends(8),
        16..=32 => ends(16),
        // SAFETY: by the caller's promise.
        _ => unsafe { ptr::copy_nonoverlapping(from, to, length) },
    }
}

/// As `push_str`, but a short text needs no call.
#[inline(always)]
pub(crate) fn push_text(out: &mut String, text: &str) {
    out.reserve(text.len());
    // SAFETY: there is room, and whole UTF-8 is written to all of what is added.
    unsafe {
        let bytes = out.as_mut_vec();
        copy_text(text, bytes.as_mut_ptr().add(bytes.len()));
        bytes.set_len(bytes.len() + text.len());
    }
}

/// # Safety
/// The lowest `length` bytes of the word are UTF-8.
#[inline(always)]
unsafe fn push_word(out: &mut String, word: u64, length: usize) {
    out.reserve(size_of::<u64>());
    // SAFETY: there is room for the whole word, of which only that text is kept.
    unsafe {
        let bytes = out.as_mut_vec();
        bytes.as_mut_ptr().add(bytes.len()).cast::<u64>().write_unaligned(word);
        bytes.set_len(bytes.len() + length);
    }
}

#[inline(always)]
pub(crate) fn push_int(out: &mut String, int: i64) {
    match short_digits(int) {
        // SAFETY: digits are ASCII.
        Some((word, length)) => unsafe { push_word(out, word, length) },
        None => push_text(out, itoa::Buffer::new().format(int)),
    }
}

/// Compares words, which most long Strings are, without a call.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        length if length != b.len() => false,
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8..=16 => (a.first_chunk::<8>() == b.first_chunk()) & (a.last_chunk::<8>() == b.last_chunk()),
        _ => a == b,
    }
}

/// The bytes of a short text, first byte lowest.
#[inline(always)]
fn pack(text: &str) -> u64 {
    let (bytes, length) = (text.as_bytes(), text.len());
    let at = |index: usize| u64::from(bytes[index]) << (8 * index);
    match (bytes.first_chunk(), length) {
        (Some(first), _) => u64::from(u32::from_le_bytes(*first)) | at(length - 2) | at(length - 1),
        (None, 0) => 0,
        (None, _) => at(0) | at(length / 2) | at(length - 1),
    }
}

/// By the upper half of a code point's first byte: the mask of its bytes in a word, and that word's tag.
/// Where none starts, both are 0.
static CHARACTER_FORMS: [(u64, u64); 16] = {
    let (mut forms, mut half) = ([(0, 0); 16], 0);
    while half < forms.len() {
        let width = [1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 2, 2, 3, 4][half];
        if width > 0 {
            forms[half] = (
                ((1 << (8 * width)) - 1) << PAYLOAD_SHIFT,
                Tag(Tag::SHORT_STRING.0 + width).pattern() as u64,
            );
        }
        half += 1;
    }
    forms
};

impl StringCell {
    /// The long String whose cell holds this one's bytes: itself, or an equal one that it has met as
    /// a Dict's key. It is no String at all if this one shares a buffer, and then is only compared.
    #[inline(always)]
    pub(super) fn twin(&self) -> Value {
        Value::object(Tag::STRING, self.bytes.wrapping_sub(size_of::<StringCell>()).cast())
    }
}

impl Str {
    pub const EMPTY: Str = Str(Value::tagged(Tag::SHORT_STRING, 0));

    #[inline(always)]
    fn from_payload(length: usize, payload: u64) -> Str {
        Str(Value::tagged(Tag(Tag::SHORT_STRING.0 + length as u8), payload))
    }

    #[inline(always)]
    fn short(text: &str) -> Option<Str> {
        (text.len() <= LONGEST_SHORT).then(|| Str::from_payload(text.len(), pack(text)))
    }

    #[inline]
    pub fn from_char(character: char) -> Str {
        let mut bytes = [0; 8];
        let length = character.encode_utf8(&mut bytes).len();
        Str::from_payload(length, u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    pub fn is_long(self) -> bool {
        self.0.has_tag(Tag::STRING)
    }

    /// Only of a long String.
    #[inline(always)]
    fn cell<'a>(self) -> &'a mut StringCell {
        debug_assert!(self.is_long());
        // SAFETY: the tag gives the layout, and no reference is kept.
        unsafe { &mut *self.0.header().cast() }
    }

    #[inline(always)]
    fn own_bytes(self) -> *mut u8 {
        self.0.header().wrapping_byte_add(size_of::<StringCell>()).cast()
    }

    fn has_flag(self, flag: u8) -> bool {
        self.is_long() && self.cell().header.flags & flag != 0
    }

    #[inline(always)]
    pub fn as_str(&self) -> &str {
        const { assert!(cfg!(target_endian = "little"), "a short String is read in place") };
        let bytes = if self.is_long() {
            self.cell().bytes.cast_const()
        } else {
            ptr::from_ref(self).cast::<u8>().wrapping_add(size_of::<Value>() - LONGEST_SHORT)
        };
        // SAFETY: a String is made from UTF-8, and its bytes never change.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(bytes, self.byte_len())) }
    }

    #[inline(always)]
    pub(crate) fn push_to(self, out: &mut String) {
        if self.is_long() {
            return push_text(out, self.as_str());
        }
        // SAFETY: those are the String's bytes.
        unsafe { push_word(out, self.0.payload(), self.byte_len()) }
    }

    #[inline(always)]
    pub fn byte_len(self) -> usize {
        if self.is_long() {
            self.cell().byte_length as usize
        } else {
            (self.0.bits() >> TAG_SHIFT & 7) as usize
        }
    }

    #[inline(always)]
    pub fn char_len(self) -> usize {
        if self.is_long() {
            return self.cell().char_length as usize;
        }
        let bytes = self.0.payload();
        let continuations = bytes & !(bytes << 1) & 0x8080_8080_8080;
        self.byte_len() - if continuations == 0 { 0 } else { continuations.count_ones() as usize }
    }

    pub fn is_empty(self) -> bool {
        self == Str::EMPTY
    }

    #[inline(always)]
    pub fn is_ascii(self) -> bool {
        self.byte_len() == self.char_len()
    }

    #[inline(always)]
    pub fn equals(self, other: Str) -> bool {
        self == other
            || self.is_long()
                && other.is_long()
                && same_bytes(self.as_str().as_bytes(), other.as_str().as_bytes())
    }

    /// By code points, which is how UTF-8 sorts. The first eight bytes mostly decide.
    #[inline(always)]
    pub fn order(self, other: Str) -> Ordering {
        let [a, b] = [self, other].map(|text| text.word_at(0).swap_bytes());
        a.cmp(&b).then_with(|| self.as_str().cmp(other.as_str()))
    }

    /// Makes an equal long String this one's twin, so that they next match by address.
    pub(super) fn pair_with(self, other: Str) {
        let needs_barrier = self.has_flag(Header::GUARDED) && !other.has_flag(Header::GUARDED);
        if !needs_barrier && !self.has_flag(SHARES_BUFFER) && !other.has_flag(SHARES_BUFFER) {
            self.cell().bytes = other.own_bytes();
        }
    }

    /// The hash of a long String, which is never 0.
    #[inline]
    pub(super) fn long_hash(self) -> u32 {
        if self.cell().header.id == 0 {
            let mut hasher = FxHasher::default();
            hasher.write(self.as_str().as_bytes());
            self.cell().header.id = (hasher.finish() as u32).max(1);
        }
        self.cell().header.id
    }

    /// Where a long String's bytes start, which identifies them.
    #[inline(always)]
    pub(super) fn address(self) -> usize {
        if self.is_long() { self.cell().bytes as usize } else { 0 }
    }

    /// Where a code point starts, for an index up to the length.
    #[inline(always)]
    pub fn byte_offset(self, heap: &mut Heap, index: usize) -> usize {
        if self.is_ascii() { index } else { heap.positions.byte_offset(self, index) }
    }

    /// By code points.
    #[inline(always)]
    pub fn slice(self, heap: &mut Heap, range: Range<usize>) -> Str {
        if range.len() == self.char_len() {
            return self;
        } else if self.is_ascii() {
            // SAFETY: any part of ASCII text is UTF-8. Checking that would wait for its bytes.
            return heap.ascii(unsafe { str::from_utf8_unchecked(&self.as_str().as_bytes()[range]) });
        }
        self.slice_by_search(heap, range)
    }

    #[inline(never)]
    fn slice_by_search(self, heap: &mut Heap, range: Range<usize>) -> Str {
        let bytes = self.byte_offset(heap, range.start)..self.byte_offset(heap, range.end);
        heap.counted(&self.as_str()[bytes], range.len())
    }

    #[inline(always)]
    pub fn char_at(self, heap: &mut Heap, index: usize) -> Option<Str> {
        (index < self.char_len()).then(|| self.char_at_byte(self.byte_offset(heap, index)))?
    }

    #[inline(always)]
    pub fn char_at_byte(self, offset: usize) -> Option<Str> {
        (offset < self.byte_len()).then(|| Str::first_of(self.word_at(offset)))?
    }

    /// As `char_at_byte`, but quicker where the end is far and slower where it is near.
    #[inline(always)]
    pub(crate) fn char_at_inner_byte(self, offset: usize) -> Option<Str> {
        match self.as_str().as_bytes().get(offset..)?.first_chunk() {
            Some(bytes) => Str::first_of(u32::from_le_bytes(*bytes).into()),
            None => self.char_at_byte(offset),
        }
    }

    /// The eight bytes at an offset, the first lowest, and zeros for those past the end.
    #[inline(always)]
    pub(super) fn word_at(self, offset: usize) -> u64 {
        if !self.is_long() {
            return self.0.payload().unbounded_shr(8 * offset as u32);
        }
        let end = (offset + 8).min(self.byte_len());
        // SAFETY: the word ends within the bytes, and they follow a `StringCell` or a `Room`.
        let word = unsafe { self.cell().bytes.add(end).sub(8).cast::<u64>().read_unaligned() };
        word.unbounded_shr(8 * (offset + 8 - end) as u32)
    }

    /// The code point that starts at the lowest of some bytes of a String, if one does.
    #[inline(always)]
    pub(super) fn first_of(bytes: u64) -> Option<Str> {
        let (mask, tag) = CHARACTER_FORMS[usize::from(bytes as u8 >> 4)];
        (tag != 0).then(|| Str(Value::from_bits(bytes << PAYLOAD_SHIFT & mask | tag)))
    }
}

/// # Safety
/// The cell is a long String.
pub(super) unsafe fn trace(cell: *mut Header, marker: &mut Marker) {
    let string = Str(Value::object(Tag::STRING, cell));
    if !string.has_flag(SHARES_BUFFER) {
        marker.mark(string.cell().twin());
    } else {
        Buffer::holding(string.cell().bytes.cast::<Room>().wrapping_sub(1)).mark(marker);
    }
}
