//! A race on one kind of query, which checks each entrant's answers before it is timed.

use everground::Ray;
use everground::glam::{DVec2, DVec3};

use crate::race::Race;
use crate::support::Scene;
use crate::support::height::{HeightPeer, check};
use crate::support::rays::{self, ContactPeer, RayPeer, RaySet};

pub struct Heat<'a> {
    pub race: Race<'a>,
    scene: &'a Scene,
    /// Queries in one call.
    batch: usize,
    /// How many of each entrant's answers are missing, or differ from everground's.
    pub wrong: Vec<(&'static str, usize)>,
}

impl<'a> Heat<'a> {
    pub fn new(scene: &'a Scene, batch: usize) -> Self {
        Self { race: Race::default(), scene, batch, wrong: Vec::new() }
    }

    pub fn heights<P: HeightPeer>(&mut self, name: &'static str, peer: &'a P, points: &'a [DVec2]) {
        self.heights_by(name, peer, points, P::one_by_one);
    }

    pub fn heights_by<P: HeightPeer>(
        &mut self,
        name: &'static str,
        peer: &'a P,
        points: &'a [DVec2],
        ask: impl Fn(&P, &[DVec2], &mut [f64]) + 'a,
    ) {
        self.wrong.push((name, check(peer, self.scene, points, &ask)));
        self.race.enter_queries(name, points, self.batch, move |points, out| ask(peer, points, out));
    }

    pub fn rays<P: RayPeer>(&mut self, name: &'static str, peer: &'a P, set: &'a RaySet) {
        self.rays_by(name, peer, set, P::one_by_one);
    }

    pub fn rays_by<P: RayPeer>(
        &mut self,
        name: &'static str,
        peer: &'a P,
        set: &'a RaySet,
        cast: impl Fn(&P, &[Ray], &mut [Option<f64>]) + 'a,
    ) {
        self.wrong.push((name, set.check(peer, &cast)));
        self.race.enter_queries(name, &set.rays, self.batch, move |rays, out| cast(peer, rays, out));
    }

    pub fn spheres<P: ContactPeer>(&mut self, name: &'static str, peer: &'a P, centres: &'a [DVec3]) {
        self.wrong.push((name, rays::check_contacts(peer, self.scene, centres)));
        self.race.enter_queries(name, centres, self.batch, |centres, out| {
            centres.iter().zip(out).for_each(|(&centre, out)| *out = peer.deepest_contact(centre, rays::RADIUS));
        });
    }
}
