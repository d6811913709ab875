//! `glue WASM NAME FOLDER` is `wasm-bindgen --target web`. That tool must have the crate's version, and is slow to install.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, wasm, name, folder] = &Vec::from_iter(std::env::args())[..] else { bail!("usage: glue WASM NAME FOLDER") };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name(name).web(true)?.typescript(true).omit_default_module_path(false);
    bindgen.remove_name_section(true).generate(folder)
}
