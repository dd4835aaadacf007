//! A whole program, compiled once to be run any number of times.

use std::path::Path;
use std::sync::Arc;

use aipo_compiler::{Compiled, Compiler, Loader, MarkedTest, Mode, hir};
use aipo_syntax::SourceMap;

use crate::{Error, Report, Result};

/// A checked program with all its imports. It is cheap to clone, and threads may share it.
///
/// Nothing can be added to it, which lets the compilers assume more about it than about code that a
/// host calls into.
#[derive(Clone)]
pub struct Program {
    hir: Arc<hir::Program>,
    sources: SourceMap,
    compiled: Arc<Compiled>,
}

impl Program {
    /// Compiles the contents of a file. The path names it in diagnostics, and is where the loader's
    /// search for imports and `aipo.toml` starts.
    pub fn compile(
        path: impl AsRef<Path>,
        source: impl AsRef<[u8]>,
        loader: impl Loader + 'static,
    ) -> Result<Program> {
        Program::compile_as(Mode::Run, path.as_ref(), source.as_ref(), Box::new(loader))
    }

    /// As [`Program::compile`], but the program goes on to offer its `#!test` functions.
    #[doc(hidden)]
    pub fn compile_tests(path: &Path, source: &[u8], loader: impl Loader + 'static) -> Result<Program> {
        Program::compile_as(Mode::Test, path, source, Box::new(loader))
    }

    fn compile_as(mode: Mode, path: &Path, source: &[u8], loader: Box<dyn Loader>) -> Result<Program> {
        let mut compiler = Compiler::new(aipo_stdlib::LIBRARY, mode, loader);
        let compiled = Arc::new(compile(&mut compiler, path, source)?);
        let (hir, sources) = compiler.into_parts();
        Ok(Program { hir: Arc::new(hir), sources, compiled })
    }

    pub fn warnings(&self) -> Report {
        Report::new(self.compiled.warnings.clone(), &self.sources)
    }

    #[doc(hidden)]
    pub fn marked_tests(&self) -> &[MarkedTest] {
        &self.compiled.tests
    }

    #[doc(hidden)]
    pub fn hir(&self) -> &Arc<hir::Program> {
        &self.hir
    }

    #[doc(hidden)]
    pub fn sources(&self) -> &SourceMap {
        &self.sources
    }
}

pub(crate) fn compile(compiler: &mut Compiler, path: &Path, source: &[u8]) -> Result<Compiled> {
    with_room_for_trees(|| compiler.compile(path, source))
        .map_err(|diagnostics| Error::Compile(Report::new(diagnostics, compiler.sources())))
}

/// Walks over trees recurse as deep as source may nest, which a host's thread may have no room for.
pub(crate) fn with_room_for_trees<T>(walk: impl FnOnce() -> T) -> T {
    const ROOM: usize = 1 << 20;
    stacker::maybe_grow(ROOM, 4 * ROOM, walk)
}
