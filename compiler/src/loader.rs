//! Where the text of imported modules and manifests comes from.

use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use aipo_syntax::MAX_SOURCE_BYTES;
use rustc_hash::FxHashMap;

/// The files that a program may import. The compiler reads nothing by any other means.
pub trait Loader {
    /// The contents of a file. [`io::ErrorKind::NotFound`] makes the compiler try its next candidate.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The one name of a file or directory that may have several. By default `.` and `..` are
    /// removed from the text of the path.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(without_dots(path))
    }
}

/// Reads the file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileLoader;

impl Loader for FileLoader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Reading a pipe or a device might never end.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        read_source(fs::File::open(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(Path::new(".").join(path))
    }
}

/// Reads to the end, unless there is more than a source file may hold.
pub fn read_source(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 << 10);
    if input.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_SOURCE_BYTES {
        return Err(io::Error::other(format!("a source file may be at most {} MiB", MAX_SOURCE_BYTES >> 20)));
    }
    Ok(bytes)
}

/// Holds files in memory. An empty one allows no imports.
#[derive(Clone, Debug, Default)]
pub struct MemoryLoader {
    files: FxHashMap<PathBuf, String>,
}

impl MemoryLoader {
    /// Adds a file, such as `shapes.aipo` for `import shapes`.
    #[must_use]
    pub fn with(mut self, path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        self.files.insert(without_dots(path.as_ref()), text.into());
        self
    }
}

impl Loader for MemoryLoader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let text = self.files.get(&without_dots(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(text.clone().into_bytes())
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => {
                plain.pop();
            }
            other => plain.push(other),
        }
    }
    plain
}
