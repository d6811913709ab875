//! The viewer's host in a browser. It runs in a worker, and `scripts/worker.ts` gives it events, frames and storage.

mod address;
mod events;
mod files;
mod screen;
mod site;
mod worlds;

use std::sync::OnceLock;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// What the worker does for the site.
    #[wasm_bindgen(typescript_type = "Host")]
    pub type Host;

    #[wasm_bindgen(method)]
    fn names(this: &Host) -> Vec<String>;
    #[wasm_bindgen(method)]
    fn read(this: &Host, name: &str) -> Option<Vec<u8>>;
    #[wasm_bindgen(method)]
    fn write(this: &Host, name: &str, text: &str);
    #[wasm_bindgen(method)]
    fn download(this: &Host, name: &str, text: &str);
    #[wasm_bindgen(method)]
    fn tell(this: &Host, message: &str);
    #[wasm_bindgen(method)]
    fn photograph(this: &Host);

    /// In milliseconds.
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

#[wasm_bindgen(typescript_custom_section)]
const HOST: &str = "export interface Host {
  /** The store is a folder that lasts. It has the files that were dropped, the edits and the best runs. */
  names(): string[];
  read(name: string): Uint8Array | undefined;
  write(name: string, text: string): void;
  download(name: string, text: string): void;
  /** Shows a message until it is dismissed. */
  tell(message: string): void;
  /** Saves the frame that has just been drawn. */
  photograph(): void;
}";

static PANIC: OnceLock<String> = OnceLock::new();

#[wasm_bindgen(start)]
fn keep_panics() {
    std::panic::set_hook(Box::new(|panic| _ = PANIC.set(panic.to_string())));
}

/// Why it has stopped, if it has.
#[wasm_bindgen(js_name = panicMessage)]
pub fn panic_message() -> Option<String> {
    PANIC.get().cloned()
}

fn thrown(error: anyhow::Error) -> JsError {
    JsError::new(&format!("{error:#}"))
}
