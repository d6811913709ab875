//! Bends the autopilot's course round solids and other buggies.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::nearby::{Nearest, Outlined, solids_around};
use super::traffic::Traffic;
use super::{compass, wrapped};
use crate::geometry::nearest_share;
use crate::solid::{Solid, SolidShape};
use crate::terrain::Terrain;

/// The changes of course that it weighs, in radians, the smallest first.
const SWERVES: [f64; 15] = [0.0, 0.06, -0.06, 0.14, -0.14, 0.25, -0.25, 0.4, -0.4, 0.6, -0.6, 0.9, -0.9, 1.3, -1.3];
/// Metres from the buggy's middle to what it passes: half its width, and some room.
const BERTH: f64 = 1.9;
/// Metres from another buggy's middle to what it is taken for.
const OTHER_RADIUS: f64 = 1.4;
/// A boulder lower than this, in metres, passes under the floor.
const HARMLESS: f64 = 0.3;
/// A box is in the way if it stands between these heights above the centre of mass, in metres. The second grows with
/// the distance by the third, as the ground may.
const IN_THE_WAY: [f64; 3] = [-0.25, 1.3, 0.1];
/// Metres per second squared of braking that it counts on, and the metres per second of a crawl.
const BRAKING: f64 = 5.0;
const CRAWL: f64 = 3.0;
/// Metres from a route within which it is on that, and how many legs of one it looks along.
const ON_ROUTE: f64 = 2.0;
const LEGS_AHEAD: usize = 10;

/// What it steers round: a solid's outline, or a part of that of a box.
#[derive(Clone, Copy)]
struct Disc {
    centre: DVec2,
    radius: f64,
    /// Whether nudging past it is no use.
    is_bulky: bool,
}

impl Outlined for Disc {
    const NONE: Self = Self { centre: DVec2::ZERO, radius: 0.0, is_bulky: false };

    fn gap(&self, place: DVec2) -> f64 {
        self.centre.distance(place) - self.radius
    }
}

/// Those of a solid, for a buggy at `position` that sees `range` metres. A box has a row along each side.
fn discs_of(solid: Solid, position: DVec3, range: f64) -> impl Iterator<Item = Disc> {
    let [low, high] = solid.bounds().map(|corner| corner.y - position.y);
    let [floor, roof, rise] = IN_THE_WAY;
    let round = match solid.shape() {
        SolidShape::Ball { radius } => (radius > HARMLESS).then_some(true),
        SolidShape::Rock { scale } => (scale.max_element() > HARMLESS).then_some(true),
        SolidShape::Capsule { .. } => Some(false),
        SolidShape::Box { .. } => None,
    };
    let is_wall = solid.is_box()
        && !solid.is_rock
        && !solid.is_deck
        && high > floor
        && low < roof + rise * solid.gap(position.xz());
    let corner = move |index: usize| {
        let [x, z] = [[0, 0], [1, 0], [1, 1], [0, 1]][index % 4];
        (solid.origin
            + solid.rotation * DVec3::new(solid.core[x].x, solid.core[0].y.midpoint(solid.core[1].y), solid.core[z].z))
        .xz()
    };
    let sides = (0..if is_wall { 4 } else { 0 }).flat_map(move |side| {
        let (way, length) = (corner(side + 1) - corner(side)).normalize_and_length();
        let abreast = (position.xz() - corner(side)).dot(way);
        let steps = ((abreast - range).max(0.0) / BERTH) as u32..((abreast + range).min(length) / BERTH).ceil() as u32;
        steps.map(move |step| Disc {
            centre: corner(side) + way * BERTH * f64::from(step),
            radius: 0.0,
            is_bulky: true,
        })
    });
    let radius = if solid.is_rock { solid.core[1].max_element() } else { solid.radius };
    round.map(|is_bulky| Disc { centre: solid.origin.xz(), radius, is_bulky }).into_iter().chain(sides)
}

/// A solid in the way.
#[derive(Clone, Copy)]
struct Block {
    /// Along the way, and into the berth.
    metres: f64,
    intrusion: f64,
    is_bulky: bool,
}

impl Block {
    /// It may nudge past a trunk, but a boulder would be climbed and a wall would not give, so it stops and backs out.
    fn pace(self) -> f64 {
        let is_upon_it = self.is_bulky && self.intrusion > 0.9 && self.metres < 2.5;
        if is_upon_it { 0.0 } else { (2.0 * BRAKING * (self.metres - 5.0).max(0.0)).sqrt().max(CRAWL) }
    }
}

/// A course near `wanted` with a clear way, and the speed that it allows in metres per second.
/// It keeps to the side of its `last_swerve`. Nothing over `remaining` metres away matters, and nor does what stands beside
/// a `route` that it is on.
pub(super) fn dodge(
    terrain: &Terrain,
    position: DVec3,
    [heading, wanted, last_swerve]: [f64; 3],
    speed: f64,
    remaining: f64,
    route: &[DVec3],
    traffic: &Traffic,
) -> (f64, f64) {
    let place = position.xz();
    let range = (10.0 + 1.5 * speed).min(remaining).min(60.0);
    let ahead = solids_around(terrain, place + compass(heading) * (0.5 * range), 0.5 * range + BERTH);
    let from_route = |at: DVec2| {
        let from_leg = |leg: &[DVec3]| {
            let (start, along) = ((leg[0].xz() - at).extend(0.0), (leg[1] - leg[0]).xz().extend(0.0));
            (start + along * nearest_share(start, along)).length()
        };
        route.windows(2).take(LEGS_AHEAD).map(from_leg).fold(f64::INFINITY, f64::min)
    };
    let is_on_route = from_route(place) < ON_ROUTE && route.len() > 1;
    // A parapet is as near to a lane as it can be, and is no reason to leave it.
    let matters = |disc: &Disc| !is_on_route || disc.radius > 0.0 || from_route(disc.centre) < BERTH;
    let others =
        traffic.obstacles(!route.is_empty()).map(|centre| Disc { centre, radius: OTHER_RADIUS, is_bulky: true });
    // One that stands in the other lane is passed like a parapet.
    let others = others.filter(|disc| !is_on_route || from_route(disc.centre) < BERTH + 0.6);
    let discs = ahead.flat_map(|solid| discs_of(solid, position, range)).filter(matters).chain(others);
    let seen = Nearest::<_, 32>::among(discs, place, 0.0);
    let is_beside = |disc: &Disc| from_route(disc.centre) > disc.radius + BERTH + ON_ROUTE;
    if is_on_route && route.len() > LEGS_AHEAD && seen.items().iter().all(is_beside) {
        return (wanted, f64::INFINITY);
    }
    let mut least_cost = f64::INFINITY;
    let mut best = (wanted, f64::INFINITY);
    for swerve in SWERVES {
        if swerve.abs() >= least_cost {
            break;
        }
        let turn = wrapped(wanted + swerve - heading);
        let blocked = first_block(seen.items(), place, [heading, turn], speed, range);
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
fn first_block(discs: &[Disc], place: DVec2, [heading, turn]: [f64; 2], speed: f64, range: f64) -> Option<Block> {
    let bend = (1.0 + (0.5 + 0.02 * speed * turn.abs()) * speed + turn.abs()).min(range / 2.0);
    let mut start = DVec2::ZERO;
    let mut travelled = 0.0;
    for (share, length) in [(0.25, bend), (0.75, bend), (1.0, range - 2.0 * bend)] {
        let way = compass(heading + share * turn);
        let in_the_way = discs.iter().filter_map(|disc| {
            let offset = disc.centre - place - start;
            let along = offset.dot(way);
            let intrusion = BERTH + disc.radius - offset.perp_dot(way).abs();
            // A graze counts as further off than a square hit, so that it always steers outwards.
            let metres = (along - intrusion).max(0.0) + (BERTH - intrusion).max(0.0);
            (along > 0.0 && along < length + disc.radius && intrusion > 0.0).then_some(Block {
                metres,
                intrusion,
                is_bulky: disc.is_bulky,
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
