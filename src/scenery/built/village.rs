//! Lays out a village: lanes off the roads, houses along both, and fields in what is left of the level ground.
//!
//! Each part tries places from the middle outwards, and takes those that are dry, gentle and free. Saved worlds depend on
//! the constants here, and on the order in which random numbers are drawn.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::plot::Plot;
use super::settlement::{RIVERSIDE, Surveyor};
use super::{Design, Settlement, Structure};
use crate::grid::{CORNERS, cells_between};
use crate::random::Random;
use crate::recipe::{BuildingStyle, VillageRule};
use crate::shapes::{Building, FIELD_SAMPLES, Field};

// Lengths are in metres.
const LANE_WIDTH: f64 = 4.0;
/// A lane has up to so many legs, of this length.
const LANE_LEGS: u32 = 11;
const LANE_LEG: f64 = 12.0;
/// Houses are tried this far apart along a street, and this far from the middle of the village.
const FRONTAGE_STEP: f64 = 4.0;
const OUTSKIRTS: f64 = 330.0;
/// The most that the ground under a house may differ in height.
const UNEVENNESS: f64 = 1.5;
/// A field's sides with its headlands, those of its crop, and its steepest rise over run.
const FIELD_PLOT: DVec2 = DVec2::new(39.0, 55.0);
const FIELD: Vec2 = Vec2::new(34.0, 50.0);
const FIELD_SLOPE: f64 = 0.17;

/// A place on the middle of a road or a lane.
#[derive(Clone, Copy)]
struct Frontage {
    place: DVec2,
    /// The unit way to the side that is meant.
    outwards: DVec2,
    /// To the street's edge.
    half_width: f64,
    /// Places with less are tried first.
    remoteness: f64,
}

struct Layout<'a> {
    settlement: &'a mut Settlement,
    surveyor: &'a Surveyor<'a>,
    rule: &'a VillageRule,
    focus: DVec2,
    random: Random,
}

impl Settlement {
    /// The `roads` and the `focus` count from its node.
    pub(super) fn lay_village(
        &mut self,
        surveyor: &Surveyor<'_>,
        rule: &VillageRule,
        roads: &[Vec<DVec3>],
        focus: DVec2,
        mut random: Random,
    ) {
        let share = random.between(0.0, 1.0);
        let count = rule.min_houses + (share * f64::from(rule.max_houses - rule.min_houses + 1)) as u32;
        let mut layout = Layout { settlement: self, surveyor, rule, focus, random };
        let legs = roads.iter().flat_map(|line| line.windows(2).map(|leg| [leg[0].xz(), leg[1].xz()]));
        let mut frontages = layout.frontages(legs, surveyor.roads.width);
        let Some(&first) = frontages.first() else { return };
        let lanes = layout.lay_lanes(&frontages, 2 + count as usize / 12);
        frontages.extend(layout.frontages(lanes.into_iter(), LANE_WIDTH));
        frontages.sort_by(|a, b| a.remoteness.total_cmp(&b.remoteness));
        layout.build_houses(&frontages, count);
        layout.sow_fields(first.outwards);
    }
}

impl Layout<'_> {
    /// On both sides of some streets, in the order to try them.
    fn frontages(&mut self, legs: impl Iterator<Item = [DVec2; 2]>, width: f64) -> Vec<Frontage> {
        let mut frontages = Vec::new();
        for [from, to] in legs.filter(|leg| leg[0].distance(self.focus) < OUTSKIRTS) {
            let (way, length) = (to - from).normalize_and_length();
            for step in 0..(length / FRONTAGE_STEP).ceil() as u32 {
                let place = from + way * FRONTAGE_STEP * f64::from(step);
                for outwards in [way.perp(), -way.perp()] {
                    let remoteness = place.distance(self.focus) + self.random.between(0.0, 25.0);
                    frontages.push(Frontage { place, outwards, half_width: width / 2.0, remoteness });
                }
            }
        }
        frontages.sort_by(|a, b| a.remoteness.total_cmp(&b.remoteness));
        frontages
    }

    /// Returns their legs.
    fn lay_lanes(&mut self, roadsides: &[Frontage], most: usize) -> Vec<[DVec2; 2]> {
        let mut all = Vec::new();
        let mut count = 0;
        for &Frontage { mut place, outwards: mut way, half_width, .. } in roadsides {
            let bend = DVec2::new(1.0, self.random.between(-0.12, 0.12)).normalize();
            let mut height = self.surveyor.spot(place).height;
            let mut legs = Vec::new();
            for leg in 0..LANE_LEGS {
                let ends = [place, place + way * LANE_LEG];
                let plot = Plot::along(ends, LANE_WIDTH);
                let Settlement { lanes, houses, .. } = &*self.settlement;
                if !lanes.iter().all(|lane| lane.is_clear_of(&plot, 30.0))
                    || !houses.iter().all(|sign| sign.is_clear_of(&plot, 2.0))
                {
                    break;
                }
                let spot = self.surveyor.spot(ends[1]);
                let roadside = (0.8 * LANE_LEG * f64::from(leg + 1) - half_width).min(16.0);
                if spot.shore < RIVERSIDE + 8.0
                    || spot.roadside < roadside
                    || (spot.height - height).abs() > 0.1 * LANE_LEG
                {
                    break;
                }
                legs.push(ends);
                (place, way, height) = (ends[1], way.rotate(bend), spot.height);
            }
            if legs.len() >= 5 && self.surveyor.spot(legs[0][0]).shore > RIVERSIDE + 12.0 {
                self.settlement.lanes.extend(legs.iter().map(|&ends| Plot::along(ends, LANE_WIDTH)));
                all.extend(legs);
                count += 1;
                if count == most {
                    break;
                }
            }
        }
        all
    }

    /// A church and its tower come first, where there are enough houses for one.
    fn build_houses(&mut self, frontages: &[Frontage], count: u32) {
        let style = self.rule.style;
        let mut built = 0;
        for frontage in frontages {
            let is_church = built == 0 && count >= 14;
            let mut between = |low, high| self.random.between(low, high);
            let (width, depth) = if is_church { (21.0, 9.0) } else { (between(8.0, 13.0), between(6.5, 8.6)) };
            let storeys = if between(0.0, 1.0)
                < [0.7, 0.25][usize::from(matches!(style, BuildingStyle::Cottage | BuildingStyle::Adobe))]
            {
                2.0
            } else {
                1.0
            };
            let is_gable_on = !is_church && between(0.0, 1.0) < if style == BuildingStyle::Chalet { 0.7 } else { 0.3 };
            let half_size = DVec2::new(width, depth) / 2.0;
            let east = if is_gable_on { -frontage.outwards } else { frontage.outwards.perp() };
            let set_back = frontage.half_width + between(2.8, 4.5) + half_size[usize::from(!is_gable_on)];
            let plot = Plot { centre: frontage.place + frontage.outwards * set_back, east, half_size };
            let Some(heights) = self.site(&plot) else { continue };
            if is_church {
                self.build_church(&plot, heights);
            } else {
                let size = DVec3::new(width, 2.7 * storeys + 0.5 + Building::pitch(style) * depth / 2.0, depth);
                let house = self.design(style, size, heights);
                self.build(&plot, 0.0, heights[1], house);
            }
            self.settlement.houses.push(plot);
            built += 1 + u32::from(is_church);
            if built >= count {
                return;
            }
        }
    }

    /// The lowest and the highest ground under a house, if it can stand there.
    fn site(&self, plot: &Plot) -> Option<[f64; 2]> {
        let Settlement { houses, lanes, .. } = &*self.settlement;
        let is_free = houses.iter().all(|house| house.is_clear_of(plot, 3.5))
            && lanes.iter().all(|lane| lane.is_clear_of(plot, 1.5));
        let [mut low, mut high] = is_free.then_some([f64::MAX, f64::MIN])?;
        for offset in cells_between(-CORNERS[3], CORNERS[3]) {
            let spot = self.surveyor.spot(plot.place(offset.as_dvec2() * plot.half_size));
            [low, high] = [low.min(spot.height), high.max(spot.height)];
            if spot.shore < RIVERSIDE || spot.roadside < 2.5 || high - low > UNEVENNESS {
                return None;
            }
        }
        Some([low, high])
    }

    fn build_church(&mut self, plot: &Plot, heights: [f64; 2]) {
        let (nave, tower, tower_height) = match self.rule.style {
            BuildingStyle::Adobe => (BuildingStyle::Adobe, BuildingStyle::Adobe, 15.0),
            BuildingStyle::Chalet => (BuildingStyle::Gabled, BuildingStyle::Tower, 27.0),
            style => (style, BuildingStyle::Tower, 27.0),
        };
        let tower = self.design(tower, DVec3::new(4.8, tower_height, 4.8), heights);
        let mut nave = self.design(nave, DVec3::new(16.2, 6.5 + 4.5 * Building::pitch(nave), 9.0), heights);
        (nave.is_hall, nave.wall_colour) = (true, tower.wall_colour);
        self.build(plot, 2.4, heights[1], nave);
        self.build(plot, -8.1, heights[1], tower);
    }

    fn design(&mut self, style: BuildingStyle, size: DVec3, [low, high]: [f64; 2]) -> Building {
        let mut building = Building::new(style, size, high - low + 1.0, &mut self.random);
        building.wall_colour = self.rule.wall_colour.unwrap_or(building.wall_colour);
        building.roof_colour = self.rule.roof_colour.unwrap_or(building.roof_colour);
        building
    }

    /// Its middle is `along` its plot, and its `floor` so high.
    fn build(&mut self, plot: &Plot, along: f64, floor: f64, building: Building) {
        let place = plot.place(DVec2::X * along);
        let pose = (self.surveyor.point(place, floor), plot.east);
        self.add(Structure::building(self.surveyor.id(place), pose, building).named(&self.rule.name));
    }

    fn add(&mut self, structure: Structure) {
        self.settlement.structures.push(structure.into());
    }

    /// They lie in strips along the way `east`.
    fn sow_fields(&mut self, east: DVec2) {
        let mut plots = Vec::new();
        for cell in cells_between([-11, -8].into(), [11, 8].into()) {
            let stagger = self.random.branch(cell.x as u64).between(0.0, 1.0);
            let centre = self.focus + east.rotate((cell.as_dvec2() + DVec2::Y * stagger) * FIELD_PLOT);
            let remoteness = centre.distance(self.focus) + self.random.between(0.0, 60.0);
            if centre.abs().max_element() < Settlement::REACH - 80.0 {
                plots.push((remoteness, Plot { centre, east, half_size: FIELD.as_dvec2() / 2.0 }));
            }
        }
        plots.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, plot) in plots {
            if self.settlement.fields.len() == self.rule.fields as usize {
                return;
            }
            let Some(heights) = self.field_site(&plot) else { continue };
            let middle = heights[heights.len() / 2];
            let row =
                |row: usize| std::array::from_fn(|column| (heights[row * FIELD_SAMPLES[0] + column] - middle) as f32);
            let field = Field { size: FIELD, heights: std::array::from_fn(row), seed: self.random.bits() };
            let (pose, size) = ((self.surveyor.point(plot.centre, middle), east), FIELD.extend(1.0).xzy().as_dvec3());
            self.add(Structure::new(self.surveyor.id(plot.centre), pose, size, Vec::new(), Design::Field(field)));
            self.settlement.fields.push(plot);
        }
    }

    /// The heights of a field's samples, if it can lie there.
    fn field_site(&self, plot: &Plot) -> Option<Vec<f64>> {
        let Settlement { houses, lanes, .. } = &*self.settlement;
        houses.iter().chain(lanes).all(|other| other.is_clear_of(plot, 5.0)).then_some(())?;
        let mut first = None;
        let sample = |offset: Vec2| {
            let spot = self.surveyor.spot(plot.place(offset.as_dvec2()));
            let (corner, height) = *first.get_or_insert((offset, spot.height));
            let is_gentle = (spot.height - height).abs() <= FIELD_SLOPE * f64::from(offset.distance(corner));
            // No road can pass between samples that are this far from one.
            (is_gentle && spot.shore > RIVERSIDE + 4.0 && spot.roadside > 6.0).then_some(spot.height)
        };
        Field::samples(FIELD).map(sample).collect()
    }
}
