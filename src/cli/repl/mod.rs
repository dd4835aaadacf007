//! `aipo repl`. Each entry is loaded into one runtime, which keeps its definitions and its tasks.

mod editor;

use std::io::{self, IsTerminal};

use aipo::{Config, Error, FileLoader, Handle, Interrupt, Runtime};
use editor::Prompt;

use super::engine::Engine;
use super::messages::Messages;
use super::{Exit, Outcome, console};

pub fn execute(engine: &Engine) -> Outcome {
    let interrupt = Interrupt::default();
    let config = Config { interrupt: Some(interrupt.clone()), ..engine.native_config("repl")? };
    let mut runtime = Runtime::interactive(&config, FileLoader);
    let mut prompt = Prompt::open()?;
    if io::stdin().is_terminal() {
        // While the editor reads a line, it sees Ctrl-C as a key instead.
        let pressed = interrupt.clone();
        _ = ctrlc::set_handler(move || pressed.trigger());
        console::print_line(concat!(
            "Aipo ",
            env!("CARGO_PKG_VERSION"),
            ". Tab completes, and Ctrl-D leaves."
        ))?;
    }
    let outcome = converse(&mut runtime, &mut prompt, &interrupt);
    engine.stats().add(runtime.vm());
    outcome
}

fn converse(runtime: &mut Runtime, prompt: &mut Prompt, interrupt: &Interrupt) -> Outcome {
    let messages = Messages::default();
    while let Some(entry) = prompt.read(runtime.names())? {
        interrupt.reset();
        let shown = runtime.eval::<Handle>(&entry).and_then(|value| runtime.repr(&value));
        messages.show(&runtime.take_warnings());
        match shown {
            Ok(text) if text == "none" => {}
            Ok(text) => console::print_line(&text)?,
            Err(Error::Failure(message)) => console::eprint(&format!("failure: {message}\n")),
            Err(error) => match messages.fail(error) {
                Exit::Failed => {}
                exit => return Err(exit),
            },
        }
    }
    Ok(())
}
