//! A route as a road would take it: with round bends, and cut and filled to its grade.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Legs, RouteSettings};
use crate::error::Error;
use crate::recipe::Edit;
use crate::terrain::Terrain;

/// Rounding a hairpin shortens it, so the route is found at these shares of the grade, the second if need be.
const GRADE_SHARES: [f64; 2] = [0.85, 0.6];
/// The deepest cut or fill, in spacings: that the search counts on, and that the finished road may have.
const EARTHWORKS: f64 = 0.4;
const MAX_EARTHWORKS: f64 = 1.5;
/// Passes that smooth every point, and the most that smooth the tight bends alone.
const SMOOTHINGS: usize = 4;
const MAX_ROUNDINGS: usize = 500;

impl Terrain {
    /// Points for [`Edit::road`](crate::Edit::road) from one (x, z) to another.
    ///
    /// It is a [route](Self::find_route) whose bends are rounded to a radius of `spacing` or more. Its ends are
    /// on the ground. Between them it cuts and fills by up to 1.5 spacings, so that it is smooth and keeps to the grade.
    ///
    /// ```
    /// use everground::{Edit, RouteSettings, Terrain, glam::DVec2};
    ///
    /// let terrain = Terrain::preset("dunes", 1)?;
    /// let points = terrain.plan_road(DVec2::ZERO, DVec2::new(400.0, 0.0), &RouteSettings::default())?;
    /// let terrain = terrain.edited(&Edit::road(&points, 6.0))?;
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn plan_road(&self, from: DVec2, to: DVec2, settings: &RouteSettings) -> Result<Vec<DVec3>, Error> {
        settings.check()?;
        for share in GRADE_SHARES {
            let gentler = RouteSettings { max_grade: settings.max_grade * share, ..*settings };
            let route = self.search_route(from, to, Legs::new(self, &gentler, EARTHWORKS * settings.spacing))?;
            let origin = route[0].with_y(0.0);
            let mut points = rounded(route.iter().map(|point| point - origin).collect(), settings.spacing);
            let keeps_grade = grade(&mut points, settings.max_grade);
            points.pop();
            let points: Vec<_> = points.iter().map(|point| point + origin).chain(route.last().copied()).collect();
            let is_too_deep = |point: &DVec3| {
                self.height(point.x, point.z)
                    .is_some_and(|ground| (ground - point.y).abs() > MAX_EARTHWORKS * settings.spacing)
            };
            if keeps_grade && !points.iter().any(is_too_deep) {
                return Edit::road(&points, 1.0).check().map(|()| points);
            }
        }
        Err(Error::NoRoute {
            message: "with round bends it would be too steep, or cut too deep; try a greater max_grade".into(),
        })
    }
}

/// Curve shortening: a point in a tight bend moves towards its neighbours. The ends stay.
fn rounded(mut points: Vec<DVec3>, radius: f64) -> Vec<DVec3> {
    for pass in 0..SMOOTHINGS + MAX_ROUNDINGS {
        let mut smoothed = vec![points[0]];
        let mut has_moved = false;
        for trio in points.windows(3) {
            let (before, after) = ((trio[1] - trio[0]).xz(), (trio[2] - trio[1]).xz());
            let turn = before.normalize_or_zero().distance(after.normalize_or_zero());
            let moves = pass < SMOOTHINGS || turn * radius > (before.length() + after.length()) / 2.0;
            let point = if moves { trio[1].midpoint(trio[0].midpoint(trio[2])) } else { trio[1] };
            // Points crowd together as a bend shrinks.
            let is_apart = [smoothed[smoothed.len() - 1], points[points.len() - 1]]
                .iter()
                .all(|other| other.xz().distance(point.xz()) > radius / 3.0);
            smoothed.extend(is_apart.then_some(point));
            has_moved |= moves || !is_apart;
        }
        smoothed.extend(points[1..].last());
        points = smoothed;
        if !has_moved {
            break;
        }
    }
    points
}

/// Moves heights to halfway between the highest profile under them and the lowest over them that keep to a
/// grade. It says whether the ends allow that.
fn grade(points: &mut [DVec3], max_grade: f64) -> bool {
    let mut rises = vec![0.0];
    points
        .windows(2)
        .for_each(|leg| rises.push(rises[rises.len() - 1] + max_grade * leg[0].xz().distance(leg[1].xz())));
    let last = points.len() - 1;
    let mut envelopes: Vec<_> = points.iter().map(|point| [point.y; 2]).collect();
    for (from, to) in (0..last).map(|from| (from, from + 1)).chain((0..last).rev().map(|to| (to + 1, to))) {
        let rise = (rises[to] - rises[from]).abs();
        let [under, over] = envelopes[from];
        envelopes[to] = [envelopes[to][0].min(under + rise), envelopes[to][1].max(over - rise)];
    }
    let ends = [(points[0].y, 0.0), (points[last].y, rises[last])];
    for ((point, [under, over]), rise) in points.iter_mut().zip(envelopes).zip(&rises) {
        let within_reach =
            |height: f64, (end, at): (f64, f64)| height.clamp(end - (rise - at).abs(), end + (rise - at).abs());
        point.y = ends.into_iter().fold(under.midpoint(over), within_reach);
    }
    (ends[0].0 - ends[1].0).abs() <= rises[last]
}
