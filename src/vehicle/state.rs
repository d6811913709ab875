//! Sets a buggy's state from outside: its pose, its speeds, or all of it from bytes.

use glam::{DQuat, DVec3};

use super::body::Body;
use super::bytes::{Codec, FARTHEST, Saved};
use super::{Buggy, BuggySettings};
use crate::error::{Error, check_point, check_range};

/// A buggy that is moved by more than this many metres does not recover to where it was.
const JUMP: f64 = 10.0;

impl Buggy {
    /// Puts the centre of mass at a position, and turns the chassis. It keeps its speeds, and comes up if that is under the ground.
    /// To stand it on its wheels somewhere, use [`relocate`](Self::relocate).
    ///
    /// A position that is not finite is an error, and so is a rotation of no length.
    pub fn set_pose(&mut self, position: DVec3, rotation: DQuat) -> Result<(), Error> {
        position
            .to_array()
            .into_iter()
            .try_for_each(|part| check_range("the buggy's position", part, -FARTHEST..=FARTHEST))?;
        check_range("the length of the buggy's rotation", rotation.length(), 1e-9..=1e9)?;
        let has_jumped = position.distance(self.body.position) > JUMP;
        self.body.position = position;
        self.body.rotation = if Body::is_rotation(rotation) { rotation } else { rotation.normalize() };
        self.clearance = 0;
        self.overturned_steps = 0;
        if has_jumped {
            self.safe_places = [self.place(); 2];
        }
        Ok(())
    }

    /// Sets the velocity in metres per second. It is limited to 150 m/s, and NaN counts as zero.
    pub fn set_velocity(&mut self, velocity: DVec3) {
        self.body.velocity = finite(velocity);
        self.body.limit_speeds();
    }

    /// Sets the spin in radians per second, about the world's axes. It is limited to 15, and NaN counts as zero.
    pub fn set_angular_velocity(&mut self, spin: DVec3) {
        self.body.spin = finite(spin);
        self.body.limit_speeds();
    }

    /// Strikes it with an `impulse` in newton seconds, at a `point` of the world, within the limits on its speeds.
    /// Its moment of inertia is 0.9 m² times its mass, about every axis. A vector that is not finite is an error.
    pub fn apply_impulse(&mut self, impulse: DVec3, point: DVec3) -> Result<(), Error> {
        check_point("the impulse", impulse)?;
        check_point("the impulse's point", point)?;
        self.body.push(point - self.body.position, impulse / self.settings.mass);
        self.body.spin = finite(self.body.spin);
        self.body.limit_speeds();
        Ok(())
    }

    /// All that it cannot regenerate, in under 400 bytes. They are the same on every platform.
    ///
    /// ```
    /// use everground::{Buggy, Controls, Terrain};
    ///
    /// let terrain = Terrain::new(1);
    /// let mut buggy = Buggy::spawn(&terrain, 0.0, 0.0)?;
    /// let mut restored = Buggy::from_bytes(&buggy.to_bytes())?;
    /// for buggy in [&mut buggy, &mut restored] {
    ///     buggy.step(&terrain, Controls { throttle: 1.0, ..Default::default() });
    /// }
    /// assert_eq!(restored.pose(), buggy.pose());
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Vec<u8> {
        self.write()
    }

    /// The buggy that gave these [bytes](Self::to_bytes), which goes on with the same bits on the same terrain. It has no
    /// [tyre contacts](Self::tyre_contacts) until its next step. Bytes that are damaged, or of something else, are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Buggy, Error> {
        Self::new(Body::at_rest(DVec3::ZERO, DVec3::Y, 0.0), BuggySettings::default()).read(bytes)
    }
}

/// Its length can be squared.
fn finite(vector: DVec3) -> DVec3 {
    vector.map(|part| if part.is_nan() { 0.0 } else { part.clamp(-1e100, 1e100) })
}

impl Saved for Buggy {
    const NAME: &str = "a buggy";
    const LETTER: u8 = b'B';

    fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error> {
        self.body.code(codec)?;
        self.settings.code(codec)?;
        self.wheels.iter_mut().try_for_each(|wheel| wheel.code(codec))?;
        codec.up_to("the steering", &mut self.steering, 1.5)?;
        codec.within("the wheels' angle", &mut self.steer_angle, -1.0..=1.0)?;
        codec.any(&mut self.clearance)?;
        codec.up_to("a safe place", &mut self.safe_places, 2.0 * FARTHEST)?;
        codec.any(&mut self.overturned_steps)?;
        codec.within("the phase", &mut self.phase, 0..=Self::PERIOD - 1)?;
        codec.within("the distance", &mut self.distance, 0.0..=f64::MAX)?;
        codec.within("the number of queries", &mut self.queries, 0..=u64::MAX / 2)
    }
}

/// What two remember of their surroundings makes no difference.
impl PartialEq for Buggy {
    fn eq(&self, other: &Self) -> bool {
        self.to_bytes() == other.to_bytes()
    }
}
