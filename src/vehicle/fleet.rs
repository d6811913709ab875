//! Many buggies that drive themselves.

use glam::DVec2;
use rayon::prelude::*;

use super::neighbours::Neighbours;
use super::traffic::SIGHT;
use super::{Autopilot, Buggy, Cruise};
use crate::terrain::Terrain;

/// Buggies in one rayon job: enough to hide the cost of handing it over.
const JOB: usize = 32;

/// Buggies with drivers, stepped together. They keep their distance, and [collide](Buggy::collide) when that fails.
/// The result does not depend on the number of threads.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fleet {
    buggies: Vec<Buggy>,
    drivers: Vec<Driver>,
}

#[derive(Clone, Debug, PartialEq)]
enum Driver {
    Autopilot(Box<Autopilot>),
    Cruise(Box<Cruise>),
}

impl Fleet {
    /// A fleet with no buggies.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a buggy and its driver.
    pub fn push(&mut self, buggy: Buggy, autopilot: Autopilot) {
        self.buggies.push(buggy);
        self.drivers.push(Driver::Autopilot(autopilot.into()));
    }

    /// Adds a buggy that follows the roads, as traffic.
    pub fn push_cruising(&mut self, buggy: Buggy, cruise: Cruise) {
        self.buggies.push(buggy);
        self.drivers.push(Driver::Cruise(cruise.into()));
    }

    /// Takes a buggy out, if there is one of that index. The rest keep their order.
    pub fn remove(&mut self, index: usize) -> Option<Buggy> {
        (index < self.len()).then(|| {
            self.drivers.remove(index);
            self.buggies.remove(index)
        })
    }

    /// The number of buggies.
    pub fn len(&self) -> usize {
        self.buggies.len()
    }

    /// Whether it has no buggies.
    pub fn is_empty(&self) -> bool {
        self.buggies.is_empty()
    }

    /// The buggies, in the order in which they were added.
    pub fn buggies(&self) -> &[Buggy] {
        &self.buggies
    }

    /// The same, to move them or to [push](Buggy::apply_impulse) them.
    pub fn buggies_mut(&mut self) -> &mut [Buggy] {
        &mut self.buggies
    }

    /// Gives every autopilot the same target, (x, z) in metres. They park round it.
    pub fn send_to(&mut self, target: DVec2) {
        for driver in &mut self.drivers {
            if let Driver::Autopilot(autopilot) = driver {
                autopilot.set_target(target);
            }
        }
    }

    /// Advances every buggy by [`Buggy::STEP`] seconds on rayon's threads, and
    /// [recovers](Buggy::recover) those that are stranded or lost. One whose autopilot is
    /// [trapped](Autopilot::is_trapped) is moved to the nearest good start.
    pub fn step(&mut self, terrain: &Terrain) {
        self.step_among(terrain, &mut []);
    }

    /// [`step`](Self::step) among buggies of your `own`. The fleet avoids those, and all collide. Then step your own yourself.
    pub fn step_among(&mut self, terrain: &Terrain, own: &mut [Buggy]) {
        let Self { buggies, drivers } = self;
        let neighbours = Neighbours::new(buggies.iter().chain(&*own).map(Buggy::place), SIGHT);
        let of_index = |index: usize| buggies.get(index).unwrap_or_else(|| &own[index - buggies.len()]);
        let decisions = drivers.par_iter_mut().zip(&*buggies).with_min_len(JOB).map(|(driver, buggy)| {
            let others = neighbours.around(buggy.place()).map(of_index);
            match driver {
                Driver::Autopilot(pilot) => (pilot.controls_among(terrain, buggy, &[], others), pilot.is_trapped()),
                Driver::Cruise(cruise) => (cruise.controls_among(terrain, buggy, others), false),
            }
        });
        let decisions: Vec<_> = decisions.collect();
        Buggy::collide(buggies.iter_mut().chain(own));
        buggies.par_iter_mut().zip(decisions).with_min_len(JOB).for_each(|(buggy, (controls, is_trapped))| {
            buggy.step(terrain, controls);
            if buggy.is_stranded() || buggy.is_lost(terrain) {
                buggy.recover(terrain);
            }
            if is_trapped && let Some(start) = Buggy::find_start(terrain, buggy.position().x, buggy.position().z) {
                buggy.relocate(terrain, start);
            }
        });
    }
}
