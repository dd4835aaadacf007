//! `text[index]` for the Strings that native code cannot index inline.
//!
//! Each way is a function of its own that leaves the rest to another, so the quick ones save no registers.
//! None allocates, so none needs a safe point.

use crate::object::Str;
use crate::object::positions::{NEAR, leading_char, near_offset};
use crate::primitives::Arguments;
use crate::value::Value;
use crate::vm::Vm;

#[inline(always)]
fn long_text_at(text: Value, index: Value, read: impl FnOnce(Str, usize) -> Option<Str>) -> Option<Value> {
    let (text, position) = (text.as_str().filter(|text| text.is_long())?, index.as_int()? as usize);
    (position < text.char_len()).then(|| read(text, position))?.map(Value::from)
}

pub(super) extern "C" fn character(vm: &mut Vm, arguments: Arguments) -> Value {
    // SAFETY: native code stores two values.
    let [text, index] = unsafe { arguments.0.cast::<[Value; 2]>().read() };
    if index.bits() < Value::int(NEAR as i64).bits() {
        return in_the_first_word(vm, text, index);
    }
    let listed =
        |text: Str, position| text.char_at_inner_byte(vm.heap.positions.latest_offset(text, position)?);
    long_text_at(text, index, listed).unwrap_or_else(|| anywhere(vm, text, index))
}

#[inline(never)]
extern "C" fn in_the_first_word(vm: &mut Vm, text: Value, index: Value) -> Value {
    long_text_at(text, index, leading_char).unwrap_or_else(|| near_the_start(vm, text, index))
}

#[inline(never)]
extern "C" fn near_the_start(vm: &mut Vm, text: Value, index: Value) -> Value {
    let scanned = |text: Str, position| text.char_at_byte(near_offset(text, position)?);
    long_text_at(text, index, scanned).unwrap_or_else(|| anywhere(vm, text, index))
}

#[inline(never)]
extern "C" fn anywhere(vm: &mut Vm, text: Value, index: Value) -> Value {
    let character = vm.index(text, index);
    vm.value_or_stopped(character)
}
