//! Regions that the user draws on the large map.

use glam::DVec2;

use super::minimap::MapView;
use crate::{Area, Recipe, Region};

/// The pen that draws nothing, with which a click sets a destination.
const NO_PEN: &str = "travel";
/// Those for ranges, with their summits in metres.
const RANGES: [(&str, f64); 2] = [("mountains", 2800.0), ("hills", 900.0)];
const SEA: &str = "sea";
/// As shares of the map's width: the width of a pen's line, and the least way between its points.
const WIDTH: f64 = 0.13;
const SPACING: f64 = 0.04;
const MAX_POINTS: usize = 64;

#[derive(Default)]
pub struct Sketch {
    pub pen: String,
    /// As places in the [`MapView`].
    line: Vec<DVec2>,
}

/// A biome that has the name of another pen is left out.
fn pens(recipe: &Recipe) -> Vec<String> {
    let own = [NO_PEN, RANGES[0].0, RANGES[1].0, SEA];
    let biomes = recipe.biomes.iter().map(|biome| biome.name.as_str()).filter(|name| !own.contains(name));
    let has_regions = recipe.drainage.is_some() && recipe.height_map.is_none();
    own.into_iter().chain(biomes).filter(|_| has_regions).map(String::from).collect()
}

impl Sketch {
    pub fn is_drawing(&self, recipe: &Recipe) -> bool {
        self.pen != NO_PEN && pens(recipe).contains(&self.pen)
    }

    pub fn shown_on(&self, map: MapView, recipe: &Recipe) -> MapView {
        let pen = self.is_drawing(recipe).then(|| self.pen.clone());
        let line = self.line.iter().map(DVec2::to_array).collect();
        MapView { pens: pens(recipe), pen, line, line_width: WIDTH, ..map }
    }

    /// Returns the region once the pen `lifts`. `place` takes a place in the map to the world.
    pub fn drag(&mut self, on_map: [f64; 2], lifts: bool, place: impl Fn([f64; 2]) -> DVec2) -> Option<Region> {
        let at = DVec2::from(on_map).clamp(DVec2::splat(-0.5), DVec2::splat(0.5));
        if self.line.len() < MAX_POINTS && self.line.last().is_none_or(|last| last.distance(at) >= SPACING) {
            self.line.push(at);
        }
        // To the hundred metres, which keeps a recipe readable.
        let tidy = |at: DVec2| (place(at.to_array()) / 100.0).round() * 100.0;
        let points: Vec<_> = lifts.then(|| self.line.drain(..).map(tidy).collect())?;
        let width = (place([WIDTH, 0.0]).distance(place([0.0; 2])) / 1e3).round() * 1e3;
        let area = if let [centre] = points[..] { Area::disc(centre, width / 2.0) } else { Area::path(&points, width) };
        Some(match RANGES.iter().find(|(name, _)| *name == self.pen) {
            Some(&(_, summits)) => Region::range(area, summits),
            None if self.pen == SEA => Region::sea(area),
            None => Region::biome(area, &self.pen),
        })
    }
}

#[cfg(test)]
#[test]
fn a_drag_puts_a_sea_along_its_line_and_a_tap_a_biome_around_it() {
    let mut recipe = Recipe::preset("mainland", 1).unwrap();
    let place = |on_map| DVec2::from(on_map) * 1e5;
    let mut sketch = Sketch { pen: SEA.into(), ..Sketch::default() };
    assert!(sketch.is_drawing(&recipe) && !sketch.is_drawing(&Recipe::preset("continent", 1).unwrap()));
    recipe.regions.extend((0..=100).filter_map(|step| sketch.drag([0.004 * f64::from(step), 0.0], step == 100, place)));
    sketch.pen = "desert".into();
    recipe.regions.extend(sketch.drag([-0.4, 0.0], true, place));
    let terrain = crate::Terrain::from_recipe(&recipe).unwrap();
    assert_eq!(
        (recipe.regions.len(), terrain.water_level(2e4, 0.0), terrain.biome(-4e4, 0.0)),
        (2, Some(0.0), Some("desert"))
    );
}
