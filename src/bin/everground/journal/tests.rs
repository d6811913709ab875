use everground::glam::DVec2;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use tempfile::{TempDir, tempdir};

use super::*;
use crate::recipe_file::Overrides;

fn crater(x: f64) -> Edit {
    Edit::crater(DVec2::new(x, 0.0), 3.0, 1.0)
}

fn world_with(edits: &[Edit]) -> World {
    let mut recipe = Recipe::default();
    recipe.edits = edits.into();
    World::new(recipe, None).unwrap()
}

/// A folder with a recipe's file, which only has to exist.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempdir().unwrap());
        File::create(folder.0.path().join("mine.toml")).unwrap();
        folder
    }

    /// As a window would, on a recipe with these edits.
    fn open(&self, saved: &[Edit]) -> (Journal, World, String) {
        self.open_world(world_with(saved), Overrides::default())
    }

    fn open_world(&self, mut world: World, overrides: Overrides) -> (Journal, World, String) {
        let file = RecipeFile::new(&self.0.path().join("mine.toml"), overrides);
        let mut journal = Journal::new(Some(&file), &world, ["fly", "--world", "my $(world)"].map(String::from).into());
        let messages = journal.restore(&mut world, self.0.path());
        (journal, world, messages.concat())
    }

    fn journal(&self) -> PathBuf {
        self.0.path().join("mine.toml.journal")
    }
}

#[test]
fn any_run_of_strokes_undos_and_settings_is_restored_however_often_the_window_dies() {
    let folder = Folder::new();
    let saved = [1.0, 2.0, 3.0].map(crater);
    let mut expected = world_with(&saved).recipe;
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..40 {
        let (mut journal, world, _) = folder.open(&saved);
        assert_eq!(world.recipe, expected);
        for _ in 0..random.gen_range(0..6) {
            match random.gen_range(0..5) {
                0 => expected.edits.truncate(random.gen_range(0..=expected.edits.len())),
                1 => expected.surface.clouds = random.gen_range(0.0..1.0),
                _ => expected.edits.push(crater(random.gen_range(-99.0..99.0))),
            }
            journal.record(&World::new(expected.clone(), None).unwrap()).unwrap();
        }
    }
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 2);
}

#[test]
fn two_windows_keep_their_own_edits_and_the_next_has_both() {
    let folder = Folder::new();
    let (mut first, ..) = folder.open(&[]);
    first.record(&world_with(&[crater(1.0)])).unwrap();
    let (mut second, world, _) = folder.open(&[]);
    assert!(world.recipe.edits.is_empty());
    second.record(&world_with(&[crater(2.0)])).unwrap();
    drop([first, second]);
    let edits = folder.open(&[]).1.recipe.edits;
    assert!(edits.len() == 2 && edits.contains(&crater(1.0)) && edits.contains(&crater(2.0)), "{edits:?}");
}

#[test]
fn a_recipe_that_has_changed_since_gets_each_edit_once() {
    for (saved, expected) in [(vec![9.0], vec![9.0, 2.0]), (vec![1.0, 2.0], vec![1.0, 2.0])] {
        let folder = Folder::new();
        folder.open(&[crater(1.0)]).0.record(&world_with(&[1.0, 2.0].map(crater))).unwrap();
        let [saved, expected] = [saved, expected].map(|places| Vec::from_iter(places.into_iter().map(crater)));
        assert_eq!(folder.open(&saved).1.recipe.edits, expected);
    }
}

#[test]
fn a_cut_line_is_dropped_and_a_damaged_journal_is_left_alone() {
    let folder = Folder::new();
    folder.open(&[]).0.record(&world_with(&[1.0, 2.0].map(crater))).unwrap();
    let text = std::fs::read_to_string(folder.journal()).unwrap();

    let damaged = text.replacen("crater", "creator", 1);
    std::fs::write(folder.journal(), &damaged).unwrap();
    let (_, world, message) = folder.open(&[]);
    assert!(world.recipe.edits.is_empty() && message.contains("stay there: line 5"), "{message}");
    assert_eq!(std::fs::read_to_string(folder.journal()).unwrap(), damaged);

    std::fs::write(folder.journal(), &text[..text.len() - 9]).unwrap();
    assert_eq!(folder.open(&[]).1.recipe.edits, [crater(1.0)]);
}

/// As format version 3 has it.
const SAVED: &str = include_str!("../../../../tests/released/saved/mine.toml.journal");

#[test]
fn a_journal_that_a_release_left_is_restored() {
    let folder = Folder::new();
    std::fs::write(folder.journal(), SAVED).unwrap();
    let recipe = folder.open(&[crater(1.0)]).1.recipe;
    assert_eq!((recipe.edits, recipe.seed), ([1.0, 2.0, 4.0].map(crater).into(), 7));
}

#[test]
fn a_mangled_journal_is_restored_or_left_as_it_is() {
    let rounds = std::env::var("EVERGROUND_FUZZ_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..rounds {
        let (folder, mut bytes) = (Folder::new(), SAVED.as_bytes().to_vec());
        for _ in 0..random.gen_range(1..4) {
            let at = random.gen_range(0..bytes.len());
            let new: [&[u8]; 7] = [b"", b"\n", b"9", b"-", b"\"", b"\xff", b"99999999999999999999"];
            bytes.splice(at..at + random.gen_range(0..2), new[random.gen_range(0..new.len())].iter().copied());
        }
        std::fs::write(folder.journal(), &bytes).unwrap();
        let (_journal, world, message) = folder.open(&[crater(1.0)]);
        let is_left = std::fs::read(folder.journal()).is_ok_and(|left| left == bytes);
        assert!(is_left || world.recipe.edits.len() > 1, "{message}: {}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn saving_leaves_no_journal() {
    let folder = Folder::new();
    let (mut journal, ..) = folder.open(&[]);
    let world = world_with(&[crater(1.0)]);
    journal.record(&world).unwrap();
    assert!(folder.journal().exists());
    journal.restart(&world.recipe, &world).unwrap();
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 1);
}

#[test]
fn the_panels_changes_are_merged_with_those_to_the_file() {
    let with = |seed: u64, clouds: f64| {
        let mut recipe = Recipe::default();
        recipe.seed = seed;
        recipe.surface.clouds = clouds;
        World::new(recipe, None).unwrap()
    };
    for (file, expected, is_replaced) in [(with(0, 1.0), with(7, 1.0), false), (with(9, 0.0), with(9, 0.0), true)] {
        let folder = Folder::new();
        folder.open_world(with(0, 0.0), Overrides::default()).0.record(&with(7, 0.0)).unwrap();
        let (_, world, message) = folder.open_world(file, Overrides::default());
        assert_eq!(world.recipe, expected.recipe);
        assert_eq!(message.ends_with("replace the panel's to: seed"), is_replaced, "{message}");
    }
}

#[test]
fn edits_on_other_ground_wait_with_the_command_that_restores_them() {
    let folder = Folder::new();
    let reseeded = || folder.open_world(world_with(&[]), Overrides { seed: Some(5), ..Default::default() });
    reseeded().0.record(&world_with(&[crater(1.0)])).unwrap();
    assert!(folder.open(&[]).1.recipe.edits.is_empty());
    assert!(waiting_in(folder.0.path()).concat().ends_with("restores them: everground fly --world 'my $(world)'"));
    assert_eq!(reseeded().1.recipe.edits, [crater(1.0)]);
}
