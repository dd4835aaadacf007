//! Text as UTF-8, and Bytes as base64 and hex.
//!
//! `base64_simd` encodes, as it can write to memory that has not been cleared. `base64` decodes twice as fast.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::NO_PAD;
use base64_simd::AsOut;
use hex_simd::AsciiCase;

use super::primitives;
use crate::fault::{Outcome, Stop};
use crate::object::{Bytes, Str, check_length};
use crate::value::Value;
use crate::vm::Vm;

primitives![utf8_encode, utf8_text, base64_text, base64_bytes, hex_text, hex_bytes];

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static DECODER: LazyLock<base64::engine::Simd> = LazyLock::new(|| base64::engine::Simd::standard(NO_PAD));

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static DECODER: LazyLock<base64::engine::GeneralPurpose> =
    LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD));

fn utf8_encode(vm: &mut Vm, text: Str) -> Bytes {
    vm.heap.bytes(text.as_str().as_bytes())
}

fn utf8_text(vm: &mut Vm, bytes: Bytes) -> Outcome<Option<Str>> {
    let Ok(text) = simdutf8::basic::from_utf8(bytes.content()) else { return Ok(None) };
    let string = vm.heap.text(text);
    check_length(string.char_len()).map(|()| Some(string))
}

fn with_content(data: Value, encode: impl FnOnce(&[u8]) -> Str) -> Outcome<Str> {
    match (data.as_str(), data.as_bytes()) {
        (Some(text), _) => Ok(encode(text.as_str().as_bytes())),
        (_, Some(bytes)) => Ok(encode(bytes.content())),
        _ => Err(Stop::mismatch("Bytes or String", data.kind().name())),
    }
}

fn base64_text(vm: &mut Vm, data: Value, url_safe: bool) -> Outcome<Str> {
    let format = if url_safe { base64_simd::URL_SAFE_NO_PAD } else { base64_simd::STANDARD };
    with_content(data, |content| {
        vm.heap
            .written(format.encoded_length(content.len()), |out| format.encode_as_str(content, out.as_out()))
    })
}

/// The digits may mix both alphabets.
fn base64_bytes(vm: &mut Vm, digits: Str) -> Option<Bytes> {
    let (digits, bytes) = (digits.as_str().as_bytes(), vm.heap.zero_bytes(digits.byte_len() * 3 / 4));
    let mut decodes = |digits: &[u8]| DECODER.decode_slice(digits, bytes.as_mut_slice(&mut vm.heap)).is_ok();
    let standard = |digit: &u8| match digit {
        b'-' => b'+',
        b'_' => b'/',
        _ => *digit,
    };
    (decodes(digits) || decodes(&digits.iter().map(standard).collect::<Vec<_>>())).then_some(bytes)
}

fn hex_text(vm: &mut Vm, data: Value) -> Outcome<Str> {
    with_content(data, |content| {
        vm.heap.written(2 * content.len(), |out| {
            hex_simd::encode_as_str(content, out.as_out(), AsciiCase::Lower)
        })
    })
}

fn hex_bytes(vm: &mut Vm, digits: Str) -> Option<Bytes> {
    let bytes = vm.heap.zero_bytes(digits.byte_len() / 2);
    hex_simd::decode(digits.as_str().as_bytes(), bytes.as_mut_slice(&mut vm.heap).as_out())
        .ok()
        .map(|_| bytes)
}
