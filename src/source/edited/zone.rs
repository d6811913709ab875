//! The ground that an edit can change, seen from above.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use super::ribbon::{Ribbon, all_pieces};
use crate::error::{Error, check_range};
use crate::recipe::Edit;
use crate::recipe::edit::{Action, Area, Curve, Outline};
use crate::source::kernel::trigonometry::sine_and_cosine;

/// In metres.
const MAX_STAMP_SIDE: f64 = 1e6;
/// A long path is filed in about this many squares at most.
const PATH_SQUARES: f64 = 32.0;

/// The least and the greatest (x, z), in metres.
pub(crate) type Rectangle = [DVec2; 2];

/// An edit's area, and a reach around it.
#[derive(Clone)]
pub(crate) struct Zone {
    /// Nothing outside it changes.
    pub bounds: Rectangle,
    /// For a path, its first point.
    pub centre: DVec2,
    pub(super) form: Form,
    pub(super) reach: f64,
}

#[derive(Clone)]
pub(super) enum Form {
    Disc {
        radius: f64,
    },
    /// `east` is where its own x points.
    Box {
        half_size: DVec2,
        east: DVec2,
    },
    Path {
        ribbon: Arc<Ribbon>,
        half_width: f64,
    },
}

impl Zone {
    /// The area of an edit that has been checked, with no reach. That of one prop has none.
    pub fn of(edit: &Edit) -> Result<Option<Self>, Error> {
        let turned = |size: DVec2| {
            let (sine, cosine) = sine_and_cosine(edit.turn().to_radians());
            Form::Box { half_size: size / 2.0, east: DVec2::new(cosine, sine) }
        };
        let path = |points: Vec<DVec3>, width: f64| {
            let first = points[0].xz();
            let mut ribbon = Ribbon::new(points, edit.curve, width);
            if edit.curve == Curve::Tight && matches!(edit.action, Action::Road { .. }) {
                ribbon.split_at_crossings(width);
            }
            (first, Form::Path { ribbon: Arc::new(ribbon), half_width: width / 2.0 })
        };
        let (centre, form) = match (&edit.action, edit.area()) {
            (&Action::Crater { centre, radius, .. }, _) | (_, Some(&Area(Outline::Disc { centre, radius }))) => {
                (centre, Form::Disc { radius })
            }
            (_, Some(&Area(Outline::Rectangle { centre, size }))) => (centre, turned(size)),
            (_, Some(Area(Outline::Path { points, width }))) => {
                path(points.iter().map(|point| point.extend(0.0).xzy()).collect(), *width)
            }
            (Action::Road { points, width }, _) => path(points.to_vec(), *width),
            (Action::Bridge { points, width }, _) => {
                // Points close together keep the curve to the straight legs.
                let steps = points.windows(2).flat_map(|leg| {
                    let count = (leg[0].distance(leg[1]) / 8.0).ceil();
                    (1..=count as u32).map(move |step| leg[0].lerp(leg[1], f64::from(step) / count))
                });
                path([points[0]].into_iter().chain(steps).collect(), *width)
            }
            (&Action::Block { centre, size }, _) => (centre.xz(), turned(size.xz())),
            (&Action::Building { centre, size }, _) => (centre, turned(size.xz())),
            (Action::Stamp(stamp), _) => {
                let size = stamp.map()?.width() * edit.scale().x;
                check_range("the stamp's longer side", size.max_element(), 0.0..=MAX_STAMP_SIDE)?;
                (stamp.centre, turned(size))
            }
            _ => return Ok(None),
        };
        Ok(Some(Self::new(centre, form, 0.0)))
    }

    pub fn point(centre: DVec2) -> Self {
        Self::new(centre, Form::Disc { radius: 0.0 }, 0.0)
    }

    pub fn rectangle(bounds: Rectangle) -> Self {
        let form = Form::Box { half_size: (bounds[1] - bounds[0]) / 2.0, east: DVec2::X };
        Self { bounds, centre: bounds[0].midpoint(bounds[1]), form, reach: 0.0 }
    }

    fn new(centre: DVec2, form: Form, reach: f64) -> Self {
        let around = |half: DVec2| [-half, half];
        let [min, max] = match &form {
            Form::Disc { radius } => around(DVec2::splat(*radius)),
            Form::Box { half_size, east } => around(east.abs() * half_size.x + east.abs().yx() * half_size.y),
            Form::Path { ribbon, half_width } => [ribbon.bounds[0] - half_width, ribbon.bounds[1] + half_width],
        };
        Self { bounds: [centre + (min - reach), centre + (max + reach)], centre, form, reach }
    }

    pub fn reaching(&self, reach: f64) -> Self {
        Self::new(self.centre, self.form.clone(), reach)
    }

    pub fn reach(&self) -> f64 {
        self.reach
    }

    /// A path's curve, which counts from the centre, and its width in metres.
    pub fn path(&self) -> Option<(&Ribbon, f64)> {
        let Form::Path { ribbon, half_width } = &self.form else { return None };
        Some((ribbon, 2.0 * half_width))
    }

    /// Metres from the area's border, negative inside it. Past `limit` it may be infinite.
    #[inline]
    pub fn gap(&self, place: DVec2, limit: f64) -> f64 {
        let offset = place - self.centre;
        match &self.form {
            Form::Disc { radius } => offset.length() - radius,
            Form::Box { half_size, east } => {
                let outside = DVec2::new(east.dot(offset), east.perp_dot(offset)).abs() - half_size;
                outside.max(DVec2::ZERO).length() + outside.max_element().min(0.0)
            }
            Form::Path { ribbon, half_width } => {
                let nearest = ribbon.nearest(all_pieces, offset, half_width + limit + 1e-6);
                nearest.map_or(f64::INFINITY, |foot| foot.distance - half_width)
            }
        }
    }

    /// The least and the greatest [`gap`](Self::gap) in a rectangle, unless it is all out of reach.
    pub fn gaps(&self, rectangle: Rectangle) -> Option<[f64; 2]> {
        if !self.may_meet(rectangle) {
            return None;
        }
        let (middle, radius) = circle_around(rectangle);
        let gap = self.gap(middle, self.reach + radius);
        (gap - radius <= self.reach).then_some([gap - radius, gap + radius])
    }

    #[inline]
    pub fn may_meet(&self, [min, max]: Rectangle) -> bool {
        (self.bounds[0].cmple(max) & self.bounds[1].cmpge(min)).all()
    }

    /// Metres along the side of squares that suit it.
    pub(super) fn grain(&self) -> f64 {
        match &self.form {
            Form::Path { ribbon, half_width } => (2.0 * (half_width + self.reach)).max(ribbon.length / PATH_SQUARES),
            _ => (self.bounds[1] - self.bounds[0]).max_element(),
        }
    }
}

pub(crate) fn rectangle_around(first: Rectangle, second: Rectangle) -> Rectangle {
    [first[0].min(second[0]), first[1].max(second[1])]
}

/// Its centre and radius, with room for the rounding of positions far from the origin.
pub(super) fn circle_around([min, max]: Rectangle) -> (DVec2, f64) {
    (min.midpoint(max), min.distance(max) / 2.0 + 1e-15 * min.abs().max(max.abs()).max_element() + 1e-6)
}
