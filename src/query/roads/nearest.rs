//! The nearest point of road: a recipe's, or one that an edit has laid.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::scenery::{LaidRoad, Structure};
use crate::source::edited::all_pieces;
use crate::source::nearest_remains;
use crate::terrain::Terrain;

/// A road that lies under more metres of water than this is gone. A ford has less.
const DROWNED: f64 = 0.5;

/// A point on the centre line of a road.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoadPoint {
    /// Its `y` is exactly [`Terrain::height`] there, or on a bridge the top of the deck.
    pub point: DVec3,
    /// The unit (x, z) direction of the road. Roads run both ways, so its sign means nothing.
    pub direction: DVec2,
}

impl Terrain {
    /// The nearest point of road to (x, z), if there is one within `max_distance` metres as a map measures. It is of
    /// the recipe's [roads](crate::Roads), or of a road or a bridge that an edit has laid. What lies in a hole, off
    /// the ground or under half a metre of water does not count, and nor does a bridge that has been demolished.
    ///
    /// It looks at most 64 times the rivers' spacing out, and is quickest beside a road.
    ///
    /// ```
    /// use everground::{Surface, Terrain};
    ///
    /// let terrain = Terrain::preset("continent", 1)?;
    /// let road = terrain.nearest_road(0.0, 0.0, f64::INFINITY).unwrap().point;
    /// assert_eq!(terrain.surface(road.x, road.z), Some(Surface::Asphalt));
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn nearest_road(&self, x: f64, z: f64, max_distance: f64) -> Option<RoadPoint> {
        let at = DVec2::new(x, z);
        self.grid.locate(at)?;
        let mut nearest = self.nearest_through_road(at, max_distance, |place| self.has_road_at(place));
        for road in &self.scenery.laid_roads {
            let reach = nearest.map_or(max_distance, |nearest| nearest.point.xz().distance(at));
            nearest = self.nearest_on_laid_road(road, at, reach).or(nearest);
        }
        nearest
    }

    /// The same for the recipe's roads alone, which never end, and for those of their points that `count`.
    pub(crate) fn nearest_through_road(
        &self,
        at: DVec2,
        reach: f64,
        counts: impl Fn(DVec2) -> bool,
    ) -> Option<RoadPoint> {
        let network = self.scenery.network()?;
        let spot = self.grid.locate(at)?;
        let within_cell = spot.fraction * self.grid.cell_size;
        let found = network.nearest_road(spot.id.cell, within_cell, reach, &|offset| counts(at + offset))?;
        let place = at + found.offset;
        let height = self.deck_of_recipe(place).flatten().or_else(|| self.height(place.x, place.y))?;
        Some(RoadPoint { point: place.extend(height).xzy(), direction: found.direction })
    }

    fn nearest_on_laid_road(&self, laid: &LaidRoad, at: DVec2, reach: f64) -> Option<RoadPoint> {
        let road = &laid.zone;
        let (ribbon, _) = road.path().filter(|_| road.may_meet([at - reach, at + reach]))?;
        let mut nearest = None;
        ribbon.search(all_pieces, at - road.centre, reach + 1e-9, |foot, reach| {
            let [start, end] = [foot.piece, foot.piece + 1].map(|joint| ribbon.joints[joint]);
            let point =
                |share: f64| (road.centre + start.xz().lerp(end.xz(), share)).extend(start.lerp(end, share).y).xzy();
            let exists = |share: f64| self.laid_road_height(laid, point(share)).is_some();
            let shares = match exists(foot.share) {
                true => [Some(foot.share), None],
                false => nearest_remains(foot.share, [0.0, 1.0], 1.0, exists),
            };
            for point in shares.into_iter().flatten().map(point) {
                if let Some(direction) =
                    (end - start).xz().try_normalize().filter(|_| point.xz().distance(at) <= *reach)
                {
                    *reach = point.xz().distance(at);
                    nearest = Some((point, direction));
                }
            }
        });
        let (point, direction) = nearest?;
        Some(RoadPoint { point: point.with_y(self.laid_road_height(laid, point)?), direction })
    }

    /// The height of a laid road's surface at a point of its curve, if it is still there.
    pub(super) fn laid_road_height(&self, road: &LaidRoad, point: DVec3) -> Option<f64> {
        match road.bridge {
            Some(id) => deck_top(&*self.scenery.structure(id)?, point + DVec3::Y),
            None => self.has_paving_at(point.xz()).then(|| self.height(point.x, point.z))?,
        }
    }

    /// The same for a place on one of the recipe's roads.
    pub(super) fn through_road_height(&self, place: DVec2) -> Option<f64> {
        let on_ground = || self.has_paving_at(place).then(|| self.height(place.x, place.y))?;
        self.deck_of_recipe(place).unwrap_or_else(on_ground)
    }

    /// Where the recipe has a bridge, the height of its deck unless that has been demolished.
    fn deck_of_recipe(&self, place: DVec2) -> Option<Option<f64>> {
        let settlement = self.scenery.settlement(self.scenery.sites_near([place; 2]).next()?)?;
        let mut near = settlement.structures.iter().filter(|structure| structure.meets([place; 2]));
        let (id, height) =
            near.find_map(|own| Some((own.id, deck_top(own, place.extend(own.bounds()[1].y).xzy())?)))?;
        Some(Some(height).filter(|_| !self.scenery.structure_edits.is_demolished(id)))
    }

    /// The height of the highest deck of any bridge at a place.
    pub(crate) fn deck_height(&self, place: DVec2) -> Option<f64> {
        let top = |own: std::sync::Arc<Structure>| deck_top(&own, place.extend(own.bounds()[1].y).xzy());
        self.has_structures().then(|| self.structures_meeting([place; 2]).filter_map(top).reduce(f64::max))?
    }

    /// Whether one of the recipe's roads that runs through a place is still there.
    pub(crate) fn has_road_at(&self, place: DVec2) -> bool {
        let deck = (self.edits_hash() != 0).then(|| self.deck_of_recipe(place)).flatten();
        deck.map_or_else(|| self.has_paving_at(place), |height| height.is_some())
    }

    /// The same for any road that lies on the ground.
    fn has_paving_at(&self, place: DVec2) -> bool {
        if !self.is_moved_around(place) {
            return self.grid.locate(place).is_some();
        }
        let water = || self.water_surface(place).unwrap_or(f64::MIN);
        self.height(place.x, place.y).is_some_and(|ground| ground > water() - DROWNED)
    }
}

/// The height of the first deck of a structure that lies below a point.
fn deck_top(structure: &Structure, from: DVec3) -> Option<f64> {
    let decks = structure.solids().iter().filter(|solid| solid.is_deck);
    // A thin ball, so that a point on the very end of a deck finds it.
    let drops = decks.filter_map(|deck| deck.sweep(from, DVec3::NEG_Y, 1e-3));
    drops.reduce(f64::min).map(|drop| from.y - drop - 1e-3)
}
