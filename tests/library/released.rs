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

#[test]
#[cfg(feature = "formats")]
fn saved_paths_felled_trees_and_stamps_of_misread_maps_keep_their_revision() {
    let terrain = everground::Terrain::open(path("saved/stamped.toml")).unwrap();
    let revision = std::fs::read_to_string(path("saved/stamped.revision")).unwrap();
    assert_eq!(format!("{:016x}", terrain.revision()), revision.trim());
    assert_eq!(terrain.unmatched_edits(), 0);

    let mut recipe = everground::Opened::file(path("saved/stamped.toml")).unwrap().recipe;
    recipe = everground::Opened::recipe(recipe.to_string().parse().unwrap(), path("saved")).unwrap().recipe;
    assert_eq!(everground::Terrain::from_recipe(&recipe).unwrap().revision(), terrain.revision());
}

#[test]
#[cfg(feature = "formats")]
fn a_height_map_is_the_world_that_the_program_has_always_opened() {
    let revision = everground::Terrain::open(path("saved/land.tif")).unwrap().revision();
    assert_eq!(format!("{revision:016x}"), std::fs::read_to_string(path("saved/land.revision")).unwrap().trim());
}

#[test]
fn a_saved_rally_run_opens_with_its_world_and_ghost() {
    let run: everground::rally::Run = std::fs::read_to_string(path("saved/run.toml")).unwrap().parse().unwrap();
    let terrain = everground::Terrain::from_recipe(&run.recipe.parse().unwrap()).unwrap();
    assert_eq!(terrain.revision(), run.revision);
    assert_eq!(run.to_string().parse::<everground::rally::Run>().unwrap().splits, run.splits);
    assert!(run.splits.len() == 1 && run.ghost.len() > 50);
}

#[test]
fn a_saved_mainland_has_all_that_it_was_saved_with() {
    let world = recipe("saved/mainland.toml");
    assert_eq!((world.regions.len(), world.edits.len()), (3, 8));
    assert_eq!(everground::Terrain::from_recipe(&world).unwrap().unmatched_edits(), 0);
    assert_eq!(recipe("saved/mainland-preset.toml"), Recipe::preset("mainland", 7).unwrap());
}

#[test]
fn a_saved_buggy_and_its_drivers_open_and_drive_on() {
    use everground::{Autopilot, Buggy, Cruise, Terrain};

    let [buggy, autopilot, cruise] =
        ["buggy", "autopilot", "cruise"].map(|name| std::fs::read(path(&format!("saved/{name}.bin"))).unwrap());
    assert_eq!(Buggy::from_bytes(&buggy).unwrap().to_bytes(), buggy);
    assert_eq!(Autopilot::from_bytes(&autopilot).unwrap().target().to_array(), [5000.0, -3000.0]);

    // It was saved in the tenth second of a cruise.
    let terrain = Terrain::preset("mainland", 7).unwrap();
    let (mut buggy, mut cruise) = (Buggy::from_bytes(&buggy).unwrap(), Cruise::from_bytes(&cruise).unwrap());
    let start = buggy.position();
    assert!(buggy.velocity().length() > 5.0);
    (0..600).for_each(|_| buggy.step(&terrain, cruise.controls(&terrain, &buggy)));
    let end = buggy.position();
    assert!(end.distance(start) > 25.0 && terrain.nearest_road(end.x, end.z, 4.0).is_some());
}
