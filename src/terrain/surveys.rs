//! The water, roads, biomes and materials at a place, as the edits have left them.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::Terrain;
use crate::source::Survey;
use crate::source::edited::Rectangle;

impl Terrain {
    #[inline]
    pub(crate) fn survey(&self, at: DVec2) -> Survey {
        let mut survey = self.scenery.natural_survey(at);
        let Some(edited) = &self.edited else { return survey };
        if let Some(network) = self.scenery.network() {
            let dug = edited.depth_dug(at) as f32;
            if dug > 0.0 {
                network.find_water_table(&mut survey, || edited.inner.height(at.x, at.y) as f32);
            }
            self.scenery.pools.settle(&mut survey, at, dug);
        }
        Survey { material: self.laid_material(at), ..survey }
    }

    /// The same at some vertices, but for their materials. It is empty in a world with neither rivers nor biomes.
    pub(crate) fn survey_vertices(&self, vertices: impl Iterator<Item = I64Vec2>) -> Vec<Survey> {
        let Some(geography) = &self.scenery.geography else { return Vec::new() };
        // Biomes that dress a height map have a grid of their own.
        let on_its_grid = |vertex| match geography.grid == self.grid {
            true => vertex,
            false => geography.grid.nearest_cell(self.grid.position(vertex)),
        };
        let vertices: Vec<_> = vertices.map(on_its_grid).collect();
        let mut surveys = geography.survey_vertices(&vertices);
        if let (Some(edited), Some(network)) = (&self.edited, &geography.network) {
            let corners =
                [I64Vec2::min, I64Vec2::max].map(|pick| vertices.iter().copied().reduce(pick).unwrap_or_default());
            if edited.may_touch(corners.map(|corner| self.grid.position(corner))) {
                for ((survey, &vertex), dug) in surveys.iter_mut().zip(&vertices).zip(edited.depths_dug(&vertices)) {
                    if dug > 0.0 {
                        network.find_water_table(survey, || {
                            edited.inner.corners(vertex.min(self.grid.last_cell()), None)[0]
                        });
                    }
                    self.scenery.pools.settle(survey, self.grid.position(vertex), dug);
                }
            }
        }
        surveys
    }

    /// The index of the recipe's own material that an edit has laid at (x, z).
    #[inline]
    pub(crate) fn laid_material(&self, at: DVec2) -> Option<u8> {
        if self.scenery.countries.materials.is_empty() { None } else { self.scenery.paint.at(at)?.own }
    }

    /// The height that water stands at around (x, z), in metres, whether or not the ground rises above it.
    #[inline]
    pub(crate) fn water_surface(&self, at: DVec2) -> Option<f64> {
        let scenery = &self.scenery;
        scenery.network().map_or(scenery.rules.sea_level, |_| scenery.water_in(&self.survey(at)))
    }

    /// The height of the water over a point, if it is under any.
    pub(crate) fn water_over(&self, point: DVec3) -> Option<f64> {
        self.water_surface(point.xz()).filter(|&level| point.y < level)
    }

    /// Whether an edit may have moved the ground at (x, z).
    pub(crate) fn is_moved_around(&self, at: DVec2) -> bool {
        self.edited.as_ref().is_some_and(|edited| edited.may_touch([at; 2]))
    }

    /// Whether an edit may have moved the ground in a rectangle, or has demolished what the recipe built there.
    pub(crate) fn may_have_cut_roads(&self, rectangle: Rectangle) -> bool {
        let is_demolished = |node| self.scenery.structure_edits.has_demolished_at(node);
        self.edited
            .as_ref()
            .is_some_and(|edited| edited.may_touch(rectangle) || self.scenery.sites_near(rectangle).any(is_demolished))
    }

    /// Whether an edit may have moved or painted the ground in a rectangle.
    #[inline]
    pub(crate) fn has_changed_land(&self, rectangle: Rectangle) -> bool {
        self.edited
            .as_ref()
            .is_some_and(|edited| edited.may_touch(rectangle) || self.scenery.paint.may_touch(rectangle))
    }

    /// The land that props grow on, if edits may have changed it in a rectangle. It has the stamps, which are new
    /// land, and the ground of no other edit.
    #[inline]
    pub(crate) fn natural_land(&self, rectangle: Rectangle) -> Option<Terrain> {
        let edited = self.edited.as_ref()?;
        self.has_changed_land(rectangle).then(|| Self {
            source: match &edited.stamped {
                Some(stamped) => stamped.clone(),
                None => edited.inner.clone(),
            },
            edited: edited.stamped.clone(),
            ..self.clone()
        })
    }
}
