//! The primitives of the module `regex`. Each gives a Failure if the pattern is bad.

mod compile;

use regex_automata::util::interpolate;

pub(crate) use compile::Patterns;

use super::primitives;
use crate::fault::Outcome;
use crate::object::{List, Str, check_built_length};
use crate::value::Value;
use crate::vm::Vm;

primitives![
    regex_group_names,
    regex_is_match,
    regex_find,
    regex_find_all,
    regex_split,
    regex_replace,
    regex_captures
];

fn regex_group_names(vm: &mut Vm, pattern: Str) -> Result<List, String> {
    let names = &vm.patterns.get(pattern)?.names;
    let list = vm.heap.list_with_capacity(names.len());
    for name in names {
        let name = name.as_ref().map_or(Value::NONE, |name| vm.heap.string(name).value());
        list.push(&mut vm.heap, name);
    }
    Ok(list)
}

fn regex_is_match(vm: &mut Vm, pattern: Str, subject: Str) -> Result<bool, String> {
    Ok(vm.patterns.matcher(pattern, subject)?.is_match(subject.as_str()))
}

fn regex_find(vm: &mut Vm, pattern: Str, subject: Str) -> Result<Option<Str>, String> {
    let found = vm.patterns.matcher(pattern, subject)?.next(subject.as_str(), None, false);
    Ok(found.map(|found| vm.heap.string(&subject.as_str()[found.range()])))
}

fn regex_find_all(vm: &mut Vm, pattern: Str, subject: Str) -> Result<List, String> {
    let (matcher, text) = (vm.patterns.matcher(pattern, subject)?, subject.as_str());
    let (texts, mut previous) = (vm.heap.list(&[]), None);
    while let Some(found) = matcher.next(text, previous, false) {
        let matched = vm.heap.string(&text[found.range()]);
        texts.push(&mut vm.heap, matched.value());
        previous = Some(found);
    }
    Ok(texts)
}

fn regex_split(vm: &mut Vm, pattern: Str, subject: Str) -> Result<List, String> {
    let (matcher, text) = (vm.patterns.matcher(pattern, subject)?, subject.as_str());
    let (pieces, mut previous) = (vm.heap.list(&[]), None);
    loop {
        let found = matcher.next(text, previous, false);
        let between =
            previous.map_or(0, |previous| previous.end())..found.map_or(text.len(), |found| found.start());
        let piece = vm.heap.string(&text[between]);
        pieces.push(&mut vm.heap, piece.value());
        if found.is_none() {
            return Ok(pieces);
        }
        previous = found;
    }
}

fn regex_replace(vm: &mut Vm, pattern: Str, subject: Str, replacement: Str) -> Outcome<Result<Str, String>> {
    let matcher = match vm.patterns.matcher(pattern, subject) {
        Ok(matcher) => matcher,
        Err(message) => return Ok(Err(message)),
    };
    let text = subject.as_str();
    let (template, tail) = template(replacement.as_str(), matcher.captures.group_info());
    let (mut replaced, mut previous) = (String::with_capacity(text.len()), None);
    while let Some(found) = matcher.next(text, previous, !template.is_empty()) {
        replaced.push_str(&text[previous.map_or(0, |previous| previous.end())..found.start()]);
        for (literal, group) in &template {
            replaced.push_str(literal);
            replaced.push_str(matcher.captures.get_group(*group).map_or("", |span| &text[span]));
            check_built_length(replaced.len())?;
        }
        replaced.push_str(&tail);
        check_built_length(replaced.len())?;
        previous = Some(found);
    }
    let Some(last) = previous else { return Ok(Ok(subject)) };
    replaced.push_str(&text[last.end()..]);
    check_built_length(replaced.len())?;
    Ok(Ok(vm.heap.text(&replaced)))
}

/// Each group that a replacement names, with the literal text before it; and the text after the last.
fn template(
    replacement: &str,
    groups: &regex_automata::util::captures::GroupInfo,
) -> (Vec<(String, usize)>, String) {
    let (mut template, mut literal) = (Vec::new(), String::new());
    interpolate::string(
        replacement,
        |group, literal| template.push((std::mem::take(literal), group)),
        |name| groups.to_index(regex_automata::PatternID::ZERO, name),
        &mut literal,
    );
    (template, literal)
}

/// One flat List: the start, the end, the text and the List of groups of each match, or of the first.
fn regex_captures(vm: &mut Vm, pattern: Str, subject: Str, all: bool) -> Result<List, String> {
    let (matcher, text, heap) = (vm.patterns.matcher(pattern, subject)?, subject.as_str(), &mut vm.heap);
    let (flat, mut previous, mut position) = (heap.list(&[]), None, 0);
    while let Some(found) = matcher.next(text, previous, true) {
        let skipped = &text[previous.map_or(0, |previous| previous.end())..found.start()];
        let start = position + if subject.is_ascii() { skipped.len() } else { skipped.chars().count() };
        let matched = heap.string(&text[found.range()]);
        position = start + matched.char_len();
        let groups = heap.list_with_capacity(matcher.group_count);
        for group in 1..=matcher.group_count {
            let group = matcher
                .captures
                .get_group(group)
                .map_or(Value::NONE, |span| heap.string(&text[span]).value());
            groups.push(heap, group);
        }
        for part in [Value::int(start as i64), Value::int(position as i64), matched.value(), groups.value()] {
            flat.push(heap, part);
        }
        if !all {
            break;
        }
        previous = Some(found);
    }
    Ok(flat)
}
