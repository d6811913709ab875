//! What an edit would cost, worked out from its numbers alone.

use glam::DVec2;

use super::Terrain;
use crate::error::Error;
use crate::recipe::Edit;
use crate::recipe::edit::Action;
use crate::source::edited::{Zone, rectangle_around};

/// Metres past its banks that an edit's paint, its clearing and its water can reach, besides the width of some cells.
const FRINGE: f64 = 6.0;
const FRINGE_CELLS: f64 = 3.0;
/// A path's curve strays from a leg by less than this share of the longest.
const STRAYING: f64 = 0.25;
/// Bytes for the edit itself, for each metre of a path, and for each square metre of a structure.
const BYTES: [f64; 3] = [1500.0, 100.0, 8.0];
/// Bytes for each square of 16 cells that it covers, in the ground and in the paint. A large edit is filed in larger squares, so the count has a limit.
const BYTES_A_SQUARE: [f64; 2] = [500.0, 1500.0];
const SQUARES: f64 = 36.0;

/// What an edit would take, by [`Terrain::edit_cost`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EditCost {
    /// The least and the greatest (x, z) of what it can change, but for older pits whose water it changes.
    /// `None` if it removes something that is not there.
    pub bounds: Option<[DVec2; 2]>,
    /// About how many square metres it can change. Whoever draws those must make them again.
    pub area: f64,
    /// The most metres by which it raises or lowers the ground, or the height of the building or prop that it stands there. For a hole it is infinite.
    pub shift: f64,
    /// The least and the greatest height that it sets the ground to or builds at, if it names any.
    pub levels: Option<[f64; 2]>,
    /// About how much memory it adds, in bytes. Over many edits, the sum errs high.
    pub bytes: usize,
}

impl Terrain {
    /// What an edit would take, without making it, so that a server can refuse a client's. It reads no ground.
    /// An edit with a value outside its range is an error here too.
    ///
    /// ```
    /// use everground::{Edit, Terrain};
    ///
    /// let wish: Edit = r#"{ kind = "crater", centre = [0, 0], radius = 5000, depth = 2 }"#.parse()?;
    /// assert!(Terrain::new(1).edit_cost(&wish)?.area > 1e8);
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn edit_cost(&self, edit: &Edit) -> Result<EditCost, Error> {
        edit.check()?;
        let cell = self.cell_size().max_element();
        let reach = edit.blend() + FRINGE + FRINGE_CELLS * cell;
        let (bounds, length, width) = match edit.path() {
            Some((points, width)) => {
                let legs = points.windows(2).map(|leg| leg[0].distance(leg[1]));
                let reach = reach + width;
                let around = points.iter().map(|&point| [point; 2]).reduce(rectangle_around);
                let slack = reach + STRAYING * legs.clone().fold(0.0, f64::max);
                (
                    around.map(|[min, max]| [min - slack, max + slack]),
                    legs.map(|leg| leg.max(8.0)).sum(),
                    2.0 * reach - width,
                )
            }
            None => (self.outline_of(edit)?.map(|[min, max]| [min - reach, max + reach]), 0.0, 0.0),
        };
        let size = bounds.map_or(DVec2::ZERO, |[min, max]| max - min);
        let area = if length > 0.0 { (length + width) * width } else { size.element_product() };

        let squares = |cell: f64| (area / (16.0 * cell).powi(2) + 1.0).min(SQUARES);
        let paints = edit.material.is_some() || edit.clears();
        let bytes = BYTES[0]
            + BYTES[1] * length
            + if edit.structure_id().is_some() { BYTES[2] * area } else { 0.0 }
            + BYTES_A_SQUARE[0] * squares(cell)
            + if paints { BYTES_A_SQUARE[1] * squares(cell.min(1.0)) } else { 0.0 };
        let shift = match edit.action {
            Action::Raise { height, .. } | Action::PlaceProp { height, .. } => height.abs(),
            Action::Lower { depth, .. } | Action::Crater { depth, .. } => depth.abs(),
            Action::Building { size, .. } => size.y,
            Action::Hole(_) => f64::INFINITY,
            _ => 0.0,
        };
        Ok(EditCost { bounds, area, shift, levels: levels_of(edit, size)?, bytes: bytes as usize })
    }

    /// Round an edit that is no path.
    fn outline_of(&self, edit: &Edit) -> Result<Option<[DVec2; 2]>, Error> {
        Ok(match edit.action {
            Action::RemoveProp(id) => self.scenery.prop_to_remove(id).place.map(|place| [place; 2]),
            Action::Demolish(id) => self.scenery.structure(id).map(|structure| structure.rectangle()),
            Action::PlaceProp { centre, .. } => Some([centre; 2]),
            _ => Zone::of(edit)?.map(|zone| zone.bounds),
        })
    }
}

/// `size` is that of its bounds.
fn levels_of(edit: &Edit, size: DVec2) -> Result<Option<[f64; 2]>, Error> {
    let around = |middle: f64, half: f64| Some([middle - half, middle + half]);
    Ok(match &edit.action {
        &Action::Flatten { height, .. } => around(height, edit.slope().abs().dot(size)),
        Action::Block { centre, size } => around(centre.y, size.y / 2.0),
        Action::Road { points, .. } | Action::Bridge { points, .. } => {
            points.iter().map(|point| [point.y; 2]).reduce(|[low, high], [y, _]| [low.min(y), high.max(y)])
        }
        Action::Stamp(stamp) => {
            let map = stamp.map()?;
            let [low, high] = map.range(map.grid.cells()).map(|height| stamp.lift + edit.scale().y * height);
            // Its splines overshoot its samples.
            around(low.midpoint(high), high - low)
        }
        _ => None,
    })
}
