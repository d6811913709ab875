use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;

use glam::{DVec2, DVec3};

use crate::note::Note;

/// In metres, along each axis.
const FARTHEST: f64 = 1e100;

/// Why an input was refused. The message names the cause and what would be accepted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value lies outside its legal range.
    #[error("{name} is {value}, but must be {allowed}")]
    #[non_exhaustive]
    OutOfRange {
        /// The setting or argument.
        name: String,
        /// What was given.
        value: String,
        /// What is accepted.
        allowed: String,
        /// What [`Error::with_z_up`] needs, if the value is a place.
        #[doc(hidden)]
        parts: Option<Box<PlaceParts>>,
    },
    /// There is no preset of this name.
    #[error("unknown preset `{name}`; {hint}")]
    #[non_exhaustive]
    UnknownPreset {
        /// What was asked for.
        name: String,
        /// The nearest name, or else all of them.
        hint: String,
    },
    /// A text, such as a recipe, is wrong at one line.
    #[error("line {line}: {message}")]
    #[non_exhaustive]
    Syntax {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
    /// A file could not be read or written.
    #[error("{}: {message}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// What is wrong with it.
        message: String,
        /// The same in parts, for [`Error::note`].
        #[doc(hidden)]
        parts: Box<Note>,
    },
    /// Bytes are not those of a saved buggy or driver.
    #[error("{message}")]
    #[non_exhaustive]
    Bytes {
        /// What is wrong with them.
        message: String,
    },
    /// The graphics adapter is missing or failed.
    #[error("{message}")]
    #[non_exhaustive]
    Graphics {
        /// What went wrong, and what may help.
        message: String,
    },
    /// No route was found.
    #[error("there is no route: {message}")]
    #[non_exhaustive]
    NoRoute {
        /// Why not.
        message: String,
    },
}

/// A value that reads otherwise along other axes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    OnMap(DVec2),
    InSpace(DVec3),
    /// Its least and its greatest corner.
    Rectangle([DVec2; 2]),
}

impl Place {
    /// Subtracting from 0 keeps "-0" out of the message.
    fn with_z_up(self) -> Self {
        match self {
            Self::OnMap(place) => Self::OnMap(place.with_y(0.0 - place.y)),
            Self::InSpace(point) => Self::InSpace(DVec3::new(point.x, 0.0 - point.z, point.y)),
            Self::Rectangle(corners) => Self::Rectangle(mirrored(corners)),
        }
    }

    fn text(self) -> String {
        match self {
            Self::OnMap(place) => format!("{:?}", place.to_array()),
            Self::InSpace(point) => format!("{:?}", point.to_array()),
            Self::Rectangle(corners) => format!("{:?}", corners.map(|corner| corner.to_array())),
        }
    }
}

fn mirrored([min, max]: [DVec2; 2]) -> [DVec2; 2] {
    [min.with_y(0.0 - max.y), max.with_y(0.0 - min.y)]
}

/// What the message about a refused place is made from.
#[derive(Debug)]
pub struct PlaceParts {
    place: Place,
    rule: String,
    /// The ground's least and greatest corner, if the rule is about them.
    ground: Option<[DVec2; 2]>,
}

impl PlaceParts {
    fn allowed(&self) -> String {
        let Some([min, max]) = self.ground else { return self.rule.clone() };
        format!("{}, from {:?} to {:?}", self.rule, min.to_array(), max.to_array())
    }
}

impl Error {
    /// Its message, for a host that has names of its own for the options of reading and writing files.
    pub fn note(&self) -> Note {
        match self {
            Self::File { path, parts, .. } => Note::from(format!("{}: ", path.display())).then(Note::clone(parts)),
            other => other.to_string().into(),
        }
    }

    /// The same error for a host with Z up: a refused place is given as (X, Y, Z) = (x, −z, y).
    /// An error in a text keeps that text's axes.
    pub fn with_z_up(self) -> Self {
        let Self::OutOfRange { name, parts: Some(parts), .. } = self else { return self };
        let turned =
            PlaceParts { place: parts.place.with_z_up(), rule: parts.rule, ground: parts.ground.map(mirrored) };
        // With no parts left, it cannot be turned twice.
        Self::OutOfRange { name, value: turned.place.text(), allowed: turned.allowed(), parts: None }
    }

    /// Refuses a place. The message ends with the corners of the `ground`, if they are given.
    pub(crate) fn misplaced(name: &str, place: Place, rule: &str, ground: Option<[DVec2; 2]>) -> Self {
        let parts = Box::new(PlaceParts { place, rule: rule.into(), ground });
        Self::OutOfRange { name: name.into(), value: place.text(), allowed: parts.allowed(), parts: Some(parts) }
    }

    pub(crate) fn file(path: impl AsRef<std::path::Path>, message: impl Display) -> Self {
        Self::file_noting(path, message.to_string().into())
    }

    pub(crate) fn file_noting(path: impl AsRef<std::path::Path>, note: Note) -> Self {
        Self::File { path: path.as_ref().into(), message: note.to_string(), parts: note.into() }
    }

    /// Changes what a fault of a file says.
    #[cfg(feature = "formats")]
    pub(crate) fn reworded(self, reword: impl FnOnce(&Note) -> String) -> Self {
        match self {
            Self::File { path, parts, .. } => Self::file(path, reword(&parts)),
            other => other,
        }
    }

    pub(crate) fn out_of_range(name: impl Display, value: impl Debug, allowed: impl Display) -> Self {
        Self::OutOfRange {
            name: name.to_string(),
            value: format!("{value:?}"),
            allowed: allowed.to_string(),
            parts: None,
        }
    }
}

/// Refuses a value outside `range`. NaN is outside every range.
pub(crate) fn check_range<T: PartialOrd + Debug>(
    name: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let allowed = format!("from {:?} to {:?}", range.start(), range.end());
    Err(Error::out_of_range(name, value, allowed))
}

/// Refuses NaN, and a point so far out that squaring its coordinates could overflow.
pub(crate) fn check_point(name: &str, point: DVec3) -> Result<(), Error> {
    if point.abs().cmple(DVec3::splat(FARTHEST)).all() {
        return Ok(());
    }
    Err(too_far(name, Place::InSpace(point)))
}

/// [`check_point`] for a place on the map.
pub(crate) fn check_place(name: &str, place: DVec2) -> Result<(), Error> {
    if place.abs().cmple(DVec2::splat(FARTHEST)).all() {
        return Ok(());
    }
    Err(too_far(name, Place::OnMap(place)))
}

#[cold]
fn too_far(name: &str, place: Place) -> Error {
    Error::misplaced(name, place, &format!("finite, and within ±{FARTHEST:e}"), None)
}

/// The end of a message about an unknown name: the nearest right name, or else all of them.
pub(crate) fn suggest(wrong: &str, names: &[&str]) -> String {
    let wrong = wrong.to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&wrong, name);
    match names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) > 0.75 => format!("did you mean `{name}`?"),
        _ => format!("expected one of {}", names.join(", ")),
    }
}
