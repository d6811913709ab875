//! Gullies and dunes, both made from stripes that are blended between lattice points.
//!
//! Stripes that follow the slope come from Clay John's "Eroded Terrain Noise" (2018). Letting each
//! octave steer and mask the next comes from Rune Skovbo Johansen's erosion filter.

use super::lanes::{Bits, Real, Sloped};
use super::layout::Layout;
use super::noise::{GRADIENT_SHIFT, LatticePoint, to_lattice};
use super::octave::{Octave, Octaves};

/// Crests in one lattice cell. More give longer crests with fewer forks.
pub const DUNES_PER_CELL: f32 = 1.6;
/// No wave is further from 0.
pub const MAX_WAVE: f64 = 1.001;
/// The slope of `Wave::crest` per period is this times `Wave::flank`.
const WAVE_SLOPE: f32 = -6.0;

/// Like the cosine and the sine of a phase.
#[derive(Clone, Copy)]
pub struct Wave<V> {
    pub crest: V,
    pub flank: V,
}

/// The stripes of one lattice cell: `across`, which is along u and v, times `periods` of them.
/// The factors stay apart, so that a query can work with one while it waits for the other.
#[derive(Clone, Copy)]
pub struct Stripes<V> {
    pub across: [V; 2],
    pub periods: V,
}

impl<V: Real> Wave<V> {
    /// A cubic that is close to the cosine, times `weight`. `phase` is in periods from a trough.
    #[cfg_attr(optimised, inline(always))]
    fn at(phase: V, weight: V) -> Self {
        let from_trough = phase - phase.round_to_even();
        let (away, weighted) = (from_trough.magnitude(), from_trough * weight);
        Self {
            crest: weighted * from_trough * (away * 32.0).taken_from(24.0) - weight,
            flank: weighted * (away * 16.0 - 8.0),
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn scaled(self, factor: V) -> Self {
        Self { crest: self.crest * factor, flank: self.flank * factor }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn plus(self, other: Self) -> Self {
        Self { crest: self.crest + other.crest, flank: self.flank + other.flank }
    }

    /// Where the corners' stripes partly cancel, this restores most of their strength. It is the
    /// start of the series for 1 / √s, so the wave stays within ±1, and a query waits for no division.
    #[cfg_attr(optimised, inline(always))]
    fn restored(self) -> Self {
        let squared = self.crest * self.crest + self.flank * self.flank;
        self.scaled(squared * (squared * 0.375 - 1.25) + 1.875)
    }

    /// The share of one `corner` (0 or 1 along each axis) of the point's lattice cell.
    ///
    /// Its stripes have a trough through a random pivot up to half a cell from it. Reversing their
    /// direction leaves the troughs in place, so gullies meet over a ridge.
    #[cfg_attr(optimised, inline(always))]
    pub fn from_corner(point: LatticePoint<V>, corner: [V; 2], Stripes { across, periods }: Stripes<V>) -> Self {
        const TO_CELLS: f32 = 1.0 / (1u64 << 32) as f32;
        let cell = [point.cell[0].plus(corner[0].to_signed()), point.cell[1].plus(corner[1].to_signed())];
        let [[hash, _], _] = LatticePoint { cell, ..point }.hashes();
        let (u, v) = (point.fraction[0] - corner[0], point.fraction[1] - corner[1]);
        let from_pivot =
            [u + V::from_signed(hash) * TO_CELLS, v + V::from_signed(hash.shifted_up(GRADIENT_SHIFT)) * TO_CELLS];
        Self::at((from_pivot[0] * across[0] + from_pivot[1] * across[1]) * periods, falloff(u) * falloff(v))
    }
}

/// From 1 at 0 smoothly down to 0 at ±1. Two neighbours' add up to 1.
#[cfg_attr(optimised, inline(always))]
fn falloff<V: Real>(offset: V) -> V {
    offset * offset * (offset.magnitude() * 2.0 - 3.0) + 1.0
}

/// Like [`Layout::blend_corners`], with `across` along x and z.
#[cfg_attr(optimised, inline(always))]
fn blend<L: Layout>(
    layout: &L,
    octave: &Octave,
    point: LatticePoint<L::V>,
    across: [L::V; 2],
    periods: L::V,
) -> Wave<L::V> {
    let turn = [layout.constant(octave.turn[0]), layout.constant(octave.turn[1])];
    layout.blend_corners(point, Stripes { across: to_lattice(across, turn), periods })
}

/// Rises from 0 with slope 2, and levels off at 1.
#[cfg_attr(optimised, inline(always))]
fn ease_out<V: Real>(t: V) -> V {
    let t = t.at_most(1.0);
    t * t.taken_from(2.0)
}

/// What erosion adds to `ground`. Each octave's share stays within ± its amplitude, and is
/// `on_level` times that where the ground is level.
#[cfg_attr(optimised, inline(always))]
pub fn gullies<L: Layout>(
    layout: &L,
    octaves: &Octaves,
    ground: Sloped<L::V>,
    on_level: L::V,
    onset: f32,
    branching: f32,
) -> Sloped<L::V> {
    let mut total = Sloped::level(layout.constant(0.0));
    let (mut slope_x, mut slope_z) = (ground.dx, ground.dz);
    // Where the ground is level the direction is undefined, so the stripes give way to what the
    // octave before left there. That keeps crests and creeks sharp and unbroken.
    let mut inherited = on_level;
    let steepness = (slope_x * slope_x + slope_z * slope_z).root() * (1.0 / onset);
    // Squared at the start, because on gentle ground the direction turns quickly and would draw swirls.
    let mut presence = ease_out(Sloped::level(steepness).smoothstep().value);
    let reach = presence;
    for octave in &octaves.list {
        // The root and the division run side by side.
        let squared = slope_x * slope_x + slope_z * slope_z + 0.01 * onset * onset;
        let per_slope = squared.root() * (layout.constant(1.0) / squared);
        let blended = blend(layout, octave, layout.locate(octave), [-slope_z, slope_x], per_slope);
        let (wave, across) = (blended.restored(), [-slope_z * per_slope, slope_x * per_slope]);

        inherited = inherited.mix(wave.crest, presence);
        let rise = presence * (octave.amplitude * octave.frequency * WAVE_SLOPE);
        total = total.plus(Sloped {
            value: inherited * octave.amplitude,
            dx: across[0] * rise * wave.flank,
            dz: across[1] * rise * wave.flank,
        });
        // Steering by a flank of even steepness keeps the branches straight.
        // It is taken before it is restored, since the next octave waits for it.
        let side = blended.flank.within(-1.0 / 3.0, 1.0 / 3.0);
        let turning = rise * (3.0 * branching);
        (slope_x, slope_z) = (slope_x + across[0] * turning * side, slope_z + across[1] * turning * side);
        presence = ease_out(presence).mix(reach, layout.constant(0.4)) * ease_out(wave.flank.magnitude());
    }
    total
}

/// Dunes from 0 to about their amplitude, and never past twice that.
#[cfg_attr(optimised, inline(always))]
pub fn dunes<L: Layout>(
    layout: &L,
    octave: &Octave,
    shift: Option<[L::V; 2]>,
    wind: [f32; 2],
    skew: f32,
) -> Sloped<L::V> {
    let per_metre = layout.per_metre(octave);
    let mut point = layout.locate(octave);
    if let Some(shift) = shift {
        point = point.moved(shift, per_metre);
    }
    let downwind = [layout.constant(wind[0] * DUNES_PER_CELL), layout.constant(wind[1] * DUNES_PER_CELL)];
    let wave = blend(layout, octave, point, downwind, layout.constant(1.0)).restored();

    // 1 - |sin(phase / 2)| has a sharp brink and round troughs.
    let from_brink = (wave.crest.taken_from(1.0).at_least(0.0) * 0.5 + 0.001).root();
    let profile = from_brink.taken_from(1.0).at_least(0.0);
    let value = profile * (wave.flank * skew).taken_from(1.0) * octave.amplitude;
    let rise = wave.flank / from_brink * (0.25 * WAVE_SLOPE * octave.frequency * octave.amplitude);
    Sloped { value, dx: downwind[0] * rise, dz: downwind[1] * rise }
}

#[cfg(test)]
#[test]
fn restored_waves_stay_within_their_bound() {
    // A blend lies inside the curve that one wave traces, so it is a wave scaled down.
    for (phase, scale) in
        (0..2000).flat_map(|phase| (0..=200).map(move |scale| (phase as f32 / 2000.0, scale as f32 / 200.0)))
    {
        let Wave { crest, flank } = Wave::at(phase, scale).restored();
        assert!(f64::from(crest.abs().max(flank.abs())) <= MAX_WAVE, "{crest}, {flank}");
    }
}
