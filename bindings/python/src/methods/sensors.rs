//! Scans, rays and cameras.

use pyo3::prelude::*;

use super::Terrain;
use crate::arguments::{self, OneOrTwo};
use crate::arrays::Vectors;
use crate::rays::{HitParts, Reach, Sensors};
use crate::{Object, from_python};

impl Terrain {
    fn hits<'py>(this: &Bound<'py, Self>, (arrays, solids): HitParts<'py>) -> PyResult<Object<'py>> {
        from_python!(this.py(), "everground._hits", "new_hits").call1((arrays, solids, this))
    }
}

#[pymethods]
impl Terrain {
    /// (N, 2), (N,), (M, 2) -> (N, M): the heights under a level pattern at each place, turned anticlockwise by its yaw in radians.
    /// It takes a lidar's poses too. With props, it reads the solids that are below the sensor, which for a place is all of them.
    #[pyo3(signature = (places, yaws, pattern, *, props = false, out = None))]
    fn height_scan<'py>(
        &self,
        places: &Object<'py>,
        yaws: &Object<'py>,
        pattern: &Object<'py>,
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        self.0.height_scan([places, yaws], &Vectors::new("pattern", pattern)?, props, out)
    }

    /// Where rays first meet the ground, or with props a solid. (..., 3) origins and directions broadcast.
    #[pyo3(signature = (origins, directions, max_distance = 1000.0, *, props = false, out = None))]
    fn cast_rays<'py>(
        this: &Bound<'py, Self>,
        origins: &Object<'py>,
        directions: &Object<'py>,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
        props: bool,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<Object<'py>> {
        let rays = Vectors::pair(["origins", "directions"], [origins, directions])?;
        Self::hits(this, this.get().0.cast_rays(&rays, Reach::new(max_distance, props)?, out)?)
    }

    /// (N, 3), (N,) yaws or (N, 4) quaternions as (w, x, y, z), (M, 3) directions -> (N, M) distances. A miss is inf.
    /// Yaws may also be (N, 1), and one quaternion for all is (1, 4). A pose that is not finite gives NaN.
    #[pyo3(signature = (positions, rotations, pattern, max_distance = 100.0, *, props = false, out = None))]
    fn lidar<'py>(
        &self,
        positions: &Object<'py>,
        rotations: &Object<'py>,
        pattern: &Object<'py>,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        self.0.lidar(&Sensors::new([positions, rotations, pattern], self.0.up)?, Reach::new(max_distance, props)?, out)
    }

    /// Depth, normals and labels from pinhole cameras at a lidar's poses, which look along their first axis. size is the
    /// columns and rows, and fov the radians from top to bottom. With sun, a direction towards it, there are shadows.
    #[pyo3(signature = (
        positions, rotations, size = OneOrTwo([160, 120]), fov = 1.0, max_distance = 1000.0, *, sun = None, props = true
    ))]
    #[pyo3(
        text_signature = "($self, positions, rotations, size=(160, 120), fov=1.0, max_distance=1000.0, *, sun=None, props=True)"
    )]
    fn camera<'py>(
        this: &Bound<'py, Self>,
        positions: &Object<'py>,
        rotations: &Object<'py>,
        #[pyo3(from_py_with = arguments::size)] size: OneOrTwo<i64>,
        #[pyo3(from_py_with = arguments::fov)] fov: f64,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
        sun: Option<&Object<'py>>,
        props: bool,
    ) -> PyResult<Object<'py>> {
        let arguments = (this, (positions, rotations), <(_, _)>::from(size.0), fov, max_distance, sun, props);
        from_python!(this.py(), "everground._hits", "camera").call1(arguments)
    }

    fn _beams<'py>(
        this: &Bound<'py, Self>,
        positions: &Object<'py>,
        rotations: &Object<'py>,
        pattern: &Object<'py>,
        max_distance: f64,
        props: bool,
    ) -> PyResult<Object<'py>> {
        let world = &this.get().0;
        let sensors = Sensors::new([positions, rotations, pattern], world.up)?;
        Self::hits(this, world.beam_hits(&sensors, Reach::new(max_distance, props)?)?)
    }

    /// Whether the ground lies between two points. (..., 3) starts and ends broadcast.
    /// Where one is not finite, the answer is masked, or NaN in an out of floats.
    #[pyo3(signature = (starts, ends, *, props = false, out = None))]
    fn blocks_sight<'py>(
        &self,
        starts: &Object<'py>,
        ends: &Object<'py>,
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        self.0.blocks_sight(&Vectors::pair(["starts", "ends"], [starts, ends])?, props, out)
    }

    /// The nearest ground to (..., 3) points, within max_distance.
    #[pyo3(signature = (points, max_distance, *, out = None))]
    fn closest_points<'py>(
        this: &Bound<'py, Self>,
        points: &Object<'py>,
        #[pyo3(from_py_with = arguments::max_distance)] max_distance: f64,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<Object<'py>> {
        Self::hits(this, this.get().0.closest_points(&Vectors::new("points", points)?, max_distance, out)?)
    }

    /// The first surface at or straight below (..., 3) points, of the ground or of a solid.
    #[pyo3(signature = (points, *, out = None))]
    fn floors_below<'py>(
        this: &Bound<'py, Self>,
        points: &Object<'py>,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<Object<'py>> {
        Self::hits(this, this.get().0.floors_below(&Vectors::new("points", points)?, out)?)
    }
}
