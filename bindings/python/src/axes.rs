//! The user's axes. With Z up, (X, Y, Z) is the library's (x, −z, y).

use everground::glam::{DVec2, DVec3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Up {
    Y,
    Z,
}

impl Up {
    pub fn named(name: &str) -> PyResult<Self> {
        match name {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err(PyValueError::new_err(format!("up is {name:?}, but must be \"y\" or \"z\""))),
        }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Z { "z" } else { "y" }
    }

    /// A place on the map, in either direction. Subtracting from 0 keeps -0 out of the answers.
    #[inline]
    pub fn place(self, place: impl Into<DVec2>) -> DVec2 {
        let place = place.into();
        if self == Self::Z { place.with_y(0.0 - place.y) } else { place }
    }

    /// The least and the greatest corner of a rectangle, in either direction.
    pub fn rectangle(self, [min, max]: [DVec2; 2]) -> [DVec2; 2] {
        let (first, last) = (self.place(min), self.place(max));
        if self == Self::Z { [first.with_y(last.y), last.with_y(first.y)] } else { [first, last] }
    }

    #[inline]
    pub fn inward(self, [x, y, z]: [f64; 3]) -> DVec3 {
        if self == Self::Z { DVec3::new(x, z, 0.0 - y) } else { DVec3::new(x, y, z) }
    }

    #[inline]
    pub fn outward(self, DVec3 { x, y, z }: DVec3) -> [f64; 3] {
        if self == Self::Z { [x, 0.0 - z, y] } else { [x, y, z] }
    }
}
