//! Stages, and runs of them as files.

use everground::glam::{DVec2, Vec3Swizzles};
use everground::rally::{Attempt, Command, Run, Stage, StageKey};
use everground::{Autopilot, Recipe, Terrain};
use rayon::prelude::*;

use crate::common::{assert_mentions, preset, unit_field};

fn drive(recipe: &Recipe, key: StageKey) -> Option<Run> {
    let terrain = Terrain::from_recipe(recipe).unwrap();
    let (mut attempt, mut autopilot) = (Attempt::new(Stage::new(&terrain, key).unwrap()), Autopilot::new(DVec2::ZERO));
    while let Some(checkpoint) =
        attempt.next_checkpoint().filter(|_| attempt.time.seconds() < 120.0 * f64::from(key.checkpoints))
    {
        autopilot.set_target(checkpoint.xz());
        let controls = autopilot.controls(&terrain, &attempt.buggy);
        attempt.step(&terrain, Command::new(controls, attempt.time.0 == 500));
    }
    attempt.run(recipe, &terrain)
}

#[test]
fn stages_go_on_and_off_the_road_and_can_be_finished() {
    let worlds = ["continent"; 6].into_iter().chain(["highlands", "canyons", "islands", "dunes"]);
    worlds.zip(0..).collect::<Vec<_>>().into_par_iter().for_each(|(name, seed)| {
        let (terrain, key) = (preset(name, 1), StageKey { seed, checkpoints: 6, near: None });
        let checkpoints = Stage::new(&terrain, key).unwrap().checkpoints;
        let on_road = checkpoints.iter().filter(|at| terrain.nearest_road(at.x, at.z, 1.0).is_some()).count();
        assert!(name != "continent" || (2..6).contains(&on_road), "{on_road} on the road in stage {seed}");
        assert_ne!(checkpoints, Stage::new(&terrain, StageKey { seed: seed + 1, ..key }).unwrap().checkpoints);
        assert!(drive(&Recipe::preset(name, 1).unwrap(), key).is_some(), "stage {seed} of {name} was not finished");
    });
    let field = unit_field(200, |_, _| 0.0);
    let stage = Stage::new(&field, StageKey { seed: 1, checkpoints: 30, near: None }).unwrap();
    assert!(stage.checkpoints.iter().all(|at| field.height(at.x, at.z).is_some()));
}

#[test]
fn a_saved_run_replays_to_its_time_and_a_changed_one_does_not() {
    let key = StageKey { seed: u64::MAX, checkpoints: 3, near: Some(DVec2::new(1e11, -0.1)) };
    let run = drive(&Recipe::preset("continent", 2).unwrap(), key).unwrap();
    let text = run.to_string();
    for text in [text.clone(), format!("\u{feff}later = 1\r\n{}", text.replace('\n', "\r\n"))] {
        assert_eq!(text.parse::<Run>().unwrap(), run);
    }
    let terrain = Terrain::from_recipe(&run.recipe.parse().unwrap()).unwrap();
    assert_eq!((run.replay(&terrain).unwrap(), terrain.revision()), (run.splits.clone(), run.revision));

    let stage = Stage::new(&terrain, key).unwrap();
    for (split, checkpoint) in run.splits.iter().zip(&stage.checkpoints).take(2) {
        let ghost = run.ghost_at(split.seconds(), stage.buggy.pose()).unwrap();
        assert!((ghost.position.xz().distance(checkpoint.xz()) - Stage::GATE_RADIUS).abs() < 0.4);
    }
    let mut changed = run.clone();
    changed.commands[0].0 += 60;
    assert_ne!(changed.replay(&terrain).unwrap(), run.splits);

    for (from, to, parts) in [
        ("stage =", "stag =", &["`stage`"][..]),
        ("checkpoints = 3", "checkpoints = 4", &["line", "a time for each checkpoint"]),
        ("checkpoints = 3", "checkpoints = 1000000", &["line", "checkpoints", "100"]),
        ("controls = '''\n", "controls = '''\n1 200 0 0 0 0\n", &["row 1 of controls", "-100 to 100"]),
        ("controls = '''\n", "controls = '''\n1e30 1 0 0 0 0\n", &["number of steps"]),
        ("ghost = '''\n", "ghost = '''\nnan 0 0 0 0 0 1\n", &["row 1 of ghost"]),
    ] {
        assert_mentions(text.replace(from, to).parse::<Run>().unwrap_err(), parts);
    }
}
