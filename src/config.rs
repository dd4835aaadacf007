//! The settings of a run, and the virtual machine that they make.

use std::io;
use std::sync::Arc;

use aipo_compiler::hir;
use aipo_vm::host::Grants;
use aipo_vm::native::Tier;
use aipo_vm::{Host, Limits, Options, Signals, Vm};

use crate::Output;

/// How code runs. By default hot code is compiled, nothing is limited or granted, and output goes to stdout.
#[derive(Clone, Default)]
pub struct Config {
    /// Interprets everything, so that no executable memory is mapped.
    pub no_jit: bool,
    /// How many calls or loop iterations make code hot. Setting it makes compilation synchronous.
    pub jit_threshold: Option<u32>,
    /// How many calls and loop iterations may run each time that the host enters. The count is the same on both tiers.
    pub fuel: Option<u64>,
    /// The most bytes that the program's data may occupy.
    pub max_memory: Option<usize>,
    /// Lets another thread stop running code.
    pub interrupt: Option<Interrupt>,
    /// It is a fault for the virtual clock to pass this tick.
    pub max_ticks: Option<u64>,
    /// Seeds `random`, and shuffling.
    pub seed: i64,
    /// Picks among the runnable tasks at random, to bring out code that relies on one order.
    pub shuffle: bool,
    pub grants: Grants,
    /// What `env.args()` gives.
    pub arguments: Vec<String>,
    pub output: Output,
    /// Connects `io.read_line` and `io.eprintln` to the process's stdin and stderr. Otherwise the
    /// input is empty, and that text is dropped.
    pub standard_streams: bool,
    #[doc(hidden)]
    pub debugging: Debugging,
}

/// Switches for those who work on the runtime.
#[derive(Clone, Default)]
pub struct Debugging {
    pub jit_log: bool,

    #[cfg(feature = "jit")]
    pub dump: Option<aipo_jit::Dump>,
    pub jit_background: bool,
    pub gc_stress: bool,
    pub fail_guards: Option<u32>,
}

/// Stops running code from any thread. Give each runtime its own.
#[derive(Clone, Default)]
pub struct Interrupt(Signals);

impl Interrupt {
    /// The code stops at its next call or loop iteration, with the fault `AIPO_RT_INTERRUPTED`.
    pub fn trigger(&self) {
        self.0.interrupt();
    }

    /// Withdraws a trigger that came while no code ran, which would otherwise stop the next call.
    pub fn reset(&self) {
        self.0.withdraw_interrupt();
    }

    #[doc(hidden)]
    pub fn signals(&self) -> &Signals {
        &self.0
    }
}

impl Config {
    #[cfg(feature = "jit")]
    fn tier(&self) -> Option<Box<dyn Tier>> {
        let Debugging { jit_log: log, dump, jit_background: background, fail_guards, .. } = self.debugging;
        let options = aipo_jit::Options { threshold: self.jit_threshold, background, log, fail_guards, dump };
        Some(Box::new(aipo_jit::Jit::new(options).filter(|_| !self.no_jit)?))
    }

    #[cfg(not(feature = "jit"))]
    fn tier(&self) -> Option<Box<dyn Tier>> {
        None
    }

    pub(crate) fn machine(&self, program: Arc<hir::Program>) -> Box<Vm> {
        let mut host = Host::new(Box::new(self.output.clone()), self.output.prompt);
        (host.grants, host.arguments) = (self.grants.clone(), self.arguments.clone());
        host.seed = self.seed;
        if self.standard_streams {
            host.set_input(Box::new(io::stdin()));
            host.errors = Box::new(io::stderr());
        }
        let signals = self.interrupt.as_ref().map(|interrupt| interrupt.0.clone());
        let limits = Limits { fuel: self.fuel, memory: self.max_memory, signals };
        let options = Options { tier: self.tier(), limits, gc_stress: self.debugging.gc_stress };
        let mut vm = Vm::new(program, host, options);
        if self.shuffle {
            vm.shuffle_tasks(self.seed as u32);
        }
        if let Some(last) = self.max_ticks {
            vm.limit_ticks(last);
        }
        vm
    }
}
