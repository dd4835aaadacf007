//! Runs a program as JavaScript, and gives its outcome as the native engines do.

use std::sync::atomic::{AtomicBool, Ordering};

use aipo::{Config, Error, Fault, Program, Report};
use aipo_runtime_js::{Problem, Script, Settings, Tests};

use super::{Exit, Outcome};

pub struct Finished {
    pub outcome: aipo::Result<()>,
    pub warnings: Report,
    /// The name that each call of `test` was given.
    pub test_names: Vec<String>,
}

pub fn settings(config: &Config) -> Outcome<Settings> {
    let grants = serde_json::to_value(&config.grants)
        .map_err(|error| Exit::Usage(format!("cannot grant that folder to JavaScript: {error}")))?;
    let simulation =
        serde_json::json!({"seed": config.seed, "shuffle": config.shuffle, "maxTicks": config.max_ticks});
    Ok(Settings { grants, simulation, ..Settings::default() })
}

/// The program shares this process's standard streams.
pub fn run(program: &Program, config: &Config, tests: Option<Tests>) -> Outcome<Finished> {
    run_with(program, config, &Settings { tests, ..settings(config)? })
}

pub fn run_with(program: &Program, config: &Config, settings: &Settings) -> Outcome<Finished> {
    let ending = match Script::new(program.hir()).run(settings, &config.arguments, note_ctrl_c()) {
        Ok(ending) => ending,
        Err(aipo_runtime_js::Error::Interrupted) => return Err(Exit::Status(130)),
        Err(error) => return Err(Exit::Usage(error.to_string())),
    };
    let outcome = match (ending.fault, ending.status) {
        (Some(fault), _) => Err(Error::Fault(Box::new(Fault::new(&native(fault), program.sources())))),
        (None, 0) => Ok(()),
        (None, status) => Err(Error::Exit(status)),
    };
    let warnings: Vec<_> = ending.warnings.into_iter().map(native).collect();
    Ok(Finished {
        outcome,
        warnings: Report::of_warnings(&warnings, program.sources()),
        test_names: ending.test_names,
    })
}

/// Lets this process outlive Ctrl-C long enough to stop Node and remove the bundle. `aipo test` runs
/// many programs under the one handler that a process can have.
fn note_ctrl_c() -> &'static AtomicBool {
    static PRESSED: AtomicBool = AtomicBool::new(false);
    _ = ctrlc::set_handler(|| PRESSED.store(true, Ordering::Relaxed));
    &PRESSED
}

fn native(Problem { code, message, span, stack, notes }: Problem) -> aipo_vm::Fault {
    let stack = stack.into_iter().map(|(function, span)| aipo_vm::Activation { function, span }).collect();
    aipo_vm::Fault { code, message, span, stack, notes }
}
