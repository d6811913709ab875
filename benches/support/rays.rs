//! Rays and sphere contacts for any peer, and the checks of its answers.

use std::f64::consts::TAU;

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use everground::{HeightField, Ray, Terrain};
use parry3d::math::{Pose, Vector};
use parry3d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, RayCast};
use parry3d::shape::{Ball, Shape};
use rand::Rng;

use super::obvhs::Obvhs;
use super::parry::Parry;
use super::{Peer, Scene, common};

/// Metres, about a car's wheel.
pub const RADIUS: f64 = 0.5;

pub trait RayPeer: Peer {
    /// How far its answer may be from everground's, in metres. In `f32`, a shallow ray turns a
    /// small error in height into a large one in distance.
    const TOLERANCE: f64 = 0.05;
    /// The share of the rays that it may get wrong. Rays in `f32` can slip between triangles.
    const WRONG_SHARE: f64 = 0.01;

    /// The distance to the first hit.
    fn cast(&self, ray: &Ray) -> Option<f64>;

    /// Whether there is any hit.
    #[inline]
    fn blocks(&self, ray: &Ray) -> bool {
        self.cast(ray).is_some()
    }

    #[inline]
    fn one_by_one(&self, rays: &[Ray], out: &mut [Option<f64>]) {
        rays.iter().zip(out).for_each(|(ray, out)| *out = self.cast(ray));
    }
}

pub trait ContactPeer: Peer {
    /// Finds all the contacts of a sphere, and gives the depth of the deepest.
    fn deepest_contact(&self, centre: DVec3, radius: f64) -> Option<f64>;
}

/// everground with the scene's heights stored.
pub struct Field(pub Terrain);

impl Peer for Field {
    const NAME: &str = "everground_field";

    fn build(scene: &Scene) -> Self {
        let reach = DVec2::splat(scene.reach());
        let field = HeightField::new(scene.heights.clone(), scene.side, scene.side, -reach, 2.0 * reach);
        Self(Terrain::from_field(field.unwrap()))
    }
}

impl RayPeer for Terrain {
    const TOLERANCE: f64 = 0.0;
    const WRONG_SHARE: f64 = 0.0;

    #[inline]
    fn cast(&self, ray: &Ray) -> Option<f64> {
        self.cast_ray(ray).map(|hit| hit.distance)
    }
}

impl RayPeer for Field {
    const TOLERANCE: f64 = 1e-6;
    const WRONG_SHARE: f64 = 0.0;

    #[inline]
    fn cast(&self, ray: &Ray) -> Option<f64> {
        self.0.cast(ray)
    }
}

impl<S: RayCast> RayPeer for Parry<S>
where
    Self: Peer,
{
    #[inline]
    fn cast(&self, ray: &Ray) -> Option<f64> {
        let single = parry3d::query::Ray::new(narrow(ray.origin()).into(), narrow(ray.direction()).into());
        self.shape.cast_local_ray(&single, ray.max_distance() as f32, true).map(f64::from)
    }
}

impl RayPeer for Obvhs {
    #[inline]
    fn cast(&self, ray: &Ray) -> Option<f64> {
        let (origin, direction) = (narrow(ray.origin()).into(), narrow(ray.direction()).into());
        Obvhs::cast(self, obvhs::ray::Ray::new(origin, direction, 0.0, ray.max_distance() as f32)).map(f64::from)
    }
}

impl ContactPeer for Terrain {
    #[inline]
    fn deepest_contact(&self, centre: DVec3, radius: f64) -> Option<f64> {
        self.sphere_contacts(centre, radius).unwrap().first().map(|contact| contact.depth)
    }
}

impl ContactPeer for Field {
    #[inline]
    fn deepest_contact(&self, centre: DVec3, radius: f64) -> Option<f64> {
        self.0.deepest_contact(centre, radius)
    }
}

impl<S: Shape> ContactPeer for Parry<S>
where
    Self: Peer,
{
    /// Each sphere is a new pair, so no workspace is carried over.
    #[inline]
    fn deepest_contact(&self, centre: DVec3, radius: f64) -> Option<f64> {
        let (pose, ball) = (Pose::from_translation(Vector::from(narrow(centre))), Ball::new(radius as f32));
        let mut manifolds: Vec<ContactManifold<(), ()>> = Vec::new();
        DefaultQueryDispatcher.contact_manifolds(&pose, &self.shape, &ball, 0.0, &mut manifolds, &mut None).unwrap();
        manifolds.iter().flat_map(|manifold| &manifold.points).map(|point| f64::from(-point.dist)).reduce(f64::max)
    }
}

fn narrow(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().to_array()
}

/// A point `height` metres above the ground. It is exact in `f32`, so that every peer gets the same.
fn above(terrain: &Terrain, place: DVec2, height: f64) -> DVec3 {
    DVec3::new(place.x, terrain.height(place.x, place.y).unwrap() + height, place.y).as_vec3().as_dvec3()
}

/// A ray from `height` metres above the ground, along the unit `heading` and `pitch` degrees down.
pub fn aim(terrain: &Terrain, place: DVec2, height: f64, heading: DVec2, pitch: f64, length: f64) -> Ray {
    let direction = DVec3::new(heading.x, -pitch.to_radians().tan(), heading.y);
    Ray::new(above(terrain, place, height), direction, length).unwrap()
}

/// Rays in one sweep of a lidar: 25 rings of 400.
pub const LIDAR_RAYS: usize = 10_000;

/// Rays, and how far each flies on everground with nothing remembered.
pub struct RaySet {
    pub name: &'static str,
    pub rays: Vec<Ray>,
    distances: Vec<Option<f64>>,
}

impl RaySet {
    /// Each ray is cut where it leaves the scene, so that endless ground has no more to search than a
    /// mesh. Each hit must lie on the scene's own triangles.
    fn new(name: &'static str, scene: &Scene, rays: impl IntoIterator<Item = Ray>) -> Self {
        let cut = |ray: Ray| {
            let (origin, direction) = (ray.origin().xz(), ray.direction().xz());
            let inside = ((direction.signum() * (scene.reach() - 0.01) - origin) / direction).min_element();
            Ray::new(ray.origin(), ray.direction(), ray.max_distance().min(inside)).unwrap()
        };
        let checked = |ray: &Ray| {
            scene.terrain.cast(ray).inspect(|&distance| {
                let point = ray.point_at(distance);
                let ground = common::surface_height(point.xz(), |vertex| scene.vertex_height(vertex));
                assert!((point.y - ground).abs() < 1e-6, "{ray:?} stops at {point}, off the ground");
            })
        };
        let rays: Vec<_> = rays.into_iter().map(cut).collect();
        Self { name, distances: rays.iter().map(checked).collect(), rays }
    }

    /// Counts the rays for which `cast` has no hit or another hit.
    pub fn check<P: RayPeer>(&self, peer: &P, cast: impl Fn(&P, &[Ray], &mut [Option<f64>])) -> usize {
        let mut found = vec![None; self.rays.len()];
        cast(peer, &self.rays, &mut found);
        let differs = |(found, expected): &(Option<f64>, &Option<f64>)| match found.zip(**expected) {
            Some((found, expected)) => (found - expected).abs() > P::TOLERANCE,
            None => found != *expected,
        };
        let wrong = found.into_iter().zip(&self.distances).filter(differs).count();
        assert!(wrong as f64 <= self.rays.len() as f64 * P::WRONG_SHARE, "{} is not set up right", P::NAME);
        wrong
    }
}

/// Short rays, slanted rays and sight lines, from all over the square that reaches `reach` metres.
pub fn scattered_rays(terrain: &Terrain, reach: f64, counts: [usize; 3]) -> [(&'static str, Vec<Ray>); 3] {
    let mut random = common::random(2);
    let mut scatter = |count, reach, height, pitches: [f64; 2], length| {
        let ray = |place| {
            let (heading, pitch) = (random.gen_range(0.0..TAU), random.gen_range(pitches[0]..=pitches[1]));
            aim(terrain, place, height, DVec2::from_angle(heading), pitch, length)
        };
        common::scattered(DVec2::ZERO, reach, count).into_iter().map(ray).collect()
    };
    [
        ("Short ray", scatter(counts[0], reach - 2.0, 1.0, [70.0, 89.0], 2.0)),
        ("Slanted ray", scatter(counts[1], reach / 2.0, 30.0, [8.5, 8.5], 5000.0)),
        ("Sight line", scatter(counts[2], reach / 2.0, 2.0, [-6.0, 1.0], 700.0)),
    ]
}

/// The scattered rays, and four sweeps of a lidar.
pub fn ray_sets(scene: &Scene) -> [RaySet; 4] {
    let sweep = |place| {
        let heading = |k: usize| DVec2::from_angle((k % 400) as f64 / 400.0 * TAU + 0.001);
        (0..LIDAR_RAYS)
            .map(move |k| aim(&scene.terrain, place, 1.5, heading(k), 22.0 - (k / 400) as f64 * 25.0 / 24.0, 100.0))
    };
    let lidar = common::scattered(DVec2::ZERO, scene.reach() - 100.0, 4).into_iter().flat_map(sweep);
    let [short, slanted, sight] = scattered_rays(&scene.terrain, scene.reach(), [1 << 18, 1 << 15, 1 << 15])
        .map(|(name, rays)| RaySet::new(name, scene, rays));
    [short, slanted, sight, RaySet::new("Lidar", scene, lidar)]
}

/// The centres of spheres that are scattered over the scene and sunk 0.1 m into the ground.
pub fn spheres(scene: &Scene) -> Vec<DVec3> {
    let places = common::scattered(DVec2::ZERO, scene.reach() - 2.0, 1 << 17);
    places.into_iter().map(|place| above(&scene.terrain, place, RADIUS - 0.1)).collect()
}

/// Counts the spheres whose deepest contact is not at everground's closest point.
pub fn check_contacts<P: ContactPeer>(peer: &P, scene: &Scene, centres: &[DVec3]) -> usize {
    let differs = |&&centre: &&DVec3| {
        let expected = RADIUS - scene.terrain.closest_point(centre, RADIUS).unwrap().unwrap().distance;
        peer.deepest_contact(centre, RADIUS).is_none_or(|depth| (depth - expected).abs() > 2e-3)
    };
    let wrong = centres.iter().filter(differs).count();
    assert!(wrong < centres.len() / 100, "{} is not set up right", P::NAME);
    wrong
}
