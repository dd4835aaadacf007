//! Case mapping, which is full and knows no locale.

use super::primitives;
use super::text::assembled;
use crate::fault::Outcome;
use crate::object::{Str, check_length};
use crate::vm::Vm;

primitives![string_lower, string_upper, string_lower_each, string_capitalize];

#[inline(always)]
fn mapped(vm: &mut Vm, text: Str, ascii: fn(&mut str), unicode: fn(&str) -> String) -> Outcome<Str> {
    if text.is_ascii() {
        return Ok(assembled(vm, true, |out| {
            out.push_str(text.as_str());
            ascii(out);
        }));
    }
    let mapped = vm.heap.text(&unicode(text.as_str()));
    check_length(mapped.char_len()).map(|()| mapped)
}

fn string_lower(vm: &mut Vm, text: Str) -> Outcome<Str> {
    mapped(vm, text, str::make_ascii_lowercase, |text| {
        // Sigma is the only letter whose lower case depends on its neighbours.
        if text.contains('Σ') { text.to_lowercase() } else { lower_each(text) }
    })
}

fn string_upper(vm: &mut Vm, text: Str) -> Outcome<Str> {
    mapped(vm, text, str::make_ascii_uppercase, |text| {
        map_each(text.to_ascii_uppercase(), char::to_uppercase)
    })
}

fn string_lower_each(vm: &mut Vm, text: Str) -> Outcome<Str> {
    mapped(vm, text, str::make_ascii_lowercase, lower_each)
}

fn lower_each(text: &str) -> String {
    map_each(text.to_ascii_lowercase(), char::to_lowercase)
}

/// Maps the characters beyond ASCII, and copies the runs between them whole.
fn map_each<Mapped: Iterator<Item = char>>(text: String, map: impl Fn(char) -> Mapped) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text.chars();
    while let Some(run) = rest.as_str().bytes().position(|byte| !byte.is_ascii()) {
        let (ascii, beyond) = rest.as_str().split_at(run);
        out.push_str(ascii);
        rest = beyond.chars();
        out.extend(rest.next().into_iter().flat_map(&map));
    }
    out + rest.as_str()
}

fn string_capitalize(vm: &mut Vm, text: Str) -> Outcome<Str> {
    mapped(vm, text, capitalize_ascii, |text| {
        let first = text.find(|character: char| character.is_uppercase() || character.is_lowercase());
        let (before, rest) = text.split_at(first.unwrap_or(text.len()));
        let mut rest = rest.chars();
        let capital: String = rest.next().into_iter().flat_map(char::to_uppercase).collect();
        lower_each(before) + &capital + &lower_each(rest.as_str())
    })
}

fn capitalize_ascii(text: &mut str) {
    text.make_ascii_lowercase();
    if let Some(first) = text.bytes().position(|byte| byte.is_ascii_lowercase()) {
        text[first..=first].make_ascii_uppercase();
    }
}
