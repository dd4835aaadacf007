//! Where a task is, in terms of the source.

use aipo_compiler::hir::{self, Role};

use crate::bytecode::Place;
use crate::fault::{Activation, Fault};
use crate::object::Task;
use crate::vm::Vm;

pub fn function_name(function: &hir::Function) -> &str {
    match function.role {
        Role::TopLevel => "<top level>",
        _ if function.name.is_empty() => "<fn>",
        _ => &function.name,
    }
}

impl Vm {
    /// `None` in library code.
    pub fn activation(&self, place: Place) -> Option<Activation> {
        let function = &self.program.functions[place.function];
        let span = self.routine(place.function).code.as_ref()?.sites[place.pc].span;
        matches!(function.role, Role::User | Role::TopLevel)
            .then(|| Activation { function: function_name(function).to_owned(), span })
    }

    /// That of the running task, innermost first.
    pub(crate) fn call_stack(&self) -> Vec<Activation> {
        let mut places: Vec<Place> = self.places(self.cursor).map(|(_, place)| place).collect();
        // An `async fn` is the start of a task, even where it runs as a plain call.
        let start = places.iter().position(|place| self.program.functions[place.function].is_async);
        places.truncate(start.map_or(usize::MAX, |start| start + 1));
        places.into_iter().filter_map(|place| self.activation(place)).collect()
    }

    /// The call stack of a task that waits, innermost first.
    pub fn task_stack(&self, task: Task) -> Vec<Activation> {
        let places = self.saved_cursor(task).into_iter().flat_map(|cursor| self.places(cursor));
        places.filter_map(|(_, place)| self.activation(place)).collect()
    }

    /// Says where the running task is in a fault that does not say so yet.
    pub(crate) fn locate(&self, fault: &mut Fault) {
        if fault.stack.is_empty() {
            fault.stack = self.call_stack();
        }
        fault.span = fault.span.or(fault.stack.first().map(|innermost| innermost.span));
    }
}
