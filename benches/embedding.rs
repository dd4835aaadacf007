//! What crossing between Rust and a script costs, beside Lua 5.4 through `mlua`.

use std::hint::black_box;

use aipo::{Handle, Runtime};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mlua::{Function, Lua};

const CALLS_OUT: i64 = 1000;

fn create(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("create");
    group.bench_function("aipo", |bencher| bencher.iter(Runtime::default));
    group.bench_function("mlua", |bencher| bencher.iter(Lua::new));
    group.finish();
    let mut group = criterion.benchmark_group("create_and_eval");
    group.bench_function("aipo", |bencher| bencher.iter(|| Runtime::default().eval::<i64>("1 + 2").unwrap()));
    group.bench_function("mlua", |bencher| bencher.iter(|| Lua::new().load("1 + 2").eval::<i64>().unwrap()));
}

fn call_in(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("call_in");
    let mut runtime = Runtime::default();
    let add: Handle = runtime.eval("fn add(a, b) { return a + b }\nadd").unwrap();
    group.bench_function("aipo", |bencher| {
        bencher.iter(|| runtime.call::<i64>(&add, black_box((1, 2))).unwrap())
    });
    let lua = Lua::new();
    let add: Function = lua.load("function(a, b) return a + b end").eval().unwrap();
    group.bench_function("mlua", |bencher| bencher.iter(|| add.call::<i64>(black_box((1, 2))).unwrap()));
}

fn call_out(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("call_out");
    group.throughput(Throughput::Elements(CALLS_OUT as u64));
    let mut runtime = Runtime::default();
    runtime.register("add", |a: i64, b: i64| Ok(a + b)).unwrap();
    let sum: Handle =
        runtime.eval("fn sum(n) { var s = 0 repeat n { s = add(s, 1) } return s }\nsum").unwrap();
    group.bench_function("aipo", |bencher| {
        bencher.iter(|| assert_eq!(runtime.call::<i64>(&sum, (CALLS_OUT,)).unwrap(), CALLS_OUT));
    });
    let lua = Lua::new();
    lua.globals().set("add", lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b)).unwrap()).unwrap();
    let sum: Function =
        lua.load("function(n) local s = 0 for _ = 1, n do s = add(s, 1) end return s end").eval().unwrap();
    group.bench_function("mlua", |bencher| {
        bencher.iter(|| assert_eq!(sum.call::<i64>(CALLS_OUT).unwrap(), CALLS_OUT))
    });
}

criterion_group!(benches, create, call_in, call_out);
criterion_main!(benches);
