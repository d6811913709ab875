//! The npm package. Doc comments here become those of its TypeScript types.

mod arguments;
mod batches;
mod built;
mod meshes;
mod queries;
mod streamer;
mod terrain;

use wasm_bindgen::prelude::*;

/// The error is thrown.
type Outcome<T> = Result<T, JsValue>;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

/// A plain object, from keys and values.
macro_rules! object {
    ($($key:ident: $value:expr),* $(,)?) => {{
        let object = js_sys::Object::new();
        $(_ = js_sys::Reflect::set(&object, &stringify!($key).into(), &$value.into());)*
        JsValue::from(object)
    }};
}
use object;

fn list<T: Into<JsValue>>(items: impl IntoIterator<Item = T>) -> js_sys::Array {
    items.into_iter().map(Into::into).collect()
}

fn refused(error: everground::Error) -> JsValue {
    match error {
        everground::Error::Syntax { .. } => js_sys::SyntaxError::new(&error.to_string()).into(),
        _ => js_sys::RangeError::new(&error.to_string()).into(),
    }
}

/// For `PRESETS`.
#[wasm_bindgen(unchecked_return_type = "string[]")]
pub fn presets() -> js_sys::Array {
    list(everground::Recipe::PRESETS.iter().copied())
}
