//! Tiles of one survey, joined into one field.

use std::path::PathBuf;

use glam::{DVec2, I64Vec2};

use super::crs::Axes;
use super::georeference::{self, Statement};
use super::input::{Outcome, reserve};
use super::place::Place;
use super::raster::Raster;
use super::{Import, ImportOptions};
use crate::field::HeightField;
use crate::note::{Note, note};

/// How far a tile's sample may be from the first tile's grid, in cells.
const MISALIGNMENT: f64 = 0.05;
/// Tiles that cover less than one part in this many of the rectangle around them do not adjoin.
const SPARSEST: u64 = 16;
/// Metres by which tiles may differ where they overlap, without a note.
const OVERLAP_TOLERANCE: f32 = 0.5;
/// Where longitudes start again, in degrees: wherever the files have it, at Greenwich, or at the antimeridian.
const SEAMS: [Option<f64>; 3] = [None, Some(0.0), Some(-180.0)];

/// Heights in metres, from the north-west.
pub(super) struct MapSheet {
    pub path: PathBuf,
    pub samples: Vec<f32>,
    pub columns: usize,
    pub rows: usize,
    pub place: Place,
    pub statement: Option<Statement>,
    pub notes: Vec<Note>,
}

impl MapSheet {
    fn size(&self) -> I64Vec2 {
        I64Vec2::new(self.columns as i64, self.rows as i64)
    }

    /// Its north-west sample, moved by whole turns of the globe so that its middle is within 360° east of the `seam`.
    fn north_west(&self, seam: Option<f64>) -> DVec2 {
        let Place { north_west, step, axes, .. } = self.place;
        let (Axes::Geographic(degrees, _), Some(seam)) = (axes, seam) else { return north_west };
        let middle = (north_west.x + step.x * (self.columns - 1) as f64 / 2.0) * degrees;
        north_west - DVec2::X * ((middle - seam) / 360.0).floor() * 360.0 / degrees
    }

    /// Refuses a tile in another coordinate system. Returns whether the two can be shown to share one.
    fn check_system(&self, other: &MapSheet) -> Outcome<bool> {
        let (own, others) = (self.place.crs, other.place.crs);
        let refusal = |what: &str, codes: Option<(u32, u32)>| {
            let codes = codes.map_or(String::new(), |(own, others)| format!(" (EPSG:{others} against {own})"));
            let name = self.path.display();
            Err(format!("its {what} is not that of {name}{codes}; merge them with `gdalwarp -t_srs`").into())
        };
        let vertical_codes = own.vertical.code.zip(others.vertical.code);
        match own.identity.is_same(others.identity) {
            Some(false) => refusal("coordinate system", own.identity.code.zip(others.identity.code)),
            _ if vertical_codes.is_some_and(|(own, others)| own != others) => {
                refusal("vertical system", vertical_codes)
            }
            verdict => Ok(verdict.is_some()),
        }
    }

    /// The column and row at which another tile starts.
    fn offset_of(&self, other: &MapSheet, seam: Option<f64>) -> Outcome<I64Vec2> {
        let own = self.place;
        let others = other.place;
        let name = self.path.display();
        if !own.is_known || !others.is_known {
            return Err(format!("it cannot be joined to {name}, since they do not both say where they are").into());
        }
        let same_unit = match (own.axes, others.axes) {
            (Axes::Projected(a), Axes::Projected(b)) | (Axes::Geographic(a, _), Axes::Geographic(b, _)) => {
                (a / b - 1.0).abs() < 1e-9
            }
            _ => false,
        };
        let drift = (others.step / own.step - 1.0).abs() * other.size().as_dvec2();
        let offset = (other.north_west(seam) - self.north_west(seam)) / own.step * DVec2::new(1.0, -1.0);
        let is_aligned = (drift + (offset - offset.round()).abs()).cmple(DVec2::splat(MISALIGNMENT)).all();
        if !(same_unit && is_aligned && offset.abs().max_element() < 1e12) {
            return Err(
                format!("its samples are not on the same grid as those of {name}; merge them with gdalwarp").into()
            );
        }
        Ok(offset.round().as_i64vec2())
    }
}

/// Where the tiles lie, with longitudes counted from one seam.
#[derive(Default)]
struct Layout {
    seam: Option<f64>,
    /// Each tile's first column and row, which count from the first tile's.
    starts: Vec<I64Vec2>,
    /// The least column and row, and those past the greatest.
    min: I64Vec2,
    max: I64Vec2,
}

impl Layout {
    fn add(&mut self, first: &MapSheet, tile: &MapSheet) -> Outcome<()> {
        let start = if self.starts.is_empty() { I64Vec2::ZERO } else { first.offset_of(tile, self.seam)? };
        self.starts.push(start);
        (self.min, self.max) = (self.min.min(start), self.max.max(start + tile.size()));
        let size = (self.max - self.min).as_u64vec2();
        Raster::check_size(size.x, size.y)
            .map_err(|error| format!("it is too far from the other tiles, or they are too many: {error}"))?;
        Ok(())
    }
}

pub(super) struct Mosaic {
    tiles: Vec<MapSheet>,
    /// Those that the tiles so far fit. The narrowest is used.
    layouts: Vec<Layout>,
    /// The index of the first tile with each way to state its coordinate system.
    systems: Vec<usize>,
    notes: Vec<Note>,
}

impl Default for Mosaic {
    fn default() -> Self {
        let layouts = SEAMS.map(|seam| Layout { seam, ..Layout::default() }).into();
        Self { tiles: Vec::new(), layouts, systems: Vec::new(), notes: Vec::new() }
    }
}

impl Mosaic {
    pub fn add(&mut self, mut tile: MapSheet) -> Outcome<()> {
        self.add_system(&tile)?;
        let first = self.tiles.first().unwrap_or(&tile);
        let mut faults = Vec::new();
        for mut layout in std::mem::take(&mut self.layouts) {
            match layout.add(first, &tile) {
                Ok(()) => self.layouts.push(layout),
                Err(fault) => faults.push(fault),
            }
        }
        let Some(Layout { starts, .. }) = self.layouts.first() else { return Err(faults.remove(0)) };
        let is_twin =
            |(other, start): &(&MapSheet, &I64Vec2)| Some(*start) == starts.last() && other.size() == tile.size();
        if let Some((twin, _)) = self.tiles.iter().zip(starts).find(is_twin) {
            let twin = twin.path.display();
            return Err(format!("it covers the same ground as {twin}; name only the one with the heights").into());
        }
        for note in std::mem::take(&mut tile.notes) {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        self.tiles.push(tile);
        Ok(())
    }

    fn add_system(&mut self, tile: &MapSheet) -> Outcome<()> {
        let stated = |tile: &MapSheet| (tile.place.crs.identity, tile.place.crs.vertical.code);
        let others = || self.systems.iter().map(|&index| &self.tiles[index]);
        if others().any(|other| stated(other) == stated(tile)) {
            return Ok(());
        }
        let mut doubt = None;
        for other in others() {
            if !other.check_system(tile)? {
                let [own, others] = [tile, other].map(|tile| tile.path.display());
                doubt = Some(note!(
                    "assuming that {own} has the coordinate system of {others}; their files do not show it"
                ));
            }
        }
        self.notes.extend(doubt);
        self.systems.push(self.tiles.len());
        Ok(())
    }

    /// There is at least one tile.
    pub fn finish(mut self, options: &ImportOptions) -> Outcome<Import> {
        let narrowest = self.layouts.drain(..).min_by_key(|layout| layout.max.x - layout.min.x);
        let layout = narrowest.expect("a tile that fits no layout is refused");
        let size = (layout.max - layout.min).as_usizevec2();
        let mut place = self.tiles[0].place;
        let statement = self.tiles[0].statement.take();
        let samples = if self.tiles.len() == 1 {
            self.tiles.remove(0).samples
        } else {
            place.north_west += layout.min.as_dvec2() * place.step * DVec2::new(1.0, -1.0);
            self.join(&layout)?
        };
        let [origin, cell_size] = place.in_metres(size.y)?;
        let width = options.cell_size.unwrap_or(cell_size) * (size - 1).as_dvec2();
        // On cells of another size it is no longer the ground that the map shows.
        let is_on_map = place.is_known && options.cell_size.is_none();
        let georeference = is_on_map.then(|| georeference::of(place, statement, size.x, [origin, cell_size]));
        let field = HeightField::new(samples, size.x, size.y, origin, width)?.with_georeference(georeference);
        Ok(Import { field, notes: Vec::new(), notes_in_parts: Vec::new(), files: Vec::new() }.noting(self.notes))
    }

    /// Where tiles overlap, the first that has ground there wins.
    fn join(&mut self, layout: &Layout) -> Outcome<Vec<f32>> {
        let [columns, rows] = (layout.max - layout.min).as_usizevec2().to_array();
        let covered: u64 = self.tiles.iter().map(|tile| tile.samples.len() as u64).sum();
        if covered * SPARSEST < (columns * rows) as u64 {
            return Err(
                format!("the tiles do not adjoin: their {covered} samples are spread over {columns} × {rows}").into()
            );
        }
        let mut samples = reserve(columns * rows)?;
        samples.resize(columns * rows, f32::NAN);
        let mut worst_difference = OVERLAP_TOLERANCE;
        let mut worst_tile = None;
        for (tile, start) in self.tiles.drain(..).zip(&layout.starts) {
            let start = (start - layout.min).as_usizevec2();
            let mut difference = 0_f32;
            for (row, heights) in samples.chunks_mut(columns).skip(start.y).zip(tile.samples.chunks(tile.columns)) {
                for (sample, &height) in row[start.x..].iter_mut().zip(heights) {
                    // `max` passes over NaN.
                    difference = difference.max((*sample - height).abs());
                    *sample = if sample.is_nan() { height } else { *sample };
                }
            }
            if difference > worst_difference {
                worst_difference = difference;
                worst_tile = Some(tile.path);
            }
        }
        self.notes.extend(worst_tile.map(|path| {
            let overlap =
                format!("{} overlaps earlier tiles, and differs by up to {worst_difference:.1} m", path.display());
            note!("{overlap}; their ground is used there")
        }));
        Ok(samples)
    }
}
