//! Floats and text inside Bytes, and Bytes as base64 and hex.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::{NO_PAD, PAD};

use super::primitives;
use crate::fault::{Outcome, Stop};
use crate::object::string::AsciiWriter;
use crate::object::{Bytes, Str, check_length};
use crate::value::Value;
use crate::vm::Vm;

primitives![read_float, write_float, utf8_text, base64_text, base64_bytes, hex_text, hex_bytes];

const PIECE: usize = 12 << 10;

fn read_float(vm: &mut Vm, bytes: Bytes, at: usize, size: usize, big_endian: bool) -> Outcome<f64> {
    let field = bytes.as_slice(&vm.heap).get(at..).unwrap_or_default();
    let number = match (size, big_endian) {
        (4, false) => field.first_chunk().map(|field| f32::from_le_bytes(*field).into()),
        (4, true) => field.first_chunk().map(|field| f32::from_be_bytes(*field).into()),
        (_, false) => field.first_chunk().map(|field| f64::from_le_bytes(*field)),
        (_, true) => field.first_chunk().map(|field| f64::from_be_bytes(*field)),
    };
    number.ok_or_else(|| Stop::out_of_range(at as i64, bytes.len()))
}

fn write_float(
    vm: &mut Vm,
    bytes: Bytes,
    at: usize,
    size: usize,
    big_endian: bool,
    number: f64,
) -> Outcome<()> {
    let field = bytes.as_mut_slice(&mut vm.heap).get_mut(at..).unwrap_or_default();
    let written = match (size, big_endian) {
        (4, false) => field.first_chunk_mut().map(|field| *field = (number as f32).to_le_bytes()),
        (4, true) => field.first_chunk_mut().map(|field| *field = (number as f32).to_be_bytes()),
        (_, false) => field.first_chunk_mut().map(|field| *field = number.to_le_bytes()),
        (_, true) => field.first_chunk_mut().map(|field| *field = number.to_be_bytes()),
    };
    written.ok_or_else(|| Stop::out_of_range(at as i64, bytes.len()))
}

fn utf8_text(vm: &mut Vm, bytes: Bytes) -> Outcome<Option<Str>> {
    // The heap cannot lend the bytes while it allocates the String.
    let Ok(text) = simdutf8::basic::from_utf8(bytes.as_slice(&vm.heap)).map(str::to_owned) else {
        return Ok(None);
    };
    let string = vm.heap.text(&text);
    check_length(string.char_len()).map(|()| Some(string))
}

/// Writes the content of a String or Bytes as ASCII digits, a piece at a time so that they stay in
/// the processor's cache. A piece is a whole number of base64 groups.
fn encode(
    vm: &mut Vm,
    data: Value,
    digit_bits: usize,
    write: impl Fn(&[u8], &mut [u8]) -> usize,
) -> Outcome<Str> {
    let text = data.as_str();
    let length = text.map(Str::byte_len).or(data.as_bytes().map(Bytes::len)).unwrap_or(0);
    let mut out = AsciiWriter::new(&mut vm.heap, 8 * length / digit_bits + 4);
    let content = match (&text, data.as_bytes()) {
        (Some(text), _) => text.as_str().as_bytes(),
        (_, Some(bytes)) => bytes.as_slice(&vm.heap),
        _ => return Err(Stop::mismatch("Bytes or String", data.kind().name())),
    };
    for piece in content.chunks(PIECE) {
        out.push(8 * piece.len() / digit_bits + 4, |digits| write(piece, digits));
    }
    Ok(out.finish())
}

/// The standard alphabet with padding, the same without, and the URL-safe one.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static BASE64: LazyLock<[base64::engine::Simd; 3]> = LazyLock::new(|| {
    use base64::engine::Simd;
    [Simd::standard(PAD), Simd::standard(NO_PAD), Simd::url_safe(NO_PAD)]
});

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static BASE64: LazyLock<[base64::engine::GeneralPurpose; 3]> = LazyLock::new(|| {
    use base64::alphabet::{STANDARD, URL_SAFE};
    use base64::engine::GeneralPurpose as Scalar;
    [Scalar::new(&STANDARD, PAD), Scalar::new(&STANDARD, NO_PAD), Scalar::new(&URL_SAFE, NO_PAD)]
});

fn base64_text(vm: &mut Vm, data: Value, url_safe: bool) -> Outcome<Str> {
    let [padded, _, for_urls] = &*BASE64;
    let engine = if url_safe { for_urls } else { padded };
    encode(vm, data, 6, |piece, digits| engine.encode_slice(piece, digits).expect("a piece's digits fit"))
}

fn base64_bytes(vm: &mut Vm, digits: Str) -> Option<Bytes> {
    let [_, unpadded, _] = &*BASE64;
    let mut digits = Cow::from(digits.as_str().as_bytes());
    if memchr::memchr2(b'-', b'_', &digits).is_some() {
        for digit in digits.to_mut() {
            *digit = if *digit == b'-' {
                b'+'
            } else if *digit == b'_' {
                b'/'
            } else {
                *digit
            };
        }
    }
    let bytes = vm.heap.zero_bytes(digits.len() * 3 / 4);
    unpadded.decode_slice(&digits, bytes.as_mut_slice(&mut vm.heap)).ok().map(|_| bytes)
}

fn hex_text(vm: &mut Vm, data: Value) -> Outcome<Str> {
    encode(vm, data, 4, |piece, digits| {
        faster_hex::hex_encode(piece, &mut digits[..2 * piece.len()]).map_or(0, |hex| hex.len())
    })
}

fn hex_bytes(vm: &mut Vm, digits: Str) -> Option<Bytes> {
    let bytes = vm.heap.zero_bytes(digits.byte_len() / 2);
    faster_hex::hex_decode(digits.as_str().as_bytes(), bytes.as_mut_slice(&mut vm.heap)).ok().map(|_| bytes)
}
