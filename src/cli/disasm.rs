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
    /// Show the JIT's optimised SSA form instead, as it is without feedback
    #[arg(long, group = "form")]
    ssa: bool,
    /// Show the Cranelift IR instead
    #[arg(long, group = "form")]
    clif: bool,
    /// Show the machine code instead
    #[arg(long, group = "form")]
    asm: bool,
}

/// A form of compiled code.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Form {
    Ssa,
    Clif,
    Asm,
}

#[cfg(feature = "jit")]
impl From<Form> for aipo_jit::Dump {
    fn from(form: Form) -> Self {
        match form {
            Form::Ssa => Self::Ssa,
            Form::Clif => Self::Clif,
            Form::Asm => Self::Asm,
        }
    }
}

pub fn execute(args: &Args) -> Outcome {
    let mut run = Run::new(&args.input.compile()?, &Config::default());
    let forms = [(args.ssa, Form::Ssa), (args.clif, Form::Clif), (args.asm, Form::Asm)];
    match forms.into_iter().find(|form| form.0) {
        #[cfg(feature = "jit")]
        Some((_, form)) => return console::print(&aipo_jit::disassemble(run.vm(), form.into())),
        #[cfg(not(feature = "jit"))]
        Some(_) => return Err(super::Exit::Usage("this build has no JIT".to_owned())),
        None => {}
    }
    console::print(&run.disassemble(args.library).map_err(|error| args.input.messages.fail(error))?)
}
