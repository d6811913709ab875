//! `everground info`: what a world is.

use std::path::Path;

use anyhow::Result;
use everground::viewer::World;
use everground::{HeightField, Layer};
use serde_json::{Value, json};

use crate::cli::InfoOptions;
use crate::output::Destination;
use crate::world::Opened;

/// A key for JSON, a label for people, and the value.
type Fact = (&'static str, &'static str, Value);

pub fn run(Opened { world, files, .. }: &Opened, name: &Path, options: &InfoOptions) -> Result<()> {
    let facts = facts(world, name);
    Destination::new(options.output.as_deref(), files)?.write_text(|out| {
        if options.json {
            let object = Value::from_iter(facts.into_iter().map(|(key, _, value)| (key, value)));
            return Ok(writeln!(out, "{object:#}")?);
        }
        Ok(facts.iter().try_for_each(|(_, label, value)| writeln!(out, "{label:28}{}", plain(value)))?)
    })
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map(|metres| (metres * 1e4).round() / 1e4).unwrap_or_default().to_string()
        }
        other => other.to_string(),
    }
}

fn facts(world: &World, name: &Path) -> Vec<Fact> {
    let terrain = &world.terrain;
    let field = world.sampled.as_ref().and_then(|sampled| sampled.field());
    let cell = field.map_or(terrain.cell_size(), HeightField::cell_size);
    let [min, max] = terrain.extent();
    let mut facts = vec![
        ("world", "World", json!(name.to_string_lossy())),
        ("kind", "Kind", json!(if field.is_some() { "sampled" } else { "endless" })),
        ("cell_x_m", "Cell along x (m)", json!(cell.x)),
        ("cell_z_m", "Cell along z (m)", json!(cell.y)),
        ("x_m", "First and last x (m)", json!([min.x, max.x])),
        ("z_m", "First and last z (m)", json!([min.y, max.y])),
        ("sea_level_m", "Sea level (m)", json!(terrain.sea_level())),
    ];
    facts.extend(field.map_or_else(|| recipe_facts(world), field_facts));
    facts.push(("edits", "Edits", json!(world.recipe.edits.len())));
    facts.push(("revision", "Revision", json!(format!("{:016x}", terrain.revision()))));
    if terrain.cell_size() != cell {
        facts.push(("refined_cell_m", "Refined cell (m)", json!(terrain.cell_size().to_array())));
    }
    facts
}

fn recipe_facts(world: &World) -> Vec<Fact> {
    let recipe = &world.recipe;
    let heights = world.terrain.height_range();
    vec![
        // As text, because many JSON readers hold only 53 bits.
        ("seed", "Seed", json!(recipe.seed.to_string())),
        ("layers", "Layers", recipe.layers.iter().map(Layer::kind).collect()),
        ("props", "Trees and rocks", recipe.scatter.iter().map(prop_name).collect()),
        ("biomes", "Biomes", recipe.biomes.iter().map(|biome| biome.name.as_str()).collect()),
        ("materials", "Own materials", recipe.materials.iter().map(|material| material.name.as_str()).collect()),
        ("rivers", "Rivers", json!(recipe.has_rivers())),
        ("roads", "Roads", json!(recipe.roads.is_some())),
        ("height_bounds_m", "Height bounds (m)", json!([heights.start(), heights.end()])),
    ]
}

fn prop_name(rule: &everground::ScatterRule) -> &str {
    if rule.name.is_empty() { rule.kind.name() } else { &rule.name }
}

fn field_facts(field: &HeightField) -> Vec<Fact> {
    let ground =
        || field.samples().iter().map(|&sample| f64::from(sample)).enumerate().filter(|(_, height)| !height.is_nan());
    let count = ground().count();
    let peak = ground().reduce(|peak, next| if next.1 > peak.1 { next } else { peak });
    let cell = peak.map(|(index, _)| [index % field.columns(), index / field.columns()]);
    let place = cell.map(|cell| [0, 1].map(|axis| field.origin()[axis] + cell[axis] as f64 * field.cell_size()[axis]));
    vec![
        ("columns", "Columns", json!(field.columns())),
        ("rows", "Rows", json!(field.rows())),
        ("holes", "Holes", json!(field.samples().len() - count)),
        ("min_m", "Lowest (m)", json!(ground().map(|(_, height)| height).reduce(f64::min))),
        ("max_m", "Highest (m)", json!(peak.map(|(_, height)| height))),
        ("mean_m", "Mean (m)", json!(ground().map(|(_, height)| height).sum::<f64>() / count as f64)),
        ("peak_column", "Column of the highest", json!(cell.map(|cell| cell[0]))),
        ("peak_row", "Row of the highest", json!(cell.map(|cell| cell[1]))),
        ("peak_at_m", "x and z of the highest (m)", json!(place)),
    ]
}
