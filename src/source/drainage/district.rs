//! A tile's channels with the main valleys near it, and the control points that the finest tiles give.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use glam::{I64Vec2, Vec2};

use super::channels::{COARSEST, Channels, FINEST, SIDE, TILE_SHIFT, Tile, Window, sources_of, upsample};
use super::control::step;
use super::cuts::{BANK, DEEPEST};
use super::hillslopes::Hillslopes;
use super::memory::Memory;
use super::plan::Plan;
use super::valley::Valley;
use super::{BATCH, Shape, detail};
use crate::source::kernel::dual::{Dual, smoothstep};
use crate::source::kernel::lanes::{Real, select};
use crate::source::kernel::{Base, Exposure, Site};
use crate::source::spline::OVERSHOOT;

/// The tiles that are made straight from a plan. They are remembered, and so are the finest.
pub const PLANNED: u32 = FINEST + 2;
/// The most valleys near one of those, which is twice the most that are seen, and near the coarsest tile above it.
const VALLEYS: [usize; 2] = [16, 144];
/// Metres that noise moves a place by, so that the finest channels are not straight. With more, a point beside a
/// district would read past its window.
const WARP: f32 = 47.0;
/// Layers fade in over so many metres from the edge of a valley's floor.
const LAYERS_FADE: f32 = 150.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct District {
    channels: Channels,
    /// At the corners of the cells of the planned tile that it lies in, and of one more all round.
    exposures: [[Exposure; 11]; 11],
    count: u32,
    valleys: [Valley; VALLEYS[0]],
}

/// Metres from a tile's centre to the last cell that its draft reads.
fn radius_of(tile: Tile) -> f32 {
    ((SIDE / 2 + 1) << tile.shift) as f32
}

impl District {
    /// The bytes before its valleys.
    pub const FIXED_BYTES: usize = std::mem::offset_of!(Self, valleys);

    pub fn valleys(&self) -> &[Valley] {
        &self.valleys[..(self.count as usize).min(VALLEYS[0])]
    }

    /// The bytes that are in use, once its count has been read.
    pub fn bytes(&self) -> usize {
        Self::FIXED_BYTES + size_of_val(self.valleys())
    }

    /// For a planned tile.
    pub fn load(&mut self, shape: &Shape, memory: &Memory, tile: Tile) {
        if !memory.read_district(tile, self) {
            self.plan(shape, tile);
            memory.keep_district(tile, self);
        }
    }

    fn refine(&mut self, shape: &Shape, tile: Tile, parent: &Self) {
        self.exposures = parent.exposures;
        self.keep_valleys(tile, parent.valleys());
        self.channels.refine(shape, tile, tile.cells(), &parent.channels, &self.valleys[..self.count as usize]);
    }

    fn keep_valleys(&mut self, tile: Tile, valleys: &[Valley]) {
        let near = valleys.iter().filter(|valley| valley.is_near(tile.centre(), radius_of(tile)));
        self.count = self.valleys.iter_mut().zip(near).map(|(kept, valley)| *kept = *valley).count() as u32;
    }

    /// Of each coarser grid, it makes only the cells that this tile depends on.
    #[inline(never)]
    fn plan(&mut self, shape: &Shape, tile: Tile) {
        let mut chain = [(tile, tile.cells()); (COARSEST - PLANNED + 1) as usize];
        for index in 1..chain.len() {
            chain[index] = (chain[index - 1].0.parent(), sources_of(chain[index - 1].1));
        }
        let (root, cells) = chain[chain.len() - 1];
        let ends = [cells.first - 2, cells.last + 3].map(|cell| (cell << COARSEST) - tile.centre());
        let radius = ends[0].abs().max(ends[1].abs()).max_element() as f32;
        let mut valleys = [Valley::zeroed(); VALLEYS[1]];
        let mut count = 0;
        Plan::around(shape, tile.centre()).valleys(
            tile.centre(),
            [radius, radius_of(tile)],
            |_| true,
            |valley| {
                valleys[count.min(VALLEYS[1] - 1)] = valley;
                count += 1;
            },
        );
        let mut valleys = &mut valleys[..count.min(VALLEYS[1])];
        let mut spare = Channels::zeroed();
        // They take turns, so that the last grid is this one's.
        let [mut parent, mut child] = [&mut spare, &mut self.channels];
        let mut lee = parent.start(shape, root, cells, valleys);
        for &(tile, cells) in chain.iter().rev().skip(1) {
            count = 0;
            for index in 0..valleys.len() {
                if valleys[index].is_near(tile.centre(), radius_of(tile)) {
                    valleys[count] = valleys[index];
                    count += 1;
                }
            }
            valleys = &mut valleys[..count];
            child.refine(shape, tile, cells, parent, valleys);
            upsample(&lee.clone(), tile, &mut lee);
            std::mem::swap(&mut parent, &mut child);
        }
        self.keep_valleys(tile, valleys);
        let Channels { height, uplift, .. } = &self.channels;
        for (row, exposures) in (SIDE / 4 - 1..).zip(&mut self.exposures) {
            for (column, exposure) in (SIDE / 4 - 1..).zip(exposures) {
                let mean = |window: &Window| {
                    0.25 * ((window[row - 1][column - 1] + window[row - 1][column])
                        + (window[row][column - 1] + window[row][column]))
                };
                *exposure = Exposure { elevation: mean(height), uplift: mean(uplift), lee: mean(&lee) };
            }
        }
    }

    /// At the corners of the planned cell that holds a place, which is in its `tile` or beside that.
    #[inline]
    pub fn exposures(&self, tile: Tile, place: I64Vec2) -> [Exposure; 4] {
        let first = tile.index >> (PLANNED - tile.shift) << TILE_SHIFT;
        let [column, row] = ((place >> PLANNED) - first + 1).as_usizevec2().to_array();
        let [north, south] = [&self.exposures[row], &self.exposures[row + 1]];
        [north[column], north[column + 1], south[column], south[column + 1]]
    }

    /// Writes how far each place is past the nearest valley's floor, or a distance at which none shapes it.
    pub fn clearances(&self, shape: &Shape, places: &[I64Vec2], out: &mut [f32]) {
        dispatch!(shape.level, simd => {
            for (places, out) in places.chunks(16).zip(out.chunks_mut(16)) {
                out.copy_from_slice(&self.floors(simd, places).clearance.as_slice()[..places.len()]);
            }
        });
    }

    #[cfg_attr(optimised, inline(always))]
    fn floors<S: Simd>(&self, simd: S, places: &[I64Vec2]) -> Floors<f32x16<S>> {
        let mut offsets = [[0.0; 16]; 2];
        for (lane, place) in places.iter().enumerate() {
            [offsets[0][lane], offsets[1][lane]] = (place - places[0]).as_ivec2().as_vec2().to_array();
        }
        let (x, z) = (f32x16::load_array(simd, offsets[0]), f32x16::load_array(simd, offsets[1]));
        let zero = x.constant(0.0);
        let mut floors =
            Floors { clearance: x.constant(FAR), hills: Dual::level(x.constant(1.0)), total: zero, weights: zero };
        for valley in self.valleys() {
            let first = (places[0] - valley.origin).as_vec2();
            let Some(siting) = valley.site(x + first.x, z + first.y) else { continue };
            let [dx, dz] = siting.outwards;
            let share = Dual { value: siting.clearance, dx, dz }.scaled(1.0 / valley.wall).smoothstep();
            let weight = share.value.rsub(1.0) / ((siting.squared + 900.0) * (siting.squared + 900.0));
            floors.clearance = Real::min(floors.clearance, siting.clearance);
            floors.hills = floors.hills.times(share);
            (floors.total, floors.weights) = (floors.total + weight * siting.floor, floors.weights + weight);
        }
        floors
    }
}

/// Metres past a valley's floor at which it stops counting, for `valley` gates too.
const FAR: f32 = 800.0;

/// What the main valleys make of some places.
struct Floors<V> {
    clearance: V,
    /// The share of the hills' height that stands: 0 on a floor, and 1 past its walls.
    hills: Dual<V>,
    /// Their quotient is the floor's height.
    total: V,
    weights: V,
}

/// A district of the finest grid, ready to give control points.
pub struct Land {
    pub index: I64Vec2,
    pub district: District,
    /// Its parent, with its index if it has been made.
    parent: (Option<I64Vec2>, District),
    hillslopes: Hillslopes,
    has_hillslopes: bool,
}

impl Land {
    pub fn tile(&self) -> Tile {
        Tile { shift: FINEST, index: self.index }
    }

    /// It has no district yet.
    #[inline(always)]
    pub fn blank() -> Self {
        let blank = District::zeroed();
        Self {
            index: I64Vec2::MIN,
            district: blank,
            parent: (None, blank),
            hillslopes: Hillslopes::zeroed(),
            has_hillslopes: false,
        }
    }

    /// One that `is_passing` would only push others out of the memory.
    pub fn load(&mut self, shape: &Shape, memory: &Memory, index: I64Vec2, is_passing: bool) {
        (self.index, self.has_hillslopes) = (index, false);
        let tile = self.tile();
        if memory.read_district(tile, &mut self.district) {
            return;
        }
        let (parent_index, parent) = &mut self.parent;
        if parent_index.replace(tile.parent().index) != Some(tile.parent().index) {
            self.district.load(shape, memory, tile.parent().parent());
            parent.refine(shape, tile.parent(), &self.district);
        }
        self.district.refine(shape, tile, parent);
        if !is_passing {
            memory.keep_district(tile, &self.district);
        }
    }

    fn prepare(&mut self) {
        if !std::mem::replace(&mut self.has_hillslopes, true) {
            self.hillslopes.set(&self.district.channels);
        }
    }

    /// Heights above the sea that all of its ground is within.
    pub fn range(&mut self, shape: &Shape) -> [f32; 2] {
        self.prepare();
        let tile = self.tile();
        let range = self.district.valleys().iter().fold(self.hillslopes.range(), |[low, high], valley| {
            let floors = valley.profile.range(valley.part_near(tile.centre(), radius_of(tile)));
            [low.min(floors[0]), high.max(floors[1] + BANK + shape.terrace())]
        });
        around_points(shape, range)
    }

    /// The control points at up to a batch of places, in metres. They lie in the district, or at most 16 m outside it.
    /// It also writes their [clearances](District::clearances).
    pub fn points(&mut self, shape: &Shape, places: &[I64Vec2], out: &mut [f32], clearances: &mut [f32]) {
        self.prepare();
        let count = places.len();
        let mut warp = [[0.0; BATCH]; 2];
        for (kernel, warp) in shape.warps.iter().zip(&mut warp) {
            kernel.vertices(places, &mut warp[..count]);
        }
        let mut sites = [Site::default(); BATCH];
        dispatch!(shape.level, simd => {
            for (k, &place) in places.iter().enumerate() {
                sites[k].base = self.hill(simd, place, Vec2::new(warp[0][k], warp[1][k]));
            }
            for (places, sites) in places.chunks(16).zip(sites.chunks_mut(16)) {
                self.open_valleys(simd, places, sites);
            }
        });
        let mut vertices = [I64Vec2::ZERO; BATCH];
        let mut corners = (I64Vec2::MIN, [Exposure::default(); 4]);
        for (k, &place) in places.iter().enumerate() {
            if place >> PLANNED != corners.0 {
                corners = (place >> PLANNED, self.district.exposures(self.tile(), place));
            }
            sites[k].exposure = exposure_at(&corners.1, place);
            sites[k].base.height += shape.sea_level;
            vertices[k] = shape.vertex_at(place);
        }
        shape.layers.vertices_among(&shape.biomes, &vertices[..count], &sites[..count], out);
        for (k, Site { base, valley, exposure }) in sites[..count].iter().enumerate() {
            let height = base.height + (out[k] - base.height) * step(valley / LAYERS_FADE);
            let slope = Vec2::from(base.slopes).length();
            // Crags come in patches, with smooth talus between and below them.
            let cragginess = step((slope + 0.014 * warp[0][k] - 0.72) / 0.35)
                * step(valley / 120.0 - 0.3)
                * step(exposure.uplift * 4.0);
            out[k] = detail::with_cragginess(height, cragginess);
            clearances[k] = *valley;
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn hill<S: Simd>(&self, simd: S, place: I64Vec2, warp: Vec2) -> Base {
        const CELL: f32 = (1 << FINEST) as f32;
        // From the middle of the cell before its own, so that it is positive and no district rounds it differently.
        let offset = (place & ((1 << FINEST) - 1)).as_ivec2().as_vec2()
            + warp.clamp(Vec2::splat(-WARP), Vec2::splat(WARP))
            + 1.5 * CELL;
        let cells = (offset / CELL).as_ivec2();
        let own = ((place >> FINEST) - self.tile().first()).as_ivec2();
        self.hillslopes.ground(simd, own + cells - 2, offset - cells.as_vec2() * CELL)
    }

    #[cfg_attr(optimised, inline(always))]
    fn open_valleys<S: Simd>(&self, simd: S, places: &[I64Vec2], sites: &mut [Site]) {
        let Floors { clearance, hills, total, weights } = self.district.floors(simd, places);
        if clearance.rsub(FAR).is_anywhere_positive() {
            let mut lanes = [[0.0; 16]; 3];
            for (k, Site { base, .. }) in sites.iter().enumerate() {
                (lanes[0][k], lanes[1][k], lanes[2][k]) = (base.height, base.slopes[0], base.slopes[1]);
            }
            let (value, dx, dz) = (
                f32x16::load_array(simd, lanes[0]),
                f32x16::load_array(simd, lanes[1]),
                f32x16::load_array(simd, lanes[2]),
            );
            let floor = select(weights, total / (weights + 1e-30) + BANK, value);
            // Hills that are under the floor come in late, so that no bank is lower than its river.
            let late = select(floor - value, smoothstep(hills.value), value.constant(1.0));
            let relief = Dual { value: (value - floor) * late, dx, dz }.times(hills);
            for (k, Site { base, .. }) in sites.iter_mut().enumerate() {
                if weights[k] > 0.0 {
                    *base = Base { height: floor[k] + relief.value[k], slopes: [relief.dx[k], relief.dz[k]] };
                }
            }
        }
        for (k, site) in sites.iter_mut().enumerate() {
            site.valley = clearance[k];
        }
    }
}

/// The range of the ground, given that of the hills and the floors above the sea.
pub fn around_points(shape: &Shape, [low, high]: [f32; 2]) -> [f32; 2] {
    let [low, high] = [low + shape.layered[0], high + shape.layered[1]];
    let slack = OVERSHOOT as f32 * (high - low) + shape.detail.most() + 1.0;
    [shape.sea_level + low - slack - DEEPEST, shape.sea_level + high + slack]
}

/// At a place in the planned cell that has these corners.
#[inline(always)]
pub fn exposure_at(corners: &[Exposure; 4], place: I64Vec2) -> Exposure {
    Exposure::between(corners, (place & ((1 << PLANNED) - 1)).as_ivec2().as_vec2() / (1 << PLANNED) as f32)
}
