//! How each sensor of a batch is turned: by a yaw, or by a quaternion as (w, x, y, z).

use everground::glam::{DQuat, DVec3, DVec4};
use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::Object;
use crate::arrays::{numbers, shape_text};
use crate::axes::Up;

/// One for each position, which have this `shape`. What is not finite gives NaN.
pub fn read(name: &str, rotations: &Object<'_>, shape: &[usize], up: Up) -> PyResult<Vec<DQuat>> {
    let array = numbers(name, rotations)?;
    let given = array.shape();
    let all = array.as_slice()?;
    let [column, quaternions] = [1, 4].map(|width| [shape, &[width]].concat());
    if given == shape && shape == [4] && looks_like_quaternion(DVec4::from_slice(all)) {
        return Err(PyValueError::new_err(format!(
            "{name} is {all:?}, which could be one quaternion or four yaws; give it the shape (1, 4) or (4, 1)"
        )));
    }
    let each = if given == shape || given == column || given.is_empty() {
        all.iter().map(|&yaw| DQuat::from_rotation_y(yaw)).collect()
    } else if given == quaternions || given == [1, 4] {
        let turned = |(index, &[w, x, y, z]): (usize, &[f64; 4])| match [w, x, y, z] == [0.0; 4] {
            true => Err(PyValueError::new_err(format!("rotation {index} is a zero quaternion"))),
            false => Ok(DQuat::from_vec4(up.inward([x, y, z]).extend(w).normalize())),
        };
        all.as_chunks().0.iter().enumerate().map(turned).collect::<PyResult<Vec<_>>>()?
    } else {
        let [given, yaws, quaternions] = [given, shape, &quaternions].map(shape_text);
        return Err(PyValueError::new_err(format!(
            "{name} has shape {given}, but must have {yaws} for yaws, {quaternions} for quaternions, or (1, 4) for \
             one quaternion"
        )));
    };
    Ok(each.into_iter().cycle().take(shape.iter().product()).collect())
}

/// One for each position, or one for all. A quaternion counts by where it points the first axis, as seen from above.
pub fn yaws(rotations: &Object<'_>, shape: &[usize], up: Up) -> PyResult<Vec<f64>> {
    let array = numbers("yaws", rotations)?;
    if array.shape() == shape || array.ndim() == 0 {
        return Ok(array.to_vec()?);
    }
    let forwards = read("yaws", array.as_any(), shape, up)?.into_iter().map(|rotation| rotation * DVec3::X);
    Ok(forwards.map(|forward| (-forward.z).atan2(forward.x)).collect())
}

/// Of length 1: to an `f32`'s precision, or roughly if it was typed, as 0.707 is. A wider test would stop a
/// simulation of four robots whenever their yaws drifted through that length.
fn looks_like_quaternion(parts: DVec4) -> bool {
    let is_typed = (parts * 1e4).abs_diff_eq((parts * 1e4).round(), 1e-3);
    (parts.length() - 1.0).abs() < if is_typed { 0.02 } else { 2e-7 }
}
