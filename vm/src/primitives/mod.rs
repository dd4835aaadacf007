//! The operations that the library declares with `#!primitive`.
//!
//! A primitive is a typed Rust function with the declaration's name, less the `__`. It takes the
//! `Vm` and then [`Argument`]s, and gives an [`Answer`]. Each file lists its own with `primitives!`.
//! A primitive never runs Aipo code, and nothing is collected while it runs.

mod binary;
mod case;
mod collections;
mod commands;
mod encoding;
mod environment;
mod files;
mod intrinsic;
mod json;
mod math;
mod numbers;
mod print;
mod random;
pub(crate) mod regex;
mod sort;
mod text;

use crate::fault::{Outcome, Stop};
use crate::heap::Heap;
use crate::object::check_length;
use crate::value::Value;
use crate::vm::Vm;

static TABLES: &[&[Primitive]] = &[
    intrinsic::PRIMITIVES,
    print::PRIMITIVES,
    text::PRIMITIVES,
    case::PRIMITIVES,
    collections::PRIMITIVES,
    sort::PRIMITIVES,
    numbers::PRIMITIVES,
    math::PRIMITIVES,
    binary::PRIMITIVES,
    commands::PRIMITIVES,
    encoding::PRIMITIVES,
    environment::PRIMITIVES,
    files::PRIMITIVES,
    json::PRIMITIVES,
    random::PRIMITIVES,
    regex::PRIMITIVES,
    crate::tasks::PRIMITIVES,
];

pub fn named(name: &str) -> Option<&'static Primitive> {
    TABLES
        .iter()
        .flat_map(|table| table.iter())
        .find(|primitive| primitive.name.trim_start_matches("r#") == name)
}

/// Gives [`Value::STOPPED`] for a [`Stop`], which it leaves in the `Vm`.
pub type PrimitiveEntry = extern "C" fn(&mut Vm, Arguments) -> Value;

pub struct Primitive {
    pub name: &'static str,
    pub arity: usize,
    pub entry: PrimitiveEntry,
}

/// The arguments of a call, where the collector sees them. Linking has checked how many there are.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Arguments(pub(crate) *const Value);

/// Declares `PRIMITIVES`, the table of a file's primitives.
macro_rules! primitives {
    ($($name:ident),* $(,)?) => {
        pub(crate) static PRIMITIVES: &[$crate::primitives::Primitive] = &[$({
            extern "C" fn entry(
                vm: &mut $crate::vm::Vm,
                arguments: $crate::primitives::Arguments,
            ) -> $crate::value::Value {
                if let Err(stop) = vm.collect_within_limit() {
                    return vm.stopped(stop);
                }
                let outcome = $crate::primitives::Signature::call($name, vm, arguments);
                vm.value_or_stopped(outcome)
            }
            let arity = $crate::primitives::arity(&$name);
            $crate::primitives::Primitive { name: stringify!($name), arity, entry }
        }),*];
    };
}
pub(crate) use primitives;

pub(crate) const fn arity<F: Signature<A>, A>(_: &F) -> usize {
    F::ARITY
}

pub(crate) trait Signature<A> {
    const ARITY: usize;
    fn call(self, vm: &mut Vm, arguments: Arguments) -> Outcome<Value>;
}

macro_rules! signature {
    ($arity:literal $(, $index:literal $argument:ident)*) => {
        impl<F: Fn(&mut Vm, $($argument),*) -> R, R: Answer, $($argument: Argument),*>
            Signature<($($argument,)*)> for F
        {
            const ARITY: usize = $arity;

            #[inline(always)]
            fn call(self, vm: &mut Vm, arguments: Arguments) -> Outcome<Value> {
                // SAFETY: linking has checked that every call passes this many.
                let _values: [Value; $arity] = unsafe { arguments.0.cast::<[Value; $arity]>().read() };
                self(vm, $(convert::<$argument>(_values[$index])?),*).into_value(&mut vm.heap)
            }
        }
    };
}
signature!(0);
signature!(1, 0 A);
signature!(2, 0 A, 1 B);
signature!(3, 0 A, 1 B, 2 C);
signature!(4, 0 A, 1 B, 2 C, 3 D);
signature!(5, 0 A, 1 B, 2 C, 3 D, 4 E);
signature!(6, 0 A, 1 B, 2 C, 3 D, 4 E, 5 G);

/// The library checks kinds before it calls, so this fault shows a mistake in the library.
#[inline(always)]
fn convert<A: Argument>(value: Value) -> Outcome<A> {
    A::from_value(value).ok_or_else(|| wrong_kind(A::EXPECTED, value))
}

#[cold]
#[inline(never)]
fn wrong_kind(expected: &str, value: Value) -> Stop {
    Stop::mismatch(expected, value.kind().name())
}

/// A parameter type of a primitive: `Value`, a handle, `i64`, `f64`, `bool`, or an `Option` of one.
pub trait Argument: Sized {
    const EXPECTED: &str;
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! argument {
    ($($ty:ty, $expected:literal, $convert:expr;)*) => {$(
        impl Argument for $ty {
            const EXPECTED: &str = $expected;

            #[inline(always)]
            fn from_value(value: Value) -> Option<Self> {
                $convert(value)
            }
        }
    )*};
}
argument! {
    Value, "a value", Some;
    i64, "Int", Value::as_whole;
    usize, "a count", |value: Value| usize::try_from(value.as_whole()?).ok();
    f64, "Float", Value::as_number;
    bool, "Bool", Value::as_bool;
}

/// `none` and absent are both `None`.
impl<A: Argument> Argument for Option<A> {
    const EXPECTED: &str = A::EXPECTED;

    fn from_value(value: Value) -> Option<Self> {
        if value.is_none() || value.is_absent() { Some(None) } else { A::from_value(value).map(Some) }
    }
}

/// A result type of a primitive. An Int out of range, a Float that is not finite and text that is
/// too long are faults; a `String` is normalised; `None` and `()` are `none`.
pub trait Answer {
    fn into_value(self, heap: &mut Heap) -> Outcome<Value>;
}

macro_rules! answer {
    ($($ty:ty, |$this:pat_param, $heap:pat_param| $convert:expr;)*) => {$(
        impl Answer for $ty {
            #[inline(always)]
            fn into_value(self, $heap: &mut Heap) -> Outcome<Value> {
                let $this = self;
                $convert
            }
        }
    )*};
}
answer! {
    Value, |value, _| Ok(value);
    (), |(), _| Ok(Value::NONE);
    bool, |flag, _| Ok(Value::bool(flag));
    u8, |byte, _| Ok(Value::byte(byte));
    u32, |int, _| Ok(Value::int(int.into()));
    usize, |count, _| Ok(Value::int(count as i64));
    i64, |int, _| Value::checked_int(int).ok_or_else(|| Stop::overflow(int));
    f64, |float, heap| heap.float(float);
    &'static str, |text, heap| Ok(heap.text(text).value());
    String, |text, heap| {
        let string = heap.text(&text);
        check_length(string.char_len()).map(|()| string.value())
    };
}

impl<A: Answer> Answer for Option<A> {
    #[inline(always)]
    fn into_value(self, heap: &mut Heap) -> Outcome<Value> {
        self.map_or(Ok(Value::NONE), |answer| answer.into_value(heap))
    }
}

impl<A: Answer> Answer for Outcome<A> {
    #[inline(always)]
    fn into_value(self, heap: &mut Heap) -> Outcome<Value> {
        self?.into_value(heap)
    }
}

/// The error is the message of a Failure.
impl<A: Answer> Answer for Result<A, String> {
    fn into_value(self, heap: &mut Heap) -> Outcome<Value> {
        match self {
            Ok(answer) => answer.into_value(heap),
            Err(message) => Ok(heap.failure(&message).value()),
        }
    }
}
