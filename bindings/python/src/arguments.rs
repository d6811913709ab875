//! Arguments that are numbers or pairs. A wrong one raises an error that names it, which PyO3's own do not.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::Object;

pub trait Argument: Sized {
    /// What it must be, as the end of a sentence.
    fn expected() -> String;
    fn read(object: &Object<'_>) -> Option<Self>;
}

impl Argument for f64 {
    fn expected() -> String {
        "a number".into()
    }

    fn read(object: &Object<'_>) -> Option<Self> {
        object.extract().ok()
    }
}

/// `64e6` is a whole number too.
impl Argument for i128 {
    fn expected() -> String {
        "a whole number".into()
    }

    fn read(object: &Object<'_>) -> Option<Self> {
        let whole_float = || f64::read(object).filter(|number| number.fract() == 0.0).map(|number| number as i128);
        object.extract().ok().or_else(whole_float)
    }
}

impl Argument for i64 {
    fn expected() -> String {
        "a whole number of 64 bits".into()
    }

    fn read(object: &Object<'_>) -> Option<Self> {
        i128::read(object)?.try_into().ok()
    }
}

impl<T: Argument> Argument for [T; 2] {
    fn expected() -> String {
        format!("a pair, each {}", T::expected())
    }

    fn read(object: &Object<'_>) -> Option<Self> {
        let [first, second]: [Object<'_>; 2] = object.extract().ok()?;
        Some([T::read(&first)?, T::read(&second)?])
    }
}

impl<T: Argument> Argument for Option<T> {
    fn expected() -> String {
        T::expected()
    }

    fn read(object: &Object<'_>) -> Option<Self> {
        if object.is_none() { Some(None) } else { T::read(object).map(Some) }
    }
}

/// One value for both axes, or one for each.
pub struct OneOrTwo<T>(pub [T; 2]);

impl<T: Argument + Copy> Argument for OneOrTwo<T> {
    fn expected() -> String {
        format!("{}, or a pair of them", T::expected())
    }

    fn read(object: &Object<'_>) -> Option<Self> {
        Argument::read(object).or_else(|| T::read(object).map(|both| [both; 2])).map(Self)
    }
}

fn named<T: Argument>(name: &str, object: &Object<'_>) -> PyResult<T> {
    match T::read(object) {
        Some(value) => Ok(value),
        None => {
            let given = object.repr()?.to_string();
            Err(PyTypeError::new_err(format!("{name} is {given:.80}, but must be {}", T::expected())))
        }
    }
}

/// A reader of each name, for `from_py_with`.
macro_rules! readers {
    ($($name:ident)*) => {$(
        pub fn $name<T: Argument>(object: &Object<'_>) -> PyResult<T> {
            named(stringify!($name), object)
        }
    )*};
}
readers!(bytes cell_size centre count first fov goal heights max max_distance max_grade max_places min min_radius origin raw_size roughness seed shape size spacing start step tile wading_depth width);
