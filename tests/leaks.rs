//! Dropping a runtime frees its heap, its native code and its compiler thread. The measure is the
//! whole process, so this test has one to itself.

#![cfg(target_os = "linux")]

use std::fs::read_to_string;

use aipo::{Config, Runtime};

/// Resident kilobytes, threads, and executable mappings that are not files.
fn footprint() -> [usize; 3] {
    let (status, maps) =
        (read_to_string("/proc/self/status").unwrap(), read_to_string("/proc/self/maps").unwrap());
    let field = |name| {
        status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
    };
    assert!(!maps.contains(" rwx"), "some page is both writable and executable");
    let code = maps.lines().filter(|line| line.contains(" r-x") && !line.contains(['/', '['])).count();
    [field("VmRSS:").unwrap(), field("Threads:").unwrap(), code]
}

fn use_runtimes(count: usize) {
    for round in 0..count {
        // Every other one is dropped while its background compiler may still be at work.
        let mut runtime =
            Runtime::new(&Config { jit_threshold: (round % 2 == 0).then_some(5), ..Config::default() });
        let source = "fn total(n) { var sum = 0 repeat n as i { sum += [i][0] } return sum }";
        runtime.load("a.aipo", source).unwrap();
        assert_eq!(runtime.call::<i64>("total", (5000,)).unwrap(), 12_497_500);
        footprint();
    }
}

/// `AIPO_TEST_RUNTIMES` sets how many are made.
#[test]
fn runtimes_leave_nothing_behind() {
    let [_, threads, code] = footprint();
    use_runtimes(100);
    let [resident, ..] = footprint();
    use_runtimes(std::env::var("AIPO_TEST_RUNTIMES").map_or(1000, |count| count.parse().unwrap()));
    let after = footprint();
    // The kernel may still list a thread that has just been joined.
    assert!(
        after[0] < resident + 4096 && after[1] <= threads + 1,
        "{resident} KB and {threads} threads became {after:?}"
    );
    assert_eq!(after[2], code);
}
