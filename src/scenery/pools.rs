//! Water on ground that edits have dug, in a world with rivers.
//!
//! Unedited, water stands at the height of the valley's floor, and only channels and lakes are below that. Where an
//! edit lowers the ground, that height sinks with it. So dry land stays dry, and a river follows its new bed.
//!
//! A pit that cuts into water also gets a pool: one level, which water fills it to. That is the lowest at which it
//! could run out again. The pool spreads into earlier, dry pits that this one opens.
//!
//! ```text
//!   ──╮     ╭──────╮                   ╭──
//!     ╰─────╯      ╰~~~~~~~~~~~~~~~~~~~╯  ← the level of the river that it cuts into
//!    a dry crater    ╲___a pit__╱╲____╱
//! ```

use std::collections::HashSet;
use std::sync::atomic::AtomicU32;

use glam::{DVec2, I64Vec2, Vec3Swizzles};

use super::Scenery;
use crate::grid::{CORNERS, Grid};
use crate::source::edited::{Edited, Rectangle, Removal, Stroke, Tree, Zone, rectangle_around};
use crate::source::{Budget, Source, Survey};

/// Levels are kept on cells of at least this many metres, so that a pile of large pools is cheap to bake.
const CELL_SIZE: f64 = 4.0;
/// A current dies away where a pool is this many metres deeper than the river was.
const STILLING_DEPTH: f32 = 4.0;
/// Ground that has been raised by this many metres has buried any river.
const BURIED: f32 = 2.0;
/// No water is further than this many metres outside a shore. That of a ford reaches furthest.
const SHALLOWS: f32 = 8.0;
/// An edit is searched for water at no fewer samples than this. A large one has more, to bring them within the spacing.
const SAMPLES: [usize; 2] = [128, 4096];
const SAMPLE_SPACING: f64 = 32.0;
/// A pool spreads in steps of about so many metres, which double whenever it has taken this many.
const FIRST_STEP: f64 = 2.0;
const STEPS_TO_DOUBLE: usize = 4096;
/// Where it has spread to is kept in squares of so many steps.
const BLOCK: i64 = 8;

#[derive(Clone)]
pub(crate) struct Pools(Tree<Pool>);

#[derive(Clone)]
struct Pool {
    zone: Zone,
    /// In metres above the sea.
    level: f32,
}

impl Stroke for Pool {
    /// 0 is the sea, which is everywhere.
    type Value = f32;
    type Shared = [AtomicU32; 1];

    fn zone(&self) -> &Zone {
        &self.zone
    }

    fn apply(&self, place: DVec2, before: f32) -> f32 {
        if self.zone.gap(place, self.zone.reach()) <= self.zone.reach() { self.level } else { before }
    }
}

impl Pools {
    pub fn new(ground: &Grid) -> Self {
        Self(Tree::new(Grid::endless(ground.cell_size.x.max(CELL_SIZE))))
    }

    pub fn with_memory(&self, budget: Budget) -> Self {
        Self(self.0.with_memory(budget.piled_pools))
    }

    pub fn without(&self, removal: &Removal, budget: Budget) -> Self {
        let mut pools = self.with_memory(budget);
        pools.0.remove(removal, &|_, _| ());
        pools
    }

    fn level_at(&self, place: DVec2) -> f32 {
        let vertex = self.0.grid.in_cells(place).round().as_i64vec2();
        self.0.values(vertex, [vertex], || [0.0], &|_, _| ()).map_or(0.0, |[level]| level)
    }

    /// Moves the water of a survey of a place, where edits have lowered the ground by `dug` metres.
    #[inline]
    pub fn settle(&self, survey: &mut Survey, place: DVec2, dug: f32) {
        if dug > 0.0 {
            let sunk = survey.water - dug;
            // The limit keeps the water's surface whole where a pit fades into the land.
            survey.water = sunk.max(self.level_at(place).min(survey.water + dug));
            survey.flow *= (1.0 - (survey.water - sunk) / STILLING_DEPTH).max(0.0);
        } else if dug < -BURIED {
            survey.shore = Survey::NOWHERE.shore;
        }
    }

    /// A place goes by its nearest vertex, which is within this many metres.
    fn margin(&self) -> f64 {
        0.75 * self.0.grid.cell_size.x
    }

    fn insert(&mut self, zone: &Zone, level: f32) {
        let zone = zone.reaching(zone.reach() + self.margin());
        self.0.insert(Pool { zone, level }, &|_, _| ());
    }
}

/// An edit that is about to dig beside water.
pub(crate) struct Breach {
    zone: Zone,
    /// `None` if the zone is dry, though water is near.
    before: Option<Edited>,
    /// All over the zone.
    samples: Vec<Sample>,
}

/// A vertex as it was before any edit.
#[derive(Clone, Copy)]
struct Sample {
    vertex: I64Vec2,
    height: f32,
    survey: Survey,
}

/// A sample with edits. Heights are metres above the sea.
struct Sounding {
    ground: f32,
    water: f32,
    is_dug: bool,
}

impl Sounding {
    fn is_wet(&self) -> bool {
        self.ground < self.water
    }

    fn is_dug_below(&self, level: f32) -> bool {
        self.is_dug && self.ground < level
    }
}

impl Scenery {
    fn samples(&self, ground: &Edited, vertices: &[I64Vec2], surveys: Vec<Survey>) -> Vec<Sample> {
        let mut heights = vec![0.0; vertices.len()];
        ground.inner.vertices(vertices, &mut heights);
        let sample = |((&vertex, height), mut survey)| {
            self.network().inspect(|network| network.find_water_table(&mut survey, || height));
            Sample { vertex, height, survey }
        };
        vertices.iter().zip(heights).zip(surveys).map(sample).collect()
    }

    fn sound(&self, ground: &Edited, &Sample { vertex, height, mut survey }: &Sample) -> Sounding {
        let edited = ground.edit_vertex(vertex, height);
        self.pools.settle(&mut survey, ground.grid().position(vertex), height - edited);
        let sea_level = self.network().map_or(0.0, |network| network.sea_level() as f32);
        Sounding { ground: edited - sea_level, water: survey.water, is_dug: edited < height }
    }

    /// `None` if there is no river, lake or pool in or beside the zone.
    pub fn breach(&self, ground: &Edited, zone: Zone) -> Option<Breach> {
        let geography = self.geography.as_ref().filter(|geography| geography.network.is_some())?;
        let [min, max] = zone.bounds;
        let has_pools = self.pools.0.may_touch(zone.bounds);
        // A lake's shore counts along its radius, which is up to twice the shortest way.
        if !has_pools && f64::from(geography.survey(min.midpoint(max)).shore - SHALLOWS) > min.distance(max) {
            return None;
        }
        let vertices = samples_of(ground.grid(), &zone);
        let surveys = geography.survey_vertices(&vertices);
        if !has_pools && surveys.iter().all(|survey| survey.shore >= SHALLOWS) {
            return None;
        }
        let samples = self.samples(ground, &vertices, surveys);
        let is_wet = samples.iter().any(|sample| self.sound(ground, sample).is_wet());
        Some(Breach { zone, before: is_wet.then(|| ground.clone()), samples })
    }

    /// Lets the water in, now that the edit has dug. Returns where that makes a difference.
    pub fn flood(&mut self, ground: &Edited, Breach { zone, before, samples }: Breach) -> Option<Zone> {
        let (geography, before) = self.geography.as_ref().zip(before)?;
        let soundings = |sample: &Sample| [&before, ground].map(|ground| self.sound(ground, sample));
        let changes: Vec<_> = samples.iter().map(|sample| (sample, soundings(sample))).collect();
        let inlets = changes.iter().filter(|(_, [old, new])| old.is_wet() && new.is_dug_below(old.water));
        let inlet = inlets.map(|(_, [old, _])| old.water).reduce(f32::min)?;
        // No land outside a channel is below its valley's floor, so water that is no higher than that stays in.
        let basin = changes.iter().filter(|(_, [_, new])| new.is_dug_below(inlet));
        let mut level = basin.map(|(sample, _)| sample.survey.water).fold(inlet, f32::min);

        let opens = |[old, new]: &[Sounding; 2], level: f32| old.is_dug && !old.is_wet() && new.is_dug_below(level);
        let mouths = changes.iter().filter(|(_, change)| opens(change, level)).map(|(sample, _)| sample.vertex);
        let blocks = spread(ground.grid(), mouths.collect(), |vertices| {
            let mut flooded = self.samples(ground, vertices, geography.survey_vertices(vertices));
            flooded.retain(|sample| opens(&soundings(sample), level));
            level = flooded.iter().map(|sample| sample.survey.water).fold(level, f32::min);
            flooded.iter().map(|sample| sample.vertex).collect()
        });

        let zones: Vec<_> = blocks.into_iter().map(Zone::rectangle).chain([zone]).collect();
        zones.iter().for_each(|zone| self.pools.insert(zone, level));
        let whole = match &zones[..] {
            [zone] => zone.clone(),
            _ => Zone::rectangle(zones.iter().map(|zone| zone.bounds).reduce(rectangle_around)?),
        };
        Some(whole.reaching(whole.reach() + 2.0 * self.pools.margin()))
    }
}

/// The middles of a quadtree's squares over a zone, and the line of a path, which may be narrower than those.
fn samples_of(grid: &Grid, zone: &Zone) -> Vec<I64Vec2> {
    let [first, last] = zone.bounds.map(|corner| grid.nearest_cell(corner));
    let mut side = ((last - first).max_element() as u64 + 1).next_power_of_two() as i64;
    let mut squares = vec![first];
    let is_coarse = |side: i64| side as f64 * grid.cell_size.x > SAMPLE_SPACING;
    while side > 1 && squares.len() < SAMPLES[usize::from(is_coarse(side))] {
        side /= 2;
        let quarters = squares.into_iter().flat_map(|square| CORNERS.map(|corner| square + corner * side));
        squares = quarters
            .filter(|&square| zone.gaps([square, square + side].map(|at| grid.position(at))).is_some())
            .collect();
    }
    let joints = zone.path().map_or(&[][..], |(ribbon, _)| &ribbon.joints);
    let line =
        joints.iter().step_by(joints.len() / SAMPLES[1] + 1).map(|joint| grid.nearest_cell(zone.centre + joint.xz()));
    let is_inside = |vertex: &I64Vec2| zone.gap(grid.position(*vertex), zone.reach()) <= zone.reach();
    squares
        .into_iter()
        .map(|square| square + side / 2)
        .filter(is_inside)
        .chain(line)
        .filter(|&at| grid.has_vertex(at))
        .collect()
}

/// Rectangles that cover the flooded ground that is joined to some mouths. `flooded` picks that out of some vertices.
fn spread(grid: &Grid, mut front: Vec<I64Vec2>, mut flooded: impl FnMut(&[I64Vec2]) -> Vec<I64Vec2>) -> Vec<Rectangle> {
    let mut step = (FIRST_STEP / grid.cell_size.x).ceil() as i64;
    let mut taken = 0;
    let mut tried = HashSet::new();
    let mut covered = HashSet::new();
    let mut blocks = Vec::new();
    while !front.is_empty() {
        let mut next = Vec::new();
        for vertex in front {
            let block = vertex.div_euclid(I64Vec2::splat(BLOCK * step)) * BLOCK * step;
            if covered.insert((block, step)) {
                blocks.push([block - step, block + (BLOCK + 1) * step].map(|corner| grid.position(corner)));
            }
            let centre = vertex.div_euclid(I64Vec2::splat(step));
            let around = crate::grid::cells_between(centre - 1, centre + 1).map(|other| other * step);
            next.extend(around.filter(|&other| tried.insert(other) && grid.has_vertex(other)));
        }
        taken += next.len();
        if taken > STEPS_TO_DOUBLE {
            taken = 0;
            step *= 2;
        }
        front = flooded(&next);
    }
    blocks
}
