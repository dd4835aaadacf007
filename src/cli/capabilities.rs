//! The flags that let a program reach outside itself.

use std::path::PathBuf;

use aipo::Grants;

use super::Outcome;
use super::files::cannot;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Capabilities")]
pub struct Capabilities {
    /// Allow reading files under DIR, or anywhere
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = "/")]
    allow_read: Vec<PathBuf>,
    /// Allow writing files under DIR, or anywhere
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = "/")]
    allow_write: Vec<PathBuf>,
    /// Allow reading environment variables
    #[arg(long)]
    allow_env: bool,
    /// Allow running other programs
    #[arg(long)]
    allow_run: bool,
    /// Allow all of these
    #[arg(short = 'A', long)]
    allow_all: bool,
}

impl Capabilities {
    pub fn grants(&self) -> Outcome<Grants> {
        Ok(Grants {
            env: self.allow_env || self.allow_all,
            run: self.allow_run || self.allow_all,
            read: self.roots(&self.allow_read)?,
            write: self.roots(&self.allow_write)?,
            ..Grants::clocks()
        })
    }

    fn roots(&self, given: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
        let everywhere = self.allow_all.then(|| PathBuf::from("/"));
        let root =
            |folder: &PathBuf| folder.join(".").canonicalize().map_err(cannot("grant the folder", folder));
        given.iter().chain(&everywhere).map(root).collect()
    }
}
