//! Roads and rivers as lines in the world, a piece at a time.

use std::collections::HashSet;
use std::f64::consts::PI;

use glam::{DVec2, DVec3, I64Vec2, Vec2};

use super::honeycomb::Honeycomb;
use super::lattice::{LatticePlace, STRETCH, to_corner, to_nodes, unit};
use super::plan::{CORNER_NODES, Plan, WAYS};
use super::rivers::Reach;
use super::roads::{self, Arc, LOOP_TRIM, OFFSET, TRIM};
use crate::grid::cells_between;
use crate::source::kernel::dual::Dual;
use crate::source::kernel::scalar::Scalar;
use crate::source::network::{Found, Line};

/// A line that starts at a cell's first corner.
pub enum Piece {
    Edge {
        way: usize,
    },
    /// From an edge to its loop.
    Stub {
        way: usize,
    },
    Arc(Arc),
    River(Reach),
}

impl Piece {
    pub fn roads(plan: &Plan) -> impl Iterator<Item = Self> {
        let edges = plan.roads_touching(1 << CORNER_NODES[0]).filter(|&(node, _)| node == CORNER_NODES[0]);
        let stub = roads::dead_end(plan, CORNER_NODES[0]).map(|way| Self::Stub { way });
        edges.map(|(_, way)| Self::Edge { way }).chain(stub).chain(roads::arcs(plan, CORNER_NODES[0]).map(Self::Arc))
    }

    /// In edges.
    pub fn length(&self) -> f64 {
        match self {
            Self::Edge { .. } | Self::River(_) => 1.0,
            Self::Stub { .. } => (TRIM - LOOP_TRIM).into(),
            Self::Arc(arc) => f64::from(arc.radius) * 2.0 * half_angle(arc),
        }
    }

    /// The (x, y) that is a `share` of the way along, from the cell's first corner, and the direction there.
    pub fn at(&self, plan: &Plan, share: f64) -> [DVec2; 2] {
        let pair = |pair: [f32; 2]| Vec2::from(pair).as_dvec2();
        let on_edge = |origin, way: usize, [from, to]: [f32; 2], course: &dyn Fn(Dual<Scalar>) -> Dual<Scalar>| {
            let along = from + share as f32 * (to - from);
            let way = pair(WAYS[way]);
            let left = course(Dual { value: Scalar(along), dx: Scalar(1.0), dz: Scalar(0.0) });
            [pair(origin) + way.rotate(pair([along, left.value.0])), way.rotate(pair([1.0, left.dx.0]))]
        };
        match self {
            &Self::Edge { way } => {
                on_edge(OFFSET, way, [TRIM, 1.0 - TRIM], &|along| roads::course(plan, CORNER_NODES[0], way, along))
            }
            &Self::Stub { way } => on_edge(OFFSET, way, [LOOP_TRIM, TRIM], &|along| along.scaled(0.0)),
            Self::River(reach) => on_edge([0.0; 2], reach.way, [reach.start, 1.0], &|along| reach.course(plan, along)),
            Self::Arc(arc) => {
                let middle = pair(arc.way) * if arc.is_loop { -1.0 } else { 1.0 };
                let outwards = middle.rotate(unit(half_angle(arc) * (2.0 * share - 1.0)));
                [pair(OFFSET) + pair(arc.centre) + outwards * f64::from(arc.radius), outwards.perp()]
            }
        }
    }
}

fn half_angle(arc: &Arc) -> f64 {
    if arc.is_loop { 5.0 * PI / 6.0 } else { PI / 6.0 }
}

/// One of the [pieces of road](Piece::roads) that start at a cell's first corner.
#[derive(Clone, Copy)]
pub struct HoneycombRoad {
    cell: [u32; 2],
    index: usize,
    /// A vertex near it, which its points are worked out from.
    anchor: I64Vec2,
    /// Of the arcs at a fork, one stands for it.
    pub marks_fork: bool,
}

impl Honeycomb {
    /// See [`Network::each_course`](crate::source::Network::each_course).
    pub fn each_road(
        &self,
        centre: DVec2,
        reach: f64,
        seen: &mut HashSet<I64Vec2>,
        mut visit: impl FnMut(HoneycombRoad),
    ) {
        let anchor = (centre / self.cell_size).as_i64vec2();
        let (cell, within) = self.lattice.plain_point(anchor, DVec2::ZERO);
        let (middle, _) = self.lattice.warped_point(cell, within);
        // The warp moves no point by over half an edge.
        let edges = reach / self.rivers.spacing;
        let rings = I64Vec2::splat((1.16 * (STRETCH * edges).min(edges + 1.0)) as i64 + 2);
        let mut plan = Plan::BLANK;
        for step in cells_between(-rings, rings + 1) {
            let cell = [0, 1].map(|axis| middle[axis].wrapping_add(step[axis] as u32));
            if seen.insert(cell.map(i64::from).into()) {
                self.planner.plan(cell, &mut plan);
                let mut is_unmarked = roads::dead_end(&plan, CORNER_NODES[0]).is_none();
                for (index, piece) in Piece::roads(&plan).enumerate() {
                    let marks_fork =
                        matches!(piece, Piece::Arc(Arc { forks: true, .. })) && std::mem::take(&mut is_unmarked);
                    visit(HoneycombRoad { cell, index, anchor, marks_fork });
                }
            }
        }
    }

    /// Their heights are NaN, since only the ground knows them. A coarse line has just enough points to measure it by.
    pub fn points_of(&self, road: &HoneycombRoad, is_fine: bool) -> Vec<DVec3> {
        let mut plan = Plan::BLANK;
        self.planner.plan(road.cell, &mut plan);
        let piece = Piece::roads(&plan).nth(road.index).expect("it was listed");
        let place = self.lattice.plain_point(road.anchor, DVec2::ZERO);
        let count = (piece.length() * if is_fine { self.rivers.spacing / 7.0 } else { 10.0 }).ceil();
        let point = |step: u32| {
            let offset = self.point_of(&plan, &piece, f64::from(step) / count, place).offset;
            let at = road.anchor.as_dvec2() * self.cell_size + offset;
            DVec3::new(at.x, f64::NAN, at.y)
        };
        (0..=count as u32).map(point).collect()
    }

    /// `place` is before the warp.
    pub(super) fn point_of(&self, plan: &Plan, piece: &Piece, share: f64, place: LatticePlace) -> Found {
        let [point, way] = piece.at(plan, share).map(to_nodes);
        let [point, way] = self.lattice.unwarped(plan.cell, point, way);
        let offset = self.lattice.in_metres(to_corner(place, plan.cell) + point);
        Found { offset, direction: self.lattice.in_metres(way).normalize() }
    }

    /// See [`Network::trace`](crate::source::Network::trace).
    pub fn trace(&self, vertex: I64Vec2, reach: f64, length: f64, mut draw: impl FnMut(Line)) {
        let place = self.lattice.plain_point(vertex, DVec2::ZERO);
        let spacing = self.rivers.spacing;
        let mut plan = Plan::BLANK;
        let rings = I64Vec2::splat((1.16 * reach / spacing) as i64 + 4);
        for step in cells_between(-rings, rings) {
            self.planner.plan([0, 1].map(|axis| place.0[axis].wrapping_add(step[axis] as u32)), &mut plan);
            let node = CORNER_NODES[0];
            let river = (plan.linked >> node & 1 == 1).then(|| Piece::River(Reach::new(&plan, node)));
            for piece in river.into_iter().chain(Piece::roads(&plan)) {
                let count = (piece.length() * spacing / length).ceil().clamp(2.0, 200.0);
                let mut last = self.point_of(&plan, &piece, 0.0, place).offset;
                for share in (1..=count as u32).map(|k| f64::from(k) / count) {
                    let next = self.point_of(&plan, &piece, share, place).offset;
                    let width = match &piece {
                        Piece::River(reach) => {
                            let [from, to] = [node, plan.outflow(node).1].map(|node| plan.heights[node]);
                            let along = reach.start + share as f32 * (1.0 - reach.start);
                            2.0 * f64::from(
                                reach
                                    .half_width(&plan, &self.rivers, Scalar(along), Scalar(from + along * (to - from)))
                                    .0,
                            )
                        }
                        _ => self.roads.as_ref().map_or(0.0, |roads| roads.width),
                    };
                    draw(Line { ends: [last, next], width, is_river: matches!(piece, Piece::River(_)) });
                    last = next;
                }
            }
        }
    }
}
