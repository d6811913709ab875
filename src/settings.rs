//! Structs of settings that know their own names, units, defaults and legal ranges, so that one
//! declaration serves rustdoc, the manual, the editor, validation, reading and writing.

use std::ops::RangeInclusive;

use unicode_ident::is_xid_continue;

use crate::error::{Error, check_range};
use crate::random::Random;

/// Declares a public struct of settings: `name: Type = default, in range;`, or for a choice `, but [names];`.
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $default:expr $(, in $range:expr)? $(, but $refused:expr)?;)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $doc])+
                #[doc = ""]
                $(#[doc = concat!("Range: `", stringify!($range), "`.")])?
                #[doc = concat!("Default: `", stringify!($default), "`.")]
                pub $field: $type,
            )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::settings::Settings for $name {
            fn fields(&mut self) -> Vec<$crate::settings::Field<'_>> {
                let mut fields = Vec::new();
                $(
                    let range = None $(.or(Some($crate::settings::as_f64($range))))?;
                    let about = $crate::settings::About {
                        name: stringify!($field),
                        doc: concat!($($doc),+).trim(),
                        range,
                        refused: None $(.or(Some(&$refused[..])))?.unwrap_or_default(),
                    };
                    $crate::settings::Setting::list(&mut self.$field, about, &mut fields);
                )*
                fields
            }
        }
    };
}
pub(crate) use settings;

/// Declares a public enum whose variants have names in recipes.
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident { $($(#[doc = $doc:literal])+ $variant:ident = $text:literal,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])+ $variant,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in lower case, as files and the command line write it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl $crate::settings::Choice for $name {
            fn names(&self) -> &'static [&'static str] {
                &[$($text),*]
            }

            fn chosen(&self) -> &'static str {
                self.name()
            }

            fn choose(&mut self, name: &str) {
                *self = Self::ALL.iter().copied().find(|own| own.name() == name).unwrap_or(*self);
            }
        }
    };
}
pub(crate) use choices;

/// Declares [`choices`] that each have a row of facts: `Variant = "name" => row,`.
macro_rules! table {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident: fn $look_up:ident() -> $row_type:ty {
            $($(#[doc = $doc:literal])+ $variant:ident = $text:literal => $row:expr,)*
        }
    ) => {
        $crate::settings::choices! {
            $(#[$attribute])*
            pub enum $name { $($(#[doc = $doc])+ $variant = $text,)* }
        }

        impl $name {
            #[inline]
            pub(crate) const fn $look_up(self) -> $row_type {
                match self { $(Self::$variant => $row,)* }
            }
        }
    };
}
pub(crate) use table;

pub(crate) trait Settings {
    fn fields(&mut self) -> Vec<Field<'_>>;

    /// Refuses the first value outside its range. `owner` starts its name in the message.
    fn check(&mut self, owner: &str) -> Result<(), Error> {
        self.fields().iter().try_for_each(|field| field.check(owner))
    }

    /// The settings that differ from those of `default`, as text. A key that a later release adds does
    /// not change it.
    fn changes_from(mut self, mut default: Self) -> String
    where
        Self: Sized,
    {
        let fields = self.fields();
        let defaults = default.fields();
        let changed =
            fields.iter().zip(&defaults).filter(|(field, default)| field.value.text() != default.value.text());
        changed
            .map(|(field, _)| format!("{} = {}\n", field.about.name, field.value.text().unwrap_or_default()))
            .collect()
    }
}

impl Random {
    /// With no tables it stays as it is.
    pub fn branch_tables<T: Settings + Clone + Default>(&self, name: &str, tables: &[T]) -> Self {
        let add = |hash: Self, table: &T| hash.branch_text(name).branch_text(&table.clone().changes_from(T::default()));
        tables.iter().fold(self.clone(), add)
    }
}

pub(crate) struct About {
    pub name: &'static str,
    pub doc: &'static str,
    /// It holds for every number in the value.
    pub range: Option<RangeInclusive<f64>>,
    /// The names of a choice that mean nothing here.
    pub refused: &'static [&'static str],
}

impl About {
    /// The names that a choice may have here.
    pub fn offered(&self, choice: &dyn Choice) -> Vec<&'static str> {
        choice.names().iter().copied().filter(|name| !self.refused.contains(name)).collect()
    }
}

pub(crate) struct Field<'a> {
    pub about: About,
    pub value: Value<'a>,
}

pub(crate) enum Value<'a> {
    Number(&'a mut f64),
    OptionalNumber(&'a mut Option<f64>),
    Count(&'a mut u32),
    OptionalCount(&'a mut Option<u32>),
    Flag(&'a mut bool),
    /// Two different numbers, between which something fades in.
    Ramp(&'a mut Option<[f64; 2]>),
    Points(&'a mut Vec<[f64; 2]>),
    /// sRGB.
    Colour(&'a mut [u8; 3]),
    OptionalColour(&'a mut Option<[u8; 3]>),
    Choice(&'a mut dyn Choice),
    Seed(&'a mut Option<u64>),
    /// One that a recipe makes up. It is empty if it is left out.
    Name(&'a mut String),
    Names(&'a mut Vec<String>),
    NamedRamps(&'a mut Vec<(String, [f64; 2])>),
}

impl Value<'_> {
    /// As TOML, unless it is left out.
    pub fn text(&self) -> Option<String> {
        let colour = |[red, green, blue]: &[u8; 3]| format!("\"#{red:02x}{green:02x}{blue:02x}\"");
        let quoted = |name: &str| toml::Value::from(name).to_string();
        Some(match self {
            Self::Number(number) => format!("{number:?}"),
            Self::OptionalNumber(number) => format!("{:?}", (**number)?),
            Self::Count(count) => count.to_string(),
            Self::OptionalCount(count) => (**count)?.to_string(),
            Self::Flag(flag) => flag.to_string(),
            Self::Ramp(ends) => format!("{:?}", (**ends)?),
            Self::Points(points) => format!("{points:?}"),
            Self::Colour(levels) => colour(levels),
            Self::OptionalColour(levels) => colour(levels.as_ref()?),
            Self::Choice(choice) => format!("{:?}", choice.chosen()),
            Self::Seed(seed) => seed_text((**seed)?),
            Self::Name(name) => quoted(Some(name).filter(|name| !name.is_empty())?),
            Self::Names(names) => format!("[{}]", listed(names.iter().map(|name| quoted(name)))?),
            Self::NamedRamps(ramps) => {
                format!("{{ {} }}", listed(ramps.iter().map(|(name, ends)| format!("{} = {ends:?}", quoted(name))))?)
            }
        })
    }
}

fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    items.reduce(|list, item| list + ", " + &item)
}

/// TOML's integers are signed, so a large seed is quoted.
pub(crate) fn seed_text(seed: u64) -> String {
    if i64::try_from(seed).is_ok() { seed.to_string() } else { format!("\"{seed}\"") }
}

pub(crate) trait Choice {
    fn names(&self) -> &'static [&'static str];
    fn chosen(&self) -> &'static str;
    fn choose(&mut self, name: &str);
}

/// A type that a struct of settings can hold.
pub(crate) trait Setting {
    fn list<'a>(&'a mut self, about: About, fields: &mut Vec<Field<'a>>);
}

macro_rules! plain_settings {
    ($($type:ty => $variant:ident),*) => {$(
        impl Setting for $type {
            fn list<'a>(&'a mut self, about: About, fields: &mut Vec<Field<'a>>) {
                fields.push(Field { about, value: Value::$variant(self) });
            }
        }
    )*};
}
plain_settings!(
    f64 => Number, Option<f64> => OptionalNumber, u32 => Count, Option<u32> => OptionalCount, bool => Flag,
    Option<[f64; 2]> => Ramp, Vec<[f64; 2]> => Points, [u8; 3] => Colour, Option<[u8; 3]> => OptionalColour,
    Option<u64> => Seed, String => Name, Vec<String> => Names, Vec<(String, [f64; 2])> => NamedRamps
);

impl<T: Choice> Setting for T {
    fn list<'a>(&'a mut self, about: About, fields: &mut Vec<Field<'a>>) {
        fields.push(Field { about, value: Value::Choice(self) });
    }
}

pub(crate) fn as_f64<T: Into<f64>>(range: RangeInclusive<T>) -> RangeInclusive<f64> {
    let (start, end) = range.into_inner();
    start.into()..=end.into()
}

impl Field<'_> {
    pub fn check(&self, owner: &str) -> Result<(), Error> {
        let name = format_args!("{owner}{}", self.about.name);
        let range = self.about.range.clone().unwrap_or(f64::MIN..=f64::MAX);
        let check = |number: &f64| check_range(name, *number, range.clone());
        let check_count = |count: &u32| check_range(name, *count, *range.start() as u32..=*range.end() as u32);
        let check_ramp = |ends: &[f64; 2]| match (ends[0] - ends[1]).abs() < 1e-3 {
            true => Err(Error::out_of_range(name, ends, "two numbers at least 0.001 apart")),
            false => ends.iter().try_for_each(check),
        };
        match &self.value {
            Value::Number(number) => check(number),
            Value::OptionalNumber(number) => number.iter().try_for_each(check),
            Value::Count(count) => check_count(count),
            Value::OptionalCount(count) => count.iter().try_for_each(check_count),
            Value::Choice(choice) if self.about.refused.contains(&choice.chosen()) => {
                let allowed = format!("one of {}", self.about.offered(&**choice).join(", "));
                Err(Error::out_of_range(name, choice.chosen(), allowed))
            }
            Value::Ramp(ends) => ends.iter().try_for_each(check_ramp),
            Value::NamedRamps(ramps) => ramps.iter().try_for_each(|(_, ends)| check_ramp(ends)),
            Value::Points(points) => points.iter().flatten().try_for_each(check),
            Value::Name(text) => check_name(name, text),
            _ => Ok(()),
        }
    }
}

/// So that a name stays plain text in a table or on a page. Unicode's identifiers add the marks on letters.
pub(crate) fn check_name(key: std::fmt::Arguments<'_>, text: &str) -> Result<(), Error> {
    let is_plain = |letter: char| letter.is_alphanumeric() || is_xid_continue(letter) || " -".contains(letter);
    if text.chars().count() > 32 || text.starts_with('-') || !text.chars().all(is_plain) {
        let allowed = "up to 32 letters, digits, spaces, `_` and `-`, with no `-` first";
        return Err(Error::out_of_range(key, format!("{text:.40}"), allowed));
    }
    Ok(())
}
