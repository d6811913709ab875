//! The map, with north at the top. Its tiles are made in the background.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2, Vec3Swizzles};
use serde::Serialize;

use super::hud::Tone;
use super::viewpoint::Viewpoint;
use crate::chunk::{Pace, Scheduler};
use crate::grid::cells_between;
use crate::scenery::Village;
use crate::terrain::Terrain;

/// The pixels along a tile's side.
const TILE: u32 = 64;
/// For the small map, the large, and the large while regions are drawn on it: the metres across it on endless ground.
const WIDTHS: [f64; 3] = [2600.0, 30_000.0, 100_000.0];
/// About so many pixels of tiles are across each.
const PIXELS: [f64; 3] = [192.0, 576.0, 448.0];

/// A click chooses a village that is within this share of the map's width.
const VILLAGE_REACH: f64 = 0.035;

#[derive(Clone)]
struct Tile {
    pixels: Vec<[u8; 3]>,
    villages: Vec<Village>,
}

/// Which of those maps it is of, and its index.
type TileKey = (usize, I64Vec2);

/// Its places are shares of its width, to the right and down from its middle, where the user is.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MapView {
    pub is_large: bool,
    /// The corners of the last [`MapPicture`].
    pub picture: [[f64; 2]; 2],
    /// Each with its name.
    pub villages: Vec<([f64; 2], String)>,
    pub route: Vec<[f64; 2]>,
    pub goals: Vec<([f64; 2], Tone)>,
    /// In radians, clockwise from the top.
    pub heading: f64,
    /// What can be drawn on it, of which the first draws nothing, and what is being drawn.
    pub pens: Vec<String>,
    pub pen: Option<String>,
    /// The pen's line so far.
    pub line: Vec<[f64; 2]>,
    pub line_width: f64,
}

pub struct MapPicture {
    pub size: [usize; 2],
    /// sRGB and alpha, row by row. A tile that has not been made is transparent.
    pub pixels: Vec<[u8; 4]>,
}

pub struct Minimap {
    pub is_large: bool,
    /// Whether the large map has room for regions.
    pub is_wide: bool,
    terrain: Terrain,
    tiles: Scheduler<TileKey, Tile>,
    /// Those on show, which stay until new ones come.
    shown: HashMap<TileKey, Tile>,
    /// The first and the last tile of the picture.
    corners: [TileKey; 2],
    is_picture_new: bool,
}

/// The metres across a map, and across one of its tiles.
fn widths(terrain: &Terrain, view: usize) -> [f64; 2] {
    let [min, max] = terrain.extent();
    let width = WIDTHS[view].min((max - min).max_element() * if view > 0 { 1.5 } else { 0.5 });
    [width, width * f64::from(TILE) / PIXELS[view]]
}

fn maker(terrain: Terrain) -> impl Fn(TileKey) -> Tile {
    move |(view, index)| {
        let side = widths(&terrain, view)[1];
        let [min, middle, max] = [0.0, 0.5, 1.0].map(|share| (index.as_dvec2() + share) * side);
        let pixels = terrain.relief_map(middle, side / f64::from(TILE), UVec2::splat(TILE));
        // The widest map has no room for names.
        let villages = if view < 2 { terrain.villages_in(min, max) } else { Ok(Vec::new()) };
        pixels
            .and_then(|pixels| Ok(Tile { pixels, villages: villages? }))
            .expect("a tile is small, and near the ground")
    }
}

impl Minimap {
    pub fn new(terrain: &Terrain) -> Self {
        Self {
            is_large: false,
            is_wide: false,
            terrain: terrain.clone(),
            tiles: Scheduler::new(maker(terrain.clone())),
            shown: HashMap::new(),
            corners: [(0, I64Vec2::ZERO); 2],
            is_picture_new: false,
        }
    }

    pub fn is_sketched_on(&self) -> bool {
        self.is_large && self.is_wide
    }

    fn scale(&self) -> usize {
        usize::from(self.is_large) + usize::from(self.is_sketched_on())
    }

    /// Says whether the terrain is a new one.
    pub fn follow(&mut self, terrain: &Terrain) -> bool {
        let is_new = !(Arc::ptr_eq(&terrain.source, &self.terrain.source)
            && Arc::ptr_eq(&terrain.scenery, &self.terrain.scenery));
        if is_new {
            self.terrain = terrain.clone();
            self.tiles.clear();
            self.tiles.remake(maker(terrain.clone()), |_| true);
        }
        is_new
    }

    /// Keeps the tiles around a place.
    pub fn update(&mut self, centre: DVec2, pace: Pace) {
        let [width, side] = widths(&self.terrain, self.scale());
        let [first, last] = [-0.5, 0.5].map(|end| ((centre + end * width) / side).floor().as_i64vec2());
        let mut wanted: Vec<_> = cells_between(first, last).map(|index| (self.scale(), index)).collect();
        wanted.sort_by_key(|(_, index)| -(2 * index - first - last).length_squared());
        let [_, arrived] = self.tiles.exchange(usize::MAX, |key| wanted.contains(&key), |_, _| ());
        let corners = [first, last].map(|index| (self.scale(), index));
        self.is_picture_new |= std::mem::replace(&mut self.corners, corners) != corners || !arrived.is_empty();
        self.shown.retain(|key, _| wanted.contains(key));
        self.shown.extend(arrived.into_iter().map(|key| (key, self.tiles.loaded[&key].clone())));
        self.tiles.queue(wanted.into_iter().filter(|key| !self.tiles.loaded.contains_key(key)), pace);
    }

    /// The tiles as one picture, if that has changed.
    pub fn take_picture(&mut self) -> Option<MapPicture> {
        std::mem::take(&mut self.is_picture_new).then_some(())?;
        let [first, last] = self.corners.map(|(_, index)| index);
        let side = TILE as usize;
        let size = (last - first + 1).as_usizevec2() * side;
        let mut pixels = vec![[0; 4]; size.element_product()];
        for ((_, index), tile) in &self.shown {
            let corner = (index - first).as_usizevec2() * side;
            for (row, line) in pixels.chunks_mut(size.x).skip(corner.y).zip(tile.pixels.chunks(side)) {
                for (pixel, &[red, green, blue]) in row[corner.x..].iter_mut().zip(line) {
                    *pixel = [red, green, blue, 255];
                }
            }
        }
        Some(MapPicture { size: size.to_array(), pixels })
    }

    pub fn view(&self, view: Viewpoint, route: &[DVec2], goals: &[(DVec2, Tone)]) -> MapView {
        let [(scale, first), (_, last)] = self.corners;
        let [width, side] = widths(&self.terrain, scale);
        let on_map = |at: DVec2| ((at - view.position.xz()) / width).to_array();
        MapView {
            is_large: scale > 0,
            picture: [first, last + 1].map(|corner| on_map(corner.as_dvec2() * side)),
            villages: self
                .villages()
                .into_iter()
                .map(|village| (on_map(village.centre.xz()), village.name.clone()))
                .collect(),
            route: route.iter().copied().map(on_map).collect(),
            goals: goals.iter().map(|&(at, tone)| (on_map(at), tone)).collect(),
            heading: view.heading,
            ..MapView::default()
        }
    }

    /// Those of the tiles on show, in a fixed order.
    fn villages(&self) -> Vec<&Village> {
        let [(scale, first), (_, last)] = self.corners;
        cells_between(first, last)
            .filter_map(|index| self.shown.get(&(scale, index)))
            .flat_map(|tile| &tile.villages)
            .collect()
    }

    /// The village that a click at an (x, z) means.
    pub fn village_near(&self, at: DVec2) -> Option<&Village> {
        let reach = VILLAGE_REACH * widths(&self.terrain, self.scale())[0];
        self.villages().into_iter().find(|village| village.centre.xz().distance(at) < reach.max(200.0))
    }

    /// The (x, z) of a place in the [`MapView`].
    pub fn place(&self, view: Viewpoint, on_map: [f64; 2]) -> DVec2 {
        view.position.xz() + DVec2::from(on_map) * widths(&self.terrain, self.scale())[0]
    }
}
