//! The lie of the land at the scale of ranges: how high its main valleys are, how steep it is, and where the rain falls.
//!
//! Spines join the nodes of a wide lattice. The land falls away from them, and what is far from all is sea. So water
//! has somewhere to go from nearly everywhere.
//!
//! ```text
//!              spine
//!            ╱▔▔▔▔▔╲  range
//!   ~~~___──╯       ╰────____  plain
//!                            ‾‾~~~~~~ sea
//! ```

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::{I64Vec2, Vec2};

use super::chance::Chances;
use crate::grid::cells_between;
use crate::random::Random;
use crate::recipe::{Drainage, Recipe, RegionKind};
use crate::source::Kernel;
use crate::source::kernel::dual::smoothstep;
use crate::source::kernel::lanes::Real;
use crate::source::kernel::trigonometry::sine_and_cosine;
use crate::source::regions::Spread;

// Lengths are in metres.
/// Between the nodes that spines join, and the most that one is moved.
const SPACING: i64 = 150_000;
const JITTER: f32 = 48_000.0;
/// The most that the warp moves a place along an axis.
const WARP: f32 = 40_000.0;
/// The share of the lattice's edges that are spines.
const LINKED: f32 = 0.6;
/// From a spine to the foot of its range, and to the end of its rain shadow.
const FLANK: f32 = 29_000.0;
const SHADOW: f32 = 60_000.0;
/// The fall of the plains and of the sea bed, and where that ends.
const TILT: f32 = 0.0035;
pub const SEA_BED: f32 = -110.0;
/// A range with an uplift of 1 has summits and main valleys of about these heights.
const SUMMITS: f32 = 3000.0;
const VALLEYS: f32 = 900.0;
/// The most places at once.
pub const MAX_PLACES: usize = 336;

#[derive(Clone, Copy, Default)]
pub struct Control {
    /// The height of a main valley here, above the sea.
    pub floor: f32,
    /// How steep the land is: about 0.05 on plains, 0.3 in hills and 1 in the highest ranges.
    pub uplift: f32,
    /// Up to 1 behind a high range, and down to -1 where the wind meets it.
    pub lee: f32,
}

pub struct Ranges {
    level: Level,
    key: u64,
    /// Where the world's origin is on the lattice.
    start: I64Vec2,
    /// The warp along x and z, the massifs within a range, and the hill country.
    noise: [Kernel; 4],
    settings: Drainage,
    /// Where the wind blows to.
    wind: Vec2,
    /// Each with its summits, or `None` for a sea.
    regions: Vec<(Spread, Option<f32>)>,
}

/// Values for each of some places.
type Row = [f32; MAX_PLACES];

/// What the spines so far make of some places.
struct Flanks {
    x: Row,
    z: Row,
    shift: [Row; 2],
    floor: Row,
    uplift: Row,
    lee: Row,
    windward: Row,
}

impl Ranges {
    /// `recipe` has been checked, and has these `settings`.
    pub fn new(recipe: &Recipe, settings: &Drainage, random: &Random) -> Self {
        let noise = |key: u64, amplitude: f64, wavelength: f64, gain: f64| {
            Kernel::noise(random.branch(key), 1.0, [amplitude, wavelength, gain], 2 + u32::from(key < 3))
        };
        let (sine, cosine) = sine_and_cosine(settings.wind.to_radians());
        let mut ranges = Self {
            level: Level::new(),
            key: random.branch(0).bits(),
            start: I64Vec2::ZERO,
            noise: [
                noise(1, 24e3, 150e3, 0.36),
                noise(2, 24e3, 150e3, 0.36),
                noise(3, 1.0, 24e3, 0.6),
                noise(4, 1.0, 75e3, 0.4),
            ],
            settings: Drainage { summits: SUMMITS.into(), ..settings.clone() },
            wind: Vec2::new(-sine as f32, cosine as f32),
            regions: Vec::new(),
        };
        // People start at the origin, so it is put on the green, windward flank of a high range. No region has a say in that.
        let mut starts = random.branch(5);
        for _ in 0..2000 {
            ranges.start = I64Vec2::new(starts.bits() as i64 >> 36, starts.bits() as i64 >> 36);
            let mut control = [Control::default()];
            ranges.sample(&[I64Vec2::ZERO], &mut control);
            if control[0].uplift > 0.85 && control[0].floor > 0.8 * VALLEYS && control[0].lee < -0.15 {
                break;
            }
        }
        let regions = recipe.regions.iter().filter_map(|region| match region.kind {
            RegionKind::Range(summits) => Some((Spread::new(region), Some(summits as f32))),
            RegionKind::Sea => Some((Spread::new(region), None)),
            RegionKind::Biome(_) => None,
        });
        Self { settings: settings.clone(), regions: regions.collect(), ..ranges }
    }

    /// No channel is higher. It is a limit that the land stays well under.
    pub fn ceiling(&self) -> f32 {
        let highest =
            self.regions.iter().filter_map(|(_, summits)| *summits).fold(self.settings.summits as f32, f32::max);
        1.3 * highest.max(2.0 * self.settings.hills as f32) + 400.0
    }

    /// At up to [`MAX_PLACES`] places, in metres, that lie within 1,000 km of each other.
    pub fn sample(&self, places: &[I64Vec2], out: &mut [Control]) {
        let count = places.len();
        let mut moved = [I64Vec2::ZERO; MAX_PLACES];
        moved.iter_mut().zip(places).for_each(|(moved, place)| *moved = place + self.start);
        let moved = &moved[..count];
        let noise = |index: usize| {
            let mut values = [0.0; MAX_PLACES];
            self.noise[index].vertices(moved, &mut values[..count]);
            values
        };
        let blank = [0.0; MAX_PLACES];
        let shift = [noise(0), noise(1)];
        let mut flanks =
            Flanks { x: blank, z: blank, shift, floor: [SEA_BED; _], uplift: blank, lee: blank, windward: blank };
        let (first, last) =
            moved.iter().fold((moved[0], moved[0]), |(first, last), &place| (first.min(place), last.max(place)));
        for (k, place) in moved.iter().enumerate() {
            [flanks.x[k], flanks.z[k]] = (place - first).as_ivec2().as_vec2().to_array();
        }
        self.add_spines([first, last], count, &mut flanks);

        let (massifs, hills) = (noise(2), noise(3));
        let hilliness = self.settings.hills as f32 / SUMMITS;
        for (k, out) in out.iter_mut().enumerate() {
            let mut floor = flanks.floor[k];
            let mut range = flanks.uplift[k];
            let mut lee = flanks.lee[k] + flanks.windward[k];
            for (spread, summits) in &self.regions {
                let place = places[k].as_dvec2();
                let weight = spread.weight(place);
                let (own_floor, own_range) = summits.map_or((SEA_BED / 2.0, 0.0), |summits| {
                    let shadow = spread.weight(place - 18e3 * self.wind.as_dvec2()) - weight;
                    lee += shadow * summits / SUMMITS;
                    // It rises inwards, and some of the old slope stays, so that water still finds a way.
                    let depth = spread.depth(place);
                    let crown = 160.0 * depth / (depth + 25e3);
                    (summits / SUMMITS * VALLEYS + 40.0 + crown + 0.25 * floor, summits / SUMMITS)
                });
                floor += weight * (own_floor - floor);
                range += weight * (own_range - range);
            }
            let massif = step(0.45 + 0.6 * massifs[k]);
            let hill = hilliness * (0.3 + step(0.5 + 0.9 * hills[k]) * (0.35 + 1.3 * massif * massif));
            let uplift = range * (0.62 + 0.5 * massif) + hill * (1.0 - range).max(0.0);
            *out = Control { floor, uplift: uplift * step((floor + 45.0) / 70.0), lee };
        }
    }

    /// A node's place, and its range's height as a share of [`SUMMITS`].
    fn node(&self, cell: I64Vec2) -> (I64Vec2, f32, Chances) {
        let chances = Chances::of(self.key, cell);
        let jitter = Vec2::new(chances.signed(0), chances.signed(1)) * JITTER;
        let height = (0.1 + 0.9 * step(1.7 * chances.get(2) - 0.1)) * self.settings.summits as f32 / SUMMITS;
        (cell * SPACING + jitter.as_i64vec2(), height, chances)
    }

    fn add_spines(&self, [first, last]: [I64Vec2; 2], count: usize, flanks: &mut Flanks) {
        let reach = (SHADOW.max(self.settings.coast as f32 - SEA_BED / TILT) + WARP) as i64;
        let cell = |place: I64Vec2| place.div_euclid(I64Vec2::splat(SPACING));
        let margin = reach + JITTER as i64;
        for cell in cells_between(cell(first - margin), cell(last + margin)) {
            let (from, height, chances) = self.node(cell);
            for (index, step) in [(3, I64Vec2::X), (4, I64Vec2::Y)] {
                let (to, next_height, _) = self.node(cell + step);
                let is_near = (from.min(to) - reach).cmple(last).all() && (from.max(to) + reach).cmpge(first).all();
                if is_near && chances.get(index) < LINKED {
                    let ends = [from - first, to - from].map(|end| end.as_vec2());
                    dispatch!(self.level, simd => self.add_spine(simd, ends, [height, next_height], count, flanks));
                }
            }
        }
    }

    /// Whole metres are exact in `f32`, so no bit depends on which place the others count from.
    #[cfg_attr(optimised, inline(always))]
    fn add_spine<S: Simd>(
        &self,
        simd: S,
        [start, run]: [Vec2; 2],
        heights: [f32; 2],
        count: usize,
        flanks: &mut Flanks,
    ) {
        let per_run = run / run.length_squared();
        for k in (0..count).step_by(16) {
            let x = lanes(simd, &flanks.x, k) - start.x + lanes(simd, &flanks.shift[0], k).within(-WARP, WARP);
            let z = lanes(simd, &flanks.z, k) - start.y + lanes(simd, &flanks.shift[1], k).within(-WARP, WARP);
            let along = (x * per_run.x + z * per_run.y).within(0.0, 1.0);
            let (x, z) = (x - along * run.x, z - along * run.y);
            let squared = x * x + z * z;
            let height = smoothstep(along) * (heights[1] - heights[0]) + heights[0];
            let range = bell(squared, FLANK) * height;
            let floor = Real::sqrt(squared).rsub(self.settings.coast as f32) * TILT + range * VALLEYS;
            let lee = (x * self.wind.x + z * self.wind.y) * (3.5 / SHADOW) * bell(squared, SHADOW) * height;
            raise(simd, &mut flanks.floor, k, floor);
            raise(simd, &mut flanks.uplift, k, bell(squared, 0.85 * FLANK) * height);
            raise(simd, &mut flanks.lee, k, lee);
            Real::min(lanes(simd, &flanks.windward, k), lee).store_slice(&mut flanks.windward[k..k + 16]);
        }
    }
}

#[cfg_attr(optimised, inline(always))]
fn lanes<S: Simd>(simd: S, row: &Row, first: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &row[first..first + 16])
}

#[cfg_attr(optimised, inline(always))]
fn raise<S: Simd>(simd: S, row: &mut Row, first: usize, to: f32x16<S>) {
    lanes(simd, row, first).max(to).store_slice(&mut row[first..first + 16]);
}

/// From 1 down to 0 at `reach`, by the square of a distance.
#[cfg_attr(optimised, inline(always))]
fn bell<V: Real>(squared: V, reach: f32) -> V {
    let inside = (squared * (1.0 / (reach * reach))).rsub(1.0).at_least(0.0);
    inside * inside
}

/// The smooth step of one number.
#[inline(always)]
pub fn step(share: f32) -> f32 {
    let share = if share > 0.0 { share } else { 0.0 };
    let share = if share < 1.0 { share } else { 1.0 };
    share * share * (3.0 - 2.0 * share)
}
