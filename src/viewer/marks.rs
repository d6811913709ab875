//! Highlights that show what a query regenerated.

use crate::{Buggy, Half, Mark, Terrain, TriangleId};
use glam::DVec3;

/// The quad under a point in blue, and the triangle that the half-space test chooses in orange.
pub fn under_point(terrain: &Terrain, point: DVec3) -> impl Iterator<Item = Mark> {
    terrain.triangle(point.x, point.z).into_iter().flat_map(|triangle| quad(terrain, triangle.id))
}

pub fn under_tyres(terrain: &Terrain, buggy: &Buggy) -> impl Iterator<Item = Mark> {
    buggy.tyre_contacts().into_iter().flatten().flat_map(|contact| quad(terrain, contact.triangle))
}

fn quad(terrain: &Terrain, chosen: TriangleId) -> impl Iterator<Item = Mark> {
    Half::BOTH.into_iter().filter_map(move |half| {
        let colour = if half == chosen.half { [255, 140, 20, 140] } else { [70, 190, 255, 60] };
        Some(Mark::new(terrain.triangle_by_id(TriangleId::new(chosen.cell, half))?, colour))
    })
}

/// The picked triangle, and a flag over it that can be seen from the `eye`.
pub fn picked(terrain: &Terrain, point: DVec3, eye: DVec3) -> impl Iterator<Item = Mark> {
    let size = (point.distance(eye) * 0.02).max(0.5);
    let sideways = (point - eye).cross(DVec3::Y).normalize_or(DVec3::X) * size * 0.5;
    terrain.triangle(point.x, point.z).into_iter().flat_map(move |triangle| {
        let (mut flag, top) = (triangle, point + DVec3::Y * size * 1.6);
        flag.vertices = [point, top + sideways, top - sideways];
        [triangle, flag].map(|triangle| Mark::new(triangle, [255, 50, 110, 170]))
    })
}
