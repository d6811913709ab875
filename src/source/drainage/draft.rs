//! The four steps that make a tile's [`Channels`], eight cells of a row at a time.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use glam::{I64Vec2, IVec2};

use super::Shape;
use super::chance;
use super::channels::{Channels, FINEST, OUTLET, SIDE, SPRING, Tile, sources_of, step_of};
use super::valley::Valley;
use crate::grid::Cells;
use crate::inner_loop::set_bits;
use crate::source::kernel::dual::Dual;
use crate::source::kernel::lanes::{Real, select};

/// The slopes of one grid. They are those of land with an uplift of 1, but for `bearable`.
struct Slopes {
    /// From a spring to the plane through the nodes around it.
    rise: f32,
    /// The most between any two nodes, and what is added to that whatever the uplift.
    steepest: f32,
    bearable: f32,
    /// How far the uplift moves from beside the main valleys to the land between them.
    contrast: f32,
    /// How far it moves by chance.
    variety: f32,
}

/// From the finest grid up. Long channels are gentle and short ones steep, which is what makes valleys.
const GRIDS: [Slopes; 6] = [
    Slopes { rise: 0.25, steepest: 0.55, bearable: 0.14, contrast: 0.0, variety: 0.0 },
    Slopes { rise: 0.7, steepest: 0.58, bearable: 0.1, contrast: 0.0, variety: 0.0 },
    Slopes { rise: 1.5, steepest: 0.6, bearable: 0.07, contrast: 0.0, variety: 0.0 },
    Slopes { rise: 1.5, steepest: 0.38, bearable: 0.045, contrast: 0.2, variety: 0.12 },
    Slopes { rise: 0.7, steepest: 0.22, bearable: 0.03, contrast: 0.42, variety: 0.36 },
    Slopes { rise: 0.25, steepest: 0.14, bearable: 0.03, contrast: 0.0, variety: 0.62 },
];
/// The least slope from a spring.
const GENTLEST: f32 = 0.0015;
/// The share of a cell's side that a spring may lie in. With much less, divides keep to the cells' borders.
const JITTER: f32 = 0.86;
/// How far a link strays from its line, as a share of its length.
const WANDER: f32 = 0.06;
/// How far a young channel sags below its line. It is steepest at its head.
const SAG: f32 = 0.9;
/// No node is nearer to its cell's border.
const INSET: f32 = 0.02;
/// The height of a node that is not there yet.
const EMPTY: f32 = 1e9;
/// The cells along a side, and in all.
const WIDE: usize = SIDE + 4;
const CELLS: usize = WIDE * WIDE;

/// A window with two more cells all round.
pub struct Draft {
    tile: Tile,
    /// Those that are wanted.
    cells: Cells,
    x: [f32; CELLS],
    z: [f32; CELLS],
    height: [f32; CELLS],
    way: [f32; CELLS],
    /// 1 where a main valley runs.
    is_valley: [f32; CELLS],
}

/// A node for each lane. Its place counts in cells from the corner of a cell of the coarser grid.
#[derive(Clone, Copy)]
struct Nodes<V> {
    x: V,
    z: V,
    height: V,
}

impl<V: Real> Nodes<V> {
    /// Which cells they are in, as one number whose differences are ways.
    #[cfg_attr(optimised, inline(always))]
    fn cell(self) -> V {
        self.z.floor() * 3.0 + self.x.floor()
    }
}

#[cfg_attr(optimised, inline(always))]
fn lanes<S: Simd>(simd: S, values: &[f32], first: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &values[first..first + 8])
}

/// Runs a block for each way to a neighbour, with that as a constant.
macro_rules! for_each_way {
    ($way:ident => $body:block) => {
        for_each_way!($way => $body, 0 1 2 3 5 6 7 8)
    };
    ($way:ident => $body:block, $($value:literal)*) => {
        $({
            let $way: u8 = $value;
            $body
        })*
    };
}

impl Draft {
    #[inline(always)]
    pub fn new(tile: Tile, cells: Cells) -> Self {
        Self { tile, cells, x: [0.5; _], z: [0.5; _], height: [EMPTY; _], way: [OUTLET.into(); _], is_valley: [0.0; _] }
    }

    fn slopes(&self) -> &'static Slopes {
        &GRIDS[(self.tile.shift - FINEST) as usize]
    }

    /// The rows of the window that have the wanted cells, and so many more on each side.
    fn rows(&self, more: i64) -> RangeInclusive<usize> {
        let first = self.tile.first().y;
        (self.cells.first.y - more - first) as usize..=(self.cells.last.y + more - first) as usize
    }

    /// `None` outside it. `cell` counts from its first.
    fn place(cell: IVec2) -> Option<usize> {
        let cell = cell.as_uvec2().as_usizevec2();
        (cell.max_element() < WIDE).then(|| cell.y * WIDE + cell.x)
    }

    /// Where two channels share a cell the lower has it, so that the other still falls.
    #[inline(always)]
    fn put(&mut self, place: usize, [x, z, height, way]: [f32; 4]) {
        if height < self.height[place] {
            (self.x[place], self.z[place], self.height[place], self.way[place]) = (x, z, height, way);
        }
    }

    pub fn add_sea(&mut self, cell: I64Vec2, height: f32) {
        if let Some(place) = Self::place((cell - self.tile.first() + 2).as_ivec2()) {
            self.height[place] = height;
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn split_links<S: Simd>(&mut self, simd: S, shape: &Shape, parent: &Channels) {
        let (first, corner) = (self.tile.parent().first(), self.tile.corner_in_parent());
        let sources = sources_of(self.cells);
        let key = (shape.keys[1] as u32).wrapping_mul(2 * self.tile.shift + 1);
        // The links of all the rows are taken in one run, so that no lane is idle.
        let mut cells =
            crate::grid::cells_between(sources.first - first, sources.last - first).map(|cell| cell.as_ivec2());
        loop {
            let mut gathered = [[0.0; 8]; 11];
            let mut names = [0; 8];
            let mut count = 0;
            for cell in cells.by_ref().take(8) {
                let way = parent.way[cell.y as usize % SIDE][cell.x as usize % SIDE];
                let step = step_of(way);
                for (end, cell) in [cell, cell + step].into_iter().enumerate() {
                    let (column, row) = (cell.x as usize % SIDE, cell.y as usize % SIDE);
                    gathered[3 * end][count] = parent.x[row][column];
                    gathered[3 * end + 1][count] = parent.z[row][column];
                    gathered[3 * end + 2][count] = parent.height[row][column];
                }
                let origin = 2 * (cell - corner);
                for (index, value) in
                    [step.x, step.y, (way / SPRING).into(), origin.x, origin.y].into_iter().enumerate()
                {
                    gathered[6 + index][count] = value as f32;
                }
                names[count] = chance::name_of(first + cell.as_i64vec2());
                count += 1;
            }
            if count == 0 {
                return;
            }
            let mut values = [f32x8::splat(simd, 0.0); 11];
            for (value, gathered) in values.iter_mut().zip(gathered) {
                *value = f32x8::load_array(simd, gathered);
            }
            let [x, z, height, end_x, end_z, end_height, step_x, step_z, is_young, origin_x, origin_z] = values;
            let from = Nodes { x: x * 2.0, z: z * 2.0, height };
            let to = Nodes { x: (end_x + step_x) * 2.0, z: (end_z + step_z) * 2.0, height: end_height };
            let chances = chance::in_lanes(key, u32x8::load_array(simd, names));
            let exit = beside_border([from, to], [step_x, step_z], is_young, chances, 0);
            let entry = beside_border([from, to], [step_x, step_z], is_young, chances, 1);

            // A node that falls in the cell of its link's end is left out.
            let is_link = Real::abs(step_x) + Real::abs(step_z);
            let has_exit = Real::min(is_link, Real::abs(exit.cell() - from.cell()));
            let has_entry = Real::min(is_link, Real::abs(entry.cell() - to.cell()));
            let next = select(is_link, select(has_exit, exit.cell(), entry.cell()), from.cell());
            for (nodes, is_there, next) in
                [(from, x.constant(1.0), next), (exit, has_exit, entry.cell()), (entry, has_entry, to.cell())]
            {
                let (column, row) = (Real::floor(nodes.x), Real::floor(nodes.z));
                let (x, z) =
                    ((nodes.x - column).within(INSET, 1.0 - INSET), (nodes.z - row).within(INSET, 1.0 - INSET));
                let (column, row) = (column + origin_x, row + origin_z);
                let is_inside = Real::min(Real::min(column, row) + 1.0, column.max(row).rsub(WIDE as f32));
                let places = (row * WIDE as f32 + column).to_signed();
                let way = next - nodes.cell() + f32::from(OUTLET);
                for k in set_bits(Real::min(is_inside, is_there).simd_gt(0.0).to_bitmask() & ((1 << count) - 1))
                    .map(|k| k % 8)
                {
                    self.put(places[k] as usize, [x[k], z[k], nodes.height[k], way[k]]);
                }
            }
        }
    }

    /// The samples of a finer grid include those of a coarser, so its outlets are no higher.
    #[cfg_attr(optimised, inline(always))]
    fn add_valley<S: Simd>(&mut self, simd: S, valley: &Valley, [from, to]: [f32; 2]) {
        let tile = self.tile;
        let size = (1 << tile.shift) as f32;
        let step = size / 2.0;
        let corner = ((valley.origin >> tile.shift) - (tile.first() - 2)).as_ivec2();
        let origin = (valley.origin & ((1 << tile.shift) - 1)).as_vec2();
        let last = (to.min(valley.length) / step + 1.0) as i32;
        for base in ((from / step).max(0.0) as i32..=last).step_by(8) {
            let along = (f32x8::from_fn(simd, |lane| (base + lane as i32) as f32) * step).at_most(valley.length);
            let aside = valley.axis(Dual::level(along))[0].value;
            let x = (along * valley.way.x - aside * valley.way.y + origin.x) * (1.0 / size);
            let z = (along * valley.way.y + aside * valley.way.x + origin.y) * (1.0 / size);
            let (column, row, floor) = (Real::floor(x), Real::floor(z), valley.profile.height(along));
            let (x, z) = ((x - column).within(INSET, 1.0 - INSET), (z - row).within(INSET, 1.0 - INSET));
            let (column, row) = (column.to_signed(), row.to_signed());
            for k in 0..((last - base + 1) as usize).min(8) {
                let Some(place) = Self::place(corner + IVec2::new(column[k] as i32, row[k] as i32)) else { continue };
                if std::mem::replace(&mut self.is_valley[place], 1.0) == 0.0 {
                    self.height[place] = EMPTY;
                }
                self.put(place, [x[k], z[k], floor[k], OUTLET.into()]);
            }
        }
    }

    /// The neighbours of eight cells, from (`x`, `z`) in each.
    #[cfg_attr(optimised, inline(always))]
    fn neighbours<S: Simd>(&self, first: usize, way: u8, x: f32x8<S>, z: f32x8<S>) -> Nodes<f32x8<S>> {
        let step = step_of(way);
        let place = first.wrapping_add_signed((step.y * WIDE as i32 + step.x) as isize);
        Nodes {
            x: lanes(x.simd, &self.x, place) - (x - step.x as f32),
            z: lanes(x.simd, &self.z, place) - (z - step.y as f32),
            height: lanes(x.simd, &self.height, place),
        }
    }

    /// The most that the ground can rise in a cell.
    #[cfg_attr(optimised, inline(always))]
    fn steepest<V: Real>(&self, uplift: V) -> V {
        (uplift * self.slopes().steepest + self.slopes().bearable) * (1 << self.tile.shift) as f32
    }

    /// Writes eight cells of the window, with a spring in each that is empty. One that has nothing around it keeps the
    /// height in `out`.
    #[cfg_attr(optimised, inline(always))]
    fn add_springs<S: Simd>(&self, simd: S, shape: &Shape, [column, row]: [usize; 2], out: &mut Channels) {
        let (tile, own) = (self.tile, place_of(column, row));
        let size = (1 << tile.shift) as f32;
        let grid = tile.shift - FINEST;
        let first = tile.first() + I64Vec2::new(column as i64, row as i64);
        let names = u32x8::from_fn(simd, |lane| chance::name_of(first + I64Vec2::X * lane as i64));
        let [x, z, luck, wobble]: [f32x8<S>; 4] =
            chance::in_lanes((shape.keys[2] as u32).wrapping_mul(2 * tile.shift + 1), names);
        let (x, z) = ((x - 0.5) * JITTER + 0.5, (z - 0.5) * JITTER + 0.5);
        // Hard rock stands up here and there, and the land lies back beside some main valleys. High ranges vary less.
        let uplift = lanes(simd, &out.uplift[row], column);
        let freedom = (uplift * 0.85).rsub(1.0).at_least(0.22);
        let hardness = (wobble * wobble * wobble * 4.0 - 1.0) * self.slopes().variety;
        let setback = (lanes(simd, &self.is_valley, own) * (luck * 1.8 + 0.2)).rsub(0.35) * self.slopes().contrast;
        let uplift = uplift * (hardness * freedom + 1.0) * (setback * freedom + 1.0);
        let steepest = self.steepest(uplift) * (luck * 0.2 + 0.9);

        let mut plane = Plane::level(lanes(simd, &out.height[row], column));
        let (mut nearest, mut lowest, mut highest) = (x.constant(2.0), x.constant(EMPTY), x.constant(shape.ceiling));
        for_each_way!(way => {
            let Nodes { x: east, z: south, height } = self.neighbours(own, way, x, z);
            let squared = east * east + south * south;
            let (distance, is_there) = (Real::sqrt(squared), height.rsub(EMPTY));
            plane.add([east, south], height, select(is_there, x.constant(1.0) / squared, x.constant(0.0)));
            nearest = Real::min(nearest, select(is_there, distance, nearest));
            lowest = Real::min(lowest, height);
            highest = Real::min(highest, height + distance * steepest);
        });
        // Low hills are rounded: their springs are not as steep as the ground could bear, least of all the finest.
        let vigour = (uplift * 0.8 + 0.3).at_most(1.0);
        let vigour = if grid < 2 { (vigour * vigour) * (vigour * vigour) } else { vigour * 0.5 + 0.5 };
        let rise = nearest * uplift * vigour * (self.slopes().rise * size);
        let lowest = select(lowest.rsub(EMPTY), lowest + rise * 0.3 + nearest * (GENTLEST * size), x.constant(-EMPTY));
        let spring = Real::min((plane.height() + rise).max(lowest), highest);
        let is_there = lanes(simd, &self.height, own).rsub(EMPTY);
        let columns = column..column + 8;
        select(is_there, lanes(simd, &self.x, own), x).store_slice(&mut out.x[row][columns.clone()]);
        select(is_there, lanes(simd, &self.z, own), z).store_slice(&mut out.z[row][columns.clone()]);
        select(is_there, lanes(simd, &self.height, own), spring).store_slice(&mut out.height[row][columns.clone()]);
        uplift.store_slice(&mut out.uplift[row][columns]);
    }

    /// Gives the springs of eight cells their ways down, and lets their nodes slump, which moves divides. An outlet stays.
    #[cfg_attr(optimised, inline(always))]
    fn settle<S: Simd>(&self, simd: S, [column, row]: [usize; 2], out: &mut Channels) {
        let own = place_of(column, row);
        let (x, z, own_height) = (lanes(simd, &self.x, own), lanes(simd, &self.z, own), lanes(simd, &self.height, own));
        let (mut fall, mut new_way, mut run) = (x.constant(0.0), x.constant(OUTLET.into()), x.constant(0.0));
        for_each_way!(way => {
            let Nodes { x: east, z: south, height } = self.neighbours(own, way, x, z);
            let distance = Real::sqrt(east * east + south * south);
            let slope = (own_height - height) / distance;
            new_way = select(slope - fall, x.constant(f32::from(way | SPRING)), new_way);
            run = select(slope - fall, distance, run);
            fall = fall.max(slope);
        });
        let way = lanes(simd, &self.way, own);
        let excess = (fall - self.steepest(lanes(simd, &out.uplift[row], column))).at_least(0.0) * run;
        let slump = select(Real::abs(way - f32::from(OUTLET)), excess, x.constant(0.0));
        (own_height - slump).store_slice(&mut out.height[row][column..column + 8]);
        let way = select(slump.max(-way), new_way, way).to_signed();
        for lane in 0..8 {
            out.way[row][column + lane] = way[lane] as u8;
        }
    }

    pub fn finish(&mut self, shape: &Shape, valleys: &[Valley], out: &mut Channels) {
        let ends = [self.cells.first - 2, self.cells.last + 3].map(|cell| cell << self.tile.shift);
        let (centre, radius) = ((ends[0] + ends[1]) / 2, (ends[1] - ends[0]).max_element() as f32 / 2.0);
        dispatch!(shape.level, simd => {
            for valley in valleys {
                if valley.is_near(centre, radius) {
                    self.add_valley(simd, valley, valley.part_near(centre, radius));
                }
            }
            for half in 2 * self.rows(1).start()..2 * (self.rows(1).end() + 1) {
                self.add_springs(simd, shape, [half % 2 * 8, half / 2], out);
            }
            for row in self.rows(1) {
                let own = place_of(0, row)..place_of(SIDE, row);
                // A spring has no way yet.
                for first in own.clone().step_by(8) {
                    let way = lanes(simd, &self.way, first);
                    select(lanes(simd, &self.height, first).rsub(EMPTY), way, way.constant(-1.0)).store_slice(&mut self.way[first..first + 8]);
                }
                self.x[own.clone()].copy_from_slice(&out.x[row]);
                self.z[own.clone()].copy_from_slice(&out.z[row]);
                self.height[own].copy_from_slice(&out.height[row]);
            }
            for half in 2 * self.rows(0).start()..2 * (self.rows(0).end() + 1) {
                self.settle(simd, [half % 2 * 8, half / 2], out);
            }
        });
    }
}

/// The place in a draft of a cell of the window.
#[inline(always)]
fn place_of(column: usize, row: usize) -> usize {
    (row.min(SIDE - 1) + 2) * WIDE + column.min(SIDE) + 2
}

/// The nodes that some links gain on one `side` of their borders: 0 before, and 1 after.
#[cfg_attr(optimised, inline(always))]
fn beside_border<V: Real>(
    [from, to]: [Nodes<V>; 2],
    [step_x, step_z]: [V; 2],
    is_young: V,
    chances: [V; 4],
    side: usize,
) -> Nodes<V> {
    let (run_x, run_z) = (to.x - from.x, to.z - from.z);
    let (middle_x, middle_z) = (step_x * (side as f32 + 0.5) + 1.0, step_z * (side as f32 + 0.5) + 1.0);
    // Along an axis that the link does not cross, the node may be in either of the finer cells.
    let (across_x, across_z) = (run_x * step_x.abs(), run_z * step_z.abs());
    let (room_x, room_z) = ((step_x.abs() * 0.5).rsub(0.9), (step_z.abs() * 0.5).rsub(0.9));
    let share = ((middle_x - from.x) * across_x + (middle_z - from.z) * across_z)
        / (across_x * across_x + across_z * across_z + 1e-6);
    let share = share.within(0.1 + 0.4 * side as f32, 0.5 + 0.4 * side as f32);
    let wander = (chances[0] * 2.0 + chances[1 + side] * 1.2 - 1.6) * WANDER;
    let (x, z) =
        (from.x + run_x * share - run_z * wander - middle_x, from.z + run_z * share + run_x * wander - middle_z);
    let fallen = share + share * share.rsub(1.0) * is_young * SAG;
    Nodes {
        x: middle_x - (-x.min(room_x)).min(room_x),
        z: middle_z - (-z.min(room_z)).min(room_z),
        height: from.height.mix(to.height, fallen),
    }
}

/// How firmly a plane is held level, in square cells.
const STIFFNESS: f32 = 0.1;

/// The plane that best fits some weighted heights around a place. It is held level where they leave its slope open.
struct Plane<V> {
    /// Heights count from here.
    base: V,
    /// Weighted sums of 1, x, z, x², xz and z², and of the height times 1, x and z.
    moments: [V; 6],
    heights: [V; 3],
}

impl<V: Real> Plane<V> {
    /// With nothing added, it has this height.
    #[cfg_attr(optimised, inline(always))]
    fn level(base: V) -> Self {
        let zero = base.constant(0.0);
        Self { base, moments: [base.constant(1e-9), zero, zero, zero, zero, zero], heights: [zero; 3] }
    }

    #[cfg_attr(optimised, inline(always))]
    fn add(&mut self, [x, z]: [V; 2], height: V, weight: V) {
        let (weighted_x, weighted_z, height) = (weight * x, weight * z, height - self.base);
        let terms = [weight, weighted_x, weighted_z, weighted_x * x, weighted_x * z, weighted_z * z];
        for (sum, &term) in self.moments.iter_mut().zip(&terms) {
            *sum = *sum + term;
        }
        for (sum, &term) in self.heights.iter_mut().zip(&terms) {
            *sum = *sum + term * height;
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn height(&self) -> V {
        let per_weight = self.base.constant(1.0) / self.moments[0];
        let (x, z, mean) = (self.moments[1] * per_weight, self.moments[2] * per_weight, self.heights[0] * per_weight);
        let xx = self.moments[3] * per_weight - x * x + STIFFNESS;
        let xz = self.moments[4] * per_weight - x * z;
        let zz = self.moments[5] * per_weight - z * z + STIFFNESS;
        let (along_x, along_z) = (self.heights[1] * per_weight - x * mean, self.heights[2] * per_weight - z * mean);
        self.base + mean - (x * (zz * along_x - xz * along_z) + z * (xx * along_z - xz * along_x)) / (xx * zz - xz * xz)
    }
}
