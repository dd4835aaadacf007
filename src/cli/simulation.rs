//! The flags that find and show bugs among tasks.

use std::ops::Range;
use std::path::PathBuf;

use aipo::Config;
use aipo_vm::value::MAX_INT;

#[derive(clap::Args)]
#[command(next_help_heading = "Simulation")]
pub struct Simulation {
    /// Seed `random` and --shuffle
    #[arg(long, value_name = "N", value_parser = seed, allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Run with each seed from A up to but not including B, until one fails
    #[arg(long, value_name = "A..B", value_parser = seeds, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["seed", "trace"])]
    pub seeds: Option<Range<i64>>,
    /// Pick among the runnable tasks at random
    #[arg(long)]
    shuffle: bool,
    /// Fault if the virtual clock would pass this tick
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_INT as u64))]
    max_ticks: Option<u64>,
    /// Write the run, in virtual time, as Chrome trace-event JSON
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

impl Simulation {
    pub fn configure(&self, config: Config) -> Config {
        Config {
            seed: self.seed.unwrap_or(config.seed),
            shuffle: self.shuffle,
            max_ticks: self.max_ticks,
            ..config
        }
    }
}

fn seed(text: &str) -> Result<i64, &'static str> {
    let seed = text.parse().ok().filter(|seed| (-MAX_INT..=MAX_INT).contains(seed));
    seed.ok_or("a seed is an Int, within ±9007199254740991")
}

fn seeds(text: &str) -> Result<Range<i64>, &'static str> {
    let (start, end) = text.split_once("..").ok_or("write a range, such as 0..1000")?;
    let range = seed(start)?..seed(end)?;
    if range.is_empty() { Err("the range is empty, since its end is not included") } else { Ok(range) }
}
