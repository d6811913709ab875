//! The program without a window.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use everground::{Recipe, Terrain};
use tempfile::tempdir;

use crate::support::{fails, gpu, program, read_png, skip, succeeds, text};

#[test]
fn a_shot_is_repeatable_and_has_the_size_asked_for() {
    let (Some(_), folder) = (gpu(), tempdir().unwrap()) else { return };
    let shot = |name: &str| {
        succeeds(&mut program(
            folder.path(),
            &format!("shot --at -1e11,-5.5 --size 160x90 --quality low --pitch -9 -o {name}"),
        ));
        read_png(folder.path().join(name))
    };
    let first = shot("first.png");
    assert_eq!(first.0, [160, 90]);
    assert_eq!(first, shot("second.png"));
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so_and_makes_a_shot_that_overwrites_nothing() {
    let (Some(_), folder) = (gpu(), tempdir().unwrap()) else { return };
    std::fs::write(folder.path().join("everground-shot.png"), "mine").unwrap();
    let said = succeeds(&mut program(folder.path(), "--world fbm"));
    assert!(said.contains("no display") && said.contains("Wrote everground-shot-2.png"), "{said}");
    assert_eq!(std::fs::read(folder.path().join("everground-shot.png")).unwrap(), b"mine");
    assert_eq!(read_png(folder.path().join("everground-shot-2.png")).0, [1280, 720]);
}

#[test]
fn with_no_arguments_it_opens_on_a_road_of_the_mainland_and_says_so() {
    let said = succeeds(program(tempdir().unwrap().path(), "").env("WGPU_BACKEND", "noop"));
    let place =
        said.lines().find_map(|line| line.strip_prefix("Opening --world mainland --seed 1 --at ")).expect(&said);
    let [x, z] = <[f64; 2]>::try_from(Vec::from_iter(place.split(',').map(|part| part.parse().unwrap()))).unwrap();
    assert_eq!(crate::common::preset("mainland", 1).surface(x, z), Some(everground::Surface::Asphalt));
}

#[test]
fn query_names_the_biome_the_material_and_the_water_where_a_world_has_them() {
    let said = succeeds(&mut program(tempdir().unwrap().path(), "query --world continent --at -3256,-759"));
    assert!(said.contains("triangle,biome,material,water_level\n") && said.contains(",alps,asphalt,\n"), "{said}");
}

#[test]
fn with_no_adapter_it_says_what_to_install_and_makes_a_map() {
    let folder = tempdir().unwrap();
    let said = succeeds(program(folder.path(), "--world fbm").env("WGPU_BACKEND", "noop"));
    assert!(said.contains("mesa-vulkan-drivers") && said.contains("Wrote everground-map.png"), "{said}");
    assert!(fails(program(folder.path(), "shot").env("WGPU_BACKEND", "noop")).contains("no graphics adapter"));
}

#[test]
fn a_printed_recipe_is_the_preset_and_draws_the_same_map() {
    let folder = tempdir().unwrap();
    let run = |arguments| succeeds(&mut program(folder.path(), arguments));
    assert_eq!(
        run("recipe --seed 18446744073709551615").parse::<Recipe>().unwrap(),
        Recipe::preset("highlands", u64::MAX).unwrap()
    );
    run("recipe --seed 9 --output mine.toml");
    run("map --size 64x48 --seed 9 -o preset.png");
    run("map --size 64x48 --world mine.toml -o file.png");
    assert_eq!(read_png(folder.path().join("preset.png")), read_png(folder.path().join("file.png")));
}

#[test]
fn bad_arguments_name_their_cause() {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("typo.toml"), "version = 1\n[[layer]]\nkind = 'noise'\noctavs = 3").unwrap();
    std::fs::write(folder.path().join("odd.r16"), [0; 12]).unwrap();
    std::fs::write(folder.path().join("cloud.las"), "LASF").unwrap();
    for (arguments, cause) in [
        ("map --world highlnads", "did you mean `highlands`"),
        ("map --world missing.toml", "missing.toml"),
        ("map --world typo.toml", "typo.toml: line 4: unknown key `octavs`; did you mean `octaves`?"),
        ("map --world odd.r16", "give its size with --raw-size"),
        ("map --world cloud.las", "cloud.las: it is no known kind of file; recipes are .toml, and height maps"),
        ("export --output -", "say --format"),
        ("map --at 1e300,0", "off the ground"),
        ("recipe --output typo.toml", "may hold your edits"),
        ("export --size 1 --output one.png", "at least 2"),
        ("map --at nan,0", "two numbers"),
        ("map --size 0x9", "from 1 to"),
        ("map --output nowhere/map.png", "folder does not exist"),
        ("map --output map.jpg", ".png"),
        ("shot --pitch 91", "from -90 to 90"),
    ] {
        let said = fails(&mut program(folder.path(), arguments));
        assert!(said.contains(cause), "{arguments}: {said}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn query_answers_each_row_and_leaves_no_ground_empty() {
    let (folder, terrain) = (tempdir().unwrap(), Terrain::new(4));
    std::fs::write(folder.path().join("points.csv"), "\u{feff}Plots\r\nz;x\r\n-2,5;1e11\r\n\r\n0;1e30\r\n").unwrap();
    let said = succeeds(&mut program(folder.path(), "query points.csv --seed 4"));
    let rows: Vec<Vec<_>> = said.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[1][2].parse().ok(), terrain.height(1e11, -2.5));
    assert_eq!(rows[1][6..], [terrain.surface(1e11, -2.5).unwrap().name(), "100000000000:-3:0"]);
    assert_eq!((rows.len(), &rows[2][2..]), (3, &[""; 6][..]));
}

#[test]
fn query_carries_other_columns_through_as_text_and_notes_its_choice() {
    let folder = tempdir().unwrap();
    std::fs::write(
        folder.path().join("p.csv"),
        "id;X;Y;Z;height;note\n#1;1;-2,5;3;7;\"a,\"\"b\"\"\"\nA3;4;5;6;8;=1+1\n",
    )
    .unwrap();
    let said = succeeds(&mut program(folder.path(), "query p.csv --keep-columns"));
    let starts = [
        "id,Y,input_height,note,x,z,height,",
        "#1,\"-2,5\",7,\"a,\"\"b\"\"\",1,3,",
        "A3,5,8,'=1+1,4,6,",
        "note: taking `Z`",
    ];
    assert!(
        said.lines().count() == 4 && said.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{said}"
    );
    assert!(
        said.contains("--z-column")
            && !succeeds(&mut program(folder.path(), "query p.csv --z-column Y")).contains("note:")
    );
}

#[test]
fn query_answers_a_row_before_the_next_is_sent() {
    let folder = tempdir().unwrap();
    let mut query = program(folder.path(), "query").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut questions, answers) = (query.stdin.take().unwrap(), BufReader::new(query.stdout.take().unwrap()));
    let mut answers = answers.lines().skip(1);
    for row in ["1,2", "3.125,4"] {
        writeln!(questions, "{row}").unwrap();
        assert!(answers.next().unwrap().unwrap().starts_with(row));
    }
    drop(questions);
    assert!(query.wait().unwrap().success());
}

#[test]
fn exports_warn_of_what_an_engine_would_get_wrong() {
    let folder = tempdir().unwrap();
    let run = |arguments: &str| succeeds(&mut program(folder.path(), arguments));
    let survey = "ncols 2\nnrows 2\nxllcenter 2600000\nyllcenter 1200000\ndx 2\ndy 3\n1 2\n3 4\n";
    std::fs::write(folder.path().join("s.asc"), survey).unwrap();
    assert!(run("export --world s.asc -o s.glb").contains("steps of 0.25 m; --at-origin"));
    assert!(!run("export --world s.asc --at-origin -o s.obj").contains("steps of"));
    assert!(std::fs::read_to_string(folder.path().join("s.obj")).unwrap().contains("v 2 4 3\n"));
    assert!(run("query --world s.asc --at 2600001,1200001").contains("minus that is on it"));
    assert!(run("export --world s.asc -o s.r16").contains("Terrain3D has one spacing"));
}

#[test]
fn exported_tiles_make_one_world_again() {
    let folder = tempdir().unwrap();
    let run = |arguments: &str| succeeds(&mut program(folder.path(), arguments));
    run("export --world fbm --at 0,0 --size 9x5 --tile 5 -o t.r32");
    let height = |world: &str| {
        run(&format!("query --world {world} --at 2.25,1.5")).lines().nth(1).unwrap().split(',').nth(2).map(String::from)
    };
    assert!([height("."), height("t_x0_y0.r32 --world t_x1_y0.r32")].iter().all(|found| *found == height("fbm")));
}

#[test]
fn a_shot_on_opengl_does_not_panic() {
    let folder = tempdir().unwrap();
    let output = program(folder.path(), "shot --world fbm --quality low --size 64x36 -o a.png")
        .env("WGPU_BACKEND", "gl")
        .output()
        .unwrap();
    match output.status.success() {
        true => assert_eq!(read_png(folder.path().join("a.png")).0, [64, 36]),
        false if text(&output).contains("no graphics adapter") => skip("there is no OpenGL driver"),
        false => panic!("{}", text(&output)),
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (folder, (reader, writer)) = (tempdir().unwrap(), std::io::pipe().unwrap());
    drop(reader);
    assert_eq!(succeeds(program(folder.path(), "query --at 1,2").stdout(writer)), "");
}

#[test]
fn an_export_is_a_world_with_the_same_ground() {
    let folder = tempdir().unwrap();
    let run = |arguments: &str| succeeds(&mut program(folder.path(), arguments));
    let height = |world: &str| -> f64 {
        let said = run(&format!("query --world {world} --at -1003.25,2001.5"));
        said.lines().nth(1).unwrap().split(',').nth(2).unwrap().parse().unwrap()
    };
    for file in ["a.png", "a.r16", "a.r32", "a.exr", "a.tif", "a.asc"] {
        run(&format!("export --world fbm --at -1000,2000 --size 33x18 --output {file}"));
        assert!((height(file) - height("fbm")).abs() < 1e-3, "{file}");
        run(&format!("info --json --world {file} --output info.json"));
        let info: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.path().join("info.json")).unwrap()).unwrap();
        assert_eq!(
            ["columns", "rows", "holes", "cell_x_m", "cell_z_m"].map(|key| info[key].as_f64().unwrap()),
            [33.0, 18.0, 0.0, 1.0, 1.0]
        );
        assert!(["min_m", "mean_m", "max_m"].map(|key| info[key].as_f64().unwrap()).is_sorted());
    }
    assert!(fails(&mut program(folder.path(), "info --refine 1")).contains("not a height map"));
}

#[test]
fn a_preset_on_other_cells_is_exported_for_numpy_with_its_companions() {
    let folder = tempdir().unwrap();
    let flags = "--world lunar --cell-size 2 --at 10,10 --size 11 --z-up --splat-maps --props --output a.npy";
    succeeds(&mut program(folder.path(), &format!("export {flags}")));
    let mut recipe = Recipe::preset("lunar", 1).unwrap();
    recipe.cell_size = 2.0;
    let (bytes, terrain) =
        (std::fs::read(folder.path().join("a.npy")).unwrap(), Terrain::from_recipe(&recipe).unwrap());
    // With Z up the rows run north, so the last sample is the north-east one.
    assert_eq!(f64::from(f32::from_le_bytes(*bytes.last_chunk().unwrap())), terrain.height(20.0, 0.0).unwrap());
    assert!(["a.splat0.png", "a.splat1.png", "a.props.csv"].iter().all(|name| folder.path().join(name).is_file()));
}

#[test]
fn a_saved_world_has_the_revision_that_it_has_everywhere() {
    let saved = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/saved");
    let info = program(&saved, "info --json --world world.toml").output().unwrap().stdout;
    let info: serde_json::Value = serde_json::from_slice(&info).unwrap();
    assert_eq!(info["revision"], std::fs::read_to_string(saved.join("world.revision")).unwrap().trim());
}
