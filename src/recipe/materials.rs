//! The table of materials. Queries, tyres, props, chunks, shaders and maps all follow it.

use super::{Soil, SurfaceRules};
use crate::settings::table;

/// What decides the surface at a point.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub height: f32,
    /// In degrees.
    pub slope: f32,
    /// The pattern that makes borders ragged.
    pub border: f32,
    /// The height that water stands at there.
    pub water: Option<f64>,
}

impl Site {
    /// `level` is the normal's y: the cosine of the slope.
    pub fn new(height: f32, level: f32, border: f32, water: Option<f64>) -> Self {
        // √(2 - 2 cos θ) is within 3 % of θ up to 45°, and needs no arc cosine.
        Self { height, slope: (2.0 - 2.0 * level).max(0.0).sqrt().to_degrees(), border, water }
    }

    /// Metres above a line, and endlessly below one that is not there.
    pub fn above(self, line: Option<f64>) -> f32 {
        line.map_or(f32::NEG_INFINITY, |line| self.height - line as f32)
    }
}

#[cfg_attr(not(feature = "render"), allow(dead_code))]
pub(crate) struct SurfaceTraits {
    /// How far inside it a site is: from -0.5 or less to 0.5 or more, with the border at 0. Such a
    /// material is an overlay, and lies over those before it in the table.
    pub inside: Option<fn(&SurfaceRules, Site) -> f32>,
    /// sRGB.
    pub colour: fn(&SurfaceRules) -> [u8; 3],
    pub texture: Texture,
    /// A share of a tyre's grip, and the rolling drag per load.
    pub grip: f64,
    pub rolling_drag: f64,
    pub soil: Soil,
}

/// How a material is drawn. An overlay takes one of the last five, which are in `materials.wgsl`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Texture {
    Turf,
    Waves,
    Grains,
    Stone,
    Powder,
    Packed,
    Paved,
}

table! {
    /// What the ground is made of at a point.
    pub enum Surface: fn traits() -> SurfaceTraits {
        /// Grass and soil.
        Grass = "grass" => SurfaceTraits {
            inside: None,
            colour: |rules| rules.grass_colour,
            texture: Texture::Turf,
            grip: 0.92,
            rolling_drag: 0.03,
            soil: Soil::Fertile,
        },
        /// Beach or desert.
        Sand = "sand" => SurfaceTraits {
            inside: Some(|rules, site| {
                rules.sand_line.map_or(f32::NEG_INFINITY, |line| (line as f32 - site.height + 0.9 * site.border) / 5.0)
            }),
            colour: |rules| rules.sand_colour,
            texture: Texture::Grains,
            grip: 0.8,
            rolling_drag: 0.07,
            soil: Soil::Poor,
        },
        /// Bare rock.
        Rock = "rock" => SurfaceTraits {
            inside: Some(|rules, site| {
                let steep = (site.slope - rules.rock_slope as f32 + 3.0 * site.border) / 20.0;
                steep.max((site.above(rules.rock_line) + 90.0 * site.border) / 500.0 + (site.slope - 24.0) / 50.0)
            }),
            colour: |rules| rules.rock_colour,
            texture: Texture::Stone,
            grip: 1.0,
            rolling_drag: 0.015,
            soil: Soil::Barren,
        },
        /// Snow.
        Snow = "snow" => SurfaceTraits {
            inside: Some(|rules, site| {
                let cold = (site.above(rules.snow_line) + 70.0 * site.border) / 300.0;
                // Snow slides off cliffs, though less readily the colder it is.
                cold.min((37.0 + 7.0 * cold.clamp(0.0, 2.2) - site.slope) / 24.0)
            }),
            colour: |_| [222, 226, 233],
            texture: Texture::Powder,
            grip: 0.62,
            rolling_drag: 0.05,
            soil: Soil::Barren,
        },
        /// Ground that lies under the sea, a lake or a river.
        Water = "water" => SurfaceTraits {
            inside: None,
            colour: |rules| rules.water_colour,
            texture: Texture::Waves,
            grip: 0.75,
            rolling_drag: 0.06,
            soil: Soil::Barren,
        },
        /// Bare, trodden earth. Only an edit or a road lays it.
        Dirt = "dirt" => SurfaceTraits {
            inside: Some(|_, _| f32::NEG_INFINITY),
            colour: |_| [92, 80, 60],
            texture: Texture::Packed,
            grip: 0.95,
            rolling_drag: 0.022,
            soil: Soil::Barren,
        },
        /// Scree, or rolled gravel.
        Gravel = "gravel" => SurfaceTraits {
            inside: Some(|rules, site| {
                let Some(gentlest) = rules.scree_slope else { return f32::NEG_INFINITY };
                let loose = (site.slope - gentlest as f32 - 5.0 * site.border.abs()) / 14.0;
                let below_rock = (rules.rock_slope as f32 - 1.0 - site.slope - 3.0 * site.border) / 14.0;
                loose.min(below_rock).min(-(site.above(rules.snow_line) + 70.0 * site.border + 30.0) / 300.0)
            }),
            colour: |_| [132, 128, 110],
            texture: Texture::Packed,
            grip: 0.98,
            rolling_drag: 0.017,
            soil: Soil::Barren,
        },
        /// A paved road.
        Asphalt = "asphalt" => SurfaceTraits {
            inside: Some(|_, _| f32::NEG_INFINITY),
            colour: |_| [66, 66, 68],
            texture: Texture::Paved,
            grip: 1.15,
            rolling_drag: 0.012,
            soil: Soil::Barren,
        },
    }
}
