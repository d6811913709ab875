//! Signposts. A sign's foot is at the origin, and it is read from +z.

use glam::{Affine3A, DQuat, DVec3, Vec2, Vec3, vec3};

use super::{Paint, Shape};
use crate::solid::Solid;

// Lengths are in metres.
const BOARD: [Vec3; 2] = [vec3(-1.7, 1.5, -0.05), vec3(1.7, 3.0, 0.05)];
const POST_RADIUS: f32 = 0.07;
/// A letter is 4 of these wide and 6 high, and the next starts 6 further on.
const UNIT: f32 = 0.032;
/// So many lines fit, of so many letters.
pub const SIGN_LINES: usize = 3;
pub const SIGN_LETTERS: usize = 17;

/// Each letter, and then its strokes. A stroke runs through pairs of digits, which are x and y.
const LETTERS: [&str; 39] = [
    "A002640 1232",
    "B00063645443303 3342413000",
    "C4536160501103041",
    "D00062644422000",
    "E46060040 0333",
    "F460600 0333",
    "G453616050110304143 2343",
    "H0006 4046 0343",
    "I1030 1636 2026",
    "J4641301001",
    "K0006 460340",
    "L060040",
    "M0006234640",
    "N00064046",
    "O100105163645413010",
    "P00063645443303",
    "Q100105163645413010 2240",
    "R00063645443303 2340",
    "S453616050413334241301001",
    "T0646 2026",
    "U060110304146",
    "V062046",
    "W0610233046",
    "X0046 0640",
    "Y062346 2320",
    "Z06460040",
    "0100105163645413010",
    "1152620 1030",
    "205163645440040",
    "30516364544334241301001 1333",
    "430360242",
    "5460604344341301001",
    "6361605011030414233 0333",
    "7064610",
    "813040516364544331302011030414233",
    "9103041453616050413 4313",
    "<250321 0343",
    ">254321 0343",
    "^042644 2026",
];

pub fn sign_solids() -> Vec<Solid> {
    let post = Solid::upright(DVec3::NEG_Z * 0.12, [-1.0, BOARD[1].y.into()], POST_RADIUS.into());
    vec![post, Solid::block(DVec3::ZERO, DQuat::IDENTITY, BOARD.map(Vec3::as_dvec3))]
}

/// Its `lines` have capitals, digits, and `<`, `>` and `^` for arrows.
pub fn sign(lines: &[String]) -> Shape {
    let mut shape = Shape::default();
    let [min, max] = BOARD;
    shape.tube(&[vec3(0.0, -1.0, -0.12), vec3(0.0, max.y, -0.12)], POST_RADIUS, 8, Paint::new([150, 152, 154], 90));
    let white = Paint { glow: 40, ..Paint::new([240, 240, 235], 60) };
    shape.block(Affine3A::from_translation(min.midpoint(max)), max - min, white);
    let face = Affine3A::from_translation(min.midpoint(max) + Vec3::Z * 0.01);
    shape.block(face, max - min - vec3(0.1, 0.1, 0.0), Paint::new([26, 72, 140], 60));
    for (row, line) in lines.iter().enumerate() {
        let baseline = min.y.midpoint(max.y) + 0.42 * ((lines.len() - 1) as f32 / 2.0 - row as f32) - 3.0 * UNIT;
        for (column, letter) in line.chars().enumerate() {
            let corner = Vec2::new((column as f32 * 6.0 - 3.0 * SIGN_LETTERS as f32 + 1.0) * UNIT, baseline);
            let strokes = LETTERS.iter().find_map(|entry| entry.strip_prefix(letter)).unwrap_or_default();
            for stroke in strokes.split(' ') {
                let point = |digits: &[u8; 2]| corner + Vec2::from(digits.map(|digit| f32::from(digit - b'0'))) * UNIT;
                let points: Vec<_> = stroke.as_bytes().as_chunks().0.iter().map(point).collect();
                for pair in points.windows(2) {
                    let way = (pair[1] - pair[0]).normalize_or_zero() * 0.5 * UNIT;
                    let [from, to] = [pair[0] - 0.6 * way, pair[1] + 0.6 * way];
                    let corners = [from - way.perp(), to - way.perp(), to + way.perp(), from + way.perp()];
                    shape.polygon(corners.map(|corner| (corner.extend(max.z + 0.02), Vec3::Z, white)));
                }
            }
        }
    }
    shape
}
