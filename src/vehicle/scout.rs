//! A search for a way round what has held the autopilot up, which is plain data and goes on a little at each step.
//!
//! It is Dijkstra's algorithm on a small lattice, with Dial's buckets: costs are rounded to half spacings, so a
//! place needs only a byte, for the way that it was reached and the turn at which it is to be looked round from.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::bytes::{Codec, FARTHEST};
use crate::error::Error;
use crate::query::{Legs, RouteSettings};
use crate::terrain::Terrain;

/// Places along a side. The start lies this many from the middle, away from the target.
const SIDE: i32 = 56;
const OFFSET: f64 = 12.0;
/// Metres between the places of the first search. Each later one doubles that, three times over, and so sees further.
const FIRST_SPACING: f64 = 20.0;
/// Heights that one step may ask for before it stops. With water, each takes up to a microsecond.
const SAMPLES_PER_STEP: usize = 200;
/// A way must bring it this many spacings nearer.
const WORTHWHILE: f64 = 8.0;

/// On a steep slope, only the ways near the contour are gentle enough.
const WAYS: [[i32; 2]; 16] = [
    [1, 0],
    [0, 1],
    [-1, 0],
    [0, -1],
    [1, 1],
    [-1, 1],
    [-1, -1],
    [1, -1],
    [2, 1],
    [1, 2],
    [-1, 2],
    [-2, 1],
    [-2, -1],
    [-1, -2],
    [1, -2],
    [2, -1],
];
/// A place's high four bits: 0 before it is reached, then 1 more than its turn, and then this. Turns wrap round.
const DONE: u8 = 15;
const TURNS: u8 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scout {
    /// On the ground.
    from: DVec3,
    pub spacing: f64,
    start: IVec2,
    /// Row by row. The low four bits are the index of the way that led there.
    places: [u8; (SIDE * SIDE) as usize],
    turn: u8,
    /// The first of [`WAYS`] that is yet to be tried from the place in hand.
    next_way: u8,
    /// The place that is nearest to the target, of those that it has looked round from.
    best: IVec2,
}

fn slot(index: IVec2) -> usize {
    (index.y * SIDE + index.x) as usize
}

fn is_inside(index: IVec2) -> bool {
    index.min_element() >= 0 && index.max_element() < SIDE
}

impl Scout {
    pub fn new(from: DVec3, target: DVec2, attempt: u32) -> Self {
        let start = SIDE / 2 - ((target - from.xz()).normalize_or_zero() * OFFSET).as_ivec2();
        let mut places = [0; _];
        places[slot(start)] = 1 << 4;
        let spacing = FIRST_SPACING * f64::from(1 << (attempt % 4));
        Self { from, spacing, start, places, turn: 0, next_way: 0, best: start }
    }

    pub fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        codec.up_to("a search's start", &mut self.from, 2.0 * FARTHEST)?;
        codec.within("a search's spacing", &mut self.spacing, FIRST_SPACING..=8.0 * FIRST_SPACING)?;
        let mut indices = [&mut self.start, &mut self.best].into_iter().flat_map(|index| index.as_mut());
        indices.try_for_each(|index| codec.within("a search's place", index, 0..=SIDE - 1))?;
        codec.within("a search's turn", &mut self.turn, 0..=TURNS - 1)?;
        codec.any(&mut self.next_way)?;
        codec.any(&mut self.places)
    }

    fn place(&self, index: IVec2) -> DVec2 {
        self.from.xz() + (index - self.start).as_dvec2() * self.spacing
    }

    /// Searches on, and says whether it has finished.
    pub fn step(&mut self, terrain: &Terrain, target: DVec2) -> bool {
        let settings =
            RouteSettings { max_grade: 0.27, spacing: self.spacing, wading_depth: 0.35, ..Default::default() };
        let mut legs = Legs::new(terrain, &settings, 0.0);
        while legs.samples < SAMPLES_PER_STEP {
            let Some(index) = self.next_place() else { return true };
            if self.look_round(&mut legs, index)
                && self.place(index).distance(target) < self.place(self.best).distance(target)
            {
                self.best = index;
            }
            if self.place(self.best).distance(target) < self.spacing {
                return true;
            }
        }
        false
    }

    fn next_place(&mut self) -> Option<IVec2> {
        (0..TURNS).find_map(|_| {
            let found = self.places.iter().position(|place| place >> 4 == self.turn + 1);
            self.turn = (self.turn + u8::from(found.is_none())) % TURNS;
            found.map(|slot| IVec2::new(slot as i32 % SIDE, slot as i32 / SIDE))
        })
    }

    /// Reaches the neighbours that it can, and says whether it is done with the place and could drive there.
    fn look_round(&mut self, legs: &mut Legs<'_>, index: IVec2) -> bool {
        let is_start = index == self.start;
        let ground = legs.terrain.point_and_normal(self.place(index));
        legs.samples += 4;
        // A driver cannot follow a contour across a cliff.
        let gentle = ground.filter(|(_, normal)| normal.xz().length() < 2.0 * legs.settings.max_grade * normal.y);
        let Some(here) = is_start.then_some(self.from).or(gentle.map(|(point, _)| point)) else {
            self.places[slot(index)] |= DONE << 4;
            return false;
        };
        let ways = (0..)
            .zip(WAYS)
            .skip(std::mem::take(&mut self.next_way).into())
            .map(|(way, step)| (way, index + IVec2::from(step)));
        let is_new = |next: &IVec2| is_inside(*next) && self.places[slot(*next)] == 0;
        let ways: Vec<_> = ways.filter(|(_, next)| is_new(next)).collect();
        let points: Vec<_> = legs.ground(ways.iter().map(|&(_, next)| self.place(next))).collect();
        for ((way, next), point) in ways.into_iter().zip(points) {
            // It takes the place up again at the next step.
            if legs.samples >= SAMPLES_PER_STEP {
                self.next_way = way;
                return false;
            }
            if let Some(cost) = legs.even_cost(here, point).and_then(|_| legs.cost(here, point)) {
                let delay = ((2.0 * cost / self.spacing + 0.5) as u8).clamp(1, TURNS - 1);
                self.places[slot(next)] = ((self.turn + delay) % TURNS + 1) << 4 | way;
            }
        }
        self.places[slot(index)] |= DONE << 4;
        true
    }

    /// The way that it has found, from its end back to the place after the start. It is empty if that gets little nearer.
    pub fn way_back(&self, target: DVec2) -> impl Iterator<Item = DVec2> + Clone {
        let enough = (self.from.xz().distance(target) - WORTHWHILE * self.spacing).max(self.spacing);
        let end = Some(self.best).filter(|&best| self.place(best).distance(target) < enough);
        // Bytes from outside may have ways that leave the lattice, or go round and round.
        let before = |&index: &IVec2| {
            Some(index - IVec2::from(WAYS[usize::from(self.places[slot(index)] & 15)]))
                .filter(|&index| is_inside(index))
        };
        let way = std::iter::successors(end, before).take(self.places.len());
        way.take_while(|&index| index != self.start).map(|index| self.place(index))
    }
}
