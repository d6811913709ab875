//! A file for each kind of layer, with its compiling, evaluation and bounds. The table of kinds is in
//! `recipe/layers.rs`.
//!
//! Released recipes keep their heights to the bit, so the order of operations in these files is fixed.

mod course;
mod craters;
mod curve;
mod dunes;
mod erosion;
mod ledges;
mod mask;
mod noise;
mod noise_crate;
mod outcrops;
mod ridges;
mod terraces;
mod warp;

pub use self::craters::Craters;
use super::dual::Dual;
use super::layout::{Each, Layout};
use super::state::{Intervals, State};
use crate::random::Random;
use crate::recipe::{Layer, with_layer_kinds};
use crate::source::Interval;

/// A layer, turned into the numbers that evaluation reads.
pub trait Operation: Sized {
    type Settings;

    /// `settings` have been checked, and `random` is the layer's own.
    fn compile(settings: &Self::Settings, random: Random, cell_size: f64) -> Self;

    /// Writes what it adds to the height into `change`, which starts at 0, or else alters `state` itself.
    /// Only `change` is gated. Slopes are wanted if `SLOPES` is set.
    fn evaluate<L: Layout, const SLOPES: bool>(
        &self,
        layout: &L,
        state: &mut State<L::V>,
        change: &mut Each<Dual<L::V>>,
    );

    /// Mirrors `evaluate`: returns bounds on its change, or else alters `so_far` itself.
    fn bounds(&self, so_far: &mut Intervals) -> Option<Interval>;

    fn order(&self) -> Order;

    /// Whether it reads the slopes of the ground so far.
    fn reads_slopes(&self) -> bool {
        false
    }

    /// Its part of the coarse tier, and its part of the fine one, which has what is under `narrowest` metres wide.
    fn tiers(self, _narrowest: f32) -> [Option<Self>; 2] {
        [Some(self), None]
    }
}

/// What a layer does to the order of heights, without its gate.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// As the old height rises by a metre, the new one rises by at least this. Below 0, order is lost.
    Rises(f64),
    /// Only the range of what it adds is known. A layer that reads slopes is rough.
    Rough,
}

impl Order {
    /// What it adds does not depend on the height.
    pub const KEPT: Self = Self::Rises(1.0);
}

macro_rules! compiled {
    ($($(#[doc = $doc:literal])+ $variant:ident($settings:ident) = $kind:ident,)*) => {
        #[derive(Clone)]
        pub enum Compiled {
            $($variant($kind::$variant),)*
            /// Adds this many metres. It stands in for other layers in an envelope.
            Lift(f32),
        }

        impl Operation for Compiled {
            type Settings = Layer;

            fn compile(layer: &Layer, random: Random, cell_size: f64) -> Self {
                match layer {
                    $(Layer::$variant(settings) => Self::$variant(Operation::compile(settings, random, cell_size)),)*
                }
            }

            #[cfg_attr(optimised, inline(always))]
            fn evaluate<L: Layout, const SLOPES: bool>(
                &self,
                layout: &L,
                state: &mut State<L::V>,
                change: &mut Each<Dual<L::V>>,
            ) {
                match self {
                    $(Self::$variant(layer) => layer.evaluate::<L, SLOPES>(layout, state, change),)*
                    Self::Lift(metres) => {
                        for k in layout.vectors() {
                            change[k].value = layout.constant(*metres);
                        }
                    }
                }
            }

            fn bounds(&self, so_far: &mut Intervals) -> Option<Interval> {
                match self {
                    $(Self::$variant(layer) => layer.bounds(so_far),)*
                    Self::Lift(metres) => Some(Interval::constant((*metres).into())),
                }
            }

            fn order(&self) -> Order {
                match self {
                    $(Self::$variant(layer) => layer.order(),)*
                    Self::Lift(_) => Order::KEPT,
                }
            }

            fn reads_slopes(&self) -> bool {
                match self {
                    $(Self::$variant(layer) => layer.reads_slopes(),)*
                    Self::Lift(_) => false,
                }
            }

            fn tiers(self, narrowest: f32) -> [Option<Self>; 2] {
                match self {
                    $(Self::$variant(layer) => layer.tiers(narrowest).map(|part| part.map(Self::$variant)),)*
                    Self::Lift(_) => [Some(self), None],
                }
            }
        }
    };
}
with_layer_kinds!(compiled);

impl Compiled {
    pub fn lift(metres: f64) -> Self {
        Self::Lift(metres as f32)
    }

    /// Replaces the ground with a plain at this height.
    pub fn level(metres: f64) -> Self {
        Self::Curve(curve::Curve::level(metres as f32))
    }
}

/// What every kind's file needs.
mod prelude {
    pub(super) use super::super::draws::Draws;
    pub(super) use super::super::dual::{Dual, ease_out, smoothstep};
    pub(super) use super::super::lanes::Real;
    pub(super) use super::super::layout::{Each, Layout, Warp};
    pub(super) use super::super::noise::LatticePoint;
    pub(super) use super::super::octave::{Octaves, Spectrum};
    pub(super) use super::super::state::{Intervals, State};
    pub(super) use super::{Operation, Order};
    pub(super) use crate::random::Random;
    pub(super) use crate::source::Interval;
}
