//! Where the craters of one octave lie: the way back from its lattice, through any warp, to the map.

use glam::{DVec2, I64Vec2};

use super::Kernel;
use super::layers::{Compiled, Craters};
use super::octave::{ONE, Octave};
use super::program::{Program, Step};
use super::scalar::{Scalar, Word};
use crate::error::Error;
use crate::grid::cells_between;
use crate::recipe::Recipe;

/// Rounds of the search for the place that a warp takes to a crater's middle.
const ROUNDS: usize = 64;

pub struct CraterField {
    layer: Craters,
    octave: Octave,
    cell_size: f64,
    /// The shifts of the warp before it, along x and z, and metres that neither exceeds.
    warp: Option<[Kernel; 2]>,
    furthest_shift: f64,
    /// The ground before the layer, and the same lifted by its gate's weight. `None` if the gate is always open.
    gate: Option<[Kernel; 2]>,
}

/// In metres.
pub struct Bowl {
    pub centre: DVec2,
    pub radius: f64,
    pub depth: f64,
}

impl CraterField {
    /// One for each octave whose craters can have `min_radius`.
    pub fn all(recipe: &Recipe, min_radius: f64) -> Result<Vec<Self>, Error> {
        let Program { steps, geography, .. } = Program::compile(recipe);
        let running = |steps: &[Step]| Kernel::running(Program::new(steps.to_vec(), geography.clone(), None));
        let mut fields = Vec::new();
        let mut warp = None;
        for (index, step) in steps.iter().enumerate() {
            if let Compiled::Warp(layer) = &step.layer {
                warp = Some(layer.shifts().map(|octaves| Kernel { plain: Some(octaves), ..running(&[]) }));
            }
            let Compiled::Craters(layer) = &step.layer else { continue };
            let is_gated = !step.gate.is_always_open();
            if is_gated && recipe.drainage.is_some() {
                let name = format_args!("the gate of layer {}", index + 1);
                return Err(Error::out_of_range(name, "set", "left out, for craters on drained land to be listed"));
            }
            let lift = Step { layer: Compiled::lift(1.0), ..step.clone() };
            let gate = is_gated.then(|| [running(&steps[..index]), running(&[&steps[..index], &[lift]].concat())]);
            let octaves = warp.iter().flatten().flat_map(|shift: &Kernel| &shift.plain).flat_map(|plain| &plain.list);
            let furthest_shift = octaves.map(|octave| f64::from(octave.amplitude.abs())).sum();
            fields.extend(layer.octaves_from(min_radius).map(|octave| Self {
                layer: layer.clone(),
                octave,
                cell_size: recipe.cell_size,
                warp: warp.clone(),
                furthest_shift,
                gate: gate.clone(),
            }));
        }
        Ok(fields)
    }

    /// Lattice cells for a metre along x. Along z it is the same, turned by a right angle.
    fn per_metre(&self) -> DVec2 {
        DVec2::new(self.octave.a as i64 as f64, -(self.octave.b as i64) as f64) / (ONE * self.cell_size)
    }

    /// Lattice cells from a rectangle's middle, along each axis, within which lie all that a warp can bring into it.
    fn reach(&self, [min, max]: [DVec2; 2]) -> DVec2 {
        let half = (max - min) / 2.0 + self.furthest_shift + self.cell_size;
        let step = self.per_metre().abs();
        DVec2::new(half.dot(step), half.perp_dot(step * DVec2::new(-1.0, 1.0))) + 1.0
    }

    pub fn candidates_in(&self, rectangle: [DVec2; 2]) -> f64 {
        (2.0 * self.reach(rectangle) + 1.0).element_product()
    }

    /// Those whose centres are from `min` up to, but not including, `max`.
    pub fn bowls_in(&self, rectangle @ [min, max]: [DVec2; 2]) -> impl Iterator<Item = Bowl> {
        let middle = (min.midpoint(max) / self.cell_size).round().as_i64vec2();
        let coordinates = self.octave.coordinates(middle);
        let reach = self.reach(rectangle).as_i64vec2();
        let per_metre = self.per_metre();
        cells_between(-reach, reach).filter_map(move |cell| {
            let words = [0, 1].map(|axis| Word(((coordinates[axis] >> 32) as u32).wrapping_add(cell[axis] as u32)));
            let drawn = self.layer.drawn_in::<Scalar>(words);
            (drawn.presence.0 > 0.0).then_some(())?;
            let within = |axis: usize| 0.5 + f64::from(drawn.shift[axis].0) - f64::from(coordinates[axis] as u32) / ONE;
            let lattice = cell.as_dvec2() + DVec2::new(within(0), within(1));
            let offset = DVec2::new(lattice.dot(per_metre), per_metre.perp_dot(lattice)) / per_metre.length_squared();
            let centre = self.unwarped(middle.as_dvec2() * self.cell_size + offset);
            (centre.cmpge(min) & centre.cmplt(max)).all().then_some(())?;
            let weight = self
                .gate
                .as_ref()
                .map_or(1.0, |[before, lifted]| self.sample(lifted, centre) - self.sample(before, centre));
            let depth = f64::from(drawn.depth.0 * self.octave.amplitude) * weight;
            // A shut gate leaves only the rounding of the heights.
            (weight > 0.01).then_some(Bowl { centre, radius: f64::from(drawn.radius.0) / per_metre.length(), depth })
        })
    }

    /// The place that the warp takes to `target`. Half steps settle wherever the warp does not fold the map.
    fn unwarped(&self, target: DVec2) -> DVec2 {
        let Some([x, z]) = &self.warp else { return target };
        let mut place = target;
        for _ in 0..ROUNDS {
            let miss = target - place - DVec2::new(self.sample(x, place), self.sample(z, place));
            if miss.length() < 1e-3 * self.cell_size {
                break;
            }
            place += miss / 2.0;
        }
        place
    }

    /// Bilinear between its vertices.
    fn sample(&self, kernel: &Kernel, place: DVec2) -> f64 {
        let cells = place / self.cell_size;
        let cell: I64Vec2 = cells.floor().as_i64vec2();
        let [a, b, c, d] = kernel.corners(cell, None).map(f64::from);
        let DVec2 { x, y } = cells - cell.as_dvec2();
        (a + (b - a) * x) * (1.0 - y) + (c + (d - c) * x) * y
    }
}
