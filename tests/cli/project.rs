//! A temporary folder in which a test writes files and runs the command.

use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

pub const NATIVE_ENGINES: [&str; 3] = ["--no-jit", "--jit", "--jit-threshold=0"];
pub const ENGINES: [&str; 4] = ["--no-jit", "--jit", "--jit-threshold=0", "--js"];

pub struct Project {
    folder: tempfile::TempDir,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project { folder: tempfile::tempdir().unwrap() };
        for (name, contents) in files {
            project.write(name, contents);
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Its home is the project, so that it leaves nothing behind.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aipo"));
        command.args(arguments).current_dir(self.path("")).env("HOME", self.path("")).env_remove("AIPO_LANG");
        command
    }

    /// Starts the command on a pseudo-terminal.
    #[cfg(unix)]
    pub fn terminal(&self, arguments: &[&str]) -> rexpect::session::PtySession {
        let mut command = self.command(arguments);
        command.env("TERM", "xterm").env_remove("NO_COLOR");
        rexpect::session::spawn_command(command, Some(60_000)).unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Ran {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        Ran::of(self.command(arguments).stdin(stdin))
    }
}

/// Runs the command in an empty folder.
pub fn aipo(arguments: &[&str]) -> Ran {
    Project::with(&[]).run(arguments)
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let status = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
        Ran { status, stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(&self, stdout: &str) {
        assert_eq!((self.status, self.stdout.as_str(), self.stderr.as_str()), (0, stdout, ""));
    }

    #[track_caller]
    pub fn fails(&self, status: i32, complaint: &str) {
        assert!(
            self.status == status && self.stderr.contains(complaint),
            "wanted {status}, {complaint:?}: {self:#?}"
        );
    }
}
