//! The roads of drained land as a whole: where they meet, and each one's line.

use std::collections::HashSet;

use glam::{DVec2, DVec3, I64Vec2};

use super::cuts::{self, CROWN};
use super::lines::{Piece, ROAD_MOUTH, ROAD_PARTS, Tracer};
use super::plan::{self, LONGEST, Plan};
use super::survey::PLAN_SIDE;
use super::valley::Valley;
use super::{Drained, SPACING};
use crate::grid::cells_between;
use crate::source::Line;

/// Where roads meet, on the level ground round a node of the plan.
pub struct Crossroads {
    /// In metres.
    pub node: I64Vec2,
    /// On the roads' surface, where each arm leaves the junction's curves, and the unit way that it runs from there.
    pub mouths: Vec<(DVec3, DVec2)>,
    pub is_confluence: bool,
}

/// A valley's road, or one of the curves at its ends.
#[derive(Clone, Copy)]
pub struct ValleyRoad {
    valley: Valley,
    part: usize,
}

impl ValleyRoad {
    /// Of the curves at a fork, one stands for it.
    pub fn marks_fork(&self) -> bool {
        self.part % 2 == 1 && self.valley.junctions[self.part / 2].is_first_of_fork == 1
    }
}

impl Drained {
    /// The indices of the plan's nodes that lie in a rectangle, with their places.
    #[inline]
    pub fn nodes_in(&self, [min, max]: [DVec2; 2]) -> impl Iterator<Item = (I64Vec2, DVec2)> + use<> {
        let key = self.shape.keys[0];
        let [min, max] = [min, max].map(|corner| corner.clamp(self.grid.min, self.grid.max));
        let slack = DVec2::new(f64::from(plan::JITTER) + SPACING as f64 / 4.0, plan::JITTER.into()) + 1.0;
        let spacing = I64Vec2::new(SPACING, plan::ROW).as_dvec2();
        let [first, last] = [((min - slack) / spacing).ceil(), ((max + slack) / spacing).floor()];
        let nodes = cells_between(first.as_i64vec2(), last.as_i64vec2());
        let places = nodes.map(move |index| (index, plan::node_at(key, index).0.as_dvec2()));
        places.filter(move |(_, place)| (place.cmpge(min) & place.cmple(max)).all())
    }

    /// `None` if no road comes to the node.
    pub fn crossroads(&self, index: I64Vec2) -> Option<Crossroads> {
        self.shape.roads.as_ref()?;
        let plan = Plan::around(&self.shape, index * I64Vec2::new(SPACING, plan::ROW));
        let (node, floor, is_confluence) = plan.middle_node();
        let level = self.road_height(floor + self.shape.terrace());
        let mouth = |(offset, way): (glam::Vec2, glam::Vec2)| {
            let place = node.as_dvec2() + (offset + way * ROAD_MOUTH).as_dvec2();
            (DVec3::new(place.x, level, place.y), way.as_dvec2())
        };
        let mouths: Vec<_> = plan.middle_arms().map(mouth).collect();
        (!mouths.is_empty()).then_some(Crossroads { node, mouths, is_confluence })
    }

    /// The height of a road whose joint has this level.
    fn road_height(&self, level: f32) -> f64 {
        (level + self.shape.sea_level + CROWN).into()
    }

    pub fn has_bridges(&self) -> bool {
        self.shape.has_bridges
    }

    /// Metres from a river's edge within which a road's middle needs a deck under it.
    pub fn deck_reach(&self) -> f64 {
        let width = self.shape.roads.as_ref().map_or(0.0, |roads| roads.width);
        f64::from(cuts::ABUTMENT[1]) + width / 2.0 + 2.0 * self.grid.cell_size.x.max(1.0)
    }

    /// The lines of the roads within `radius` of a place in whole metres. They count from it, but for their heights.
    pub fn roads_around(&self, centre: I64Vec2, radius: f32) -> Vec<Vec<DVec3>> {
        let mut lines = Vec::new();
        self.each_valley(centre, radius, &mut |valley| {
            let parts = (0..ROAD_PARTS).filter(|&part| valley.has_road_part(part));
            lines.extend(parts.flat_map(|part| self.lines_of(valley, part, centre, radius, 0.0)));
        });
        lines
    }

    /// The same for the rivers, in coarse lines.
    pub fn rivers_around(&self, centre: I64Vec2, radius: f32) -> Vec<Line> {
        let mut lines = Vec::new();
        let visit = &mut |&Piece { ends, .. }: &Piece| {
            lines.push(Line {
                ends: ends.map(|end| end.at.as_dvec2()),
                width: (2.0 * ends[0].half_width).into(),
                is_river: true,
            });
        };
        let mut tracer = Tracer { level: self.shape.level, centre, radii: [-1.0, radius], coarseness: 25.0, visit };
        self.each_valley(centre, radius, &mut |valley| tracer.trace(valley));
        lines
    }

    fn lines_of(&self, valley: &Valley, part: usize, centre: I64Vec2, radius: f32, coarseness: f32) -> Vec<Vec<DVec3>> {
        let mut lines: Vec<Vec<DVec3>> = Vec::new();
        let visit = &mut |piece: &Piece| {
            let [from, to] =
                piece.ends.map(|end| DVec3::new(end.at.x.into(), self.road_height(end.level), end.at.y.into()));
            match lines.last_mut().filter(|line| line.last() == Some(&from)) {
                Some(line) => line.push(to),
                None => lines.push(vec![from, to]),
            }
        };
        Tracer { level: self.shape.level, centre, radii: [radius, -1.0], coarseness, visit }.trace_road(valley, part);
        lines
    }

    /// See [`Network::each_course`](crate::source::Network::each_course).
    pub fn each_road(&self, centre: DVec2, reach: f64, seen: &mut HashSet<I64Vec2>, mut visit: impl FnMut(ValleyRoad)) {
        let square = |side: f64| ((centre + side * (reach + LONGEST as f64)) / PLAN_SIDE as f64).floor().as_i64vec2();
        for index in cells_between(square(-1.0), square(1.0)).filter(|&index| seen.insert(index)) {
            self.valleys_from(index, &mut |&valley| {
                (0..ROAD_PARTS)
                    .filter(|&part| valley.has_road_part(part))
                    .for_each(|part| visit(ValleyRoad { valley, part }));
            });
        }
    }

    /// On its surface. A coarse line has just enough points to measure it by.
    pub fn points_of(&self, ValleyRoad { valley, part }: &ValleyRoad, is_fine: bool) -> Vec<DVec3> {
        let coarseness = if valley.profile.has_headwall() { 22.0 } else { 110.0 } * f32::from(u8::from(!is_fine));
        let line = self.lines_of(valley, *part, valley.origin, 2.0 * LONGEST as f32, coarseness).concat();
        let origin = DVec3::new(valley.origin.x as f64, 0.0, valley.origin.y as f64);
        line.into_iter().map(|point| origin + point).collect()
    }
}
