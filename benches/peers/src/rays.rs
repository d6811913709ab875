//! Rays and sphere contacts on `fbm`.

use everground::glam::DVec3;
use everground::{Ray, Terrain};
use parry3d::shape::{HeightField, TriMesh};

use crate::embree::{Embree, EmbreeGrid};
use crate::names::*;
use crate::race::Race;
use crate::support::obvhs::Obvhs;
use crate::support::parry::Parry;
use crate::support::rays::{self, ContactPeer, Field, RayPeer};
use crate::support::{Peer, Scene};
use crate::table::Table;

const FIELD: &str = "everground, `Terrain::from_field`";
/// Queries in one call.
const BATCH: usize = 32;

/// A race that checks each entrant's answers, and counts those that differ from everground's.
struct RayRace<'a, 'b> {
    race: Race<'a>,
    scene: &'a Scene,
    wrong: &'b mut Vec<(&'static str, usize)>,
}

impl<'a> RayRace<'a, '_> {
    fn singly<P: RayPeer>(&mut self, name: &'static str, peer: &'a P, set: &'a [Ray]) {
        self.in_batches(name, peer, set, P::one_by_one);
    }

    fn in_batches<P: RayPeer>(
        &mut self,
        name: &'static str,
        peer: &'a P,
        set: &'a [Ray],
        cast: impl Fn(&P, &[Ray], &mut [Option<f64>]) + 'a,
    ) {
        self.wrong.push((name, rays::check_rays(peer, self.scene, set, &cast)));
        self.race.enter_queries(name, set, BATCH, move |set, out| cast(peer, set, out));
    }

    fn spheres<P: ContactPeer>(&mut self, name: &'static str, peer: &'a P, centres: &'a [DVec3]) {
        self.wrong.push((name, rays::check_contacts(peer, self.scene, centres)));
        self.race.enter_queries(name, centres, BATCH, |centres, out| {
            centres.iter().zip(out).for_each(|(&centre, out)| *out = peer.deepest_contact(centre, rays::RADIUS));
        });
    }
}

pub fn measure() -> Table {
    let (scene, mut table, mut wrong) = (&Scene::new("fbm", 2049), Table::default(), Vec::new());
    let (terrain, stored) = (Terrain::build(scene), Field::build(scene));
    let (field, mesh) = (Parry::<HeightField>::build(scene), Parry::<TriMesh>::build(scene));
    let (embree, grid, obvhs) = (<Embree>::build(scene), EmbreeGrid::build(scene), Obvhs::build(scene));
    for (pattern, set) in &rays::ray_sets(scene) {
        let mut entrants = RayRace { race: Race::default(), scene, wrong: &mut wrong };
        entrants.singly(EVERGROUND, &terrain, set);
        entrants.singly(FIELD, &stored, set);
        entrants.singly(EMBREE, &embree, set);
        entrants.in_batches(EMBREE_PACKETS, &embree, set, Embree::cast_in_packets);
        entrants.singly(EMBREE_GRID, &grid, set);
        entrants.singly(OBVHS, &obvhs, set);
        entrants.singly(PARRY_MESH, &mesh, set);
        entrants.singly(PARRY_FIELD, &field, set);
        table.set_times(&format!("{}{} ray", pattern[..1].to_uppercase(), &pattern[1..]), &entrants.race.run());
    }
    let centres = rays::spheres(scene);
    let mut entrants = RayRace { race: Race::default(), scene, wrong: &mut wrong };
    entrants.spheres(EVERGROUND, &terrain, &centres);
    entrants.spheres(FIELD, &stored, &centres);
    entrants.spheres(PARRY_MESH, &mesh, &centres);
    entrants.spheres(PARRY_FIELD, &field, &centres);
    table.set_times("Sphere", &entrants.race.run());
    for row in table.rows.clone() {
        let count = wrong.iter().filter(|entry| entry.0 == row).map(|entry| entry.1).sum();
        table.set_count(&row, "Other answers", count);
    }
    table
}
