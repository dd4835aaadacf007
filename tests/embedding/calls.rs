//! Loading code, calling in both directions, and what goes wrong.

use std::cell::RefCell;
use std::rc::Rc;

use aipo::{Capture, Code, Config, Error, Grants, Handle, HostResult, MemoryLoader, Program, Run, Runtime};

use crate::on_every_tier;

#[test]
fn a_fault_has_its_place_and_stack_and_leaves_the_runtime_usable() {
    on_every_tier(
        "var calls = 0\nfn inner(n) { return 6 // n }\nfn outer(n) { calls += 1 return inner(n) + 1 }",
        |runtime| {
            let Err(Error::Fault(fault)) = runtime.call::<i64>("outer", (0,)) else { panic!() };
            let stack: Vec<_> =
                fault.stack.iter().map(|frame| (frame.function.as_str(), frame.location.line)).collect();
            assert_eq!((fault.code, stack), (Code::DivZero, vec![("inner", 2), ("outer", 3)]));
            assert_eq!(fault.location.unwrap().to_string(), "test.aipo:2:22");
            assert_eq!(runtime.call::<i64>("outer", (2,)).unwrap(), 4);
            assert_eq!(runtime.get::<i64>("calls").unwrap(), 2);
        },
    );
}

#[test]
fn each_mistake_has_its_own_error() {
    on_every_tier(
        "let limit = 1\nfn refuse() { fail \"no\" }\nfn typed(n: Int) {}\nfn leave() { env.exit(3) }",
        |runtime| {
            assert!(
                matches!(runtime.call::<()>("refuse", ()), Err(Error::Failure(message)) if message == "no")
            );
            assert!(matches!(runtime.call::<()>("leave", ()), Err(Error::Exit(3))));
            assert!(matches!(runtime.call::<()>("absent", ()), Err(Error::Name(_))));
            assert!(matches!(runtime.set("limit", 2), Err(Error::Name(_))));
            assert!(matches!(runtime.register("len", || Ok(())), Err(Error::Name(_))));
            assert!(matches!(runtime.load_file("absent.aipo"), Err(Error::Read { .. })));
            assert_eq!(runtime.call::<()>("typed", ("a",)).unwrap_err().code(), Some(Code::TypeMismatch));
            assert_eq!(runtime.call::<()>("typed", ()).unwrap_err().code(), Some(Code::TypeMismatch));
            assert_eq!(runtime.call::<()>("limit", ()).unwrap_err().code(), Some(Code::NotCallable));
            assert_eq!(
                runtime.eval::<()>("let half = 1\nnothing").unwrap_err().code(),
                Some(Code::UnknownName)
            );
            assert!(runtime.get::<i64>("half").is_err());
        },
    );
}

#[test]
fn a_variable_that_the_host_sets_may_change_its_type() {
    on_every_tier("struct P { y, x }\nvar p = P{ y: 1, x: 2 }\nfn x() { return p.x }", |runtime| {
        assert_eq!(runtime.call::<i64>("x", ()).unwrap(), 2);
        runtime.set("p", serde_json::json!({ "x": "a" })).unwrap();
        assert_eq!(runtime.call::<String>("x", ()).unwrap(), "a");
    });
}

#[test]
fn host_functions_fail_fault_and_panic_without_harm() {
    on_every_tier("", |runtime| {
        let half = |n: i64| -> HostResult<i64> {
            assert!(n != 5000, "too big");
            if n % 2 == 0 { Ok(n / 2) } else { Err("odd".into()) }
        };
        runtime.register("num.half", half).unwrap();
        runtime
            .load("a.aipo", "fn sum(n) { var s = 0 repeat n as i { s += num.half(i) or_else 0 } return s }")
            .unwrap();
        let panic = runtime.call::<i64>("sum", (6000,)).unwrap_err();
        assert!(panic.code() == Some(Code::HostPanic) && panic.to_string().contains("too big"), "{panic}");
        assert_eq!(runtime.call::<i64>("sum", (10,)).unwrap(), 10);
        let mismatch = runtime.eval::<()>("num.half(\"a\")").unwrap_err().to_string();
        assert!(
            mismatch.contains("argument 1 of num.half: invalid type: string \"a\", expected i64"),
            "{mismatch}"
        );
    });
}

#[test]
fn a_host_function_keeps_a_callback_for_later() {
    on_every_tier("", |runtime| {
        let listeners = Rc::new(RefCell::new(Vec::new()));
        let added = listeners.clone();
        let listen = move |listener: Handle| {
            added.borrow_mut().push(listener);
            Ok(())
        };
        runtime.register("listen", listen).unwrap();
        runtime.load("a.aipo", "each n in [1, 2] { let seen = [n] listen(e => seen + [e]) }").unwrap();
        let heard: Vec<Vec<i64>> =
            listeners.take().iter().map(|listener| runtime.call(listener, (9,)).unwrap()).collect();
        assert_eq!(heard, [[1, 9], [2, 9]]);
    });
}

#[test]
fn nothing_is_granted_or_importable_by_default() {
    let mut closed = Runtime::default();
    for source in [
        "time.now()",
        "time.monotonic()",
        "fs.roots()",
        "env.get(\"PATH\")",
        "await fs.read_text(\"Cargo.toml\")",
        "sh.run(\"true\", [])",
    ] {
        assert_eq!(closed.eval::<()>(source).unwrap_err().code(), Some(Code::CapabilityDenied), "{source}");
    }
    assert_eq!(closed.eval::<()>("import examples.bank").unwrap_err().code(), Some(Code::UnknownModule));

    let config = Config { grants: Grants::clocks(), ..Config::default() };
    let mut open =
        Runtime::with_loader(&config, MemoryLoader::default().with("m.aipo", "export n\nlet n = 4"));
    assert_eq!(open.eval::<i64>("import m\ntime.now()\nm.n").unwrap(), 4);
}

#[test]
fn threads_share_a_program_and_have_their_own_state() {
    let source = "var sum = 0\nrepeat 200000 as n { sum += [n, Int(env.args()[0])][1] }\nio.print(sum)";
    let program = Program::compile("sum.aipo", source, MemoryLoader::default()).unwrap();
    std::thread::scope(|scope| {
        for step in 1..=8 {
            let program = &program;
            scope.spawn(move || {
                let printed = Capture::default();
                let config = Config {
                    arguments: vec![step.to_string()],
                    output: printed.output(),
                    ..Config::default()
                };
                Run::new(program, &config).execute().unwrap();
                assert_eq!(printed.take(), (200_000 * step).to_string());
            });
        }
    });
}
