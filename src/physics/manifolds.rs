//! Persistent contacts: one manifold for each triangle or solid that a convex part is near.
//! A wide part has them only for its [`Supports`].

use std::mem::swap;

use glam::{DVec3, I64Vec2, Vec3Swizzles};
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::{
    ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher, TrackedContact,
    TypedWorkspaceData, Unsupported, WorkspaceData,
};
use rapier3d_f64::parry::shape::{PackedFeatureId, Shape, Triangle};

use super::core_ball::Core;
use super::normals::Surroundings;
use super::parts::{Part, for_each_part, has_parts};
use super::plane::MANY_CELLS;
use super::search::check_shape;
use super::solids::Obstacle;
use super::supports::{Supports, patch_around};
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
/// Metres that a shape may move before its solids are gathered again.
const PROP_ROOM: f64 = 2.0;

/// What a pair keeps from step to step.
#[derive(Clone, Default)]
struct Memory {
    /// The heights under the shape and one cell further, and the highest of them in metres.
    window: HeightWindow<Vec<f32>>,
    top: f64,
    supports: Option<Box<Supports>>,
    /// The shape's pose and the prediction distance when the contacts were last found anew.
    found_at: Option<(Pose, f64)>,
    /// Metres from the shape's origin to its furthest point, or more.
    radius: f64,
    /// The solids in a box around the shape, which count from its centre.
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

/// Whether it was [`update`] that made a workspace.
pub(super) fn is_own(workspace: &ContactManifoldsWorkspace) -> bool {
    workspace.0.downcast_ref::<Memory>().is_some()
}

/// Updates the manifolds of a terrain, which is their first shape, and a shape at `pose` in it.
pub(super) fn update<M: Default + Clone + Send + Sync, C: Default + Copy + Send + Sync>(
    ground: &TerrainShape,
    pose: &Pose,
    shape: &dyn Shape,
    prediction: f64,
    manifolds: &mut Vec<ContactManifold<M, C>>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) -> Result<(), Unsupported> {
    let terrain = ground.terrain();
    let edits_hash = ground.terrain().edits_hash();
    let old = workspace.as_ref().and_then(|workspace| workspace.0.downcast_ref::<Memory>());
    if old.is_none_or(|memory| memory.edits_hash != edits_hash) {
        manifolds.clear();
        *workspace = Some(Memory { edits_hash, ..Memory::default() }.into());
    }
    let Some(memory) = workspace.as_mut().and_then(|workspace| workspace.0.downcast_mut::<Memory>()) else {
        return Err(Unsupported);
    };
    let composite = shape.as_composite_shape();
    if memory.still_holds(pose, prediction) && !composite.is_some_and(|composite| composite.is_deformable()) {
        for manifold in manifolds {
            manifold.update_separations(&manifold.subshape_pos2().map_or(*pose, |within| pose * within));
        }
        return Ok(());
    }
    let bounds = shape.compute_aabb(pose).loosened(prediction);
    check_shape(terrain, DVec3::ZERO, bounds, shape).inspect_err(|_| manifolds.clear())?;
    memory.found_at = Some((*pose, prediction));
    memory.radius = (bounds.maxs - pose.translation).max(pose.translation - bounds.mins).length();
    let Some(cells) = terrain.cells_under(bounds.mins.xz(), bounds.maxs.xz()) else {
        manifolds.clear();
        return Ok(());
    };
    let is_whole = !has_parts(shape);
    let largest_window = if is_whole { MANY_CELLS } else { Terrain::MAX_SHAPE_CELLS as f64 };
    let top = if cells.count() <= largest_window {
        if cover(&mut memory.window, terrain, cells) {
            memory.top = memory.window.range()[1];
        }
        memory.top
    } else {
        terrain.repeatable_range(cells)[1]
    };
    if let Some(supports) = &mut memory.supports {
        supports.forget_beyond(cells);
    }

    if ground.has_props && !memory.gathered_in.is_some_and(|region| region.contains(&bounds)) {
        let region = *memory.gathered_in.insert(bounds.loosened(PROP_ROOM));
        memory.obstacles.clear();
        memory.obstacles.extend(ground.obstacles(region.center(), region.translated(-region.center())));
    }

    let obstacles = (memory.gathered_in.map_or(DVec3::ZERO, |region| region.center()), &memory.obstacles[..]);
    let mut pass = Pass { terrain, top, obstacles, cells, shape, pose, prediction, manifolds, done: 0 };
    let window = &mut memory.window;
    let supports = &mut memory.supports;
    if is_whole {
        pass.collide(Part::new(0, shape), bounds, window, supports);
    } else {
        let top = if obstacles.1.is_empty() { top + prediction + shape.ccd_thickness() } else { f64::MAX };
        for_each_part(
            shape,
            |bounds| bounds.transform_by(pose).mins.y <= top,
            |part| {
                pass.collide(part, part.shape.compute_aabb(&part.placed(pose)).loosened(prediction), window, supports);
            },
        );
    }
    if cells.count() > Terrain::MAX_SHAPE_CELLS as f64 {
        // `memory.top` is not that of the last part's window.
        memory.window = HeightWindow::default();
    }
    pass.manifolds.truncate(pass.done);
    // Rapier gives manifolds within 5° of each other the first one's normal. Along any other, a fast
    // body would go on sinking.
    let gap = |index: &usize| core_contact(&manifolds[*index]).map_or(f64::INFINITY, |contact| contact.dist);
    if let Some(deepest) = (0..manifolds.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))) {
        manifolds[..=deepest].rotate_right(1);
    }
    Ok(())
}

/// Makes a window hold some cells and their neighbours, and says whether it had to be filled.
fn cover(window: &mut HeightWindow<Vec<f32>>, terrain: &Terrain, cells: Cells) -> bool {
    let (first, last) = (cells.first - 1, cells.last + 1);
    let is_short = !window.holds(Cells { first, last });
    if is_short {
        // A large window has room to move in, since it is costly to fill.
        let room = cells.size() / 8;
        window.fill(&*terrain.source, Cells { first: first - room, last: last + room });
    }
    is_short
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

/// A part where it is. Its points count from the whole shape's origin.
struct Placed<'a> {
    part: Part<'a>,
    pose: Pose,
    /// The lowest and the highest ground that it can touch.
    heights: [f64; 2],
    /// A half-space has none.
    core: Option<Core>,
    /// As in [`Core::unswept_reach`].
    unswept: f64,
    /// Whether it is over more than [`FINE_CELLS`].
    is_fine: bool,
}

/// What a manifold holds the contacts of.
#[derive(Clone, Copy, PartialEq)]
enum Of {
    Surface,
    Core,
}

struct Pass<'a, M, C> {
    terrain: &'a Terrain,
    /// No ground under the shape is higher.
    top: f64,
    /// What they count from, and the solids.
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
    fn collide(
        &mut self,
        part: Part<'_>,
        bounds: Aabb,
        window: &mut HeightWindow<Vec<f32>>,
        supports: &mut Option<Box<Supports>>,
    ) {
        let terrain = self.terrain;
        let origin = self.pose.translation;
        self.collide_with_solids(&part, bounds);
        if bounds.mins.y > self.top + self.shape.ccd_thickness() {
            return;
        }
        let cells = terrain.cells_under(bounds.mins.xz(), bounds.maxs.xz());
        let Some(cells) = cells.and_then(|cells| cells.overlap(self.cells)) else { return };
        let pose = part.placed(&Pose::from_parts(DVec3::ZERO, self.pose.rotation));
        let core = part.shape.as_halfspace().is_none().then(|| Core::of(part.shape));
        let placed = Placed {
            part,
            pose,
            heights: [bounds.mins.y - origin.y, bounds.maxs.y - origin.y],
            core: core.map(|core| Core { centre: pose * core.centre, ..core }),
            unswept: core.map_or(0.0, |core| core.unswept_reach(self.shape)),
            is_fine: cells.count() > FINE_CELLS,
        };
        let spot = placed.core.and_then(|core| terrain.grid.locate((origin + core.centre).xz()));
        let at_core = spot.map(|spot| spot.id).filter(|id| cells.contains(Cells::one(id.cell)));

        if cells.count() > MANY_CELLS {
            let carrying =
                supports.get_or_insert_default().find(terrain, cells, &part, (origin, &pose), self.prediction);
            for id in carrying.into_iter().filter(|&id| Some(id) != at_core).chain(at_core) {
                let patch = patch_around(terrain, Cells::one(id.cell));
                self.collide_with_triangle(id, &placed, Some(id) == at_core, |vertex| patch.height(vertex));
            }
            return;
        }
        cover(window, terrain, cells);
        for id in cells.iter().flat_map(|cell| Half::BOTH.map(|half| TriangleId::new(cell, half))) {
            self.collide_with_triangle(id, &placed, Some(id) == at_core, |vertex| window.height(vertex));
        }
    }

    /// `is_at_core` if the triangle lies straight under or over the core's centre.
    #[inline]
    fn collide_with_triangle(
        &mut self,
        id: TriangleId,
        placed: &Placed<'_>,
        is_at_core: bool,
        height: impl Fn(I64Vec2) -> f32,
    ) {
        let terrain = self.terrain;
        let origin = self.pose.translation;
        let prediction = self.prediction;
        let &Placed { ref part, ref pose, heights: [low, high], core, unswept, is_fine } = placed;
        let point = |vertex| terrain.grid.point(vertex, height(vertex)) - origin;
        let [a, b, c] = id.vertices().map(point);
        let heights = DVec3::new(a.y, b.y, c.y);
        let is_overhead = heights.min_element() > high + unswept;
        if heights.is_nan() || heights.max_element() < low - unswept || (is_overhead && !is_at_core) {
            return;
        }
        let triangle = Triangle::new(a, b, c);
        let normal = (b - a).cross(c - a).normalize();
        if let Some(core) = core {
            let reach = prediction + unswept;
            let way_out =
                if is_at_core { core.way_out(&triangle, normal, reach).filter(|_| terrain.is_solid()) } else { None };
            if let Some((way, gap)) = way_out.or_else(|| Some((normal, core.gap(&triangle, normal, reach)?))) {
                self.keep_core_contact(id, part, pose, core, way, gap);
            }
        }
        let lowest = part.shape.as_support_map().map(|shape| shape.support_point_toward(pose, -normal));
        let is_clear =
            heights.max_element() < low || lowest.is_some_and(|lowest| (lowest - a).dot(normal) > prediction);
        if is_overhead || is_clear || (is_fine && is_far(&triangle, part.shape, pose, prediction)) {
            return;
        }
        let normals = Surroundings::new(id, normal, point);
        let piece = Part { constraints: Some(&normals), ..Part::new(subshape::wrap(id), &triangle) };
        let manifold = self.find_contacts(&piece, part, &Pose::from_translation(origin), pose);
        if unswept > 0.0 {
            // Among over four points Rapier drops some, and the core's must stay.
            manifold.points.retain(|point| point.dist <= prediction);
        }
    }

    fn collide_with_solids(&mut self, part: &Part<'_>, bounds: Aabb) {
        let (origin, obstacles) = self.obstacles;
        let whole = Pose::from_parts(self.pose.translation - origin, self.pose.rotation);
        for obstacle in obstacles.iter().filter(|obstacle| obstacle.bounds().intersects(&bounds.translated(-origin))) {
            let frame = Pose::from_parts(origin + obstacle.pose.translation, obstacle.pose.rotation);
            let pose = obstacle.pose.inv_mul(&part.placed(&whole));
            self.find_contacts(&Part::new(obstacle.subshape, obstacle.shape()), part, &frame, &pose);
        }
    }

    /// Updates the manifold of a `piece` of the terrain and a part at `pose`. Both count in a `frame` of the terrain's.
    fn find_contacts(
        &mut self,
        piece: &Part<'_>,
        part: &Part<'_>,
        frame: &Pose,
        pose: &Pose,
    ) -> &mut ContactManifold<M, C> {
        let prediction = self.prediction;
        let manifold = self.manifold(piece.id, part, Of::Surface);
        manifold.points.iter_mut().for_each(|point| point.local_p1 = frame.inverse_transform_point(point.local_p1));
        manifold.local_n1 = frame.rotation.inverse() * manifold.local_n1;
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
        manifold.points.iter_mut().for_each(|point| point.local_p1 = frame * point.local_p1);
        manifold.local_n1 = frame.rotation * manifold.local_n1;
        manifold
    }

    /// `pose` is the part's. It and the core count from the whole shape's origin.
    fn keep_core_contact(&mut self, id: TriangleId, part: &Part<'_>, pose: &Pose, core: Core, normal: DVec3, gap: f64) {
        let origin = self.pose.translation;
        let manifold = self.manifold(subshape::wrap(id), part, Of::Core);
        let lowest = core.centre - normal * core.radius;
        let on_ground = origin + (lowest - normal * gap);
        let on_core = pose.inverse_transform_point(lowest);
        let mut contact = TrackedContact::new(on_ground, on_core, CORE_FEATURE, CORE_FEATURE, gap);
        core_contact(manifold).inspect(|old| contact.data = old.data);
        manifold.local_n1 = normal;
        manifold.local_n2 = pose.rotation.inverse() * -normal;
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
