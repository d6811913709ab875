//! An obstacle course as a layer. Its tiles and their shapes are in `kernel/tiles`.

use super::prelude::*;
use crate::recipe::CourseLayer;
use crate::source::kernel::tiles::Tiling;

#[derive(Clone)]
pub struct Course(pub Tiling);

impl Operation for Course {
    type Settings = CourseLayer;

    fn compile(layer: &CourseLayer, random: Random, cell_size: f64) -> Self {
        Self(Tiling::new(layer, random, cell_size))
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate<L: Layout, const SLOPES: bool>(&self, layout: &L, _: &mut State<L::V>, change: &mut Each<Dual<L::V>>) {
        let heights = self.0.vertex_heights(layout);
        for k in layout.vectors() {
            change[k].value = heights[k];
        }
    }

    fn bounds(&self, _: &mut Intervals) -> Option<Interval> {
        let [low, high] = self.0.range();
        Some(Interval::within(low, high).rounded(high - low))
    }

    /// Its sides are steep, however wide it is.
    fn tiers(self, _: f32) -> [Option<Self>; 2] {
        [None, Some(self)]
    }

    fn order(&self) -> Order {
        Order::Rough
    }
}
