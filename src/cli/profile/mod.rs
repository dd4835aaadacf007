//! `aipo profile`: runs a program, and samples its call stack about once a millisecond.
//!
//! A timer thread raises a signal, and the running code hands over its stack at its next call or loop
//! iteration, whether it is native, inlined or interpreted.

mod samples;
mod views;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use aipo::{Config, Interrupt, Run};
use samples::Samples;

use super::files::cannot;
use super::{Exit, Outcome, console, run};

const INTERVAL: Duration = Duration::from_millis(1);
/// A stack takes about this long per frame to record. Waiting that much more keeps the cost small.
const PAUSE_PER_FRAME: Duration = Duration::from_micros(1);

#[derive(clap::Args)]
pub struct Args {
    /// Also write a flame graph
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// How many rows each table has
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    #[command(flatten)]
    run: run::Args,
}

/// Ctrl-C or a fault ends the program early, and the profile so far is still reported.
pub fn execute(args: &Args) -> Outcome {
    let run::Args { input, arguments, engine, simulation } = &args.run;
    if simulation.seeds.is_some() || simulation.trace.is_some() {
        return Err(Exit::Usage("`aipo profile` does not take --seeds or --trace".to_owned()));
    }
    let interrupt = Interrupt::default();
    let config = Config {
        arguments: arguments.clone(),
        interrupt: Some(interrupt.clone()),
        ..simulation.configure(engine.native_config("profile")?)
    };
    let program = input.compile()?;
    let pressed = interrupt.clone();
    _ = ctrlc::set_handler(move || pressed.trigger());

    let mut run = Run::new(&program, &config);
    let samples = start_sampling(&mut run, interrupt);
    let started = Instant::now();
    let outcome = run.execute().map_err(|error| input.messages.fail(error));
    engine.stats().add(run.vm());
    let (took, samples) = (started.elapsed(), samples.borrow());

    console::print(&views::tables(&samples, program.sources(), took, args.top))?;
    if let Some(path) = args.svg.as_ref().filter(|_| samples.count > 0) {
        let title = input.file.as_ref().map_or("aipo".into(), |file| file.to_string_lossy());
        let graph = views::flame_graph(&samples, program.sources(), &title);
        graph.and_then(|graph| fs::write(path, graph)).map_err(cannot("write", path))?;
        console::print_line(&format!("\nwrote the flame graph to {}", path.display()))?;
    }
    outcome
}

/// The timer waits for each sample to be taken before it asks for the next, and ends with the run.
fn start_sampling(run: &mut Run, interrupt: Interrupt) -> Rc<RefCell<Samples>> {
    let (taken, pauses) = mpsc::channel();
    thread::spawn(move || {
        for pause in std::iter::once(INTERVAL).chain(pauses) {
            thread::sleep(pause);
            interrupt.signals().sample();
        }
    });
    let samples = Rc::new(RefCell::new(Samples::default()));
    let (collected, mut since) = (samples.clone(), Instant::now());
    run.vm().set_sampler(move |stack| {
        // A sample weighs the time since the last, so one long built-in call counts in full.
        collected.borrow_mut().add(stack, since.elapsed());
        since = Instant::now();
        _ = taken.send(INTERVAL + PAUSE_PER_FRAME * stack.len() as u32);
    });
    samples
}
