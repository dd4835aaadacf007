//! The least that hosts a script: loads one into a `Runtime` with the clocks, the environment,
//! commands and the working directory.
//!
//! The benchmarks' engine `embed` is this program.

use std::env;
use std::error::Error;

use aipo::{Config, FileLoader, Grants, Runtime};

fn main() -> Result<(), Box<dyn Error>> {
    let script = env::args_os().nth(1).ok_or("usage: host FILE")?;
    let here = vec![env::current_dir()?.canonicalize()?];
    let grants = Grants { env: true, run: true, read: here.clone(), write: here, ..Grants::clocks() };
    let config = Config { grants, standard_streams: true, ..Config::default() };
    Ok(Runtime::with_loader(&config, FileLoader).load_file(script)?)
}
