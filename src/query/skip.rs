//! Strides along a ray wherever it is proven to be clear of the ground, and walks the rest.

use glam::I64Vec2;

use super::Hit;
use super::ray::MARGIN;
use super::walk::{RUN, Walker, floor};
use crate::grid::Cells;
use crate::source::{Kernel, Strays};

/// Chords in one probe. Each end takes two vertices, which fills sixteen SIMD lanes.
const CHORDS: usize = 7;
/// A stride may use this share of the room between ray and ground. The ray needs the rest to descend.
const BOLDNESS: f64 = 0.55;

/// For stored ground: halves the ray until each piece misses its cells' range of heights.
pub(super) fn by_ranges(walker: &mut Walker, from: f64, to: f64) -> Option<Hit> {
    let (a, b) = (walker.position(from), walker.position(to));
    let cells = Cells { first: walker.cell_at(a.min(b) - 1e-6), last: walker.cell_at(a.max(b) + 1e-6) };
    let ([low, high], ends) = (walker.terrain.source.range(cells), [walker.height(from), walker.height(to)]);
    if ends[0].min(ends[1]) > high + MARGIN || ends[0].max(ends[1]) < low - MARGIN {
        return None;
    }
    if (a - b).abs().element_sum() < RUN as f64 {
        return walker.walk(from, to);
    }
    let middle = (from + to) / 2.0;
    by_ranges(walker, from, middle).or_else(|| by_ranges(walker, middle, to))
}

/// For a recipe: samples the ground along the ray, and passes each chord between two samples that
/// the ray clears by more than the ground can stray from it.
pub(super) fn by_chords(walker: &mut Walker, kernel: &Kernel, mut from: f64, to: f64) -> Option<Hit> {
    let metres_per_run = (RUN - 2) as f64 / walker.cells_per_metre.abs().element_sum();
    // The first probe has no gap to go by. Its samples give one.
    let (mut stride, mut runs) = (Some(9), 1.0);
    loop {
        // From above, the smooth ceiling is cheaper than the ground and strays less.
        let (surface, side) = if walker.gap < 0.0 { (kernel, -1.0) } else { (kernel.ceiling(), 1.0) };
        let mut gap = f64::INFINITY;
        while let Some(index) = stride.filter(|_| to - from > 2.0 * metres_per_run) {
            let probe = probe(walker, surface, side, from, index);
            if probe.clear_to >= to {
                return None;
            }
            if probe.clear_to > from {
                (from, runs) = (probe.clear_to, 1.0);
            }
            gap = probe.gap;
            let next = stride_for(&surface.strays, gap);
            stride = if probe.all_clear { next } else { next.min(index.checked_sub(2)) };
        }
        let end = (from + metres_per_run * runs).min(to);
        let hit = walker.walk(from, end);
        if hit.is_some() || end >= to {
            return hit;
        }
        from = end;
        // The walk's gap is to the ground itself, so under a ceiling it is too hopeful. Probes that
        // find nothing to skip get rarer.
        stride = stride_for(&surface.strays, walker.gap.abs());
        if stride.is_some() && gap.is_finite() {
            runs = (runs * 2.0_f64).min(16.0);
        }
    }
}

fn stride_for(strays: &Strays, gap: f64) -> Option<usize> {
    let least = strays.get(0);
    strays.longest_within(least + BOLDNESS * (gap - least))
}

struct Probe {
    /// The ray meets no ground before this distance.
    clear_to: f64,
    all_clear: bool,
    /// How far the ray is from the surface there, on the side that was asked about.
    gap: f64,
}

/// Samples where the ray crosses grid lines, since the ground there is a blend of two vertices.
fn probe(walker: &Walker, surface: &Kernel, side: f64, from: f64, index: usize) -> Probe {
    let speed = walker.cells_per_metre.abs();
    let (along, other) = if speed.x >= speed.y { (0, I64Vec2::Y) } else { (1, I64Vec2::X) };
    let (forwards, metres_per_line) = (walker.cells_per_metre[along].signum(), 1.0 / speed[along]);
    let lines = ((Strays::length(index) * speed[along] / speed.length()) as i64).max(1);
    let first_line = floor(walker.position(from) * forwards)[along];

    let (mut vertices, mut heights) = ([[I64Vec2::ZERO; 2]; CHORDS + 1], [[0.0; 2]; CHORDS + 1]);
    let mut samples = [(0.0, 0.0); CHORDS + 1];
    for k in 0..=CHORDS {
        let line = first_line + k as i64 * lines;
        let distance = (line as f64 - walker.start[along] * forwards) * metres_per_line;
        let position = walker.position(distance);
        let vertex = floor(position) * other + (1 - other) * line * forwards as i64;
        vertices[k] = [walker.base + vertex, walker.base + vertex + other];
        samples[k] = (distance, (position - vertex.as_dvec2()).dot(other.as_dvec2()));
    }
    surface.vertices(vertices.as_flattened(), heights.as_flattened_mut());

    let gap = |k: usize| {
        let ((distance, share), [near, far]) = (samples[k], heights[k].map(f64::from));
        (walker.height(distance) - (near + (far - near) * share)) * side
    };
    let needed = surface.strays.get(index) + MARGIN;
    let clear = (0..=CHORDS).take_while(|&k| gap(k) > needed).count();
    let last = clear.saturating_sub(1);
    Probe {
        clear_to: samples[last].0.min(if clear > 1 { f64::MAX } else { from }),
        all_clear: clear > CHORDS,
        gap: gap(last),
    }
}
