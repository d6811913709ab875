//! Tiles of height field, with the solids on them, under Avian's bodies.

use avian3d::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags, SharedShape};
use avian3d::parry::utils::Array2;
use avian3d::prelude::*;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_transform_interpolation::TranslationEasingState;
use everground::glam::{DVec2, DVec3, I64Vec2};
use everground::{Prop, Solid, SolidShape, StructureId, Terrain};

use crate::origin::{Anchored, OriginShifted, from_library};
use crate::{Ground, GroundSystems, Origin};

/// Cells along a tile's side. Avian's height fields must be square.
const CELLS: usize = 32;
/// Metres of ground round a body: room for its own shape casts, and for a boulder that reaches in from the next tile.
const MARGIN: f32 = 2.0;
/// There is ground under the next so many steps of a body.
const STEPS_AHEAD: f32 = 3.0;
/// A tile stays for so many steps after it was last needed.
const LINGER: u64 = 128;
/// Under one collider, along each axis. It bounds what a wild size or speed can take, at about 100 MB.
const MAX_TILES: i64 = 128;

/// Marks the static bodies that the plug-in keeps under yours.
///
/// They take any `Friction`, `Restitution` and `CollisionLayers` that the [`Ground`]'s entity has when they are made.
#[derive(Component, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GroundCollider {
    /// The trunk or boulder that it is, if any.
    pub prop: Option<Prop>,
    /// The structure that it is a part of, if any.
    pub structure: Option<StructureId>,
}

#[derive(Resource, Default)]
pub(crate) struct Tiles {
    /// What they were made from.
    source: Option<(Terrain, Origin)>,
    kept: HashMap<Part, Kept>,
    step: u64,
}

/// A structure may reach over many tiles, so it is kept by itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Tile(I64Vec2),
    Structure(StructureId),
}

struct Kept {
    bodies: Vec<Entity>,
    /// The least and the greatest (x, z).
    corners: [DVec2; 2],
    /// The step that last needed it.
    needed: u64,
    /// Those that reach over a tile.
    structures: Vec<StructureId>,
}

pub(crate) fn plugin(app: &mut App) {
    // Avian runs this schedule once it has placed its bodies, from whichever one it was given.
    let before_the_step = keep_tiles.before(PhysicsStepSystems::First).ambiguous_with_all();
    app.init_resource::<Tiles>().add_systems(PhysicsSchedule, before_the_step);
    app.configure_sets(PostUpdate, GroundSystems::Shift.before(PhysicsSystems::First));
    app.add_systems(PostUpdate, shift_bodies.after(crate::origin::follow).in_set(GroundSystems::Shift));
}

fn shift_bodies(
    mut shifts: MessageReader<OriginShifted>,
    mut bodies: Query<(&mut Position, Option<&mut TranslationEasingState>)>,
    mut tiles: ResMut<Tiles>,
    origin: Res<Origin>,
) {
    for &OriginShifted(shift) in shifts.read() {
        for (mut position, easing) in &mut bodies {
            // One that Avian has yet to place keeps its placeholder, which is too large to change.
            position.0 -= shift;
            if let Some(easing) = easing.map(Mut::into_inner) {
                [&mut easing.start, &mut easing.end].into_iter().flatten().for_each(|end| *end -= shift);
            }
        }
        if let Some((_, own)) = &mut tiles.source {
            *own = *origin;
        }
    }
}

/// The (x, z) of vertex (0, 0), and a tile's sides.
fn lattice(terrain: &Terrain) -> [DVec2; 2] {
    [if terrain.is_endless() { DVec2::ZERO } else { terrain.extent()[0] }, terrain.cell_size() * CELLS as f64]
}

fn corners(terrain: &Terrain, tile: I64Vec2) -> [DVec2; 2] {
    let [start, size] = lattice(terrain);
    [tile, tile + 1].map(|index| start + index.as_dvec2() * size)
}

type Manner<'a> = (Option<&'a Friction>, Option<&'a Restitution>, Option<&'a CollisionLayers>);

pub(crate) fn keep_tiles(
    mut commands: Commands,
    grounds: Query<(&Ground, Manner)>,
    colliders: Query<
        (&Collider, &ColliderOf, &ColliderTransform),
        (Without<GroundCollider>, Without<ColliderDisabled>),
    >,
    bodies: Query<(&RigidBody, &Position, &LinearVelocity, Has<Sleeping>), Without<GroundCollider>>,
    (origin, time): (Res<Origin>, Res<Time>),
    mut tiles: ResMut<Tiles>,
) {
    let Tiles { source, kept, step } = &mut *tiles;
    let ground = grounds.single().ok();
    let old = std::mem::replace(source, ground.map(|(ground, _)| (ground.0.clone(), *origin)));
    let old = old.filter(|(_, own)| *own == *origin).map(|(terrain, _)| terrain);
    let differences = old.as_ref().zip(ground).map(|(old, (new, _))| old.differences(new));
    let differs = |min, max| differences.as_ref().is_none_or(|differs| differs(min, max));
    *step += 1;
    kept.retain(|_, Kept { bodies, corners: [min, max], needed, .. }| {
        let stays = *step < *needed + LINGER && old.is_some() && !differs(*min, *max);
        bodies.iter().filter(|_| !stays).for_each(|&entity| commands.entity(entity).try_despawn());
        stays
    });

    let Some((Ground(terrain), manner)) = ground else { return };
    let [start, size] = lattice(terrain);
    for (collider, &ColliderOf { body }, transform) in &colliders {
        let Ok((kind, position, velocity, is_asleep)) = bodies.get(body) else { continue };
        if kind.is_static() || !(position.0 + velocity.0).is_finite() {
            continue;
        }
        let ball = collider.shape_scaled().compute_local_bounding_sphere();
        let radius = transform.translation.length() + ball.center.length() + ball.radius;
        let ahead = position.0 + velocity.0 * time.delta_secs() * STEPS_AHEAD;
        let (min, max) = (position.min(ahead) - radius - MARGIN, position.max(ahead) + radius + MARGIN);
        let [min, middle, max] = [min, position.0, max].map(|point| origin.place(point));
        if is_asleep && old.is_some() && differs(min, max) {
            commands.queue_silenced(WakeBody(body));
        }
        let index = |place: DVec2| ((place - start) / size).floor().clamp(DVec2::splat(-1e15), DVec2::splat(1e15));
        let [min, middle, max] = [min, middle, max].map(|place| index(place).as_i64vec2());
        let (first, last) = (min.max(middle - MAX_TILES / 2), max.min(middle + MAX_TILES / 2));
        if [first, last] != [min, max] {
            let cells = MAX_TILES * CELLS as i64;
            error_once!(
                "{body} spans over {cells} cells, and has ground only under its middle: make it smaller or slower, or the cells larger"
            );
        }
        for tile in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z))) {
            let mut spawner = Spawner { commands: commands.reborrow(), terrain, origin: *origin, manner };
            let own = kept.entry(Part::Tile(tile)).or_insert_with(|| spawner.tile(tile));
            own.needed = *step;
            for id in own.structures.clone() {
                kept.entry(Part::Structure(id)).or_insert_with(|| spawner.structure(id)).needed = *step;
            }
        }
    }
}

struct Spawner<'a, 'w> {
    commands: Commands<'w, 'a>,
    terrain: &'a Terrain,
    origin: Origin,
    manner: Manner<'a>,
}

impl Spawner<'_, '_> {
    fn tile(&mut self, tile: I64Vec2) -> Kept {
        let terrain = self.terrain;
        let corners @ [min, max] = corners(terrain, tile);
        let mut bodies = Vec::new();
        if let Some((collider, base)) = height_field(terrain, tile) {
            let middle = DVec3::new(min.x.midpoint(max.x), base.into(), min.y.midpoint(max.y));
            bodies.push(self.body(GroundCollider { prop: None, structure: None }, collider, middle, Quat::IDENTITY));
        }
        let props = terrain
            .props_in(min, max)
            .inspect_err(|error| error_once!("trunks and boulders have no colliders: {error}"));
        for prop in props.into_iter().flatten() {
            bodies.extend(
                prop.solid().map(|solid| self.solid(GroundCollider { prop: Some(prop), structure: None }, &solid)),
            );
        }
        let structures = terrain.structures_in(min, max).into_iter().flatten().map(|structure| structure.id).collect();
        Kept { bodies, corners, needed: 0, structures }
    }

    /// One that is gone has no bodies.
    fn structure(&mut self, id: StructureId) -> Kept {
        let structure = self.terrain.structure(id);
        let solids = structure.iter().flat_map(|structure| structure.solids());
        let bodies =
            solids.map(|solid| self.solid(GroundCollider { prop: None, structure: Some(id) }, solid)).collect();
        let bounds = structure.map(|structure| structure.bounds().map(|corner| DVec2::new(corner.x, corner.z)));
        Kept { bodies, corners: bounds.unwrap_or(self.terrain.extent()), needed: 0, structures: Vec::new() }
    }

    fn solid(&mut self, marker: GroundCollider, solid: &Solid) -> Entity {
        let collider = match solid.shape() {
            SolidShape::Ball { radius } => Collider::sphere(radius as f32),
            SolidShape::Capsule { radius, length } => Collider::capsule(radius as f32, length as f32),
            SolidShape::Box { size } => Cuboid::from_size(from_library(size)).into(),
            SolidShape::Rock { scale } => {
                Collider::convex_hull(SolidShape::ROCK.map(|corner| from_library(corner * scale)).into())
                    .expect("a rock has a size")
            }
        };
        self.body(marker, collider, solid.centre(), Quat::from_array(solid.rotation().as_quat().to_array()))
    }

    fn body(&mut self, marker: GroundCollider, collider: Collider, point: DVec3, rotation: Quat) -> Entity {
        let translation = self.origin.to_bevy(point);
        let place = (
            Anchored(point),
            Transform { translation, rotation, ..default() },
            Position(translation),
            Rotation(rotation),
        );
        let mut entity = self.commands.spawn((marker, RigidBody::Static, collider, place));
        let (friction, restitution, layers) = self.manner;
        friction.inspect(|&&friction| _ = entity.insert(friction));
        restitution.inspect(|&&restitution| _ = entity.insert(restitution));
        layers.inspect(|&&layers| _ = entity.insert(layers));
        entity.id()
    }
}

/// It counts from a height of its own. `None` if it is all holes.
fn height_field(terrain: &Terrain, tile: I64Vec2) -> Option<(Collider, f32)> {
    const SIDE: usize = CELLS + 1;
    let mut heights = [0.0; SIDE * SIDE];
    terrain.fill_grid(tile * CELLS as i64, SIDE, &mut heights);
    let base = heights.iter().find(|height| !height.is_nan())?.round();
    let at = |x, z| heights[z * SIDE + x];
    // parry's rows run along z, and it stores a column at a time.
    let samples = (0..SIDE * SIDE).map(|k| at(k / SIDE, k % SIDE) - base).map(|y| if y.is_nan() { 0.0 } else { y });
    let samples = Array2::new(SIDE, SIDE, samples.collect());
    let size = lattice(terrain)[1].as_vec2();
    let mut field =
        HeightField::with_flags(samples, Vec3::new(size.x, 1.0, size.y), HeightFieldFlags::FIX_INTERNAL_EDGES);
    for (x, z) in (0..CELLS * CELLS).map(|k| (k % CELLS, k / CELLS)) {
        let mut status = HeightFieldCellStatus::empty();
        let diagonal = at(x + 1, z) + at(x, z + 1);
        status.set(HeightFieldCellStatus::LEFT_TRIANGLE_REMOVED, (diagonal + at(x, z)).is_nan());
        status.set(HeightFieldCellStatus::RIGHT_TRIANGLE_REMOVED, (diagonal + at(x + 1, z + 1)).is_nan());
        field.set_cell_status(z, x, status);
    }
    Some((SharedShape::new(field).into(), base))
}
