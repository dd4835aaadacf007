//! `aipo disasm`

use aipo::{Config, Run};

use super::input::Input;
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Also show the library functions that the program uses
    #[arg(long)]
    library: bool,
}

pub fn execute(args: &Args) -> Outcome {
    let mut run = Run::new(&args.input.compile()?, &Config::default());
    console::print(&run.disassemble(args.library).map_err(|error| args.input.messages.fail(error))?)
}
