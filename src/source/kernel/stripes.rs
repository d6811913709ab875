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
/// Where the corners' stripes cancel to less than this, the blend fades and so stays continuous.
const MIN_STRENGTH: f32 = 0.45;
/// The slope of `Wave::crest` per period is this times `Wave::flank`.
const WAVE_SLOPE: f32 = -6.0;

/// Like the cosine and the sine of a phase.
#[derive(Clone, Copy)]
struct Wave<V> {
    crest: V,
    flank: V,
}

impl<V: Real> Wave<V> {
    /// A cubic that is close to the cosine. `phase` is in periods.
    #[inline(always)]
    fn at(phase: V) -> Self {
        let from_crest = (phase - phase.round_down()) * 2.0 - 1.0;
        let away = from_crest.magnitude();
        Self { crest: away * away * (away * 4.0 - 6.0) + 1.0, flank: from_crest * away.taken_from(1.0) * 4.0 }
    }

    #[inline(always)]
    fn mix(self, other: Self, share: V) -> Self {
        Self { crest: self.crest.mix(other.crest, share), flank: self.flank.mix(other.flank, share) }
    }
}

/// Stripes with `across` periods per lattice cell, and a crest through a random pivot near each
/// lattice point. Reversing `across` changes nothing, so gullies meet over a ridge.
#[inline(always)]
fn stripes<V: Real>(point: LatticePoint<V>, across: [V; 2]) -> Wave<V> {
    let [u, v] = point.fraction;
    let [near, far] = point.hashes();
    let phase = u * across[0] + v * across[1];
    let (share_u, share_v) = (Sloped::level(u).smoothstep().value, Sloped::level(v).smoothstep().value);
    let near = stripe_row(near, phase, across, share_u);
    let blend = near.mix(stripe_row(far, phase - across[1], across, share_u), share_v);
    let strength = (blend.crest * blend.crest + blend.flank * blend.flank).root().at_least(MIN_STRENGTH);
    let restore = u.constant(1.0) / strength;
    Wave { crest: blend.crest * restore, flank: blend.flank * restore }
}

#[inline(always)]
fn stripe_row<V: Real>([left, right]: [V::Bits; 2], phase: V, across: [V; 2], share: V) -> Wave<V> {
    Wave::at(phase + to_pivot(left, across)).mix(Wave::at(phase - across[0] + to_pivot(right, across)), share)
}

/// The periods between a lattice point and its pivot, which is up to half a cell away on each axis.
#[inline(always)]
fn to_pivot<V: Real>(hash: V::Bits, across: [V; 2]) -> V {
    const TO_CELLS: f32 = 1.0 / (1u64 << 32) as f32;
    (V::from_signed(hash) * across[0] + V::from_signed(hash.shifted_up(GRADIENT_SHIFT)) * across[1]) * TO_CELLS
}

/// Rises from 0 with slope 2, and levels off at 1.
#[inline(always)]
fn ease_out<V: Real>(t: V) -> V {
    let t = t.at_most(1.0);
    t * t.taken_from(2.0)
}

/// What erosion adds to `ground`. Each octave's share stays within ± its amplitude, and is
/// `on_level` times that where the ground is level.
#[inline(always)]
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
        let [a, b] = octave.per_metre;
        let frequency = (a * a + b * b).sqrt();
        let per_slope = layout.constant(1.0) / (slope_x * slope_x + slope_z * slope_z + 0.01 * onset * onset).root();
        let across = [-slope_z * per_slope, slope_x * per_slope];
        let turn = [layout.constant(a / frequency), layout.constant(b / frequency)];
        let wave = stripes(layout.locate(octave), to_lattice(across, turn));

        inherited = inherited.mix(wave.crest, presence);
        let rise = presence * (octave.amplitude * frequency * WAVE_SLOPE);
        total = total.plus(Sloped {
            value: inherited * octave.amplitude,
            dx: across[0] * rise * wave.flank,
            dz: across[1] * rise * wave.flank,
        });
        // Steering by a flank of even steepness keeps the branches straight.
        let side = (wave.flank * 2.0).within(-1.0, 1.0) * rise * branching;
        (slope_x, slope_z) = (slope_x + across[0] * side, slope_z + across[1] * side);
        presence = ease_out(presence).mix(reach, layout.constant(0.4)) * ease_out(wave.flank.magnitude());
    }
    total
}

/// Dunes from 0 to about their amplitude, and never past twice that.
#[inline(always)]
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
    let [a, b] = octave.per_metre;
    let frequency = (a * a + b * b).sqrt();
    let downwind = [layout.constant(wind[0] * DUNES_PER_CELL), layout.constant(wind[1] * DUNES_PER_CELL)];
    let wave = stripes(point, to_lattice(downwind, [layout.constant(a / frequency), layout.constant(b / frequency)]));

    // 1 - |sin(phase / 2)| has a sharp brink and round troughs.
    let from_brink = (wave.crest.taken_from(1.0).at_least(0.0) * 0.5 + 0.001).root();
    let profile = from_brink.taken_from(1.0).at_least(0.0);
    let value = profile * (wave.flank * skew).taken_from(1.0) * octave.amplitude;
    let rise = wave.flank / from_brink * (0.25 * WAVE_SLOPE * frequency * octave.amplitude);
    Sloped { value, dx: downwind[0] * rise, dz: downwind[1] * rise }
}
