//! Finding, reading and replacing the files that commands are given.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aipo_compiler::read_source;
use walkdir::{DirEntry, WalkDir};

use super::{Exit, Outcome};

/// The usage error `cannot VERB 'PATH': REASON`.
pub fn cannot<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Exit {
    move |error| Exit::Usage(format!("cannot {verb} '{}': {error}", path.display()))
}

/// The bytes of a source file, or of standard input for `-`.
pub fn source_of(path: &Path) -> Outcome<Vec<u8>> {
    let bytes = if path == "-" { read_source(io::stdin()) } else { File::open(path).and_then(read_source) };
    bytes.map_err(cannot("read", path))
}

/// The `.aipo` files in a folder, down to a depth, in order. Hidden entries and links to folders are
/// passed over.
pub fn sources_in(folder: &Path, depth: usize) -> Outcome<Vec<PathBuf>> {
    let visible =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().filter_entry(visible) {
        let path = entry.map_err(cannot("read", folder))?.into_path();
        if path.extension().is_some_and(|extension| extension == "aipo") && path.is_file() {
            found.push(path.strip_prefix(".").map_or_else(|_| path.clone(), Path::to_owned));
        }
    }
    Ok(found)
}

/// Replaces a file's contents in one step. It keeps its permissions, and a link to it stays a link.
pub fn replace(path: &Path, contents: &str) -> Outcome {
    let write = || {
        let target = fs::canonicalize(path)?;
        let metadata = fs::metadata(&target)?;
        if !metadata.is_file() || metadata.permissions().readonly() {
            return Err(io::Error::other("it is read-only, or not a regular file"));
        }
        let mut replacement = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        replacement.write_all(contents.as_bytes())?;
        replacement.as_file().set_permissions(metadata.permissions())?;
        replacement.persist(&target)?;
        Ok(())
    };
    write().map_err(cannot("write", path))
}
