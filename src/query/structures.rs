//! Where structures and villages stand.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Ray;
use crate::error::{Error, Place, check_range};
use crate::recipe::{Builder, StructureId};
use crate::scenery::{Settlement, Structure, Village};
use crate::shapes::PropMesh;
use crate::solid::Solid;
use crate::source::edited::{Change, Rectangle};
use crate::terrain::Terrain;

// Lengths are in metres.
/// One of the recipe's structures is gone once edits have moved its ground by so much.
const UNDERMINED: f64 = 0.5;
/// None of the recipe's reaches further above or below the ground.
const TALLEST: f64 = 35.0;
/// A ray is halved until it is this short on the map.
const STRETCH: f64 = 256.0;
/// The longest side of a rectangle that structures are listed in, and of one for villages.
const MAX_SIDES: [f64; 2] = [1e5, 5e5];
/// A search for a village ends here.
const FURTHEST: f64 = 256e3;

/// Refuses a rectangle that is inside out, or has a side that is too long.
pub(super) fn check_rectangle([min, max]: Rectangle, longest: f64) -> Result<(), Error> {
    if !min.cmple(max).all() {
        let rule = "free of NaN, with its least corner first";
        return Err(Error::misplaced("the rectangle", Place::Rectangle([min, max]), rule, None));
    }
    check_range("the rectangle's longer side, in metres", (max - min).max_element(), 0.0..=longest)
}

impl Terrain {
    /// The blocks, bridges, buildings, fields and signposts whose [bounds](Structure::bounds) meet the (x, z) rectangle from
    /// `min` to `max`. Its sides are at most 100 km long.
    pub fn structures_in(&self, min: DVec2, max: DVec2) -> Result<Vec<Structure>, Error> {
        check_rectangle([min, max], MAX_SIDES[0])?;
        Ok(self.structures_meeting([min, max]).map(Arc::unwrap_or_clone).collect())
    }

    /// The structure with this id, if it stands on this terrain.
    pub fn structure(&self, id: StructureId) -> Option<Structure> {
        let found =
            self.scenery.structure(id).filter(|found| matches!(id.0, Builder::Edit(_)) || self.still_stands(found));
        found.map(Arc::unwrap_or_clone)
    }

    /// A structure as our renderer draws it. It counts from its [position](Structure::position), and is turned already.
    pub fn structure_mesh(&self, structure: &Structure) -> PropMesh {
        structure.shape(&self.sign_lines(structure)).into()
    }

    /// The nearest village whose centre is within `max_distance` metres of (x, z), as a map measures. It looks at most 256 km out.
    ///
    /// ```
    /// use everground::Terrain;
    ///
    /// let terrain = Terrain::preset("mainland", 1)?;
    /// let village = terrain.nearest_village(0.0, 0.0, f64::INFINITY).unwrap();
    /// println!("{} lies at {}", village.name, village.centre);
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn nearest_village(&self, x: f64, z: f64, max_distance: f64) -> Option<Village> {
        let at = DVec2::new(x, z);
        self.grid.locate(at).filter(|_| max_distance >= 0.0)?;
        let limit = max_distance.min(FURTHEST);
        let distance = |village: &Village| village.centre.xz().distance(at);
        let reaches =
            std::iter::successors(Some(limit.min(8e3)), |&reach| (reach < limit).then(|| limit.min(2.0 * reach)));
        reaches.into_iter().find_map(|reach| {
            let near = self.villages_near([at - reach, at + reach]).filter(|village| distance(village) <= reach);
            near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
        })
    }

    /// The villages whose centres are in the (x, z) rectangle from `min` up to, but not including, `max`. Its sides are at
    /// most 500 km long.
    pub fn villages_in(&self, min: DVec2, max: DVec2) -> Result<Vec<Village>, Error> {
        check_rectangle([min, max], MAX_SIDES[1])?;
        let is_inside = |village: &Village| (village.centre.xz().cmpge(min) & village.centre.xz().cmplt(max)).all();
        Ok(self.villages_near([min, max]).filter(is_inside).collect())
    }

    pub(super) fn villages_near(&self, rectangle: Rectangle) -> impl Iterator<Item = Village> {
        self.scenery.sites_near(rectangle).filter_map(|node| self.scenery.village(node))
    }

    #[inline]
    pub(crate) fn has_structures(&self) -> bool {
        self.scenery.sites.is_some() || self.scenery.structure_edits.bounds.is_some()
    }

    /// Heights that all structures are within. Low is above high where there is none.
    pub(crate) fn structure_heights(&self) -> [f64; 2] {
        let [low, high] =
            self.scenery.structure_edits.bounds.map_or([f64::MAX, f64::MIN], |bounds| bounds.map(|corner| corner.y));
        match self.scenery.sites {
            Some(_) => [low.min(self.heights[0] - TALLEST), high.max(self.heights[1] + TALLEST)],
            None => [low, high],
        }
    }

    pub(crate) fn structures_meeting(&self, rectangle: Rectangle) -> impl Iterator<Item = Arc<Structure>> + use<'_> {
        let standing = move |settlement: Arc<Settlement>| {
            (0..settlement.structures.len()).filter_map(move |index| {
                Some(&settlement.structures[index])
                    .filter(|own| own.meets(rectangle) && self.still_stands(own))
                    .cloned()
            })
        };
        let settlements = self.scenery.sites_near(rectangle).filter_map(|node| self.scenery.settlement(node));
        settlements.flat_map(standing).chain(self.scenery.structure_edits.meeting(rectangle).cloned())
    }

    /// Those whose positions are in a tile, up to but not on its greater sides.
    pub(crate) fn structures_placed_in(&self, [min, max]: Rectangle) -> impl Iterator<Item = Arc<Structure>> + use<'_> {
        let is_inside = move |own: &Arc<Structure>| (own.position.xz().cmpge(min) & own.position.xz().cmplt(max)).all();
        self.structures_meeting([min - 1.0, max + 1.0]).filter(is_inside)
    }

    /// Whether some changes can have built or removed a structure of a tile. A field can be undermined from well outside that.
    pub(crate) fn may_change_structures(&self, changes: &[&Change], [min, max]: Rectangle) -> bool {
        self.is_near_any(changes, [min - 40.0, max + 40.0])
    }

    /// Metres from the ground that no prop, and none of the recipe's structures, reaches past.
    #[cfg(feature = "rapier")]
    pub(crate) fn tallest_on_ground(&self) -> f64 {
        self.tallest_prop().max(if self.scenery.sites.is_some() { TALLEST } else { 0.0 })
    }

    /// For one of the recipe's.
    fn still_stands(&self, structure: &Structure) -> bool {
        let is_firm = |footing: DVec3| {
            let natural = self.unedited_source().height(footing.x, footing.z);
            self.height(footing.x, footing.z).is_some_and(|height| (height - natural).abs() < UNDERMINED)
        };
        !self.scenery.structure_edits.is_demolished(structure.id)
            && (!self.has_changed_land(structure.rectangle()) || structure.footings().into_iter().all(is_firm))
    }

    /// The solids of structures that come within `radius` metres of a place on the map, each with its owner and its index there.
    pub(crate) fn built_solids_around(
        &self,
        centre: DVec2,
        radius: f64,
    ) -> impl Iterator<Item = (Solid, StructureId, usize)> + use<'_> {
        let structures = self.has_structures().then(|| self.structures_meeting([centre - radius, centre + radius]));
        let solids = structures.into_iter().flatten().flat_map(|structure| {
            (0..structure.solids().len()).map(move |index| (structure.solids()[index], structure.id, index))
        });
        solids.filter(move |(solid, ..)| solid.distance_on_map(centre) <= radius)
    }

    /// Passes `visit` each structure that a sphere may touch between two distances along a ray, some more than once. It
    /// may lower the `limit`.
    pub(crate) fn visit_structures_along(
        &self,
        (ray, radius): (&Ray, f64),
        [from, to]: [f64; 2],
        limit: &mut f64,
        visit: &mut dyn FnMut(&Structure, &mut f64),
    ) {
        let [start, end] = [from, to].map(|distance| ray.point_at(distance));
        let (min, max) = (start.min(end) - radius - 0.01, start.max(end) + radius + 0.01);
        let (rectangle, [low, high]) = ([min.xz(), max.xz()], self.structure_heights());
        if from > *limit || min.y > high || max.y < low {
            return;
        }
        let length = start.xz().distance(end.xz());
        if length <= STRETCH.max(radius) {
            let is_level =
                |structure: &Arc<Structure>| structure.bounds()[0].y <= max.y && structure.bounds()[1].y >= min.y;
            return self.structures_meeting(rectangle).filter(is_level).for_each(|structure| visit(&structure, limit));
        }
        let may_have_sites =
            self.scenery.sites.is_some() && (length > 2e4 || self.scenery.sites_near(rectangle).next().is_some());
        if may_have_sites || self.scenery.structure_edits.meeting(rectangle).next().is_some() {
            for part in [[from, from.midpoint(to)], [from.midpoint(to), to]] {
                self.visit_structures_along((ray, radius), part, limit, visit);
            }
        }
    }
}
