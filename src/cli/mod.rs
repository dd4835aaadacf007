//! Reads the command line and runs one command. Each command has a file of its own.

mod build;
mod capabilities;
mod console;
mod disasm;
mod engine;
mod explain;
mod files;
mod fmt;
mod fuzz;
mod input;
mod messages;
mod new;
mod node;
mod profile;
mod repl;
mod run;
mod simulation;
mod stats;
mod sweep;
mod test;
mod trace;
mod verify;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

/// Runs, checks, tests and formats Aipo programs.
#[derive(Parser)]
#[command(name = "aipo", version, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program
    Run(run::Args),
    /// Check a program and its imports without running it
    Check(input::Input),
    /// Write a program as a JavaScript bundle
    Build(build::Args),
    /// Run a program on every engine, and compare the results
    Verify(verify::Args),
    /// Run tests
    Test(test::Args),
    /// Format source files in place
    Fmt(fmt::Args),
    /// Print the compiled form of a program
    Disasm(disasm::Args),
    /// Start an interactive session, as a bare `aipo` on a terminal does
    Repl(engine::Engine),
    /// Run a program, and report where its time goes
    Profile(profile::Args),
    /// Compare the engines on generated programs
    Fuzz(fuzz::Args),
    /// Create a package
    New(new::Args),
    /// Explain a diagnostic code, or list them all
    Explain(explain::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the version
    Version,
}

/// Why a command ends before it has succeeded.
#[derive(Debug)]
enum Exit {
    /// The program or its tests are at fault, and that has been reported. Status 1.
    Failed,
    /// The command cannot do its work, for the reason given. Status 2.
    Usage(String),
    /// Nothing is to be said: the program chose this status, or the reader closed the pipe.
    Status(u8),
}

type Outcome<T = ()> = Result<T, Exit>;

pub fn main() -> ExitCode {
    ExitCode::from(match execute(Arguments::parse().command) {
        Ok(()) => 0,
        Err(Exit::Failed) => 1,
        Err(Exit::Usage(message)) => {
            console::error(&message);
            2
        }
        Err(Exit::Status(status)) => status,
    })
}

fn execute(command: Option<Command>) -> Outcome {
    let Some(command) = command else {
        if io::stdin().is_terminal() && io::stdout().is_terminal() {
            return repl::execute(&engine::Engine::default());
        }
        Arguments::command().error(ErrorKind::MissingSubcommand, "a command is required").exit()
    };
    match command {
        Command::Run(args) => run::execute(&args),
        Command::Disasm(args) => disasm::execute(&args),
        Command::Check(input) => input.compile().map(drop),
        Command::Build(args) => build::execute(&args),
        Command::Verify(args) => verify::execute(&args),
        Command::Test(args) => test::execute(&args),
        Command::Repl(engine) => repl::execute(&engine),
        Command::Profile(args) => profile::execute(&args),
        Command::Fmt(args) => fmt::execute(&args),
        Command::Fuzz(args) => fuzz::execute(&args),
        Command::New(args) => new::execute(&args),
        Command::Explain(args) => explain::execute(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "aipo", &mut script);
            console::print(&String::from_utf8_lossy(&script))
        }
        Command::Version => console::print(&Arguments::command().render_version()),
    }
}
