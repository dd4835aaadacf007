//! Limits hold on every tier, and a runtime asks little of its thread.

use std::thread;

use aipo::{Code, Config, Interrupt, Runtime};

use crate::configs;

#[test]
fn each_entry_gets_the_same_fuel_on_every_tier() {
    let used = configs().map(|config| {
        let mut runtime = Runtime::new(&Config { fuel: Some(5000), ..config });
        runtime.load("a.aipo", "fn fib(n) { return if n < 2 then n else fib(n - 1) + fib(n - 2) }").unwrap();
        assert_eq!(runtime.call::<i64>("fib", (30,)).unwrap_err().code(), Some(Code::OutOfFuel));
        assert_eq!(runtime.call::<i64>("fib", (15,)).unwrap(), 610);
        runtime.fuel_used()
    });
    assert_eq!(used, [1973; 3]);
}

#[test]
fn memory_is_given_back_after_the_limit_strikes() {
    for config in configs().into_iter().take(2) {
        let mut runtime = Runtime::new(&Config { max_memory: Some(4 << 20), ..config });
        runtime
            .load("a.aipo", "fn fill(n) { let xs = [] repeat n { xs.add([n]) } return xs.len() }")
            .unwrap();
        for _ in 0..3 {
            assert_eq!(runtime.call::<i64>("fill", (1 << 30,)).unwrap_err().code(), Some(Code::OutOfMemory));
            assert_eq!(runtime.call::<i64>("fill", (20_000,)).unwrap(), 20_000);
        }
    }
}

#[test]
fn what_the_host_passes_in_is_collected() {
    let mut runtime = Runtime::default();
    runtime.load("a.aipo", "fn ignore(text) {}").unwrap();
    let text = "x".repeat(1000);
    (0..50_000).for_each(|_| runtime.call("ignore", (&text,)).unwrap());
    assert!(runtime.memory_used() < 8 << 20);
}

#[test]
fn another_thread_stops_a_tight_loop() {
    for config in configs() {
        let interrupt = Interrupt::default();
        let mut runtime = Runtime::new(&Config { interrupt: Some(interrupt.clone()), ..config });
        let (started, start) = std::sync::mpsc::channel();
        runtime.register("started", move || Ok(started.send(())?)).unwrap();
        let watchdog = thread::spawn(move || start.recv().map(|()| interrupt.trigger()));
        let error = runtime.eval::<()>("attempt { started() loop {} } failed {}").unwrap_err();
        assert_eq!((error.code(), watchdog.join().unwrap()), (Some(Code::Interrupted), Ok(())));
        assert_eq!(runtime.eval::<i64>("len([1])").unwrap(), 1);
    }
}

#[test]
fn a_stack_of_256_kb_is_enough() {
    let work = || {
        for config in configs().into_iter().take(2).chain([Config::default()]) {
            let mut runtime = Runtime::new(&config);
            runtime.load("a.aipo", "fn depth(n) { return if n == 0 then 0 else depth(n - 1) + 1 }").unwrap();
            assert_eq!(runtime.call::<i64>("depth", (99_999,)).unwrap(), 99_999);
            assert_eq!(runtime.call::<i64>("depth", (100_000,)).unwrap_err().code(), Some(Code::Overflow));

            let value = format!("{}1{}", "[".repeat(127), "]".repeat(127));
            let nested = format!("var v = 0\n{}v = {value}{}\nv", "repeat 1 { ".repeat(64), "}".repeat(64));
            assert_eq!(runtime.eval::<serde_json::Value>(&nested).unwrap().to_string(), value);
            assert_eq!(
                runtime.eval::<()>(&"(".repeat(100_000)).unwrap_err().code(),
                Some(Code::NestingTooDeep)
            );

            runtime.load("b.aipo", "fn nest() { var v = [] repeat 100000 { v = [v] } return v }").unwrap();
            for operation in ["String(nest())", "nest() == nest()", "{ nest(): 1 }", "json.stringify(nest())"]
            {
                assert!(
                    runtime
                        .eval::<()>(operation)
                        .err()
                        .is_none_or(|error| error.code() == Some(Code::Overflow))
                );
            }
        }
    };
    thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
