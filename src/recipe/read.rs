//! Reads TOML into a recipe. Every complaint has a line number.

use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::edit::Dialect;
use super::item::{Item, cleaned, not_toml};
use super::{CELL_SIZES, Edit, HeightMap, Layer, Recipe, Region, ScatterRule, VERSION, check_lattice};
use crate::error::{Error, check_range};
use crate::settings::{Field, Settings, Value};

/// The most text that is parsed at once: a thousand times the longest preset.
const MAX_BYTES: usize = 1 << 22;

const KEYS: &[&str] = &[
    "version",
    "preset",
    "seed",
    "cell_size",
    "lattice",
    "height_map",
    "climate",
    "biome",
    "rivers",
    "drainage",
    "region",
    "roads",
    "bridges",
    "village",
    "layer",
    "surface",
    "material",
    "scatter",
    "edit",
];

impl Recipe {
    /// The most text that a recipe may have, in bytes. All but 4 MB of it must be edits.
    pub const MAX_BYTES: usize = 1 << 30;
}

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut recipe, _) =
            if text.len() <= MAX_BYTES { read_document(text, read_recipe) } else { read_by_sections(text) }?;
        recipe.check()?;
        let grids = recipe.scatter_grids();
        recipe.edits.iter_mut().for_each(|edit| edit.locate_prop(&grids));
        Ok(recipe)
    }
}

pub(crate) fn read_document<T>(text: &str, read: impl FnOnce(&Item) -> Result<T, Error>) -> Result<T, Error> {
    let text = &cleaned(text);
    let table = DeTable::parse(text).map_err(|error| not_toml(text, &error))?;
    let document = Spanned::new(0..0, DeValue::Table(table.into_inner()));
    read(&Item { text, name: "the recipe".into(), value: &document })
}

fn read_recipe(document: &Item) -> Result<(Recipe, Dialect), Error> {
    let items = document.entries()?;
    // The version comes first: a newer file's other keys are not mistakes.
    let Some(version) = items.iter().find(|item| item.name == "version") else {
        return Err(document.error("a recipe starts with `version = 3`"));
    };
    let version = match version.whole_number()? {
        known @ 1..=VERSION => known,
        0 => return Err(version.error("there is no version 0; the first is `version = 1`")),
        newer => {
            return Err(version.error(format_args!(
                "this recipe is version {newer}, and this everground reads up to {VERSION}; upgrade everground"
            )));
        }
    };
    let mut recipe = match items.iter().find(|item| item.name == "preset") {
        Some(name) => Recipe::preset(Recipe::PRESETS[name.choice(Recipe::PRESETS)?], 0)?,
        None => Recipe::default(),
    };
    // The preset's rivers give way to the other kind.
    recipe.rivers.take_if(|_| items.iter().any(|item| item.name == "drainage"));
    if recipe.drainage.take_if(|_| items.iter().any(|item| item.name == "rivers")).is_some() {
        (recipe.bridges, recipe.villages) = Default::default();
    }
    for item in &items {
        match item.name.as_str() {
            "version" | "preset" | "edit" => {}
            "seed" => recipe.seed = item.whole_number()?,
            "cell_size" => {
                recipe.cell_size = item.number()?;
                check_range("cell_size", recipe.cell_size, CELL_SIZES).map_err(|error| item.error(error))?;
            }
            "lattice" => recipe.lattice = Some(check_lattice(item.whole_number()?).map_err(|error| item.error(error))?),
            "layer" => recipe.layers = item.each_table(read_layer)?,
            "surface" => read_settings(&mut recipe.surface, &item.entries()?)?,
            "scatter" => {
                recipe.scatter = item.each_table(|table, _| {
                    let rule: ScatterRule = read_table(table)?;
                    rule.check_whole("").map(|()| rule).map_err(|error| table.error(error))
                })?;
            }
            "climate" => recipe.climates = item.each_table(|table, _| read_table(table))?,
            "biome" => recipe.biomes = item.each_table(|table, _| read_table(table))?,
            "material" => recipe.materials = item.each_table(|table, _| read_table(table))?,
            "rivers" => read_settings(recipe.rivers.get_or_insert_default(), &item.entries()?)?,
            "drainage" => read_settings(recipe.drainage.get_or_insert_default(), &item.entries()?)?,
            "region" => recipe.regions = item.each_table(|table, _| Region::read(table))?,
            "roads" => read_settings(recipe.roads.get_or_insert_default(), &item.entries()?)?,
            "bridges" => match item.flag() {
                Ok(are_wanted) => recipe.bridges = are_wanted.then(|| recipe.bridges.take().unwrap_or_default()),
                Err(_) => read_settings(recipe.bridges.get_or_insert_default(), &item.entries()?)?,
            },
            "village" => recipe.villages = item.each_table(|table, _| read_table(table))?,
            "height_map" => recipe.height_map = Some(HeightMap::read(item)?),
            _ => return Err(item.unknown(KEYS)),
        }
    }
    // Edits come last, since they may name what the rest defines.
    let dialect = Dialect::of(&recipe, version);
    if let Some(edits) = items.iter().find(|item| item.name == "edit") {
        recipe.edits = edits.each_table(|table, _| Edit::read(table, &dialect))?;
    }
    Ok((recipe, dialect))
}

fn read_layer(table: &Item, earlier: &[Layer]) -> Result<Layer, Error> {
    let mut items = table.entries()?;
    let Some(position) = items.iter().position(|item| item.name == "kind") else {
        return Err(table.error(format_args!("this layer needs a `kind`: one of {}", Layer::KINDS.join(", "))));
    };
    let kind = Layer::KINDS[items.remove(position).choice(Layer::KINDS)?];
    let mut layer = Layer::of_kind(kind).expect("every listed kind exists");
    read_settings(&mut layer, &items)?;
    layer.check_after(earlier, "").map_err(|error| table.error(error))?;
    Ok(layer)
}

fn read_table<T: Settings + Default>(table: &Item) -> Result<T, Error> {
    let mut settings = T::default();
    read_settings(&mut settings, &table.entries()?).map(|()| settings)
}

fn read_settings(settings: &mut impl Settings, items: &[Item]) -> Result<(), Error> {
    let mut fields = settings.fields();
    let names: Vec<_> = fields.iter().map(|field| field.about.name).collect();
    for item in items {
        let index = names.iter().position(|name| *name == item.name).ok_or_else(|| item.unknown(&names))?;
        read_field(&mut fields[index], item)?;
    }
    Ok(())
}

fn read_field(field: &mut Field, item: &Item) -> Result<(), Error> {
    let read_count = || item.whole_number()?.try_into().map_err(|_| item.expected("a small whole number"));
    match &mut field.value {
        Value::Number(number) => **number = item.number()?,
        Value::OptionalNumber(number) => **number = Some(item.number()?),
        Value::Count(count) => **count = read_count()?,
        Value::OptionalCount(count) => **count = Some(read_count()?),
        Value::Flag(flag) => **flag = item.flag()?,
        Value::Ramp(ends) => **ends = Some(item.pair()?),
        Value::Points(points) => {
            let pairs = item.elements("a list of pairs, such as [[0, 0], [100, 50]]")?;
            **points = pairs.iter().map(Item::pair).collect::<Result<_, _>>()?;
        }
        Value::Colour(colour) => **colour = item.colour()?,
        Value::OptionalColour(colour) => **colour = Some(item.colour()?),
        Value::Seed(seed) => **seed = Some(item.whole_number()?),
        Value::Name(name) => **name = item.words()?.into(),
        Value::Names(names) => **names = item.names()?,
        Value::NamedRamps(ramps) => **ramps = item.named_pairs()?,
        Value::Choice(choice) => {
            let names = field.about.offered(&**choice);
            choice.choose(names[item.choice(&names)?]);
        }
    }
    field.check("").map_err(|error| item.error(error))
}

/// The name in a table's header. A line of a list of points also starts with a bracket, but has none.
fn header(line: &str) -> Option<&str> {
    let inside = line.trim_start().strip_prefix('[')?.split(']').next()?;
    let name = inside.trim_matches(|letter: char| letter.is_whitespace() || "[\"'".contains(letter));
    name.starts_with(char::is_alphabetic).then_some(name)
}

/// The text from each header up to the next, and whether it is an edit.
fn sections(mut text: &str) -> impl Iterator<Item = (&str, bool)> {
    std::iter::from_fn(move || {
        let mut lines = text.split_inclusive('\n');
        let first = lines.next()?;
        let body: usize = lines.take_while(|line| header(line).is_none()).map(str::len).sum();
        let section;
        (section, text) = text.split_at(first.len() + body);
        Some((section, header(first).is_some_and(|name| name.eq_ignore_ascii_case("edit"))))
    })
}

/// Reads a long recipe one `[[edit]]` at a time. A TOML document takes many times the memory of its text.
fn read_by_sections(text: &str) -> Result<(Recipe, Dialect), Error> {
    check_range("the recipe's size in bytes", text.len(), 0..=Recipe::MAX_BYTES)?;
    let mut count = 0;
    let mut longest = 0;
    let mut other_bytes = 0;
    for (section, is_edit) in sections(text) {
        match is_edit {
            true => (count, longest) = (count + 1, section.len().max(longest)),
            false => other_bytes += section.len(),
        }
    }
    check_range("without its edits, the recipe's size in bytes", other_bytes, 0..=MAX_BYTES)?;
    check_range("the longest edit's size in bytes", longest, 0..=MAX_BYTES)?;
    check_range("the number of edits", count, 0..=Edit::MAX_COUNT)?;

    // The other sections come first, since they have the version.
    let lines = |section: &str| section.bytes().filter(|&byte| byte == b'\n').count();
    let others: String = sections(text).filter(|(_, is_edit)| !is_edit).map(|(section, _)| section).collect();
    let (mut recipe, dialect) = read_document(&others, read_recipe).map_err(|error| {
        renumbered(error, |line| {
            let mut passed = 0;
            let before = sections(text).take_while(|&(section, is_edit)| {
                passed += if is_edit { 0 } else { lines(section) };
                passed < line
            });
            line + before.filter(|(_, is_edit)| *is_edit).map(|(section, _)| lines(section)).sum::<usize>()
        })
    })?;
    let mut lines_before = 0;
    for (section, is_edit) in sections(text) {
        if is_edit {
            let edits = read_document(section, |document| {
                let tables =
                    document.entries()?.into_iter().map(|item| item.each_table(|table, _| Edit::read(table, &dialect)));
                tables.collect::<Result<Vec<_>, _>>()
            });
            let edits = edits.map_err(|error| renumbered(error, |line| line + lines_before))?;
            recipe.edits.extend(edits.into_iter().flatten());
        }
        lines_before += lines(section);
    }
    Ok((recipe, dialect))
}

fn renumbered(error: Error, renumber: impl FnOnce(usize) -> usize) -> Error {
    match error {
        Error::Syntax { line, message } => Error::Syntax { line: renumber(line), message },
        other => other,
    }
}
