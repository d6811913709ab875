//! Routes parry's queries on pairs of shapes to the terrain, whichever side it is on.

use glam::DVec3;
use rapier3d_f64::parry::math::Pose;
use rapier3d_f64::parry::query::details::NormalConstraints;
use rapier3d_f64::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection,
    Unsupported,
};
use rapier3d_f64::parry::shape::{Ball, Shape, SharedShape};
use rapier3d_f64::prelude::{ColliderBuilder, ColliderHandle, NarrowPhase, PhysicsWorld};

use super::casts::{self, Flight};
use super::{TerrainShape, manifolds, proximity};
use crate::error::Error;
use crate::recipe::Recipe;
use crate::terrain::Terrain;

/// Answers parry's queries between a [`TerrainShape`] and any other shape, and no others.
///
/// What it cannot answer is `Unsupported`: a shape or a search over more than
/// [`MAX_QUERY_CELLS`](Terrain::MAX_QUERY_CELLS), such as a half-space on endless ground.
///
/// In a chain it must come before parry's default dispatcher, which would claim balls and compounds.
#[derive(Clone, Copy, Debug, Default)]
pub struct TerrainDispatcher;

impl Terrain {
    /// A new Rapier world with this terrain as its one fixed collider.
    ///
    /// ```
    /// use everground::{Terrain, rapier3d_f64::prelude::*};
    ///
    /// let (mut world, _ground) = Terrain::new(1).physics_world();
    /// let body = RigidBodyBuilder::dynamic().translation(Vector::new(5e6, 2000.0, 0.0));
    /// world.insert(body, ColliderBuilder::ball(0.5));
    /// world.step();
    /// ```
    pub fn physics_world(&self) -> (PhysicsWorld, ColliderHandle) {
        let mut world = PhysicsWorld { narrow_phase: TerrainDispatcher::narrow_phase(), ..PhysicsWorld::default() };
        let ground = world.colliders.insert(ColliderBuilder::new(SharedShape::new(TerrainShape::new(self.clone()))));
        (world, ground)
    }

    /// A Rapier collider for all of this terrain, to pose and to give friction as any other.
    ///
    /// `narrow_phase` is that of the world that it is for. One without the [`TerrainDispatcher`] is refused,
    /// because bodies would fall through.
    ///
    /// ```
    /// use everground::{Terrain, TerrainDispatcher, rapier3d_f64::prelude::*};
    ///
    /// let mut world = PhysicsWorld::new();
    /// world.narrow_phase = TerrainDispatcher::narrow_phase();
    /// world.colliders.insert(Terrain::new(1).collider(&world.narrow_phase)?.friction(0.8));
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn collider(&self, narrow_phase: &NarrowPhase) -> Result<ColliderBuilder, Error> {
        collider_for(narrow_phase, TerrainShape::new(self.clone()))
    }

    /// [`collider`](Self::collider) with every trunk, boulder and structure in it too.
    pub fn collider_with_props(&self, narrow_phase: &NarrowPhase) -> Result<ColliderBuilder, Error> {
        collider_for(narrow_phase, TerrainShape { terrain: self.clone(), has_props: true })
    }
}

fn collider_for(narrow_phase: &NarrowPhase, shape: TerrainShape) -> Result<ColliderBuilder, Error> {
    TerrainDispatcher::check_is_first_in(narrow_phase)?;
    Ok(ColliderBuilder::new(SharedShape::new(shape)))
}

impl TerrainDispatcher {
    /// A narrow phase for terrains and all of Rapier's own shapes. Use it in place of
    /// `NarrowPhase::new()`, before the first step.
    pub fn narrow_phase() -> NarrowPhase {
        NarrowPhase::with_query_dispatcher(Self.chain(DefaultQueryDispatcher))
    }

    /// A narrow phase does not show its dispatchers, so this sees which of them takes a ball on a terrain.
    fn check_is_first_in(narrow_phase: &NarrowPhase) -> Result<(), Error> {
        let ground = TerrainShape::new(Terrain::from_recipe(&Recipe::default())?);
        let pose = Pose::from_translation(DVec3::Y);
        let ball = Ball::new(0.5);
        let mut workspace = None;
        let dispatcher = narrow_phase.query_dispatcher();
        let outcome = dispatcher.contact_manifolds(&pose, &ground, &ball, 0.0, &mut Vec::new(), &mut workspace);
        if outcome.is_ok() && workspace.as_ref().is_some_and(manifolds::is_own) {
            return Ok(());
        }
        let remedy =
            "`TerrainDispatcher::narrow_phase()`, or have `TerrainDispatcher` first in its chain of dispatchers";
        Err(Error::out_of_range(
            "the world's narrow phase",
            format_args!("one that lets bodies fall through a terrain"),
            remedy,
        ))
    }
}

/// Two shapes, with the terrain put first.
struct Pair<'a> {
    terrain: &'a TerrainShape,
    shape: &'a dyn Shape,
    /// The shape's pose in the terrain's frame.
    pose: Pose,
    /// Whether the caller has the terrain second.
    swapped: bool,
}

impl<'a> Pair<'a> {
    fn new(pose: &Pose, first: &'a dyn Shape, second: &'a dyn Shape) -> Result<Self, Unsupported> {
        match [first, second].map(|shape| shape.as_shape()) {
            [Some(terrain), None] => Ok(Self { terrain, shape: second, pose: *pose, swapped: false }),
            [None, Some(terrain)] => Ok(Self { terrain, shape: first, pose: pose.inverse(), swapped: true }),
            _ => Err(Unsupported),
        }
    }

    /// Two things, of the terrain and the shape, in the caller's order; or the reverse.
    fn order<T>(&self, [first, second]: [T; 2]) -> [T; 2] {
        if self.swapped { [second, first] } else { [first, second] }
    }

    fn order_hit(&self, hit: ShapeCastHit) -> ShapeCastHit {
        if self.swapped { hit.swapped() } else { hit }
    }
}

impl QueryDispatcher for TerrainDispatcher {
    fn intersection_test(&self, pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> Result<ShapeIntersection, Unsupported> {
        let pair = Pair::new(pose, a, b)?;
        let found = proximity::intersection(pair.terrain, &pair.pose, pair.shape)?;
        let [subshape1, subshape2] = pair.order([found.subshape1, found.subshape2]);
        Ok(ShapeIntersection { subshape1, subshape2, ..found })
    }

    fn distance(&self, pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> Result<ShapeDistance, Unsupported> {
        Ok(self.contact(pose, a, b, f64::MAX)?.map_or(
            f64::MAX.into(),
            |Contact { dist, subshape1, subshape2, .. }| ShapeDistance {
                distance: dist.max(0.0),
                subshape1,
                subshape2,
            },
        ))
    }

    fn contact(&self, pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f64) -> Result<Option<Contact>, Unsupported> {
        let pair = Pair::new(pose, a, b)?;
        let contact = proximity::contact(pair.terrain, &pair.pose, pair.shape, reach)?;
        Ok(contact.map(|contact| if pair.swapped { contact.flipped() } else { contact }))
    }

    fn closest_points(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        reach: f64,
    ) -> Result<ClosestPoints, Unsupported> {
        Ok(match self.contact(pose, a, b, reach)? {
            None => ClosestPoints::Disjoint,
            Some(contact) if contact.dist <= 0.0 => ClosestPoints::Intersecting,
            Some(contact) => ClosestPoints::WithinMargin(contact.point1, contact.point2),
        })
    }

    fn cast_shapes(
        &self,
        pose: &Pose,
        velocity: DVec3,
        a: &dyn Shape,
        b: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let pair = Pair::new(pose, a, b)?;
        let velocity = if pair.swapped { pair.pose.rotation * -velocity } else { velocity };
        Ok(casts::linear(pair.terrain, &pair.pose, velocity, pair.shape, options)?.map(|hit| pair.order_hit(hit)))
    }

    /// The terrain may move, but not turn.
    fn cast_shapes_nonlinear(
        &self,
        motion_a: &NonlinearRigidMotion,
        a: &dyn Shape,
        motion_b: &NonlinearRigidMotion,
        b: &dyn Shape,
        start: f64,
        end: f64,
        stop_at_penetration: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let pair = Pair::new(&Pose::IDENTITY, a, b)?;
        let [ground, body] = pair.order([motion_a, motion_b]);
        if ground.angvel != DVec3::ZERO {
            return Err(Unsupported);
        }
        let [frame, pose] = [ground, body].map(|motion| motion.position_at_time(start));
        let [linvel, angvel] = [body.linvel - ground.linvel, body.angvel].map(|rate| frame.rotation.inverse() * rate);
        let motion = NonlinearRigidMotion::new(frame.inv_mul(&pose), body.local_center, linvel, angvel);
        let hit =
            casts::nonlinear(pair.terrain, Flight { motion, duration: end - start, stop_at_penetration }, pair.shape)?;
        Ok(hit.map(|hit| pair.order_hit(ShapeCastHit { time_of_impact: start + hit.time_of_impact, ..hit })))
    }
}

impl<M, C> PersistentQueryDispatcher<M, C> for TerrainDispatcher
where
    M: Default + Clone + Send + Sync,
    C: Default + Copy + Send + Sync,
{
    fn contact_manifolds(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        prediction: f64,
        manifolds: &mut Vec<ContactManifold<M, C>>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let pair = Pair::new(pose, a, b)?;
        let reorder = |manifolds: &mut [ContactManifold<M, C>]| {
            if pair.swapped {
                manifolds.iter_mut().for_each(manifolds::swap_sides);
            }
        };
        reorder(manifolds);
        let outcome = manifolds::update(pair.terrain, &pair.pose, pair.shape, prediction, manifolds, workspace);
        reorder(manifolds);
        outcome
    }

    /// A terrain is not convex.
    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f64,
        _: &mut ContactManifold<M, C>,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}
