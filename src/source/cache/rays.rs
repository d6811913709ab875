//! A ray over ground that the cache knows in part.

use fearless_simd::dispatch;
use glam::I64Vec2;

use super::slabs::node_key;
use super::{Cached, WALK};
use crate::source::ray::{Crossing, Passage, Span, Track, walk_stored};
use crate::source::slab_tree::{Part, SlabTree, TILE_SHIFT, WORTH_SKIPPING, shift};

/// The first ray from a square of this level is not followed, so rays that never return pay for one count.
const REGION_LEVEL: u32 = 2;
/// A ray over known ground has saved no more than walking so many grid lines, since the source could have skipped the rest.
const MOST_SAVED: f64 = 512.0;
/// The first grid lines of an unknown span count as walked even if the source skips them. Otherwise
/// rays high above the ground would go on probing it for ever.
const ALWAYS_COUNTED: f64 = 128.0;
/// Grid lines of unknown ground that are gathered for the first cast. A hit there spares looking further.
const FIRST_GATHERING: f64 = 256.0;

#[inline(always)]
pub fn cast(cached: &Cached, track: &Track<'_>, span: Span) -> Option<Crossing> {
    let is_worth_a_look = match track.lines_in(span) < WORTH_SKIPPING.into() {
        true => cached.tiles.is_some(),
        false => {
            let region = track.cell_near(span.from) >> shift(REGION_LEVEL);
            cached.admission.is_return(node_key(REGION_LEVEL, region))
                || cached.slabs.node(REGION_LEVEL - 1, region).is_some()
        }
    };
    if !is_worth_a_look {
        return cached.inner.cast(track, span, &mut |_| ());
    }
    dispatch!(cached.level, _ => by_slabs(cached, track, span))
}

/// A short span over tiles of heights. It counts as one visit, however many of its cells are lacking.
pub fn walk(cached: &Cached, track: &Track<'_>, span: Span) -> Option<Crossing> {
    let mut is_counted = false;
    walk_stored(track, span, |cell| {
        cached.read(cell >> TILE_SHIFT, |tile| tile.corners(cell)).unwrap_or_else(|| {
            if !std::mem::replace(&mut is_counted, true) {
                cached.touch(cell >> TILE_SHIFT);
            }
            cached.inner.corners(cell, None)
        })
    })
}

#[cfg_attr(optimised, inline(always))]
fn by_slabs(cached: &Cached, track: &Track<'_>, span: Span) -> Option<Crossing> {
    let mut cast = Cast { cached, track, unknown: None, gathering: FIRST_GATHERING, missed: 0.0, last_counted: None };
    let crossing = cached.slabs.traverse(
        track,
        span,
        #[inline(always)]
        |part| match part {
            Part::TileHeights(tile, span) => match cast.catch_up() {
                None => cast.over_tile(tile, span),
                crossing => crossing,
            },
            Part::Unknown(span) => cast.gather(span),
        },
    );
    let crossing = crossing.or_else(|| cast.catch_up());
    cached.admission.save(|| {
        let to = crossing.map_or(span.to, |crossing| crossing.distance);
        // Each line brings two vertices.
        2 * track.lines_in(Span { to: to - cast.missed, ..span }).min(MOST_SAVED) as u32
    });
    crossing
}

struct Cast<'a> {
    cached: &'a Cached,
    track: &'a Track<'a>,
    /// Adjoining unknown spans, yet to be cast. The source is quicker with one long span.
    unknown: Option<Span>,
    /// The grid lines at which it is long enough.
    gathering: f64,
    /// The metres of the ray that have been over unknown ground.
    missed: f64,
    last_counted: Option<I64Vec2>,
}

impl Cast<'_> {
    #[inline(always)]
    fn over_tile(&self, tile: I64Vec2, span: Span) -> Option<Crossing> {
        let cached = self.cached;
        let track = self.track;
        cached
            .read(
                tile,
                #[inline(always)]
                |heights| walk_stored(track, span, |cell| heights.corners(cell)),
            )
            .unwrap_or_else(|| {
                if cached.tiles.is_some() {
                    cached.touch(tile);
                }
                cached.inner.walk(track, span)
            })
    }

    #[inline(never)]
    fn gather(&mut self, mut span: Span) -> Option<Crossing> {
        if let Some(before) = self.unknown.take_if(|before| before.to == span.from) {
            span.from = before.from;
        } else if let Some(crossing) = self.catch_up() {
            return Some(crossing);
        }
        self.unknown = Some(span);
        if self.track.lines_in(span) < self.gathering {
            return None;
        }
        self.gathering *= 4.0;
        self.catch_up()
    }

    /// Casts over the unknown ground that has been gathered.
    #[inline(always)]
    fn catch_up(&mut self) -> Option<Crossing> {
        let span = self.unknown.take()?;
        self.regenerate(span)
    }

    #[inline(never)]
    fn regenerate(&mut self, span: Span) -> Option<Crossing> {
        let Cached { inner, .. } = self.cached;
        let track = self.track;
        let lead = span.from + track.metres_for(ALWAYS_COUNTED);
        let crossing = inner.cast(track, span, &mut |walked| {
            if walked.to > lead {
                self.count(Span { from: walked.from.max(lead), ..walked }, lead);
            }
        });
        let end = crossing.map_or(span.to, |crossing| crossing.distance.min(span.to));
        self.missed += end - span.from;
        self.count(Span { to: end.min(lead), ..span }, lead);
        crossing
    }

    /// Counts each tile once. The one at `lead` belongs to the span that ends there.
    fn count(&mut self, span: Span, lead: f64) {
        if span.from >= span.to {
            return;
        }
        for Passage { square: tile, span, .. } in self.track.squares(TILE_SHIFT, span) {
            if self.last_counted.replace(tile) != Some(tile) && span.from != lead {
                self.cached.visit(tile, WALK, self.cached.has_room());
            }
        }
    }
}
