//! Many buggies that drive themselves.

use glam::DVec2;
use rayon::prelude::*;

use super::{Autopilot, Buggy};
use crate::terrain::Terrain;

/// Buggies in one rayon job: enough to hide the cost of handing it over.
const JOB: usize = 32;

/// Buggies with autopilots, stepped together. They pass through each other, so the result does
/// not depend on the number of threads.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fleet {
    buggies: Vec<Buggy>,
    autopilots: Vec<Autopilot>,
}

impl Fleet {
    /// A fleet with no buggies.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a buggy and its driver.
    pub fn push(&mut self, buggy: Buggy, autopilot: Autopilot) {
        self.buggies.push(buggy);
        self.autopilots.push(autopilot);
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

    /// Gives every autopilot the same target, (x, z) in metres.
    pub fn send_to(&mut self, target: DVec2) {
        self.autopilots.iter_mut().for_each(|autopilot| autopilot.set_target(target));
    }

    /// Advances every buggy by [`Buggy::STEP`] seconds on rayon's threads, and
    /// [recovers](Buggy::recover) those that are stranded or lost. One that is
    /// [trapped](Autopilot::is_trapped) is moved to the nearest good start.
    pub fn step(&mut self, terrain: &Terrain) {
        self.buggies.par_iter_mut().zip(&mut self.autopilots).with_min_len(JOB).for_each(|(buggy, autopilot)| {
            let controls = autopilot.controls(terrain, buggy);
            buggy.step(terrain, controls);
            if buggy.is_stranded() || buggy.is_lost(terrain) {
                buggy.recover(terrain);
            }
            if autopilot.is_trapped()
                && let Some(start) = Buggy::find_start(terrain, buggy.position().x, buggy.position().z)
            {
                buggy.relocate(terrain, start);
            }
        });
    }
}
