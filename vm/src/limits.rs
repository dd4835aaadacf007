//! Fuel, the memory limit and signals from other threads.
//!
//! A program that is given none of them has no `Tick` instructions, and pays nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::fault::{Activation, Outcome, Stop};
use crate::vm::Vm;

#[derive(Clone, Default)]
pub struct Limits {
    /// How many calls and loop iterations may run, the library's included.
    pub fuel: Option<u64>,
    /// In bytes.
    pub memory: Option<usize>,
    pub signals: Option<Signals>,
}

/// Reaches a running program, from any thread, at its next call or loop iteration.
#[derive(Clone, Default)]
pub struct Signals(Arc<AtomicU8>);

const INTERRUPT: u8 = 1;
const SAMPLE: u8 = 2;
const OUT_OF_MEMORY: u8 = 4;

impl Signals {
    /// Ends the program with a fault.
    pub fn interrupt(&self) {
        self.raise(INTERRUPT);
    }

    /// Has the call stack passed to the `Vm`'s sampler.
    pub fn sample(&self) {
        self.raise(SAMPLE);
    }

    /// Withdraws an interrupt that has not been seen yet.
    pub fn withdraw_interrupt(&self) {
        self.0.fetch_and(!INTERRUPT, Ordering::Relaxed);
    }

    fn raise(&self, signal: u8) {
        self.0.fetch_or(signal, Ordering::Relaxed);
    }

    pub(crate) fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }
}

type Sampler = Box<dyn FnMut(&[Activation])>;

pub(crate) struct Watch {
    enabled: bool,
    pub fuel: u64,
    memory: usize,
    pub signals: Signals,
    sampler: Option<Sampler>,
}

impl Watch {
    pub fn new(Limits { fuel, memory, signals }: Limits) -> Watch {
        Watch {
            enabled: fuel.is_some() || memory.is_some() || signals.is_some(),
            fuel: fuel.unwrap_or(u64::MAX),
            memory: memory.unwrap_or(usize::MAX),
            signals: signals.unwrap_or_default(),
            sampler: None,
        }
    }

    /// Burns one unit of fuel, unless something needs attention first.
    #[inline(always)]
    pub fn tick_quietly(&mut self) -> bool {
        let quiet = self.fuel != 0 && self.signals.0.load(Ordering::Relaxed) == 0;
        self.fuel -= u64::from(quiet);
        quiet
    }

    #[inline]
    fn is_out_of_memory(&self) -> bool {
        self.signals.0.load(Ordering::Relaxed) & OUT_OF_MEMORY != 0
    }

    #[cold]
    fn out_of_memory(&self) -> Stop {
        Stop::fault("OUT_OF_MEMORY", format!("the memory limit of {} bytes is exceeded", self.memory))
    }
}

impl Vm {
    pub(crate) fn is_watched(&self) -> bool {
        self.watch.enabled
    }

    pub fn fuel(&self) -> u64 {
        self.watch.fuel
    }

    /// Has an effect only if the `Vm` was made with some limit.
    pub fn set_fuel(&mut self, fuel: u64) {
        self.watch.fuel = fuel;
    }

    pub fn set_sampler(&mut self, sampler: impl FnMut(&[Activation]) + 'static) {
        self.watch.sampler = Some(Box::new(sampler));
    }

    pub(crate) fn tick(&mut self) -> Outcome<()> {
        let signals = self.watch.signals.0.swap(0, Ordering::Relaxed);
        if signals & INTERRUPT != 0 {
            return Err(Stop::fault("INTERRUPTED", "the host interrupted the program"));
        }
        if signals & OUT_OF_MEMORY != 0 {
            return Err(self.watch.out_of_memory());
        }
        if signals & SAMPLE != 0 {
            let stack = self.call_stack();
            self.watch.sampler.iter_mut().for_each(|sampler| sampler(&stack));
        }
        let fuel = self.watch.fuel.checked_sub(1);
        self.watch.fuel =
            fuel.ok_or_else(|| Stop::fault("OUT_OF_FUEL", "the program has used all its fuel"))?;
        Ok(())
    }

    /// Refuses one allocation that the limit could never admit.
    pub fn require_memory(&self, bytes: usize) -> Outcome<()> {
        if bytes > self.watch.memory { Err(self.watch.out_of_memory()) } else { Ok(()) }
    }

    /// Faults if a collection has found the memory limit exceeded, and forgets it. A host calls it
    /// after each run, which may have ended before it noticed.
    #[inline]
    pub fn check_memory(&self) -> Outcome<()> {
        if !self.watch.is_out_of_memory() {
            return Ok(());
        }
        self.watch.signals.0.fetch_and(!OUT_OF_MEMORY, Ordering::Relaxed);
        Err(self.watch.out_of_memory())
    }

    /// A safe point at which a fault is possible.
    #[inline(always)]
    pub(crate) fn collect_within_limit(&mut self) -> Outcome<()> {
        if !self.heap.is_due() {
            return Ok(());
        }
        self.collect_if_due();
        // The signal stays raised: when native code meets a fault it only leaves, to run the
        // instruction again.
        if self.watch.is_out_of_memory() { Err(self.watch.out_of_memory()) } else { Ok(()) }
    }

    /// To be called after a collection.
    pub(crate) fn enforce_memory_limit(&mut self) {
        if self.heap.used_bytes() > self.watch.memory {
            self.collect(true);
            if self.heap.used_bytes() > self.watch.memory {
                self.watch.signals.raise(OUT_OF_MEMORY);
            }
        }
    }
}
