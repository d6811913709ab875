//! The table of prop kinds.

use crate::settings::table;

pub(crate) struct PropTraits {
    pub solid: Bulk,
    /// Trees keep to the stands, and shade the ground. Other kinds use the gaps.
    pub is_tree: bool,
    /// The poorest ground that it stands on.
    pub needs: Soil,
    /// Takes an even chance from 0 to 1 to a height, as a share of its rule's size.
    pub height: fn(f64) -> f64,
    pub tint: Tint,
}

/// What stops a buggy.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bulk {
    Nothing,
    /// An upright cylinder, with this radius over its height.
    Trunk(f64),
    /// A ball around its foot.
    Ball,
    /// A polyhedron inside that ball.
    Rock,
}

/// What ground can bear, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Soil {
    Barren,
    Poor,
    Fertile,
}

/// What a prop takes its colour from.
pub(crate) enum Tint {
    Foliage,
    Grass,
    Rock,
}

/// No prop is taller than this many times its rule's size.
pub(crate) const TALLEST: f64 = 1.45;

const TREE: PropTraits = PropTraits {
    solid: Bulk::Trunk(0.02),
    is_tree: true,
    needs: Soil::Fertile,
    height: |chance| 0.6 + 0.75 * chance,
    tint: Tint::Foliage,
};

const BOULDER: PropTraits = PropTraits {
    solid: Bulk::Ball,
    is_tree: false,
    needs: Soil::Barren,
    // Most are small.
    height: |chance| 0.3 + (TALLEST - 0.3) * chance * chance * chance,
    tint: Tint::Rock,
};

table! {
    /// What a [`Prop`](crate::Prop) is.
    pub enum PropKind: fn traits() -> PropTraits {
        /// A fir.
        Conifer = "conifer" => TREE,
        /// A tree with a round crown.
        Broadleaf = "broadleaf" => PropTraits { solid: Bulk::Trunk(0.032), ..TREE },
        /// A palm.
        Palm = "palm" => PropTraits { needs: Soil::Poor, ..TREE },
        /// A bush, which stops nothing.
        Shrub = "shrub" => PropTraits {
            solid: Bulk::Nothing,
            is_tree: false,
            needs: Soil::Poor,
            tint: Tint::Grass,
            ..TREE
        },
        /// A loose rock, which is solid as a ball.
        Boulder = "boulder" => BOULDER,
        /// An angular rock, half buried, which is solid just as it is drawn.
        Rock = "rock" => PropTraits { solid: Bulk::Rock, ..BOULDER },
    }
}

impl PropKind {
    /// The solid radius over the height.
    pub(crate) fn girth(self) -> f64 {
        match self.traits().solid {
            Bulk::Nothing => 0.0,
            Bulk::Trunk(girth) => girth,
            Bulk::Ball | Bulk::Rock => 1.0,
        }
    }
}
