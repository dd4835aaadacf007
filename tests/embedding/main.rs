//! Tests of the crate's public API, as a host uses it.

mod calls;
mod limits;
mod time;
mod values;

use aipo::{Config, Runtime};

/// The interpreter, native code from the start, and a collection at every safe point.
fn configs() -> [Config; 3] {
    let mut stressed = Config { jit_threshold: Some(2), ..Config::default() };
    stressed.debugging.gc_stress = true;
    [
        Config { no_jit: true, ..Config::default() },
        Config { jit_threshold: Some(0), ..Config::default() },
        stressed,
    ]
}

fn on_every_tier(source: &str, test: impl Fn(&mut Runtime)) {
    for config in configs() {
        let mut runtime = Runtime::new(&config);
        runtime.load("test.aipo", source).unwrap();
        test(&mut runtime);
    }
}
