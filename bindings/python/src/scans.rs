//! Heights under a pattern that goes with each robot.

use everground::glam::{DVec2, DVec3, Vec3Swizzles};
use numpy::prelude::*;
use pyo3::prelude::*;

use crate::arrays::{Answers, Vectors, numbers};
use crate::axes::Up;
use crate::points::{HEIGHTS, OTHERS};
use crate::threads::{job_size, run};
use crate::world::World;
use crate::{Object, rotations};

/// Metres: the height of a sensor that is given as a place on the map.
const OVERHEAD: f64 = 1e6;

impl World {
    /// The shape of some places or positions, and where each sensor is.
    fn sensors(&self, places: &Object<'_>) -> PyResult<(Vec<usize>, Vec<DVec3>)> {
        let places = numbers("places", places)?;
        if places.shape().last() == Some(&3) {
            let positions = Vectors::<3>::new("places", places.as_any())?;
            return Ok((
                positions.shape().into(),
                positions.all().iter().map(|&point| self.up.inward(point)).collect(),
            ));
        }
        let places = Vectors::<2>::new("places", places.as_any())?;
        let overhead = |&place| self.up.place(place).extend(OVERHEAD).xzy();
        Ok((places.shape().into(), places.all().iter().map(overhead).collect()))
    }

    pub fn height_scan<'py>(
        &self,
        [places, yaws]: [&Object<'py>; 2],
        pattern: &Vectors<'py, 2>,
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let py = places.py();
        let (shape, sensors) = self.sensors(places)?;
        let yaws = rotations::yaws(yaws, &shape, self.up)?;
        let mut answers = Answers::<f64>::new(py, &shape, pattern.shape(), out)?;
        let pattern = pattern.all();
        let each = pattern.len().max(1);
        let size = job_size(sensors.len(), if props { OTHERS } else { HEIGHTS }.map(|heights| heights / each));
        // With Z up, the pattern's second axis and the map's are both mirrored.
        let mirror = if self.up == Up::Z { -1.0 } else { 1.0 };
        run(py, answers.all().chunks_mut(size * each).enumerate(), |(job, out)| {
            for (index, out) in (job * size..).zip(out.chunks_mut(each)) {
                let sensor = sensors[index];
                let (sin, cos) = yaws[index % yaws.len()].sin_cos();
                let forward = DVec2::new(cos, -sin);
                let aside = DVec2::new(sin, cos) * mirror;
                let place = |[x, y]: [f64; 2]| sensor.xz() + (forward * x + aside * y);
                self.heights_at(pattern, out, place);
                if !sensor.y.is_finite() {
                    out.fill(f64::NAN);
                } else if props {
                    for (&point, height) in pattern.iter().zip(out) {
                        let floor = self.terrain.floor_below(place(point).extend(sensor.y).xzy());
                        *height = floor.map_or(*height, |floor| floor.point.y.max(*height));
                    }
                }
            }
            Ok(())
        })?;
        answers.finish()
    }
}
