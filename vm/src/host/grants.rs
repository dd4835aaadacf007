//! Capabilities: what a host lets a program do.

use std::path::PathBuf;

use serde::Serialize;

use crate::fault::{Fault, Outcome};

/// The default grants nothing. A JavaScript bundle receives it as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Grants {
    /// `clock.wall`
    pub wall_clock: bool,
    /// `clock.monotonic`
    pub monotonic_clock: bool,
    /// `env.read`
    pub env: bool,
    /// `process.spawn`
    pub run: bool,
    /// The roots of `filesystem.read` and `filesystem.roots`. Each must be canonical, or no path
    /// will be found to lie under it.
    pub read: Vec<PathBuf>,
    /// The roots of `filesystem.write`, canonical too.
    pub write: Vec<PathBuf>,
}

impl Grants {
    /// What the command line grants without any flag.
    pub fn clocks() -> Grants {
        Grants { wall_clock: true, monotonic_clock: true, ..Grants::default() }
    }

    pub(crate) fn require(&self, operation: &str, capability: &str) -> Outcome<()> {
        let (granted, flag) = match capability {
            "clock.wall" => (self.wall_clock, None),
            "clock.monotonic" => (self.monotonic_clock, None),
            "env.read" => (self.env, Some("--allow-env")),
            "process.spawn" => (self.run, Some("--allow-run")),
            "filesystem.read" | "filesystem.roots" => (!self.read.is_empty(), Some("--allow-read[=DIR]")),
            "filesystem.write" => (!self.write.is_empty(), Some("--allow-write[=DIR]")),
            _ => (false, None),
        };
        if granted {
            return Ok(());
        }
        let message = format!(
            "operation '{operation}' requires capability '{capability}', which this host does not grant"
        );
        let mut fault = Fault::new("CAPABILITY_DENIED", message);
        fault.notes.extend(flag.map(|flag| (format!("run with {flag} to grant it"), None)));
        Err(fault.into())
    }
}
