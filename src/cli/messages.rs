//! `--message-format`, and how diagnostics reach stderr.

use std::env;
use std::io::{self, IsTerminal};

use aipo::{Appearance, Code, Error, Report};

use super::{Exit, console};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Jsonl,
}

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Messages {
    /// How diagnostics are written
    #[arg(long = "message-format", value_name = "FORMAT", value_enum, default_value_t)]
    pub format: Format,
}

impl Messages {
    pub fn show(self, report: &Report) {
        if !report.diagnostics().is_empty() {
            console::eprint(&match self.format {
                Format::Human => report.render(appearance(&io::stderr())),
                Format::Jsonl => report.to_json_lines(),
            });
        }
    }

    /// Reports an error, and gives the way to end because of it.
    pub fn fail(self, error: Error) -> Exit {
        match error {
            Error::Compile(report) => {
                self.show(&report);
                Exit::Failed
            }
            Error::Fault(fault) if fault.code == Code::Output => Exit::Usage(fault.message),
            Error::Fault(fault) => {
                self.show(&fault.report);
                Exit::Failed
            }
            Error::Exit(status) => Exit::Status(status as u8),
            other => Exit::Usage(other.to_string()),
        }
    }
}

pub fn appearance(stream: &impl IsTerminal) -> Appearance {
    let setting = |name| env::var(name).unwrap_or_default().to_lowercase();
    Appearance {
        color: stream.is_terminal() && setting("NO_COLOR").is_empty() && setting("TERM") != "dumb",
        portuguese: setting("AIPO_LANG").starts_with("pt"),
    }
}
