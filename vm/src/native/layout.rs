//! The parts of a `Vm` that native code reads and writes in place.

use std::ptr;

use crate::vm::Vm;

/// They hold until the `Vm` discards its native code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Addresses {
    pub vm: usize,
    /// The heap's `Run` of each size class.
    pub runs: usize,
    pub globals: usize,
    pub routines: usize,
    pub context: usize,
    /// The instruction at which the running frame stands.
    pub instruction: usize,
    pub running_task: usize,
    pub raised: usize,
    pub stack_limit: usize,
    pub transfer: usize,
    /// The depth of the journal's last entry plus one, in 32 bits.
    pub journal_owner: usize,
    /// How many tasks have been given a number.
    pub tasks_created: usize,
    pub fuel: usize,
    /// A byte that is not 0 while a signal waits.
    pub signals: usize,
}

impl Vm {
    pub fn addresses(&mut self) -> Addresses {
        Addresses {
            vm: ptr::from_mut(self) as usize,
            runs: &raw mut self.heap.runs as usize,
            globals: self.linked.globals.as_mut_ptr() as usize,
            routines: self.linked.routines.as_mut_ptr() as usize,
            context: &raw mut self.context as usize,
            instruction: &raw mut self.cursor.op as usize,
            running_task: self.running.as_slice().as_ptr() as usize,
            raised: &raw mut self.native.raised as usize,
            stack_limit: &raw mut self.native.stack_limit as usize,
            transfer: self.native.transfer.as_mut_ptr() as usize,
            journal_owner: &raw mut self.journal.last_owner as usize,
            tasks_created: &raw mut self.tasks.created as usize,
            fuel: &raw mut self.watch.fuel as usize,
            signals: self.watch.signals.address(),
        }
    }
}
