//! Houses and towers. A building's floor is at the origin, its ridge runs along x, and its door faces +z.

use glam::{Affine3A, DQuat, DVec2, DVec3, Quat, Vec3, vec3};

use super::{Paint, Shape};
use crate::random::Random;
use crate::recipe::BuildingStyle::{self, Adobe, Chalet, Cottage, Gabled, Tower};
use crate::solid::{Solid, tilted_by, turned_to};

// Lengths are in metres.
const STOREY: f32 = 2.7;
/// Between the middles of neighbouring windows.
const BAY: f32 = 2.5;
const ROOF_THICKNESS: f32 = 0.16;
/// A spire's solid is so many boxes, one on another.
const SPIRE_STEPS: u32 = 4;

const TIMBER: [u8; 3] = [112, 80, 52];
const PLINTH: Paint = Paint::laid([128, 122, 112], [24, 50]);
const FRAME: Paint = Paint::new([226, 222, 212], 0);
const PANE: Paint = Paint::new([34, 42, 52], 200);
const SHUTTERS: [[u8; 3]; 4] = [[58, 92, 66], [118, 46, 38], [66, 88, 118], [84, 58, 40]];

#[derive(Clone, Debug, PartialEq)]
pub struct Building {
    pub style: BuildingStyle,
    pub size: DVec3,
    /// How far its walls reach below its floor.
    pub footing: f64,
    /// sRGB.
    pub wall_colour: [u8; 3],
    pub roof_colour: [u8; 3],
    /// A hall has one storey, with tall windows.
    pub is_hall: bool,
    seed: u64,
}

impl Building {
    pub fn new(style: BuildingStyle, size: DVec3, footing: f64, random: &mut Random) -> Self {
        let (walls, roofs): (&[_], &[_]) = match style {
            Gabled => (
                &[[204, 196, 176], [196, 168, 118], [210, 206, 196], [186, 150, 126], [168, 172, 154]],
                &[[118, 66, 50], [128, 78, 56], [100, 58, 46], [86, 66, 58]],
            ),
            Chalet => (&[[208, 204, 194], [198, 190, 172]], &[[76, 70, 66], [92, 62, 50], [86, 82, 80]]),
            Cottage => (&[[150, 144, 132], [132, 128, 120], [200, 198, 190]], &[[72, 76, 84], [88, 88, 90]]),
            Adobe => (&[[176, 136, 98], [160, 116, 84], [204, 190, 166]], &[[170, 136, 100]]),
            Tower => (&[[206, 200, 184]], &[[66, 82, 78], [104, 58, 46]]),
        };
        let [wall_colour, roof_colour] = [walls, roofs].map(|colours| random.choose(colours));
        Self { style, size, footing, wall_colour, roof_colour, is_hall: false, seed: random.bits() }
    }

    /// The rise over run of a style's roof.
    pub fn pitch(style: BuildingStyle) -> f64 {
        match style {
            Gabled => 0.85,
            Chalet => 0.48,
            Cottage => 1.0,
            Adobe => 0.0,
            Tower => 4.2,
        }
    }

    /// From the eaves to the top.
    fn rise(&self) -> f64 {
        (Self::pitch(self.style) * self.size.z / 2.0).min(0.55 * self.size.y)
    }

    /// A roof is two boxes that lie under its slopes. Eaves, chimneys and balconies are only drawn.
    pub fn solids(&self) -> Vec<Solid> {
        let (half, rise) = (self.size / 2.0, self.rise());
        let eaves = self.size.y - rise;
        let storey = |share: f64, [bottom, top]: [f64; 2]| {
            Solid::block(DVec3::ZERO, DQuat::IDENTITY, [(-half * share).with_y(bottom), (half * share).with_y(top)])
        };
        let mut solids = vec![storey(1.0, [-self.footing, eaves])];
        match self.style {
            Adobe => {}
            Tower => solids.extend((0..SPIRE_STEPS).map(|step| {
                let [low, high] = [step, step + 1].map(|step| f64::from(step) / f64::from(SPIRE_STEPS));
                storey(1.0 - low.midpoint(high), [eaves + rise * low, eaves + rise * high])
            })),
            _ => solids.extend([DVec2::Y, DVec2::NEG_Y].map(|downhill| {
                let slope = DVec2::new(half.z, rise).length();
                let core = [DVec3::new(0.0, -rise * half.z / slope, -half.x), DVec3::new(slope, 0.0, half.x)];
                Solid::block(DVec3::Y * self.size.y, turned_to(downhill) * tilted_by(-rise / half.z), core)
            })),
        }
        solids
    }

    pub fn shape(&self) -> Shape {
        let mut mason = Mason {
            shape: Shape::default(),
            random: Random::new(self.seed),
            half: self.size.as_vec3() / 2.0,
            eaves: (self.size.y - self.rise()) as f32,
            building: self,
        };
        mason.walls();
        mason.roof();
        let shutters = mason.random.choose(&SHUTTERS);
        (0..4).for_each(|side| mason.openings(side, shutters));
        mason.shape
    }
}

struct Mason<'a> {
    shape: Shape,
    random: Random,
    half: Vec3,
    eaves: f32,
    building: &'a Building,
}

impl Mason<'_> {
    fn cuboid(&mut self, [min, max]: [Vec3; 2], paint: Paint) {
        self.shape.block(Affine3A::from_translation(min.midpoint(max)), max - min, paint);
    }

    /// All round the walls, and so far proud of them.
    fn band(&mut self, [bottom, top]: [f32; 2], proud: f32, paint: Paint) {
        self.cuboid([(-self.half - proud).with_y(bottom), (self.half + proud).with_y(top)], paint);
    }

    fn walls(&mut self) {
        let Building { style, wall_colour, footing, size, .. } = *self.building;
        let (Vec3 { x, z, .. }, eaves) = (self.half, self.eaves);
        let wall = if style == Cottage { Paint::laid(wall_colour, [22, 46]) } else { Paint::new(wall_colour, 36) };
        let (split, upper) = match style {
            Chalet => ((STOREY + 0.2).min(eaves), Paint::laid(self.random.choose(&[TIMBER, [90, 66, 46]]), [20, 255])),
            _ => (eaves.min(1.0), wall),
        };
        self.band([-footing as f32, split], 0.0, wall);
        let ridge = if style == Tower { eaves } else { size.y as f32 };
        let gable = |x| [[split, -z], [split, z], [eaves, z], [ridge, 0.0], [eaves, -z]].map(|[y, z]| vec3(x, y, z));
        self.shape.loft(&[gable(-x), gable(x)], upper);
        if style != Adobe {
            self.band([-footing as f32, 0.45], 0.05, PLINTH);
        }
        if style == Chalet && eaves > STOREY + 1.5 {
            let reach = vec3(x + 1.0, split + 0.95, 0.85 * z);
            self.cuboid([vec3(x, split - 0.1, -reach.z), reach], Paint::laid([74, 48, 32], [95, 16]));
        }
    }

    fn roof(&mut self) {
        let Building { style, wall_colour, roof_colour, size, .. } = *self.building;
        let (Vec3 { x, z, .. }, eaves, top) = (self.half, self.eaves, size.y as f32);
        let tiles = Paint::laid(roof_colour, [20, 26]);
        match style {
            Adobe => {
                self.cuboid(
                    [vec3(0.3 - x, top - 0.1, 0.3 - z), vec3(x - 0.3, top + 0.02, z - 0.3)],
                    Paint::new(roof_colour, 0),
                );
                for (across, along) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
                    for middle in [-1.0, 1.0].map(|side| across * side * (self.half - 0.14) + Vec3::Y * (top + 0.12)) {
                        let half = along * self.half + across * 0.16 + Vec3::Y * 0.2;
                        self.cuboid([middle - half, middle + half], Paint::new(wall_colour, 36));
                    }
                }
                // The ends of the joists stand out of the walls.
                for joist in (1..(2.0 * x / 0.9) as u32).map(|joist| 0.9 * joist as f32 - x) {
                    let ends = [vec3(joist - 0.07, top - 0.5, -z - 0.4), vec3(joist + 0.07, top - 0.36, z + 0.4)];
                    self.cuboid(ends, Paint::new(TIMBER, 0));
                }
            }
            Tower => {
                self.band([eaves - 0.3, eaves], 0.2, PLINTH);
                let ring = |share: f32, y: f32| {
                    [[-x, -z], [x, -z], [x, z], [-x, z]].map(|[x, z]| vec3(share * x, y, share * z))
                };
                self.shape.loft(&[ring(1.15, eaves), ring(0.8, eaves + 0.1 * (top - eaves))], tiles);
                self.shape.loft(&[ring(0.8, eaves + 0.1 * (top - eaves)), ring(0.02, top)], tiles);
            }
            _ => {
                let overhang = match style {
                    Chalet => 1.15,
                    Cottage => 0.15,
                    _ => 0.42,
                };
                for side in [-1.0, 1.0] {
                    let edge = vec3(0.0, top - (top - eaves) * (z + overhang) / z, side * (z + overhang));
                    let ridge = Vec3::Y * top;
                    let outline = [ridge, edge, edge + Vec3::Y * ROOF_THICKNESS, ridge + Vec3::Y * ROOF_THICKNESS];
                    let ends = [-1.0, 1.0].map(|end| outline.map(|corner| corner.with_x(end * (x + overhang))));
                    self.shape.loft(&ends, tiles);
                }
                let stack = vec3(self.random.between(-0.7, 0.7) as f32 * x, top, 0.25 * z);
                self.cuboid(
                    [stack - vec3(0.35, 1.6, 0.28), stack + vec3(0.35, 0.65, 0.28)],
                    Paint::laid([142, 112, 96], [9, 22]),
                );
            }
        }
    }

    /// The windows of one wall, and for the first the door.
    fn openings(&mut self, side: u8, shutters: [u8; 3]) {
        let style = self.building.style;
        let turn = Quat::from_rotation_y(f32::from(side) * std::f32::consts::FRAC_PI_2);
        let [width, depth] =
            if side.is_multiple_of(2) { [self.half.x, self.half.z] } else { [self.half.z, self.half.x] };
        let mut panel = |x: f32, y: f32, [across, up]: [f32; 2], layer: f32, paint: Paint| {
            let corner = |[right, above]: [f32; 2]| {
                let at = vec3(x + right * across / 2.0, y + above * up / 2.0, depth + 0.055 + 0.012 * layer);
                (turn * at, turn * Vec3::Z, paint)
            };
            self.shape.polygon([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner));
        };
        if style == Tower {
            panel(0.0, self.eaves - 2.2, [0.5 * width, 2.2], 0.0, Paint::laid([58, 50, 44], [22, 255]));
            panel(0.0, self.eaves - 4.8, [1.3, 1.3], 0.0, Paint { glow: 150, ..Paint::new([44, 58, 92], 90) });
            panel(0.0, 1.3, [1.4, 2.6], 0.0, Paint::laid(TIMBER, [255, 18]));
            return panel(0.0, 0.4 * self.eaves, [0.5, 1.4], 0.0, PANE);
        }
        if self.building.is_hall {
            for x in (-3..=3).map(|bay| bay as f32 * 1.2 * BAY).filter(|x| x.abs() < width - 1.2) {
                // Each narrows to a point, in steps.
                for (across, up) in [(1.0, 2.8), (0.8, 3.15), (0.45, 3.4)] {
                    panel(x, 2.0 + up / 2.0, [across + 0.3, up + 0.3], 0.0, PLINTH);
                    panel(x, 2.0 + up / 2.0, [across, up], 1.0, Paint { glow: 170, ..PANE });
                }
            }
            return;
        }
        let bays = ((2.0 * width - 0.8) / BAY) as u32;
        let storeys = ((self.eaves + 0.35) / STOREY) as u32;
        let has_attic = side % 2 == 1 && 2.0 * self.half.y - storeys as f32 * STOREY > 2.9;
        let rooms =
            (0..storeys).flat_map(|storey| (0..bays).map(move |bay| (storey, bay as f32 - (bays - 1) as f32 / 2.0)));
        for (storey, bay) in rooms.chain(has_attic.then_some((storeys, 0.0))) {
            let (x, floor) = (bay * BAY, storey as f32 * STOREY);
            if side == 0 && storey == 0 && (-0.25..0.75).contains(&bay) {
                panel(x, 1.1, [1.3, 2.3], 0.0, if style == Adobe { Paint::new(TIMBER, 0) } else { FRAME });
                panel(x, 1.02, [1.0, 2.1], 1.0, Paint::laid(shutters, [250, 17]));
            } else if style != Adobe || self.random.between(0.0, 1.0) < 0.6 {
                let (y, size) = (floor + 1.5, if style == Adobe { [0.7, 0.8] } else { [0.85, 1.15] });
                let glow = (self.random.between(-0.5, 1.0).clamp(0.0, 1.0).sqrt() * 255.0) as u8;
                if matches!(style, Gabled | Chalet) {
                    panel(x, y, [2.0, 1.25], 0.0, Paint::laid(shutters, [9, 255]));
                }
                let frame = if style == Adobe { Paint::new(shutters, 0) } else { FRAME };
                panel(x, y, size.map(|side| side + 0.2), 1.0, frame);
                panel(x, y, size, 2.0, Paint { glow, ..PANE });
                panel(x, y, [0.05, size[1]], 3.0, frame);
                panel(x, y + 0.15, [size[0], 0.05], 3.0, frame);
            }
        }
    }
}
