//! Contacts of spheres and capsules.
//!
//! Every triangle in reach offers its nearest point. One on an edge or a vertex is a ghost if a
//! neighbour that shares it comes nearer, so what is left are the places where the ground as a
//! whole comes nearest.

use glam::{DVec3, I64Vec2, Vec3Swizzles};

use super::Hit;
use super::region::check_area;
use crate::error::{Error, check_point, check_range};
use crate::geometry::{Feature, area_normal, nearest_shares, nearest_to_origin};
use crate::grid::{Triangle, TriangleId, cells_between};
use crate::terrain::Terrain;

/// Normals within about 1° count as one.
const SAME_NORMAL: f64 = 0.9998;
/// Depths and places within this share of the radius count as one.
const SAME_PLACE: f64 = 1e-3;
/// From more cells than this under the ground, the way out is through the triangle overhead.
const DEEP: f64 = 32.0;

/// A place where a shape overlaps the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The point, on the ground.
    pub point: DVec3,
    /// The unit direction that takes the shape out of the ground.
    pub normal: DVec3,
    /// How far the shape must move along `normal` to only touch, in metres.
    pub depth: f64,
    /// The triangle that `point` is on.
    pub triangle: TriangleId,
}

#[derive(Clone, Copy)]
struct Candidate {
    contact: Contact,
    /// As in [`Feature::vertices`].
    vertices: u8,
    /// Where it is along the capsule, from 0 to 1.
    share: f64,
}

impl Candidate {
    /// `triangle` and `feature` count from `origin`, and so does `centre`, the nearest point of the axis.
    fn new(
        id: TriangleId,
        triangle: &[DVec3; 3],
        feature: Feature,
        origin: DVec3,
        centre: DVec3,
        radius: f64,
    ) -> Option<Self> {
        let away = centre - feature.point;
        let distance = away.length();
        (distance <= radius).then(|| {
            // The direction of a vanishing offset is all rounding.
            let normal = if distance > 1e-9 { away / distance } else { area_normal(triangle).normalize() };
            let contact = Contact { point: origin + feature.point, normal, depth: radius - distance, triangle: id };
            Self { contact, vertices: feature.vertices, share: 0.0 }
        })
    }

    fn lies_on(&self, other: TriangleId) -> bool {
        let own = self.contact.triangle.vertices();
        (0..3).all(|k| self.vertices >> k & 1 == 0 || other.vertices().contains(&own[k]))
    }
}

impl Terrain {
    /// Where a sphere overlaps the ground, deepest first: one contact for each place where the
    /// ground comes nearest, and none from the inner edges of a smooth slope.
    ///
    /// A centre under the ground has one contact, which pushes it up and out. A sphere over more
    /// than [`MAX_SHAPE_CELLS`](Self::MAX_SHAPE_CELLS) is refused.
    pub fn sphere_contacts(&self, centre: DVec3, radius: f64) -> Result<Vec<Contact>, Error> {
        self.capsule_contacts(centre, centre, radius)
    }

    /// Like [`sphere_contacts`](Self::sphere_contacts), for everything within `radius` of the segment
    /// from `start` to `end`. A capsule that lies along the ground has a contact at each end.
    pub fn capsule_contacts(&self, start: DVec3, end: DVec3, radius: f64) -> Result<Vec<Contact>, Error> {
        check_point("the shape's position", start).and(check_point("the shape's position", end))?;
        check_range("the radius", radius, 0.0..=1e6)?;
        let (min, max) = (start.min(end) - radius, start.max(end) + radius);
        let Some(cells) = self.cells_under(min.xz(), max.xz()) else { return Ok(Vec::new()) };
        check_area("the shape", cells.count(), Self::MAX_SHAPE_CELLS)?;
        // Ground above the shape counts too: the shape may be under it.
        let triangles: Vec<_> = self.triangles_of(cells, [min.y, f64::INFINITY]).collect();
        if triangles.is_empty() {
            return Ok(Vec::new());
        }

        let mut found = self.ball(&triangles, start, radius);
        if start != end {
            // Seen from an end, an edge beside the shaft would push at a slant.
            let is_own = |candidate: &Candidate, from: DVec3, to: DVec3| {
                let towards_shaft = -candidate.contact.normal.dot((to - from).normalize_or_zero());
                candidate.vertices == Feature::FACE || towards_shaft < (1.0 - SAME_NORMAL * SAME_NORMAL).sqrt()
            };
            found.retain(|candidate| is_own(candidate, start, end));
            let at_end =
                self.ball(&triangles, end, radius).into_iter().filter(|candidate| is_own(candidate, end, start));
            found.extend(at_end.map(|candidate| Candidate { share: 1.0, ..candidate }));
            found.extend(self.shaft(&triangles, start, end - start, radius));
        }
        Ok(merge(found, radius))
    }

    fn ball(&self, triangles: &[Triangle], centre: DVec3, radius: f64) -> Vec<Candidate> {
        if let Some(buried) = self.way_out(centre, radius) {
            return vec![buried];
        }
        let offer = |triangle: &Triangle| {
            let local = triangle.vertices.map(|vertex| vertex - centre);
            Candidate::new(triangle.id, &local, nearest_to_origin(&local), centre, DVec3::ZERO, radius)
        };
        without_ghosts(triangles.iter().filter_map(offer).collect())
    }

    /// The contact of a ball whose centre is under the ground.
    fn way_out(&self, centre: DVec3, radius: f64) -> Option<Candidate> {
        let straight = self.plumb(centre).filter(|hit| hit.point.y >= centre.y)?;
        let Hit { distance, point, normal, triangle } = straight;
        let overhead = Contact { point, normal, depth: radius + distance * normal.y, triangle };
        let reach = distance.min(DEEP * self.cell_size().min_element());
        let cells = self.cells_under(centre.xz() - reach, centre.xz() + reach)?;
        let nearest = self.closest_among(cells, centre, reach).or((distance <= reach).then_some(straight));
        let contact = nearest.map_or(overhead, |hit| {
            // Far from the origin, the offset of a very near point is mostly rounding.
            let exact = hit.distance > 1e-9 + 1e-12 * centre.abs().max_element();
            let out = (hit.point - centre).normalize_or(hit.normal);
            let normal = if exact && out.dot(hit.normal) < 1.0 - 1e-6 && out.y > 0.0 { out } else { hit.normal };
            Contact { point: hit.point, normal, depth: radius + hit.distance, triangle: hit.triangle }
        });
        Some(Candidate { contact, vertices: Feature::FACE, share: 0.0 })
    }

    /// The contacts between a capsule's ends, which only edges and vertices can make.
    fn shaft(&self, triangles: &[Triangle], start: DVec3, axis: DVec3, radius: f64) -> Vec<Candidate> {
        let local = |triangle: &Triangle| triangle.vertices.map(|vertex| vertex - start);
        // The axis is deepest under the ground at an end, or where it passes under an edge.
        let crossings = triangles.iter().map(local).flat_map(|triangle| {
            (0..3).filter_map(move |edge| {
                let from = triangle[edge];
                let along = triangle[(edge + 1) % 3] - triangle[edge];
                let [share, on_edge] =
                    [along, axis].map(|other| from.xz().perp_dot(other.xz()) / axis.xz().perp_dot(along.xz()));
                let under = from.y + along.y * on_edge - axis.y * share;
                ([share, on_edge].iter().all(|share| (0.0..=1.0).contains(share)) && under >= 0.0)
                    .then_some((under, share))
            })
        });
        // On the rim of a hole, rounding may put the crossing itself over the hole.
        let deepest =
            crossings.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, share)| [share, share - 1e-3, share + 1e-3]);
        let way_out = |share: f64| Some(Candidate { share, ..self.way_out(start + axis * share, radius)? });
        if let Some(buried) = deepest.into_iter().flatten().find_map(way_out) {
            return vec![buried];
        }

        let offer = |triangle: &Triangle| {
            let vertices = local(triangle);
            let edges = (0..3).map(|edge| {
                let [share, on_edge] = nearest_shares(axis, vertices[edge], vertices[(edge + 1) % 3] - vertices[edge]);
                (share, Feature::on_edge(&vertices, edge, on_edge))
            });
            let ends = [0.0, 1.0].map(|share| {
                let feature = nearest_to_origin(&vertices.map(|vertex| vertex - axis * share));
                (share, Feature { point: feature.point + axis * share, ..feature })
            });
            let distance = |(share, feature): &(f64, Feature)| feature.point.distance_squared(axis * *share);
            let (share, feature) = ends.into_iter().chain(edges).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            Some(Candidate { share, ..Candidate::new(triangle.id, &vertices, feature, start, axis * share, radius)? })
        };
        let mut found = without_ghosts(triangles.iter().filter_map(offer).collect());
        // An axis that ends in the ground touches it where it goes in, which says nothing of the way out.
        found.retain(|candidate| {
            candidate.share > 0.0 && candidate.share < 1.0 && candidate.contact.depth < radius - 1e-9
        });
        if [start, start + axis].iter().any(|end| self.height(end.x, end.z).is_some_and(|ground| ground >= end.y)) {
            found.clear();
        }
        found
    }
}

/// Drops each candidate whose edge or vertex belongs to a triangle with a deeper one.
fn without_ghosts(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let key = |cell: I64Vec2| (cell.y, cell.x);
    candidates.sort_by_key(|candidate| key(candidate.contact.triangle.cell));
    let in_cell = |cell: I64Vec2| {
        let first = candidates.partition_point(|other| key(other.contact.triangle.cell) < key(cell));
        candidates[first..].iter().take_while(move |other| other.contact.triangle.cell == cell)
    };
    let is_ghost = |candidate: &Candidate| {
        let Contact { triangle: TriangleId { cell, .. }, depth, .. } = candidate.contact;
        let mut neighbours = cells_between(cell - 1, cell + 1).flat_map(in_cell);
        candidate.vertices != Feature::FACE
            && neighbours.any(|other| other.contact.depth > depth && candidate.lies_on(other.contact.triangle))
    };
    candidates.iter().filter(|candidate| !is_ghost(candidate)).copied().collect()
}

/// Of the contacts that share a normal, keeps the two furthest apart along the capsule, which
/// steady it, and the deepest if it is deeper than those.
fn merge(mut candidates: Vec<Candidate>, radius: f64) -> Vec<Contact> {
    let deeper_first = |a: &Contact, b: &Contact| b.depth.total_cmp(&a.depth);
    candidates.sort_by(|a, b| deeper_first(&a.contact, &b.contact));
    let mut contacts = Vec::new();
    let slack = SAME_PLACE * radius;
    while let Some(&deepest) = candidates.first() {
        let alike = candidates.extract_if(.., |other| other.contact.normal.dot(deepest.contact.normal) >= SAME_NORMAL);
        let [first, last] = alike.fold([deepest; 2], |[first, last], other| {
            [if other.share < first.share { other } else { first }, if other.share > last.share { other } else { last }]
        });
        let [first, last, deepest] = [first, last, deepest].map(|candidate| candidate.contact);
        let apart = first.point.distance(last.point) > slack;
        if apart {
            contacts.extend([first, last]);
        }
        if !apart || deepest.depth > first.depth.max(last.depth) + slack {
            contacts.push(deepest);
        }
    }
    contacts.sort_by(deeper_first);
    contacts
}
