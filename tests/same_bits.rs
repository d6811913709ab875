//! Pinned hashes. They prove that answers are the same on every platform, not that they are right.
//!
//! It has no test harness and uses only the library, so that `.ci/same-bits` can build it for any
//! target. Its exit code is the number of the first row that differs.

use std::process::ExitCode;

use everground::glam::{DVec2, DVec3, I64Vec2};
use everground::rally::{Attempt, Command, Run, Stage, StageKey};
use everground::{Autopilot, Buggy, Edit, Fleet, HeightField, NoiseGenerator, Ray, Recipe, RouteSettings, Terrain};

/// Near the origin, negative and far away. These must never change: saved worlds depend on them.
const HEIGHTS: [(&str, [u64; 3]); 11] = [
    ("highlands", [0xc60d_794e_0430_2e87, 0xf154_d063_47d6_4545, 0x5050_f012_ddf8_eb74]),
    ("alpine", [0xb918_bde0_f34b_c039, 0xa861_d846_0de3_6e04, 0xf668_86a2_e97c_4388]),
    ("dunes", [0xa074_9207_beeb_820e, 0x9a7c_7695_2e90_9168, 0xa8b9_ea1e_963b_70ee]),
    ("canyons", [0x54a1_def7_ad1b_8adc, 0x8666_18ac_2833_0816, 0xa727_3004_def3_01cb]),
    ("islands", [0xf82e_d3c6_54e0_8c33, 0x0e37_1e00_5331_7c27, 0x3f49_7aae_bdfe_df6c]),
    ("fbm", [0x4504_f6b2_9f72_60aa, 0x40c8_fbb6_b783_b9c4, 0x7eb4_6e5c_9e75_5d05]),
    ("classic", [0x5d95_6940_7893_0269, 0x48b2_cac5_7b86_371d, 0x04d6_3c13_9d4f_1359]),
    ("continent", [0xfdb0_4c24_343e_dcc8, 0xe286_7351_148b_3201, 0x15af_f9c8_a65e_e426]),
    ("course", [0x2680_7a8b_58f3_2277, 0x1aca_744f_313f_1b0d, 0x7483_a899_1b9e_eac2]),
    ("lunar", [0x1cc6_f92e_b405_6b7e, 0x194e_0145_a4b2_1c3e, 0xed83_116d_4479_30b8]),
    ("mainland", [0x434f_78c6_16c7_5a5e, 0x5382_a50a_c170_e90f, 0x618e_ecdf_7ed5_cc13]),
];

/// Those of the first release, which some rows below run through.
const FIRST_PRESETS: usize = 7;

macro_rules! released {
    ($($name:literal => $hash:literal,)*) => {
        [$(($name, include_str!(concat!("released/recipes/", $name, ".toml")), $hash)),*]
    };
}

/// Every layer kind, key, gate and default. These must never change either.
const RECIPES: [(&str, &str, u64); 9] = released! {
    "damping" => 0xb65e_53ca_e76a_cafb,
    "defaults" => 0xa19d_7430_4912_e55b,
    "extremes" => 0x2b61_5b35_caa0_a732,
    "generators" => 0x16a8_8424_6c71_e379,
    "geography" => 0x141f_7754_107f_6879,
    "keys" => 0xf20e_c017_3116_5605,
    "lone-noise" => 0xaa27_e227_d74e_90f9,
    "repeats" => 0x6c8d_35ee_3de7_77ea,
    "robots" => 0x29ba_6466_26d5_31a3,
};

const PLACES: [DVec2; 3] = [DVec2::new(3.0, 5.0), DVec2::new(-71_234.5, -9_876.25), DVec2::new(4.0e11, -3.0e11)];
const SEED: u64 = 0x0123_4567_89ab_cdef;

/// A name, the work, and its hash.
type Row = (&'static str, fn(&mut Hash), u64);

const OTHERS: [Row; 17] = [
    // These nine must never change either.
    ("noise crate generators", generators, 0x7699_2b95_cbca_64cc),
    ("surfaces and props", scenery, 0x9bfc_3b44_42ae_0d79),
    ("the first presets' props and their ids", props, 0xb201_75e4_d434_a8ea),
    ("edits", edits, 0x0539_51f7_d31b_0436),
    ("rivers, roads, biomes and their props", geography, 0xdb76_f100_aa0f_7f72),
    ("every preset in two tiers", tiers, 0x28d9_975e_42e8_5f62),
    ("drained land with regions", drainage, 0x8fe5_b9b4_ee8e_1095),
    ("structures and villages", structures, 0x8bb8_5a35_9b4e_0008),
    ("a saved world of format version 3", saved_world, 0x2287_96a1_16da_4ab7),
    ("props on edited ground", edited_props, 0x6f5a_532c_344a_3cec),
    ("rays on the first presets", |hash| rays(hash, &HEIGHTS[..FIRST_PRESETS]), 0xcd05_2f8b_87e4_851a),
    ("rays on the later presets", |hash| rays(hash, &HEIGHTS[FIRST_PRESETS..10]), 0xecf0_2fb4_c798_d6ac),
    ("closest points and contacts", proximity, 0x1355_6cda_87d6_ac8e),
    ("a route, its road and rays among props", route, 0xce61_1395_47af_1491),
    ("a recorded stage", stage, 0x6a72_72ae_3bd6_d60c),
    ("a long drive", drive, 0x275c_7190_e3eb_68e8),
    ("a fleet that collides, as bytes", fleet, 0xf630_adaa_15e8_59c9),
];

/// Windows gives a main thread 1 MB of stack, and an unoptimised build must fit in half of that.
const STACK_BYTES: usize = 512 << 10;

fn main() -> ExitCode {
    // WebAssembly has no threads.
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check);
    thread.map_or_else(|_| check(), |thread| thread.join().unwrap())
}

fn check() -> ExitCode {
    let heights = HEIGHTS.iter().flat_map(|&(name, pinned)| {
        PLACES.into_iter().zip(pinned).map(move |(place, pinned)| {
            // Ground with finer cells ends sooner.
            let terrain = preset(name);
            let place = place * terrain.cell_size().min_element().min(1.0);
            (format!("{name} at {place}"), Hash::of(|hash| heights(hash, &terrain, place)), pinned)
        })
    });
    let recipes = RECIPES.iter().map(|&(name, text, pinned)| {
        let terrain = Terrain::from_recipe(&text.parse().unwrap()).unwrap();
        let hash = Hash::of(|hash| PLACES.into_iter().for_each(|place| self::heights(hash, &terrain, place)));
        (format!("{name}.toml"), hash, pinned)
    });
    let others = OTHERS.iter().map(|&(name, work, pinned)| (name.to_string(), Hash::of(work), pinned));
    let mut first_wrong = None;
    for (row, (name, found, pinned)) in (1..).zip(heights.chain(others).chain(recipes)) {
        if found != pinned {
            eprintln!("row {row}, {name}: the hash is {found:#018x}, not {pinned:#018x}");
            first_wrong.get_or_insert(row);
        }
    }
    assert!(Recipe::PRESETS.iter().eq(HEIGHTS.iter().map(|row| &row.0)), "every preset needs a row");
    first_wrong.map_or(ExitCode::SUCCESS, ExitCode::from)
}

/// FNV-1a.
struct Hash(u64);

impl Hash {
    fn of(work: impl FnOnce(&mut Self)) -> u64 {
        let mut hash = Self(0xcbf2_9ce4_8422_2325);
        work(&mut hash);
        hash.0
    }

    fn add(&mut self, numbers: impl IntoIterator<Item = f64>) {
        let bytes = numbers.into_iter().flat_map(f64::to_le_bytes);
        self.0 = bytes.fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn add_vectors(&mut self, vectors: &[DVec3]) {
        self.add(vectors.iter().flat_map(DVec3::to_array));
    }
}

fn preset(name: &str) -> Terrain {
    Terrain::preset(name, SEED).unwrap()
}

/// Points all over the square that reaches `reach` metres from `centre`, by exact arithmetic.
fn spread(centre: DVec2, reach: f64, count: u32) -> impl Iterator<Item = DVec2> {
    let share = |k: u32, step: u32| f64::from(k.wrapping_mul(step) as i32) / f64::from(i32::MAX);
    (0..count).map(move |k| centre + DVec2::new(share(k, 3_242_174_889), share(k, 2_447_445_413)) * reach)
}

fn above(terrain: &Terrain, point: DVec2, metres: f64) -> DVec3 {
    DVec3::new(point.x, terrain.height(point.x, point.y).unwrap() + metres, point.y)
}

/// By every path: singly, in a scattered batch, in two scans and on a grid.
fn heights(hash: &mut Hash, terrain: &Terrain, place: DVec2) {
    hash.add(spread(place, 3e4, 200).map(|point| terrain.height(point.x, point.y).unwrap()));
    for reach in [5e4, 6.0, 0.7] {
        let mut out = [0.0; 250];
        terrain.heights(&spread(place, reach, 250).collect::<Vec<_>>(), &mut out);
        hash.add(out);
    }
    let mut out = [0.0; 21 * 21];
    terrain.fill_grid((place / terrain.cell_size()).as_i64vec2() - I64Vec2::splat(10), 21, &mut out);
    hash.add(out.map(f64::from));
}

fn tiers(hash: &mut Hash) {
    for (index, name) in Recipe::PRESETS[..10].iter().enumerate() {
        let mut recipe = Recipe::preset(name, SEED).unwrap();
        recipe.lattice = Some(4 << (index % 4));
        heights(hash, &Terrain::from_recipe(&recipe).unwrap(), PLACES[index % 3] * recipe.cell_size.min(1.0));
    }
}

fn drainage(hash: &mut Hash) {
    rays(hash, &HEIGHTS[10..]);
    let mut recipe: Recipe = include_str!("released/recipes/regions.toml").parse().unwrap();
    recipe.seed = SEED;
    let terrain = Terrain::from_recipe(&recipe).unwrap();
    for place in spread(DVec2::new(0.0, -1e4), 3e4, 6) {
        let road = terrain.nearest_road(place.x, place.y, 2e4).unwrap().point;
        for point in spread(DVec2::new(road.x, road.z), 150.0, 150) {
            hash.add(terrain.height(point.x, point.y).into_iter().chain(terrain.water_level(point.x, point.y)));
            hash.add(terrain.biome(point.x, point.y).unwrap().bytes().map(f64::from));
        }
        hash.add(terrain.props_in(place, place + 40.0).unwrap().map(|prop| prop.position.y));
    }
}

fn structures(hash: &mut Hash) {
    let (mainland, built) = (preset("mainland"), include_str!("released/structures.toml").parse().unwrap());
    let village = mainland.nearest_village(PLACES[2].x, PLACES[2].y, 1e5).unwrap();
    hash.add(village.name.bytes().map(f64::from));
    add_structures(hash, &mainland, DVec2::new(village.centre.x, village.centre.z));
    add_structures(hash, &Terrain::from_recipe(&built).unwrap(), DVec2::ZERO);
}

fn add_structures(hash: &mut Hash, terrain: &Terrain, centre: DVec2) {
    for structure in terrain.structures_in(centre - 600.0, centre + 600.0).unwrap() {
        hash.add(structure.id.to_string().bytes().map(f64::from));
        hash.add_vectors(&[structure.position, structure.size]);
        structure.solids().iter().for_each(|solid| hash.add_vectors(&solid.bounds()));
    }
    hash.add(terrain.revision().to_le_bytes().map(f64::from));
}

/// Its drainage, bridges and village are off their defaults, and it has regions, rocks, and edits round that village.
fn saved_world(hash: &mut Hash) {
    let terrain = Terrain::from_recipe(&include_str!("released/saved/mainland.toml").parse().unwrap()).unwrap();
    let village = terrain.nearest_village(0.0, 0.0, 2e4).unwrap();
    let centre = DVec2::new(village.centre.x, village.centre.z);
    hash.add(village.name.bytes().map(f64::from));
    add_structures(hash, &terrain, centre);
    for point in spread(centre, 300.0, 400).chain(spread(DVec2::ZERO, 4e4, 30)) {
        hash.add(terrain.height(point.x, point.y));
    }
    add_props(hash, &terrain, centre + 900.0, 12.0);
    for solid in terrain.solids_in(centre + 890.0, centre + 910.0).unwrap() {
        hash.add_vectors(&solid.bounds());
    }
}

fn generators(hash: &mut Hash) {
    for generator in NoiseGenerator::ALL {
        let recipe = format!("version = 1\n[[layer]]\nkind = 'noise_crate'\ngenerator = '{generator}'");
        heights(hash, &Terrain::from_recipe(&recipe.parse().unwrap()).unwrap(), PLACES[1]);
    }
}

fn rays(hash: &mut Hash, presets: &[(&str, [u64; 3])]) {
    for (&(name, _), place) in presets.iter().zip(PLACES.into_iter().cycle()) {
        let terrain = preset(name);
        let place = place * terrain.cell_size().min_element().min(1.0);
        for (point, heading) in spread(place, 2e4, 24).zip(spread(DVec2::ZERO, 1.0, 25).skip(1)) {
            let ray = Ray::new(above(&terrain, point, 12.0), DVec3::new(heading.x, -0.15, heading.y), 400.0).unwrap();
            let hit = terrain.cast_ray(&ray);
            hash.add([hit.map_or(-1.0, |hit| hit.distance)]);
            hit.inspect(|hit| hash.add_vectors(&[hit.point, hit.normal]));
        }
    }
}

fn proximity(hash: &mut Hash) {
    let terrain = preset("alpine");
    for point in PLACES.into_iter().flat_map(|place| spread(place, 2e4, 20)).map(|point| above(&terrain, point, 0.7)) {
        hash.add_vectors(&[terrain.closest_point(point, 3.0).unwrap().unwrap().point]);
        for contact in terrain.capsule_contacts(point, point + DVec3::X, 1.0).unwrap() {
            hash.add_vectors(&[contact.point, contact.normal * contact.depth]);
        }
    }
}

fn scenery(hash: &mut Hash) {
    let terrain = preset("highlands");
    for point in PLACES.into_iter().flat_map(|place| spread(place, 2e4, 20)) {
        hash.add(terrain.surface(point.x, point.y).unwrap().name().bytes().map(f64::from));
        for prop in terrain.props_in(point, point + 25.0).unwrap() {
            hash.add_vectors(&[prop.position, DVec3::new(prop.height, prop.turn, prop.variety)]);
        }
    }
}

fn add_props(hash: &mut Hash, terrain: &Terrain, centre: DVec2, reach: f64) {
    for prop in terrain.props_in(centre - reach, centre + reach).unwrap() {
        hash.add(format!("{} {}", prop.kind, prop.id).bytes().map(f64::from));
        hash.add_vectors(&[prop.position, DVec3::new(prop.height, prop.turn, prop.variety)]);
    }
}

fn props(hash: &mut Hash) {
    for terrain in HEIGHTS[..FIRST_PRESETS].iter().map(|(name, _)| preset(name)) {
        spread(PLACES[2], 2e4, 12).for_each(|point| add_props(hash, &terrain, point, 25.0));
    }
}

/// Around roads, which pass by rivers.
fn geography(hash: &mut Hash) {
    let terrain = preset("continent");
    for place in PLACES.into_iter().flat_map(|place| spread(place, 1e5, 8)) {
        let road = terrain.nearest_road(place.x, place.y, f64::INFINITY).unwrap();
        hash.add_vectors(&[road.point, road.direction.extend(0.0)]);
        let road = DVec2::new(road.point.x, road.point.z);
        add_props(hash, &terrain, road, 30.0);
        for DVec2 { x, y: z } in spread(road, 12.0, 10).chain(spread(road, 400.0, 150)) {
            hash.add([terrain.biome(x, z), terrain.material(x, z)].map(Option::unwrap).concat().bytes().map(f64::from));
            hash.add(terrain.height(x, z).into_iter().chain(terrain.water_level(x, z)));
            hash.add(terrain.water_flow(x, z).iter().flat_map(DVec2::to_array));
        }
    }
    hash.add(terrain.revision().to_le_bytes().map(f64::from));
}

fn edited() -> Terrain {
    let mut recipe: Recipe = include_str!("released/edits.toml").parse().unwrap();
    let map = HeightField::new(
        (0..48_u8).map(|k| (k % 8 + k % 5).into()).collect(),
        8,
        6,
        DVec2::ZERO,
        DVec2::new(35.0, 30.0),
    )
    .unwrap();
    for stamp in recipe.edits.iter_mut().filter(|edit| edit.missing_map().is_some()) {
        *stamp = stamp.with_map(map.clone()).unwrap();
    }
    Terrain::from_recipe(&recipe).unwrap()
}

fn edited_props(hash: &mut Hash) {
    add_props(hash, &edited(), DVec2::ZERO, 55.0);
}

fn edits(hash: &mut Hash) {
    let terrain = edited();
    let mut heights = vec![0.0; 150 * 150];
    terrain.fill_grid(I64Vec2::splat(-75), 150, &mut heights);
    hash.add(heights.into_iter().map(|height| if height.is_nan() { f64::MAX } else { height.into() }));
    hash.add(
        spread(DVec2::ZERO, 50.0, 2000)
            .map(|at| terrain.surface(at.x, at.y).map_or(-1.0, |surface| (surface as u8).into())),
    );
    hash.add(terrain.revision().to_le_bytes().map(f64::from));
}

fn route(hash: &mut Hash) {
    for terrain in ["continent", "mainland"].map(preset) {
        let starts = terrain.road_starts(0.0, 0.0, 3, 900.0).unwrap();
        hash.add_vectors(&terrain.road_route(DVec2::ZERO, DVec2::new(starts[2].point.x, starts[2].point.z)).unwrap());
    }
    let plain = preset("highlands");
    let [from, to] = [0.0, 400.0].map(|x| Buggy::find_start(&plain, PLACES[2].x + x, PLACES[2].y).unwrap());
    let route = plain.plan_road(from, to, &RouteSettings::default()).unwrap();
    assert!(route.len() > 20);
    hash.add_vectors(&route);
    let terrain = plain.edited(&Edit::road(&route, 6.0).clearing_props()).unwrap();
    for (point, heading) in route.iter().zip(spread(DVec2::ZERO, 1.0, 60).skip(1)) {
        let ray = Ray::new(point + DVec3::Y * 2.0, DVec3::new(heading.x, 0.0, heading.y), 300.0).unwrap();
        terrain.cast_ray_with_props(&ray).inspect(|impact| hash.add_vectors(&[impact.point, impact.normal]));
    }
}

/// Three minutes on autopilot, in which one wrong bit would grow into another route.
fn drive(hash: &mut Hash) {
    let terrain = preset("highlands");
    let start = Buggy::find_start(&terrain, PLACES[2].x, PLACES[2].y).unwrap();
    let (mut buggy, mut autopilot) = (Buggy::spawn(&terrain, start.x, start.y).unwrap(), Autopilot::new(DVec2::ZERO));
    for _ in 0..(180.0 / Buggy::STEP) as u32 {
        let controls = autopilot.controls(&terrain, &buggy);
        buggy.step(&terrain, controls);
        if buggy.is_stranded() {
            buggy.recover(&terrain);
        }
        hash.add_vectors(&[buggy.position(), buggy.velocity(), buggy.angular_velocity()]);
    }
    assert!(buggy.distance() > 1000.0, "the buggy drove only {} m", buggy.distance());
}

/// They start too close and too fast to keep their distance.
fn fleet(hash: &mut Hash) {
    let (terrain, mut fleet) = (preset("highlands"), Fleet::new());
    let centre = Buggy::find_start(&terrain, PLACES[2].x, PLACES[2].y).unwrap();
    for place in spread(centre, 12.0, 8) {
        let mut buggy = Buggy::spawn(&terrain, place.x, place.y).unwrap();
        buggy.set_velocity(DVec3::new(centre.x - place.x, 0.0, centre.y - place.y) * 3.0);
        fleet.push(Buggy::from_bytes(&buggy.to_bytes()).unwrap(), Autopilot::new(DVec2::ZERO));
    }
    (0..900).for_each(|_| fleet.step(&terrain));
    hash.add(fleet.buggies().iter().flat_map(Buggy::to_bytes).map(f64::from));
}

/// Driven on autopilot, saved, read and replayed. The hash is of the whole file, less its version and its recipe's text.
fn stage(hash: &mut Hash) {
    let (recipe, terrain) = (Recipe::preset("continent", SEED).unwrap(), preset("continent"));
    let key = StageKey { seed: 3, checkpoints: 4, near: Some(PLACES[2]) };
    let (mut attempt, mut autopilot) = (Attempt::new(Stage::new(&terrain, key).unwrap()), Autopilot::new(DVec2::ZERO));
    while let Some(checkpoint) = attempt.next_checkpoint().filter(|_| !attempt.is_out_of_time()) {
        autopilot.set_target(DVec2::new(checkpoint.x, checkpoint.z));
        let controls = autopilot.controls(&terrain, &attempt.buggy);
        attempt.step(&terrain, Command::new(controls, false));
    }
    let run: Run = attempt.run(&recipe, &terrain).unwrap().to_string().parse().unwrap();
    assert_eq!(run.replay(&terrain).unwrap().splits, attempt.splits);
    hash.add(Run { version: String::new(), recipe: String::new(), ..run }.to_string().bytes().map(f64::from));
}
