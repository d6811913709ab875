//! What each quality level spends.

use crate::settings::choices;

choices! {
    /// How much a frame may cost.
    pub enum Quality {
        /// For software drivers: coarse ground, hard shadows and no anti-aliasing.
        Low = "low",
        /// For integrated graphics.
        Medium = "medium",
        /// For graphics cards.
        High = "high",
    }
}

impl Quality {
    /// The level that suits an adapter.
    pub fn for_adapter(adapter: &wgpu::Adapter) -> Self {
        match adapter.get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => Self::High,
            wgpu::DeviceType::Cpu => Self::Low,
            _ => Self::Medium,
        }
    }

    /// [`StreamSettings::detail`](crate::StreamSettings::detail).
    pub(super) fn detail(self) -> f64 {
        [2.0, 3.5, 5.0][self as usize]
    }

    /// How far away models keep their finest detail, in metres.
    pub(super) fn model_detail(self) -> f64 {
        [22.0, 90.0, 160.0][self as usize]
    }

    /// How far away a prop is drawn, in its own heights.
    pub(super) fn prop_reach(self) -> f64 {
        [55.0, 190.0, 330.0][self as usize]
    }

    /// How far away blades of grass are drawn, in metres.
    pub(super) fn grass_reach(self) -> Option<f64> {
        [None, Some(32.0), Some(55.0)][self as usize]
    }

    pub(super) fn samples(self) -> u32 {
        [1, 4, 4][self as usize]
    }

    pub(super) fn anisotropy(self) -> u16 {
        [1, 4, 8][self as usize]
    }

    /// The radius of each shadow cascade, in metres.
    pub(super) fn cascades(self) -> &'static [f64] {
        [&[16.0, 300.0, 7000.0][..], &[28.0, 200.0, 1500.0, 12_000.0], &[20.0, 110.0, 600.0, 3200.0, 18_000.0]]
            [self as usize]
    }

    pub(super) fn shadow_texels(self) -> u32 {
        [512, 2048, 2048][self as usize]
    }
}
