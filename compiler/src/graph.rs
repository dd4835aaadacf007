//! Finds, reads and parses the modules that a file imports, directly or not.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use aipo_syntax::ast::{self, Ident, ItemKind};
use aipo_syntax::{Code, Diagnostic, FileId, Mode, SourceMap, Span};
use rustc_hash::FxHashMap;

use crate::Loader;
use crate::library::Builtins;
use crate::packages::Packages;
use crate::tables::{Module, ModuleId, Tables};

/// A parsed file whose items are not declared yet.
pub struct Unit {
    pub module: ModuleId,
    pub file: FileId,
    pub tree: ast::File,
    /// The module of each `import` item, in order.
    pub imports: Vec<ModuleId>,
}

pub struct GraphLoader<'a> {
    pub loader: &'a dyn Loader,
    pub builtins: &'a Builtins,
    pub sources: &'a mut SourceMap,
    pub tables: &'a mut Tables,
    pub diagnostics: Vec<Diagnostic>,
}

/// A file whose imports are being followed.
struct Visit {
    unit: Unit,
    path: PathBuf,
    next_item: usize,
}

impl GraphLoader<'_> {
    /// The new modules in the order in which they run, the entry file last, and any warnings.
    pub fn load(
        mut self,
        path: &Path,
        bytes: &[u8],
    ) -> Result<(Vec<Unit>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let entry = self.parse(ModuleId::ROOT, path.to_owned(), bytes.to_owned());
        let mut units = Vec::new();
        if !self.failed() {
            match Packages::find(self.loader, directory_of(path)) {
                Ok(packages) => units = self.follow_imports(entry, &packages),
                Err(message) => {
                    self.diagnostics.push(Diagnostic::new(Code::PackageResolution, None, message))
                }
            }
        }
        if self.failed() { Err(self.diagnostics) } else { Ok((units, self.diagnostics)) }
    }

    fn failed(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Depth first, on a stack of its own because a chain of imports may be long.
    fn follow_imports(&mut self, entry: Visit, packages: &Packages) -> Vec<Unit> {
        let has_imports =
            entry.unit.tree.items.iter().any(|item| matches!(item.kind, ItemKind::Import { .. }));
        let entry_path = has_imports.then(|| self.loader.canonicalize(&entry.path).ok()).flatten();
        let mut depths = FxHashMap::from_iter([(ModuleId::ROOT, 0)]);
        let (mut stack, mut units) = (vec![entry], Vec::new());
        while let Some(visit) = stack.last_mut() {
            let Some(item) = visit.unit.tree.items.get(visit.next_item) else {
                depths.remove(&visit.unit.module);
                units.extend(stack.pop().map(|visit| visit.unit));
                continue;
            };
            visit.next_item += 1;
            let ItemKind::Import { path: name, .. } = &item.kind else { continue };
            let span = name[0].span.to(name[name.len() - 1].span);
            let Some((path, bytes)) = self.read(name, span, directory_of(&visit.path), packages) else {
                continue;
            };

            let canonical = self.loader.canonicalize(&path).unwrap_or_else(|_| path.clone());
            let is_entry = entry_path.as_ref() == Some(&canonical);
            let known =
                if is_entry { Some(ModuleId::ROOT) } else { self.tables.loaded.get(&canonical).copied() };
            let module = known.unwrap_or_else(|| self.tables.modules.push(Module::default()));
            visit.unit.imports.push(module);
            if known.is_none() {
                self.tables.loaded.insert(canonical, module);
                depths.insert(module, stack.len());
                stack.push(self.parse(module, path, bytes));
            } else if let Some(&depth) = depths.get(&module) {
                self.diagnostics.push(cycle(&stack[depth..], span));
            }
        }
        units
    }

    fn parse(&mut self, module: ModuleId, path: PathBuf, bytes: Vec<u8>) -> Visit {
        let mut unit =
            Unit { module, file: FileId::default(), tree: ast::File::default(), imports: Vec::new() };
        match self.sources.add_bytes(path.display().to_string(), bytes) {
            Ok(file) => {
                unit.file = file;
                unit.tree =
                    aipo_syntax::parse(file, &self.sources[file].text, Mode::User, &mut self.diagnostics);
            }
            Err(diagnostic) => self.diagnostics.push(diagnostic),
        }
        Visit { unit, path, next_item: 0 }
    }

    fn read(
        &mut self,
        name: &[Ident],
        span: Span,
        directory: &Path,
        packages: &Packages,
    ) -> Option<(PathBuf, Vec<u8>)> {
        let segments: Vec<&str> = name.iter().map(|segment| segment.text.as_str()).collect();
        let name = segments.join(".");
        let mut candidates = match packages.entry(&name) {
            Some(entry) => vec![entry.to_owned()],
            None => [&name, &segments.join("/")].map(|stem| directory.join(format!("{stem}.aipo"))).to_vec(),
        };
        candidates.dedup();

        let mut diagnostic =
            Diagnostic::new(Code::UnknownModule, span, format!("cannot find the module '{name}'"));
        for path in candidates {
            let note = match self.loader.read(&path) {
                Ok(bytes) => return Some((path, bytes)),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    format!("there is no {}", path.display())
                }
                Err(error) => format!("cannot read {}: {error}", path.display()),
            };
            diagnostic = diagnostic.with_note(note);
        }
        if self.builtins.is_module(&name) {
            diagnostic = diagnostic.with_note(format!("'{name}' is built in: use it without an import"));
        }
        self.diagnostics.push(diagnostic);
        None
    }
}

fn directory_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

fn cycle(members: &[Visit], span: Span) -> Diagnostic {
    const SHOWN: usize = 8;
    let name = |visit: &Visit| visit.path.display().to_string();
    let mut names: Vec<String> = members.iter().take(SHOWN).map(name).collect();
    names.extend((members.len() > SHOWN).then(|| "...".to_owned()));
    names.push(name(&members[0]));
    Diagnostic::new(Code::ImportCycle, span, format!("import cycle: {}", names.join(" -> ")))
        .with_note("move what these modules share into one that imports none of them")
}
