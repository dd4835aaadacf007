//! Aipo values that Rust holds on to.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;

use aipo_vm::{Value, Vm};
use slab::Slab;

use super::{ConversionError, Converted, FromValue, IntoValue};

/// Keeps any value alive without copying it: a function, a task, a struct. It works only with the
/// runtime that it came from, and may outlive it.
#[derive(Clone)]
pub struct Handle(Rc<Root>);

struct Root {
    /// Those of its runtime, which also tell runtimes apart.
    roots: Rc<RefCell<Slab<Value>>>,
    key: usize,
    value: Value,
}

impl Drop for Root {
    fn drop(&mut self) {
        self.roots.borrow_mut().remove(self.key);
    }
}

impl Handle {
    pub(crate) fn new(value: Value, vm: &Vm) -> Handle {
        let key = vm.roots.borrow_mut().insert(value);
        Handle(Rc::new(Root { roots: vm.roots.clone(), key, value }))
    }

    #[inline]
    pub(crate) fn value(&self, vm: &Vm) -> Converted<Value> {
        if Rc::ptr_eq(&self.0.roots, &vm.roots) {
            Ok(self.0.value)
        } else {
            Err(ConversionError::new("the handle belongs to another runtime"))
        }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", self.0.value.kind().name())
    }
}

impl IntoValue for &Handle {
    fn into_value(self, vm: &mut Vm) -> Converted<Value> {
        self.value(vm)
    }
}

impl IntoValue for Handle {
    fn into_value(self, vm: &mut Vm) -> Converted<Value> {
        self.value(vm)
    }
}

impl FromValue for Handle {
    fn from_value(value: Value, vm: &Vm) -> Converted<Handle> {
        Ok(Handle::new(value, vm))
    }
}

/// A Task that Rust finishes. A host function returns one and keeps a clone, which it later gives to
/// [`Runtime::complete`](crate::Runtime::complete) or [`Runtime::fail`](crate::Runtime::fail).
#[derive(Clone, Debug, Default)]
pub struct Pending(Rc<OnceCell<Handle>>);

/// The task is made when the runtime first sees it.
impl IntoValue for &Pending {
    fn into_value(self, vm: &mut Vm) -> Converted<Value> {
        self.0.get_or_init(|| Handle::new(vm.host_task().value(), vm)).value(vm)
    }
}

impl IntoValue for Pending {
    fn into_value(self, vm: &mut Vm) -> Converted<Value> {
        (&self).into_value(vm)
    }
}
