//! `aipo profile`

use crate::project::{NATIVE_ENGINES, Project, aipo};

/// It spins by the real clock, so it gives samples however fast the engine is.
const BUSY: &str = "fn spin() {
    var n = 0
    repeat 100000 { n = (n * 31 + 7) % 1009 }
    return n
}
fn wait() {
    let start = time.monotonic()
    while (time.monotonic() - start).total_seconds() < 0.2 { spin() }
}
wait()
";

#[test]
fn the_busy_function_and_line_come_first() {
    let project = Project::with(&[("a&<b>;.aipo", BUSY)]);
    for engine in NATIVE_ENGINES {
        let ran = project.run(&["profile", engine, "a&<b>;.aipo", "--svg", "flame.svg"]);
        let first_row = |heading| {
            ran.stdout.lines().skip_while(|line| !line.ends_with(heading)).nth(1).unwrap_or_default()
        };
        assert!(first_row("  function").ends_with("spin (a&<b>;.aipo)"), "{ran:#?}");
        assert!(first_row("  line").contains(".aipo:3  repeat 100000"), "{ran:#?}");
        let graph = project.read("flame.svg");
        assert!(graph.contains("wait (a&amp;&lt;b&gt;_.aipo)") && !graph.contains("<b>"));
    }
}

#[test]
fn a_fault_is_reported_along_with_the_profile() {
    let ran = aipo(&["profile", "-e", "1 // 0"]);
    ran.fails(1, "AIPO_RT_DIV_ZERO");
    assert!(ran.stdout.contains(" sample"));
    aipo(&["profile", "-e", BUSY, "--svg", "absent/flame.svg"]).fails(2, "cannot write 'absent/flame.svg'");
    aipo(&["profile", "-e", "1", "--js"]).fails(2, "does not take --js");
}
