//! Rocks in a power law of sizes, and the list of craters.

use everground::glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use everground::{Buggy, Controls, Edit, Prop, PropDetail, PropKind, Ray, Recipe, Surface, Terrain};
use parry3d_f64::math::Pose;
use parry3d_f64::query::{self, ShapeCastOptions};
use parry3d_f64::shape::SharedShape;
use rand::Rng;

use crate::common::{assert_mentions, from_toml, preset, random, scattered};
use crate::oracle::assert_close;

const ROCKS: &str =
    "[[scatter]]\nkind = 'rock'\ncover = 1\nstrays = 1\nmax_slope = 90\nsize = 1.0\nspacing = 9\nsmallest = 0.02\n";
const HILLS: &str = "[[layer]]\nkind = 'noise'\namplitude = 2\nwavelength = 30\n";

fn props_around(terrain: &Terrain, centre: DVec2, reach: f64) -> Vec<Prop> {
    terrain.props_in(centre - reach, centre + reach).unwrap().collect()
}

#[test]
fn the_number_over_a_height_falls_as_its_power() {
    for exponent in [2.0, 2.5] {
        let rocks = props_around(&from_toml(&format!("{ROCKS}exponent = {exponent}")), DVec2::ZERO, 36.0);
        assert!(rocks.iter().all(|rock| (0.02..=1.0).contains(&rock.height)));
        for least in [0.02, 0.027, 0.05, 0.11, 0.2_f64] {
            // 64 squares of the widest spacing each have one that is over half of the size.
            let expected = 64.0 * (least.powf(-exponent) - 1.0) / (2_f64.powf(exponent) - 1.0);
            let found = rocks.iter().filter(|rock| rock.height >= least).count() as f64;
            assert!((found - expected).abs() < 3.0 * expected.sqrt(), "{found} over {least}, for {expected}");
        }
    }
}

/// A prop's mesh where a picture has it, counted from `origin`.
fn drawn(prop: &Prop, origin: DVec3) -> SharedShape {
    let mesh = prop.kind.mesh(PropDetail::Far, 2);
    let place = |&point| prop.position - origin + prop.rotation() * (prop.scale() * Vec3::from(point).as_dvec3());
    let triangles = mesh.indices.as_chunks().0.to_vec();
    SharedShape::trimesh(mesh.positions.iter().map(place).collect(), triangles).unwrap()
}

#[test]
fn rays_and_sweeps_meet_the_very_meshes_that_are_drawn() {
    for (seed, centre) in [(1, DVec2::ZERO), (2, DVec2::new(1e9, -1e9))] {
        let terrain = from_toml(&format!("{HILLS}{ROCKS}").replace("spacing = 9", "spacing = 6"));
        let origin = DVec3::new(centre.x, terrain.height(centre.x, centre.y).unwrap(), centre.y);
        let rocks: Vec<_> =
            props_around(&terrain, centre, 7.5).into_iter().map(|rock| (drawn(&rock, origin), rock)).collect();
        let random = &mut random(seed);
        let mut counts = [0; 3];
        for trial in 0..600 {
            let [from, to] = [[1.1, 1.5], [0.0, 0.05]].map(|[low, high]| {
                let place = centre + DVec2::new(random.gen_range(-4.0..4.0), random.gen_range(-4.0..4.0));
                DVec3::new(place.x, terrain.height(place.x, place.y).unwrap() + random.gen_range(low..high), place.y)
            });
            let way = if trial % 7 == 0 { DVec3::NEG_Y } else { to - from };
            let (ray, radius) = (Ray::new(from, way, from.distance(to) + 1.0).unwrap(), [0.0, 0.0, 0.03][trial % 3]);
            let (found, ground) = match radius {
                0.0 => (terrain.cast_ray_with_props(&ray), terrain.cast_ray(&ray)),
                _ => (
                    terrain.sweep_sphere_with_props(&ray, radius).unwrap(),
                    terrain.sweep_sphere(&ray, radius).unwrap(),
                ),
            };
            let (start, way, length) = (from - origin, ray.direction(), ray.max_distance());
            let cast = |(mesh, rock): &(SharedShape, Prop)| {
                let distance = match radius {
                    _ if (rock.position - from).reject_from(way).length() > rock.height + radius => None,
                    0.0 => mesh.cast_local_ray(&query::Ray::new(start, way), length, true),
                    _ => {
                        let (ball, options) =
                            (SharedShape::ball(radius), ShapeCastOptions::with_max_time_of_impact(length));
                        let pose = Pose::from_translation(start);
                        let hit =
                            query::cast_shapes(&pose, way, &*ball, &Pose::IDENTITY, DVec3::ZERO, &**mesh, options);
                        hit.unwrap().map(|hit| hit.time_of_impact)
                    }
                };
                Some((distance?, Some(rock.id)))
            };
            let first = rocks.iter().filter_map(cast).chain(ground.map(|hit| (hit.distance, None)));
            let expected = first.min_by(|a, b| a.0.total_cmp(&b.0));
            assert_close(found.map(|impact| impact.distance), expected.map(|first| first.0), 1e-3, (ray, radius));
            let Some(impact) = found else { continue };
            assert_eq!(impact.prop.map(|rock| rock.id), expected.unwrap().1);
            counts[impact.prop.map_or(0, |rock| 1 + usize::from(rock.height < 0.05))] += 1;
            if let Some(rock) = impact.prop {
                assert_eq!(terrain.surface_hit(&impact), Some(Surface::Rock));
                let gap = rock.solid().unwrap().distance(impact.point + impact.normal * 1e-3);
                assert!((gap - 1e-3).abs() < 1e-5 && impact.normal.dot(way) < 0.0, "{impact:?}");
            }
        }
        assert!(counts.iter().all(|&count| count > 20), "ground, rocks and pebbles: {counts:?}");
    }
}

#[test]
fn rocks_of_every_size_have_ids_of_their_own_and_can_be_removed() {
    let terrain = from_toml(&format!("{HILLS}{ROCKS}"));
    let rocks = props_around(&terrain, DVec2::splat(-3.0), 6.0);
    assert!(rocks.iter().all(|rock| terrain.prop(rock.id.to_string().parse().unwrap()) == Some(*rock)));
    let gone: Vec<_> = rocks.iter().step_by(40).collect();
    let edits: Vec<_> = gone.iter().map(|rock| Edit::remove_prop(rock.id.to_string().parse().unwrap())).collect();
    let saved: Recipe = terrain.with_edits(&edits).unwrap().recipe().unwrap().to_string().parse().unwrap();
    let left = props_around(&Terrain::from_recipe(&saved).unwrap(), DVec2::splat(-3.0), 6.0);
    assert!(gone.len() > 20 && left.iter().eq(rocks.iter().filter(|rock| !gone.contains(rock))));
}

#[test]
fn the_solids_of_a_rectangle_are_all_that_reach_into_it() {
    let terrain = from_toml(&format!("{ROCKS}[[scatter]]\ncover = 1\nspacing = 3"));
    let terrain = terrain.edited(&Edit::block(DVec3::new(9.0, 1.0, 0.0), DVec3::splat(13.0))).unwrap();
    let [min, max] = [DVec2::new(-2.0, -5.0), DVec2::new(3.0, 4.0)];
    let mut expected: Vec<_> = props_around(&terrain, DVec2::ZERO, 9.0).iter().filter_map(Prop::solid).collect();
    expected.extend(terrain.structures_in(min, max).unwrap()[0].solids());
    expected.retain(|solid| solid.bounds()[0].xz().cmple(max).all() && solid.bounds()[1].xz().cmpge(min).all());
    assert_eq!(terrain.solids_in(min, max).unwrap(), expected);
}

#[test]
fn a_rock_stops_a_buggy() {
    let terrain = from_toml("").edited(&Edit::place_prop(PropKind::Rock, DVec2::new(0.0, -20.0), 4.0)).unwrap();
    let rock = props_around(&terrain, DVec2::ZERO, 30.0)[0].solid().unwrap();
    let mut buggy = Buggy::spawn(&terrain, 0.0, 0.0).unwrap();
    let mut nearest = f64::MAX;
    for _ in 0..900 {
        buggy.step(&terrain, Controls { throttle: 0.5, ..Controls::default() });
        nearest = nearest.min(rock.distance(buggy.position()));
    }
    assert!((0.3..2.0).contains(&nearest), "its middle came within {nearest} m");
}

#[test]
fn a_power_law_that_cannot_be_is_refused() {
    let refusal =
        |keys: &str| format!("version = 3\n[[scatter]]\nkind = 'rock'\n{keys}").parse::<Recipe>().unwrap_err();
    assert_mentions(refusal("size = 1\nsmallest = 1"), &["smallest", "less than `size`"]);
    assert_mentions(refusal("size = 5\nsmallest = 0.005"), &["smallest", "5 cm apart"]);
    assert_mentions(refusal("exponent = 2"), &["exponent", "`smallest`"]);
}

#[test]
fn craters_are_listed_where_the_ground_has_its_bowls() {
    let warp = "[[layer]]\nkind = 'warp'\namplitude = 9\nwavelength = 300\n";
    let mask = "[[layer]]\nkind = 'mask'\nwavelength = 500\n";
    let craters = "[[layer]]\nkind = 'craters'\ndiameter = 40\noctaves = 1\ndensity = 0.7\n";
    let gated = format!("{mask}{warp}{craters}mask = [-0.1, 0.1]");
    for (text, out) in [(craters.into(), 0.0), (format!("{warp}{craters}"), 1e11), (gated, -1e7)] {
        let (terrain, middle) = (from_toml(&format!("cell_size = 0.5\n{text}")), DVec2::splat(out));
        let list = terrain.craters_in(middle - 600.0, middle + 600.0, 0.0).unwrap();
        assert!(list.len() > 40 && list.is_sorted_by(|a, b| a.radius >= b.radius));
        for crater in &list {
            assert!((crater.centre.y + crater.depth).abs() < 0.01, "{crater:?}");
            let out = |share: f64| terrain.height(crater.centre.x + share * crater.radius, crater.centre.z).unwrap();
            assert!(text.contains("mask") || (out(0.7) < 0.0 && out(1.1) > 0.0), "{crater:?}");
        }
        // A mask may fade out across a bowl, and leave a part of it with no middle.
        let is_listed = |place: &&DVec2| list.iter().any(|own| own.centre.xz().distance(**place) < 1.1 * own.radius);
        let mut low = scattered(middle, 570.0, 20_000);
        low.retain(|place| terrain.height(place.x, place.y).unwrap() < -0.2);
        let missed = low.len() - low.iter().filter(is_listed).count();
        assert!(low.len() > 300 && missed <= if text.contains("mask") { low.len() / 100 } else { 0 }, "{missed}");
    }
}

#[test]
fn lists_of_craters_tile_and_have_a_limit() {
    let moon = preset("lunar", 1);
    let list = |[west, east]: [f64; 2], least| moon.craters_in(DVec2::new(west, 0.0), DVec2::new(east, 300.0), least);
    let whole = list([-200.0, 200.0], 0.0).unwrap();
    assert_eq!(list([-200.0, 0.0], 0.0).unwrap().len() + list([0.0, 200.0], 0.0).unwrap().len(), whole.len());
    let wide: Vec<_> = whole.iter().copied().filter(|crater| crater.radius >= 6.0).collect();
    assert!(wide.len() > 10 && list([-200.0, 200.0], 6.0).unwrap() == wide);
    assert_mentions(list([-1e9, 1e9], 0.0).unwrap_err(), &["craters", "min_radius"]);
    assert_eq!(Terrain::new(1).craters_in(DVec2::MIN, DVec2::MAX, 0.0).unwrap(), []);
}
