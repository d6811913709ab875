//! Rays and closest points, in batches.

use everground::glam::{DQuat, DVec3};
use everground::{Error, Hit, Impact, Ray};
use numpy::prelude::*;
use numpy::{Element, PyUntypedArray};
use pyo3::prelude::*;

use crate::arrays::{Answers, Vectors};
use crate::axes::Up;
use crate::errors::{about, exception};
use crate::labels::Labels;
use crate::points::{OTHERS, SEARCHES};
use crate::threads::{job_size, run};
use crate::world::World;
use crate::{Object, from_python, rotations};

/// No ray may pass low over more cells, which would take over a second.
const MAX_CELLS: u64 = 1 << 23;
/// The least and the most rays in a job, and the most cells under them. Those of a job share their ground.
const RAYS: [usize; 2] = [64, 1 << 14];
const JOB_CELLS: f64 = (1 << 24) as f64;

#[derive(Clone, Copy)]
struct Met<'a> {
    distance: f64,
    point: DVec3,
    normal: DVec3,
    /// If it may have been a solid.
    impact: Option<&'a Impact>,
}

type Found<'a> = Option<Met<'a>>;
/// The answer to a question that is not finite. One robot that has blown up then spoils only its own answers.
const UNKNOWN: Found = Some(Met { distance: f64::NAN, point: DVec3::NAN, normal: DVec3::NAN, impact: None });
const MISS: Met = Met { distance: f64::INFINITY, ..UNKNOWN.unwrap() };

/// The arrays of a `Hits`, and its solids.
pub type HitParts<'py> = ((Object<'py>, Object<'py>, Object<'py>), Option<Object<'py>>);

fn found(hit: Option<Hit>) -> Found<'static> {
    hit.map(|Hit { distance, point, normal, .. }| Met { distance, point, normal, impact: None })
}

fn found_on_any(impact: &Option<Impact>) -> Found<'_> {
    let own @ &Impact { distance, point, normal, .. } = impact.as_ref()?;
    Some(Met { distance, point, normal, impact: Some(own) })
}

/// How far rays go, and what stops them.
#[derive(Clone, Copy)]
pub struct Reach {
    metres: f64,
    props: bool,
}

impl Reach {
    pub fn new(max_distance: f64, props: bool) -> PyResult<Self> {
        let metres = Ray::capped(DVec3::ZERO, DVec3::Y, max_distance).map_err(exception)?.max_distance();
        Ok(Self { metres, props })
    }
}

/// A pattern of directions at each of some poses.
pub struct Sensors<'py> {
    positions: Vectors<'py, 3>,
    rotations: Vec<DQuat>,
    pattern: Vectors<'py, 3>,
}

impl<'py> Sensors<'py> {
    pub fn new([positions, turned, pattern]: [&Object<'py>; 3], up: Up) -> PyResult<Self> {
        let positions = Vectors::new("positions", positions)?;
        let pattern = Vectors::new("pattern", pattern)?;
        Ok(Self { rotations: rotations::read("rotations", turned, positions.shape(), up)?, positions, pattern })
    }
}

/// `None` if the ray is not finite.
fn ray_from(origin: DVec3, direction: DVec3, metres: f64) -> Option<Result<Ray, Error>> {
    (origin.is_finite() && direction.is_finite()).then(|| Ray::new(origin, direction, metres))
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
        ray: impl Fn(usize) -> Option<Result<Ray, Error>>,
        mut visit: impl FnMut(usize, Found),
    ) -> PyResult<()> {
        let named = |k: usize| move |error| about(format_args!("ray {}", first + k), self.up.error(error));
        let may_be_too_long = self.cells_in(reach.metres) > MAX_CELLS as f64;
        let mut rays = Vec::with_capacity(count);
        let mut indices = Vec::with_capacity(count);
        for k in 0..count {
            let Some(ray) = ray(first + k).transpose().map_err(named(k))? else {
                visit(k, UNKNOWN);
                continue;
            };
            match (may_be_too_long, reach.props) {
                (true, false) => visit(k, found(self.terrain.try_cast_ray(&ray, MAX_CELLS).map_err(named(k))?)),
                (true, true) => {
                    visit(k, found_on_any(&self.terrain.try_cast_ray_with_props(&ray, MAX_CELLS).map_err(named(k))?));
                }
                (false, _) => {
                    rays.push(ray);
                    indices.push(k);
                }
            }
        }
        if reach.props {
            let mut impacts = vec![None; rays.len()];
            self.terrain.cast_rays_with_props(&rays, &mut impacts);
            indices.into_iter().zip(impacts).for_each(|(k, impact)| visit(k, found_on_any(&impact)));
        } else {
            let mut hits = vec![None; rays.len()];
            self.terrain.cast_rays(&rays, &mut hits);
            indices.into_iter().zip(hits).for_each(|(k, hit)| visit(k, found(hit)));
        }
        Ok(())
    }

    /// `find` is given the first number and the count of each job, and what to tell.
    fn hits<'py>(
        &self,
        (py, shape): (Python<'py>, &[usize]),
        size: usize,
        out: Option<[Object<'py>; 3]>,
        find: impl Fn((usize, usize), &mut dyn FnMut(usize, Found)) -> PyResult<()> + Sync,
    ) -> PyResult<HitParts<'py>> {
        let labels = Labels::default();
        let answers = |k: usize, trailing| Answers::<f64>::new(py, shape, trailing, out.as_ref().map(|out| &out[k]));
        let mut distances = answers(0, &[])?;
        let mut points = answers(1, &[3])?;
        let mut normals = answers(2, &[3])?;
        let vectors = points.items().chunks_mut(size).zip(normals.items().chunks_mut(size));
        run(py, distances.all().chunks_mut(size).zip(vectors).enumerate(), |(job, (distances, (points, normals)))| {
            find((job * size, distances.len()), &mut |k, found| {
                let Met { distance, point, normal, impact } = found.unwrap_or(MISS);
                impact.inspect(|impact| labels.note(&self.terrain, job * size + k, impact));
                distances[k] = distance;
                points[k] = self.up.outward(point);
                normals[k] = self.up.outward(normal);
            })
        })?;
        Ok(((distances.finish()?, points.finish()?, normals.finish()?), labels.finish(py, &self.terrain)?))
    }

    pub fn cast_rays<'py>(
        &self,
        [origins, directions]: &[Vectors<'py, 3>; 2],
        reach: Reach,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<HitParts<'py>> {
        let (starts, ways) = (origins.all(), directions.all());
        let ray = |k: usize| ray_from(self.up.inward(starts[k]), self.up.inward(ways[k]), reach.metres);
        self.hits((origins.py(), origins.shape()), self.rays_in_job(starts.len(), reach.metres), out, |job, visit| {
            self.cast(job, reach, ray, visit)
        })
    }

    pub fn closest_points<'py>(
        &self,
        points: &Vectors<'py, 3>,
        max_distance: f64,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<HitParts<'py>> {
        let all = points.all();
        self.hits((points.py(), points.shape()), job_size(all.len(), SEARCHES), out, |(first, count), visit| {
            (first..first + count).try_for_each(|index| {
                let point = self.up.inward(all[index]);
                let named = |error| about(format_args!("point {index}"), self.up.error(error));
                let answer = match point.is_finite() {
                    true => found(self.terrain.closest_point(point, max_distance).map_err(named)?),
                    false => UNKNOWN,
                };
                visit(index - first, answer);
                Ok(())
            })
        })
    }

    pub fn floors_below<'py>(
        &self,
        points: &Vectors<'py, 3>,
        out: Option<[Object<'py>; 3]>,
    ) -> PyResult<HitParts<'py>> {
        let all = points.all();
        self.hits((points.py(), points.shape()), job_size(all.len(), OTHERS), out, |(first, count), visit| {
            for (k, point) in all[first..][..count].iter().map(|&point| self.up.inward(point)).enumerate() {
                let floor = self.terrain.floor_below(point);
                visit(k, if point.is_finite() { found_on_any(&floor) } else { UNKNOWN });
            }
            Ok(())
        })
    }

    pub fn blocks_sight<'py>(
        &self,
        lines: &[Vectors<'py, 3>; 2],
        props: bool,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let is_finite = lines.iter().all(|points| points.all().as_flattened().iter().all(|number| number.is_finite()));
        let wants_floats =
            out.and_then(|out| out.cast::<PyUntypedArray>().ok()).is_some_and(|out| out.dtype().kind() == b'f');
        if is_finite && !wants_floats {
            return self.sight_lines(lines, props, out, |found| found.is_some());
        }
        let as_float = |found: Found| found.map_or(0.0, |met| if met.distance.is_nan() { f64::NAN } else { 1.0 });
        let blocked = self.sight_lines(lines, props, None, as_float)?;
        from_python!(blocked.py(), "everground._results", "sight_lines").call1((&blocked, out))
    }

    fn sight_lines<'py, T: Element + Send>(
        &self,
        [starts, ends]: &[Vectors<'py, 3>; 2],
        props: bool,
        out: Option<&Object<'py>>,
        answer: impl Fn(Found) -> T + Sync,
    ) -> PyResult<Object<'py>> {
        let mut answers = Answers::<T>::new(starts.py(), starts.shape(), &[], out)?;
        let py = starts.py();
        let starts = starts.all();
        let ends = ends.all();
        let lengths = starts.iter().zip(ends).map(|(&start, &end)| DVec3::from(start).distance(end.into()));
        let reach = Reach { metres: lengths.filter(|length| length.is_finite()).fold(0.0, f64::max), props };
        let size = self.rays_in_job(starts.len(), reach.metres);
        let ray = |k: usize| {
            let [start, end] = [starts[k], ends[k]].map(|point| self.up.inward(point));
            (start.is_finite() && end.is_finite()).then(|| Ray::between(start, end))
        };
        run(py, answers.all().chunks_mut(size).enumerate(), |(job, out)| {
            self.cast((job * size, out.len()), reach, ray, |k, found| out[k] = answer(found))
        })?;
        answers.finish()
    }

    /// The rays of a pattern at each pose by their numbers, and how many of them make a job.
    fn beams<'a>(
        &'a self,
        Sensors { positions, rotations, pattern }: &'a Sensors<'_>,
        reach: Reach,
    ) -> (impl Fn(usize) -> Option<Result<Ray, Error>> + Copy + Sync + use<'a>, usize) {
        let (positions, pattern) = (positions.all(), pattern.all());
        let ray = move |index: usize| {
            let pose = index / pattern.len();
            let beam = self.up.inward(pattern[index % pattern.len()]);
            ray_from(self.up.inward(positions[pose]), rotations[pose] * beam, reach.metres)
        };
        // Whole sweeps, where they fit.
        let size = self.rays_in_job(positions.len() * pattern.len(), reach.metres);
        (ray, if size > pattern.len() { size - size % pattern.len().max(1) } else { size })
    }

    pub fn lidar<'py>(&self, sensors: &Sensors<'py>, reach: Reach, out: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let py = sensors.pattern.py();
        let mut answers = Answers::<f64>::new(py, sensors.positions.shape(), sensors.pattern.shape(), out)?;
        let (ray, size) = self.beams(sensors, reach);
        run(py, answers.all().chunks_mut(size).enumerate(), |(job, out)| {
            self.cast((job * size, out.len()), reach, ray, |k, found| out[k] = found.unwrap_or(MISS).distance)
        })?;
        answers.finish()
    }

    /// All that a lidar's rays meet.
    pub fn beam_hits<'py>(&self, sensors: &Sensors<'py>, reach: Reach) -> PyResult<HitParts<'py>> {
        let shape = [sensors.positions.shape(), sensors.pattern.shape()].concat();
        let (ray, size) = self.beams(sensors, reach);
        self.hits((sensors.pattern.py(), &shape), size, None, |job, visit| self.cast(job, reach, ray, visit))
    }
}
