//! The brushes, the road tool and the stamp, and the edits that they make.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::grid::CORNERS;
use crate::settings::{settings, table};
use crate::{Area, BuildingStyle, Edit, Error, HeightField, Impact, PropKind, RouteSettings, Surface, Terrain};

/// A brush that is dragged acts again after this share of its radius.
const DAB_SPACING: f64 = 0.5;
/// Metres of bank for each metre that a road cuts or fills.
const BANK_RUN: f64 = 2.5;
const CIRCLE_POINTS: u32 = 72;

pub struct Usage {
    pub hint: &'static str,
    /// The brush's settings that matter for it.
    pub settings: &'static [&'static str],
    /// Whether it goes on acting while it is dragged.
    pub drags: bool,
}

const fn dragged(hint: &'static str, settings: &'static [&'static str]) -> Usage {
    Usage { hint, settings, drags: true }
}

const fn clicked(hint: &'static str, settings: &'static [&'static str]) -> Usage {
    Usage { hint, settings, drags: false }
}

table! {
    pub enum Tool: fn usage() -> Usage {
        /// A hill.
        Raise = "raise" => dragged("Click or drag to raise the ground.", &["radius", "strength"]),
        /// A hollow.
        Lower = "lower" => dragged("Click or drag to lower the ground.", &["radius", "strength"]),
        /// Level ground.
        Flatten = "flatten" => dragged("Drag to level the ground at the height where you start.", &["radius"]),
        /// A place to build on.
        Pad = "pad" => clicked("Click to level, cover and clear a place.", &["radius", "square", "turn", "material"]),
        /// A bowl with a rim.
        Crater = "crater" => clicked("Click to dig a crater.", &["radius", "depth"]),
        /// No ground at all.
        Hole = "hole" => dragged("Click or drag to cut the ground away.", &["radius", "square", "turn"]),
        /// Another material.
        Paint = "paint" => dragged("Click or drag to lay a material.", &["radius", "square", "turn", "material"]),
        /// No props.
        Clear = "clear" => dragged("Click or drag to clear trees and rocks.", &["radius", "square", "turn"]),
        /// One more prop.
        Plant = "plant" => clicked("Click to place a tree or a rock.", &["prop", "height"]),
        /// One prop or structure fewer.
        Fell = "fell" => clicked("Click a trunk, a boulder or anything built to remove it.", &[]),
        /// A box.
        Block = "block" => clicked("Click to stand a block on the ground, or on another.", &["length", "breadth", "tallness", "turn", "lift", "material"]),
        /// A house.
        Building = "building" => clicked("Click to build a house.", &["length", "breadth", "tallness", "turn", "style"]),
        /// A deck on piers.
        Bridge = "bridge" => clicked("Click each bank, then press Enter or Build.", &["width", "lift", "material"]),
        /// A road.
        Road = "road" => clicked("Click along the way, then press Enter or Build.", &["width", "material", "find_way", "max_grade"]),
        /// A ditch.
        Trench = "trench" => clicked("Click along the way, then press Enter or Build.", &["width", "depth"]),
        /// A height map.
        Stamp = "stamp" => clicked("Open a height map, then click where its middle goes.", &["scale", "steepness", "turn", "lift"]),
    }
}

settings! {
    pub struct Brush {
        /// In metres.
        radius: f64 = 20.0, in 0.5..=2000.0;
        /// How far one dab moves the ground, as a share of the radius.
        strength: f64 = 0.15, in 0.01..=1.0;
        /// In metres.
        depth: f64 = 4.0, in 0.1..=1000.0;
        /// A square in place of a disc.
        square: bool = false;
        /// The width of a road, a bridge or a trench, in metres.
        width: f64 = 7.0, in 0.5..=100.0;
        /// What is laid.
        material: Surface = Surface::Gravel, but ["water"];
        /// Looks for a gentle way from each click to the next.
        find_way: bool = true;
        /// The steepest rise over run of that way.
        max_grade: f64 = 0.15, in 0.02..=1.0;
        /// What is placed.
        prop: PropKind = PropKind::Broadleaf;
        /// In metres.
        height: f64 = 12.0, in 0.1..=70.0;
        /// In metres.
        length: f64 = 10.0, in 1.0..=100.0;
        /// In metres.
        breadth: f64 = 7.0, in 1.0..=100.0;
        /// In metres.
        tallness: f64 = 8.0, in 1.0..=100.0;
        /// How a house looks.
        style: BuildingStyle = BuildingStyle::Gabled;
        /// The map's size, as a share of its true one.
        scale: f64 = 1.0, in 0.001..=1000.0;
        /// It multiplies the map's heights once more.
        steepness: f64 = 1.0, in 0.1..=10.0;
        /// In degrees, clockwise.
        turn: f64 = 0.0, in -180.0..=180.0;
        /// Metres from the land up to a block, to a bridge's next point, or to the map's border.
        lift: f64 = 0.0, in -5000.0..=5000.0;
    }
}

pub struct Tools {
    pub tool: Tool,
    pub brush: Brush,
    /// The road, bridge or trench so far.
    pub way: Vec<DVec3>,
    /// As it is being typed.
    pub map_name: String,
    pub map: Option<(String, Arc<HeightField>)>,
    /// Where the stroke began, and where it last acted.
    stroke: Option<[DVec3; 2]>,
}

impl Default for Tools {
    fn default() -> Self {
        let tool = Tool::Raise;
        let brush = Brush::default();
        Self { tool, brush, way: Vec::new(), map_name: String::new(), map: None, stroke: None }
    }
}

/// To the centimetre, which keeps a recipe readable.
fn tidy(metres: f64) -> f64 {
    (metres * 100.0).round() / 100.0
}

fn mean(heights: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        heights.filter(|height| !height.is_nan()).fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
    if count > 0.0 { sum / count } else { 0.0 }
}

impl Tools {
    /// The edit for a press of the button, if it makes one.
    pub fn press(&mut self, terrain: &Terrain, aim: &Impact) -> Result<Option<Edit>, Error> {
        let point = aim.point.map(tidy);
        self.stroke = self.tool.usage().drags.then_some([point; 2]);
        match self.tool {
            Tool::Road | Tool::Trench => self.extend_way(terrain, point).map(|()| None),
            Tool::Bridge => self.extend_way(terrain, point.with_y(tidy(point.y + self.brush.lift))).map(|()| None),
            Tool::Fell => Ok(aim.prop.map(|prop| Edit::remove_prop(prop.id)).or(aim.structure.map(Edit::demolish))),
            Tool::Stamp => Ok(self.stamp(terrain, point.xz())),
            _ => Ok(self.dab(point.xz(), point.y)),
        }
    }

    /// The edits between the last dab and where the brush now is.
    pub fn drag(&mut self, point: DVec3) -> Vec<Edit> {
        let Some([start, last]) = self.stroke else { return Vec::new() };
        let way = (point - last).xz();
        let spacing = DAB_SPACING * self.brush.radius;
        // Past a crest the brush leaps, and must not draw a line to the horizon.
        let places: Vec<_> = match (way.length() / spacing) as u32 {
            count @ 0..=16 => (1..=count).map(|dab| last.xz() + way.normalize() * spacing * f64::from(dab)).collect(),
            _ => vec![point.xz()],
        };
        self.stroke = Some([start, places.last().map_or(last, |place| place.extend(0.0).xzy())]);
        places.into_iter().filter_map(|place| self.dab(place.map(tidy), start.y)).collect()
    }

    pub fn release(&mut self) {
        self.stroke = None;
    }

    fn is_square(&self) -> bool {
        self.brush.square && self.tool.usage().settings.contains(&"square")
    }

    fn dab(&self, place: DVec2, level: f64) -> Option<Edit> {
        let Brush { radius, strength, depth, material, length, breadth, tallness, turn, lift, style, .. } = self.brush;
        let size = DVec3::new(length, tallness, breadth);
        let area = match self.is_square() {
            true => Area::rectangle(place, DVec2::splat(2.0 * radius)),
            false => Area::disc(place, radius),
        };
        // A soft brush is nearly all banks.
        let core = Area::disc(place, tidy(radius / 10.0));
        let rise = tidy(strength * radius);
        let edit = match self.tool {
            Tool::Raise => Edit::raise(core, rise).with_blend(tidy(0.9 * radius)),
            Tool::Lower => Edit::lower(core, rise).with_blend(tidy(0.9 * radius)),
            Tool::Flatten => Edit::flatten(place, radius, level),
            Tool::Pad => Edit::flatten_area(area, level).with_material(material).clearing_props(),
            Tool::Crater => Edit::crater(place, radius, depth).with_material(Surface::Dirt).clearing_props(),
            Tool::Hole => Edit::hole(area),
            Tool::Paint => Edit::paint(area, material),
            Tool::Clear => Edit::clear(area),
            Tool::Plant => Edit::place_prop(self.brush.prop, place, self.brush.height),
            Tool::Block => Edit::block(place.extend(tidy(level + lift + tallness / 2.0)).xzy(), size)
                .with_turn(turn)
                .with_material(material),
            Tool::Building => Edit::building(place, size).with_turn(turn).with_style(style),
            Tool::Fell | Tool::Road | Tool::Bridge | Tool::Trench | Tool::Stamp => return None,
        };
        Some(if self.is_square() { edit.with_turn(turn) } else { edit })
    }

    fn extend_way(&mut self, terrain: &Terrain, point: DVec3) -> Result<(), Error> {
        match self.way.last().filter(|_| self.tool == Tool::Road && self.brush.find_way) {
            Some(last) => {
                // Far enough apart that the legs of a hairpin do not meet.
                let spacing = (1.5 * self.brush.width).max(terrain.cell_size().max_element()).min(1e3);
                let settings = RouteSettings { max_grade: self.brush.max_grade, spacing, ..Default::default() };
                let route = terrain.plan_road(last.xz(), point.xz(), &settings)?;
                self.way.extend(route[1..].iter().map(|point| point.map(tidy)));
            }
            None => self.way.push(point),
        }
        Ok(())
    }

    /// The road, bridge or trench along the way so far.
    pub fn finish_way(&self, terrain: &Terrain) -> Option<Edit> {
        let Brush { width, depth, material, .. } = self.brush;
        let legs =
            self.way.windows(2).map(|leg| (leg[0].midpoint(leg[1]), (leg[1] - leg[0]).xz().perp().normalize_or_zero()));
        let cuts = legs.flat_map(|(middle, across)| {
            let edges = [-0.5, 0.5].map(|side| middle.xz() + across * side * width);
            edges.map(|edge| terrain.height(edge.x, edge.y).map_or(0.0, |ground| (ground - middle.y).abs()))
        });
        let banks = tidy(BANK_RUN * cuts.reduce(f64::max)?).max(width);
        Some(match self.tool {
            Tool::Road => Edit::road(&self.way, width).with_blend(banks).with_material(material).clearing_props(),
            Tool::Bridge => Edit::bridge(&self.way, width).with_material(material).clearing_props(),
            _ => Edit::trench(&Vec::from_iter(self.way.iter().map(|point| point.xz())), width, depth).clearing_props(),
        })
    }

    /// It is lifted until its border and the land there have the same mean height.
    fn stamp(&self, terrain: &Terrain, centre: DVec2) -> Option<Edit> {
        let (name, map) = self.map.as_ref()?;
        let Brush { scale, steepness, turn, lift, .. } = &self.brush;
        let rows = map.samples().chunks(map.columns());
        let sides = rows.clone().flat_map(|row| [row[0], row[row.len() - 1]]);
        let border = sides.chain(rows.step_by(map.rows() - 1).flatten().copied());
        let land = self.outline(centre).into_iter().filter_map(|place| terrain.height(place.x, place.y));
        let lift = tidy(lift + mean(land) - mean(border.map(f64::from)) * scale * steepness);
        Some(Edit::stamp(name, map.clone(), centre, lift).with_scale(*scale, scale * steepness).with_turn(*turn))
    }

    /// A closed line around what a press at `centre` would change.
    pub fn outline(&self, centre: DVec2) -> Vec<DVec2> {
        let Brush { radius, width, scale, turn, .. } = self.brush;
        let circle = |radius: f64| {
            let angle = |point| f64::from(point) / f64::from(CIRCLE_POINTS) * std::f64::consts::TAU;
            (0..=CIRCLE_POINTS).map(|point| centre + DVec2::from_angle(angle(point)) * radius).collect()
        };
        let rectangle = |size: DVec2| {
            let corner = |index: usize| {
                centre + DVec2::from_angle(turn.to_radians()).rotate((CORNERS[index].as_dvec2() - 0.5) * size)
            };
            let side = |[from, to]: [usize; 2]| {
                (0..=32).map(move |point| corner(from).lerp(corner(to), f64::from(point) / 32.0))
            };
            [[0, 1], [1, 3], [3, 2], [2, 0]].into_iter().flat_map(side).collect()
        };
        match (self.tool, &self.map) {
            (Tool::Stamp, Some((_, map))) => rectangle(map.width() * scale),
            (Tool::Stamp | Tool::Plant | Tool::Fell, _) => circle(1.5),
            (Tool::Block | Tool::Building, _) => rectangle(DVec2::new(self.brush.length, self.brush.breadth)),
            (Tool::Road | Tool::Bridge | Tool::Trench, _) => circle(width / 2.0),
            _ if self.is_square() => rectangle(DVec2::splat(2.0 * radius)),
            _ => circle(radius),
        }
    }
}
