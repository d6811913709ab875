//! A recipe's layers and biomes on drained land, which says how high and steep each place is.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{I64Vec2, Vec2};

use super::batch::Batch;
use super::dual::Dual;
use super::geography::{Biomes, Place};
use super::layers::{Compiled, Operation};
use super::layout::{Layout, VECTORS};
use super::many::evaluate;
use super::octave::Spectrum;
use super::program::{Program, Step};
use super::state::Intervals;
use super::tiers::NARROWEST;
use super::{Base, Kernel, Survey, in_lanes};
use crate::random::Random;
use crate::recipe::Recipe;
use crate::source::Interval;

/// What climates follow.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Exposure {
    /// Metres above the sea, of the land a hundred metres around.
    pub elevation: f32,
    /// About 0.05 on plains, and 1 in the highest ranges.
    pub uplift: f32,
    /// From -1 where the wind meets a high range to 1 behind it.
    pub lee: f32,
}

impl Exposure {
    /// At a `share` of the way across a square with these corners.
    #[inline]
    pub fn between(corners: &[Self; 4], share: Vec2) -> Self {
        let [a, b, c, d]: [glam::Vec3; 4] = bytemuck::cast(*corners);
        let (north, south) = (a + (b - a) * share.x, c + (d - c) * share.x);
        bytemuck::cast(north + (south - north) * share.y)
    }
}

/// What the layers start from at a vertex.
#[derive(Clone, Copy, Default)]
pub struct Site {
    pub base: Base,
    /// Metres from the floor of a main valley.
    pub valley: f32,
    pub exposure: Exposure,
}

impl Kernel {
    /// Plain octaves, by the first one's amplitude and wavelength and the gain.
    pub fn noise(random: Random, cell_size: f64, [amplitude, wavelength, gain]: [f64; 3], octaves: u32) -> Self {
        let octaves = Spectrum::new(amplitude, wavelength, octaves).falling(gain, 2.6).octaves(random, cell_size);
        Self { plain: Some(octaves.into()), ..Self::running(Program::new(Vec::new(), None, None)) }
    }

    /// The layers for control points that are `spacing` metres apart and within some `heights`, the plain noise that is left
    /// for vertices, and the least and the most that the former add.
    pub fn on_drainage(recipe: &Recipe, spacing: f64, heights: [f64; 2]) -> (Self, Self, [f64; 2]) {
        let mut steps = Program::steps_of(recipe);
        let is_plain = |step: &mut Step| matches!(&step.layer, Compiled::Noise(noise) if noise.plain().is_some() && step.gate.is_always_open());
        let mut detail = Vec::new();
        if let Some(last) = steps.pop_if(is_plain) {
            let [wide, narrow] = last.layer.clone().tiers((NARROWEST * spacing) as f32);
            steps.extend(wide.map(|layer| Step { layer, ..last }));
            detail.extend(narrow.map(|layer| Step { layer, ..last }));
        }
        let mut so_far = Intervals { height: Interval::within(heights[0], heights[1]), ..Intervals::flat(0.0, None) };
        let mut added = [0.0; 2];
        for change in steps.iter().filter_map(|step| {
            let change = step.layer.bounds(&mut so_far)?;
            // Its gate could be shut.
            let change = Interval::within(change.low.min(0.0), change.high.max(0.0));
            so_far.height = so_far.height.plus(change);
            Some(change)
        }) {
            added = [added[0] + change.low, added[1] + change.high];
        }
        let layers = Self { plain: None, ..Self::running(Program::new(steps, None, None)) };
        (layers, Self::running(Program::new(detail, None, None)), added)
    }

    /// The heights of some vertices, given what each starts from.
    pub fn vertices_among(&self, biomes: &Biomes, vertices: &[I64Vec2], sites: &[Site], out: &mut [f32]) {
        dispatch!(self.level, simd => self.batches_among(simd, biomes, vertices, sites, out));
    }

    #[cfg_attr(optimised, inline(always))]
    fn batches_among<S: Simd>(&self, simd: S, biomes: &Biomes, vertices: &[I64Vec2], sites: &[Site], out: &mut [f32]) {
        let mut batch = Batch::empty(simd);
        let mut place = Place::nowhere(&batch);
        let lanes = Batch::<S>::LANES;
        for ((vertices, sites), out) in vertices.chunks(lanes).zip(sites.chunks(lanes)).zip(out.chunks_mut(lanes)) {
            batch.load(vertices);
            biomes.share_out_exposed(simd, &batch, vertices, &|index| sites[index].exposure, &mut place);
            let mut base = batch.level(0.0);
            for (k, sites) in sites.chunks(lanes / VECTORS).enumerate() {
                base[k] = in_lanes(simd, sites.len(), |lane| sites[lane].base);
                place.land[k].valley =
                    Dual::level(S::f32s::from_fn(simd, |lane| sites[lane.min(sites.len() - 1)].valley));
            }
            evaluate(simd, self, &batch, Some(&base), Some(&place), out);
        }
    }
}

impl Biomes {
    /// Writes the shares of some vertices' surveys.
    pub fn survey(&self, vertices: &[I64Vec2], exposures: &[Exposure], out: &mut [Survey]) {
        dispatch!(self.level, simd => self.survey_batches(simd, vertices, exposures, out));
    }

    #[cfg_attr(optimised, inline(always))]
    fn survey_batches<S: Simd>(&self, simd: S, vertices: &[I64Vec2], exposures: &[Exposure], out: &mut [Survey]) {
        let mut batch = Batch::empty(simd);
        let mut place = Place::nowhere(&batch);
        let lanes = Batch::<S>::LANES;
        for ((vertices, exposures), out) in
            vertices.chunks(lanes).zip(exposures.chunks(lanes)).zip(out.chunks_mut(lanes))
        {
            batch.load(vertices);
            self.share_out_exposed(simd, &batch, vertices, &|index| exposures[index], &mut place);
            for (k, out) in out.chunks_mut(lanes / VECTORS).enumerate() {
                Survey::shares_from_lanes(&place, k, out);
            }
        }
    }
}
