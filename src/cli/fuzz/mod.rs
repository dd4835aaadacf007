//! `aipo fuzz`

mod worker;

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use aipo_fuzz::{Campaign, Engine, Finding, Totals, WorkerCommand};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Exit, Outcome, console};

#[derive(clap::Args)]
pub struct Args {
    /// The seed of the first program; each further one takes the next [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// How many programs to run
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u32,
    /// Run programs for this long instead
    #[arg(long, value_name = "SECONDS", conflicts_with = "count")]
    time: Option<u32>,
    /// What to compare with the interpreter
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "eager,warm,late,jit,guards,gc,limited,embedded,interp-gc,fmt,js"
    )]
    engines: Vec<Engine>,
    /// Where to write the programs that show a difference
    #[arg(long, value_name = "DIR", default_value = "fuzz-findings")]
    out: PathBuf,
    /// How many programs to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How long one run may take before it counts as a hang
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    patience: u32,
    /// How long to spend on making one program small
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    shrink_time: u32,
    /// Write the program of the seed to the output folder, and run nothing
    #[arg(long, requires = "seed")]
    save: bool,
    #[arg(long, hide = true)]
    worker: bool,
}

pub fn execute(args: &Args) -> Outcome {
    if args.worker {
        return worker::serve().map_err(cannot_fuzz);
    }
    let clock = || SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.subsec_nanos());
    let first = u64::from(args.seed.unwrap_or_else(clock));
    if args.save {
        let path =
            aipo_fuzz::generate(first).save(&args.out, &format!("seed_{first}")).map_err(cannot_fuzz)?;
        return console::print_line(&path.display().to_string());
    }
    if args.engines.contains(&Engine::Js) {
        worker::require_node()?;
    }
    let seconds = |count: u32| Duration::from_secs(count.into());
    let campaign = Campaign {
        worker: WorkerCommand {
            program: std::env::current_exe().map_err(cannot_fuzz)?,
            arguments: vec!["fuzz".into(), "--worker".into()],
        },
        seeds: first..args.time.map_or(first + u64::from(args.count), |_| u64::MAX),
        time: args.time.map(seconds),
        engines: args.engines.clone(),
        threads: args.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from),
        patience: seconds(args.patience),
        shrinking: seconds(args.shrink_time),
    };

    let (started, progress) = (Instant::now(), ProgressBar::new(args.time.unwrap_or(args.count).into()));
    progress.set_style(ProgressStyle::with_template("{bar:30} {msg}").expect("the template is well formed"));
    let totals = campaign.run(|totals, finding| {
        progress.set_position(if args.time.is_some() {
            started.elapsed().as_secs()
        } else {
            totals.programs
        });
        progress.set_message(format!("{} programs, {} differences", totals.programs, totals.differences));
        let Some(Finding { seed, difference, test }) = finding else { return Ok(()) };
        let path = test.save(&args.out, &format!("seed_{seed}"))?;
        let line = format!("{}: {} differs: {}", path.display(), difference.engine, difference.detail);
        // With no reader left, the files are still worth having.
        _ = progress.suspend(|| console::print_line(&line));
        Ok(())
    });
    progress.finish_and_clear();
    let totals = totals.map_err(cannot_fuzz)?;
    console::print(&summary(&totals, first, started.elapsed()))?;
    if totals.differences > 0 { Err(Exit::Failed) } else { Ok(()) }
}

fn summary(totals: &Totals, first_seed: u64, time: Duration) -> String {
    let share = |count: u64| count as f64 * 100.0 / totals.programs.max(1) as f64;
    let mut text = format!(
        "{} from seed {first_seed} in {:.1}s: {}\n{:.1}% passed check, {:.1}% ran to the end\n",
        console::counted(totals.programs as usize, "program"),
        time.as_secs_f64(),
        console::counted(totals.differences as usize, "difference"),
        share(totals.valid),
        share(totals.finished),
    );
    if let Some(unreached) = &totals.unreached {
        let names = Vec::from_iter(unreached.iter().map(String::as_str)).join(", ");
        text +=
            &format!("never reached in native code: {}\n", if names.is_empty() { "nothing" } else { &names });
    }
    text
}

fn cannot_fuzz(error: io::Error) -> Exit {
    Exit::Usage(format!("cannot go on fuzzing: {error}"))
}
