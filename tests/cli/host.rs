//! Files, roots and the standard streams, natively and under Node, each in a scratch directory.
#![cfg(unix)]

use std::ffi::OsStr;
use std::fs;
use std::ops::Deref;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::project::{ENGINES, Project, Ran};

/// Holds `granted/{note.txt, sub/}` and `granted-not/other.txt`, and is the working directory.
struct Scratch {
    project: Project,
    engine: &'static str,
}

impl Deref for Scratch {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

fn on_each_engine(check: impl Fn(&Scratch)) {
    for engine in ENGINES {
        println!("engine {engine}");
        let files = [("granted/note.txt", "note"), ("granted-not/other.txt", "other"), ("stdin", "")];
        let scratch = Scratch { project: Project::with(&files), engine };
        fs::create_dir(scratch.path("granted/sub")).unwrap();
        check(&scratch);
    }
}

impl Scratch {
    fn link(&self, name: &str, target: impl AsRef<Path>) {
        symlink(target, self.path(name)).unwrap();
    }

    /// The program may use `show(task)`, which prints a Task's result or its Failure's message.
    fn run(&self, flags: &str, program: &str) -> Ran {
        let show = "fn show(job) { io.println(string.repr(task.wait(job)) or_else task.wait(job).message) }";
        self.write("main.aipo", format!("{program}\n{show}"));
        let mut command = self.command(&["run", self.engine, "main.aipo"]);
        command.args(flags.split_whitespace()).env("GREETING", "ola\u{301}");
        command.env("LATIN_1", OsStr::from_bytes(b"ol\xE1"));
        Ran::of(command.stdin(fs::File::open(self.path("stdin")).unwrap()))
    }

    #[track_caller]
    fn prints(&self, flags: &str, program: &str, lines: &[&str]) {
        let run = self.run(flags, program);
        assert_eq!((run.stdout.lines().collect(), run.status), (lines.to_vec(), 0), "{}", run.stderr);
    }

    #[track_caller]
    fn reports(&self, flags: &str, program: &str, text: &str) {
        println!("{program}");
        self.run(flags, program).fails(1, text);
    }
}

const BOTH: &str = "--allow-read=granted --allow-write=granted";
const OUTSIDE: &str = "[AIPO_RT_TYPE_MISMATCH]: expected a path within the granted directories";

#[test]
fn a_denial_names_its_flag() {
    on_each_engine(|scratch| {
        scratch.reports("--allow-write", r#"show(fs.list("."))"#, "--allow-read");
        scratch.reports("--allow-read", r#"show(fs.write_text("a", ""))"#, "--allow-write");
        scratch.reports("--allow-run", r#"env.has("A")"#, "--allow-env");
        scratch.reports("--allow-env", r#"sh.env("A")"#, "--allow-run");
    });
}

#[test]
fn a_root_must_be_a_directory() {
    on_each_engine(|scratch| {
        for flag in ["--allow-read=missing", "--allow-write=granted/note.txt"] {
            scratch.run(flag, "").fails(2, flag.split_once('=').unwrap().1);
        }
    });
}

#[test]
fn roots_are_real_sorted_and_distinct() {
    on_each_engine(|scratch| {
        let flags = "--allow-read=granted/sub --allow-read=granted/sub/.. --allow-read=./granted/";
        let roots = format!("[{0}, {0}/sub]", scratch.path("granted").display());
        scratch.prints(flags, "io.println(fs.roots())", &[&roots]);
        scratch.prints("-A", "io.println(fs.roots())", &["[/]"]);
    });
}

#[test]
fn a_path_may_start_at_the_working_directory_or_a_root() {
    on_each_engine(|scratch| {
        scratch.link("granted/sub/link", "../note.txt");
        let absolute = scratch.path("granted/note.txt");
        let names =
            ["note.txt", "granted/note.txt", "sub/../note.txt", "sub/link", absolute.to_str().unwrap()];
        scratch.prints(
            BOTH,
            &format!("each name in {names:?} {{ show(fs.read_text(name)) }}"),
            &["\"note\""; 5],
        );
        scratch.prints("-A", "sh.cd(\"granted\")\nshow(fs.read_text(\"note.txt\"))", &["\"note\""]);
    });
}

#[test]
fn a_path_under_several_roots_is_refused() {
    on_each_engine(|scratch| {
        let flags =
            "--allow-read=granted --allow-read=granted/sub --allow-write=granted --allow-write=granted/sub";
        scratch.prints(flags, r#"show(fs.read_text("note.txt"))"#, &["\"note\""]);
        scratch.reports(flags, r#"show(fs.write_text("new.txt", ""))"#, "'new.txt' under several");
        scratch.write("granted/sub/note.txt", "");
        scratch.reports(flags, r#"show(fs.read_text("note.txt"))"#, "'note.txt' under several");
    });
}

#[test]
fn nothing_leads_out_of_a_root() {
    on_each_engine(|scratch| {
        scratch.link("granted/folder", "../granted-not");
        scratch.link("granted/file", scratch.path("granted-not/other.txt"));
        scratch.link("granted/dangling", "../granted-not/new.txt");
        scratch.link("granted/circle", "circle");
        let absolute = scratch.path("granted-not/other.txt");
        let names =
            ["..", "../granted-not/other.txt", "folder/other.txt", "missing/../file", "dangling", "circle"];
        for name in names.into_iter().chain(absolute.to_str()) {
            scratch.reports(BOTH, &format!("let _ = fs.read_text({name:?})"), OUTSIDE);
            scratch.reports(BOTH, &format!("show(fs.write_text({name:?}, \"\"))"), OUTSIDE);
        }
        scratch.reports(BOTH, r#"show(fs.list("folder"))"#, OUTSIDE);
        scratch.reports(BOTH, r#"show(fs.exists("folder/missing"))"#, OUTSIDE);
        assert_eq!(scratch.read("granted-not/other.txt"), "other");
        assert_eq!(scratch.path("granted-not").read_dir().unwrap().count(), 1);
    });
}

#[test]
fn a_link_made_after_the_call_is_still_checked() {
    on_each_engine(|scratch| {
        let program = r#"let reading = fs.read_text("late")
            sh.run("ln", ["-s", "../granted-not/other.txt", "granted/late"])
            show(reading)"#;
        scratch.reports("--allow-read=granted --allow-run", program, OUTSIDE);
    });
}

#[test]
fn writing_replaces_a_file_and_keeps_its_permissions() {
    on_each_engine(|scratch| {
        let note = scratch.path("granted/note.txt");
        fs::set_permissions(&note, fs::Permissions::from_mode(0o640)).unwrap();
        fs::hard_link(&note, scratch.path("before")).unwrap();
        let program = r#"let writing = fs.write_text("note.txt", "日本\r\n")
            show(writing)
            show(fs.write_text("Zebra é.txt", ""))
            show(fs.list("."))
            show(fs.exists("sub"))
            show(fs.exists("missing/a"))"#;
        scratch.prints(
            BOTH,
            program,
            &["none", "none", r#"["Zebra é.txt", "note.txt", "sub"]"#, "true", "false"],
        );
        assert_eq!(
            (scratch.read("granted/note.txt"), scratch.read("before")),
            ("日本\r\n".into(), "note".into())
        );
        assert_eq!(note.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    });
}

#[test]
fn file_errors_are_failures_that_name_the_cause() {
    on_each_engine(|scratch| {
        scratch.write("granted/latin1.txt", b"ol\xE1");
        fs::File::create(scratch.path("granted/huge.txt")).unwrap().set_len(1 << 32).unwrap();
        let program = r#"each name in ["missing", "sub", "note.txt/a", "latin1.txt", "huge.txt"] {
                show(fs.read_text(name))
            }
            show(fs.write_text("missing/a", ""))
            show(fs.write_text(".", ""))
            show(fs.list("missing"))
            show(fs.list("note.txt"))"#;
        let messages = [
            "fs.read_text: file not found: missing",
            "fs.read_text: sub: not a regular file",
            "fs.read_text: note.txt/a: Not a directory (os error 20)",
            "fs.read_text: latin1.txt: not valid UTF-8",
            "fs.read_text: huge.txt: longer than the limit of 120000000 bytes",
            "fs.write_text: directory not found: missing/a",
            "fs.write_text: .: not a regular file",
            "fs.list: directory not found: missing",
            "fs.list: note.txt: Not a directory (os error 20)",
        ];
        scratch.prints(BOTH, program, &messages);
    });
}

#[test]
fn json_as_windows_saves_it_is_read() {
    on_each_engine(|scratch| {
        let saved = "\u{feff}{\r\n\t\"nome\": \"Jose\u{301}\"\r\n}";
        scratch.write("granted/saved.json", saved);
        scratch.write("stdin", saved);
        let program = r#"let text = await fs.read_text("saved.json")
            io.println([json.parse(text), json.parse(io.read_all())])"#;
        scratch.prints(BOTH, program, &["[#{nome: José}, #{nome: José}]"]);
    });
}

#[test]
fn lines_are_read_however_they_end() {
    on_each_engine(|scratch| {
        let long = "я".repeat(100_000);
        let parts: [&[u8]; 4] =
            ["\u{feff}один\r\n\r\na\rb\n".as_bytes(), b"\xFF\n", long.as_bytes(), b"\nlast"];
        scratch.write("stdin", parts.concat());
        let program = r#"repeat 4 { io.println(string.repr([io.read_line()])) }
            io.println([len(io.read_line()), io.read_line(), io.read_line()])"#;
        let bad = r#"[fail("standard input is not valid UTF-8")]"#;
        scratch.prints("", program, &[r#"["один"]"#, r#"[""]"#, r#"["a\rb"]"#, bad, "[100000, last, none]"]);
    });
}

#[test]
fn arguments_variables_errors_and_the_exit_code_pass_through() {
    on_each_engine(|scratch| {
        let program = r#"io.print([env.args(), env.get("GREETING")])
            io.eprintln(["warned", 1.0])
            env.exit(3)"#;
        let run = scratch.run("--allow-env -- -A 日本", program);
        assert_eq!(
            (run.stdout.as_str(), run.stderr.as_str(), run.status),
            ("[[-A, 日本], olá]", "[warned, 1.0]\n", 3)
        );
    });
}

#[test]
fn a_file_is_read_or_written_when_its_task_runs() {
    on_each_engine(|scratch| {
        let program = r#"let jobs = [fs.exists("a"), fs.write_text("a", "new"), fs.read_text("a"), fs.list("sub")]
            io.println([jobs.map(task.status), task.all(jobs)])"#;
        scratch.prints(BOTH, program, &["[[active, active, active, active], [false, none, new, []]]"]);
    });
}

#[test]
fn a_variable_that_is_not_unicode_is_a_failure() {
    on_each_engine(|scratch| {
        let program = r#"io.println([sh.env("GREETING"), sh.env("LATIN_1").message])"#;
        let failure = "failed to read environment variable 'LATIN_1': its value is not valid Unicode";
        scratch.prints("--allow-run", program, &[&format!("[olá, {failure}]")]);
    });
}

#[test]
fn a_removed_working_directory_is_a_failure() {
    on_each_engine(|scratch| {
        let program = r#"sh.cd("granted/sub")
            sh.run("rmdir", [sh.pwd()])
            io.println(sh.pwd().message)"#;
        let failure = "failed to get current directory: No such file or directory (os error 2)";
        scratch.prints("--allow-run", program, &[failure]);
    });
}

#[test]
fn a_command_reads_nothing_of_standard_input() {
    on_each_engine(|scratch| {
        scratch.write("stdin", "kept");
        scratch.prints("--allow-run", r#"io.println([sh.run("cat").stdout, io.read_all()])"#, &["[, kept]"]);
    });
}

#[test]
fn all_of_standard_input_must_be_utf8() {
    on_each_engine(|scratch| {
        scratch.write("stdin", b"ol\xE1");
        scratch.prints("", "io.println(io.read_all().message)", &["standard input is not valid UTF-8"]);
    });
}

#[test]
fn reading_and_diagnostics_come_after_earlier_output() {
    on_each_engine(|scratch| {
        // The input is the output, so a read sees only what has been flushed.
        scratch.write("main.aipo", "io.println(\"asked\")\nio.println([io.read_line()])\n1 // 0");
        let output = fs::File::create(scratch.path("output")).unwrap();
        let mut command = scratch.command(&["run", scratch.engine, "main.aipo"]);
        command.stdin(fs::File::open(scratch.path("output")).unwrap());
        command.stdout(output.try_clone().unwrap()).stderr(output).status().unwrap();
        let output = scratch.read("output");
        assert!(output.starts_with("asked\n[asked]\nmain.aipo:3:1: error"), "{output}");
    });
}
