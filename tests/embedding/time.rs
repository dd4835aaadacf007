//! The host drives tasks and the clock.

use std::cell::RefCell;
use std::rc::Rc;

use aipo::{Code, Error, Pending};

use crate::on_every_tier;

const TICKER: &str =
    "var beats = 0\nfn beat(times) { repeat times { task.sleep(10) beats += 1 } return beats }";

#[test]
fn time_moves_only_as_far_as_it_is_told() {
    on_every_tier(TICKER, |runtime| {
        let task = runtime.spawn("beat", (5,)).unwrap();
        for (ticks, beats) in [(9, 0), (1, 1), (25, 3)] {
            runtime.advance(ticks).unwrap();
            assert_eq!(runtime.get::<i64>("beats").unwrap(), beats);
        }
        assert_eq!((runtime.now(), runtime.poll::<i64>(&task).unwrap()), (35, None));
        runtime.run_until_idle().unwrap();
        assert_eq!((runtime.now(), runtime.poll::<i64>(&task).unwrap()), (50, Some(5)));
    });
}

#[test]
fn a_sleeping_task_survives_the_loading_of_more_code() {
    on_every_tier(TICKER, |runtime| {
        drop(runtime.spawn("beat", (100,)).unwrap());
        runtime.advance(500).unwrap();
        runtime.eval::<()>("beats = 0.5").unwrap();
        runtime.run_until_idle().unwrap();
        assert_eq!(runtime.get::<f64>("beats").unwrap(), 50.5);
    });
}

#[test]
fn a_fault_or_the_host_cancels_tasks() {
    on_every_tier(TICKER, |runtime| {
        let [first, second] = [(); 2].map(|()| runtime.spawn("beat", (5,)).unwrap());
        runtime.cancel(&first).unwrap();
        runtime.advance(10).unwrap();
        runtime.eval::<()>("1 // 0").unwrap_err();
        runtime.run_until_idle().unwrap();
        assert!([first, second].iter().all(|task| matches!(runtime.poll::<()>(task), Err(Error::Cancelled))));
        assert_eq!(runtime.get::<i64>("beats").unwrap(), 1);
    });
}

#[test]
fn rust_completes_or_fails_what_a_host_function_returned() {
    on_every_tier("", |runtime| {
        let requests = Rc::new(RefCell::new(Vec::new()));
        let queue = requests.clone();
        let fetch = move || {
            let request = Pending::default();
            queue.borrow_mut().push(request.clone());
            Ok(request)
        };
        runtime.register("fetch", fetch).unwrap();
        runtime.load("a.aipo", "fn get() { return await fetch() }").unwrap();
        let [first, second, _] = [(); 3].map(|()| runtime.spawn("get", ()).unwrap());
        runtime.run_until_idle().unwrap();

        let requests = requests.take();
        assert!(runtime.complete(&requests[0], ["a long answer"]).unwrap());
        assert!(!runtime.complete(&requests[0], ()).unwrap());
        requests[1..].iter().for_each(|request| assert!(runtime.fail(request, "offline").unwrap()));
        runtime.run_until_idle().unwrap();

        assert_eq!(runtime.poll::<Vec<String>>(&first).unwrap().unwrap(), ["a long answer"]);
        assert_eq!(runtime.poll::<()>(&second).unwrap_err().to_string(), "offline");
        let unobserved: Vec<_> =
            runtime.take_warnings().diagnostics().iter().map(|warning| warning.code).collect();
        assert_eq!(unobserved, [Code::UnobservedFailure]);
        assert_eq!(runtime.call::<()>("get", ()).unwrap_err().code(), Some(Code::AwaitCycle));
    });
}

#[test]
fn each_call_is_a_task_of_its_own() {
    let source = "let lock = task.semaphore(1)\nvar done = 0\nasync fn job() { done += 1 }
        fn take() { return lock.try_acquire() }\nfn start(n = 2) { repeat n { let _ = job() } return [done] }";
    on_every_tier(source, |runtime| {
        for round in 0..3 {
            assert_eq!(runtime.call::<[i64; 1]>("start", ()).unwrap(), [3 * round]);
            assert!(runtime.call::<()>("start", (1, 2)).is_err());
            runtime.call::<()>("start", (3,)).unwrap();
            assert!(runtime.call::<bool>("take", ()).unwrap() && runtime.call::<bool>("take", ()).unwrap());
            runtime.advance(0).unwrap();
        }
    });
}
