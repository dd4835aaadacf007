//! The primitives of the module `sh`. The error of each is the system's text.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::primitives;
use crate::fault::Outcome;
use crate::host::{Host, read_limited};
use crate::object::{List, Str};
use crate::value::Value;
use crate::vm::Vm;

primitives![run_command, change_directory, working_directory, find_command];

fn run_command(vm: &mut Vm, program: Str, words: List) -> Outcome<Result<List, String>> {
    vm.host.flush()?;
    let mut command = Command::new(program.as_str());
    command.args(words.iter().filter_map(Value::as_str).map(|word| word.as_str().to_owned()));
    if let Some(directory) = &vm.host.directory {
        command.current_dir(directory);
    }
    Ok(match run_to_end(command) {
        Ok((code, streams)) => {
            let [output, errors] =
                streams.map(|bytes| vm.heap.text(&String::from_utf8_lossy(&bytes)).value());
            Ok(vm.heap.list(&[Value::int(code.into()), output, errors]))
        }
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(format!("its output is {error}")),
        Err(error) => Err(error.to_string()),
    })
}

/// `Command::output`, but a command that never stops writing loses its pipe instead of filling memory.
fn run_to_end(mut command: Command) -> io::Result<(i32, [Vec<u8>; 2])> {
    fn drain(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
        pipe.map_or(Ok(Vec::new()), |pipe| read_limited(pipe, 0))
    }
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let error_pipe = child.stderr.take();
    let error_reader = std::thread::Builder::new().spawn(move || drain(error_pipe))?;
    let output = drain(child.stdout.take());
    if output.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    let output = output?;
    let errors = error_reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    Ok((status.code().unwrap_or(-1), [output, errors]))
}

fn from_working_directory(host: &Host, path: &Path) -> PathBuf {
    // The system finds nothing at an empty path, whereas joining it would give the directory.
    let directory = host.directory.as_ref().filter(|_| !path.as_os_str().is_empty());
    directory.map_or_else(|| path.to_owned(), |directory| directory.join(path))
}

fn change_directory(vm: &mut Vm, name: Str) -> Result<(), String> {
    let enter = |path: PathBuf| {
        let real = path.canonicalize()?;
        // The dot makes the system check that it is a directory, and may be entered.
        real.join(".").metadata().map(|_| real)
    };
    let directory = enter(from_working_directory(&vm.host, Path::new(name.as_str())));
    vm.host.directory = Some(directory.map_err(|error| error.to_string())?);
    Ok(())
}

fn working_directory(vm: &mut Vm) -> Result<String, String> {
    let directory = vm.host.working_directory().and_then(|directory| directory.canonicalize());
    Ok(directory.map_err(|error| error.to_string())?.to_string_lossy().into_owned())
}

fn find_command(vm: &mut Vm, command: Str) -> Option<String> {
    let entries = std::env::var_os("PATH")?;
    std::env::split_paths(&entries)
        .map(|entry| format!("{}{}", entry.join("").display(), command.as_str()))
        .find(|path| from_working_directory(&vm.host, Path::new(path)).is_file())
}
