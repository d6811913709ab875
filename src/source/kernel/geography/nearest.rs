//! The point of road that is nearest to a place.

use glam::{DVec2, I64Vec2};

use super::honeycomb::Honeycomb;
use super::lattice::{LatticePlace, STRETCH, to_corner, to_lengths};
use super::pieces::Piece;
use super::plan::Plan;
use crate::grid::cells_between;
use crate::source::nearest_remains;
use crate::source::network::{Found, close_in};

/// The search ends this many cells of the lattice out.
const MAX_RINGS: i64 = 64;
/// A piece is cut into spans of at most this many edges. None bends enough to come near a place twice.
const SPAN: f64 = 0.024;
/// All of a node's roads lie within this many edges of it.
const NODE_EXTENT: f64 = 1.12;
/// What remains of a cut road is looked for in steps of this share of its distance.
const FINENESS: f64 = 0.02;

struct Search<'a> {
    network: &'a Honeycomb,
    /// The place, before the warp and after it.
    plain: LatticePlace,
    warped: LatticePlace,
    /// In metres. It shrinks to what has been found.
    reach: f64,
    best: Option<Found>,
    /// Whether the road is still there, at so many metres from the place.
    exists: &'a dyn Fn(DVec2) -> bool,
}

impl Search<'_> {
    /// Whether something so many edges away on the lattice could be within reach.
    fn may_reach(&self, edges: f64) -> bool {
        edges * self.network.rivers.spacing / STRETCH <= self.reach
    }

    fn visit(&mut self, plan: &Plan, piece: &Piece) {
        let corner = to_lengths(to_corner(self.warped, plan.cell));
        let edges_to = |share: f64| (corner + piece.at(plan, share)[0]).length();
        // Halves of halves, the nearer first, so that most are never unwarped. Bends add less than a fifth.
        let mut pending = [[0.0, 1.0]; 16];
        let mut count = 1;
        while count > 0 {
            count -= 1;
            let [from, to]: [f64; 2] = pending[count];
            let middle = from.midpoint(to);
            let length = (to - from) * piece.length();
            if !self.may_reach(edges_to(middle) - 0.6 * length) {
                continue;
            }
            if length <= SPAN {
                self.search_span(plan, piece, [from, to]);
                continue;
            }
            let [ahead, behind] = [[middle, to], [from, middle]];
            let is_ahead = (corner + piece.at(plan, middle)[0]).dot(piece.at(plan, middle)[1]) < 0.0;
            [pending[count], pending[count + 1]] = if is_ahead { [behind, ahead] } else { [ahead, behind] };
            count += 2;
        }
    }

    /// Keeps the nearest point of a span that exists, if it is the nearest so far.
    fn search_span(&mut self, plan: &Plan, piece: &Piece, ends: [f64; 2]) {
        let Self { network, plain, exists, .. } = *self;
        let point = |share: f64| network.point_of(plan, piece, share, plain);
        let (share, nearest) = close_in(point, ends);
        if nearest.distance() > self.reach {
            return;
        }
        if exists(nearest.offset) {
            return self.offer(nearest);
        }
        let metres = network.cell_size.max(FINENESS * nearest.offset.length());
        let step = metres / (piece.length() * network.rivers.spacing);
        let remains = nearest_remains(share, ends, step, |share| exists(point(share).offset));
        remains.into_iter().flatten().for_each(|share| self.offer(point(share)));
    }

    fn offer(&mut self, found: Found) {
        if found.distance() <= self.reach {
            self.reach = found.distance();
            self.best = Some(found);
        }
    }
}

impl Honeycomb {
    /// See [`Network::nearest_road`](crate::source::Network::nearest_road).
    pub fn nearest_road(
        &self,
        vertex: I64Vec2,
        offset: DVec2,
        reach: f64,
        exists: &dyn Fn(DVec2) -> bool,
    ) -> Option<Found> {
        self.roads.as_ref()?;
        let plain = self.lattice.plain_point(vertex, offset);
        let warped = self.lattice.warped_point(plain.0, plain.1);
        let mut search = Search { network: self, plain, warped, reach, best: None, exists };
        let mut plan = Plan::BLANK;
        for ring in 0..MAX_RINGS {
            // The first ring is the cell's four corners.
            let (first, last) = (I64Vec2::splat(-ring), I64Vec2::splat(ring + 1));
            if !search.may_reach(0.866 * ring as f64 - NODE_EXTENT) {
                break;
            }
            for step in cells_between(first, last).filter(|step| step.cmpeq(first).any() || step.cmpeq(last).any()) {
                let cell = [0, 1].map(|axis| warped.0[axis].wrapping_add(step[axis] as u32));
                if search.may_reach(to_lengths(to_corner(warped, cell)).length() - NODE_EXTENT) {
                    self.planner.plan(cell, &mut plan);
                    Piece::roads(&plan).for_each(|piece| search.visit(&plan, &piece));
                }
            }
        }
        search.best
    }
}
