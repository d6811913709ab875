//! GDAL's own outputs. Without `gdal_translate` these tests are skipped, except in CI.

use std::path::Path;
use std::process::Command;

use everground::glam::DVec2;
use everground::{Edit, ExportOptions, HeightField, Import, ImportOptions, MapUnit, Terrain};

use super::files::Folder;
use super::{assert_says, options};

/// Odd, and more than one tile each way.
const SIZE: [usize; 2] = [37, 19];
/// It fits every type of sample.
const NO_DATA: usize = 120;
const US_FOOT: f64 = 1200.0 / 3937.0;

/// Every eleventh is a hole.
fn value(index: usize) -> Option<usize> {
    (index % 11 != 3).then_some((index * 7 + index / SIZE[0] * 5) % 113)
}

struct Gdal(Folder);

impl Gdal {
    fn new() -> Option<Self> {
        if Command::new("gdal_translate").arg("--version").output().is_err() {
            assert!(std::env::var("CI").is_err(), "this test must run in CI, but there is no gdal_translate");
            return None;
        }
        let (folder, [columns, rows]) = (Folder::new(), SIZE);
        let values: Vec<_> = (0..columns * rows).map(|index| value(index).unwrap_or(NO_DATA).to_string()).collect();
        let header = format!(
            "ncols {columns}\nnrows {rows}\nxllcorner 5000\nyllcorner 7000\ncellsize 3\nNODATA_value {NO_DATA}"
        );
        folder.write("source.asc", format!("{header}\n{}\n", values.join(" ")));
        Some(Self(folder))
    }

    /// Has GDAL write the source to a path.
    fn write(&self, path: &Path, flags: &str) {
        let mut command = Command::new("gdal_translate");
        // An underscore stands for a space inside one argument.
        command
            .args(flags.split_whitespace().map(|flag| flag.replace("_+", " +")))
            .arg(self.0.path("source.asc"))
            .arg(path);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{flags}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// Has GDAL write the source as `name` in a folder of its own, and reads that.
    fn read(&self, name: &str, flags: &str) -> Import {
        let path = tempfile::tempdir_in(self.0.path("")).unwrap().keep().join(name);
        self.write(&path, flags);
        HeightField::read(&path, &ImportOptions::default()).unwrap_or_else(|error| panic!("{flags}: {error}"))
    }

    /// `cell` and `unit` are what a cell and a value of 1 must come to, in metres. Returns the notes.
    fn check(&self, name: &str, flags: &str, cell: DVec2, unit: f64) -> String {
        let Import { field, notes, .. } = self.read(name, flags);
        assert_eq!([field.columns(), field.rows()], SIZE, "{name} {flags}");
        assert!((field.cell_size() / cell - 1.0).abs().max_element() < 5e-4, "{name} {flags}: {field:?}");
        for (index, &found) in field.samples().iter().enumerate() {
            let is_right =
                value(index).map_or(found.is_nan(), |value| (f64::from(found) - value as f64 * unit).abs() < 1e-5);
            assert!(is_right, "{name} {flags}: sample {index} is {found}");
        }
        notes.concat()
    }
}

const METRES: DVec2 = DVec2::splat(3.0);

#[test]
fn tiffs_of_every_type_layout_and_compression_are_read() {
    let Some(gdal) = Gdal::new() else { return };
    let tiled = "-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16";
    let layouts = ["-co BLOCKYSIZE=4", tiled, "-co ENDIANNESS=BIG -co TILED=YES", "-co BIGTIFF=YES", "-of COG"];
    let mut layouts = layouts.iter().cycle();
    for kind in ["Byte", "Int16", "UInt16", "Int32", "UInt32", "Float32", "Float64"] {
        let predictors = if kind.starts_with('F') { 1..=3 } else { 1..=2 };
        let predicted = predictors
            .flat_map(|predictor| ["LZW", "DEFLATE", "ZSTD"].map(|name| format!("{name} -co PREDICTOR={predictor}")));
        for compression in predicted.chain(["NONE", "PACKBITS", "LERC", "LERC_DEFLATE", "LERC_ZSTD"].map(String::from))
        {
            // libtiff's own big-endian files are wrong with these.
            let is_sound = |layout: &&&str| {
                !(layout.contains("=BIG") && (compression.starts_with("LERC") || compression.ends_with('3')))
            };
            let layout = layouts.find(is_sound).unwrap();
            gdal.check(
                "a.tif",
                &format!("-ot {kind} -co COMPRESS={compression} {layout} -a_srs EPSG:32632"),
                METRES,
                1.0,
            );
        }
    }
    for flags in
        ["-ot UInt16 -co NBITS=12", "-ot Float32 -co NBITS=16", "-co PHOTOMETRIC=MINISWHITE", "-mo AREA_OR_POINT=Point"]
    {
        gdal.check("a.dem", &format!("-of GTiff {flags}"), METRES, 1.0);
    }
}

#[test]
fn masks_and_alpha_bands_are_holes() {
    let Some(gdal) = Gdal::new() else { return };
    for flags in [
        "-mask mask,1 --config GDAL_TIFF_INTERNAL_MASK YES",
        "-mask mask,1 --config GDAL_TIFF_INTERNAL_MASK NO",
        "-mask mask,1 -of COG",
        "-b 1 -b mask -co ALPHA=YES -ot Int16",
        "-b 1 -b mask -co ALPHA=YES -ot Float32 -co INTERLEAVE=BAND -co COMPRESS=LZW -co TILED=YES",
    ] {
        gdal.check("a.tif", &format!("-a_nodata none {flags}"), METRES, 1.0);
    }
    gdal.check("a.bil", "-a_nodata none -mask mask,1 -of EHdr", METRES, 1.0);
}

#[test]
fn units_are_found_wherever_each_format_keeps_them() {
    let Some(gdal) = Gdal::new() else { return };
    let degrees = "-a_ullr 7 45.0095 7.037 44.9905";
    // A thousandth of a degree at 45°, on WGS 84 and on the Moon.
    let (earth, moon) = (DVec2::new(78.847, 111.132), DVec2::new(0.5_f64.sqrt(), 1.0) * 1737.4 * 1_f64.to_radians());
    let formats = [
        ("a.tif", ""),
        ("a.tif", "-co GEOTIFF_KEYS_FLAVOR=ESRI_PE"),
        ("a.tif", "-co GEOTIFF_VERSION=1.1"),
        ("a.tif", "-co PROFILE=BASELINE -co TFW=YES"),
        ("a.asc", "-of AAIGrid"),
        ("a.bil", "-of EHdr -ot Int16"),
        ("a.flt", "-of EHdr -ot Float32"),
        ("a.img", "-of ENVI -ot Float64"),
    ];
    for (name, format) in formats {
        let check = |system: &str, cell, unit| gdal.check(name, &format!("{format} -a_srs {system}"), cell, unit);
        assert_eq!(check("EPSG:32632", METRES, 1.0), "", "{name} {format}");
        assert_says(&check("EPSG:2263", METRES * US_FOOT, US_FOOT), "option `height_unit`");
        check("EPSG:2222", METRES * 0.3048, 0.3048);
        check(&format!("EPSG:4326 {degrees}"), earth, 1.0);
        check(&format!("+proj=longlat_+R=1737400 {degrees}"), moon, 1.0);
        for mercator in ["EPSG:3857", "EPSG:3395", "ESRI:102100"] {
            assert_says(&check(mercator, METRES, 1.0), "Mercator");
        }
        assert_says(&gdal.check(name, &format!("{format} {degrees}"), earth, 1.0), "option `map_unit`");
        if name.ends_with("tif") && !format.contains("ESRI") || name.ends_with("asc") {
            check("EPSG:6539+6360", METRES * US_FOOT, US_FOOT);
            check("EPSG:6539+5703", METRES * US_FOOT, 1.0);
            check("EPSG:26919+5715", METRES, -1.0);
            check("EPSG:26918+8228", METRES, 0.3048);
        }
        gdal.check(name, &format!("{format} -a_scale 0.25"), METRES, 0.25);
    }
}

#[test]
fn pictures_are_placed_by_their_sidecars() {
    let Some(gdal) = Gdal::new() else { return };
    for (name, format) in [("a.png", "PNG"), ("a.bmp", "BMP")] {
        gdal.check(name, &format!("-of {format} -ot Byte -co WORLDFILE=YES"), METRES, 100.0 / 255.0);
    }
    let field = gdal.read("a.jpg", "-ot Byte -co QUALITY=100 -co WORLDFILE=YES -a_nodata none").field;
    assert_eq!((field.origin(), field.cell_size()), (DVec2::new(5001.5, -7055.5), METRES));
    let errors =
        field.samples().iter().enumerate().map(|(index, found)| found * 2.55 - value(index).unwrap_or(NO_DATA) as f32);
    assert!(errors.into_iter().all(|error| error.abs() < 2.5));
}

#[test]
fn a_scale_and_an_offset_are_applied_wherever_gdal_keeps_them() {
    let Some(gdal) = Gdal::new() else { return };
    for (name, format, scale) in [
        ("a.tif", "-ot Int16 -a_srs EPSG:25832+7837", 0.1),
        ("a.tif", "-ot Int16 -a_srs EPSG:25832+7837 -co GEOTIFF_VERSION=1.0", 0.1),
        ("a.tif", "-ot Int16 -a_srs EPSG:4326+5773 -a_ullr 7 45 8 44 -mo AREA_OR_POINT=Point", 0.1),
        ("a.tif", "-ot Int16 -a_srs EPSG:25832", 0.1),
        ("a.png", "-ot UInt16", 1.0),
    ] {
        let field = gdal.read(name, &format!("{format} -a_scale {scale} -a_offset 200")).field;
        for (index, &found) in field.samples().iter().enumerate() {
            let is_right = |value| (found - (200.0 + scale * value as f32)).abs() < 1e-4;
            assert!(value(index).map_or(found.is_nan(), is_right), "{format}: sample {index} is {found}");
        }
    }
}

#[test]
fn tiles_are_joined_only_in_one_coordinate_system() {
    let Some(gdal) = Gdal::new() else { return };
    let formats = [("tif", "GTiff"), ("asc", "AAIGrid"), ("img", "ENVI")];
    let join = |tiles: [((&str, &str), &str); 2]| {
        let folder = Folder::new();
        for (west, ((extension, format), system)) in [5000, 5111].into_iter().zip(tiles) {
            let system = if system.is_empty() { String::new() } else { format!("-a_srs {system}") };
            let flags = format!("-of {format} {system} -a_ullr {west} 7057 {} 7000", west + 111);
            gdal.write(&folder.path(&format!("{west}.{extension}")), &flags);
        }
        HeightField::read(folder.path(""), &ImportOptions::default()).map_err(|error| error.to_string())
    };
    let own = |meridian| format!("+proj=tmerc_+lon_0={meridian}_+x_0=40000_+ellps=GRS80");
    let (nine, ten) = (own(9), own(10));
    for (first, second) in formats.into_iter().flat_map(|format| [(format, format), (formats[0], format)]).skip(1) {
        for (system, others) in [("EPSG:32632", &["EPSG:32633", "EPSG:32732"][..]), (&nine, &[&ten])] {
            let Import { field, notes, .. } = join([(first, system), (second, system)]).unwrap();
            assert_eq!((field.columns(), notes), (2 * SIZE[0], Vec::new()), "{first:?} {second:?} {system}");
            for other in others {
                assert_says(&join([(first, system), (second, other)]).unwrap_err(), "its coordinate system is not");
            }
        }
    }
    let [tiff, ascii, _] = formats;
    assert_says(&join([(tiff, "EPSG:25832+7837"), (tiff, "EPSG:25832+5773")]).unwrap_err(), "vertical system");
    assert_says(&join([(tiff, "EPSG:25832"), (ascii, "")]).unwrap().notes.concat(), "has the coordinate system of");
}

#[test]
fn mercators_cells_have_their_size_on_the_ground() {
    let Some(gdal) = Gdal::new() else { return };
    let degrees = gdal.0.path("degrees.tif");
    // Cells of about 56 m each way, at 60° south.
    gdal.write(&degrees, "-a_srs EPSG:4326 -a_ullr 110 -60 110.037 -60.0095");
    let expected = HeightField::read(&degrees, &ImportOptions::default()).unwrap().field.width();
    let systems = ["EPSG:3857", "EPSG:3994", "EPSG:3001", "+proj=merc +lat_ts=-50 +y_0=5e6 +datum=WGS84"];
    for (system, extension) in systems.into_iter().flat_map(|system| [(system, "tif"), (system, "img")]) {
        let (folder, format) = (Folder::new(), if extension == "tif" { "GTiff" } else { "ENVI" });
        let path = folder.path(&format!("a.{extension}"));
        let mut warp = Command::new("gdalwarp");
        warp.args(["-q", "-of", format, "-ts", "37", "19", "-t_srs", system]).args([&degrees, &path]);
        assert!(warp.status().unwrap().success());
        let field = HeightField::read(&path, &ImportOptions::default()).unwrap().field;
        assert!((field.width() / expected - 1.0).abs().max_element() < 0.007, "{system} {format}: {field:?}");
        let kept =
            HeightField::read(&path, &options(|options| options.map_unit = Some(MapUnit::Metres))).unwrap().field;
        assert!(kept.width().x > 1.25 * expected.x && kept.origin() != DVec2::ZERO, "{system} {format}");
    }
}

/// What GDAL says of a raster: its system as PROJ's keys, and the origin and the size of its pixels.
fn placed_by_gdal(path: &Path) -> (String, Vec<f64>) {
    let text = String::from_utf8(Command::new("gdalinfo").arg("-proj4").arg(path).output().unwrap().stdout).unwrap();
    let line = |start: &str| text.lines().find_map(|line| line.strip_prefix(start)).unwrap_or_default();
    let numbers = [line("Origin = "), line("Pixel Size = ")].map(|pair| pair.trim_matches(['(', ')']).split(','));
    (line("'+proj").into(), numbers.into_iter().flatten().map(|number| number.parse().unwrap()).collect())
}

#[test]
fn an_exported_geotiff_lies_where_gdal_puts_its_source() {
    let Some(gdal) = Gdal::new() else { return };
    let moon = "-a_srs +proj=stere_+lat_0=-90_+lon_0=30_+R=1737400_+units=m";
    for (name, flags, crs) in [
        ("utm.tif", "-a_srs EPSG:25832", Some("EPSG:25832")),
        ("points.tif", "-a_srs EPSG:25832 -mo AREA_OR_POINT=Point", Some("EPSG:25832")),
        ("feet.tif", "-a_srs EPSG:2263", Some("EPSG:2263")),
        ("degrees.tif", "-a_srs EPSG:4326 -a_ullr 179.98 -17 180.017 -17.019", Some("EPSG:4326")),
        ("mercator.tif", "-a_srs EPSG:3857 -a_ullr 1e6 8e6 1000370 7999810", Some("EPSG:3857")),
        ("moon.tif", moon, None),
        ("moon.asc", &format!("-of AAIGrid {moon}"), Some("PROJCS[")),
        ("utm.bil", "-of EHdr -a_srs EPSG:32719", Some("PROJCS[")),
        ("degrees.asc", "-of AAIGrid -a_srs EPSG:4326 -a_ullr 7 46 7.037 45.981", Some("GEOGCS[")),
    ] {
        let [source, export] = [name, &format!("{name}-out.tif")].map(|name| gdal.0.path(name));
        gdal.write(&source, flags);
        let terrain = Terrain::open(&source).unwrap();
        let [min, max] = terrain.extent();
        let cell = terrain.cell_size();
        let terrain = terrain.edited(&Edit::crater(max, 2.0, 1.0)).unwrap();
        let mut options = ExportOptions::new(min + cell * DVec2::new(4.1, 6.1), max);
        options.step = 2;
        assert_says(&terrain.export(&export, &options, |_| {}).unwrap().notes.concat(), "system of the map");

        let ((system, was), (exported_system, is)) = (placed_by_gdal(&source), placed_by_gdal(&export));
        assert!(!system.is_empty() && system == exported_system, "{name}: {system} became {exported_system}");
        let [corner, step] = [0, 2].map(|index| DVec2::from_slice(&was[index..]));
        let first = corner + step * DVec2::new(4.5, 6.5);
        let is_near = |found: DVec2, wanted: DVec2| ((found - wanted) / step).length() < 1e-6;
        assert!(
            is_near(DVec2::from_slice(&is), first - step) && is_near(DVec2::from_slice(&is[2..]), 2.0 * step),
            "{name}"
        );

        let map = terrain.georeference().unwrap();
        let place = min + cell * DVec2::new(4.0, 6.0);
        assert!(is_near(map.to_map(place), first) && map.from_map(first).distance(place) < 1e-6, "{name}");
        assert!(map.longitudes.is_none() || map.from_map(first - DVec2::X * 360.0).distance(place) < 1e-6, "{name}");
        assert_eq!(map.crs.as_deref().map(|own| &own[..crs.unwrap_or(own).len()]), crs, "{name}");
        let again = Terrain::open(&export).unwrap();
        let there = again.georeference().unwrap().from_map(first + 2.0 * step);
        let inside = place + 2.0 * cell;
        assert!((again.height(there.x, there.y).unwrap() - terrain.height(inside.x, inside.y).unwrap()).abs() < 1e-4);
    }
}
