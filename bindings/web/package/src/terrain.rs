//! Making a terrain, and what it says of itself.

use everground::glam::DVec2;
use everground::{HeightField, Recipe};
use wasm_bindgen::prelude::*;

use crate::arguments::{self, number, options, out_of_range, rows, text, vec2, whole};
use crate::{Outcome, list, refused};

/// Samples in a field or a grid: 256 MB.
pub const MAX_SAMPLES: i64 = 1 << 26;

/// Ground that never changes. The garbage collector frees it, or `free` does at once.
#[wasm_bindgen]
pub struct Terrain {
    pub(crate) ground: everground::Terrain,
}

impl Terrain {
    fn of_recipe(recipe: Recipe) -> Outcome<Self> {
        if let Some(map) = &recipe.height_map {
            return Err(out_of_range(format!("it stands on {}, and this package reads no height maps", map.files[0])));
        }
        refuse_stamps(&recipe.edits)?;
        Ok(Self { ground: everground::Terrain::from_recipe(&recipe).map_err(refused)? })
    }
}

fn refuse_stamps(edits: &[everground::Edit]) -> Outcome<()> {
    match edits.iter().find_map(everground::Edit::missing_map) {
        Some(name) => Err(out_of_range(format!("it stamps {name}, and this package reads no height maps"))),
        None => Ok(()),
    }
}

#[wasm_bindgen]
impl Terrain {
    /// One of `PRESETS`. The default seed is 1.
    pub fn preset(
        #[wasm_bindgen(unchecked_param_type = "string")] name: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "number | bigint")] seed: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "{ cellSize?: number }")] settings: JsValue,
    ) -> Outcome<Terrain> {
        let mut recipe = Recipe::preset(&text("the name", &name)?, arguments::seed(seed)?).map_err(refused)?;
        let [cell_size] = options(&settings, ["cellSize"])?;
        recipe.cell_size = number("cellSize", &cell_size)?.unwrap_or(recipe.cell_size);
        Self::of_recipe(recipe)
    }

    /// From the text of a recipe, with its edits.
    #[wasm_bindgen(js_name = fromRecipe)]
    pub fn from_recipe(#[wasm_bindgen(unchecked_param_type = "string")] recipe: JsValue) -> Outcome<Terrain> {
        Self::of_recipe(text("the recipe", &recipe)?.parse().map_err(refused)?)
    }

    /// From samples, row by row: `heights[j * columns + i]` lies at `origin + (i, j) * cellSize`. NaN is a hole.
    #[wasm_bindgen(js_name = fromArray)]
    pub fn from_array(
        #[wasm_bindgen(unchecked_param_type = "ArrayLike<number>")] heights: JsValue,
        columns: f64,
        #[wasm_bindgen(unchecked_optional_param_type = "{ cellSize?: number; origin?: Vec2 }")] settings: JsValue,
    ) -> Outcome<Terrain> {
        let columns = whole("columns", columns, [2, MAX_SAMPLES])?;
        let [cell_size, origin] = options(&settings, ["cellSize", "origin"])?;
        let heights = rows("heights", &heights, columns as u32)?;
        let rows = whole("the number of heights", heights.length().into(), [4, MAX_SAMPLES])? / columns;
        let origin = if origin.is_undefined() { DVec2::ZERO } else { vec2("origin", &origin)? };
        let width = (DVec2::new(columns as f64, rows as f64) - 1.0) * number("cellSize", &cell_size)?.unwrap_or(1.0);
        let field = HeightField::new(
            js_sys::Float32Array::new(&heights).to_vec(),
            columns as usize,
            rows as usize,
            origin,
            width,
        );
        Ok(Self { ground: everground::Terrain::from_field(field.map_err(refused)?) })
    }

    /// A new terrain, with these edits on top. Each is an object, or a line of `edits`.
    #[wasm_bindgen(variadic)]
    pub fn edited(
        &self,
        #[wasm_bindgen(unchecked_param_type = "(Edit | string)[]")] edits: js_sys::Array,
    ) -> Outcome<Terrain> {
        let edits = edits.iter().map(|edit| arguments::edit(&edit)).collect::<Outcome<Vec<_>>>()?;
        refuse_stamps(&edits)?;
        Ok(Self { ground: self.ground.with_edits(&edits).map_err(refused)? })
    }

    /// The same answers, with a memory of up to 2³⁰ bytes that keeps heights too. With 0 it remembers nothing.
    #[wasm_bindgen(js_name = withCache)]
    pub fn with_cache(&self, bytes: f64) -> Outcome<Terrain> {
        Ok(Self { ground: self.ground.with_cache(whole("bytes", bytes, [0, 1 << 30])? as usize) })
    }

    /// Its recipe as commented TOML, with its edits. Samples have none.
    #[wasm_bindgen(getter)]
    pub fn recipe(&self) -> Option<String> {
        self.ground.recipe().filter(|recipe| recipe.height_map.is_none()).map(|recipe| recipe.to_string())
    }

    /// A line of text for each edit, exact to the bit.
    #[wasm_bindgen(getter)]
    pub fn edits(&self) -> Vec<String> {
        self.ground.edits().iter().map(ToString::to_string).collect()
    }

    /// Equal worlds have the same one, in every language and on every machine.
    #[wasm_bindgen(getter)]
    pub fn revision(&self) -> u64 {
        self.ground.revision()
    }

    /// How many of its edits remove a prop from where the scatter rules no longer put one. Those do nothing.
    #[wasm_bindgen(getter, js_name = unmatchedEdits)]
    pub fn unmatched_edits(&self) -> usize {
        self.ground.unmatched_edits()
    }

    /// The metres between vertices.
    #[wasm_bindgen(getter, js_name = cellSize, unchecked_return_type = "Vec2")]
    pub fn cell_size(&self) -> js_sys::Array {
        list(self.ground.cell_size().to_array())
    }

    /// The height of the sea, if there is one.
    #[wasm_bindgen(getter, js_name = seaLevel)]
    pub fn sea_level(&self) -> Option<f64> {
        self.ground.sea_level()
    }
}
