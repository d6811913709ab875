//! Reads TOML into a recipe. Every complaint has a line number.

use std::fmt::Display;
use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{CELL_SIZES, Layer, Recipe, ScatterRule, VERSION};
use crate::error::{Error, check_range, suggest};
use crate::settings::{Field, Settings, Value};

/// A thousand times the longest preset.
const MAX_BYTES: usize = 1 << 22;

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        check_range("the recipe's size in bytes", text.len(), 0..=MAX_BYTES)?;
        // Web pages and word processors put no-break spaces in pasted text.
        let text = &text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
        let table = DeTable::parse(text).map_err(|error| {
            let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
            let line = text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
            complaint(
                text,
                offset,
                format_args!("`{:.60}` is not TOML: {}", line.trim().replace(char::is_control, "?"), error.message()),
            )
        })?;
        let document = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let recipe = read_recipe(&Item { text, name: "the recipe".into(), value: &document })?;
        recipe.check()?;
        Ok(recipe)
    }
}

fn complaint(text: &str, offset: usize, message: impl Display) -> Error {
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    Error::Syntax { line, message: message.to_string() }
}

fn read_recipe(document: &Item) -> Result<Recipe, Error> {
    let items = document.entries()?;
    // The version comes first: a newer file's other keys are not mistakes.
    let Some(version) = items.iter().find(|item| item.name == "version") else {
        return Err(document.error(format_args!("a recipe starts with `version = {VERSION}`")));
    };
    match version.whole_number()? {
        VERSION => {}
        0 => return Err(version.error("there is no version 0; the first is `version = 1`")),
        newer => {
            return Err(version.error(format_args!(
                "this recipe is version {newer}, and this everground reads up to {VERSION}; upgrade everground"
            )));
        }
    }
    let mut recipe = Recipe::default();
    for item in &items {
        match item.name.as_str() {
            "version" => {}
            "seed" => recipe.seed = item.whole_number()?,
            "cell_size" => {
                recipe.cell_size = item.number()?;
                check_range("cell_size", recipe.cell_size, CELL_SIZES).map_err(|error| item.error(error))?;
            }
            "layer" => recipe.layers = item.each_table(read_layer)?,
            "surface" => read_settings(&mut recipe.surface, &item.entries()?)?,
            "scatter" => {
                recipe.scatter = item.each_table(|table, _| {
                    let mut rule = ScatterRule::default();
                    read_settings(&mut rule, &table.entries()?)?;
                    rule.check_whole("").map(|()| rule).map_err(|error| table.error(error))
                })?;
            }
            _ => return Err(item.unknown(&["version", "seed", "cell_size", "layer", "surface", "scatter"])),
        }
    }
    Ok(recipe)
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
    match &mut field.value {
        Value::Number(number) => **number = item.number()?,
        Value::OptionalNumber(number) => **number = Some(item.number()?),
        Value::Count(count) => {
            **count = item.whole_number()?.try_into().map_err(|_| item.expected("a small whole number"))?;
        }
        Value::Flag(flag) => {
            **flag = item.value.get_ref().as_bool().ok_or_else(|| item.expected("true or false"))?;
        }
        Value::Ramp(ends) => **ends = Some(item.pair()?),
        Value::Points(points) => {
            let pairs = item.elements("a list of pairs, such as [[0, 0], [100, 50]]")?;
            **points = pairs.iter().map(Item::pair).collect::<Result<_, _>>()?;
        }
        Value::Colour(colour) => **colour = item.colour()?,
        Value::Choice(choice) => choice.choose(item.choice(choice.names())?),
    }
    field.check("").map_err(|error| item.error(error))
}

/// Names match in any letter case, and with `-` for `_`.
fn normalise(name: &str) -> String {
    name.trim().to_lowercase().replace('-', "_")
}

/// A value in the document, and the key it stands under.
struct Item<'a> {
    text: &'a str,
    name: String,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Item<'a> {
    fn error(&self, message: impl Display) -> Error {
        complaint(self.text, self.value.span().start, message)
    }

    fn expected(&self, what: &str) -> Error {
        let written = self.text[self.value.span()].lines().next().unwrap_or_default();
        self.error(format_args!("{} must be {what}, not `{written:.60}`", self.name))
    }

    fn unknown(&self, names: &[&str]) -> Error {
        self.error(format_args!("unknown key `{}`; {}", self.name, suggest(&self.name, names)))
    }

    /// A table's entries, in the order they were written.
    fn entries(&self) -> Result<Vec<Item<'a>>, Error> {
        let DeValue::Table(table) = self.value.get_ref() else {
            return Err(self.expected(&format!("a table, headed [{}]", self.name)));
        };
        let item = |(key, value): (&Spanned<toml::de::DeString>, _)| Item {
            text: self.text,
            name: normalise(key.get_ref()),
            value,
        };
        let mut items: Vec<_> = table.iter().map(item).collect();
        items.sort_by_key(|item| item.value.span().start);
        let mut seen = std::collections::HashSet::new();
        match items.iter().find(|item| !seen.insert(item.name.clone())) {
            Some(twice) => Err(twice.error(format_args!("`{}` is spelt in two ways; keep to one", twice.name))),
            None => Ok(items),
        }
    }

    fn elements(&self, what: &str) -> Result<Vec<Item<'a>>, Error> {
        let DeValue::Array(array) = self.value.get_ref() else { return Err(self.expected(what)) };
        Ok(array.iter().map(|value| Item { text: self.text, name: self.name.clone(), value }).collect())
    }

    /// `read` also gets what the tables before gave.
    fn each_table<T>(&self, read: impl Fn(&Item, &[T]) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut all = Vec::new();
        for table in self.elements(&format!("headed [[{}]], with double brackets", self.name))? {
            all.push(read(&table, &all)?);
        }
        Ok(all)
    }

    fn number(&self) -> Result<f64, Error> {
        let number = match self.value.get_ref() {
            DeValue::Integer(digits) => i128::from_str_radix(digits.as_str(), digits.radix()).ok().map(|n| n as f64),
            DeValue::Float(digits) => digits.as_str().parse().ok(),
            _ => None,
        };
        number.ok_or_else(|| self.expected("a number"))
    }

    fn whole_number(&self) -> Result<u64, Error> {
        let number = match self.value.get_ref() {
            DeValue::Integer(digits) => u64::from_str_radix(digits.as_str(), digits.radix()).ok(),
            DeValue::Float(digits) => digits.as_str().strip_suffix(".0").and_then(|whole| whole.parse().ok()),
            DeValue::String(digits) => digits.parse().ok(),
            _ => None,
        };
        number.ok_or_else(|| self.expected("a whole number from 0 to 2⁶⁴ - 1"))
    }

    fn pair(&self) -> Result<[f64; 2], Error> {
        let what = "two numbers, such as [0, 1]";
        match &self.elements(what)?[..] {
            [first, second] => Ok([first.number()?, second.number()?]),
            _ => Err(self.expected(what)),
        }
    }

    fn colour(&self) -> Result<[u8; 3], Error> {
        let digits = self.value.get_ref().as_str().map(|text| text.trim_start_matches('#'));
        let digits = digits.filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let bits = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, colour @ ..] = bits.ok_or_else(|| self.expected("a colour such as \"#4d6b2b\""))?.to_be_bytes();
        Ok(colour)
    }

    /// The index of this value among `names`.
    fn choice(&self, names: &[&str]) -> Result<usize, Error> {
        let text = self.value.get_ref().as_str().ok_or_else(|| self.expected("a name in quotes"))?;
        let wanted = normalise(text);
        let unknown = || self.error(format_args!("unknown {} `{text}`; {}", self.name, suggest(text, names)));
        names.iter().position(|name| *name == wanted).ok_or_else(unknown)
    }
}
