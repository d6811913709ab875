//! Edits as plain data. What they do to the ground is in `source::edited`.

mod area;
mod check;
mod named;
mod read;
mod write;

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

pub use self::area::Area;
pub(crate) use self::area::{Curve, Outline};
pub use self::named::Named;
pub(crate) use self::named::{own_material, own_prop};
pub use self::read::KeyValue;
pub(super) use self::read::{Dialect, Keys};
pub(super) use self::write::Datum;
use super::{Builder, BuildingStyle, PropId, PropKind, ScatterGrid, StructureId, Surface};
use crate::error::Error;
use crate::field::HeightField;
use crate::random::Random;

/// One change to a place, for [`Terrain::edited`](crate::Terrain::edited) or a recipe. All lengths are metres.
///
/// It prints as one line of text that parses back exactly. Its values are checked when it is parsed or applied.
///
/// ```
/// use everground::{Edit, Surface, Terrain, glam::DVec2};
///
/// let pad = Edit::flatten(DVec2::ZERO, 30.0, 120.0).with_material(Surface::Gravel).clearing_props();
/// assert_eq!(pad.to_string().parse::<Edit>()?, pad);
/// assert_eq!(Terrain::new(1).edited(&pad)?.height(10.0, 20.0), Some(120.0));
/// # Ok::<(), everground::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub(crate) action: Action,
    pub(crate) material: Option<Named<Surface>>,
    pub(crate) clear_props: bool,
    blend: Option<f64>,
    slope: Option<DVec2>,
    turn: Option<f64>,
    scale: Option<DVec2>,
    /// That of a kind of structure of the user's own.
    pub(crate) name: Option<Arc<str>>,
    pub(crate) style: Option<BuildingStyle>,
    /// It means something only for a path.
    pub(crate) curve: Curve,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Raise { area: Area, height: f64 },
    Lower { area: Area, depth: f64 },
    Crater { centre: DVec2, radius: f64, depth: f64 },
    Flatten { area: Area, height: f64 },
    Road { points: Arc<[DVec3]>, width: f64 },
    Hole(Area),
    Paint(Area),
    Clear(Area),
    RemoveProp(PropId),
    PlaceProp { kind: Named<PropKind>, centre: DVec2, height: f64 },
    Stamp(Arc<Stamp>),
    Block { centre: DVec3, size: DVec3 },
    Bridge { points: Arc<[DVec3]>, width: f64 },
    Building { centre: DVec2, size: DVec3 },
    Demolish(StructureId),
}

#[derive(Clone, Debug)]
pub(crate) struct Stamp {
    file: String,
    /// The fingerprint that the map must have.
    hash: Option<u64>,
    map: Option<Arc<HeightField>>,
    pub centre: DVec2,
    pub lift: f64,
}

/// The hash stands for the map, as it does in text.
impl PartialEq for Stamp {
    fn eq(&self, other: &Self) -> bool {
        (&self.file, self.hash, self.centre, self.lift) == (&other.file, other.hash, other.centre, other.lift)
    }
}

impl Stamp {
    pub fn map(&self) -> Result<&Arc<HeightField>, Error> {
        let message =
            "this stamp's height map has not been read; open the recipe as a file, or give it with `Edit::with_map`";
        self.map.as_ref().ok_or_else(|| Error::file(&self.file, message))
    }
}

impl Edit {
    /// The most edits that one terrain or recipe may have.
    pub const MAX_COUNT: usize = 1 << 22;

    fn of(action: Action) -> Self {
        Self {
            action,
            material: None,
            clear_props: false,
            blend: None,
            slope: None,
            turn: None,
            scale: None,
            name: None,
            style: None,
            curve: Curve::Tight,
        }
    }

    /// Adds `height` to the ground.
    pub fn raise(area: Area, height: f64) -> Edit {
        Self::of(Action::Raise { area, height })
    }

    /// Takes `depth` from the ground.
    pub fn lower(area: Area, depth: f64) -> Edit {
        Self::of(Action::Lower { area, depth })
    }

    /// Digs a bowl that is `depth` deep at its centre, with a rim a sixth as high at `radius`.
    pub fn crater(centre: DVec2, radius: f64, depth: f64) -> Edit {
        Self::of(Action::Crater { centre, radius, depth })
    }

    /// Makes the ground level inside `radius`, and blends it into the land outside.
    pub fn flatten(centre: DVec2, radius: f64, height: f64) -> Edit {
        Self::flatten_area(Area::disc(centre, radius), height)
    }

    /// [`flatten`](Self::flatten) for any area.
    pub fn flatten_area(area: Area, height: f64) -> Edit {
        Self::of(Action::Flatten { area, height })
    }

    /// Cuts and fills a bed along a smooth curve through some points, such as those of
    /// [`plan_road`](crate::Terrain::plan_road). It is level across, and no steeper than the lines between the points.
    pub fn road(points: &[DVec3], width: f64) -> Edit {
        Self::of(Action::Road { points: points.into(), width })
    }

    /// [Lowers](Self::lower) a [path](Area::path).
    pub fn trench(points: &[DVec2], width: f64, depth: f64) -> Edit {
        Self::lower(Area::path(points, width), depth)
    }

    /// Removes every triangle that has a vertex in the area. Flattening or a road fills it again.
    pub fn hole(area: Area) -> Edit {
        Self::of(Action::Hole(area))
    }

    /// Covers the ground with any [`Surface`] but water, or with a recipe's own material, by its name.
    pub fn paint(area: Area, material: impl Into<Named<Surface>>) -> Edit {
        Self::of(Action::Paint(area)).with_material(material)
    }

    /// Removes the props whose feet are in the area.
    pub fn clear(area: Area) -> Edit {
        Self::of(Action::Clear(area))
    }

    /// Removes one prop. It is no error if the prop is gone already, since two players may fell one tree.
    ///
    /// The edit keeps where the prop stood, so it fells no other when the recipe's scatter rules change.
    pub fn remove_prop(id: PropId) -> Edit {
        Self::of(Action::RemoveProp(id))
    }

    /// Stands a prop on the ground, in place of any that was placed at this very (x, z). It is a [`PropKind`], or
    /// the name of a scatter rule.
    pub fn place_prop(kind: impl Into<Named<PropKind>>, centre: DVec2, height: f64) -> Edit {
        Self::of(Action::PlaceProp { kind: kind.into(), centre, height })
    }

    /// A solid box, whose whole sides along x, y and z are `size`. It stays where it is put, in the air too.
    pub fn block(centre: DVec3, size: DVec3) -> Edit {
        Self::of(Action::Block { centre, size })
    }

    /// A deck in straight legs between points that lie on top of it, with parapets beside its `width`, and piers down to the
    /// ground. It counts as a road.
    pub fn bridge(points: &[DVec3], width: f64) -> Edit {
        Self::of(Action::Bridge { points: points.into(), width })
    }

    /// A house that stands on the ground at an (x, z), and clears it of props. Its ridge runs along x and is `size.y` high, and its
    /// door faces +z.
    pub fn building(centre: DVec2, size: DVec3) -> Edit {
        Self::of(Action::Building { centre, size })
    }

    /// Removes one structure, of an edit or of the recipe. It is no error if that is gone already.
    pub fn demolish(id: StructureId) -> Edit {
        Self::of(Action::Demolish(id))
    }

    /// The id of what a [block](Self::block), a [bridge](Self::bridge) or a [building](Self::building) builds. It goes by
    /// the edit alone, so the same edit twice builds one structure.
    pub fn structure_id(&self) -> Option<StructureId> {
        let builds = matches!(self.action, Action::Block { .. } | Action::Bridge { .. } | Action::Building { .. });
        builds.then(|| StructureId(Builder::Edit(self.hash_into(Random::new(0)).bits())))
    }

    /// Blends a height map into the land, with its middle at `centre` and `lift` added to its heights.
    ///
    /// As text, the edit has only the name `file` and a hash of the map. See [`with_map`](Self::with_map).
    pub fn stamp(file: &str, map: impl Into<Arc<HeightField>>, centre: DVec2, lift: f64) -> Edit {
        let map = map.into();
        let stamp = Stamp { file: file.into(), hash: Some(map.fingerprint()), map: Some(map), centre, lift };
        Self::of(Action::Stamp(Arc::new(stamp)))
    }

    /// The file of a stamp that was parsed from text, and still lacks its height map.
    pub fn missing_map(&self) -> Option<&str> {
        let Action::Stamp(stamp) = &self.action else { return None };
        stamp.map.is_none().then_some(&stamp.file)
    }

    /// The file of a stamp that has its height map, and that map.
    pub fn map(&self) -> Option<(&str, &Arc<HeightField>)> {
        let Action::Stamp(stamp) = &self.action else { return None };
        Some((&stamp.file, stamp.map.as_ref()?))
    }

    /// Gives a stamp its height map. A map other than the one that it was made with is an error.
    pub fn with_map(&self, map: impl Into<Arc<HeightField>>) -> Result<Edit, Error> {
        let Action::Stamp(stamp) = &self.action else {
            return Err(Error::out_of_range("the edit that is given a map", self.kind(), "a stamp"));
        };
        let map = map.into();
        let hash = Some(map.fingerprint());
        if stamp.hash.is_some() && stamp.hash != hash {
            let message = "it has changed since it was stamped; restore it, or delete the stamp's `hash` to accept it";
            return Err(Error::file(&stamp.file, message));
        }
        let action = Action::Stamp(Arc::new(Stamp { hash, map: Some(map), ..Stamp::clone(stamp) }));
        Ok(Self { action, ..self.clone() })
    }

    /// Sets the width of the banks, over which it fades into the land. They lie outside its area, but
    /// inside a stamp's map.
    #[must_use]
    pub fn with_blend(self, metres: f64) -> Edit {
        Self { blend: Some(metres), ..self }
    }

    /// Tilts flattened ground about its centre, by a rise over run along x and along z.
    #[must_use]
    pub fn with_slope(self, slope: DVec2) -> Edit {
        Self { slope: Some(slope), ..self }
    }

    /// Turns a rectangle, a stamp, a placed prop, a block or a building clockwise, as seen from above.
    #[must_use]
    pub fn with_turn(self, degrees: f64) -> Edit {
        Self { turn: Some(degrees), ..self }
    }

    /// Multiplies a stamp's width and length by `across`, and its heights by `up`.
    #[must_use]
    pub fn with_scale(self, across: f64, up: f64) -> Edit {
        Self { scale: Some(DVec2::new(across, up)), ..self }
    }

    /// Makes a block, a bridge or a building a kind of your own, for your engine to draw. It becomes the structure's
    /// [`name`](crate::Structure::name).
    #[must_use]
    pub fn with_name(self, name: &str) -> Edit {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets how a building looks.
    #[must_use]
    pub fn with_style(self, style: BuildingStyle) -> Edit {
        Self { style: Some(style), ..self }
    }

    /// Also [paints](Self::paint) its area. A block, or the deck of a bridge, is made of it instead.
    #[must_use]
    pub fn with_material(self, material: impl Into<Named<Surface>>) -> Edit {
        Self { material: Some(material.into()), ..self }
    }

    /// Also [clears](Self::clear) its area, and up to 4 m of its banks.
    #[must_use]
    pub fn clearing_props(self) -> Edit {
        Self { clear_props: true, ..self }
    }

    /// Notes where the prop that it removes stands, unless it knows.
    pub(crate) fn locate_prop<'a>(&mut self, grids: impl IntoIterator<Item = &'a ScatterGrid>) {
        if let Action::RemoveProp(id) = &mut self.action {
            *id = id.located(grids);
        }
    }

    /// The fingerprint that a stamp's map must have.
    #[cfg(feature = "formats")]
    pub(crate) fn map_hash(&self) -> Option<u64> {
        if let Action::Stamp(stamp) = &self.action { stamp.hash } else { None }
    }

    /// The name of a stamp's file.
    #[cfg(feature = "formats")]
    pub(crate) fn file_mut(&mut self) -> Option<&mut String> {
        let Action::Stamp(stamp) = &mut self.action else { return None };
        Some(&mut Arc::make_mut(stamp).file)
    }

    /// Whether it can lower the ground.
    pub(crate) fn may_dig(&self) -> bool {
        match self.action {
            Action::Raise { height, .. } => height < 0.0,
            Action::Lower { depth, .. } => depth > 0.0,
            Action::Crater { .. } | Action::Flatten { .. } | Action::Road { .. } | Action::Stamp(_) => true,
            _ => false,
        }
    }

    /// Whether it removes the props in its area.
    pub(crate) fn clears(&self) -> bool {
        self.clear_props || matches!(self.action, Action::Clear(_) | Action::Building { .. })
    }

    /// The points of a road, a bridge or a path on the map, and its width.
    pub(crate) fn path(&self) -> Option<(Vec<DVec2>, f64)> {
        match (&self.action, self.area()) {
            (Action::Road { points, width } | Action::Bridge { points, width }, _) => {
                Some((points.iter().map(|point| point.xz()).collect(), *width))
            }
            (_, Some(Area(Outline::Path { points, width }))) => Some((points.to_vec(), *width)),
            _ => None,
        }
    }

    fn has_path(&self) -> bool {
        matches!(self.action, Action::Road { .. }) || matches!(self.area(), Some(Area(Outline::Path { .. })))
    }

    /// Defaults are part of the format: a saved edit that leaves a key out keeps its heights.
    pub(crate) fn blend(&self) -> f64 {
        self.blend.unwrap_or_else(|| match &self.action {
            Action::Raise { area, .. } | Action::Lower { area, .. } | Action::Flatten { area, .. } => area.half_width(),
            Action::Crater { radius, .. } => radius / 2.0,
            Action::Road { width, .. } => 1.5 * width,
            Action::Stamp(stamp) => {
                stamp.map.as_ref().map_or(0.0, |map| map.width().min_element()) * self.scale().x / 4.0
            }
            _ => 0.0,
        })
    }

    pub(crate) fn slope(&self) -> DVec2 {
        self.slope.unwrap_or_default()
    }

    /// In degrees.
    pub(crate) fn turn(&self) -> f64 {
        self.turn.unwrap_or_default()
    }

    /// Across, and up.
    pub(crate) fn scale(&self) -> DVec2 {
        self.scale.unwrap_or(DVec2::ONE)
    }

    pub(crate) fn area(&self) -> Option<&Area> {
        match &self.action {
            Action::Raise { area, .. } | Action::Lower { area, .. } | Action::Flatten { area, .. } => Some(area),
            Action::Hole(area) | Action::Paint(area) | Action::Clear(area) => Some(area),
            _ => None,
        }
    }

    fn kind(&self) -> &'static str {
        match self.action {
            Action::Raise { .. } => "raise",
            Action::Lower { area: Area(Outline::Path { .. }), .. } => "trench",
            Action::Lower { .. } => "lower",
            Action::Crater { .. } => "crater",
            Action::Flatten { .. } => "flatten",
            Action::Road { .. } => "road",
            Action::Hole(_) => "hole",
            Action::Paint(_) => "paint",
            Action::Clear(_) => "clear",
            Action::RemoveProp(_) => "remove_prop",
            Action::PlaceProp { .. } => "place_prop",
            Action::Stamp(_) => "stamp",
            Action::Block { .. } => "block",
            Action::Bridge { .. } => "bridge",
            Action::Building { .. } => "building",
            Action::Demolish(_) => "demolish",
        }
    }

    /// Whether one of the optional keys means something for this edit.
    fn takes(&self, key: &str) -> bool {
        let keys: &[_] = match self.action {
            Action::Raise { .. } | Action::Lower { .. } | Action::Crater { .. } | Action::Road { .. } => {
                &["blend", "material", "clear_props"]
            }
            Action::Flatten { .. } => &["blend", "slope", "material", "clear_props"],
            Action::Stamp(_) => &["blend", "turn", "scale", "material", "clear_props"],
            Action::Paint(_) => &["material", "clear_props"],
            Action::PlaceProp { .. } => &["turn"],
            Action::Block { .. } => &["turn", "material", "clear_props", "name"],
            Action::Bridge { .. } => &["material", "clear_props", "name"],
            Action::Building { .. } => &["turn", "style", "name"],
            Action::Hole(_) | Action::Clear(_) | Action::RemoveProp(_) | Action::Demolish(_) => &[],
        };
        keys.contains(&key) || (key == "turn" && matches!(self.area(), Some(Area(Outline::Rectangle { .. }))))
    }
}
