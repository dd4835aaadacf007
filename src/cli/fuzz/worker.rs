//! Runs the fuzzer's programs on the engines, in a process that the fuzzer starts.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use aipo::{Capture, Code, Config, Debugging, Error, MemoryLoader, Program, Run, Runtime};
use aipo_fuzz::{Case, Ending, Engine, Machine, Outcome};
use aipo_runtime_js::{self as js, Script, Session};
use aipo_vm::Vm;
use aipo_vm::bytecode::Instr;
use aipo_vm::native::Cause;

use crate::cli::Exit;

/// Node stops a script itself, so that it does not outlive a worker that is killed.
const NODE_PATIENCE: Duration = Duration::from_secs(20);

pub fn serve() -> io::Result<()> {
    let mut node = Session::default();
    let mut latest: Option<(Case, aipo::Result<Program>)> = None;
    aipo_fuzz::serve(|case, engine| {
        latest.take_if(|(compiled, _)| compiled != case);
        let program = match &latest.get_or_insert_with(|| (case.clone(), compile(case))).1 {
            Ok(program) => program,
            Err(error) => {
                return Outcome { ending: Ending::Rejected(error.to_string()), ..Outcome::default() };
            }
        };
        let Some(machine) = engine.machine() else { return run_on_node(program, &mut node) };
        let capture = Capture::default();
        let config = configure(machine, &capture);
        let mut unreached = None;
        let result = match engine {
            Engine::Embedded => Runtime::with_loader(&config, loader(case)).load(Case::MAIN, &case.main),
            Engine::Formatted => {
                compile(&case.formatted()).and_then(|program| Run::new(&program, &config).execute())
            }
            _ => {
                let mut run = Run::new(program, &config);
                let result = run.execute();
                unreached = (!machine.no_jit).then(|| not_reached_natively(run.vm()));
                result
            }
        };
        Outcome { stdout: capture.take(), ending: ending(result), unreached }
    })
}

/// Without Node, every program would be a finding.
pub fn require_node() -> Result<(), Exit> {
    let empty = compile(&Case::default()).map_err(|error| Exit::Usage(error.to_string()))?;
    let outcome = Session::default().run(&Script::new(empty.hir()), NODE_PATIENCE);
    outcome.map(drop).map_err(|error| Exit::Usage(format!("{error}; leave `js` out of --engines")))
}

fn loader(case: &Case) -> MemoryLoader {
    case.module.iter().fold(MemoryLoader::default(), |loader, text| loader.with(Case::MODULE, text))
}

fn compile(case: &Case) -> aipo::Result<Program> {
    Program::compile(Case::MAIN, &case.main, loader(case))
}

fn configure(machine: Machine, capture: &Capture) -> Config {
    let Machine { no_jit, jit_threshold, jit_background, fail_guards, gc_stress, is_limited } = machine;
    Config {
        no_jit,
        jit_threshold,
        fuel: is_limited.then_some(Machine::FUEL),
        max_memory: is_limited.then_some(Machine::MEMORY),
        output: capture.output(),
        debugging: Debugging { jit_background, gc_stress, fail_guards, ..Debugging::default() },
        ..Config::default()
    }
}

fn ending(result: aipo::Result<()>) -> Ending {
    match result {
        Ok(()) => Ending::Finished,
        Err(Error::Exit(status)) => Ending::Exited(status),
        Err(Error::Fault(fault)) if matches!(fault.code, Code::OutOfFuel | Code::OutOfMemory) => {
            Ending::TooCostly
        }
        Err(Error::Fault(fault)) => {
            let stack = fault.stack.iter().map(|frame| format!("{} at {}", frame.function, frame.location));
            let places = fault.location.iter().map(ToString::to_string).chain(stack).collect();
            Ending::Faulted { code: fault.code.to_string(), message: fault.message, places }
        }
        Err(other) => Ending::Rejected(other.to_string()),
    }
}

fn not_reached_natively(vm: &Vm) -> BTreeSet<String> {
    let all = Instr::NAMES.iter().copied().chain(Cause::MISSES.map(Cause::name));
    #[cfg(feature = "jit")]
    let aipo_jit::Stats { instructions, exits, .. } = aipo_jit::stats(vm);
    #[cfg(not(feature = "jit"))]
    let (instructions, exits, _) = (BTreeSet::<&str>::new(), BTreeSet::<&str>::new(), vm);
    all.filter(|name| !instructions.contains(name) && !exits.contains(name)).map(String::from).collect()
}

fn run_on_node(program: &Program, node: &mut Session) -> Outcome {
    let (stdout, ending) = match node.run(&Script::new(program.hir()), NODE_PATIENCE) {
        Ok(js::Captured { stdout, ending }) => match (ending.fault, ending.status) {
            (Some(js::Problem { code, message, .. }), _) => {
                (stdout, Ending::Faulted { code, message, places: Vec::new() })
            }
            (None, 0) => (stdout, Ending::Finished),
            (None, status) => (stdout, Ending::Exited(status)),
        },
        Err(js::Error::TimedOut) => (String::new(), Ending::Hung),
        Err(error) => (String::new(), Ending::Crashed(error.to_string())),
    };
    Outcome { stdout, ending, unreached: None }
}
