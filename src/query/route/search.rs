//! A* over a lattice that is anchored at the start.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::{DVec2, DVec3, I64Vec2, IVec2, Vec3Swizzles};

use super::legs::Legs;
use crate::error::Error;
use crate::grid::cells_between;

/// The longest step along an axis, in spacings.
const REACH: i64 = 3;
/// A right angle costs this many spacings.
const TURN_COST: f64 = 3.0;
/// It overrates what is left by this much. The route may cost that much more than the best, and far fewer
/// places are tried.
const HASTE: f64 = 1.3;

/// A place where the route may turn.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: DVec3,
    /// From the start, in metres of level ground.
    pub cost: f64,
    index: IVec2,
    previous: u32,
    is_settled: bool,
}

/// The corners of a route, from the start to the goal. An error calls the start by its name.
pub(super) fn corners(legs: &mut Legs<'_>, [start, goal]: [DVec3; 2], start_name: &str) -> Result<Vec<Corner>, Error> {
    let spacing = legs.settings.spacing;
    let max_grade = legs.settings.max_grade;
    let max_places = legs.settings.max_places;
    let left = |point: DVec3| point.xz().distance(goal.xz()).max((point.y - goal.y).abs() / max_grade);
    let give_up = |message: String| Err(Error::NoRoute { message });
    if left(start) > max_places as f64 * spacing {
        return give_up(format!(
            "the ends are more than max_places × spacing = {} m apart at this grade",
            max_places as f64 * spacing
        ));
    }
    let is_new_direction = |step: &I64Vec2| [2, 3].iter().all(|&factor| *step % factor != I64Vec2::ZERO);
    let steps = cells_between(I64Vec2::splat(-REACH), I64Vec2::splat(REACH)).filter(is_new_direction);
    let steps: Vec<_> = steps.map(|step| step.as_ivec2()).collect();

    let mut corners = vec![Corner { point: start, cost: 0.0, index: IVec2::ZERO, previous: 0, is_settled: false }];
    let mut known = HashMap::from([(IVec2::ZERO, 0)]);
    // Positive numbers are in the order of their bits. Ties go to the corner that was found first.
    let mut open = BinaryHeap::from([Reverse((0_u64, 0_u32))]);
    let mut indices = Vec::new();
    let mut points = Vec::new();
    while let Some(Reverse((_, number))) = open.pop() {
        let here = corners[number as usize];
        if std::mem::replace(&mut corners[number as usize].is_settled, true) {
            continue;
        }
        if here.point.xz().distance(goal.xz()) <= REACH as f64 * spacing
            && let Some(cost) = legs.cost(here.point, goal)
        {
            return Ok(traced(&corners, Corner { point: goal, cost: here.cost + cost, previous: number, ..here }));
        }
        if corners.len() > max_places {
            return give_up(format!("none of {max_places} places (max_places) led from one end to the other"));
        }
        let heading = (here.point - corners[here.previous as usize].point).xz().normalize_or_zero();
        let turn_cost = |to: DVec3| {
            let straightness = heading.dot((to - here.point).xz().normalize_or_zero());
            if heading == DVec2::ZERO { 0.0 } else { TURN_COST * spacing * (1.0 - straightness).max(0.0) }
        };
        indices.clear();
        let around = steps.iter().map(|step| (here.index + step, known.get(&(here.index + step)).copied()));
        indices.extend(around.filter(|(_, old)| old.is_none_or(|old: u32| !corners[old as usize].is_settled)));
        points.clear();
        points.extend(legs.ground(indices.iter().map(|(index, _)| start.xz() + index.as_dvec2() * spacing)));
        for (&(index, old), &point) in indices.iter().zip(&points) {
            let so_far = here.cost + turn_cost(point);
            let to_beat = old.map_or(f64::INFINITY, |old| corners[old as usize].cost);
            let improved = |cost: Option<f64>| cost.map(|cost| so_far + cost).filter(|&cost| cost < to_beat);
            let Some(cost) =
                improved(legs.even_cost(here.point, point)).and_then(|_| improved(legs.cost(here.point, point)))
            else {
                continue;
            };
            let corner = Corner { point, cost, index, previous: number, is_settled: false };
            let next = *known.entry(index).or_insert(corners.len() as u32);
            match corners.get_mut(next as usize) {
                Some(old) => *old = corner,
                None => corners.push(corner),
            }
            open.push(Reverse(((cost + HASTE * left(point)).to_bits(), next)));
        }
    }
    give_up(format!("slopes over max_grade, water or holes close in the {start_name}"))
}

fn traced(corners: &[Corner], last: Corner) -> Vec<Corner> {
    let mut route = vec![last, corners[last.previous as usize]];
    while let Some(corner) = route.last().filter(|corner| corner.index != IVec2::ZERO) {
        route.push(corners[corner.previous as usize]);
    }
    route.reverse();
    route
}
