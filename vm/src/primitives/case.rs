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
    mapped(vm, text, str::make_ascii_lowercase, str::to_lowercase)
}

fn string_upper(vm: &mut Vm, text: Str) -> Outcome<Str> {
    mapped(vm, text, str::make_ascii_uppercase, str::to_uppercase)
}

fn string_lower_each(vm: &mut Vm, text: Str) -> Outcome<Str> {
    mapped(vm, text, str::make_ascii_lowercase, |text| lower_each(text).collect())
}

fn lower_each(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

fn string_capitalize(vm: &mut Vm, text: Str) -> Outcome<Str> {
    mapped(vm, text, capitalize_ascii, |text| {
        let first = text.find(|character: char| character.is_uppercase() || character.is_lowercase());
        let (before, rest) = text.split_at(first.unwrap_or(text.len()));
        let mut rest = rest.chars();
        let capital = rest.next().into_iter().flat_map(char::to_uppercase);
        lower_each(before).chain(capital).chain(lower_each(rest.as_str())).collect()
    })
}

fn capitalize_ascii(text: &mut str) {
    text.make_ascii_lowercase();
    if let Some(first) = text.bytes().position(|byte| byte.is_ascii_lowercase()) {
        text[first..=first].make_ascii_uppercase();
    }
}
