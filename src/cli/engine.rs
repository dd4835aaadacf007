//! The flags that choose an engine and limit it, shared by the commands that run code.

use std::io::Write;

use aipo::{Config, Debugging, Output};

use super::capabilities::Capabilities;
use super::stats::Stats;
use super::{Exit, Outcome};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Engine")]
pub struct Engine {
    /// Compile hot code to native code (the default)
    #[arg(long, group = "which_engine")]
    jit: bool,
    /// Only interpret
    #[arg(long, group = "which_engine")]
    no_jit: bool,
    /// Compile to JavaScript, and run that with `node`
    #[arg(long, group = "which_engine", conflicts_with_all = ["fuel", "max_memory"])]
    pub js: bool,
    /// The original Aipo's name for `--no-jit`
    #[arg(long, group = "which_engine", value_parser = ["vm", "reg"], hide = true)]
    engine: Option<String>,
    /// Calls or loop iterations that make code hot; also makes compilation synchronous
    #[arg(long, value_name = "N")]
    jit_threshold: Option<u32>,
    /// Log each compilation and deoptimisation on stderr
    #[arg(long)]
    jit_log: bool,
    /// Add each compilation's code to the log
    #[cfg(feature = "jit")]
    #[arg(long, value_name = "FORM", requires = "jit_log")]
    jit_dump: Option<super::disasm::Form>,
    /// Print the JIT's counts as JSON, as the last line of stderr
    #[arg(long, conflicts_with = "js")]
    jit_stats: bool,

    /// Fault after this many calls and loop iterations
    #[arg(long, value_name = "N")]
    fuel: Option<u64>,
    /// Fault when live data exceeds this many bytes; K, M and G are powers of 1024
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<usize>,
    #[arg(long, hide = true)]
    jit_background: bool,
    #[arg(long, hide = true)]
    gc_stress: bool,
    #[arg(long, value_name = "N", hide = true)]
    fail_guards: Option<u32>,
    #[command(flatten)]
    capabilities: Capabilities,
}

impl Engine {
    /// For a command that cannot use JavaScript.
    pub fn native_config(&self, command: &str) -> Outcome<Config> {
        if self.js { Err(Exit::Usage(format!("`aipo {command}` does not take --js"))) } else { self.config() }
    }

    pub fn stats(&self) -> Stats {
        Stats::new(self.jit_stats)
    }

    pub fn config(&self) -> Outcome<Config> {
        if self.jit && !cfg!(feature = "jit") {
            return Err(Exit::Usage("this build has no JIT; use --no-jit".to_owned()));
        }
        Ok(Config {
            no_jit: self.no_jit || self.engine.is_some(),
            jit_threshold: self.jit_threshold,
            fuel: self.fuel,
            max_memory: self.max_memory,
            debugging: Debugging {
                jit_log: self.jit_log,

                #[cfg(feature = "jit")]
                dump: self.jit_dump.map(Into::into),
                jit_background: self.jit_background,
                gc_stress: self.gc_stress,
                fail_guards: self.fail_guards,
            },
            grants: self.capabilities.grants()?,
            standard_streams: true,
            ..Config::default()
        })
    }
}

fn size(text: &str) -> Result<usize, &'static str> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let scale = match unit.trim().to_uppercase().as_str() {
        "" | "B" => Some(1),
        "K" | "KB" | "KIB" => Some(1 << 10),
        "M" | "MB" | "MIB" => Some(1 << 20),
        "G" | "GB" | "GIB" => Some(1 << 30),
        _ => None,
    };
    let bytes = scale.zip(digits.parse::<usize>().ok()).and_then(|(scale, count)| count.checked_mul(scale));
    bytes.ok_or("write a whole number of bytes, such as 65536, 512K or 64M")
}

/// Makes Ctrl-C write out what the program has printed before it ends the process. Running code pays
/// nothing for it, since the handler has a thread of its own.
pub fn flush_on_ctrl_c(output: &Output) {
    let output = output.clone();
    // Without a handler, Ctrl-C still ends the process.
    _ = ctrlc::set_handler(move || {
        let (mut output, (done, flushed)) = (output.clone(), std::sync::mpsc::channel());
        std::thread::spawn(move || done.send(output.flush()));
        // A reader that has stopped reading must not keep the process alive.
        _ = flushed.recv_timeout(std::time::Duration::from_millis(500));
        std::process::exit(130);
    });
}
