//! Persistent contacts: one manifold for each triangle or prop that a convex part is near.

use std::mem::swap;

use glam::{DVec3, Vec3Swizzles};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::details::NormalConstraints;
use rapier3d_f64::parry::query::{
    ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher, TrackedContact,
    TypedWorkspaceData, WorkspaceData,
};
use rapier3d_f64::parry::shape::{PackedFeatureId, Shape, Triangle};

use super::core_ball::Core;
use super::normals::Surroundings;
use super::props::Obstacle;
use super::{TerrainShape, subshape};
use crate::grid::{Cells, Half, TriangleId};
use crate::source::HeightWindow;
use crate::terrain::Terrain;

/// Contacts are kept while no point of the shape has moved this share of the prediction distance.
/// Rapier does that itself for other colliders, but allows less turning the larger they are.
const DRIFT: f64 = 0.1;

/// Over more cells than this, a triangle is small enough beside the shape to be passed over by its distance.
const FINE_CELLS: f64 = 25.0;
/// It marks the contact of a shape's [`Core`].
const CORE_FEATURE: PackedFeatureId = PackedFeatureId(u32::MAX);
/// Metres that a shape may move before its props are gathered again.
const PROP_ROOM: f64 = 2.0;

/// What a pair keeps from step to step.
#[derive(Clone, Default)]
struct Memory {
    /// The heights under the shape and one cell further, and the highest of them in metres.
    window: HeightWindow<Vec<f32>>,
    top: f64,
    /// The shape's pose and the prediction distance when the contacts were last found anew.
    found_at: Option<(Pose, f64)>,
    /// Metres from the shape's origin to its furthest point, or more.
    radius: f64,
    /// The props in a box around the shape, which count from its centre.
    obstacles: Vec<Obstacle>,
    gathered_in: Option<Aabb>,
    /// The terrain's edits when all this was found.
    edits_hash: u64,
}

impl Memory {
    fn still_holds(&self, pose: &Pose, prediction: f64) -> bool {
        self.found_at.is_some_and(|(then, predicted)| {
            let turn = 2.0 * (then.rotation.inverse() * pose.rotation).xyz().length();
            let drift = then.translation.distance(pose.translation) + turn * self.radius;
            prediction <= predicted && drift < DRIFT * prediction
        })
    }
}

impl WorkspaceData for Memory {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(self.clone())
    }
}

/// Updates the manifolds of a terrain, which is their first shape, and a shape at `pose` in it.
pub(super) fn update<M: Default + Clone + Send + Sync, C: Default + Copy + Send + Sync>(
    ground: &TerrainShape,
    pose: &Pose,
    shape: &dyn Shape,
    prediction: f64,
    manifolds: &mut Vec<ContactManifold<M, C>>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) {
    let (terrain, edits_hash) = (ground.terrain(), ground.terrain().edits_hash());
    let old = workspace.as_ref().and_then(|workspace| workspace.0.downcast_ref::<Memory>());
    if old.is_none_or(|memory| memory.edits_hash != edits_hash) {
        manifolds.clear();
        *workspace = Some(Memory { edits_hash, ..Memory::default() }.into());
    }
    let Some(memory) = workspace.as_mut().and_then(|workspace| workspace.0.downcast_mut::<Memory>()) else { return };
    let composite = shape.as_composite_shape();
    if memory.still_holds(pose, prediction) && !composite.is_some_and(|composite| composite.is_deformable()) {
        for manifold in manifolds {
            manifold.update_separations(&manifold.subshape_pos2().map_or(*pose, |within| pose * within));
        }
        return;
    }
    let bounds = shape.compute_aabb(pose).loosened(prediction);
    memory.found_at = Some((*pose, prediction));
    memory.radius = (bounds.maxs - pose.translation).max(pose.translation - bounds.mins).length();
    let cells = terrain.cells_under(bounds.mins.xz(), bounds.maxs.xz());
    let Some(cells) = cells.filter(|cells| cells.count() <= Terrain::MAX_SHAPE_CELLS as f64) else {
        return manifolds.clear();
    };
    let with_neighbours = Cells { first: cells.first - 1, last: cells.last + 1 };
    if !memory.window.holds(with_neighbours) {
        // A large window has room to move in, since it is costly to fill.
        let room = cells.size() / 8;
        memory
            .window
            .fill(&*terrain.source, Cells { first: with_neighbours.first - room, last: with_neighbours.last + room });
        memory.top = memory.window.range()[1];
    }

    if ground.has_props && !memory.gathered_in.is_some_and(|region| region.contains(&bounds)) {
        let region = *memory.gathered_in.insert(bounds.loosened(PROP_ROOM));
        memory.obstacles.clear();
        memory.obstacles.extend(ground.obstacles(region.center(), region.translated(-region.center())));
    }

    let (window, top) = (&memory.window, memory.top);
    let obstacles = (memory.gathered_in.map_or(DVec3::ZERO, |region| region.center()), &memory.obstacles[..]);
    let mut pass = Pass { terrain, window, top, obstacles, cells, shape, pose, prediction, manifolds, done: 0 };
    match composite {
        None => pass.collide(Part { id: 0, pose: None, shape, constraints: None }, bounds),
        Some(composite) => {
            let top = if memory.obstacles.is_empty() { top + prediction + shape.ccd_thickness() } else { f64::MAX };
            for id in composite.bvh().leaves(|node| node.aabb().transform_by(pose).mins.y <= top) {
                composite.map_part_at(id, &mut |within, shape, constraints| {
                    let bounds = shape.compute_aabb(&within.map_or(*pose, |within| pose * within));
                    pass.collide(Part { id, pose: within, shape, constraints }, bounds.loosened(prediction));
                });
            }
        }
    }
    pass.manifolds.truncate(pass.done);
    // Rapier gives manifolds within 5° of each other the first one's normal. Along any other, a fast
    // body would go on sinking.
    let gap = |index: &usize| core_contact(&manifolds[*index]).map_or(f64::INFINITY, |contact| contact.dist);
    if let Some(deepest) = (0..manifolds.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))) {
        manifolds[..=deepest].rotate_right(1);
    }
}

/// A manifold's one contact, if it is that of a [`Core`].
fn core_contact<M, C>(manifold: &ContactManifold<M, C>) -> Option<&TrackedContact<C>> {
    manifold.points.first().filter(|contact| contact.fid2 == CORE_FEATURE)
}

/// Exchanges a manifold's two shapes.
pub(super) fn swap_sides<M, C>(manifold: &mut ContactManifold<M, C>) {
    swap(&mut manifold.local_n1, &mut manifold.local_n2);
    swap(&mut manifold.subshape1, &mut manifold.subshape2);
    if let Some(poses) = manifold.subshape_poses.as_deref_mut() {
        swap(&mut poses.pos1, &mut poses.pos2);
    }
    for point in &mut manifold.points {
        swap(&mut point.local_p1, &mut point.local_p2);
        swap(&mut point.fid1, &mut point.fid2);
    }
}

/// A convex shape, or one piece of a composite one.
struct Part<'a> {
    id: u32,
    pose: Option<&'a Pose>,
    shape: &'a dyn Shape,
    constraints: Option<&'a dyn NormalConstraints>,
}

/// What a manifold holds the contacts of.
#[derive(Clone, Copy, PartialEq)]
enum Of {
    Surface,
    Core,
}

struct Pass<'a, M, C> {
    terrain: &'a Terrain,
    window: &'a HeightWindow<Vec<f32>>,
    top: f64,
    /// What they count from, and the props.
    obstacles: (DVec3, &'a [Obstacle]),
    /// The cells under the whole shape.
    cells: Cells,
    shape: &'a dyn Shape,
    pose: &'a Pose,
    prediction: f64,
    /// The first `done` are up to date, and the rest are from the step before.
    manifolds: &'a mut Vec<ContactManifold<M, C>>,
    done: usize,
}

impl<M: Default + Clone + Send + Sync, C: Default + Copy + Send + Sync> Pass<'_, M, C> {
    /// `bounds` holds the part and its prediction distance, in the terrain's frame.
    fn collide(&mut self, part: Part<'_>, bounds: Aabb) {
        let (terrain, window, prediction) = (self.terrain, self.window, self.prediction);
        self.collide_with_props(&part, bounds);
        if bounds.mins.y > self.top + self.shape.ccd_thickness() {
            return;
        }
        let cells = terrain.cells_under(bounds.mins.xz(), bounds.maxs.xz());
        let Some(cells) = cells.and_then(|cells| cells.overlap(self.cells)) else { return };
        let origin = self.pose.translation;
        let turned = Pose::from_parts(DVec3::ZERO, self.pose.rotation);
        let pose = part.pose.map_or(turned, |within| turned * *within);
        let point = |vertex| terrain.grid.point(vertex, window.height(vertex)) - origin;
        let (low, high) = (bounds.mins.y - origin.y, bounds.maxs.y - origin.y);
        let (core, is_fine) = (Core::of(part.shape), cells.count() > FINE_CELLS);
        let (core, unswept) = (Core { centre: pose * core.centre, ..core }, core.unswept_reach(self.shape));

        for id in cells.iter().flat_map(|cell| Half::BOTH.map(|half| TriangleId::new(cell, half))) {
            let [a, b, c] = id.vertices().map(point);
            let heights = DVec3::new(a.y, b.y, c.y);
            if heights.is_nan() || heights.max_element() < low - unswept || heights.min_element() > high + unswept {
                continue;
            }
            let (triangle, normal) = (Triangle::new(a, b, c), (b - a).cross(c - a).normalize());
            if let Some(gap) = core.gap(&triangle, normal, prediction + unswept) {
                self.keep_core_contact(id, &part, &pose, core, normal, gap);
            }
            let lowest = part.shape.as_support_map().map(|shape| shape.support_point_toward(&pose, -normal));
            if heights.max_element() < low || lowest.is_some_and(|lowest| (lowest - a).dot(normal) > prediction) {
                continue;
            }
            if is_fine && is_far(&triangle, part.shape, &pose, prediction) {
                continue;
            }
            let normals = Surroundings::new(id, normal, point);
            let piece = Part { id: subshape::wrap(id), pose: None, shape: &triangle, constraints: Some(&normals) };
            let manifold = self.find_contacts(&piece, &part, origin, &pose);
            if unswept > 0.0 {
                // Among over four points Rapier drops the distant ones, and the core's must stay.
                manifold.points.retain(|point| point.dist <= prediction);
            }
        }
    }

    fn collide_with_props(&mut self, part: &Part<'_>, bounds: Aabb) {
        let (origin, obstacles) = self.obstacles;
        let whole = Pose::from_parts(self.pose.translation - origin, self.pose.rotation);
        for Obstacle { subshape, capsule } in obstacles {
            if capsule.local_aabb().intersects(&bounds.translated(-origin)) {
                let piece = Part { id: *subshape, pose: None, shape: capsule, constraints: None };
                self.find_contacts(&piece, part, origin, &part.pose.map_or(whole, |within| whole * *within));
            }
        }
    }

    /// Updates the manifold of a `piece` of the terrain and a part at `pose`. Both count from `origin`.
    fn find_contacts(
        &mut self,
        piece: &Part<'_>,
        part: &Part<'_>,
        origin: DVec3,
        pose: &Pose,
    ) -> &mut ContactManifold<M, C> {
        let prediction = self.prediction;
        let manifold = self.manifold(piece.id, part, Of::Surface);
        manifold.points.iter_mut().for_each(|point| point.local_p1 -= origin);
        let outcome = DefaultQueryDispatcher.contact_manifold_convex_convex(
            pose,
            piece.shape,
            part.shape,
            piece.constraints,
            part.constraints,
            prediction,
            manifold,
        );
        if outcome.is_err() {
            manifold.clear();
        }
        manifold.points.iter_mut().for_each(|point| point.local_p1 += origin);
        manifold
    }

    /// `pose` is the part's. It and the core count from the whole shape's origin.
    fn keep_core_contact(&mut self, id: TriangleId, part: &Part<'_>, pose: &Pose, core: Core, normal: DVec3, gap: f64) {
        let origin = self.pose.translation;
        let (manifold, lowest) =
            (self.manifold(subshape::wrap(id), part, Of::Core), core.centre - normal * core.radius);
        let (on_ground, on_core) = (origin + (lowest - normal * gap), pose.inverse_transform_point(lowest));
        let mut contact = TrackedContact::new(on_ground, on_core, CORE_FEATURE, CORE_FEATURE, gap);
        core_contact(manifold).inspect(|old| contact.data = old.data);
        (manifold.local_n1, manifold.local_n2) = (normal, pose.rotation.inverse() * -normal);
        manifold.points.clear();
        manifold.points.push(contact);
    }

    /// The pair's next manifold from the step before, or else a new one.
    fn manifold(&mut self, subshape: u32, part: &Part<'_>, of: Of) -> &mut ContactManifold<M, C> {
        let ids = (subshape, part.id);
        let is_wanted = |old: &ContactManifold<M, C>| {
            (old.subshape1, old.subshape2) == ids && core_contact(old).is_some() == (of == Of::Core)
        };
        let index = self.manifolds[self.done..].iter().position(is_wanted);
        let index = index.map(|index| self.done + index).unwrap_or_else(|| {
            self.manifolds.push(ContactManifold::with_data(ids.0, ids.1, M::default()));
            self.manifolds.len() - 1
        });
        self.manifolds.swap(self.done, index);
        self.done += 1;
        let manifold = &mut self.manifolds[self.done - 1];
        manifold.set_subshape_pos2(part.pose.copied());
        manifold
    }
}

/// Whether a ball around a triangle is further than `reach` from a shape.
fn is_far(triangle: &Triangle, shape: &dyn Shape, pose: &Pose, reach: f64) -> bool {
    let centre = triangle.center();
    let radius = triangle.vertices().iter().map(|vertex| vertex.distance_squared(centre)).fold(0.0, f64::max).sqrt();
    shape.distance_to_point(pose, centre, true) > radius + reach
}
