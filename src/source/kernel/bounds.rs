//! Proven bounds on a recipe's heights. Each rule mirrors the layer's code in `evaluate`.

use std::f64::consts::SQRT_2;

use super::noise::{MAX_CURVATURE, MAX_SLOPE, MAX_VALUE};
use super::noise_crate::{CrateNoise, MAX_OUTPUT};
use super::octave::{Octave, Octaves};
use super::steps::{Action, Curve, Ramp, Step};
use super::stripes::MAX_WAVE;
use crate::recipe::NoiseGenerator;
use crate::source::spread::Spread;

/// Bounds on the function that `steps` sample, for one `reach` in metres.
pub fn spread(steps: &[Step], reach: f64) -> Spread {
    let straight = Spread::distance(reach);
    let (mut height, mut mask, mut path) = (Spread::constant(0.0), Spread::constant(0.0), straight);
    for step in steps {
        let mut change = match &step.action {
            Action::Noise { octaves, damping } if *damping == 0.0 => sum(octaves.list.iter(), path),
            Action::Noise { octaves, damping } => damped_sum(octaves, path, f64::from(*damping)),
            Action::Ridges { octaves, roundness, weighting } => {
                ridges(octaves, path, f64::from(*roundness), f64::from(*weighting))
            }
            Action::Warp { octaves } => {
                let [x, z] = [0, 1].map(|axis| sum(octaves.list[axis..].iter().step_by(2), straight));
                let (change, stray) = (libm::hypot(x.change, z.change), libm::hypot(x.stray, z.stray));
                path = Spread { change: reach + change, stray, ..straight };
                continue;
            }
            Action::Mask { octaves, lift } => {
                mask = sum(octaves.list.iter(), path);
                mask.scaled(f64::from(*lift))
            }
            Action::Erosion { .. } | Action::Dunes { .. } => stripes(&step.action).expect("these are stripes"),
            Action::Lift(metres) => Spread::constant(f64::from(*metres)),
            Action::Curve(points) => {
                height = curve(height, points);
                continue;
            }
            Action::Terraces { step, riser, strength } => {
                let (step, riser) = (f64::from(*step), f64::from(*riser));
                let (slope, curvature) = ((1.5 / riser - 1.0).max(1.0), 6.0 / (riser * riser * step));
                let offset = height.through([-step / 2.0, step / 2.0], slope, curvature);
                offset.rounded(height.magnitude() * slope + step / riser).scaled(f64::from(*strength))
            }
            Action::NoiseCrate(noise) => crate_noise(noise, straight),
        };
        for (field, ramp) in [(mask, step.mask), (height, step.heights)] {
            if let Some(ramp) = ramp {
                change = change.times(fade_in(field, ramp));
            }
        }
        height = height.plus(change).rounded(height.magnitude() + change.magnitude());
    }
    height
}

/// What a layer of stripes adds. They turn with the ground, however fast, so only their range is known.
pub fn stripes(action: &Action) -> Option<Spread> {
    let (octaves, low, high) = match action {
        Action::Erosion { octaves, .. } => (octaves, -MAX_WAVE, MAX_WAVE),
        Action::Dunes { octaves, skew, .. } => (octaves, -0.001, (1.0 + f64::from(*skew)) * MAX_WAVE),
        _ => return None,
    };
    Some(Spread::within(low, high).scaled(octaves.list.iter().map(|octave| f64::from(octave.amplitude)).sum()))
}

fn noise(path: Spread, frequency: f64) -> Spread {
    let (slope, curvature) = (MAX_SLOPE * frequency, MAX_CURVATURE * frequency * frequency);
    path.through([-MAX_VALUE, MAX_VALUE], slope, curvature).rounded(MAX_VALUE)
}

fn sum<'a>(octaves: impl Iterator<Item = &'a Octave>, path: Spread) -> Spread {
    octaves.fold(Spread::constant(0.0), |total, octave| {
        total.plus(noise(path, f64::from(octave.frequency)).scaled(octave.amplitude.into()))
    })
}

fn damped_sum(octaves: &Octaves, path: Spread, damping: f64) -> Spread {
    let (mut total, mut steepness) = (Spread::constant(0.0), Spread::constant(0.0));
    for octave in &octaves.list {
        let (amplitude, frequency) = (f64::from(octave.amplitude), f64::from(octave.frequency));
        // 1 / (1 + k s²) is steepest at s = 1 / √(3k).
        let lowest = 1.0 / (1.0 + damping * steepness.high * steepness.high);
        let weight = steepness.through([lowest, 1.0], 0.65 * damping.sqrt(), f64::INFINITY);
        total = total.plus(noise(path, frequency).times(weight).scaled(amplitude));
        let slope = path.through([0.0, 2.0 * MAX_SLOPE], MAX_CURVATURE * frequency, f64::INFINITY);
        steepness = steepness.plus(slope.rounded(MAX_SLOPE).scaled(amplitude * frequency));
    }
    total
}

fn ridges(octaves: &Octaves, path: Spread, roundness: f64, weighting: f64) -> Spread {
    let (mut total, mut weight) = (Spread::constant(0.0), Spread::constant(1.0));
    for octave in &octaves.list {
        let signal =
            noise(path, f64::from(octave.frequency)).through([0.0, 1.0], 2.0, 2.0 + 2.0 / roundness).times(weight);
        total = total.plus(signal.scaled(octave.amplitude.into()));
        weight = signal.scaled(weighting).raised(1.0 - weighting);
    }
    total
}

fn fade_in(field: Spread, ramp: Ramp) -> Spread {
    field.scaled(ramp.scale.into()).through([0.0, 1.0], 1.5, 6.0).rounded(1.0)
}

fn curve(height: Spread, curve: &Curve) -> Spread {
    let ([start_x, start_y], rounding) = (curve.start.map(f64::from), f64::from(curve.rounding));
    let hinges = curve.hinges.iter().map(|hinge| hinge.map(f64::from));
    let unrounded = |x: f64| {
        let bends: f64 = hinges.clone().map(|[at, bend]| (x - at).max(0.0) * bend).sum();
        start_y + (x - start_x) * f64::from(curve.slope) + bends
    };
    // Rounding averages the polyline over ±rounding, so its extremes there bound the curve.
    let (from, to) = (height.low - rounding, height.high + rounding);
    let extremes = hinges.clone().map(|[at, _]| at.clamp(from, to)).chain([from, to]).map(unrounded);
    let range = extremes.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], y| [low.min(y), high.max(y)]);

    let steepest = curve.slopes().map(f64::abs).fold(0.0, f64::max);
    let turning: f64 = hinges.clone().map(|[_, bend]| bend.abs()).sum();
    let lines = hinges.chain([[start_x, f64::from(curve.slope)]]);
    let magnitude =
        lines.fold(start_y.abs(), |sum, [at, slope]| sum + (height.magnitude() + at.abs() + rounding) * slope.abs());
    height.through(range, steepest, turning / (2.0 * rounding)).rounded(magnitude)
}

fn crate_noise(source: &CrateNoise, path: Spread) -> Spread {
    let layer = &source.layer;
    let next = |&(frequency, gain): &(f64, f64)| Some((frequency * layer.lacunarity, gain * layer.gain));
    let octaves = std::iter::successors(Some((1.0 / layer.wavelength, 1.0)), next).take(layer.octaves as usize);
    // That crate's `Perlin` has gradients of ±√2 where ours reach ±2, and a crease where it is clamped to ±1.
    let perlin = |frequency: f64| {
        // 10¹² m out, its `f64` coordinates are only good to a few 10⁻⁴ cells.
        let path = Spread { change: path.change * 1.01, stray: path.change * 0.01, ..path };
        noise(path, frequency).scaled(SQRT_2 / 2.0).through([-1.0, 1.0], 1.0, f64::INFINITY)
    };
    let mean = |shape: &dyn Fn(Spread) -> Spread| {
        let weighted = octaves.clone().map(|(frequency, gain)| shape(perlin(frequency)).scaled(gain));
        weighted.fold(Spread::constant(0.0), Spread::plus).scaled(1.0 / octaves.clone().map(|o| o.1).sum::<f64>())
    };
    let output = match layer.generator {
        NoiseGenerator::Fbm => mean(&|noise| noise),
        NoiseGenerator::Billow => mean(&|noise| noise.through([-1.0, 1.0], 2.0, f64::INFINITY)),
        NoiseGenerator::RidgedMulti => {
            let (mut total, mut weight) = (Spread::constant(0.0), Spread::constant(1.0));
            for (frequency, gain) in octaves.clone() {
                let signal = perlin(frequency).through([0.0, 1.0], 2.0, f64::INFINITY).times(weight);
                total = total.plus(signal.scaled(gain));
                weight = signal.scaled(0.5);
            }
            // It scales the sum by at most 2, and takes 1 off.
            total.through([-1.0, MAX_OUTPUT], 2.0, f64::INFINITY)
        }
        NoiseGenerator::HybridMulti | NoiseGenerator::BasicMulti => Spread::within(-MAX_OUTPUT, MAX_OUTPUT),
    };
    output.scaled(layer.amplitude)
}
