//! Files that a release saved open whole.

use std::path::{Path, PathBuf};

use everground::Recipe;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

fn recipe(name: &str) -> Recipe {
    std::fs::read_to_string(path(name)).unwrap().parse().unwrap()
}

#[test]
fn saved_recipes_are_the_worlds_that_they_were_saved_from() {
    assert_eq!(recipe("saved/canyons.toml"), Recipe::preset("canyons", u64::MAX).unwrap());
    assert_eq!(recipe("saved/keys.toml"), recipe("recipes/keys.toml"));

    let mut world = recipe("saved/world.toml");
    assert_eq!(std::mem::take(&mut world.edits).len(), 6);
    assert_eq!(world, Recipe::preset("continent", 1).unwrap());
    for name in ["course", "lunar"] {
        assert_eq!(recipe(&format!("saved/{name}.toml")), Recipe::preset(name, 7).unwrap());
    }
}

#[test]
#[cfg(feature = "formats")]
fn saved_exports_keep_their_place_heights_and_holes() {
    use everground::glam::DVec2;
    use everground::{HeightField, Import, ImportOptions};

    for (extension, tolerance) in [("png", 3e-4), ("r16", 3e-4), ("r32", 0.0), ("exr", 0.0), ("tif", 0.0), ("asc", 0.0)]
    {
        let Import { field, notes, .. } =
            HeightField::read(path(&format!("saved/land.{extension}")), &ImportOptions::default()).unwrap();
        // An ASCII grid has no way to name its unit.
        assert!(notes.len() == usize::from(extension == "asc"), "{extension}: {notes:?}");
        let place = [DVec2::new(-1000.0, -2009.0), DVec2::new(2.0, 3.0)];
        assert_eq!((field.columns(), field.rows(), [field.origin(), field.cell_size()]), (5, 4, place), "{extension}");
        for (index, &height) in field.samples().iter().enumerate() {
            let expected = (index % 5) as f32 + 10.25 * (index / 5) as f32 - 7.0;
            assert!(
                if index == 8 { height.is_nan() } else { (height - expected).abs() <= tolerance },
                "{extension}: {height}"
            );
        }
    }
}
