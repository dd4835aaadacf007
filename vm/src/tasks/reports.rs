//! Words what went wrong among tasks: cycles, deadlock, the tick limit and Failures that nobody saw.

use std::collections::BTreeMap;

use aipo_compiler::hir::Kind;
use aipo_scheduler::Cycle;
use aipo_syntax::Span;

use super::Wait;
use crate::bytecode::Place;
use crate::fault::{Fault, Outcome, Stop};
use crate::object::Task;
use crate::value::Value;
use crate::vm::Vm;

/// How many tasks a report describes one by one.
const DESCRIBED: usize = 20;
/// How many unobserved Failures are kept. Later ones are only counted.
const KEPT: usize = 1000;

/// The Failed tasks whose outcome nobody has asked for.
#[derive(Default)]
pub(super) struct Unobserved {
    count: usize,
    /// By their place in completion order.
    kept: BTreeMap<u64, Task>,
    /// Those up to this place have been reported.
    reported: u64,
}

impl Unobserved {
    #[cold]
    pub fn note(&mut self, task: Task) {
        self.count += 1;
        if self.kept.len() < KEPT {
            self.kept.insert(task.state().place, task);
        }
    }

    #[cold]
    pub fn forget(&mut self, task: Task) {
        if task.state().place > self.reported {
            self.count -= 1;
            self.kept.remove(&task.state().place);
        }
    }

    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        self.kept.values().copied()
    }
}

/// The warning `AIPO_RT_UNOBSERVED_FAILURE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnobservedFailure {
    pub message: String,
    /// Where the Failure was made.
    pub span: Option<Span>,
}

impl Vm {
    /// The tasks that have failed since the last call, and whose outcome no `await` or join has
    /// asked for. If there are many, the last entry counts the rest.
    pub fn take_unobserved_failures(&mut self) -> Vec<UnobservedFailure> {
        let failures = unobserved_failures(self);
        self.tasks.unobserved = Unobserved { reported: self.tasks.completed, ..Unobserved::default() };
        failures
    }
}

fn unobserved_failures(vm: &Vm) -> Vec<UnobservedFailure> {
    let unobserved = &vm.tasks.unobserved;
    let describe = |task: Task| {
        let failure = task.outcome().as_failure()?;
        let message =
            format!("{} failed, and nothing awaited it: {}", label(vm, task), failure.message().as_str());
        let made = Place::from_value(failure.origin()).and_then(|origin| vm.activation(origin));
        Some(UnobservedFailure { message, span: made.map(|made| made.span) })
    };
    let mut failures: Vec<_> = unobserved.tasks().take(DESCRIBED).filter_map(describe).collect();
    if let more @ 1.. = unobserved.count - failures.len() {
        let message = format!("{more} more failed, and nothing awaited them");
        failures.push(UnobservedFailure { message, span: None });
    }
    failures
}

pub(super) fn function_name(vm: &Vm, task: Task) -> &str {
    match task.state() {
        state if state.number == 0 => "main",
        state => state.function().map_or("host", |function| &vm.program.functions[function].name),
    }
}

fn label(vm: &Vm, task: Task) -> String {
    match (task.state().number, function_name(vm, task)) {
        (number, "") => format!("task #{number}"),
        (number, name) => format!("task #{number} ({name})"),
    }
}

fn describe_blocked(vm: &Vm, tasks: &[Task]) -> Vec<(String, Option<Span>)> {
    let describe = |&task: &Task| {
        let doing = match task.outcome().as_task() {
            Some(target) if task.state().wait == Wait::Await => {
                format!("awaits task #{}", target.state().number)
            }
            _ => "is blocked".to_owned(),
        };
        (format!("{} {doing}", label(vm, task)), vm.task_stack(task).first().map(|innermost| innermost.span))
    };
    let mut notes: Vec<_> = tasks.iter().take(DESCRIBED).map(describe).collect();
    if let more @ 1.. = tasks.len() - notes.len() {
        notes.push((format!("{more} more are blocked"), None));
    }
    notes
}

fn await_cycle(tasks: &[Task], notes: Vec<(String, Option<Span>)>) -> Stop {
    let numbers: Vec<String> = tasks.iter().map(|task| task.state().number.to_string()).collect();
    Fault { notes, ..Fault::new("AWAIT_CYCLE", format!("task await cycle: {}", numbers.join(" -> "))) }.into()
}

#[cold]
pub(super) fn cycle(vm: &Vm, cycle: &Cycle) -> Stop {
    let tasks: Vec<Task> = cycle.0.iter().map(|id| vm.tasks.scheduler.payload(*id)).collect();
    await_cycle(&tasks, describe_blocked(vm, &tasks[1..tasks.len() - 1]))
}

#[cold]
pub(super) fn deadlock(vm: &Vm) -> Stop {
    let mut tasks: Vec<Task> = vm.tasks.scheduler.payloads().collect();
    tasks.sort_unstable_by_key(|task| task.state().number);
    let mut notes = vec![("deadlock: no task can run".to_owned(), None)];
    notes.extend(describe_blocked(vm, &tasks));
    // A task that failed is often why the others wait in vain.
    notes.extend(unobserved_failures(vm).into_iter().map(|failure| (failure.message, None)));
    await_cycle(&tasks, notes)
}

#[cold]
pub(super) fn tick_limit(vm: &Vm) -> Stop {
    Stop::fault(
        "TICK_LIMIT",
        format!("the virtual clock would pass its limit of {} ticks", vm.tasks.max_ticks),
    )
}

/// The Failure for a negative amount of time, or the fault for one of the wrong kind.
#[cold]
pub(super) fn bad_amount(vm: &mut Vm, amount: Value, operation: &str) -> Outcome<Value> {
    let rule = match amount.kind() {
        Kind::Int => "amount must be >= 0",
        Kind::Duration => "duration must be finite and >= 0",
        _ => return Err(vm.mismatch(&format!("Int, Byte, or Duration for {operation}"), amount)),
    };
    Ok(vm.heap.failure(&format!("{operation} {rule}")).value())
}

#[cold]
pub(super) fn cancelled(task: Task, operation: &str) -> Stop {
    Stop::fault("CANCELLED", format!("cancelled task: {operation} of task #{}", task.state().number))
}

#[cold]
pub(super) fn in_callback(operation: &str) -> Stop {
    let message =
        format!("{operation} inside a synchronous callback cannot suspend; await outside the callback");
    Stop::fault("AWAIT_IN_CALLBACK", message)
}
