//! The geography at points, for all that is not a height: water, roads and biomes.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{DVec2, I64Vec2, Vec2};

use super::land::{BANK_WIDTH, Land};
use super::roads::VERGE_WIDTH;
use super::{Geography, Place};
use crate::recipe::{BiomeSet, MAX_BIOMES};
use crate::source::Network;
use crate::source::kernel::batch::Batch;
use crate::source::kernel::corners::Corners;

#[derive(Clone, Copy)]
pub struct Survey {
    /// Metres above the sea that water stands at, whether or not the ground rises above it.
    pub water: f32,
    /// Metres a second.
    pub flow: Vec2,
    /// Metres from the edge of a river or lake, up to a limit.
    pub shore: f32,
    /// Metres from the middle of a road, up to a limit. `side` is the same, but negative on one side.
    pub road: f32,
    pub side: f32,
    /// How much of the ground is each biome's.
    pub shares: [f32; MAX_BIOMES],
    /// The index of the recipe's own material that an edit has laid there.
    pub material: Option<u8>,
}

impl Survey {
    pub const NOWHERE: Self = Self {
        water: 0.0,
        flow: Vec2::ZERO,
        shore: BANK_WIDTH,
        road: VERGE_WIDTH,
        side: VERGE_WIDTH,
        shares: [0.0; _],
        material: None,
    };

    #[cfg_attr(optimised, inline(always))]
    fn from_lanes<S: Simd, V: SimdFloat<S, Element = f32>>(place: &Place<V>, k: usize, surveys: &mut [Self]) {
        let Land { floor, shore, road, flow, .. } = &place.land[k];
        for (lane, survey) in surveys.iter_mut().enumerate() {
            let side = road.as_slice()[lane];
            let flow = Vec2::new(flow[0].as_slice()[lane], flow[1].as_slice()[lane]);
            survey.water = floor.as_slice()[lane].max(0.0);
            survey.flow = flow;
            survey.shore = shore.as_slice()[lane];
            survey.road = side.abs();
            survey.side = side;
        }
        Self::shares_from_lanes(place, k, surveys);
    }

    #[cfg_attr(optimised, inline(always))]
    pub(in crate::source::kernel) fn shares_from_lanes<S: Simd, V: SimdFloat<S, Element = f32>>(
        place: &Place<V>,
        k: usize,
        surveys: &mut [Self],
    ) {
        for biome in BiomeSet(place.present).indices() {
            let shares = place.shares[k][biome].as_slice();
            surveys.iter_mut().zip(shares).for_each(|(survey, &share)| survey.shares[biome] = share);
        }
    }
}

impl Geography {
    pub fn survey_vertices(&self, vertices: &[I64Vec2]) -> Vec<Survey> {
        if let Some(Network::Drained(drained)) = &self.network {
            return drained.survey_vertices(&self.biomes, vertices);
        }
        let mut surveys = Vec::with_capacity(vertices.len());
        dispatch!(self.level, simd => self.survey_batches(simd, vertices, &mut surveys));
        surveys
    }

    #[cfg_attr(optimised, inline(always))]
    fn survey_batches<S: Simd>(&self, simd: S, vertices: &[I64Vec2], surveys: &mut Vec<Survey>) {
        let mut batch = Batch::empty(simd);
        let mut place = Place::nowhere(&batch);
        for vertices in vertices.chunks(Batch::<S>::LANES) {
            batch.load(vertices);
            self.place(&batch, true, &mut place);
            for (k, lanes) in vertices.chunks(S::f32s::LEN).enumerate() {
                let first = surveys.len();
                surveys.resize(first + lanes.len(), Survey::NOWHERE);
                Survey::from_lanes(&place, k, &mut surveys[first..]);
            }
        }
    }

    /// At any (x, z), from the vertices of its triangle.
    pub fn survey(&self, at: DVec2) -> Survey {
        let Some(spot) = self.grid.locate(at) else { return Survey::NOWHERE };
        let corners = match &self.network {
            Some(Network::Drained(drained)) => drained.survey_corners(&self.biomes, spot.id.cell),
            _ => dispatch!(self.level, simd => {
                let cell = Corners { simd, cell: spot.id.cell, unused: None };
                let mut place = Place::nowhere(&cell);
                self.place(&cell, true, &mut place);
                let mut corners = [Survey::NOWHERE; 4];
                Survey::from_lanes(&place, 0, &mut corners);
                corners
            }),
        };
        let half = spot.id.half;
        let blend = |part: &dyn Fn(&Survey) -> f32| {
            half.interpolate(half.pick(&corners.each_ref().map(part)), spot.fraction) as f32
        };
        Survey {
            water: blend(&|corner| corner.water),
            flow: Vec2::new(blend(&|corner| corner.flow.x), blend(&|corner| corner.flow.y)),
            shore: blend(&|corner| corner.shore),
            road: blend(&|corner| corner.road),
            side: blend(&|corner| corner.side),
            shares: std::array::from_fn(|biome| blend(&|corner| corner.shares[biome])),
            material: None,
        }
    }
}
