//! `--seed`, `--shuffle`, `--seeds`, `--max-ticks` and `--trace`, and the reports about tasks.

use serde_json::Value;

use crate::project::{Project, Ran};

const ENGINES: [&[&str]; 3] = [&["--no-jit"], &["--jit-threshold", "0"], &["--js"]];

/// Runs `a.aipo` on every engine, and gives what they agree on: how it ran, and any trace.
fn agreed(source: &str, flags: &[&str]) -> (Ran, String) {
    let [first, others @ ..] = ENGINES.map(|engine| {
        let project = Project::with(&[("a.aipo", source), ("trace.json", "")]);
        (project.run(&[&["run", "a.aipo"], engine, flags].concat()), project.read("trace.json"))
    });
    others.iter().for_each(|other| assert_eq!(&first, other));
    first
}

#[test]
fn the_seed_is_that_of_the_default_generator() {
    let source = "io.println(random.float() == random.create(-7).float())";
    agreed(source, &["--seed", "-7"]).0.succeeds("true\n");
    agreed(source, &[]).0.succeeds("false\n");
}

#[test]
fn shuffling_and_tracing_are_the_same_on_every_engine() {
    let source = include_str!("../agreement/tasks.aipo").replace("repeat 40 as seed", "repeat 4 as seed");
    let plain = agreed(&source, &["--trace", "trace.json"]);
    let shuffled = agreed(&source, &["--trace", "trace.json", "--shuffle", "--seed", "-9007199254740991"]);
    assert_eq!((plain.0.status, shuffled.0.status), (0, 0));
    assert_ne!(plain.0.stdout, shuffled.0.stdout);
    assert_ne!(agreed(&source, &["--shuffle"]).0.stdout, shuffled.0.stdout);
}

#[test]
fn a_trace_shows_waits_and_who_woke_whom() {
    let source = "
        let inbox = task.channel()
        async fn écho() {
            task.sleep(3)
            inbox.send(1)
        }
        let _ = écho()
        inbox.recv()
        1 // 0";
    let (ran, trace) = agreed(source, &["--trace", "trace.json"]);
    ran.fails(1, "AIPO_RT_DIV_ZERO");
    let trace: Value = serde_json::from_str(&trace).unwrap();
    let track = |thread: u64| {
        let events = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["tid"] == thread);
        let brief = |event: &Value| {
            let name = event["args"]["name"].as_str().or(event["name"].as_str()).unwrap_or_default();
            format!("{}{} {name}", event["ph"].as_str().unwrap(), event["ts"]).trim().to_owned()
        };
        events.map(brief).collect::<Vec<_>>().join(", ")
    };
    let main = "M0 main #0, B0 run, s0 spawn, E0, B0 channel.recv, E3000, B3000 run, f3000 wake, E3000";
    let echo =
        "M0 écho #1, B0 run, f0 spawn, E0, B0 task.sleep, E3000, B3000 run, s3000 wake, i3000 ready, E3000";
    assert_eq!([track(1), track(2)], [main, echo]);
}

#[test]
fn a_program_without_tasks_has_a_trace_too() {
    assert!(agreed("io.println(1)", &["--trace", "trace.json"]).1.contains("main #0"));
}

#[test]
fn a_trace_that_cannot_be_written_stops_the_run_early() {
    let (ran, _) = agreed("io.println(1)", &["--trace", "missing/trace.json"]);
    ran.fails(2, "cannot write 'missing/trace.json'");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_deadlock_says_where_each_task_is_and_what_failed() {
    let source = "let inbox = task.channel()
async fn produce() { fail \"no input\" }
async fn consume() { task.select([inbox]) }
let _ = produce()
await consume()";
    let (ran, _) = agreed(source, &[]);
    ran.fails(1, "a.aipo:5:1: error: [AIPO_RT_AWAIT_CYCLE]");
    ran.fails(1, "task #0 (main) awaits task #2 at a.aipo:5:1");
    ran.fails(1, "task #2 (consume) is blocked at a.aipo:3:22");
    ran.fails(1, "task #1 (produce) failed, and nothing awaited it: no input");
}

#[test]
fn a_cycle_says_where_the_other_tasks_are() {
    let source = "async fn first() { await second }\nlet one = first()
let second = task.spawn(fn () { task.all([one]) }, [])\ntask.sleep(1)";
    agreed(source, &[]).0.fails(1, "task #1 (first) awaits task #2 at a.aipo:1:20");
}

#[test]
fn many_unobserved_failures_are_counted() {
    let source = "async fn job(id) { fail f\"job {id}\" }
let jobs = (0..1500).map(job)
task.sleep(1)
task.race([jobs[0], jobs[1499]]) or_else none
env.exit(3)";
    let (ran, _) = agreed(source, &[]);
    ran.fails(3, "a.aipo:1:20: warning: [AIPO_RT_UNOBSERVED_FAILURE] task #2 (job) failed");
    ran.fails(3, "1478 more failed");
    assert_eq!(ran.stderr.matches("warning").count(), 21);
}

#[test]
fn a_sweep_gives_the_command_that_replays_the_lowest_failure() {
    // The first draws of seeds -1, 0 and 42 are 68, 1 and 63.
    let project = Project::with(&[("my sim.aipo", "if random.int(1, 100) == 63 { fail env.args()[0] }")]);
    let ran = project.run(&["run", "--seeds=42..500", "my sim.aipo", "--", "--seeds"]);
    ran.fails(1, "uncaught failure: --seeds");
    assert!(ran.stdout.starts_with("seed 42 failed"), "{ran:?}");
    assert!(ran.stdout.ends_with(" run --seed 42 'my sim.aipo' -- --seeds\n"), "{ran:?}");
    project.run(&["run", "my sim.aipo", "--seeds", "-1..1"]).succeeds("2 seeds passed\n");
}

#[test]
fn bad_values_are_usage_errors() {
    let project = Project::with(&[("a.aipo", "")]);
    project.run(&["run", "a.aipo", "--seeds", "5..5"]).fails(2, "the range is empty");
    project.run(&["run", "a.aipo", "--seeds", "5"]).fails(2, "such as 0..1000");
    project.run(&["run", "a.aipo", "--seed", "9007199254740992"]).fails(2, "a seed is an Int");
    project.run(&["run", "a.aipo", "--seeds", "0..5", "--trace", "t.json"]).fails(2, "cannot be used with");
    project.run(&["run", "-", "--seeds", "0..5"]).fails(2, "needs a file");
}
