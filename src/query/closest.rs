//! The nearest point of the ground.

use glam::{DVec3, Vec3Swizzles};

use super::Hit;
use super::region::check_area;
use super::search::{Goal, Search};
use crate::error::{Error, check_point, check_range};
use crate::geometry::{area_normal, nearest_to_origin};
use crate::grid::{Cells, TriangleId};
use crate::terrain::Terrain;

struct Nearest;

impl Goal for Nearest {
    fn bound(&self, min: DVec3, max: DVec3) -> f64 {
        min.max(max.min(DVec3::ZERO)).length()
    }

    fn test(&self, id: TriangleId, triangle: &[DVec3; 3]) -> Option<Hit> {
        let point = nearest_to_origin(triangle).point;
        Some(Hit { distance: point.length(), point, normal: area_normal(triangle).normalize(), triangle: id })
    }
}

impl Terrain {
    /// The point of the ground that is nearest to `point`, if one is within `max_distance` metres.
    ///
    /// The ground is a sheet of triangles, with no walls and no inside. From below, the answer is
    /// on its underside; from beside a field or through a hole, on the rim. `max_distance` may be
    /// infinite.
    ///
    /// It refuses a NaN, and a point so far from endless ground that over
    /// [`MAX_QUERY_CELLS`](Self::MAX_QUERY_CELLS) could hold the answer.
    pub fn closest_point(&self, point: DVec3, max_distance: f64) -> Result<Option<Hit>, Error> {
        check_point("the point", point)?;
        check_range("max_distance", max_distance, 0.0..=f64::INFINITY)?;
        let straight = self.plumb(point).filter(|hit| hit.distance <= max_distance);
        let limit = straight.map_or(max_distance, |hit| hit.distance);

        let heights = self.height_range();
        let climb = (point.y - heights.end()).max(heights.start() - point.y).max(0.0);
        let reach = ((limit - climb).max(0.0) * (limit + climb)).sqrt();
        let Some(cells) = self.cells_under(point.xz() - reach, point.xz() + reach) else { return Ok(None) };
        check_area("the search for the closest point", cells.count(), self.source.max_query_cells())?;
        Ok(self.closest_among(cells, point, limit).or(straight))
    }

    /// The nearest point of some cells, if one is within `limit` metres.
    pub(crate) fn closest_among(&self, cells: Cells, point: DVec3, limit: f64) -> Option<Hit> {
        Search { terrain: self, origin: point, goal: Nearest, limit }.run(cells)
    }
}
