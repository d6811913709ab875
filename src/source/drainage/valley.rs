//! One main valley, in its own frame: `along` its edge of the plan, and `aside` from that.
//!
//! ```text
//!            ╭─────╮ axis            Its floor is level across. The river meanders about the axis, and the
//!   node ●───╯     ╰──╮   ╭───● node   road keeps to one side. They stay clear of the next valley's, and
//!                     ╰───╯            cross only on the level pads round the nodes.
//! ```

use bytemuck::{Pod, Zeroable};
use glam::{I64Vec2, Vec2};

use super::chance::Chances;
use super::control::{Control, step};
use super::profile::{PAD, Profile};
use crate::source::kernel::dual::{Dual, smoothstep};
use crate::source::kernel::lanes::Real;

// Lengths are in metres.
/// For each wave of the axis: its least number of periods, and its share of the swing.
const BENDS: [[f32; 2]; 3] = [[0.9, 0.66], [2.3, 0.27], [5.1, 0.07]];
/// The axis comes free of the pads over this share of the length.
const FREEING: f32 = 0.28;
/// No valley shapes ground that is further than this past its swing. Its widest floor is 700 m, and gates see 800 m more.
pub const WIDEST: f32 = 1500.0;
/// A junction and the arms that leave it lie within this of their valleys' axes.
const JUNCTION_RADIUS: f32 = 225.0;
/// From the water's edge to a road beside it.
const ROAD_CLEARANCE: f32 = 58.0;
/// How far hairpins swing to each side.
pub const HAIRPIN_SWING: f32 = 135.0;
/// The same for a road's gentle bends.
pub const ROAD_SWING: f32 = 15.0;
/// Where there are bridges, the floor and the roads stand so much higher round a junction, which lifts the decks clear
/// of the water. That fades out between two distances from the node.
pub const TERRACE: f32 = 2.6;
const TERRACE_EDGE: [f32; 2] = [330.0, PAD];
const LAKE_LENGTH: f32 = 1300.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Valley {
    /// Its first node, and the unit way to its last.
    pub origin: I64Vec2,
    pub way: Vec2,
    pub length: f32,
    pub profile: Profile,
    pub chances: Chances,
    /// The most that its axis strays from the edge.
    swing: f32,
    /// The width of the slope from the flat floor up to the hills.
    pub wall: f32,
    /// What its floor has to each side beyond what the river and the road need.
    spare: f32,
    pub river: River,
    /// At its two ends, if it has a road.
    pub junctions: [Junction; 2],
    /// From the axis to the road, by the pads. Its sign is the side.
    pub road_offset: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct River {
    /// At its start, at its end, and of the river that it runs into. They are 0 if there is none.
    pub half_widths: [f32; 3],
    /// The way of the river that it runs into, unless it ends in the sea or a lake.
    pub next_way: Vec2,
    pub is_spring: u16,
    pub is_lake: u16,
    /// Of its meanders.
    pub wavelength: f32,
    pub belt: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Junction {
    /// From the node.
    pub offset: Vec2,
    /// The ways of the next arm and of the next but one, which this road curves into unless that arm has the curve.
    pub next_ways: [Vec2; 2],
    pub arms: u16,
    pub is_first_of_fork: u16,
    /// See [`TERRACE`].
    pub terrace: f32,
}

/// Where some places are in a valley.
pub struct Siting<V> {
    /// How far they are past the edge of its flat floor, and the square of how far from its axis.
    pub clearance: V,
    pub squared: V,
    /// The unit way from the axis, in the world.
    pub outwards: [V; 2],
    pub floor: V,
}

impl Valley {
    /// `room` is the tangent of the angle that it may stray by.
    pub fn new(origin: I64Vec2, run: Vec2, profile: Profile, uplift: f32, room: f32, chances: Chances) -> Self {
        let length = run.length();
        let lowland = 1.0 - step(1.6 * uplift);
        Self {
            origin,
            way: run / length,
            length,
            profile,
            chances,
            swing: length * room.min(0.5) * if profile.has_headwall() { 0.13 } else { 0.18 },
            wall: (380.0 + 200.0 * chances.get(1)) * (1.0 - 0.6 * lowland * chances.get(1)),
            spare: lowland,
            ..Self::zeroed()
        }
    }

    pub fn lake(origin: I64Vec2, way: Vec2, control: Control, chances: Chances) -> Self {
        let half_width = 230.0 + 150.0 * chances.get(6);
        let river =
            River { half_widths: [half_width; 3], is_lake: 1, wavelength: 900.0, belt: 60.0, ..River::zeroed() };
        let valley = Self::new(origin, way * LAKE_LENGTH, Profile::level(control.floor), control.uplift, 0.0, chances);
        Self { river, spare: 0.0, ..valley }
    }

    /// A river meanders more as it is wider, and less as it is steeper.
    pub fn lay_river(&mut self, river: River) {
        let wavelength = 130.0 + 20.0 * river.half_widths[1];
        let slackness = 1.0 - step(self.profile.fall() / 0.03);
        let belt = (wavelength * (0.06 + 0.24 * slackness)).min(0.19 * self.swing);
        self.river = River { wavelength, belt, ..river };
        self.spare *= 20.0 * self.chances.get(0) * river.half_widths[1];
    }

    /// It keeps to the side of its first junction.
    pub fn lay_road(&mut self, junctions: [Junction; 2]) {
        self.junctions = junctions;
        if self.has_river() {
            self.road_offset =
                (ROAD_CLEARANCE + self.river.half_widths[1]).copysign(self.way.perp_dot(junctions[0].offset));
        }
    }

    pub fn has_river(&self) -> bool {
        self.river.half_widths[0] > 0.0
    }

    pub fn has_road(&self) -> bool {
        self.junctions[0].arms > 0
    }

    /// Parts 1 to 4 are the curves at its junctions, and part 0 is the road between those.
    pub fn has_road_part(&self, part: usize) -> bool {
        self.has_road() && (part == 0 || self.junctions[(part - 1) / 2].next_ways[(part - 1) % 2] != Vec2::ZERO)
    }

    /// How far its floor and its road are above its profile.
    #[cfg_attr(optimised, inline(always))]
    pub fn terrace<V: Real>(&self, along: V) -> V {
        let [near, far] = TERRACE_EDGE;
        smoothstep(along.min(along.rsub(self.length)).rsub(far) * (1.0 / (far - near))) * self.junctions[0].terrace
    }

    /// A place in its frame, as `along` and `aside`.
    pub fn locate(&self, place: I64Vec2) -> Vec2 {
        let offset = (place - self.origin).as_vec2();
        Vec2::new(self.way.dot(offset), self.way.perp_dot(offset))
    }

    /// Whether it may shape the ground within `radius` of a place along each axis.
    pub fn is_near(&self, centre: I64Vec2, radius: f32) -> bool {
        let at = self.locate(centre);
        let reach = radius * self.way.abs().element_sum() + WIDEST;
        let [first, last] = [self.origin - centre, self.origin - centre + (self.way * self.length).as_i64vec2()];
        let wide = I64Vec2::splat((radius + WIDEST + self.swing) as i64);
        (at.y.abs() < reach + self.swing && (-reach..self.length + reach).contains(&at.x))
            && (first.min(last).cmplt(wide) & first.max(last).cmpgt(-wide)).all()
    }

    /// 1 in the middle, and 0 within `margin` of each end. It changes over `fade`.
    #[cfg_attr(optimised, inline(always))]
    pub fn between_ends<V: Real>(&self, along: Dual<V>, margin: f32, fade: f32) -> Dual<V> {
        let begun = along.raised(-margin).scaled(1.0 / fade).smoothstep();
        begun.times(along.raised(margin - self.length).scaled(-1.0 / fade).smoothstep())
    }

    /// How far aside the axis is, and how free of the pads.
    #[cfg_attr(optimised, inline(always))]
    pub fn axis<V: Real>(&self, along: Dual<V>) -> [Dual<V>; 2] {
        let freedom = self.between_ends(along, PAD, FREEING * self.length);
        let mut bends = along.scaled(0.0);
        // A short bend would tighten the hairpins that lie on it.
        let count = if self.profile.has_headwall() { 1 } else { BENDS.len() };
        for (index, &[periods, share]) in BENDS[..count].iter().enumerate() {
            let rate = periods * (1.0 + 0.6 * self.chances.get(2 + index)) / self.length;
            let wave = along.scaled(rate).raised(self.chances.get(5 + index)).wave();
            bends = bends.plus(wave.scaled(share * self.swing));
        }
        [bends.times(freedom), freedom]
    }

    /// For places that are `x` and `z` from its origin. `None` if it is too far from them all to shape them.
    #[cfg_attr(optimised, inline(always))]
    pub fn site<V: Real>(&self, x: V, z: V) -> Option<Siting<V>> {
        let Vec2 { x: east, y: south } = self.way;
        let (along, aside) = (x * east + z * south, z * east - x * south);
        let on_axis = along.within(0.0, self.length);
        let past = along - on_axis;
        if !(aside.abs() - self.swing).rsub(WIDEST).min(past.abs().rsub(WIDEST)).is_anywhere_positive() {
            return None;
        }
        let [axis, freedom] = self.axis(Dual::level(on_axis));
        let aside = aside - axis.value;
        let squared = aside * aside + past * past + 1.0;
        let distance = squared.sqrt();
        let outwards = [(past * east - aside * south) / distance, (past * south + aside * east) / distance];
        let clearance = distance - self.half_floor(on_axis, freedom.value);
        Some(Siting { clearance, squared, outwards, floor: self.profile.height(on_axis) + self.terrace(on_axis) })
    }

    /// From the axis to the edge of the flat floor, which holds the river and the road.
    #[cfg_attr(optimised, inline(always))]
    fn half_floor<V: Real>(&self, along: V, freedom: V) -> V {
        let beside =
            if self.has_road() { self.road_offset.abs() + 2.0 * ROAD_SWING } else { self.river.half_widths[1] + 22.0 };
        let ragged = Dual::level(along * (1.0 / 1700.0) + self.chances.get(0)).wave().value * 0.45 + 0.55;
        let hairpins = self.profile.hairpins(Dual::level(along)).value * (1.15 * HAIRPIN_SWING);
        let mut half = freedom * (ragged * self.spare + self.river.belt) + hairpins + beside;
        if self.river.is_lake == 1 {
            half = half + self.river.belt;
        }
        if self.has_road() {
            let at_pad = smoothstep((along.min(along.rsub(self.length)) - 0.4 * PAD) * (1.0 / PAD)).rsub(1.0);
            half = half.mix(half.at_least(JUNCTION_RADIUS), at_pad);
        }
        half
    }

    /// The part of its length that lies within `radius` of a place along each axis, if any does.
    pub fn part_near(&self, centre: I64Vec2, radius: f32) -> [f32; 2] {
        let (along, reach) = (self.locate(centre).x, radius * self.way.abs().element_sum());
        [along - reach, along + reach]
    }

    /// Whether its river or road can be within `radius` of a place.
    pub fn may_have_lines_near(&self, centre: I64Vec2, radius: f32) -> bool {
        let at = self.locate(centre);
        let reach = radius + JUNCTION_RADIUS + 2.0 * self.river.belt + self.river.half_widths[2];
        at.y.abs() < reach + self.swing && (-reach..self.length + reach).contains(&at.x)
    }
}
