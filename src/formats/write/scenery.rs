//! What lies and stands on a region: colours for its mesh, splat maps and lists of props and of solids.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::ExportOptions;
use super::bands::Sampler;
use super::mesh;
use super::region::Region;
use crate::recipe::Surface;
use crate::scenery::{Blend, Cover, Prop};
use crate::solid::Solid;
use crate::source::Survey;
use crate::terrain::Terrain;

/// The channels of the two splat maps. They are part of the format.
const CHANNELS: [&[Surface]; 2] = [
    &[Surface::Grass, Surface::Sand, Surface::Rock, Surface::Snow],
    &[Surface::Dirt, Surface::Gravel, Surface::Asphalt],
];

/// A file that goes beside the heights.
#[derive(Clone, Copy)]
pub(super) enum Companion {
    Splat(usize),
    Props,
    /// Those of structures.
    Solids,
}

/// Whether a file is named as a splat map is.
pub(in crate::formats) fn is_splat_map(path: &Path) -> bool {
    (0..CHANNELS.len()).any(|index| Companion::Splat(index).path(&path.with_extension("")) == path)
}

impl Companion {
    pub const ALL: [Self; 4] = [Self::Splat(0), Self::Splat(1), Self::Props, Self::Solids];

    pub fn wanted(terrain: &Terrain, options: &ExportOptions) -> Vec<Self> {
        let splats = [Self::Splat(0), Self::Splat(1)].into_iter().filter(|_| options.splat_maps);
        splats
            .chain(options.props.then_some(Self::Props))
            .chain((options.props && terrain.has_structures()).then_some(Self::Solids))
            .collect()
    }

    pub fn path(self, heights: &Path) -> PathBuf {
        heights.with_extension(match self {
            Self::Splat(index) => format!("splat{index}.png"),
            Self::Props => "props.csv".into(),
            Self::Solids => "solids.csv".into(),
        })
    }

    pub fn note(self) -> String {
        let index = match self {
            Self::Splat(index) => index,
            Self::Props => return "A prop's turn is radians, anticlockwise from above".into(),
            Self::Solids => {
                return "A solid is a box with a centre and three half-edges, and all within its radius of that".into();
            }
        };
        let channels = "RGBA".chars().zip(CHANNELS[index]).map(|(channel, surface)| format!("{channel} {surface}"));
        format!("Splat map {index}: {}; import it as linear data", channels.collect::<Vec<_>>().join(", "))
    }

    pub fn write(
        self,
        out: &mut impl Write,
        sampler: &mut Sampler,
        tile: &Region,
        whole: &Region,
        options: &ExportOptions,
    ) -> io::Result<()> {
        match self {
            Self::Splat(index) => write_splat(out, sampler, tile, CHANNELS[index]),
            Self::Props => write_props(out, sampler.terrain, tile, whole, options),
            Self::Solids => write_solids(out, sampler.terrain, tile),
        }
    }
}

fn cover(terrain: &Terrain, region: &Region, vertex: &mesh::Vertex) -> (Cover, Survey) {
    let point = terrain.grid.point(region.vertex(vertex.column, vertex.row), vertex.height);
    let survey = terrain.survey(point.xz());
    (
        terrain.scenery.cover_under(
            terrain.scenery.painted(point.xz(), &mut None),
            point,
            vertex.normal.as_dvec3(),
            &survey,
        ),
        survey,
    )
}

/// Linear RGB, as glTF has it. Water shows as a colour on its bed.
pub(super) fn colour(terrain: &Terrain, region: &Region, vertex: &mesh::Vertex) -> [f32; 3] {
    let (cover, survey) = cover(terrain, region, vertex);
    let palette = terrain.scenery.countries.palette(&survey);
    let depth = terrain.scenery.water_in(&survey).map_or(0.0, |level| level as f32 - vertex.height);
    let water = if depth > 0.0 { (0.6 + depth / 8.0).min(1.0) } else { 0.0 };
    let levels = Vec3::from(Blend::colour(cover, &palette, 0.0).map(f32::from)).lerp(palette.of(Surface::Water), water);
    let linear = |level: f32| if level < 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) };
    (levels / 255.0).to_array().map(linear)
}

fn write_splat(out: &mut impl Write, sampler: &mut Sampler, region: &Region, channels: &[Surface]) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, region.columns as u32, region.rows as u32);
    encoder.set_color(if channels.len() == 4 { png::ColorType::Rgba } else { png::ColorType::Rgb });
    let mut writer = encoder.write_header()?;
    let terrain = sampler.terrain;
    let mut stream = writer.stream_writer()?;
    sampler.pass(region, |band| {
        let encode = |row, bytes: &mut Vec<u8>| {
            for vertex in mesh::row_of(band, region, row) {
                let shares =
                    if vertex.height.is_nan() { [0.0; _] } else { Blend::of(cover(terrain, region, &vertex).0).0 };
                // Rounding the running total makes the levels of both maps add up to 255.
                let up_to = |end: usize| (shares[..end].iter().sum::<f32>() * 255.0).round() as u8;
                bytes.extend(channels.iter().map(|&surface| up_to(surface as usize + 1) - up_to(surface as usize)));
            }
            Ok(())
        };
        band.write_rows(&mut stream, encode).map(drop)
    })?;
    stream.finish()?;
    Ok(writer.finish()?)
}

/// A tile has the props up to where the next one starts, so that each is listed once.
fn write_props(
    out: &mut impl Write,
    terrain: &Terrain,
    tile: &Region,
    whole: &Region,
    options: &ExportOptions,
) -> io::Result<()> {
    let overlap = usize::from(!options.no_overlap);
    let next = tile.vertex(tile.columns - overlap, tile.rows - overlap);
    let last = whole.vertex(whole.columns - 1, whole.rows - 1);
    let [min, max] = [tile.first, next.min(last)].map(|vertex| terrain.grid.position(vertex));
    let is_own = |prop: &Prop| (prop.position.xz().cmplt(max) | next.cmpge(last)).all();
    let shift = min - tile.origin();
    writeln!(out, "id,name,kind,x,y,z,height,radius,turn,variety")?;
    for prop in terrain.props_in(min, max).map_err(io::Error::other)?.filter(is_own) {
        // A recipe's names have no comma, quote or sign of a formula.
        let name = terrain.prop_name(&prop);
        let [x, y, z] = tile.turned((prop.position - DVec3::new(shift.x, 0.0, shift.y)).into());
        write!(out, "{},{name},{},{x:.3},{y:.3},{z:.3},", prop.id, prop.kind)?;
        writeln!(out, "{:.3},{:.3},{:.4},{:.4}", prop.height, prop.radius(), prop.turn, prop.variety)?;
    }
    Ok(())
}

/// A tile has every solid that reaches over it. Half-edges need no word on a rotation's axes or handedness.
fn write_solids(out: &mut impl Write, terrain: &Terrain, tile: &Region) -> io::Result<()> {
    let [min, max] =
        [tile.first, tile.vertex(tile.columns - 1, tile.rows - 1)].map(|vertex| terrain.grid.position(vertex));
    let shift = (min - tile.origin()).extend(0.0).xzy();
    writeln!(out, "id,name,kind,surface,x,y,z,ax,ay,az,bx,by,bz,cx,cy,cz,radius")?;
    for structure in terrain.structures_in(min, max).map_err(io::Error::other)? {
        let is_over = |solid: &&Solid| (solid.bounds()[0].xz().cmple(max) & solid.bounds()[1].xz().cmpge(min)).all();
        for solid in structure.solids().iter().filter(is_over) {
            write!(out, "{},{},{},{}", structure.id, structure.name(), structure.kind, solid.surface)?;
            let half_edges = DVec3::AXES.map(|axis| solid.rotation * (axis * (solid.core[1] - solid.core[0]) / 2.0));
            for [x, y, z] in
                [solid.centre() - shift].into_iter().chain(half_edges).map(|vector| tile.turned(vector.into()))
            {
                write!(out, ",{x:.4},{y:.4},{z:.4}")?;
            }
            writeln!(out, ",{:.4}", solid.radius)?;
        }
    }
    Ok(())
}
