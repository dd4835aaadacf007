//! `aipo run`

use aipo::{Config, Run};

use super::engine::{Engine, flush_on_ctrl_c};
use super::input::Input;
use super::{Outcome, node};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Arguments for the program, which `env.args()` gives
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,
    #[command(flatten)]
    engine: Engine,
}

pub fn execute(args: &Args) -> Outcome {
    let config = Config { arguments: args.arguments.clone(), ..args.engine.config()? };
    let program = args.input.compile()?;
    if args.engine.js {
        let finished = node::run(&program, &config, None)?;
        args.input.messages.show(&finished.warnings);
        return finished.outcome.map_err(|error| args.input.messages.fail(error));
    }
    flush_on_ctrl_c(&config.output);
    let mut run = Run::new(&program, &config);
    let outcome = run.execute().map_err(|error| args.input.messages.fail(error));
    if outcome.is_ok() {
        args.input.messages.show(&run.take_warnings());
    }
    // The process is about to end, which frees the heap faster than a walk over it would.
    std::mem::forget((run, program));
    outcome
}
