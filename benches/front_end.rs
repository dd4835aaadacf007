//! Lines a second through `aipo check` and `aipo fmt`, at two sizes to show that time is linear.

use std::hint::black_box;

use aipo::{MemoryLoader, Program};
use aipo_syntax::{FileId, Mode};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

/// `@` stands for a number that keeps the copies apart.
const SECTION: &str = r#"
struct Item@ {
    name: String
    var stock: Int = 0
}

# Takes what there is, and says how much that was.
Item@:take(var self, wanted: Int) -> Int {
    let taken = if wanted > self.stock then self.stock else wanted
    self.stock -= taken
    return taken
}

fn report@(items, limit = 10) {
    var total = 0
    each index, item in items.filter(item => item.stock > 0) {
        if index >= limit {
            break
        } elif item.name.starts_with("x") and total < 100 {
            io.println(f"{item.name}: {item.take(index * 2 + 1)}")
        }
        total += item.stock
    }
    return total
}

report@([Item@{ name: "bolt", stock: 3 }])
"#;

fn front_end(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("front_end");
    group.sample_size(10);
    for lines in [10_000, 100_000] {
        let copies = 0..lines / SECTION.lines().count();
        let text: String = copies.map(|copy| SECTION.replace('@', &copy.to_string())).collect();
        group.throughput(Throughput::Elements(text.lines().count() as u64));
        group.bench_function(BenchmarkId::new("parse", lines), |bencher| {
            bencher.iter(|| aipo_syntax::parse(FileId(0), black_box(&text), Mode::User, &mut Vec::new()));
        });
        group.bench_function(BenchmarkId::new("check", lines), |bencher| {
            bencher
                .iter(|| Program::compile("shop.aipo", black_box(&text), MemoryLoader::default()).unwrap());
        });
        group.bench_function(BenchmarkId::new("fmt", lines), |bencher| {
            bencher.iter(|| aipo_syntax::format(FileId(0), black_box(&text)).unwrap());
        });
    }
}

criterion_group!(benches, front_end);
criterion_main!(benches);
