//! An edit as keys and values, for its text and its hash.

use std::fmt::{self, Display, Formatter};

use glam::{DVec2, DVec3};

use super::{Action, Area, Curve, Edit, Outline};
use crate::random::Random;
use crate::recipe::{PropId, StructureId};

pub(crate) enum Datum<'a> {
    Number(f64),
    Pair(DVec2),
    Triple(DVec3),
    Places(&'a [DVec2]),
    Points(&'a [DVec3]),
    Name(&'a str),
    Id(PropId),
    Structure(StructureId),
    Hash(u64),
    True,
}

pub(super) type Key<'a> = (&'static str, Datum<'a>);

/// As TOML, on one line.
impl Display for Datum<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number:?}"),
            Self::Pair(pair) => write!(f, "{:?}", pair.to_array()),
            Self::Triple(triple) => write!(f, "{:?}", triple.to_array()),
            Self::Places(places) => write!(f, "{:?}", bytemuck::cast_slice::<_, [f64; 2]>(places)),
            Self::Points(points) => write!(f, "{:?}", bytemuck::cast_slice::<_, [f64; 3]>(points)),
            Self::Name(name) => {
                // The `toml` crate would put a line break in a string as it is.
                let escaped = |letter: char| match letter {
                    '"' | '\\' => format!("\\{letter}"),
                    _ if letter.is_control() || (letter != ' ' && letter.is_whitespace()) => {
                        format!("\\u{:04x}", letter as u32)
                    }
                    _ => letter.into(),
                };
                write!(f, "\"{}\"", name.chars().map(escaped).collect::<String>())
            }
            Self::Id(id) => write!(f, "\"{id}\""),
            Self::Structure(id) => write!(f, "\"{id}\""),
            Self::Hash(hash) => write!(f, "\"{hash:016x}\""),
            Self::True => f.write_str("true"),
        }
    }
}

impl Datum<'_> {
    pub(in crate::recipe) fn numbers(&self) -> &[f64] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::Pair(pair) => pair.as_ref(),
            Self::Triple(triple) => triple.as_ref(),
            Self::Places(places) => bytemuck::cast_slice(places),
            Self::Points(points) => bytemuck::cast_slice(points),
            _ => &[],
        }
    }
}

impl Area {
    pub(in crate::recipe) fn keys(&self) -> [Key<'_>; 2] {
        use Datum::*;
        match &self.0 {
            Outline::Disc { centre, radius } => [("centre", Pair(*centre)), ("radius", Number(*radius))],
            Outline::Rectangle { centre, size } => [("centre", Pair(*centre)), ("size", Pair(*size))],
            Outline::Path { points, width } => [("points", Places(points)), ("width", Number(*width))],
        }
    }
}

impl Edit {
    /// The keys that it is written with.
    pub(crate) fn keys(&self) -> Vec<Key<'_>> {
        let mut keys = self.own_keys();
        keys.extend(self.optional_keys());
        keys
    }

    fn own_keys(&self) -> Vec<Key<'_>> {
        use Datum::*;
        let mut keys = Vec::with_capacity(8);
        keys.push(("kind", Name(self.kind())));
        keys.extend(self.area().into_iter().flat_map(Area::keys));
        match &self.action {
            Action::Raise { height, .. } | Action::Flatten { height, .. } => keys.push(("height", Number(*height))),
            Action::Lower { depth, .. } => keys.push(("depth", Number(*depth))),
            &Action::Crater { centre, radius, depth } => {
                keys.extend([("centre", Pair(centre)), ("radius", Number(radius)), ("depth", Number(depth))]);
            }
            Action::Road { points, width } | Action::Bridge { points, width } => {
                keys.extend([("points", Points(points)), ("width", Number(*width))]);
            }
            &Action::Block { centre, size } => keys.extend([("centre", Triple(centre)), ("size", Triple(size))]),
            &Action::Building { centre, size } => keys.extend([("centre", Pair(centre)), ("size", Triple(size))]),
            Action::Demolish(id) => keys.push(("id", Structure(*id))),
            Action::Hole(_) | Action::Paint(_) | Action::Clear(_) => {}
            Action::RemoveProp(id) => {
                keys.push(("id", Id(*id)));
                keys.extend(id.place.map(|place| ("centre", Pair(to_the_millimetre(place)))));
            }
            Action::PlaceProp { kind, centre, height } => {
                keys.extend([("prop", Name(kind.name())), ("centre", Pair(*centre)), ("height", Number(*height))]);
            }
            Action::Stamp(stamp) => {
                keys.push(("file", Name(&stamp.file)));
                keys.extend(stamp.hash.map(|hash| ("hash", Hash(hash))));
                keys.extend([("centre", Pair(stamp.centre)), ("lift", Number(stamp.lift))]);
            }
        }
        keys.extend(self.has_path().then_some(("curve", Name(self.curve.name()))));
        keys
    }

    /// Those that are set.
    pub(super) fn optional_keys(&self) -> impl Iterator<Item = Key<'_>> {
        let keys = [
            ("turn", self.turn.map(Datum::Number)),
            ("scale", self.scale.map(Datum::Pair)),
            ("slope", self.slope.map(Datum::Pair)),
            ("blend", self.blend.map(Datum::Number)),
            ("material", self.material.as_ref().map(|material| Datum::Name(material.name()))),
            ("clear_props", self.clear_props.then_some(Datum::True)),
            ("style", self.style.map(|style| Datum::Name(style.name()))),
            ("name", self.name.as_deref().map(Datum::Name)),
        ];
        keys.into_iter().filter_map(|(name, datum)| Some((name, datum?)))
    }

    /// A key at its default counts as one that is left out, and the name of a stamp's file does not count.
    /// Nor does what format version 2 left unsaid, so that its worlds keep their revisions.
    pub(crate) fn hash_into(&self, hash: Random) -> Random {
        let blend = Some(self.blend());
        let slope = Some(self.slope());
        let turn = Some(self.turn());
        let scale = Some(self.scale());
        let settled = Self { blend, slope, turn, scale, ..self.clone() };
        let counts = |key: &str| match key {
            "file" => false,
            "curve" => self.curve != Curve::Loose,
            "centre" => !matches!(self.action, Action::RemoveProp(_)),
            _ => true,
        };
        settled.keys().iter().filter(|(name, _)| counts(name)).fold(hash, |hash, (name, datum)| {
            let hash = hash.branch_text(name);
            match datum {
                Datum::Name(name) => hash.branch_text(name),
                Datum::Id(id) => hash.branch_text(&id.to_string()),
                Datum::Structure(id) => hash.branch_text(&id.to_string()),
                Datum::Hash(bits) => hash.branch(*bits),
                _ => datum.numbers().iter().fold(hash, |hash, number| hash.branch((number + 0.0).to_bits())),
            }
        })
    }
}

/// It keeps a recipe readable, and comes out the same when it is read and written again.
fn to_the_millimetre(place: DVec2) -> DVec2 {
    place.map(|metres| if metres.abs() < 1e9 { (metres * 1e3).round() / 1e3 } else { metres })
}

/// A TOML inline table.
impl Display for Edit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, (name, datum)) in self.keys().iter().enumerate() {
            write!(f, "{} {name} = {datum}", if index == 0 { '{' } else { ',' })?;
        }
        f.write_str(" }")
    }
}
