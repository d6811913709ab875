//! What is built: by edits, and by a recipe round the junctions of drained land.

mod bridge;
mod edited;
mod names;
mod plot;
mod settlement;
mod sites;
mod village;

use glam::{Affine3A, DQuat, DVec2, DVec3, I64Vec2, Vec3, Vec3Swizzles};

pub(crate) use self::bridge::Bridge;
pub(crate) use self::edited::StructureEdits;
pub(crate) use self::settlement::Settlement;
pub(crate) use self::sites::Sites;
pub use self::sites::Village;
use crate::grid::cells_between;
use crate::recipe::{StructureId, Surface};
use crate::settings::choices;
use crate::shapes::{Building, Field, Paint, Shape, signs};
use crate::solid::{Solid, turned_to};
use crate::source::edited::Rectangle;

choices! {
    /// What a [`Structure`] is.
    pub enum StructureKind {
        /// One box.
        Block = "block",
        /// A deck with parapets and piers.
        Bridge = "bridge",
        /// A house or a tower.
        Building = "building",
        /// Crops, which stop nothing.
        Field = "field",
        /// It says where the roads of a junction go.
        Signpost = "signpost",
    }
}

/// Something that an edit or a recipe has built. Unlike a [`Prop`](crate::Prop), it stays where it is when the ground moves.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Structure {
    /// Its lasting name.
    pub id: StructureId,
    /// What it is.
    pub kind: StructureKind,
    /// The middle of a block, the first point of a bridge's deck, and for the others the middle of their floor.
    pub position: DVec3,
    /// Its whole sides before it is turned, in metres. A bridge's are its length, 0 and its width.
    pub size: DVec3,
    /// How far it is turned about the vertical, in radians anticlockwise from above, as a prop is.
    pub turn: f64,
    own_name: Option<Box<str>>,
    /// The unit (x, z) that its own x points to.
    east: DVec2,
    solids: Vec<Solid>,
    bounds: [DVec3; 2],
    pub(crate) design: Design,
}

/// What a structure's mesh is made from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Design {
    /// Its solids, in these sRGB colours.
    Boxes {
        colour: [u8; 3],
        deck_colour: [u8; 3],
    },
    Building(Building),
    Field(Field),
    /// It stands by the arm that leaves its junction at this point.
    Signpost {
        mouth: DVec3,
    },
}

impl Structure {
    /// The `solids` count from its position, before it is turned.
    fn new(
        id: StructureId,
        (position, east): (DVec3, DVec2),
        size: DVec3,
        mut solids: Vec<Solid>,
        design: Design,
    ) -> Self {
        let kind = match design {
            Design::Boxes { .. } if solids.iter().any(|solid| solid.is_deck) => StructureKind::Bridge,
            Design::Boxes { .. } => StructureKind::Block,
            Design::Building(_) => StructureKind::Building,
            Design::Field(_) => StructureKind::Field,
            Design::Signpost { .. } => StructureKind::Signpost,
        };
        solids.iter_mut().for_each(|solid| *solid = solid.placed(position, turned_to(east)));
        let outline = Solid::block(position, turned_to(east), [-size / 2.0, size / 2.0]);
        let bounds = solids.iter().map(Solid::bounds).reduce(|[min, max], own| [min.min(own[0]), max.max(own[1])]);
        let (bounds, turn) = (bounds.unwrap_or(outline.bounds()), libm::atan2(0.0 - east.y, east.x));
        Self { id, kind, position, size, turn, own_name: None, east, solids, bounds, design }
    }

    pub(crate) fn block(id: StructureId, pose: (DVec3, DVec2), size: DVec3, surface: Surface, colour: [u8; 3]) -> Self {
        let solid = Solid { surface, ..Solid::block(DVec3::ZERO, DQuat::IDENTITY, [-size / 2.0, size / 2.0]) };
        Self::new(id, pose, size, vec![solid], Design::Boxes { colour, deck_colour: colour })
    }

    pub(crate) fn building(id: StructureId, pose: (DVec3, DVec2), building: Building) -> Self {
        Self::new(id, pose, building.size, building.solids(), Design::Building(building))
    }

    /// An empty name is none.
    pub(crate) fn named(self, name: &str) -> Self {
        Self { own_name: (!name.is_empty()).then(|| name.into()), ..self }
    }

    /// The kind of your own that its edit or its village's rule names, or else the name of its [kind](Self::kind).
    pub fn name(&self) -> &str {
        self.own_name.as_deref().unwrap_or(self.kind.name())
    }

    /// What is solid of it. They may overlap.
    pub fn solids(&self) -> &[Solid] {
        &self.solids
    }

    /// The least and the greatest corner of a box round its solids, or round a field.
    pub fn bounds(&self) -> [DVec3; 2] {
        self.bounds
    }

    pub(crate) fn rectangle(&self) -> Rectangle {
        self.bounds.map(DVec3::xz)
    }

    #[inline]
    pub(crate) fn meets(&self, [min, max]: Rectangle) -> bool {
        (self.bounds[0].xz().cmple(max) & self.bounds[1].xz().cmpge(min)).all()
    }

    /// The unit (x, z) that its front faces.
    pub(crate) fn front(&self) -> DVec2 {
        self.east.perp()
    }

    /// The points of the ground that it cannot do without.
    pub(crate) fn footings(&self) -> Vec<DVec3> {
        let on_ground = |(offset, height): (glam::Vec2, &f32)| {
            self.position + self.east.rotate(offset.as_dvec2()).extend((*height).into()).xzy()
        };
        match &self.design {
            Design::Boxes { .. } => Vec::new(),
            Design::Field(field) => {
                Field::samples(field.size).zip(field.heights.as_flattened()).map(on_ground).collect()
            }
            _ => {
                let shares = cells_between(I64Vec2::NEG_ONE, I64Vec2::ONE).map(|step| step.as_vec2() / 2.0);
                shares.map(|share| on_ground((share * self.size.xz().as_vec2(), &0.0))).collect()
            }
        }
    }

    /// It counts from its position, along the world's axes. A signpost shows the `lines`.
    pub(crate) fn shape(&self, lines: &[String]) -> Shape {
        let own = match &self.design {
            &Design::Boxes { colour, deck_colour } => return self.boxes(colour, deck_colour),
            Design::Building(building) => building.shape(),
            Design::Field(field) => field.shape(),
            Design::Signpost { .. } => signs::sign(lines),
        };
        let mut shape = Shape::default();
        shape.append(own, turned_to(self.east).as_quat(), Vec3::ZERO);
        shape
    }

    fn boxes(&self, colour: [u8; 3], deck_colour: [u8; 3]) -> Shape {
        let mut shape = Shape::default();
        for solid in self.solids.iter().map(|solid| solid.counted_from(self.position)) {
            let colour = if solid.is_deck { deck_colour } else { colour };
            let paint =
                if solid.surface == Surface::Rock { Paint::laid(colour, [30, 72]) } else { Paint::new(colour, 60) };
            // Drawn level with a road, a deck would flicker.
            let centre = solid.centre().as_vec3() + if solid.is_deck { 0.025 * Vec3::Y } else { Vec3::ZERO };
            let place = Affine3A::from_rotation_translation(solid.rotation.as_quat(), centre);
            let size = (solid.core[1] - solid.core[0]).as_vec3();
            shape.block(place, size, paint);
            if solid.is_deck && solid.surface == Surface::Asphalt {
                // The road's lines go on over it.
                let edge = 0.34 * size.z;
                for (aside, colour) in [(-edge, [190; 3]), (0.0, [190, 158, 66]), (edge, [190; 3])] {
                    let line = place * Affine3A::from_translation(Vec3::new(0.0, size.y / 2.0, aside));
                    shape.block(line, Vec3::new(size.x, 0.012, 0.14), Paint::new(colour, 60));
                }
            }
        }
        shape
    }
}
