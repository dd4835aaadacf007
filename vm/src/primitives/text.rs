//! The String primitives that search, cut and join. Any part of a String is in NFC already.

use memchr::{memchr, memchr_iter, memmem};
use unicode_segmentation::UnicodeSegmentation;

use super::primitives;
use crate::fault::Outcome;
use crate::heap::Heap;
use crate::object::{List, Str, check_length};
use crate::value::Value;
use crate::vm::Vm;

primitives![
    string_byte_len,
    string_contains,
    string_starts_with,
    string_ends_with,
    string_find,
    string_rfind,
    string_trim,
    string_split,
    string_split_whitespace,
    string_lines,
    string_graphemes,
    string_words,
    string_reverse,
    string_replace,
    string_repeat,
    string_join,
    string_code_points,
    string_from_code_points,
    is_identifier,
];

/// Below this many bytes, preparing a vectorised search costs more than it saves.
const SHORTEST_VECTORISED: usize = 16;
/// Below this many, trying each occurrence of the first byte beats preparing `memmem`.
const SHORTEST_PREPARED: usize = 256;

fn string_byte_len(_: &mut Vm, text: Str) -> usize {
    text.byte_len()
}

/// The byte offset of the first match.
#[inline]
fn search(text: &str, part: &str) -> Option<usize> {
    match *part.as_bytes() {
        [wanted] if text.len() < SHORTEST_VECTORISED => text.bytes().position(|byte| byte == wanted),
        [wanted] => memchr(wanted, text.as_bytes()),
        [first, ..] if text.len() < SHORTEST_PREPARED => memchr_iter(first, text.as_bytes())
            .find(|&offset| text.as_bytes()[offset..].starts_with(part.as_bytes())),
        _ => memmem::find(text.as_bytes(), part.as_bytes()),
    }
}

fn string_contains(_: &mut Vm, text: Str, part: Str) -> bool {
    // `std` starts sooner, and `memmem` goes faster.
    if text.byte_len() < 1024 && part.byte_len() > 1 {
        text.as_str().contains(part.as_str())
    } else {
        search(text.as_str(), part.as_str()).is_some()
    }
}

fn string_starts_with(_: &mut Vm, text: Str, part: Str) -> bool {
    text.as_str().starts_with(part.as_str())
}

fn string_ends_with(_: &mut Vm, text: Str, part: Str) -> bool {
    text.as_str().ends_with(part.as_str())
}

fn chars_in(whole: Str, part: &str) -> usize {
    if whole.is_ascii() { part.len() } else { part.chars().count() }
}

fn string_find(vm: &mut Vm, text: Str, part: Str, from: usize) -> Option<usize> {
    let rest = &text.as_str()[text.byte_offset(&mut vm.heap, from)..];
    Some(from + chars_in(text, &rest[..search(rest, part.as_str())?]))
}

fn string_rfind(_: &mut Vm, text: Str, part: Str) -> Option<usize> {
    let offset = memmem::rfind(text.as_str().as_bytes(), part.as_str().as_bytes())?;
    Some(text.char_len() - chars_in(text, &text.as_str()[offset..]))
}

#[inline(always)]
fn part_of(heap: &mut Heap, whole_is_ascii: bool, part: &str) -> Str {
    if whole_is_ascii { heap.ascii(part) } else { heap.string(part) }
}

#[inline(always)]
fn list_of_parts<'a>(heap: &mut Heap, whole: Str, parts: impl Iterator<Item = &'a str>) -> List {
    let (list, ascii) = (heap.list(&[]), whole.is_ascii());
    parts.for_each(|part| {
        let part = part_of(heap, ascii, part);
        list.push(heap, part.value());
    });
    list
}

fn string_trim(vm: &mut Vm, text: Str, at_start: bool, at_end: bool) -> Str {
    let rest = if at_start { text.as_str().trim_start() } else { text.as_str() };
    let rest = if at_end { rest.trim_end() } else { rest };
    if rest.len() == text.byte_len() { text } else { part_of(&mut vm.heap, text.is_ascii(), rest) }
}

/// Visits the byte offsets of the first `most` matches that do not overlap.
#[inline(always)]
fn for_each_match(text: &str, part: &str, most: usize, mut visit: impl FnMut(usize)) {
    match *part.as_bytes() {
        [wanted] => memchr_iter(wanted, text.as_bytes()).take(most).for_each(visit),
        _ if text.len() < SHORTEST_PREPARED => {
            let mut start = 0;
            for _ in 0..most {
                let Some(distance) = search(&text[start..], part) else { break };
                visit(start + distance);
                start += distance + part.len();
            }
        }
        _ => memmem::find_iter(text.as_bytes(), part).take(most).for_each(visit),
    }
}

fn string_split(vm: &mut Vm, whole: Str, separator: Str, most: usize) -> List {
    let (text, ascii, heap) = (whole.as_str(), whole.is_ascii(), &mut vm.heap);
    let expected = match *separator.as_str().as_bytes() {
        [wanted] if most >= text.len() => memchr_iter(wanted, text.as_bytes()).count(),
        _ => most.min(7),
    };
    let fields = heap.list_with_capacity(expected + 1);
    let mut start = 0;
    let mut add_field = |end: usize| {
        let field = part_of(heap, ascii, &text[start..end]);
        fields.push(heap, field.value());
        start = end + separator.byte_len();
    };
    for_each_match(text, separator.as_str(), most, &mut add_field);
    add_field(text.len());
    fields
}

fn string_split_whitespace(vm: &mut Vm, text: Str) -> List {
    // The faster ASCII form does not count a vertical tab as whitespace.
    if text.is_ascii() && search(text.as_str(), "\x0B").is_none() {
        list_of_parts(&mut vm.heap, text, text.as_str().split_ascii_whitespace())
    } else {
        list_of_parts(&mut vm.heap, text, text.as_str().split_whitespace())
    }
}

fn string_lines(vm: &mut Vm, whole: Str) -> List {
    let text = whole.as_str();
    let (terminated, last) = text.split_at(text.rfind('\n').map_or(0, |offset| offset + 1));
    let mut start = 0;
    let lines = memchr_iter(b'\n', terminated.as_bytes()).map(|end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        line.strip_suffix('\r').unwrap_or(line)
    });
    list_of_parts(&mut vm.heap, whole, lines.chain((!last.is_empty()).then_some(last)))
}

fn string_graphemes(vm: &mut Vm, text: Str) -> List {
    list_of_parts(&mut vm.heap, text, text.as_str().graphemes(true))
}

fn string_words(vm: &mut Vm, text: Str) -> List {
    list_of_parts(&mut vm.heap, text, text.as_str().unicode_words())
}

/// Makes a String of what `write` puts together, normalising it unless it is known to be ASCII.
#[inline(always)]
pub(super) fn assembled(vm: &mut Vm, ascii: bool, write: impl FnOnce(&mut String)) -> Str {
    vm.scratch.clear();
    write(&mut vm.scratch);
    if ascii { vm.heap.ascii(&vm.scratch) } else { vm.heap.text(&vm.scratch) }
}

fn string_reverse(vm: &mut Vm, whole: Str) -> Str {
    let text = whole.as_str();
    assembled(vm, whole.is_ascii(), |out| {
        if whole.is_ascii() && search(text, "\r").is_none() {
            out.extend(text.bytes().rev().map(char::from));
        } else {
            // Finding clusters backwards takes quadratic time on a run of flags.
            out.extend(text.graphemes(true).collect::<Vec<_>>().into_iter().rev());
        }
    })
}

fn string_replace(vm: &mut Vm, whole: Str, old: Str, new: Str) -> Outcome<Str> {
    let text = whole.as_str();
    let mut matches = smallvec::SmallVec::<[u32; 32]>::new();
    for_each_match(text, old.as_str(), usize::MAX, |offset| matches.push(offset as u32));
    if matches.is_empty() {
        return Ok(whole);
    }
    check_length(whole.char_len() + matches.len() * new.char_len() - matches.len() * old.char_len())?;
    vm.require_memory(matches.len() * new.byte_len())?;
    Ok(assembled(vm, whole.is_ascii() && new.is_ascii(), |out| {
        let mut start = 0;
        for offset in matches {
            out.push_str(&text[start..offset as usize]);
            out.push_str(new.as_str());
            start = offset as usize + old.byte_len();
        }
        out.push_str(&text[start..]);
    }))
}

fn string_repeat(vm: &mut Vm, text: Str, count: usize) -> Outcome<Str> {
    // Padding is mostly a few of one byte.
    if let (&[byte], ..=32) = (text.as_str().as_bytes(), count)
        && let Ok(run) = str::from_utf8(&[byte; 32])
    {
        return Ok(vm.heap.ascii(&run[..count]));
    }
    let length = text.byte_len() * count;
    vm.require_memory(length)?;
    Ok(assembled(vm, text.is_ascii(), |out| {
        out.push_str(&text.as_str()[..text.byte_len().min(length)]);
        while out.len() < length {
            out.extend_from_within(..out.len().min(length - out.len()));
        }
    }))
}

fn string_join(vm: &mut Vm, separator: Str, parts: List) -> Outcome<Option<Str>> {
    let separators = parts.len().saturating_sub(1);
    let (mut bytes, mut chars) = (separators * separator.byte_len(), separators * separator.char_len());
    for part in parts.iter() {
        let Some(part) = part.as_str() else { return Ok(None) };
        bytes += part.byte_len();
        chars += part.char_len();
    }
    check_length(chars)?;
    vm.require_memory(bytes)?;
    Ok(Some(assembled(vm, bytes == chars, |out| {
        out.reserve(bytes + size_of::<Value>());
        for (position, part) in parts.iter().filter_map(Value::as_str).enumerate() {
            if position > 0 {
                separator.push_to(out);
            }
            part.push_to(out);
        }
    })))
}

fn string_code_points(vm: &mut Vm, text: Str) -> List {
    vm.heap.list_of(text.char_len(), text.as_str().chars().map(|character| Value::int(character as i64)))
}

fn string_from_code_points(vm: &mut Vm, scalars: List) -> Str {
    let characters = scalars.iter().filter_map(|scalar| char::from_u32(scalar.as_int()? as u32));
    assembled(vm, false, |out| out.extend(characters))
}

fn is_identifier(_: &mut Vm, text: Str) -> bool {
    let text = text.as_str();
    text.starts_with(|first: char| first == '_' || first.is_alphabetic())
        && text.chars().all(|character| character == '_' || character.is_alphanumeric())
}
