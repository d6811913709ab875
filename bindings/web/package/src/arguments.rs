//! JavaScript's values as the library's. A wrong one throws an error that names it.

use everground::glam::{DVec2, DVec3};
use everground::{Edit, KeyValue};
use js_sys::{Array, Float64Array, Object, RangeError, Reflect, TypeError};
use wasm_bindgen::prelude::*;

use crate::{Outcome, refused};

pub fn wrong_type(message: String) -> JsValue {
    TypeError::new(&message).into()
}

pub fn out_of_range(message: String) -> JsValue {
    RangeError::new(&message).into()
}

fn get(object: &JsValue, key: impl Into<JsValue>) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

pub fn text(name: &str, value: &JsValue) -> Outcome<String> {
    value.as_string().ok_or_else(|| wrong_type(format!("{name} must be a string")))
}

pub fn number(name: &str, value: &JsValue) -> Outcome<Option<f64>> {
    let given =
        (!value.is_undefined()).then(|| value.as_f64().ok_or_else(|| wrong_type(format!("{name} must be a number"))));
    given.transpose()
}

pub fn whole(name: &str, value: f64, [least, most]: [i64; 2]) -> Outcome<i64> {
    match value.fract() == 0.0 && (least as f64..=most as f64).contains(&value) {
        true => Ok(value as i64),
        false => Err(out_of_range(format!("{name} is {value}, but must be a whole number from {least} to {most}"))),
    }
}

pub fn seed(value: JsValue) -> Outcome<u64> {
    if value.is_bigint() {
        return u64::try_from(value).map_err(|_| out_of_range("the seed must be from 0 to 2n ** 64n - 1n".into()));
    }
    // A larger number has lost digits already.
    Ok(whole("a seed that is no bigint", number("the seed", &value)?.unwrap_or(1.0), [0, (1 << 53) - 1])? as u64)
}

/// The values of an object of options. Any other key is a mistake.
pub fn options<const N: usize>(given: &JsValue, names: [&str; N]) -> Outcome<[JsValue; N]> {
    let known = || names.join(", ");
    if !given.is_undefined() {
        let object =
            Object::try_from(given).ok_or_else(|| wrong_type(format!("options are an object, with {}", known())))?;
        if let Some(key) =
            Object::keys(object).iter().filter_map(|key| key.as_string()).find(|key| !names.contains(&&**key))
        {
            return Err(wrong_type(format!("there is no option `{key}`, only {}", known())));
        }
    }
    Ok(names.map(|name| if given.is_undefined() { JsValue::UNDEFINED } else { get(given, name) }))
}

fn coordinates<const N: usize>(name: &str, value: &JsValue, axes: [&str; N]) -> Outcome<[f64; N]> {
    let length = value.is_object().then(|| get(value, "length").as_f64());
    let found: Option<Vec<_>> = match length {
        Some(None) => axes.iter().map(|&axis| get(value, axis).as_f64()).collect(),
        _ if length == Some(Some(N as f64)) => (0..N).map(|index| get(value, index).as_f64()).collect(),
        _ => None,
    };
    found
        .and_then(|found| found.try_into().ok())
        .ok_or_else(|| wrong_type(format!("{name} must be [{}]", axes.join(", "))))
}

/// A number that is left out would else be NaN, and the answer would be that there is no ground.
pub fn place(x: Option<f64>, z: Option<f64>) -> Outcome<[f64; 2]> {
    x.zip(z).map(Into::into).ok_or_else(|| wrong_type("a place is two numbers, x and z".into()))
}

pub fn vec2(name: &str, value: &JsValue) -> Outcome<DVec2> {
    coordinates(name, value, ["x", "z"]).map(DVec2::from)
}

pub fn vec3(name: &str, value: &JsValue) -> Outcome<DVec3> {
    coordinates(name, value, ["x", "y", "z"]).map(DVec3::from)
}

/// The least and the greatest of two corners.
pub fn rectangle(min: &JsValue, max: &JsValue) -> Outcome<[DVec2; 2]> {
    let [a, b] = [vec2("min", min)?, vec2("max", max)?];
    // `min` and `max` would hide a NaN.
    let is_swapped = a.cmpgt(b);
    Ok([DVec2::select(is_swapped, b, a), DVec2::select(is_swapped, a, b)])
}

/// How far a search goes. Left out, it has no end.
pub fn distance(given: Option<f64>) -> Outcome<f64> {
    let metres = given.unwrap_or(f64::INFINITY);
    let refusal = || out_of_range(format!("maxDistance is {metres}, but must be at least 0"));
    Some(metres).filter(|&metres| metres >= 0.0).ok_or_else(refusal)
}

/// A flat array of rows with `width` numbers each. A `Float64Array` is not copied.
pub fn rows(name: &str, value: &JsValue, width: u32) -> Outcome<Float64Array> {
    let length = value.is_object().then(|| get(value, "length").as_f64()).flatten();
    let length = length.filter(|&length| length == 0.0 || get(value, 0).as_f64().is_some());
    match length.ok_or_else(|| wrong_type(format!("{name} must be a flat array of numbers")))? {
        length if length % f64::from(width) != 0.0 => {
            Err(out_of_range(format!("{name} has {length} numbers, which is no multiple of {width}")))
        }
        _ => Ok(value.dyn_ref().cloned().unwrap_or_else(|| Float64Array::new(value))),
    }
}

const NO_EDIT: &str = "an edit is an object of numbers, strings, booleans and arrays of numbers";

/// An object, or a line of text.
pub fn edit(value: &JsValue) -> Outcome<Edit> {
    if Array::is_array(value) {
        return Err(wrong_type("an edit is an object or its line of text; spread an array of them with ...".into()));
    }
    if let Some(line) = value.as_string() {
        return line.parse().map_err(refused);
    }
    let keys = Object::keys(Object::try_from(value).ok_or_else(|| wrong_type(NO_EDIT.into()))?);
    let given = keys.iter().filter(|key| !get(value, key).is_undefined());
    let entries = given.map(|key| Ok((text("a key", &key)?, key_value(&get(value, key), 2)?)));
    Edit::from_keys(entries.collect::<Outcome<Vec<_>>>()?).map_err(refused)
}

/// It may have lists `depth` deep.
fn key_value(value: &JsValue, depth: u32) -> Outcome<KeyValue> {
    if depth > 0 && value.is_object() && get(value, "length").as_f64().is_some() {
        let items = Array::from(value).into_iter().map(|item| key_value(&item, depth - 1));
        return items.collect::<Outcome<_>>().map(KeyValue::List);
    }
    let plain = value.as_f64().map(KeyValue::Number).or(value.as_bool().map(KeyValue::Flag));
    plain.or_else(|| value.as_string().map(KeyValue::Text)).ok_or_else(|| wrong_type(NO_EDIT.into()))
}
