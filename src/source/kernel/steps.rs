//! A recipe's layers, turned into the numbers that evaluation reads.

use super::noise_crate::CrateNoise;
use super::octave::{Octaves, Spectrum};
use crate::random::Random;
use crate::recipe::{CurveLayer, Layer, Recipe};

pub struct Step {
    pub action: Action,
    pub mask: Option<Ramp>,
    pub heights: Option<Ramp>,
    /// Whether a later step reads this one's slopes.
    pub slopes: bool,
}

pub enum Action {
    Noise {
        octaves: Octaves,
        damping: f32,
    },
    Ridges {
        octaves: Octaves,
        roundness: f32,
        weighting: f32,
    },
    /// The octaves alternate between the shift along x and the shift along z.
    Warp {
        octaves: Octaves,
    },
    Mask {
        octaves: Octaves,
        lift: f32,
    },
    Erosion {
        octaves: Octaves,
        onset: f32,
        branching: f32,
        sharpen: Option<Ramp>,
    },
    Dunes {
        octaves: Octaves,
        wind: [f32; 2],
        skew: f32,
    },
    Curve(Curve),
    Terraces {
        step: f32,
        riser: f32,
        strength: f32,
    },
    NoiseCrate(CrateNoise),
    /// Stands in for stripes in a [`ceiling`].
    Lift(f32),
}

/// Takes `start` to 0 and the ramp's other end to 1.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub start: f32,
    pub scale: f32,
}

impl Ramp {
    fn new([from, to]: [f64; 2]) -> Self {
        Self { start: from as f32, scale: (1.0 / (to - from)) as f32 }
    }
}

/// A straight line that bends at each hinge.
pub struct Curve {
    pub start: [f32; 2],
    pub slope: f32,
    /// Where the slope changes, and by how much.
    pub hinges: Vec<[f32; 2]>,
    pub rounding: f32,
}

impl Curve {
    /// The slope of each straight piece.
    pub fn slopes(&self) -> impl Iterator<Item = f64> {
        let bends = std::iter::once(self.slope).chain(self.hinges.iter().map(|hinge| hinge[1]));
        bends.scan(0.0, |slope, bend| {
            *slope += f64::from(bend);
            Some(*slope)
        })
    }

    fn new(layer: &CurveLayer) -> Self {
        let slopes: Vec<f64> = layer.slopes().collect();
        let hinge = |(point, pair): (&[f64; 2], &[f64])| [point[0] as f32, (pair[1] - pair[0]) as f32];
        Self {
            start: layer.points[0].map(|metres| metres as f32),
            slope: slopes[0] as f32,
            hinges: layer.points[1..].iter().zip(slopes.windows(2)).map(hinge).collect(),
            rounding: layer.rounding as f32,
        }
    }
}

/// The steps of a checked recipe.
pub fn compile(recipe: &Recipe) -> Vec<Step> {
    let world = Random::new(recipe.seed);
    let step = |(index, layer): (usize, &Layer)| {
        let (earlier, later) = (&recipe.layers[..index], &recipe.layers[index + 1..]);
        // Keyed by kind and turn, so that adding a layer of another kind reshuffles nothing.
        let kind = layer.kind().bytes().fold(world.clone(), |random, byte| random.branch(byte.into()));
        let turn = earlier.iter().filter(|other| other.kind() == layer.kind()).count();
        let (action, gate) = (action(layer, kind.branch(turn as u64), recipe.cell_size), layer.gate());
        Step {
            action,
            mask: gate.and_then(|gate| gate.mask).map(Ramp::new),
            heights: gate.and_then(|gate| gate.heights).map(Ramp::new),
            slopes: later.iter().any(|other| matches!(other, Layer::Erosion(_))),
        }
    };
    recipe.layers.iter().enumerate().map(step).collect()
}

/// Steps whose ground is nowhere lower, with stripes replaced by the most that they can add. `None`
/// if there are no stripes, or if a later step could turn higher ground into lower.
pub fn ceiling(mut steps: Vec<Step>) -> Option<Vec<Step>> {
    let mut lifted = false;
    for step in &mut steps {
        let stripes = super::bounds::stripes(&step.action);
        let keeps_order = match (&step.action, step.heights) {
            (Action::Curve(curve), _) => curve.slopes().all(|slope| slope >= 0.0),
            (_, Some(ramp)) => stripes.is_some() && ramp.scale > 0.0,
            (_, None) => true,
        };
        if lifted && !keeps_order {
            return None;
        }
        if let Some(stripes) = stripes {
            (step.action, lifted) = (Action::Lift(stripes.high as f32), true);
        }
        step.slopes = false;
    }
    lifted.then_some(steps)
}

fn action(layer: &Layer, random: Random, cell_size: f64) -> Action {
    macro_rules! spectrum {
        ($layer:ident) => {
            Spectrum {
                gain: $layer.gain,
                lacunarity: $layer.lacunarity,
                ..Spectrum::new($layer.amplitude, $layer.wavelength, $layer.octaves)
            }
        };
    }
    let octaves = |spectrum: Spectrum| Octaves::from(spectrum.octaves(random.clone(), cell_size));
    match layer {
        Layer::Noise(layer) => {
            let octaves = octaves(Spectrum { rotate: layer.rotate, ..spectrum!(layer) });
            Action::Noise { octaves, damping: layer.damping as f32 }
        }
        Layer::Ridges(layer) => {
            let (roundness, weighting) = (layer.roundness as f32, layer.weighting as f32);
            Action::Ridges { octaves: octaves(spectrum!(layer)), roundness, weighting }
        }
        Layer::Warp(layer) => {
            let spectrum = Spectrum { gain: 0.35, ..Spectrum::new(layer.amplitude, layer.wavelength, layer.octaves) };
            let [x, z] = [0, 1].map(|axis| spectrum.octaves(random.branch(axis), cell_size));
            let both: Vec<_> = x.into_iter().zip(z).flat_map(<[_; 2]>::from).collect();
            Action::Warp { octaves: both.into() }
        }
        Layer::Mask(layer) => {
            let octaves = octaves(Spectrum { gain: layer.gain, ..Spectrum::new(1.0, layer.wavelength, layer.octaves) });
            Action::Mask { octaves, lift: layer.lift as f32 }
        }
        Layer::Erosion(layer) => {
            let (onset, branching) = (layer.onset as f32, layer.branching as f32);
            Action::Erosion {
                octaves: octaves(spectrum!(layer)),
                onset,
                branching,
                sharpen: layer.sharpen.map(Ramp::new),
            }
        }
        Layer::Dunes(layer) => {
            let cell = layer.wavelength * f64::from(super::stripes::DUNES_PER_CELL);
            let octaves = octaves(Spectrum::new(layer.amplitude, cell, 1));
            let (sin, cos) = libm::sincos(layer.heading.to_radians());
            Action::Dunes { octaves, wind: [sin as f32, -cos as f32], skew: layer.skew as f32 }
        }
        Layer::Curve(layer) => Action::Curve(Curve::new(layer)),
        Layer::Terraces(layer) => {
            let [step, riser, strength] = [layer.step, layer.riser, layer.strength].map(|value| value as f32);
            Action::Terraces { step, riser, strength }
        }
        Layer::NoiseCrate(layer) => Action::NoiseCrate(CrateNoise::new(layer, random, cell_size)),
    }
}
