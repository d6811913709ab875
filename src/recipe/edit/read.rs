//! Reads an edit from a TOML table, in a recipe or on a line of its own.

use std::str::FromStr;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use toml::de::DeValue;

use super::{Action, Area, Curve, Edit, Named, Stamp, own_material, own_prop};
use crate::error::{Error, check_range};
use crate::recipe::item::{Item, cleaned, not_toml};
use crate::recipe::{Builder, BuildingStyle, Origin, PropId, PropKind, Recipe, StructureId, Surface};

const KINDS: &[&str] = &[
    "raise",
    "lower",
    "crater",
    "flatten",
    "road",
    "trench",
    "hole",
    "paint",
    "clear",
    "remove_prop",
    "place_prop",
    "stamp",
    "block",
    "bridge",
    "building",
    "demolish",
];
const OPTIONAL_KEYS: &[&str] = &["blend", "slope", "turn", "scale", "material", "clear_props", "style", "name"];
const POINTS: &str = "a list of [x, height, z], such as [[0, 20, 0], [100, 25, 50]]";
/// Room for the longest path with the longest numbers.
const MAX_LINE_BYTES: usize = 1 << 21;

/// What the text around an edit says about it.
pub(in crate::recipe) struct Dialect {
    /// That of a path that names none.
    curve: Curve,
    /// The recipe's own materials and props. A lone line's are checked when it is applied.
    own_names: Option<[Vec<String>; 2]>,
}

impl Dialect {
    pub fn of(recipe: &Recipe, version: u64) -> Self {
        let materials = recipe.materials.iter().map(|material| material.name.clone()).collect();
        let props = recipe.scatter.iter().map(|rule| rule.name.clone()).collect();
        Self { curve: if version < 3 { Curve::Loose } else { Curve::Tight }, own_names: Some([materials, props]) }
    }

    fn material(&self, item: &Item) -> Result<Named<Surface>, Error> {
        let material = item.words()?.into();
        if let (Named::Own(name), Some([own, _])) = (&material, &self.own_names) {
            own_material(name, own.iter().map(String::as_str)).map_err(|error| item.error(error))?;
        }
        Ok(material)
    }

    fn prop(&self, item: &Item) -> Result<Named<PropKind>, Error> {
        let prop = item.words()?.into();
        if let (Named::Own(name), Some([_, own])) = (&prop, &self.own_names) {
            own_prop(name, own.iter().map(String::as_str)).map_err(|error| item.error(error))?;
        }
        Ok(prop)
    }
}

/// A line has no version, and one that names no `curve` was saved before there was a choice.
impl FromStr for Edit {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self, Error> {
        check_range("the edit's size in bytes", line.len(), 0..=MAX_LINE_BYTES)?;
        let text = cleaned(line);
        let text = text.trim();
        if !text.starts_with('{') {
            let message =
                r#"an edit is in braces, such as { kind = "crater", centre = [0, 0], radius = 5, depth = 2 }"#;
            return Err(Error::Syntax { line: 1, message: message.into() });
        }
        Self::from_table(text, Curve::Loose)
    }
}

/// The value of one key, for [`Edit::from_keys`].
#[derive(Clone, Debug, PartialEq)]
pub enum KeyValue {
    /// True or false.
    Flag(bool),
    /// A length, an angle or a scale.
    Number(f64),
    /// A name.
    Text(String),
    /// A point's coordinates, or a path's points.
    List(Vec<KeyValue>),
}

impl KeyValue {
    fn into_toml(self) -> toml::Value {
        match self {
            Self::Flag(flag) => flag.into(),
            Self::Number(number) => number.into(),
            Self::Text(text) => text.into(),
            Self::List(items) => toml::Value::Array(items.into_iter().map(Self::into_toml).collect()),
        }
    }
}

/// A table's entries. A missing key is reported last, since it is often there but misspelt.
pub(in crate::recipe) struct Keys<'a> {
    items: Vec<Item<'a>>,
    asked: Vec<&'static str>,
    missing: Option<&'static str>,
}

impl<'a> Keys<'a> {
    pub fn of(table: &Item<'a>) -> Result<Self, Error> {
        Ok(Self { items: table.entries()?, asked: Vec::new(), missing: None })
    }

    /// Refuses a key that was not asked for, and then one that is missing. It offers only those that the `kind` `takes`.
    pub fn finish(mut self, table: &Item, kind: &str, takes: impl Fn(&str) -> bool) -> Result<(), Error> {
        if let Some(unknown) = self.items.iter().find(|item| !self.asked.contains(&item.name.as_str())) {
            self.asked.retain(|key| takes(key));
            return Err(unknown.unknown(&self.asked));
        }
        self.missing.map_or(Ok(()), |missing| Err(table.error(format_args!("this {kind} needs a `{missing}`"))))
    }

    fn has(&self, name: &str) -> bool {
        self.items.iter().any(|item| item.name == name)
    }

    pub fn optional<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&Item<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.asked.push(name);
        self.items.iter().find(|item| item.name == name).map(read).transpose()
    }

    fn needed<T: Default>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&Item<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let value = self.optional(name, read)?;
        self.missing = self.missing.or(value.is_none().then_some(name));
        Ok(value.unwrap_or_default())
    }

    fn number(&mut self, name: &'static str) -> Result<f64, Error> {
        self.needed(name, Item::number)
    }

    fn centre(&mut self) -> Result<DVec2, Error> {
        self.needed("centre", pair)
    }

    fn triple(&mut self, name: &'static str) -> Result<DVec3, Error> {
        self.needed(name, |item| item.numbers("[x, height, z], such as [8, 6, 12]").map(DVec3::from))
    }

    fn points<const N: usize, T: From<[f64; N]>>(&mut self, what: &str) -> Result<Vec<T>, Error> {
        self.needed("points", |list| {
            list.elements(what)?.iter().map(|point| point.numbers(what).map(T::from)).collect()
        })
    }

    fn path(&mut self) -> Result<Area, Error> {
        Ok(Area::path(&self.points("a list of [x, z], such as [[0, 0], [100, 50]]")?, self.number("width")?))
    }

    pub fn area(&mut self) -> Result<Area, Error> {
        match (self.has("points"), self.has("size")) {
            (true, _) => self.path(),
            (_, true) => Ok(Area::rectangle(self.centre()?, self.needed("size", pair)?)),
            _ => Ok(Area::disc(self.centre()?, self.number("radius")?)),
        }
    }

    fn action(&mut self, kind: &str, dialect: &Dialect) -> Result<Action, Error> {
        Ok(match kind {
            "raise" => Action::Raise { area: self.area()?, height: self.number("height")? },
            "lower" => Action::Lower { area: self.area()?, depth: self.number("depth")? },
            "trench" => Action::Lower { area: self.path()?, depth: self.number("depth")? },
            "crater" => {
                Action::Crater { centre: self.centre()?, radius: self.number("radius")?, depth: self.number("depth")? }
            }
            "flatten" => Action::Flatten { area: self.area()?, height: self.number("height")? },
            "road" => Action::Road { points: self.points(POINTS)?.into(), width: self.number("width")? },
            "bridge" => Action::Bridge { points: self.points(POINTS)?.into(), width: self.number("width")? },
            "block" => Action::Block { centre: self.triple("centre")?, size: self.triple("size")? },
            "building" => Action::Building { centre: self.centre()?, size: self.triple("size")? },
            "demolish" => {
                let id = self.needed("id", |id| id.words()?.parse().map(Some).map_err(|error| id.error(error)))?;
                Action::Demolish(id.unwrap_or(StructureId(Builder::Edit(0))))
            }
            "hole" => Action::Hole(self.area()?),
            "paint" => self.needed("material", |_| Ok(())).and_then(|()| self.area()).map(Action::Paint)?,
            "clear" => Action::Clear(self.area()?),
            "remove_prop" => {
                let id = self.needed("id", |id| id.words()?.parse().map(Some).map_err(|error| id.error(error)))?;
                let id = id.unwrap_or(PropId::placed(DVec2::ZERO));
                let is_scattered = matches!(id.origin, Origin::Scattered(..));
                let place = if is_scattered { self.optional("centre", pair)? } else { None };
                Action::RemoveProp(PropId { place, ..id })
            }
            "place_prop" => Action::PlaceProp {
                kind: self.needed("prop", |prop| dialect.prop(prop).map(Some))?.unwrap_or(PropKind::Conifer.into()),
                centre: self.centre()?,
                height: self.number("height")?,
            },
            _ => Action::Stamp(Arc::new(Stamp {
                file: self.needed("file", Item::words)?.into(),
                hash: self.optional("hash", |hash| {
                    u64::from_str_radix(hash.words()?, 16).map_err(|_| hash.expected("16 hexadecimal digits"))
                })?,
                map: None,
                centre: self.centre()?,
                lift: self.optional("lift", Item::number)?.unwrap_or_default(),
            })),
        })
    }
}

fn pair(item: &Item) -> Result<DVec2, Error> {
    item.pair().map(DVec2::from)
}

impl Edit {
    /// The edit that a recipe's `[[edit]]` with these keys would be, for hosts whose users write it as an object or a dictionary.
    ///
    /// ```
    /// use everground::{Edit, KeyValue::{List, Number, Text}, glam::DVec2};
    ///
    /// let centre = List(vec![Number(0.0), Number(10.0)]);
    /// let keys = [("kind", Text("crater".into())), ("centre", centre), ("radius", Number(5.0)), ("depth", Number(2.0))];
    /// assert_eq!(Edit::from_keys(keys)?, Edit::crater(DVec2::new(0.0, 10.0), 5.0, 2.0));
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn from_keys(keys: impl IntoIterator<Item = (impl Into<String>, KeyValue)>) -> Result<Edit, Error> {
        let table = keys.into_iter().map(|(key, value)| (key.into(), value.into_toml())).collect();
        // As text, since a refusal quotes the value that it is about.
        Self::from_table(&toml::Value::Table(table).to_string(), Curve::Tight)
    }

    fn from_table(text: &str, curve: Curve) -> Result<Self, Error> {
        let value = DeValue::parse(text).map_err(|error| not_toml(text, &error))?;
        Self::read(&Item { text, name: "the edit".into(), value: &value }, &Dialect { curve, own_names: None })
    }

    pub(in crate::recipe) fn read(table: &Item, dialect: &Dialect) -> Result<Self, Error> {
        let mut keys = Keys::of(table)?;
        let Some(kind) = keys.optional("kind", |kind| kind.choice(KINDS))?.map(|index| KINDS[index]) else {
            return Err(table.error(format_args!("this edit needs a `kind`: one of {}", KINDS.join(", "))));
        };
        let mut edit = Self::of(keys.action(kind, dialect)?);
        if edit.has_path() {
            edit.curve =
                keys.optional("curve", |curve| curve.one_of(Curve::ALL, Curve::name))?.unwrap_or(dialect.curve);
        }
        edit.blend = keys.optional("blend", Item::number)?;
        edit.slope = keys.optional("slope", pair)?;
        edit.turn = keys.optional("turn", Item::number)?;
        edit.scale = keys.optional("scale", Item::one_or_two)?;
        edit.material = keys.optional("material", |material| dialect.material(material))?;
        edit.clear_props = keys.optional("clear_props", Item::flag)?.unwrap_or_default();
        edit.style = keys.optional("style", |style| style.one_of(BuildingStyle::ALL, BuildingStyle::name))?;
        edit.name = keys.optional("name", Item::words)?.map(Arc::from);

        keys.finish(table, kind, |key| edit.takes(key) || !OPTIONAL_KEYS.contains(&key))?;
        edit.check().map(|()| edit).map_err(|error| table.error(error))
    }
}
