//! Shaded relief, with north at the top.

use glam::{DVec2, DVec3, I64Vec2, UVec2, Vec3Swizzles};
use rayon::prelude::*;

use crate::error::{Error, check_place, check_range};
use crate::grid::{Cells, cells_between};
use crate::recipe::{Surface, Texture};
use crate::scenery::{Design, LaidRoad, Settlement};
use crate::source::{Drained, Line, Survey};
use crate::terrain::Terrain;

const MAX_SIDE: u32 = 16_385;
/// The metres across a map of endless land, if no width is given.
const ENDLESS_WIDTH: f64 = 24_000.0;
/// A course's obstacles would be lost at that width, so its map has this many tiles across.
const TILES_ACROSS: f64 = 9.0;
const NO_GROUND: [u8; 3] = [28, 30, 36];
/// For the lines of rivers and of roads.
const INKS: [[f64; 3]; 2] = [[84.0, 158.0, 205.0], [58.0, 44.0, 40.0]];
/// Rows that are shaded together, from one set of heights.
const BAND: usize = 32;

impl Terrain {
    /// The metres across a [map](Self::relief_map) of `size` pixels that shows this world well:
    /// all of a finite one, nine tiles of a course, or else 24 km.
    pub fn default_map_width(&self, size: UVec2) -> f64 {
        if self.is_endless() {
            return self.course_tile(0.0, 0.0).map_or(ENDLESS_WIDTH, |tile| TILES_ACROSS * tile.size);
        }
        let [min, max] = self.extent();
        ((max - min) / size.as_dvec2()).max_element() * f64::from(size.x)
    }

    /// A shaded map with its materials, water and roads, as sRGB pixels, row by row from the north-west.
    ///
    /// Pixels are `spacing` metres apart, and there are up to 16,385 each way. It runs on rayon's threads.
    pub fn relief_map(&self, centre: DVec2, spacing: f64, size: UVec2) -> Result<Vec<[u8; 3]>, Error> {
        check_place("the map's centre", centre)?;
        check_range("the metres to a pixel of the map", spacing, 1e-9..=1e12)?;
        check_range("the map's width in pixels", size.x, 1..=MAX_SIDE)?;
        check_range("the map's height in pixels", size.y, 1..=MAX_SIDE)?;
        let first = centre - (size.as_dvec2() - 1.0) / 2.0 * spacing;

        let mut pixels = vec![NO_GROUND; size.x as usize * size.y as usize];
        pixels.par_chunks_mut(BAND * size.x as usize).enumerate().for_each(|(band, pixels)| {
            let first = first + DVec2::Y * (band * BAND) as f64 * spacing;
            match self
                .source
                .drained()
                .map(Drained::lattice)
                .filter(|&cells| spacing > cells as f64 * self.cell_size().x)
            {
                Some(cells) => shade_from_lattice(self, cells, first, spacing, size.x as usize, pixels),
                None => shade_band(self, first, spacing, size, pixels),
            }
        });
        draw_lines(self, centre, spacing, size, &mut pixels);
        Ok(pixels)
    }
}

/// Rivers and roads that are narrower than a few pixels are drawn as lines, as on any map.
fn draw_lines(terrain: &Terrain, centre: DVec2, spacing: f64, size: UVec2, pixels: &mut [[u8; 3]]) {
    let network = terrain.scenery.network().filter(|network| spacing < network.spacing() / 6.0);
    if network.is_none() && terrain.scenery.laid_roads.is_empty() {
        return;
    }
    let middle = (size.as_dvec2() - 1.0) / 2.0;
    let mut inks = vec![[0_u8; 2]; pixels.len()];
    // Crowded lines are fainter, or they would hide the land.
    let boldness = network.map_or(1.0, |network| (network.spacing() / spacing / 45.0).clamp(0.3, 1.0));
    // The line's ends count from `origin`.
    let mut draw = |origin: DVec2, Line { ends, width, is_river }: Line| {
        let least = if is_river { 0.5 + width / 12.0 } else { 1.3 } * boldness;
        let is_there = |end: &DVec2| match origin + *end {
            at if is_river => !terrain.is_moved_around(at) || terrain.water_level(at.x, at.y).is_some(),
            at => terrain.has_road_at(at) || terrain.deck_height(at).is_some(),
        };
        if width / spacing > least + 1.0 || !ends.iter().all(is_there) {
            return;
        }
        let [from, to] = ends.map(|end| (origin - centre + end) / spacing + middle);
        let width = least.max(width / spacing);
        let first = (from.min(to) - width - 1.0).max(DVec2::ZERO);
        let last = (from.max(to) + width + 1.0).min(2.0 * middle);
        for pixel in cells_between(first.ceil().as_i64vec2(), last.floor().as_i64vec2()) {
            let offset = pixel.as_dvec2() - from;
            let along = to - from;
            let distance = (offset - along * (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0)).length();
            let ink = &mut inks[(pixel.y * i64::from(size.x) + pixel.x) as usize][usize::from(!is_river)];
            *ink = (*ink).max((255.0 * (0.5 + width.max(1.0) / 2.0 - distance).clamp(0.0, 1.0) * width.min(1.0)) as u8);
        }
    };
    if let Some(network) = network {
        let vertex = terrain.grid.nearest_cell(centre);
        network
            .trace(vertex, middle.length() * spacing, 2.0 * spacing, |line| draw(terrain.grid.position(vertex), line));
    }
    let shown = [centre - middle * spacing, centre + middle * spacing];
    let is_standing = |road: &&LaidRoad| road.bridge.is_none_or(|id| terrain.scenery.structure(id).is_some());
    for road in
        terrain.scenery.laid_roads.iter().filter(is_standing).map(|road| &road.zone).filter(|road| road.may_meet(shown))
    {
        let Some((ribbon, width)) = road.path() else { continue };
        for pair in ribbon.joints.windows(2) {
            draw(road.centre, Line { ends: [pair[0].xz(), pair[1].xz()], width, is_river: false });
        }
    }
    pixels.par_iter_mut().zip(inks).enumerate().filter(|(_, (_, inks))| *inks != [0; 2]).for_each(
        |(index, (pixel, mut inks))| {
            let at = centre + (UVec2::new(index as u32 % size.x, index as u32 / size.x).as_dvec2() - middle) * spacing;
            // A river's line runs on under the lake or sea that it ends in. Drained land's stop at the shore.
            if terrain.source.drained().is_none() {
                inks[0] *= u8::from(terrain.water_flow(at.x, at.y) != Some(DVec2::ZERO));
            }
            for (ink, colour) in inks.into_iter().zip(INKS) {
                let blend = |k: usize| f64::from(pixel[k]) + (colour[k] - f64::from(pixel[k])) * f64::from(ink) / 255.0;
                *pixel = std::array::from_fn(|k| blend(k) as u8);
            }
        },
    );
    for structure in (spacing <= Settlement::GRAIN).then(|| terrain.structures_meeting(shown)).into_iter().flatten() {
        let (colour, tops): (_, Vec<_>) = match &structure.design {
            Design::Building(building) => (building.roof_colour, structure.solids()[..1].iter().collect()),
            _ => (INKS[1].map(|part| part as u8), structure.solids().iter().filter(|solid| solid.is_deck).collect()),
        };
        for top in tops {
            let [first, last] = top.bounds().map(|corner| (corner.xz() - centre) / spacing + middle);
            let [first, last] =
                [(first + 0.3).max(DVec2::ZERO), (last - 0.3).min(2.0 * middle)].map(|end| end.round().as_i64vec2());
            for pixel in cells_between(first, last) {
                if top.distance_on_map(centre + (pixel.as_dvec2() - middle) * spacing) < spacing / 2.0 {
                    pixels[(pixel.y * i64::from(size.x) + pixel.x) as usize] = colour;
                }
            }
        }
    }
}

fn shade_band(terrain: &Terrain, first: DVec2, spacing: f64, size: UVec2, pixels: &mut [[u8; 3]]) {
    // One more all round, for the slopes.
    let (columns, rows) = (size.x as usize + 2, pixels.len() / size.x as usize + 2);
    let point = |k: usize| first + (DVec2::new((k % columns) as f64, (k / columns) as f64) - 1.0) * spacing;
    let points: Vec<_> = (0..columns * rows).map(point).collect();
    let mut heights = vec![0.0; points.len()];
    terrain.heights(&points, &mut heights);
    let mut settlement = None;

    for (index, pixel) in pixels.iter_mut().enumerate() {
        let k = (index / size.x as usize + 1) * columns + index % size.x as usize + 1;
        let Some((point, normal)) = terrain.point_and_normal(points[k]) else { continue };
        let survey = terrain.survey(points[k]);
        let painted = match spacing <= Settlement::GRAIN {
            true => terrain.scenery.painted(points[k], &mut settlement),
            false => terrain.scenery.paint.at(points[k]),
        };
        let surface = terrain.scenery.surface_under(painted, point, normal, &survey);
        let [west, east, north, south] = [k - 1, k + 1, k - columns, k + columns]
            .map(|other| if heights[other].is_nan() { heights[k] } else { heights[other] });
        let normal = DVec3::new(west - east, 2.0 * spacing, north - south).normalize();
        *pixel = colour(terrain, surface, &survey, point.y, normal).to_array().map(|level| level as u8);
    }
}

/// Each pixel shows the nearest vertex of a lattice of so many `cells`, and has its slope from the pixels around it.
fn shade_from_lattice(terrain: &Terrain, cells: i64, first: DVec2, spacing: f64, width: usize, pixels: &mut [[u8; 3]]) {
    let grid = &terrain.grid;
    let place = |pixel: I64Vec2| first + pixel.as_dvec2() * spacing;
    let vertex = |pixel: I64Vec2| (grid.nearest_cell(place(pixel)) + cells / 2) & -cells;
    let height = (pixels.len() / width) as i64;
    // A square at a time, which the memory can hold all of.
    for left in (0..width as i64).step_by(BAND) {
        let square = Cells {
            first: I64Vec2::new(left, 0),
            last: I64Vec2::new((left + BAND as i64).min(width as i64), height) - 1,
        };
        let columns = square.size().x as usize + 2;
        let vertices: Vec<_> = cells_between(square.first - 1, square.last + 1).map(vertex).collect();
        let mut order: Vec<_> = (0..vertices.len()).collect();
        // In Morton's order, which keeps the vertices of each tile together.
        order.sort_by(|&a, &b| {
            let [x, z] = (vertices[a] ^ vertices[b]).as_u64vec2().to_array();
            let axis = usize::from(x < z && x < x ^ z);
            vertices[a][axis].cmp(&vertices[b][axis])
        });
        let sorted: Vec<_> = order.iter().map(|&k| vertices[k]).collect();
        let mut found = vec![0.0; sorted.len()];
        terrain.source.vertices(&sorted, &mut found);
        let (mut heights, mut surveys) = (found.clone(), vec![Survey::NOWHERE; order.len()]);
        for ((&k, height), survey) in order.iter().zip(found).zip(terrain.survey_vertices(sorted.into_iter())) {
            (heights[k], surveys[k]) = (height, survey);
        }
        for pixel in square.iter().filter(|&pixel| grid.locate(place(pixel)).is_some()) {
            let k = (pixel.y as usize + 1) * columns + (pixel.x - left) as usize + 1;
            let point = grid.point(vertices[k], heights[k]);
            let slope = |step: usize| {
                let run = grid.position(vertices[k + step]).distance(grid.position(vertices[k - step]));
                Some(f64::from(heights[k + step] - heights[k - step]) / run)
                    .filter(|slope| slope.is_finite())
                    .unwrap_or(0.0)
            };
            let normal = DVec3::new(-slope(1), 1.0, -slope(columns)).normalize();
            let survey = Survey { material: terrain.laid_material(point.xz()), ..surveys[k] };
            if !point.y.is_nan() {
                let surface = terrain.scenery.surface_in(point, normal, &survey);
                let colour = colour(terrain, surface, &survey, point.y, normal);
                pixels[pixel.y as usize * width + pixel.x as usize] = colour.to_array().map(|level| level as u8);
            }
        }
    }
}

fn colour(terrain: &Terrain, surface: Surface, survey: &Survey, height: f64, normal: DVec3) -> DVec3 {
    let palette = terrain.scenery.countries.palette(survey);
    let material = surface.traits();
    let above_water = height - terrain.scenery.water_in(survey).unwrap_or(0.0);
    // Drained land knows its water only beside it, and is higher.
    let upland =
        terrain.source.drained().map_or(above_water / 700.0, |drained| (height - drained.sea_level()) / 1800.0);
    let own = palette.of(surface).as_dvec3();
    let paint = match material.texture {
        Texture::Waves => return (own * 1.5).lerp(DVec3::new(105.0, 175.0, 190.0), (above_water / 25.0).exp()),
        Texture::Turf => own.lerp(palette.dry().as_dvec3(), upland.clamp(0.0, 1.0)) * 1.15,
        Texture::Grains | Texture::Powder => own * 0.9,
        Texture::Stone | Texture::Packed | Texture::Paved => own,
    };
    // Light from the north-west, or hills would read as hollows. Shade is bluer than sunlight.
    let sun = normal.dot(DVec3::new(-1.0, 1.2, -1.0).normalize()).max(0.0);
    paint * (DVec3::new(0.36, 0.4, 0.5) * (0.5 + 0.5 * normal.y) + DVec3::new(1.12, 1.06, 0.94) * sun)
}
