//! Materials that edits have laid, and ground that they have cleared.
//!
//! Both are kept at the vertices of a grid of at most 1 m, as a weight that falls evenly through a
//! half at the area's border. Between vertices it is interpolated, which finds the border again.

use std::sync::atomic::AtomicU32;

use glam::DVec2;

use super::Cover;
use crate::grid::{CORNERS, Grid, Spot};
use crate::recipe::Surface;
use crate::source::Budget;
use crate::source::edited::{Rectangle, Removal, Stroke, Tree, Zone};

/// The largest cell, in metres.
const CELL_SIZE: f64 = 1.0;
/// The cells over which a weight falls from 1 to 0.
const FEATHER: f64 = 4.0;

#[derive(Clone)]
pub(crate) struct Paint(Tree<Coat>);

/// A surface, and the index of the recipe's own material that takes its place.
#[derive(Clone, Copy)]
pub(crate) struct Coating {
    pub surface: Surface,
    pub own: Option<u8>,
}

/// One edit's share.
#[derive(Clone)]
struct Coat {
    zone: Zone,
    /// In metres.
    feather: f64,
    material: Option<Coating>,
    /// Metres outside the area to which it clears props.
    verge: Option<f64>,
}

/// What the coats have left at a vertex, from 0 to 255.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(4))]
struct Coated {
    /// The least and the greatest depth of each overlay.
    depths: [[u8; 2]; Cover::COUNT],
    cleared: u8,
    /// The own material that has the most of it, and that one's weight.
    own: u8,
    own_weight: u8,
    padding: [u8; (2 * Cover::COUNT + 3).next_multiple_of(4) - (2 * Cover::COUNT + 3)],
}

impl Coated {
    const NO_OWN: u8 = u8::MAX;

    fn own(&self) -> Option<u8> {
        (self.own != Self::NO_OWN).then_some(self.own)
    }
}

impl Default for Coated {
    fn default() -> Self {
        Self { depths: [[0, u8::MAX]; _], cleared: 0, own: Self::NO_OWN, own_weight: 0, padding: [0; _] }
    }
}

/// The same at any point, from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Painted {
    depths: [[f32; 2]; Cover::COUNT],
    pub cleared: f32,
    /// The index of the recipe's own material that lies there.
    pub own: Option<u8>,
}

impl Painted {
    /// Some overlays, each at least so deep.
    pub fn laying(overlays: [(Surface, f32); 2], cleared: f32) -> Self {
        let least = |overlay| overlays.iter().find(|(own, _)| *own == overlay).map_or(0.0, |&(_, depth)| depth);
        Self { depths: Cover::OVERLAYS.map(|overlay| [least(overlay), 1.0]), cleared, own: None }
    }

    /// With later paint on top.
    pub fn under(self, later: Self) -> Self {
        let covered = |k: usize| self.depths[k].map(|depth| depth.max(later.depths[k][0]).min(later.depths[k][1]));
        Self { depths: std::array::from_fn(covered), cleared: self.cleared.max(later.cleared), ..later }
    }

    pub fn over(&self, mut cover: Cover) -> Cover {
        cover
            .0
            .iter_mut()
            .zip(self.depths)
            .for_each(|(depth, [least, greatest])| *depth = depth.max(least).min(greatest));
        cover
    }
}

impl Stroke for Coat {
    type Value = Coated;
    type Shared = [AtomicU32; size_of::<Coated>() / 4];

    fn zone(&self) -> &Zone {
        &self.zone
    }

    fn apply(&self, place: DVec2, mut coated: Coated) -> Coated {
        let gap = self.zone.gap(place, self.zone.reach());
        let weight = |gap: f64| ((0.5 - gap / self.feather).clamp(0.0, 1.0) * 255.0 + 0.5) as u8;
        coated.cleared = coated.cleared.max(self.verge.map_or(0, |verge| weight(gap - verge)));
        if let Some(material) = self.material {
            let weight = weight(gap);
            let left = coated.own_weight.min(!weight);
            (coated.own, coated.own_weight) = match material.own {
                Some(own) if own == coated.own => (coated.own, coated.own_weight.max(weight)),
                Some(own) if weight > left => (own, weight),
                _ => (coated.own, left),
            };
            let own = Cover::index_of(material.surface);
            for (index, depths) in coated.depths.iter_mut().enumerate() {
                *depths = depths.map(|depth| {
                    if own == Some(index) {
                        depth.max(weight)
                    } else if own < Some(index) {
                        depth.min(!weight)
                    } else {
                        depth
                    }
                });
            }
        }
        coated
    }
}

impl Paint {
    pub fn new(ground: &Grid) -> Self {
        Self(Tree::new(ground.split_to(CELL_SIZE)))
    }

    pub fn with_memory(&self, budget: Budget) -> Self {
        Self(self.0.with_memory(budget.piled_paint))
    }

    pub fn without(&self, removal: &Removal, budget: Budget) -> Self {
        let mut paint = self.with_memory(budget);
        paint.0.remove(removal, &|_, _| ());
        paint
    }

    /// Returns how many metres outside the area it makes a difference.
    pub fn coat(&mut self, area: &Zone, material: Option<Coating>, verge: Option<f64>) -> f64 {
        let cell_size = self.0.grid.cell_size;
        let feather = FEATHER * cell_size.max_element();
        let reach = verge.unwrap_or(0.0) + feather / 2.0;
        self.0.insert(Coat { zone: area.reaching(reach), feather, material, verge }, &|_, _| ());
        reach + cell_size.length()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn may_touch(&self, rectangle: Rectangle) -> bool {
        !self.is_empty() && self.0.may_touch(rectangle)
    }

    /// `None` where there is plainly none.
    #[inline]
    pub fn at(&self, place: DVec2) -> Option<Painted> {
        if self.0.is_empty() { None } else { self.interpolate(place) }
    }

    fn interpolate(&self, place: DVec2) -> Option<Painted> {
        let Spot { id, fraction } = self.0.grid.locate(place)?;
        // A chunk's texels are nearly always on vertices.
        let corners = match fraction == DVec2::ZERO {
            true => [self.0.values(id.cell, [id.cell], Default::default, &|_, _| ())?[0]; 4],
            false => self.0.values(id.cell, CORNERS.map(|corner| id.cell + corner), Default::default, &|_, _| ())?,
        };
        let blend = |level: &dyn Fn(&Coated) -> u8| {
            super::bilinear(corners.each_ref().map(|corner| level(corner).into()), fraction) / 255.0
        };
        let depths = std::array::from_fn(|overlay| [0, 1].map(|end| blend(&|corner| corner.depths[overlay][end])));
        let heaviest = corners.iter().max_by_key(|corner| corner.own_weight)?.own();
        let lies_here = |own: &u8| {
            // Beside another own material, what that one leaves is this one's.
            blend(&|corner| match corner.own() {
                Some(other) if other != *own => !corner.own_weight,
                _ => corner.own_weight,
            }) > 0.5
        };
        Some(Painted { depths, cleared: blend(&|corner| corner.cleared), own: heaviest.filter(lies_here) })
    }
}
