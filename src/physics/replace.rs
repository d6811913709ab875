//! Puts an edited terrain into a running world.

use glam::DVec3;
use rapier3d_f64::parry::shape::SharedShape;
use rapier3d_f64::prelude::{ColliderHandle, ColliderSet, RigidBodySet};

use super::TerrainShape;
use crate::error::Error;
use crate::terrain::Terrain;

impl Terrain {
    /// Makes this terrain the shape of `ground`, a collider that was made from another, as a rule before
    /// some [edits](Self::edited).
    ///
    /// Rapier wakes the bodies that lie on it. Those that the new ground would bury are lifted with it.
    pub fn replace_collider(
        &self,
        ground: ColliderHandle,
        colliders: &mut ColliderSet,
        bodies: &mut RigidBodySet,
    ) -> Result<(), Error> {
        let found = colliders
            .get(ground)
            .and_then(|collider| Some((collider.shape().as_shape::<TerrainShape>()?, collider.position())));
        let (old, &frame) =
            found.ok_or_else(|| Error::out_of_range("the collider to replace", ground, "that of a terrain"))?;
        let lift = |collider: &ColliderHandle| {
            let collider = colliders.get(*collider)?;
            let bounds = collider.shape().compute_aabb(&frame.inv_mul(collider.position()));
            let DVec3 { x, y, z } = bounds.center();
            let (before, after) = (old.terrain().height(x, z).unwrap_or(f64::MIN), self.height(x, z)?);
            (y >= before).then(|| (after - before).min(after - bounds.mins.y))
        };
        let lifts = bodies.iter().filter(|(_, body)| body.is_dynamic()).filter_map(|(handle, body)| {
            Some((handle, body.colliders().iter().filter_map(lift).reduce(f64::max).filter(|&metres| metres > 0.0)?))
        });
        for (handle, metres) in lifts.collect::<Vec<_>>() {
            let lifted = bodies[handle].translation() + frame.rotation * DVec3::Y * metres;
            bodies[handle].set_translation(lifted, true);
        }
        let shape = SharedShape::new(TerrainShape { terrain: self.clone(), has_props: old.has_props });
        colliders[ground].set_shape(shape);
        Ok(())
    }
}
