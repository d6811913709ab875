//! Rays and closest points, in batches.

use everground::glam::{DQuat, DVec3};
use everground::{Error, Hit, Ray};
use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Answers, Vectors, numbers, shape_text};
use crate::errors::{about, exception};
use crate::points::SEARCHES;
use crate::threads::{job_size, run};
use crate::world::World;
use crate::{Object, from_python};

/// No ray may pass low over more cells, which would take over a second.
const MAX_CELLS: u64 = 1 << 23;
/// The least and the most rays in a job, and the most cells under them. Those of a job share their ground.
const RAYS: [usize; 2] = [64, 1 << 14];
const JOB_CELLS: f64 = (1 << 24) as f64;

/// A distance, a point and a normal.
type Found = Option<(f64, DVec3, DVec3)>;

fn found(hit: Option<Hit>) -> Found {
    hit.map(|hit| (hit.distance, hit.point, hit.normal))
}

/// How far rays go, and what stops them.
#[derive(Clone, Copy)]
pub struct Reach {
    metres: f64,
    props: bool,
}

impl Reach {
    pub fn new(max_distance: f64, props: bool) -> PyResult<Self> {
        let metres = if max_distance == f64::INFINITY { Ray::MAX_DISTANCE } else { max_distance };
        Ray::new(DVec3::ZERO, DVec3::Y, metres).map_err(exception)?;
        Ok(Self { metres, props })
    }
}

impl World {
    fn cells_in(&self, metres: f64) -> f64 {
        metres * self.terrain.cell_size().recip().length()
    }

    fn rays_in_job(&self, count: usize, metres: f64) -> usize {
        job_size(count, [RAYS[0], RAYS[1].min((JOB_CELLS / self.cells_in(metres)) as usize)])
    }

    /// Passes what the rays from number `first` on meet to `visit`, with their places in the job.
    fn cast(
        &self,
        (first, count): (usize, usize),
        reach: Reach,
        ray: impl Fn(usize) -> Result<Ray, Error>,
        mut visit: impl FnMut(usize, Found),
    ) -> PyResult<()> {
        let named = |k: usize| move |error| about(format_args!("ray {}", first + k), error);
        let may_be_too_long = self.cells_in(reach.metres) > MAX_CELLS as f64;
        if count >= RAYS[0] && self.cache_bytes == 0 && !reach.props && !may_be_too_long {
            let rays: Vec<_> = (0..count).map(|k| ray(first + k).map_err(named(k))).collect::<PyResult<_>>()?;
            let mut hits = vec![None; count];
            self.terrain.cast_rays(&rays, &mut hits);
            hits.into_iter().enumerate().for_each(|(k, hit)| visit(k, found(hit)));
            return Ok(());
        }
        for k in 0..count {
            let ray = ray(first + k).map_err(named(k))?;
            let checked =
                may_be_too_long.then(|| self.terrain.try_cast_ray(&ray, MAX_CELLS)).transpose().map_err(named(k))?;
            visit(
                k,
                match reach.props {
                    true => self.terrain.cast_ray_with_props(&ray).map(|hit| (hit.distance, hit.point, hit.normal)),
                    false => found(checked.unwrap_or_else(|| self.terrain.cast_ray(&ray))),
                },
            );
        }
        Ok(())
    }

    /// `find` is given the first number and the count of each job, and what to tell.
    fn hits<'py>(
        &self,
        inputs: &Vectors<'py, 3>,
        size: usize,
        out: Option<[Object<'py>; 3]>,
        find: impl Fn((usize, usize), &mut dyn FnMut(usize, Found)) -> PyResult<()> + Sync,
    ) -> PyResult<Object<'py>> {
        let py = inputs.py();
        let answers =
            |k: usize, trailing| Answers::<f64>::new(py, inputs.shape(), trailing, out.as_ref().map(|out| &out[k]));
        let (mut distances, mut points, mut normals) = (answers(0, &[])?, answers(1, &[3])?, answers(2, &[3])?);
        let vectors = points.items().chunks_mut(size).zip(normals.items().chunks_mut(size));
        run(py, distances.all().chunks_mut(size).zip(vectors).enumerate(), |(job, (distances, (points, normals)))| {
            find((job * size, distances.len()), &mut |k, found| {
                let (distance, point, normal) = found.unwrap_or((f64::INFINITY, DVec3::NAN, DVec3::NAN));
                (distances[k], points[k], normals[k]) = (distance, self.up.outward(point), self.up.outward(normal));
            })
        })?;
        let fields = (distances.finish()?, points.finish()?, normals.finish()?);
        // A named tuple's own constructor is Python code, and slower.
        from_python!(py, "everground._results", "new_hits").call1((fields,))
    }

    pub fn cast_rays<'py>(
        &self,
        [origins, directions]: &[Vectors<'py, 3>; 2],
        reach: Reach,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<Object<'py>> {
        let (starts, ways) = (origins.all(), directions.all());
        let ray = |k: usize| Ray::new(self.up.inward(starts[k]), self.up.inward(ways[k]), reach.metres);
        self.hits(origins, self.rays_in_job(starts.len(), reach.metres), out, |job, visit| {
            self.cast(job, reach, ray, visit)
        })
    }

    pub fn closest_points<'py>(
        &self,
        points: &Vectors<'py, 3>,
        max_distance: f64,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<Object<'py>> {
        let all = points.all();
        self.hits(points, job_size(all.len(), SEARCHES), out, |(first, count), visit| {
            (first..first + count).try_for_each(|index| {
                let hit = self.terrain.try_closest_point(self.up.inward(all[index]), max_distance);
                visit(index - first, found(hit.map_err(|error| about(format_args!("point {index}"), error))?));
                Ok(())
            })
        })
    }

    pub fn blocks_sight<'py>(
        &self,
        [starts, ends]: &[Vectors<'py, 3>; 2],
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let mut answers = Answers::<bool>::new(starts.py(), starts.shape(), &[], out)?;
        let (py, starts, ends) = (starts.py(), starts.all(), ends.all());
        let lengths = starts.iter().zip(ends).map(|(&start, &end)| DVec3::from(start).distance(end.into()));
        let reach = Reach { metres: lengths.fold(0.0, f64::max), props };
        let size = self.rays_in_job(starts.len(), reach.metres);
        let ray = |k: usize| Ray::between(self.up.inward(starts[k]), self.up.inward(ends[k]));
        run(py, answers.all().chunks_mut(size).enumerate(), |(job, out)| {
            self.cast((job * size, out.len()), reach, ray, |k, found| out[k] = found.is_some())
        })?;
        answers.finish()
    }

    pub fn lidar<'py>(
        &self,
        positions: &Vectors<'py, 3>,
        rotations: &Object<'py>,
        pattern: &Vectors<'py, 3>,
        reach: Reach,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let rotations = self.rotations(rotations, positions.shape())?;
        let mut answers = Answers::<f64>::new(positions.py(), positions.shape(), pattern.shape(), out)?;
        let (py, positions, pattern) = (positions.py(), positions.all(), pattern.all());
        let ray = |index: usize| {
            let (pose, beam) = (index / pattern.len(), self.up.inward(pattern[index % pattern.len()]));
            Ray::new(self.up.inward(positions[pose]), rotations[pose] * beam, reach.metres)
        };
        // Whole sweeps, where they fit.
        let size = self.rays_in_job(answers.all().len(), reach.metres);
        let size = if size > pattern.len() { size - size % pattern.len().max(1) } else { size };
        run(py, answers.all().chunks_mut(size).enumerate(), |(job, out)| {
            self.cast((job * size, out.len()), reach, ray, |k, found| {
                out[k] = found.map_or(f64::INFINITY, |found| found.0)
            })
        })?;
        answers.finish()
    }

    /// From yaws, or from quaternions as (w, x, y, z).
    fn rotations(&self, rotations: &Object<'_>, shape: &[usize]) -> PyResult<Vec<DQuat>> {
        let array = numbers("rotations", rotations)?;
        let all = array.as_slice()?;
        let quaternions: Vec<_> = if array.shape() == shape || array.ndim() == 0 {
            all.iter().cycle().take(shape.iter().product()).map(|&yaw| DQuat::from_rotation_y(yaw)).collect()
        } else if array.shape().split_last() == Some((&4, shape)) {
            let turned = |&[w, x, y, z]: &[f64; 4]| DQuat::from_vec4(self.up.inward([x, y, z]).extend(w).normalize());
            all.as_chunks().0.iter().map(turned).collect()
        } else {
            let [found, yaws, quaternions] = [array.shape(), shape, &[shape, &[4]].concat()].map(shape_text);
            let message =
                format!("rotations has shape {found}, but must have {yaws} for yaws or {quaternions} for quaternions");
            return Err(PyValueError::new_err(message));
        };
        match quaternions.iter().position(|quaternion| !quaternion.is_finite()) {
            Some(index) => {
                Err(PyValueError::new_err(format!("rotation {index} is not finite, or is a zero quaternion")))
            }
            None => Ok(quaternions),
        }
    }
}
