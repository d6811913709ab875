//! Where the small things stand that are only drawn: grass, flowers, ferns and roadside posts.

use glam::{DVec2, DVec3, Quat, Vec3, Vec3Swizzles};

use super::Quality;
use super::models::{Instance, Look};
use super::shapes::{Shape, undergrowth};
use crate::grid::cells_between;
use crate::random::Random;
use crate::recipe::{ScatterGrid, Surface};
use crate::terrain::Terrain;

/// Posts stand where a road crosses a grid of this many metres, and this far outside its edge.
const POST_GRID: f64 = 36.0;
const POST_MARGIN: f64 = 0.9;
const PETALS: [[u8; 3]; 5] = [[235, 232, 220], [235, 195, 40], [150, 105, 205], [205, 60, 50], [100, 130, 225]];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Undergrowth {
    Grass,
    Flowers,
    Ferns,
    Posts,
}

/// Its foot, and a number from 0 to 1 of its own.
type Sprout = (Instance, DVec3, f64);

impl Undergrowth {
    pub const ALL: [Self; 4] = [Self::Grass, Self::Flowers, Self::Ferns, Self::Posts];
    /// In metres.
    pub const TALLEST: f64 = 1.0;

    pub fn shape(self) -> Shape {
        [undergrowth::tuft, undergrowth::flowers, undergrowth::fern, undergrowth::post][self as usize]()
    }

    /// How far it is drawn, in metres.
    pub fn reach(self, terrain: &Terrain, quality: Quality) -> Option<f64> {
        match self {
            Self::Posts => terrain.scenery.roads().map(|_| 3.0 * quality.prop_reach()),
            _ => quality.grass_reach().map(|reach| reach * [1.0, 1.0, 1.4][self as usize]),
        }
    }

    pub fn grow(self, terrain: &Terrain, [min, max]: [DVec2; 2]) -> Vec<Sprout> {
        if self == Self::Posts {
            return posts(terrain, [min, max]);
        }
        let random = terrain.scenery.random.branch(u64::MAX - self as u64);
        let grid = ScatterGrid { rule_id: 0, band: None, spacing: [0.42, 0.9, 1.7][self as usize], random };
        let trees = terrain.scenery.trees_in(&[terrain.survey(min.midpoint(max))]);
        let sprout = |(place, mut random): (DVec2, Random)| {
            let scenery = &terrain.scenery;
            let (position, normal) = terrain.point_and_normal(place)?;
            let survey = terrain.survey(place);
            if scenery.surface_in(position, normal, &survey) != Surface::Grass {
                return None;
            }
            let site = scenery.site(position, normal, &survey);
            let canopy = f64::from(scenery.canopy(
                &trees,
                site,
                scenery.cover(site, &survey),
                scenery.stands.at(place),
                &survey,
            ));
            let verge =
                scenery.roads().map_or(1.0, |roads| (f64::from(survey.road) - roads.width / 2.0 - 0.7) / 4.0).min(1.0);
            // Meadows are in patches, where the grass is green and not mown for a road.
            let green = scenery.countries.palette(&survey).of(Surface::Grass);
            let lushness =
                f64::from((green.y - green.x - 8.0) / 14.0).clamp(0.0, 1.0) * verge * (1.0 - 2.0 * canopy).max(0.0);
            let meadow = (0.45 + 2.5 * f64::from(scenery.borders.at(place * 3.0))).clamp(0.0, 1.0) * lushness;
            let [turn, size, variety, luck] = [6.3, 1.0, 1.0, 1.0].map(|most| random.between(0.0, most));
            let (chance, width, height) = match self {
                Self::Grass => (1.0 - 0.85 * canopy, 0.3, (0.15 + 0.15 * size) * (1.0 + 1.7 * meadow)),
                Self::Flowers => {
                    (meadow * f64::from(0.3 + 2.0 * scenery.borders.at(place * -9.0)), 0.55, 0.45 + 0.3 * size)
                }
                _ => (
                    canopy * f64::from(0.55 + 1.5 * scenery.borders.at(place * 7.0)),
                    0.4 + 0.35 * size,
                    0.35 + 0.35 * size,
                ),
            };
            let patch = 2.5 + 4.0 * f64::from(scenery.stands.at(place * 11.0)) + 1.5 * variety * variety;
            let rotation = Quat::from_rotation_arc(Vec3::Y, normal.as_vec3()) * Quat::from_rotation_y(turn as f32);
            let scale = DVec3::new(width, height, width).as_vec3();
            let mut instance =
                Instance::new(position, rotation, scale, PETALS[patch.rem_euclid(5.0) as usize % PETALS.len()]);
            instance.set_look(Look::Grass);
            let is_open =
                || terrain.built_solids_around(place, 0.0).all(|(solid, ..)| solid.distance(position) > height);
            (luck < chance && verge > 0.0 && is_open()).then_some((instance, position, variety))
        };
        terrain.candidates(grid, min, max).filter_map(sprout).collect()
    }
}

fn posts(terrain: &Terrain, [min, max]: [DVec2; 2]) -> Vec<Sprout> {
    let aside = terrain.scenery.roads().map_or(0.0, |roads| roads.width / 2.0 + POST_MARGIN);
    let crossing = |node: DVec2| {
        let road = terrain.nearest_through_road(node, 0.75 * POST_GRID, |_| true)?;
        // On to the grid line that the road meets more squarely.
        let axis = usize::from(road.direction.y.abs() > road.direction.x.abs());
        let place = road.point.xz() + road.direction * (node - road.point.xz())[axis] / road.direction[axis];
        terrain
            .nearest_through_road(place, 5.0, |place| terrain.has_road_at(place))
            .filter(|_| (place - node).abs().max_element() < POST_GRID / 2.0)
    };
    let [first, end] = [min, max].map(|corner| (corner / POST_GRID).ceil().as_i64vec2());
    let roads = cells_between(first, end - 1).filter_map(|node| crossing(node.as_dvec2() * POST_GRID));
    let post = |(place, direction): (DVec2, DVec2)| {
        let position = DVec3::new(place.x, terrain.height(place.x, place.y)?, place.y);
        let is_clear = f64::from(terrain.survey(place).road) > aside - 0.3 && terrain.deck_height(place).is_none();
        let rotation = Quat::from_rotation_y(-direction.to_angle() as f32);
        is_clear.then(|| (Instance::new(position, rotation, Vec3::ONE, [255; 3]), position, 0.5))
    };
    let places = roads.flat_map(|road| {
        [-aside, aside].map(|aside| (road.point.xz() + road.direction.perp() * aside, road.direction))
    });
    places.filter_map(post).collect()
}
