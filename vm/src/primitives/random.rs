//! SplitMix64. A word has 64 bits and so is no Int: these reduce it before the library sees it.

use super::primitives;
use crate::vm::Vm;

primitives![random_between, random_fraction];

fn word(seed: i64, step: i64) -> u64 {
    let word = (seed as u64).wrapping_add((step as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
}

fn random_between(_: &mut Vm, seed: i64, step: i64, low: i64, high: i64) -> i64 {
    low + (word(seed, step) % (high.abs_diff(low) + 1)) as i64
}

fn random_fraction(_: &mut Vm, seed: i64, step: i64) -> f64 {
    (word(seed, step) >> 11) as f64 / (1u64 << 53) as f64
}
