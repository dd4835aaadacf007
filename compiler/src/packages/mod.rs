//! The packages that the nearest `aipo.toml` makes importable.

mod manifest;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::Loader;
pub use manifest::is_package_name;
use manifest::{Dependency, Manifest};

const MANIFEST: &str = "aipo.toml";

#[derive(Default)]
pub struct Packages {
    by_name: FxHashMap<String, Package>,
}

struct Package {
    /// Canonical.
    directory: PathBuf,
    entry: PathBuf,
    version: String,
    /// Its dependencies are still being resolved, so reaching it again closes a cycle.
    resolving: bool,
}

impl Packages {
    /// Resolves the graph of the nearest manifest in or above a directory, if there is one.
    pub fn find(loader: &dyn Loader, directory: &Path) -> Result<Packages, String> {
        let mut packages = Packages::default();
        let Ok(start) = loader.canonicalize(directory) else { return Ok(packages) };
        for directory in start.ancestors() {
            if let Some(root) = read_manifest(loader, directory)? {
                packages.resolve(loader, directory.to_owned(), root)?;
                break;
            }
        }
        Ok(packages)
    }

    pub fn entry(&self, name: &str) -> Option<&Path> {
        self.by_name.get(name).map(|package| package.entry.as_path())
    }

    /// Depth first, on a stack of its own because a chain of packages may be long.
    fn resolve(&mut self, loader: &dyn Loader, directory: PathBuf, root: Manifest) -> Result<(), String> {
        let mut stack = vec![self.enter(directory, root)?];
        while let Some((parent, dependencies)) = stack.last_mut() {
            let Some(Dependency { name, path, version }) = dependencies.pop() else {
                self.by_name.entry(parent.clone()).and_modify(|package| package.resolving = false);
                stack.pop();
                continue;
            };
            let problem = format!("dependency '{name}' of '{parent}'");
            let written = self.by_name[parent].directory.join(&path);
            let missing = || format!("{problem}: there is no {MANIFEST} in {}", path.display());
            let directory = loader.canonicalize(&written).map_err(|_| missing())?;
            let manifest = read_manifest(loader, &directory)?.ok_or_else(missing)?;
            if manifest.name != name {
                return Err(format!("{problem}: the package in {} is '{}'", path.display(), manifest.name));
            }
            match self.by_name.get(&name) {
                None => stack.push(self.enter(directory, manifest)?),
                Some(known) if known.directory != directory => {
                    let (first, second) = (known.directory.display(), directory.display());
                    return Err(format!("{problem}: the package is both in {first} and in {second}"));
                }
                Some(known) if known.resolving => {
                    let chain: Vec<&str> = stack.iter().map(|(name, _)| name.as_str()).collect();
                    return Err(format!("dependency cycle: {} -> {name}", chain.join(" -> ")));
                }
                Some(_) => {}
            }
            let found = &self.by_name[&name].version;
            if let Some(wanted) = version.filter(|wanted| wanted != found) {
                return Err(format!("{problem}: version {wanted} is required, but {found} was found"));
            }
        }
        Ok(())
    }

    /// Adds a package, and gives its name and the dependencies to visit, last first.
    fn enter(&mut self, directory: PathBuf, manifest: Manifest) -> Result<(String, Vec<Dependency>), String> {
        let Manifest { name, version, entry, mut dependencies } = manifest;
        dependencies.sort_by(|a, b| b.name.cmp(&a.name));
        if let Some(pair) = dependencies.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(format!("package '{name}' lists the dependency '{}' twice", pair[0].name));
        }
        let entry = directory.join(entry);
        self.by_name.insert(name.clone(), Package { directory, entry, version, resolving: true });
        Ok((name, dependencies))
    }
}

fn read_manifest(loader: &dyn Loader, directory: &Path) -> Result<Option<Manifest>, String> {
    let path = directory.join(MANIFEST);
    match loader.read(&path) {
        Ok(bytes) => {
            Manifest::parse(&bytes).map(Some).map_err(|why| format!("invalid {}: {why}", path.display()))
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}
