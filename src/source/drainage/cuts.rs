//! The fine tier by rivers and roads: which is nearest to a vertex, and what that does to the ground.
//!
//! ```text
//!    floor ·····▁road▁·····╮ bank               ╭······
//!                           ╲_____·water·______╱
//!                             ╲____________╱
//! ```

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::Shape;
use super::lines::{FORK, LAKE, Piece};
use crate::source::Survey;
use crate::source::kernel::dual::{ease_out, smoothstep};
use crate::source::kernel::lanes::{Real, select};

// Lengths are in metres.
/// How far a valley's floor and its road stand above the water, and how deep a ford is.
pub const BANK: f32 = 1.3;
pub const CROWN: f32 = 1.6;
const FORD: f32 = 0.18;
/// A road climbs out of a ford over this far from the bank.
const FORD_RAMP: f32 = 30.0;
/// Where there are bridges, a road's bank falls away between these distances from the water.
pub const ABUTMENT: [f32; 2] = [2.0, 7.0];
/// The greatest depths of a river and of a lake.
const DEPTHS: [f32; 2] = [1.8, 7.0];
pub const DEEPEST: f32 = DEPTHS[0] + DEPTHS[1] + 1.0;
/// From a road's middle, and from a river's edge: how far each is known of, and how far it shapes the ground.
pub const KNOWN: [f32; 2] = [26.0, 40.0];
const SHORE: [f32; 2] = [5.0, 20.0];
/// The level ground on each side of a road, and the slope from there to the land.
const SHOULDER: f32 = 1.6;
const VERGE: f32 = 11.0;
/// No water is further outside a shore.
const SHALLOWS: f32 = 8.0;

/// How far a road of some width shapes the ground, on cells of some size.
pub fn verge(road_width: f64, cell_size: f64) -> [f32; 2] {
    let level_to = (road_width / 2.0) as f32 + SHOULDER * (cell_size as f32).max(1.0);
    [level_to, level_to + VERGE]
}

/// How far a piece shapes the ground from its edge, and the heights above the sea that it takes it towards.
pub fn extent(shape: &Shape, piece: &Piece) -> (f32, [f32; 2]) {
    let [first, last] = piece.ends.map(|end| end.level);
    let (reach, depth) = if piece.is_water() { (SHORE[1], DEEPEST) } else { (shape.verge[1], FORD) };
    (reach, [first.min(last) - depth - 0.01, first.max(last) + CROWN + 0.01])
}

/// The nearest line of one kind to each of four vertices.
#[derive(Clone, Copy)]
struct Foot<V> {
    /// To the water's edge, or to the road's middle.
    gap: V,
    /// From the middle, and negative on one side.
    side: V,
    level: V,
    half_width: V,
    /// Which of the pieces it is on, and how far along that.
    index: V,
    share: V,
}

pub struct Nearest<'a, S: Simd> {
    pieces: &'a [Piece],
    road: Foot<f32x4<S>>,
    river: Foot<f32x4<S>>,
}

impl<'a, S: Simd> Nearest<'a, S> {
    /// `pieces` has all that are [`KNOWN`] at the vertices, which count from the same place. More make no difference.
    #[cfg_attr(optimised, inline(always))]
    pub fn among(pieces: &'a [Piece], x: f32x4<S>, z: f32x4<S>) -> Self {
        let zero = x.constant(0.0);
        let none = Foot { gap: zero, side: zero, level: zero, half_width: x.constant(1.0), index: zero, share: zero };
        let mut feet = [Foot { gap: x.constant(KNOWN[0]), ..none }, Foot { gap: x.constant(KNOWN[1]), ..none }];
        for (index, piece) in pieces.iter().enumerate() {
            let [from, to] = &piece.ends;
            let run = to.at - from.at;
            let (east, south) = (x - from.at.x, z - from.at.y);
            // Between the normals at its two joints, so that the level does not jump from one piece to the next.
            let past_start = (east * from.way.x + south * from.way.y).at_least(0.0);
            let before_end = (east.rsub(run.x) * to.way.x + south.rsub(run.y) * to.way.y).at_least(0.0);
            let share = past_start / (past_start + before_end + 1e-9);
            let [first, last] = piece.bows();
            let (leaving, arriving) = (share * share.rsub(1.0) * share.rsub(1.0), share * share * share.rsub(1.0));
            let east = east - share * run.x - (leaving * first.x - arriving * last.x);
            let south = south - share * run.y - (leaving * first.y - arriving * last.y);
            let distance = Real::sqrt(east * east + south * south);
            let half_width = share * (to.half_width - from.half_width) + from.half_width;
            let foot = &mut feet[usize::from(piece.is_water())];
            let nearer = foot.gap - (distance - half_width);
            if nearer.is_anywhere_positive() {
                *foot = Foot {
                    gap: select(nearer, distance - half_width, foot.gap),
                    side: select(nearer, select(south * run.x - east * run.y, distance, -distance), foot.side),
                    level: select(nearer, share * (to.level - from.level) + from.level, foot.level),
                    half_width: select(nearer, half_width, foot.half_width),
                    index: select(nearer, x.constant(index as f32), foot.index),
                    share: select(nearer, share, foot.share),
                };
            }
        }
        Self { pieces, road: feet[0], river: feet[1] }
    }

    /// The `ground` with the channels and roads cut into it. Its `noise` becomes the stones of a river's bed.
    #[cfg_attr(optimised, inline(always))]
    pub fn cut(&self, shape: &Shape, ground: f32x4<S>, noise: f32x4<S>) -> f32x4<S> {
        let Foot { gap: shore, level, half_width, .. } = self.river;
        let (ashore, afloat) = (shore.at_least(0.0), (-shore).at_least(0.0));
        let stones = Real::abs(noise * 9.0 - Real::round_ties_even(noise * 9.0)) * 0.6 + 0.7;
        let channel =
            ease_out(afloat / half_width.at_most(9.0)) * (half_width * 0.08 + 0.4).at_most(DEPTHS[0]) * stones;
        let depth = channel + smoothstep((afloat - 20.0) * (1.0 / 160.0)) * DEPTHS[1];
        let bed = level + shape.sea_level + (ease_out(ashore * (1.0 / SHORE[0])) * (0.7 * BANK) - depth);
        let ground = towards(ground, bed, shore, SHORE);
        let (crown, gap) = if shape.has_bridges {
            let [level_to, verge] = shape.verge;
            let undercut = shore.rsub(ABUTMENT[1]) * ((verge - level_to) / (ABUTMENT[1] - ABUTMENT[0])) + level_to;
            (shore.constant(CROWN), self.road.gap.max(undercut))
        } else {
            (smoothstep((shore - 0.5) * (1.0 / FORD_RAMP)) * (CROWN + FORD) - FORD, self.road.gap)
        };
        towards(ground, self.road.level + shape.sea_level + crown, gap, shape.verge) + 0.0
    }

    /// Writes the water and the road at one of the vertices.
    pub fn describe(&self, shape: &Shape, lane: usize, survey: &mut Survey) {
        // A survey's distances have greater limits, which they run on to at the end.
        let stretched =
            |gap: f32, known: f32, limit: f32| gap + (gap - (known - 5.0)).max(0.0) * ((limit - known) / 5.0);
        let Self { road, river, pieces } = self;
        if road.gap[lane] < KNOWN[0] {
            survey.road = stretched(road.gap[lane], KNOWN[0], Survey::NOWHERE.road);
            let is_fork = pieces[road.index[lane] as usize].kind == FORK;
            survey.side = if is_fork { survey.road.max(0.5) } else { survey.road.copysign(road.side[lane]) };
            if shape.has_bridges && river.gap[lane] < ABUTMENT[1] {
                // No paving lies under a deck.
                survey.side = Survey::NOWHERE.side;
            }
        }
        if river.gap[lane] < KNOWN[1] {
            let Piece { ends: [from, to], kind } = pieces[river.index[lane] as usize];
            let (shore, level) = (river.gap[lane], river.level[lane]);
            survey.shore = stretched(shore, KNOWN[1], Survey::NOWHERE.shore);
            // The floor beside a bend belongs further downstream, so the water sinks away from the bank.
            let fall = (from.level - to.level).abs() / (from.at.distance(to.at) + 0.1);
            survey.water = (level - (shore - SHALLOWS).max(0.0) * (0.02 + 3.0 * fall)).max(0.0);
            if kind != LAKE && shore < SHALLOWS {
                // The water is slower by the banks, and draws in towards the middle.
                let way: Vec2 = (from.way + (to.way - from.way) * river.share[lane]).normalize_or_zero();
                let off_middle = (river.side[lane] / river.half_width[lane]).clamp(-1.0, 1.0);
                let speed = (1.3 + 9.0 * fall).min(2.0) * (1.0 - 0.7 * off_middle * off_middle);
                survey.flow = (way - way.perp() * (0.6 * off_middle)) * speed * (20.0 * level).clamp(0.0, 1.0).sqrt();
            }
        }
    }
}

/// `target` up to the first distance, and `ground` to the bit from the second.
#[cfg_attr(optimised, inline(always))]
fn towards<V: Real>(ground: V, target: V, distance: V, [near, far]: [f32; 2]) -> V {
    select(distance.rsub(far), target.mix(ground, smoothstep((distance - near) * (1.0 / (far - near)))), ground)
}
