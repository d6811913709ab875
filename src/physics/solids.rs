//! Solids as parry's shapes.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::{Contact, ShapeCastHit};
use rapier3d_f64::parry::shape::{Capsule, ConvexPolyhedron, Cuboid, Shape};

use super::search::least_gap;
use super::{TerrainShape, subshape};
use crate::query::Ray;
use crate::recipe::StructureId;
use crate::rock;
use crate::scenery::{Prop, Structure};
use crate::solid::Solid;

/// Metres along the side of a square whose solids are all tested in a search for the nearest.
const PLOT: f64 = 64.0;

#[derive(Clone)]
pub(super) struct Obstacle {
    pub subshape: u32,
    /// From its shape's frame to the one that it counts in.
    pub pose: Pose,
    form: Form,
}

#[derive(Clone)]
enum Form {
    /// A ball's has no length.
    Capsule(Capsule),
    Cuboid(Cuboid),
    Rock(Box<ConvexPolyhedron>),
}

static ROCK: LazyLock<ConvexPolyhedron> =
    LazyLock::new(|| ConvexPolyhedron::from_convex_mesh(rock::CORNERS.into(), &rock::FACES).expect("it is convex"));

impl Obstacle {
    /// It counts from `origin`.
    fn new(subshape: u32, solid: Solid, origin: DVec3) -> Self {
        let solid = solid.counted_from(origin);
        let half = (solid.core[1] - solid.core[0]) / 2.0;
        let form = if solid.is_rock {
            Form::Rock(ROCK.clone().scaled(half).expect("a rock has a size").into())
        } else if solid.is_box() {
            Form::Cuboid(Cuboid::new(half))
        } else {
            Form::Capsule(Capsule::new(-half, half, solid.radius))
        };
        Self { subshape, pose: Pose::from_parts(solid.centre(), solid.rotation), form }
    }

    fn of_prop(prop: Prop, origin: DVec3) -> Option<Self> {
        Some(Self::new(subshape::of_prop(prop.id), prop.solid()?, origin))
    }

    fn of_part((solid, owner, index): (Solid, StructureId, usize), origin: DVec3) -> Self {
        Self::new(subshape::of_structure(owner, index), solid, origin)
    }

    pub fn shape(&self) -> &dyn Shape {
        match &self.form {
            Form::Capsule(capsule) => capsule,
            Form::Cuboid(cuboid) => cuboid,
            Form::Rock(rock) => &**rock,
        }
    }

    pub fn bounds(&self) -> Aabb {
        self.shape().compute_aabb(&self.pose)
    }

    /// A hit on its shape, in the frame that it counts in.
    pub fn placed_hit(&self, hit: ShapeCastHit) -> ShapeCastHit {
        hit.transform1_by(&self.pose)
    }

    pub fn placed_contact(&self, mut contact: Contact) -> Contact {
        contact.transform_by_mut(&self.pose, &Pose::IDENTITY);
        contact
    }
}

impl TerrainShape {
    /// Those that may meet a box. They and the box count from `origin`.
    pub(super) fn obstacles(&self, origin: DVec3, bounds: Aabb) -> impl Iterator<Item = Obstacle> + use<'_> {
        let centre = (origin + bounds.center()).xz();
        let radius = bounds.half_extents().xz().length();
        let all = (self.has_props && centre.is_finite()).then(|| {
            let props = self
                .terrain()
                .solid_props_around(centre, radius)
                .filter_map(move |prop| Obstacle::of_prop(prop, origin));
            props.chain(
                self.terrain().built_solids_around(centre, radius).map(move |part| Obstacle::of_part(part, origin)),
            )
        });
        all.into_iter().flatten()
    }

    /// The sub-shape id and answer of the one that is nearest to a shape in `bounds`, if it is within `limit` metres.
    ///
    /// `area` is the least and the greatest (x, z) to look at, and `test` gives an obstacle's distance and answer.
    /// All positions count from `origin`.
    pub(super) fn nearest_obstacle<T>(
        &self,
        origin: DVec3,
        bounds: Aabb,
        area: [DVec2; 2],
        mut limit: f64,
        test: impl Fn(&Obstacle) -> Option<(f64, T)>,
    ) -> Option<(u32, T)> {
        if !self.has_props {
            return None;
        }
        let terrain = self.terrain();
        let mut best = None;
        let mut offer = |obstacle: Obstacle, limit: &mut f64| {
            if let Some((distance, answer)) = test(&obstacle).filter(|&(distance, _)| distance <= *limit) {
                *limit = distance;
                best = Some((obstacle.subshape, answer));
            }
        };
        // What an edit has built may be far above the ground, so the search below could pass it by.
        for structure in terrain.scenery.structure_edits.meeting(area.map(|corner| origin.xz() + corner)) {
            parts_of(structure).for_each(|part| offer(Obstacle::of_part(part, origin), &mut limit));
        }
        // No part of anything else is further from the ground, its roots included.
        let room = terrain.tallest_on_ground() + 1.0;
        let [first, last] = terrain.extent();
        let mut areas = vec![[(origin.xz() + area[0] - room).max(first), (origin.xz() + area[1] + room).min(last)]];
        while let Some([min, max]) = areas.pop() {
            let Some(cells) = terrain.cells_under(min, max) else { continue };
            let [low, high] = terrain.repeatable_range(cells);
            let feet = Aabb::new(DVec3::new(min.x, low, min.y) - origin, DVec3::new(max.x, high, max.y) - origin);
            if low > high || least_gap(feet.loosened(room), bounds) > limit {
                continue;
            }
            let size = max - min;
            if size.max_element() > PLOT {
                let half = size * if size.x > size.y { DVec2::X } else { DVec2::Y } / 2.0;
                let halves = [[min, max - half], [min + half, max]];
                let first_is_nearer = (origin.xz() + bounds.center().xz() - min.midpoint(max)).dot(half) < 0.0;
                areas.extend(if first_is_nearer { [halves[1], halves[0]] } else { halves });
                continue;
            }
            self.obstacles(origin, feet).for_each(|obstacle| offer(obstacle, &mut limit));
        }
        best
    }

    /// Passes `test` those that a box may meet as it moves for up to `duration`. `test` gives the time of a hit.
    pub(super) fn sweep_obstacles(
        &self,
        origin: DVec3,
        bounds: Aabb,
        velocity: DVec3,
        duration: f64,
        mut test: impl FnMut(Obstacle) -> Option<f64>,
    ) {
        let speed = velocity.length();
        let start = origin + bounds.center();
        let mut length = (duration * speed).min(Ray::MAX_DISTANCE);
        let Some(ray) = Ray::new(start, velocity.normalize_or(DVec3::Y), length).ok().filter(|_| self.has_props) else {
            return;
        };
        let radius = bounds.half_extents().length();
        let mut offer =
            |obstacle, length: &mut f64| *length = test(obstacle).map_or(*length, |time| length.min(time * speed));
        self.terrain().visit_props_along(&ray, radius, &mut length, &mut |prop, length| {
            Obstacle::of_prop(prop, origin).into_iter().for_each(|obstacle| offer(obstacle, length));
        });
        self.terrain().visit_structures_along((&ray, radius), [0.0, length], &mut length, &mut |structure, length| {
            for part in parts_of(structure) {
                if part.0.sweep(start, ray.direction(), radius).is_some_and(|distance| distance <= *length) {
                    offer(Obstacle::of_part(part, origin), length);
                }
            }
        });
    }

    /// The prop behind the `subshape` of a ray hit, projection, shape cast or contact manifold, if it is one.
    /// `near` is a point within a metre of it, in the collider's own frame.
    pub fn prop(&self, subshape: u32, near: DVec3) -> Option<Prop> {
        self.terrain().solid_props_around(near.xz(), 1.0).find(|prop| subshape::of_prop(prop.id) == subshape)
    }

    /// The same for a [structure](crate::Terrain::structure).
    pub fn structure(&self, subshape: u32, near: DVec3) -> Option<StructureId> {
        let mut owners = self.terrain().built_solids_around(near.xz(), 1.0).map(|(_, owner, _)| owner);
        owners.find(|&owner| subshape::is_of_structure(subshape, owner))
    }
}

fn parts_of(structure: &Structure) -> impl Iterator<Item = (Solid, StructureId, usize)> {
    structure.solids().iter().enumerate().map(|(index, &solid)| (solid, structure.id, index))
}
