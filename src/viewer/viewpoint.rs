//! Finds a good view, for whatever part of one the user has left open.

use std::f64::consts::TAU;

use crate::{Camera, HeightField, Ray, Scene, Terrain};
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use rayon::prelude::*;

use super::ViewOptions;
use super::world::World;

const HEADINGS: usize = 36;
/// Places are tried on a square grid, this many to each side of the middle.
const REACH: i32 = 7;
/// How far out the search goes and looks on endless ground, in metres.
const ENDLESS_RADIUS: f64 = 13_000.0;
/// Where the sun stands at the default hour, in degrees.
const SUN_HEADING: f64 = 245.0;
/// Metres between the eye and the ground. The near plane's corners are well inside that.
const CLEARANCE: f64 = 0.5;
/// Metres from a road's centre line within which a drive starts along it.
pub const ON_ROAD: f64 = 3.0;
const SAMPLES: i32 = 26;
/// The least and the most metres from which a view opens on edits: from the air, and from the ground.
const FLYING_DISTANCES: [f64; 2] = [60.0, 4000.0];
const DRIVING_DISTANCES: [f64; 2] = [25.0, 120.0];

/// Angles are radians.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub position: DVec3,
    pub heading: f64,
    pub pitch: f64,
}

/// The ground or the water, whichever is higher.
pub fn floor(terrain: &Terrain, at: DVec2) -> Option<f64> {
    terrain.height(at.x, at.y).map(|ground| floor_over(terrain, at, ground))
}

fn floor_over(terrain: &Terrain, at: DVec2, ground: f64) -> f64 {
    terrain.water_over(DVec3::new(at.x, ground, at.y)).unwrap_or(ground)
}

/// The unit (x, z) direction of a heading in radians.
pub fn towards(heading: f64) -> DVec2 {
    DVec2::new(heading.sin(), -heading.cos())
}

/// Whether there is ground, with no water over it.
pub fn is_dry(terrain: &Terrain, at: DVec2) -> bool {
    terrain.height(at.x, at.y).is_some_and(|ground| floor_over(terrain, at, ground) == ground)
}

/// Lifts an eye clear of the ground under it and just around it.
pub fn above_ground(terrain: &Terrain, eye: DVec3) -> DVec3 {
    let around = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|step| step * CLEARANCE);
    let grounds = around.iter().filter_map(|step| terrain.height(eye.x + step.x, eye.z + step.y));
    eye.with_y(grounds.fold(eye.y, |y, ground| y.max(ground + CLEARANCE)))
}

impl Viewpoint {
    pub fn of(camera: &Camera) -> Self {
        let ahead = camera.rotation * DVec3::NEG_Z;
        Self { position: camera.position, heading: ahead.x.atan2(-ahead.z), pitch: ahead.y.clamp(-1.0, 1.0).asin() }
    }

    pub fn choose(world: &World, options: &ViewOptions) -> Self {
        let on_edits = Self::on_edits(world, options, options.altitude, FLYING_DISTANCES, |_, _| 0.0);
        on_edits.unwrap_or_else(|| Self::search(world, options, options.altitude, |place| place, |_, _| 0.0))
    }

    /// Looks at the newest edits, from the side that has the clearest view of them and the least `trouble`.
    fn on_edits(
        world: &World,
        options: &ViewOptions,
        altitude: Option<f64>,
        [nearest, furthest]: [f64; 2],
        trouble: impl Fn(DVec2, f64) -> f64,
    ) -> Option<Self> {
        let terrain = &world.terrain;
        let [min, max] = world.work_in_progress()?;
        let middle = min.midpoint(max);
        let distance = (0.9 * min.distance(max)).clamp(nearest, furthest);
        let from = |heading: f64| {
            let place = middle - towards(heading) * distance;
            let ground = floor(terrain, place)?;
            let target = DVec3::new(middle.x, floor(terrain, middle).unwrap_or(ground), middle.y);
            let eye = altitude.map_or(ground.max(target.y) + 0.5 * distance, |altitude| ground + altitude);
            let position = DVec3::new(place.x, eye, place.y);
            let sight = Ray::between(position, target + DVec3::Y).ok()?;
            let hindrance = 10.0 * f64::from(terrain.blocks_ray_with_props(&sight)) + trouble(place, heading);
            let pitch = options.pitch.map_or(((target.y - eye) / distance).atan() + 0.15, f64::to_radians);
            Some((side_light(heading) - hindrance, Self { position, heading, pitch }))
        };
        let all_round = (0..HEADINGS).map(|k| k as f64 * TAU / HEADINGS as f64).collect();
        let headings: Vec<_> = options.heading.map_or(all_round, |degrees| vec![degrees.to_radians()]);
        headings.into_iter().filter_map(from).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, view)| view)
    }

    /// A view from the ground, with an easy way ahead. Where there are roads, it is along one.
    pub fn for_driving(world: &World, options: &ViewOptions) -> Self {
        let terrain = &world.terrain;
        let road = |at: DVec2, reach: f64| terrain.nearest_road(at.x, at.y, reach);
        let onto_road = |at: DVec2| {
            road(at, if world.place.is_some() { 0.0 } else { 2e3 }).map_or(at, |road| road.point.xz().round())
        };
        let trouble = |from: DVec2, heading: f64| {
            if let Some(road) = road(from, ON_ROAD) {
                // Far better than any way across country, unless it starts in a ford.
                return if is_dry(terrain, from) {
                    -20.0 - 4.0 * road.direction.dot(towards(heading)).abs()
                } else {
                    20.0
                };
            }
            let at = |metres: f64| {
                let DVec2 { x, y: z } = from + towards(heading) * metres;
                let dry = is_dry(terrain, DVec2::new(x, z));
                terrain.normal(x, z).filter(|_| dry).map_or(1.0, |normal| (4.0 * (1.0 - normal.y)).min(1.0))
            };
            let ahead = from + towards(heading) * 45.0;
            let trees = terrain
                .props_in(ahead - 50.0, ahead + 50.0)
                .map_or(0, |props| props.filter(|prop| prop.height > 4.0).count());
            0.12 * (trees as f64 - 2.0).abs() + 3.0 * at(0.0) + at(20.0) + at(60.0) + at(130.0) + at(260.0) + at(450.0)
        };
        if let Some(view) = Self::on_edits(world, options, Some(3.0), DRIVING_DISTANCES, trouble) {
            return view;
        }
        let view = Self::search(world, options, Some(3.0), onto_road, trouble);
        let Some(road) = road(view.position.xz(), ON_ROAD).filter(|_| options.heading.is_none()) else { return view };
        let way = road.direction * road.direction.dot(towards(view.heading)).signum();
        Self { heading: way.x.atan2(-way.y), ..view }
    }

    /// The view with the most appeal, less the `trouble` with its place and heading. `settle` moves each place that is tried.
    fn search(
        world: &World,
        options: &ViewOptions,
        altitude: Option<f64>,
        settle: impl Fn(DVec2) -> DVec2,
        trouble: impl Fn(DVec2, f64) -> f64 + Sync,
    ) -> Self {
        let terrain = &world.terrain;
        let [min, max] = world.terrain.extent();
        let radius = ENDLESS_RADIUS.max(300.0 * terrain.cell_size().x).min((max - min).max_element() / 2.0);
        let radius = terrain.course_tile(0.0, 0.0).map_or(radius, |tile| 8.0 * tile.size);
        // Over a small field it stays above the treetops.
        let altitude = altitude.unwrap_or((radius / 90.0).max((radius / 4.0).clamp(2.0, 90.0)));
        // How far down the view looks, as a drop over run.
        let dip = (altitude / (0.3 * radius)).min(altitude / radius + 0.25);
        let reach = if world.place.is_some() { 0 } else { REACH };
        let grid = (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| DVec2::new(x.into(), z.into())));
        // The middle of a world with roads may be far out at sea.
        let ashore =
            |at: DVec2| terrain.nearest_road(at.x, at.y, f64::INFINITY).map_or(at, |road| road.point.xz().round());
        let middle = world.place.unwrap_or_else(|| ashore(world.centre()));
        let places: Vec<_> =
            grid.map(|step| settle(middle + (step * 0.9 * radius / f64::from(REACH)).round())).collect();

        let lookout = Lookout::around(terrain, middle, radius * if reach > 0 { 1.9 } else { 1.0 });
        let best_from = |place: &DVec2| {
            let position = DVec3::new(place.x, floor(terrain, *place)? + altitude, place.y);
            let headings = (0..HEADINGS).map(|k| k as f64 * TAU / HEADINGS as f64);
            let sights: Vec<_> = headings.map(|heading| Sight::along(&lookout, position, heading, radius)).collect();
            let mut views: Vec<_> = (0..HEADINGS).map(|k| (appeal(&sights, k, dip), sights[k].heading)).collect();
            // Looking for trouble is slow, so with many places to choose from, try only each one's best.
            views.sort_by(|a, b| b.0.total_cmp(&a.0));
            views.truncate(if reach > 0 { 3 } else { HEADINGS });
            let scored =
                views.into_iter().map(|(appeal, heading)| (appeal - trouble(*place, heading), position, heading));
            scored.max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let views: Vec<_> = places.par_iter().filter_map(best_from).collect();
        let over_a_hole = DVec3::new(world.centre().x, terrain.height_range().end() + altitude, world.centre().y);
        let (_, position, heading) =
            views.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, over_a_hole, 0.0));
        Self {
            position,
            heading: options.heading.map_or(heading, f64::to_radians),
            pitch: options.pitch.map_or(-dip.atan(), f64::to_radians),
        }
    }

    pub fn camera(&self) -> Camera {
        Camera::new(self.position, self.heading, self.pitch)
    }

    pub fn scene(&self, options: &ViewOptions) -> Scene {
        let mut scene = Scene::new(self.camera());
        scene.hour = options.hour;
        scene.wireframe = options.wireframe;
        scene.level_colours = options.level_colours;
        scene
    }

    /// Metres above the ground or the water.
    pub fn altitude(&self, terrain: &Terrain) -> f64 {
        (self.position.y - floor(terrain, self.position.xz()).unwrap_or(*terrain.height_range().end())).max(CLEARANCE)
    }
}

/// Where sights get their heights. Drained land is costly to ask here and there, so its are sampled once on a grid.
struct Lookout<'a> {
    terrain: &'a Terrain,
    grid: Option<Terrain>,
}

impl<'a> Lookout<'a> {
    fn around(terrain: &'a Terrain, middle: DVec2, radius: f64) -> Self {
        let grid = terrain.source.drained().and_then(|drained| {
            let step = 16 * drained.lattice();
            let first = terrain.grid.nearest_cell(middle - radius).div_euclid(I64Vec2::splat(step)) * step;
            let side = (2.0 * radius / (step as f64 * terrain.cell_size().x)) as usize + 3;
            let mut heights = vec![0.0; side * side];
            heights.par_chunks_mut(16 * side).enumerate().for_each(|(band, heights)| {
                terrain.fill_spaced(first + I64Vec2::Y * 16 * step * band as i64, step, side, heights);
            });
            let width = terrain.cell_size() * (step * (side as i64 - 1)) as f64;
            HeightField::new(heights, side, side, terrain.grid.position(first), width).ok().map(Terrain::from_field)
        });
        Self { terrain, grid }
    }

    fn ground_and_floor(&self, at: DVec2) -> Option<[f64; 2]> {
        match self.grid.as_ref().and_then(|grid| grid.height(at.x, at.y)) {
            Some(ground) => Some([ground, self.terrain.sea_level().map_or(ground, |sea| sea.max(ground))]),
            None => self.terrain.height(at.x, at.y).map(|ground| [ground, floor_over(self.terrain, at, ground)]),
        }
    }
}

/// What can be seen along one heading.
struct Sight {
    heading: f64,
    /// The rise over run of the skyline, and of the near ground's own outline.
    skyline: f64,
    foreground: f64,
    /// The shares of the samples that are visible land in the distance, and visible water.
    land: f64,
    water: f64,
    /// The share of the samples that are off the ground.
    void: f64,
}

impl Sight {
    fn along(lookout: &Lookout, eye: DVec3, heading: f64, radius: f64) -> Self {
        let mut sight = Self { heading, skyline: -1.0, foreground: -1.0, land: 0.0, water: 0.0, void: 0.0 };
        let ahead = towards(heading);
        for sample in (0..SAMPLES).rev() {
            let distance = radius * 0.85_f64.powi(sample);
            let at = eye.xz() + distance * ahead;
            let Some([ground, floor]) = lookout.ground_and_floor(at) else {
                sight.void += 1.0 / f64::from(SAMPLES);
                continue;
            };
            let rise = (floor - eye.y) / distance;
            if rise > sight.skyline {
                sight.skyline = rise;
                *(if floor > ground { &mut sight.water } else { &mut sight.land }) += 1.0 / f64::from(SAMPLES);
            }
            if distance < 0.1 * radius {
                sight.foreground = sight.skyline;
            }
        }
        sight
    }
}

/// How good the view around heading `middle` is. It likes open ground in front, a high and varied
/// skyline behind, some water, and afternoon light from the side.
fn appeal(sights: &[Sight], middle: usize, dip: f64) -> f64 {
    let fan: Vec<_> = (0..7).map(|k| &sights[(middle + HEADINGS + k - 3) % HEADINGS]).collect();
    let mean = |value: &dyn Fn(&Sight) -> f64| fan.iter().map(|sight| value(sight)).sum::<f64>() / fan.len() as f64;
    let skyline = mean(&|sight| sight.skyline.clamp(-0.05, 0.2));
    let looming = mean(&|sight| (sight.skyline + dip - 0.3).max(0.0));
    let variety = mean(&|sight| (sight.skyline.clamp(-0.05, 0.3) - skyline).abs());
    let blocked = mean(&|sight| (sight.foreground + 0.02).max(0.0));
    6.0 * skyline + 9.0 * variety - 9.0 * (blocked + looming + mean(&|sight| sight.void))
        + mean(&|sight| sight.land)
        + 3.0 * mean(&|sight| sight.water).min(0.2)
        + 0.9 * side_light(sights[middle].heading)
}

/// It is 0 where the afternoon's light comes from the side, and less elsewhere.
fn side_light(heading: f64) -> f64 {
    -((heading - SUN_HEADING.to_radians()).cos() + 0.15).abs()
}
