//! Leaner forms of standard functions, for the innermost loops.

use glam::{DVec2, I64Vec2};

/// Adding this to a number below 2⁵¹ rounds it to a whole one, which is then the sum's low bits.
pub(crate) const ROUNDER: f64 = (3u64 << 51) as f64;

/// The nearest whole numbers to two below 2⁵¹. On baseline x86-64 `round` is a library call, and
/// `as i64` a dozen instructions.
#[inline(always)]
pub(crate) fn rounded(numbers: DVec2) -> (DVec2, I64Vec2) {
    let sums = numbers + ROUNDER;
    (sums - ROUNDER, I64Vec2::new(sums.x.to_bits() as i64, sums.y.to_bits() as i64) - ROUNDER.to_bits() as i64)
}

/// `array::map`, which the compiler often leaves as a call.
#[inline(always)]
pub(crate) fn each<T: Copy, U: Copy, const N: usize>(array: [T; N], map: impl Fn(T) -> U) -> [U; N] {
    let mut mapped = [map(array[0]); N];
    for k in 1..N {
        mapped[k] = map(array[k]);
    }
    mapped
}

/// One instruction, where `f64::max` needs several. If either is NaN it is `b`.
#[inline]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
