//! The SIMD kernel: a recipe's vertex heights, with the same bits on every path and CPU.

mod batch;
mod corners;
mod crater_field;
mod draws;
pub(super) mod dual;
#[cfg(test)]
mod formulas;
mod gate;
mod geography;
pub(super) mod lanes;
mod layers;
mod layout;
mod many;
mod noise;
mod octave;
mod on_drainage;
mod perlin;
mod program;
mod rotated;
pub(super) mod scalar;
mod separable;
mod single;
mod state;
mod stripes;
#[cfg(test)]
pub(super) mod tests;
mod tiers;
mod tiles;
pub(super) mod trigonometry;
#[cfg(test)]
mod vertex;
mod wide;

use fearless_simd::Level;
use fearless_simd::prelude::*;

pub use self::crater_field::CraterField;
use self::dual::Dual;
pub use self::geography::{Biomes, Geography, Honeycomb, HoneycombRoad, Survey};
use self::layers::{Compiled, Operation};
use self::layout::{Each, Layout};
use self::octave::Octaves;
pub use self::on_drainage::{Exposure, Site};
use self::program::{Program, Step};
pub use self::tiers::Tiers;
pub use self::tiles::Tiling;
use super::Interval;
use super::interval::Side;
use crate::recipe::Recipe;

/// Its methods for one cell are in `single.rs`, and those for many vertices in `many.rs`.
#[derive(Clone)]
pub struct Kernel {
    level: Level,
    program: Program,
    /// The octaves of a recipe that is nothing but their sum. It skips the general machinery.
    plain: Option<Octaves>,
}

/// The ground that a fine tier starts from, at one vertex.
#[derive(Clone, Copy, Default)]
pub struct Base {
    pub height: f32,
    /// Along x and z. Only a kernel that [reads them](Kernel::reads_slopes) needs them.
    pub slopes: [f32; 2],
}

impl Kernel {
    /// `recipe` has been checked.
    pub fn new(recipe: &Recipe) -> Self {
        Self::running(Program::compile(recipe))
    }

    fn running(program: Program) -> Self {
        let plain = match &program.steps[..] {
            [Step { layer: Compiled::Noise(noise), gate, .. }]
                if gate.is_always_open() && program.geography.is_none() =>
            {
                noise.plain()
            }
            _ => None,
        };
        let is_flat = program.steps.is_empty() && program.geography.is_none();
        Self { level: Level::new(), plain: plain.cloned().or(is_flat.then(|| Vec::new().into())), program }
    }

    /// Whether it only adds noise to its base.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.plain.is_some()
    }

    pub fn reads_slopes(&self) -> bool {
        self.program.steps.iter().any(|step| step.layer.reads_slopes())
    }

    /// Bounds on the function that the vertices sample, for one `reach` in metres.
    pub fn interval(&self, reach: f64) -> Interval {
        self.program.interval(reach)
    }

    /// That of its last course.
    pub fn tiling(&self) -> Option<&Tiling> {
        self.program.steps.iter().rev().find_map(|step| match &step.layer {
            Compiled::Course(course) => Some(&course.0),
            _ => None,
        })
    }

    /// See [`Program::envelope`].
    pub fn envelope(&self, side: Side) -> Option<Self> {
        self.program.envelope(side).map(Self::running)
    }
}

/// So many bases, one to a lane. The last fills the lanes that are left.
#[cfg_attr(optimised, inline(always))]
fn in_lanes<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, count: usize, base: impl Fn(usize) -> Base) -> Dual<V> {
    let zero = V::splat(simd, 0.0);
    let mut lanes = Dual { value: zero, dx: zero, dz: zero };
    for lane in 0..V::LEN {
        let Base { height, slopes: [dx, dz] } = base(lane.min(count - 1));
        (lanes.value[lane], lanes.dx[lane], lanes.dz[lane]) = (height, dx, dz);
    }
    lanes
}

/// The heights of a lone, ungated, undamped noise layer.
#[cfg_attr(optimised, inline(always))]
fn plain_heights<L: Layout>(layout: &L, octaves: &Octaves) -> Each<L::V> {
    let mut total = layout.level(0.0);
    layout.add_octaves::<false>(octaves, None, std::slice::from_mut(&mut total));
    let mut heights = [layout.constant(0.0); _];
    for k in layout.vectors() {
        heights[k] = total[k].value;
    }
    heights
}
