//! Bends the autopilot's course round trunks and boulders.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::nearby::{Nearest, Solid, solids_around};
use super::{compass, wrapped};
use crate::query::nearest_share;
use crate::terrain::Terrain;

/// The changes of course that it weighs, in radians, the smallest first.
const SWERVES: [f64; 15] = [0.0, 0.06, -0.06, 0.14, -0.14, 0.25, -0.25, 0.4, -0.4, 0.6, -0.6, 0.9, -0.9, 1.3, -1.3];
/// Metres from the buggy's middle to what it passes: half its width, and some room.
const BERTH: f64 = 1.9;
/// A boulder lower than this, in metres, passes under the floor.
const HARMLESS: f64 = 0.3;
/// Metres per second squared of braking that it counts on, and the metres per second of a crawl.
const BRAKING: f64 = 5.0;
const CRAWL: f64 = 3.0;
/// Metres from a route within which it is on that, and how many legs of one it looks along.
const ON_ROUTE: f64 = 2.0;
const LEGS_AHEAD: usize = 10;

/// A solid in the way.
#[derive(Clone, Copy)]
struct Block {
    /// Along the way, and into the berth.
    metres: f64,
    intrusion: f64,
    is_boulder: bool,
}

impl Block {
    /// It may nudge past a trunk, but a boulder would be climbed, so it stops and backs out.
    fn pace(self) -> f64 {
        let is_upon_it = self.is_boulder && self.intrusion > 0.9 && self.metres < 2.5;
        if is_upon_it { 0.0 } else { (2.0 * BRAKING * (self.metres - 5.0).max(0.0)).sqrt().max(CRAWL) }
    }
}

/// A course near `wanted` with a clear way, and the speed that it allows in metres per second.
/// It keeps to the side of its `last_swerve`. Nothing over `remaining` metres away matters, and nor does what stands beside
/// a `route` that it is on.
pub(super) fn dodge(
    terrain: &Terrain,
    place: DVec2,
    [heading, wanted, last_swerve]: [f64; 3],
    speed: f64,
    remaining: f64,
    route: &[DVec3],
) -> (f64, f64) {
    let range = (10.0 + 1.5 * speed).min(remaining).min(60.0);
    let ahead = solids_around(terrain, place + compass(heading) * (0.5 * range), 0.5 * range + BERTH);
    let seen = Nearest::<24>::among(ahead.filter(|solid| !solid.is_boulder() || solid.radius() > HARMLESS), place, 0.0);
    let from_route = |at: DVec2| {
        let from_leg = |leg: &[DVec3]| {
            let (start, along) = ((leg[0].xz() - at).extend(0.0), (leg[1] - leg[0]).xz().extend(0.0));
            (start + along * nearest_share(start, along)).length()
        };
        route.windows(2).take(LEGS_AHEAD).map(from_leg).fold(f64::INFINITY, f64::min)
    };
    let is_beside = |solid: &Solid| from_route(solid.foot.xz()) > solid.radius() + BERTH + ON_ROUTE;
    if from_route(place) < ON_ROUTE && route.len() > LEGS_AHEAD && seen.solids().iter().all(is_beside) {
        return (wanted, f64::INFINITY);
    }
    let mut least_cost = f64::INFINITY;
    let mut best = (wanted, f64::INFINITY);
    for swerve in SWERVES {
        if swerve.abs() >= least_cost {
            break;
        }
        let turn = wrapped(wanted + swerve - heading);
        let blocked = first_block(seen.solids(), place, [heading, turn], speed, range);
        // Favouring the side that it has turned to keeps it from dithering.
        let cost = swerve.abs()
            + 0.6 * (turn.abs() - wrapped(wanted - heading).abs()).max(0.0)
            + if swerve * last_swerve < 0.0 { 0.4 } else { 0.0 }
            + blocked.map_or(0.0, |block| 0.5 + (3.0 + 0.6 * block.intrusion) * (1.0 - block.metres / range));
        if cost < least_cost {
            let pace = blocked.map_or(f64::INFINITY, Block::pace);
            least_cost = cost;
            best = (wanted + swerve, pace);
        }
    }
    best
}

/// The first solid in the way of a turn. The turn is three straight legs, since the
/// buggy takes about a second to come round.
fn first_block(solids: &[Solid], place: DVec2, [heading, turn]: [f64; 2], speed: f64, range: f64) -> Option<Block> {
    let bend = (1.0 + (0.5 + 0.02 * speed * turn.abs()) * speed + turn.abs()).min(range / 2.0);
    let mut start = DVec2::ZERO;
    let mut travelled = 0.0;
    for (share, length) in [(0.25, bend), (0.75, bend), (1.0, range - 2.0 * bend)] {
        let way = compass(heading + share * turn);
        let in_the_way = solids.iter().filter_map(|solid| {
            let offset = solid.foot.xz() - place - start;
            let along = offset.dot(way);
            let intrusion = BERTH + solid.radius() - offset.perp_dot(way).abs();
            // A graze counts as further off than a square hit, so that it always steers outwards.
            let metres = (along - intrusion).max(0.0) + (BERTH - intrusion).max(0.0);
            (along > 0.0 && along < length + solid.radius() && intrusion > 0.0).then_some(Block {
                metres,
                intrusion,
                is_boulder: solid.is_boulder(),
            })
        });
        if let Some(block) = in_the_way.min_by(|a, b| a.metres.total_cmp(&b.metres)) {
            return Some(Block { metres: (travelled + block.metres).min(range), ..block });
        }
        start += way * length;
        travelled += length;
    }
    None
}
