//! The primitives of the module `regex`. Each gives a Failure if the pattern is bad.

mod backtrack;
mod compile;
mod matcher;
mod steps;

use std::borrow::Cow;
use std::ops::Range;

use regex_automata::util::interpolate;
use smallvec::SmallVec;

pub(crate) use compile::Patterns;
use matcher::Matcher;

use super::primitives;
use crate::fault::Outcome;
use crate::heap::Heap;
use crate::object::{List, Str, check_built_length};
use crate::value::Value;
use crate::vm::Vm;

primitives![
    regex_check,
    regex_is_match,
    regex_find,
    regex_find_all,
    regex_split,
    regex_replace,
    regex_captures
];

#[inline(always)]
fn part(heap: &mut Heap, subject: &Str, bytes: Range<usize>) -> Str {
    let text = &subject.as_str()[bytes];
    if subject.is_ascii() { heap.ascii(text) } else { heap.string(text) }
}

fn regex_check(vm: &mut Vm, pattern: Str) -> Result<(), String> {
    vm.patterns.matcher(pattern).map(drop)
}

fn regex_is_match(vm: &mut Vm, pattern: Str, subject: Str) -> Result<bool, String> {
    Ok(vm.patterns.matcher(pattern)?.is_match(&subject))
}

fn regex_find(vm: &mut Vm, pattern: Str, subject: Str) -> Result<Option<Str>, String> {
    let found = vm.patterns.matcher(pattern)?.next(&subject, None, false);
    Ok(found.map(|found| part(&mut vm.heap, &subject, found)))
}

fn regex_find_all(vm: &mut Vm, pattern: Str, subject: Str) -> Result<List, String> {
    let (matcher, heap) = (vm.patterns.matcher(pattern)?, &mut vm.heap);
    let (texts, mut previous) = (heap.list(&[]), None);
    while let Some(found) = matcher.next(&subject, previous, false) {
        previous = Some(found.end);
        let matched = part(heap, &subject, found);
        texts.push(heap, matched.value());
    }
    Ok(texts)
}

fn regex_split(vm: &mut Vm, pattern: Str, subject: Str) -> Result<List, String> {
    let (matcher, heap) = (vm.patterns.matcher(pattern)?, &mut vm.heap);
    let (pieces, mut previous) = (heap.list_with_capacity(8), None);
    loop {
        let found = matcher.next(&subject, previous, false);
        let end = found.as_ref().map_or(subject.byte_len(), |found| found.start);
        let piece = part(heap, &subject, previous.unwrap_or(0)..end);
        pieces.push(heap, piece.value());
        let Some(found) = found else { return Ok(pieces) };
        previous = Some(found.end);
    }
}

fn regex_replace(vm: &mut Vm, pattern: Str, subject: Str, replacement: Str) -> Outcome<Result<Str, String>> {
    let matcher = match vm.patterns.matcher(pattern) {
        Ok(matcher) => matcher,
        Err(message) => return Ok(Err(message)),
    };
    let text = subject.as_str();
    let (template, tail) = template(replacement.as_str(), matcher);
    let (mut replaced, mut previous) = (String::with_capacity(text.len()), None);
    while let Some(found) = matcher.next(&subject, previous, !template.is_empty()) {
        replaced.push_str(&text[previous.unwrap_or(0)..found.start]);
        for (literal, group) in &template {
            replaced.push_str(literal);
            replaced.push_str(matcher.group(*group).map_or("", |bytes| &text[bytes]));
            check_built_length(replaced.len())?;
        }
        replaced.push_str(&tail);
        check_built_length(replaced.len())?;
        previous = Some(found.end);
    }
    replaced.push_str(&text[previous.unwrap_or(0)..]);
    check_built_length(replaced.len())?;
    Ok(Ok(if previous.is_none() { subject } else { vm.heap.text(&replaced) }))
}

/// Each group that a replacement names, with the literal text before it; and the text after the last.
fn template<'r>(replacement: &'r str, matcher: &Matcher) -> (Vec<(String, usize)>, Cow<'r, str>) {
    let (mut template, mut literal) = (Vec::new(), String::new());
    if !replacement.contains('$') {
        return (template, replacement.into());
    }
    interpolate::string(
        replacement,
        |group, literal| template.push((std::mem::take(literal), group)),
        |name| matcher.names.iter().position(|known| known.as_deref() == Some(name)).map(|index| index + 1),
        &mut literal,
    );
    (template, literal.into())
}

/// One flat List: the fields of a Match for each match, or for the first.
fn regex_captures(vm: &mut Vm, pattern: Str, subject: Str, all: bool) -> Outcome<Result<List, String>> {
    let (matcher, heap) = match vm.patterns.matcher(pattern) {
        Ok(matcher) => (matcher, &mut vm.heap),
        Err(message) => return Ok(Err(message)),
    };
    if !all {
        let Some(found) = matcher.next(&subject, None, true) else { return Ok(Ok(heap.list(&[]))) };
        let fields = match_fields(heap, matcher, &subject, found, &mut (0, 0))?;
        return Ok(Ok(heap.list(&fields)));
    }
    let (flat, mut previous, mut counted) = (heap.list(&[]), None, (0, 0));
    while let Some(found) = matcher.next(&subject, previous, true) {
        previous = Some(found.end);
        for field in match_fields(heap, matcher, &subject, found, &mut counted)? {
            flat.push(heap, field);
        }
    }
    Ok(Ok(flat))
}

/// Of the latest match. `counted` is an earlier byte offset and its position, and moves to the match's end.
#[inline(always)]
fn match_fields(
    heap: &mut Heap,
    matcher: &Matcher,
    subject: &Str,
    found: Range<usize>,
    counted: &mut (usize, usize),
) -> Outcome<[Value; 5]> {
    let skipped = &subject.as_str()[counted.0..found.start];
    let start = counted.1 + if subject.is_ascii() { skipped.len() } else { skipped.chars().count() };
    let matched = part(heap, subject, found.clone());
    *counted = (found.end, start + matched.char_len());
    let (mut groups, named) = (SmallVec::<[Value; 8]>::new(), heap.dict());
    for (name, index) in matcher.names.iter().zip(1..) {
        let group = matcher.group(index).map_or(Value::NONE, |bytes| part(heap, subject, bytes).value());
        groups.push(group);
        if let Some(name) = name {
            let name = heap.string(name);
            named.insert(heap, name.value(), group)?;
        }
    }
    let [start, end] = [start, counted.1].map(|position| Value::int(position as i64));
    Ok([matched.value(), start, end, heap.list(&groups).value(), named.value()])
}
