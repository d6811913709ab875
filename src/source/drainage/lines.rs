//! The lines of a valley's river and road, as short pieces.
//!
//! Meanders and hairpins are one curve. A wave swings it from side to side, and a second, twice as quick, holds it back
//! on the way across and hurries it through each turn, which rounds the turns.
//!
//! ```text
//!     ╭─╮   ╭─╮              ╲   ╱           ╭─╮
//!   ──╯ │   │ ╰──             ╲─╱            ╰┬╯
//!       ╰───╯                  V  a junction  │  a loop, where a road ends
//! ```

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::{I64Vec2, Vec2};

use super::profile::PAD;
use super::valley::{HAIRPIN_SWING, Junction, ROAD_SWING, Valley};
use crate::source::kernel::dual::Dual;
use crate::source::kernel::lanes::Real;

// Lengths are in metres.
/// Rivers and roads leave their curves this far from the middle of a confluence or a junction.
const RIVER_MOUTH: f32 = 70.0;
pub const ROAD_MOUTH: f32 = 70.0;
/// See [`Valley::has_road_part`].
pub const ROAD_PARTS: usize = 5;
/// The swing of the meanders that even a pad has.
const RIPPLE: f32 = 8.0;
/// About how far it is from one hairpin to the next but one.
const HAIRPIN_WAVELENGTH: f32 = 220.0;
/// The quick wave's amplitude, in wavelengths.
const ROUNDNESS: f32 = 0.072;
/// The same for the height, which so climbs less in a turn and more between.
const EASING: f32 = 0.021;
/// A loop's length, and a measure of its width.
const LOOP: [f32; 2] = [90.0, 80.0];
/// The most that a piece strays from its chord.
const BOW: f32 = 1.5;
/// Joints are rounded to a whole number of these, so that their differences from vertices are exact.
const GRAIN: f32 = 1.0 / 1024.0;

/// What a piece is a part of.
pub const ROAD: u32 = 0;
/// Three curves cannot agree on their sides, so a fork has no middle line.
pub const FORK: u32 = 1;
pub const RIVER: u32 = 2;
pub const LAKE: u32 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Joint {
    pub at: Vec2,
    /// The unit way that the line runs there.
    pub way: Vec2,
    /// The height of the valley's floor, and so of the water.
    pub level: f32,
    /// It is 0 for a road.
    pub half_width: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Piece {
    pub ends: [Joint; 2],
    pub kind: u32,
}

impl Piece {
    pub fn is_water(&self) -> bool {
        self.kind >= RIVER
    }

    /// It is the cubic that leaves each joint by its way. These are how far its tangents there differ from its chord.
    #[inline(always)]
    pub fn bows(&self) -> [Vec2; 2] {
        let run = self.ends[1].at - self.ends[0].at;
        let most = Vec2::splat(2.8 * BOW);
        crate::inner_loop::each(self.ends, |end| (end.way * run.length() - run).clamp(-most, most))
    }

    /// No part of its middle line is nearer to a place.
    #[inline]
    pub fn distance_to(&self, place: Vec2) -> f32 {
        let [from, to] = [self.ends[0].at - place, self.ends[1].at - place];
        let run = to - from;
        (from + run * (-from.dot(run) / (run.length_squared() + 1e-6)).clamp(0.0, 1.0)).length() - BOW
    }

    /// The same, but to the edge of its water.
    #[inline]
    pub fn gap_to(&self, place: Vec2) -> f32 {
        self.distance_to(place) - self.ends[0].half_width.max(self.ends[1].half_width)
    }
}

/// Takes the pieces of some valleys' lines that are near a place. Their joints count from there.
pub struct Tracer<'a> {
    pub level: Level,
    pub centre: I64Vec2,
    /// How near a road, and how near a river's edge. Neither is traced if it is negative.
    pub radii: [f32; 2],
    /// Pieces are made at least this long, where a line is to be drawn from afar.
    pub coarseness: f32,
    pub visit: &'a mut dyn FnMut(&Piece),
}

/// Joints in a valley's frame.
struct Joints<V> {
    along: Dual<V>,
    aside: Dual<V>,
    level: V,
    half_width: V,
}

impl Tracer<'_> {
    /// The order of the pieces does not depend on the place.
    pub fn trace(&mut self, valley: &Valley) {
        if valley.has_river() && self.radii[1] >= 0.0 && valley.may_have_lines_near(self.centre, self.radii[1]) {
            self.trace_river(valley);
        }
        if valley.has_road() && self.radii[0] >= 0.0 && valley.may_have_lines_near(self.centre, self.radii[0]) {
            (0..ROAD_PARTS).filter(|&part| valley.has_road_part(part)).for_each(|part| self.trace_road(valley, part));
        }
    }

    fn trace_river(&mut self, valley: &Valley) {
        let river = &valley.river;
        let kind = if river.is_lake == 1 { LAKE } else { RIVER };
        let runs_on = river.next_way != Vec2::ZERO;
        let first = [RIVER_MOUTH, PAD][usize::from(river.is_spring)] * f32::from(1 - river.is_lake);
        let last = valley.length - if runs_on { RIVER_MOUTH } else { 0.0 };
        let slack = self.radii[1] + 1.2 * river.half_widths[1] + ROUNDNESS * river.wavelength;
        self.follow(valley, kind, [first, last], river.wavelength / 26.0, slack);
        let node = valley.way * valley.length;
        if runs_on && self.is_near(valley, node, self.radii[1] + river.half_widths[2] + RIVER_MOUTH) {
            let end = valley.profile.range([valley.length; 2])[0];
            let curve = fillet(node, [-valley.way, river.next_way], RIVER_MOUTH);
            self.draw(valley, kind, 10, &|share| {
                let half_width = river.half_widths[1] + share * (river.half_widths[2] - river.half_widths[1]);
                let (at, way) = curve(share);
                Joint { at, way, level: end, half_width }
            });
        }
    }

    pub fn trace_road(&mut self, valley: &Valley, part: usize) {
        if part == 0 {
            let step = if valley.profile.has_headwall() { HAIRPIN_WAVELENGTH / 70.0 } else { 9.0 };
            let along = valley.locate(self.centre).x;
            let is_by_pad = along.min(valley.length - along) < PAD + self.radii[0];
            let slack = self.radii[0] + if is_by_pad { 140.0 } else { 1.3 * ROUNDNESS * HAIRPIN_WAVELENGTH };
            return self.follow(valley, ROAD, [ROAD_MOUTH, valley.length - ROAD_MOUTH], step, slack);
        }
        let (end, turn) = ((part - 1) / 2, (part - 1) % 2);
        let Junction { offset, next_ways, arms, terrace, .. } = valley.junctions[end];
        let (along, way) = [(0.0, valley.way), (valley.length, -valley.way)][end];
        let middle = valley.way * along + offset;
        if self.is_near(valley, middle, self.radii[0] + ROAD_MOUTH) {
            let level = valley.profile.range([along; 2])[0] + terrace;
            let joint = |(at, way): (Vec2, Vec2)| Joint { at, way, level, half_width: 0.0 };
            let curve = fillet(middle, [way, next_ways[turn]], ROAD_MOUTH);
            match arms {
                1 => self.draw(valley, FORK, 36, &|share| joint(teardrop(middle + way * ROAD_MOUTH, way, share))),
                2 => self.draw(valley, ROAD, 16, &|share| joint(curve(share))),
                _ => self.draw(valley, FORK, [12, 8][turn], &|share| joint(curve(share))),
            }
        }
    }

    fn is_near(&self, valley: &Valley, offset: Vec2, radius: f32) -> bool {
        ((valley.origin - self.centre).as_vec2() + offset).length_squared() < radius * radius
    }

    /// Traces the part of a line that is within `slack` along the valley.
    fn follow(&mut self, valley: &Valley, kind: u32, [first, last]: [f32; 2], step: f32, slack: f32) {
        let count = ((last - first) / step.max(self.coarseness)) as i32 + 1;
        let step = (last - first) / count as f32;
        let middle = valley.locate(self.centre).x - first;
        let [from, to] = [(middle - slack) / step - 1.0, (middle + slack) / step + 2.0].map(|joint| joint as i32);
        let mut previous = None;
        for base in (from.max(0)..=to.min(count)).step_by(8) {
            let joints = dispatch!(self.level, simd => {
                let along = f32x8::from_fn(simd, |lane| (base + lane as i32) as f32) * step + first;
                let along = Dual { value: along, dx: along.constant(1.0), dz: along.constant(0.0) };
                in_world(valley, if kind == ROAD { road(valley, along) } else { river(valley, along) })
            });
            for joint in joints.into_iter().take((to.min(count) - base + 1) as usize) {
                self.join(valley, kind, &mut previous, joint);
            }
        }
    }

    fn draw(&mut self, valley: &Valley, kind: u32, pieces: u8, joint: &dyn Fn(f32) -> Joint) {
        let mut previous = None;
        for index in 0..=pieces {
            let joint = joint(f32::from(index) / f32::from(pieces));
            let at = (joint.at / GRAIN).as_ivec2().as_vec2() * GRAIN;
            self.join(valley, kind, &mut previous, Joint { at, way: joint.way.normalize(), ..joint });
        }
    }

    #[inline]
    fn join(&mut self, valley: &Valley, kind: u32, previous: &mut Option<Joint>, mut joint: Joint) {
        joint.at += (valley.origin - self.centre).as_vec2();
        if let Some(previous) = previous.replace(joint) {
            let piece = Piece { ends: [previous, joint], kind };
            if piece.gap_to(Vec2::ZERO) <= self.radii[usize::from(piece.is_water())] {
                (self.visit)(&piece);
            }
        }
    }
}

#[cfg_attr(optimised, inline(always))]
fn in_world<S: Simd>(valley: &Valley, Joints { along, aside, level, half_width }: Joints<f32x8<S>>) -> [Joint; 8] {
    let Vec2 { x: east, y: south } = valley.way;
    let (x, z) = (along.combined(aside, [east, -south]), along.combined(aside, [south, east]));
    let speed = Real::sqrt(x.dx * x.dx + z.dx * z.dx);
    let (way_x, way_z) = (x.dx / speed, z.dx / speed);
    let x = Real::round_ties_even(x.value * (1.0 / GRAIN)) * GRAIN;
    let z = Real::round_ties_even(z.value * (1.0 / GRAIN)) * GRAIN;
    let mut joints = [Joint::zeroed(); 8];
    for (k, joint) in joints.iter_mut().enumerate() {
        let (at, way) = (Vec2::new(x[k], z[k]), Vec2::new(way_x[k], way_z[k]));
        *joint = Joint { at, way, level: level[k], half_width: half_width[k] };
    }
    joints
}

#[cfg_attr(optimised, inline(always))]
fn river<V: Real>(valley: &Valley, along: Dual<V>) -> Joints<V> {
    let river = &valley.river;
    let [axis, freedom] = valley.axis(along);
    let even = along.scaled(1.0 / river.wavelength);
    let phase = even.plus(even.scaled(0.27).raised(valley.chances.get(0)).wave().scaled(0.27));
    let strength = even.scaled(0.41).raised(valley.chances.get(1)).wave().scaled(0.3).raised(0.7);
    let rippling = valley.between_ends(along, RIVER_MOUTH, 200.0).scaled(RIPPLE);
    let swing = if river.is_lake == 1 {
        strength.scaled(river.belt)
    } else {
        freedom.scaled(river.belt).plus(rippling).times(strength)
    };
    let hurry = phase.scaled(2.0).raised(0.25).wave().times(swing).scaled(ROUNDNESS / 0.46);
    let [first, last, _] = river.half_widths;
    let mut half_width = (along.value * (1.0 / (valley.length - RIVER_MOUTH))).at_most(1.0) * (last - first) + first;
    if river.is_lake == 1 {
        half_width = half_width * (strength.value * 0.8 + 0.2);
    }
    let aside = axis.plus(phase.wave().times(swing));
    Joints { along: along.plus(hurry), aside, level: valley.profile.height(along.value), half_width }
}

#[cfg_attr(optimised, inline(always))]
fn road<V: Real>(valley: &Valley, along: Dual<V>) -> Joints<V> {
    let [axis, freedom] = valley.axis(along);
    let hairpins = valley.profile.hairpins(along);
    // Hairpins come closer and further apart, and swing less and more to match, which keeps their grade.
    let mood = along.scaled(1.0 / 830.0).raised(valley.chances.get(0));
    let phase = along.scaled(1.0 / HAIRPIN_WAVELENGTH).plus(mood.wave().scaled(0.14));
    let size = mood.raised(0.25).wave().scaled(-0.23).raised(1.03).times(hairpins);
    let hurry = phase.scaled(2.0).raised(0.25).wave().times(size).scaled(HAIRPIN_WAVELENGTH);

    let side = 1_f32.copysign(valley.road_offset);
    let slow = along.scaled(1.0 / 1130.0).raised(valley.chances.get(1)).wave();
    let bends = along.scaled(1.0 / 430.0).plus(slow.scaled(0.22)).wave().scaled(ROAD_SWING);
    let bends = bends.raised(if valley.has_river() { side * ROAD_SWING } else { 0.0 });
    let bends = bends.times(valley.between_ends(along, PAD, PAD)).times(hairpins.scaled(-1.0).raised(1.0));
    let clear = valley.between_ends(along, ROAD_MOUTH, PAD - ROAD_MOUTH).scaled(valley.road_offset);
    let mut aside = axis.plus(freedom.scaled(side * valley.river.belt)).plus(bends).plus(clear);
    aside = aside.plus(phase.wave().times(size).scaled(HAIRPIN_SWING));

    let mut moved = along.plus(hurry.scaled(ROUNDNESS));
    for (junction, from_end) in valley.junctions.iter().zip([along, along.scaled(-1.0).raised(valley.length)]) {
        let share = from_end.raised(-PAD).scaled(1.0 / (ROAD_MOUTH - PAD)).smoothstep();
        moved = moved.plus(share.scaled(valley.way.dot(junction.offset)));
        aside = aside.plus(share.scaled(valley.way.perp_dot(junction.offset)));
    }
    let level = valley.profile.height(along.value - hurry.value * EASING) + valley.terrace(along.value);
    Joints { along: moved, aside, level, half_width: level.constant(0.0) }
}

/// A cubic that is close to the arc between two `ways` from a `corner`. It gives a place and the way there.
fn fillet(corner: Vec2, ways: [Vec2; 2], mouth: f32) -> impl Fn(f32) -> (Vec2, Vec2) {
    let sine = (0.5 - 0.5 * ways[0].dot(ways[1])).max(0.0).sqrt();
    let inner = mouth * (1.0 - 4.0 / 3.0 * sine / (1.0 + sine));
    let points = [ways[0] * mouth, ways[0] * inner, ways[1] * inner, ways[1] * mouth];
    move |share| {
        let between = |from: Vec2, to: Vec2| from + (to - from) * share;
        let [a, b, c] = [0, 1, 2].map(|k| between(points[k], points[k + 1]));
        let (from, to) = (between(a, b), between(b, c));
        (corner + between(from, to), to - from)
    }
}

/// A loop that leaves its `mouth` against `way`, and comes back along it.
fn teardrop(mouth: Vec2, way: Vec2, share: f32) -> (Vec2, Vec2) {
    let [length, width] = LOOP;
    let turn = 2.0 * share - 1.0;
    let depth = 1.0 - turn * turn;
    let at = Vec2::new(-length * depth, width * turn * depth * depth);
    (mouth + way.rotate(at), way.rotate(Vec2::new(2.0 * length * turn, width * depth * (1.0 - 5.0 * turn * turn))))
}
