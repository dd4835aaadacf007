//! The entry point: compiles a file, and for an open program any number of further ones.

use std::collections::BTreeMap;
use std::path::Path;

use aipo_syntax::{Diagnostic, MAX_ERRORS, SourceMap};

use crate::graph::GraphLoader;
use crate::hindsight::Hindsight;
use crate::hir::{FuncId, GlobalId, Program, TypeId};
use crate::library::{Builtins, HostFunction};
use crate::lower::Lowerer;
use crate::tables::{Entity, Module, ModuleId, Tables};
use crate::{Library, Loader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A whole program.
    Run,
    /// A whole program that goes on, after its top-level code, to offer each `#!test` function to
    /// the primitive `test_selected`, and to run it if that says so.
    Test,
    /// Each compilation adds to the program, and its `main` gives the value of a final expression
    /// statement. A new declaration hides an earlier one from later code only.
    Open,
    /// As `Open`, but earlier code also sees a function or variable that is declared again.
    Interactive,
}

impl Mode {
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Mode::Open | Mode::Interactive)
    }
}

/// What a successful compilation gives besides the program.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub warnings: Vec<Diagnostic>,
    /// In source order. Empty except in [`Mode::Test`].
    pub tests: Vec<MarkedTest>,
}

/// A function marked `#!test`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MarkedTest {
    /// As reported: the title, or the function's name with any tag.
    pub name: String,
    pub function: String,
}

/// What a top-level name of the entry file denotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Function(FuncId),
    Variable(GlobalId),
    Type(TypeId),
}

/// Why a host function cannot have the name it was given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidHostName(String);

pub struct Compiler {
    mode: Mode,
    loader: Box<dyn Loader>,
    builtins: Builtins,
    sources: SourceMap,
    tables: Tables,
}

impl Compiler {
    pub fn new(library: Library, mode: Mode, loader: Box<dyn Loader>) -> Compiler {
        let mut sources = SourceMap::default();
        sources.add_static("<library>", library.text());
        let mut tables = Tables::default();
        tables.program.open = mode.is_open();
        tables.modules.push(Module::default());
        Compiler { mode, loader, builtins: Builtins { library, host: BTreeMap::new() }, sources, tables }
    }

    /// Compiles the contents of a file with all that it imports, and points the program's `main` at
    /// the new top-level code. The path names the file in diagnostics, and is where the search for
    /// modules and `aipo.toml` starts. On failure the program is unchanged, and the diagnostics
    /// include any warnings.
    pub fn compile(&mut self, path: &Path, bytes: &[u8]) -> Result<Compiled, Vec<Diagnostic>> {
        let mut loaded = self.tables.clone();
        let graph = GraphLoader {
            loader: &*self.loader,
            builtins: &self.builtins,
            sources: &mut self.sources,
            tables: &mut loaded,
            diagnostics: Vec::new(),
        };
        let (units, mut diagnostics) = graph.load(path, bytes)?;

        let mut hindsight = Hindsight::default();
        let lowered = loop {
            let lowered =
                Lowerer::new(self.mode, &self.builtins, &self.sources, loaded.clone(), &mut hindsight)
                    .run(&units);
            if hindsight.confirm() {
                break lowered;
            }
        };
        diagnostics.extend(lowered.diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.span.map(|span| (span.file, span.start)));
        diagnostics.dedup();
        // Showing one takes as long as its line is, and nobody reads thousands.
        let mut counts = [0, 0];
        diagnostics.retain(|diagnostic| {
            let count = &mut counts[usize::from(diagnostic.is_error())];
            *count += 1;
            *count <= MAX_ERRORS
        });
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(diagnostics);
        }
        self.tables = lowered.tables;
        Ok(Compiled { warnings: diagnostics, tests: lowered.tests })
    }

    pub fn program(&self) -> &Program {
        &self.tables.program
    }

    /// Every file read so far, those of failed compilations too.
    pub fn sources(&self) -> &SourceMap {
        &self.sources
    }

    pub fn into_parts(self) -> (Program, SourceMap) {
        (self.tables.program, self.sources)
    }

    /// Finds a name that the entry file, or code compiled before it, declares or imports.
    pub fn lookup(&self, name: &str) -> Option<Definition> {
        match self.tables.modules[ModuleId::ROOT].find(name)? {
            Entity::Function(function) => Some(Definition::Function(function)),
            Entity::Global(global) => Some(Definition::Variable(global)),
            Entity::Type(ty) => Some(Definition::Type(ty)),
            _ => None,
        }
    }

    /// For completion: the top-level and built-in names, and `module.member` for the standard
    /// modules, sorted.
    pub fn names(&self) -> Vec<String> {
        let own = self.tables.modules[ModuleId::ROOT].names();
        let mut names: Vec<String> = self.builtins.globals().map(String::from).collect();
        names.dedup();
        for module in names.clone() {
            names.extend(self.builtins.members(&module).iter().map(|member| format!("{module}.{member}")));
        }
        names.extend(own.map(|name| name.to_string()));
        names.extend(crate::lower::TYPE_VALUES.iter().map(|kind| kind.name().to_owned()));
        names.sort();
        names.dedup();
        names
    }

    /// Gives later code a built-in `name` or `module.name`, whose calls become the primitive
    /// `call_host(index, arguments)`. Without an arity it takes any number of arguments.
    pub fn declare_host_function(
        &mut self,
        name: &str,
        arity: Option<u32>,
        index: u32,
    ) -> Result<(), InvalidHostName> {
        let refuse =
            |why: &str| Err(InvalidHostName(format!("cannot declare the host function '{name}': {why}")));
        let global = name.split_once('.').map_or(name, |(module, _)| module);
        if !is_callable_path(name) || name.starts_with("__") {
            return refuse("the name must be `name` or `module.name`, and not start with `__`");
        }
        let builtins = &self.builtins;
        let is_function = |key: &str| builtins.host.contains_key(key) || builtins.library.item(key).is_some();
        let is_type = crate::lower::TYPE_VALUES.iter().any(|kind| kind.name() == global);
        if is_type || is_function(name) || is_function(global) || builtins.is_module(name) {
            return refuse("the name is taken");
        }
        self.builtins.host.insert(name.to_owned(), HostFunction { arity, index });
        // A Dict made for the module before now lacks the new member.
        self.tables.module_dicts.remove(global);
        Ok(())
    }
}

/// Whether Aipo code can write it as `name` or `module.name`.
fn is_callable_path(path: &str) -> bool {
    use aipo_syntax::ast::{ExprKind, LinkKind, Stmt, StmtKind};
    let mut diagnostics = Vec::new();
    let tree = aipo_syntax::parse(crate::LIBRARY_FILE, path, aipo_syntax::Mode::User, &mut diagnostics);
    let [Stmt { kind: StmtKind::Expr(expr), .. }] = &tree.statements[..] else { return false };
    let spelling = match &expr.kind {
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Postfix(base, links) => match (&base.kind, &links[0].kind) {
            (ExprKind::Name(module), LinkKind::Member(member)) => format!("{module}.{}", member.text),
            _ => return false,
        },
        _ => return false,
    };
    diagnostics.is_empty() && spelling == path
}
