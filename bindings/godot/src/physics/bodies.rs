//! The scene's moving bodies, which need ground under them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::{CharacterBody3D, PhysicalBone3D, PhysicsBody3D, RigidBody3D, World3D};
use godot::prelude::*;

use crate::origin;

/// Each body's shapes are measured again once in so many steps.
const REMEASURE: u64 = 64;

/// Finds each one as it enters the tree.
pub struct Bodies {
    world: Gd<World3D>,
    tree: Gd<SceneTree>,
    on_added: Callable,
    arrivals: Rc<RefCell<Vec<Gd<PhysicsBody3D>>>>,
    /// With the box round its shapes, in its own frame.
    known: HashMap<InstanceId, (Gd<PhysicsBody3D>, Aabb)>,
}

/// One of them, as it is in this step.
pub struct Body {
    pub node: Gd<PhysicsBody3D>,
    pub bounds: Aabb,
    pub velocity: Vector3,
    pub is_asleep: bool,
}

impl Bodies {
    pub fn new(tree: Gd<SceneTree>, world: Gd<World3D>) -> Option<Self> {
        let present = tree.get_root()?.find_children_ex("*").type_("PhysicsBody3D").owned(false).done();
        let arrivals = Rc::new(RefCell::new(present.iter_shared().filter_map(moving).collect::<Vec<_>>()));
        let list = arrivals.clone();
        let on_added = Callable::from_fn("everground_node_added", move |arguments| {
            list.borrow_mut().extend(arguments[0].try_to().ok().and_then(moving));
        });
        tree.clone().connect("node_added", &on_added);
        Some(Self { world, tree, on_added, arrivals, known: HashMap::new() })
    }

    /// Those that can meet a collision `layer`.
    pub fn all(&mut self, step: u64, layer: u32) -> Vec<Body> {
        let is_here = |node: &Gd<PhysicsBody3D>| node.is_instance_valid() && node.is_inside_tree();
        for node in self.arrivals.take().into_iter().filter(is_here) {
            if node.get_world_3d().as_ref() == Some(&self.world) {
                self.known.insert(node.instance_id(), (node.clone(), measured(&node)));
            } else {
                self.known.remove(&node.instance_id());
            }
        }
        self.known.retain(|_, (node, _)| is_here(node));
        let body = |(turn, (node, shapes)): (u64, &mut (Gd<PhysicsBody3D>, Aabb))| {
            if turn.is_multiple_of(REMEASURE) || !shapes.has_surface() {
                *shapes = measured(node);
            }
            let (velocity, is_asleep) = match_class! { node.clone(),
                rigid @ RigidBody3D => (rigid.get_linear_velocity(), rigid.is_sleeping()),
                character @ CharacterBody3D => (character.get_velocity(), false),
                bone @ PhysicalBone3D => (bone.get_linear_velocity(), false),
                _ => (Vector3::ZERO, false),
            };
            Body { node: node.clone(), bounds: node.get_global_transform() * *shapes, velocity, is_asleep }
        };
        let colliding = self.known.values_mut().filter(|(node, _)| node.get_collision_mask() & layer != 0);
        let bodies = (step..).zip(colliding).map(body);
        bodies.filter(|body| body.bounds.is_finite() && body.velocity.is_finite()).collect()
    }
}

impl Drop for Bodies {
    fn drop(&mut self) {
        if self.tree.is_instance_valid() {
            self.tree.disconnect("node_added", &self.on_added);
        }
    }
}

fn moving(node: Gd<Node>) -> Option<Gd<PhysicsBody3D>> {
    node.try_cast::<PhysicsBody3D>().ok().filter(|body| !body.is_class("StaticBody3D"))
}

fn measured(body: &Gd<PhysicsBody3D>) -> Aabb {
    let of_owner = |owner: u32| {
        let shapes = (0..body.shape_owner_get_shape_count(owner))
            .filter_map(move |index| body.shape_owner_get_shape(owner, index));
        shapes.filter_map(move |shape| Some(body.shape_owner_get_transform(owner) * shape.get_debug_mesh()?.get_aabb()))
    };
    let owners = body.clone().get_shape_owners();
    let enabled =
        owners.as_slice().iter().map(|&owner| owner as u32).filter(|&owner| !body.is_shape_owner_disabled(owner));
    enabled.flat_map(of_owner).reduce(Aabb::merge).unwrap_or_default()
}

/// A body that must rise out of the ground, or only wake.
pub struct Lift {
    pub node: Gd<PhysicsBody3D>,
    pub metres: f32,
}

impl Lift {
    pub fn apply(mut self) {
        // These are where a script has put them.
        let is_frozen = self.node.clone().try_cast::<RigidBody3D>().is_ok_and(|rigid| rigid.is_freeze_enabled());
        if is_frozen || !self.node.can_process() || !measured(&self.node).has_surface() {
            return;
        }
        if self.metres > 0.0 {
            let position = self.node.get_global_position();
            self.node.set_global_position(position + Vector3::UP * self.metres);
            origin::teleport(self.node.clone());
        }
        if let Ok(mut rigid) = self.node.try_cast::<RigidBody3D>() {
            rigid.set_sleeping(false);
            let velocity = rigid.get_linear_velocity();
            if self.metres > 0.0 && velocity.y < 0.0 {
                rigid.set_linear_velocity(Vector3 { y: 0.0, ..velocity });
            }
        }
    }
}
