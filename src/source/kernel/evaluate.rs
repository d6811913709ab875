//! What each layer does to the ground, written once for every layout.
//!
//! Released recipes keep their heights to the bit, so the order of operations here is fixed.

use super::lanes::{Real, Sloped};
use super::layout::Layout;
use super::noise::Profile;
use super::octave::Octaves;
use super::steps::{Action, Curve, Ramp, Step};
use super::stripes;

/// Slopes only steer erosion. The cap keeps a wild recipe's from growing into infinities.
const MAX_STEERING_SLOPE: f32 = 1e4;

struct Ground<V> {
    height: Sloped<V>,
    mask: Sloped<V>,
    /// The shift along x and z in metres, if `warped`.
    warp: [Sloped<V>; 2],
    warped: bool,
}

impl<V: Real> Ground<V> {
    #[cfg_attr(optimised, inline(always))]
    fn shift(&self) -> Option<[V; 2]> {
        if self.warped { Some([self.warp[0].value, self.warp[1].value]) } else { None }
    }

    /// Takes slopes that were measured at the warped position back to the true one.
    #[cfg_attr(optimised, inline(always))]
    fn unwarp(&self, field: Sloped<V>) -> Sloped<V> {
        if !self.warped {
            return field;
        }
        let ([x, z], Sloped { value, dx, dz }) = (self.warp, field);
        Sloped { value, dx: dx + (dx * x.dx + dz * z.dx), dz: dz + (dx * x.dz + dz * z.dz) }
    }
}

/// The height of each vertex of `layout`.
#[cfg_attr(optimised, inline(always))]
pub fn heights<L: Layout>(layout: &L, steps: &[Step]) -> L::V {
    let zero = Sloped::level(layout.constant(0.0));
    let mut ground = Ground { height: zero, mask: zero, warp: [zero; 2], warped: false };
    for step in steps {
        if step.slopes {
            apply::<L, true>(layout, step, &mut ground);
        } else {
            apply::<L, false>(layout, step, &mut ground);
        }
    }
    // CPUs disagree on the sign of a zero that `min` or `max` returns. This makes it positive.
    ground.height.value + 0.0
}

/// The heights of a lone, ungated, undamped noise layer.
#[cfg_attr(optimised, inline(always))]
pub fn plain_heights<L: Layout>(layout: &L, octaves: &Octaves) -> L::V {
    layout.sum(octaves, None).value
}

#[cfg_attr(optimised, inline(always))]
fn store<V: Real, const SLOPES: bool>(place: &mut Sloped<V>, new: Sloped<V>) {
    place.value = new.value;
    if SLOPES {
        place.dx = new.dx.within(-MAX_STEERING_SLOPE, MAX_STEERING_SLOPE);
        place.dz = new.dz.within(-MAX_STEERING_SLOPE, MAX_STEERING_SLOPE);
    }
}

#[cfg_attr(optimised, inline(always))]
fn apply<L: Layout, const SLOPES: bool>(layout: &L, step: &Step, ground: &mut Ground<L::V>) {
    let (height, shift) = (ground.height, ground.shift());
    let mut change = match &step.action {
        Action::Noise { octaves, damping } if *damping == 0.0 => ground.unwarp(layout.sum(octaves, shift)),
        Action::Noise { octaves, damping } => ground.unwarp(damped_sum(layout, octaves, shift, *damping)),
        Action::Ridges { octaves, roundness, weighting } => {
            ground.unwarp(ridges(layout, octaves, shift, *roundness, *weighting))
        }
        Action::Warp { octaves } => {
            let [x, z] = warp(layout, octaves);
            store::<_, SLOPES>(&mut ground.warp[0], x);
            store::<_, SLOPES>(&mut ground.warp[1], z);
            ground.warped = octaves.list[0].amplitude != 0.0;
            return;
        }
        Action::Mask { octaves, lift } => {
            let mask = ground.unwarp(layout.sum(octaves, shift));
            store::<_, SLOPES>(&mut ground.mask, mask);
            mask.scaled(*lift)
        }
        Action::Erosion { octaves, onset, branching, sharpen } => {
            let on_level = match sharpen {
                Some(ramp) => fade_in(height, *ramp).value * 2.0 - 1.0,
                None => layout.constant(0.0),
            };
            stripes::gullies(layout, octaves, height, on_level, *onset, *branching)
        }
        Action::Dunes { octaves, wind, skew } => {
            ground.unwarp(stripes::dunes(layout, &octaves.list[0], shift, *wind, *skew))
        }
        Action::Curve(points) => return store::<_, SLOPES>(&mut ground.height, curve(height, points)),
        Action::Terraces { step, riser, strength } => terraces(height, *step, *riser).scaled(*strength),
        Action::Lift(metres) => Sloped::level(layout.constant(*metres)),
        Action::NoiseCrate(noise) => Sloped::level(layout.each_position(|position| noise.height(position))),
    };
    if let Some(ramp) = step.mask {
        change = change.times(fade_in(ground.mask, ramp));
    }
    if let Some(ramp) = step.heights {
        change = change.times(fade_in(height, ramp));
    }
    store::<_, SLOPES>(&mut ground.height, height.plus(change));
}

#[cfg_attr(optimised, inline(always))]
fn fade_in<V: Real>(field: Sloped<V>, ramp: Ramp) -> Sloped<V> {
    field.raised(-ramp.start).scaled(ramp.scale).smoothstep()
}

/// After Quilez, "Value noise derivatives" (2008). The slopes leave out the weight's own.
#[cfg_attr(optimised, inline(always))]
fn damped_sum<L: Layout>(layout: &L, octaves: &Octaves, shift: Option<[L::V; 2]>, damping: f32) -> Sloped<L::V> {
    let mut total = Sloped::level(layout.constant(0.0));
    let mut undamped = total;
    layout.noise(
        octaves,
        shift,
        Profile::Plain,
        #[inline(always)]
        |_, noise| {
            let steepness = undamped.dx * undamped.dx + undamped.dz * undamped.dz;
            let weight = layout.constant(1.0) / (steepness * damping + 1.0);
            total = total.plus(noise.through(noise.value * weight, weight));
            undamped = undamped.plus(noise);
        },
    );
    total
}

/// After Musgrave's ridged multifractal.
#[cfg_attr(optimised, inline(always))]
fn ridges<L: Layout>(
    layout: &L,
    octaves: &Octaves,
    shift: Option<[L::V; 2]>,
    roundness: f32,
    weighting: f32,
) -> Sloped<L::V> {
    let mut total = Sloped::level(layout.constant(0.0));
    let mut weight = total.raised(1.0);
    layout.noise(
        octaves,
        shift,
        Profile::Ridge { roundness },
        #[inline(always)]
        |octave, ridge| {
            let signal = ridge.times(weight);
            total = total.plus(signal.scaled(octave.amplitude));
            weight = signal.scaled(weighting).raised(1.0 - weighting);
        },
    );
    total
}

#[cfg_attr(optimised, inline(always))]
fn warp<L: Layout>(layout: &L, octaves: &Octaves) -> [Sloped<L::V>; 2] {
    let mut axes = [Sloped::level(layout.constant(0.0)); 2];
    layout.noise(
        octaves,
        None,
        Profile::Plain,
        // The axes take turns at the front, and there is an even number of octaves.
        #[inline(always)]
        |_, noise| axes = [axes[1], axes[0].plus(noise)],
    );
    axes
}

#[cfg_attr(optimised, inline(always))]
fn curve<V: Real>(height: Sloped<V>, curve: &Curve) -> Sloped<V> {
    let mut value = (height.value - curve.start[0]) * curve.slope + curve.start[1];
    let mut slope = value.constant(curve.slope);
    for &[at, bend] in &curve.hinges {
        // A parabola across the rounded corner, then a line.
        let past = height.value - at;
        let into_corner = (past + curve.rounding).within(0.0, 2.0 * curve.rounding);
        let turned = into_corner * (0.5 / curve.rounding);
        value = value + (into_corner * turned * 0.5 + (past - curve.rounding).at_least(0.0)) * bend;
        slope = slope + turned * bend;
    }
    height.through(value, slope)
}

/// How far each height is from its terrace.
#[cfg_attr(optimised, inline(always))]
fn terraces<V: Real>(height: Sloped<V>, step: f32, riser: f32) -> Sloped<V> {
    let steps = height.scaled(1.0 / step);
    let part = Sloped { value: steps.value - steps.value.round_down(), ..steps };
    let climbed = part.raised(-0.5).scaled(1.0 / riser).raised(0.5).smoothstep();
    climbed.plus(part.scaled(-1.0)).scaled(step)
}
