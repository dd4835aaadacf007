//! Rust closures that Aipo code can call.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use aipo_vm::object::List;
use aipo_vm::{Outcome, Stop, Value, Vm};

use crate::values::{ConversionError, FromValue, IntoValue, for_each_arity};

/// What a host function returns. Aipo code gets an error as a Failure with the error's text.
pub type HostResult<T> = Result<T, Box<dyn std::error::Error>>;

/// A closure of up to eight [`FromValue`] parameters that returns a [`HostResult`] of an
/// [`IntoValue`]. `Signature` is inferred.
pub trait HostFunction<Signature>: 'static {
    #[doc(hidden)]
    const ARITY: u32;

    #[doc(hidden)]
    fn invoke(&mut self, name: &str, vm: &mut Vm, arguments: List) -> Outcome<Value>;
}

macro_rules! host_function {
    ($arity:literal: $($index:tt $argument:ident),*) => {
        impl<Body, R: IntoValue, $($argument: FromValue),*> HostFunction<fn($($argument),*) -> R> for Body
        where
            Body: FnMut($($argument),*) -> HostResult<R> + 'static,
        {
            const ARITY: u32 = $arity;

            #[inline]
            fn invoke(&mut self, name: &str, vm: &mut Vm, _arguments: List) -> Outcome<Value> {
                match self($(argument::<$argument>(name, vm, _arguments, $index)?),*) {
                    Ok(result) => result.into_value(vm).map_err(|error| unfit("the result", name, error)),
                    Err(error) => Ok(vm.heap.failure(&error.to_string()).value()),
                }
            }
        }
    };
}
for_each_arity!(host_function);

#[inline]
fn argument<T: FromValue>(name: &str, vm: &Vm, arguments: List, index: usize) -> Outcome<T> {
    let value = arguments.get(index).unwrap_or(Value::NONE);
    T::from_value(value, vm).map_err(|error| unfit(&format!("argument {}", index + 1), name, error))
}

#[cold]
fn unfit(what: &str, name: &str, error: ConversionError) -> Stop {
    Stop::fault("TYPE_MISMATCH", format!("{what} of {name}: {error}"))
}

/// Gives the function the form that the VM calls. A panic stops here, since native frames lie above.
pub(crate) fn adapt<S>(name: &str, function: impl HostFunction<S>) -> aipo_vm::HostFunction {
    // It cannot reach its runtime, so it is never entered twice.
    let (name, function) = (name.to_owned(), RefCell::new(function));
    Rc::new(move |vm, arguments| {
        catch_unwind(AssertUnwindSafe(|| function.borrow_mut().invoke(&name, vm, arguments)))
            .unwrap_or_else(|panic| Err(panicked(&name, &*panic)))
    })
}

#[cold]
fn panicked(name: &str, panic: &dyn Any) -> Stop {
    let text =
        panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Stop::fault("HOST_PANIC", format!("the host function {name} panicked: {}", text.unwrap_or("no message")))
}
