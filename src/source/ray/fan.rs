//! Rays that start close together, and the tiles of ground around them, which are filled once for all.
//!
//! Each ray skips to the next tile whose slab it enters. Packets then walk those tiles until their rays come near
//! the ground, and from there each is tested as any other ray is.

use fearless_simd::{Level, Simd, dispatch};
use glam::I64Vec2;
use once_cell::race::OnceBox;

use super::packet::{self, LANES, Leg, Tile};
use super::{Crossing, Span, Track, walk_stored};
use crate::grid::cells_between;
use crate::source::Source;
use crate::source::slab::Slab;
use crate::source::slab_tree::TILE_SHIFT;

/// It has room for a tile for this many rays, so that filling them all still pays.
const RAYS_PER_TILE: usize = 32;
/// In tiles, each way from the middle one.
const MAX_REACH: usize = 15;

pub(crate) struct Fan<'a> {
    source: &'a dyn Source,
    level: Level,
    /// A square of tiles, row by row.
    first: I64Vec2,
    side: usize,
    tiles: Box<[Place]>,
}

/// A tile is filled when a ray enters its slab. If that is not known, it is filled when a ray passes over it.
struct Place {
    known_slab: Option<Slab>,
    filled: OnceBox<Tile>,
}

impl<'a> Fan<'a> {
    /// Its rays start within this many cells of the first.
    pub const SPREAD: f64 = 16.0;
    pub const FEWEST_RAYS: usize = 128;

    pub fn new(source: &'a dyn Source, centre: I64Vec2, rays: usize) -> Self {
        let reach = ((rays / RAYS_PER_TILE).isqrt() / 2).min(MAX_REACH);
        let side = 2 * reach + 1;
        let first = (centre >> TILE_SHIFT) - reach as i64;
        let place = |tile| Place { known_slab: source.known_slab(tile << TILE_SHIFT), filled: OnceBox::new() };
        let tiles = cells_between(first, first + 2 * reach as i64).map(place).collect();
        Self { source, level: Level::new(), first, side, tiles }
    }

    #[inline(always)]
    fn place(&self, tile: I64Vec2) -> Option<&Place> {
        let at = (tile - self.first).as_u64vec2();
        (at.max_element() < self.side as u64).then(|| &self.tiles[at.y as usize * self.side + at.x as usize])
    }

    /// Passes `found` the number and the first crossing of each ray that has one in its span.
    pub fn cast(&self, rays: &[(usize, Track<'_>, Span)], mut found: impl FnMut(usize, Crossing)) {
        dispatch!(self.level, simd => self.cast_in(simd, rays, &mut found));
    }

    #[cfg_attr(optimised, inline(always))]
    fn cast_in<S: Simd>(&self, simd: S, rays: &[(usize, Track<'_>, Span)], found: &mut impl FnMut(usize, Crossing)) {
        let mut flying: Vec<_> = rays.iter().map(|(number, track, span)| (*number, track, *span)).collect();
        let mut legs = Vec::with_capacity(rays.len());
        while !flying.is_empty() {
            for (number, track, span) in flying.drain(..) {
                for passage in track.squares(TILE_SHIFT, span) {
                    if !passage.has_length() {
                        continue;
                    }
                    let Some(Place { known_slab, filled }) = self.place(passage.square) else {
                        let rest = Span { from: passage.span.from, ..span };
                        self.source.cast(track, rest, &mut |_| ()).inspect(|&crossing| found(number, crossing));
                        break;
                    };
                    let tile = || filled.get_or_init(|| Box::new(Tile::new(self.source.tile(passage.square))));
                    let slab = known_slab.as_ref().unwrap_or_else(|| &tile().slab);
                    if let Some(inside) = slab.clip(track, &passage, packet::SIDE) {
                        let rest = Span { from: passage.span.to, ..span };
                        legs.push(Leg {
                            number,
                            track,
                            tile: tile(),
                            origin: track.origin_in(&passage, packet::SIDE),
                            inside,
                            rest,
                        });
                        break;
                    }
                }
            }
            for legs in legs.chunks(LANES) {
                for (leg, clear) in legs.iter().zip(packet::clear_metres(simd, legs)) {
                    let near = Span { from: leg.inside.from + f64::from(clear), ..leg.inside };
                    let crossing = match near.from < near.to {
                        true => walk_stored(
                            leg.track,
                            near,
                            #[inline(always)]
                            |cell| leg.tile.corners(cell),
                        ),
                        false => None,
                    };
                    match crossing {
                        Some(crossing) => found(leg.number, crossing),
                        None if leg.rest.from < leg.rest.to => flying.push((leg.number, leg.track, leg.rest)),
                        None => {}
                    }
                }
            }
            legs.clear();
        }
    }
}
