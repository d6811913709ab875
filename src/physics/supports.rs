//! The few triangles that carry a wide convex shape.
//!
//! A manifold for each triangle would be millions under a wide body on fine cells. So the ground under it is
//! cut into at most 17 × 17 squares, and each offers the triangle that reaches deepest into the shape.
//!
//! That one is found by branch and bound over a quadtree. A node's ground lies between two tilted planes, and the
//! shape lies behind any plane that touches it, so the gap between those is the least that the node can have.
//!
//! ```text
//!        ╲     shape     ╱
//!    ─────╲_____________╱─────  a plane that touches it
//!                 ↕ gap
//!            _.-─'/\_|
//!           |/\_/ _.-'          a node's slab
//!           '-─'
//! ```

use std::collections::HashMap;

use glam::{DVec2, DVec3, I64Vec2};
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use rapier3d_f64::parry::shape::{Shape, Triangle};

use super::normals::Surroundings;
use super::parts::Part;
use super::plane::Plane;
use crate::grid::{CORNERS, Cells, Half, TriangleId, cells_between};
use crate::source::HeightWindow;
use crate::terrain::Terrain;

/// A node of this level has 8 × 8 cells, and no children.
const LEAF_LEVEL: u32 = 3;
/// Up to this level, 128 × 128 cells, a node that the source's own range cannot rule out is measured.
const MEASURED_LEVEL: u32 = 7;
/// The most squares that fit across a shape.
const SQUARES: i64 = 16;
/// A square keeps so many of its earlier triangles while they touch, such as one of a floor and one of a wall.
const KEPT: usize = 3;
/// Metres by which a triangle must beat the best so far. On level ground they all tie.
const TOLERANCE: f64 = 1e-3;

/// The vertices of a leaf, and one more on every side.
pub(super) type Patch = HeightWindow<[f32; 11 * 11]>;

/// The heights of some cells and their neighbours.
pub(super) fn patch_around(terrain: &Terrain, cells: Cells) -> Patch {
    Patch::over(&*terrain.source, Cells { first: cells.first - 1, last: cells.last + 1 })
}

/// A square of 2^`level` cells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    level: u32,
    index: I64Vec2,
}

impl Node {
    fn cells(self) -> Cells {
        Cells { first: self.index << self.level, last: ((self.index + 1) << self.level) - 1 }
    }

    fn children(self) -> [Self; 4] {
        CORNERS.map(|corner| Self { level: self.level - 1, index: 2 * self.index + corner })
    }
}

/// Two parallel planes. Low is above high if there is no ground between them.
#[derive(Clone, Copy)]
struct Slab {
    /// Metres for a cell, along x and z.
    slope: DVec2,
    /// The planes' heights at the node's first vertex.
    low: f64,
    high: f64,
}

impl Slab {
    /// The thinnest with this slope round some points, each a height and its cells from the first vertex.
    fn around(slope: DVec2, points: impl Iterator<Item = (I64Vec2, f64)>) -> Self {
        let slope = if slope.is_finite() { slope } else { DVec2::ZERO };
        points.fold(Self { slope, low: f64::INFINITY, high: f64::NEG_INFINITY }, |slab, (offset, height)| {
            let level = height - slope.dot(offset.as_dvec2());
            Self { slope, low: slab.low.min(level), high: slab.high.max(level) }
        })
    }

    fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// The vertices at a node's corners, each with the lower plane's height and with the upper one's.
    fn corners(self, node: Node) -> impl Iterator<Item = (I64Vec2, f64)> + Clone {
        CORNERS.into_iter().map(move |corner| corner << node.level).flat_map(move |offset| {
            [self.low, self.high].map(|level| (node.cells().first + offset, level + self.slope.dot(offset.as_dvec2())))
        })
    }
}

/// What is known of the ground under one body's wide parts.
#[derive(Clone, Default)]
pub(super) struct Supports {
    slabs: HashMap<Node, Slab>,
    /// Each part's triangles in the step before.
    chosen: HashMap<u32, Vec<TriangleId>>,
}

impl Supports {
    /// Drops what a body that is now over these cells has left behind, once that outweighs the rest.
    pub fn forget_beyond(&mut self, cells: Cells) {
        let leaves = ((cells.size() >> LEAF_LEVEL) + (2 << (MEASURED_LEVEL - LEAF_LEVEL))).as_dvec2().element_product();
        if self.slabs.len() as f64 > 3.0 * leaves {
            self.slabs.retain(|node, _| node.cells().overlap(cells).is_some());
        }
    }

    /// The triangles of `cells` that need manifolds. `pose` is the part's, and counts from `origin`.
    pub fn find(
        &mut self,
        terrain: &Terrain,
        cells: Cells,
        part: &Part<'_>,
        (origin, pose): (DVec3, &Pose),
        prediction: f64,
    ) -> Vec<TriangleId> {
        let before = self.chosen.remove(&part.id).unwrap_or_default();
        let level = ((cells.size().max_element() - 1) / SQUARES).max(1).ilog2().max(LEAF_LEVEL - 1) + 1;
        let mut descent = Descent {
            terrain,
            slabs: &mut self.slabs,
            cells,
            origin,
            shape: part.shape,
            pose,
            prediction,
            manifold: ContactManifold::new(),
            limit: prediction,
            best: None,
            last_plane: Plane::touching(part.shape, pose, DVec3::NEG_Y),
        };
        let mut chosen = Vec::new();
        for index in cells_between(cells.first >> level, cells.last >> level) {
            descent.limit = prediction;
            descent.best = None;
            let earlier = before.iter().filter(|id| id.cell >> level == index && cells.contains(Cells::one(id.cell)));
            let mut kept: Vec<_> = earlier
                .filter_map(|&id| Some((descent.test(id, &patch_around(terrain, Cells::one(id.cell)))?, id)))
                .collect();
            kept.sort_by(|a, b| a.0.total_cmp(&b.0));
            kept.truncate(KEPT);
            chosen.extend(kept.iter().map(|&(_, id)| id));
            let square = Node { level, index };
            if descent.least_gap(square) < descent.limit {
                descent.descend(square);
            }
            chosen.extend(descent.best.filter(|&best| kept.iter().all(|&(_, id)| id != best)));
        }
        self.chosen.insert(part.id, chosen.clone());
        chosen
    }
}

/// The search of one square after another. Points count from `origin`.
struct Descent<'a> {
    terrain: &'a Terrain,
    slabs: &'a mut HashMap<Node, Slab>,
    cells: Cells,
    origin: DVec3,
    shape: &'a dyn Shape,
    pose: &'a Pose,
    prediction: f64,
    /// Room to test a triangle in.
    manifold: ContactManifold<(), ()>,
    /// Only a gap of fewer metres counts.
    limit: f64,
    best: Option<TriangleId>,
    /// That of the latest contact, which usually rules out its neighbours.
    last_plane: Plane,
}

impl Descent<'_> {
    fn descend(&mut self, node: Node) {
        if node.level == LEAF_LEVEL {
            return self.scan(node);
        }
        let mut children = node.children().map(|child| (self.least_gap(child), child));
        children.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (rank, (gap, child)) in children.into_iter().enumerate() {
            // A contact in an earlier child may have brought a better plane.
            if gap < self.limit && (rank == 0 || self.least_gap(child) < self.limit) {
                self.descend(child);
            }
        }
    }

    fn scan(&mut self, leaf: Node) {
        let Some(cells) = leaf.cells().overlap(self.cells) else { return };
        let patch = patch_around(self.terrain, cells);
        for id in cells.iter().flat_map(|cell| Half::BOTH.map(|half| TriangleId::new(cell, half))) {
            let points = id.vertices().map(|vertex| self.point(vertex, patch.height(vertex).into()));
            if points.iter().all(|point| !point.y.is_nan()) && self.gap_to_hull(&points) < self.limit {
                self.test(id, &patch);
            }
        }
    }

    /// A triangle's gap, if it has a contact. It becomes the best if that is under the limit.
    fn test(&mut self, id: TriangleId, patch: &Patch) -> Option<f64> {
        let point = |vertex| self.point(vertex, patch.height(vertex).into());
        let [a, b, c] = id.vertices().map(point);
        let normals = Surroundings::new(id, (b - a).cross(c - a).normalize(), point);
        let triangle = Triangle::new(a, b, c);
        let manifold = &mut self.manifold;
        manifold.clear();
        DefaultQueryDispatcher
            .contact_manifold_convex_convex(
                self.pose,
                &triangle,
                self.shape,
                Some(&normals),
                None,
                self.prediction,
                manifold,
            )
            .ok()?;
        let gap = manifold.find_deepest_contact().map(|contact| contact.dist).filter(|&gap| gap <= self.prediction)?;
        if gap < self.limit {
            self.last_plane = Plane::touching(self.shape, self.pose, -manifold.local_n1);
            self.limit = gap - TOLERANCE;
            self.best = Some(id);
        }
        Some(gap)
    }

    fn point(&self, vertex: I64Vec2, height: f64) -> DVec3 {
        self.terrain.grid.point(vertex, 0.0).with_y(height) - self.origin
    }

    /// Metres that no triangle of a node can beat.
    fn least_gap(&mut self, node: Node) -> f64 {
        let Some(cells) = node.cells().overlap(self.cells) else { return f64::INFINITY };
        if !self.slabs.contains_key(&node) {
            let [low, high] = self.terrain.repeatable_range(cells);
            let gap = self.gap_to_slab(node, Slab { slope: DVec2::ZERO, low, high });
            if gap >= self.limit || node.level > MEASURED_LEVEL {
                return gap;
            }
        }
        let slab = self.measure(node);
        self.gap_to_slab(node, slab)
    }

    fn gap_to_slab(&self, node: Node, slab: Slab) -> f64 {
        if slab.is_empty() {
            return f64::INFINITY;
        }
        let mut points = [DVec3::ZERO; 8];
        for (point, (vertex, height)) in points.iter_mut().zip(slab.corners(node)) {
            *point = self.point(vertex, height);
        }
        self.gap_to_hull(&points)
    }

    /// Metres that nothing between some points can beat.
    fn gap_to_hull(&self, points: &[DVec3]) -> f64 {
        let gap = self.last_plane.gap(points);
        if gap >= self.limit {
            return gap;
        }
        let middle = points.iter().sum::<DVec3>() / points.len() as f64;
        gap.max(Plane::facing(self.shape, self.pose, middle).gap(points))
    }

    fn measure(&mut self, node: Node) -> Slab {
        if let Some(&slab) = self.slabs.get(&node) {
            return slab;
        }
        let Cells { first, last } = node.cells();
        let slab = if node.level == LEAF_LEVEL {
            let patch = Patch::over(&*self.terrain.source, node.cells());
            let height = |vertex| f64::from(patch.height(vertex));
            let [north_west, north_east, south_west, south_east] =
                CORNERS.map(|corner| height(first + (corner << LEAF_LEVEL)));
            let rises = DVec2::new(north_east - south_west, south_west - north_east) + (south_east - north_west);
            let vertices = cells_between(first, last + 1).map(|vertex| (vertex - first, height(vertex)));
            Slab::around(rises / f64::from(2 << LEAF_LEVEL), vertices)
        } else {
            let children = node.children().map(|child| (child, self.measure(child)));
            let slope = children.iter().map(|(_, slab)| slab.slope).sum::<DVec2>() / 4.0;
            let corners =
                children.into_iter().filter(|(_, slab)| !slab.is_empty()).flat_map(|(child, slab)| slab.corners(child));
            Slab::around(slope, corners.map(|(vertex, height)| (vertex - first, height)))
        };
        self.slabs.insert(node, slab);
        slab
    }
}
