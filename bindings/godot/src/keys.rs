//! An edit from a dictionary, or from its line of text.

use everground::{Edit, KeyValue};
use godot::prelude::*;

use crate::origin::Origin;

/// The keys that hold places, and the kinds whose places have heights.
const PLACES: [&str; 2] = ["centre", "points"];
const WITH_HEIGHTS: [&str; 3] = ["block", "bridge", "road"];
/// Lists nest no deeper in any edit, and an array may hold itself.
const MAX_DEPTH: usize = 2;

pub fn edit_of(given: &Variant, origin: Origin) -> Result<Edit, String> {
    if let Some(line) = text(given) {
        return line.parse().map_err(|error: everground::Error| error.to_string());
    }
    let dictionary = given.try_to::<AnyDictionary>().map_err(|_| "an edit is a Dictionary, or its line of text")?;
    let entry = |(key, value): (Variant, Variant)| {
        let name = text(&key).ok_or_else(|| format!("an edit's keys are names, and {key} is none"))?;
        let value = value_of(&value, 0).ok_or_else(|| format!("{name} is no number, text, vector or list"))?;
        Ok((name.trim().to_lowercase(), value))
    };
    let mut keys = dictionary.iter_shared().map(entry).collect::<Result<Vec<_>, String>>()?;
    let has_heights = keys.iter().any(|(name, value)| {
        name == "kind" && matches!(value, KeyValue::Text(kind) if WITH_HEIGHTS.contains(&&*kind.trim().to_lowercase()))
    });
    for (_, value) in keys.iter_mut().filter(|(name, _)| PLACES.contains(&name.as_str())) {
        to_terrain(value, origin, has_heights);
    }
    Edit::from_keys(keys).map_err(|error| error.to_string())
}

fn text(value: &Variant) -> Option<String> {
    matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME).then(|| value.to_string())
}

fn value_of(value: &Variant, depth: usize) -> Option<KeyValue> {
    let numbers = |numbers: &[f32]| KeyValue::List(numbers.iter().map(|&own| KeyValue::Number(own.into())).collect());
    Some(match value.get_type() {
        VariantType::BOOL => KeyValue::Flag(value.to()),
        VariantType::INT | VariantType::FLOAT => KeyValue::Number(value.try_to_relaxed().ok()?),
        VariantType::VECTOR2 | VariantType::VECTOR2I => numbers(&value.try_to_relaxed::<Vector2>().ok()?.to_array()),
        VariantType::VECTOR3 | VariantType::VECTOR3I => numbers(&value.try_to_relaxed::<Vector3>().ok()?.to_array()),
        VariantType::STRING | VariantType::STRING_NAME => KeyValue::Text(value.to_string()),
        _ => {
            let items = value.try_to_relaxed::<AnyArray>().ok().filter(|_| depth < MAX_DEPTH)?;
            KeyValue::List(items.iter_shared().map(|item| value_of(&item, depth + 1)).collect::<Option<_>>()?)
        }
    })
}

/// Moves a place, or each of a list of them. Where the edit needs no height, a point of space stands for its place.
fn to_terrain(value: &mut KeyValue, origin: Origin, has_heights: bool) {
    let KeyValue::List(items) = value else { return };
    if let [KeyValue::Number(x), .., KeyValue::Number(z)] = &mut items[..] {
        *x += origin.0.x;
        *z += origin.0.y;
        if items.len() == 3 && !has_heights {
            items.remove(1);
        }
    }
    items.iter_mut().for_each(|item| to_terrain(item, origin, has_heights));
}
