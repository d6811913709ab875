//! Rays and sweeps among props, against parry on every prop.

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{Prop, PropKind, Ray};
use parry3d_f64::query::{self, PointQuery, RayCast};
use parry3d_f64::shape::Capsule;
use rand::Rng;

use crate::common::edits::Site;
use crate::common::*;
use crate::oracle::assert_close;

/// As the manual has it, grown by `more`. It counts from `origin`.
fn solid(prop: &Prop, origin: DVec3, more: f64) -> Capsule {
    let ends = if prop.kind == PropKind::Boulder { [0.0; 2] } else { [-1.0, prop.height - prop.radius()] };
    let [foot, top] = ends.map(|height| prop.position - origin + DVec3::Y * height);
    Capsule::new(foot, top, prop.radius() + more)
}

#[test]
fn the_first_impact_is_that_of_brute_force() {
    let recipe = "[[layer]]\nkind = 'noise'\namplitude = 4\n[[scatter]]\ncover = 0.7\n[[scatter]]\nkind = 'boulder'\nsize = 2\nstrays = 0.2\n\
        [[scatter]]\nkind = 'shrub'\nstrays = 1";
    for centre in [DVec2::ZERO, DVec2::new(1e11, -1e11)] {
        let site = Site { centre, reach: 200.0, largest: 8.0, has_holes: true };
        let (terrain, random) = (site.edited(&from_toml(recipe), 400, 1), &mut random(1));
        let props: Vec<_> =
            terrain.props_in(centre - 220.0, centre + 220.0).unwrap().filter(|prop| prop.radius() > 0.0).collect();
        let mut counts = [0; 3];
        for trial in 0..500 {
            let [from, to] =
                [(); 2].map(|()| site.place(random).extend(random.gen_range(0.0..5.0_f64).powi(2) - 1.0).xzy());
            let over_a_prop = props[trial % props.len()].position + DVec3::new(0.01, 40.0, 0.0);
            let ray = if trial % 10 == 0 { Ray::new(over_a_prop, DVec3::NEG_Y, 99.0) } else { Ray::between(from, to) }
                .unwrap();
            let radius = [0.0, 0.0, 0.8][trial % 3];
            let (found, ground) = match radius {
                0.0 => (terrain.cast_ray_with_props(&ray), terrain.cast_ray(&ray)),
                _ => (
                    terrain.sweep_sphere_with_props(&ray, radius).unwrap(),
                    terrain.sweep_sphere(&ray, radius).unwrap(),
                ),
            };
            let path = query::Ray::new(DVec3::ZERO, ray.direction());
            let on_props = props
                .iter()
                .filter_map(|prop| solid(prop, ray.origin(), radius).cast_local_ray(&path, ray.max_distance(), true));
            let expected = on_props.chain(ground.map(|hit| hit.distance)).reduce(f64::min);
            assert_close(found.map(|impact| impact.distance), expected, 5e-3, (ray, radius));
            assert!(radius > 0.0 || terrain.blocks_ray_with_props(&ray) == found.is_some());
            counts[found.map_or(0, |impact| 1 + usize::from(impact.prop.is_some()))] += 1;
            let Some(impact) = found.filter(|impact| impact.distance > 0.0) else { continue };
            assert_eq!(impact.triangle, ground.map(|hit| hit.triangle).filter(|_| impact.prop.is_none()));
            if let Some(prop) = impact.prop {
                let outside = solid(&prop, impact.point, 0.0).distance_to_local_point(impact.normal, false);
                assert!((outside - 1.0).abs() < 1e-3, "{impact:?}");
            }
        }
        assert!(counts.iter().all(|&count| count > 10), "misses, ground and props: {counts:?}");
    }
}

#[test]
fn wild_rays_get_the_same_answer_with_any_memory() {
    let terrain = from_toml("[[scatter]]\ncover = 1");
    let plain = terrain.with_cache(0);
    for far in [0.0, 32.0, 1e12, 1e15, -1e18, 1e30, 1e100] {
        for aside in [0.0, 1e-310, -1e-310, -1e-200, 1e-17] {
            for (origin, way) in [([far, 0.0], [1.0, aside]), ([0.0, far], [aside, -1.0])] {
                let ray =
                    Ray::new(DVec2::from(origin).extend(2.0).xzy(), DVec2::from(way).extend(0.0).xzy(), 900.0).unwrap();
                let expected = plain.cast_ray_with_props(&ray);
                (0..5).for_each(|_| assert_eq!(terrain.try_cast_ray_with_props(&ray, 1000).unwrap(), expected));
            }
        }
    }
    let long = Ray::new(DVec3::Y * 5.0, DVec3::X, 1e7).unwrap();
    assert_eq!(terrain.try_cast_ray(&long, 1000).unwrap(), None);
    assert_mentions(terrain.try_cast_ray_with_props(&long, 1000).unwrap_err(), &["ray", "1000"]);
}
