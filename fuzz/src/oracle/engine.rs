//! The ways of running a program that must agree.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Engine {
    /// The reference.
    Interp,
    InterpGc,
    Eager,
    Warm,
    Late,
    Background,
    Guards,
    Gc,
    Limited,
    Embedded,
    Formatted,
    Js,
}

/// How an engine sets up the virtual machine.
#[derive(Clone, Copy, Default)]
pub struct Machine {
    pub no_jit: bool,
    pub jit_threshold: Option<u32>,
    pub jit_background: bool,
    pub fail_guards: Option<u32>,
    pub gc_stress: bool,
    /// Fuel and memory are limited, far above what a generated program needs.
    pub is_limited: bool,
}

impl Machine {
    pub const FUEL: u64 = 3_000_000;
    pub const MEMORY: usize = 128 << 20;
}

impl Engine {
    pub const ALL: [Engine; 12] = {
        use Engine::*;
        [Interp, InterpGc, Eager, Warm, Late, Background, Guards, Gc, Limited, Embedded, Formatted, Js]
    };

    pub fn name(self) -> &'static str {
        [
            "interp",
            "interp-gc",
            "eager",
            "warm",
            "late",
            "jit",
            "guards",
            "gc",
            "limited",
            "embedded",
            "fmt",
            "js",
        ][self as usize]
    }

    /// `None` for JavaScript.
    pub fn machine(self) -> Option<Machine> {
        let hot_after = |runs| Machine { jit_threshold: Some(runs), ..Machine::default() };
        let interpreter = Machine { no_jit: true, ..Machine::default() };
        Some(match self {
            // Shrinking makes loops that never end, and the reference runs first.
            Engine::Interp => Machine { is_limited: true, ..interpreter },
            Engine::InterpGc => Machine { gc_stress: true, ..interpreter },
            Engine::Formatted => interpreter,
            Engine::Limited => Machine { is_limited: true, ..hot_after(3) },
            Engine::Embedded => hot_after(6),
            Engine::Eager => hot_after(0),
            Engine::Warm => hot_after(2),
            Engine::Late => hot_after(13),
            Engine::Background => Machine { jit_background: true, ..hot_after(8) },
            Engine::Guards => Machine { fail_guards: Some(7), ..hot_after(5) },
            Engine::Gc => Machine { gc_stress: true, ..hot_after(4) },
            Engine::Js => return None,
        })
    }

    /// The flags that make `aipo run` this engine, as far as flags can.
    pub fn flags(self) -> String {
        let Some(machine) = self.machine() else { return "--js".to_owned() };
        let mut flags = String::from(if machine.no_jit { "--no-jit" } else { "--jit" });
        flags.extend(machine.jit_threshold.map(|runs| format!(" --jit-threshold {runs}")));
        flags.extend(machine.fail_guards.map(|period| format!(" --fail-guards {period}")));
        flags.extend(machine.jit_background.then_some(" --jit-background"));
        flags.extend(machine.gc_stress.then_some(" --gc-stress"));
        flags.extend(
            machine.is_limited.then(|| format!(" --fuel {} --max-memory {}", Machine::FUEL, Machine::MEMORY)),
        );
        flags
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Engine {
    type Err = String;

    fn from_str(name: &str) -> Result<Engine, String> {
        let found = Engine::ALL.into_iter().find(|engine| engine.name() == name);
        found.ok_or_else(|| format!("the engines are {}", Engine::ALL.map(Engine::name).join(", ")))
    }
}
