//! An edit from a dictionary, or from its line of text.

use everground::{Edit, KeyValue};
use godot::prelude::*;

use crate::origin::Origin;

/// The keys whose vectors are places in the scene.
const PLACES: [&str; 2] = ["centre", "points"];
/// Lists nest no deeper in any edit, and an array may hold itself.
const MAX_DEPTH: usize = 2;

pub fn edit_of(given: &Variant, origin: Origin) -> Result<Edit, String> {
    if let Some(line) = text(given) {
        return line.parse().map_err(|error: everground::Error| error.to_string());
    }
    let dictionary = given.try_to::<AnyDictionary>().map_err(|_| "an edit is a Dictionary, or its line of text")?;
    let entry = |(key, value): (Variant, Variant)| {
        let name = text(&key).ok_or_else(|| format!("an edit's keys are names, and {key} is none"))?;
        let is_place = PLACES.contains(&name.trim().to_lowercase().as_str());
        let origin = if is_place { origin } else { Origin(Default::default()) };
        let value = value_of(&value, origin, 0).ok_or_else(|| format!("{name} is no number, text, vector or list"))?;
        Ok((name, value))
    };
    let keys = dictionary.iter_shared().map(entry).collect::<Result<Vec<_>, String>>()?;
    Edit::from_keys(keys).map_err(|error| error.to_string())
}

fn text(value: &Variant) -> Option<String> {
    matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME).then(|| value.to_string())
}

fn value_of(value: &Variant, origin: Origin, depth: usize) -> Option<KeyValue> {
    let numbers = |numbers: &[f64]| KeyValue::List(numbers.iter().copied().map(KeyValue::Number).collect());
    Some(match value.get_type() {
        VariantType::BOOL => KeyValue::Flag(value.to()),
        VariantType::INT | VariantType::FLOAT => KeyValue::Number(value.try_to_relaxed().ok()?),
        VariantType::VECTOR2 | VariantType::VECTOR2I => numbers(&origin.place(value.try_to_relaxed().ok()?).to_array()),
        VariantType::VECTOR3 | VariantType::VECTOR3I => {
            numbers(&origin.to_terrain(value.try_to_relaxed().ok()?).to_array())
        }
        VariantType::STRING | VariantType::STRING_NAME => KeyValue::Text(value.to_string()),
        _ => {
            let items = value.try_to_relaxed::<AnyArray>().ok().filter(|_| depth < MAX_DEPTH)?;
            KeyValue::List(items.iter_shared().map(|item| value_of(&item, origin, depth + 1)).collect::<Option<_>>()?)
        }
    })
}
