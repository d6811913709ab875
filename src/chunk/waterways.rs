//! The rivers, lakes and roads on a chunk. Most of its texels have none, so only the others are kept.

use crate::source::Survey;

/// Ground that is this many metres above the water is simply dry.
pub(super) const DRY: f32 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct WayTexel {
    /// Of the water, in 512ths of a metre. It is negative on land.
    depth: i16,
    /// From the middle of a road in 512ths of a metre, and negative on one side.
    side: i16,
    /// Along x and z, in 32nds of a metre a second.
    flow: [i8; 2],
}

#[derive(Clone, Default)]
pub(crate) struct Waterways(Vec<(u16, WayTexel)>);

impl WayTexel {
    const BLANK: Self =
        Self { depth: (-DRY * 512.0) as i16, side: (Survey::NOWHERE.side * 512.0) as i16, flow: [0; 2] };

    /// `depth` and the `spacing` of texels are in metres. `road` is 0 where an edit has painted over it.
    pub fn new(survey: &Survey, mut depth: f32, spacing: f32, road: f32) -> Self {
        if survey.water == 0.0 && survey.shore >= Survey::NOWHERE.shore {
            // The sea is level, and needs no map.
            depth = -DRY;
        } else if spacing > 4.0 && depth > -4.0 * DRY {
            // A far river is kept a texel wide, or it would break into dots.
            depth = depth.max(2.0 * (0.55 - survey.shore / spacing.min(64.0))).max(-DRY);
        }
        let side = survey.side + (1.0 - 2.0 * road).max(0.0) * 32.0_f32.copysign(survey.side);
        Self {
            depth: (depth.max(-DRY) * 512.0) as i16,
            side: (side.clamp(-Survey::NOWHERE.side, Survey::NOWHERE.side) * 512.0) as i16,
            flow: (survey.flow * 32.0).to_array().map(|speed| speed as i8),
        }
    }

    /// The depth, the side and the flow, in metres and seconds.
    #[inline]
    pub fn unpacked(self) -> [f32; 4] {
        let [x, z] = self.flow.map(|speed| f32::from(speed) / 32.0);
        [f32::from(self.depth) / 512.0, f32::from(self.side) / 512.0, x, z]
    }
}

impl Waterways {
    pub const MAX_TEXEL_BYTES: usize = size_of::<(u16, WayTexel)>();

    pub fn of(texels: &[WayTexel]) -> Self {
        let mut kept: Vec<_> =
            (0..).zip(texels.iter().copied()).filter(|(_, texel)| *texel != WayTexel::BLANK).collect();
        kept.shrink_to_fit();
        Self(kept)
    }

    /// All `count` texels, each as `convert` has it.
    pub fn texels<T: Clone>(&self, count: usize, convert: impl Fn(WayTexel) -> T) -> Vec<T> {
        let mut texels = vec![convert(WayTexel::BLANK); count];
        self.0.iter().for_each(|&(index, texel)| texels[usize::from(index)] = convert(texel));
        texels
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}
