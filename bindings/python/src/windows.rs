//! The host's half of `everground.warp`: which blocks each robot's window lacks, and their heights as one packet.
//!
//! A window is a ring of blocks of 8 × 8 vertices, along the user's X and Y. Block (i, j) of the world lies in slot
//! (i, j) modulo the window's size, so a move replaces only the blocks that have fallen behind.
//!
//! A packet is 32-bit words, which `warp/_kernels.py` unpacks:
//!
//! ```text
//!   each window that has changed   robot, first slot along X and Y, then its corner's X and Y and its level as f64
//!   each block                     robot, slot << 14 | the rows << 7 | the columns that are kept, its first height's word
//!   heights                        the kept columns of the kept rows, as f32
//! ```
//!
//! A row or column that repeats the one before it is left out. The first is always kept, so it needs no bit.

use everground::Terrain;
use everground::glam::{DVec2, I64Vec2};
use numpy::PyReadwriteArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::Vectors;
use crate::threads::{job_size, run};
use crate::{Object, methods};

/// Vertices along a block's side.
const SIDE: usize = 8;
/// A bit for each of them.
const ALL: u32 = (1 << SIDE) - 1;
const WINDOW_WORDS: usize = 9;
const BLOCK_WORDS: usize = 3;
/// The least and the most strips in a job.
const STRIPS: [usize; 2] = [16, 128];
/// In cells. There is no ground this far out.
const FARTHEST: f64 = (1u64 << 41) as f64;

/// The bits of some heights, so that a hole equals a hole.
type Row = [u32; SIDE];

/// What the device has for one robot.
#[derive(Clone, Copy, PartialEq)]
struct Window {
    /// Its least block, unless the robot is nowhere.
    first: Option<I64Vec2>,
    /// Where the robot's frame is in the world, as bits.
    origin: [u64; 3],
}

/// A row or a column of blocks.
struct Strip {
    robot: u32,
    first: I64Vec2,
    size: I64Vec2,
}

/// One job's share of a packet. Its blocks count words from its own first height.
#[derive(Default)]
struct Part {
    blocks: Vec<[u32; BLOCK_WORDS]>,
    heights: Vec<u32>,
}

/// What all the windows share.
struct Lattice {
    terrain: Terrain,
    /// Where the user's vertex (0, 0) is, and its row in the library, where rows count the other way.
    zero: DVec2,
    zero_row: i64,
    /// In cells.
    reach: DVec2,
    /// Of a window, in blocks.
    size: I64Vec2,
}

impl Lattice {
    /// The least block of a window that holds the reach round a place. It moves as little as it can.
    fn first_block(&self, place: DVec2, old: Option<I64Vec2>) -> Option<I64Vec2> {
        let cells = (place - self.zero) / self.terrain.cell_size();
        // The margins are for the rounding of queries, and the last cell has a far side.
        let [low, high] = [cells - self.reach - 0.01, cells + self.reach + 1.01].map(|end| end / SIDE as f64);
        if old.is_some_and(|old| (low.cmpge(old.as_dvec2()) & high.cmplt((old + self.size).as_dvec2())).all()) {
            return old;
        }
        if !cells.abs().cmplt(DVec2::splat(FARTHEST)).all() {
            return None;
        }
        let (least, greatest) = (high.floor().as_i64vec2() - self.size + 1, low.floor().as_i64vec2());
        Some(old.unwrap_or(least).max(least).min(greatest))
    }

    /// Lists the blocks of the window at `new` that the one at `old` lacks.
    fn list_strips(&self, robot: u32, old: Option<I64Vec2>, new: I64Vec2, strips: &mut Vec<Strip>) {
        let old = old.filter(|old| (new - old).abs().cmplt(self.size).all()).unwrap_or(new + self.size * I64Vec2::Y);
        let lacking = |axis: usize| {
            let had = old[axis]..old[axis] + self.size[axis];
            (new[axis]..new[axis] + self.size[axis]).filter(move |block| !had.contains(block))
        };
        strips.extend(lacking(1).map(|y| Strip { robot, first: new.with_y(y), size: self.size.with_y(1) }));
        let size = I64Vec2::new(1, self.size.y - (new.y - old.y).abs());
        strips.extend(lacking(0).map(|x| Strip { robot, first: I64Vec2::new(x, new.y.max(old.y)), size }));
    }

    fn window_words(&self, robot: u32, window: Window) -> [u32; WINDOW_WORDS] {
        let [x, y, level] = window.origin.map(f64::from_bits);
        let slot = window.first.unwrap_or_default().rem_euclid(self.size).as_uvec2();
        let vertex = window.first.map_or(DVec2::NAN, |first| (first * SIDE as i64).as_dvec2());
        let corner = self.zero + vertex * self.terrain.cell_size() - DVec2::new(x, y);
        let mut words = [robot, slot.x, slot.y, 0, 0, 0, 0, 0, 0];
        for (words, bits) in words[3..].chunks_mut(2).zip([corner.x, corner.y, level].map(f64::to_bits)) {
            words.copy_from_slice(&[bits as u32, (bits >> 32) as u32]);
        }
        words
    }

    fn pack(&self, strips: &[Strip], part: &mut Part) {
        part.blocks.clear();
        part.heights.clear();
        let mut scratch = vec![[0; SIDE]; self.size.max_element() as usize * SIDE];
        for &Strip { robot, first, size } in strips {
            let [across, along] = size.as_usizevec2().to_array();
            let rows = &mut scratch[..across * along * SIDE];
            let north = self.zero_row - ((first.y + size.y) * SIDE as i64 - 1);
            let vertex = I64Vec2::new(first.x * SIDE as i64, north);
            self.terrain.fill_grid(vertex, across * SIDE, bytemuck::cast_slice_mut(rows));
            let start = first.rem_euclid(self.size);
            for (y, band) in (start.y..).zip(rows.rchunks(across * SIDE)) {
                for (x, column) in (start.x..).zip(0..across) {
                    let slot = I64Vec2::new(x, y);
                    let slot = I64Vec2::select(slot.cmplt(self.size), slot, slot - self.size);
                    let block = std::array::from_fn(|row| &band[(SIDE - 1 - row) * across + column]);
                    part.push(robot, (slot.y * self.size.x + slot.x) as u32, block);
                }
            }
        }
    }
}

impl Part {
    fn push(&mut self, robot: u32, slot: u32, block: [&Row; SIDE]) {
        let rows = (1..SIDE).fold(1, |rows, k| rows | u32::from(block[k] != block[k - 1]) << k);
        let mut columns = 1;
        for row in set_bits(rows).map(|row| block[row]) {
            columns = (1..SIDE).fold(columns, |columns, k| columns | u32::from(row[k] != row[k - 1]) << k);
            if columns == ALL {
                break;
            }
        }
        self.blocks.push([robot, slot << 14 | rows >> 1 << 7 | columns >> 1, self.heights.len() as u32]);
        for row in set_bits(rows).map(|row| block[row]) {
            match columns {
                ALL => self.heights.extend_from_slice(row),
                _ => set_bits(columns).for_each(|column| self.heights.push(row[column])),
            }
        }
    }
}

fn set_bits(bits: u32) -> impl Iterator<Item = usize> {
    let without_lowest = |bits: &u32| Some(bits & (bits - 1)).filter(|&rest| rest != 0);
    std::iter::successors(Some(bits), without_lowest).map(|bits| bits.trailing_zeros() as usize)
}

/// Remembers where the device's windows are. `Windows` checks its arguments, and that the terrain has Z up.
#[pyclass(name = "_Rings", module = "everground._native")]
pub struct Rings {
    lattice: Lattice,
    /// `None` until the device has been told anything.
    windows: Vec<Option<Window>>,
    /// Kept for their memory.
    parts: Vec<Part>,
}

#[pymethods]
impl Rings {
    #[new]
    fn new(terrain: &methods::Terrain, count: usize, reach: f64, blocks: (i64, i64)) -> Self {
        let world = &terrain.0;
        let terrain = world.terrain.clone();
        let [min, max] = if terrain.is_endless() { [DVec2::ZERO; 2] } else { world.up.rectangle(terrain.extent()) };
        let zero_row = ((max.y - min.y) / terrain.cell_size().y).round() as i64;
        let lattice = Lattice { zero: min, zero_row, reach: reach / terrain.cell_size(), size: blocks.into(), terrain };
        Self { lattice, windows: vec![None; count], parts: Vec::new() }
    }

    /// Packs the changes of as many robots as surely fit. Returns the packet's windows, blocks and words, and whether
    /// that is all.
    fn refresh(
        &mut self,
        places: &Object<'_>,
        origins: &Object<'_>,
        mut packet: PyReadwriteArray1<'_, u32>,
    ) -> PyResult<(usize, usize, usize, bool)> {
        let (places, origins) = (Vectors::<2>::new("places", places)?, Vectors::<3>::new("origins", origins)?);
        let packet = packet.as_slice_mut()?;
        let lattice = &self.lattice;
        let most_words = |windows: usize, blocks: usize| windows * WINDOW_WORDS + blocks * (BLOCK_WORDS + SIDE * SIDE);
        let whole = lattice.size.element_product() as usize;
        if most_words(1, whole) > packet.len() {
            return Err(PyValueError::new_err("the packet is too small for one window"));
        }

        let (mut changed, mut strips) = (Vec::new(), Vec::new());
        let (mut blocks, mut is_all) = (0, true);
        for (robot, ((&old, &[x, y]), origin)) in (0..).zip(self.windows.iter().zip(places.all()).zip(origins.all())) {
            let had = old.and_then(|old| old.first);
            let first = lattice.first_block(DVec2::new(origin[0] + x, origin[1] + y), had);
            let new = Window { first: first.filter(|_| origin[2].is_finite()), origin: origin.map(f64::to_bits) };
            if old == Some(new) {
                continue;
            }
            if most_words(changed.len() + 1, blocks + whole) > packet.len() {
                is_all = false;
                break;
            }
            changed.push((robot, new));
            let listed = strips.len();
            new.first.into_iter().for_each(|first| lattice.list_strips(robot, had, first, &mut strips));
            blocks += strips[listed..].iter().map(|strip| strip.size.element_product() as usize).sum::<usize>();
        }

        let jobs = strips.chunks(job_size(strips.len(), STRIPS));
        self.parts.resize_with(jobs.len(), Part::default);
        run(places.py(), jobs.zip(&mut self.parts), |(strips, part)| {
            lattice.pack(strips, part);
            Ok(())
        })?;

        for (words, &(robot, window)) in packet.as_chunks_mut().0.iter_mut().zip(&changed) {
            *words = lattice.window_words(robot, window);
            self.windows[robot as usize] = Some(window);
        }
        let mut block_word = changed.len() * WINDOW_WORDS;
        let mut height_word = block_word + blocks * BLOCK_WORDS;
        for part in &self.parts {
            for (words, &[robot, shape, start]) in packet[block_word..].as_chunks_mut().0.iter_mut().zip(&part.blocks) {
                *words = [robot, shape, height_word as u32 + start];
            }
            packet[height_word..][..part.heights.len()].copy_from_slice(&part.heights);
            block_word += part.blocks.len() * BLOCK_WORDS;
            height_word += part.heights.len();
        }
        Ok((changed.len(), blocks, height_word, is_all))
    }
}
