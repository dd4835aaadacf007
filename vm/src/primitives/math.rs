//! The transcendental functions. They come from `libm`, never from the platform, and the JavaScript
//! runtime follows it operation by operation, so every engine gives the same bits.

use super::primitives;
use crate::vm::Vm;

macro_rules! from_libm {
    ($($name:ident($($argument:ident),+)),* $(,)?) => {
        primitives![$($name),*];

        $(fn $name(_: &mut Vm, $($argument: f64),+) -> f64 {
            libm::$name($($argument),+)
        })*
    };
}

from_libm! {
    sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(y, x),
    exp(x), log(x), log2(x), log10(x), pow(base, exponent), hypot(x, y),
}
