//! The program that a command is given, and its way through the compiler.

use std::path::{Path, PathBuf};

use aipo::{FileLoader, Program};

use super::messages::Messages;
use super::{Exit, Outcome, files};

#[derive(clap::Args)]
pub struct Input {
    /// The program, or `-` to read it from standard input
    #[arg(required_unless_present = "eval")]
    pub file: Option<PathBuf>,
    /// Use this text as the program
    #[arg(short, long, value_name = "CODE", conflicts_with = "file", allow_hyphen_values = true)]
    pub eval: Option<String>,
    #[command(flatten)]
    pub messages: Messages,
}

impl Input {
    /// Reads and checks the program, and prints its warnings or errors.
    pub fn compile(&self) -> Outcome<Program> {
        let (name, source) = match self.file.as_deref() {
            None => (Path::new("<eval>"), self.eval.clone().unwrap_or_default().into_bytes()),
            Some(file)
                if file.extension().is_some_and(|extension| extension == "aibc" || extension == "wasm") =>
            {
                return Err(Exit::Usage(format!("'{}' is compiled; give its .aipo source", file.display())));
            }
            Some(file) => (if file == "-" { Path::new("<stdin>") } else { file }, files::source_of(file)?),
        };
        let program =
            Program::compile(name, source, FileLoader).map_err(|error| self.messages.fail(error))?;
        self.messages.show(&program.warnings());
        Ok(program)
    }
}
