//! Resolves names, checks and lowers to HIR, in one walk over each body.
//!
//! After an error the walk goes on with a stand-in, to report all there is. What it builds is then
//! thrown away.

mod assignments;
mod awaits;
mod calls;
mod constants;
mod constructions;
mod declarations;
mod each;
mod entry;
mod expressions;
mod functions;
mod imports;
mod intrinsics;
mod known_types;
mod limits;
mod linking;
mod matching;
mod methods;
mod names;
mod nodes;
mod postfix;
mod scopes;
mod statements;
mod temporaries;
mod types;

use aipo_syntax::ast::Ident;
use aipo_syntax::{Code, Diagnostic, SourceMap, Span};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::spelling;
use crate::graph::Unit;
use crate::hindsight::Hindsight;
use crate::hir::{Class, GlobalId, LocalId, Stmt, Symbol};
use crate::library::Builtins;
use crate::tables::{Entity, ModuleId, Tables, Variable};
use crate::{MarkedTest, Mode};
use linking::Linker;
pub use names::TYPE_VALUES;
use scopes::Scopes;

/// Where the code being lowered is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Module(ModuleId),
    Library,
}

pub struct Lowerer<'a> {
    mode: Mode,
    builtins: &'a Builtins,
    sources: &'a SourceMap,
    hindsight: &'a mut Hindsight,
    tables: Tables,
    diagnostics: Vec<Diagnostic>,
    home: Home,
    linker: Linker,
    scopes: Scopes,
    locals: SecondaryMap<LocalId, Variable>,
    /// The module variables whose declarations the top-level code has not reached yet.
    ahead: FxHashSet<GlobalId>,
    /// The types that enclosing branches have established for variables, innermost last.
    narrowed: Vec<(Entity, Class)>,
    /// The `match` statements that name every variant of an enum.
    covering: FxHashSet<Span>,
    /// The modules that each one imports, directly or not. Filled at first need.
    reachable: FxHashMap<ModuleId, FxHashSet<ModuleId>>,
    /// The fault of the first literal that is out of range, and its place.
    literal_fault: Option<(Span, Stmt)>,
    depth: usize,
}

pub struct Lowered {
    pub tables: Tables,
    pub diagnostics: Vec<Diagnostic>,
    pub tests: Vec<MarkedTest>,
}

impl<'a> Lowerer<'a> {
    pub fn new(
        mode: Mode,
        builtins: &'a Builtins,
        sources: &'a SourceMap,
        tables: Tables,
        hindsight: &'a mut Hindsight,
    ) -> Lowerer<'a> {
        Lowerer {
            mode,
            builtins,
            sources,
            hindsight,
            tables,
            diagnostics: Vec::new(),
            home: Home::Library,
            linker: Linker::default(),
            scopes: Scopes::default(),
            locals: SecondaryMap::new(),
            ahead: FxHashSet::default(),
            narrowed: Vec::new(),
            covering: FxHashSet::default(),
            reachable: FxHashMap::default(),
            literal_fault: None,
            depth: 0,
        }
    }

    /// The units come in the order in which they run.
    pub fn run(mut self, units: &[Unit]) -> Lowered {
        // A module may give a method or an invariant to a type that it imports, so no body is
        // lowered until every module is declared.
        let bodies: Vec<_> = units.iter().map(|unit| self.declare_module(unit)).collect();
        if self.mode.is_open() {
            self.link_all_hooks();
        }
        let mut steps = Vec::new();
        for (unit, bodies) in units.iter().zip(bodies) {
            self.home = Home::Module(unit.module);
            self.check_conformance(&unit.tree.items);
            steps.push(self.module_body(unit, &bodies));
            bodies.into_iter().for_each(|body| self.define(body));
        }
        let mut tests = Vec::new();
        if let (Mode::Test, Some(entry)) = (self.mode, units.last()) {
            steps.push(self.marked_tests(entry, &mut tests));
        }
        self.main(&steps);
        Lowered { tables: self.tables, diagnostics: self.diagnostics, tests }
    }

    fn in_library(&self) -> bool {
        self.home == Home::Library
    }

    fn intern(&mut self, name: &str) -> Symbol {
        self.tables.intern(name, self.in_library())
    }

    fn report(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(code, span, message));
    }

    /// Reports a name that is none of the candidates, and suggests the nearest.
    fn report_misspelt(
        &mut self,
        code: Code,
        name: &Ident,
        message: String,
        candidates: impl FnOnce(&Self) -> Vec<String>,
    ) {
        // Each search reads every candidate, and nobody reads this far down a list of errors.
        const SEARCHES: usize = 100;
        let candidates = if self.diagnostics.len() < SEARCHES { candidates(self) } else { Vec::new() };
        let diagnostic = Diagnostic::new(code, name.span, message);
        self.diagnostics.push(spelling::suggest(diagnostic, name, candidates.iter().map(String::as_str)));
    }

    fn report_redeclared(&mut self, name: &Ident, first: Option<Span>) {
        let mut diagnostic =
            Diagnostic::new(Code::Redeclared, name.span, format!("'{}' is already declared", name.text));
        diagnostic.labels.extend(first.map(|first| (first, "first declared here".to_owned())));
        self.diagnostics.push(diagnostic);
    }

    /// Runs one level of recursion, on a new stack segment if the current one is nearly full.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        // The first look at the stack's bounds is slow, and shallow programs never need it.
        const SHALLOW: usize = 16;
        self.depth += 1;
        let result = if self.depth < SHALLOW {
            work(self)
        } else {
            stacker::maybe_grow(128 << 10, 4 << 20, || work(self))
        };
        self.depth -= 1;
        result
    }
}
