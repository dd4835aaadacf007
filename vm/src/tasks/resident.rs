//! Makes a host's calls cheap. A main task that ran to its end without dealing with other tasks stays
//! in the scheduler as the running one, and the next call uses it again.

use aipo_scheduler::Step;

use super::{driver, finish};
use crate::fault::Outcome;
use crate::value::Value;
use crate::vm::Vm;

/// Runs a function as task 0. Gives its value or Failure.
#[inline]
pub(crate) fn call(vm: &mut Vm, callee: Value, arguments: &[Value]) -> Outcome<Value> {
    let main = match vm.tasks.resident {
        Some(main) => vm.restart_task(main, callee, arguments).map(|()| main)?,
        None => {
            let main = vm.start_task(callee, arguments)?;
            driver::enrol_main(vm, main);
            if vm.tasks.trace.is_some() || vm.tasks.scheduler.is_shuffled() {
                return driver::run_until_finished(vm, main);
            }
            let first = vm.tasks.scheduler.step(|_| {});
            debug_assert!(matches!(first, Step::Run(id) if id == main.state().id()));
            main
        }
    };
    (vm.tasks.resident, vm.tasks.entangled) = (None, false);
    let id = main.state().id();
    let result = vm.take_turn(main, Value::NONE);
    if result != Value::STOPPED && !vm.tasks.entangled {
        vm.tasks.resident = Some(main);
        Ok(result)
    } else if driver::end_turn(vm, main, id, result)? {
        Ok(main.outcome())
    } else {
        driver::run_until_finished(vm, main)
    }
}

/// Ends the resident task, so that the scheduler can give others their turn.
pub(super) fn retire(vm: &mut Vm) {
    if let Some(main) = vm.tasks.resident.take() {
        finish(vm, main, Value::NONE);
    }
}
