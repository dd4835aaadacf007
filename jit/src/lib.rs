//! The native tier: compiles hot bytecode through an SSA form of its own, and then Cranelift.
//!
//! `build` makes the graph of `ir` from bytecode and feedback, `passes` optimise it, and `lower`
//! turns it into Cranelift's IR. `tier` decides when.

mod backend;
mod build;
mod ir;
mod lower;
mod passes;
mod placement;
mod scoped;
mod tier;
mod worker;

use std::any::Any;
use std::collections::BTreeSet;

use aipo_compiler::hir::Role;
use aipo_vm::Vm;
use aipo_vm::bytecode::Place;
use aipo_vm::native::Tier;
use serde::Serialize;
pub use tier::Jit;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How many calls or iterations make code hot. Giving one also makes compilation synchronous,
    /// and 0 compiles everything, without feedback, before it runs.
    pub threshold: Option<u32>,
    /// Compiles in the background even with a threshold, to test that on short programs.
    pub background: bool,
    /// Says on standard error what is compiled, inlined and recompiled.
    pub log: bool,
    /// Makes every n-th guard fail, to test the exits.
    pub fail_guards: Option<u32>,

    /// Adds each compilation's code to the log.
    pub dump: Option<Dump>,
}

impl Options {
    fn is_synchronous(&self) -> bool {
        self.threshold.is_some() && !self.background
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dump {
    Ssa,
    Clif,
    Asm,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Stats {
    pub compiled: u64,
    pub osr_entries: u64,
    /// Returns to the interpreter, for a failed guard or a fault.
    pub deopts: u64,
    pub native_suspends: u64,
    pub native_resumes: u64,
    /// All resumptions of tasks, native or not.
    pub resumes: u64,
    pub compile_ms: f64,
    /// The instructions that have been compiled.
    #[serde(skip)]
    pub instructions: BTreeSet<&'static str>,
    /// The causes of the deoptimisations.
    #[serde(skip)]
    pub exits: BTreeSet<&'static str>,
}

/// All zero if the `Vm` has no native tier.
pub fn stats(vm: &Vm) -> Stats {
    let jit = vm.tier().and_then(|tier| (tier as &dyn Any).downcast_ref::<Jit>());
    let aipo_vm::native::Counters { osr_entries, deopts, native_suspends, native_resumes, resumes } =
        vm.counters();
    Stats {
        osr_entries,
        deopts,
        native_suspends,
        native_resumes,
        resumes,
        ..jit.map(|jit| jit.stats.clone()).unwrap_or_default()
    }
}

/// The code of the program's own functions, as it is without feedback. The `Vm` has a native tier.
pub fn disassemble(vm: &mut Vm, dump: Dump) -> String {
    let Some(mut jit) = Jit::new(Options { threshold: Some(0), dump: Some(dump), ..Options::default() })
    else {
        return String::new();
    };
    for (function, declared) in vm.program.clone().functions.iter() {
        if matches!(declared.role, Role::User | Role::TopLevel) {
            jit.request(vm, Place { function, pc: 0 });
        }
    }
    vm.discard_native_code();
    std::mem::take(&mut jit.dumps)
}
