//! The panel that changes the world while it is shown.

use super::form::Form;
use super::input::Command;
use crate::recipe::{Biome, Climate, HeightMap, Layer, Material, PropKind, Recipe, Region, ScatterRule};
use crate::settings::Settings;

pub struct Editor {
    /// What the panel shows. It has no edits, and differs from the world's settings until it is applied, or if it is bad.
    pub draft: Recipe,
    pub is_changed: bool,
    /// Whether a preset's button has changed it.
    pub is_preset_chosen: bool,
    /// The draft before each change, with the control that was set unless that was a button.
    pub earlier: Vec<(Recipe, Option<String>)>,
    /// Why the last recipe was refused.
    pub error: Option<String>,
}

impl Editor {
    pub fn new(draft: Recipe) -> Self {
        Self { draft, is_changed: false, is_preset_chosen: false, earlier: Vec::new(), error: None }
    }

    pub fn undo(&mut self) {
        if let Some((draft, _)) = self.earlier.pop() {
            self.draft = draft;
            self.is_changed = true;
        }
    }

    pub fn add_region(&mut self, region: Region) {
        self.earlier.push((self.draft.clone(), None));
        self.draft.regions.push(region);
        self.is_changed = true;
    }

    /// Returns what a button asked for.
    pub fn fill(&mut self, form: &mut Form, hour: &mut f64) -> Option<Command> {
        let before = self.draft.clone();
        form.row("preset", |form| {
            let chosen = Recipe::PRESETS.iter().filter(|name| form.button(name)).last();
            if let Some(name) = chosen {
                self.draft = Recipe::preset(name, self.draft.seed).expect("it is one of the presets");
                self.is_preset_chosen = true;
            }
        });
        form.field("seed", "Each gives an unrelated world of the same kind.", |form| {
            form.seed(&mut self.draft.seed);
            self.draft.seed = self.draft.seed.wrapping_add(form.button("Next").into());
        });
        form.field("hour", "The time of day.", |form| form.slider(hour, &(0.0..=24.0)));
        let mut command = None;
        let mut wants_undo = false;
        form.row("", |form| {
            wants_undo = form.button_with("Undo a setting", !self.earlier.is_empty(), false);
            command = form.button("Save recipe").then_some(Command::Save);
        });
        match &mut self.draft.height_map {
            Some(map) => refinement(form, map),
            None => self.ground(form),
        }
        self.scenery(form);
        // What has just been added must keep its noise when it is moved.
        self.draft.pin_seeds();
        if self.draft != before {
            self.is_changed = true;
            let control = form.entry.filter(|entry| !entry.value.is_empty()).map(|entry| entry.id.clone());
            // A slider's whole drag is one change.
            if control.is_none() || self.earlier.last().is_none_or(|(_, last)| *last != control) {
                self.earlier.push((before, control));
            }
        }
        if wants_undo {
            self.undo();
        }
        command
    }

    fn ground(&mut self, form: &mut Form) {
        let Recipe { layers, rivers, drainage, regions, roads, bridges, villages, .. } = &mut self.draft;
        list(form, "layer", layers, |layer| layer.kind());
        let added = form.menu("Add a layer", Layer::KINDS.iter().copied());
        layers.extend(added.and_then(|index| Layer::of_kind(Layer::KINDS[index])));
        switched(form, "rivers", rivers);
        switched(form, "drainage", drainage);
        switched(form, "roads", roads);
        if drainage.is_some() {
            switched(form, "bridges", bridges);
            list(form, "village", villages, |rule| rule.style.name());
            villages.extend(form.button("Add a village").then(Default::default));
        } else {
            (*bridges, *villages) = Default::default();
        }
        let mut number = 0;
        regions.retain(|region| {
            number += 1;
            let (name, mut is_removed) = (format!("region {number}"), false);
            form.section(&name, &format!("{name}: {}", region.title()), |form| is_removed = form.button("Remove"));
            !is_removed
        });
    }

    fn scenery(&mut self, form: &mut Form) {
        let Recipe { surface, scatter, climates, biomes, materials, .. } = &mut self.draft;
        form.section("surface", "surface", |form| form.settings(surface.fields()));
        list(form, "scatter", scatter, |rule| rule.kind.name());
        let added = form.menu("Add a scatter rule", PropKind::ALL.iter().map(|kind| kind.name()));
        scatter.extend(added.map(|index| ScatterRule { kind: PropKind::ALL[index], ..Default::default() }));
        named(form, "climate", climates, |climate| &climate.name, |name| Climate { name, ..Default::default() });
        named(form, "biome", biomes, |biome| &biome.name, |name| Biome { name, ..Default::default() });
        named(form, "material", materials, |material| &material.name, |name| Material { name, ..Default::default() });
    }
}

fn refinement(form: &mut Form, map: &mut HeightMap) {
    let Some(coarse) = map.samples.as_ref().map(|samples| samples.cell_size().max_element()) else { return };
    let cells = coarse / 4096.0..=coarse;
    form.field("refine", "Splits the map's cells into cells of about so many metres.", |form| {
        let first = 1_f64.clamp(*cells.start(), *cells.end());
        form.optional(&mut map.refine, first, |form, metres| form.slider(metres, &cells));
    });
    if map.refine.is_some() {
        form.field("roughness", "How much detail that adds.", |form| form.slider(&mut map.roughness, &(0.0..=10.0)));
    }
}

/// Each item's settings under a title, with buttons that move and remove it.
fn list<T: Settings>(form: &mut Form, kind: &str, items: &mut Vec<T>, title: impl Fn(&T) -> &str) {
    let mut swapped = None;
    let mut removed = None;
    let count = items.len();
    for (index, item) in items.iter_mut().enumerate() {
        let name = format!("{kind} {}", index + 1);
        form.section(&name, &format!("{name}: {}", title(item)), |form| {
            form.row("", |form| {
                swapped = swapped.or(form.button_with("Up", index > 0, false).then(|| index - 1));
                swapped = swapped.or(form.button_with("Down", index + 1 < count, false).then_some(index));
                removed = removed.or(form.button("Remove").then_some(index));
            });
            form.settings(item.fields());
        });
    }
    swapped.inspect(|&index| items.swap(index, index + 1));
    removed.inspect(|&index| drop(items.remove(index)));
}

/// A list whose items need names. A `new` one gets the first that is free.
fn named<T: Settings>(form: &mut Form, kind: &str, items: &mut Vec<T>, name: fn(&T) -> &str, new: fn(String) -> T) {
    form.section(&format!("{kind}s"), &format!("{kind}s"), |form| {
        list(form, kind, items, name);
        if form.button(&format!("Add a {kind}")) {
            let is_free = |free: &String| items.iter().all(|item| !name(item).eq_ignore_ascii_case(free));
            items.extend((1..).map(|number| format!("{kind} {number}")).find(is_free).map(new));
        }
    });
}

fn switched<T: Settings + Default>(form: &mut Form, name: &str, part: &mut Option<T>) {
    form.section(name, name, |form| form.optional(part, T::default(), |form, part| form.settings(part.fields())));
}

#[cfg(test)]
#[test]
fn whatever_a_menu_or_a_button_adds_gives_a_good_world() {
    use super::form::Entry;

    let layers = Layer::KINDS.iter().map(|kind| ("Add a layer".into(), *kind));
    let rules = PropKind::ALL.iter().map(|kind| ("Add a scatter rule".into(), kind.name()));
    let named = ["climate", "biome", "material"].map(|kind| (format!("{kind}s/Add a {kind}"), ""));
    for (id, value) in layers.chain(rules).chain(named) {
        let mut editor = Editor::new(Recipe::preset("highlands", 1).unwrap());
        for _ in 0..2 {
            editor.fill(&mut Form::taking(&Entry { id: id.clone(), value: value.into() }), &mut 12.0);
            assert!(std::mem::take(&mut editor.is_changed), "{id} {value}");
            crate::Terrain::from_recipe(&editor.draft).unwrap_or_else(|error| panic!("{id} {value}: {error}"));
        }
    }
}

#[cfg(test)]
#[test]
fn undo_takes_back_a_removed_layer_and_a_whole_drag() {
    let plain = Recipe::preset("highlands", 1).unwrap().pinned_settings();
    let mut editor = Editor::new(plain.clone());
    let mut enter = |id: &str, value: &str| {
        editor.fill(&mut Form::taking(&super::form::Entry { id: id.into(), value: value.into() }), &mut 12.0);
        editor.draft.clone()
    };
    let dragged = ["20", "21", "22"].map(|degrees| enter("surface/rock slope", degrees));
    assert_eq!(enter("layer 2/Remove", "").layers.len(), plain.layers.len() - 1);
    assert_eq!(enter("Undo a setting", ""), dragged[2]);
    assert_eq!(enter("Undo a setting", ""), plain);
}
