//! What can be tuned.

use super::bytes::Codec;
use crate::error::Error;
use crate::settings::{Settings, Value, settings};

settings! {
    /// How a [`Buggy`](crate::Buggy) drives. Springs, dampers and brakes scale with the mass.
    /// A buggy keeps each to about seven digits.
    #[derive(Copy)]
    pub struct BuggySettings {
        /// The mass in kilograms.
        mass: f64 = 800.0, in 100.0..=10_000.0;
        /// The engine's power at the wheels, in watts.
        power: f64 = 140_000.0, in 0.0..=2e6;
        /// The most that the engine pulls at low speed, in newtons.
        pull: f64 = 7_500.0, in 0.0..=2e5;
        /// The speed at which the engine stops pulling, in metres per second.
        top_speed: f64 = 42.0, in 1.0..=80.0;
        /// The same in reverse, in metres per second.
        reverse_speed: f64 = 12.0, in 1.0..=80.0;
        /// The deceleration that the brakes ask of the tyres, in metres per second squared.
        braking: f64 = 11.0, in 0.0..=30.0;
        /// The tyres' coefficient of friction on rock. Other surfaces give a share of it.
        grip: f64 = 1.3, in 0.0..=3.0;
        /// The front wheels' greatest angle, in radians. It eases as the speed rises.
        steering_lock: f64 = 0.6, in 0.05..=0.8;
        /// The seconds that the steering takes from the centre to full lock.
        steering_time: f64 = 0.22, in 0.01..=2.0;
        /// The wheels' radius in metres.
        wheel_radius: f64 = 0.45, in 0.35..=0.7;
        /// How far the springs are compressed at rest, in metres. Less is stiffer.
        sag: f64 = 0.24, in 0.08..=0.4;
        /// The dampers' strength, as a share of critical damping.
        damping: f64 = 0.6, in 0.1..=1.2;
        /// The anti-roll bars' stiffness, as a share of the springs'.
        anti_roll: f64 = 0.6, in 0.0..=2.0;
        /// The air's drag in newtons at 1 m/s. It grows with the square of the speed.
        air_drag: f64 = 0.7, in 0.0..=10.0;
        /// How much the buggy catches its own slides and levels itself in the air. 0 is not at all.
        assist: f64 = 1.0, in 0.0..=1.0;
    }
}

/// The shortest decimal that rounds to a number, so that 0.3 stays 0.3.
fn widened(number: f32) -> f64 {
    number.to_string().parse().expect("a number's text parses")
}

impl BuggySettings {
    fn numbers(&mut self) -> impl Iterator<Item = &mut f64> {
        self.fields()
            .into_iter()
            .filter_map(|field| if let Value::Number(number) = field.value { Some(number) } else { None })
    }

    /// As its bytes keep it.
    pub(super) fn rounded(mut self) -> Self {
        self.numbers().for_each(|number| *number = widened(*number as f32));
        self
    }

    /// A bit for each that is not the default, and then those.
    pub(super) fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        let mut changed = 0_u16;
        if *self != Self::default() {
            let mut default = Self::default();
            let differences = self.numbers().zip(default.numbers()).map(|(own, default)| own != default);
            changed = differences.enumerate().map(|(bit, differs)| u16::from(differs) << bit).sum();
        }
        codec.within("the list of settings", &mut changed, 0..=0x7fff)?;
        if changed == 0 {
            return Ok(());
        }
        for (_, number) in self.numbers().enumerate().filter(|(bit, _)| changed >> bit & 1 == 1) {
            let mut short = *number as f32;
            codec.any(&mut short)?;
            *number = widened(short);
        }
        codec.check(|| self.check("the setting "))
    }
}
