//! Bad arguments to library functions, each call as a program of its own on every engine. They share
//! one process and one Node, because there are thousands. `tests/programs/` has the right values and
//! the Failures.

use std::time::Duration;

use aipo::{Capture, Config, Error, Grants, MemoryLoader, Program, Run};
use aipo_runtime_js::{Script, Session};

const MISMATCH: &str = "[AIPO_RT_TYPE_MISMATCH]";
const NOT_CALLABLE: &str = "[AIPO_RT_NOT_CALLABLE]";

/// The values that calls may name.
const VALUES: &[(&str, &str)] = &[
    ("text", "\"a\""),
    ("list", "[1, 2]"),
    ("heap", "[[1, 0]]"),
    ("dict", "{ 1: 1 }"),
    ("set", "Set([1])"),
    ("range", "1..3"),
    ("sequence", "[1, 2].lazy()"),
    ("bytes", "Bytes(16)"),
    ("rng", "random.create(1)"),
    ("pattern", "regex.compile(\"a\")"),
    ("duration", "Duration(1)"),
    ("date", "time.date(1, 1, 1)"),
    ("clock", "time.time_of_day(0, 0)"),
    ("moment", "time.date_time(1, 1, 1, 0)"),
    ("channel", "[task.channel()].filter(filled => filled.try_send(1) == none)[0]"),
    ("semaphore", "task.semaphore(1)"),
    ("signal", "[task.signal()].filter(decided => decided.set())[0]"),
    ("group", "task.group()"),
    ("job", "task.spawn(() => 1, [])"),
    ("most", "9007199254740991"),
    ("walking", "fn (items, action) { each _ in items { action() } }"),
];

/// A kind of `signatures.txt`, a value of it, and the nearest things that are not.
const KINDS: &[(&str, &str, &[&str])] = &[
    ("ANY", "1", &[]),
    ("BOOL", "true", &["1"]),
    ("INT", "2", &["Byte(2)", "2.0"]),
    ("INDEX", "Byte(1)", &["1.0"]),
    ("SIZE", "1", &["1.0", "-1"]),
    ("NUMBER", "1", &["Byte(1)", "text"]),
    ("NUMERIC_KEY", "Byte(1)", &["text"]),
    ("SECONDS", "Byte(1)", &["duration"]),
    ("SPAN", "duration", &["Byte(1)"]),
    ("AMOUNT", "duration", &["1.0", "none"]),
    ("CONVERTIBLE", "\"1\"", &["true"]),
    ("TEXT", "text", &["bytes"]),
    ("PATH", "text", &["bytes", "\"\"", r#""a\tb""#, r#""a\\b""#]),
    ("BYTES", "bytes", &["text"]),
    ("DATA", "bytes", &["list"]),
    ("LIST", "[1]", &["set", "sequence"]),
    ("TEXTS", "[text]", &["text", "[1]"]),
    ("INTS", "[1]", &["bytes", "[Byte(1)]"]),
    ("WEIGHTS", "[1, 0.5]", &["set", "[text]"]),
    ("SET", "set", &["list"]),
    ("DICT", "dict", &["date"]),
    ("ITEMS", "set", &["dict"]),
    ("SIZED", "range", &["1", "sequence"]),
    ("SOURCE", "bytes", &["1"]),
    ("CONTAINER", "list", &["range"]),
    ("DATE", "date", &["clock"]),
    ("CLOCK", "clock", &["date"]),
    ("TASK", "job", &["1"]),
    ("TASKS", "[job]", &["job", "[semaphore]"]),
    ("BODY", "() => 1", &["1"]),
];

/// The kinds whose wrong values are not callable, rather than a mismatch.
const CALLBACKS: &[(&str, &str)] = &[
    ("ACTION", "() => 1"),
    ("KEY_OF", "String"),
    ("PREDICATE", "some"),
    ("TO_LIST", "x => [x]"),
    ("FOLD", "same"),
];

fn lines(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Each function of `signatures.txt`, and its parameters.
fn signatures() -> Vec<(String, Vec<&'static str>)> {
    let mut all = Vec::new();
    for entry in lines(include_str!("signatures.txt")).flat_map(|line| line.split("; ")) {
        let (owners, rest) = entry.split_once('.').unwrap();
        let (names, parameters) = rest.trim_end_matches(')').split_once('(').unwrap();
        let parameters = Vec::from_iter(parameters.split_terminator(", "));
        for owner in owners.split('|') {
            // The compiler would check a call of a global by its name.
            let function =
                |name| if owner == "global" { format!("[{name}][0]") } else { format!("{owner}.{name}") };
            all.extend(names.split('|').map(|name| (function(name), parameters.clone())));
        }
    }
    all
}

/// A right value for a parameter, wrong ones, and the fault that those give.
fn samples(parameter: &str) -> (&'static str, &'static [&'static str], &'static str) {
    let kind = parameter.trim_end_matches('?');
    match KINDS.iter().find(|row| row.0 == kind) {
        Some((_, right, wrong)) => (right, wrong, MISMATCH),
        None => (CALLBACKS.iter().find(|row| row.0 == kind).expect(kind).1, &["1"], NOT_CALLABLE),
    }
}

fn right_arguments(parameters: &[&str]) -> Vec<&'static str> {
    parameters.iter().map(|parameter| samples(parameter).0).collect()
}

fn call(function: &str, arguments: &[&str]) -> String {
    format!("{function}({})", arguments.join(", "))
}

/// The values are bound by a pattern, which hides their types, so every mistake is left to run time.
fn program_of(call: &str) -> Program {
    let words = Vec::from_iter(call.split(|c: char| !c.is_alphanumeric()));
    let named = VALUES.iter().filter(|(name, _)| words.contains(name));
    let bindings: String = named.map(|(name, value)| format!("let [{name}] = [{value}]\n")).collect();
    Program::compile("call.aipo", format!("{bindings}let _ = {call}"), MemoryLoader::default())
        .unwrap_or_else(|error| panic!("{call}: {error}"))
}

/// The fault of a call, or nothing, on which the engines must agree.
fn report(call: &str, node: &mut Session) -> String {
    let program = program_of(call);
    let [interpreted, compiled] = [None, Some(0)].map(|jit_threshold| {
        let (no_jit, output) = (jit_threshold.is_none(), Capture::default().output());
        let config = Config { no_jit, jit_threshold, output, grants: Grants::clocks(), ..Config::default() };
        match Run::new(&program, &config).execute() {
            Ok(()) | Err(Error::Exit(_)) => String::new(),
            Err(Error::Fault(fault)) => format!("[{}]: {}", fault.code, fault.message),
            Err(error) => panic!("{call}: {error}"),
        }
    });
    let ran = node.run(&Script::new(program.hir()), Duration::from_secs(120));
    let fault = ran.unwrap_or_else(|error| panic!("{call}: {error}")).ending.fault;
    let on_node = fault.map(|fault| format!("[{}]: {}", fault.code, fault.message)).unwrap_or_default();
    assert_eq!([&compiled, &on_node], [&interpreted; 2], "{call}");
    interpreted
}

/// Each case is a call, and what `holds` needs to judge its report.
fn assert_reports<T>(cases: &[(String, T)], holds: impl Fn(&str, &T) -> bool) {
    let mut node = Session::default();
    let wrong = Vec::from_iter(cases.iter().filter_map(|(call, wanted)| {
        let report = report(call, &mut node);
        (!holds(&report, wanted)).then(|| format!("{call}: {report}"))
    }));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn assert_faults(cases: &[(String, impl AsRef<str>)]) {
    // A misspelt method is a mismatch too, and must not pass for the one that is meant.
    let unknown = "with that member";
    assert_reports(cases, |report, fault| {
        report.contains(fault.as_ref()) && report.contains(unknown) == fault.as_ref().contains(unknown)
    });
}

/// This is what makes each fault in the next two tests the fault of one change.
#[test]
fn the_right_kinds_are_accepted() {
    let mut cases = Vec::new();
    for (function, parameters) in signatures() {
        let arguments = right_arguments(&parameters);
        let required = parameters.iter().filter(|parameter| !parameter.ends_with('?')).count();
        cases.extend((required..=parameters.len()).map(|count| (call(&function, &arguments[..count]), ())));
    }
    assert_reports(&cases, |report, ()| {
        report.is_empty() || report.contains("FAILURE_UNCAUGHT") || report.contains("CAPABILITY_DENIED")
    });
}

#[test]
fn a_wrong_kind_faults() {
    let mut cases = Vec::new();
    for (function, parameters) in signatures() {
        for (position, parameter) in parameters.iter().enumerate() {
            let (mut arguments, (_, wrong, fault)) = (right_arguments(&parameters), samples(parameter));
            for value in wrong {
                arguments[position] = value;
                cases.push((call(&function, &arguments), fault));
            }
        }
    }
    assert_faults(&cases);
}

#[test]
fn a_wrong_count_is_a_mismatch() {
    let mut cases = Vec::new();
    for (function, parameters) in signatures() {
        let arguments = right_arguments(&parameters);
        cases.push((call(&function, &[&arguments[..], &["1"]].concat()), MISMATCH));
        if let Some(last) = parameters.iter().rposition(|parameter| !parameter.ends_with('?')) {
            cases.push((call(&function, &arguments[..last]), MISMATCH));
        }
    }
    assert_faults(&cases);
}

#[test]
fn the_first_failure_among_the_arguments_is_the_result() {
    let mut cases = Vec::new();
    for (function, parameters) in signatures() {
        if !parameters.is_empty() && !function.ends_with(".failure") {
            let mut arguments = vec!["fail(\"later\")"; parameters.len()];
            arguments[0] = "fail(\"first\")";
            cases.push((call(&function, &arguments), ()));
        }
    }
    assert_reports(&cases, |report, ()| report.ends_with("uncaught failure: first"));
}

#[test]
fn a_bad_value_gives_its_fault() {
    let (mut cases, mut fault) = (Vec::new(), String::new());
    for line in lines(include_str!("faults.txt")) {
        match line.strip_prefix('[').filter(|rest| rest.starts_with(char::is_uppercase)) {
            Some(heading) => fault = format!("[AIPO_RT_{heading}"),
            None => cases.extend(line.split("; ").map(|call| (call.to_owned(), fault.clone()))),
        }
    }
    assert_faults(&cases);
}
