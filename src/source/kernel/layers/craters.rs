//! Bowls with raised rims. A cell of an octave's lattice holds at most one, wholly, so a vertex needs no neighbours.
//!
//! ```text
//!            rim at 1
//!          ╱╲__
//!         ╱    ‾‾‾──  ejecta, out to REACH
//!   ____─╯
//! ```

use super::prelude::*;
use crate::recipe::CraterLayer;
use crate::source::kernel::lanes::select;
use crate::source::kernel::layout::per_metre;
use crate::source::kernel::octave::Octave;

/// In depths.
const RIM: f32 = 0.25;
const ROUNDING: f32 = 0.14;
/// In radii.
const REACH: f32 = 1.8;
/// The least and the greatest radius, in lattice cells.
const RADII: [f32; 2] = [0.12, 0.27];
/// The depth of the most worn, as a share of a fresh one's.
const WORN: f32 = 0.22;
/// No slope or curvature of the profile is greater, in depths and radii.
const MAX_SLOPE: f64 = 2.8;
const MAX_CURVATURE: f64 = 46.0;

#[derive(Clone)]
pub struct Craters {
    /// An amplitude is the depth of a fresh crater whose radius is a whole cell.
    octaves: Octaves,
    density: f32,
}

/// The crater of a cell, in cells.
pub struct Drawn<V> {
    /// It is positive if there is one.
    pub presence: V,
    /// From the middle of the cell.
    pub shift: [V; 2],
    pub radius: V,
    /// In its octave's amplitudes.
    pub depth: V,
}

impl Operation for Craters {
    type Settings = CraterLayer;

    fn compile(layer: &CraterLayer, random: Random, cell_size: f64) -> Self {
        let wavelength = layer.diameter / f64::from(2.0 * RADII[1]);
        let spectrum = Spectrum::new(2.0 * layer.depth * wavelength, wavelength, layer.octaves);
        let mut octaves = spectrum.falling(1.0 / layer.lacunarity, layer.lacunarity).octaves(random, cell_size);
        // A bowl under two cells wide would be a spike.
        let is_resolved = |frequency: f32| f64::from(RADII[1] / frequency) >= cell_size;
        octaves.truncate(octaves.iter().filter(|octave| is_resolved(octave.frequency)).count().max(1));
        Self { octaves: octaves.into(), density: layer.density as f32 }
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<L: Layout, const SLOPES: bool>(
        &self,
        layout: &L,
        state: &mut State<L::V>,
        change: &mut Each<Dual<L::V>>,
    ) {
        self.add(layout, state.warp(), change);
    }

    fn bounds(&self, so_far: &mut Intervals) -> Option<Interval> {
        Some(self.octaves.list.iter().fold(Interval::constant(0.0), |total, octave| {
            let amplitude = f64::from(octave.amplitude);
            let frequency = f64::from(octave.frequency);
            let depth = amplitude * f64::from(RADII[1]);
            let slope = MAX_SLOPE * amplitude * frequency;
            let curvature = MAX_CURVATURE * amplitude * frequency * frequency / f64::from(RADII[0]);
            let crater = so_far.path.through([-depth, depth * f64::from(RIM)], slope, curvature);
            total.plus(crater.rounded(4.0 * amplitude))
        }))
    }

    /// The smallest crater of an octave decides.
    fn tiers(self, narrowest: f32) -> [Option<Self>; 2] {
        self.octaves.split_at(narrowest / (2.0 * RADII[0])).map(|part| Some(Self { octaves: part?, ..self }))
    }

    fn order(&self) -> Order {
        Order::KEPT
    }
}

impl Craters {
    /// Out of line, so that it does not swell the code of every other recipe.
    #[inline(never)]
    fn add<L: Layout>(&self, layout: &L, warp: Option<&Warp<L::V>>, total: &mut Each<Dual<L::V>>) {
        layout.vectorize(
            #[inline(always)]
            || {
                for octave in &self.octaves.list {
                    for k in layout.vectors() {
                        let mut point = layout.lattice_point(k, octave);
                        if let Some([x, z]) = warp {
                            point = point.moved([x[k].value, z[k].value], per_metre(layout, octave));
                        }
                        total[k].value = total[k].value + self.in_cell(point) * octave.amplitude;
                    }
                }
            },
        );
    }

    /// The octaves whose craters can have a radius of so many metres.
    pub fn octaves_from(&self, radius: f64) -> impl Iterator<Item = Octave> {
        self.octaves.list.iter().copied().filter(move |octave| f64::from(RADII[1] / octave.frequency) * 1.001 >= radius)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn drawn_in<V: Real>(&self, cell: [V::Words; 2]) -> Drawn<V> {
        let mut draws = Draws::<V>::at(cell, 0);
        let presence = draws.share().rsub(self.density);
        let size = draws.share();
        let freshness = draws.share();
        let radius = size * size * (RADII[1] - RADII[0]) + RADII[0];
        let room = (radius * REACH).rsub(0.5);
        let depth = radius * (freshness * freshness * freshness * (1.0 - WORN) + WORN);
        Drawn { presence, shift: [draws.signed() * room, draws.signed() * room], radius, depth }
    }

    #[cfg_attr(optimised, inline(always))]
    fn in_cell<V: Real>(&self, LatticePoint { cell, fraction }: LatticePoint<V>) -> V {
        let Drawn { presence, shift, radius, depth } = self.drawn_in::<V>(cell);
        let (u, v) = (fraction[0] - 0.5 - shift[0], fraction[1] - 0.5 - shift[1]);
        let out = (u * u + v * v).sqrt() / radius;

        let bowl = out * out * (1.0 + RIM) - 1.0;
        let left = out.rsub(REACH).at_least(0.0);
        let ejecta = left * left * (RIM / ((REACH - 1.0) * (REACH - 1.0)));
        let overlap = (bowl - ejecta).abs().rsub(ROUNDING).at_least(0.0);
        let profile = bowl.min(ejecta) - overlap * overlap * (0.25 / ROUNDING);
        select(presence, profile * depth, out.constant(0.0))
    }
}
