//! The files that stand beside a raster, in GDAL's order of trust.

use std::path::{Path, PathBuf};

use glam::DVec2;

use super::crs::{Axes, Crs};
use super::input::{Input, Outcome};
use super::raster::{Facts, Raster, Transform};
use super::{aux_xml, geotiff, wkt};
use crate::formats::files::{self, Files};
use crate::formats::number;

/// Adds what they say to the raster's facts. A scale file has the last word, then `.aux.xml`, the
/// raster itself, and its world file and `.prj`.
pub(super) fn consult(input: &mut Input, raster: &mut Raster) -> Outcome<()> {
    if let Some(scale) = raster.scale {
        let [x, z] = scale.origin;
        let [across, down] = scale.cell_size;
        let transform = Some(Transform { first: DVec2::new(x, -z), step: DVec2::new(across, -down) });
        let crs = Crs::of(Axes::METRES).with_heights_in_metres();
        raster.facts = Facts { transform, crs, no_data: scale.hole_level.map(f64::from), ..Facts::default() };
        return Ok(());
    }
    geotiff::apply_sidecar_mask(input, raster)?;
    let mut facts = input.sidecar("aux.xml", aux_xml::read_sidecar)?.unwrap_or_default().or(raster.facts.clone());
    for extension in world_file_extensions(input.path) {
        if facts.transform.is_none() {
            facts.transform = input.sidecar(&extension, read_world_file)?;
        }
    }
    if facts.crs.axes.is_none() || facts.crs.vertical.unit.is_none() {
        facts = facts.or(input.sidecar("prj", wkt::facts)?.unwrap_or_default());
    }
    raster.facts = facts;
    Ok(())
}

/// Every file that a reader may look for beside a raster.
pub(in crate::formats) fn names(raster: &Path) -> Vec<PathBuf> {
    let extensions = ["scale", "aux.xml", "msk", "hdr", "prj"].map(String::from).into_iter();
    extensions
        .chain(world_file_extensions(raster))
        .flat_map(|extension| files::names_beside(raster, &extension))
        .collect()
}

/// A sidecar that would change the place, units or holes of a raster in metres, if that were written at this path.
pub(in crate::formats) fn misleading_sidecar(raster: &Path) -> Option<PathBuf> {
    let opened = Default::default();
    let files = Files::OnDisk(&opened);
    let is_plain = |crs: Crs| {
        crs.axes.is_none_or(|axes| axes == Axes::METRES)
            && crs.mercator.is_none()
            && crs.vertical.unit.is_none_or(|unit| unit == 1.0)
            && !crs.vertical.is_depth
    };
    // GIS programs leave a raster's statistics in this file, which do no harm.
    let adds_nothing = |facts: Facts| {
        let numbers = [facts.no_data.filter(|hole| !hole.is_nan()), facts.offset, facts.scale];
        is_plain(facts.crs) && facts.transform.is_none() && facts.unit.is_none() && numbers == [None; 3]
    };
    let text = |path: &Path| files.text(path).ok().flatten().unwrap_or_default();
    let prj = files.beside(raster, "prj").filter(|path| !wkt::read(&text(path)).is_ok_and(is_plain));
    let aux =
        files.beside(raster, "aux.xml").filter(|path| !aux_xml::read_sidecar(&text(path)).is_ok_and(adds_nothing));
    prj.or(aux).or(files.beside(raster, "msk"))
}

/// A `.tif` may have a `.tfw`, a `.tifw` or a `.wld`.
fn world_file_extensions(raster: &Path) -> [String; 3] {
    let own = raster.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let ends: String = own.chars().take(1).chain(own.chars().last()).collect();
    [format!("{ends}w"), format!("{own}w"), "wld".into()]
}

fn read_world_file(text: &str) -> Outcome<Transform> {
    match text.split_whitespace().take(6).map(number::parse).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[across, shear_north, shear_east, down, east, north]) => {
            Transform::unrotated(DVec2::new(east, north), DVec2::new(across, down), DVec2::new(shear_east, shear_north))
        }
        _ => Err("a world file must be six numbers, one to a line".into()),
    }
}
