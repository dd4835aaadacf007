//! Runs discount rules that it does not trust. Each has a runtime of its own, with no capabilities,
//! no output, and limits on its work, its memory and its time.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use aipo::{Config, Error, Interrupt, Output, Runtime};
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
struct Order {
    customer: &'static str,
    prices: Vec<u32>,
}

#[derive(Debug, Deserialize)]
enum Verdict {
    FullPrice,
    Discount { percent: u8 },
}

const PRELUDE: &str = "enum Verdict { FullPrice, Discount { percent } }";

const RULES: [(&str, &str); 5] = [
    ("bulk", "fn rule(order) { return Verdict.Discount{ percent: order.prices.sum() // 100 } }"),
    ("strict", "fn rule(order) { return Verdict.FullPrice }"),
    ("endless", "fn rule(order) { loop {} }"),
    ("greedy", "fn rule(order) { var text = order.customer loop { text += text } }"),
    ("nosy", "fn rule(order) { return env.get(\"HOME\") }"),
];

fn apply(name: &str, source: &str, order: &Order) -> aipo::Result<Verdict> {
    let interrupt = Interrupt::default();
    let mut runtime = Runtime::new(&Config {
        fuel: Some(1_000_000),
        max_memory: Some(16 << 20),
        interrupt: Some(interrupt.clone()),
        output: Output::new(io::sink()),
        ..Config::default()
    });

    // The watchdog ends when this function returns, and so drops the sender.
    let (_running, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        if ended.recv_timeout(Duration::from_secs(2)) == Err(RecvTimeoutError::Timeout) {
            interrupt.trigger();
        }
    });

    runtime.load("prelude.aipo", PRELUDE)?;
    runtime.load(format!("{name}.aipo"), source)?;
    runtime.call("rule", (order,))
}

fn main() {
    let order = Order { customer: "Ana", prices: vec![450, 300, 275] };
    for (name, source) in RULES {
        match apply(name, source, &order) {
            Ok(Verdict::FullPrice) => println!("{name}: full price"),
            Ok(Verdict::Discount { percent }) => println!("{name}: {percent}% off"),
            Err(Error::Fault(fault)) => println!("{name}: stopped, since {}", fault.message),
            Err(error) => println!("{name}: refused: {error}"),
        }
    }
}

#[test]
fn each_bad_rule_meets_its_limit() {
    use aipo::Code::{CapabilityDenied, OutOfFuel, OutOfMemory};
    let order = Order { customer: "Ana", prices: vec![450] };
    let faults =
        RULES.map(|(name, source)| apply(name, source, &order).err().map(|error| error.code().unwrap()));
    assert_eq!(faults, [None, None, Some(OutOfFuel), Some(OutOfMemory), Some(CapabilityDenied)]);
}
