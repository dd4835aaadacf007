//! Stable sorting by keys that are all numbers or all Strings.
//!
//! Each key becomes an unsigned *rank* that orders as it does, or for a String as its first bytes do.

use super::primitives;
use crate::object::{List, Str};
use crate::value::Value;
use crate::vm::Vm;

primitives![sort_by_scalars];

/// A short List is sorted without allocating.
type Ranked<T> = smallvec::SmallVec<[T; 16]>;

fn sort_by_scalars(vm: &mut Vm, items: List, keys: List, descending: bool) -> List {
    let sorted = items.slice(&mut vm.heap, 0..items.len());
    let items_are_keys = items == keys;
    let items = sorted.as_mut_slice(&mut vm.heap);
    let flip = if descending { u64::MAX } else { 0 };
    if items_are_keys && items.iter().all(|item| item.is_int()) {
        // Equal Ints cannot be told apart, and their words order as they do.
        items.sort_unstable_by_key(|item| (item.bits() ^ flip) as i64);
    } else if keys.get(0).is_some_and(Value::is_string) {
        let texts = keys.iter().filter_map(Value::as_str);
        sort_by_strings(items, texts, descending);
    } else {
        let ranks = keys.iter().filter_map(Value::as_number).map(|number| number_rank(number) ^ flip);
        let mut ranked = Ranked::with_capacity(items.len());
        ranked.extend(ranks.zip(items.iter().copied()));
        ranked.sort_by_key(|&(rank, _)| rank);
        items.iter_mut().zip(ranked).for_each(|(slot, (_, item))| *slot = item);
    }
    sorted
}

fn number_rank(number: f64) -> u64 {
    // Adding zero drops the sign of a negative one.
    let bits = (number + 0.0).to_bits();
    if number < 0.0 { !bits } else { bits | 1 << 63 }
}

fn sort_by_strings(items: &mut [Value], keys: impl Iterator<Item = Str> + Clone, descending: bool) {
    let shared = shared_prefix(keys.clone());
    let rank = |key: Str| {
        let rest = &key.as_str().as_bytes()[shared..];
        let mut first = [0; 8];
        first.iter_mut().zip(rest).for_each(|(slot, byte)| *slot = *byte);
        u64::from_be_bytes(first)
    };
    let mut ranked = Ranked::with_capacity(items.len());
    ranked.extend(keys.zip(items.iter()).map(|(key, &item)| (rank(key), key, item)));
    ranked.sort_by(|a, b| {
        let (a, b) = if descending { (b, a) } else { (a, b) };
        a.0.cmp(&b.0).then_with(|| a.1.as_str().cmp(b.1.as_str()))
    });
    items.iter_mut().zip(ranked).for_each(|(slot, (.., item))| *slot = item);
}

/// How many bytes all the keys start with, as paths and identifiers often do.
fn shared_prefix(mut keys: impl Iterator<Item = Str>) -> usize {
    let first = keys.next().unwrap_or(Str::EMPTY);
    keys.fold(first.byte_len(), |shared, key| {
        let pairs = first.as_str().bytes().zip(key.as_str().bytes());
        pairs.take(shared).take_while(|(a, b)| a == b).count()
    })
}
