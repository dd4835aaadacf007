//! `--jit-stats`: the JIT's counts, summed over all that a command runs.

use std::cell::RefCell;

use aipo_vm::Vm;
use serde_json::{Map, Value, json};

use super::console;

/// Prints when it is dropped, so that it comes last however the command ends.
pub struct Stats(Option<RefCell<Map<String, Value>>>);

impl Stats {
    pub fn new(wanted: bool) -> Stats {
        Stats(wanted.then(RefCell::default))
    }

    pub fn add(&self, vm: &Vm) {
        let Some(totals) = &self.0 else { return };
        let Value::Object(counts) = counts(vm) else { return };
        let mut totals = totals.borrow_mut();
        for (name, count) in counts {
            let total = totals.entry(name).or_insert(json!(0));
            *total = match total.as_u64().zip(count.as_u64()) {
                Some((before, more)) => json!(before + more),
                None => json!(total.as_f64().into_iter().chain(count.as_f64()).sum::<f64>()),
            };
        }
    }
}

impl Drop for Stats {
    fn drop(&mut self) {
        if let Some(totals) = self.0.take().map(RefCell::into_inner).filter(|totals| !totals.is_empty()) {
            console::eprint(&format!("{}\n", Value::Object(totals)));
        }
    }
}

#[cfg(feature = "jit")]
fn counts(vm: &Vm) -> Value {
    json!(aipo_jit::stats(vm))
}

#[cfg(not(feature = "jit"))]
fn counts(vm: &Vm) -> Value {
    json!({
        "compiled": 0, "osr_entries": 0, "deopts": 0, "native_suspends": 0, "native_resumes": 0,
        "resumes": vm.counters().resumes, "compile_ms": 0.0,
    })
}
