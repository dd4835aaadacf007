//! Values on their way between Rust and Aipo: copied through serde, or held by a [`Handle`].
//!
//! Nothing collects during a conversion, so the words in flight need no root.

mod handle;
mod read;
mod write;

use std::fmt::Display;

use aipo_vm::{Value, Vm};
pub use handle::{Handle, Pending};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why a value cannot cross between Rust and Aipo.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConversionError(Box<str>);

pub(crate) type Converted<T> = Result<T, ConversionError>;

impl ConversionError {
    #[cold]
    pub(crate) fn new(message: impl Display) -> ConversionError {
        ConversionError(message.to_string().into())
    }
}

impl serde::ser::Error for ConversionError {
    fn custom<T: Display>(message: T) -> Self {
        ConversionError::new(message)
    }
}

impl serde::de::Error for ConversionError {
    fn custom<T: Display>(message: T) -> Self {
        ConversionError::new(message)
    }
}

/// What can be given to Aipo: anything that serde serialises, a [`Handle`] or a [`Pending`].
pub trait IntoValue {
    #[doc(hidden)]
    fn into_value(self, vm: &mut Vm) -> Converted<Value>;
}

impl<T: Serialize> IntoValue for T {
    #[inline]
    fn into_value(self, vm: &mut Vm) -> Converted<Value> {
        self.serialize(write::Writer(&mut vm.heap))
    }
}

/// What can be taken from Aipo: anything that serde deserialises, or a [`Handle`]. `()` takes any
/// value, and drops it.
pub trait FromValue: Sized {
    #[doc(hidden)]
    fn from_value(value: Value, vm: &Vm) -> Converted<Self>;
}

impl<T: DeserializeOwned> FromValue for T {
    #[inline]
    fn from_value(value: Value, vm: &Vm) -> Converted<T> {
        read::read(value, vm)
    }
}

/// The arguments of a call: a tuple of up to eight [`IntoValue`]s, such as `()`, `(1,)` or `(1, "a")`.
pub trait Arguments {
    #[doc(hidden)]
    fn into_values(self, vm: &mut Vm) -> Converted<impl AsRef<[Value]> + use<Self>>;
}

/// Invokes a macro for each number of arguments, with a position and a type parameter for each.
macro_rules! for_each_arity {
    ($implement:ident) => {
        $implement!(0:);
        $implement!(1: 0 A);
        $implement!(2: 0 A, 1 B);
        $implement!(3: 0 A, 1 B, 2 C);
        $implement!(4: 0 A, 1 B, 2 C, 3 D);
        $implement!(5: 0 A, 1 B, 2 C, 3 D, 4 E);
        $implement!(6: 0 A, 1 B, 2 C, 3 D, 4 E, 5 F);
        $implement!(7: 0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G);
        $implement!(8: 0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G, 7 H);
    };
}
pub(crate) use for_each_arity;

macro_rules! arguments {
    ($arity:literal: $($index:tt $argument:ident),*) => {
        impl<$($argument: IntoValue),*> Arguments for ($($argument,)*) {
            #[inline]
            fn into_values(self, _vm: &mut Vm) -> Converted<impl AsRef<[Value]> + use<$($argument),*>> {
                let values: [Value; $arity] = [$(self.$index.into_value(_vm)?),*];
                Ok(values)
            }
        }
    };
}
for_each_arity!(arguments);
