//! Who has the wheel: the user, or an autopilot until the user touches a control.

use glam::{DVec2, DVec3};

use super::pedals::Pedals;
use crate::{Autopilot, Buggy, Controls, Cruise, Terrain};

#[derive(Default)]
pub struct Driver {
    pilots: Option<(Cruise, Autopilot)>,
}

impl Driver {
    pub fn is_cruising(&self) -> bool {
        self.pilots.is_some()
    }

    pub fn set_cruising(&mut self, is_cruising: bool) {
        self.pilots = is_cruising.then(|| (Cruise::new(), Autopilot::new(DVec2::NAN)));
    }

    /// For another route.
    pub fn start_afresh(&mut self) {
        self.set_cruising(self.is_cruising());
    }

    /// Whether the autopilot that has the wheel can find no way on.
    pub fn is_trapped(&self) -> bool {
        self.pilots.is_some_and(|(cruise, autopilot)| cruise.is_trapped() || autopilot.is_trapped())
    }

    /// An autopilot goes to the `destination`, by the `lane` if there is one, or with none along the roads.
    pub fn controls(
        &mut self,
        terrain: &Terrain,
        buggy: &Buggy,
        pedals: Pedals,
        destination: Option<DVec2>,
        lane: &[DVec3],
        others: &[Buggy],
    ) -> Controls {
        self.pilots.take_if(|_| pedals.is_touched());
        match (&mut self.pilots, destination) {
            (None, _) => pedals.controls(buggy),
            (Some((cruise, _)), None) => cruise.controls_among(terrain, buggy, others),
            (Some((cruise, autopilot)), Some(destination)) => {
                *cruise = Cruise::new();
                if lane.is_empty() {
                    autopilot.set_target(destination);
                }
                autopilot.controls_among(terrain, buggy, lane, others)
            }
        }
    }
}

#[cfg(test)]
#[test]
fn any_input_takes_the_wheel_back() {
    use winit::keyboard::KeyCode::*;
    let terrain = Terrain::from_recipe(&Default::default()).unwrap();
    let buggy = Buggy::spawn(&terrain, 0.0, 0.0).unwrap();
    for key in [KeyW, KeyS, KeyA, ArrowRight, Space] {
        let mut driver = Driver::default();
        let mut input = super::input::Input::default();
        driver.set_cruising(true);
        assert!(
            driver.controls(&terrain, &buggy, input.pedals(), None, &[], &[]).throttle > 0.0 && driver.is_cruising()
        );
        input.pressed.push(key);
        let pedals = input.pedals();
        assert!(
            driver.controls(&terrain, &buggy, pedals, None, &[], &[]) == pedals.controls(&buggy)
                && !driver.is_cruising()
        );
    }
}
