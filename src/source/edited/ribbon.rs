//! A smooth curve through some points, as short straight pieces in a tree of bounding circles.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::effect::hull;

/// Metres: the longest piece, and how far from a point the change of grade there is spread.
const PIECE: f64 = 2.0;
const VERTICAL_CURVE: f64 = 10.0;
/// The most pieces in a leaf.
const LEAF: usize = 4;

/// Its x and z count from its first point, so they are as exact far from the origin as near it.
pub(crate) struct Ribbon {
    joints: Vec<DVec3>,
    /// Node `k` has the children `2 * k + 1` and `2 * k + 2`.
    nodes: Vec<Node>,
    pub bounds: [DVec2; 2],
    pub length: f64,
}

#[derive(Clone, Copy, Default)]
struct Node {
    centre: DVec2,
    radius: f64,
    heights: [f64; 2],
}

fn halves(pieces: &Range<usize>) -> [Range<usize>; 2] {
    let middle = pieces.start.midpoint(pieces.end);
    [pieces.start..middle, middle..pieces.end]
}

fn bounds(joints: &[DVec3]) -> [DVec3; 2] {
    joints.iter().fold([DVec3::MAX, DVec3::MIN], |[min, max], &joint| [min.min(joint), max.max(joint)])
}

/// Hermite curves in plan. The heights follow the lines between the points, with rounded corners.
fn joints(points: &[DVec3]) -> Vec<DVec3> {
    let chords: Vec<_> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let mut joints = vec![points[0]];
    for (index, (&start, &chord)) in points.iter().zip(&chords).enumerate() {
        let length = chord.xz().length();
        // At each end: the tangent, how far the corner is rounded, and the change of grade there.
        let [first, last] = [index.saturating_sub(1), (index + 1).min(chords.len() - 1)].map(|neighbour| {
            let (other, other_length) = (chords[neighbour], chords[neighbour].xz().length());
            let tangent = (chord.xz() / length + other.xz() / other_length) / 2.0 * length.min(2.0 * other_length);
            let rounding = (length.min(other_length) / 2.0).min(VERTICAL_CURVE);
            (tangent, rounding, other.y / other_length - chord.y / length)
        });
        let count = (length / PIECE).ceil().max(4.0);
        let plan = |piece: u32| {
            let t = f64::from(piece) / count;
            start.xz() + chord.xz() * (t * t * (3.0 - 2.0 * t)) + (first.0 * (1.0 - t) - last.0 * t) * (t * (1.0 - t))
        };
        let step = |piece: u32| plan(piece).distance(plan(piece - 1));
        let (arc, mut travelled) = ((1..=count as u32).map(step).sum::<f64>(), 0.0);
        for piece in 1..=count as u32 {
            travelled += step(piece);
            let along = travelled / arc * length;
            let bow = |(_, rounding, change): (DVec2, f64, f64), from_end: f64| {
                let rest = (rounding - from_end).max(0.0);
                change * rest * rest / (4.0 * rounding)
            };
            let height = start.y + chord.y * (along / length) - bow(first, along) + bow(last, length - along);
            joints.push(plan(piece).extend(height).xzy());
        }
    }
    joints
}

impl Ribbon {
    /// The points have been checked. Their heights mean something only for a road.
    pub fn new(mut points: Vec<DVec3>) -> Self {
        let origin = points[0].with_y(0.0);
        points.iter_mut().for_each(|point| *point -= origin);
        points.dedup_by(|next, kept| next.xz().distance_squared(kept.xz()) < 1e-16);
        let joints = joints(&points);
        let length = joints.windows(2).map(|pair| pair[0].xz().distance(pair[1].xz())).sum();
        let nodes = vec![Node::default(); 2 * (joints.len() - 1).div_ceil(LEAF).next_power_of_two()];
        let mut ribbon = Self { bounds: bounds(&joints).map(DVec3::xz), joints, nodes, length };
        ribbon.fit(0, ribbon.pieces());
        ribbon
    }

    fn pieces(&self) -> Range<usize> {
        0..self.joints.len() - 1
    }

    fn fit(&mut self, node: usize, pieces: Range<usize>) {
        let [min, max] = bounds(&self.joints[pieces.start..=pieces.end]);
        let radius = min.xz().distance(max.xz()) / 2.0 + 1e-6;
        self.nodes[node] = Node { centre: min.xz().midpoint(max.xz()), radius, heights: [min.y, max.y] };
        if pieces.len() > LEAF {
            (1..).zip(halves(&pieces)).for_each(|(child, pieces)| self.fit(2 * node + child, pieces));
        }
    }

    /// Passes the distance and height of each piece's nearest point to `visit`, for those within `reach`.
    /// `visit` may shorten the reach.
    fn search(
        &self,
        node: usize,
        pieces: Range<usize>,
        at: DVec2,
        reach: &mut f64,
        visit: &mut impl FnMut(f64, f64, &mut f64),
    ) {
        if pieces.len() <= LEAF {
            for pair in self.joints[pieces.start..=pieces.end].windows(2) {
                let (offset, along) = (at - pair[0].xz(), pair[1] - pair[0]);
                let share = (offset.dot(along.xz()) / along.xz().length_squared().max(1e-30)).clamp(0.0, 1.0);
                let squared = offset.distance_squared(along.xz() * share);
                if squared < *reach * *reach {
                    visit(squared.sqrt(), pair[0].y + along.y * share, reach);
                }
            }
            return;
        }
        let child = |child: usize, pieces| {
            let Node { centre, radius, .. } = self.nodes[child];
            (centre.distance(at) - radius, child, pieces)
        };
        let [first, second] = halves(&pieces);
        let (first, second) = (child(2 * node + 1, first), child(2 * node + 2, second));
        for (gap, child, pieces) in if first.0 <= second.0 { [first, second] } else { [second, first] } {
            if gap < *reach {
                self.search(child, pieces, at, reach, visit);
            }
        }
    }

    /// The distance to the curve and its height there, if that is under `reach` metres.
    pub fn nearest(&self, at: DVec2, mut reach: f64) -> Option<(f64, f64)> {
        let mut nearest = None;
        self.search(0, self.pieces(), at, &mut reach, &mut |distance, height, reach| {
            (nearest, *reach) = (Some((distance, height)), distance);
        });
        nearest
    }

    /// The mean height of what is within `reach`, with more weight for what is nearer. Between the legs of
    /// a hairpin, the height of the nearest point alone would jump.
    pub fn mean_height(&self, at: DVec2, mut reach: f64) -> Option<f64> {
        let (mut sum, mut total) = (0.0, 0.0);
        self.search(0, self.pieces(), at, &mut reach, &mut |distance, height, reach| {
            let weight = (*reach - distance) * (*reach - distance);
            (sum, total) = (sum + weight * height, total + weight);
        });
        (total > 0.0).then(|| sum / total)
    }

    /// Heights that all of it within `reach` is between.
    pub fn heights_near(&self, at: DVec2, reach: f64) -> [f64; 2] {
        self.heights_below(0, self.pieces(), at, reach)
    }

    fn heights_below(&self, node: usize, pieces: Range<usize>, at: DVec2, reach: f64) -> [f64; 2] {
        let Node { centre, radius, heights } = self.nodes[node];
        if centre.distance(at) - radius > reach {
            return [f64::INFINITY, f64::NEG_INFINITY];
        }
        if pieces.len() <= LEAF || radius < reach {
            return heights;
        }
        let [first, second] = halves(&pieces);
        hull(self.heights_below(2 * node + 1, first, at, reach), self.heights_below(2 * node + 2, second, at, reach))
    }
}
