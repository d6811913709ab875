//! The library's modules have no import cycle.

use std::path::Path;

/// Each may import only those before it.
const ORDER: &str = "error inner_loop random settings geometry grid field recipe rock solid shapes source scenery terrain query physics chunk vehicle rally formats render viewer";

fn sources(path: &Path) -> Vec<String> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).into_iter().collect(),
    }
}

#[test]
fn each_module_imports_only_the_ones_before_it() {
    let (folder, order) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::from_iter(ORDER.split(' ')));
    for (index, module) in order.iter().enumerate() {
        let texts = [sources(&folder.join(module)), sources(&folder.join(format!("{module}.rs")))].concat();
        assert!(!texts.is_empty(), "there is no module {module}");
        for later in &order[index + 1..] {
            assert!(
                !texts.iter().any(|text| text.contains(&format!("use crate::{later}"))),
                "{module} imports {later}"
            );
        }
    }
}
