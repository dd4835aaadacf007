//! One execution of a whole program.

use aipo_vm::Vm;

use crate::report::unobserved_failures;
use crate::{Config, Error, Program, Report, Result};

/// A [`Program`] with a fresh state, as `aipo run` runs it.
pub struct Run {
    program: Program,
    vm: Box<Vm>,
}

impl Run {
    pub fn new(program: &Program, config: &Config) -> Run {
        Run { program: program.clone(), vm: config.machine(program.hir().clone()) }
    }

    /// Runs the program to its end, and flushes its output.
    pub fn execute(&mut self) -> Result<()> {
        let outcome = self.vm.run_main();
        let settled = self.vm.check_memory().and(self.vm.host.flush());
        outcome.and(settled).map_err(|stop| Error::stopped(stop, self.program.sources()))
    }

    /// After the run, a warning for each task that failed with nothing to await it.
    pub fn take_warnings(&mut self) -> Report {
        Report::new(unobserved_failures(&mut self.vm), self.program.sources())
    }

    /// The program's bytecode, as text, with that of the library functions it uses if asked.
    pub fn disassemble(&mut self, library: bool) -> Result<String> {
        self.vm.disassemble(library).map_err(|stop| Error::stopped(stop, self.program.sources()))
    }

    #[doc(hidden)]
    pub fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }
}
