//! `aipo run`

use aipo::{Config, Program, Run};

use super::engine::{Engine, flush_on_ctrl_c};
use super::input::Input;
use super::simulation::Simulation;
use super::trace::Trace;
use super::{Exit, Outcome, node, sweep};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub input: Input,
    /// Arguments for the program, which `env.args()` gives
    #[arg(last = true, value_name = "ARG")]
    pub arguments: Vec<String>,
    #[command(flatten)]
    pub engine: Engine,
    #[command(flatten)]
    pub simulation: Simulation,
}

pub fn execute(args: &Args) -> Outcome {
    let config = Config { arguments: args.arguments.clone(), ..args.engine.config()? };
    let config = args.simulation.configure(config);
    if args.simulation.seeds.is_some() && args.input.file.as_ref().is_some_and(|file| file == "-") {
        return Err(Exit::Usage("--seeds runs the program many times, so it needs a file or -e".to_owned()));
    }
    let program = args.input.compile()?;
    if let Some(seeds) = &args.simulation.seeds {
        return sweep::sweep(seeds);
    }
    let mut trace = args.simulation.trace.as_deref().map(Trace::create).transpose()?;
    let outcome = if args.engine.js {
        run_as_javascript(args, &program, &config, trace.as_mut())
    } else {
        run_natively(args, program, &config, trace.as_ref())
    };
    trace.map_or(Ok(()), Trace::finish).and(outcome)
}

fn run_as_javascript(args: &Args, program: &Program, config: &Config, trace: Option<&mut Trace>) -> Outcome {
    let mut settings = node::settings(config)?;
    if let Some(trace) = trace {
        settings.simulation["trace"] = trace.follow_javascript()?.to_string_lossy().into();
    }
    let finished = node::run_with(program, config, &settings)?;
    args.input.messages.show(&finished.warnings);
    finished.outcome.map_err(|error| args.input.messages.fail(error))
}

fn run_natively(args: &Args, program: Program, config: &Config, trace: Option<&Trace>) -> Outcome {
    flush_on_ctrl_c(&config.output);
    let mut run = Run::new(&program, config);
    if let Some(trace) = trace {
        trace.follow(run.vm());
    }
    let outcome = run.execute().map_err(|error| args.input.messages.fail(error));
    if matches!(outcome, Ok(()) | Err(Exit::Status(_))) {
        args.input.messages.show(&run.take_warnings());
    }
    args.engine.stats().add(run.vm());
    // The process is about to end, which frees the heap faster than a walk over it would.
    std::mem::forget((run, program));
    outcome
}
