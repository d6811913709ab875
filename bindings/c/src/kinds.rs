//! The library's enums, with numbers that stay the same from release to release.

use everground::{PropDetail, PropKind, StructureKind, Surface};

use crate::errors::Outcome;

// The library may add variants. Each then needs a number here.
const _: () = assert!(Surface::ALL.len() == 8 && PropKind::ALL.len() == 6 && StructureKind::ALL.len() == 5);

/// What the ground or a solid is made of.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum eg_surface_kind {
    EG_SURFACE_NONE = -1,
    EG_SURFACE_GRASS = 0,
    EG_SURFACE_SAND,
    EG_SURFACE_ROCK,
    EG_SURFACE_SNOW,
    EG_SURFACE_WATER,
    EG_SURFACE_DIRT,
    EG_SURFACE_GRAVEL,
    EG_SURFACE_ASPHALT,
}

#[repr(C)]
pub enum eg_prop_kind {
    EG_PROP_CONIFER,
    EG_PROP_BROADLEAF,
    EG_PROP_PALM,
    /// It stops nothing.
    EG_PROP_SHRUB,
    /// It is solid as a ball.
    EG_PROP_BOULDER,
    /// It is angular, and solid just as it is drawn.
    EG_PROP_ROCK,
}

/// How many triangles a prop's mesh may spend: a few thousand, a few hundred or a few dozen.
#[repr(C)]
pub enum eg_prop_detail {
    EG_DETAIL_NEAR,
    EG_DETAIL_MIDDLE,
    EG_DETAIL_FAR,
}

#[repr(C)]
pub enum eg_structure_kind {
    EG_STRUCTURE_BLOCK,
    EG_STRUCTURE_BRIDGE,
    EG_STRUCTURE_BUILDING,
    /// Crops, which stop nothing.
    EG_STRUCTURE_FIELD,
    EG_STRUCTURE_SIGNPOST,
}

impl From<Surface> for eg_surface_kind {
    fn from(surface: Surface) -> Self {
        match surface {
            Surface::Grass => Self::EG_SURFACE_GRASS,
            Surface::Sand => Self::EG_SURFACE_SAND,
            Surface::Rock => Self::EG_SURFACE_ROCK,
            Surface::Snow => Self::EG_SURFACE_SNOW,
            Surface::Water => Self::EG_SURFACE_WATER,
            Surface::Dirt => Self::EG_SURFACE_DIRT,
            Surface::Gravel => Self::EG_SURFACE_GRAVEL,
            Surface::Asphalt => Self::EG_SURFACE_ASPHALT,
            other => unreachable!("{other} has no number"),
        }
    }
}

impl From<Option<Surface>> for eg_surface_kind {
    fn from(surface: Option<Surface>) -> Self {
        surface.map_or(Self::EG_SURFACE_NONE, Self::from)
    }
}

impl From<PropKind> for eg_prop_kind {
    fn from(kind: PropKind) -> Self {
        match kind {
            PropKind::Conifer => Self::EG_PROP_CONIFER,
            PropKind::Broadleaf => Self::EG_PROP_BROADLEAF,
            PropKind::Palm => Self::EG_PROP_PALM,
            PropKind::Shrub => Self::EG_PROP_SHRUB,
            PropKind::Boulder => Self::EG_PROP_BOULDER,
            PropKind::Rock => Self::EG_PROP_ROCK,
            other => unreachable!("{other} has no number"),
        }
    }
}

impl From<StructureKind> for eg_structure_kind {
    fn from(kind: StructureKind) -> Self {
        match kind {
            StructureKind::Block => Self::EG_STRUCTURE_BLOCK,
            StructureKind::Bridge => Self::EG_STRUCTURE_BRIDGE,
            StructureKind::Building => Self::EG_STRUCTURE_BUILDING,
            StructureKind::Field => Self::EG_STRUCTURE_FIELD,
            StructureKind::Signpost => Self::EG_STRUCTURE_SIGNPOST,
            other => unreachable!("{other} has no number"),
        }
    }
}

pub fn surface(number: i32) -> Outcome<Surface> {
    let found = Surface::ALL.iter().copied().find(|&own| eg_surface_kind::from(own) as i32 == number);
    found.ok_or_else(|| format!("`surface` is {number}, but must be an eg_surface_kind from 0 up").into())
}

pub fn prop_kind(number: i32) -> Outcome<PropKind> {
    let found = PropKind::ALL.iter().copied().find(|&own| eg_prop_kind::from(own) as i32 == number);
    found.ok_or_else(|| format!("`kind` is {number}, but must be an eg_prop_kind").into())
}

pub fn prop_detail(number: i32) -> Outcome<PropDetail> {
    match number {
        _ if number == eg_prop_detail::EG_DETAIL_NEAR as i32 => Ok(PropDetail::Near),
        _ if number == eg_prop_detail::EG_DETAIL_MIDDLE as i32 => Ok(PropDetail::Middle),
        _ if number == eg_prop_detail::EG_DETAIL_FAR as i32 => Ok(PropDetail::Far),
        _ => Err(format!("`detail` is {number}, but must be an eg_prop_detail").into()),
    }
}
