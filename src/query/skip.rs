//! Strides along a ray wherever it is proven to be clear of the ground, and walks the rest.

use glam::{DVec2, I64Vec2};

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
    // A short ray never probes.
    let mut lines = None;
    loop {
        // From above, the smooth ceiling is cheaper than the ground and strays less.
        let (surface, side) = if walker.gap < 0.0 { (kernel, -1.0) } else { (kernel.ceiling(), 1.0) };
        let mut gap = f64::INFINITY;
        while let Some(index) = stride.filter(|_| to - from > 2.0 * metres_per_run) {
            let probe = lines.get_or_insert_with(|| Lines::new(walker)).probe(walker, surface, side, from, index);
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

/// The grid lines that the ray crosses most often. The ground on one is a blend of two vertices.
struct Lines {
    /// One cell from line to line, the way the ray goes, and one cell along a line.
    forwards: I64Vec2,
    sideways: I64Vec2,
    /// The ray's start, and its cells per metre, along those two.
    start: DVec2,
    speed: DVec2,
    metres_per_line: f64,
    /// Lines crossed in a cell's length of the ray.
    per_cell: f64,
}

impl Lines {
    fn new(walker: &Walker) -> Self {
        let velocity = walker.cells_per_metre;
        let (axis, sideways) =
            if velocity.x.abs() >= velocity.y.abs() { (DVec2::X, DVec2::Y) } else { (DVec2::Y, DVec2::X) };
        let forwards = axis * velocity.dot(axis).signum();
        let [start, speed] = [walker.start, velocity].map(|v| DVec2::new(v.dot(forwards), v.dot(sideways)));
        let (forwards, sideways) = (forwards.as_i64vec2(), sideways.as_i64vec2());
        Self { forwards, sideways, start, speed, metres_per_line: 1.0 / speed.x, per_cell: speed.x / speed.length() }
    }

    /// Samples the surface on evenly spaced lines, from the last one before `from`.
    fn probe(&self, walker: &Walker, surface: &Kernel, side: f64, from: f64, index: usize) -> Probe {
        let spacing = ((Strays::length(index) * self.per_cell) as i64).max(1);
        let first_line = floor(self.start.x + self.speed.x * from);

        let (mut vertices, mut heights) = ([[I64Vec2::ZERO; 2]; CHORDS + 1], [[0.0; 2]; CHORDS + 1]);
        let (mut distances, mut shares) = ([0.0; CHORDS + 1], [0.0; CHORDS + 1]);
        for k in 0..=CHORDS {
            let line = first_line + k as i64 * spacing;
            distances[k] = (line as f64 - self.start.x) * self.metres_per_line;
            let aside = self.start.y + self.speed.y * distances[k];
            let whole = floor(aside);
            let vertex = walker.base + self.forwards * line + self.sideways * whole;
            (vertices[k], shares[k]) = ([vertex, vertex + self.sideways], aside - whole as f64);
        }
        surface.vertices(vertices.as_flattened(), heights.as_flattened_mut());

        let gaps: [f64; CHORDS + 1] = std::array::from_fn(|k| {
            let [near, far] = heights[k].map(f64::from);
            (walker.height(distances[k]) - (near + (far - near) * shares[k])) * side
        });
        // Counted with bits, since a branch on each gap is hard to predict.
        let needed = surface.strays.get(index) + MARGIN;
        let bits = gaps.iter().rev().fold(0, |bits, &gap| bits << 1 | u32::from(gap > needed));
        let clear = bits.trailing_ones() as usize;
        let last = clear.saturating_sub(1);
        Probe { clear_to: if clear > 1 { distances[last] } else { from }, all_clear: clear > CHORDS, gap: gaps[last] }
    }
}
