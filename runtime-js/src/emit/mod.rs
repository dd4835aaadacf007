//! Writes a program as JavaScript, guided by its analysis.
//!
//! Translating an expression gives a [`Value`], and may first write statements. It gives `None` if
//! control never gets past it. Functions, types and constants are declared on first use, so only
//! what is reachable is written. The text comes without indentation, and with the markers of
//! [`crate::layout`].

mod calls;
mod control;
mod declarations;
mod expressions;
mod functions;
mod indexing;
mod loops;
mod members;
mod names;
mod operands;
mod operators;
mod primitives;
mod statements;
mod tasks;
mod type_tests;
mod value;

use std::collections::VecDeque;

use aipo_compiler::hir::{FuncId, Program};
use aipo_syntax::Span;
use rustc_hash::FxHashMap;

use crate::analysis::{Analysis, Facts, InstanceId};
use crate::layout::{Site, marker};
use declarations::Declared;
use functions::{Function, Variables};
use names::Names;
pub use names::quote;

#[derive(Default)]
pub struct Emitted {
    /// The body of a function that runs the program.
    pub code: String,
    pub sites: Vec<Site>,
    pub needs_stack: bool,
}

struct Emitter<'a, 'p> {
    program: &'p Program,
    analysis: &'a Analysis<'p>,
    names: Names,
    declared: FxHashMap<Declared, String>,
    /// Library functions by their text, so that instances which came out alike are written once.
    by_text: FxHashMap<String, String>,
    /// Functions that have a name but no text yet, and whether each runs just once.
    pending: VecDeque<(InstanceId, String, bool)>,
    constants: String,
    functions: String,
    sites: Vec<Site>,
    /// Some function has so many variables that even one frame of it needs a large stack.
    has_large_frame: bool,
    variables: Variables,
    function: Function<'p>,
}

pub fn emit(program: &Program, main: FuncId) -> Emitted {
    let analysis = Analysis::of(program, main);
    let mut emitter = Emitter {
        program,
        analysis: &analysis,
        names: Names::new('$'),
        declared: FxHashMap::default(),
        by_text: FxHashMap::default(),
        pending: VecDeque::new(),
        constants: String::new(),
        functions: String::new(),
        sites: Vec::new(),
        has_large_frame: false,
        variables: Variables::default(),
        function: Function::new(analysis.main),
    };
    emitter.function.loops.runs_once = true;
    let main = emitter.function_name(analysis.main);
    while let Some((instance, name, runs_once)) = emitter.pending.pop_front() {
        let (text, _) = emitter.top_level_function(instance, runs_once);
        emitter.declare_function(instance, &name, &text);
    }
    let start =
        match (emitter.is_generator(analysis.main), analysis.instances[analysis.main].traits.uses_tasks) {
            (true, _) => format!("runTasks({main}(0));"),
            (false, true) => format!("runTasks(new CallFrame({main}, []));"),
            (false, false) => format!("{main}(0);"),
        };
    Emitted {
        code: format!("{}{}\n{start}\n", emitter.constants, emitter.functions),
        sites: emitter.sites,
        needs_stack: emitter.has_large_frame
            || analysis.instances.values().any(|instance| instance.traits.needs_stack),
    }
}

impl<'a> Emitter<'a, '_> {
    fn facts(&self) -> &'a Facts {
        &self.analysis.instances[self.function.activation.instance].facts
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.function.code.push_str(text.as_ref());
        self.function.code.push('\n');
    }

    /// Where code at a span is reported: there, or in library code at the call that was inlined.
    fn site(&self, span: Span) -> Option<Site> {
        let activation = &self.function.activation;
        let function = self.analysis.instances[activation.instance].function;
        if self.is_library(activation.instance) { activation.call } else { Some(Site { span, function }) }
    }

    /// A marker for the code that follows it. V8 places a call at the name of what it calls.
    fn at(&mut self, span: Span) -> String {
        let Some(site) = self.site(span) else { return String::new() };
        self.sites.push(site);
        marker(self.sites.len() - 1)
    }
}
