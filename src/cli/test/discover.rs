//! Which files hold tests.

use std::path::{Path, PathBuf};

use crate::cli::{Exit, Outcome, files};

/// Sorted, and never empty.
pub fn test_files(given: Option<&Path>) -> Outcome<Vec<PathBuf>> {
    let candidates = match given {
        Some(folder) if folder.is_dir() => files::sources_in(folder, usize::MAX)?,
        Some(file) => return Ok(vec![file.to_owned()]),
        None => {
            let (mut found, tests) = (files::sources_in(Path::new("."), 1)?, Path::new("tests"));
            if tests.is_dir() {
                found.append(&mut files::sources_in(tests, usize::MAX)?);
            }
            found
        }
    };
    let mut paths = Vec::new();
    for path in candidates {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_named_so = stem.starts_with("test_") || stem.ends_with("_test");
        if is_named_so || String::from_utf8_lossy(&files::source_of(&path)?).contains("#!test") {
            paths.push(path);
        }
    }
    if paths.is_empty() {
        let place =
            given.map_or("tests/ or this folder".to_owned(), |folder| format!("'{}'", folder.display()));
        return Err(Exit::Usage(format!(
            "no test files in {place}: one is named *_test.aipo or test_*.aipo, or contains #!test"
        )));
    }
    paths.sort();
    Ok(paths)
}
