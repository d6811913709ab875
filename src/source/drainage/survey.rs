//! The water, roads and biomes of drained land.

use fearless_simd::dispatch;
use glam::{DVec2, I64Vec2};

use super::channels::{FINEST, TILE_SHIFT};
use super::cuts::KNOWN;
use super::district::{PLANNED, exposure_at};
use super::lines::{LAKE, Piece, Tracer};
use super::plan::{LONGEST, Plan};
use super::reader::{Reader, SQUARE_SHIFT, middle_of};
use super::valley::Valley;
use super::{BATCH, Drained, NEAR_FLOOR};
use crate::grid::cells_between;
use crate::source::kernel::{Biomes, Exposure};
use crate::source::network::{Found, close_in};
use crate::source::{Line, Survey, nearest_remains};

// Lengths are in metres.
/// A district knows the lines that are within this of it.
const IN_DISTRICT: f32 = 2000.0;
/// One plan gives the valleys that start in a square of this side.
pub const PLAN_SIDE: i64 = 24_000;
/// A search for a road ends here.
const FURTHEST: f64 = 256e3;

impl Drained {
    /// Writes the surveys of up to a batch of vertices.
    fn survey_batch(&self, reader: &mut Reader<'_>, biomes: &Biomes, vertices: &[I64Vec2], out: &mut [Survey]) {
        let mut exposures = [Exposure::default(); BATCH];
        let mut clearances = [f32::MAX; BATCH];
        let mut places = [I64Vec2::ZERO; BATCH];
        places.iter_mut().zip(vertices).for_each(|(place, &vertex)| *place = self.shape.place_of(vertex));
        let mut first = 0;
        for run in places[..vertices.len()].chunk_by(|a, b| a >> (PLANNED + TILE_SHIFT) == b >> (PLANNED + TILE_SHIFT))
        {
            let own = first..first + run.len();
            let is_one_block = run.len() <= 4 && run.iter().all(|place| place >> FINEST == run[0] >> FINEST);
            if let Some((corners, has_lines)) = is_one_block.then(|| reader.known_exposures(run[0] >> FINEST)).flatten()
            {
                exposures[own.clone()]
                    .iter_mut()
                    .zip(run)
                    .for_each(|(exposure, &place)| *exposure = exposure_at(&corners, place));
                clearances[own].fill(if has_lines { 0.0 } else { f32::MAX });
            } else {
                let (tile, district) = reader.outline(run[0]);
                let exposure = |place: I64Vec2| exposure_at(&district.exposures(tile, place), place);
                exposures[own.clone()].iter_mut().zip(run).for_each(|(out, &place)| *out = exposure(place));
                district.clearances(&self.shape, run, &mut clearances[own]);
            }
            first += run.len();
        }
        biomes.survey(vertices, &exposures[..vertices.len()], out);
        let near = (0..vertices.len()).fold(0, |bits, k| bits | u64::from(clearances[k] < NEAR_FLOOR) << k);
        if near != 0 {
            dispatch!(self.shape.level, simd => self.each_nearest(simd, reader, vertices, near, #[inline(always)] |indices, nearest| {
                indices.iter().enumerate().for_each(|(lane, &index)| nearest.describe(&self.shape, lane, &mut out[index]));
            }));
        }
    }

    pub fn survey_corners(&self, biomes: &Biomes, cell: I64Vec2) -> [Survey; 4] {
        let mut surveys = [Survey::NOWHERE; 4];
        self.survey_batch(
            &mut Reader::new(self),
            biomes,
            &crate::grid::CORNERS.map(|corner| cell + corner),
            &mut surveys,
        );
        surveys
    }

    pub fn survey_vertices(&self, biomes: &Biomes, vertices: &[I64Vec2]) -> Vec<Survey> {
        let mut surveys = vec![Survey::NOWHERE; vertices.len()];
        let mut reader = Reader::new(self);
        for (vertices, out) in vertices.chunks(BATCH).zip(surveys.chunks_mut(BATCH)) {
            self.survey_batch(&mut reader, biomes, vertices, out);
        }
        surveys
    }

    /// Each valley that may have a line within `radius` of a place, once.
    pub(super) fn each_valley(&self, centre: I64Vec2, radius: f32, visit: &mut dyn FnMut(&Valley)) {
        if radius <= IN_DISTRICT {
            return Reader::new(self).outline(centre).1.valleys().iter().for_each(visit);
        }
        let square = |place: I64Vec2| place.div_euclid(I64Vec2::splat(PLAN_SIDE));
        let reach = radius as i64 + LONGEST;
        cells_between(square(centre - reach), square(centre + reach)).for_each(|index| self.valleys_from(index, visit));
    }

    /// Those that start in a square of [`PLAN_SIDE`].
    pub(super) fn valleys_from(&self, square: I64Vec2, visit: &mut dyn FnMut(&Valley)) {
        let middle = square * PLAN_SIDE + PLAN_SIDE / 2;
        let is_inside = |node: I64Vec2| node.div_euclid(I64Vec2::splat(PLAN_SIDE)) == square;
        Plan::around(&self.shape, middle).valleys(middle, [PLAN_SIDE as f32; 2], is_inside, |valley| visit(&valley));
    }

    /// See [`Network::nearest_road`](crate::source::Network::nearest_road).
    pub fn nearest_road(
        &self,
        vertex: I64Vec2,
        offset: DVec2,
        reach: f64,
        exists: &dyn Fn(DVec2) -> bool,
    ) -> Option<Found> {
        self.shape.roads.as_ref().filter(|_| reach >= 0.0)?;
        let square = self.shape.place_of(vertex) >> SQUARE_SHIFT;
        let centre = middle_of(square);
        let place = (vertex - self.shape.vertex_at(centre)).as_dvec2() * self.grid.cell_size + offset;
        let mut search = Search { place, reach: reach.min(FURTHEST), best: None, exists };
        Reader::new(self).lines(square, place.as_vec2(), 0.0).iter().for_each(|piece| search.offer(piece));
        // A square on cells of 4 m has places that are up to a cell outside it.
        let mut searched = f64::from(KNOWN[0]) - 6.0;
        while search.reach > searched {
            searched = if searched < 1800.0 { 4.5 * searched } else { (3.0 * searched).max(8e3) }.min(search.reach);
            let radius = (searched + place.length()) as f32 + 1.0;
            self.each_valley(centre, radius, &mut |valley| {
                // It widens as it goes, so that the first road that it meets spares it the rest.
                for share in [0.125, 1.0] {
                    let radii = [((search.reach + place.length()) as f32 + 1.0).min(share * radius), -1.0];
                    let visit = &mut |piece: &Piece| search.offer(piece);
                    Tracer { level: self.shape.level, centre, radii, coarseness: 0.0, visit }.trace(valley);
                }
            });
        }
        search.best
    }

    /// See [`Network::trace`](crate::source::Network::trace).
    pub fn trace(&self, vertex: I64Vec2, reach: f64, length: f64, mut draw: impl FnMut(Line)) {
        let centre = self.shape.place_of(vertex);
        let offset = (self.shape.vertex_at(centre) - vertex).as_dvec2() * self.grid.cell_size;
        let road_width = self.shape.roads.as_ref().map_or(0.0, |roads| roads.width);
        let visit = &mut |piece: &Piece| {
            let (is_river, [from, to]) = (piece.is_water(), piece.ends);
            let width = if is_river { f64::from(from.half_width + to.half_width) } else { road_width };
            if from.level > 0.0 && piece.kind != LAKE {
                draw(Line { ends: [from, to].map(|end| end.at.as_dvec2() + offset), width, is_river });
            }
        };
        let radius = (reach + length) as f32;
        let mut tracer =
            Tracer { level: self.shape.level, centre, radii: [radius; 2], coarseness: length as f32 / 4.0, visit };
        self.each_valley(centre, radius + KNOWN[1], &mut |valley| tracer.trace(valley));
    }
}

struct Search<'a> {
    /// From where the pieces count from.
    place: DVec2,
    /// It shrinks to what has been found.
    reach: f64,
    best: Option<Found>,
    exists: &'a dyn Fn(DVec2) -> bool,
}

impl Search<'_> {
    fn offer(&mut self, piece: &Piece) {
        if piece.is_water() || f64::from(piece.distance_to(self.place.as_vec2())) > self.reach {
            return;
        }
        let [from, to] = piece.ends.map(|end| end.at.as_dvec2() - self.place);
        let [first, last] = piece.bows().map(|bow| bow.as_dvec2());
        let found = |share: f64| Found {
            offset: from.lerp(to, share) + (first * (1.0 - share) - last * share) * (share * (1.0 - share)),
            direction: (to - from
                + first * ((1.0 - share) * (1.0 - 3.0 * share))
                + last * (share * (3.0 * share - 2.0)))
                .normalize(),
        };
        let (share, _) = close_in(found, [0.0, 1.0]);
        let exists = |share: f64| (self.exists)(found(share).offset);
        let shares = if exists(share) { [Some(share), None] } else { nearest_remains(share, [0.0, 1.0], 0.25, exists) };
        for found in shares.into_iter().flatten().map(found) {
            if found.distance() <= self.reach {
                (self.reach, self.best) = (found.distance(), Some(found));
            }
        }
    }
}
