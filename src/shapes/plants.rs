//! Trees, bushes and boulders, each 1 high with its foot at the origin.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Quat, Vec3, vec3};

use super::{CutOut, Paint, Shape};
use crate::random::Random;
use crate::recipe::PropKind;
use crate::rock::Rock;

const BARK: Paint = Paint { openness: 170, ..Paint::new([92, 74, 58], 0) };
const NEEDLES: [f32; 3] = [68.0, 94.0, 52.0];
const LEAVES: [f32; 3] = [98.0, 122.0, 48.0];

/// How many triangles a prop's mesh may spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PropDetail {
    /// Up to a few thousand.
    Near,
    /// Up to a few hundred.
    Middle,
    /// A few dozen at most.
    Far,
}

/// A prop that is 1 high, with its foot at the origin: give it its prop's [scale](crate::Prop::scale) and [rotation](crate::Prop::rotation). A
/// [structure's](crate::Terrain::structure_mesh) is in metres, and needs no tint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PropMesh {
    /// It reaches a little below its foot, to meet sloping ground.
    pub positions: Vec<[f32; 3]>,
    /// Unit normals. Those of foliage follow the crown, and hold for both sides of a leaf.
    pub normals: Vec<[f32; 3]>,
    /// sRGB, with the shade of the crown in it. Multiply it by [`Terrain::prop_tint`](crate::Terrain::prop_tint).
    pub colours: Vec<[u8; 3]>,
    /// Three to a triangle, anticlockwise seen from the side that its normals are on. Draw both sides.
    pub indices: Vec<u32>,
}

impl PropKind {
    /// Its mesh, which needs no texture. Each `variant` is another of the kind.
    pub fn mesh(self, detail: PropDetail, variant: u64) -> PropMesh {
        grow(self, detail, variant, false).into()
    }
}

impl From<Shape> for PropMesh {
    fn from(mut shape: Shape) -> Self {
        // Our renderer ignores the winding, but other engines cull and light by it.
        for triangle in shape.indices.as_chunks_mut::<3>().0 {
            let corners = triangle.map(|index| shape.vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| Vec3::from(corner.position));
            let normal: Vec3 = corners.iter().map(|corner| Vec3::from(corner.normal)).sum();
            if (b - a).cross(c - a).dot(normal) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        let colour = |paint: Paint| {
            let shade = 0.7 + 0.3 * f32::from(paint.openness) / 255.0;
            (Vec3::from(paint.colour.map(f32::from)) * shade).to_array().map(|level| level as u8)
        };
        PropMesh {
            positions: shape.vertices.iter().map(|vertex| vertex.position).collect(),
            normals: shape.vertices.iter().map(|vertex| vertex.normal).collect(),
            colours: shape.vertices.iter().map(|vertex| colour(vertex.paint)).collect(),
            indices: shape.indices,
        }
    }
}

/// Foliage is lighter, and sees more sky, towards the outside: `exposure` goes from 0 to 1.
fn foliage(colour: [f32; 3], exposure: f32) -> Paint {
    let colour = colour.map(|level| (level * (0.72 + 0.36 * exposure)) as u8);
    Paint {
        openness: (110.0 + 145.0 * exposure) as u8,
        tinted: 255,
        leafy: 255,
        sway: (255.0 * exposure.min(1.0)) as u8,
        ..Paint::new(colour, 0)
    }
}

pub struct Grower {
    pub shape: Shape,
    random: Random,
    detail: PropDetail,
    /// Whether the shader cuts leaves out of cards. It needs multisampling for that.
    has_cards: bool,
}

pub fn grow(kind: PropKind, detail: PropDetail, seed: u64, has_cards: bool) -> Shape {
    let mut grower = Grower::new(detail, seed, has_cards);
    match kind {
        PropKind::Conifer => grower.conifer(),
        PropKind::Broadleaf => grower.broadleaf(),
        PropKind::Palm => grower.palm(),
        PropKind::Shrub => grower.crown(Vec3::Y * 0.35, vec3(0.85, 0.65, 0.85), 13),
        PropKind::Boulder => grower.boulder(),
        PropKind::Rock => grower.rock(),
    }
    grower.shape
}

pub fn around(angle: f32) -> Vec3 {
    Quat::from_rotation_y(angle) * Vec3::X
}

impl Grower {
    pub fn new(detail: PropDetail, seed: u64, has_cards: bool) -> Self {
        Self { shape: Shape::default(), random: Random::new(seed), detail, has_cards }
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.random.between(low.into(), high.into()) as f32
    }

    pub fn direction(&mut self) -> Vec3 {
        let y = self.between(-1.0, 1.0);
        (around(self.between(0.0, TAU)) * (1.0 - y * y).sqrt()).with_y(y)
    }

    fn pick<T>(&self, choices: [T; 3]) -> T {
        choices.into_iter().nth(self.detail as usize).expect("one for each detail")
    }

    /// It starts below the foot, so that it meets sloping ground all round.
    fn trunk(&mut self, kind: PropKind, top: f32) {
        let radius = kind.girth() as f32;
        match self.detail {
            PropDetail::Near => self.shape.lathe(
                Vec3::ZERO,
                Vec3::Y,
                &[[radius * 1.5, -0.04], [radius, 0.04], [radius * 0.5, top]],
                8,
                BARK,
            ),
            PropDetail::Middle => {
                self.shape.lathe(Vec3::ZERO, Vec3::Y, &[[radius * 1.2, -0.06], [radius * 0.5, top]], 4, BARK)
            }
            PropDetail::Far if kind == PropKind::Conifer => {}
            PropDetail::Far => self.shape.lathe(Vec3::ZERO, Vec3::Y, &[[radius, -0.1], [radius, top]], 3, BARK),
        }
    }

    fn conifer(&mut self) {
        self.trunk(PropKind::Conifer, 0.5);
        let reach = |y: f32| 0.25 * (1.02 - y).powf(0.85);
        let (tiers, points, lowest) = self.pick([(9, 7, 0.2), (8, 12, 0.13), (2, 5, 0.05)]);
        for tier in 0..tiers {
            // Skirts with ragged hems. Close up they are only the dark heart behind the boughs.
            let hem = lowest + (0.96 - lowest) * tier as f32 / tiers as f32;
            let turn = self.between(0.0, TAU);
            let top = (hem + self.pick([0.2, 0.27, 0.72])).min(1.0);
            let heart = self.pick([0.42, 1.0, 0.92]);
            let ring: Vec<_> = (0..points)
                .map(|k| {
                    let notch =
                        if self.detail == PropDetail::Middle && k % 2 == 1 { 0.58 } else { self.between(0.88, 1.1) };
                    let out = around(turn + k as f32 * TAU / points as f32);
                    let exposure = self.pick([0.15, notch * 0.9, 0.5]) * (0.6 + 0.4 * hem);
                    (
                        out * reach(hem) * notch * heart + Vec3::Y * (hem + 0.06 * (1.0 - notch)),
                        out + Vec3::Y * 0.55,
                        foliage(NEEDLES, exposure),
                    )
                })
                .collect();
            let tip = (
                Vec3::Y * top,
                Vec3::Y * 0.4,
                foliage(NEEDLES, if top < 1.0 { self.pick([0.1, 0.2, 0.6]) } else { 0.9 }),
            );
            (0..points).for_each(|k| self.shape.polygon([tip, ring[k], ring[(k + 1) % points]]));
        }
        for bough in 0..self.pick([105, 0, 0]) {
            let y = 0.17 + 0.8 * (bough as f32 / 105.0).powf(1.15);
            let out = around(bough as f32 * 2.4 + self.between(-0.4, 0.4));
            let length = reach(y) * self.between(0.8, 1.15);
            let droop = 0.62 - 0.75 * y;
            let spine =
                |share: f32| out * length * share + Vec3::Y * (y - length * droop * share * (1.4 - 0.6 * share));
            let corner =
                |at: Vec3, exposure: f32| (at, out + Vec3::Y * 0.7, foliage(NEEDLES, exposure * (0.7 + 0.3 * y)));
            if self.has_cards {
                // Sprays of needles: one along the bough, and three to each side.
                let sprays =
                    [0.2, 0.4, 0.6].into_iter().flat_map(|share| [(share, -1.0), (share, 1.0)]).chain([(0.45, 0.0)]);
                for (share, side) in sprays {
                    let sideways = (out.cross(Vec3::Y) * side - Vec3::Y * self.between(0.1, 0.8) * side * side)
                        * (length * 0.36 + 0.012)
                        * (1.1 - share);
                    let root = spine(share);
                    let tip = spine(share + 0.58 - 0.26 * side * side) + sideways;
                    let half = (tip - root).cross(Vec3::Y + self.direction() * 0.6).normalize()
                        * (0.26 * root.distance(tip) + 0.004);
                    let corners = [
                        corner(root - half, share * 0.8),
                        corner(root + half, share * 0.8),
                        corner(tip + half, share + 0.45),
                        corner(tip - half, share + 0.45),
                    ];
                    self.shape.card(corners, CutOut::Needles);
                }
                continue;
            }
            for (share, side) in
                [0.15, 0.32, 0.49, 0.66, 0.8].into_iter().flat_map(|share| [(share, -1.0), (share, 1.0)])
            {
                let sideways = (out.cross(Vec3::Y) * side - Vec3::Y * self.between(0.2, 0.9))
                    * (length * 0.3 + 0.012)
                    * (1.08 - share);
                let root = corner(spine(share), share * 0.8);
                let tip = corner(spine(share + 0.24) + sideways, share + 0.3);
                self.shape.polygon([root, tip, corner(spine(share + 0.24), share + 0.1)]);
            }
        }
    }

    fn broadleaf(&mut self) {
        self.trunk(PropKind::Broadleaf, 0.45);
        for limb in 0..self.pick([5, 0, 0]) {
            let fork = Vec3::Y * self.between(0.2, 0.36);
            let out = around(limb as f32 * 1.3);
            self.shape.tube(
                &[fork, fork + out * 0.1 + Vec3::Y * 0.1, fork + out * 0.24 + Vec3::Y * 0.3],
                0.011,
                5,
                BARK,
            );
        }
        self.crown(Vec3::Y * 0.61, vec3(0.43, 0.39, 0.43), 17);
    }

    /// Clumps of leaves over an ellipsoid. Their normals lean towards the whole crown's.
    fn crown(&mut self, centre: Vec3, radii: Vec3, clumps: u32) {
        let (rings, sides, heart, light) = self.pick([(4, 7, 0.52, 0.3), (3, 6, 0.7, 0.6), (3, 6, 1.08, 1.0)]);
        let exposure = |from_centre: Vec3| (0.25 + 0.45 * from_centre.length() + 0.3 * from_centre.y).clamp(0.0, 1.0);
        self.globe(rings, sides, |out| {
            (centre + out * radii * heart, Some(out), foliage(LEAVES, exposure(out * 0.8) * light))
        });
        let has_cards = self.has_cards && self.detail == PropDetail::Near;
        let (leaves, size) = if has_cards { (78, 0.095) } else { self.pick([(150, 0.058), (16, 0.18), (0, 0.0)]) };
        for clump in 0..clumps {
            let y = 0.95 - 1.6 * (clump as f32 + 0.5) / clumps as f32;
            let middle = (around(clump as f32 * 2.4) * (1.0 - y * y).sqrt()).with_y(y) * self.between(0.55, 0.8);
            for _ in 0..leaves {
                let out = self.direction();
                let at = middle + out * self.between(0.2, 0.36) * vec3(1.0, 0.75, 1.0);
                let normal = out + middle * 1.2 + Vec3::Y * 0.35;
                let paint = foliage(LEAVES, exposure(at) * self.between(0.75, 1.0));
                let (along, across) = (out + self.direction() * 0.8).normalize_or(Vec3::Y).any_orthonormal_pair();
                if has_cards {
                    let corners = [-along - across, along - across, along + across, across - along];
                    self.shape.card(
                        corners.map(|corner| (centre + (at + corner * size) * radii, normal, paint)),
                        CutOut::Leaves,
                    );
                    continue;
                }
                let corners = [along, across * 0.8 - along * 0.6, across * -0.8 - along * 0.6];
                self.shape.polygon(corners.map(|corner| (centre + (at + corner * size) * radii, normal, paint)));
            }
        }
    }

    fn palm(&mut self) {
        let stem = |share: f32| vec3(0.13 * share * share * share, 0.86 * share - 0.03, 0.0);
        let (pieces, sides, fronds, leaflets) = self.pick([(6, 7, 17, 14), (2, 3, 13, 4), (1, 2, 7, 1)]);
        let points: Vec<_> = (0..=pieces).map(|k| stem(k as f32 / pieces as f32)).collect();
        self.shape.tube(&points, PropKind::Palm.girth() as f32, sides, Paint::new([134, 116, 92], 0));
        for frond in 0..fronds {
            let out = around(frond as f32 * 2.4);
            let rise = 1.25 - 1.4 * frond as f32 / fronds as f32;
            let spine = |share: f32| {
                stem(1.0) + (out * share * (1.0 - 0.25 * rise * rise) + Vec3::Y * share * (rise - 0.75 * share)) * 0.36
            };
            for (leaflet, side) in (0..leaflets).flat_map(|leaflet| [(leaflet as f32, -1.0), (leaflet as f32, 1.0)]) {
                let [from, middle, to] = [0.0, 0.8, 1.0].map(|part| (leaflet + part) / leaflets as f32);
                let tip = spine(middle)
                    + (out.cross(Vec3::Y) * side + out * 0.3 - Vec3::Y * 0.55) * 0.085 * (0.3 + (middle * PI).sin());
                let paint = foliage([86.0, 122.0, 46.0], 0.55 + 0.3 * rise);
                if self.has_cards && self.detail == PropDetail::Near {
                    let corners =
                        [spine(from), spine(from) + tip - spine(middle), spine(to) + tip - spine(middle), spine(to)];
                    self.shape.card(corners.map(|corner| (corner, Vec3::Y + out * 0.7, paint)), CutOut::Leaflets);
                    continue;
                }
                self.shape.polygon([spine(from), tip, spine(to)].map(|corner| (corner, Vec3::Y + out * 0.7, paint)));
            }
        }
    }

    /// A ball with slices cut off, so that it stays near the ball that the buggy hits.
    fn boulder(&mut self) {
        let cuts: Vec<_> = (0..22).map(|_| (self.direction(), self.between(0.74, 1.0))).collect();
        let (rings, sides) = self.pick([(12, 18), (5, 8), (3, 5)]);
        self.globe(rings, sides, |out| {
            let radius =
                cuts.iter().map(|&(normal, distance)| distance / normal.dot(out).max(0.01)).fold(1.12, f32::min);
            let openness = (170.0 + 110.0 * out.y).min(255.0) as u8;
            (out * radius * 1.06, None, Paint { tinted: 255, openness, ..Paint::new([255; 3], 12) })
        });
    }

    /// Every detail and variant is the very solid that rays hit.
    fn rock(&mut self) {
        for face in Rock(DVec3::ONE).faces(DVec3::ZERO) {
            let paint = Paint { tinted: 255, openness: 215, ..Paint::new([255; 3], 12) };
            self.shape.face(&face.map(|corner| corner.as_vec3()), Vec3::ZERO, paint);
        }
    }

    /// A closed surface, from the position, normal and paint in each direction. With no normal it is faceted.
    fn globe(&mut self, rings: u32, sides: u32, point: impl Fn(Vec3) -> (Vec3, Option<Vec3>, Paint)) {
        let at = |(ring, side): (u32, u32)| {
            let (radius, y) = (ring as f32 * PI / rings as f32).sin_cos();
            point((around((side as f32 + 0.5 * ring as f32) * TAU / sides as f32) * radius).with_y(y))
        };
        for (ring, side) in (0..rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let upper = (ring > 0).then_some([(ring, side), (ring + 1, side), (ring, side + 1)]);
            let lower = (ring + 1 < rings).then_some([(ring, side + 1), (ring + 1, side), (ring + 1, side + 1)]);
            for corners in upper.into_iter().chain(lower).map(|corners| corners.map(at)) {
                let facet = (corners[1].0 - corners[0].0).cross(corners[2].0 - corners[0].0);
                self.shape.polygon(corners.map(|(position, normal, paint)| (position, normal.unwrap_or(facet), paint)));
            }
        }
    }
}
