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

/// Asks the processor to fetch memory while other work goes on. It does nothing but on x86-64.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        fearless_simd::kernel!(
            #[inline]
            fn fetch_line(sse2: Sse2, address: *const i8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
            }
        );
        const LINE_BYTES: usize = 64;
        let offsets = (0..size_of_val(items) + LINE_BYTES - 1).step_by(LINE_BYTES);
        offsets.for_each(|offset| fetch_line(sse2, items.as_ptr().cast::<i8>().wrapping_add(offset)));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}

/// The positions of the bits that are set, the lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
