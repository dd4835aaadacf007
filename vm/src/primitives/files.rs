//! The primitives of the module `fs`. Each gives `none` for what is missing, and other errors as a Failure.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::primitives;
use crate::fault::Outcome;
use crate::heap::Heap;
use crate::host::{read_limited, without_byte_order_mark};
use crate::object::{List, Str};
use crate::vm::Vm;

primitives![file_roots, confine, path_exists, list_directory, read_file, write_file];

type FileOutcome<T> = Outcome<Result<Option<T>, String>>;

fn with_file<T>(
    vm: &mut Vm,
    name: Str,
    writing: bool,
    operation: impl FnOnce(&mut Heap, &Path) -> io::Result<T>,
) -> FileOutcome<T> {
    let path = vm.host.confined_path(name.as_str(), writing)?;
    Ok(match operation(&mut vm.heap, &path) {
        Ok(result) => Ok(Some(result)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.to_string()),
    })
}

/// Opening a pipe could wait for ever, and renaming over a device would destroy it.
fn regular(metadata: fs::Metadata) -> io::Result<fs::Metadata> {
    if metadata.is_file() { Ok(metadata) } else { Err(io::Error::other("not a regular file")) }
}

fn file_roots(vm: &mut Vm) -> List {
    let roots: Vec<_> =
        vm.host.grants.read.iter().map(|root| vm.heap.text(&root.to_string_lossy()).value()).collect();
    vm.heap.list(&roots)
}

fn confine(vm: &mut Vm, name: Str, writing: bool) -> Outcome<()> {
    vm.host.confined_path(name.as_str(), writing).map(drop)
}

fn path_exists(vm: &mut Vm, name: Str) -> Outcome<bool> {
    Ok(vm.host.confined_path(name.as_str(), false)?.exists())
}

fn list_directory(vm: &mut Vm, name: Str) -> FileOutcome<List> {
    with_file(vm, name, false, |heap, path| {
        let names = heap.list(&[]);
        for entry in path.read_dir()? {
            let name = heap.text(&entry?.file_name().to_string_lossy());
            names.push(heap, name.value());
        }
        Ok(names)
    })
}

fn read_file(vm: &mut Vm, name: Str) -> FileOutcome<Str> {
    with_file(vm, name, false, |heap, path| {
        let size = regular(path.metadata()?)?.len();
        let bytes = read_limited(File::open(path)?, size)?;
        let text = simdutf8::basic::from_utf8(&bytes).map_err(|_| io::Error::other("not valid UTF-8"))?;
        Ok(heap.text(without_byte_order_mark(text)))
    })
}

/// Writes beside the file and then renames, so that no reader sees half of it.
fn write_file(vm: &mut Vm, name: Str, text: Str) -> FileOutcome<bool> {
    with_file(vm, name, true, |_, path| {
        let old = path.metadata().ok().map(regular).transpose()?;
        if old.is_some() {
            // Renaming would replace even a file that the user may not write.
            fs::OpenOptions::new().write(true).open(path)?;
        }
        let directory = path.parent().unwrap_or(path);
        let mut draft = tempfile::Builder::new().make_in(directory, |draft| File::create_new(draft))?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file_mut().write_all(text.as_str().as_bytes())?;
        fs::rename(draft.path(), path)?;
        draft.disable_cleanup(true);
        Ok(true)
    })
}
