//! The last step of ground with rivers. It stands the layers' relief on the valley floor, and cuts the
//! channels and the roads. No land outside a channel is below the floor, so water cannot top its banks.
//! Only a road is, for the few metres in which it climbs out of a ford.
//!
//! ```text
//!     relief ╱╲╱╲                              ╱╲
//!           ╱    ╲__   ▁road▁   bank        __╱
//!   floor ·········· ╲╱······╲____·water·___╱····
//!                                 ╲_____╱
//! ```

use super::PlaceIntervals;
use super::honeycomb::Honeycomb;
use super::land::{BANK_WIDTH, Land};
use super::roads::VERGE_WIDTH;
use crate::source::Interval;
use crate::source::interval::Side;
use crate::source::kernel::dual::{Dual, ease_out, smoothstep};
use crate::source::kernel::gate::Ramp;
use crate::source::kernel::lanes::Real;

// Lengths are in metres.
/// How far the banks stand above the water, and the road above them.
const BANK: f32 = 0.7;
const CROWN: f32 = 0.55;
/// The greatest depths of a ford, a river and a lake.
const FORD: f32 = 0.18;
const RIVER: f32 = 1.7;
const LAKE: f32 = 14.0;
/// A road starts to climb out of a ford this far from the bank.
const FORD_RAMP: f32 = 11.0;
/// Relief is kept above 0 by a curve that lifts it this much there.
const LOWEST_RELIEF: f32 = 0.35;
/// The level ground on each side of a road's surface. It is wider than a cell's diagonal.
const SHOULDER: f32 = 1.6;
/// The elevations over which the relief comes up out of the sea.
const COAST: [f64; 2] = [-40.0, 55.0];
/// The sea bed falls this much faster than the land rises.
const SHELVING: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Finish {
    sea_level: f32,
    valley: Option<Ramp>,
    /// From the middle of a road to the end of its shoulder.
    level_to: f32,
    /// The envelope that it makes in place of the ground.
    side: Option<Side>,
}

impl Finish {
    pub fn new(network: &Honeycomb) -> Self {
        let half_width = network.roads.as_ref().map_or(0.0, |roads| roads.width / 2.0);
        Self {
            sea_level: network.sea_level as f32,
            valley: (network.rivers.valley > 0.0).then(|| Ramp::new([0.0, network.rivers.valley.max(1.0)])),
            level_to: half_width as f32 + SHOULDER * network.cell_size.clamp(1.0, 4.0) as f32,
            side: None,
        }
    }

    pub fn on_side(self, side: Side) -> Self {
        Self { side: Some(side), ..self }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn height<V: Real>(&self, mut relief: V, land: &Land<V>) -> V {
        let floor = land.floor + land.floor.at_most(0.0) * SHELVING + self.sea_level;
        relief = relief * Ramp::new(COAST).fade_in(Dual::level(land.elevation)).value;
        if let Some(ramp) = self.valley {
            relief = relief * ramp.fade_in(land.valley).value;
        }
        let relief = (relief + (relief * relief + 4.0 * LOWEST_RELIEF * LOWEST_RELIEF).sqrt()) * 0.5;
        match self.side {
            Some(Side::Above) => return land.floor + self.sea_level + (land.swell + relief + (BANK + CROWN)),
            Some(Side::Below) => return floor - (RIVER + LAKE),
            None => {}
        }
        let ashore = land.shore.at_least(0.0);
        let afloat = (-land.shore).at_least(0.0);
        let past_bank = smoothstep(ashore * (1.0 / BANK_WIDTH));
        let depth = ease_out(afloat * (1.0 / 9.0)) * RIVER + smoothstep((afloat - 20.0) * (1.0 / 220.0)) * LAKE;
        let ground = ease_out(ashore * (1.0 / 4.0)) * BANK + (land.swell + relief) * past_bank - depth;

        let emerged = smoothstep((land.shore + FORD_RAMP) * (1.0 / (BANK_WIDTH + FORD_RAMP)));
        let road = emerged * (BANK + CROWN + FORD) - FORD + land.swell * past_bank;
        let off_road = smoothstep((land.road.abs() - self.level_to) * (1.0 / (VERGE_WIDTH - self.level_to)));
        floor + road.mix(ground, off_road)
    }

    /// For the envelope above, the chord error is only how far it can rise over a chord.
    pub fn interval(&self, relief: Interval, place: &PlaceIntervals) -> Interval {
        let Interval { low, high, .. } = place.floor;
        let shelving = if self.side == Some(Side::Above) { 0.0 } else { f64::from(SHELVING) };
        let floor = place.floor.through([low + low.min(0.0) * shelving, high], 1.0 + shelving, f64::INFINITY);
        let relief = relief.times(Ramp::new(COAST).interval(place.elevation));
        let relief = self.valley.map_or(relief, |ramp| relief.times(ramp.interval(place.valley)));
        // The curve is convex, so it adds nothing over a chord.
        let relief = relief.through([0.0, relief.high.max(0.0) + f64::from(LOWEST_RELIEF)], 1.0, 0.0);
        let (highest, lowest) = (relief.plus(place.swell).raised((BANK + CROWN).into()), -f64::from(RIVER + LAKE));
        let above_floor = match self.side {
            Some(Side::Above) => highest,
            Some(Side::Below) => Interval::constant(lowest),
            None => Interval::within(lowest, highest.high),
        };
        let total = floor.raised(self.sea_level.into()).plus(above_floor);
        total.rounded(total.max_abs() + relief.max_abs())
    }
}
