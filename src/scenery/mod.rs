//! What covers the ground and what stands on it. Like heights, these are pure functions of position.

mod surface;

use glam::{DVec2, I64Vec2};

pub(crate) use self::surface::Site;
pub use self::surface::Surface;
use crate::random::Random;
use crate::recipe::{Layer, NoiseLayer, Recipe, SurfaceRules};
use crate::source::Kernel;

/// The distance between the samples of a [`Pattern`], in metres.
const PATTERN_SPACING: f64 = 4.0;

pub(crate) struct Scenery {
    pub rules: SurfaceRules,
    /// Makes the borders between surfaces ragged.
    pub borders: Pattern,
}

impl Scenery {
    pub fn new(recipe: &Recipe) -> Self {
        // The complement keeps these streams apart from the layers'.
        let mut random = Random::new(!recipe.seed);
        Self { rules: recipe.surface.clone(), borders: Pattern::new(random.bits(), 420.0, 0.7) }
    }
}

/// Noise that mostly lies between -1 and 1, and is the same whatever the terrain's cell size.
pub(crate) struct Pattern(Kernel);

impl Pattern {
    fn new(seed: u64, wavelength: f64, gain: f64) -> Self {
        let layer = NoiseLayer { amplitude: 0.8, wavelength, gain, lacunarity: 2.9, ..NoiseLayer::default() };
        let layers = vec![Layer::Noise(layer)];
        Self(Kernel::new(&Recipe { seed, cell_size: PATTERN_SPACING, layers, ..Recipe::default() }))
    }

    /// The cell of samples around a point. The pattern has no edge, unlike a terrain.
    fn locate(point: DVec2) -> (I64Vec2, DVec2) {
        let position = point / PATTERN_SPACING;
        (position.floor().as_i64vec2(), position - position.floor())
    }

    pub fn at(&self, point: DVec2) -> f32 {
        let (cell, fraction) = Self::locate(point);
        let ([a, b, c, d], fraction) = (self.0.corners(cell, None), fraction.as_vec2());
        let (north, south) = (a + (b - a) * fraction.x, c + (d - c) * fraction.x);
        north + (south - north) * fraction.y
    }

    /// The pattern on a square grid of `side` × `side` points. Points that are far apart take the
    /// nearest sample, which is cheaper and looks the same.
    pub fn sample(&self, first: DVec2, spacing: DVec2, side: usize) -> Vec<f32> {
        let points = (0..side * side).map(|k| first + DVec2::new((k % side) as f64, (k / side) as f64) * spacing);
        if spacing.min_element() < PATTERN_SPACING {
            return points.map(|point| self.at(point)).collect();
        }
        let nearest: Vec<_> = points.map(|point| (point / PATTERN_SPACING).as_i64vec2()).collect();
        let mut values = vec![0.0; nearest.len()];
        self.0.vertices(&nearest, &mut values);
        values
    }
}
