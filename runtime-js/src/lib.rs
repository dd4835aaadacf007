//! Aipo's JavaScript back end.
//!
//! A [`Script`] is a program as JavaScript. It can be written as a bundle or a page, run in a Node
//! process of its own, or run as one of many in a [`Session`].

#![forbid(unsafe_code)]

mod analysis;
mod bundle;
mod emit;
mod ending;
mod layout;
mod link;
mod node;
mod session;
mod source_map;

use aipo_compiler::hir::Program;
use serde::Serialize;

pub use bundle::PACKAGE_JSON;
pub use ending::{Ending, Problem};
pub use node::Error;
pub use session::{Captured, Session};

/// A program as JavaScript, with the part of the runtime that it needs.
pub struct Script<'p> {
    program: &'p Program,
    /// Declares the function `program`, which takes the runtime from a variable `runtime`. Its
    /// first line is empty, for the code that provides that.
    code: String,
    mappings: Vec<layout::Mapping>,
    runtime_names: Vec<&'static str>,
    needs_stack: bool,
}

/// What a script is allowed and how its tasks are run, as `runtime/core/host.js` describes.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Settings {
    pub grants: serde_json::Value,
    pub simulation: serde_json::Value,
    pub tests: Option<Tests>,
}

/// Runs a script as `aipo test` does.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tests {
    /// Which call of `test` runs its body, counting from 0.
    pub selected: Option<usize>,
    /// Starts empty.
    pub names: Vec<String>,
}

impl<'p> Script<'p> {
    /// Translates a whole program. The same program always gives the same text.
    pub fn new(program: &'p Program) -> Self {
        let emitted = program.main.map(|main| emit::emit(program, main)).unwrap_or_default();
        let runtime_names = link::names_used_by(&emitted.code);
        let imports: String =
            runtime_names.chunks(6).map(|names| format!("{},\n", names.join(", "))).collect();
        let whole =
            format!("\nfunction program() {{\nconst {{\n{imports}}} = runtime;\n\n{}}}\n", emitted.code);
        let (code, mappings) = layout::lay_out(&whole, &emitted.sites);
        Script { program, code, mappings, runtime_names, needs_stack: emitted.needs_stack }
    }

    /// Declares `runtime`, with what the program uses and one more function to start it with.
    fn runtime(&self, starter: &str) -> String {
        let names: Vec<&str> = self.runtime_names.iter().copied().chain([starter]).collect();
        format!(
            "{}\nconst runtime = {{ {} }};\n",
            link::declarations(names.iter().copied()),
            names.join(", ")
        )
    }
}

/// Runs a step of a recursion whose depth follows the program's nesting and calls.
fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
