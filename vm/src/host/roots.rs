//! Finds the real path that a program's path means, and keeps it within the granted roots.
//! `runtime-js/runtime/modules/paths.js` follows the same steps.

use std::path::{Component, Path, PathBuf};

use super::Host;
use crate::fault::{Outcome, Stop};

const MAX_LINKS: u32 = 40;

impl Host {
    /// A relative path may start at the working directory or at a root, as long as it names one file.
    pub(crate) fn confined_path(&self, name: &str, writing: bool) -> Outcome<PathBuf> {
        let roots = if writing { &self.grants.write } else { &self.grants.read };
        // With nothing out of bounds the system can follow the path itself, which is much quicker.
        if !writing && !roots.is_empty() && roots.iter().all(|root| root == Path::new("/")) {
            return Ok(self.directory.as_ref().map_or_else(|| name.into(), |directory| directory.join(name)));
        }
        let within = |base: PathBuf| {
            real_path(base, Path::new(name), &mut 0)
                .filter(|real| roots.iter().any(|root| real.starts_with(root)))
        };
        let mut candidates = Vec::from_iter(self.working_directory().ok().and_then(within));
        if !writing || candidates.is_empty() {
            for path in roots.iter().filter(|root| root.parent().is_some()).cloned().filter_map(within) {
                if !candidates.contains(&path) {
                    candidates.push(path);
                }
            }
        }
        if candidates.len() > 1 && candidates.iter().any(|path| path.exists()) {
            candidates.retain(|path| path.exists());
        } else if !writing {
            candidates.truncate(1);
        }
        if candidates.len() > 1 {
            return Err(Stop::mismatch(
                "a path under one granted directory",
                format!("'{name}' under several"),
            ));
        }
        candidates
            .pop()
            .ok_or_else(|| Stop::mismatch("a path within the granted directories", format!("'{name}'")))
    }
}

/// Follows `route` from a real path to one with no `..` or link in it, whether or not that exists.
/// `None` if the links go round.
fn real_path(mut real: PathBuf, route: &Path, links: &mut u32) -> Option<PathBuf> {
    for component in route.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::Prefix(_) | Component::RootDir => real.push(component),
            Component::Normal(name) => {
                real.push(name);
                if let Ok(target) = real.read_link() {
                    *links += 1;
                    if *links > MAX_LINKS {
                        return None;
                    }
                    real.pop();
                    real = real_path(real, &target, links)?;
                }
            }
        }
    }
    Some(real)
}
