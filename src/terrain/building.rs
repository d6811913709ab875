//! What the edits that build make of the ground as it then is.

use glam::{DVec2, Vec3Swizzles};

use crate::error::{Error, Place};
use crate::grid::{CORNERS, cells_between};
use crate::random::Random;
use crate::recipe::edit::Action;
use crate::recipe::{Bridges, BuildingStyle, Edit, StructureId, Surface};
use crate::scenery::{Bridge, Coating, LaidRoad, Scenery, Structure};
use crate::shapes::Building;
use crate::source::{Source, Survey};

/// Metres from a road's edge within which no pier stands.
const ROADSIDE: f64 = 1.5;

/// The structure of an edit that has been checked, if it builds one.
pub(super) fn structure_of(
    edit: &Edit,
    material: Option<Coating>,
    ground: &dyn Source,
    scenery: &Scenery,
) -> Result<Option<Structure>, Error> {
    let Some(id) = edit.structure_id() else { return Ok(None) };
    let (sine, cosine) = libm::sincos(edit.turn().to_radians());
    let east = DVec2::new(cosine, sine);
    let height =
        |place: DVec2| ground.grid().locate(place).map(|_| ground.height(place.x, place.y)).filter(|y| !y.is_nan());
    let colour_of = |Coating { surface, own }: Coating, place: DVec2| {
        let palette = scenery.countries.palette(&Survey { material: own, ..scenery.natural_survey(place) });
        palette.of(surface).to_array().map(|level| level as u8)
    };
    let structure = match &edit.action {
        &Action::Block { centre, size } => {
            let colour = material.map_or(Bridges::default().colour, |material| colour_of(material, centre.xz()));
            Structure::block(
                id,
                (centre, east),
                size,
                material.map_or(Surface::Rock, |material| material.surface),
                colour,
            )
        }
        &Action::Building { centre, size } => {
            let under = cells_between(-2 * CORNERS[3], 2 * CORNERS[3]);
            let heights = under.filter_map(|step| height(centre + east.rotate(step.as_dvec2() * size.xz() / 4.0)));
            let range = heights.map(|y| [y; 2]).reduce(|[low, high], [y, _]| [low.min(y), high.max(y)]);
            let refusal = || {
                Error::misplaced(
                    "the building's place",
                    Place::OnMap(centre),
                    "on the ground, and not over a hole",
                    None,
                )
            };
            let [low, high] = range.ok_or_else(refusal)?;
            let style = edit.style.unwrap_or(BuildingStyle::Gabled);
            let building =
                Building::new(style, size, high - low + 1.0, &mut Random::new(0).branch_text(&id.to_string()));
            Structure::building(id, (centre.extend(high).xzy(), east), building)
        }
        Action::Bridge { points, width } => {
            let origin = points[0].with_y(0.0);
            let material = material.unwrap_or(Coating { surface: Surface::Asphalt, own: None });
            let bridge = Bridge {
                points: &Vec::from_iter(points.iter().map(|&point| point - origin)),
                origin,
                width: *width,
                surface: material.surface,
                deck_colour: colour_of(material, origin.xz()),
                settings: &Bridges::default(),
                ground: &|place| height(origin.xz() + place).filter(|_| !is_by_road(scenery, origin.xz() + place, id)),
                is_free: &|_| true,
            };
            bridge.build(id)
        }
        _ => unreachable!("only those have ids"),
    };
    Ok(Some(structure.named(edit.name.as_deref().unwrap_or_default())))
}

/// The `bridge` that is being built does not count, and nor does one that is gone.
fn is_by_road(scenery: &Scenery, place: DVec2, bridge: StructureId) -> bool {
    let is_there = |road: &&LaidRoad| road.bridge.is_none_or(|id| id != bridge && scenery.structure(id).is_some());
    let survey = scenery.natural_survey(place);
    scenery.roads().is_some_and(|roads| f64::from(survey.road.max(survey.side)) < roads.width / 2.0 + ROADSIDE)
        || scenery.laid_roads.iter().filter(|road| road.is_within(ROADSIDE, place)).any(|road| is_there(&road))
}
