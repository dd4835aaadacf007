//! `aipo run` and `aipo disasm`: inputs, faults, and the ways that output can end.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::project::{ENGINES, Project, Ran, aipo};

#[test]
fn a_program_comes_from_a_file_stdin_or_the_command_line() {
    let program = "io.println(env.args())";
    let project = Project::with(&[("a.aipo", program)]);
    project.run(&["run", "--engine=vm", "a.aipo", "--", "--jit", "é"]).succeeds("[--jit, é]\n");
    project.run_with_input(&["run", "-", "--engine", "reg"], program).succeeds("[]\n");
    project.run(&["run", "-e", program]).succeeds("[]\n");
}

#[test]
fn flags_that_do_not_fit_are_usage_errors() {
    for flags in
        [&["--jit", "--no-jit"][..], &["--js", "--fuel=1"], &["--max-memory=lots"], &["--allow-read=absent"]]
    {
        aipo(&[&["run", "-e", "1"], flags].concat()).fails(2, "error: ");
    }
    aipo(&["run", "absent.aipo"]).fails(2, "cannot read 'absent.aipo'");
}

#[test]
fn a_fault_keeps_the_output_and_shows_the_stack() {
    let project =
        Project::with(&[("a.aipo", "fn share(n) {\n    return 6 // n\n}\nio.println(share(2))\nshare(0)\n")]);
    let stderr =
        "a.aipo:2:12: error: [AIPO_RT_DIV_ZERO] runtime fault [AIPO_RT_DIV_ZERO]: division or modulo by zero
  |
2 |     return 6 // n
  |            ^^^^^^
  = note: in share at a.aipo:2:12
  = note: in <top level> at a.aipo:5:1
";
    for engine in ENGINES {
        let expected = Ran { status: 1, stdout: "3\n".to_owned(), stderr: stderr.to_owned() };
        assert_eq!(project.run(&["run", engine, "a.aipo"]), expected, "{engine}");
        project
            .run(&["run", engine, "a.aipo", "--message-format=jsonl"])
            .fails(1, r#""notes":["in share at a.aipo:2:12","#);
    }
}

#[test]
fn endless_recursion_is_a_fault_with_a_short_stack() {
    for engine in ENGINES {
        let ran = aipo(&["run", engine, "-e", "fn f(n) { return f(n + 1) + 1 }\nf(0)"]);
        ran.fails(1, "call depth limit 100000 exceeded");
        assert!(ran.stderr.lines().count() < 30, "{engine}");
    }
}

#[test]
fn the_program_chooses_its_exit_status() {
    let ran = aipo(&["run", "-e", "io.print(1) io.eprintln(2) env.exit(7)"]);
    assert_eq!(ran, Ran { status: 7, stdout: "1".to_owned(), stderr: "2\n".to_owned() });
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let project = Project::with(&[]);
    for engine in ENGINES {
        let mut command = project.command(&["run", engine, "-e", "loop { io.println(1) }"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "1");
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(0), vec![]), "{engine}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_usage_error() {
    let (project, full) = (Project::with(&[]), std::fs::File::create("/dev/full").unwrap());
    Ran::of(project.command(&["run", "-e", "io.println(1)"]).stdout(full))
        .fails(2, "cannot write the output");
}

#[cfg(unix)]
#[test]
fn ctrl_c_flushes_the_output() {
    // The file appears once the line is in the buffer, and writing it flushes nothing.
    let program = "io.println(\"kept\")\nawait fs.write_text(\"ready\", \"\")\nloop {}";
    let project = Project::with(&[]);
    let child =
        project.command(&["run", "--allow-write=.", "-e", program]).stdout(Stdio::piped()).spawn().unwrap();
    for _ in (0..3000).take_while(|_| !project.path("ready").exists()) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stdout), (Some(130), b"kept\n".to_vec()));
}

#[cfg(unix)]
#[test]
fn output_to_a_terminal_is_prompt() {
    let project = Project::with(&[]);
    let mut terminal = project.terminal(&["run", "-e", "io.print(6 * 7) loop {}"]);
    terminal.exp_string("42").unwrap();
    terminal.send_control('c').unwrap();
    terminal.exp_eof().unwrap();
}

#[test]
fn jit_stats_are_the_last_line_of_stderr() {
    let source = "test(\"naps\") do { repeat 100 { task.sleep(1) } 1 // 0 }";
    let project = Project::with(&[("a_test.aipo", source)]);
    for command in [&["run", "a_test.aipo"][..], &["test"], &["profile", "a_test.aipo"], &["repl"]] {
        let ran = project.run_with_input(&[command, &["--jit-stats", "--jit-threshold=0"]].concat(), source);
        let stats: serde_json::Value = serde_json::from_str(ran.stderr.lines().last().unwrap()).unwrap();
        assert!(stats["compiled"].as_u64() > Some(0) && stats["compile_ms"].is_f64(), "{command:?}: {stats}");
        assert_eq!([&stats["native_suspends"], &stats["native_resumes"]], [100; 2], "{command:?}");
    }
    aipo(&["run", "--no-jit", "--jit-stats", "-e", "1"]).fails(0, r#""compiled":0"#);
}

#[test]
fn disasm_lists_functions_and_runs_nothing() {
    for form in ["--library", "--ssa", "--clif", "--asm"] {
        let ran = aipo(&["disasm", form, "-e", "fn area(w) { return w * w }\nenv.exit(area(3))"]);
        assert!(ran.status == 0 && ran.stdout.contains("area"), "{form}: {ran:?}");
    }
    aipo(&["disasm", "-e", "nothing"]).fails(1, "AIPO_SEM_UNKNOWN_NAME");
}

#[test]
fn a_source_file_runs_as_windows_saves_it() {
    let saved =
        "\u{FEFF}# заметка\r\nlet 名前 = [\r\n    \"José\",\r\n]\r\nio.println(名前[0] +\r\n    \"!\")";
    let project = Project::with(&[("a.aipo", saved)]);
    for engine in ENGINES {
        project.run(&["run", engine, "a.aipo"]).succeeds("José!\n");
    }
}
