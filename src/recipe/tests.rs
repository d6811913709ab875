//! Keeps the manual and the pinned recipes in step with the settings.

use std::fmt::Write;
use std::path::Path;

use super::{
    Biome, Bridges, Climate, Drainage, Gate, Layer, Material, Recipe, Rivers, Roads, ScatterRule, SurfaceRules,
    VillageRule,
};
use crate::settings::{Field, Settings, Value};

fn allowed(field: &Field) -> String {
    let range = field.about.range.as_ref().map(|range| format!("{} to {}", range.start(), range.end()));
    match (&field.value, range) {
        (Value::Ramp(_), Some(range)) => format!("a pair, each {range}"),
        (Value::Flag(_), _) => "`true`, `false`".into(),
        (Value::NamedRamps(_), _) => "`{ name = [from, to] }`".into(),
        (Value::Seed(_), _) => "0 to 2⁶⁴ − 1".into(),
        (Value::Name(_), _) => "a name".into(),
        (Value::Names(_), _) => "a list of names".into(),
        (Value::Colour(_) | Value::OptionalColour(_), _) => "`\"#rrggbb\"`".into(),
        (Value::Choice(choice), _) => {
            field.about.offered(&**choice).iter().map(|name| format!("`{name:?}`")).collect::<Vec<_>>().join(", ")
        }
        (_, range) => range.unwrap_or_default(),
    }
}

fn table(fields: &[Field]) -> String {
    let row = |field: &Field| {
        let default = field.value.text().map_or("none".into(), |text| format!("`{text}`"));
        format!("| `{}` | {} | {default} | {} |\n", field.about.name, allowed(field), field.about.doc)
    };
    format!("| Key | Range | Default | Meaning |\n|---|---|---|---|\n{}", fields.iter().map(row).collect::<String>())
}

fn layers(docs: &Path) -> String {
    let mut text = String::new();
    for mut layer in Layer::KINDS.iter().filter_map(|kind| Layer::of_kind(kind)) {
        let kind = layer.kind();
        let gate_keys = layer.gate().map_or(0, |gate| gate.clone().fields().len());
        write!(text, "### `{kind}`\n\n{}\n\n", layer.doc()).unwrap();
        // An example's first line says what its picture shows.
        if let Ok(example) = std::fs::read_to_string(docs.join(format!("layers/{kind}.toml"))) {
            let caption = example.lines().next().unwrap_or_default().trim_start_matches("# ");
            write!(text, "![{caption}](images/layer-{kind}.jpg)\n\n{caption} ([Recipe](layers/{kind}.toml))\n\n")
                .unwrap();
        }
        let mut fields = layer.fields();
        fields.truncate(fields.len() - gate_keys);
        let is_seeded = fields.extract_if(.., |field| field.about.name.starts_with("seed")).count() > 0;
        writeln!(text, "{}", table(&fields)).unwrap();
        let shared =
            [is_seeded.then_some("the [seed keys](#seeds)"), (gate_keys > 0).then_some("the [gate keys](#gates)")];
        let shared: Vec<_> = shared.into_iter().flatten().collect();
        if !shared.is_empty() {
            write!(text, "It also takes {}.\n\n", shared.join(" and ")).unwrap();
        }
    }
    text
}

#[test]
fn the_manual_lists_every_layer_and_key() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let recipes = [
        ("layers", layers(&docs)),
        ("gates", table(&Gate::default().fields())),
        ("surface", table(&SurfaceRules::default().fields())),
        ("scatter", table(&ScatterRule::default().fields())),
    ];
    check_page(&docs.join("recipes.md"), &recipes);
    let continents = [
        ("climate", table(&Climate::default().fields())),
        ("biome", table(&Biome::default().fields())),
        ("material", table(&Material::default().fields())),
        ("rivers", table(&Rivers::default().fields())),
        ("roads", table(&Roads::default().fields())),
    ];
    check_page(&docs.join("continents.md"), &continents);
    check_page(&docs.join("mainland.md"), &[("drainage", table(&Drainage::default().fields()))]);
    let built =
        [("bridges", table(&Bridges::default().fields())), ("village", table(&VillageRule::default().fields()))];
    check_page(&docs.join("villages.md"), &built);
}

fn check_page(path: &Path, parts: &[(&str, String)]) {
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let mut page = written.clone();
    for (name, part) in parts {
        let mark = format!("<!-- settings: {name} -->\n");
        let start = page.find(&mark).unwrap() + mark.len();
        let end = start + page[start..].find("<!-- end -->").unwrap();
        page.replace_range(start..end, &format!("\n{}\n\n", part.trim_end()));
    }
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return std::fs::write(path, page).unwrap();
    }
    assert!(page == written, "{} is out of date: run this test with UPDATE_MANUAL=1", path.display());
}

#[test]
fn the_pinned_recipes_have_every_key_at_its_default_and_away_from_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/recipes");
    let read = |entry: std::io::Result<std::fs::DirEntry>| std::fs::read_to_string(entry.unwrap().path()).unwrap();
    let pinned: Vec<_> =
        folder.read_dir().unwrap().flat_map(|entry| read(entry).parse::<Recipe>().unwrap().layers).collect();
    for default in Layer::KINDS.iter().filter_map(|kind| Layer::of_kind(kind)) {
        assert!(pinned.contains(&default), "no pinned recipe has a default `{}`", default.kind());
        let alike = pinned.iter().filter(|layer| layer.kind() == default.kind());
        let changed: String = alike.map(|layer| format!("\n{}", layer.clone().changes_from(default.clone()))).collect();
        // Each `seed_index` is that of a layer with none, in another place.
        for Field { about, .. } in default.clone().fields().into_iter().filter(|field| field.about.name != "seed_index")
        {
            assert!(
                changed.contains(&format!("\n{} =", about.name)),
                "no pinned `{}` sets `{}`",
                default.kind(),
                about.name
            );
        }
    }
}
