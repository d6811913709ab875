//! Random edits.

use everground::glam::{DVec2, DVec3};
use everground::{Area, Edit, HeightField, PropKind, Surface, Terrain};
use rand::Rng;
use rand::rngs::SmallRng;

/// A cone with a ripple, 40 m by 30 m. Some have a hole.
pub fn landmark(has_hole: bool) -> HeightField {
    let height = |k: usize| {
        let (x, z) = ((k % 21) as f32 - 10.0, (k / 21) as f32 - 8.0);
        if has_hole && k == 100 { f32::NAN } else { 12.0 - (x * x + z * z).sqrt() + (k % 3) as f32 }
    };
    HeightField::new((0..21 * 16).map(height).collect(), 21, 16, DVec2::ZERO, DVec2::new(40.0, 30.0)).unwrap()
}

/// Where edits are made: within `reach` metres of `centre`, with sizes from a metre up to `largest`.
#[derive(Clone, Copy)]
pub struct Site {
    pub centre: DVec2,
    pub reach: f64,
    pub largest: f64,
    pub has_holes: bool,
}

impl Site {
    pub fn place(&self, random: &mut SmallRng) -> DVec2 {
        self.centre + DVec2::from([(); 2].map(|()| random.gen_range(-self.reach..self.reach)))
    }

    /// Of any kind but `remove_prop`, near the height of `terrain`.
    pub fn edit(&self, terrain: &Terrain, random: &mut SmallRng) -> Edit {
        let (place, size) = (self.place(random), self.largest.powf(random.gen_range(0.0..1.0_f64).powi(2)));
        let mut signed = || random.gen_range(-1.0..1.0);
        let (rise, turn, slope) = (signed() * size * 0.4, signed() * 360.0, DVec2::new(signed(), signed()) * 0.3);
        let level = terrain.height(place.x, place.y).unwrap_or(0.0) + rise;
        let points = [0.0, 1.0, 2.0, 3.0]
            .map(|k| DVec3::new(place.x, level, place.y) + DVec3::new(signed(), 0.2 * signed(), signed()) * size * k);
        let (form, kind) = (random.gen_range(0..3), random.gen_range(0..11));
        let area = match form {
            0 => Area::disc(place, size),
            1 => Area::rectangle(place, DVec2::new(size, 2.5 * size)),
            _ => Area::path(&points.map(|point| DVec2::new(point.x, point.z)), size / 2.0),
        };
        let turned = |edit: Edit| if form == 1 { edit.with_turn(turn) } else { edit };
        let material = [Surface::Grass, Surface::Sand, Surface::Snow, Surface::Gravel][random.gen_range(0..4)];
        let edit = match kind {
            0 => turned(Edit::raise(area, rise)),
            1 => turned(Edit::lower(area, rise)),
            2 => turned(Edit::flatten_area(area, level).with_slope(slope)),
            3 => Edit::road(&points, size / 2.0),
            4 => Edit::stamp("a \"cone\"\n.png", landmark(turn > 0.0), place, level)
                .with_turn(turn)
                .with_scale(size / 15.0, rise.abs() / 9.0 + 0.01),
            5 if self.has_holes => return Edit::hole(Area::disc(place, size.sqrt() / 1.5)),
            6 => return turned(Edit::paint(area, material)),
            7 => return turned(Edit::clear(area)),
            8 => return Edit::place_prop(PropKind::ALL[random.gen_range(0..5)], place, size.min(6.0)).with_turn(turn),
            _ => Edit::crater(place, size, rise),
        };
        match random.gen_range(0..8) {
            0 => edit.with_blend(0.0),
            1 => edit.with_blend(size * 1.5),
            2 => edit.with_material(material).clearing_props(),
            _ => edit,
        }
    }

    pub fn edits(&self, terrain: &Terrain, count: usize, seed: u64) -> Vec<Edit> {
        let mut random = super::random(seed);
        (0..count).map(|_| self.edit(terrain, &mut random)).collect()
    }

    pub fn edited(&self, terrain: &Terrain, count: usize, seed: u64) -> Terrain {
        terrain.with_edits(&self.edits(terrain, count, seed)).unwrap()
    }
}
